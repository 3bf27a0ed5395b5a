"""Tables that keep a part of the time in their header, or the station in a row: each as an ordinary one."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.names import plain, shortlist, split_unit
from bapfate.data.quantities import named, recognise
from bapfate.data.reading.dates import DATE, month_number
from bapfate.data.reading.layout import Table, distinct_names, is_number
from bapfate.data.reading.roles import STATION_WORD, station_column
from bapfate.data.reading.rows import SUMMARY
from bapfate.data.reading.time_columns import calendar_part
from bapfate.data.settings import DataSettings

_NUMBERED = re.compile(r"(\D{0,8}?)(\d\d?)(?::?00){0,2}(?: ?[-–] ?\d\d?:00)?(\D{0,2})")
_STATION_LABEL = re.compile(rf"(?i){STATION_WORD}( ?(name|code|id))?\s*[:=]\s*")


def without_matrix(table: Table) -> Table:
    """A row for each day with a column for each hour, or likewise days of months, or months of years."""
    if len(table.cells.columns) < 13 or not (found := _matrix(table)):
        return table
    unit_of_time, values, flags = found
    spread = {*values.values(), *flags.values()}
    kept = [name for name in table.cells if name not in spread]
    summaries = [name for name in kept if SUMMARY.search(name) and not calendar_part(table, name)]
    cells = table.cells.drop(columns=summaries)
    # UK-AIR begins provisional rows with ##.
    first = cells.columns[0]
    cells = cells.assign(**{first: cells[first].str.replace(r"^##(\d)", r"\1", regex=True)})
    name, unit = _subject(table)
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
        notes=(*table.notes, f"The column for each {unit_of_time} was read as one series."),
    )


def with_block_names(table: Table, time_columns: Sequence[str], settings: DataSettings) -> Table:
    """Stations, or substances, that follow one another under a row with the name of each."""
    dates = table.cells[time_columns[0]]
    numbers = table.cells.index.to_numpy()
    codes, distinct = pd.factorize(dates)
    dated = np.asarray(distinct.str.strip().str.fullmatch(rf"{DATE.pattern}|\d+(?:\.\d+)?"))[codes]
    rows = np.unique(numbers[dated])
    starts = np.flatnonzero(np.r_[True, np.diff(rows) > 1])
    if not 1 < len(starts) <= len(rows) / 2:
        return table
    above = [_labels_between(table, rows[start - 1] if start else -1, rows[start]) for start in starts]
    # Empty rows and subtotals begin no block.
    starts, above = starts[[bool(labels) for labels in above]], list(filter(None, above))
    choices = zip(*(labels[::-1] for labels in above), strict=False)
    labels = next((labels for labels in choices if len(set(labels)) > 1), None)
    if labels is None or starts[0] != 0:
        return table
    cells = table.cells[dated]
    block = np.searchsorted(rows[starts], cells.index, "right") - 1
    times = cells[list(time_columns)]
    comes_again = times.duplicated().to_numpy() & ~times.assign(**{"": block}).duplicated().to_numpy()
    if all(map(named, labels)):
        header = "parameter"
    elif station_column(table, list(cells), settings) is None and (
        comes_again.sum() > len(starts) or all(map(_STATION_LABEL.match, labels))
    ):
        header = "station"
    else:
        return table
    names = np.array([_STATION_LABEL.sub("", label) for label in labels])
    labelled = pd.Series("", table.cells.index, dtype="str")
    labelled[dated] = names[block]
    # The rows with the names have done their work. Other rows without a date are still to be judged.
    is_label = table.cells.apply(lambda column: column.str.strip() != "").sum(axis=1).le(2) & ~dated
    is_label &= dates.str.strip().ne("") | ~table.cells.map(is_number).any(axis=1)
    cells = table.cells.assign(**{distinct_names([*cells, header])[-1]: labelled})[~is_label]
    note = f"The blocks of rows are taken as {header}s: {shortlist(dict.fromkeys(names), 5)}."
    return replace(table, cells=cells, notes=(*table.notes, note))


def _matrix(table: Table) -> tuple[str, Mapping[int, str], Mapping[int, str]] | None:
    """The unit of time that the header counts, and by its number the columns of values and of their flags."""
    series: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for name in table.cells:
        if found := _NUMBERED.fullmatch(name):
            series[found[1], found[3]].setdefault(int(found[2]), name)
        elif month := month_number(name):
            series["month", "names"][month] = name
    parts = {calendar_part(table, name) for name in table.cells}
    has_days = "day" in parts or any(table.mostly(name, DATE) for name in table.cells)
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


def _subject(table: Table) -> tuple[str, str | None]:
    """What a matrix holds, and in which unit, as its titles or its file's name say."""
    titles = [row for number, row in table.sheet.head.items() if number < table.cells.index[0]][:-1]
    texts = [re.sub("</?su[bp]>", "", cell) for row in titles[::-1] for cell in row if cell]
    for text in (*texts, table.sheet.title, table.sheet.name):
        if recognise(text):
            return split_unit(text)
    return "value", next(filter(None, (split_unit(text)[1] for text in texts)), None)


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


def _labels_between(table: Table, after: int, before: int) -> list[str]:
    """The text of each row between two others that holds no more than a label and a name."""
    header = set(table.cells)
    rows = table.sheet.cells.loc[after + 1 : before - 1].to_numpy().tolist()
    filled = ([cell.strip() for cell in row if cell.strip()] for row in rows)
    return [
        ": ".join(cell.rstrip(":") for cell in cells)
        for cells in filled
        if 0 < len(cells) <= 2 and not set(cells) <= header and not SUMMARY.match(cells[0])
    ]
