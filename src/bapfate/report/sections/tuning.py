"""What the model is, and how its hyperparameters were found."""

import numpy as np
import pandas as pd

from bapfate.data.names import counted
from bapfate.model import Model
from bapfate.model.tuning import INNER_FOLDS
from bapfate.report.blocks import Block, Chart, Paragraph, Table
from bapfate.report.charts.model import draw_convergence
from bapfate.report.names import names_of
from bapfate.report.wording import listing
from bapfate.search import ALGORITHMS
from bapfate.study import Study

XGBOOST = (
    "Chen, T. and Guestrin, C. (2016). XGBoost: a scalable tree boosting system. Proceedings of KDD "
    "'16, 785–794."
)
ADDITIVE = (
    "Hastie, T. and Tibshirani, R. (1986). Generalized additive models. Statistical Science 1, 297–310."
)
OPTUNA = (
    "Akiba, T., Sano, S., Yanase, T., Ohta, T. and Koyama, M. (2019). Optuna: a next-generation "
    "hyperparameter optimization framework. Proceedings of KDD '19, 2623–2631."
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
    added = [term.name for term in model.terms if term.role != "predictor"]
    sentences = [f"The model was {_form(model)}."]
    if added:
        sentences.append(f"Besides the predictors it was given the {listing(added)}.")
    if parents := [names_of(study)(term.name) for term in model.terms if term.history]:
        sentences.append(
            f"Exponentially weighted means and changes of {listing(parents)} were derived at the "
            "weather's own resolution, and were counted with their parent variables."
        )
    if model.borrows and study.samples.neighbours:
        others = counted(len(study.samples.neighbours.stations), "other station")
        sentences.append(
            f"Its curves were shrunk towards those fitted together with {others}, on the training "
            "periods alone."
        )
    return [*sentences, "Missing predictors were not filled in.", _search(study)]


def references(study: Study) -> list[str]:
    space = study.settings.model.search_space
    return [XGBOOST, *[ADDITIVE] * space.log_link, *[OPTUNA] * bool(space.distributions)]


def _form(model: Model) -> str:
    boosters, xgboost = model.ensemble.boosters, "(Chen and Guestrin, 2016)"
    additive = (
        "a ridge-penalised generalised additive model (Hastie and Tibshirani, 1986) with piecewise linear "
        "curves, a softplus link and Tweedie variance"
    )
    if not boosters:
        return (
            f"{additive}. A correction by XGBoost {xgboost} was offered in each fit, and kept only where it "
            "clearly lowered the error on inner folds; in the final fit it did not"
        )
    trees = counted(boosters[0].num_boosted_rounds(), "tree")
    if not model.recipe.space.log_link:
        return f"XGBoost {xgboost} with {trees} and squared-error loss"
    return (
        f"{additive}, multiplied by a correction from {counted(len(boosters), 'XGBoost model')} {xgboost} of "
        f"{trees}, to which inner folds gave the weight {model.recipe.weight:g}"
    )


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
        else f"over {INNER_FOLDS} periods of the training rows"
    )
    early = "; poor candidates were pruned" if space.shortcuts else ""
    return (
        f"{ALGORITHMS[search.algorithm].label} (population {search.population}{options}) tuned "
        f"{len(space.distributions)} XGBoost hyperparameters in Optuna (Akiba et al., 2019) with "
        f"{counted(search.budget, 'candidate')} a search, minimising the mean squared error {rows}{early}."
    )


def _hyperparameters(study: Study, model: Model) -> Table:
    folds = [fold.model.hyperparameters for fold in study.validation.folds] if study.validation else []
    rows = []
    for name, distribution in model.recipe.space.distributions.items():
        low, high = (getattr(distribution, end) for end in ("low", "high"))
        row = {
            "Hyperparameter": name,
            "Final": model.hyperparameters[name],
            "Searched": f"{low:g} to {high:g}",
        }
        if len(folds) > 1:
            row |= {"Lowest in a fold": min(fold[name] for fold in folds)}
            row |= {"Highest in a fold": max(fold[name] for fold in folds)}
        rows.append(row)
    frame = pd.DataFrame(rows)
    formats = dict.fromkeys(frame.select_dtypes("number"), lambda value: f"{value:.3g}")
    return Table(frame, "The best candidate's hyperparameters.", formats, file="trials.csv")
