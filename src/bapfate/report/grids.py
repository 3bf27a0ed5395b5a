"""Tables as the text that a page shows, with the order in which each column sorts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bapfate.report.blocks import Block, Details, Grid, GridColumn, Page, Table
from bapfate.report.wording import MISSING, number

LEADING_NUMBER = re.compile(r"^[<>≤≥\s]*([+−-]?\d[\d,]*\.?\d*)")
LEADING_DATE = re.compile(r"^(\d{1,2} [A-Z][a-z]{2} \d{4}|\d{4}-\d\d-\d\d)")


def with_grids(page: Page) -> Page:
    sections = [replace(section, blocks=_in_blocks(section.blocks), appendix=()) for section in page.sections]
    return replace(page, sections=sections)


def _in_blocks(blocks: Sequence[Block]) -> list[Block]:
    return [_converted(block) for block in blocks]


def _converted(block: Block) -> Block:
    if isinstance(block, Details):
        return replace(block, blocks=_in_blocks(block.blocks))
    if not isinstance(block, Table):
        return block
    shown = block.frame.head(block.max_rows)
    columns = [_column(str(name), values, block.formats.get(name)) for name, values in shown.items()]
    return Grid(columns, len(block.frame), block.caption, block.sortable, block.filterable, block.file)


def _column(name: str, values: pd.Series, format_cell: Callable[[Any], str] | None) -> GridColumn:
    texts = [MISSING if pd.isna(value) else (format_cell or _text)(value) for value in values]
    order = _order(values, texts)
    ranks = [] if order is None else order.rank(method="dense").fillna(0).astype(int).tolist()
    return GridColumn(name, pd.api.types.is_any_real_numeric_dtype(values), texts, ranks)


def _order(values: pd.Series, texts: list[str]) -> pd.Series | None:
    """Cells such as "87% (80–92%)" or "3 Jan 2004 to 9 May 2005" sort by the value that they begin with."""
    if pd.api.types.is_any_real_numeric_dtype(values) or pd.api.types.is_datetime64_any_dtype(values):
        return values
    words = pd.Series(texts, dtype=str)
    words = words.where(~words.isin([MISSING, ""]))
    if (dates := words.str.extract(LEADING_DATE)[0]).count() == words.count():
        return pd.to_datetime(dates, format="mixed")
    if (numbers := words.str.extract(LEADING_NUMBER)[0]).count() == words.count():
        return numbers.str.replace("−", "-").str.replace(",", "").astype(float)
    return None


def _text(value: object) -> str:
    match value:
        case bool() | np.bool_():
            return "yes" if value else "no"
        case int() | np.integer():
            return f"{value:,}" if abs(int(value)) > 9999 else str(value)  # years take no comma
        case float() | np.floating():
            return number(float(value))
        case pd.Timestamp():
            return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return str(value)
