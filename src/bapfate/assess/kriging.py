"""Regression with kriged residuals, as one Gaussian process whose variances are fitted to the network.

Equation numbers are those of Rasmussen and Williams (2006), Gaussian Processes for Machine Learning.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from bapfate.data.stations import distances

# These were chosen on half the towns of Poland's network (experiments/blind_towns.py).
LOCAL_KM, REGIONAL_KM, YEARLY_KM = 30, 150, 50
YEAR_TO_YEAR = 0.6
USUAL_LOG_SHARE, LOG_SHARE_SPREAD = -3.5, 1.0
"""Before the data speak, each source has about 3% of the variance."""
TRUSTED_SQUARES = 2
"""A value is trusted in full while its squared miss is within so many times the expected one."""
MOST_ROWS_FOR_VARIANCES = 400
"""Nine numbers need no more, and the cost grows with the cube."""


@dataclass(frozen=True)
class StationYears:
    """What is known of a year at a station without measuring the target there. Arrays have a row for each."""

    station: np.ndarray
    town: np.ndarray
    """Both as numbers."""
    year: np.ndarray
    place: np.ndarray
    """Latitude and longitude, or NaN."""
    pollution: np.ndarray
    setting: np.ndarray
    """Two groups of standardised predictors. Each has its own variance, so a useless group shrinks away."""
    unsampled: np.ndarray
    """The share of the year that the target's samples leave out."""

    def __len__(self) -> int:
        return len(self.year)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


def fit_covariance(rows: StationYears, values: np.ndarray) -> np.ndarray:
    """Between all the rows, as learnt from those whose value is not NaN."""
    known = np.flatnonzero(~np.isnan(values))
    variances = _variances(rows.take(known), values[known])
    # The constant leaves the network's level free.
    covariance = np.full((len(rows), len(rows)), variances.sum())
    for variance, source in zip(variances, _sources(rows), strict=True):
        covariance += variance * source
    # A year that surprises all the others, as by a laboratory's fault, is made to count for less.
    precision = np.linalg.inv(covariance[np.ix_(known, known)])
    misses = precision @ (values[known] - values[known].mean()) / np.diag(precision)  # (5.12)
    covariance[known, known] += np.maximum(misses**2 / TRUSTED_SQUARES - 1 / np.diag(precision), 0)
    return covariance


def _variances(rows: StationYears, values: np.ndarray) -> np.ndarray:
    """The size of each source of variation, by the most probable marginal likelihood (5.8, 5.9)."""
    from scipy.linalg import cho_factor, cho_solve
    from scipy.optimize import minimize

    order = np.argsort(rows.town % (len(rows) // MOST_ROWS_FOR_VARIANCES + 1), kind="stable")
    some = order[:MOST_ROWS_FOR_VARIANCES]
    sources, total = np.array(list(_sources(rows.take(some)))), max(values.var(), 1e-9)
    scaled = (values[some] - values.mean()) / np.sqrt(total)

    def cost(log_shares: np.ndarray) -> tuple[float, np.ndarray]:
        shares, pull = np.exp(log_shares), (log_shares - USUAL_LOG_SHARE) / LOG_SHARE_SPREAD
        factor = cho_factor(1 + np.tensordot(shares, sources, 1))
        precision = cho_solve(factor, np.eye(len(scaled)))
        weights = precision @ scaled
        slope = shares * np.tensordot(sources, precision - np.outer(weights, weights)) / 2
        misfit = scaled @ weights / 2 + np.log(np.diag(factor[0])).sum()
        return misfit + pull @ pull / 2, slope + pull / LOG_SHARE_SPREAD

    start = np.full(len(sources), USUAL_LOG_SHARE)
    bounds = [(-12, 5)] * len(start)
    best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5})
    return total * np.exp(best.x)


def krige(covariance: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The expected value and its standard deviation, for the rows whose value is NaN (2.23, 2.24)."""
    known = ~np.isnan(values)
    across, level = covariance[np.ix_(known, ~known)], values[known].mean()
    weights = np.linalg.solve(covariance[np.ix_(known, known)], across)
    variance = np.diag(covariance)[~known] - (weights * across).sum(axis=0)
    return level + (values[known] - level) @ weights, np.sqrt(variance)


def krige_blind(
    covariance: np.ndarray, values: np.ndarray, towns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same for every row, from the other towns alone. One inverse serves all towns (5.12, in blocks)."""
    precision = np.linalg.inv(covariance)
    expected, variance = np.empty((2, len(values)))
    for own in (towns == town for town in np.unique(towns)):
        remaining = np.linalg.inv(precision[np.ix_(own, own)])
        expected[own] = values[own] - remaining @ precision[own] @ (values - values[~own].mean())
        variance[own] = np.diag(remaining)
    return expected, np.sqrt(variance)


def _sources(rows: StationYears) -> Iterator[np.ndarray]:
    """How each source of variation ties the rows together."""
    _, first, station = np.unique(rows.station, return_index=True, return_inverse=True)
    km = np.nan_to_num(distances(rows.place[first], rows.place[first]), nan=np.inf)
    np.fill_diagonal(km, 0)
    pairs, years_apart = np.ix_(station, station), np.abs(rows.year[:, None] - rows.year)
    memory = YEAR_TO_YEAR ** np.arange(years_apart.max() + 1)
    yield rows.pollution @ rows.pollution.T
    yield rows.setting @ rows.setting.T / max(rows.setting.shape[1], 1)
    yield 1.0 * (years_apart == 0)
    yield np.eye(len(km))[pairs]
    yield np.exp(-km / LOCAL_KM)[pairs]
    yield np.exp(-km / REGIONAL_KM)[pairs]
    yield np.exp(-km / YEARLY_KM)[pairs] * memory[years_apart]
    yield np.diag(rows.unsampled)
    yield np.eye(len(rows))


def regions(rows: StationYears, weight: np.ndarray, most: int) -> list[np.ndarray]:
    """Row positions: the map halved, between towns, until no part weighs more than `most`."""
    _, first, town = np.unique(rows.town, return_index=True, return_inverse=True)
    if weight.sum() <= most:
        return [np.arange(len(rows))]
    places = np.nan_to_num(rows.place[first])
    order = np.argsort(places[:, np.ptp(places, axis=0).argmax()], kind="stable")
    weights = np.bincount(town, weight)[order]
    is_first_half = np.isin(town, order[np.cumsum(weights) <= weight.sum() / 2])
    if not 0.25 < weight[is_first_half].sum() / weight.sum() < 0.75:  # one town is most of the network
        return [np.arange(len(rows))]
    halves = np.flatnonzero(is_first_half), np.flatnonzero(~is_first_half)
    return [half[part] for half in halves for part in regions(rows.take(half), weight[half], most)]
