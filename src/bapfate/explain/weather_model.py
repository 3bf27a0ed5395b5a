"""The weather-only model. A pollutant from the same stoves predicts well, and so hides the weather's part."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.explain.attribution import MOST_ANALYSED_ROWS, HeldOutModels
from bapfate.model import HeldOutFold, Validation
from bapfate.model.threads import in_threads
from bapfate.stats.splits import MIN_TRAINING_ROWS
from bapfate.stats.subsample import spread_rows

MEMBERS = 3
"""The best few sets of tuned hyperparameters. More of them would cost time and hardly move a rank."""
LONG_TABLE_ROWS = 5000
"""From here on, one is enough."""
MOST_TRAINING_ROWS = 30_000


def weather_models(
    samples: Samples, validation: Validation, weather: Sequence[str], *, seed: int, workers: int | None
) -> HeldOutModels | None:
    """Each fold's model refitted on the weather and the calendar alone, where there is weather.

    None if there is too little of it.
    """
    if not weather:
        return None
    has_weather = samples.values[list(weather)].notna().any(axis=1).to_numpy()
    held_out = validation.rows[has_weather[validation.rows]]
    shown = held_out[spread_rows(len(held_out), MOST_ANALYSED_ROWS)]
    alone = replace(in_own_climate(samples, weather), predictors=tuple(weather), neighbours=None)

    def refitted(fold: HeldOutFold) -> HeldOutFold | None:
        train, test = fold.train[has_weather[fold.train]], np.intersect1d(fold.test, shown)
        if len(train) < MIN_TRAINING_ROWS or not len(test):
            return None
        train = train[spread_rows(len(train), MOST_TRAINING_ROWS)]
        model = fold.model.refit(
            alone.take(train), seed=seed, members=MEMBERS if len(train) < LONG_TABLE_ROWS else 1
        )
        return replace(fold, train=train, test=test, model=model)

    folds = list(filter(None, in_threads(refitted, validation.folds, workers, "Weather alone")))
    return HeldOutModels(alone, folds) if folds else None


def in_own_climate(samples: Samples, weather: Sequence[str]) -> Samples:
    """Weather as if all stations had one climate, so that pressure cannot stand for altitude."""
    if len(samples.stations) < 2 or not weather:
        return samples
    plain = [name for name in weather if not samples.columns[name].is_direction]
    return replace(
        samples,
        values=samples.values.assign(**_levelled(samples.values[plain], samples)),
        history={
            name: _levelled(terms, samples) for name, terms in samples.history.items() if name in weather
        },
    )


def _levelled(values: pd.DataFrame, samples: Samples) -> pd.DataFrame:
    """A quantity that is never negative is scaled to the network's mean, and any other is shifted to it."""
    own, expected = station_climates(values, samples)
    levelled, never_negative = values - own + expected, values.columns[values.min() >= 0]
    levelled[never_negative] = (values * (expected / own.where(own > 0)).fillna(1.0))[never_negative]
    return levelled


def station_climates(values: pd.DataFrame, samples: Samples) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each row: its station's mean, and the network's mean over the months in which that one measured."""
    usual = values.groupby(pd.DatetimeIndex(samples.middle).month).transform("mean").where(values.notna())
    own, expected = (part.groupby(samples.station.codes).transform("mean") for part in (values, usual))
    return own, expected
