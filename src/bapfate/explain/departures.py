"""Departures from what is usual at a station for the date and the hour. Only these can show a link."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.samples import Measurements, Samples
from bapfate.data.seasons import YEAR_DAYS
from bapfate.stats.calendar import epoch_days

ROWS_A_WAVE = 100
"""More samples show finer detail of the season, which a column from any other year would share."""
FEWEST_WAVES, MOST_WAVES = 2, 5
ROWS_FOR_A_SEASON = 40
"""Stations with fewer samples share one."""
FLOOR_SHARE = 0.02
"""Of the mean: added before taking logarithms, so that a zero or a non-detect is no outlier."""


def log_level(samples: Samples) -> np.ndarray:
    """The target on a scale on which summer counts too, less its mean at the station."""
    positive = pd.Series(np.maximum(samples.observed, 0))
    floor = FLOOR_SHARE * positive.groupby(samples.station.codes).transform("mean")
    logs = np.log(positive + floor.where(floor > 0, 1.0))
    return (logs - logs.groupby(samples.station.codes).transform("mean")).to_numpy()


def share_between(level: np.ndarray, classes: np.ndarray) -> float:
    """The share of the level's variance that lies between the classes."""
    means = pd.Series(level).groupby(classes).transform("mean").to_numpy()
    return float(means.var() / level.var()) if level.var() else 0.0


def station_ranks(data: Measurements, names: Sequence[str]) -> pd.DataFrame:
    """Each value's place among those of its station, from -0.5 to 0.5. A direction has none."""
    ranks = data.values[list(names)].groupby(data.station.codes).rank(pct=True)
    ranks[[name for name in names if data.columns[name].is_direction]] = np.nan
    return ranks - ranks.groupby(data.station.codes).transform("mean")


def usual_terms(data: Measurements) -> np.ndarray:
    """Columns for the season, a level that may bend once a year, the weekend and the time of day."""
    days, duration = epoch_days(data), np.median(data.days)
    season = waves(days / YEAR_DAYS, int(np.clip(len(data) // ROWS_A_WAVE, FEWEST_WAVES, MOST_WAVES)))
    knots = np.linspace(days.min(), days.max(), max(round(np.ptp(days) / YEAR_DAYS), 1) + 1)
    terms = [season, *(np.interp(days, knots, peak) for peak in np.eye(len(knots)))]
    if duration <= 2:
        terms.append(pd.DatetimeIndex(data.middle).day_of_week >= 5)
    if duration < 1:
        daily = waves(days, 3)
        terms += [daily, daily * season[:, [0]], daily * season[:, [1]]]
    return np.column_stack(terms).astype(float)


def departures(table: pd.DataFrame, data: Measurements) -> pd.DataFrame:
    """Each column less its usual value at that station. NaN stays NaN."""
    stations, left = data.station.codes, np.full(table.shape, np.nan)
    values = (table - table.groupby(stations).transform("mean")).to_numpy(float)
    seasons = np.where(np.bincount(stations)[stations] < ROWS_FOR_A_SEASON, -1, stations)
    times = replace(data, values=data.values[[]], censored=data.values[[]], history={})
    for rows in table.groupby(seasons).indices.values():
        terms, own = usual_terms(times.take(rows)), values[rows]
        gaps = np.isnan(own)
        complete = np.flatnonzero(~gaps.any(axis=0))
        left[np.ix_(rows, complete)] = residuals(own[:, complete], terms)
        for column in np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)):
            known = ~gaps[:, column]
            left[rows[known], column] = residuals(own[known, column], terms[known])
    return pd.DataFrame(left, table.index, table.columns)


def residuals(values: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """What least squares on the terms leaves; exactly nothing where they explain all."""
    left = values - terms @ np.linalg.lstsq(terms, values, rcond=1e-7)[0]
    return np.where(np.abs(left) > 1e-7 * np.abs(values).max(axis=0, initial=0), left, 0.0)


def waves(turns: np.ndarray, count: int) -> np.ndarray:
    """The sine and cosine of each of the first harmonics."""
    angles = np.outer(2 * np.pi * turns, np.arange(1, count + 1))
    return np.dstack([np.sin(angles), np.cos(angles)]).reshape(len(turns), -1)
