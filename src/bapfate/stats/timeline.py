"""Each station's calendar without holes: its samples, the gaps between them, and the conditions in both."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bapfate.data.samples import Column, Measurements, Samples
from bapfate.stats.calendar import day_number

MONTH_DAYS = np.array([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
"""By month, from 1."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Whole years cut into periods of whole days.

    A period is a sample, a day's mean of shorter samples, or a piece of a gap that is as long as the usual
    sample (at most a month), so that conditions vary as much in gaps as in samples. None crosses New Year.
    """

    station: str
    first: np.ndarray
    """Each period's first day, counted from 1970."""
    days: np.ndarray
    observed: np.ndarray
    """NaN in the gaps."""
    conditions: Mapping[Column, np.ndarray]
    """Each period's mean, or NaN. A direction is the mean of unit vectors, as complex numbers."""

    @cached_property
    def sampled(self) -> np.ndarray:
        return ~np.isnan(self.observed)

    @cached_property
    def middle(self) -> np.ndarray:
        return self.first + self.days / 2

    @cached_property
    def months(self) -> np.ndarray:
        """Counted from January 1970."""
        return _months(np.floor(self.middle).astype(int))

    @cached_property
    def year(self) -> np.ndarray:
        return 1970 + self.months // 12

    @cached_property
    def month(self) -> np.ndarray:
        return 1 + self.months % 12

    @cached_property
    def usual_days(self) -> float:
        return float(np.median(self.days[self.sampled]))

    def blocks(self, edges: np.ndarray) -> np.ndarray:
        return np.searchsorted(edges, self.middle, "right")

    def mean(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Over time, along the last axis."""
        return values[..., rows] @ self.days[rows] / self.days[rows].sum()

    def months_sampled(self, rows: np.ndarray | bool = True) -> np.ndarray:
        """The months of the year, from 1, that the samples among these rows touch."""
        own = self.sampled & rows
        return 1 + np.unique(_months(days_of(self.first[own], self.days[own])[1]) % 12)

    def even_shares(self, rows: np.ndarray) -> np.ndarray:
        """Weights for these rows that sum to 1, and give each month of the year among them its due."""
        days = self.days * rows
        shares = days * MONTH_DAYS[self.month] / np.maximum(np.bincount(self.month, days)[self.month], 1)
        return shares / (shares.sum() or 1)


def timelines(samples: Samples, names: Sequence[str] = ()) -> list[Timeline]:
    """One for each station, with these columns as its conditions."""
    own = _daily_means(samples, [samples.target, *names])
    around = _daily_means(samples.surroundings, names) if samples.surroundings and names else {}
    columns = [samples.columns[name] for name in names]
    return [_timeline(station, own[station], around.get(station), samples.target, columns) for station in own]


def month_edges(lines: Sequence[Timeline]) -> np.ndarray:
    """Blocks for a question about one year: the first day of each month with a sample."""
    months = np.unique(np.concatenate([line.months[line.sampled] for line in lines]))
    return day_number(months.astype("datetime64[M]"))


def rows_by_station(data: Measurements) -> dict[str, np.ndarray]:
    rows = pd.Series(data.station.codes).groupby(data.station.codes).indices
    return {str(data.station.categories[code]): own for code, own in sorted(rows.items())}


@dataclass(frozen=True, eq=False)
class _Days:
    day: np.ndarray
    row: np.ndarray
    """A row that lies on each day."""
    means: dict[str, np.ndarray]


def _daily_means(data: Measurements, names: Iterable[str]) -> dict[str, _Days]:
    """A row of a day or more lies between the nearest midnights, and a shorter one on its middle's day."""
    start, end = day_number(data.start), day_number(data.end)
    first = np.where(end - start < 1, np.floor((start + end) / 2), np.ceil(start - 0.5)).astype(int)
    count = np.where(end - start < 1, 1, np.ceil(end - 0.5).astype(int) - first)
    values = {name: _averageable(data, name) for name in names if name in data.values}
    found = {}
    for station, rows in rows_by_station(data).items():
        place, days = days_of(first[rows], count[rows])
        row = rows[place]
        day, one, group = np.unique(days, return_index=True, return_inverse=True)
        weights = np.minimum(end[row] - start[row], 1)
        means = {name: _means(column[row], group, weights) for name, column in values.items()}
        found[station] = _Days(day, row[one], means)
    return found


def _timeline(
    station: str, own: _Days, around: _Days | None, target: str, columns: Sequence[Column]
) -> Timeline:
    sources = [source for source in (own, around) if source]
    years = np.unique(np.concatenate([_years(source.day) for source in sources]))
    starts, ends = (year.astype("datetime64[D]").astype(int) for year in (years, years + 1))
    day = days_of(starts, ends - starts)[1]

    def daily(name: str) -> np.ndarray:
        values = np.full(len(day), np.nan, own.means[name].dtype)
        for source in sources:
            if name in source.means:
                known = ~np.isnan(source.means[name])
                values[np.searchsorted(day, source.day[known])] = source.means[name][known]
        return values

    usual = round(np.median(np.unique(own.row, return_counts=True)[1]))
    label = -1 - (np.arange(len(day)) // usual if usual < MONTH_DAYS[2] else _months(day) - _months(day[0]))
    label[np.searchsorted(day, own.day)] = own.row
    opens = np.r_[True, label[1:] != label[:-1]] | np.isin(day, starts)
    period = np.cumsum(opens) - 1
    return Timeline(
        station,
        day[opens],
        np.bincount(period),
        _means(daily(target), period),
        {column: _means(daily(column.name), period) for column in columns},
    )


def _months(days: np.ndarray) -> np.ndarray:
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(int)


def _years(days: np.ndarray) -> np.ndarray:
    return days.astype("datetime64[D]").astype("datetime64[Y]")


def days_of(first: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Runs of days written out: each day's run, and the day."""
    run = np.repeat(np.arange(len(first)), count)
    return run, first[run] + np.arange(len(run)) - (np.cumsum(count) - count)[run]


def _averageable(data: Measurements, name: str) -> np.ndarray:
    values = data.values[name].to_numpy()
    return np.exp(1j * np.radians(values)) if data.columns[name].is_direction else values


def _means(values: np.ndarray, group: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    known = ~np.isnan(values)
    totals = np.zeros(group.max() + 1, values.dtype)
    np.add.at(totals, group, np.where(known, values * weights, 0))
    with np.errstate(invalid="ignore"):
        return totals / np.bincount(group, known * weights)
