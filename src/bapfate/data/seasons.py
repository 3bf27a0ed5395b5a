"""The cold and the warm half of the year."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bapfate.data.samples import Measurements
from bapfate.errors import require

YEAR_DAYS = 365.25
NORTHERN_COLD_MONTHS = (10, 11, 12, 1, 2, 3)
SOUTHERN_COLD_MONTHS = (4, 5, 6, 7, 8, 9)
WARMER = 1
"""Degrees between the half years; less may be chance."""


def default_cold_months(data: Measurements) -> tuple[int, ...]:
    """October to March, unless latitudes, else temperatures, else B[a]P show the southern hemisphere."""
    if data.coordinates:
        southern = sum(latitude for latitude, _ in data.coordinates.values()) < 0
    else:
        (january, july), (january_bap, july_bap) = (_halves(data, name) for name in ("temperature", "bap"))
        southern = july_bap > 2 * january_bap if np.isnan(january - july) else january - july > WARMER
    return SOUTHERN_COLD_MONTHS if southern else NORTHERN_COLD_MONTHS


def _halves(data: Measurements, quantity: str) -> tuple[float, float]:
    """Its means in the half years around January and around July."""
    values = data.values[[name for name, column in data.columns.items() if column.quantity == quantity]]
    around_january = in_months(data, NORTHERN_COLD_MONTHS)
    return values[around_january].mean().mean(), values[~around_january].mean().mean()


def is_cold_season(data: Measurements, cold_months: Sequence[int] | None = None) -> np.ndarray:
    return in_months(data, default_cold_months(data) if cold_months is None else cold_months)


def in_months(data: Measurements, months: Sequence[int]) -> np.ndarray:
    require(set(months) <= set(range(1, 13)), f"cold_months: give months from 1 to 12, not {list(months)}.")
    return np.isin(pd.DatetimeIndex(data.middle).month, months)
