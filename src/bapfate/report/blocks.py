"""What a page is made of. All text is plain text: the template escapes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from bapfate.report.style import WIDTH


@dataclass(frozen=True)
class Paragraph:
    text: str
    aside: bool = False
    """Set small and grey, as for a hint on how to read something."""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    """Shown without its index, under its own column names."""
    caption: str = ""
    formats: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)
    """By column. Other numbers get three significant digits."""
    sortable: bool = False
    filterable: bool = False
    file: str | None = None
    """The file in the run's folder that holds the whole table."""
    max_rows: int = 200


@dataclass(frozen=True)
class GridColumn:
    name: str
    numeric: bool
    texts: list[str]
    ranks: list[int]
    """What the page's script sorts by. Empty for words, which sort as they read."""


@dataclass(frozen=True)
class Grid:
    """A `Table` as the page shows it: its first rows, as text."""

    columns: list[GridColumn]
    rows: int
    """Of the whole table."""
    caption: str
    sortable: bool
    filterable: bool
    file: str | None


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure, saved in each of the chosen formats beside NAME.csv."""

    name: str
    caption: str
    table: pd.DataFrame
    """The numbers that are drawn."""
    draw: Callable[[Figure, pd.DataFrame], None]
    """Draws the table on an empty figure, perhaps in another process. Bind labels with functools.partial."""
    height: float = 3.0
    width: float = WIDTH
    """Inches."""


@dataclass(frozen=True)
class Details:
    """Blocks folded away under one line."""

    summary: str
    blocks: Sequence["Block"]


Block = Paragraph | Heading | Bullets | Code | Table | Grid | Chart | Details


@dataclass(frozen=True)
class Finding:
    """One answer on the first screen, in a sentence or two."""

    question: str
    answer: str
    brief: str = ""
    """The same in a line, for the terminal."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    findings: Sequence[Finding] = ()
    limits: Sequence[str] = ()
    """Sentences for the first screen on what these data cannot tell."""
    methods: Sequence[str] = ()
    """Sentences for the methods paragraph, written from the settings that were used."""
    references: Sequence[str] = ()
    """The works that those sentences cite."""
    appendix: Sequence[Block] = ()
    """What a reviewer may ask for and a first reader can skip. It is folded away at the end of the page."""


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    sections: Sequence[Section]
    simulated: bool = False
    credit: Sequence[str] = ()

    @property
    def charts(self) -> list[Chart]:
        return [chart for section in self.sections for chart in charts_in(section.blocks)]


def unfolded(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks in reading order, with each `Details` replaced by what it holds."""
    for block in blocks:
        if isinstance(block, Details):
            yield from unfolded(block.blocks)
        else:
            yield block


def charts_in(blocks: Sequence[Block]) -> Iterator[Chart]:
    return (block for block in unfolded(blocks) if isinstance(block, Chart))
