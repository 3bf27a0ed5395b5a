"""Figures that compare optimisers. `algorithms` fixes their order and colours throughout a page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bapfate.report import style

# Yellow is too faint for a line, which leaves seven colours; each round of them has its own dash and marker.
COLOURS = style.PALETTE[:7]
DASHES, MARKERS = ("-", "--", ":"), ("o", "^", "s")
ROLE_COLOURS = {"training": style.GREY, "selection": style.BLUE, "held out": style.RED}


def draw_split(figure: Figure, table: pd.DataFrame, *, target: str) -> None:
    axes = figure.subplots()
    _scatter_by_role(axes, table, "start", "observed")
    style.date_ticks(axes.xaxis)
    axes.set_ylabel(style.shorten(target))
    figure.legend(loc="outside lower center", ncols=3, markerscale=2)


def draw_curves(figure: Figure, table: pd.DataFrame, *, algorithms: Sequence[str], x: str, y: str) -> None:
    """A panel per measure. Whichever of the table's columns `x` and `y` is "value" takes its name."""
    for axes, (measure, rows) in _panel_per_measure(figure, table):
        for algorithm, curve in rows.groupby("algorithm", sort=False):
            look = _look(algorithms, algorithm)
            axes.plot(curve[x], curve[y], color=look["color"], ls=look["dash"], lw=1, label=algorithm)
        xlabel, ylabel = (measure if name == "value" else name.capitalize() for name in (x, y))
        axes.set(xlabel=xlabel, ylabel=ylabel)
    _legend(figure, figure.axes[0])


def draw_spread(figure: Figure, table: pd.DataFrame, *, algorithms: Sequence[str]) -> None:
    """A box plot inside a violin."""
    for axes, (measure, rows) in _panel_per_measure(figure, table, sharey=True):
        for algorithm, values in rows.groupby("algorithm", sort=False)["value"]:
            place, colour = algorithms.index(algorithm), _look(algorithms, algorithm)["color"]
            if values.nunique() > 2:
                violin: Any = axes.violinplot(
                    values, [place], orientation="horizontal", widths=0.9, showextrema=False
                )
                violin["bodies"][0].set(facecolor=colour, alpha=0.3)
            line = {"color": style.INK, "linewidth": 0.6}
            axes.boxplot(
                values,
                positions=[place],
                orientation="horizontal",
                widths=0.32,
                manage_ticks=False,
                showcaps=False,
                boxprops=line,
                whiskerprops=line,
                medianprops={"color": colour, "linewidth": 1.8},
                flierprops={"markersize": 2, "markeredgewidth": 0.5},
            )
        _finish_rows(axes, algorithms, measure)


def draw_swarms(figure: Figure, table: pd.DataFrame, *, algorithms: Sequence[str]) -> None:
    for axes, (measure, rows) in _panel_per_measure(figure, table, sharey=True):
        places = rows["algorithm"].map(algorithms.index)
        columns = pd.cut(rows["value"], 90, labels=False)
        # Points that would overlap step aside: 0, 1, −1, 2, −2...
        order = places.groupby([places, columns]).cumcount()
        steps = (order + 1) // 2 * np.where(order % 2, 1, -1)
        spacing = np.minimum(0.13, 0.42 / steps.abs().groupby(places).transform("max").clip(lower=1))
        colours = [_look(algorithms, name)["color"] for name in rows["algorithm"]]
        axes.scatter(rows["value"], places + steps * spacing, s=5, c=colours, lw=0)
        _finish_rows(axes, algorithms, measure)


def draw_joint(figure: Figure, table: pd.DataFrame, *, algorithms: Sequence[str], histograms: bool) -> None:
    """The table's last two columns against each other."""
    x, y = table.columns[-2:]
    if histograms:
        grid = figure.subplot_mosaic("t.;mr", width_ratios=(5, 1), height_ratios=(1, 4))
        axes = grid["m"]
        grid["t"].sharex(axes)
        grid["r"].sharey(axes)
    else:
        axes = figure.subplots()
    for algorithm, rows in table.groupby("algorithm", sort=False):
        look = _look(algorithms, algorithm)
        axes.scatter(
            rows[x],
            rows[y],
            s=14,
            color=look["color"],
            marker=look["marker"],
            alpha=0.75,
            lw=0,
            label=algorithm,
        )
        if histograms:
            for side, column, orientation in (("t", x, "vertical"), ("r", y, "horizontal")):
                bins = np.histogram_bin_edges(table[column], 12).tolist()
                grid[side].hist(rows[column], bins, orientation=orientation, color=look["color"], alpha=0.5)  # type: ignore[arg-type]
                grid[side].set_axis_off()
    axes.set(xlabel=x, ylabel=y)
    axes.locator_params(nbins=5)
    _legend(figure, axes)


def draw_predictions(figure: Figure, table: pd.DataFrame, *, target: str) -> None:
    by_algorithm = table.groupby("algorithm", sort=False)
    panels = style.panels(figure, by_algorithm.ngroups, columns=4, sharex=True, sharey=True)
    for axes, (algorithm, rows) in zip(panels, by_algorithm, strict=True):
        axes.axline((0, 0), slope=1, color=style.GREY, lw=0.6)
        _scatter_by_role(axes, rows, "observed", "predicted")
        axes.set(title=style.shorten(algorithm, 24), xlabel=f"Observed {style.shorten(target, 16)}")
    values = table[["observed", "predicted"]].to_numpy()
    limits = (min(0, values.min()), 1.03 * values.max())
    panels[0].set(ylabel="Predicted", xlim=limits, ylim=limits)
    _legend(figure, panels[0], markerscale=2)


def draw_effects(figure: Figure, table: pd.DataFrame, *, reference: str) -> None:
    rivals = list(dict.fromkeys(table["algorithm"]))
    for axes, (measure, rows) in _panel_per_measure(figure, table, sharey=True):
        places = rows["algorithm"].map(rivals.index)
        colours = rows["outcome"].map({"better": style.BLUE, "worse": style.RED}).fillna(style.GREY).tolist()
        axes.axvline(0, color=style.INK, lw=0.6)
        axes.hlines(places, rows["advantage_lower"], rows["advantage_upper"], colours)
        axes.scatter(rows["advantage"], places, s=16, c=colours, zorder=3)
        _finish_rows(axes, rivals, f"Rival minus {style.shorten(reference, 24)}")
        axes.set_title(measure)
    outcomes = {f"{reference} better": style.BLUE, "undecided": style.GREY, f"{reference} worse": style.RED}
    key = [Line2D([], [], color=colour, marker="o", label=name) for name, colour in outcomes.items()]
    figure.legend(handles=key, loc="outside lower center", ncols=3)


def draw_critical_difference(
    figure: Figure, table: pd.DataFrame, *, difference: float, cliques: Sequence[tuple[float, float]]
) -> None:
    """Demšar's diagram: the better half is labelled to the left, the rest to the right."""
    axes, count = figure.subplots(), len(table)
    first_label = 0.8 + 0.4 * len(cliques)
    for place, (name, rank) in enumerate(zip(table["algorithm"], table["mean_rank"], strict=True)):
        left = place < count / 2
        depth, edge = first_label + (place if left else count - 1 - place), 1 if left else count
        axes.plot([rank, rank, edge], [0, depth, depth], color=style.GREY, lw=0.7, clip_on=False)
        label = f" {style.shorten(name, 24)} ({rank:.1f}) "
        axes.text(edge, depth, label, ha="right" if left else "left", va="center")
    for place, span in enumerate(cliques):
        axes.plot(
            span, [0.5 + 0.4 * place] * 2, color=style.BLUE, lw=2.5, solid_capstyle="round", clip_on=False
        )
    axes.set(xlim=(1, count), ylim=(first_label + count / 2, 0), xticks=range(1, count + 1), yticks=[])
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.set_xlabel(f"Mean rank (critical difference {difference:.2f})")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)


def _look(algorithms: Sequence[str], algorithm: str) -> dict[str, Any]:
    round_, place = divmod(algorithms.index(algorithm), len(COLOURS))
    return {"color": COLOURS[place], "dash": DASHES[round_ % 3], "marker": MARKERS[round_ % 3]}


def _panel_per_measure(figure: Figure, table: pd.DataFrame, **shared: bool) -> list[tuple[Axes, Any]]:
    by_measure = table.groupby("measure", sort=False)
    return list(zip(style.panels(figure, by_measure.ngroups, columns=2, **shared), by_measure, strict=True))


def _finish_rows(axes: Axes, names: Sequence[str], label: str) -> None:
    style.label_rows(axes, names)
    axes.set_xlabel(label)
    axes.grid(axis="x")


def _scatter_by_role(axes: Axes, table: pd.DataFrame, x: str, y: str) -> None:
    for role, colour in ROLE_COLOURS.items():
        if len(rows := table[table["role"] == role]):
            axes.scatter(
                rows[x], rows[y], s=6, color=colour, alpha=0.7, lw=0, rasterized=True, label=role.capitalize()
            )


def _legend(figure: Figure, axes: Axes, **keys: Any) -> None:
    handles, labels = axes.get_legend_handles_labels()
    columns = max(2, int(figure.get_figwidth() / 1.3))
    figure.legend(
        handles,
        [style.shorten(each, 24) for each in labels],
        loc="outside lower center",
        ncols=columns,
        **keys,
    )
