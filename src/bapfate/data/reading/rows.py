"""Which rows of a table are samples, and rows that show it to be more than one table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

from bapfate.data.names import counted, known_unit, shortlist
from bapfate.data.quantities import named
from bapfate.data.reading.dates import DATE, refuse_cell
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import APART, NUMBER, Table, is_number
from bapfate.errors import require

SUMMARY = re.compile(
    r"(?i)\b((sub)?totals?|sum(a|me)?|means?|average|median|min(imum)?|max(imum)?|count|sd|std|annual|year|rok|jahr"
    r"|średnia|razem|\w*mittel(wert)?|prosek|srednja|ukupno)\b"
)
_BLANK = re.compile(
    r"(?i)((field|lab|laboratory|filter|travel|trip|method)[ _-]?)?blanks?[ _-]?\d*"
    r"|(feld)?blind(wert|probe)|ślepa( próba)?|próba ślepa|slepa proba"
)


def are_dated(cells: pd.Series, any_format: bool) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    texts = distinct.str.strip()
    # The full pattern is slow to set up, and most cells need no more than this one.
    dated = np.array(
        texts.str.fullmatch(r".*\d.*" if any_format else r"\d+(\.\d+)?|\d+[-./]\d\d?[-./]\d+([T ].*)?")
    )
    dated[~dated] = [DATE.fullmatch(text) is not None for text in texts[~dated].tolist()]
    return dated[codes]


def dated_rows(table: Table, column: str, dated: np.ndarray) -> Table:
    """Without empty rows, footers, subtotals and repeated headers. Values without a date are refused."""
    stamps = table.cells[column]
    others = table.cells[~dated & ~table.cells.index.duplicated()]
    others = others[others.apply(lambda cells: cells.str.strip() != "").any(axis=1)]
    first, last = (table.cells.index[dated].min(), table.cells.index[dated].max()) if dated.any() else (0, 0)
    for (number, stamp), row in zip(others[column].items(), others.to_numpy().tolist(), strict=True):
        filled = [cell.strip() for cell in row if cell.strip()]
        require(
            not (first < number < last and _is_new_header(table.sheet, number, filled)),
            f"{table.place}, row {number}: a second table begins, with other names or units. {APART}",
        )
        is_remark = SUMMARY.search(filled[0]) or filled[0].startswith("#")
        # "Sept. 2021" with a slip of the pen is a last row, and no footer.
        is_footer = number > last and not re.match(r"\d|[^\W\d]+\W+\d{4}$", stamp.strip())
        if any(map(is_number, filled)) and not is_remark and not is_footer:
            problem = "is not a date, but the row holds values. Correct or delete the row."
            refuse_cell(stamps, stamps.index == number, table.place, problem)
    note = f"Left out {counted(len(others), 'row')} without a date: {shortlist(others.index.astype(str), 5)}."
    return replace(table, cells=table.cells[dated], notes=table.notes + (note,) * bool(len(others)))


def without_blanks(table: Table) -> Table:
    """A laboratory lists its blank filters among the samples, but no air went through them."""
    blank = np.zeros(len(table.cells), bool)
    for name, cells in table.cells.items():
        if all(map(is_number, table.glimpse[str(name)][:1] or [""])) or table.mostly(str(name), DATE):
            continue
        if words := [word for word in cells.unique().tolist() if _BLANK.fullmatch(word.strip())]:
            blank |= cells.isin(words).to_numpy()
    if blank.all() or not blank.any():
        return table
    rows = shortlist(table.cells.index[blank].astype(str), 5)
    note = f"Left out {counted(blank.sum(), 'row')} marked as blank filters: {rows}."
    return replace(table, cells=table.cells[~blank]).noting(note)


def refuse_shifted_rows(table: Table) -> None:
    """A separator too many, such as a decimal comma, moves the rest of a row under the wrong names."""
    beyond = list(takewhile(lambda name: table.headers.get(name) == "", reversed(table.cells.columns)))
    if beyond and not table.sheet.typed:
        spilt = table.cells[beyond[-1]].str.fullmatch(NUMBER.pattern).to_numpy()
        require(
            not spilt.any(),
            f"{table.place}, row {table.cells.index[np.argmax(spilt)]}: has more cells than the header. "
            "Correct the row, or give every column a name.",
        )


def refuse_table_beside(table: Table, column: str, spared: Sequence[str]) -> None:
    """A second table to the right has its own dates, and its rows need not line up with the first's."""
    names, dates = list(table.cells), table.cells[column]
    for before, name in pairwise(names[names.index(column) :]):
        is_apart = table.headers.get(before) == "" and not table.glimpse[before]
        if (is_apart or table.headers.get(name) == column) and table.mostly(name, DATE):
            differs = ((table.cells[name] != dates) & (table.cells[name] != "")).to_numpy()
            if differs.any() and name not in spared:
                remedy = f"{APART} If they are one table, list the column in data.exclude."
                refuse_cell(table.cells[name], differs, table.place, f"is not this row's date. {remedy}")


def _is_new_header(sheet: Sheet, number: int, filled: Sequence[str]) -> bool:
    """A header that comes again is harmless only if it says the same."""
    if len(filled) < 2 or any(map(is_number, filled)):
        return False
    row = sheet.cells.loc[number].str.strip().tolist()
    is_repeated = any(row == earlier for above, earlier in sheet.head.items() if above < number)
    return not is_repeated and any(named(cell) or known_unit(cell) for cell in filled)
