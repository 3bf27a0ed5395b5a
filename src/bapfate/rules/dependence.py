"""How much the dependence between samples inflates the variance of a weighted sum.

Var(Σ wᵢyᵢ) = Σ wᵢwⱼ Cov(yᵢ, yⱼ) (Bartlett's formula). The covariance is estimated for each pair of stations
and each lag on one calendar, so it takes in smog episodes, pooled filters and stations that share their air.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from bapfate.data.samples import DAY, Measurements
from bapfate.stats.subsample import spread_rows

MOST_CELLS = 2_000_000
MOST_STATIONS = 128
"""So many stations' covariances with all others stand for the rest, since pairs grow with the square."""
BATCH_CELLS = 4_000_000
# Covariances are followed at least this far, however soon they seem to die out.
LEAST_MEMORY_DAYS = 14.0
LEAST_MEMORY_STEPS = 2


@dataclass(frozen=True, eq=False)
class Calendar:
    """The samples on a grid of stations by equal steps of time."""

    cell: np.ndarray
    stations: int
    steps: int
    step_days: float

    @classmethod
    def of(cls, data: Measurements) -> Self:
        _, station = np.unique(data.station.codes, return_inverse=True)
        stations = int(station.max()) + 1
        elapsed = (data.middle - data.middle.min()) / DAY
        order = np.argsort(station, kind="stable")
        gaps = np.diff(elapsed[order])[np.diff(station[order]) == 0]
        usual = np.quantile(gaps[gaps > 0], 0.25) if (gaps > 0).any() else 1.0
        step_days = max(float(usual), elapsed.max() * stations / MOST_CELLS)
        step = np.rint(elapsed / step_days).astype(np.int64)
        steps = int(step.max()) + 1
        return cls(station * steps + step, stations, steps, step_days)

    def spectrum(self, values: np.ndarray, length: int) -> np.ndarray:
        """[station, frequency] of a value per sample."""
        grid = np.bincount(self.cell, values, self.stations * self.steps)
        return fft.rfft(grid.reshape(self.stations, self.steps), length)


def variance_inflation(calendar: Calendar, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of `weights`, the variance of weights · residuals over that for independent samples.

    Never below 1: the estimate is noisy, and dependence is not allowed to strengthen the evidence.
    """
    lags = _memory(calendar, residuals)
    length = fft.next_fast_len(calendar.steps + lags, real=True)
    within_memory = np.minimum(np.arange(length), length - np.arange(length)) <= lags
    # A real series' transform lists only half the frequencies; all but the ends count twice.
    frequency = np.arange(length // 2 + 1)
    multiplicity = np.where((frequency == 0) | (2 * frequency == length), 1, 2)

    residual = calendar.spectrum(residuals, length)
    sampled = calendar.spectrum(np.ones(len(residuals)), length)
    weight = np.empty((len(frequency), len(weights), calendar.stations), dtype=np.complex64)
    for position, row in enumerate(weights):
        weight[:, position] = calendar.spectrum(row, length).T
    variance = np.zeros(len(weights))
    batch = max(1, BATCH_CELLS // (calendar.stations * length))
    chosen = spread_rows(calendar.stations, MOST_STATIONS)
    for some in np.array_split(chosen, -(-len(chosen) // batch)):
        products, pairs = (fft.irfft(part[some, None].conj() * part, length) for part in (residual, sampled))
        covariance = within_memory * products / np.maximum(pairs, 1)
        cross_spectrum = np.ascontiguousarray(fft.rfft(covariance).T.conj(), dtype=np.complex64)
        terms = (weight @ cross_spectrum) * weight[:, :, some].conj()
        variance += multiplicity @ terms.real.sum(axis=2) / length
    own = weights[:, np.isin(calendar.cell // calendar.steps, chosen)]
    independent = np.einsum("ij,ij->i", own, own, dtype=float) * np.mean(residuals**2)
    return np.maximum(1, variance / np.where(independent > 0, independent, np.inf))


def _memory(calendar: Calendar, residuals: np.ndarray) -> int:
    """The first lag such that the autocovariance, summed over the later half of the way there, is spent."""
    length = fft.next_fast_len(2 * calendar.steps, real=True)
    power = (np.abs(calendar.spectrum(residuals, length)) ** 2).sum(axis=0)
    summed = np.cumsum(fft.irfft(power, length)[: calendar.steps])
    least = max(LEAST_MEMORY_STEPS, round(LEAST_MEMORY_DAYS / calendar.step_days))
    lags = np.arange(least, calendar.steps)
    spent = lags[summed[lags] <= summed[lags // 2]]
    return int(spent[0]) if len(spent) else calendar.steps - 1
