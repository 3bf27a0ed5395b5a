"""The model: how well it predicts what it has not seen, and which of its parts does the work."""

from functools import partial

import pandas as pd

from bapfate.data.names import counted
from bapfate.model import Validation
from bapfate.model.scores import BOOTSTRAP_DRAWS
from bapfate.report import style, wording
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section, Table
from bapfate.report.charts.model import draw_agreement
from bapfate.report.names import names_of
from bapfate.report.sections import tuning
from bapfate.report.sections.series import series_chart
from bapfate.report.wording import amount, fixed, percent
from bapfate.stats.calendar import has_two_years
from bapfate.stats.metrics import LABELS
from bapfate.stats.splits import default_gap_days
from bapfate.study import Study

QUESTION = "How far can this be trusted?"
SKILL_METHOD = (
    "Skill is the share of the seasonal mean's squared error that the model removes on held-out samples; "
    f"its interval comes from {BOOTSTRAP_DRAWS:,} bootstrap draws of blocks of calendar time."
)
MOST_BREAKDOWN_ROWS = 20
"""A larger network has its own table of stations."""
IN_TARGET_UNITS = ("rmse", "mae", "mb", "mge")
UNSEEN = {
    "blocked": "On periods it had not seen",
    "chronological": "On the latest period, which it had not seen",
    "paper": "On the latest period, which neither fitting nor tuning saw",
    "random": "On randomly held-out samples",
    "station": "At stations it had not seen",
}


def sections(study: Study) -> list[Section]:
    validation = study.validation
    if validation is None:
        return []
    as_in_paper = study.settings.split.kind == "paper"
    blocks: list[Block] = [
        Paragraph(_what_does_the_work(study, validation)),
        _ablation(study, validation),
        series_chart(study),
        Details("Predicted against measured", _agreement_blocks(study, validation)),
        Details(
            "How it was tested, and all scores",
            [
                Paragraph(" ".join([_protocol(study, validation), *validation.notes])),
                _scores(study, validation),
                *_breakdowns(validation),
            ],
        ),
    ]
    return [
        Section(
            "The model",
            blocks + tuning.blocks(study) if as_in_paper else blocks,
            findings=[_finding(study, validation)],
            limits=_limits(study),
            methods=[*tuning.methods(study), _protocol(study, validation), SKILL_METHOD],
            references=tuning.references(study),
            appendix=[] if as_in_paper else tuning.blocks(study),
        )
    ]


def _finding(study: Study, validation: Validation) -> Finding:
    metrics, names = validation.metrics, names_of(study)
    fit = f"R² {fixed(metrics['r2'])}"
    if validation.beats_season:
        against = f"{percent(metrics['skill'])} less squared error than the season alone"
    elif metrics["skill"] > 0:
        against = "a lead over the season alone that could be chance"
    else:
        against = "no better than the season alone"
    answer = (
        f"{UNSEEN[study.settings.split.kind]}, the model misses {names.target} by "
        f"{amount(metrics['mae'], names.unit, 2)} on average ({fit}): {against}."
    )
    brief = f"Held-out {fit}: {against}."
    if validation.selection:
        score = f" The paper's selection score, which flatters, is R² {fixed(validation.selection['r2'])}."
        answer, brief = answer + score, brief + score
    else:
        answer += f" Its 90% intervals hold {percent(metrics['coverage'])} of those samples."
    return Finding(QUESTION, answer, brief)


def _limits(study: Study) -> list[str]:
    kind = study.settings.split.kind
    if kind == "random":
        return ["Random splits flatter a model, since neighbouring samples are alike."]
    if kind != "station" and not has_two_years(study.samples):
        return ["With under two years of samples, the season alone is an easy rival for the model to beat."]
    return []


def _what_does_the_work(study: Study, validation: Validation) -> str:
    if not validation.beats_season or validation.skill_interval is None:
        return "The model does not clearly beat the seasonal mean, the usual level for the time of year."
    low, high = map(percent, validation.skill_interval)
    lead = (
        f"The model removes {percent(validation.metrics['skill'])} (95% interval {low} to {high}) of the "
        "squared error of the seasonal mean, the usual level for the time of year."
    )
    gain = percent(1 - validation.ablation["full"] / validation.ablation["additive"])
    if not study.settings.model.search_space.log_link:
        verdict = f"errs {gain} less" if validation.boosters_help else "does no better"
        return f"{lead} XGBoost {verdict} than a smooth curve for each predictor."
    if validation.boosters_help:
        return f"{lead} XGBoost's trees remove {gain} of the error that its smooth curves leave."
    return f"{lead} Its smooth curves do that work: XGBoost's trees add nothing clear here."


def _ablation(study: Study, validation: Validation) -> Table:
    full = "Curves and trees" if study.settings.model.search_space.log_link else "XGBoost (the model)"
    stages = {"seasonal_mean": "Seasonal mean", "additive": "Smooth curves", "full": full}
    unit = names_of(study).unit
    rmse = f"RMSE ({unit})" if unit else "RMSE"
    rows = [
        {"Prediction by": label, rmse: scores["rmse"], "R²": scores["r2"]}
        for label, scores in ((stages[stage], scores) for stage, scores in validation.stage_metrics.items())
    ]
    return Table(pd.DataFrame(rows), f"On {counted(len(validation.rows), 'held-out sample')}.", {"R²": fixed})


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


def _scores(study: Study, validation: Validation) -> Table:
    """A row for each metric, indexed by its key."""
    unit, caption = names_of(study).unit, f"Scores on {counted(len(validation.rows), 'held-out sample')}."
    columns = {
        "Model, held out": validation.metrics,
        "Seasonal mean, held out": validation.stage_metrics["seasonal_mean"],
    }
    if selection := validation.selection:
        columns["Model, selection score"] = selection
        caption += f" The selection score is on the {selection['n']:,.0f} others that chose the model."
    frame = pd.DataFrame(columns).reindex([key for key in LABELS if key != "n"])
    labels = LABELS | {"fac2": "Share within a factor of two (FAC2)"}
    names = [labels[key] + (f" ({unit})" if unit and key in IN_TARGET_UNITS else "") for key in frame.index]
    frame.insert(0, "Score", names)
    return Table(frame, caption)


def _agreement_blocks(study: Study, validation: Validation) -> list[Block]:
    table, names = validation.predictions, names_of(study)
    caption = f"Predicted against measured {names.target}, on held-out samples."
    drawn = table.iloc[style.thin(len(table))]
    if (drawn[["observed", "predicted"]] <= 0).any(axis=None):
        caption += " Logarithmic axes leave out values of 0 and less."
    draw = partial(draw_agreement, label=names.with_unit())
    return [Chart("observed_predicted", caption + style.thinning_note(len(table)), drawn, draw, height=3.4)]


def _breakdowns(validation: Validation) -> list[Table]:
    """Scores by fold and by station, since an overall score can hide a bad one."""
    tables = []
    for key in ("fold", "station"):
        if 1 < validation.predictions[key].nunique() <= MOST_BREAKDOWN_ROWS:
            scores = validation.scores_by(key)
            headers = {key: key.title(), "r2": "R²", "skill": "Skill", "rmse": "RMSE", "mb": LABELS["mb"]}
            headers |= {"observed_mean": "Measured mean", "n": "Samples", "start": "From", "end": "To"}
            frame = scores[list(headers)].astype({"n": int}).rename(columns=headers)
            frame["To"] -= pd.Timedelta(seconds=1)
            caption = f"Held-out scores by {key}."
            tables.append(
                Table(
                    frame,
                    caption,
                    {"R²": fixed, "Skill": fixed, "From": _day, "To": _day},
                    sortable=len(frame) > 5,
                )
            )
    return tables


def _day(time: pd.Timestamp) -> str:
    return f"{time.day} {time:%b %Y}"
