"""Smooth polar surfaces, as openair draws them."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from bapfate.report import style

POINTS = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}


def draw_surface(figure: Figure, table: pd.DataFrame, *, label: str, speed: str | None) -> None:
    reach = float(np.hypot(table["east"], table["north"]).max())
    panels = {"mean": (label, "Mean"), "high_share": ("Share of samples", "Chance of a high value")}
    for axes, (column, (key, title)) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        grid = table.pivot(index="north", columns="east", values=column)
        mesh = axes.pcolormesh(grid.columns, grid.index, grid, shading="nearest", rasterized=True)
        bar = figure.colorbar(mesh, label=key, location="bottom", shrink=0.7, aspect=25)
        if column == "high_share":
            bar.formatter = ticker.PercentFormatter(1, decimals=0)
        _compass(axes, reach, with_speeds=speed is not None)
        axes.set(title=title, xlabel=f"Rings: {speed}" if speed else "")


def _compass(axes: Axes, reach: float, *, with_speeds: bool) -> None:
    rings = [ring for ring in ticker.MaxNLocator(4).tick_values(0, reach) if 0 < ring <= reach]
    for ring in rings * with_speeds:
        axes.add_patch(Circle((0, 0), ring, fill=False, ec=style.GREY, lw=0.4))
        box = {"fc": "white", "ec": "none", "pad": 0.8, "alpha": 0.8}
        axes.text(0.707 * ring, 0.707 * ring, f"{ring:g}", ha="center", va="center", size="small", bbox=box)
    for name, (east, north) in POINTS.items():
        axes.plot([0, reach * east], [0, reach * north], color=style.GREY, lw=0.4)
        axes.text(1.08 * reach * east, 1.08 * reach * north, name, ha="center", va="center")
    edge = (-1.15 * reach, 1.15 * reach)
    axes.set(xlim=edge, ylim=edge, aspect="equal", xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
