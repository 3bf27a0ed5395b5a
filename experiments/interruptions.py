"""Stop a parallel sweep at many moments, run it again, and compare it with one that was never stopped.

python -m experiments.interruptions [TIMED_MOMENTS]
"""

import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd

from bapfate.app.staging import is_whole
from experiments.tables import markdown

JOBS = 4
SWEEP = [
    *(sys.executable, str(Path(__file__).parents[1] / "src" / "run.py")),
    *("experiment=lazarevac", "steps=[model]", "search.population=4", "search.budget=8", "out=sweep"),
    *("algo=hsa_sca", "-m", f"seed=range({JOBS})"),
]
PARALLEL = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
# The most delicate moments, each known by a file that appears.
MOMENTS = {
    "creating the store": "mlruns/.new/*.db",
    "writing a folder": "sweep/.*.partial/*",
    "uploading to MLflow": "mlruns/artifacts/*/artifacts/*",
}


def start(folder: Path, overrides: list[str]) -> subprocess.Popen:
    environment = {key: value for key, value in os.environ.items() if key != "MLFLOW_TRACKING_URI"}
    return subprocess.Popen(
        [*SWEEP, *overrides],
        cwd=folder,
        env=environment,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        # A shell's background jobs inherit a deaf ear to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def interrupt(folder: Path, overrides: list[str], stop: signal.Signals, moment: str | float) -> bool:
    """`moment` is seconds, or one of MOMENTS. Returns whether the sweep was still running by then."""
    sweep, began = start(folder, overrides), time.monotonic()

    def has_come() -> bool:
        if isinstance(moment, float):
            return time.monotonic() - began > moment
        with suppress(FileNotFoundError):
            return any(folder.glob(MOMENTS[moment]))
        return False

    while sweep.poll() is None and not has_come():
        time.sleep(0.002)
    was_running = sweep.poll() is None
    with suppress(ProcessLookupError):
        # A terminal signals every process; `kill` only the one that it is given.
        (os.kill if stop == signal.SIGTERM else os.killpg)(sweep.pid, stop)
        sweep.wait()
        os.killpg(sweep.pid, signal.SIGKILL)
    return was_running


def only_whole_folders(folder: Path) -> bool:
    return all(is_whole(job) for job in folder.glob("sweep/[!.]*"))


def results(folder: Path) -> dict[str, object]:
    """Everything that must come out the same: the files, and MLflow's finished runs."""
    names = ("trials.csv", "predictions.csv", "selection.csv")
    files = {
        f"{job.name}/{name}": (job / name).read_text() for job in folder.glob("sweep/*") for name in names
    }
    with closing(sqlite3.connect(folder / "mlruns" / "mlflow.db")) as database:
        runs = database.execute(
            "SELECT name, status, value, run_uuid FROM runs LEFT JOIN "
            "(SELECT * FROM latest_metrics WHERE key = 'mse') USING (run_uuid) WHERE status != 'KILLED'"
        ).fetchall()
    artifacts = folder / "mlruns" / "artifacts"
    return files | {"runs": sorted((*run[:3], len(list((artifacts / run[3]).rglob("*")))) for run in runs)}


def main(timed_moments: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        began = time.monotonic()
        assert start(Path(scratch), PARALLEL).wait() == 0
        seconds, expected = time.monotonic() - began, results(Path(scratch))
    rows = []
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
    for offset, stop in enumerate(stops, start=1):
        times = [seconds * (step + offset / 4) / timed_moments for step in range(timed_moments)]
        for moment in [*MOMENTS, *times]:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                stopped = interrupt(folder, PARALLEL, stop, moment)
                whole = only_whole_folders(folder)
                equal = start(folder, PARALLEL).wait() == 0 and results(folder) == expected
            rows.append({"signal": stop.name, "stopped": stopped, "whole": whole, "equal": equal})
            print(moment, rows[-1], file=sys.stderr)
    table = pd.DataFrame(rows).groupby("signal", sort=False)
    print(markdown(table.sum().assign(trials=table.size()).reset_index()))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 8)
