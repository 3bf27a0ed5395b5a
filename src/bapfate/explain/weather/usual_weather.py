"""What would have been measured had the weather always been the usual one: date by date, and year by year."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.data.seasons import YEAR_DAYS
from bapfate.stats.calendar import days_apart, missing_season
from bapfate.stats.jackknife import Spread
from bapfate.stats.seasonal_fit import Design
from bapfate.stats.timeline import month_edges

BEND_DAYS = YEAR_DAYS / 4
BEND_PENALTY = 100.0
"""In days. The level follows a winter, and a summer only as far as it adds to the year's mean."""


@dataclass(frozen=True, eq=False)
class Course:
    """One station's level under usual weather."""

    design: Design
    levels: np.ndarray
    """Logarithms: the jackknife's rows × the periods."""
    expected: np.ndarray
    """Each period's season and weather, as a factor whose usual value is 1."""

    def at(self, days: np.ndarray, window_days: int | None = None) -> np.ndarray:
        """With a window, the weather is the usual one of that time of the year."""
        line, usual = self.design.timeline, self.design.usual
        period = np.searchsorted(line.first, days, "right") - 1
        if window_days is None:
            return np.exp(self.levels[0, period])
        calendar = np.arange(np.ceil(YEAR_DAYS))
        near = days_apart(calendar[:, None], line.middle) <= max(window_days, line.usual_days)
        season = (near @ (usual * self.expected)) / np.maximum(near @ usual, 1e-12)
        return np.exp(self.levels[0, period]) * season[(days % YEAR_DAYS).astype(int)]


def course_of(design: Design, edges: np.ndarray, step: float | None) -> Course:
    """The level may bend every three months, and jump at the day of a step."""
    line = design.timeline
    knots = BEND_DAYS * np.unique(line.middle[line.sampled] // BEND_DAYS)
    terms = np.clip((line.middle[:, None] - knots) / BEND_DAYS, 0, 1)
    penalties = np.full(len(knots), BEND_PENALTY)
    if step is not None:
        terms, penalties = np.c_[terms, line.middle >= step], np.r_[penalties, 0]
    fit = design.fit(terms, edges, penalties=penalties)
    expected = fit.expected()
    usual = expected @ design.usual
    return Course(design, np.log(usual)[:, None] + fit.effects @ terms.T, expected[0] / usual[0])


class MonthlyCourse:
    """Gathers stations into one course. Each is scaled to the common mean, so that its opening is no step."""

    def __init__(self) -> None:
        self._levels: dict[int, np.ndarray] = {}
        self._observed: dict[int, list[float]] = {}
        self._means: list[float] = []

    def add(self, course: Course) -> None:
        line = course.design.timeline
        mean = float(line.mean(course.levels[0], line.sampled))
        self._means.append(mean)
        for month in np.unique(line.months[line.sampled]).tolist():
            rows = np.flatnonzero(line.sampled & (line.months == month))
            self._levels[month] = self._levels.get(month, 0) + line.mean(course.levels, rows) - mean
            self._observed.setdefault(month, []).append(line.mean(line.observed, rows) / np.exp(mean))

    def table(self) -> pd.DataFrame:
        mean, months = np.mean(self._means), sorted(self._levels)
        levels = [Spread.of(self._levels[m] / len(self._observed[m])).with_interval() for m in months]
        table = pd.DataFrame(np.exp(mean + np.array(levels)), columns=["normalised", "lower", "upper"])
        table.insert(0, "observed", [np.exp(mean) * np.mean(self._observed[month]) for month in months])
        table.insert(0, "start", np.array(months, "datetime64[M]").astype("datetime64[s]"))
        return table


def annual_table(designs: Sequence[Design]) -> pd.DataFrame:
    rows = [row for design in designs for row in _years(design)]
    return pd.DataFrame(rows, columns=["station", "year", "observed", "normalised", "lower", "upper"])


def _years(design: Design) -> Iterator[dict[str, object]]:
    line = design.timeline
    years = np.unique(line.year[line.sampled])
    fit = design.fit(line.year[:, None] == years, month_edges([line]))
    levels = np.log(fit.expected() @ design.usual)[:, None] + fit.effects
    for year, level in zip(years, levels.T, strict=True):
        own = line.sampled & (line.year == year)
        if not missing_season(line.months_sampled(own)):
            normalised, lower, upper = np.exp(Spread.of(level).with_interval())
            known = {"station": line.station, "year": year, "observed": line.mean(line.observed, own)}
            yield known | {"normalised": normalised, "lower": lower, "upper": upper}
