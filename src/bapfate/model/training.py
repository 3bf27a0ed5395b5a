"""The rows that a fit learns from: its own, and those that other stations lend."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.model.terms import Design, FeatureRole
from bapfate.stats.splits import EPISODE_DAYS
from bapfate.stats.subsample import spread_rows

MOST_LENT_ROWS = 4000
"""This bounds the cost. A record with as many rows of its own borrows none."""
FEWEST_LENT_ROWS = 20
"""Of one station, whose level they must fix."""


class Lent(NamedTuple):
    features: np.ndarray
    relative: np.ndarray
    """The target over its station's mean."""
    station: np.ndarray


@dataclass(frozen=True, eq=False)
class Training:
    features: np.ndarray
    observed: np.ndarray
    roles: list[FeatureRole]
    scale: float
    """The target's mean."""
    lent: Lent | None = None

    @classmethod
    def of(cls, samples: Samples, design: Design) -> Self:
        scale = float(np.maximum(samples.observed, 0).mean()) or 1e-12
        lent = _lent(samples, design) if design.uses_neighbours else None
        return cls(design.features_of(samples), samples.observed, design.feature_roles, scale, lent)

    @property
    def relative(self) -> np.ndarray:
        """What a log link learns. Slightly negative readings are noise around zero, which it cannot reach."""
        return np.maximum(self.observed, 0) / self.scale

    def thinned(self, most: int) -> Self:
        rows = spread_rows(len(self.observed), most)
        return replace(self, features=self.features[rows], observed=self.observed[rows])


def can_borrow(samples: Samples) -> bool:
    return samples.neighbours is not None and len(samples) < MOST_LENT_ROWS


def _lent(samples: Samples, design: Design) -> Lent | None:
    """Stations share their smog, so only the times of these samples are lent: what is held out stays so."""
    others = samples.neighbours
    if others is None:
        return None
    rows = np.flatnonzero(_is_within(others, samples))
    rows = rows[spread_rows(len(rows), MOST_LENT_ROWS)]
    level = pd.Series(np.maximum(others.observed[rows], 0)).groupby(others.station.codes[rows])
    means = level.transform("mean").to_numpy()
    usable = (level.transform("size").to_numpy() >= FEWEST_LENT_ROWS) & (means > 0)
    if not usable.any():
        return None
    others = others.take(rows[usable])
    others = replace(
        others, values=others.values.reindex(columns=samples.values.columns), columns=samples.columns
    )
    return Lent(
        design.features_of(others), np.maximum(others.observed, 0) / means[usable], others.station.codes
    )


def _is_within(others: Samples, samples: Samples) -> np.ndarray:
    """Those that begin and end less than half an episode from one of the samples, and are not far longer."""
    reach = np.timedelta64(round(EPISODE_DAYS / 2 * 24), "h")
    order = np.argsort(samples.start, kind="stable")
    starts, ends = samples.start[order] - reach, np.maximum.accumulate(samples.end[order]) + reach

    def is_near(times: np.ndarray) -> np.ndarray:
        before = np.searchsorted(starts, times, side="right") - 1
        return (before >= 0) & (times <= ends[before])

    longest = max(2 * EPISODE_DAYS, samples.days.max())
    return is_near(others.start) & is_near(others.middle) & is_near(others.end) & (others.days <= longest)
