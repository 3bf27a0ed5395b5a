"""A study as a few closing lines for the terminal."""

from collections import defaultdict
from pathlib import Path

from bapfate.study import Study


def headline(study: Study) -> str:
    if study.validation is None:
        return "Finished."
    held_out, selection = study.validation.metrics, study.validation.selection
    line = f"R² {held_out['r2']:.2f} and RMSE {held_out['rmse']:.3g} on held-out samples"
    if selection is not None:
        line += f"; selection score, on the samples it was tuned on, R² {selection['r2']:.2f}"
    return f"{line}."


def closing_lines(study: Study, folder: Path) -> str:
    """The report's first screen in brief."""
    from bapfate.report.document import report_page
    from bapfate.report.page import FILE

    samples = study.samples
    simulated = " (simulated, not measured)" * samples.simulated
    lines = [f"Data: {samples.name}, {len(samples):,} samples of {samples.target}{simulated}"]
    briefs: dict[str, list[str]] = defaultdict(list)
    for section in report_page(study).sections:
        for finding in section.findings:
            briefs[finding.question].append(finding.brief or finding.answer)
    for question, answers in briefs.items():
        lines += [question, *(f"  {answer}" for answer in answers)]
    lines.append(f"Results: {folder / FILE if 'report' in study.settings.steps else folder}")
    return "\n".join(lines).replace("\N{NO-BREAK SPACE}", " ")
