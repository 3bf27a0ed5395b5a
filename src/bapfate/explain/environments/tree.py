"""Small trees that divide samples by their predictors, and cuts that read well."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

CANDIDATE_CUTS = 50
PEAK = 0.95
"""Cuts that gain this share of the best one's gain are taken to be as good."""
ROUNDING_SLACK = 0.01
"""The share of the rows that may change sides, so that a cut reads well."""


@dataclass(frozen=True)
class Split:
    """Rows of one leaf whose value is above the cut become a new leaf, numbered after the others."""

    leaf: int
    column: str
    cut: float


def leaves_of(splits: Sequence[Split], values: pd.DataFrame | dict[str, np.ndarray]) -> np.ndarray:
    leaves = np.zeros(len(values[next(iter(values))]), dtype=int)
    for new, split in enumerate(splits, start=1):
        leaves[(leaves == split.leaf) & (np.asarray(values[split.column]) > split.cut)] = new
    return leaves


def leaf_bounds(splits: Sequence[Split]) -> list[dict[str, tuple[float, float]]]:
    """For each leaf, the right-closed interval of every column that bounds it."""
    bounds: list[dict[str, tuple[float, float]]] = [{}]
    for split in splits:
        parent = bounds[split.leaf]
        lower, upper = parent.get(split.column, (-np.inf, np.inf))
        bounds[split.leaf] = parent | {split.column: (lower, split.cut)}
        bounds.append(parent | {split.column: (split.cut, upper)})
    return bounds


def candidate_cuts(x: np.ndarray, smallest: int) -> np.ndarray:
    """Evenly spaced values of x that leave at least `smallest` rows on either side."""
    if len(x) < 2 * smallest:
        return np.empty(0)
    ordered = np.sort(x)
    cuts = np.unique(ordered[np.linspace(smallest - 1, len(x) - smallest - 1, CANDIDATE_CUTS).astype(int)])
    return cuts[np.searchsorted(ordered, cuts, side="right") <= len(x) - smallest]


def best_steps(x: np.ndarray, level: np.ndarray, steps: int, smallest: int) -> tuple[list[float], float]:
    """The cuts at which two or three flat steps follow the level best, and the sum of squares that they save.

    There are fewer steps where x has too few values to give each its `smallest` rows.
    """
    order = np.argsort(x, kind="stable")
    x, cuts = x[order], candidate_cuts(x, smallest)
    if not len(cuts):
        return [], 0.0
    rows = np.searchsorted(x, cuts, side="right")
    sums = np.cumsum(level[order] - level.mean())[rows - 1]
    low, high = sums**2 / rows, sums**2 / (len(x) - rows)
    between = rows[None, :] - rows[:, None]
    middle = (sums[None, :] - sums[:, None]) ** 2 / np.maximum(between, 1)
    gains = np.where(between >= smallest, low[:, None] + middle + high[None, :], 0)
    if steps == 2 or not gains.any():
        gains = low + high
    # The very best cut hops about on a flat peak from model to model; the peak's middle hardly moves.
    peak = np.maximum(gains - PEAK * gains.max(), 0) + np.finfo(float).tiny
    places = [round(np.average(place, weights=peak)) for place in np.indices(gains.shape)]
    return [rounded_cut(x, cuts[place], ROUNDING_SLACK) for place in places], float(gains.max())


def simplest_between(lower: float, upper: float) -> float:
    """The number with the fewest digits that is at least `lower` and below `upper`."""
    middle = (lower + upper) / 2
    for digits in range(-9, 16):
        if lower <= (rounded := round(float(middle), digits)) < upper:
            return rounded + 0.0  # never "-0"
    return float(lower)


def rounded_cut(x: np.ndarray, cut: float, slack: float = 0.0) -> float:
    """A cut that reads well, and moves no more than the share `slack` of the rows to the other side."""
    ordered = np.sort(x)
    below, spare = int(np.searchsorted(ordered, cut, side="right")), int(slack * len(x))
    return simplest_between(ordered[max(below - 1 - spare, 0)], ordered[min(below + spare, len(x) - 1)])
