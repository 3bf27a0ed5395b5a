"""Sections into one self-contained HTML page."""

import base64
import hashlib
import re
from collections.abc import Collection
from functools import partial
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from bapfate.report import style
from bapfate.report.blocks import Chart, Page
from bapfate.report.figures import save_charts
from bapfate.report.grids import with_grids
from bapfate.report_settings import ReportSettings

__all__ = ["FILE", "Page", "first_screen", "write_page"]

FILE = "report.html"
TEMPLATES = files("bapfate.report") / "templates"
FILE_NAME = re.compile(r"((?:\w+/)?\w+\.(?:csv|json|geojson|yaml|tex))\b")


def write_page(
    page: Page, path: Path, settings: ReportSettings | None = None, *, workers: int | None = None
) -> Path:
    """Write the page, and its charts into `figures`. Files beside it that it names become links."""
    charts, folder = page.charts, path.parent
    pictures = save_charts(charts, folder / "figures", settings, simulated=page.simulated, workers=workers)
    template, css, script = (
        (TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.html", "page.css", "page.js")
    )
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    beside = {file.relative_to(folder).as_posix() for depth in ("*", "*/*") for file in folder.glob(depth)}
    environment.filters.update(
        also_latex=partial(_also_latex, files=beside),
        kind=lambda block: type(block).__name__,
        base64=_base64,
        linked=partial(_linked, files=beside),
    )
    html = environment.from_string(template).render(
        page=with_grids(page),
        findings=first_screen(page),
        pictures=pictures,
        figure_numbers=_figure_numbers(page),
        limits=list(dict.fromkeys(limit for section in page.sections for limit in section.limits)),
        full_width=style.WIDTH,
        css=css,
        script=script,
        script_hash=hashlib.sha256(script.encode()).digest(),
    )
    path.write_text(html, encoding="utf-8", newline="\n")
    return path


def first_screen(page: Page) -> list[tuple[str, int, str]]:
    """Each question once, with the first section that answers it and all its answers."""
    asked: dict[str, tuple[int, list[str]]] = {}
    for place, section in enumerate(page.sections, 1):
        for finding in section.findings:
            asked.setdefault(finding.question, (place, []))[1].append(finding.answer)
    return [(question, place, " ".join(answers)) for question, (place, answers) in asked.items()]


def _figure_numbers(page: Page) -> dict[str, str]:
    """Folded figures are numbered apart, as a paper's supplement is."""
    shown = [block.name for section in page.sections for block in section.blocks if isinstance(block, Chart)]
    folded = [chart.name for chart in page.charts if chart.name not in shown]
    numbers = {name: str(place) for place, name in enumerate(shown, 1)}
    return numbers | {name: f"S{place}" for place, name in enumerate(folded, 1)}


def _linked(text: str, files: Collection[str]) -> Markup:
    link = Markup('<a href="{}">{}</a>')
    return Markup().join(
        link.format(quote(one), one) if one in files else one for one in FILE_NAME.split(text)
    )


def _also_latex(file: str, files: Collection[str]) -> str:
    twin = f"{file.removesuffix('.csv')}.tex"
    return f"{file}, {twin}" if twin in files else file


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
