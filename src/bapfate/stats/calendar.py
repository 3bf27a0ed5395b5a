"""Time as numbers, and whether a record is long enough."""

import numpy as np

from bapfate.data.samples import DAY, Measurements
from bapfate.data.seasons import YEAR_DAYS


def annual_waves(days: np.ndarray) -> np.ndarray:
    """Sines and cosines of a year and of half a year."""
    angles = np.outer(2 * np.pi * days / YEAR_DAYS, [1, 2])
    return np.column_stack([np.sin(angles), np.cos(angles)])


def epoch_days(samples: Measurements) -> np.ndarray:
    return (samples.middle - np.datetime64(0, "s")) / DAY


def days_apart(days: np.ndarray, day: float) -> np.ndarray:
    """Within the year, whichever year it is."""
    return np.abs((days - day + YEAR_DAYS / 2) % YEAR_DAYS - YEAR_DAYS / 2)


def has_two_years(samples: Measurements) -> bool:
    """Whether each season was sampled twice, so that it can be told from a trend. Gaps do not count."""
    first = samples.start.astype("datetime64[M]")
    last = (samples.end - np.timedelta64(1, "s")).astype("datetime64[M]")
    return len(np.union1d(first, last)) >= 24 and np.ptp(epoch_days(samples)) >= 23 * YEAR_DAYS / 12 - 2
