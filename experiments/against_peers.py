"""The default tuning beside the recipes that a user would pick instead, on the same folds in one run.

python -m venv .venv-peers && .venv-peers/bin/pip install -r experiments/peers-model.txt
python -m experiments.against_peers error   # about 10 minutes
python -m experiments.against_peers stations --seeds 1 --recipes random_forest extra_trees
python -m experiments.against_peers speed   # about 3 minutes; run nothing beside it
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bapfate.data import read
from bapfate.data.seasons import is_cold_season
from bapfate.model import ModelSettings, fit, validate
from bapfate.model.terms import MEASURED, Design
from bapfate.search import SearchSettings
from bapfate.stats.splits import Fold, SplitSettings, blocked_folds
from experiments.tables import markdown, real_data

RECIPES = ("paper", "untuned", "flaml", "random_forest", "extra_trees", "ebm")
DAILY = ("wroclaw", "kielce", "legionowo")
DAILY_CODES = ("DsWroc", "SkKiel", "MzLegion")
FEWEST_SAMPLES = 150


def load(name):
    """A Polish table by its name, or hourly PM2.5 as beijing_STATION."""
    if name.startswith("beijing"):
        return read(real_data() / "large" / f"{name}.csv.gz", target="PM2.5")
    return read(real_data() / "bap" / f"{name}.csv")


def other_stations():
    """Each station in GIOŚ's yearly files that has enough samples, half of them with PM10."""
    network = read(real_data() / "raw" / "gios" / "20??_*_24g.xlsx")
    tables = {}
    for name in network.stations:
        samples = network.take(np.flatnonzero(network.station == name))
        is_enough = len(samples) >= FEWEST_SAMPLES and samples.values["PM10"].notna().mean() >= 0.5
        if is_enough and not name.startswith(DAILY_CODES):
            varying = tuple(column for column in samples.predictors if samples.values[column].nunique() > 1)
            tables[name] = replace(samples, predictors=varying)
    return tables


def peer_table(samples):
    """The predictors with the stations' indicators, and the calendar terms."""
    design = Design.of(samples, calendar=True, station=False)
    features, roles = design.features_of(samples), np.array(design.feature_roles)
    stations = pd.get_dummies(samples.station).to_numpy()[:, 1:]
    predictors = np.hstack([features[:, np.isin(roles, MEASURED)], stations])
    return predictors, features[:, roles == "calendar"]


def run_peer(python, samples, folds, recipe, seed):
    predictors, calendar = peer_table(samples)
    rows = np.arange(len(samples))
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder) / "job.npz"
        np.savez(
            job,
            predictors=predictors,
            calendar=calendar,
            observed=samples.observed,
            train=[np.isin(rows, fold.train) for fold in folds],
            test=[np.isin(rows, fold.test) for fold in folds],
        )
        command = [python, Path(__file__).with_name("peers.py"), job, recipe, str(seed)]
        answer = json.loads(
            subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1]
        )
    return np.maximum(answer["predicted"], 0), answer["seconds"]


def held_out(tables, args):
    """Each table's MSE by recipe, and the coverage of bapfate's 90% intervals."""
    errors, coverage = {}, {}
    for name, samples in tables.items():
        folds = blocked_folds(samples, 4)
        for recipe in args.recipes:
            predicted, _ = run_peer(args.python, samples, folds, recipe, seed=0)
            errors[name, recipe] = np.mean((predicted - samples.observed) ** 2)
        ours = [validate(samples, seed=seed) for seed in range(args.seeds)]
        errors[name, "bapfate"] = np.mean([one.metrics["mse"] for one in ours])
        inside = np.mean([one.predictions.eval("lower <= observed <= upper") for one in ours], axis=0)
        cold = is_cold_season(samples)
        coverage[name] = {"all": inside.mean(), "cold": inside[cold].mean(), "warm": inside[~cold].mean()}
    return pd.Series(errors).unstack(sort=False), pd.DataFrame(coverage).T


def error(args):
    errors, coverage = held_out({name: load(name) for name in args.tables}, args)
    table = errors.T
    table["bapfate's ratio to it"] = geometric_mean(errors.rdiv(errors["bapfate"], axis=0))
    print("Held-out MSE\n\n" + markdown(table.reset_index(names="recipe"), digits=4))
    print("\nCoverage of the 90% intervals\n\n" + markdown(coverage.reset_index(names="table")))


def stations(args):
    errors, coverage = held_out(other_stations(), args)
    ratios = errors[args.recipes].rdiv(errors["bapfate"], axis=0)
    table = pd.DataFrame(
        {"ratio": geometric_mean(ratios), "bapfate is better at": (ratios < 1).sum(), "worst": ratios.max()}
    )
    print(f"{len(errors)} stations\n\n" + markdown(table.reset_index(names="recipe")))
    spread = coverage.agg(["mean", "median", "min", "max"]).reset_index(names="over the stations")
    print("\nCoverage of the 90% intervals\n\n" + markdown(spread))


def speed(args):
    rows = []
    for name in args.tables:
        samples = load(name)
        everything = np.arange(len(samples))
        _, theirs = run_peer(args.python, samples, [Fold(everything, everything)], "paper", seed=0)
        ours = np.mean([_seconds(fit, samples, seed=seed) for seed in range(args.seeds)])
        protocol = _seconds(_papers_search, samples)
        study = _seconds(_whole_study, name)
        rows.append([name, theirs, ours, theirs / ours, protocol, theirs / protocol, study])
    columns = ["table", "mealpy, s", "default, s", "ratio", "paper's protocol, s", "ratio", "whole study, s"]
    print(markdown(pd.DataFrame(rows, columns=columns)))
    print(f"\nEvaluations: mealpy and the paper's protocol 840, the default {SearchSettings().budget}.")


def _papers_search(samples):
    # Next to nothing is set aside, so that both sides fit the same number of rows.
    split = SplitSettings("paper", gap_days=0, set_aside=0.002)
    validate(samples, ModelSettings(SearchSettings("sca", 40, 840), "paper"), split)


def _whole_study(name):
    """From the command line into an empty folder: start-up, report and the store's creation included."""
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("bapfate"), f"data.path={real_data() / 'bap' / name}.csv"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def geometric_mean(table):
    return np.exp(np.log(table).mean())


def _seconds(work, *args, **keywords):
    started = time.perf_counter()
    work(*args, **keywords)
    return time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["error", "stations", "speed"])
    parser.add_argument("--python", default=".venv-peers/bin/python", help="the peers' interpreter")
    parser.add_argument("--tables", nargs="+", default=list(DAILY))
    parser.add_argument("--recipes", nargs="+", default=list(RECIPES), choices=RECIPES)
    parser.add_argument("--seeds", type=int, default=5, help="of bapfate; each peer runs with one")
    arguments = parser.parse_args()
    {"error": error, "stations": stations, "speed": speed}[arguments.measure](arguments)
