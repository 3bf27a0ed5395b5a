import shutil
from functools import partial
from pathlib import Path

import pytest

from bapfate.app.mlflow import store as store_module
from bapfate.app.mlflow.store import FINGERPRINT, LOGGED_AT, TrackingError, open_store
from bapfate.app.staging import writing
from bapfate.errors import InputError
from tests.app.workspace import closed_port


def log_one(experiment="trial", fingerprint="abc"):
    with writing(Path("run")) as staging:
        (staging / "model").mkdir()
        (staging / "model" / "booster.txt").write_text(fingerprint)
    Path("run/private notes.txt").write_text("not for the server")
    with (
        open_store() as store,
        store.new_run(experiment, "one", {"seed": 1}, {FINGERPRINT: fingerprint}) as run,
    ):
        store.upload(run, Path("run"))


def test_only_our_files_are_uploaded(project):
    log_one()
    with open_store() as store:
        (run,) = list(store.studies())
        assert [path.name for path in store.folder(run).rglob("*.txt")] == ["booster.txt"]
        assert run.data.params == {"seed": "1"}


def test_artefacts_follow_a_moved_project(project, monkeypatch):
    log_one(fingerprint="before")
    moved = project.with_name("elsewhere?")
    shutil.move(project, moved)
    monkeypatch.chdir(moved)
    log_one(fingerprint="after")
    with open_store() as store:
        texts = [(store.folder(run) / "model/booster.txt").read_text() for run in store.studies()]
        assert texts == ["after", "before"]
        assert all(store.client.list_artifacts(run.info.run_id) for run in store.studies())
    assert not project.exists()


def test_abandoned_uploads_are_closed_and_other_programs_runs_left_alone(project):
    log_one()
    with open_store() as store:
        experiment = store.client.get_experiment_by_name("trial").experiment_id
        ours = store.client.create_run(experiment, tags={LOGGED_AT: "1", FINGERPRINT: "x"}).info.run_id
        theirs = store.client.create_run(experiment).info.run_id
        store.close_abandoned()
        assert [store.client.get_run(run).info.status for run in (ours, theirs)] == ["KILLED", "RUNNING"]
        assert not any(store.studies("trial", "x"))
        assert any(store.studies("trial", "abc"))


def test_a_creation_that_was_cut_short_leaves_no_broken_store(tmp_path, monkeypatch):
    def killed_midway(uri):
        Path(uri.removeprefix("sqlite:///")).write_text("half a database")
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(store_module, "MlflowClient", killed_midway)
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)  # a killed process tidies nothing
        with pytest.raises(KeyboardInterrupt):
            log_one()
    log_one()
    with open_store() as store:
        assert len(list(store.studies("trial"))) == 1


def test_experiments_beyond_the_first_page_are_searched(project, monkeypatch):
    for name in ("first", "second", "third"):
        log_one(name)
    with open_store() as store:
        monkeypatch.setattr(
            store.client, "search_experiments", partial(store.client.search_experiments, max_results=1)
        )
        assert len(list(store.studies())) == 3


def test_unknown_and_deleted_experiments_are_explained(project):
    log_one()
    with open_store() as store:
        with pytest.raises(InputError, match=r"no experiment 'trail'.*trial"):
            store.require_experiment("trail")
        store.client.delete_experiment(store.client.get_experiment_by_name("trial").experiment_id)
    with pytest.raises(InputError, match=r"deleted.*tracking\.experiment"):
        log_one()


def test_a_server_that_is_down_gives_a_short_error_without_its_password(project, monkeypatch):
    port = closed_port()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://ana:secret@127.0.0.1:{port}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with pytest.raises(TrackingError, match=rf"^MLflow at http://127.0.0.1:{port} failed: .*refused\.$"):
        log_one()
