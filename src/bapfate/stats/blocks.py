"""The block bootstrap: neighbouring days, and stations that share their weather, are drawn together."""

import numpy as np
from numpy.typing import ArrayLike

from bapfate.data.samples import DAY, Measurements

BLOCK_DAYS = 28.0
"""Several smog episodes, which last about a week."""
SAMPLES_PER_BLOCK = 3
FEWEST_BLOCKS = 12


def calendar_blocks(data: Measurements, days: float | None = None, *, most: int | None = None) -> np.ndarray:
    """Each row's block, numbered from 0 in order of time with none empty.

    By default a block lasts four weeks or three samples, whichever is longer, and less in a short record.
    Where there would be more than `most` blocks, neighbours are joined.
    """
    elapsed = (data.start - data.start.min()) / DAY
    if days is None:
        duration = float(np.median(data.days))
        days = min(max(BLOCK_DAYS, SAMPLES_PER_BLOCK * duration), (elapsed.max() + duration) / FEWEST_BLOCKS)
    periods, blocks = np.unique(elapsed // days, return_inverse=True)
    return blocks if most is None or len(periods) <= most else blocks * most // len(periods)


def block_repeats(count: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Draws × blocks: how often each of `count` blocks is taken in each bootstrap draw."""
    return rng.multinomial(count, np.full(count, 1 / count), draws)


def resample_blocks(blocks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Row positions, ascending, of one bootstrap draw. Any labels will do, such as some rows' blocks."""
    labels, numbers = np.unique(blocks, return_inverse=True)
    return np.repeat(np.arange(len(blocks)), block_repeats(len(labels), 1, rng)[0, numbers])


def block_sums(values: ArrayLike, blocks: np.ndarray) -> np.ndarray:
    """Blocks × columns: the sums of rows × columns, for each block that has rows. NaN counts as nothing."""
    numbers = np.unique(blocks, return_inverse=True)[1]
    columns = np.asarray(values, dtype=float).reshape(len(blocks), -1).T
    return np.column_stack([np.bincount(numbers, np.nan_to_num(column)) for column in columns])


def resampled_sums(values: ArrayLike, blocks: np.ndarray, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Draws × columns: each column's sum in each bootstrap draw. A mean or a skill is a ratio of two."""
    sums = block_sums(values, blocks)
    return block_repeats(len(sums), draws, rng) @ sums
