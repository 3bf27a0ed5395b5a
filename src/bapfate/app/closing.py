"""A study as a few closing lines for the terminal."""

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
    samples = study.samples
    lines = {"Data": f"{samples.name}: {len(samples):,} samples of {samples.target}"}
    if samples.simulated:
        lines["Data"] += " (simulated, not measured)"
    if study.validation is not None:
        lines["Score"] = headline(study)
        skill = study.validation.metrics["skill"]
        verdict = f"{skill:.0%} less squared error than" if skill >= 0.005 else "no better than"
        lines["Skill"] = f"{verdict} a seasonal mean"
    if study.explanation is not None:
        lines["Drivers"] = ", ".join(study.explanation.summary()["drivers"]) or "none found"
    if study.rules is not None:
        rules = study.rules.summary()["rules"]
        example = f", such as {rules['leading'][0]}" if rules["confirmed"] and rules["leading"] else ""
        lines["Rules"] = f"{rules['confirmed'] or 'none'} confirmed on held-out periods{example}"
    lines["Results"] = str(folder / "report.html" if "report" in study.settings.steps else folder)
    return "\n".join(f"{label + ':':<9}{text}" for label, text in lines.items())
