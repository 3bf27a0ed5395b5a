import shutil
import subprocess
from dataclasses import dataclass

import pytest

from bapfate.app.cli import main
from bapfate.app.mlflow.store import open_store
from tests.app.workspace import CHECKOUT, write_stations

TOP_FILES = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".dvcignore", "dvc.yaml", "params.yaml")


@dataclass
class Ending:
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _local_store(monkeypatch):
    """Tests never write to a developer's own tracking server."""
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """Small data files and an empty store, made once since making a store takes a second."""
    folder = tmp_path_factory.mktemp("template")
    write_stations(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        patch.chdir(folder)
        with open_store():
            return folder


@pytest.fixture
def project(template, tmp_path, monkeypatch):
    """A user's working directory."""
    folder = shutil.copytree(template, tmp_path / "Projekt Łódź 100%")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def bapfate(project, capsys):
    """Run the command in this process, in the project's folder."""

    def run(*arguments):
        status = main(arguments)
        return Ending(status, *capsys.readouterr())

    return run


@pytest.fixture
def clone(tmp_path):
    """The project as someone who clones it gets it, uncommitted edits included."""
    if shutil.which("git") is None:
        pytest.skip("no git on PATH")
    folder = tmp_path / "clone"
    leftovers = shutil.ignore_patterns("__pycache__", "cache", "tmp", "config.local")
    for name in ("src", "conf", ".dvc", "experiments"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=leftovers)
    for name in TOP_FILES:
        shutil.copy(CHECKOUT / name, folder)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Copy the project"]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    return folder
