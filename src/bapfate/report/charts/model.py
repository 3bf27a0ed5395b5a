"""Figures of the model's errors and of its tuning."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from bapfate.report import style


def draw_agreement(figure: Figure, table: pd.DataFrame, *, label: str) -> None:
    """Concentrations are skewed: linear axes show the peaks, logarithmic ones the many low values."""
    pairs = table[["observed", "predicted"]]
    positive = pairs[(pairs > 0).all(axis=1)]
    views = [(pairs, False), *([(positive, True)] if len(positive) > 1 else [])]
    for axes, (rows, logarithmic) in zip(style.panels(figure, len(views)), views, strict=True):
        few = len(rows) < 400
        axes.scatter(
            rows["observed"],
            rows["predicted"],
            14 if few else 7,
            alpha=0.6 if few else 0.4,
            lw=0,
            rasterized=not few,
        )
        low, high = rows.to_numpy().min(), rows.to_numpy().max()
        if logarithmic:
            style.log_scale(axes.xaxis)
            style.log_scale(axes.yaxis)
            ends = np.array([low / 1.3, high * 1.3])
        else:
            ends = np.array([min(low, 0), high]) + np.array([-0.02, 0.04]) * (high - min(low, 0) or 1)
        axes.plot(ends, ends, color=style.INK, lw=0.7, label="Perfect agreement")
        axes.plot(
            ends, np.outer(ends, [0.5, 2]), color=style.GREY, lw=0.6, ls="--", label=["A factor of two", "_"]
        )
        axes.set(xlim=ends, ylim=ends, xlabel=f"{label}, measured", ylabel=f"{label}, predicted")
        axes.set_title("Logarithmic axes" if logarithmic else "Linear axes")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def draw_convergence(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.subplots()
    for place, (fold, rows) in enumerate(table.groupby("fold", sort=False)):
        best = rows["best_score"]
        final = fold == "final"
        axes.step(
            rows["evaluations"],
            100 * best / (best.iloc[-1] or 1) - 100,
            where="post",
            color=style.INK if final else style.BLUE,
            lw=1.6 if final else 0.9,
            label="Final model" if final else None if place else "Each fold's model",
        )
    axes.set(xlabel="Candidates evaluated", ylabel="Best selection MSE so far,\n% above that at the end")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(8, integer=True))
    axes.locator_params(axis="y", nbins=4)
    axes.grid(axis="y")
    axes.legend(loc="upper right")
