"""Groups of runs as one page, with each table also as CSV and LaTeX."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from bapfate.data.names import counted
from bapfate.data.writing import write_csv
from bapfate.report import style
from bapfate.report.blocks import (
    Block,
    Bullets,
    Chart,
    Details,
    Finding,
    Heading,
    Paragraph,
    Section,
    Table,
    unfolded,
)
from bapfate.report.charts.comparison import draw_critical_difference
from bapfate.report.comparison import figures, tables
from bapfate.report.comparison.measures import STAGES, group_tests, measure_name, stages_of
from bapfate.report.comparison.verdict import ONE_SPLIT, caveats, plain_answer, ranking_verdict, verdict
from bapfate.report.latex import document, latex
from bapfate.report.page import Page, write_page
from bapfate.report.wording import listing
from bapfate.stats.comparison import friedman
from bapfate.stats.comparison_runs import RunGroup, across_budgets, across_data_sets

FILE = "comparison.html"
STAGE_NOTES = {
    "selection": "Each search kept the best of its candidates on these rows. The score shows how well it "
    "searched, and flatters the model that it found.",
    "held_out": "No search saw these samples. This is the error to expect, and the one to report.",
}


def write_comparison(
    groups: Sequence[RunGroup], folder: Path, *, workers: int | None = None
) -> list[Finding]:
    """Write comparison.html, runs.csv, tables/ and figures/, and return the page's verdicts."""
    names = _names(groups)
    # A lone run has nothing to be compared with, and is only listed.
    compared = [group for group in groups if len(group.runs) > 1]
    prefixes = {group: f"group{place}_" if len(compared) > 1 else "" for place, group in enumerate(groups, 1)}
    sections = [_group_section(group, names[group], prefixes[group]) for group in compared]
    for place, family in enumerate(across_data_sets(groups), 1):
        sections += _ranking_section(family, names, f"ranks{place}_")
    sections.append(_overview_section(groups, names))

    simulated = any(group.data.simulated for group in groups)
    _write_tables(sections, folder, simulated)
    write_csv(_run_list(groups), folder / "runs.csv")

    runs = [run for group in compared for run in group.runs]
    subtitle = "No two runs share their data and settings"
    if runs:
        subtitle = (
            f"{counted(len(runs), 'run')} of {counted(len({run.algorithm for run in runs}), 'algorithm')} "
            f"on {listing(dict.fromkeys(group.data.name for group in compared), 4)}"
        )
    credit = list(dict.fromkeys(line for group in groups for line in group.data.credit))
    write_page(
        Page("Optimisers compared", subtitle, sections, simulated, credit), folder / FILE, workers=workers
    )
    return [finding for section in sections for finding in section.findings]


def _write_tables(sections: Sequence[Section], folder: Path, simulated: bool) -> None:
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    blocks = unfolded([block for section in sections for block in section.blocks])
    stems = []
    for table in (block for block in blocks if isinstance(block, Table)):
        path = folder / str(table.file)
        write_csv(table.frame, path)
        marked = replace(table, caption=table.caption + " From simulated data." * simulated)
        path.with_suffix(".tex").write_text(latex(marked), encoding="utf-8")
        stems.append(path.relative_to(folder).with_suffix("").as_posix())
    (folder / "tables.tex").write_text(document(stems), encoding="utf-8")


def _group_section(group: RunGroup, name: str, prefix: str) -> Section:
    tests = group_tests(group)
    blocks: list[Block] = [
        Paragraph(
            f"{counted(len(group.runs), 'run')}: {listing(group.algorithms)}, on "
            f"{counted(len(group.seeds), 'seed')}. The target is {group.data.target}. "
            "“The paper” in the captions is Jovanović et al. (2023), who introduced HSA-SCA."
        ),
        Bullets(caveats(group)),
    ]
    if tests:
        blocks += figures.effect_chart(group, tests, prefix)
    for stage in stages_of(group):
        blocks += [Heading(measure_name(group, stage)), Paragraph(STAGE_NOTES[stage], aside=True)]
        blocks += _stage_blocks(group, stage, tests.get(stage), prefix)
    blocks += [
        *figures.transfer_chart(group, prefix),
        Heading("The searches and their best runs"),
        *figures.convergence_chart(group, prefix),
        *figures.swarm_chart(group, prefix),
        tables.best_run_table(group, prefix),
        tables.hyperparameter_table(group, prefix),
        *figures.prediction_chart(group, prefix),
        Details("Normality and equal variances", [tables.assumption_table(group, prefix)]),
        Details("The split", figures.split_chart(group, prefix)),
    ]
    findings = [Finding(name, verdict(group, tests))]
    if answer := plain_answer(group):
        findings.insert(0, Finding(f"Did {group.algorithms[0]} win{f' on {name}' * bool(prefix)}?", answer))
    return Section(name, blocks, findings, [ONE_SPLIT])


def _stage_blocks(group: RunGroup, stage: str, tests: pd.DataFrame | None, prefix: str) -> list[Block]:
    shown: list[Block] = [
        tables.summary_table(group, stage, "mse", prefix),
        *figures.spread_chart(group, stage, prefix),
    ]
    folded: list[Block] = []
    if tests is not None:
        shown.append(tables.paired_table(group, stage, tests, prefix))
        folded.append(tables.effect_table(group, stage, tests, prefix))
    if not group.scores(stage, "r2").empty:
        folded.append(tables.summary_table(group, stage, "r2", prefix))
    folded += [*figures.density_chart(group, stage, prefix), *figures.joint_chart(group, stage, prefix)]
    return [*shown, Details("Effect sizes, R², densities and joint plots", folded)]


def _ranking_section(family: Sequence[RunGroup], names: dict[RunGroup, str], prefix: str) -> list[Section]:
    """Friedman ranks of the mean scores, among the algorithms that ran on every data set."""
    # A data set with fewer than three algorithms would leave nothing to rank.
    family = [group for group in family if len(group.algorithms) >= 3]
    blocks: list[Block] = []
    sentences = []
    for stage in STAGES:
        means = pd.DataFrame({names[group]: group.scores(stage).mean() for group in family}).dropna()
        if len(means) < 3 or len(family) < 2:
            continue
        measure, ranking = measure_name(family[0], stage), friedman(means.T)
        sentences.append(ranking_verdict(ranking, measure, len(family)))
        ranks = ranking.mean_ranks.rename_axis("algorithm").reset_index(name="mean_rank")
        drawing = partial(
            draw_critical_difference, difference=ranking.critical_difference, cliques=ranking.cliques()
        )
        caption = (
            f"{measure}: mean ranks over the data sets. A bar joins algorithms that Nemenyi's test does not "
            "tell apart."
        )
        table = means.assign(**{"Mean rank": ranking.mean_ranks}).sort_values("Mean rank")
        blocks += [
            Chart(f"{prefix}{stage}", caption, ranks, drawing, style.height_for_rows(len(ranks) // 2 + 3)),
            tables.saved_table(
                table, f"{prefix}{stage}", f"{measure}: the mean over the seeds on each data set."
            ),
        ]
    title = "Across data sets"
    return [Section(title, blocks, [Finding(title, " ".join(sentences))])] if blocks else []


def _overview_section(groups: Sequence[RunGroup], names: dict[RunGroup, str]) -> Section:
    shared = set.intersection(*(set(group.protocol.items()) for group in groups))
    rows = [
        {
            "Data": group.data.name,
            "Digest": group.data.digest,
            "Algorithms": len(group.algorithms),
            "Runs": len(group.runs),
        }
        | {key: value for key, value in group.protocol.items() if (key, value) not in shared}
        for group in groups
    ]
    common = listing(f"{key}={value}" for key, value in sorted(shared)) or "settings of their own"
    listed = pd.DataFrame(rows, index=range(1, len(groups) + 1))
    blocks: list[Block] = [
        Paragraph(
            "Runs that differ in data, split, space, population or budget are never pooled. "
            "runs.csv lists them all, and tables.tex sets every table of this page in LaTeX."
        ),
        tables.saved_table(listed, "groups", f"The groups of runs. All have {common}.", rows="Group"),
    ]
    for place, family in enumerate(across_budgets(groups), 1):
        blocks.append(_budget_table(family, f"budgets{place}"))
    findings = []
    if lone := [names[group] for group in groups if len(group.runs) == 1]:
        answer = f"{counted(len(lone), 'run')} with settings that no other run shares: {listing(lone, 3)}."
        findings.append(Finding("Not compared", answer))
    return Section("Runs and settings", blocks, findings)


def _budget_table(family: Sequence[RunGroup], name: str) -> Table:
    parts = []
    for group in sorted(family, key=lambda group: int(group.protocol["search.budget"])):
        held_out = group.scores("held_out")
        counts = pd.DataFrame({"Budget": int(group.protocol["search.budget"]), "Runs": held_out.count()})
        parts.append(
            counts.assign(**{measure_name(group, stage): group.scores(stage).mean() for stage in STAGES})
        )
    caption = (
        f"Mean scores on {family[0].data.name} at each budget. The budgets are unequal, so nothing is tested."
    )
    return tables.saved_table(pd.concat(parts), name, caption)


def _names(groups: Sequence[RunGroup]) -> dict[RunGroup, str]:
    """The data's name, with the settings in which groups on the same data differ."""
    names = {}
    for group in groups:
        namesakes = [other for other in groups if other.data.name == group.data.name]
        parts = [group.data.name]
        if any(other.data != group.data for other in namesakes):
            parts.append(f"{group.data.target} ({group.data.digest[:6]})")
        parts += [
            f"{key}={value}"
            for key, value in group.protocol.items()
            if any(other.protocol.get(key) != value for other in namesakes)
        ]
        names[group] = ", ".join(parts)
    return names


def _run_list(groups: Sequence[RunGroup]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "group": place,
            "data": run.data.name,
            "algorithm": run.algorithm,
            "seed": run.seed,
            "code": run.code,
        }
        | {f"{stage}_{metric}": value for stage in STAGES for metric, value in getattr(run, stage).items()}
        for place, group in enumerate(groups, 1)
        for run in group.runs
    )
