"""Scoring the whole procedure, tuning included, on rows that it never saw."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.display import Displayed
from bapfate.model.additive import SMOOTHINGS, AdditiveFitter
from bapfate.model.ensemble import Ensemble
from bapfate.model.estimator import Regressor, require_enough
from bapfate.model.fitted import Model
from bapfate.model.recipe import MOST_BOOSTED_ROWS
from bapfate.model.scores import Scores, scores_by
from bapfate.model.searches import labelled_trials
from bapfate.model.settings import ModelSettings
from bapfate.model.shap_values import as_explanation
from bapfate.model.threads import in_threads, single_threaded_blas, worker_count
from bapfate.model.training import Training
from bapfate.model.tuning import TUNING_ROWS
from bapfate.stats.blocks import calendar_blocks
from bapfate.stats.metrics import score
from bapfate.stats.seasonal import seasonal_mean
from bapfate.stats.splits import Fold, SplitSettings, make_folds

if TYPE_CHECKING:
    import shap


@dataclass(frozen=True, eq=False)
class HeldOutFold:
    train: np.ndarray
    test: np.ndarray
    model: Model


@dataclass(frozen=True, eq=False)
class Validation(Scores, Displayed):
    folds: tuple[HeldOutFold, ...]
    rows: np.ndarray
    """Positions of the held-out samples, ascending."""
    predictions: pd.DataFrame
    """Of those samples, in that order."""
    selection_predictions: pd.DataFrame | None
    """Under split=paper, of the rows that chose the model: as the search scored them, without the floor."""
    selection: dict[str, float] | None
    """The first paper's score, on those rows. The model was chosen for it, so it flatters."""
    notes: tuple[str, ...]

    @property
    def trials(self) -> pd.DataFrame:
        return labelled_trials({str(number): fold.model.trials for number, fold in enumerate(self.folds, 1)})

    def scores_by(self, key: str) -> pd.DataFrame:
        """A row for each "fold" or "station": its period, the observed mean, the metrics and the skill."""
        return scores_by(self.predictions, key)

    def shap_values(self, samples: Samples, *, permutation: bool = False) -> "shap.Explanation":
        """Of each held-out one of these samples, by the model that did not see it, in the target's units."""
        parts = [(fold, samples.take(fold.test)) for fold in self.folds]
        contributions = pd.concat(
            fold.model.contributions(unseen, permutation=permutation).set_axis(fold.test)
            for fold, unseen in parts
        )
        values = pd.concat(fold.model.term_values(unseen).set_axis(fold.test) for fold, unseen in parts)
        return as_explanation(contributions.sort_index(), values.sort_index())

    def tables(self) -> dict[str, pd.DataFrame]:
        selection = {} if self.selection_predictions is None else {"selection": self.selection_predictions}
        return {"predictions": self.predictions, **selection}

    def summary(self) -> dict[str, Any]:
        return {
            "metrics": self.metrics,
            "skill_interval": self.skill_interval and list(self.skill_interval),
            "beats_season": self.beats_season,
            "ablation": self.ablation,
        } | ({"selection": self.selection} if self.selection else {})

    def _described(self) -> str:
        return f"R² {self.metrics['r2']:.2f} on {len(self.rows):,} held-out samples"


def validate(
    samples: Samples,
    settings: ModelSettings | None = None,
    split: SplitSettings | None = None,
    *,
    seed: int = 0,
    workers: int | None = None,
) -> Validation:
    """Tune and fit afresh for each fold, on its training rows alone, and predict its held-out rows."""
    settings, split, workers = settings or ModelSettings(), split or SplitSettings(), worker_count(workers)
    require_enough(samples)
    folds = make_folds(samples, split)
    if split.kind == "station":
        # A held-out station's town may be among them.
        settings = replace(settings, neighbours=False)
    design = settings.design(samples, station=split.kind != "station")
    side_by_side = min(workers, len(folds))

    def hold_out(fold: Fold) -> tuple[HeldOutFold, pd.DataFrame]:
        rows, selection = _seen_rows(fold)
        seen, regressor = (
            samples.take(rows),
            Regressor.of(settings, seed=seed, workers=workers // side_by_side),
        )
        model = regressor.fit_samples(seen, design, selection).model_
        table = _predictions(model, seen, samples.take(fold.test)).set_axis(fold.test)
        return HeldOutFold(fold.train, fold.test, model), table

    with single_threaded_blas():
        held_out, tables = zip(*in_threads(hold_out, folds, side_by_side, "Held-out folds"), strict=True)
    for number, table in enumerate(tables, 1):
        table.insert(3, "fold", number)
    predictions = pd.concat(tables).sort_index()
    rows = predictions.index.to_numpy()
    chosen = (
        None
        if folds[0].selection is None
        else _selection(held_out[0].model, samples.take(folds[0].selection))
    )
    return Validation(
        **vars(Scores.of(predictions, calendar_blocks(samples)[rows])),
        folds=held_out,
        rows=rows,
        predictions=predictions.reset_index(drop=True),
        selection_predictions=chosen,
        selection=None
        if chosen is None
        else score(chosen["observed"].to_numpy(), chosen["predicted"].to_numpy()),
        notes=_notes(samples, settings, split),
    )


def _seen_rows(fold: Fold) -> tuple[np.ndarray, Fold | None]:
    """All that tuning may see and, where the split names them, the fitting and scoring rows among those."""
    if fold.selection is None:
        return fold.train, None
    seen = np.union1d(fold.train, fold.selection)
    return seen, Fold(np.searchsorted(seen, fold.train), np.searchsorted(seen, fold.selection))


def _predictions(model: Model, seen: Samples, unseen: Samples) -> pd.DataFrame:
    features = model.design.features_of(unseen)
    predicted = np.maximum(model.ensemble.predict(features), 0)
    lower, upper = model.interval(unseen, predicted)
    return unseen.keys().assign(
        observed=unseen.observed,
        predicted=predicted,
        lower=lower,
        upper=upper,
        seasonal_mean=seasonal_mean(seen, unseen),
        additive=_additive_alone(model, seen).predict(features),
    )


def _additive_alone(model: Model, seen: Samples) -> Ensemble:
    """The model without its boosters. For one that has nothing else, an additive part fitted beside it."""
    if model.ensemble.additive:
        return replace(model.ensemble, boosters=())
    training = Training.of(seen, model.design)
    return Ensemble((), AdditiveFitter(training).fit(SMOOTHINGS[0]), training.scale)


def _selection(model: Model, samples: Samples) -> pd.DataFrame:
    predicted = model.ensemble.predict(model.design.features_of(samples))
    return samples.keys().assign(observed=samples.observed, predicted=predicted)


def _notes(samples: Samples, settings: ModelSettings, split: SplitSettings) -> tuple[str, ...]:
    notes = []
    if settings.search_space.shortcuts and split.kind != "paper" and len(samples) > TUNING_ROWS:
        notes.append(
            f"Each search scored its candidates on a random subsample of at most {TUNING_ROWS:,} training "
            f"rows; the chosen boosters were then fitted on up to {MOST_BOOSTED_ROWS:,}."
        )
    if split.kind == "random":
        notes.append(
            "Randomly held-out samples have their neighbours among the training rows, so they flatter."
        )
    return tuple(notes)
