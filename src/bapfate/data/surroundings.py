"""The periods that only another table has, such as the days between samples in a file of weather."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.data.averaging import average, overlaps
from bapfate.data.clocks import on_clock
from bapfate.data.joining import Link
from bapfate.data.parts import Part, in_order
from bapfate.data.samples import DAY

ABOUT_A_DAY = 1.5
MOST_ROWS = 2_000_000
"""Decades of weather at each station of a network would pass this, and are cut to the samples' years."""

Periods = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class _Grid:
    """Periods of one length, or calendar months."""

    origin: np.datetime64
    step: np.timedelta64 | None

    def around(self, times: np.ndarray) -> Periods:
        """Each period that holds one of these times, once."""
        if self.step is None:
            months = np.unique(times.astype("datetime64[M]"))
            return months.astype("datetime64[s]"), (months + 1).astype("datetime64[s]")
        start = self.origin + np.unique((times - self.origin) // self.step) * self.step
        return start, start + self.step


def with_all_periods(lead: Part, links: Sequence[Link]) -> Part:
    """With rows, empty in its own columns, for the times and stations that only the other tables have.

    Beside a table of days or hours, samples of several days are cut into days.
    """
    longest = ABOUT_A_DAY if lead.cadence == 1 else 1.2 * lead.usual_days
    finer = [link for link in links if link.table.usual_days <= longest]
    alike = [link for link in links if link.table.cadence == lead.cadence]
    if not finer and not alike:
        return lead
    grid = _grid(lead) if finer else None
    kept = lead.where(lead.days <= ABOUT_A_DAY) if finer and lead.cadence == 1 else lead
    periods: dict[str, list[Periods]] = {}
    for link in finer or alike[:1]:
        for station, own in _periods(lead, link, grid).items():
            periods.setdefault(station, []).append(own)
    if grid and len(kept) < len(lead):
        for station, rows in lead.rows_by_station.items():
            periods.setdefault(station, []).append(
                grid.around(_days_within(lead.start[rows], lead.end[rows]))
            )
    station, start, end = _distinct(periods, lead)
    length = (end - start) / DAY
    taken = overlaps(kept, station, start, end)
    is_new = taken.total(taken.days) < length / 2
    if not is_new.any():
        return lead
    windows = overlaps(lead, station[is_new], start[is_new], end[is_new])
    added = average(lead, windows, dict.fromkeys(lead.columns, length[is_new] / 2))
    return in_order([kept, added])


def _grid(lead: Part) -> _Grid:
    if lead.cadence > 1:
        return _Grid(lead.start[0], None)
    step = np.timedelta64(round(min(lead.cadence, 1) * 86_400), "s")
    # Filters that are changed at 09:00 are surrounded by days that begin at 09:00.
    offsets = np.sort(lead.start[:: len(lead) // 1000 + 1].astype("int64") % step.astype("int64"))
    return _Grid(np.datetime64(int(offsets[len(offsets) // 2]) * (lead.usual_days <= ABOUT_A_DAY), "s"), step)


def _periods(lead: Part, link: Link, grid: _Grid | None) -> dict[str, Periods]:
    """For each of the lead's stations, the periods in which the station that serves it has values."""
    table, found = link.table, {}
    has_values = table.values.notna().any(axis=1).to_numpy()
    middle = on_clock(table.middle, table.zone, lead.zone) if table.cadence < 1 else table.middle
    for source in set(link.serving.values()):
        rows = table.rows_by_station[source]
        rows = rows[has_values[rows]]
        found[source] = grid.around(middle[rows]) if grid else (table.start[rows], table.end[rows])
    return {station: found[source] for station, source in link.serving.items()}


def _days_within(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    counts = np.maximum(np.round((end - start) / DAY), 1).astype(int)
    days = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(start + np.minimum(end - start, DAY) // 2, counts) + days * DAY


def _distinct(periods: dict[str, list[Periods]], lead: Part) -> tuple[pd.Categorical, np.ndarray, np.ndarray]:
    starts, ends = [], []
    for own in periods.values():
        start, end = (np.concatenate(edges) for edges in zip(*own, strict=True))
        first = np.unique(start, return_index=True)[1]
        starts.append(start[first])
        ends.append(end[first])
    station = pd.Categorical(list(periods)).repeat([len(start) for start in starts])
    start, end = np.concatenate(starts), np.concatenate(ends)
    if len(start) <= MOST_ROWS:
        return station, start, end
    years, first, last = (times.astype("datetime64[Y]") for times in (start, lead.start[0], lead.start[-1]))
    within = (years >= first) & (years <= last)
    return station[within], start[within], end[within]
