"""Figures of the types of environment."""

import calendar
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bapfate.report import style
from bapfate.report.charts.drivers import DARK_RED

MONTH_STARTS = pd.date_range("2001", periods=12, freq="MS").day_of_year - 1
CLEANER_TYPES = (style.SKY, style.ORANGE, style.GREEN, style.PURPLE, style.GREY)


def type_colours(count: int) -> list[str]:
    """The cleanest is always light blue, and the most polluted dark red."""
    return [*CLEANER_TYPES[: count - 1], DARK_RED]


def draw_calendar(figure: Figure, table: pd.DataFrame, *, rules: Mapping[int, str]) -> None:
    """A row a year for one station; a row a station for several."""
    axes, colours = figure.subplots(), type_colours(len(rules))
    length = ((table["end"] - table["start"]) / pd.Timedelta(days=1)).to_numpy()
    if table["station"].nunique() > 1:
        places, names = pd.factorize(table["station"], sort=True)
        left = dates.date2num(table["start"])
        axes.set_xlim(left.min(), (left + length).max())
        style.date_ticks(axes.xaxis)
    else:
        years = table["start"].dt.year
        places, names = (years - years.min()).to_numpy(), pd.RangeIndex(years.min(), years.max() + 1)
        left = table["start"].dt.day_of_year.to_numpy() - 1
        axes.set_xticks(MONTH_STARTS, calendar.month_abbr[1:], ha="left")
        axes.set_xlim(0, 366)
    x, y = left[:, None] + np.outer(length, [0, 1, 1, 0]), places[:, None] + np.array([-0.4, -0.4, 0.4, 0.4])
    faces = [colours[number - 1] for number in table["environment"]]
    cells = PolyCollection(
        list(np.dstack([x, y])), facecolors=faces, lw=0, antialiased=False, rasterized=True
    )
    axes.add_collection(cells, autolim=False)
    style.label_rows(axes, list(names))
    axes.spines["left"].set_visible(False)
    keys = [
        Patch(color=colour, label=f"{number}: {style.shorten(rule, 100)}")
        for colour, (number, rule) in zip(colours, rules.items(), strict=True)
    ]
    figure.legend(handles=keys, loc="outside lower left", handlelength=1)


def draw_profiles(figure: Figure, table: pd.DataFrame, *, label: str) -> None:
    axes = figure.subplots()
    places, names = pd.factorize(table["group"])
    count = table["environment"].nunique()
    for (number, rows), colour in zip(table.groupby("environment"), type_colours(count), strict=True):
        offsets = places[table["environment"] == number] + 0.8 * (number - (count + 1) / 2) / count
        axes.barh(offsets, rows["mean_shap"], 0.8 / count, color=colour, label=f"Type {number}")
    axes.axvline(0, color=style.GREY, lw=0.6)
    style.label_rows(axes, list(names))
    axes.set_xlabel(label)
    axes.grid(axis="x")
    axes.legend(loc="lower right")
