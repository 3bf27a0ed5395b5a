"""The one test of a sharp limit: a smooth seasonal model of the measurements, with and without a jump.

Trees answer in steps even where the truth is smooth, so a step in SHAP proves nothing: SHAP only says which
predictors to search. The best model with a jump must beat the best one without, however much that may bend.
Errors come from blocks of time, and the p-value pays for the search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.special import boxcox, fdtrc

from bapfate.data.samples import Samples
from bapfate.explain.departures import log_level, residuals, usual_terms
from bapfate.explain.splines import MOST_FREEDOM, evened, spline
from bapfate.stats.blocks import block_sums, calendar_blocks
from bapfate.stats.calendar import epoch_days

LEADERS = 4
"""The smooth model has a curve for so many leading predictors."""
LEADER_FREEDOM = (5, 3, 2, 2)
ROWS_A_BEND = 80
BEND_COST = 3.0
"""What a curve must gain in chi-square to take up another knot: between Akaike's 2 and Schwarz's log n."""
OUTLIER_DEVIATIONS = 1.5
POWERS = (0.0, 0.5, 1.0)
FEWEST_DEGREES = 10


@dataclass(frozen=True, eq=False)
class Record:
    """Samples as the test sees them, by station and then time."""

    values: pd.DataFrame
    """Without gaps, the most important predictor first."""
    usual: np.ndarray
    companions: np.ndarray
    """Pollutants that share the target's noise."""
    level: np.ndarray
    """The target, kept above zero, as a multiple of its station's usual level."""
    days: np.ndarray
    blocks: np.ndarray
    power: float = 0.0

    @classmethod
    def of(cls, samples: Samples, values: pd.DataFrame, companions: Sequence[str] = ()) -> Self:
        """On the Box-Cox scale that suits the smooth model best."""
        level, usual = np.exp(log_level(samples)), usual_terms(samples)
        curves = (spline(values[name].to_numpy(), 3) for name in values.columns[:LEADERS])
        scales = np.column_stack([boxcox(level, power) for power in POWERS])
        power = POWERS[np.argmin(residuals(scales, np.column_stack([usual, *curves])).std(axis=0))]
        lines = [spline(samples.values[name].to_numpy(), 1) for name in companions]
        company = np.column_stack([np.empty((len(level), 0)), *lines])
        record = cls(values, usual, company, level, epoch_days(samples), calendar_blocks(samples), power)
        return record.take(np.argsort(samples.station.codes, kind="stable"))

    @property
    def response(self) -> np.ndarray:
        return boxcox(self.level, self.power)

    def take(self, rows: np.ndarray) -> Self:
        arrays = {
            name: getattr(self, name)[rows] for name in ("usual", "companions", "level", "days", "blocks")
        }
        return replace(self, values=self.values.iloc[rows], **arrays)

    def without_companions(self) -> Self:
        return replace(self, companions=self.companions[:, :0])


@dataclass(frozen=True)
class Evidence:
    candidate: int
    step: float
    """On the response's scale."""
    gain: float
    """In chi-square, as if the errors were independent."""
    p_value: float
    """Before any allowance for the search."""


@dataclass(frozen=True, eq=False)
class SmoothModel:
    record: Record
    _curves: dict[str, np.ndarray] = field(default_factory=dict)
    _bases: dict[tuple[str, ...], np.ndarray] = field(default_factory=dict)

    def test(self, candidates: np.ndarray, rivals: Sequence[str], bends: np.ndarray) -> Evidence:
        """The best of the candidate jumps, which are columns of a matrix.

        `bends` are smooth rivals to it, taken up in their order; they replace the usual curves of `rivals`.
        """
        base = self._base(rivals)
        response, jumps, bends = (
            part - base @ (base.T @ part)
            for part in map(self._whitened, (self.record.response[:, None], candidates, bends))
        )
        bends, sizes = np.linalg.qr(bends)
        bends = bends[:, np.abs(sizes.diagonal()) > 1e-6]
        freedom = len(response) - base.shape[1] - 1 - np.arange(bends.shape[1] + 1)
        if freedom[-1] < FEWEST_DEGREES or not candidates.size:
            return Evidence(0, 0.0, 0.0, 1.0)

        def less(start: np.ndarray, parts: np.ndarray) -> np.ndarray:
            """What is left after none, one, two... of the bends."""
            return start - np.cumsum(np.vstack([0 * start, parts]), axis=0)

        along, overlap = bends.T @ response, bends.T @ jumps
        smooth = less(np.sum(response**2, axis=0), along**2)
        weights = less(np.sum(jumps**2, axis=0), overlap**2)
        products = less((response.T @ jumps)[0], along * overlap)
        steps = np.divide(products, weights, out=0 * products, where=weights > 1e-3)
        jumped = smooth - steps * products
        variance = max(np.min(jumped / freedom[:, None]), 1e-12)
        costs = BEND_COST * np.arange(len(smooth))[:, None]
        count, best = np.unravel_index(np.argmin(jumped / variance + costs), jumped.shape)
        gain = np.min(smooth / variance + costs) - jumped[count, best] / variance - costs[count, 0]

        jump = jumps[:, best] - bends[:, :count] @ overlap[:count, best]
        misses = response[:, 0] - bends[:, :count] @ along[:count, 0] - steps[count, best] * jump
        by_block = np.sum(block_sums(jump * misses, self.record.blocks) ** 2)
        inflation = max(by_block / max(np.sum(jump**2) * np.mean(misses**2), 1e-12), 1.0)
        p_value = fdtrc(1, freedom[count], max(gain, 0) / inflation)
        return Evidence(int(best), float(steps[count, best]), float(gain), float(p_value))

    def curve(self, name: str) -> np.ndarray:
        """As free as the number of values allows. A switch has none: any change with it is a jump."""
        if name not in self._curves:
            x = self.record.values[name].to_numpy()
            freedom = min(LEADER_FREEDOM[0] + len(x) // ROWS_A_BEND, MOST_FREEDOM)
            self._curves[name] = spline(x, freedom)[:, : max(len(np.unique(x)) - 2, 0)]
        return self._curves[name]

    def line(self, name: str) -> np.ndarray:
        return evened(self.record.values[name].to_numpy())[:, None]

    def terms(self, without: Sequence[str] = ()) -> np.ndarray:
        record = self.record
        curves = (
            self.curve(name)[:, :freedom]
            for name, freedom in zip(record.values, LEADER_FREEDOM, strict=False)
            if name not in without
        )
        return np.column_stack([record.usual, record.companions, *curves])

    def _base(self, rivals: Sequence[str]) -> np.ndarray:
        """Orthonormal columns of all that is smooth, but for these columns' curves."""
        without = tuple(name for name in self.record.values.columns[:LEADERS] if name in rivals)
        if without not in self._bases:
            self._bases[without] = orth(self._whitened(self.terms(without)), rcond=1e-6)
        return self._bases[without]

    def _whitened(self, columns: np.ndarray) -> np.ndarray:
        carried, weights = self._noise
        return (columns - carried[:, None] * np.roll(columns, 1, axis=0)) * weights[:, None]

    @cached_property
    def _noise(self) -> tuple[np.ndarray, np.ndarray]:
        """The share of the last sample's error that each one inherits (Prais and Winsten), and its weight."""
        misses = residuals(self.record.response, self.terms())
        gaps = np.diff(self.record.days, prepend=np.inf)
        follows = (gaps > 0) & (gaps <= 2 * np.median(np.abs(gaps)))
        persistence = (misses * np.roll(misses, 1))[follows].sum() / max(np.sum(misses[follows] ** 2), 1e-12)
        persistence = np.clip(persistence, 0, 0.9)
        carried, weights = follows * persistence, np.where(follows, 1, np.sqrt(1 - persistence**2))
        sizes = np.abs(weights * (misses - carried * np.roll(misses, 1))) + 1e-12
        huber = np.minimum(OUTLIER_DEVIATIONS * np.sqrt(np.mean(sizes**2)) / sizes, 1)
        return carried, weights * np.sqrt(huber)
