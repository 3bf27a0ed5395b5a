"""The periods that rules are found on, and those that test them."""

import numpy as np
import pandas as pd

from bapfate.data.samples import Measurements
from bapfate.data.seasons import YEAR_DAYS
from bapfate.stats.splits import Fold, blocked_folds

# If periods of one count last half a year, so that one part gets all the winters, those of the other do not.
PERIOD_COUNTS = (6, 8)


def discovery_split(data: Measurements) -> Fold:
    """Every second period is held out, for all stations at once, and discovery keeps a gap from each.

    Only the dates decide, so the split tells nothing of the values.
    """
    time_of_year = np.exp(2j * np.pi * pd.DatetimeIndex(data.middle).day_of_year.to_numpy() / YEAR_DAYS)

    def seasonal_imbalance(split: Fold) -> float:
        if not (len(split.train) and len(split.test)):
            return np.inf
        return abs(time_of_year[split.train].mean() - time_of_year[split.test].mean())

    return min((_alternate(data, count) for count in PERIOD_COUNTS), key=seasonal_imbalance)


def periods_table(data: Measurements, split: Fold) -> pd.DataFrame:
    """Each unbroken period with its use. Samples in the gaps belong to none."""
    use = np.full(len(data), "gap", dtype=object)
    use[split.train], use[split.test] = "discovery", "held out"
    rows = pd.DataFrame({"use": use, "start": data.start, "end": data.end})[use != "gap"]
    periods = rows.groupby((rows["use"] != rows["use"].shift()).cumsum().to_numpy())
    return periods.agg(
        use=("use", "first"), start=("start", "min"), end=("end", "max"), samples=("use", "size")
    ).reset_index(drop=True)


def _alternate(data: Measurements, count: int) -> Fold:
    discovery, held_out = np.ones(len(data), dtype=bool), np.zeros(len(data), dtype=bool)
    for fold in blocked_folds(data, count)[1::2]:
        discovery &= np.bincount(fold.train, minlength=len(data)) > 0
        held_out[fold.test] = True
    return Fold(np.flatnonzero(discovery), np.flatnonzero(held_out))
