"""How often the 90% interval covers rows unlike the training samples: shorter, longer, or from another town.

python -m experiments.prediction_intervals [choose|report]   # about 2 minutes
"""

import sys

import numpy as np
import pandas as pd

from bapfate.model import ModelSettings, fit
from bapfate.search import SearchSettings
from experiments.real_records import DAILY_TABLES, records, samples_of
from experiments.tables import markdown

SETTINGS = ModelSettings(SearchSettings(population=4, budget=8))
LENGTHS = (1, 7, 14, 28)
FEWEST_DAYS = 700


def covered(model, samples, caution=""):
    """For each row that has this caution and no other, whether its interval holds the measurement."""
    table = model.forecast(samples).assign(observed=samples.observed)
    return table[table["caution"] == caution].eval("lower <= observed <= upper").to_numpy()


def pooled(days, length):
    """The measured days as samples of so many days, each with the mean of its measurements."""
    if length > 1:
        groups = days["bap"].groupby(np.arange(len(days)) // length)
        days = days.assign(bap=groups.transform("mean").where(groups.transform("count") > length / 2))
    return samples_of(days)


def by_length(half):
    """Daily records: fitted on the first two thirds at one length, and asked about the rest at another."""
    inside = {}
    for days in records(half).values():
        if (days["bap"].diff().abs() > 0).sum() < FEWEST_DAYS * 0.7:
            continue
        cut = days["bap"].dropna().index[2 * days["bap"].count() // 3]
        samples = {length: pooled(days, length) for length in LENGTHS}
        for length, one in samples.items():
            if (earlier := one.end <= cut).sum() < 24:
                continue
            model = fit(one.take(earlier), SETTINGS, workers=1)
            for asked in {1, min(length, 7), 7}:
                later = samples[asked].take(samples[asked].start >= cut)
                inside.setdefault(f"{length}-day samples, asked about {asked}", []).append(covered(model, later))
    return inside


def by_town(half):
    """Fitted on this half's stations, alone or together, and asked about the other half's."""
    ours, theirs = (
        samples_of(pd.concat(days.assign(station=name) for name, days in records(one).items() if name not in DAILY_TABLES))
        for one in (half, {"choose": "report", "report": "choose"}[half])
    )
    alone = (fit(ours.take(np.asarray(ours.station == name)), SETTINGS, workers=1) for name in ours.stations)
    return {
        "a network, asked about other towns": [covered(fit(ours, SETTINGS, workers=1), theirs, "unseen station")],
        "one station, asked about other towns": [covered(model, theirs, "unseen station") for model in alone],
    }


if __name__ == "__main__":
    half = sys.argv[1] if len(sys.argv) > 1 else "report"
    rows = [
        (case, len(each), sum(map(len, each)), np.concatenate(each).mean())
        for case, each in (by_length(half) | by_town(half)).items()
    ]
    print(markdown(pd.DataFrame(rows, columns=["model of", "models", "rows", "inside the interval"])))
