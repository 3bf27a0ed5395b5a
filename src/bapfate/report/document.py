"""A study as report.html."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

from bapfate.data.writing import write_csv
from bapfate.errors import require_choice, warn_of_failure
from bapfate.report import stored_page
from bapfate.report.blocks import Bullets, Details, Finding, Page, Paragraph, Section
from bapfate.report.figures import StyledFigure, draw_chart
from bapfate.report.fonts import require_font
from bapfate.report.names import STAND_IN, names_of
from bapfate.report.page import FILE, write_page
from bapfate.report.sections import (
    agreement,
    data,
    description,
    drivers,
    environments,
    model,
    network,
    outlook,
    rules,
    trend,
    wind,
)
from bapfate.report.sections.methods import Provenance, methods_section
from bapfate.report.wording import listing
from bapfate.report_settings import ReportSettings
from bapfate.study import Study

# In the order of a reader's questions.
TOPICS = (description, network, trend, outlook, drivers, wind, environments, rules, model, data, agreement)
FIRST_IN_METHODS = (data, description, model)

_sections: WeakKeyDictionary[Study, dict[ModuleType, list[Section]]] = WeakKeyDictionary()


def write_report(
    study: Study, folder: str | Path, provenance: Provenance | None = None, *, in_run_folder: bool = False
) -> Path:
    """Write report.html and figures/ for whichever steps ran, and the tables that the page links to.

    A run's folder has the tables already, and gets the stored page that `bapfate redraw` reads.
    """
    folder, settings = Path(folder), study.settings
    require_font(settings.report.font)
    folder.mkdir(parents=True, exist_ok=True)
    if in_run_folder:
        stored_page.save(report_page(_with_stand_ins(study), provenance), names_of(study), folder)
    else:
        write_tables(study, folder)
    page = report_page(study, provenance)
    return write_page(page, folder / FILE, settings.report, workers=settings.workers)


def write_tables(study: Study, folder: Path) -> None:
    for stem, table in study.tables().items():
        write_csv(table, folder / f"{stem}.csv")
    for name, text in study.documents().items():
        (folder / name).write_text(text, encoding="utf-8")


def report_page(study: Study, provenance: Provenance | None = None) -> Page:
    if study not in _sections:
        _sections[study] = {topic: _attempt(topic.sections, study) for topic in TOPICS}
    by_topic = _sections[study]
    parts = [part for topic in TOPICS for part in by_topic[topic]]
    as_in_a_paper = [part for topic in dict.fromkeys(FIRST_IN_METHODS + TOPICS) for part in by_topic[topic]]
    shown = [part for part in parts if part.blocks or part.findings or part.limits]
    if study.not_run:
        reasons = [f"The {step} step could not run. {reason}" for step, reason in study.not_run.items()]
        steps = f"{listing(study.not_run)} step{'s' * (len(reasons) > 1)}"
        missing = Finding(
            "What is missing?", f"The {steps} could not run. {next(iter(study.not_run.values()))}"
        )
        shown.append(Section("What could not run", [Bullets(reasons)], findings=[missing]))
    folded = [Details(part.title, part.appendix) for part in parts if part.appendix]
    shown += [methods_section(study, as_in_a_paper, provenance or Provenance())]
    shown += [Section("Appendix", folded)] if folded else []
    samples = study.samples
    return Page(data.title(samples), data.subtitle(samples), shown, samples.simulated, samples.credit)


def figure(study: Study, name: str, settings: ReportSettings) -> StyledFigure:
    """The figure behind figures/NAME.png."""
    require_font(settings.font)
    if settings.labels != study.settings.report.labels:
        study = replace(study, settings=replace(study.settings, report=settings))
    charts = {chart.name: chart for chart in report_page(study).charts}
    require_choice("figure", name, charts)
    return draw_chart(charts[name], settings, simulated=study.samples.simulated)


def _attempt(sections: Callable[[Study], list[Section]], study: Study) -> list[Section]:
    try:
        return sections(study)
    except Exception as error:
        topic = sections.__module__.rpartition(".")[2]
        warn_of_failure(f"The report's part on {topic}", error)
        return [Section(topic.title(), [Paragraph("This part could not be written. Its tables are whole.")])]


def _with_stand_ins(study: Study) -> Study:
    labels = {name: chr(STAND_IN + place) for place, name in enumerate(study.samples.columns)}
    report = replace(study.settings.report, labels=labels)
    return replace(study, settings=replace(study.settings, report=report))
