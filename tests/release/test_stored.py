"""What users stored with the first release opens whole. make_project.py says how it was made."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bapfate.app.cli import main
from bapfate.app.config import compose, flatten, saved_config
from bapfate.app.mlflow.store import open_store
from bapfate.app.staging import own_files
from tests.app.workspace import unpack_release


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.chdir(unpack_release(tmp_path / "My Study"))


def names(paths, folder):
    return {path.relative_to(folder) for path in paths if path.is_file()}


@pytest.mark.parametrize("name", ["results", "sweep"])
def test_a_model_predicts_the_same_numbers(name):
    run = Path("results") if name == "results" else min(Path("sweep").iterdir())
    assert main(["predict", str(run), "simulated_new.csv", "--to", "now.csv"]) == 0
    then = pd.read_csv(f"predicted_by_{name}.csv")
    assert_frame_equal(pd.read_csv("now.csv")[then.columns], then, rtol=1e-5)


def test_a_sweep_is_compared_with_the_same_scores():
    assert main(["compare", "--experiment", "sweep", "--to", "now"]) == 0
    for table in ("table1_held_out_mse", "table1_selection_mse", "table2_best_run"):
        now, then = (pd.read_csv(f"{folder}/tables/{table}.csv") for folder in ("now", "comparison"))
        assert_frame_equal(now[then.columns], then)


def test_the_store_finds_its_artefacts_and_takes_the_run_that_it_lacks(capsys):
    assert main(["track", "sweep", "results"]) == 0
    assert capsys.readouterr().out.count("already in MLflow") == 6
    with open_store() as store:
        assert all(store.client.list_artifacts(run.info.run_id, "model") for run in store.studies("sweep"))
        (run,) = store.studies("bapfate")
        logged = store.folder(run)
    assert names(logged.rglob("*"), logged) >= names(own_files(Path("results")), "results")
    assert (
        run.data.metrics["r2"] == json.loads(Path("results/summary.json").read_text("utf-8"))["metrics"]["r2"]
    )


def test_a_saved_config_runs_and_takes_overrides_of_keys_that_it_lacks():
    assert "controls" not in Path("results/config.yaml").read_text("utf-8")
    overrides = ["steps=[describe,model]", "explain.controls=[Rynek]", "algo=pso", "out=again"]
    assert main(["-cd", "results", *overrides]) == 0
    again = flatten(saved_config(Path("again/config.yaml")))
    assert (again["explain.controls"], again["search.budget"], again["split.folds"]) == (["Rynek"], 6, 2)
    assert again["algo.options"] == compose(["algo=pso"])["algo"]["options"]
    assert len(pd.read_csv("again/samples.csv")) == len(pd.read_csv("results/samples.csv"))


def test_every_key_of_today_can_be_set_on_a_saved_config():
    overrides = [f"{key}=null" for key in flatten(compose([]))]
    assert main(["-cd", "results", *overrides, "--cfg", "job"]) == 0


def test_a_saved_run_can_be_replaced_by_its_own_repetition():
    Path("results/notes.txt").write_text("mine")
    assert main(["-cd", "results", "steps=[describe]"]) == 0
    assert Path("results/notes.txt").is_file()
    assert not Path("results/model").exists()
