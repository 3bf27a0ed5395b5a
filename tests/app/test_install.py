"""A wheel, and pip from a git address. The dependencies are borrowed from this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.app.workspace import CHECKOUT, QUICK, TINY


def run(*command, cwd=None):
    ending = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert ending.returncode == 0, ending.stdout + ending.stderr
    return ending.stdout


def install(requirement, home):
    """Returns the command, and the folder of the installed package."""
    venv.create(home, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    scripts, libraries = Path(paths["scripts"]), Path(paths["purelib"])
    # Python does not follow a .pth file's own .pth files, so the editable checkout stays out of reach.
    (libraries / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(scripts / "python", "-m", "pip", "install", *offline, requirement)
    return scripts / "bapfate", libraries / "bapfate"


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.*") if path.suffix != ".pyc"}


def test_a_wheel_runs_the_whole_study_from_any_folder(tmp_path, project):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist", cwd=CHECKOUT)
    command, package = install(next(tmp_path.glob("dist/*.whl")), tmp_path / "env")
    configs = {"conf" / path for path in files(CHECKOUT / "conf")}
    assert files(package) == files(CHECKOUT / "src" / "bapfate") | configs

    shutil.rmtree("mlruns")
    closing = run(command, "data.path=station.csv", "out=results", *QUICK, "workers=2", cwd=project)
    assert "R² 0." in closing
    assert json.loads(Path("results/summary.json").read_text("utf-8"))["drivers"][0] in ("pm10", "temp")
    assert str(Path("results/report.html")) in closing
    assert len(list(project.glob("mlruns/artifacts/*/artifacts/report.html"))) == 1


def test_pip_installs_from_a_git_address(clone, tmp_path, project):
    command, package = install(f"git+{clone.as_uri()}", tmp_path / "env")
    assert files(package / "conf") == files(CHECKOUT / "conf")
    assert "R² 0." in run(command, *TINY, "tracking.enabled=false", cwd=project)
