"""Averages over periods of time: weighted by duration, wind as a vector, rain as a rate."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from bapfate.data.deferred import each
from bapfate.data.names import counted, shortlist
from bapfate.data.parts import Part, bearing
from bapfate.data.samples import DAY, Column

AMOUNTS = ("precipitation", "sunshine", "fog")


@dataclass(frozen=True)
class Windows:
    """Periods to average over, and the rows that fall in each."""

    station: pd.Categorical
    start: np.ndarray
    end: np.ndarray
    window: np.ndarray
    row: np.ndarray
    days: np.ndarray
    """For each pair of window and row, the time that they share."""

    @cached_property
    def are_single(self) -> bool:
        """Whether no window has more than one row."""
        return bool(np.bincount(self.window).max(initial=0) <= 1)

    def total(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.window, weights, len(self.start))

    def covered(self, values: np.ndarray) -> np.ndarray:
        """The days of each window that have a value."""
        return self.total(self.days * ~np.isnan(values[self.row]))


def overlaps(source: Part, station: pd.Categorical, start: np.ndarray, end: np.ndarray) -> Windows:
    """Pair each period with the rows of the same station that share time with it."""
    pairs = [(np.empty(0, int), np.empty(0, int))]
    for code, windows in pd.Series(station.codes).groupby(station.codes).indices.items():
        rows = source.rows_by_station.get(station.categories[code]) if code >= 0 else None
        if rows is None:
            continue
        first = np.searchsorted(np.maximum.accumulate(source.end[rows]), start[windows], "right")
        counts = np.maximum(np.searchsorted(source.start[rows], end[windows]) - first, 0)
        within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        pairs.append((np.repeat(windows, counts), rows[np.repeat(first, counts) + within]))
    window, row = (np.concatenate(side) for side in zip(*pairs, strict=True))
    days = (np.minimum(source.end[row], end[window]) - np.maximum(source.start[row], start[window])) / DAY
    return Windows(station, start, end, window[days > 0], row[days > 0], days[days > 0])


def average(source: Part, windows: Windows, needed: Mapping[str, np.ndarray]) -> Part:
    """`needed` holds, for each column, the days of each window that must have a value."""
    source = _as_rates(source, windows)
    speeds = _speeds(source)
    means, censored, thin = {}, {}, {}
    for name, column in source.columns.items():
        values = known = source.values[name].to_numpy()
        if column.is_direction:
            speed = speeds.get(name, np.ones(len(source)))
            means[name] = _mean_direction(values, speed, windows)
            known = np.where(speed == 0, 0, values)
        else:
            means[name] = _mean(values, windows)
        too_few = (windows.covered(known) < needed[name] - 1e-9) & ~np.isnan(means[name])
        means[name][too_few] = np.nan
        thin[name] = int(too_few.sum())
        if name in source.censored:
            detected = np.where(source.censored[name], np.nan, values)
            censored[name] = (windows.covered(detected) == 0) & ~np.isnan(means[name])
    index = range(len(windows.start))
    censored = {name: flags for name, flags in censored.items() if flags.any()}
    limits = _means(source.limits[[name for name in censored if name in source.limits]], windows)
    averaged = replace(
        source,
        station=windows.station,
        start=windows.start,
        end=windows.end,
        values=pd.DataFrame(means, index=index),
        censored=pd.DataFrame(censored, index=index),
        limits=limits.where(pd.DataFrame({name: censored[name] for name in limits}, index=index)),
        history=each(source.history, partial(_means, windows=windows)),
    )
    if bearings := [name for name in source.columns if _is_like_bearing(source, name)]:
        averaged = averaged.noting(
            f"{shortlist(bearings)}: averaged as plain numbers, although they run from 0 to 360. "
            "If that is a wind direction, rename the column 'wind direction'."
        )
    if emptied := [f"{name} ({counted(count, 'time')})" for name, count in thin.items() if count]:
        return averaged.noting(f"Averages short of data.coverage were left empty: {shortlist(emptied)}.")
    return averaged


def _is_like_bearing(source: Part, name: str) -> bool:
    values = source.values[name]
    return source.columns[name].quantity is None and 0 <= values.min() <= 10 and 350 <= values.max() <= 360


def _means(table: pd.DataFrame, windows: Windows) -> pd.DataFrame:
    means = {name: _mean(values.to_numpy(float), windows) for name, values in table.items()}
    return pd.DataFrame(means, index=range(len(windows.start)))


def _mean(values: np.ndarray, windows: Windows) -> np.ndarray:
    paired = values[windows.row]
    present = ~np.isnan(paired)
    # Averaging the distances from one of the window's own values keeps a repeated value exact.
    base = np.full(len(windows.start), np.nan)
    base[windows.window[present]] = paired[present]
    if windows.are_single:
        return base
    distance = windows.total(np.where(present, (paired - base[windows.window]) * windows.days, 0))
    return base + distance / np.maximum(windows.total(windows.days * present), 1e-12)


def _mean_direction(degrees: np.ndarray, speed: np.ndarray, windows: Windows) -> np.ndarray:
    """The direction of the mean wind vector. A row without a speed counts with the usual one."""
    known = speed[speed > 0]
    weight = np.where(np.isnan(speed), np.median(known) if len(known) else 1, speed)
    return bearing(*(_mean(weight * side(np.radians(degrees)), windows) for side in (np.sin, np.cos)))


def _speeds(data: Part) -> dict[str, np.ndarray]:
    """The speed that goes with each direction: in turn if they are as many, and else the first."""
    directions = [name for name, column in data.columns.items() if column.is_direction]
    speeds = [name for name, column in data.columns.items() if column.quantity == "wind_speed"]
    speeds = speeds if len(speeds) == len(directions) else speeds[:1] * len(directions)
    return {name: data.values[speed].to_numpy() for name, speed in zip(directions, speeds, strict=False)}


def without_calm_directions(data: Part) -> Part:
    """A vane at rest points somewhere, and most loggers write 0, but no wind came from there."""
    for name, speed in _speeds(data).items():
        if len(calms := np.flatnonzero((speed == 0) & data.values[name].notna())):
            data = data.blanked(name, calms).noting(f"{name} is left empty in {counted(len(calms), 'calm')}.")
    return data


def _as_rates(source: Part, windows: Windows) -> Part:
    """Rain per hourly row becomes rain per day, which compares between samples of any length."""
    amounts = [
        name
        for name, column in source.columns.items()
        if column.quantity in AMOUNTS and "/" not in (column.unit or "")
    ]
    lengths = (windows.end - windows.start) / DAY
    if not amounts or source.usual_days > 1 or np.isclose(lengths, source.usual_days).all():
        return source
    per, days = ("day", 1) if np.median(lengths) > 0.8 else ("h", 1 / 24)

    def as_rate(column: Column) -> Column:
        return (
            replace(column, unit=f"{column.unit}/{per}") if column.name in amounts and column.unit else column
        )

    columns = {name: as_rate(column) for name, column in source.columns.items()}
    if source.cadence == 1:
        return replace(source, columns=columns)
    rates = source.values.assign(**{name: source.values[name] * (days / source.days) for name in amounts})
    note = f"Given as amounts per {'day' if per == 'day' else 'hour'}: {shortlist(amounts)}."
    return replace(source, values=rates, columns=columns).noting(note)


def resample(data: Part, resolution: str, coverage: float) -> Part:
    """Calendar days or months. Rows that are already as long stay as they are."""
    unit, least_days = {"daily": ("D", 0.8), "monthly": ("M", 28)}[resolution]
    if data.usual_days >= least_days:
        return data
    first, last = (
        times.astype(f"datetime64[{unit}]").astype("int64") for times in (data.start, data.end - 1)
    )
    count = len(data.station.categories)
    touched = [
        np.minimum(first + step, last) * count + data.station.codes
        for step in range((last - first).max() + 1)
    ]
    number, code = np.divmod(np.unique(np.concatenate(touched)), count)
    start, end = (edge.astype(f"datetime64[{unit}]").astype("datetime64[s]") for edge in (number, number + 1))
    windows = overlaps(data, pd.Categorical.from_codes(code, data.station.categories), start, end)
    length = (end - start) / DAY
    needed = {}
    for name in data.columns:
        share = pd.Series(windows.covered(data.values[name].to_numpy()) / length)
        # Filters are often exposed one day in three, so a month is held to its station's usual share.
        usual = share.where(share > 0).groupby(code).transform("median").to_numpy() if unit == "M" else 1
        needed[name] = coverage * usual * length
    note = f"{counted(len(data), 'row')} were averaged to {len(start):,} {resolution} means."
    return average(data.noting(note), windows, needed)
