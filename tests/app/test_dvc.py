import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from dvc.cli import main
from dvc.repo import Repo

from bapfate.app.mlflow.store import open_store
from tests.app.workspace import QUICK, TINY, write_stations


@pytest.fixture
def dvc(clone, tmp_path, monkeypatch):
    """DVC's command line, in a fresh clone with this environment active."""
    monkeypatch.chdir(clone)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    if bash := shutil.which("bash"):  # made to refuse unquoted brackets, as zsh does
        monkeypatch.setenv("SHELL", bash)
        monkeypatch.setenv("BASHOPTS", "failglob")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))

    def run(*arguments):
        assert main(list(arguments)) == 0

    return run


def stale_after_editing(file):
    before = Path(file).read_bytes()
    Path(file).write_bytes(before + b"\n# edited\n")
    with Repo() as repository:
        stages = set(repository.status(["dvc.yaml"]))
    Path(file).write_bytes(before)
    return stages


def test_the_pipeline_runs_offline_and_reruns_only_what_a_change_touches(dvc):
    params = yaml.safe_load(Path("params.yaml").read_text())
    params["data"]["read"] += ' "data.predictors=[pm10,no2]"'
    params["study"]["overrides"] = " ".join([*QUICK, '"steps=[explain]"', "explain.refits=3"])
    params["sweep"] = {"algos": "pso,random", "seeds": 2, "overrides": " ".join(TINY[2:])}
    params["sweep"]["overrides"] += " hydra.launcher.n_jobs=1"
    Path("params.yaml").write_text(yaml.safe_dump(params))
    dvc("repro")

    (page,) = Path("outputs/pipeline/comparison").glob("*.html")
    assert "simulated" in page.read_text().lower()
    assert not Path("outputs/wroclaw").exists()
    with Repo() as repository:
        metrics = repository.metrics.show()[""]["data"]
    assert metrics[str(Path("outputs/pipeline/study/summary.json"))]["data"]["simulated"] is True
    dvc("plots", "show")
    plots = Path("dvc_plots/index.html").read_text()
    assert "Predictions for held-out samples" in plots
    assert "Relative importance" in plots
    md5 = yaml.safe_load(Path("dvc.lock").read_text())["stages"]["data"]["outs"][0]["md5"]
    with open_store() as store:
        assert [run.data.params["data.dvc_md5"] for run in store.studies()] == [md5] * 5

    assert stale_after_editing("README.md") == set()
    assert stale_after_editing("conf/rules/default.yaml") == {"study"}
    assert stale_after_editing("conf/algo/pso.yaml") == {"study", "sweep"}
    assert stale_after_editing("src/bapfate/report/style.py") == {"study", "compare"}


def test_a_users_file_goes_to_a_remote_and_back_and_runs_record_its_hash(bapfate, dvc, clone, tmp_path):
    def recorded_hash():
        assert bapfate(*TINY, "algo=untuned").status == 0
        with open_store() as store:
            return next(store.studies()).data.params.get("data.dvc_md5")

    write_stations(clone)
    dvc("add", "station.csv")
    dvc("remote", "add", "--default", "archive", str(tmp_path / "archive"))
    dvc("push", "station.csv")
    Path("station.csv").unlink()
    shutil.rmtree(".dvc/cache")
    assert "dvc pull" in bapfate(*TINY).err
    dvc("pull", "station.csv")
    assert recorded_hash() == yaml.safe_load(Path("station.csv.dvc").read_text())["outs"][0]["md5"]

    Path("edited.csv").write_text(Path("station.csv").read_text() + "2021-01-05,1,20,20,3,2\n")
    Path("edited.csv").replace("station.csv")
    assert recorded_hash() is None
