"""Intervals from leaving out one block of time after another."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtr, stdtrit

CONFIDENCE = 0.95
POWER = 0.8
FEWEST_DEGREES = 3.0
"""One odd block would otherwise widen an interval fourfold, on top of what it does to the error."""


@dataclass(frozen=True)
class Spread:
    """An estimate with its standard error, and the degrees of freedom of that error."""

    value: float
    error: float
    freedom: float

    @classmethod
    def of(cls, replicates: np.ndarray) -> Self:
        """From the estimate on all data, followed by the estimate without each block."""
        squares = (replicates[1:] - replicates[0]) ** 2
        blocks = np.count_nonzero(squares > 1e-18 * squares.sum())
        if blocks < 2:
            return cls(float(replicates[0]), float(np.sqrt(squares.sum())), 1.0)
        # Satterthwaite's rule: a few winters carry most of the error, and count as few.
        freedom = max(3 / np.sum((squares / squares.sum()) ** 2) - 2, FEWEST_DEGREES)
        error = np.sqrt(squares.sum() * (blocks - 1) / blocks)
        return cls(float(replicates[0]), float(error), float(min(freedom, blocks - 1)))

    def interval(self, confidence: float = CONFIDENCE) -> tuple[float, float]:
        margin = float(stdtrit(self.freedom, (1 + confidence) / 2)) * self.error
        return self.value - margin, self.value + margin

    def with_interval(self) -> np.ndarray:
        return np.array([self.value, *self.interval()])

    @property
    def sign(self) -> int:
        """Of the whole interval; 0 if that holds zero."""
        lower, upper = self.interval()
        return int(lower > 0) - int(upper < 0)

    @property
    def detectable(self) -> float:
        """The least true value whose interval would leave out zero in four records of five."""
        return float(stdtrit(self.freedom, [(1 + CONFIDENCE) / 2, POWER]).sum()) * self.error

    def chance_below(self, limit: float) -> float:
        if not self.error:
            return float(self.value <= limit)
        return float(stdtr(self.freedom, (limit - self.value) / self.error))


def ratio_of_sums(above: np.ndarray, below: np.ndarray, blocks: np.ndarray, block_count: int) -> np.ndarray:
    """On all rows, and then without each block. Where nothing would be left, the block stays."""
    top, bottom = (part.sum() - np.r_[0, np.bincount(blocks, part, block_count)] for part in (above, below))
    return np.divide(top, bottom, out=np.full(len(top), top[0] / bottom[0]), where=bottom > 1e-9 * bottom[0])
