"""Conditions on measured values: which samples meet them, and how they read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bapfate.data.samples import Measurements
from bapfate.stats.metrics import quotient

NEARLY_ALL = 0.85
"""A laboratory's limit drifts over the years, so no one cut parts off every non-detect."""
COMPASS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")


@dataclass(frozen=True)
class Condition:
    """lower < value ≤ upper. On a wind direction it is the sector running clockwise from lower to upper."""

    column: str
    lower: float = -math.inf
    upper: float = math.inf

    def holds(self, data: Measurements) -> np.ndarray:
        """False where the value is missing."""
        values = data.values[self.column].to_numpy()
        if data.columns[self.column].is_direction:
            start, width = self._sector()
            return (start + width - values) % 360 < width
        return (values > self.lower) & (values <= self.upper)

    def describe(self, data: Measurements, name: str | None = None) -> str:
        """`name` stands in for the column's own."""
        name = name or self.column
        if data.columns[self.column].is_direction:
            start, width = self._sector()
            point = COMPASS[round((start + width / 2) / 22.5) % len(COMPASS)]
            return f"{name} from {point} ({start:.4g}° to {(start + width) % 360:.4g}°)"
        if _parts_off_non_detects(self.lower, self.column, data):
            return f"{name} detected ({self.describe_range(data)})"
        if math.isinf(self.lower) and _parts_off_non_detects(self.upper, self.column, data):
            return f"{name} not detected"
        if math.isfinite(self.lower) and math.isfinite(self.upper):
            lower, upper = (_limit_text(limit, self.column, data) for limit in (self.lower, self.upper))
            return f"{lower} < {name} ≤ {upper}{self._unit(data)}"
        return f"{name} {self.describe_range(data)}"

    def describe_range(self, data: Measurements) -> str:
        """The limits without the column's name, such as "> 3.1 ng/m³"."""
        lower, upper = (_limit_text(limit, self.column, data) for limit in (self.lower, self.upper))
        if math.isinf(self.lower):
            return "of any value" if math.isinf(self.upper) else f"≤ {upper}{self._unit(data)}"
        return (f"> {lower}" if math.isinf(self.upper) else f"{lower} to {upper}") + self._unit(data)

    def _unit(self, data: Measurements) -> str:
        unit = data.columns[self.column].unit
        return unit if unit == "%" else f" {unit}" if unit else ""

    def _sector(self) -> tuple[float, float]:
        """Its start and its width, in degrees."""
        start = self.lower if math.isfinite(self.lower) else 0.0
        end = self.upper if math.isfinite(self.upper) else 360.0
        return start % 360, (end - start) % 360 or 360.0


@dataclass(frozen=True)
class RuleScore:
    """A rule's counts, among the samples that have a value for each of its conditions."""

    decidable: int
    outcomes: int
    """Samples with the outcome."""
    matches: int
    """Samples that meet the conditions."""
    hits: int
    """Samples that meet the conditions and have the outcome."""

    @property
    def confidence(self) -> float:
        return quotient(self.hits, self.matches)

    @property
    def base_rate(self) -> float:
        return quotient(self.outcomes, self.decidable)

    @property
    def lift(self) -> float:
        return quotient(self.confidence, self.base_rate)


def describe_conditions(conditions: Sequence[Condition], samples: Measurements) -> str:
    """Such as "temp ≤ 2.1 °C and wind ≤ 2 m/s"."""
    return " and ".join(condition.describe(samples) for condition in conditions) or "always"


def score_rule(conditions: Sequence[Condition], samples: Measurements, outcome: np.ndarray) -> RuleScore:
    """Count how often the outcome, a truth value per sample, follows from the conditions."""
    outcome = np.asarray(outcome, dtype=bool)
    decidable = samples.values[[condition.column for condition in conditions]].notna().all(axis=1).to_numpy()
    met = decidable.copy()
    for condition in conditions:
        met &= condition.holds(samples)
    return RuleScore(*(int(mask.sum()) for mask in (decidable, decidable & outcome, met, met & outcome)))


def _parts_off_non_detects(limit: float, column: str, data: Measurements) -> bool:
    """Whether the values up to the limit are the non-detects, so that the number says little by itself."""
    if math.isinf(limit) or not (undetected := data.undetected(column)).any():
        return False
    values = data.values[column].to_numpy()
    below, above = undetected[values <= limit], undetected[values > limit]
    return bool(len(below) and len(above) and below.mean() >= NEARLY_ALL and above.mean() <= 1 - NEARLY_ALL)


def _limit_text(limit: float, column: str, data: Measurements) -> str:
    """A short limit as it is; a long one with the fewest digits that part the samples in the same place."""
    shown = limit
    if float(f"{limit:.5g}") != limit:
        values = data.values[column].to_numpy()
        below = np.count_nonzero(values <= limit)
        roundings = (float(f"{limit:.{digits}g}") for digits in range(3, 18))
        shown = next(rounded for rounded in roundings if np.count_nonzero(values <= rounded) == below)
    return np.format_float_positional(shown + 0.0, trim="-").replace("-", "−")
