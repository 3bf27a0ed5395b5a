"""Figures of the measurements: months and seasons."""

import calendar
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bapfate.report import style
from bapfate.report.wording import number

MONTHS = range(1, 13)
MONTH_NAMES = list(calendar.month_abbr)[1:]


def draw_monthly_cycle(
    figure: Figure, table: pd.DataFrame, *, label: str, cold_months: Sequence[int]
) -> None:
    axes = figure.subplots()
    cold = table["month"].isin(cold_months)
    for rows, colour, season in ((table[cold], style.COLD, "cold"), (table[~cold], style.WARM, "warm")):
        if len(rows):
            name = f"Middle half,\n{season} season"
            axes.vlines(rows["month"], rows["q25"], rows["q75"], color=colour, lw=13, alpha=0.5, label=name)
    axes.plot(MONTHS, table.set_index("month")["mean"].reindex(MONTHS), "o-", color=style.INK, label="Mean")
    axes.plot(table["month"], table["median"], "_", color=style.INK, ms=13, mew=0.8, label="Median")
    axes.set_xticks(MONTHS, MONTH_NAMES)
    axes.set(xlim=(0.4, 12.6), ylim=(min(0, table["q25"].min(), table["mean"].min()), None), ylabel=label)
    axes.locator_params(axis="y", nbins=5)
    axes.grid(axis="y")
    figure.legend(loc="outside right center", labelspacing=0.9, handlelength=1.4)


def draw_all_cycles(figure: Figure, table: pd.DataFrame, *, labels: Mapping[str, str]) -> None:
    axes = figure.subplots()
    means = table.pivot(index="variable", columns="month", values="mean").reindex(
        list(labels), columns=MONTHS
    )
    low, high = means.min(axis=1), means.max(axis=1)
    span = (high - low).where(~np.isclose(high, low, atol=0), np.inf)
    mesh = axes.pcolormesh(MONTHS, range(len(means)), means.sub(low, axis=0).div(span, axis=0))
    mesh.set(cmap="Blues", clim=(-0.12, 1.1), edgecolor="white", linewidth=0.5)
    style.label_rows(axes, list(labels.values()))
    axes.set_xticks(MONTHS, [name if style.is_wide(figure) else name[0] for name in MONTH_NAMES])
    key = [
        Patch(color=tuple(mesh.to_rgba(np.array([end]))[0]), label=name)
        for end, name in ((0.0, "Lowest month"), (1.0, "Highest"))
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=2)
    ranges = [f"{number(least)} to {number(most)}" for least, most in zip(low, high, strict=True)]
    style.annotate_rows(axes, ranges, "Monthly means")
    axes.spines[:].set_visible(False)


def draw_seasons(figure: Figure, table: pd.DataFrame, *, label: str, stations: Sequence[str]) -> None:
    axes = figure.subplots()
    rows = np.arange(len(table))
    axes.hlines(rows, table["warm_mean"], table["cold_mean"], color=style.PALE, lw=2)
    axes.plot(table["warm_mean"], rows, "s", color=style.WARM, ms=4.5, label="Warm season")
    axes.plot(table["cold_mean"], rows, "o", color=style.COLD, ms=4.5, label="Cold season")
    style.label_rows(axes, stations)
    style.annotate_rows(axes, [number(ratio, 2) for ratio in table["ratio"]], "Cold ÷ warm")
    axes.set(xlim=(min(0, axes.dataLim.xmin), None), xlabel=label)
    axes.grid(axis="x")
    figure.legend(loc="outside upper center", ncols=2)
