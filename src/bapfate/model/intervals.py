"""90% prediction intervals, from the errors on rows that a fit did not see."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

COVERAGE = 0.9
DEVIATIONS = ndtri((1 + COVERAGE) / 2)
ROWS_PER_BAND = 120
"""Six in each tail."""
MOST_BANDS = 12

# Measured on Polish B[a]P records by experiments/prediction_intervals.py.
DURATION_POWER = 0.33
"""Errors shrink with this power of a sample's length, and less as far as successive samples err alike."""
USUAL_PERSISTENCE = 0.4
LIKE_DURATIONS = 1.5
USUAL_SITE_SCATTER = 0.35
USUAL_SITES = 4
"""That figure weighs as much as so many of the model's own stations."""


@dataclass(frozen=True, eq=False)
class Spread:
    """Conformal quantiles of the log error, in bands of the prediction: clean and smoggy days err unalike."""

    offset: float
    """Added before taking logarithms, so that zero has one."""
    levels: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    persistence: float = USUAL_PERSISTENCE
    """The correlation of each error with the one before it at its station."""

    @classmethod
    def of(cls, observed: np.ndarray, predicted: np.ndarray, stations: np.ndarray) -> Self:
        """The rows are in order of time."""
        observed, predicted = np.maximum(observed, 0), np.maximum(predicted, 0)
        offset = 0.05 * float(observed.mean()) or 1e-12
        errors = np.log((observed + offset) / (predicted + offset))
        bands = np.array_split(np.argsort(predicted), np.clip(len(errors) // ROWS_PER_BAND, 1, MOST_BANDS))
        tail = (1 - COVERAGE) / 2
        # Weibull's plotting positions are the ones that cover a new row at the nominal rate.
        bounds = np.array([np.quantile(errors[band], [tail, 1 - tail], method="weibull") for band in bands])
        levels = np.array([np.log(np.median(predicted[band]) + offset) for band in bands])
        return cls(
            offset,
            levels,
            np.minimum(bounds[:, 0], 0),
            np.maximum(bounds[:, 1], 0),
            _persistence(errors, stations),
        )

    def around(
        self, predicted: np.ndarray, *, shortness: np.ndarray | float = 1.0, site: np.ndarray | float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """`shortness` is the training samples' duration over the row's.

        `site` is the standard deviation of the logarithm of its station's level, where that is unknown.
        """
        level = np.log(predicted + self.offset)
        ratio = np.where(np.abs(np.log(shortness)) > np.log(LIKE_DURATIONS), shortness, 1)
        stretch = ratio ** (DURATION_POWER * (1 - self.persistence))
        down, up = (
            np.hypot(stretch * np.interp(level, self.levels, bound), DEVIATIONS * site)
            for bound in (self.lower, self.upper)
        )
        lower, upper = np.exp(level - down) - self.offset, np.exp(level + up) - self.offset
        return np.clip(lower, 0, predicted), np.maximum(upper, predicted)


def site_scatter(log_levels: np.ndarray) -> float:
    """What to expect of a new station, from the levels of known ones, the predictors allowed for."""
    count = len(log_levels)
    # A few clean stations lie so far off that a standard deviation would overstate the range of the rest.
    own = np.quantile(np.abs(log_levels - np.median(log_levels)), COVERAGE) / DEVIATIONS
    squares = (count - 1) * own**2 + USUAL_SITES * USUAL_SITE_SCATTER**2
    # The known stations' mean is itself uncertain.
    return float(np.sqrt(squares / (count - 1 + USUAL_SITES) * (1 + 1 / count)))


def _persistence(errors: np.ndarray, stations: np.ndarray) -> float:
    anomalies = pd.Series(errors - errors.mean())
    products = (anomalies * anomalies.groupby(stations).shift()).sum()
    return float(np.clip(products / (np.sum(anomalies**2) or 1), 0, 1))
