"""The one look of all figures."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from bapfate.report import fonts
from bapfate.stats.subsample import spread_rows

WIDTH = 7.2
"""Inches: a journal's two columns."""
COLUMN_WIDTH = 3.5
FONT_SIZE = 8.0
COLUMN_FONT_SIZE = 6.0
"""Points. Journals ask for no less than 5 to 7."""

# Okabe and Ito's colours, which readers with any common colour blindness tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = PALETTE[:6]
COLD, WARM = BLUE, ORANGE
INK, GREY, PALE = "#1f2933", "#7b8794", "#e4e7eb"
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"

MAX_POINTS = 3000
MOST_ROWS = 30
"""Of a chart that names each one."""


@cache
def rc_params(font: str = fonts.USUAL, size: float = FONT_SIZE) -> dict[Any, Any]:
    return {
        "font.family": ["sans-serif", *fonts.fallbacks()],
        "font.sans-serif": [font],
        "font.size": size,
        "text.parse_math": False,  # a column named $x_$ is not a formula
        "text.color": INK,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "axes.titlelocation": "left",
        "axes.titley": 1.0,  # a fixed place saves measuring each panel on every draw
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": PALE,
        "grid.linewidth": 0.6,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "legend.frameon": False,
        "legend.fontsize": 0.94 * size,
        "image.cmap": SEQUENTIAL,
        "svg.fonttype": "none",  # text stays editable
        "pdf.fonttype": 42,  # journals refuse Matplotlib's Type 3 fonts
        "ps.fonttype": 42,
        "svg.hashsalt": "bapfate",
        **{
            f"{axis}tick.{key}": value
            for axis in "xy"
            for key, value in {
                "color": GREY,
                "labelcolor": INK,
                "labelsize": 0.94 * size,
                "major.size": 2.5,
                "major.width": 0.6,
            }.items()
        },
    }


def is_wide(figure: Figure) -> bool:
    return figure.get_figwidth() > (WIDTH + COLUMN_WIDTH) / 2


def panels(figure: Figure, count: int, columns: int = 3, **shared: Any) -> list[Axes]:
    """Exactly `count` panels, row by row, each with few ticks."""
    columns = min(columns, count)
    grid = list(figure.subplots(-(-count // columns), columns, squeeze=False, **shared).flat)
    for spare in grid[count:]:
        spare.remove()
    for axes in grid[:count]:
        axes.locator_params(nbins=4)
    return grid[:count]


def log_scale(axis: Axis) -> None:
    """Make an axis logarithmic, with plain numbers: Matplotlib's own labels need the formula parser."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    low, high = axis.get_data_interval()
    narrow = 0 < low <= high < 300 * low
    axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if narrow else (1,)))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(ticker.NullLocator())


def date_ticks(axis: Axis) -> None:
    locator = dates.AutoDateLocator(minticks=3, maxticks=9)
    axis.set_major_locator(locator)
    axis.set_major_formatter(dates.ConciseDateFormatter(locator))


def label_rows(axes: Axes, names: Sequence[object]) -> None:
    """Name the rows 0, 1, 2... from the top down."""
    axes.set_yticks(range(len(names)), [shorten(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def annotate_rows(axes: Axes, texts: Sequence[str], heading: str) -> None:
    """A column of text to the right of the rows 0, 1, 2..."""
    for row, text in enumerate(texts):
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center", size="small")
    axes.text(1.02, 1, heading, transform=axes.transAxes, va="bottom", size="small", color=GREY)


def height_for_rows(count: int) -> float:
    """Inches that keep one label a row legible."""
    return max(1.6, 0.9 + 0.17 * count)


def shorten(name: object, length: int = 36) -> str:
    """Cut the middle out of a long name, since names often differ only at the end."""
    text = " ".join(str(name).split())
    tail = length // 3
    return text if len(text) <= length else f"{text[: length - tail - 1]}…{text[-tail:]}"


def thin(count: int, limit: int = MAX_POINTS) -> np.ndarray:
    """The rows that a chart of points draws."""
    return spread_rows(count, limit)


def thinning_note(count: int, limit: int = MAX_POINTS) -> str:
    """The end of the caption for a chart that draws `thin` rows."""
    return f" A random {limit:,} of the {count:,} samples are drawn." if count > limit else ""
