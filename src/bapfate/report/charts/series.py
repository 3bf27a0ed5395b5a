"""The record over time, with what was predicted of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.figure import Figure

from bapfate.report import style

GAP_STEPS = 5


def draw_series(
    figure: Figure,
    table: pd.DataFrame,
    *,
    label: str,
    periods: Mapping[str, tuple[np.datetime64, np.datetime64]],
) -> None:
    axes = figure.subplots()
    time = (table["start"] + (table["end"] - table["start"]) / 2).to_numpy()
    steps = np.diff(time)
    # A line must not bridge a time without samples.
    gaps = np.flatnonzero(steps > GAP_STEPS * np.median(steps)) + 1 if len(steps) else np.array([], int)
    broken = np.insert(time, gaps, time[gaps])
    columns = table.columns.intersection(["observed", "predicted", "lower", "upper"])
    lines = {name: np.insert(table[name].to_numpy(float), gaps, np.nan) for name in columns}
    if "lower" in lines:
        band: dict[str, Any] = {"color": style.SKY, "alpha": 0.45, "lw": 0, "rasterized": True}
        axes.fill_between(broken, lines["lower"], lines["upper"], label="90% interval", **band)
    if "predicted" in lines:
        axes.plot(broken, lines["predicted"], color=style.BLUE, lw=0.6, label="Predicted")
    else:
        axes.plot(broken, lines["observed"], color=style.SKY, lw=0.6)
    size = 2.6 if len(table) > 400 else 4.5
    axes.plot(broken, lines["observed"], ".", color=style.INK, ms=size, mew=0, label="Measured")
    # The interval of one smoggy day would squash all the rest.
    highest = np.nanmax([lines["observed"], lines.get("predicted", lines["observed"])])
    axes.set_ylim(top=1.08 * highest if highest > 0 else None)
    for place, (name, span) in enumerate(periods.items()):
        start, end = dates.date2num(span)
        if place % 2 == 0:
            axes.axvspan(start, end, color=style.PALE, alpha=0.55, lw=0, zorder=0)
        middle = start + (end - start) / 2
        axes.text(
            middle, 1.01, name, transform=axes.get_xaxis_transform(), ha="center", va="bottom", size="small"
        )
    style.date_ticks(axes.xaxis)
    axes.set(xlim=(table["start"].min(), table["end"].max()), ylabel=label)
    axes.locator_params(axis="y", nbins=5)
    if "predicted" in table:
        figure.legend(loc="outside lower center", ncols=3, markerscale=2, reverse=True)
