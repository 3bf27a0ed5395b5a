"""Tables whose values stand for periods of different lengths, such as daily filters among hours."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.names import counted
from bapfate.data.parts import Part
from bapfate.data.reading.durations import stated_duration
from bapfate.data.samples import DAY
from bapfate.data.settings import DataSettings

_CLASS_EDGES = (0.03, 0.1, 0.8, 1.6, 20, 45, 200)
"""In days: they part minutes, hours, several hours, days, weeks, months, seasons and years."""
_SPARSE = 0.7
"""Filters are changed a day or two early at times, so results that are this share of a duration apart do."""


def apart_by_duration(part: Part, settings: DataSettings) -> Iterator[tuple[Part, np.ndarray | slice]]:
    """Parts with their rows' positions. If rows of different lengths cover one time, each column is a part.

    A column that has values in both keeps the length of `data.duration`, or else the one that gives
    more days of their own: an annual mean counts as one.
    """
    lengths = part.end - part.start
    classes = np.digitize(part.days, _CLASS_EDGES) if lengths.max() >= 2 * lengths.min() else None
    if classes is None or not _covered(part, classes, np.arange(len(part)), np.unique(classes)[::-1]).any():
        yield part, slice(None)
        return
    wanted = stated_duration(settings)
    for name in part.columns:
        rows = np.flatnonzero(part.values[name].notna())
        time = np.bincount(classes[rows], np.minimum(part.days[rows], 1), len(_CLASS_EDGES) + 1)
        # A day's mean is often given with some of its hours missing.
        time = time * 0.75 ** np.cumsum(time > 0)
        if wanted is not None:
            time[np.digitize(wanted / DAY, _CLASS_EDGES)] = np.inf
        covered = _covered(part, classes, rows, np.argsort(-time, kind="stable"))
        own = part.only([name]).take(rows[~covered])
        if covered.any():
            other = _spelt(np.median(part.days[rows[covered]]))
            own = own.noting(
                f"{name}: left out {counted(covered.sum(), 'row')} of {other} for times that rows of "
                f"{_spelt(own.usual_days)} cover too. data.duration={other} keeps those instead."
            )
        if len(rows):
            yield own, rows[~covered]


def stretched(part: Part, settings: DataSettings) -> list[Part]:
    """A result that is written once for `data.duration` lasts that long, over the rows that have none."""
    duration = stated_duration(settings)
    if duration is None or part.usual_days >= _SPARSE * duration / DAY:
        return [part]
    is_last_day = settings.stamp == "end"
    rows = pd.DataFrame({"station": part.station.codes, "time": part.end if is_last_day else part.start})
    edges = pd.Series(part.start if is_last_day else part.end).groupby(part.station.codes)
    table_edge = edges.transform("min" if is_last_day else "max")
    parts = []
    for name in part.columns:
        filled = part.values[name].notna().to_numpy()
        times = rows["time"][filled]
        neighbour = times.groupby(rows["station"]).shift(1 if is_last_day else -1)
        if (neighbour - times).abs().median() >= _SPARSE * duration:
            reach = (
                (neighbour.fillna(table_edge) - times).abs().clip(upper=duration).to_numpy("timedelta64[s]")
            )
            own = part.only([name]).take(filled)
            parts.append(
                replace(own, start=own.end - reach) if is_last_day else replace(own, end=own.start + reach)
            )
    dense = [name for name in part.columns if not any(name in own.columns for own in parts)]
    return [*parts, part.only(dense)] if dense else parts


def _covered(part: Part, classes: np.ndarray, rows: np.ndarray, preferred: np.ndarray) -> np.ndarray:
    """Marks the rows that share a stretch of time with one of a class that is preferred to theirs."""
    # Each station has a time line of its own, 500 years from the next.
    offset = part.station.codes[rows].astype("int64") * 2**34
    start, end = (edge[rows].astype("int64") + offset for edge in (part.start, part.end))
    # Filters that were changed a little late overlap too, so a row counts by the middle of the shorter one.
    middle = (start + end) // 2
    covered, kept = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    for own in (classes[rows] == each for each in preferred):
        starts, ends, middles = (np.sort(times[kept]) for times in (start, end, middle))
        is_within = np.searchsorted(starts, middle[own], "right") > np.searchsorted(
            ends, middle[own], "right"
        )
        covered[own] = is_within | (np.searchsorted(middles, end[own]) > np.searchsorted(middles, start[own]))
        kept |= own & ~covered
    return covered


def _spelt(days: float) -> str:
    """As `data.duration` is written."""
    if days >= 0.8:
        return f"{days:.0f}D"
    return f"{days * 24:.0f}h" if days * 24 > 0.99 else f"{days * 1440:.0f}min"
