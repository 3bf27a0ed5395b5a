"""One feature's curve in the additive part, as a weighted sum of a straight line and a few bends."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bapfate.model.terms import MEASURED, FeatureRole

# What a shape pays, against the slope on a weather column. Chosen on 26 Polish B[a]P records.
BEND_PENALTY = 10.0
ROLE_PENALTIES = {"pollutant": 0.4, "trend": 10.0}
MIN_VALUES = 10

# The quartiles may bend a curve. It ends short of the extremes, so that a few of them cannot steer it.
KNOT_QUANTILES = np.array([0.002, 0.25, 0.5, 0.75, 0.998])
POLLUTANT_REACH = 0.5
"""A pollutant's curve runs on by this share of its range: the next winter's smog may be the worst yet."""


@dataclass(frozen=True, eq=False)
class Curve:
    """Straight between knots, and level beyond the last ones."""

    knots: np.ndarray
    heights: np.ndarray
    line: np.ndarray
    """The standardised feature at the knots."""
    log_shift: float | None = None
    """A skewed feature is read on the scale log(value + log_shift)."""

    def at(self, feature: np.ndarray) -> np.ndarray:
        """Zero where the feature is missing."""
        return self._between_knots(feature, self.heights)

    def standardised(self, feature: np.ndarray) -> np.ndarray:
        return self._between_knots(feature, self.line)

    def _between_knots(self, feature: np.ndarray, at_knots: np.ndarray) -> np.ndarray:
        scaled = _on_scale(feature, self.log_shift)
        return np.where(np.isnan(scaled), 0, np.interp(scaled, self.knots, at_knots))


class Shapes(NamedTuple):
    """A column per shape, standardised over the rows that have the feature and zero in the others."""

    knots: np.ndarray
    at_knots: np.ndarray
    at_rows: np.ndarray
    penalties: np.ndarray
    line: np.ndarray
    log_shift: float | None = None

    def curve(self, weights: np.ndarray) -> Curve:
        return Curve(self.knots, self.at_knots @ weights, self.line, self.log_shift)


def shapes_of(feature: np.ndarray, role: FeatureRole, *, may_bend: bool) -> Shapes:
    """There are none for a feature that hardly varies, nor for the station, whose levels are fitted apart."""
    present = np.sort(feature[~np.isnan(feature)]).astype(float)
    if role == "station" or len(present) < MIN_VALUES or present[0] == present[-1]:
        return Shapes(np.zeros(1), np.zeros((1, 0)), np.zeros((len(feature), 0)), np.zeros(0), np.zeros(1))
    log_shift = _log_shift(present) if role in MEASURED else None
    present = _on_scale(present, log_shift)
    knots = np.unique(present[np.round(KNOT_QUANTILES * (len(present) - 1)).astype(int)])
    if role == "trend" or len(knots) == 1:
        knots = present[[0, -1]]
    elif not may_bend:
        knots = knots[[0, -1]]
    # The distance from the lowest knot is the straight line; that from each inner one is a bend.
    at_rows = np.abs(np.clip(_on_scale(feature, log_shift), knots[0], knots[-1])[:, None] - knots[:-1])
    known = at_rows[~np.isnan(feature)]
    mean, deviation = known.mean(axis=0), np.maximum(known.std(axis=0), 1e-3 * np.ptp(knots))
    at_knots = (np.abs(knots[:, None] - knots[:-1]) - mean) / deviation
    penalties = ROLE_PENALTIES.get(role, 1.0) * np.array([1.0] + [BEND_PENALTY] * (len(knots) - 2))
    at_rows = np.nan_to_num((at_rows - mean) / deviation)
    if role == "pollutant":
        reach = POLLUTANT_REACH * np.ptp(knots)
        slopes = (at_knots[-1] - at_knots[-2]) / (knots[-1] - knots[-2])
        knots, at_knots = (
            np.r_[knots, knots[-1] + reach],
            np.vstack([at_knots, at_knots[-1] + reach * slopes]),
        )
    return Shapes(knots, at_knots, at_rows, penalties, at_knots[:, 0], log_shift)


def _log_shift(ascending: np.ndarray) -> float | None:
    anomaly = ascending - ascending.mean()
    if ascending[0] < 0 or np.mean(anomaly * anomaly * anomaly) < anomaly.std() ** 3:
        return None
    return float(np.median(ascending[ascending > 0]))


def _on_scale(feature: np.ndarray, log_shift: float | None) -> np.ndarray:
    feature = feature.astype(float)
    return feature if log_shift is None else np.log(np.maximum(feature, 0) + log_shift)
