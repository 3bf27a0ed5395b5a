"""The first paper's Figures 1 to 6 for one group of runs. Each function gives no chart or one."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from bapfate.report import style
from bapfate.report.blocks import Chart
from bapfate.report.charts import comparison as draw
from bapfate.report.comparison.measures import in_sentence, long_scores, measure_name
from bapfate.report.wording import fixed, listing
from bapfate.stats.comparison_runs import RunGroup, best_so_far

CURVE_POINTS = 300
NARROW = 4.4


def split_chart(group: RunGroup, prefix: str) -> list[Chart]:
    samples = group.runs[0].read_samples().drop(columns="predicted")
    caption = "The target, by what each sample was used for (the paper's Figure 1)."
    if (samples["role"] == "training").any():
        caption += " Samples in the gap beside a held-out period are drawn as training, but were not used."
    drawing = partial(draw.draw_split, target=group.data.target)
    shown = samples.iloc[style.thin(len(samples))]
    return [Chart(f"{prefix}split", caption + style.thinning_note(len(samples)), shown, drawing, 2.4)]


def convergence_chart(group: RunGroup, prefix: str) -> list[Chart]:
    # The first few evaluations are so poor that they would flatten the rest.
    first = max(1, int(group.protocol["search.population"]) // 2)
    curves = []
    for algorithm in group.algorithms:
        runs = pd.concat([best_so_far(run.trials) for run in group.runs_of(algorithm)], axis=1)
        median = runs.median(axis=1)
        if len(median) > first:
            counts = np.unique(np.linspace(first, len(median), CURVE_POINTS).astype(int))
            curve = pd.DataFrame({"algorithm": algorithm, "evaluations": counts, "value": median[counts]})
            curves.append(curve[np.isfinite(curve["value"])])
    if not curves:
        return []
    caption = (
        "The best score so far, as the median over the seeds (convergence in the paper's Figures 2 and 3)."
    )
    drawing = partial(draw.draw_curves, algorithms=group.algorithms, x="evaluations", y="value")
    return [Chart(f"{prefix}convergence", caption, _with_r2(group, pd.concat(curves)), drawing, 3.4)]


def spread_chart(group: RunGroup, stage: str, prefix: str) -> list[Chart]:
    caption = "The scores over the seeds, as box and violin plots (the paper's Figures 2 and 3)."
    drawing = partial(draw.draw_spread, algorithms=group.algorithms)
    table, note = _without_bystanders(group, long_scores(group, stage), stage)
    return [Chart(f"{prefix}spread_{stage}", caption + note, table, drawing, _row_height(group))]


def swarm_chart(group: RunGroup, prefix: str) -> list[Chart]:
    members = pd.concat(
        run.final_scores().to_frame("score").assign(algorithm=run.algorithm) for run in group.best_runs()
    )
    scored = members[np.isfinite(members["score"])]
    if scored.empty:
        return []
    # One booster that diverged would squeeze all others into a line.
    lower, upper = scored["score"].quantile([0.25, 0.75])
    shown = scored[scored["score"] <= upper + 3 * (upper - lower)]
    table = _with_r2(group, shown.rename(columns={"score": "value"}))
    caption = (
        "The final population of each algorithm's best run (the swarm plots of the paper's Figures 2 and 3)."
    )
    if any(run.trials["fold"].nunique() > 1 for run in group.runs):
        caption += " A point is the mean over the folds of the best member, of the second best, and so on."
    if len(shown) < len(members):
        hidden = (
            members["algorithm"].value_counts(sort=False).sub(shown["algorithm"].value_counts(), fill_value=0)
        )
        counts = listing(f"{count:.0f} of {name}" for name, count in hidden[hidden > 0].items())
        caption += (
            f" Members far worse than the rest, or dropped before a full score, are not drawn: {counts}."
        )
    drawing = partial(draw.draw_swarms, algorithms=group.algorithms)
    return [Chart(f"{prefix}final_population", caption, table, drawing, _row_height(group))]


def density_chart(group: RunGroup, stage: str, prefix: str) -> list[Chart]:
    curves = []
    for (measure, algorithm), values in long_scores(group, stage).groupby(
        ["measure", "algorithm"], sort=False
    )["value"]:
        if values.nunique() > 2:
            grid = np.linspace(values.min() - 1.5 * values.std(), values.max() + 1.5 * values.std(), 80)
            density = stats.gaussian_kde(values)(grid)
            curves.append(
                pd.DataFrame({"measure": measure, "algorithm": algorithm, "value": grid, "density": density})
            )
    if not curves:
        return []
    caption = "Kernel density estimates of the scores over the seeds (the paper's Figure 4)."
    drawing = partial(draw.draw_curves, algorithms=group.algorithms, x="value", y="density")
    return [Chart(f"{prefix}density_{stage}", caption, pd.concat(curves), drawing)]


def joint_chart(group: RunGroup, stage: str, prefix: str) -> list[Chart]:
    if group.scores(stage, "r2").empty:
        return []
    leaders = group.scores(stage).mean().nsmallest(2).index
    table = _side_by_side(group, (stage, "mse"), (stage, "r2"))
    caption = (
        f"MSE and R² of each run of {listing(leaders)}, best by the mean (the paper's Figure 5). "
        "On one set of rows each follows from the other, so the runs lie on a line."
    )
    drawing = partial(draw.draw_joint, algorithms=group.algorithms, histograms=True)
    table = table[table["algorithm"].isin(leaders)]
    return [Chart(f"{prefix}joint_{stage}", caption, table, drawing, 3.2, NARROW)]


def transfer_chart(group: RunGroup, prefix: str) -> list[Chart]:
    both = _side_by_side(group, ("selection", "mse"), ("held_out", "mse"))
    table, note = _without_bystanders(group, both, "selection")
    scores = table.iloc[:, -2:]
    if scores.nunique().min() < 3:
        return []
    caption = (
        f"Does a lower {in_sentence(measure_name(group, 'selection'))} bring a lower error on unseen "
        f"samples? A point is a run; their rank correlation is {fixed(scores.corr('spearman').iloc[0, 1])}."
    )
    drawing = partial(draw.draw_joint, algorithms=group.algorithms, histograms=False)
    return [Chart(f"{prefix}selection_and_held_out", caption + note, table, drawing, 3.6)]


def prediction_chart(group: RunGroup, prefix: str) -> list[Chart]:
    leaders = sorted(group.best_runs(), key=lambda run: run.selection.get("mse", np.inf))[:4]
    tables = [run.read_samples().dropna().assign(algorithm=run.algorithm) for run in leaders]
    count = len(tables[0])
    caption = (
        f"Predictions of the best run of {listing(run.algorithm for run in leaders)} (the paper's Figure 6)."
    )
    shown = pd.concat(table.iloc[style.thin(len(table))] for table in tables)
    drawing = partial(draw.draw_predictions, target=group.data.target)
    width = min(style.WIDTH, 0.6 + 2 * len(leaders))
    return [Chart(f"{prefix}predictions", caption + style.thinning_note(count), shown, drawing, 2.4, width)]


def effect_chart(group: RunGroup, tests: Mapping[str, pd.DataFrame], prefix: str) -> list[Chart]:
    reference = group.algorithms[0]
    columns = ["advantage", "advantage_lower", "advantage_upper", "outcome"]
    tables, notes = zip(
        *(
            _without_bystanders(group, table[columns].reset_index(names="algorithm"), stage)
            for stage, table in tests.items()
        ),
        strict=True,
    )
    table = pd.concat(
        table.assign(measure=measure_name(group, stage)) for stage, table in zip(tests, tables, strict=True)
    )
    caption = (
        f"Mean differences with 95% intervals; to the right {reference} has the lower score. The colours "
        "give the outcome after Holm's correction."
    )
    drawing = partial(draw.draw_effects, reference=reference)
    return [Chart(f"{prefix}effects", caption + "".join(notes), table, drawing, _row_height(group) + 0.3)]


def _without_bystanders(group: RunGroup, table: pd.DataFrame, stage: str) -> tuple[pd.DataFrame, str]:
    """A run without a search is so far behind on the selection score that it would flatten the rest."""
    idle = list(dict.fromkeys(run.algorithm for run in group.runs if len(run.last_search) == 1))
    rest = table[~table["algorithm"].isin(idle)]
    if stage != "selection" or not 0 < len(rest) < len(table):
        return table, ""
    return rest, f" For {listing(idle)}, without a search, the selection score is only in the tables."


def _row_height(group: RunGroup) -> float:
    return max(1.6, 0.7 + 0.24 * len(group.algorithms))


def _side_by_side(group: RunGroup, *measures: tuple[str, str]) -> pd.DataFrame:
    columns = {measure_name(group, *measure): group.scores(*measure).unstack() for measure in measures}
    return pd.DataFrame(columns).dropna().rename_axis(["algorithm", "seed"]).reset_index()


def _with_r2(group: RunGroup, scores: pd.DataFrame) -> pd.DataFrame:
    """A search's scores under their name and, where they are MSE on one set of rows, as R² too."""
    tables = [scores.assign(measure=measure_name(group, "selection"))]
    if known := next((run.selection for run in group.runs if run.selection.get("r2", 1) < 1), None):
        variance = known["mse"] / (1 - known["r2"])
        tables.append(
            scores.assign(
                value=1 - scores["value"] / variance, measure=measure_name(group, "selection", "r2")
            )
        )
    return pd.concat(tables, ignore_index=True)
