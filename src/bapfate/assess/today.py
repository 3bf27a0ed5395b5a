"""A station at today's level, under each year's weather."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bapfate.data.samples import Samples
from bapfate.data.seasons import YEAR_DAYS, in_months
from bapfate.describe.non_detects import with_bounds
from bapfate.stats.calendar import SEASON_MONTHS, missing_season
from bapfate.stats.jackknife import FEWEST_DEGREES, Spread, ratio_of_sums
from bapfate.stats.regression import NOTHING
from bapfate.stats.seasonal_fit import Design
from bapfate.stats.timeline import Timeline, month_edges

FEWEST_SAMPLES = 4
"""Above zero, in the twelve months that count as today."""


@dataclass(frozen=True, eq=False)
class Today:
    """Levels have the jackknife's rows."""

    start: np.datetime64
    end: np.datetime64
    """Of the last twelve months that lack no season."""
    edges: np.ndarray
    usual: np.ndarray
    """The annual mean under all the weather on record."""
    summer: np.ndarray
    weather_effect: float
    """What the weather of those twelve months did to their mean, as a factor."""
    by_weather: dict[int, np.ndarray]
    """The annual mean under the weather of each year on record."""
    wander: Spread
    """How far the level's logarithm moves from one year to the next, beyond what the weather explains."""

    @property
    def heating_share(self) -> Spread:
        """What the year has beyond its summer level."""
        return Spread.of(1 - self.summer / self.usual)

    def scaled(self, year: float, summer: float) -> Self:
        by_weather = {one: year * levels for one, levels in self.by_weather.items()}
        return replace(self, usual=year * self.usual, summer=summer * self.summer, by_weather=by_weather)

    def chance_below(self, level: float) -> float:
        """In a coming year, whose weather is that of any year on record."""
        means = [year[0] for year in self.by_weather.values()] or [self.usual[0]]
        return float(np.mean([self.wander.chance_below(np.log(level / mean)) for mean in means]))


def today_at(design: Design, cold_months: Sequence[int]) -> Today | None:
    line = design.timeline
    years_ago = ((line.first + line.days)[line.sampled].max() - line.middle) // YEAR_DAYS
    years = np.unique(years_ago[line.sampled])
    in_year = years_ago[:, None] == years
    whole = [
        place
        for place, rows in enumerate(in_year.T)
        if np.sum(rows & (line.observed > 0)) >= FEWEST_SAMPLES
        and not missing_season(line.month[rows & line.sampled])
    ]
    if not whole:
        return None
    last, edges = in_year[:, whole[0]] & line.sampled, month_edges([line])
    fit = design.fit(in_year, edges)
    expected = fit.expected() * np.exp(fit.effects[:, [whole[0]]])
    usual = expected @ design.usual
    first, final = np.flatnonzero(last)[[0, -1]]
    days = np.array([line.first[first], line.first[final] + line.days[final]])
    start, end = days.astype("datetime64[D]").astype("datetime64[s]")
    return Today(
        start=start,
        end=end,
        edges=edges,
        usual=usual,
        summer=_summer(line, last, edges, cold_months),
        weather_effect=float(expected[0] @ design.shares(in_year[:, whole[0]]) / usual[0]),
        by_weather={year: expected @ design.shares(line.year == year) for year in _weather_years(design)},
        wander=_wander(fit.effects[0, whole], Spread.of(np.log(usual))),
    )


def extremes(today: Today, samples: Samples, cold_months: Sequence[int]) -> list[Today]:
    """The station with today's non-detects at 0, and at their limits. Empty if it has none."""
    bounds = with_bounds(samples).mul(samples.days, axis=0)
    is_today = (samples.end > today.start) & (samples.start < today.end)
    year = bounds[is_today].sum()
    if not year["censored_share"] or year["mean"] <= 0:
        return []
    summer = bounds[is_today & in_months(samples, summer_months(cold_months))].sum()
    return [
        today.scaled(
            max(year[end] / year["mean"], NOTHING), summer[end] / summer["mean"] if summer["mean"] > 0 else 1
        )
        for end in ("lower", "upper")
    ]


def summer_months(cold_months: Sequence[int]) -> list[int]:
    """The three that lie farthest from the cold ones, and of equals the later, since warmth lags."""
    months = np.arange(1, 13)
    nearness = np.cos(np.pi / 6 * (months[:, None] - 0.1 - np.array(cold_months))).sum(axis=1)
    return sorted(months[np.argsort(nearness)[:SEASON_MONTHS]].tolist())


def _summer(line: Timeline, rows: np.ndarray, edges: np.ndarray, cold_months: Sequence[int]) -> np.ndarray:
    """As measured: the regression learns the weather's effect from winters, and it is another in summer."""
    shares = line.even_shares(rows & np.isin(line.month, summer_months(cold_months)))
    return ratio_of_sums(shares * np.nan_to_num(line.observed), shares, line.blocks(edges), len(edges) + 1)


def _weather_years(design: Design) -> list[int]:
    line = design.timeline
    years = np.unique(line.year[design.known]).tolist() if design.departures.size else []
    return [year for year in years if not missing_season(line.month[design.known & (line.year == year)])]


def _wander(levels: np.ndarray, today: Spread) -> Spread:
    """From the record's own steps between years, and at least the error of two years' levels."""
    steps = np.diff(levels)
    variance = max(np.mean(steps**2) if len(steps) else 0.0, 2 * today.error**2)
    return Spread(0.0, float(np.sqrt(variance)), len(steps) + FEWEST_DEGREES)
