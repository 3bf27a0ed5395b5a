"""Figures of SHAP values: which predictors matter, and how."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from bapfate.report import style

SWARM_BINS = 80
LONG_TAIL = 3.0
"""An axis turns logarithmic where the largest value is so many times the 98th percentile."""
DARK_RED, LIGHT_GREY = "#8c2d04", "#c3cad2"
MODELS = {"weather": ("Weather", style.BLUE), "full": ("Companions", style.RED)}
RATIO_LIMITS = (0.01, 100)
RANGE_COLOURS = {
    "lowers": style.BLUE,
    "little effect": style.GREY,
    "raises": style.ORANGE,
    "raises strongly": DARK_RED,
}


def wrapped(label: str, letters: int) -> str:
    return textwrap.fill(label, letters, break_long_words=False)


def label_wrapped_rows(axes: Axes, names: list[str], letters: int) -> None:
    style.label_rows(axes, names)
    axes.set_yticklabels([wrapped(name, letters) for name in names], linespacing=0.9)


def draw_effects(figure: Figure, table: pd.DataFrame, *, label: str) -> None:
    """On a logarithmic scale, so that a doubling is as long as a halving."""
    axes, places = figure.subplots(), np.arange(len(table))
    ratios = (1 + table[["change_pct", "lower", "upper"]] / 100).clip(*RATIO_LIMITS)
    colours = [MODELS[model][1] for model in table["model"]]
    axes.hlines(places, ratios["lower"], ratios["upper"], color=colours)
    faces = list(np.where(table["clear"], colours, "white"))
    axes.scatter(ratios["change_pct"], places, 24, faces, edgecolors=colours, zorder=3)
    axes.axvline(1, color=style.GREY, lw=0.6)
    style.log_scale(axes.xaxis)
    axes.xaxis.set_major_formatter(lambda ratio, _: f"×{ratio:g}")
    axes.set_xlim(0.9 * min(ratios["lower"].min(), 0.5), 1.1 * max(ratios["upper"].max(), 2))
    axes.set_xlabel(label)
    axes.grid(axis="x")
    label_wrapped_rows(axes, list(table["name"]), int(6 * figure.get_figwidth()) + 5)
    style.annotate_rows(axes, list(table["change"]), "Change")
    keys = [
        Line2D([], [], marker="o", color=MODELS[one][1], label=MODELS[one][0])
        for one in table["model"].unique()
    ]
    if not table["clear"].all():
        keys.append(Line2D([], [], marker="o", color=style.GREY, mfc="white", label="Could be nothing"))
    figure.legend(handles=keys, loc="outside lower right", ncols=3, handlelength=1.2, columnspacing=1)


def draw_importance(figure: Figure, table: pd.DataFrame, *, label: str) -> None:
    """A panel of bars for each model."""
    parts = list(table.groupby("model", sort=False))
    most = max(len(rows) for _, rows in parts)
    for axes, (title, rows) in zip(style.panels(figure, len(parts), sharex=True), parts, strict=True):
        places = np.arange(len(rows))
        colours = np.where(rows["beats_decoy"], style.BLUE, LIGHT_GREY)
        axes.barh(places, rows["mean_abs_shap"], 0.68, color=list(colours))
        axes.hlines(places, rows["lower"], rows["upper"], color=style.INK, lw=0.9)
        label_wrapped_rows(axes, list(rows["name"]), 22)
        axes.set(ylim=(most - 0.4, -0.6), title=title if len(parts) > 1 else "")
        axes.set_xlim(0, 1.04 * table["upper"].max() or 1)
        axes.grid(axis="x")
    figure.supxlabel(label, size="medium")
    keys = [
        Patch(color=style.BLUE, label="More than chance"),
        Patch(color=LIGHT_GREY, label="Could be chance"),
    ]
    figure.legend(handles=keys, loc="outside upper right", ncols=2)


def draw_beeswarm(figure: Figure, table: pd.DataFrame, *, label: str) -> None:
    axes = figure.subplots()
    places, names = pd.factorize(table["predictor"])
    shap = table["shap"].to_numpy()
    bulk = np.quantile(np.abs(shap), 0.98)
    if bulk and np.abs(shap).max() > LONG_TAIL * bulk:
        axes.set_xscale("asinh", linear_width=bulk / 2)
        ticks = np.outer(10.0 ** (np.floor(np.log10(bulk / 2)) + np.arange(5)), [1, 3]).ravel()
        axes.set_xticks([*-ticks[ticks > bulk / 4], 0, *ticks[ticks > bulk / 4]])
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
        axes.xaxis.set_minor_locator(ticker.NullLocator())
        axes.set_xlim(1.2 * min(shap.min(), -bulk / 4), 1.2 * max(shap.max(), bulk / 4))
        label += ", on a scale that draws in the tails"
    column = pd.cut(axes.xaxis.get_transform().transform(shap), SWARM_BINS, labels=False)
    # Points that share a row and a column stack up on alternate sides of the row's line.
    depth = table.groupby([places, column]).cumcount().to_numpy()
    stack = (depth + 1) // 2 * (-1.0) ** depth
    tallest = pd.Series(np.abs(stack)).groupby(places).transform("max").to_numpy()
    heights = places + 0.4 * stack / np.maximum(tallest, 8)
    colours = colormaps["coolwarm"].with_extremes(bad=style.INK + "66")
    points = axes.scatter(
        shap, heights, 5, table["percentile"], cmap=colours, plotnonfinite=True, lw=0, rasterized=True
    )
    points.set_clim(0, 100)
    axes.axvline(0, color=style.GREY, lw=0.6, zorder=0)
    style.label_rows(axes, list(names))
    axes.set_xlabel(label)
    bar = figure.colorbar(points, ticks=[0, 100], aspect=35, pad=0.015)
    bar.set_ticklabels(["low", "high"])
    bar.set_label("Predictor's value", labelpad=-12)


def draw_dependence(
    figure: Figure,
    table: pd.DataFrame,
    *,
    value_label: str,
    shap_label: str,
    partner_label: str | None,
    conditions: pd.DataFrame,
) -> None:
    """The effect in the target's units and as a share, and the conditions in each of its ranges."""
    absolute, relative, context = figure.subplots(1, 3, width_ratios=[1.15, 1, 0.85])
    look = {"s": 12 if len(table) < 400 else 5, "lw": 0, "rasterized": True}
    if partner_label:
        colours = colormaps[style.SEQUENTIAL].with_extremes(bad=LIGHT_GREY)
        points = absolute.scatter(
            table["value"], table["shap"], c=table["partner"], cmap=colours, plotnonfinite=True, **look
        )
        points.set_clim(*table["partner"].quantile([0.02, 0.98]))
        bar = figure.colorbar(points, location="top", aspect=25, pad=0.04, ticks=ticker.MaxNLocator(3))
        bar.set_label(wrapped(partner_label, int(5 * figure.get_figwidth())))
    else:
        absolute.scatter(table["value"], table["shap"], color=style.BLUE, alpha=0.6, **look)
    for effect, rows in table.groupby("effect", observed=True):
        relative.scatter(
            rows["value"], rows["relative_pct"], color=RANGE_COLOURS[str(effect)], alpha=0.6, **look
        )
    for axes, label in ((absolute, shap_label), (relative, "Share of all SHAP (%)")):
        axes.axhline(0, color=style.GREY, lw=0.6, zorder=0)
        axes.set(xlabel=wrapped(value_label, 20), ylabel=label)
        axes.locator_params(nbins=3, min_n_ticks=3)
    _draw_conditions(context, conditions)
    keys = [
        Patch(color=colour, label=name)
        for name, colour in RANGE_COLOURS.items()
        if name in set(table["effect"])
    ]
    figure.legend(handles=keys, loc="outside lower right", ncols=4, handlelength=1, columnspacing=1)


def _draw_conditions(axes: Axes, conditions: pd.DataFrame) -> None:
    places, names = pd.factorize(conditions["variable"])
    colours = [RANGE_COLOURS[effect] for effect in conditions["effect"]]
    axes.scatter(conditions["departure_sd"], places, 16, colours, lw=0)
    axes.axvline(0, color=style.GREY, lw=0.6, zorder=0)
    label_wrapped_rows(axes, list(names), 14)
    axes.set_xlabel("Departure\n(SD)")
    axes.locator_params(axis="x", nbins=3)
    axes.grid(axis="y")
