"""The series without the weather."""

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.figure import Figure

from bapfate.report import style


def draw_normalised(figure: Figure, table: pd.DataFrame, *, label: str, change: np.datetime64 | None) -> None:
    """On scales of their own, since the weather's swings dwarf what is left without them."""
    observed, normalised = figure.subplots(2, sharex=True)
    observed.plot(
        table["start"], table["observed"], ".", color=style.GREY, ms=3 if len(table) > 400 else 5, mew=0
    )
    normalised.plot(table["start"], table["normalised"], color=style.SKY, lw=0.8)
    normalised.plot(table["start"], table["running_mean"], color=style.BLUE, lw=1.8)
    for axes, column in ((observed, "observed"), (normalised, "normalised")):
        if change is not None:
            axes.axvline(dates.date2num(change), color=style.RED, lw=0.8, ls="--")
        axes.set(
            title=column.capitalize(), ylim=(min(table[column].min(), 0), 1.08 * table[column].max() or 1)
        )
        axes.locator_params(axis="y", nbins=4)
        axes.grid(axis="y")
    figure.supylabel(label, size=8)
    style.date_ticks(normalised.xaxis)
