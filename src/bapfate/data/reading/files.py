"""Files as grids of text cells. All that depends on the container is here."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from bapfate.data.names import find_name
from bapfate.data.reading.lines import (
    separator_of,
    single_spaced,
    split_line,
    usual_width,
    without_apostrophes,
)
from bapfate.data.settings import SEPARATORS, TABLE_SUFFIXES, DataSettings, listed
from bapfate.errors import InputError, require

MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 250_000_000
MAX_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 500_000_000
HEAD_ROWS = 300
CHUNK_BYTES = 1 << 22

ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp932", "gb18030", "cp949"),
)
UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, CalamineError, pa.ArrowException)


@dataclass(frozen=True, eq=False)
class Sheet:
    place: str
    """For messages: the file, and the sheet or member within it."""
    name: str
    cells: pd.DataFrame
    """Text, never null. The index is the row's number in the file."""
    form: str
    typed: bool = False
    """Numbers were stored as numbers, so a point in one is a decimal point."""
    text: str = ""
    """The file as it is, for a format whose header has no columns."""
    notes: tuple[str, ...] = ()
    title: str = ""
    """A workbook's name for the sheet."""

    @cached_property
    def head(self) -> dict[int, list[str]]:
        """The first rows that are not empty, by number."""
        top = self.cells.iloc[:HEAD_ROWS]
        rows = map(list, zip(*(map(str.strip, cells.tolist()) for _, cells in top.items()), strict=True))
        return {number: row for number, row in zip(top.index.tolist(), rows, strict=False) if any(row)}


def open_sheets(path: Path, settings: DataSettings) -> list[Sheet]:
    try:
        with path.open("rb") as stream:
            _require_size(path.name, size=path.stat().st_size)
            return list(_sheets_in(stream, PurePath(path.name), settings))
    except DAMAGE as error:
        raise InputError(f"{path}: cannot be read ({error}). Save it again as CSV or .xlsx.") from error


def frame_sheet(frame: pd.DataFrame, place: str = "the DataFrame", name: str = "table") -> Sheet:
    _require_size(place, *frame.shape)
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        pd.concat([pd.Series([str(header)]), column.astype("str").fillna("")], ignore_index=True)
        for header, column in frame.items()
    ]
    require(columns, f"{place}: has no columns.")
    return Sheet(place, name, pd.concat(columns, axis=1, ignore_index=True), "table", typed=True)


def _sheets_in(stream: IO[bytes], file: PurePath, settings: DataSettings) -> Iterator[Sheet]:
    suffix = file.suffix.lower()
    if suffix in UNPACKERS:
        yield from _sheets_in(UNPACKERS[suffix](stream), PurePath(file.stem), settings)
    else:
        yield from FORMATS.get(suffix, _text)(stream, file, settings)


def _archive(stream: IO[bytes], file: PurePath, settings: DataSettings) -> Iterator[Sheet]:
    with zipfile.ZipFile(stream) as archive:
        _require_size(file.name, size=sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            inner = PurePath(PurePath(member.filename).name)
            require(not member.flag_bits & 1, f"{file}: has a password. Unpack it first.")
            require(inner.suffix.lower() != ".zip", f"{file}: holds another archive. Unpack it first.")
            is_table = inner.suffix.lower() in ("", *TABLE_SUFFIXES) and not inner.name.startswith(".")
            if is_table and member.file_size:
                yield from _sheets_in(archive.open(member), inner, settings)


def _parquet(stream: IO[bytes], file: PurePath, settings: DataSettings) -> Iterator[Sheet]:
    from pyarrow.parquet import ParquetFile

    parquet = ParquetFile(stream)
    _require_size(file.name, parquet.metadata.num_rows, parquet.metadata.num_columns)
    yield frame_sheet(parquet.read().to_pandas(), file.name, file.stem)


def _workbook(stream: IO[bytes], file: PurePath, settings: DataSettings) -> Iterator[Sheet]:
    if zipfile.is_zipfile(stream):
        _require_workbook_size(zipfile.ZipFile(stream), file.name)
    stream.seek(0)
    workbook = CalamineWorkbook.from_filelike(stream)
    titles = workbook.sheet_names
    by_number = {str(number): title for number, title in enumerate(titles, 1) if str(number) not in titles}
    wanted = (by_number.get(word, word) for word in listed(settings.sheet))
    chosen = dict.fromkeys(find_name("data.sheet", word, titles, file.name, "sheet") for word in wanted)
    for title in chosen or titles:
        place = file.name if len(titles) == 1 else f"{file.name}, sheet {title}"
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=file.suffix.lower() != ".ods")
        _require_size(place, sheet.height, sheet.width)
        rows, notes = _rows_of(sheet)
        cells = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype="str")
        yield Sheet(place, file.stem, cells, "workbook", typed=True, notes=notes, title=title)


def _rows_of(sheet: CalamineSheet) -> tuple[list[list[str]], tuple[str, ...]]:
    """A cell that is merged down a column stands in each of its rows."""
    stored = sheet.to_python(skip_empty_area=False)
    rows = [[_cell_text(cell) for cell in row] for row in stored]
    has_numbers = False
    for (top, column), (bottom, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and top < len(rows) and column < len(rows[top]):
            has_numbers |= isinstance(stored[top][column], float)
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    note = "A value in merged cells stands for all of their rows, so it needs no data.duration."
    return rows, (note,) * has_numbers


def _require_workbook_size(workbook: zipfile.ZipFile, place: str) -> None:
    """Before anything is unpacked: one stray cell far down and to the right makes a sheet of billions."""
    require(
        sum(member.file_size for member in workbook.infolist()) <= MAX_WORKBOOK_BYTES,
        f"{place}: unpacks to more than the limit of {MAX_WORKBOOK_BYTES // 10**6} MB. Save it as CSV.",
    )
    for name in filter(lambda name: "worksheets/" in name, workbook.namelist()):
        if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', workbook.open(name).read(4096)):
            width = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
            require(
                width * int(corner[2]) <= MAX_CELLS,
                f"{place}: a sheet reaches to cell {(corner[1] + corner[2]).decode()}, past the limit of "
                f"{MAX_CELLS:,} cells. Delete the stray cells, or save it as CSV.",
            )


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, datetime):
        # A spreadsheet's times are fractions of a day, and drift by milliseconds.
        return (cell + timedelta(seconds=0.5)).isoformat(timespec="seconds")
    if isinstance(cell, timedelta):
        return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    return str(cell).removesuffix(".0")


def _text(stream: IO[bytes], file: PurePath, settings: DataSettings) -> Iterator[Sheet]:
    content = _bounded(stream, file.name)
    require(content and not content.isspace(), f"{file}: is empty.")
    encoding = settings.encoding or _encoding_of(content)
    require(encoding, f"{file}: is not text. Give CSV, TSV, Excel or Parquet, or set data.encoding.")
    try:
        text = content.decode(str(encoding)).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{file}: {error}. Set data.encoding, or save the file as UTF-8.") from error
    lines = text[: CHUNK_BYTES // 16].splitlines()[:HEAD_ROWS]
    separator = SEPARATORS.get(settings.separator or "", settings.separator) or separator_of(lines)
    form = f"{encoding} text, separated by {separator!r}"
    delimited = without_apostrophes(single_spaced(text, lines) if separator == " " else text, lines)
    width = usual_width(delimited[: CHUNK_BYTES // 16].splitlines()[:HEAD_ROWS], separator)[0]
    cells = _split(delimited, separator, width, file.name)
    is_guess = not (settings.encoding or text.isascii() or str(encoding).lower().startswith("utf"))
    guess = f"The encoding {encoding} is a guess. If names or units look garbled, set data.encoding."
    yield Sheet(file.name, file.stem, cells, form, text=text, notes=(guess,) * is_guess)


def _encoding_of(content: bytes) -> str | None:
    """Lines of plain ASCII fit every code page, and would drown the few that tell."""
    lines = [] if content.isascii() and 0 not in content else content.splitlines(keepends=True)
    telling = b"".join(line for line in lines if not line.isascii() or 0 in line)
    return chardet.detect(telling, include_encodings=ENCODINGS, prefer_superset=True)["encoding"]


def _bounded(stream: IO[bytes], place: str) -> bytes:
    """Stops as soon as a limit is passed, since a compressed file does not tell its size."""
    chunks, lines = [], 0
    while chunk := stream.read(CHUNK_BYTES):
        breaks = chunk.count(b"\n") or chunk.count(b"\r")
        require(breaks or len(chunk) < CHUNK_BYTES, f"{place}: has a line of over 4 MB, so is not a table.")
        chunks.append(chunk)
        lines += breaks
        _require_size(place, rows=lines - HEAD_ROWS, size=(len(chunks) - 1) * CHUNK_BYTES)
    return b"".join(chunks)


def _split(text: str, separator: str, width: int, place: str) -> pd.DataFrame:
    content = text.encode()
    lines = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
    _require_size(place, lines - HEAD_ROWS, width)
    ragged: dict[int, dict[int, str]] = {}

    def keep_ragged(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = dict(enumerate(split_line(row.text, separator)[: MAX_COLUMNS + 1]))
        return "skip"

    names = [str(position) for position in range(width)]
    grid = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2 * CHUNK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=keep_ragged,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    cells = pd.DataFrame({position: pd.array(column, "str") for position, column in enumerate(grid.columns)})
    cells.index += 1
    if ragged:
        cells.index = pd.RangeIndex(1, len(grid) + len(ragged) + 1).drop(list(ragged))
        _require_size(place, len(cells), max(map(len, ragged.values())))
        others = pd.DataFrame(list(ragged.values()), index=list(ragged), dtype="str")
        cells = pd.concat([cells, others]).fillna("").sort_index()
    if len(cells) < lines:
        swallowed = rf"\n(?:[^\n]*?{re.escape(separator)}){{{min(max(width - 1, 1), 50)}}}"
        rows = cells.index[cells.apply(lambda column: column.str.contains(swallowed)).any(axis=1)]
        require(
            rows.empty, f"{place}, row {rows.min()}: a quotation mark is never closed. Close or delete it."
        )
    return cells


def _require_size(place: str, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    for count, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
        (size, MAX_BYTES, "bytes"),
    ):
        require(
            count <= limit, f"{place}: has more than the limit of {limit:,} {noun}. Split or trim the file."
        )


FORMATS = {
    ".zip": _archive,
    ".parquet": _parquet,
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _workbook),
}
"""Readers by file suffix. Anything else is read as delimited text."""
