"""The model: how well it predicts what it has not seen."""

from functools import partial

import numpy as np
import pandas as pd

from bapfate.data.names import counted
from bapfate.model import Validation
from bapfate.report import style, wording
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section, Table
from bapfate.report.charts.model import draw_agreement
from bapfate.report.sections import tuning
from bapfate.report.sections.series import series_chart
from bapfate.report.wording import amount, fixed, percent
from bapfate.stats.blocks import calendar_blocks, resample_blocks
from bapfate.stats.calendar import has_two_years
from bapfate.stats.metrics import LABELS, score, skill
from bapfate.stats.splits import default_gap_days
from bapfate.study import Study

BOOTSTRAP_DRAWS = 1000
SKILL_METHOD = (
    "Skill is the share of the seasonal mean's squared error that the model removes on held-out samples; "
    f"its interval comes from {BOOTSTRAP_DRAWS:,} bootstrap draws of blocks of calendar time."
)
MAIN_METRICS = ("r2", "rmse", "mae", "fac2")
IN_TARGET_UNITS = ("rmse", "mae", "mb", "mge")
UNSEEN = {
    "blocked": "On periods that it had not seen",
    "chronological": "On the latest period, which it had not seen",
    "paper": "On the latest period, which neither fitting nor tuning saw",
    "random": "On randomly held-out samples",
    "station": "At stations that it had not seen",
}


def sections(study: Study) -> list[Section]:
    validation = study.validation
    if validation is None:
        return []
    interval = skill_interval(study, validation)
    scores = _scores(study, validation)
    blocks: list[Block] = [
        Paragraph(
            f"{_protocol(study, validation)} The yardstick is the seasonal mean: the usual level for "
            "the time of year, learnt from the same training rows."
        ),
        *(Paragraph(note, aside=True) for note in validation.notes),
        Table(scores.loc[list(MAIN_METRICS)], _scores_caption(validation)),
        series_chart(study),
        Details("Observed against predicted", _agreement_blocks(study, validation)),
        Details("All scores, and scores by fold", [Table(scores), *_breakdowns(validation)]),
        Details("Tuning and hyperparameters", tuning.blocks(study)),
    ]
    return [
        Section(
            "The model",
            blocks,
            findings=[Finding("How well can it be predicted?", _answer(study, validation, interval))],
            limits=_limits(study),
            methods=[*tuning.methods(study), _protocol(study, validation), SKILL_METHOD],
            references=tuning.REFERENCES,
        )
    ]


def _limits(study: Study) -> list[str]:
    kind = study.settings.split.kind
    if kind == "random":
        return ["Random splits flatter a model, since neighbouring samples are alike."]
    if kind != "station" and not has_two_years(study.samples):
        return ["The seasonal mean has not always seen the season that it predicts, and is easy to beat."]
    return []


def skill_interval(study: Study, validation: Validation) -> tuple[float, float]:
    """The middle 95% of the skill over bootstrap draws of whole blocks of time."""
    table, blocks = validation.predictions, calendar_blocks(study.samples.take(validation.rows))
    errors = table[["predicted", "seasonal_mean"]].sub(table["observed"], axis=0) ** 2
    by_block, rng = errors.groupby(blocks).sum().to_numpy(), np.random.default_rng(0)
    each = np.arange(len(by_block))
    model, seasonal = np.transpose(
        [by_block[resample_blocks(each, rng)].sum(axis=0) for _ in range(BOOTSTRAP_DRAWS)]
    )
    if len(each) < 3 or not seasonal.all():
        return np.nan, np.nan
    low, high = np.quantile(1 - model / seasonal, [0.025, 0.975])
    return float(low), float(high)


def _answer(study: Study, validation: Validation, interval: tuple[float, float]) -> str:
    metrics, unit = validation.metrics, study.samples.columns[study.samples.target].unit
    answer = (
        f"{UNSEEN[study.settings.split.kind]}, the model scores R² {fixed(metrics['r2'])} and misses by "
        f"{amount(metrics['mae'], unit, 2)} on average. "
    )
    gain = f"Its squared error is {percent(metrics['skill'])} below that of the seasonal mean"
    if not metrics["skill"] > 0:
        answer += "It does no better than the seasonal mean."
    elif interval[0] > 0:
        answer += f"{gain} (95% interval {percent(interval[0])} to {percent(interval[1])})."
    else:
        answer += f"{gain}, which could be chance."
    if validation.selection:
        answer += (
            f" The paper's protocol gives a selection score of R² {fixed(validation.selection['r2'])}, "
            "on the rows that chose the model."
        )
    return answer


def _protocol(study: Study, validation: Validation) -> str:
    split, folds = study.settings.split, len(validation.folds)
    days = default_gap_days(study.samples) if split.gap_days is None else split.gap_days
    gap = f"a gap of {wording.duration(days)}" if days else "no gap"
    rest = "the model was tuned and fitted on the other rows alone"
    match split.kind:
        case "blocked":
            return (
                f"Each of {folds} contiguous periods was held out in turn, with {gap} on either side; {rest}."
            )
        case "chronological":
            return (
                f"The latest {percent(split.test_share)} of the samples were held out, after {gap}; {rest}."
            )
        case "random":
            return f"Each of {folds} random parts (seed {split.seed}) was held out in turn; {rest}."
        case "station":
            return f"Each of {folds} groups of stations was held out in turn; {rest}."
    return (
        f"The latest {percent(split.set_aside)} of the samples were held out, after {gap}. Of the "
        f"rest, a random {percent(1 - split.test_share)} (seed {split.seed}) fitted each candidate and "
        f"{percent(split.test_share)} chose among them; the score on those is a selection score, and "
        "flatters."
    )


def _scores(study: Study, validation: Validation) -> pd.DataFrame:
    """A row for each metric, indexed by its key."""
    table, unit = validation.predictions, study.samples.columns[study.samples.target].unit
    columns = {
        "Model, held out": validation.metrics,
        "Seasonal mean, held out": score(table["observed"].to_numpy(), table["seasonal_mean"].to_numpy()),
    }
    if validation.selection:
        columns["Model, selection score"] = validation.selection
    frame = pd.DataFrame(columns).reindex([key for key in LABELS if key in validation.metrics and key != "n"])
    labels = LABELS | {"fac2": "Share within a factor of two (FAC2)"}
    names = [labels[key] + (f" ({unit})" if unit and key in IN_TARGET_UNITS else "") for key in frame.index]
    frame.insert(0, "Score", names)
    return frame


def _scores_caption(validation: Validation) -> str:
    caption = f"Scores on {counted(len(validation.rows), 'held-out sample')}."
    if validation.selection:
        caption += (
            f" The selection score is on the {validation.selection['n']:,.0f} others that chose the model."
        )
    return caption


def _agreement_blocks(study: Study, validation: Validation) -> list[Block]:
    table, target = validation.predictions, study.samples.columns[study.samples.target]
    caption = "Held-out samples. The solid line is perfect agreement, the dashed ones a factor of two."
    drawn = table.iloc[style.thin(len(table))]
    if (drawn[["observed", "predicted"]] <= 0).any(axis=None):
        caption += " Logarithmic axes leave out values of 0 and less."
    draw = partial(draw_agreement, label=style.shorten(target.label, 30))
    return [
        Chart("observed_predicted", caption + style.thinning_note(len(table)), drawn, draw, height=3.3),
        Paragraph(
            f"{percent(validation.metrics['coverage'])} of the held-out samples lie inside their 90% "
            "prediction interval (lower and upper in predictions.csv)."
        ),
    ]


def _breakdowns(validation: Validation) -> list[Table]:
    """Scores by fold and by station, since an overall score can hide a bad one."""
    table, tables = validation.predictions, []
    for key in ("fold", "station"):
        if table[key].nunique() > 1:
            frame = pd.DataFrame([{key.title(): name, **_row(rows)} for name, rows in table.groupby(key)])
            formats = {"R²": fixed, "Skill": fixed}
            tables.append(Table(frame, f"Held-out scores by {key}.", formats, sortable=len(frame) > 5))
    return tables


def _row(rows: pd.DataFrame) -> dict[str, object]:
    observed, predicted, seasonal = rows[["observed", "predicted", "seasonal_mean"]].to_numpy().T
    metrics = score(observed, predicted)
    return {
        "Period": wording.period(rows["start"].min(), rows["end"].max()),
        "Samples": len(rows),
        "Observed mean": observed.mean(),
        **{LABELS[key]: metrics[key] for key in ("mb", "rmse", "r2")},
        "Skill": skill(observed, predicted, seasonal),
    }
