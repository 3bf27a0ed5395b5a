"""The default model's held-out error beside the first release's, on the same samples in one run.

git worktree add ../release 8237170
python -m experiments.against_release ../release records network pollutants hourly   # about 15 minutes

records      daily and weekly B[a]P with PM10 and weather, each station alone
network      the same stations, each learning from all the others too
pollutants   B[a]P at the stations of GIOŚ's yearly files, which have no weather
hourly       Beijing, from the weather alone
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bapfate.data import read
from bapfate.model import validate
from experiments import peers
from experiments.against_peers import geometric_mean, other_stations, peer_table
from experiments.real_records import DAILY_TABLES, records, samples_of
from experiments.tables import markdown, real_data

KEYS = ["start", "end"]
HOURLY = {
    "choose": {"aotizhongxin": "NO2", "dingling": "PM2.5", "wanliu": "O3", "tiantan": "SO2"},
    "report": {
        "shunyi": "NO2",
        "changping": "PM2.5",
        "dongsi": "CO",
        "huairou": "O3",
        "gucheng": "PM10",
        "nongzhanguan": "SO2",
    },
}


def cases(kind, half, folder):
    """Name, file and `data.*` keys."""
    if kind == "hourly":
        for station, target in HOURLY[half].items():
            path = real_data() / "large" / f"beijing_{station}.csv.gz"
            yield f"{station}_{target}", path, {"target": target, "predictors": "weather"}
    elif kind == "pollutants":
        for name, samples in other_stations().items():
            samples.to_frame()[[*KEYS, samples.target, *samples.predictors]].to_csv(
                folder / f"{name}.csv", index=False
            )
            yield name, folder / f"{name}.csv", {}
    else:
        for name, days in records(half).items():
            days.to_csv(folder / f"{name}.csv", index_label="date")
            yield name, folder / f"{name}.csv", {}


def released_predictions(checkout, path, keys, kept):
    if not kept.exists():
        command = [sys.executable, Path(__file__).with_name("held_out.py"), path, json.dumps(keys), kept]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(checkout / "src")}, check=True)
    return pd.read_csv(kept, parse_dates=KEYS)


def extra_trees(samples, validation):
    table, predicted = np.hstack(peer_table(samples)), np.zeros(len(samples))
    for fold in validation.folds:
        forest = peers.extra_trees(table[fold.train], samples.observed[fold.train], seed=0)
        predicted[fold.test] = forest.predict(table[fold.test])
    return predicted


def ratios(kind, args, folder):
    """By station, the model's MSE over that of each rival."""
    if kind == "network":
        frames = (days.assign(station=name) for name, days in records().items() if name not in DAILY_TABLES)
        network = samples_of(pd.concat(frames))
    rows = {}
    for name, path, keys in cases(kind, args.half, folder):
        samples = read(path, **keys)
        if kind == "network":
            samples = replace(samples, neighbours=network.take(np.flatnonzero(network.station != name)))
        validation = validate(samples, workers=args.workers)
        theirs = released_predictions(args.release, path, keys, folder / f"{name}.released.csv")
        table = validation.predictions.rename(columns={"additive": "its additive part"})
        if kind in ("records", "pollutants"):
            table["ExtraTrees"] = extra_trees(samples, validation)
        table = table.merge(theirs[[*KEYS, "predicted"]].rename(columns={"predicted": "the release"}))
        rivals = table.columns.intersection(["the release", "its additive part", "ExtraTrees"])
        errors = (table[["predicted", *rivals]].sub(table["observed"], axis=0) ** 2).mean()
        rows[name] = (errors["predicted"] / errors[rivals]).to_dict() | {
            "coverage": validation.metrics["coverage"]
        }
    return pd.DataFrame(rows).T


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", type=Path, help="a checkout of commit 8237170")
    parser.add_argument("kinds", nargs="+", choices=["records", "network", "pollutants", "hourly"])
    parser.add_argument(
        "--half", choices=list(HOURLY), default="report", help="methods were chosen on 'choose'"
    )
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the release's predictions")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        for kind in args.kinds:
            table = ratios(kind, args, folder)
            table.to_csv(folder / f"{kind}.ratios.csv")
            summary = pd.DataFrame(
                {"geometric mean": geometric_mean(table), "lowest": table.min(), "highest": table.max()}
            )
            print(
                f"\n{kind}, {len(table)} stations\n\n"
                + markdown(summary.reset_index(names="MSE over that of")),
                flush=True,
            )


if __name__ == "__main__":
    main()
