"""Figures of the types of environment."""

import calendar
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import dates, rcParams
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bapfate.report import style
from bapfate.report.charts.drivers import DARK_RED, label_wrapped_rows

MONTH_STARTS = pd.date_range("2001", periods=12, freq="MS").day_of_year - 1
CLEANER_TYPES = (style.SKY, style.GREEN, style.ORANGE, style.PURPLE, style.GREY)


def type_colours(count: int) -> list[str]:
    """The cleanest is always light blue, and the most polluted dark red."""
    return [*CLEANER_TYPES[: count - 1], DARK_RED]


def draw_calendar(figure: Figure, table: pd.DataFrame, *, types: Mapping[int, str]) -> None:
    """A row a year for one station; a row a station for several."""
    axes, colours = figure.subplots(), type_colours(len(types))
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
    _add_key(figure, types)


def draw_shares(figure: Figure, table: pd.DataFrame, *, types: Mapping[int, str]) -> None:
    """For more stations than a calendar has room for."""
    axes = figure.subplots()
    shares = 100 * table.pivot(index="month", columns="environment", values="share").asfreq(
        "MS", fill_value=0
    )
    shares.loc[shares.index[-1] + pd.DateOffset(months=1)] = 0
    axes.stackplot(shares.index, shares.T[::-1], colors=type_colours(len(types))[::-1], step="post", lw=0)
    axes.set(ylim=(0, 100), xlim=shares.index[[0, -1]], ylabel="Samples (%)")
    style.date_ticks(axes.xaxis)
    _add_key(figure, types)


def draw_types(
    figure: Figure, table: pd.DataFrame, *, means: pd.DataFrame, x_label: str, y_label: str, label: str
) -> None:
    """The samples on the two quantities that define most types, and each type's mean with its interval."""
    plane, bars = figure.subplots(1, 2, width_ratios=[1.25, 1])
    colours = np.array(type_colours(len(means)))
    size = 12 if len(table) < 400 else 5
    plane.scatter(table["x"], table["y"], size, colours[table["environment"] - 1], lw=0, rasterized=True)
    plane.set(xlabel=x_label, ylabel=y_label)
    plane.locator_params(nbins=5)
    places = np.arange(len(means))[::-1]
    bars.barh(places, means["mean"], 0.68, color=colours)
    bars.hlines(places, means["mean_lower"], means["mean_upper"], color=style.INK, lw=0.9)
    label_wrapped_rows(bars, list(means["name"][::-1]), 18)
    bars.set_xlabel(label)
    bars.locator_params(axis="x", nbins=4)
    bars.grid(axis="x")


def draw_profiles(figure: Figure, table: pd.DataFrame, *, label: str, types: Mapping[int, str]) -> None:
    axes = figure.subplots()
    places, names = pd.factorize(table["name"])
    count, numbers = len(types), table["environment"].to_numpy()
    offsets = places + 0.8 * (numbers - (count + 1) / 2) / count
    axes.barh(offsets, table["mean_shap"], 0.8 / count, color=np.array(type_colours(count))[numbers - 1])
    axes.axvline(0, color=style.GREY, lw=0.6)
    style.label_rows(axes, list(names))
    axes.set_xlabel(label)
    axes.grid(axis="x")
    _add_key(figure, types)


def _add_key(figure: Figure, types: Mapping[int, str]) -> None:
    colours = type_colours(len(types))
    keys = [Patch(color=colours[number - 1], label=name) for number, name in types.items()]
    # A letter is about half as wide as it is high.
    letters = 2 * 72 * figure.get_figwidth() / rcParams["font.size"]
    across = max(int(letters // (max(map(len, types.values())) + 9)), 1)
    figure.legend(handles=keys, loc="outside lower left", ncols=across, handlelength=1)
