"""From time stamps to the period that each row covers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bapfate.data.clocks import on_clock, standard_time
from bapfate.data.names import plain, split_unit
from bapfate.data.reading.dates import DATE_ONLY, SECOND, Stamps
from bapfate.data.reading.layout import Table
from bapfate.data.reading.values import MISSING
from bapfate.data.samples import DAY
from bapfate.data.settings import DataSettings

_LENGTH_NAME = re.compile(
    "((sampl(e|ing)|exposure|averaging)?duration|(sampling|exposure|averaging)(time|period)|exposure|aggtype"
    "|(time)?resolution|czas(usredniania|poboru|ekspozycji)|(probenahme|mess)?dauer)(?P<unit>days|d|hours|h|min)?"
)
_HOURS = {"min(utes?)?": 1 / 60, "h|hrs?|hours?|hourly|g": 1, "d|days?|daily": 24, "w|weeks?|weekly": 168}


@dataclass(frozen=True)
class Periods:
    start: np.ndarray
    end: np.ndarray
    zone: tzinfo | None
    notes: tuple[str, ...]


def periods_of(
    stamps: Sequence[Stamps], station: np.ndarray, zone: tzinfo | None, settings: DataSettings
) -> Periods:
    """`station` holds a code for each row. `zone` is the one that the file states, if any."""
    if len(stamps) == 1 and stamps[0].lengths is not None:
        return _kind_by_kind(stamps[0], station, zone, settings)
    if len(stamps) == 1:
        stamps = [_on_the_hour(stamps[0])]
    whole_days = all(_at_midnight(edge.times) for edge in stamps)
    local = ZoneInfo(settings.timezone) if settings.timezone else None
    notes: list[str] = []
    if whole_days:
        times, zone = [edge.times for edge in stamps], local or zone
    else:
        times, zone = _on_standard_time(stamps, station, zone, local, notes)
    if len(times) == 2:
        is_instant = (stamps[1].has_clock and not whole_days) or _spans(stamps)
        start, end = times[0], _exclusive_end(times[0], times[1], is_instant, notes)
    elif stamps[0].are_months and settings.duration is None:
        start, end = times[0], (times[0].astype("datetime64[M]") + 1).astype("datetime64[s]")
    else:
        ending = stamps[0].hour_ending if settings.stamp is None else settings.stamp == "end"
        start, end = _around(
            times[0], station, ending, whole_days and not stamps[0].hour_ending, settings, notes
        )
    return Periods(start, end, zone, tuple(notes))


def stated_duration(settings: DataSettings) -> np.timedelta64 | None:
    if settings.duration is None:
        return None
    return pd.Timedelta(settings.duration).to_timedelta64().astype("timedelta64[s]")


def stated_lengths(table: Table, settings: DataSettings) -> pd.Series | None:
    """From a column such as "Sample duration" or "Exposure (days)", written as `data.duration` is."""
    for name in table.cells:
        stem, unit = split_unit(name)
        if found := _LENGTH_NAME.fullmatch(plain(stem)):
            unit = unit or table.units.get(name) or found["unit"] or ""
            lengths = {cell: _length_in(cell, unit) for cell in table.cells[name].unique().tolist()}
            kinds = set(lengths.values())
            if any(kinds) and None not in kinds and (settings.duration is None or len(kinds) > 1):
                return table.cells[name].map(lengths)
    return None


def _length_in(cell: str, unit: str) -> str | None:
    """Empty if the cell does not say, and None if it speaks of something else, such as the night."""
    if MISSING.fullmatch(cell := cell.strip().lower()):
        return ""
    written = re.fullmatch(r"(\d+(?:[.,]\d+)?)?[ -]*([a-z]*)", cell)
    each = [hours for words, hours in _HOURS.items() if written and re.fullmatch(words, written[2] or unit)]
    if not (written and each):
        return None
    hours = each[0] * float((written[1] or "1").replace(",", "."))
    if 20 <= hours < 24_000:
        return f"{round(hours / 24)}D"
    # A bare number of hours within a day is how long the pump ran, and says nothing of when.
    return f"{round(hours * 60)}min" if written[2] and 0.01 < hours < 20 else ""


def _kind_by_kind(
    stamps: Stamps, station: np.ndarray, zone: tzinfo | None, settings: DataSettings
) -> Periods:
    """Daily values may stand among hours, told by a length of their own or by having no time of day."""
    start, end, kinds = stamps.times.copy(), stamps.times.copy(), []
    for length in np.unique(np.asarray(stamps.lengths)).tolist():
        rows = stamps.lengths == length
        own = replace(stamps.take(rows), lengths=None)
        if length == DATE_ONLY or (length.endswith("D") and _at_midnight(own.times)):
            own = replace(own, has_clock=False, hour_ending=False)
        duration = settings.duration if length in ("", DATE_ONLY) else length
        kinds.append(periods_of([own], station[rows], zone, replace(settings, duration=duration)))
        start[rows], end[rows] = kinds[-1].start, kinds[-1].end
    notes = tuple(dict.fromkeys(note for kind in kinds for note in kind.notes))
    return Periods(start, end, kinds[0].zone, notes)


def _on_the_hour(stamps: Stamps) -> Stamps:
    """23:59:59 closes its day, and 00:59 its hour."""
    seconds = stamps.times.astype("int64") % 86_400
    is_last_minute = seconds >= 86_340
    if is_last_minute.any() and (is_last_minute | (seconds == 0)).all():
        # Among midnights it may be the next one, which a spreadsheet has missed by a hair.
        readings = (stamps.times - seconds * SECOND, stamps.times + -seconds % 86_400 * SECOND)
        return replace(stamps, times=max(readings, key=lambda days: len(np.unique(days))), has_clock=False)
    if (seconds % 3600 >= 3540).all():
        return replace(stamps, times=stamps.times + -seconds % 3600 * SECOND, hour_ending=True)
    return stamps


def _spans(stamps: Sequence[Stamps]) -> bool:
    """Whether ends at midnight are written as instants and lie after their starts."""
    return stamps[1].has_clock and bool((stamps[1].times > stamps[0].times).all())


def _at_midnight(times: np.ndarray) -> bool:
    return not (times.astype("int64") % 86_400).any()


def _on_standard_time(
    stamps: Sequence[Stamps], station: np.ndarray, zone: tzinfo | None, local: tzinfo | None, notes: list[str]
) -> tuple[list[np.ndarray], tzinfo | None]:
    """A clock without summer time, on which no hour is skipped or comes twice."""
    east, written = stamps[0].east, zone or local
    if east is not None:
        universal = [edge.universal for edge in stamps]
        clock = standard_time(local, universal[0][0]) if local else timezone(timedelta(seconds=east.min()))
    elif written is not None:
        repeated = pd.DataFrame({"station": station, "time": stamps[0].times}).duplicated().to_numpy()
        universal = [on_clock(edge.times, written, UTC, repeated) for edge in stamps]
        clock = standard_time(local or written, universal[0][0])
    else:
        return [edge.times for edge in stamps], None
    times = [on_clock(edge, UTC, clock) for edge in universal]
    if (times[0] != stamps[0].times).any():
        notes.append(f"Times were moved to {clock}, all year round.")
    return times, clock


def _exclusive_end(start: np.ndarray, end: np.ndarray, is_instant: bool, notes: list[str]) -> np.ndarray:
    if is_instant:
        seconds = end.astype("int64")
        # 23:59 and 00:59:59 mean the full hour.
        end = end + np.where(seconds % 3600 >= 3540, -seconds % 3600, 0) * SECOND * (
            (seconds % 3600 >= 3540).mean() > 0.5
        )
        return np.maximum(end, start + SECOND)
    touching, adjoining = np.isin(end, start).mean(), np.isin(end + DAY, start).mean()
    if (end == start).any():
        inclusive = True
    elif max(touching, adjoining) > 0.5:
        inclusive = adjoining > touching
    else:
        inclusive = np.median((end - start) / DAY) not in (1, 7, 14, 28)
    notes.append(f"End dates are taken as {'the last day of' if inclusive else 'the day after'} each sample.")
    return end + DAY * int(inclusive)


def _around(
    times: np.ndarray,
    station: np.ndarray,
    ending: bool,
    are_dates: bool,
    settings: DataSettings,
    notes: list[str],
) -> tuple[np.ndarray, np.ndarray]:
    """Periods for single stamps. None reaches past its neighbour."""
    order = np.lexsort((times, station))
    steps = np.diff(times[order])
    # The time to the next row of the same station; zero where there is none.
    steps[np.diff(station[order]) != 0] = 0
    spacing = steps[steps > np.timedelta64(0)]
    if settings.duration is None and are_dates and (months := _calendar_periods(times, spacing)):
        return months
    length = _length(spacing, are_dates, settings, notes)
    ending = ending and (not are_dates or settings.duration is not None)
    room = np.full(len(times), length)
    room[order[1:] if ending else order[:-1]] = np.where(
        steps > np.timedelta64(0), np.minimum(steps, length), length
    )
    if not ending:
        return times, times + room
    notes.append("Time stamps mark the end of each period.")
    end = times + DAY * int(are_dates)
    return end - room, end


def _calendar_periods(times: np.ndarray, spacing: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Months or years, if every date is a month's first, fifteenth or last day."""
    months = times.astype("datetime64[M]")
    day = (times - months) // DAY + 1
    if not len(spacing) or not ((day == 1).all() or (day == 15).all() or (times + DAY == months + 1).all()):
        return None
    unit = times.astype("datetime64[Y]") if spacing.min() >= 365 * DAY else months
    return unit.astype("datetime64[s]"), (unit + 1).astype("datetime64[s]")


def _length(spacing: np.ndarray, are_dates: bool, settings: DataSettings, notes: list[str]) -> np.timedelta64:
    usual = np.sort(spacing)[(len(spacing) - 1) // 2] if len(spacing) else DAY
    if (duration := stated_duration(settings)) is not None:
        # A table of days stays one, also before a gap. Only its sparse results last longer.
        return min(duration, usual) if len(spacing) and usual <= DAY else duration
    if not are_dates and usual < np.timedelta64(20, "h"):
        return usual
    if usual >= 7 * DAY:
        notes.append(
            f"Rows are {usual / DAY:.0f} days apart, and each is taken to last a day; "
            "if not, set data.duration."
        )
    return DAY.astype("timedelta64[s]")
