"""A model of weather and time, asked what each date would have measured under the weather of other dates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.data.seasons import YEAR_DAYS
from bapfate.explain.partition import candidate_cuts
from bapfate.model import Model
from bapfate.model.terms import SEASON
from bapfate.stats.calendar import annual_waves, days_apart, epoch_days

LARGEST_SURPRISE = 4.0
YEARS_FOR_SEASONS = 1.3
FACTOR_LIMITS = (0.1, 10.0)
SMOOTHING_DAYS = 7.0
SMOOTHING_SAMPLES = 8
GRID_POINTS = 400


@dataclass(frozen=True)
class Effort:
    members: int
    draws: int
    dates: int
    """The model is asked at so many dates, shared among the stations; the series runs straight between."""


FULL_EFFORT = Effort(members=4, draws=100, dates=240)
ROUGH_EFFORT = Effort(members=1, draws=20, dates=36)


@dataclass(frozen=True, eq=False)
class Deweathered:
    """The target as a model of weather and time, multiplied by a slow factor of time alone."""

    model: Model
    grid: np.ndarray
    factor: np.ndarray

    def normalised(self, samples: Samples, effort: Effort, window_days: int | None = None) -> np.ndarray:
        slow = np.interp(epoch_days(samples), self.grid, self.factor)
        return slow * _under_all_weather(self.model, samples, effort, window_days)


def deweather(samples: Samples, model: Model, effort: Effort, *, seed: int) -> Deweathered:
    """Fit twice, the second time with the first fit's broad course divided out of the target.

    A model tuned to predict shrinks its trend, and credits part of a change in emissions to the weather and
    the season that came with it. The second fit no longer sees most of that change.
    """
    course = _broad_course(samples, model.refit(samples, seed=seed, members=1))
    steady = replace(samples, values=samples.values.assign(**{samples.target: samples.observed / course}))
    return _with_slow_factor(samples, model.refit(steady, seed=seed, members=effort.members))


def _under_all_weather(
    model: Model, samples: Samples, effort: Effort, window_days: int | None = None
) -> np.ndarray:
    """Each sample's mean prediction, at its date and station, over whole rows of weather there."""
    days, values = epoch_days(samples), model.term_values(samples)
    held = [term.name for term in model.terms if term.role == "trend"]
    predicted = model.predict_terms(values)
    stations = list(pd.Series(days).groupby(samples.station.codes).indices.values())
    steps = (np.arange(effort.draws) + 0.5) / effort.draws
    anchors, drawn = [], []
    for rows in stations:
        count = min(max(effort.dates // len(stations), 4), len(rows))
        anchors.append(rows[np.linspace(0, len(rows) - 1, count).round().astype(int)])
        # Even steps through the ordered predictions stand for far more random draws.
        pool = rows[np.argsort(predicted[rows], kind="stable")]
        for anchor in anchors[-1]:
            near = pool if window_days is None else pool[days_apart(days[pool], days[anchor]) <= window_days]
            drawn.append(near[(steps * len(near)).astype(int)])
    asked = values.iloc[np.concatenate(drawn)].copy()
    asked[held] = values[held].to_numpy()[np.repeat(np.concatenate(anchors), effort.draws)]
    means = np.full(len(samples), np.nan)
    means[np.concatenate(anchors)] = model.predict_terms(asked).reshape(-1, effort.draws).mean(axis=1)
    for rows, known in zip(stations, anchors, strict=True):
        means[rows] = np.interp(days[rows], days[known], means[known])
    return means


def _with_slow_factor(samples: Samples, model: Model) -> Deweathered:
    """The factor is the ratio of observed to fitted values, both smoothed over time."""
    days = epoch_days(samples)
    grid = np.linspace(days.min(), days.max(), GRID_POINTS)
    nearest = np.interp(days, grid, np.arange(GRID_POINTS)).round().astype(int)
    width = max(SMOOTHING_DAYS, SMOOTHING_SAMPLES * np.ptp(days) / len(np.unique(days)))
    # Heavy tails bridge the gaps in a record.
    kernel = (1 + ((grid[:, None] - grid) / width) ** 2 / 7) ** -4
    observed, fitted = (
        np.maximum(kernel @ np.bincount(nearest, series, GRID_POINTS), 1e-30)
        for series in (samples.observed, model.predict(samples))
    )
    return Deweathered(model, grid, np.clip(observed / fitted, *FACTOR_LIMITS))


def _broad_course(samples: Samples, model: Model) -> np.ndarray:
    """A step or a steady growth through the samples moved to one day's weather, whichever fits better.

    In a short record the model's season can pass for part of a step, so a stiff season is fitted afresh.
    """
    days, values = epoch_days(samples), model.term_values(samples)
    seasonal = np.ptp(days) > YEARS_FOR_SEASONS * YEAR_DAYS
    predicted = np.maximum(model.predict_terms(values), 1e-30)
    usual = values.iloc[np.argsort(predicted)[len(values) // 2]]
    moved = [term for term in model.terms if term.role in ("predictor", "calendar")]
    same_weather = values.assign(**usual[[term.name for term in moved if not (seasonal and term == SEASON)]])
    expected = model.predict_terms(same_weather)
    surprise = np.clip(samples.observed / predicted, 1 / LARGEST_SURPRISE, LARGEST_SURPRISE)
    level = pd.Series(np.log(surprise * np.maximum(expected, 0.05 * expected.mean() + 1e-30)))
    level -= level.groupby(samples.station.codes).transform("mean")

    known = np.column_stack([np.ones(len(days)), *([annual_waves(days)] if seasonal else [])])
    shapes = np.column_stack([days, days[:, None] > candidate_cuts(days, max(len(days) // 10, 3), count=100)])
    unknown = shapes - known @ np.linalg.lstsq(known, shapes)[0]
    overlaps = level.to_numpy() @ unknown
    sizes = overlaps / np.maximum(np.sum(unknown**2, axis=0), 1e-9)
    best = np.argmax(sizes * overlaps)
    return np.clip(np.exp(sizes[best] * (shapes[:, best] - shapes[:, best].mean())), *FACTOR_LIMITS)
