"""Stations whose levels rise and fall together, once each one's own seasons are taken out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.data.samples import DAY, Samples
from bapfate.data.seasons import YEAR_DAYS
from bapfate.stats.calendar import annual_waves

MONDAY = np.datetime64("1970-01-05")
FEWEST_SHARED = 20
"""Weeks, or months, in each half of the record."""
# On Poland's network these give regions. A lower cut gave groups that the other half did not repeat.
GROUPED_FROM, CONFIRMED_FROM = 0.5, 0.4
CONFIRMING_Z = 3
BLOCK_PERIODS = 4


@dataclass(frozen=True, eq=False)
class Likeness:
    period: str
    """What is compared: "week" or "month"."""
    stations: pd.DataFrame
    """By station with a long enough record: its `group`, if any, and the station `most_alike`."""
    groups: pd.DataFrame
    """The largest first. `correlation` is from the periods that did not form the group."""


def find_alike(samples: Samples) -> Likeness | None:
    """None unless two stations share some 40 weeks."""
    period, days = ("week", 7.0) if np.quantile(samples.days, 0.75) <= 14 else ("month", YEAR_DAYS / 12)
    ranks = _departures(samples, days).rank(pct=True)
    overall = _correlations(ranks, 2 * FEWEST_SHARED)[0]
    if np.isnan(overall).all():
        return None
    is_first_half = ranks.index // BLOCK_PERIODS % 2 == 0
    groups = _confirmed(_grouped(ranks[is_first_half]), ranks[~is_first_half])
    stations = pd.DataFrame(index=ranks.columns.rename("station"))
    stations["group"] = pd.Series(pd.NA, stations.index, "Int64")
    for number, (members, _) in enumerate(groups, 1):
        stations.iloc[members, 0] = number
    closest = np.nan_to_num(overall, nan=-1).argmax(axis=1)
    stations["likeness"] = overall[np.arange(len(closest)), closest]
    stations.insert(1, "most_alike", ranks.columns[closest].where(stations["likeness"] >= CONFIRMED_FROM))
    rows = [(number, len(members), r) for number, (members, r) in enumerate(groups, 1)]
    return Likeness(period, stations, pd.DataFrame(rows, columns=["group", "stations", "correlation"]))


def _departures(samples: Samples, days: float) -> pd.DataFrame:
    """Periods by stations: the log mean less the station's own annual cycle."""
    period = np.floor((samples.middle - MONDAY) / DAY / days).astype(int)
    means = pd.Series(samples.observed).groupby([period, samples.station]).mean().unstack()
    logs = np.log(means.where(means > 0)).rename(columns=str)
    logs = logs.loc[:, (logs.count() >= 2 * FEWEST_SHARED) & (logs.nunique() > 1)]
    cycle = np.column_stack([np.ones(len(logs)), annual_waves(logs.index.to_numpy() * days)])
    values = logs.to_numpy(copy=True)
    for own in values.T:
        known = ~np.isnan(own)
        own -= cycle @ np.linalg.lstsq(cycle[known], own[known])[0]
    return pd.DataFrame(values, logs.index, list(logs.columns))


def _correlations(ranks: pd.DataFrame, fewest: int) -> tuple[np.ndarray, np.ndarray]:
    """Between stations, with NaN on the diagonal; and the periods that each pair shares."""
    present = ranks.notna().to_numpy(float)
    correlations = ranks.corr(min_periods=fewest).to_numpy(copy=True)
    np.fill_diagonal(correlations, np.nan)
    return correlations, present.T @ present


def _grouped(ranks: pd.DataFrame) -> list[np.ndarray]:
    from scipy.cluster.hierarchy import fcluster, linkage

    pairs = _correlations(ranks, FEWEST_SHARED)[0][np.triu_indices(ranks.shape[1], 1)]
    if np.isnan(pairs).all():
        return []
    # Stations that ran in different years are neither alike nor unlike.
    tree = linkage(1 - np.nan_to_num(pairs, nan=np.nanmedian(pairs)).clip(max=1), "average")
    labels = fcluster(tree, 1 - GROUPED_FROM, "distance")
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def _confirmed(groups: list[np.ndarray], ranks: pd.DataFrame) -> list[tuple[np.ndarray, float]]:
    correlations, shared = _correlations(ranks, FEWEST_SHARED)
    kept = []
    for members in groups:
        members = members[~np.isnan(correlations[np.ix_(members, members)]).all(axis=1)]
        within = np.triu(~np.isnan(correlations[np.ix_(members, members)]))
        if within.any():
            r = float(correlations[np.ix_(members, members)][within].mean())
            periods = shared[np.ix_(members, members)][within].sum()
            if r >= CONFIRMED_FROM and r * np.sqrt(periods) >= CONFIRMING_Z:
                kept.append((members, r))
    return sorted(kept, key=lambda group: (-len(group[0]), -group[1]))
