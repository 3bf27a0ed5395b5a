"""Which columns hold the time, and the stamps in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta, timezone, tzinfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bapfate.data.names import find_name, plain
from bapfate.data.quantities import named
from bapfate.data.reading.dates import (
    CLOCK,
    DATE,
    MONTH_ONLY,
    SECOND,
    Stamps,
    add_clock,
    parse_stamps,
    refuse_cell,
)
from bapfate.data.reading.layout import NUMBER, TIME_WORD, NoTableError, Table
from bapfate.data.samples import DAY
from bapfate.data.settings import DataSettings, listed
from bapfate.data.vocabulary import CONCENTRATION
from bapfate.errors import InputError

_START = re.compile(
    r".*(start|begin|anfang|poczat|rozpocz|pocet|debut|ini[cz]i).*|from.*|.*from|(date|time)on"
    r"|(dat(a|e|um)|fecha)?(od|von|van|dal|du|desde)"
)
_END = re.compile(
    r"(?!.*(calend|weekend)).*(end|stop|fin|koni?ec|konc[aeo]|retriev|zdjec|zakoncz|kraj|zavrs).*"
    r"|to(date|time)?|(date|time)(to|off)|off|.*bis|until|(dat(a|e|um)|fecha)?(do|tot|al|au|hasta)|.*eind.*"
)
_OTHER_TIME = re.compile(
    r".*(anal[yi]|receiv|report|extra[ck]t|change|updat|creat|result|eingang|bericht|przyjec|prijem"
    r"|inject|retention|weigh|sending|sent|ship|runtime|elapsed|max|gust|sunrise|sunset).*"
)
"""Times of something other than the sampling."""
_CLOCK_NAME = re.compile(
    r".*(time|hour).*|hr|hh(mm)?|godz(ina)?|czas|vreme|sat|(uhr)?zeit|stunde|hora|heure|ora|時刻?"
)
_HOUR_NAME = re.compile(
    r"(start|end)?(time|hour)(start|end(ing)?|utc|gmt|local)?|hr|hh(mm)?|godz(ina)?|sat|stunde|hora|heure|ora|uur|時"
)
CALENDAR = {
    "year": "year|yr|yyyy|yy|rok|godina|jahr|ano|any|anno|annee|jaar|год|年|년",
    "month": "month|mon?|mm|miesiac|mesec|monat|mes|mese|mois|maand|месяц|月",
    "day": "day|da|dy|dd|dzien|dan|tag|dia|giorno|jour|dag|день|日",
    "day_of_year": "doy|jday|dayofyear|julianday",
    "minute": "minutes?|mn|分",
}
_HIGHEST = {"month": 12, "day": 31, "minute": 59}
_RANGE = r"\s+(?:-|to|bis|do)\s+|\s*–\s*|(?<=[./]\d{4})-"


@dataclass(frozen=True)
class Edge:
    """The columns that make up one time: a date or its year, month and day, then perhaps a time of day."""

    date: tuple[str, ...]
    clock: tuple[str, ...] = ()


def find_edges(table: Table, settings: DataSettings) -> list[Edge]:
    """The start, and the end if there is one."""
    chosen = [
        find_name("data.time", name, table.cells.columns, table.place) for name in listed(settings.time)
    ]
    names = chosen or [name for name in table.cells if name not in table.declared]
    clocks = [name for name in names if _is_clock(table, name, bool(chosen))]
    calendar = {calendar_part(table, name): name for name in names[::-1]}
    dates = [name for name in names if name not in clocks and _is_date(table, name, settings, name in chosen)]
    if "year" in calendar and not any(table.mostly(name, DATE) for name in dates):
        date = tuple(calendar[part] for part in ("year", "month", "day") if part in calendar)
        if date == (calendar["year"],) and "day_of_year" in calendar:
            date += (calendar["day_of_year"],)
        if len(date) > 1 or not dates:
            minutes = [calendar["minute"]] if clocks and "minute" in calendar else []
            return [Edge(date, (*clocks[:1], *minutes))]
    dates = dates or [name for name in names if table.mostly(name, DATE)]
    if not dates:
        raise NoTableError(
            f"{table.place}: found no dates. Name their column with data.time, "
            "and set data.date_format if unusual."
        )
    if not chosen:
        if own := [name for name in dates if not _OTHER_TIME.fullmatch(plain(name))]:
            dates, clocks = own, [name for name in clocks if not _OTHER_TIME.fullmatch(plain(name))]
        # Beside whole dates, "12/2021" is a sample's number or only its month.
        dates = [name for name in dates if not table.mostly(name, MONTH_ONLY)] or dates
    are_edges = bool(chosen) or (len(dates) == 2 and _follow_on(table, dates, settings))
    return _paired(dates, [name for name in clocks if name not in dates], are_edges)


def _follow_on(table: Table, dates: Sequence[str], settings: DataSettings) -> bool:
    """Whatever its name, the second date is the end if the next sample mostly begins then, or a day later."""
    pairs = table.cells[list(dates)].head(1000).drop_duplicates()
    pairs = pairs[pairs.map(lambda cell: DATE.fullmatch(cell.strip()) is not None).all(axis=1)]
    try:
        both = parse_stamps(pairs.melt()["value"], table.place, settings.date_order, settings.date_format)
    except InputError:
        return False
    start, end = np.split(both.times.astype("datetime64[D]"), 2)
    starts = np.unique(start)
    following = starts[np.searchsorted(starts, start, "right").clip(max=len(starts) - 1)]
    # A day's lag could be the same time on another clock.
    return bool(np.mean((end > start + DAY) & ((following == end) | (following == end + DAY))) > 0.5)


def calendar_part(table: Table, name: str) -> str | None:
    """Told by the values too, since Mo is also molybdenum, and DD the wind's direction."""
    word = plain(name)
    part = next((part for part, words in CALENDAR.items() if re.fullmatch(words, word)), None)
    if part not in _HIGHEST or len(word) > 2:
        return part
    numbers = [cell.removesuffix(".0") for cell in table.glimpse[name] if NUMBER.fullmatch(cell)]
    strays = sum(not cell.isdecimal() or int(cell) > _HIGHEST[part] for cell in numbers)
    return None if strays > len(numbers) / 10 or table.units.get(name) in CONCENTRATION else part


def _is_clock(table: Table, name: str, chosen: bool) -> bool:
    word = plain(name)
    if _HOUR_NAME.fullmatch(word) and table.mostly(name, re.compile(r"\d{1,4}(\.0)?")):
        return True
    # "18.00.00" could be a date too; only the name tells.
    is_named = _CLOCK_NAME.fullmatch(word) or (
        (chosen or _START.fullmatch(word) or _END.fullmatch(word)) and not table.mostly(name, DATE)
    )
    # "5.75" under "sunshine hours" or "suspended dust" is a measurement.
    is_measured = named(name) or any(
        re.fullmatch(r"\d+\.[6-9]\d|(2[5-9]|[3-9]\d)\.\d\d", cell) for cell in table.glimpse[name]
    )
    return bool(is_named) and table.mostly(name, CLOCK) and not is_measured


def _is_date(table: Table, name: str, settings: DataSettings, chosen: bool) -> bool:
    if table.mostly(name, DATE):
        return True
    # Only its name tells "03.2021" from a number.
    if (chosen or TIME_WORD.fullmatch(plain(name))) and table.mostly(name, re.compile(r"\d\d?\.(19|20)\d\d")):
        return True
    if any(re.fullmatch(words, plain(name)) for words in CALENDAR.values()):
        return table.mostly(name, re.compile(r"\d{5,}"))
    is_named = chosen or TIME_WORD.fullmatch(plain(name)) or plain(name) == "end"
    if settings.date_format:
        return bool(is_named and table.glimpse[name])
    return bool(is_named) and table.mostly(name, NUMBER) and table.mostly(name, re.compile(r"\d{5,}(\.\d+)?"))


def _paired(dates: Sequence[str], clocks: Sequence[str], chosen: bool) -> list[Edge]:
    def is_end(name: str) -> bool:
        return _END.fullmatch(plain(name)) is not None

    def fitness(name: str) -> tuple[bool, ...]:
        word = plain(name)
        return not is_end(name), bool(_START.fullmatch(word)), bool(TIME_WORD.fullmatch(word))

    start = dates[0] if chosen else max(dates, key=fitness)
    end = next((name for name in dates if name != start and (chosen or is_end(name))), None)
    start_clock = tuple(name for name in clocks if not is_end(name))[:1]
    end_clock = tuple(filter(is_end, clocks))[:1]
    if end is None and not (start_clock and end_clock):
        return [Edge((start,), start_clock or end_clock)]
    return [Edge((start,), start_clock), Edge((end or start,), end_clock or start_clock)]


def with_every_year(table: Table, edge: Edge) -> Table:
    """People write the year once, or merge its cells, beside that year's months."""
    if len(edge.date) < 2 or not (table.cells[edge.date[0]] == "").any():
        return table
    years, months = (table.cells[name] for name in edge.date[:2])
    is_month = ("2000-" + months.str.strip()).str.fullmatch(DATE.pattern) | (
        "1." + months + ".2000"
    ).str.fullmatch(DATE.pattern)
    years = years.mask((years == "") & is_month, years.mask(years == "").ffill().fillna(""))
    return replace(table, cells=table.cells.assign(**{edge.date[0]: years}))


def read_stamps(table: Table, edges: Sequence[Edge], settings: DataSettings) -> list[Stamps]:
    if stamps := _from_whole_numbers(table, edges[0]):
        return [stamps]
    return _from_text(table, edges, settings)


def _from_whole_numbers(table: Table, edge: Edge) -> Stamps | None:
    """The quick way for columns of year, month, day and hour, if nothing in them needs a second look."""
    if len(edge.date) != 3 or len(edge.clock) != 1 or _END.fullmatch(plain(edge.clock[0])):
        return None
    try:
        year, month, day, hour = (
            np.asarray(pc.cast(pa.array(table.cells[name]), pa.int32())) for name in (*edge.date, *edge.clock)
        )
    except pa.ArrowInvalid:
        return None
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    in_range = (year >= 1800) & (year < 2200) & (month >= 1) & (month <= 12) & (hour >= 0) & (hour < 24)
    if not (in_range & (day >= 1) & (days < months + 1)).all():
        return None
    return Stamps(days + hour * 3600 * SECOND, has_clock=True)


def _from_text(table: Table, edges: Sequence[Edge], settings: DataSettings) -> list[Stamps]:
    dates = [_joined(table, edge.date, "-") for edge in edges]
    clocks = [_joined(table, edge.clock, ":") if edge.clock else None for edge in edges]
    # A period may stand in one cell: "1.1.2020 - 7.1.2020", "00:00 - 01:00".
    if len(edges) == 1 and clocks[0] is not None and _are_ranges(clocks[0]):
        dates, clocks = dates * 2, list(_halves(clocks[0], r"\s*[-–]\s*"))
    elif len(edges) == 1 and re.search(_RANGE, dates[0].iloc[0].strip()):
        dates, clocks = _halves(dates[0], _RANGE), clocks * 2
    order = "ymd" if len(edges[0].date) > 1 else settings.date_order
    form = (
        "%Y-%j" if re.fullmatch(CALENDAR["day_of_year"], plain(edges[0].date[-1])) else settings.date_format
    )
    # Both columns together settle the order of day and month.
    both = parse_stamps(pd.concat(dates).rename(dates[0].name), table.place, order, form)
    days = [both.take(rows) for rows in np.split(np.arange(len(both.times)), len(dates))]
    stamps = [
        day if clock is None else add_clock(day, clock, table.place)
        for day, clock in zip(days, clocks, strict=True)
    ]
    if len(stamps) == 2:
        start, end = stamps
        if dates[0].equals(dates[1]) and clocks[1] is not None:
            stamps[1] = end = replace(
                end, times=np.where(end.times <= start.times, end.times + DAY, end.times)
            )
        if (backwards := end.universal < start.universal).any():
            refuse_cell(dates[1], backwards, table.place, "is before the row's start. Correct it.")
    elif _END.fullmatch(plain((edges[0].clock or edges[0].date)[0])):
        stamps[0] = replace(stamps[0], hour_ending=stamps[0].has_clock)
    return stamps


def _joined(table: Table, names: Sequence[str], mark: str) -> pd.Series:
    if len(names) == 1:
        return table.cells[names[0]]
    first, *rest = (table.cells[name].str.strip().str.removesuffix(".0") for name in names)
    for cells in rest:
        first = first + mark + (cells.str.zfill(2) if mark == ":" else cells)
    return first.rename(", ".join(names))


def _are_ranges(clocks: pd.Series) -> bool:
    """Unlike an offset from UTC, the end of a range keeps changing."""
    found = re.fullmatch(r"[\d:]+( ?)[-–] ?[\d:]+", clocks.iloc[0])
    return found is not None and (bool(found[1]) or clocks.str[-5:].nunique() > 2)


def _halves(cells: pd.Series, between: str) -> list[pd.Series]:
    halves = cells.str.strip().str.split(between, n=1, regex=True)
    return [halves.str[position].astype("str") for position in (0, -1)]


def stated_zone(table: Table, edges: Sequence[Edge]) -> tzinfo | None:
    """From the network, or from a header such as "time (UTC)"."""
    header = " ".join((*edges[0].date, *edges[0].clock))
    found = re.search(r"(?i)(?:utc|gmt) ?([+-](?:1[0-4]|0?\d))?", header)
    return table.zone or (timezone(timedelta(hours=int(found[1] or 0))) if found else None)
