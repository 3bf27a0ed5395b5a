"""What the weather did around each row. Pollution builds up over hours and days, and a row holds the present."""

from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd

from bapfate.data.samples import Measurements

History: TypeAlias = Mapping[str, pd.DataFrame]
"""By the column that they count with: its derived terms, with a row for each row of the data."""


def derive_history(data: Measurements) -> History:
    """From the weather at its own resolution, so call it before any averaging."""
    return {}
