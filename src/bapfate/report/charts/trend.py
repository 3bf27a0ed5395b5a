"""The level under usual weather."""

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.figure import Figure

from bapfate.report import style

LONGEST_BRIDGE = pd.Timedelta(days=125)
"""The line is broken where a season or more has no sample."""


def draw_normalised(
    figure: Figure, table: pd.DataFrame, *, label: str, has_weather: bool, change: np.datetime64 | None
) -> None:
    """On scales of their own, since the seasons' swings dwarf what is left without them."""
    observed, normalised = figure.subplots(2, sharex=True, height_ratios=(2, 3))
    for is_control, rows in table.groupby("control"):
        colour, name = (style.ORANGE, "Controls") if is_control else (style.BLUE, "Level")
        middle = rows["start"] + pd.Timedelta(days=15)
        observed.plot(middle, rows["observed"], ".", color=colour, ms=5, mew=0)
        for piece, part in rows.groupby((middle.diff() > LONGEST_BRIDGE).cumsum()):
            x, key = middle[part.index], None if piece else name
            normalised.fill_between(x, part["lower"], part["upper"], color=colour, alpha=0.2, lw=0)
            normalised.plot(x, part["normalised"], "-" if len(part) > 1 else "o", color=colour, label=key)
    for axes, title, top in (
        (observed, "Monthly means, as measured", table["observed"].max()),
        (
            normalised,
            f"{'Under usual weather' if has_weather else 'Without the seasons'}, with 95% interval",
            min(table["upper"].max(), 2 * table["normalised"].max()),
        ),
    ):
        if change is not None:
            key = "Date of the measure" if axes is normalised else None
            axes.axvline(dates.date2num(change), color=style.RED, lw=0.8, ls="--", label=key)
        axes.set(title=title, ylim=(min(table["observed"].min(), 0), 1.08 * top if top > 0 else 1))
        axes.locator_params(axis="y", nbins=4)
        axes.grid(axis="y")
    figure.supylabel(label, size="medium")
    figure.legend(loc="outside lower center", ncols=3, columnspacing=1, handlelength=1.4)
    style.date_ticks(normalised.xaxis)
