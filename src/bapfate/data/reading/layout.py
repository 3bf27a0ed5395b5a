"""Finding the table on a sheet: its header, its units and its rows, among titles and footers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

import pandas as pd
import pyarrow as pa

from bapfate.data.names import counted, known_unit, plain, written_unit
from bapfate.data.quantities import named
from bapfate.data.reading.dates import DATE
from bapfate.data.reading.files import Sheet
from bapfate.data.samples import Column
from bapfate.data.settings import DataSettings
from bapfate.data.writing import as_typed
from bapfate.errors import InputError, require

NUMBER = re.compile(r"<?\s*[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
TIME_WORD = re.compile(
    r".*(date|time|datum|fecha).*|(data|czas|zeit)(poboru|pomiaru|od|do)?|start|begin|from|day|month|year|yr|rok"
    r"|jahr|monat|miesiac|godina|mesec|okres|zeitraum|датум"
    r"|yyyy(mm.*)?|aaaamm.*|period|年月日時?|日付|日時|日期|时间|дата"
)
LIMIT_WORD = r"lod|loq|mdl|dl|(method)?detectionlimit|limitof(detection|quantification)|reportinglimit"
SAMPLE_ROWS = 60
GOLDEN_RATIO = (1 + 5**0.5) / 2
APART = "Give each table a sheet or file of its own."


class NoTableError(InputError):
    """Nothing on the sheet is a table with times, which is fine if another sheet has one."""


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    cells: pd.DataFrame
    """Text under distinct names. The index is the row's number in the file."""
    units: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, str] = field(default_factory=dict)
    """Detection limits from a row of their own."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """The header as written, for columns that had to be renamed to tell them apart."""
    declared: Mapping[str, Column] = field(default_factory=dict)
    """What a network documents of a column, or of a long table's variable. Nothing is guessed of these."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The reason, for each column that was dropped before the table was made."""
    value: str | None = None
    """The column of values, in a table that was made long."""
    station: str | None = None
    coordinates: tuple[float, float] | None = None
    zone: tzinfo | None = None
    notes: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return self.sheet.place

    @cached_property
    def glimpse(self) -> dict[str, list[str]]:
        """The filled cells of each column, in some rows from all over the table."""
        count = len(self.cells)
        # Even steps could keep time with the table, and see only one of its stations or hours.
        spread = {int(step * GOLDEN_RATIO % 1 * count) for step in range(SAMPLE_ROWS)}
        rows = pa.array(range(count) if count <= SAMPLE_ROWS else sorted(spread), pa.int64())
        picked = {name: pa.array(cells).take(rows).to_pylist() for name, cells in self.cells.items()}
        return {name: list(filter(None, map(str.strip, cells))) for name, cells in picked.items()}

    def noting(self, note: str) -> "Table":
        return replace(self, notes=(*self.notes, note))

    def mostly(self, name: str, pattern: re.Pattern[str]) -> bool:
        cells = self.glimpse[name]
        return bool(cells) and sum(bool(pattern.fullmatch(cell)) for cell in cells) >= len(cells) / 2


def find_table(sheet: Sheet, settings: DataSettings) -> Table:
    if sheet.form == "table":
        number = 0
    elif settings.header_row:
        number = settings.header_row
        require(
            number in sheet.head, f"data.header_row: row {number} of {sheet.place} is empty or too far down."
        )
    else:
        sheet = _upright(sheet)
        number = _header_row(sheet)
        _refuse_table_above(sheet, number)
    return table_under(sheet, number)


def table_under(sheet: Sheet, number: int) -> Table:
    """The table whose header is this row, with the rows of units, limits and further names around it."""
    header = [as_typed(cell.removeprefix("# ")) for cell in sheet.head[number]]
    if _lacks_first_name(header, sheet.head.get(number + 1, header)):
        header = ["", *header[:-1]]
    above = _row_above(sheet, number)
    units = _units_in(above, header) if sum(map(bool, above)) > 2 else {}
    limits: dict[int, str] = {}
    last = number
    for below, row in ((below, row) for below, row in sheet.head.items() if below > number):
        if re.fullmatch(LIMIT_WORD, plain(next(filter(None, row)))):
            limits = {position: cell for position, cell in enumerate(row) if NUMBER.fullmatch(cell)}
        elif any(map(DATE.fullmatch, row)) or sum(map(is_number, row)) > len(_units_in(row, header)):
            break
        elif stated := _units_in(row, header):
            units = max(stated, units, key=len) if last > number else stated
        else:
            header = _completed(header, row, under=True)
        last = below
    if not units or units != _units_in(above, header):
        header = _completed(header, above, under=False)
    names = distinct_names(header)
    cells = sheet.cells.loc[last + 1 :].set_axis(names, axis=1)
    titles = sum(row < number for row in sheet.head)
    note = f"The header is row {number}; {counted(titles, 'row')} above it taken as titles."
    return Table(
        sheet,
        cells,
        units={names[position]: unit for position, unit in units.items()},
        limits={names[position]: limit for position, limit in limits.items()},
        headers={name: written for name, written in zip(names, header, strict=True) if name != written},
        notes=sheet.notes + (note,) * bool(titles),
    )


def side_by_side(table: Table) -> list[Table]:
    """A table for each station, if stations are named above repeated columns of the same quantities."""
    names = list(table.cells)
    last = table.cells.index[0] if len(table.cells) else 0
    for upper, lower in pairwise(row for number, row in table.sheet.head.items() if number < last):
        repeated = [name for name in lower if name and lower.count(name) > 1]
        if not any(map(named, repeated)) or any(map(named, upper)):
            continue
        stations = {i: station for i, station in enumerate(_spanned(upper)) if lower[i] in repeated}
        if not all(stations.values()) or len(set(stations.values())) < 2:
            continue
        tables = []
        for station in dict.fromkeys(stations.values()):
            kept = [i for i in range(len(names)) if stations.get(i, station) == station]
            new = distinct_names(lower[i] if i in stations else names[i] for i in kept)
            renamed = dict(zip((names[i] for i in kept), new, strict=True))
            units, limits = (
                {renamed[old]: fact for old, fact in facts.items() if old in renamed}
                for facts in (table.units, table.limits)
            )
            cells = table.cells[list(renamed)].rename(columns=renamed)
            tables.append(replace(table, cells=cells, units=units, limits=limits, station=station))
        return tables
    return [table]


def distinct_names(header: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, written in enumerate(header, 1):
        name = base = " ".join(written.splitlines()) or f"column {position}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)


def labelled(sheet: Sheet, label: str) -> str | None:
    """The value beside a label in the title rows, as in "Latitude,,56.47"."""
    for row in sheet.head.values():
        filled = list(filter(None, row))
        if len(filled) > 1 and plain(filled[0]) == plain(label):
            return filled[1]
    return None


def _refuse_table_above(sheet: Sheet, header: int) -> None:
    above = (row for number, row in sheet.head.items() if number < header)
    dated = sum(any(map(DATE.fullmatch, row)) and any(map(is_number, row)) for row in above)
    require(
        dated < 5,
        f"{sheet.place}, row {header}: a second table begins, under {dated} rows of another. {APART} "
        f"data.header_row={header} reads the lower one alone.",
    )


def _row_above(sheet: Sheet, header: int) -> list[str]:
    """Empty if it runs on past the table, as a sentence does that was cut at its spaces or commas."""
    nothing = [""] * sheet.cells.shape[1]
    if (above := sheet.head.get(header - 1)) is None:
        return nothing
    width = max(
        i for number, row in sheet.head.items() if number >= header for i, cell in enumerate(row) if cell
    )
    return nothing if any(above[width + 1 :]) else above


def _lacks_first_name(header: Sequence[str], row: Sequence[str]) -> bool:
    """R's write.table begins each row with its name, and leaves no cell for those in the header."""
    timed = [i for i, name in enumerate(header[:-1]) if TIME_WORD.fullmatch(plain(name))]
    dates = [i for i, cell in enumerate(row) if DATE.fullmatch(cell)]
    return (
        not header[-1] and bool(row[-1] and timed and dates) and dates[0] == timed[0] + 1 and all(header[:-1])
    )


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def _holds_values(row: Sequence[str]) -> bool:
    names_time = any(_names_time(cell) for cell in row if cell[:1].isalpha())
    return (not names_time and any(map(is_number, row))) or any(map(DATE.fullmatch, row))


@lru_cache(maxsize=1000)
def _names_time(cell: str) -> bool:
    return TIME_WORD.fullmatch(plain(cell)) is not None


def _header_row(sheet: Sheet) -> int:
    """The row most like a header, above the largest block of values."""
    head = sheet.head
    blocks = [
        list(rows) for is_block, rows in groupby(head, lambda row: _holds_values(head[row])) if is_block
    ]
    if not blocks:
        raise NoTableError(f"{sheet.place}: has no rows of values. Check the file, or set data.separator.")
    block = max(blocks[::-1], key=lambda rows: sum(len(head[row]) - head[row].count("") for row in rows))
    top = [head[row] for row in block[:20]]
    valued = {i for row in top for i, cell in enumerate(row) if is_number(cell) or DATE.fullmatch(cell)}

    def likeness(number: int) -> tuple[int, int]:
        names = {head[number][i] for i in valued if not known_unit(head[number][i])} - {""}
        timed = any(TIME_WORD.fullmatch(plain(name)) for name in names if len(name) < 40) and len(names) > 1
        return len(names) + sum(named(name) is not None for name in names) + len(valued) * timed, number

    candidates = [number for number in head if number < block[0] and not _holds_values(head[number])]
    if not candidates:
        raise NoTableError(f"{sheet.place}: has no header above its values. Add a row of column names.")
    best = max(candidates, key=likeness)
    # The header may be repeated further down.
    return next(number for number in candidates if head[number] == head[best])


def _upright(sheet: Sheet) -> Sheet:
    """Laboratories often give a column to each sample and a row to each compound."""
    rows = list(sheet.head.values())
    across = max((sum(bool(DATE.fullmatch(cell)) for cell in row) for row in rows[:10]), default=0)
    if across < 4 or sum(any(map(DATE.fullmatch, row)) for row in rows) >= min(across, len(rows) / 2 + 1):
        return sheet
    cells = sheet.cells.loc[[number for number, row in sheet.head.items() if sum(map(bool, row)) > 1]].T
    cells = cells.set_axis(range(1, len(cells) + 1)).set_axis(range(cells.shape[1]), axis=1)
    return replace(sheet, cells=cells, place=f"{sheet.place} (turned, so that columns count as rows)")


def _units_in(row: Sequence[str], header: Sequence[str]) -> dict[int, str]:
    units = {position: known_unit(cell) for position, cell in enumerate(row) if header[position]}
    # Beside "max", "min" is no minute.
    is_garbled = any(re.fullmatch(r"\S{1,3}g/m\S+", row[position]) for position in units)
    if not (is_garbled or any(units.values())) or "max" in map(plain, row):
        return {}
    return {position: unit for position in units if (unit := written_unit(row[position]))}


def _spanned(row: Sequence[str]) -> list[str]:
    """A name in an upper row spans the empty cells to its right."""
    return pd.Series(row).replace("", None).ffill().fillna("").tolist()


def _completed(header: Sequence[str], other: Sequence[str], under: bool) -> list[str]:
    """Where a name is missing or repeated, the header's second row tells the columns apart."""
    if sum(map(bool, other)) < 2 or any(map(is_number, other)):
        return list(header)
    upper, lower = (header, other) if under else (other, header)
    spanned = _spanned(upper)
    names = []
    for position, name in enumerate(header):
        shared = spanned.count(name) > 1 if under else header.count(name) > 1
        if name and not shared:
            names.append(name)
        else:
            names.append(
                f"{spanned[position]} {lower[position]}".strip() if lower[position] else upper[position]
            )
    return names
