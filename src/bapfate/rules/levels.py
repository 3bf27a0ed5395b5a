"""Cutting each variable into a few levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import ckmeans
import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.rules.conditions import NEARLY_ALL, Condition
from bapfate.rules.counting import MISSING
from bapfate.rules.settings import RuleSettings

LEVEL_NAMES = {
    1: ("any",),
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("low", "rather low", "rather high", "high"),
    5: ("very low", "low", "medium", "high", "very high"),
}
FEWEST_PER_LEVEL = 5
AMPLE_PER_LEVEL = 200
ELBOW_LEVELS = 8
ELBOW_VALUES = 20_000


@dataclass(frozen=True)
class Levels:
    """One variable's levels, ascending."""

    column: str
    conditions: tuple[Condition, ...]
    names: tuple[str, ...]
    method: str

    def __len__(self) -> int:
        return len(self.conditions)

    def codes(self, samples: Samples) -> np.ndarray:
        """Each sample's level, counted from 0, or MISSING."""
        codes = np.full(len(samples), MISSING, dtype=np.int8)
        for code, condition in enumerate(self.conditions):
            codes[condition.holds(samples)] = code
        return codes


def cut_levels(
    samples: Samples, column: str, settings: RuleSettings, given: Mapping[str, tuple[str, Sequence[float]]]
) -> Levels:
    """`given` holds, for some columns, where their cuts come from and the cuts."""
    if samples.columns[column].is_direction:
        return _sectors(column, settings.sectors, given.get(column))
    values = samples.values[column].dropna().to_numpy()
    if column in given:
        method, cuts = given[column]
    elif settings.cuts == "kmeans":
        method, cuts = "kmeans", kmeans_cuts(values, settings.levels)
    else:
        method, cuts = (
            "quantiles",
            quantile_cuts(np.maximum(values, _floor(samples, column)), settings.levels),
        )
    conditions = tuple(Condition(column, *map(float, pair)) for pair in pairwise([-np.inf, *cuts, np.inf]))
    count = len(conditions)
    names = LEVEL_NAMES.get(count) or tuple(f"level {number + 1}" for number in range(count))
    return Levels(column, conditions, names, method)


def _floor(samples: Samples, column: str) -> float:
    """Where the non-detects end. A cut among them would part one filter's air volume from another's."""
    values, undetected = samples.values[column].to_numpy(), samples.undetected(column)
    if not undetected.any():
        return -np.inf
    # Not the highest, since one sample may have had a far higher limit.
    top = float(np.nanquantile(values[undetected], 0.97, method="higher"))
    return top if undetected[values <= top].mean() >= NEARLY_ALL else -np.inf


def kmeans_cuts(values: np.ndarray, count: int) -> list[float]:
    """Midway between the centres of the exact one-dimensional k-means optimum."""
    centres = [cluster.mean() for cluster in _clusters(values, count)]
    return [float(lower + upper) / 2 for lower, upper in pairwise(centres)]


def quantile_cuts(values: np.ndarray, count: int) -> list[float]:
    """Round cuts for levels as equal in size as ties allow; fewer of them where a level would be tiny."""
    distinct, ties = np.unique(values, return_counts=True)
    below = np.cumsum(ties)
    total = len(values)
    fewest = max(FEWEST_PER_LEVEL, min(total / (4 * count), AMPLE_PER_LEVEL))
    cuts: list[float] = []
    used = 0
    for remaining in range(count, 1, -1):
        allowed = np.flatnonzero((below - used >= fewest) & (total - below >= fewest))
        if not len(allowed):
            break
        best = allowed[np.argmin(np.abs(below[allowed] - used - (total - used) / remaining))]
        near = allowed[np.abs(below[allowed] - below[best]) <= total / 100]
        cuts.append(_roundest(distinct[best], distinct[near[0]], distinct[near[-1] + 1]))
        used = int(np.count_nonzero(values <= cuts[-1]))
    return cuts


def levels_table(variables: Sequence[Levels], samples: Samples) -> pd.DataFrame:
    """The paper's Table 1, with each level's number of samples."""
    rows = []
    for levels in variables:
        codes = levels.codes(samples)
        unit = samples.columns[levels.column].unit
        for code, (name, condition) in enumerate(zip(levels.names, levels.conditions, strict=True)):
            count = int(np.count_nonzero(codes == code))
            share = count / max(1, int(np.count_nonzero(codes != MISSING)))
            limits = (condition.lower, condition.upper, unit, condition.describe(samples))
            rows.append((levels.column, name, *limits, count, share, levels.method))
    columns = ["variable", "level", "lower", "upper", "unit", "condition", "samples", "share", "method"]
    return pd.DataFrame(rows, columns=columns).replace([-np.inf, np.inf], np.nan)


def elbow_table(samples: Samples) -> pd.DataFrame:
    """The k-means sum of squared errors against the number of levels (the paper's Figure 2)."""
    rows = []
    for column in (samples.target, *samples.predictors):
        values = np.sort(samples.values[column].dropna().to_numpy())
        if samples.columns[column].is_direction or not len(values) or values[0] == values[-1]:
            continue
        kept = min(len(values), ELBOW_VALUES)
        quantiles = values[(2 * np.arange(kept) + 1) * len(values) // (2 * kept)]
        errors = [
            sum(cluster.var() * len(cluster) for cluster in _clusters(quantiles, count)) * len(values) / kept
            for count in range(1, ELBOW_LEVELS + 1)
        ]
        rows += [(column, count, sse, sse / (errors[0] or 1)) for count, sse in enumerate(errors, start=1)]
    return pd.DataFrame(rows, columns=["variable", "levels", "sse", "sse_share"])


def _clusters(values: np.ndarray, count: int) -> list[np.ndarray]:
    return ckmeans.ckmeans(values, min(count, len(values))) if len(values) else []


def _roundest(value: float, least: float, beyond: float) -> float:
    """Zero, or else the value with the fewest digits, from two on, that keep it in [least, beyond)."""
    if least <= 0 < beyond:
        return 0.0
    roundings = (float(f"{value:.{digits}g}") for digits in range(2, 18))
    return next(rounded for rounded in roundings if least <= rounded < beyond)


def _sectors(column: str, count: int, given: tuple[str, Sequence[float]] | None) -> Levels:
    bearings = sorted({cut % 360 for cut in given[1]}) if given else []
    if given and len(bearings) > 1:
        method, edges = given[0], [bearings[-1], *bearings]
    else:
        method, edges = "sectors", [(number - 0.5) * 360 / count % 360 for number in range(count + 1)]
    conditions = tuple(Condition(column, float(start), float(end)) for start, end in pairwise(edges))
    names = tuple(f"{sector.lower:g}° to {sector.upper:g}°" for sector in conditions)
    return Levels(column, conditions, names, method)
