"""The smooth part under the trees: a ridge-penalised additive model with a softplus link.

Trees build a smooth response out of many noisy steps. With a few hundred rows it pays to fit that part with
a curve for each feature, and to leave the trees what the curves miss. The softplus link multiplies effects
at low concentrations and adds them at high ones, where a log link would overshoot.

The constants were chosen on 26 Polish B[a]P records (experiments/real_records.py).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from bapfate.model.curves import Curve, shapes_of
from bapfate.model.gaps import hand_over_gaps
from bapfate.model.training import Training

VARIANCE_POWER = 1.2
LEAST_LEVEL = 0.02
"""Below this share of the mean, the variance falls no further."""
OUTLIER_DEVIATIONS = 1.6
LEAST_RELEVANCE = 0.1
STATION_PENALTY = 2.0
WARM_UP_ITERATIONS = 3
ITERATIONS = 6
LENT_ROWS_PER_PENALTY = 200
"""The curves of all stations together carry over best if their penalty grows with the rows."""
DEPARTURE_PENALTY = 3.5
"""How much more a station pays to depart from its neighbours' curves than it would from flat ones."""

# These bound the cost of a long and of a wide table.
MAX_ROWS = 40_000
MOST_BENT = 60


class Smoothing(NamedTuple):
    penalty: float
    knee: float
    """The multiple of the mean around which effects stop multiplying and start to add."""
    borrows: bool = True
    """Start from the curves of all stations together, if there are others."""

    def times(self, factor: float) -> "Smoothing":
        return self._replace(penalty=factor * self.penalty)


SMOOTHINGS = (Smoothing(20.0, 3.0), Smoothing(80.0, 3.0), Smoothing(10.0, 0.5, borrows=False))
"""The first serves unless another is clearly better."""


@dataclass(frozen=True, eq=False)
class Additive:
    """Gives the target as a multiple of its mean."""

    intercept: float
    curves: tuple[Curve, ...]
    handover: np.ndarray
    """Where feature j is missing, feature k's standardised value counts [j, k] more, and j itself [j, j]."""
    knee: float

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """The logarithm of that multiple."""
        chunks = np.array_split(features, 1 + len(features) // MAX_ROWS)
        index = self.intercept + np.concatenate([self.parts(chunk).sum(axis=1) for chunk in chunks])
        return self.log_level(index)

    def parts(self, features: np.ndarray) -> np.ndarray:
        """What each feature adds to the index."""
        heights = np.array([curve.at(x) for curve, x in zip(self.curves, features.T, strict=True)]).T
        missing = np.isnan(features)
        if len(gaps := np.flatnonzero(missing.any(axis=1))):
            lines = np.array(
                [curve.standardised(x) for curve, x in zip(self.curves, features[gaps].T, strict=True)]
            )
            heights[gaps] += (
                lines.T * (missing[gaps] @ self.handover) + missing[gaps] * self.handover.diagonal()
            )
        return heights

    def log_level(self, index: np.ndarray) -> np.ndarray:
        return np.log(_softplus(index, self.knee))

    def log_slope(self, index: np.ndarray) -> np.ndarray:
        return expit(index) / _softplus(index, 1)

    def log_curvature(self, index: np.ndarray) -> np.ndarray:
        slope = self.log_slope(index)
        return slope * (expit(-index) - slope)


class AdditiveFitter:
    """Lays out the curves of one set of rows once, to fit them under several smoothings."""

    def __init__(self, training: Training) -> None:
        training = training.thinned(MAX_ROWS)
        features, self._relative, self._own = training.features, training.relative, len(training.observed)
        self._station = training.roles.index("station") if "station" in training.roles else None
        stations = np.zeros(self._own) if self._station is None else features[:, self._station]
        self._codes, self._stations = np.unique(stations, return_inverse=True)
        if lent := training.lent:
            features = np.concatenate([features, lent.features])
            self._relative = np.concatenate([self._relative, lent.relative])
            self._stations = np.concatenate([self._stations, len(self._codes) + lent.station.astype(int)])
        self._shapes = [
            shapes_of(column, role, may_bend=may_bend)
            for column, role, may_bend in zip(
                features.T, training.roles, _may_bend(features, self._relative), strict=True
            )
        ]
        self._handovers = hand_over_gaps(self._shapes, np.isnan(features), training.roles)
        self._owners = np.repeat(np.arange(len(self._shapes)), [len(one.penalties) for one in self._shapes])
        self._penalties = np.concatenate([one.penalties for one in self._shapes])
        self._basis = np.column_stack([*(one.at_rows for one in self._shapes), np.ones(len(features))])

    def fit(self, smoothing: Smoothing) -> Additive:
        shared, lent_rows = np.zeros(self._basis.shape[1]), len(self._basis) - self._own
        if smoothing.borrows and lent_rows:
            stiff = smoothing.times(max(1, lent_rows / LENT_ROWS_PER_PENALTY))
            shared, _ = self._weights(len(self._basis), shared, stiff)
            smoothing = smoothing.times(DEPARTURE_PENALTY)
        weights, levels = self._weights(self._own, shared, smoothing)
        pieces = np.split(weights[:-1], np.searchsorted(self._owners, range(1, len(self._shapes))))
        curves = [one.curve(piece) for one, piece in zip(self._shapes, pieces, strict=True)]
        if self._station is not None:
            curves[self._station] = Curve(self._codes.astype(float), levels, np.zeros(len(levels)))
        handover = np.array([one @ piece for one, piece in zip(self._handovers, pieces, strict=True)])
        return Additive(float(weights[-1]), tuple(curves), handover, smoothing.knee)

    def _weights(self, rows: int, prior: np.ndarray, smoothing: Smoothing) -> tuple[np.ndarray, np.ndarray]:
        """The shapes' weights with the constant last, and the stations' levels, from the first so many rows.

        Quasi-likelihood with Tweedie variance, by reweighted least squares. After a warm-up, outliers get
        Huber's weights, and features that proved weak are penalised more.
        """
        basis, relative, stations = self._basis[:rows], self._relative[:rows], self._stations[:rows]
        knee, offset = smoothing.knee, basis @ prior
        penalties = np.r_[smoothing.penalty * self._penalties, 1e-9]
        start = (relative + 1) / 2 / knee
        index = start + np.log(-np.expm1(-start))
        for iteration in range(1, ITERATIONS + 1):
            level, slope = _softplus(index, knee), knee * expit(index)
            variance = np.maximum(level, LEAST_LEVEL) ** VARIANCE_POWER
            weight = 1 / variance
            if iteration > WARM_UP_ITERATIONS:
                miss = np.abs(relative - level) / np.sqrt(variance) + 1e-9
                weight *= np.minimum(1, OUTLIER_DEVIATIONS * np.sqrt(np.mean(miss**2)) / miss)
            response = (slope * (index - offset) + relative - level) * np.sqrt(weight)
            weights, levels = _ridge(basis, stations, slope * np.sqrt(weight), response, penalties)
            index = offset + basis @ weights + levels[stations]
            if iteration == WARM_UP_ITERATIONS and len(self._penalties):
                penalties[:-1] /= self._relevance(weights[:-1])
        return prior + weights, levels

    def _relevance(self, weights: np.ndarray) -> np.ndarray:
        """For each shape, the size of its feature's curve against the average curve's; about 1 on average."""
        sizes = np.sqrt(np.bincount(self._owners, self._penalties * weights**2)) + 1e-12
        relative = sizes[self._owners] / sizes[np.unique(self._owners)].mean()
        return (relative + LEAST_RELEVANCE) / (1 + LEAST_RELEVANCE)


def _ridge(
    basis: np.ndarray, stations: np.ndarray, scale: np.ndarray, response: np.ndarray, penalties: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Regress on the scaled rows of the basis, and on a level for each station.

    The levels are eliminated first (a Schur complement), so that a thousand stations cost no more than one.
    """
    scaled = basis * scale[:, None]
    members = csr_array((scale, (stations, np.arange(len(stations)))))
    crossed, sums = members @ scaled, members @ response
    sizes = members @ scale + STATION_PENALTY
    shrunk = crossed.T / sizes
    gram = scaled.T @ scaled + np.diag(penalties) - shrunk @ crossed
    weights = np.linalg.solve(gram, scaled.T @ response - shrunk @ sums)
    return weights, (sums - crossed @ weights) / sizes


def _may_bend(features: np.ndarray, relative: np.ndarray) -> np.ndarray:
    """In a wide table, only the features that go most with the target."""
    if features.shape[1] <= MOST_BENT:
        return np.ones(features.shape[1], dtype=bool)
    known = np.ma.masked_invalid(features.astype(float))
    anomalies = (known - known.mean(axis=0)).filled(0)
    strength = np.abs((relative - relative.mean()) @ anomalies) / (np.linalg.norm(anomalies, axis=0) + 1e-30)
    return np.argsort(np.argsort(-strength)) < MOST_BENT


def _softplus(index: np.ndarray, knee: float) -> np.ndarray:
    return knee * np.logaddexp(0, np.maximum(index, -30))
