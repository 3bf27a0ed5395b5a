"""Annual means beside the standards."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bapfate.report import style

LINES = ((style.RED, "-"), (style.INK, "--"), (style.INK, ":"), (style.INK, "-."))


def draw_annual_means(
    figure: Figure, table: pd.DataFrame, *, label: str, levels: Mapping[str, float]
) -> None:
    axes = figure.subplots()
    several = table["station"].nunique() > 1
    (_stations if several else _one_station)(axes, table)
    for (name, level), (colour, dashes) in zip(levels.items(), LINES, strict=False):
        axes.axhline(level, color=colour, ls=dashes, lw=0.9, label=name)
    if several and 0 < 8 * table["mean"].min() < table["mean"].max():
        style.log_scale(axes.yaxis)
    else:
        axes.set_ylim(min(0, table["lower"].min()), None)
        axes.locator_params(axis="y", nbins=5)
    axes.set(xlim=(table["year"].min() - 0.7, table["year"].max() + 0.7), ylabel=label)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(13, integer=True, min_n_ticks=1))
    figure.legend(loc="outside lower center", ncols=2)


def _one_station(axes: Axes, table: pd.DataFrame) -> None:
    for judged, name, face, edge in (
        (True, "Whole year, 95% interval", "#a6cee3", style.BLUE),
        (False, "Too few samples for a verdict", "white", style.GREY),
    ):
        rows = table[(table["judged"] == judged) & table["estimate"].notna()]
        if len(rows):
            axes.bar(rows["year"], rows["estimate"], 0.62, fc=face, ec=edge, lw=0.7, label=name)
    axes.vlines(table["year"], table["estimate_lower"], table["estimate_upper"], color=style.INK, lw=1)
    axes.plot(table["year"] - 0.16, table["mean"], "o", color=style.INK, ms=3, label="Mean of the samples")


def _stations(axes: Axes, table: pd.DataFrame) -> None:
    """Within each year the stations stand in order, so that a hundred make a curve and not a cloud."""
    rows = table[table["judged"]]
    by_year = rows.groupby("year")["estimate"]
    x = rows["year"] + 0.7 * ((by_year.rank(method="first") - 0.5) / by_year.transform("size") - 0.5)
    axes.vlines(x, rows["estimate_lower"], rows["estimate_upper"], color=style.SKY, lw=0.6)
    size = float(np.clip(40 / np.sqrt(len(table)), 1.8, 4))
    axes.plot(x, rows["estimate"], "o", color=style.BLUE, ms=size, mew=0, label="Whole year, 95% interval")
    if len(rest := table[~table["judged"]]):
        name = "Mean of too few samples"
        axes.plot(rest["year"] + 0.42, rest["mean"], "x", color=style.GREY, ms=3, mew=0.6, label=name)
