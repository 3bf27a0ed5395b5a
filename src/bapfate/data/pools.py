"""Pooled filters: one laboratory result, published on each day that went into it.

Equal neighbours also come from detection limits and from rounding. Those repeat now and then, for irregular
lengths of time, among a few close values. Pools repeat nearly every time, and either last equally long,
change with the month, or move freely from one value to the next.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from bapfate.data.averaging import Windows, average
from bapfate.data.names import counted, shortlist
from bapfate.data.parts import Part
from bapfate.data.samples import DAY

STRETCH = 8
"""Runs of equal values are judged this many at a time, since a station may change its practice."""
FEWEST_RUNS = 4
LONGEST_GAP = 15 * DAY
JITTER = 0.015
"""A sampler's air volume differs by about this much from day to day."""


def merge_pools(data: Part, target: str, coverage: float) -> Part:
    """One row for each pool. Every row must have a target."""
    first = first_rows(data, target)
    if (first == np.arange(len(data))).all():
        return data
    heads, window = np.unique(first, return_inverse=True)
    end = pd.Series(data.end).groupby(window).max().to_numpy()
    windows = Windows(data.station[heads], data.start[heads], end, window, np.arange(len(data)), data.days)
    sizes = np.bincount(window)
    note = (
        f"{target} is pooled: one result stands on about {np.median(sizes[sizes > 1]):.0f} consecutive "
        f"rows. {counted(len(data), 'row')} became {counted(len(heads), 'sample')}, with predictors averaged "
        "over each sample's days. data.pools=false keeps the rows."
    )
    return average(
        replace(data, notes=(note, *data.notes)),
        windows,
        dict.fromkeys(data.columns, coverage * windows.total(data.days)),
    )


def mark_pooled(data: Part, names: Collection[str]) -> Part:
    """Name the columns whose values are pooled. They keep their values."""
    found = [
        name
        for name in names
        if data.columns[name].pooled
        or (data.columns[name].kind != "weather" and (first_rows(data, name) != np.arange(len(data))).any())
    ]
    if not found:
        return data
    columns = {name: replace(column, pooled=name in found) for name, column in data.columns.items()}
    return replace(data, columns=columns).noting(
        f"One pooled result stands on several rows of {shortlist(found)}."
    )


def first_rows(data: Part, name: str) -> np.ndarray:
    """For each row, the first row of its pool: itself, if it is in none."""
    first, column = np.arange(len(data)), data.values[name].to_numpy()
    present = ~np.isnan(column)
    for own in data.rows_by_station.values():
        rows = own[present[own]]
        if len(rows) < 2 * FEWEST_RUNS:
            continue
        values = column[rows] if data.cadence < 1 else _levelled(column[rows], data.start[rows])
        if _has_long_runs(values, max(2, 0.8 / data.usual_days)):
            first[rows] = rows[_first_in_series(values, data.start[rows], data.end[rows])]
    return first


def _levelled(values: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Flattens pools whose days differ a little, as when each was divided by its own air volume."""
    change = np.abs(np.diff(values, prepend=np.inf))
    is_close = change <= JITTER * np.abs(values)
    if (is_close & (change > 0)).any():
        values = _flattened(values, _wavering(values, np.flatnonzero(~is_close), change))
    if is_close.mean() < 0.1:
        return values
    jitter = np.maximum(JITTER * np.abs(values), 1.01 * _last_digit(values))
    years = np.split(np.arange(len(values)), np.flatnonzero(np.diff(start.astype("datetime64[Y]"))) + 1)
    weeks = [year[0] + _regular_pools(values[year], start[year], jitter[year]) for year in years]
    return _flattened(values, np.concatenate(weeks))


def _flattened(values: np.ndarray, pools: np.ndarray) -> np.ndarray:
    """`pools` has a row for each: its first position, and the one after its last."""
    values = values.copy()
    for first, after in pools:
        values[first:after] = np.sort(values[first:after])[(after - first) // 2]
    return values


def _wavering(values: np.ndarray, heads: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Plateaus of any length on which the value keeps moving, with a clear step before or after."""
    sizes, level = np.diff(heads, append=len(values)), np.abs(values[heads])
    is_step = change[heads] > 0.05 * level
    # Two exact pools that happen to be close stay two.
    wavers = np.add.reduceat(change > 0, heads) - 1 > sizes / 5
    is_flat = _spread(values, heads) <= 2 * JITTER * level
    found = wavers & (sizes >= 3) & is_flat & (is_step | np.r_[is_step[1:], False])
    return np.column_stack([heads, heads + sizes])[found]


def _regular_pools(values: np.ndarray, start: np.ndarray, jitter: np.ndarray) -> np.ndarray:
    """Where the clear steps keep to a timetable, what lies between them is one result, give or take a digit.

    A low value's last digit is far more than its jitter, and as much as the step to the next pool.
    """
    day = np.round((start - start[0]) / DAY).astype(int)
    steps = day[np.abs(np.diff(values, prepend=values[0])) > jitter]
    lengths = np.diff(steps)
    usual = np.bincount(lengths).argmax() if len(lengths) >= FEWEST_RUNS else 0
    if usual < 3 or (lengths == usual).mean() < 0.5:
        return np.empty((0, 2), int)
    # Each day keeps the timetable of the last full pool before it, or else of the first.
    anchors = steps[:-1][lengths == usual]
    anchor = anchors[np.maximum(np.searchsorted(anchors, day, "right") - 1, 0)]
    heads = np.flatnonzero(np.diff(day - (day - anchor) % usual, prepend=-usual - 1) | np.isin(day, steps))
    spread = _spread(values, heads)
    found = (spread > 0) & (spread <= 2 * jitter[heads])
    return np.column_stack([heads, np.r_[heads[1:], len(values)]])[found]


def _spread(values: np.ndarray, heads: np.ndarray) -> np.ndarray:
    return np.maximum.reduceat(values, heads) - np.minimum.reduceat(values, heads)


def _last_digit(values: np.ndarray) -> np.ndarray:
    """Among 2.81 and 2.79, that of 2.8 is a hundredth too."""
    decimals = sum(np.abs(np.round(values, places) - values) > 1e-10 for places in range(6))
    return 0.1 ** sliding_window_view(np.pad(decimals, 3), 7).max(axis=1)


def _has_long_runs(values: np.ndarray, size: float) -> bool:
    """A quick look that spares most hourly records the full one: are there three long runs in a row?"""
    is_long = np.diff(np.flatnonzero(np.r_[True, values[1:] != values[:-1], True])) >= size
    return bool((is_long[2:] & is_long[1:-1] & is_long[:-2]).any())


def _first_in_series(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    is_short = end - start <= DAY
    repeats = (
        (values[1:] == values[:-1]) & (start[1:] - end[:-1] <= LONGEST_GAP) & is_short[1:] & is_short[:-1]
    )
    heads = np.flatnonzero(np.r_[True, ~repeats])
    sizes = np.diff(heads, append=len(values))
    is_long = (sizes > 1) & (end[heads + sizes - 1] - start[heads] >= DAY)
    month = start.astype("datetime64[M]")
    pooled = _pooled_runs(values[heads], sizes, is_long, opens_month=month[heads] != month[heads - 1])
    pooled |= _long_and_apart(values[heads], is_long & (sizes >= 7))
    if not pooled.any():
        return np.arange(len(values))
    # Where a good part of a year is plainly pooled, so are its other repeats.
    year = np.unique(start[heads].astype("datetime64[Y]"), return_inverse=True)[1]
    pooled |= (np.bincount(year, sizes * pooled) > np.bincount(year, sizes) / 3)[year]
    return np.where(np.repeat(pooled, sizes), np.repeat(heads, sizes), np.arange(len(values)))


def _pooled_runs(
    values: np.ndarray, sizes: np.ndarray, is_long: np.ndarray, opens_month: np.ndarray
) -> np.ndarray:
    pooled = np.zeros(len(values), bool)
    width = min(STRETCH, len(values))
    if width < FEWEST_RUNS or is_long.sum() < width - 1:
        return pooled
    at = np.flatnonzero(sliding_window_view(is_long, width).sum(axis=1) >= width - 1)
    levels, lengths = sliding_window_view(values, width)[at], sliding_window_view(sizes, width)[at]
    # Two weeks with one result make a run of twice the length.
    usual = np.sort(lengths)[:, [width // 4]]
    regular = ((lengths % usual == 0).sum(axis=1) >= 0.75 * width) & (usual[:, 0] >= 5)
    monthly = (sliding_window_view(opens_month, width)[at].sum(axis=1) >= width - 1) & (usual[:, 0] >= 3)
    jumps = np.abs(np.diff(levels))
    # Only the detection limit may come back.
    ordered = np.sort(levels)
    distinct = ((np.diff(ordered) > 0) | (ordered[:, 1:] == values.min())).sum(axis=1) + 1
    free = (distinct >= width - 1) & (
        np.median(jumps, axis=1) > np.maximum(1.5 * jumps.min(axis=1), _rounding(values))
    )
    pooled[(at[regular | monthly | free, None] + np.arange(width)).ravel()] = True
    return pooled


def _long_and_apart(values: np.ndarray, is_very_long: np.ndarray) -> np.ndarray:
    """Runs of a week or more need fewer neighbours to be told from chance."""
    pooled = np.zeros(len(values), bool)
    if len(values) >= FEWEST_RUNS:
        apart = (np.abs(np.diff(values)) > _rounding(values)) & is_very_long[1:] & is_very_long[:-1]
        at = np.flatnonzero(sliding_window_view(apart, FEWEST_RUNS - 1).all(axis=1))
        pooled[(at[:, None] + np.arange(FEWEST_RUNS)).ravel()] = True
    return pooled


def _rounding(values: np.ndarray) -> float:
    """How far rounded values move between runs: a few steps of their last digit."""
    return 3.5 * np.diff(np.unique(values)).min(initial=np.inf)
