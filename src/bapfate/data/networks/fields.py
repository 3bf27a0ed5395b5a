"""Weather services write codes for names, tenths for units, and numbers such as -1 or 990 for remarks."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from io import StringIO

import numpy as np
import pandas as pd

from bapfate.data.quantities import named
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import NoTableError, Table
from bapfate.data.samples import Column


@dataclass(frozen=True)
class Field:
    quantity: str
    unit: str | None
    """After the conversion: (number - zero) * scale."""
    scale: float = 1
    zero: float = 0
    codes: Mapping[float, float] = field(default_factory=dict)
    """Numbers, as written, that stand for another or for none."""


TRACE = {-1.0: 0.0}
"""Too little to measure."""
NO_DIRECTION = {0.0: np.nan, 990.0: np.nan}
"""Calm and variable winds, where north is 360."""
SKY_HIDDEN = {-1.0: np.nan, 9.0: np.nan}


def with_fields(table: Table, fields: Mapping[str, Field], unread: Mapping[str, str]) -> Table:
    """Columns keep their names. Any that the documentation does not know are left to the general reader."""
    if not (fields or unread):
        return table
    left_out = {
        name: reason
        for reason, words in unread.items()
        for name in table.cells
        if re.fullmatch(words, name, re.I) and not _is_wanted(name.removesuffix(" flag"), fields)
    }
    converted, declared = {}, {}
    for name in table.cells:
        known = next((known for words, known in fields.items() if re.fullmatch(words, name, re.I)), None)
        if known and name not in table.units:
            converted[name] = _converted(table.cells[name], known)
            declared[name] = Column(name, known.unit, "weather", known.quantity)
    cells = table.cells.assign(**converted).drop(columns=list(left_out))
    left_out = {name.removesuffix(" flag"): reason for name, reason in left_out.items()}
    return replace(table, cells=cells, declared=declared, left_out={**table.left_out, **left_out})


def _is_wanted(name: str, fields: Mapping[str, Field]) -> bool:
    """A documented column, or a pollutant that somebody added. Shorter names are the service's codes."""
    is_added = len(name) > 2 and (quantity := named(name)) and quantity.kind == "pollutant"
    return bool(is_added) or any(re.fullmatch(words, name, re.I) for words in fields)


def _converted(cells: pd.Series, known: Field) -> pd.Series:
    """Still text, so that the reader can name a cell that is no number."""
    if known == Field(known.quantity, known.unit):
        return cells
    codes, distinct = pd.factorize(cells)
    text = pd.Series(distinct).str.strip()
    written = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
    values = ((written.replace(known.codes) - known.zero) * known.scale).round(4)
    text = text.mask(written.notna(), values.astype("str").fillna(""))
    return text.take(codes).set_axis(cells.index)


def cells_of(sheet: Sheet, text: str, names: list[str], separator: str, skipped: int = 0) -> pd.DataFrame:
    """For text whose titles would mislead the search for a separator. The rows follow `skipped` lines."""
    try:
        cells = pd.read_csv(
            StringIO(re.sub(r"(?m),[ \r]*$", "", text) if separator == "," else text),
            sep=separator,
            names=names,
            index_col=False,
            skiprows=skipped,
            dtype="str",
            na_filter=False,
            quoting=csv.QUOTE_NONE,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except ValueError as error:
        raise NoTableError(
            f"{sheet.place}: {str(error).rpartition(': ')[2].strip()}. Download it again."
        ) from error
    return cells.set_axis(cells.index + skipped + 1)
