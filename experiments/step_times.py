"""Seconds and memory of each step and command, on a small, a long, a wide and a many-station table.

python -m experiments.step_times [TABLE ...] [--release CHECKOUT]   # run nothing beside it

All tables take about 10 minutes, and a checkout of the first release (commit 8237170) as long again.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.tables import markdown, real_data

TABLES = ("small", "tenth", "large", "wide100", "wide500", "network")
COMMAND = "import sys; from bapfate.app.cli import main; sys.exit(main())"
NOTEBOOK = (
    "import sys; from bapfate.data import read; from bapfate.study import run_study; "
    "run_study(read(sys.argv[2:], target=sys.argv[1]))"
)


def table_of(name, folder):
    """Its files and its target."""
    if name == "small":
        return [real_data() / "bap" / "wroclaw.csv"], "bap"
    if name == "large":
        return [real_data() / "large"], "PM2.5"
    if name == "network":
        return sorted((real_data() / "network").iterdir()), "bap"
    path = folder / f"{name}.csv"
    if name == "tenth":
        # The first tenth of the time at all twelve stations.
        tables = [pd.read_csv(one) for one in sorted((real_data() / "large").iterdir())]
        pd.concat(table.head(len(table) // 10) for table in tables).to_csv(path, index=False)
        return [path], "PM2.5"
    # Wrocław's B[a]P and PM10, among simulated columns of noise.
    table = pd.read_csv(real_data() / "bap" / "wroclaw.csv", usecols=["date", "bap", "pm10"])
    noise = np.random.default_rng(0).normal(size=(len(table), int(name.removeprefix("wide")) - 1))
    table.join(pd.DataFrame(noise).add_prefix("noise")).to_csv(path, index=False)
    return [path], "bap"


def timed(code, arguments, folder, checkout):
    """The seconds, the CPU seconds and the peak gigabytes of the largest process. NaN if it fails."""
    environment = os.environ | ({"PYTHONPATH": str(checkout.resolve() / "src")} if checkout else {})
    started = time.perf_counter()
    command = [sys.executable, "-c", code, *map(str, arguments)]
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    gigabytes = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return (
        [np.nan] * 3
        if status
        else [time.perf_counter() - started, usage.ru_utime + usage.ru_stime, gigabytes]
    )


def measure(name, checkout=None):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        paths, target = table_of(name, folder)
        study = [f"data.path=[{','.join(map(str, paths))}]", f"data.target={target}", "out=run"]
        whole = timed(COMMAND, study, folder, checkout)
        found = dict(zip(["whole study, s", "its CPU time, s", "peak memory, GB"], whole, strict=True))
        if np.isnan(whole[0]):
            return found
        summary = json.loads((folder / "run" / "summary.json").read_text())
        found |= {"samples": f"{summary['samples']:,}"}
        found |= {f"{step}, s": float(took) for step, took in summary["seconds"].items()}
        commands = {"inspect": paths, "predict": ["run", *paths, "--to", "predicted.csv"]}
        if not checkout:
            commands["redraw"] = ["run"]
            found["run_study in Python, s"] = timed(NOTEBOOK, [target, *paths], folder, checkout)[0]
        return found | {
            f"bapfate {command}, s": timed(COMMAND, [command, *arguments], folder, checkout)[0]
            for command, arguments in commands.items()
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", default=TABLES, metavar="TABLE", help=f"of {', '.join(TABLES)}")
    parser.add_argument("--release", type=Path, metavar="CHECKOUT", help="measure this one too")
    args = parser.parse_args()
    columns = {}
    for table in args.tables:
        columns[table] = measure(table)
        if args.release:
            columns[f"{table}, release"] = measure(table, args.release)
    print(markdown(pd.DataFrame(columns).reset_index(names="")))
