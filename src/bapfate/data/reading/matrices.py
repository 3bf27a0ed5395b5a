"""Tables of one substance with a column for each hour, day, month or station, made into long ones."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bapfate.data.names import plain, split_unit
from bapfate.data.quantities import describe_column, recognise
from bapfate.data.reading.dates import DATE, month_number
from bapfate.data.reading.layout import NUMBER, Table, distinct_names
from bapfate.data.reading.roles import VALUE, Roles
from bapfate.data.reading.rows import SUMMARY
from bapfate.data.reading.time_columns import calendar_part

_NUMBERED = re.compile(r"(\D{0,8}?)(\d\d?)(?::?00){0,2}(?: ?[-–] ?\d\d?:00)?(\D{0,2})")
FEWEST_CLOCKS = 4
"""Synoptic stations observe at least every six hours."""


def without_matrix(table: Table) -> Table:
    """A row for each day with a column for each hour, or likewise days of months, or months of years."""
    if len(table.cells.columns) <= FEWEST_CLOCKS or not (found := _matrix(table)):
        return table
    unit_of_time, values, flags = found
    spread = {*values.values(), *flags.values()}
    kept = [name for name in table.cells if name not in spread]
    times = [name for name in kept if calendar_part(table, name) or table.mostly(name, DATE)]
    summaries = [name for name in kept if SUMMARY.search(name) and name not in times]
    cells = table.cells.drop(columns=summaries)
    # UK-AIR begins provisional rows with ##.
    first = cells.columns[0]
    cells = cells.assign(**{first: cells[first].str.replace(r"^##(\d)", r"\1", regex=True)})
    titles = _titles(table)
    name, unit = split_unit(next(filter(recognise, [*titles, table.sheet.name]), "value"))
    unit = unit or next(filter(None, (split_unit(title)[1] for title in titles)), None)
    *_, time, name, flag = distinct_names([*kept, unit_of_time, name, f"{name} validity"])
    layers = [
        cells.drop(columns=list(spread)).assign(
            **{time: str(number), name: cells[column]}, **({flag: cells[flags[number]]} if flags else {})
        )
        for number, column in values.items()
    ]
    long = pd.concat(layers).sort_index(kind="stable")
    if unit_of_time == "day":
        long = long[_are_days(table, long, time)]
    return replace(
        table,
        cells=long,
        value=name,
        units={name: unit} if (unit := unit or table.units.get(next(iter(values.values())))) else {},
        left_out={**table.left_out, **dict.fromkeys(summaries, "a summary of the row")},
        notes=(*table.notes, f"The columns for {unit_of_time}s were read as one series."),
    )


def with_stations_down(table: Table, roles: Roles) -> Table | None:
    """Under a title that names the substance, columns that name none are stations."""
    stations = [name for name in roles.measured if table.mostly(name, NUMBER)]
    if len(stations) < 2 or roles.station or roles.variables or roles.asked_for or roles.companions:
        return None
    title = next(filter(recognise, _titles(table)), None)
    if title is None or table.station or table.declared or not all(map(_may_be_station, stations)):
        return None
    # A legend explains a column, and names no substance for them all.
    if any(re.search(rf"(?<!\w){re.escape(own)} *[:=]", title) for own in stations):
        return None
    name, unit = split_unit(title)
    if len(units := {table.units.get(station, unit) for station in stations}) > 1:
        return None
    rest = table.cells.drop(columns=stations)
    *_, station, name = distinct_names([*rest, "station", name])
    layers = [rest.assign(**{station: own, name: table.cells[own]}) for own in stations]
    long = replace(table, cells=pd.concat(layers).sort_index(kind="stable"), value=name)
    note = f"The columns are taken as stations, with {name}. If they are not, name one in data.target."
    return replace(long, units=dict(zip([name], filter(None, units), strict=False))).noting(note)


def _may_be_station(name: str) -> bool:
    is_value = any(re.search(words, plain(name)) for words in VALUE) or split_unit(name)[1]
    return not (is_value or SUMMARY.search(name)) and describe_column(name).kind == "other"


def _matrix(table: Table) -> tuple[str, Mapping[Any, str], Mapping[Any, str]] | None:
    """The unit of time that the header counts, and by its number the columns of values and of their flags."""
    series: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for name in table.cells:
        if found := _NUMBERED.fullmatch(name):
            series[found[1], found[3]].setdefault(int(found[2]), name)
        elif month := month_number(name):
            series["month", "names"][month] = name
    parts = {calendar_part(table, name) for name in table.cells}
    has_days = "day" in parts or any(table.mostly(name, DATE) for name in table.cells)
    clocks = [name for name in table.cells if re.fullmatch(r"\d\d?:\d\d(:00)?", name)]
    if has_days and len(clocks) >= FEWEST_CLOCKS:
        # Midnight at the end of a row closes the day.
        last = "24:00" if re.fullmatch("[0:]+", clocks[-1]) else clocks[-1]
        return "time", dict(zip([*clocks[:-1], last], clocks, strict=True)), {}
    for (before, after), columns in series.items():
        numbers, word = sorted(columns), plain(before + after)
        if numbers == list(range(1, 32)) and word in ("", "d", "day", "dia", "value", "日"):
            unit = "day" if "day" not in parts and ("month" in parts or has_days) else None
        elif (
            len(numbers) == 24 and numbers[-1] <= 24 and re.fullmatch(r"h|hr|hour|hora|h?e|uhr|[時时]|", word)
        ):
            unit = "hour" if has_days else None
        else:
            is_year = numbers == list(range(1, 13)) and word in ("", "m", "monthnames", "月")
            unit = "month" if is_year and "year" in parts and not has_days and "month" not in parts else None
        if unit:
            return unit, columns, next((own for key, own in series.items() if _flag(key, own, columns)), {})
    return None


def _flag(affixes: tuple[str, str], own: Mapping[int, str], values: Mapping[int, str]) -> bool:
    """Spain's networks follow each H01 with a V01, which is V if the value is valid and N if not."""
    return own.keys() == values.keys() and plain("".join(affixes)) in ("v", "f", "flag")


def _titles(table: Table) -> list[str]:
    """The text above the table, the nearest first, and then the sheet's name."""
    above = [row for number, row in table.sheet.head.items() if number < table.cells.index[0]]
    cells = (cell for row in above[::-1] for cell in row if cell and cell not in table.cells)
    return [*(re.sub("</?su[bp]>", "", cell) for cell in cells), table.sheet.title]


def _are_days(table: Table, long: pd.DataFrame, day: str) -> np.ndarray:
    """False for 30 February and the like, which every row of such a matrix has a cell for."""
    calendar = {calendar_part(table, name): name for name in table.cells}
    if not {"year", "month"} <= calendar.keys():
        return np.ones(len(long), bool)
    year = pd.to_numeric(long[calendar["year"]], errors="coerce")
    month = long[calendar["month"]].map(lambda cell: month_number(cell) or cell)
    firsts = pd.to_datetime(
        {"year": year, "month": pd.to_numeric(month, errors="coerce"), "day": 1}, errors="coerce"
    )
    return ~(long[day].astype(int).to_numpy() > firsts.dt.days_in_month.to_numpy())
