"""The target by wind direction and speed, for a polar plot."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples

SAMPLES_PER_CELL = 12
MAX_SPEED_CLASSES = 5
GRID = 60
FEWEST_NEAR = 5
"""Samples under the kernel; with fewer, one episode would draw a source."""
HIGH_QUANTILE = 0.75
"""As is usual for a conditional probability function."""


@dataclass(frozen=True, eq=False)
class Wind:
    direction: str
    speed: str | None
    """The columns' names."""
    cells: pd.DataFrame
    """direction (a sector's centre), width, speed_above, speed_up_to, samples, mean."""
    surface: pd.DataFrame
    """On a grid of where the wind comes from (east, north): the smoothed `mean` and `high_share`."""
    high: float
    """A value above this counts as high."""
    calms: int
    """Samples without wind, whose direction means nothing."""

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"wind_sectors": self.cells, **({"wind_surface": self.surface} if len(self.surface) else {})}


def by_wind(samples: Samples) -> Wind | None:
    """None unless some sample has a wind direction."""
    direction, speed = (_first(samples, quantity) for quantity in ("wind_direction", "wind_speed"))
    if direction is None:
        return None
    degrees = samples.values[direction].to_numpy()
    speeds = samples.values[speed].to_numpy() if speed else np.ones(len(samples))
    blowing = ~np.isnan(degrees) & (speeds > 0)
    if not blowing.any():
        return None
    width = _sector_width(degrees[blowing])
    classes = int(np.clip(blowing.sum() * width / 360 // SAMPLES_PER_CELL, 1, MAX_SPEED_CLASSES))
    tops = np.unique(np.quantile(speeds[blowing], np.arange(1, classes + 1) / classes, method="lower"))
    sums = (
        pd.DataFrame({"samples": 1, "days": samples.days, "weighted": samples.days * samples.observed})[
            blowing
        ]
        .groupby([(degrees[blowing] + width / 2) % 360 // width, np.searchsorted(tops, speeds[blowing])])
        .sum()
    )
    sector, ring = (sums.index.get_level_values(level).to_numpy() for level in (0, 1))
    cells = pd.DataFrame(
        {
            "direction": sector * width,
            "width": width,
            "speed_above": np.append(0, tops)[ring] if speed else np.nan,
            "speed_up_to": tops[ring] if speed else np.nan,
            "samples": sums["samples"].to_numpy(),
            "mean": (sums["weighted"] / sums["days"]).to_numpy(),
        }
    )
    high = float(np.quantile(samples.observed, HIGH_QUANTILE))
    surface = _surface(degrees[blowing], speeds[blowing], samples.observed[blowing], high)
    return Wind(direction, speed, cells, surface, high, calms=int(np.sum(speeds == 0)))


def _surface(degrees: np.ndarray, speeds: np.ndarray, observed: np.ndarray, high: float) -> pd.DataFrame:
    """Kernel regression on the wind's two components. Where samples are too few, it has no rows."""
    from scipy.ndimage import gaussian_filter

    east, north = speeds * np.sin(np.radians(degrees)), speeds * np.cos(np.radians(degrees))
    reach = 1.15 * np.quantile(speeds, 0.99)
    edges = np.linspace(-reach, reach, GRID + 1)
    # Scott's rule, but wide enough to bridge the gaps between readings on eight compass points.
    scott = np.sqrt((east.var() + north.var()) / 2) * len(speeds) ** (-1 / 6)
    width = max(scott, np.median(speeds) * np.radians(_sector_width(degrees)) / 2) / (edges[1] - edges[0])
    count, total, highs = (
        2
        * np.pi
        * width**2
        * gaussian_filter(
            np.histogram2d(east, north, [edges, edges], weights=each)[0], width, mode="constant"
        )
        for each in (np.ones(len(speeds)), observed, (observed > high).astype(float))
    )
    at_east, at_north = np.meshgrid(*[(edges[1:] + edges[:-1]) / 2] * 2, indexing="ij")
    known = (count >= FEWEST_NEAR) & (np.hypot(at_east, at_north) <= reach)
    return pd.DataFrame(
        {
            "east": at_east[known],
            "north": at_north[known],
            "samples": count[known],
            "mean": total[known] / count[known],
            "high_share": highs[known] / count[known],
        }
    )


def _first(samples: Samples, quantity: str) -> str | None:
    names = (name for name in samples.values if samples.columns[name].quantity == quantity)
    return next((name for name in names if samples.values[name].notna().any()), None)


def _sector_width(degrees: np.ndarray) -> float:
    """Sectors that fit the readings' own steps, so that none takes in more of them than its neighbour."""
    return next((step for step in (45.0, 22.5) if np.all(degrees % step == 0)), 30.0)
