"""A study as report.html."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from bapfate.report.blocks import Details, Section
from bapfate.report.page import Page, write_page

if TYPE_CHECKING:
    from bapfate.study import Study


@dataclass(frozen=True)
class Provenance:
    """What a reader needs to repeat the run. Whatever is left empty is left out of the page."""

    command: str = ""
    config: str = ""
    """As YAML."""
    versions: Mapping[str, str] = field(default_factory=dict)


def write_report(study: "Study", folder: str | Path, provenance: Provenance | None = None) -> Path:
    """Write report.html and figures/ into the folder, for whichever steps the study ran."""
    page = report_page(study, provenance or Provenance())
    return write_page(page, Path(folder) / "report.html", workers=study.settings.workers)


def report_page(study: "Study", provenance: Provenance) -> Page:
    # Imported late, so that the processes that draw need not load the whole program to reach their charts.
    from bapfate.report.sections import (
        agreement,
        data,
        description,
        drivers,
        environments,
        methods,
        model,
        rules,
        trend,
    )

    steps = (description, trend, drivers, environments, rules, model, data, agreement)
    parts = [section for step in steps for section in step.sections(study)]
    parts.append(methods.methods_section(study, parts, provenance))
    if folded := [Details(part.title, part.appendix) for part in parts if part.appendix]:
        parts.append(Section("Appendix", folded))
    samples = study.samples
    return Page(data.title(samples), data.subtitle(samples), parts, samples.simulated, samples.credit)
