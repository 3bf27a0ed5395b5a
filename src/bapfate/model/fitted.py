"""The fitted model."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from bapfate.data.names import counted
from bapfate.data.samples import Measurements, Samples
from bapfate.display import Displayed
from bapfate.errors import require
from bapfate.model import storage
from bapfate.model.domain import Habit, months_of
from bapfate.model.ensemble import Ensemble
from bapfate.model.intervals import Spread, site_scatter
from bapfate.model.recipe import Recipe
from bapfate.model.shap_values import Attributor, as_explanation, permuted_values
from bapfate.model.spaces import Params
from bapfate.model.terms import STATION, Design, Term
from bapfate.model.training import Training
from bapfate.stats.subsample import spread_rows

if TYPE_CHECKING:
    import shap

REFERENCE_ROWS = 128
"""About the 100 that shap's own maskers keep."""
MOST_DURATION_RATIO = 10
LEADING_SHARE = 0.15
"""Of all the predictors' mean absolute SHAP values."""


@dataclass(frozen=True, eq=False)
class Model(storage.Stored, Displayed):
    trials: pd.DataFrame
    """Each candidate of the search. Empty for a loaded model: the run's trials.csv has them."""

    @classmethod
    def fitted(
        cls,
        samples: Samples,
        design: Design,
        recipe: Recipe,
        spread: Spread,
        trials: pd.DataFrame,
        *,
        seed: int,
        workers: int,
    ) -> Self:
        design = design.fitted_to(samples)
        training = Training.of(samples, design)
        ensemble = recipe.fit(training, seed=seed, workers=workers)
        return cls(
            target=samples.columns[samples.target],
            design=design,
            recipe=recipe,
            ensemble=ensemble,
            spread=spread,
            habits=_habits(samples),
            reference=_reference_rows(ensemble, training.features),
            sample_days=float(np.median(samples.days)),
            simulated=samples.simulated,
            trials=trials,
        )

    def refit(self, samples: Samples, *, seed: int = 0, members: int | None = None, workers: int = 1) -> Self:
        """The tuned hyperparameters, or the best few sets of them, on other rows or other predictors."""
        recipe = replace(self.recipe, members=self.recipe.members[:members])
        return self.fitted(samples, self.design, recipe, self.spread, self.trials, seed=seed, workers=workers)

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.design.terms

    @property
    def hyperparameters(self) -> Params:
        """Those of the best candidate."""
        return self.recipe.members[0]

    @property
    def borrows(self) -> bool:
        """Whether its curves start from those of the other stations in its files."""
        return self.design.uses_neighbours and bool(self.recipe.smoothing and self.recipe.smoothing.borrows)

    def term_values(self, data: Measurements) -> pd.DataFrame:
        """A column per term, then one for each term of the weather's history."""
        return self.design.values(data)

    def columns_of(self, names: Collection[str]) -> list[str]:
        """The columns of `term_values` that hold these terms and their history, and must move together."""
        return [column for term in self.terms if term.name in names for column in term.columns]

    def predict(self, data: Measurements) -> np.ndarray:
        return self.predict_terms(self.term_values(data))

    def predict_terms(self, values: pd.DataFrame) -> np.ndarray:
        """Predict from a table like `term_values`, to ask what would happen under other conditions."""
        return np.maximum(self.ensemble.predict(self.design.features(values)), 0)

    def forecast(self, data: Measurements) -> pd.DataFrame:
        """Each row's prediction, the bounds of its 90% interval, and any `caution`."""
        days = float(np.median(data.days))
        require(
            min(1, self.sample_days / MOST_DURATION_RATIO) <= days <= self.sample_days * MOST_DURATION_RATIO,
            f"{data.name}: a row lasts {days * 24:g} hours, but the model learnt from samples of "
            f"{self.sample_days * 24:g}. Give rows of that length, for instance with data.resample.",
        )
        values = self.term_values(data)
        cautions = self._cautions(data, values)
        predicted = np.where(cautions["no predictors"], np.nan, self.predict_terms(values))
        lower, upper = self.interval(data, predicted)
        return data.keys().assign(predicted=predicted, lower=lower, upper=upper, caution=_worded(cautions))

    def interval(self, data: Measurements, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Wider for rows that are shorter than the training samples, or at another station."""
        unseen = self._is_unseen(data)
        site = unseen * self._site_scatter if unseen.any() else 0.0
        return self.spread.around(predicted, shortness=self.sample_days / data.days, site=site)

    def contributions(self, data: Measurements, *, permutation: bool = False) -> pd.DataFrame:
        """`base`, a SHAP value per term, and `floor` for the clipping at zero. They sum to the prediction.

        With `permutation`, shap's model-agnostic explainer computes them, which is far slower.
        """
        return self._contributions(self.design.features_of(data), permutation=permutation)

    def shap_values(self, data: Measurements, *, permutation: bool = False) -> "shap.Explanation":
        """The contributions, for shap's own plots."""
        return as_explanation(self.contributions(data, permutation=permutation), self.term_values(data))

    def interactions(self, data: Measurements) -> np.ndarray:
        """Rows × terms × terms, main effects on the diagonal, so that a term's row sums to its SHAP value."""
        features, to_terms = self.design.features_of(data), self.design.to_terms
        pairs = to_terms.T @ self._attributor.interactions(features) @ to_terms
        diagonal = np.arange(len(self.terms))
        pairs[:, diagonal, diagonal] += self._contributions(features).to_numpy()[:, 1:-1] - pairs.sum(axis=2)
        return pairs

    def save(self, folder: str | Path) -> None:
        storage.save(self, Path(folder))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        return cls(**storage.load(Path(folder)), trials=pd.DataFrame())

    def _described(self) -> str:
        return f"{self.target.name} from {counted(len(self.design.predictors), 'predictor')}"

    def _shown(self) -> dict[str, pd.DataFrame]:
        terms = [(term.name, term.role, term.unit or "", ", ".join(term.history)) for term in self.terms]
        return {
            "terms": pd.DataFrame(terms, columns=["term", "role", "unit", "history"]),
            "hyperparameters": pd.DataFrame(list(self.recipe.members)),
        }

    def _contributions(self, features: np.ndarray, *, permutation: bool = False) -> pd.DataFrame:
        if permutation:
            values = permuted_values(self.ensemble, features, self.reference, self.design.owners)
            by_term = values[:, :-1]
        else:
            values = self._attributor.values(features)
            by_term = values[:, :-1] @ self.design.to_terms
        floor = np.maximum(-values.sum(axis=1), 0)
        names = ["base", *(term.name for term in self.terms), "floor"]
        return pd.DataFrame(np.column_stack([values[:, -1], by_term, floor]), columns=names, copy=False)

    def _cautions(self, data: Measurements, values: pd.DataFrame) -> pd.DataFrame:
        """A column for each reason to doubt a row, named in words."""
        missing = values[[term.name for term in self.design.predictors]].isna()
        is_empty = missing.all(axis=1) & bool(len(missing.columns))
        outside = {
            f"{name} is outside the training range": habit.excludes(values[name].to_numpy())
            for name, habit in self.habits.items()
        }
        lacking = {f"{name} is missing": missing[name] & ~is_empty for name in self._leading}
        return pd.DataFrame(
            {"no predictors": is_empty, "unseen station": self._is_unseen(data)} | outside | lacking
        )

    def _is_unseen(self, data: Measurements) -> np.ndarray:
        """A file that names no station is taken to come from the model's own, if that has only one."""
        if not data.named and len(self.design.stations) == 1:
            return np.zeros(len(data), dtype=bool)
        return ~data.station.isin(self.design.stations)

    @cached_property
    def _site_scatter(self) -> float:
        count = len(self.design.stations)
        if STATION not in self.terms and count > 1:
            # Its errors hold the differences between stations already.
            return 0.0
        if count == 1 or not len(self.reference):
            return site_scatter(np.zeros(1))
        rows = np.tile(self.reference, (count, 1))
        rows[:, self.design.feature_roles.index("station")] = np.repeat(np.arange(count), len(self.reference))
        levels = np.maximum(self.ensemble.predict(rows), 0).reshape(count, -1).mean(axis=1)
        return site_scatter(np.log(levels + self.spread.offset))

    @cached_property
    def _leading(self) -> list[str]:
        """The first predictor, and any other that carries much of the predictions."""
        if not len(self.reference):
            return []
        sizes = (
            self._contributions(self.reference)[[term.name for term in self.design.predictors]].abs().mean()
        )
        return list(sizes.index[sizes >= min(LEADING_SHARE * sizes.sum(), sizes.max())])

    @cached_property
    def _attributor(self) -> Attributor:
        return Attributor(self.ensemble, self.reference)


def _worded(cautions: pd.DataFrame) -> np.ndarray:
    words = np.full(len(cautions), "", dtype=object)
    for reason, rows in cautions.items():
        words[rows] = [f"{earlier}; {reason}" if earlier else reason for earlier in words[rows]]
    return words


def _habits(samples: Samples) -> dict[str, Habit]:
    months = months_of(samples.start)
    columns = ((samples.columns[name], samples.values[name].to_numpy()) for name in samples.predictors)
    return {
        column.name: Habit.of(column, values, months)
        for column, values in columns
        if not column.is_direction and not np.isnan(values).all()
    }


def _reference_rows(ensemble: Ensemble, features: np.ndarray) -> np.ndarray:
    pool = features[spread_rows(len(features), 64 * REFERENCE_ROWS)]
    count = min(REFERENCE_ROWS, len(pool))
    ranks = ((np.arange(count) + 0.5) * len(pool) / count).astype(int)
    return pool[np.argsort(ensemble.predict(pool))[ranks]]
