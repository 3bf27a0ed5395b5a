"""How often the 90% interval covers rows unlike the training samples: shorter, longer, or from another town.

python -m experiments.prediction_intervals [choose|report]   # about 2 minutes
"""

import sys

import numpy as np
import pandas as pd

from bapfate.model import ModelSettings, fit, validate
from bapfate.search import SearchSettings
from experiments.real_records import DAILY_TABLES, records, samples_of
from experiments.tables import markdown

SETTINGS = ModelSettings(SearchSettings(population=4, budget=8))
LENGTHS = (1, 7)
FEWEST_DAYS = 300


def covered(model, samples, caution=""):
    """For each row that has this caution and no other, whether its interval holds the measurement."""
    table = model.forecast(samples).assign(observed=samples.observed)
    return table[table["caution"] == caution].eval("lower <= observed <= upper").to_numpy()


def pooled(days, length):
    """As a laboratory would publish pools of so many days: their mean, on each day that was measured."""
    means = days["bap"].groupby(np.arange(len(days)) // length).transform("mean")
    return samples_of(days.assign(bap=means.where(days["bap"].notna())))


def by_length():
    """Daily records, fitted on samples of one length and asked about held-out periods at another.

    They are too few to halve, so the widening was chosen on these same records.
    """
    inside = {}
    for days in records().values():
        is_daily = (days["bap"].diff().abs() > 0) & (days["bap"].diff(-1).abs() > 0)
        if is_daily.sum() < FEWEST_DAYS:
            continue
        samples = {length: pooled(days.assign(bap=days["bap"].where(is_daily)), length) for length in LENGTHS}
        for length, one in samples.items():
            for fold in validate(one, SETTINGS, workers=1).folds:
                first, last = one.start[fold.test].min(), one.end[fold.test].max()
                for asked, rows in samples.items():
                    held_out = rows.take((rows.start >= first) & (rows.end <= last))
                    case = f"{length}-day samples, asked about {asked}-day rows"
                    inside.setdefault(case, []).append(covered(fold.model, held_out))
    return inside


def by_town(half):
    """Fitted on this half's stations, alone or together, and asked about the other half's."""
    ours, theirs = (
        samples_of(
            pd.concat(
                days.assign(station=name) for name, days in records(one).items() if name not in DAILY_TABLES
            )
        )
        for one in (half, {"choose": "report", "report": "choose"}[half])
    )
    alone = (fit(ours.take(np.asarray(ours.station == name)), SETTINGS, workers=1) for name in ours.stations)
    return {
        "a network, asked about other towns": [
            covered(fit(ours, SETTINGS, workers=1), theirs, "unseen station")
        ],
        "one station, asked about other towns": [covered(model, theirs, "unseen station") for model in alone],
    }


if __name__ == "__main__":
    half = sys.argv[1] if len(sys.argv) > 1 else "report"
    rows = [
        (case, len(each), sum(map(len, each)), np.concatenate(each).mean())
        for case, each in (by_length() | by_town(half)).items()
    ]
    print(markdown(pd.DataFrame(rows, columns=["model of", "models", "rows", "inside the interval"])))
