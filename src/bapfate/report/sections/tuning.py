"""What the model is, and how its hyperparameters were found."""

import numpy as np
import pandas as pd

from bapfate.data.names import counted
from bapfate.model import Model
from bapfate.model.tuning import INNER_FOLDS
from bapfate.report.blocks import Block, Chart, Paragraph, Table
from bapfate.report.charts.model import draw_convergence
from bapfate.report.wording import listing
from bapfate.search import ALGORITHMS
from bapfate.study import Study

REFERENCES = (
    "Chen, T. and Guestrin, C. (2016). XGBoost: a scalable tree boosting system. Proceedings of KDD "
    "'16, 785–794.",
)


def blocks(study: Study) -> list[Block]:
    model, trials = study.model, study.trials
    if model is None or trials is None or not model.recipe.space.distributions:
        return [Paragraph("XGBoost ran with its own defaults; nothing was tuned.")]
    progress = trials[["fold", "score"]].assign(
        evaluations=trials.groupby("fold").cumcount() + 1,
        best_score=trials.groupby("fold")["score"].cummin(),
    )
    progress = progress[np.isfinite(progress["best_score"])].drop(columns="score")
    caption = (
        "How each search converged. These are selection scores, on the rows that chose among the candidates: "
        "they say nothing about unseen data."
    )
    return [
        Paragraph(_search(study)),
        Chart("convergence", caption, progress, draw_convergence, height=2.3),
        _hyperparameters(study, model),
    ]


def methods(study: Study) -> list[str]:
    model = study.model
    if model is None:
        return []
    boosters = model.ensemble.boosters
    trees = counted(boosters[0].num_boosted_rounds() if boosters else 0, "tree")
    if model.recipe.space.log_link:
        form = (
            "a smooth additive baseline, multiplied by the geometric mean of "
            f"{counted(len(boosters), 'XGBoost model')} (Chen and Guestrin, 2016) of {trees} with "
            "Tweedie loss"
        )
    else:
        form = f"XGBoost (Chen and Guestrin, 2016) with {trees} and squared-error loss"
    added = [term.name for term in model.terms if term.role != "predictor"]
    inputs = f" Besides the predictors it was given the {listing(added)}." if added else ""
    return [f"The model was {form}.{inputs} Missing predictors were not filled in.", _search(study)]


def _search(study: Study) -> str:
    settings = study.settings.model
    search, space = settings.search, settings.search_space
    if not space.distributions:
        return "Its hyperparameters were XGBoost's defaults."
    usual = ALGORITHMS[search.algorithm].defaults()
    options = "".join(f", {name}={value}" for name, value in search.options.items() if value != usual[name])
    rows = (
        "on the selection rows"
        if study.settings.split.kind == "paper"
        else f"over {INNER_FOLDS} contiguous parts of the training rows"
    )
    early = "; poor candidates were dropped early" if space.shortcuts else ""
    return (
        f"{ALGORITHMS[search.algorithm].label} (population {search.population}{options}) tuned "
        f"{len(space.distributions)} hyperparameters with {counted(search.budget, 'candidate')} a search, "
        f"minimising the mean squared error {rows}{early}."
    )


def _hyperparameters(study: Study, model: Model) -> Table:
    folds = [fold.model.hyperparameters for fold in study.validation.folds] if study.validation else []
    rows = []
    for name, distribution in model.recipe.space.distributions.items():
        low, high = (getattr(distribution, end) for end in ("low", "high"))
        row = {
            "Hyperparameter": name,
            "Searched": f"{low:g} to {high:g}",
            "Final": model.hyperparameters[name],
        }
        if len(folds) > 1:
            row |= {"Lowest in a fold": min(fold[name] for fold in folds)}
            row |= {"Highest in a fold": max(fold[name] for fold in folds)}
        rows.append(row)
    frame = pd.DataFrame(rows)
    formats = dict.fromkeys(frame.columns[2:], lambda value: f"{value:.3g}")
    return Table(frame, "The best candidate's hyperparameters.", formats, file="trials.csv")
