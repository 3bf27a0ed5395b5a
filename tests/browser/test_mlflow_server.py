"""`bapfate ui` in a real browser. It is a full MLflow server, so it also stands in for a cluster's."""

import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bapfate.app.cli import main
from bapfate.app.mlflow.store import open_store
from tests.app.workspace import CHECKOUT, TINY, closed_port, serving, unpack_release, write_stations

PATIENCE = {"timeout": 60_000}


def server_of(link):
    return link.partition("/#")[0]


@pytest.fixture(scope="module")
def ui(tmp_path_factory):
    """The link that is printed, in a project of the first release that has gained a run and been moved."""
    folder = unpack_release(tmp_path_factory.mktemp("project"))
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        patch.chdir(folder)
        today = ["data.path=simulated.csv", *TINY[1:], "steps=[model,report]", "tracking.experiment=sweep"]
        assert main([*today, "algo=pso"]) == 0
        moved, port = folder.rename(folder.with_name("moved project")), closed_port()
        command = [sys.executable, CHECKOUT / "src/run.py", "ui", "--port", str(port)]
        with (moved / "printed.txt").open("w") as printed, serving(command, port, cwd=moved, stdout=printed):
            patch.chdir(CHECKOUT)
            yield re.search(r"http\S+", (moved / "printed.txt").read_text())[0]


def test_the_ui_opens_on_the_studies_and_shows_curves_artefacts_and_models(ui, visit):
    seen = visit(ui, width=1600)
    page = seen.page
    expect(page.get_by_role("link", name="simulated-")).to_have_count(7, **PATIENCE)
    page.get_by_role("link", name="simulated-random").first.click()
    page.get_by_role("tab", name="Model metrics").click(**PATIENCE)
    page.get_by_placeholder("Search metric charts").fill("best_score")
    expect(page.locator(".scatterlayer .js-line").first).to_be_attached(**PATIENCE)
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("trials.csv").click(**PATIENCE)
    expect(page.get_by_text("final_population")).to_be_visible(**PATIENCE)

    page.goto(ui)
    page.get_by_role("link", name="Models", exact=True).click(**PATIENCE)
    expect(page.get_by_role("link", name="model", exact=True)).to_have_count(1, **PATIENCE)
    page.goto(ui)
    page.get_by_role("link", name="simulated-pso").click(**PATIENCE)
    page.get_by_role("tab", name="Artifacts").click(**PATIENCE)
    page.get_by_text("report.html").click(**PATIENCE)
    expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_contain_text(
        "2 stations", **PATIENCE
    )
    assert [address for address in seen.requests if not address.startswith((server_of(ui), "blob:"))] == []


def test_a_sweep_logs_to_a_server_and_resumes_from_it(ui, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server_of(ui))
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
