"""The map of a network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from bapfate.report import style
from bapfate.report.charts import network_borders
from bapfate.report.charts.network import MARKS
from bapfate.report.charts.network_borders import Box

SEA, LAND = "#e3eef6", "#fbfbf9"
COLOURS = "YlOrRd"
LEAST_MARGIN_DEGREES = 0.03
FLATTEST, TALLEST = 0.5, 1.1
"""The map's height over its width."""
DOT_POINTS_AN_INCH = 0.55
# From a dot to its label: the gap in points, and the angle, the plainest first.
GAPS = (2.5, 9, 18, 30, 45, 65)
DIRECTIONS = sorted(range(0, 360, 15), key=lambda degrees: (degrees % 180 > 0, degrees % 45 > 0))
ALIGNMENTS = ("right", "center", "left"), ("top", "center", "bottom")


def extent(table: pd.DataFrame) -> tuple[Box, float]:
    """The stations with a margin, and the height of that map over its width."""
    places = table[["longitude", "latitude"]].to_numpy()
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    # A degree of longitude shrinks towards the poles.
    scale = np.array([max(np.cos(np.radians(middle[1])), 0.1), 1])
    size = np.ptp(places, axis=0) * scale
    size = size + 2 * max(0.11 * size.max(), LEAST_MARGIN_DEGREES)
    size = np.maximum(size, [size[1] / TALLEST, size[0] * FLATTEST])
    (west, south), (east, north) = middle - size / scale / 2, middle + size / scale / 2
    return (west, east, south, north), size[1] / size[0]


def draw_map(figure: Figure, table: pd.DataFrame, *, label: str, levels: dict[str, float]) -> None:
    """`table` has the highest station first. Those with a `label` are named wherever there is room."""
    axes, (box, shape) = figure.subplots(), extent(table)
    axes.set(xlim=box[:2], ylim=box[2:], xlabel="Longitude (°E)", ylabel="Latitude (°N)", box_aspect=shape)
    axes.spines[:].set_visible(True)
    axes.locator_params(nbins=5)
    if network_borders.has_borders():
        _draw_land(axes, box)
    is_wide = figure.get_figwidth() > 5
    diameter = 2.5 + DOT_POINTS_AN_INCH * figure.get_figwidth()
    scale = Normalize(min(0, table["mean"].min()), table["mean"].max())
    key: list[Line2D] = []
    for basis, (marker, *_) in reversed(MARKS.items()):
        if len(own := table[table["basis"] == basis].iloc[::-1]):
            size = diameter**2 * (1 if marker == "o" else 0.6)
            dots = axes.scatter(own["longitude"], own["latitude"], size, own["mean"], marker=marker)
            dots.set(cmap=COLOURS, norm=scale, edgecolor=style.INK, linewidth=0.5, zorder=3)
            key.insert(
                0, Line2D([], [], marker=marker, ls="", mfc="white", mec=style.INK, label=basis.capitalize())
            )
    bar = figure.colorbar(
        dots,
        label=label,
        location="right" if is_wide else "bottom",
        aspect=30,
        shrink=0.7,
        ticks=ticker.MaxNLocator(6),
    )
    for name, level in levels.items():
        if level <= table["mean"].max():
            mark = bar.ax.axhline if is_wide else bar.ax.axvline
            key.append(mark(level, color=style.INK, ls="--", lw=0.8, label=name))
    figure.legend(handles=key, loc="outside upper center", ncols=3 if is_wide else 2)
    names = [_name(axes, row.label, (row.longitude, row.latitude)) for row in table.itertuples() if row.label]
    axes.add_artist(_LabelPlacer(axes, names, table[["longitude", "latitude"]].to_numpy(), diameter / 2))


def _draw_land(axes: Axes, box: Box) -> None:
    # Cut to the frame, or a vector file would hold the whole continent.
    frame = Bbox([box[::2], box[1::2]]).expanded(1.1, 1.1)
    outlines, colours = [], []
    for is_water, points in network_borders.shores(box):
        if len(inside := np.asarray(Path(points).clip_to_bbox(frame).vertices)):
            outlines.append(inside)
            colours.append(SEA if is_water else LAND)
    axes.set_facecolor(SEA)
    axes.add_collection(PolyCollection(outlines, fc=colours, ec="#9db4c6", lw=0.3), autolim=False)
    axes.add_collection(LineCollection(network_borders.borders(box), color=style.GREY, lw=0.6), autolim=False)


def _name(axes: Axes, text: str, place: tuple[float, float]) -> Annotation:
    name = axes.annotate(text, place, (0, 0), textcoords="offset points", size="small", zorder=4)
    name.set(in_layout=False, bbox={"fc": "white", "ec": "none", "pad": 0.6, "alpha": 0.7})
    return name


@dataclass(frozen=True)
class _Position:
    """Where a label could stand, in pixels."""

    box: Bbox
    leader: Path
    properties: dict[str, Any]

    def meets(self, other: "_Position") -> bool:
        return (
            self.box.overlaps(other.box)
            or self.leader.intersects_bbox(other.box)
            or other.leader.intersects_bbox(self.box)
            or self.leader.intersects_path(other.leader)
        )

    def crosses(self, centres: np.ndarray, radius: float) -> bool:
        """A line across another dot would seem to name it."""
        start, end = np.asarray(self.leader.vertices)
        along = np.linspace(start, end, 20)
        return bool((np.linalg.norm(along[:, None] - centres, axis=2) < radius).any())


class _LabelPlacer(Artist):
    """Moves the labels clear of the dots and of each other, at drawing time, when all sizes are final."""

    def __init__(self, frame: Axes, names: Sequence[Annotation], places: np.ndarray, radius: float) -> None:
        super().__init__()
        self.frame, self.names, self.places, self.radius = frame, names, places, radius
        self.set(zorder=3.5, in_layout=False)

    def draw(self, renderer: RendererBase) -> None:
        point = float(np.asarray(renderer.points_to_pixels(1)))
        centres, radius = self.frame.transData.transform(self.places), point * self.radius
        dots = [Bbox([centre, centre]).padded(radius) for centre in centres]
        taken: list[_Position] = []
        for name in self.names:
            name.set_visible(True)
            apart = np.linalg.norm(centres - self.frame.transData.transform(name.xy), axis=1) > radius
            for one in self._positions(name, renderer, point):
                if self._is_free(one, dots, taken) and not one.crosses(centres[apart], radius):
                    taken.append(one)
                    name.set(**one.properties)
                    Line2D(*np.transpose(one.leader.vertices), color=style.INK, lw=0.4).draw(renderer)
                    break
            else:
                name.set_visible(False)

    def _positions(self, name: Annotation, renderer: RendererBase, point: float) -> Iterator[_Position]:
        dot, size = self.frame.transData.transform(name.xy), name.get_window_extent(renderer).size
        for gap, angle in product(GAPS, np.radians(DIRECTIONS)):
            way = np.array([np.cos(angle), np.sin(angle)])
            direction = np.sign(way.round(6)).astype(int)
            offset = way * (self.radius + gap)
            corner = dot + point * offset - size * (1 - direction) / 2
            box = Bbox([corner, corner + size])
            across, up = (words[side + 1] for words, side in zip(ALIGNMENTS, direction, strict=True))
            leader = Path([dot + point * way * self.radius, dot + point * offset])
            yield _Position(
                box.padded(point / 2), leader, {"position": tuple(offset), "ha": across, "va": up}
            )

    def _is_free(self, one: _Position, dots: list[Bbox], taken: list[_Position]) -> bool:
        return (
            self.frame.bbox.count_contains(one.box.corners()) == 4
            and not any(one.meets(other) for other in taken)
            and not one.box.count_overlaps(dots)
        )
