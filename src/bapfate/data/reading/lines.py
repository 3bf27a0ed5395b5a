"""Lines of delimited text: what separates their cells, and columns that are only aligned."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from bapfate.data.settings import SEPARATORS

_IN_APOSTROPHES = re.compile(r"'(\d+[-./:]\d[-\d./: ]+)'")
_WORD = re.compile(r"\S+")


def separator_of(lines: Sequence[str]) -> str:
    """The first that divides most lines of the table."""
    later = _later(lines)
    return next((mark for mark in SEPARATORS.values() if usual_width(later, mark)[1] > len(later) / 2), ",")


def usual_width(lines: Sequence[str], separator: str) -> tuple[int, int]:
    """The commonest number of cells in a line, and how many lines have more than one."""
    widths = Counter(len(split_line(line, separator)) for line in lines if separator in line)
    del widths[1]
    return (widths.most_common(1)[0][0], widths.total()) if widths else (1, 0)


def split_line(line: str, separator: str) -> list[str]:
    if '"' in line:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=separator))
    return line.split(separator)


def single_spaced(text: str, top: Sequence[str]) -> str:
    """With one space between cells. In aligned columns, a cell that was left blank keeps its place."""
    spans = _aligned_spans(top)
    lines = []
    for line in text.splitlines():
        words = line.split()
        lines.append(" ".join(_in_columns(line, spans) or words if len(words) < len(spans) else words))
    return "\n".join(lines) + "\n"


def without_apostrophes(text: str, top: Sequence[str]) -> str:
    """Germany's UBA writes '13.03.2021', so that spreadsheets leave it alone."""
    return _IN_APOSTROPHES.sub(r"\1", text) if any(map(_IN_APOSTROPHES.search, top)) else text


def _later(lines: Sequence[str]) -> list[str]:
    """Titles come first."""
    filled = [line for line in lines if line.strip()]
    return filled[len(filled) // 3 :][-60:]


def _aligned_spans(lines: Sequence[str]) -> np.ndarray:
    """Where each column begins and ends, by the fullest lines of numbers. Empty if they do not line up."""
    rows = [
        [word.span() for word in _WORD.finditer(line)] for line in _later(lines) if re.match(r"\s*-?\d", line)
    ]
    width = max((len(row) for row in rows), default=0)
    full = np.array([row for row in rows if len(row) == width] or [[(0, 0)]])
    spans = np.c_[full[..., 0].min(axis=0), full[..., 1].max(axis=0)]
    # Single spaces line up too, as long as the numbers are equally long.
    gaps = spans[1:, 0] - spans[:-1, 1]
    return spans if (gaps > 0).all() and (gaps > 1).any() else spans[:0]


def _in_columns(line: str, spans: np.ndarray) -> list[str] | None:
    """None for a title, whose words do not keep to the columns."""
    cells: dict[int, str] = {}
    for word in _WORD.finditer(line):
        shared = np.minimum(spans[:, 1], word.end()) - np.maximum(spans[:, 0], word.start())
        if (column := int(np.argmax(shared))) in cells or shared[column] < 0:
            return None
        cells[column] = word[0]
    return [cells.get(column, '""') for column in range(max(cells, default=-1) + 1)]
