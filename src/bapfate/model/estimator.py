"""The model as a scikit-learn regressor. The study fits one for each fold, and one on all samples."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import PositiveInt
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from bapfate.data.samples import Measurements, Samples
from bapfate.errors import require
from bapfate.model.fitted import Model
from bapfate.model.frames import as_measurements, as_samples, split_off_times
from bapfate.model.settings import ModelSettings
from bapfate.model.shap_values import as_explanation
from bapfate.model.terms import Design
from bapfate.model.threads import single_threaded_blas, worker_count
from bapfate.model.tuning import INNER_FOLDS, tune
from bapfate.search import SearchSettings
from bapfate.settings import Seed, checked
from bapfate.stats.splits import MIN_TRAINING_ROWS, Fold

if TYPE_CHECKING:
    import shap

MOST_NEGATIVE_SHARE = 0.1
"""Of the target's summed size: more than an instrument's noise around zero would give."""
NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class Regressor(RegressorMixin, BaseEstimator):
    """A smooth additive model of a concentration, corrected by tuned XGBoost trees as far as that helps.

        regressor = Regressor().fit(table[["pm10", "temp", "wind"]], table["bap"])
        shap.plots.beeswarm(regressor.shap_values(table[["pm10", "temp", "wind"]]))

    `X` is a table of numbers, which may have gaps, or what `bapfate.read` gives. Dates are taken from a
    DatetimeIndex or a column of datetimes. Without them there are no calendar terms and no history, and the
    rows are taken to be in order of time.

    Parameters
    ----------
    algo : the optimiser, one of `bapfate.search.ALGORITHMS`.
    population : its number of agents.
    budget : the number of candidates that it evaluates.
    options : those of the optimiser alone, such as {"pairwise": True}.
    space : "default", or "paper" for plain XGBoost in the first paper's box.
    calendar, history, neighbours : whether to use calendar terms, the weather's history, and the other
        stations of the samples' files. None is yes in the default space, and no in the paper's.
    seed : fixes the result.
    workers : threads; None for all cores. It never changes the result.

    Attributes
    ----------
    study_ : the search, an `optuna.Study`.
    model_ : the fitted `bapfate.model.Model`, which can be saved and gives intervals.
    """

    def __init__(
        self,
        algo: str = SearchSettings.algorithm,
        *,
        population: int = SearchSettings.population,
        budget: int = SearchSettings.budget,
        options: Mapping[str, Any] | None = None,
        space: Literal["default", "paper"] = "default",
        calendar: bool | None = None,
        history: bool | None = None,
        neighbours: bool | None = None,
        seed: int = 0,
        workers: int | None = None,
    ) -> None:
        self.algo, self.population, self.budget, self.options = algo, population, budget, options
        self.space, self.calendar, self.history, self.neighbours = space, calendar, history, neighbours
        self.seed, self.workers = seed, workers

    @classmethod
    def of(cls, settings: ModelSettings, *, seed: int = 0, workers: int | None = None) -> Self:
        keywords = vars(settings) | vars(settings.search)
        del keywords["search"]
        return cls(keywords.pop("algorithm"), **keywords, seed=seed, workers=workers)

    def fit(self, X: ArrayLike | Samples, y: ArrayLike | None = None) -> Self:
        """Tune on these rows alone, then fit all of them."""
        settings = self._settings()
        if isinstance(X, Samples):
            require(y is None, "Samples carry their own target: leave y out.")
            self.feature_names_in_, self.n_features_in_ = np.array(X.predictors, object), len(X.predictors)
            return self.fit_samples(X, settings.design(X))
        table, times = split_off_times(X)
        features, observed = validate_data(
            self, table, y, y_numeric=True, ensure_min_samples=INNER_FOLDS, **NUMBERS
        )
        if times is None:
            settings = replace(settings, calendar=False, history=False)
        samples = as_samples(self._named(features), observed, times, target=getattr(y, "name", None))
        return self.fit_samples(samples, settings.design(samples))

    def fit_samples(self, samples: Samples, design: Design, selection: Fold | None = None) -> Self:
        """With terms that were chosen beforehand, and perhaps with the rows that score the candidates."""
        _require_concentration(samples)
        seed = checked("seed", self.seed, Seed)
        workers = worker_count(checked("workers", self.workers, PositiveInt | None))
        with single_threaded_blas():
            self.model_, self.study_ = tune(
                samples, design, self._settings(), seed=seed, workers=workers, selection=selection
            )
        return self

    def predict(self, X: ArrayLike | Measurements) -> np.ndarray:
        data, places = self._rows(X)
        return self.model_.predict(data)[places]

    def shap_values(self, X: ArrayLike | Measurements, *, permutation: bool = False) -> "shap.Explanation":
        """In the target's units. With `permutation`, by shap's model-agnostic explainer, which is slow."""
        data, places = self._rows(X)
        contributions = self.model_.contributions(data, permutation=permutation)
        return as_explanation(contributions.iloc[places], self.model_.term_values(data).iloc[places])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.positive_only = True
        return tags

    def _settings(self) -> ModelSettings:
        search = SearchSettings(self.algo, self.population, self.budget, self.options or {})
        return ModelSettings(search, self.space, self.calendar, self.history, self.neighbours)

    def _rows(self, X: ArrayLike | Measurements) -> tuple[Measurements, np.ndarray]:
        """In order of time, and the place there of each row of X."""
        check_is_fitted(self)
        if isinstance(X, Measurements):
            return X, np.arange(len(X))
        table, times = split_off_times(X)
        require(
            times is not None or len(self.model_.design.predictors) == len(self.model_.terms),
            "This regressor was fitted with dates. Give X a DatetimeIndex or a column of datetimes.",
        )
        features = validate_data(self, table, reset=False, **NUMBERS)
        return as_measurements(self._named(features), times, self.model_.sample_days)

    def _named(self, features: np.ndarray) -> pd.DataFrame:
        numbered = [f"x{number}" for number in range(features.shape[1])]
        return pd.DataFrame(features, columns=getattr(self, "feature_names_in_", numbered))


def fit(
    samples: Samples, settings: ModelSettings | None = None, *, seed: int = 0, workers: int | None = None
) -> Model:
    """Tune on these samples alone, then fit all of them."""
    require_enough(samples)
    return Regressor.of(settings or ModelSettings(), seed=seed, workers=workers).fit(samples).model_


def require_enough(samples: Samples) -> None:
    require(
        isinstance(samples, Samples),
        "This takes the samples that bapfate.read gives. For X and y, use bapfate.Regressor.",
    )
    require(
        len(samples) >= MIN_TRAINING_ROWS,
        f"{samples.name} has {len(samples)} samples, and a model needs {MIN_TRAINING_ROWS}.",
    )


def _require_concentration(samples: Samples) -> None:
    allowed = 0 if samples.columns[samples.target].kind == "weather" else MOST_NEGATIVE_SHARE
    require(
        -np.minimum(samples.observed, 0).sum() <= allowed * np.abs(samples.observed).sum(),
        f"{samples.name}: {samples.target} is often negative, but the model predicts concentrations, which "
        "are not. Choose another data.target, or check how the file marks missing values.",
    )
