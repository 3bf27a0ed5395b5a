"""`bapfate ui` in a real browser. It is a full MLflow server, so it also stands in for a cluster's."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bapfate.app.cli import main
from bapfate.app.mlflow.store import open_store
from tests.app.workspace import CHECKOUT, TINY, closed_port, serving, write_stations

PATIENCE = {"timeout": 60_000}


@pytest.fixture(scope="module")
def ui(tmp_path_factory):
    """The address of the UI on a sweep, in a project that has since been moved."""
    folder = tmp_path_factory.mktemp("project")
    write_stations(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        patch.chdir(folder)
        assert main([*TINY, "algo=hsa_sca,pso", "-m", "seed=range(2)"]) == 0
        assert main(["data.path=station.csv", "steps=[report]", "workers=1", "tracking.experiment=page"]) == 0
        moved, port = folder.rename(folder.with_name("moved project")), closed_port()
        with serving(
            [sys.executable, CHECKOUT / "src/run.py", "ui", "--port", str(port)], port, cwd=moved
        ) as at:
            patch.chdir(CHECKOUT)
            yield at


def test_the_ui_shows_a_sweeps_runs_curves_and_artefacts(ui, visit):
    seen = visit(f"{ui}/#/experiments/1/runs?workflowType=machine_learning", width=1600)
    page = seen.page
    runs = page.get_by_role("link", name="station-")
    expect(runs).to_have_count(4, **PATIENCE)
    runs.first.click()
    page.get_by_role("tab", name="Model metrics").click(**PATIENCE)
    page.get_by_placeholder("Search metric charts").fill("best_score")
    expect(page.locator(".scatterlayer .js-line").first).to_be_attached(**PATIENCE)
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("trials.csv").click(**PATIENCE)
    expect(page.get_by_text("final_population")).to_be_visible(**PATIENCE)

    page.goto(f"{ui}/#/experiments/2/runs?workflowType=machine_learning")
    expect(runs).to_have_count(1, **PATIENCE)
    runs.click()
    page.get_by_role("tab", name="Artifacts").click(**PATIENCE)
    page.get_by_text("report.html").click(**PATIENCE)
    expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_contain_text(
        "station", **PATIENCE
    )
    assert [address for address in seen.requests if not address.startswith((ui, "blob:"))] == []


def test_a_sweep_logs_to_a_server_and_resumes_from_it(ui, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", ui)
    write_stations(tmp_path)
    sweep = [*TINY, "tracking.experiment=remote", "-m", "seed=0,1"]
    assert main([*sweep, "out=first"]) == main([*sweep, "out=second"]) == 0
    assert "0 finished, 2 skipped" in capsys.readouterr().out
    first, second = (
        [file.read_text() for file in sorted(Path(out).glob("*/*.csv"))] for out in ("first", "second")
    )
    assert first == second != []
    assert not Path("mlruns/mlflow.db").exists()
    with open_store() as store:
        assert sorted(run.data.params["seed"] for run in store.studies("remote")) == ["0", "1"]
