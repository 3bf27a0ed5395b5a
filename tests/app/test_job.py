import errno
import json
import shlex
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bapfate.app import job, run_folder
from bapfate.app.config import compose, saved_config
from bapfate.app.mlflow.store import Store, open_store
from bapfate.app.provenance import make_record
from bapfate.app.staging import claimed, writing
from bapfate.data import read
from bapfate.errors import InputError
from tests.app.workspace import QUICK, TINY, closed_port


def tracked(experiment=None):
    with open_store() as store:
        return list(store.studies(experiment))


def every_run():
    with open_store() as store:
        return store.client.search_runs([one.experiment_id for one in store.client.search_experiments()])


@pytest.fixture
def studied(monkeypatch):
    """The seeds of the studies that really ran."""
    seeds, run_study = [], job.run_study

    def spy(samples, settings):
        seeds.append(settings.seed)
        return run_study(samples, settings)

    monkeypatch.setattr(job, "run_study", spy)
    return seeds


def test_mlflow_gets_what_the_folder_holds(bapfate):
    ending = bapfate(*TINY, "algo=fa_pairwise", "seed=3", "out=results")
    assert ending.status == 0
    summary = json.loads(Path("results/summary.json").read_text())
    assert f"R² {summary['metrics']['r2']:.2f}" in ending.out
    assert "selection score" in ending.out
    (run,) = tracked("bapfate")
    expected = {"algo": "fa_pairwise", "seed": "3", "data": "station", "data.target": "bap", "split": "paper"}
    assert expected.items() <= run.data.params.items()
    assert run.data.metrics["rmse"] == summary["metrics"]["rmse"]
    assert run.data.metrics["selection_mse"] == summary["selection"]["mse"]
    scores = pd.read_csv("results/trials.csv", dtype={"fold": str}).query("fold == '1'")["score"]
    with open_store() as store:
        curve = sorted(
            store.client.get_metric_history(run.info.run_id, "best_score"), key=lambda point: point.step
        )
        logged = {path.name for path in store.folder(run).rglob("*")}
    assert [point.step for point in curve] == [1, 2, 3, 4, 5, 6]
    assert [point.value for point in curve] == pytest.approx(scores.cummin().tolist())
    assert logged == {path.name for path in Path("results").rglob("[!.]*")}


def test_the_curve_begins_once_every_fold_has_a_score(bapfate):
    bapfate(*TINY, "out=results", "tracking.enabled=false")
    Path("results/trials.csv").write_text("fold,score\n1,4\n1,inf\n1,2\n2,inf\n2,6\n2,inf\nfinal,1\n")
    bapfate("track", "results")
    (run,) = tracked()
    with open_store() as store:
        curve = store.client.get_metric_history(run.info.run_id, "best_score")
    assert {point.step: point.value for point in curve} == {2: 5, 3: 4}


def test_a_run_is_named_after_the_algorithm_that_ran(bapfate):
    assert bapfate(*TINY, "algo.name=fa").status == 0
    assert tracked()[0].data.params["algo"] == "fa"


def test_a_run_does_not_replace_the_file_that_it_reads(bapfate):
    quick = ("steps=[describe]", "out=results", "tracking.enabled=false")
    bapfate("data.path=station.csv", *quick)
    before = Path("results/samples.csv").read_bytes()
    ending = bapfate("data.path=results/samples.csv", "data.predictors=[temp]", *quick)
    assert (ending.status, "is being read" in ending.err) == (2, True)
    assert Path("results/samples.csv").read_bytes() == before
    shutil.copy("station.csv", "results")
    assert bapfate("data.path=results/station.csv", *quick).status == 0


def test_the_recorded_command_repeats_the_run(bapfate):
    shutil.copy("station.csv", "Čačak, centar (2).csv")
    bapfate(*TINY[1:], "data.path=Čačak, centar (2).csv", "out=wyniki [a]", "tracking.enabled=false")
    first = pd.read_csv("wyniki [a]/predictions.csv")
    command = json.loads(Path("wyniki [a]/summary.json").read_text())["command"]
    shutil.rmtree("wyniki [a]")
    assert bapfate(*shlex.split(command)[1:]).status == 0
    assert_frame_equal(pd.read_csv("wyniki [a]/predictions.csv"), first)
    assert tracked() == []


def test_a_sweep_redoes_only_what_is_missing_or_changed(bapfate, studied, monkeypatch):
    def sweep(seeds):
        studied.clear()
        assert bapfate(*TINY, "out=sweep", "-m", f"seed={seeds}").status == 0
        return list(studied)

    assert sweep("range(2)") == [0, 1]
    assert sweep("range(3)") == [2]
    assert len(list(Path("sweep").iterdir())) == len(tracked()) == 3

    shutil.rmtree("sweep")
    assert sweep("0") == []
    assert len(list(Path("sweep").glob("*/predictions.csv"))) == 1

    monkeypatch.setattr("bapfate.app.provenance.source_digest", lambda: "edited")
    assert sweep("0") == [0]
    assert len(list(Path("sweep").iterdir())) == 1

    pd.read_csv("station.csv")[1:].to_csv("station.csv", index=False)
    assert sweep("0") == [0]


def test_a_job_is_known_by_the_days_around_its_samples_but_not_by_where_they_lie(project):
    def fingerprint(weather):
        return make_record(compose([]), "", replace(read(["lab.csv", weather]), name="same")).fingerprint

    weather = pd.read_csv("weather.csv")
    weather.to_csv("moved.csv", index=False)
    weather.loc[1, "pm10"] += 1  # on a day without a sample
    weather.to_csv("edited.csv", index=False)
    assert fingerprint("moved.csv") == fingerprint("weather.csv") != fingerprint("edited.csv")


def test_a_failing_job_leaves_its_traceback_and_the_others_finish(bapfate, monkeypatch):
    run_study = job.run_study
    monkeypatch.setattr(job, "run_study", lambda *inputs: 1 / inputs[1].seed and run_study(*inputs))
    ending = bapfate(*TINY, "out=sweep", "seed=0,1", "-m")
    assert ending.status == 1
    assert "1 finished, 0 skipped as already done, 1 failed" in ending.out
    assert [folder.name.split("-")[2] for folder in Path("sweep").iterdir()] == ["seed1"]
    assert {run.data.params["seed"]: run.info.status for run in every_run()} == {
        "0": "FAILED",
        "1": "FINISHED",
    }
    (traceback,) = Path("mlruns").rglob("traceback.txt")
    assert "ZeroDivisionError" in traceback.read_text()


def test_results_outlive_a_server_that_is_down(bapfate, studied, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{closed_port()}")
        patch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        alone, in_sweep = bapfate(*TINY, "out=results"), bapfate(*TINY, "-m", "seed=1")
    assert (alone.status, in_sweep.status) == (1, 1)
    assert "refused" in alone.err
    assert "bapfate track results" in alone.err
    assert "Traceback" not in alone.err + in_sweep.err
    assert bapfate("track", "results").out == "results: logged\n"
    assert bapfate("track", "results").out == "results: already in MLflow\n"
    assert bapfate(*TINY, "-m", "seed=1").status == 0
    assert studied == [0, 1]
    assert len(tracked()) == 2


def test_results_outlive_a_full_disk(bapfate, project, tmp_path, monkeypatch):
    write_csv = run_folder.write_csv

    def no_space_in_project(table, path):
        if path.is_relative_to(project):
            raise OSError(errno.ENOSPC, "No space left on device")
        write_csv(table, path)

    monkeypatch.setattr(run_folder, "write_csv", no_space_in_project)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    ending = bapfate(*TINY, "out=results")
    (saved,) = tmp_path.glob("bapfate-*/predictions.csv")
    assert ending.status == 1
    assert f"no space for results, so the results are in {saved.parent}" in ending.err
    assert not list(project.glob("*results*"))


def test_a_report_that_fails_costs_neither_tables_nor_model(bapfate, studied, monkeypatch):
    monkeypatch.setattr("bapfate.report.write_report", lambda *_, **__: 1 / 0)
    for _ in range(2):
        ending = bapfate(*TINY, "steps=[model,report]", "out=sweep", "-m", "seed=0")
    assert (ending.status, "The report could not be made" in ending.err) == (1, True)
    assert studied == [0, 0]
    (folder,) = Path("sweep").iterdir()
    assert (folder / "predictions.csv").is_file()
    assert bapfate("predict", str(folder), "new.csv", "--to", "predicted.csv").status == 0
    assert len(tracked()) == 1


def test_the_report_is_given_up_when_no_disk_has_room_for_it(bapfate, monkeypatch):
    def no_space(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("bapfate.report.write_report", no_space)
    ending = bapfate(
        "data.path=station.csv", "steps=[describe,report]", "out=results", "tracking.enabled=false"
    )
    assert (ending.status, "no space for the report" in ending.err) == (1, True)
    assert Path("results/annual_means.csv").is_file()


def test_a_folder_is_one_runs_own_until_mlflow_has_its_files(bapfate, monkeypatch):
    rivals, upload = [], Store.upload

    def rival():
        with pytest.raises(InputError, match="Another run is writing to results"), claimed(Path("results")):
            pass
        rivals.append("refused")

    def upload_beside_a_rival(*arguments):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(rival).result()
        upload(*arguments)

    monkeypatch.setattr(Store, "upload", upload_beside_a_rival)
    assert bapfate("data.path=station.csv", "steps=[describe]", "workers=1", "out=results").status == 0
    assert rivals == ["refused"]


@pytest.mark.parametrize("protected", ["results", "results/model", "results/summary.json"])
def test_a_write_protected_run_is_refused_before_any_work(bapfate, studied, protected):
    with writing(Path("results")) as staging:
        (staging / "model").mkdir()
        (staging / "summary.json").write_text("published")
    Path(protected).chmod(0o555)
    ending = bapfate(*TINY, "out=results")
    assert (ending.status, "write-protected" in ending.err, studied) == (2, True, [])
    assert Path("results/summary.json").read_text() == "published"


def test_names_in_a_mapping_may_be_any_text_and_add_to_a_saved_one(bapfate):
    table = pd.read_csv("station.csv").rename(columns={"bap": "B[a]P"})
    table.assign(station="Łąka").to_csv("station.csv", index=False)
    mappings = ("data.rename_stations={Łąka:Čačak}", "data.units={B[a]P:µg/m³}")
    assert "B[a]P" in bapfate(*mappings, "--cfg", "job").out
    quick = ("data.path=station.csv", "steps=[describe]", "tracking.enabled=false")
    assert bapfate(*quick, *mappings, "-m", "seed=1", "out=sweep").status == 0
    (folder,) = Path("sweep").iterdir()
    assert set(pd.read_csv(folder / "samples.csv")["station"]) == {"Čačak"}
    assert "Łąka" in json.loads((folder / "run.json").read_text("utf-8"))["command"]
    assert bapfate("-cd", str(folder), "data.units={no2:ppb}", "out=again").status == 0
    assert saved_config(Path("again/config.yaml"))["data"]["units"] == {"B[a]P": "µg/m³", "no2": "ppb"}


def test_predict_matches_columns_by_name(bapfate):
    bapfate("data.path=station.csv", "steps=[model]", *QUICK, "out=results", "tracking.enabled=false")
    new = pd.read_csv("new.csv")
    new.drop(columns="bap").iloc[:, ::-1].to_csv("reversed.csv", index=False)
    assert bapfate("predict", "results", "new.csv", "--to", "a.csv").status == 0
    assert bapfate("predict", "results", "--to", "b.csv", "reversed.csv").status == 0
    predicted = pd.read_csv("a.csv")["predicted"]
    assert predicted.equals(pd.read_csv("b.csv")["predicted"])
    assert predicted.corr(new["bap"]) > 0.6

    new.drop(columns="pm10").to_csv("short.csv", index=False)
    ending = bapfate("predict", "results", "short.csv", "--to", "c.csv")
    assert ending.status == 2
    assert "pm10" in ending.err
    assert not Path("c.csv").exists()


def test_predict_keeps_to_the_resolution_that_the_model_learnt_from_unless_told(bapfate):
    monthly = ("data.resample=monthly", "data.coverage=0.1", "algo=untuned", "split=random")
    assert bapfate(*TINY, *monthly, "out=monthly", "tracking.enabled=false").status == 0
    assert "Wrote 24 predictions" in bapfate("predict", "monthly", "weather.csv", "--to", "a.csv").out
    ending = bapfate("predict", "monthly", "weather.csv", "data.resample=daily", "--to", "b.csv")
    assert "Wrote 731 predictions" in ending.out


def test_outputs_of_the_simulated_station_say_so(bapfate):
    ending = bapfate(*TINY[1:], "algo=untuned", "out=results")
    assert "simulated" in ending.out
    assert "simulated" in bapfate("predict", "results", "results/samples.csv", "--to", "new.csv").out
    assert tracked()[0].data.params["data.simulated"] == "True"
    for file in ("new.csv", "results/predictions.csv", "results/samples.csv"):
        assert "simulated" in Path(file).read_text().lower()


def test_inspect_writes_the_table_that_a_run_writes(bapfate):
    bapfate("data.path=station.csv", "data.target=pm10", "steps=[describe]", "out=results")
    ending = bapfate("inspect", "--to", "clean.csv", "station.csv", "data.target=pm10")
    assert "183" in ending.out
    assert Path("clean.csv").read_bytes() == Path("results/samples.csv").read_bytes()
