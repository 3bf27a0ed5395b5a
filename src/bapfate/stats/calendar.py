"""Time as numbers, and whether a record is long enough."""

from collections.abc import Collection
from typing import Any

import numpy as np

from bapfate.data.samples import DAY, Measurements
from bapfate.data.seasons import YEAR_DAYS

SEASON_MONTHS = 3


def annual_waves(days: np.ndarray, harmonics: int = 2) -> np.ndarray:
    """The sines of a year, of half a year and so on, and then their cosines."""
    angles = np.outer(2 * np.pi * days / YEAR_DAYS, np.arange(1, harmonics + 1))
    return np.column_stack([np.sin(angles), np.cos(angles)])


def day_number(times: np.ndarray | np.datetime64) -> Any:
    """Days since 1970."""
    return (times - np.datetime64(0, "s")) / DAY


def epoch_days(samples: Measurements) -> np.ndarray:
    return day_number(samples.middle)


def days_apart(days: np.ndarray, day: np.ndarray | float) -> np.ndarray:
    """Within the year, whichever year it is."""
    return np.abs((days - day + YEAR_DAYS / 2) % YEAR_DAYS - YEAR_DAYS / 2)


def has_two_years(samples: Measurements) -> bool:
    """Whether each season was sampled twice, so that it can be told from a trend. Gaps do not count."""
    first = samples.start.astype("datetime64[M]")
    last = (samples.end - np.timedelta64(1, "s")).astype("datetime64[M]")
    months = np.unique([first, samples.middle.astype(first.dtype), last])
    return len(months) >= 24 and bool(np.ptp(epoch_days(samples)) >= 23 * YEAR_DAYS / 12 - 2)


def missing_season(months: Collection[int]) -> tuple[int, ...]:
    """The longest run of months without a sample, if it is a whole season. December runs on into January."""
    sampled = np.unique(list(months))
    lengths = np.diff(sampled, append=sampled[0] + 12) - 1
    run = (sampled[lengths.argmax()] + np.arange(lengths.max())) % 12 + 1
    return tuple(run.tolist()) if len(run) >= SEASON_MONTHS else ()
