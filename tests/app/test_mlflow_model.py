import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bapfate.app.cli import main
from bapfate.app.mlflow.store import open_store
from tests.app.workspace import QUICK, TINY, closed_port, serving

NUMBERS = ["predicted", "lower", "upper"]


def load_model(uri):
    from mlflow import pyfunc  # after the store, which switches MLflow's telemetry off

    return pyfunc.load_model(uri)


def two_stations(file):
    """Under each other, with whole numbers, and with the date under a name that no signature could guess."""
    table = pd.read_csv(file).rename(columns={"date": "Datum"})
    table["no2"] = table["no2"].round().astype(int)
    return pd.concat([table.assign(site="b"), table.assign(site="a", pm10=table["pm10"] * 1.3)])


@pytest.fixture(scope="module")
def finished(template, tmp_path_factory):
    """A project whose model was registered, and which was then moved."""
    folder = shutil.copytree(template, tmp_path_factory.mktemp("models") / "first")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder.as_posix()}/mlruns/mlflow.db")
        patch.chdir(folder)
        for file in ("station.csv", "new.csv"):
            two_stations(file).to_csv(file, index=False)
        steps = ("steps=[explain,rules]", "explain.refits=3", "explain.normalise=false")
        assert main(["data.path=station.csv", *steps, *QUICK, "out=results"]) == 0
        assert main(["predict", "results", "new.csv", "--to", "predicted.csv"]) == 0
        with open_store() as store:
            (model,) = store.client.search_logged_models([next(store.studies()).info.experiment_id])
            store.client.create_registered_model("bap")
            store.client.create_model_version("bap", model.model_uri, model_id=model.model_id)
    return folder.rename(folder.with_name("My Study"))


@pytest.fixture
def expected(finished, monkeypatch):
    """What `bapfate predict` gave, in the order of new.csv."""
    monkeypatch.chdir(finished)
    new = pd.read_csv("new.csv", parse_dates=["Datum"])
    predicted = pd.read_csv("predicted.csv", parse_dates=["start"])
    return new.merge(predicted, left_on=["site", "Datum"], right_on=["station", "start"])[NUMBERS]


def test_each_row_gets_what_the_command_predicts_for_it(expected):
    model, new = load_model("results/model"), pd.read_csv("new.csv").drop(columns="bap")
    assert model.metadata.get_input_schema().required_input_names() == ["pm10", "no2", "temp", "wind"]
    shuffled = new.sample(frac=1, random_state=0)
    assert_frame_equal(model.predict(shuffled)[NUMBERS], expected.loc[shuffled.index])
    # Alone, a row lacks the weather of the days before it.
    assert_frame_equal(model.predict(new[3:4])[NUMBERS], expected[3:4], rtol=0.1)
    assert list(model.predict(new)) == model.metadata.get_output_schema().input_names()


def test_a_model_of_joined_files_takes_any_table_and_averages_as_the_study_did(bapfate):
    monthly = (
        "data.path=[lab.csv,weather.csv]",
        "data.resample=monthly",
        "data.coverage=0.1",
        "split=random",
    )
    assert bapfate(*monthly, "steps=[model]", *QUICK, "out=results", "tracking.enabled=false").status == 0
    assert bapfate("predict", "results", "weather.csv", "--to", "months.csv").status == 0
    predicted = load_model("results/model").predict(
        pd.read_csv("weather.csv").rename(columns={"date": "Datum"})
    )
    assert_frame_equal(predicted[NUMBERS].reset_index(drop=True), pd.read_csv("months.csv")[NUMBERS])


def test_the_run_has_its_model_its_data_and_tables_to_compare(expected):
    with open_store() as store:
        (run,) = store.studies()
        (model,) = store.client.search_logged_models([run.info.experiment_id])
        tables = [
            store.client.load_table(run.info.experiment_id, f"mlflow_tables/{stem}.json")
            for stem in ("importance", "rules_leading")
        ]
    assert (model.status, model.source_run_id) == ("READY", run.info.run_id)
    assert {metric.key: metric.value for metric in model.metrics}["r2"] == run.data.metrics["r2"]
    assert [one.dataset.digest for one in run.inputs.dataset_inputs] == [run.data.params["data.digest"]]
    assert [len(table) for table in tables] == [
        len(pd.read_csv(f"results/{stem}.csv")) for stem in ("importance", "rules_leading")
    ]


def test_a_registered_model_follows_a_move(expected, monkeypatch):
    with open_store() as store:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)
    assert_frame_equal(load_model("models:/bap/1").predict(pd.read_csv("new.csv"))[NUMBERS], expected)


def test_a_fresh_process_serves_it_by_its_runs_uri(expected, monkeypatch):
    def post(kind, body):
        request = Request(f"{address}/invocations", body.encode(), {"Content-Type": kind})
        with build_opener(ProxyHandler({})).open(request) as answer:
            return pd.DataFrame(json.load(answer)["predictions"])[NUMBERS]

    with open_store() as store:
        uri = f"runs:/{next(store.studies()).info.run_id}/model"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///mlruns/mlflow.db")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    port, split = closed_port(), pd.read_csv("new.csv").to_json(orient="split", index=False)
    command = ["mlflow", "models", "serve", "-m", uri, "--env-manager", "local", "-p", str(port)]
    with serving([*command, "--host", "127.0.0.1"], port) as address:
        assert_frame_equal(post("text/csv", Path("new.csv").read_text()), expected)
        assert_frame_equal(post("application/json", f'{{"dataframe_split": {split}}}'), expected)


def test_a_run_without_tracking_never_loads_mlflow(project):
    program = "import sys; from bapfate.app.cli import main; sys.exit(main() or 'mlflow' in sys.modules)"
    subprocess.run(
        [sys.executable, "-c", program, *TINY, "tracking.enabled=false", "out=results"], check=True
    )
    assert Path("results/model/MLmodel").is_file()
