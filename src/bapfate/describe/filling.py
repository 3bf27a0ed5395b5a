"""Whole-year means: the days without a sample are filled in, and what that leaves unknown is the interval."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from bapfate.data.samples import Samples
from bapfate.stats.jackknife import FEWEST_DEGREES, Spread
from bapfate.stats.regression import NOTHING
from bapfate.stats.seasonal_fit import PARTICLES, Design, design_of
from bapfate.stats.timeline import Timeline, month_edges, timelines

FEWEST_SAMPLES = 12
"""With conditions, before these are used."""
YEAR_PENALTY = 2.0
"""In samples. Draws a year with very few towards the others."""

# What the regression leaves over grows as this power of the level. Of its variance, these shares last so many
# days, and the rest belongs to one sample. Chosen on half of the stations in experiments/annual_means.py.
SCATTER_POWER = 0.95
MEMORY = ((0.25, 4.0), (0.35, 50.0))


def filling_predictors(samples: Samples) -> tuple[str, ...]:
    """One measure of particles, and the weather."""
    quantity = {name: samples.columns[name].quantity for name in samples.predictors}
    particles = [name for wanted in PARTICLES for name in quantity if quantity[name] == wanted][:1]
    return (*particles, *(name for name in samples.predictors if samples.columns[name].kind == "weather"))


def whole_year_means(samples: Samples) -> dict[tuple[str, int], np.ndarray]:
    """By station and year: the estimate, and the ends of its 95% interval."""
    return {
        (line.station, year): estimate
        for line in timelines(samples, filling_predictors(samples))
        for year, estimate in _estimates(line)
    }


def _estimates(line: Timeline) -> Iterator[tuple[int, np.ndarray]]:
    years = np.unique(line.year[line.sampled])
    in_year = line.year[:, None] == years
    edges, fills = month_edges([line]), defaultdict(list)
    for design, gaps in _best_designs(
        line, ~line.sampled & in_year.any(axis=1) & (line.observed > NOTHING).any()
    ):
        fit = design.fit(in_year, edges, weights=design.known, penalties=YEAR_PENALTY * line.usual_days)
        expected = fit.expected() * np.exp(fit.effects @ in_year.T)
        known = line.sampled & design.known
        variance = _scatter(line, expected, known, line.blocks(edges))
        for year in np.unique(line.year[gaps]):
            own = line.year == year
            fills[year].append(_filled(line, expected, known & own, gaps & own, variance))
    for year, own in zip(years, in_year.T, strict=True):
        total = np.full(3, np.nansum((line.observed * line.days)[own]))
        if parts := fills[year]:
            filled = sum(part.value for part in parts)
            error = np.linalg.norm([part.error for part in parts])
            # On the scale of roots, since an unseen episode can add more than a clean spell takes away.
            root = Spread(np.sqrt(filled), error / (2 * np.sqrt(filled)), parts[0].freedom)
            total += np.maximum(root.with_interval(), 0) ** 2
        yield int(year), total / line.days[own].sum()


def _best_designs(line: Timeline, gaps: np.ndarray) -> Iterator[tuple[Design, np.ndarray]]:
    """Each gap is filled from all that is known of it: particles and weather, either, or the season alone."""
    particles = [column for column in line.conditions if column.kind != "weather"]
    weather = [column for column in line.conditions if column.kind == "weather"]
    for one, other in product((particles, []), (weather, [])):
        if not gaps.any():
            return
        known = design_of(line, one).known & design_of(line, other).known
        if (gaps & known).any() and (np.sum(known & line.sampled) >= FEWEST_SAMPLES or not one + other):
            yield replace(design_of(line, one + other), known=known), gaps & known
            gaps = gaps & ~known


def _scatter(line: Timeline, expected: np.ndarray, known: np.ndarray, blocks: np.ndarray) -> float:
    """A residual is too small in the fit and too large without its block; their product is fair."""
    rows = np.flatnonzero(known)
    fitted, held_out = (line.observed[rows] - expected[fit, rows] for fit in (0, 1 + blocks[rows]))
    return float(np.mean(np.abs(fitted * held_out) / expected[0, rows] ** (2 * SCATTER_POWER)))


def _filled(
    line: Timeline, expected: np.ndarray, known: np.ndarray, gaps: np.ndarray, variance: float
) -> Spread:
    """The sum over the gaps: the regression's, corrected by the surprises of samples nearby (kriging)."""
    rows = np.r_[np.flatnonzero(known), np.flatnonzero(gaps)]
    size = expected[0, rows] ** SCATTER_POWER
    apart = np.abs(line.middle[rows, None] - line.middle[rows])
    correlation = np.sum([share * np.exp(-apart / days) for share, days in MEMORY], axis=0)
    np.fill_diagonal(correlation, 1)
    count = known.sum()
    wanted = size[count:] * line.days[gaps]
    shared = correlation[:count, count:] @ wanted
    weights = np.linalg.solve(correlation[:count, :count], shared)
    plain = expected[:, gaps] @ line.days[gaps]
    total = Spread.of(plain + (line.observed[known] - expected[:, known]) / size[:count] @ weights)
    unseen = variance * (wanted @ correlation[count:, count:] @ wanted - weights @ shared)
    # The variance comes from all the station's samples, of which about one in three is independent.
    freedom = max(line.sampled.sum() / 3, FEWEST_DEGREES)
    return Spread(max(total.value, plain[0] / 10), np.sqrt(total.error**2 + unseen), freedom)
