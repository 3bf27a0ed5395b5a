"""Figures of a network: its stations in order, and the test of the estimates."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bapfate.report import style

ROWS_IN_A_COLUMN = 60
NARROWEST_COLUMN_INCHES = 1.7
MARKS = {
    "measured": ("o", style.BLUE, style.BLUE, "Measured, 95% interval"),
    "part of a year": ("s", style.GREY, style.GREY, "Part of a year, 95% interval"),
    "estimated": ("D", "white", style.RED, "Estimated, 90% interval"),
}
"""By the basis of a mean: marker, its face, its edge, and the key's words."""


def columns_for(stations: int) -> int:
    return -(-stations // ROWS_IN_A_COLUMN)


def draw_ranking(figure: Figure, table: pd.DataFrame, *, label: str, levels: dict[str, float]) -> None:
    """A long list runs on in further columns, on one scale. A narrow figure gives ranks for names."""
    columns = columns_for(len(table))
    is_named = columns == 1 or figure.get_figwidth() / columns >= NARROWEST_COLUMN_INCHES
    columns = columns if is_named else 1
    rows = -(-len(table) // columns)
    grid = figure.subplots(1, columns, sharex=True, squeeze=False)[0]
    for column, axes in enumerate(grid):
        own = table.iloc[column * rows : (column + 1) * rows]
        _draw_rows(axes, own)
        if is_named:
            axes.set_yticks(range(len(own)), own["label"], size="small" if columns > 1 else "medium")
        else:
            axes.set_ylabel("Stations that are higher")
        axes.set(ylim=(rows - 0.4, -0.6))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
        axes.locator_params(axis="x", nbins=6 // columns + 1)
        for name, level in levels.items():
            axes.axvline(level, color=style.INK, ls="--", lw=0.8, label=name)
    grid[0].set_xlim(left=min(0, table["mean"].min()))
    figure.supxlabel(label, size="medium")
    key = {name: mark for axes in grid for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(key.values(), key, loc="outside upper center", ncols=3 if figure.get_figwidth() > 6 else 1)


def _draw_rows(axes: Axes, table: pd.DataFrame) -> None:
    for basis, (marker, face, edge, words) in MARKS.items():
        if len(rows := np.flatnonzero(table["basis"] == basis)):
            own = table.iloc[rows]
            axes.hlines(rows, own["lower"], own["upper"], color=edge, lw=0.9)
            axes.plot(own["mean"], rows, marker, mfc=face, mec=edge, mew=0.9, ms=3.2, label=words)


def draw_blind_test(figure: Figure, table: pd.DataFrame, *, label: str) -> None:
    axes = figure.subplots()
    axes.vlines(
        table["observed"], table["lower"], table["upper"], color=style.PALE, lw=0.6, label="90% interval"
    )
    axes.plot(table["observed"], table["estimate"], "o", color=style.BLUE, ms=2, label="A year at a station")
    span = table[["observed", "lower", "upper"]].to_numpy()
    axes.plot([span.min(), span.max()], [span.min(), span.max()], color=style.INK, lw=0.7, label="Equal")
    style.log_scale(axes.xaxis)
    style.log_scale(axes.yaxis)
    axes.set(xlabel=f"Measured {label}", ylabel=f"Estimated {label}")
    axes.legend(loc="upper left")
