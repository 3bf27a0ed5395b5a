"""Charts into figures of a journal's size, and into files on several cores."""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib
from joblib import Parallel, cpu_count, delayed
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from bapfate.data.writing import write_csv
from bapfate.errors import warn_of_failure
from bapfate.report import fonts, style
from bapfate.report.blocks import Chart
from bapfate.report_settings import ReportSettings

log = logging.getLogger(__name__)

CHARTS_WORTH_A_PROCESS = 6
MARK_HEIGHT = 0.14
SCREEN_DPI = 130
EMBEDDED_PIXELS = 1000
"""The least width, for a whole-page figure, of the copy inside the page."""
# Without a date, the same figure is the same file.
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "eps": {}}
BITMAP_OPTIONS: dict[str, dict] = {"png": {"compress_level": 1}, "tiff": {"compression": "tiff_lzw"}}


@dataclass(frozen=True)
class Picture:
    """A chart as the page embeds it."""

    webp: bytes
    files: tuple[str, ...]
    warnings: tuple[str, ...]
    lacks_glyphs: bool


class StyledFigure(Figure):
    """Keeps its look when a user saves it, and shows itself in a notebook without pyplot."""

    settings: ReportSettings

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        font = self.settings.font
        embedded = fonts.for_embedding(font) if keywords.get("format") == "pdf" else font
        with matplotlib.rc_context(style.rc_params(embedded, _font_size(self.settings))):
            super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=SCREEN_DPI)
        return picture.getvalue()


def draw_chart(chart: Chart, settings: ReportSettings, *, simulated: bool) -> StyledFigure:
    with _styled(settings):
        return _laid_out(chart, settings, simulated)


def save_charts(
    charts: Sequence[Chart],
    folder: Path,
    settings: ReportSettings | None = None,
    *,
    simulated: bool,
    workers: int | None = None,
) -> dict[str, Picture | None]:
    """Write each chart's files, and return the pictures by name: None for a chart that failed."""
    if len({chart.name for chart in charts}) < len(charts):
        raise ValueError(f"Two charts share a name: {sorted(chart.name for chart in charts)}")
    folder.mkdir(parents=True, exist_ok=True)
    processes = max(1, min(workers or cpu_count(), len(charts) // CHARTS_WORTH_A_PROCESS))
    # Matplotlib's settings are global, so threads will not do.
    saved = Parallel(processes, backend="loky", batch_size=1, max_nbytes=None)(
        delayed(_attempt)(chart, folder, settings or ReportSettings(), simulated) for chart in charts
    )
    pictures: dict[str, Picture | None] = {}
    for chart, outcome in zip(charts, saved, strict=True):
        pictures[chart.name] = outcome if isinstance(outcome, Picture) else None
        if isinstance(outcome, Exception):
            warn_of_failure(f"The figure {chart.name}", outcome)
        for message in outcome.warnings if isinstance(outcome, Picture) else ():
            warnings.warn(f"{chart.name}: {message}", stacklevel=2)
    if any(picture and picture.lacks_glyphs for picture in pictures.values()):
        log.warning(
            "No installed font has every letter of your names, so the figures show boxes. "
            "Install Noto Sans CJK, then delete the font list in %s.",
            matplotlib.get_cachedir(),
        )
    return pictures


def _attempt(chart: Chart, folder: Path, settings: ReportSettings, simulated: bool) -> Picture | Exception:
    try:
        return save_chart(chart, folder, settings, simulated=simulated)
    except OSError:
        raise
    except Exception as error:
        return error


def save_chart(
    chart: Chart, folder: Path, settings: ReportSettings | None = None, *, simulated: bool
) -> Picture:
    settings = settings or ReportSettings()
    write_csv(chart.table, folder / f"{chart.name}.csv")
    with _styled(settings), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        canvas = FigureCanvasAgg(_laid_out(chart, settings, simulated))
        canvas.draw()
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
        for ending in settings.formats:
            path = folder / f"{chart.name}.{ending}"
            if ending in BITMAP_OPTIONS:
                image.save(path, dpi=(settings.dpi, settings.dpi), **BITMAP_OPTIONS[ending])
            else:
                canvas.figure.savefig(path, format=ending, metadata=UNDATED[ending])
    others = tuple(str(one.message) for one in caught if not str(one.message).startswith("Glyph"))
    webp = io.BytesIO()
    smaller = max(1, int(_inches(settings) * settings.dpi // EMBEDDED_PIXELS))
    image.reduce(smaller).save(webp, "WEBP", lossless=True, method=1, quality=0)
    files = tuple(f"{chart.name}.{ending}" for ending in (*settings.formats, "csv"))
    return Picture(webp.getvalue(), files, others, lacks_glyphs=len(others) < len(caught))


def _inches(settings: ReportSettings) -> float:
    if settings.width_mm:
        return settings.width_mm / 25.4
    return style.WIDTH if settings.columns == 2 else style.COLUMN_WIDTH


def _font_size(settings: ReportSettings) -> float:
    is_narrow = _inches(settings) < (style.WIDTH + style.COLUMN_WIDTH) / 2
    return settings.font_size or (style.COLUMN_FONT_SIZE if is_narrow else style.FONT_SIZE)


@contextmanager
def _styled(settings: ReportSettings) -> Iterator[None]:
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(style.rc_params(settings.font, _font_size(settings)))
        yield


def _laid_out(chart: Chart, settings: ReportSettings, simulated: bool) -> StyledFigure:
    """The layout costs more than the drawing, so it is found once and then left alone."""
    # A chart's size is given for the usual type, and follows it as far as the width allows.
    scale = _font_size(settings) / style.FONT_SIZE
    width = _inches(settings) if chart.width >= style.WIDTH else min(_inches(settings), chart.width * scale)
    height = scale * (chart.height + simulated * MARK_HEIGHT)
    below_mark = (0, 0, 1, scale * chart.height / height)
    layout = ConstrainedLayoutEngine(rect=below_mark)
    figure = StyledFigure((width, height), dpi=settings.dpi, layout=layout)
    figure.settings = settings
    FigureCanvasAgg(figure)  # text is measured on it
    chart.draw(figure, chart.table)
    _letter_panels(figure)
    layout.execute(figure)
    # The layout allows for a label's height but not its length, which can outgrow a narrow panel.
    if width < style.WIDTH and (excess := figure.get_tightbbox().x1 / width - 1) > 0:
        layout.set(rect=(0, 0, 1 - 1.5 * excess, below_mark[3]))
        layout.execute(figure)
    figure.set_layout_engine(None)
    if simulated:
        figure.text(
            0.995, 1 - 0.03 / height, "Simulated data", ha="right", va="top", size="small", c=style.RED
        )
        for legend in figure.legends:
            legend.set_bbox_to_anchor(below_mark)
    return figure


def _letter_panels(figure: Figure) -> None:
    """Twins share their panel's letter; colour bars and blank panels get none."""
    shown = [axes for axes in figure.axes if axes.get_label() != "<colorbar>" and axes.axison]
    panels = {axes.get_position(original=True).bounds: axes for axes in reversed(shown)}.values()
    if 1 < len(panels) <= len(ascii_lowercase):
        for letter, axes in zip(ascii_lowercase, sorted(panels, key=shown.index), strict=False):
            axes.set_title(f"({letter}) {axes.get_title('left')}".rstrip(), loc="left")
