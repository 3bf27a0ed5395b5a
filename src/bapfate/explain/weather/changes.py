"""Trends and changes at a date, under the same weather: at one station, and at many."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bapfate.data.seasons import YEAR_DAYS
from bapfate.stats.jackknife import FEWEST_DEGREES, Spread
from bapfate.stats.seasonal_fit import Design
from bapfate.stats.timeline import Timeline

BLOCKS = 10
SHORTEST_BLOCK_MONTHS, LONGEST_BLOCK_MONTHS = 2, 12
"""A block is a tenth of the record, within these limits: what the weather leaves over lasts for seasons."""
FEWEST_SIDE_BLOCKS = FEWEST_SIDE_SAMPLES = 4
"""With fewer, leaving one out says nothing of that side's error."""
FEWEST_SHARED_MONTHS = 2
"""The month of the date itself lies on both sides of it, even in a single year."""
HEAVIEST_SAMPLE = 3.0
"""A lone sample of a month stands for that month, up to this many times the usual weight."""

FALLING, RISING, NONE = "falling", "rising", "none"
STEP, STEP_OR_TREND = "step", "step_or_trend"


@dataclass(frozen=True, eq=False)
class Effect:
    """The logarithm of a ratio, with its jackknife replicates."""

    replicates: np.ndarray
    weight: float
    """How much the station's dates could tell, whatever was measured on them."""
    years: int

    @classmethod
    def of(cls, design: Design, terms: np.ndarray, edges: np.ndarray, weights: np.ndarray) -> Self:
        """That of the first term."""
        line = design.timeline
        days, term = line.days * weights, terms[:, 0]
        information = days @ (term - np.average(term, weights=days)) ** 2
        replicates = design.fit(terms, edges, weights=weights).effects[:, 0]
        return cls(replicates, float(information), len(np.unique(line.year[weights > 0])))

    @cached_property
    def spread(self) -> Spread:
        """Whole years shift together, as with a new laboratory, so blocks count for no more than years."""
        spread = Spread.of(self.replicates)
        return replace(spread, freedom=min(spread.freedom, max(self.years - 1, FEWEST_DEGREES)))


@dataclass(frozen=True)
class Change:
    """In per cent, with the 95% interval of the normalised figure."""

    observed: float
    """With the season alone allowed for."""
    normalised: float
    lower: float
    upper: float
    verdict: str
    detectable: float
    """The smallest fall that this record would show four times in five."""

    @classmethod
    def of(cls, effect: Effect, observed: Effect, verdict: str | None = None) -> Self:
        spread = effect.spread
        normalised, lower, upper = map(in_percent, spread.with_interval())
        return cls(
            observed=in_percent(observed.spread.value),
            normalised=normalised,
            lower=lower,
            upper=upper,
            verdict=verdict or {-1: FALLING, 0: NONE, 1: RISING}[spread.sign],
            detectable=in_percent(-spread.detectable),
        )

    @property
    def clear(self) -> bool:
        return self.lower > 0 or self.upper < 0


def in_percent(log_ratio: float) -> float:
    return 100 * float(np.expm1(min(log_ratio, 100)))  # the cap keeps a hopeless interval finite


def pooled(effects: Iterable[Effect | None]) -> Effect | None:
    """The mean over stations. Each block is left out at all of them at once, since they share their air."""
    found = [effect for effect in effects if effect]
    if not found:
        return None
    weights = [effect.weight for effect in found]
    replicates = np.average([effect.replicates for effect in found], axis=0, weights=weights)
    return Effect(replicates, sum(weights), max(effect.years for effect in found))


def block_edges(designs: Sequence[Design], date: float | None = None) -> np.ndarray:
    """Blocks of equal sampled time, one of which begins at the date."""
    days = np.unique(np.concatenate([[], *map(_sampled_middles, designs)]))
    months = len(np.unique(days // (YEAR_DAYS / 12)))
    count = np.clip(BLOCKS, months / LONGEST_BLOCK_MONTHS, months / SHORTEST_BLOCK_MONTHS)
    sides = [days] if date is None else [days[days < date], days[days >= date]]
    parts = (
        part
        for side in sides
        for part in np.array_split(side, max(round(count * len(side) / (len(days) or 1)), FEWEST_SIDE_BLOCKS))
    )
    return np.array([part[0] for part in parts if len(part)])


def trend_of(design: Design, edges: np.ndarray) -> Effect:
    """Per year."""
    years = (design.timeline.middle - _sampled_middles(design).mean()) / YEAR_DAYS
    return Effect.of(design, years[:, None], edges, design.timeline.sampled)


def theil_sen(design: Design, edges: np.ndarray) -> float:
    """The median slope between monthly means, each over what its season and weather would give."""
    from scipy.stats import theilslopes

    line = design.timeline
    expected = design.fit((line.middle - line.middle.mean()) / YEAR_DAYS, edges).expected()[0]
    months, month = np.unique(line.months[line.sampled], return_inverse=True)
    observed, expected = (
        np.bincount(month, (part * line.days)[line.sampled]) for part in (line.observed, expected)
    )
    if (above_zero := observed > 0).sum() < 2:
        return np.nan
    return in_percent(theilslopes(np.log((observed / expected)[above_zero]), months[above_zero] / 12).slope)


def shared_months(line: Timeline, date: float, rows: np.ndarray | bool = True) -> np.ndarray:
    """Of the year, sampled before the date and after it. A sample's loose end is too little."""
    sides = (line.sampled & rows & side for side in (line.middle < date, line.middle >= date))
    days = [np.bincount(line.month, line.days * side) for side in sides]
    return np.flatnonzero(np.min(days, axis=0) >= line.usual_days / 2)


def _step(
    design: Design, date: float, edges: np.ndarray, rows: np.ndarray, *, beyond_trend: bool
) -> Effect | None:
    """The change of the annual mean, from the months of the year that were sampled on both sides."""
    line = design.timeline
    after = line.middle >= date
    shared = shared_months(line, date, rows)
    sides = [line.sampled & rows & side & np.isin(line.month, shared) for side in (~after, after)]
    if len(shared) < FEWEST_SHARED_MONTHS or min(side.sum() for side in sides) < FEWEST_SIDE_SAMPLES:
        return None
    # A side with two winters and one summer would speak too much of winter.
    weights = sum(line.even_shares(side) * line.days[side].sum() for side in sides) / line.days
    weights = np.minimum(weights, HEAVIEST_SAMPLE)
    terms = np.c_[after, (line.middle - date) / YEAR_DAYS]
    return Effect.of(design, terms[:, : 1 + beyond_trend], edges, weights)


def steps_at_stations(
    designs: Sequence[Design],
    date: float,
    *,
    within: tuple[float, float] = (-np.inf, np.inf),
    beyond_trend: bool = False,
) -> dict[str, Effect]:
    """Those that have one."""
    edges, found = block_edges(designs, date), {}
    for design in designs:
        line = design.timeline
        rows = (within[0] <= line.middle) & (line.middle < within[1])
        if effect := _step(design, date, edges, rows, beyond_trend=beyond_trend):
            found[line.station] = effect
    return found


def _sampled_middles(design: Design) -> np.ndarray:
    return design.timeline.middle[design.timeline.sampled]
