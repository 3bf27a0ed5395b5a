"""Numbers that are no measurements: codes for "missing", fill values, and what is physically impossible."""

import numpy as np
import pandas as pd

from bapfate.data.reading.dates import refuse_cell
from bapfate.data.reading.values import REMEDY, Numbers
from bapfate.data.vocabulary import Quantity

_NINES = (
    999,
    999.9,
    999.99,
    999.999,
    9999,
    9999.9,
    9999.99,
    99999,
    99999.9,
    99999.99,
    999999,
    9999999,
    99999999,
)
# The ends of 16- and 32-bit integers, and the overflow marks of Campbell's loggers.
_OVERFLOWS = (6999, 7999, 32766, 32767, 32768, 65535, 2**31 - 1, 2**31)
SENTINELS = (
    *_NINES,
    *_OVERFLOWS,
    *(-code for code in (99, 99.9, 99.99, 200, 888, 7777, 8888, *_NINES, *_OVERFLOWS)),
)
_SMALL_CODES = (-1, -9, -9.9, -9.99)
_HIGH_CODES = (99, 99.9, 99.99)
LEAST_FILL = 1e19
"""Climate models fill with 1e20, netCDF with 9.97e36, and others with the largest number that they hold."""
LARGEST = 3.4028236e38
"""Of single precision, in which XGBoost works."""


def drop_sentinels(numbers: Numbers, quantity: Quantity | None) -> None:
    """A number such as -999 means "missing" only where it lies far from the column's other values."""
    values = numbers.values
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    suspects = [
        code for code in (*SENTINELS, *_own_codes(quantity)) if low <= code <= high and code in values
    ]
    if max(-low, high) >= LEAST_FILL:
        huge = np.unique(values[(np.abs(values) >= LEAST_FILL) & (np.abs(values) <= LARGEST)])
        suspects += list(huge) * (len(huge) <= 3)
    if not suspects:
        return
    ordinary = values[~np.isnan(values) & ~np.isin(values, suspects)]
    for sentinel in suspects:
        places = values == sentinel
        nearest = (np.sign(sentinel) * ordinary).max(initial=0)
        # A pressure can be 999 in every row, but nothing is -999 or 9999 throughout.
        is_possible = not len(ordinary) and 0 < sentinel < 1000
        is_far = nearest < abs(sentinel) * (0.75 if places.sum() > 2 else 0.5)
        if sentinel in _SMALL_CODES:
            # An analyser's noise goes below zero too, but by way of zero and of other negative values.
            is_noise = quantity and quantity.kind == "pollutant" and sentinel == -1 and 0 in ordinary
            is_far = not nearest and not is_noise
        if is_far and not is_possible:
            numbers.drop(places, f"of {sentinel:g} read as missing")


def refuse_too_large(numbers: Numbers, cells: pd.Series, place: str) -> None:
    if max(-np.fmin.reduce(numbers.values), np.fmax.reduce(numbers.values)) > LARGEST:
        refuse_cell(
            cells, np.abs(numbers.values) > LARGEST, place, f"is too large to be a measurement. {REMEDY}"
        )


def _own_codes(quantity: Quantity | None) -> tuple[float, ...]:
    """Numbers that are possible for this quantity, but more likely codes."""
    if quantity is None:
        return ()
    if quantity.kind == "pollutant" or quantity.name == "wind_direction":
        return _SMALL_CODES
    return _HIGH_CODES if quantity.name in ("wind_speed", "temperature") else ()
