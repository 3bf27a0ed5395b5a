"""Stations, or substances, that follow one another on a sheet, each under a row with its name."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.names import shortlist
from bapfate.data.quantities import named
from bapfate.data.reading.headings import differ_in_kind, holds_checks
from bapfate.data.reading.layout import Table, distinct_names
from bapfate.data.reading.roles import STATION_WORD, station_column
from bapfate.data.reading.rows import SUMMARY
from bapfate.data.settings import DataSettings

_STATION_LABEL = re.compile(rf"(?i)#? ?{STATION_WORD}( ?(name|code|id))?\s*[:=]\s*")


def with_block_names(
    table: Table, dated: np.ndarray, time_columns: Sequence[str], settings: DataSettings
) -> tuple[Table, np.ndarray]:
    """The table with a column of those names in place of their rows, and which of its rows are dated."""
    labels = _labels(table, np.unique(table.cells.index[dated]))
    if len(set(labels.values())) < 2:
        return table, dated
    block = np.searchsorted(list(labels), table.cells.index, "right") - 1
    times = table.cells[list(time_columns)].assign(**{"": block})[dated].drop_duplicates()
    come_again = times.drop(columns="").duplicated().sum() > len(labels)
    headings = list(labels.values())
    if all(map(named, headings)):
        header = "parameter"
    elif any(map(holds_checks, headings)) or any(differ_in_kind(headings[0], other) for other in headings):
        header = "heading"
    elif come_again or all(map(_STATION_LABEL.match, headings)):
        header = "station"
    else:
        return table, dated
    if header == "station" and station_column(
        replace(table, cells=table.cells[dated]), list(table.cells), settings
    ):
        return table, dated
    names = np.array([_STATION_LABEL.sub("", label) for label in headings])
    column = pd.array(np.where(dated, names[block], ""), "str")
    cells = table.cells.assign(**{distinct_names([*table.cells, header])[-1]: column})
    kept = ~cells.index.isin(list(labels))
    note = f"The blocks' names were read as a column {header!r}: {shortlist(dict.fromkeys(names), 5)}."
    return replace(table, cells=cells[kept]).noting(note), dated[kept]


def _labels(table: Table, dated: np.ndarray) -> dict[int, str]:
    """The name above each block, by its row. Of several titles, the last that differs between them."""
    starts = np.flatnonzero(np.diff(dated, prepend=-2) > 1)
    if not 1 < len(starts) <= len(dated) / 2:
        return {}
    above = [_titles(table, dated[start - 1] + 1 if start else 0, dated[start] - 1) for start in starts]
    # Empty rows and subtotals begin no block.
    choices = list(map(dict, zip(*(titles[::-1] for titles in above if titles), strict=False))) * bool(
        above[0]
    )
    differing = [labels for labels in choices if len(set(labels.values())) > 1]
    called = [labels for labels in differing if all(map(_STATION_LABEL.match, labels.values()))]
    return next(iter(called or differing), {})


def _titles(table: Table, first: int, last: int) -> list[tuple[int, str]]:
    """The rows that hold a name, or a label and a name, with their numbers."""
    rows = table.sheet.cells.loc[first:last]
    filled = ([cell.strip() for cell in row if cell.strip()] for row in rows.to_numpy().tolist())
    return [
        (number, ": ".join(cell.rstrip(":") for cell in cells))
        for number, cells in zip(rows.index, filled, strict=True)
        if 0 < len(cells) <= 2 and not set(cells) <= set(table.cells) and not SUMMARY.match(cells[0])
    ]
