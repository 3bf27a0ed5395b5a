"""Detection floors: results below the limit that were published as plain numbers.

Most laboratories write half the limit, which leaves a heap of values with a gap above it. The heap is a few
per cent wide where each result was divided by its own air volume. Others write the limit itself.
"""

import numpy as np

from bapfate.data.parts import Part
from bapfate.data.samples import Floor

LEAST_SHARE, FEWEST_RESULTS = 0.05, 5
HEAP, GAP = 1.25, 1.75
"""As multiples of the floor. At Wrocław, heaps reach 1.2 times their median, and results start at 2."""
SPIKE = 4
"""How much commoner than the next values the lowest must be. Rounding alone makes it up to about 3."""
LONGEST_POOL = 62
LOOKED_AT = 500


def with_floors(samples: Part, data: Part) -> Part:
    """The floors are sought in `data`, before any averaging, and each station's years are judged apart."""
    years, year = data.years()
    records = [
        (station, years[year[own[0]]], own[:: len(own) // LOOKED_AT + 1])
        for station, rows in data.rows_by_station.items()
        for own in np.split(rows, np.flatnonzero(np.diff(year[rows])) + 1)
    ]
    for name in data.of_kind("pollutant"):
        values = data.values[name].to_numpy()
        if name in data.censored:
            values = np.where(data.censored[name], np.nan, values)
        found = ((_floor(values[rows]), station, year) for station, year, rows in records)
        floors = tuple(Floor(*levels, station, year) for levels, station, year in found if levels)
        samples = samples.with_column(name, floors=floors)
    return samples


def _floor(series: np.ndarray) -> tuple[float, float] | None:
    """The usual value on the floor, and the highest."""
    series = series[~np.isnan(series)]
    if len(series) < 2 * FEWEST_RESULTS:
        return None
    ordered = np.sort(series)
    low = ordered[int(len(ordered) * LEAST_SHARE * 0.6)]
    near = ordered[(ordered >= low / HEAP) & (ordered <= low * 1.4)]
    if not len(near):
        return None
    level = near[len(near) // 2]
    heap, gap, beyond = np.diff(
        np.searchsorted(ordered, level * np.array([HEAP, GAP, 2 * GAP]), "right"), prepend=0
    )
    has_gap = gap <= heap / 5 and beyond >= max(3, 4 * gap)
    is_ragged = heap >= LEAST_SHARE * len(series) and ordered[0] < ordered[heap - 1]
    if has_gap and is_ragged and _results(series, ordered[heap - 1]) >= FEWEST_RESULTS:
        return float(level), float(ordered[heap - 1])
    counts = np.unique(ordered[ordered >= low], return_counts=True)[1]
    is_spike = len(counts) > 3 and counts[0] >= max(LEAST_SHARE * len(series), SPIKE * counts[1:4].mean())
    is_repeated = counts[0] >= FEWEST_RESULTS and (_results(series, low) >= 3 or counts[0] > LONGEST_POOL)
    return (float(low), float(low)) if is_spike and is_repeated else None


def _results(series: np.ndarray, highest: float) -> int:
    """How many are that low, if a pooled result counts once."""
    return int(((series <= highest) & (np.diff(series, prepend=np.inf) != 0)).sum())
