"""Figures of the association rules, their levels and the PCA."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bapfate.report import style

LEVEL_COLOURS = LinearSegmentedColormap.from_list("levels", [style.BLUE, style.GREY, style.RED])
LEVEL_TINTS = LinearSegmentedColormap.from_list("level tints", ["#a6cee8", style.PALE, "#f3bf9a"])
DIRECTION_COLOURS = {"raises": style.RED, "lowers": style.BLUE, "unclear": style.GREY}
MOST_NAMED = 12


def draw_rules(figure: Figure, table: pd.DataFrame, *, levels: Sequence[str], target: str) -> None:
    """Each rule's held-out confidence, against what its level's base rate and the calendar would give."""
    axes = figure.subplots()
    rows = np.arange(len(table))
    shades = {name: LEVEL_COLOURS(place / max(1, len(levels) - 1)) for place, name in enumerate(levels)}
    colours = [shades[name] for name in table["level"]]
    axes.hlines(rows, table["held_out_low"], table["held_out_high"], colors=colours, lw=1.6)
    axes.scatter(table["held_out_confidence"], rows, c=colours, s=30, lw=0, zorder=3)
    marks = [
        axes.scatter(table["held_out_base_rate"], rows, marker="|", color=style.INK, s=50, lw=1),
        axes.scatter(table["month_rate"], rows, marker="D", fc="none", ec=style.INK, s=14, lw=0.6, zorder=4),
    ]
    labels = [
        "\n".join(style.shorten(part, 48) for part in text.split("\n", 3)) for text in table["antecedent"]
    ]
    axes.set_yticks(rows, labels, size="small", linespacing=1.0)
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(0, 1.02), ylim=(len(table) - 0.5, -0.5), xlabel="Held-out samples at the rule's level")
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    axes.grid(axis="y")
    shown = list(dict.fromkeys(table["level"]))
    figure.legend(
        [*(Patch(color=shades[name]) for name in shown), *marks],
        [*(f"{name} {style.shorten(target, 16)}" for name in shown), "base rate", "expected from the month"],
        loc="outside upper right",
        ncols=min(5, len(shown) + 2),
        columnspacing=1,
        handlelength=1,
    )


def draw_factors(figure: Figure, table: pd.DataFrame, *, target: str, other: str) -> None:
    direction, sensitivity = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    rows = np.arange(len(table))
    direction.axvline(0, color=style.GREY, lw=0.6)
    for name, own in table.groupby("direction"):
        colour, places = DIRECTION_COLOURS[name], rows[table["direction"] == name]
        direction.hlines(places, 100 * own["change_low"], 100 * own["change_high"], colors=colour)
        direction.scatter(100 * own["change"], places, c=colour, s=18, lw=0, zorder=3, label=name)
    direction.scatter(
        100 * table["other_change"], rows, marker="|", color=style.INK, s=30, lw=0.8, zorder=4, label=other
    )
    figure.legend(loc="outside lower center", ncols=4, columnspacing=1, handletextpad=0.2)
    direction.set(title="Direction", xlabel=f"Shift towards high {style.shorten(target, 20)} (points)")
    rank, best, worst = (table[name].astype(float) for name in ("sensitivity_rank", "rank_low", "rank_high"))
    sensitivity.hlines(rows, best, worst, colors=style.GREY)
    sensitivity.scatter(rank, rows, color=style.INK, s=18, lw=0, zorder=3)
    sensitivity.set(title="Sensitivity", xlabel="Rank (1 is the highest)")
    sensitivity.set_xlim(0.5, max(1, rank.count()) + 0.5)
    sensitivity.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
    style.label_rows(direction, table["predictor"].tolist())
    sensitivity.tick_params(axis="y", length=0)
    for axes in (direction, sensitivity):
        axes.grid(axis="y")


def draw_cuts(figure: Figure, table: pd.DataFrame) -> None:
    """A bar per variable, parted by each level's share of the samples, with the cuts written on it."""
    axes = figure.subplots()
    row, names = pd.factorize(table["variable"])
    variable = table.groupby(row)
    right = variable["share"].cumsum()
    place = variable.cumcount() / np.maximum(1, variable["share"].transform("size") - 1)
    # Sectors have no order from low to high, so all take the neutral tint.
    place = place.mask(table["method"] == "sectors", 0.5)
    axes.barh(row, table["share"], 0.8, right - table["share"], color=LEVEL_TINTS(place), ec="white")
    last_label = (-1, 0.0)
    for line, edge, cut in zip(row, right, table["upper"], strict=True):
        crowded = line == last_label[0] and edge - last_label[1] < 0.07
        if not (np.isnan(cut) or crowded):
            text = f"{cut:.{max(3, len(str(int(abs(cut)))) + 1)}g} ".replace("-", "−")
            axes.text(
                edge,
                line,
                text,
                ha="right" if edge > 0.06 else "left",
                va="center",
                size="small",
                in_layout=False,
            )
            last_label = (line, edge)
    style.label_rows(axes, names.tolist())
    key = [
        Patch(color=LEVEL_TINTS(place), label=name)
        for place, name in ((0.0, "low"), (0.5, "between"), (1.0, "high"))
    ]
    figure.legend(handles=key, loc="outside upper right", ncols=3)
    axes.set(xlim=(0, 1), xlabel="Share of the samples")
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))


def draw_elbow(figure: Figure, table: pd.DataFrame, *, target: str, levels: int) -> None:
    axes = figure.subplots()
    curves = table.pivot(index="levels", columns="variable", values="sse_share")
    predictors = curves.drop(columns=target, errors="ignore")
    if predictors.shape[1] < len(style.PALETTE) - 1:
        colours = [colour for colour in style.PALETTE if colour != style.RED]
        lines = [
            axes.plot(curve, color=colour, lw=0.9)[0]
            for (_, curve), colour in zip(predictors.items(), colours, strict=False)
        ]
        names = [style.shorten(name) for name in predictors]
    else:
        lines, names = axes.plot(predictors, color=style.GREY, lw=0.5, alpha=0.6)[:1], ["each predictor"]
    if target in curves:
        lines, names = (
            [*axes.plot(curves[target], "o-", color=style.RED), *lines],
            [style.shorten(target), *names],
        )
    axes.axvline(levels, color=style.INK, lw=0.6, ls=":")
    axes.set(xlabel="Number of levels, k", ylabel="SSE, as a share of that at k = 1", ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    axes.legend(lines, names)


def draw_correlation(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.subplots()
    names, matrix = table.iloc[:, 0].tolist(), table.iloc[:, 1:].to_numpy(dtype=float)
    colours = colormaps[style.DIVERGING].with_extremes(bad=style.GREY)
    mesh = axes.pcolormesh(
        *[np.arange(len(names))] * 2, matrix, cmap=colours, vmin=-1, vmax=1, shading="nearest"
    )
    if len(names) <= (MOST_NAMED if style.is_wide(figure) else MOST_NAMED // 2):
        for (row, column), value in np.ndenumerate(matrix):
            text = "" if np.isnan(value) else f"{value:z.2f}".replace("-", "−")
            colour = "white" if abs(value) > 0.6 else style.INK
            axes.text(
                column, row, text, ha="center", va="center", size="small", color=colour, in_layout=False
            )
    style.label_rows(axes, names)
    axes.set_xticks(range(len(names)), [style.shorten(name, 24) for name in names], rotation=90)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, ax=axes, label="Pearson's r", shrink=0.6, ticks=[-1, 0, 1])


def draw_components(figure: Figure, table: pd.DataFrame, *, shares: Sequence[float]) -> None:
    """The loadings of the first few components side by side; the target is the first row."""
    names, loadings = table.iloc[:, 0].tolist(), table.iloc[:, 1:]
    panels: list[Axes] = style.panels(figure, loadings.shape[1], loadings.shape[1], sharey=True)
    for axes, (component, values), share in zip(panels, loadings.items(), shares, strict=False):
        colours = [style.INK, *[style.GREY] * (len(names) - 1)]
        axes.hlines(range(len(names)), 0, values, colors=colours, lw=6)
        axes.axvline(0, color=style.GREY, lw=0.6)
        axes.set(title=f"{component}, {share:.0f}%", xlim=(-1.05, 1.05), xticks=[-1, 0, 1])
        axes.set_xlabel("Loading")
        axes.tick_params(axis="y", length=0)
    style.label_rows(panels[0], names)
