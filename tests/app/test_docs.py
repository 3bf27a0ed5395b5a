"""The manual's examples run: `bapfate` lines in sh blocks, and python blocks. Other blocks are only shown.

Each page has a folder with the files of `workspace.write_stations`.
"""

import re
import shlex
from pathlib import Path

import mlflow
import pytest

from bapfate.app.cli import SUBCOMMANDS, parse
from bapfate.report.figures import Picture
from tests.app.workspace import CHECKOUT, QUICK

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
COMMAND = re.compile(r"^(?:\.venv/bin/)?(?:bapfate|python -m src\.run)(?: (.*))?$", re.MULTILINE)


def blocks(page, languages):
    pattern = rf"^```({languages})\n(.*?)^```"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(block):
    return [shlex.split(line, comments=True) for line in COMMAND.findall(block.replace("\\\n", " "))]


def quickened(arguments):
    """Two seeds, two algorithms, a tiny search and few refits. The steps are the command's own."""
    if arguments and arguments[0] in SUBCOMMANDS:
        return arguments
    arguments = [re.sub(r"range\(\d+\)", "range(2)", one) for one in arguments]
    arguments = [re.sub(r"^(algo=\w+,\w+),.*", r"\1", one) for one in arguments]
    one_process = ["hydra.launcher.n_jobs=1"] if "hydra/launcher=joblib" in arguments else []
    if "-m" in arguments and "experiment=lazarevac" in arguments:
        arguments = ["algo=hsa_sca,pso", "seed=range(2)", *arguments]
    return [*arguments, *QUICK, "explain.refits=3", *one_process]


@pytest.fixture(autouse=True)
def _blank_figures(monkeypatch):
    """Drawing is most of a small study's time, and tests/report draws every figure."""
    monkeypatch.setattr("bapfate.report.figures.save_chart", lambda chart, *_, **__: blank(chart))
    monkeypatch.setattr("bapfate.report.figures.cpu_count", lambda: 1)
    yield
    mlflow.set_tracking_uri(None)  # an example sets it for the whole process


def blank(chart):
    return Picture(b"", (f"{chart.name}.png",), (), lacks_glyphs=False)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh|python")], ids=lambda page: page.name
)
def test_the_examples_run(page, bapfate):
    namespace = {}
    for language, block in blocks(page, "sh|python"):
        if language == "python":
            exec(compile(block, page, "exec"), namespace)
            continue
        for arguments in commands(block):
            if arguments[:1] == ["ui"]:
                assert parse(arguments).port
            elif "--help" not in arguments:
                ending = bapfate(*quickened(arguments))
                assert ending.status == 0, f"{shlex.join(arguments)}: {ending.err}"


def test_the_example_of_a_users_config_runs_and_its_run_can_be_repeated(bapfate):
    ((_, config),) = blocks(CHECKOUT / "docs" / "configuration.md", "yaml")
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/town.yaml").write_text(config)
    Path("lab.csv").write_text(Path("lab.csv").read_text().replace("bap", "B[a]P"))
    assert bapfate(*quickened(["-cd", "mine", "experiment=town", "out=results"])).status == 0
    before = set(Path().iterdir())
    assert bapfate("-cd", "results", "out=again").status == 0
    assert Path("again/predictions.csv").read_text() == Path("results/predictions.csv").read_text()
    assert set(Path().iterdir()) - before == {Path("again")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def test_the_manual_stays_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in PAGES) <= 18_000
