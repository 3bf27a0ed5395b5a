"""Tables as files. A spreadsheet opens the CSV safely."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bapfate.errors import require

# Spreadsheets run a cell that starts like this, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@\t\r]")
CHUNK_ROWS = 100_000
PACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SEPARATORS = {".csv": ",", ".txt": ",", ".tsv": "\t"}


def require_ending(path: Path) -> None:
    require(
        _table_ending(path) in SEPARATORS or path.suffix.lower() == ".parquet",
        f"{path}: cannot write a table under this ending. Name a .csv (which Excel opens), .tsv or .parquet "
        "file; add .gz to the first two to pack them.",
    )


def write_table(table: pd.DataFrame, path: Path) -> None:
    """In the form that the name's ending says."""
    require_ending(path)
    if path.suffix.lower() == ".parquet":
        table.to_parquet(path, index=False)
    else:
        write_csv(table, path, SEPARATORS[_table_ending(path)])


def _table_ending(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in PACKERS else path).suffix.lower()


def write_csv(table: pd.DataFrame, path: Path, separator: str = ",") -> None:
    """Write without the index, with ISO 8601 times, and with text that stays text."""
    with PACKERS.get(Path(path).suffix.lower(), open)(path, "wt", encoding="utf-8", newline="") as file:
        file.write(separator.join(_field(str(name)) for name in table.columns) + "\n")
        for first in range(0, len(table) if table.shape[1] else 0, CHUNK_ROWS):
            fields = [_fields(column) for _, column in table.iloc[first : first + CHUNK_ROWS].items()]
            lines = pc.binary_join_element_wise(*fields, separator, null_handling="replace").to_pylist()
            file.writelines((line or '""') + "\n" for line in lines)


def as_typed(cell: str) -> str:
    """Text without the apostrophe that `write_csv` put before it."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _fields(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pc.cast(pa.array(column, from_pandas=True), pa.string())
    if column.dtype == object:
        return pa.array([None if _is_missing(cell) else _field(cell) for cell in column], pa.string())
    codes, distinct = pd.factorize(column)
    texts = distinct.strftime("%Y-%m-%dT%H:%M:%S") if column.dtype.kind == "M" else map(_field, distinct)
    return pa.array(list(texts), pa.string()).take(pa.array(codes, mask=codes < 0))


def _is_missing(cell: object) -> bool:
    return pd.api.types.is_scalar(cell) and pd.isna(cell)


def _field(cell: object) -> str:
    text = f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else str(cell)
    return '"{}"'.format(text.replace('"', '""')) if re.search(r'[",;\t\r\n]', text) else text
