"""Stations that a measure did not touch, as the yardstick for those that it did."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.stats.seasonal_fit import Design
from bapfate.stats.timeline import days_of

NEAR_DAYS = 15
"""Where no control ran with a sample, those within so many days stand in."""


def against_controls(treated: Sequence[Design], controls: Sequence[Design]) -> list[Design]:
    """Each sample relative to how high the controls were at that time, for the season.

    The controls are not adjusted for the weather: that is most of what they share with the others.
    """
    if not controls:
        return []
    by_day = pd.concat(map(_daily, controls)).groupby(level=0).sum()
    totals = np.vstack([[0, 0], by_day[["observed", "seasonal"]].cumsum()])

    def relative(first: np.ndarray, end: np.ndarray) -> np.ndarray:
        observed, seasonal = (
            totals[by_day.index.searchsorted(end)] - totals[by_day.index.searchsorted(first)]
        ).T
        return np.divide(observed, seasonal, out=np.zeros(len(first)), where=seasonal > 0)

    found = []
    for design in treated:
        line = design.timeline
        own, near = (relative(line.first - days, line.first + line.days + days) for days in (0, NEAR_DAYS))
        factor = np.where(own > 0, own, near)
        observed = line.observed / np.where(factor > 0, factor, np.nan)
        # Dividing by the factor and weighing by it is the same as an offset in the regression.
        found.append(replace(design, timeline=replace(line, observed=observed), weights=factor))
    return found


def _daily(control: Design) -> pd.DataFrame:
    """Over the control's own mean, so that a dirty one has no more say than a clean one."""
    line = control.timeline
    seasonal = control.without_conditions().fit(np.zeros(len(line.days)), edges=np.empty(0)).expected()[0]
    period, day = days_of(line.first[line.sampled], line.days[line.sampled])
    table = pd.DataFrame({"observed": line.observed, "seasonal": seasonal})[line.sampled]
    return table.iloc[period].set_axis(day) / line.mean(seasonal, line.sampled)
