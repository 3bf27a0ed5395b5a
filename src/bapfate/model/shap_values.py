"""SHAP values in the target's units.

Without a link they are TreeSHAP's. Under the log link, TreeSHAP and the additive part's curves split the
*logarithm* of a prediction among the features. The rescale rule carries that split through the link: against
one reference row, each feature's part of the difference in logarithms is multiplied by (difference in
concentration) / (difference in logarithm). The mean over reference rows then adds up to the prediction less
the reference rows' mean prediction, exactly. The rule is DeepSHAP's (Shrikumar et al. 2017; Chen,
Lundberg and Lee 2022).
"""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from bapfate.errors import require
from bapfate.model.additive import Additive
from bapfate.model.ensemble import Ensemble

if TYPE_CHECKING:
    import shap

_SEEDING_LOCK = threading.Lock()

CHUNK_ROWS = 4096
MOST_PERMUTED_ROWS = 20_000
PERMUTATIONS = 2
"""Each is walked forwards and backwards, which is exact for pairs of terms."""


class _Parts(NamedTuple):
    """Rows under the log link, split by feature before the link."""

    curves: np.ndarray
    trees: np.ndarray
    linear: np.ndarray
    """The additive part's index."""
    log_prediction: np.ndarray


class Attributor:
    def __init__(self, ensemble: Ensemble, reference: np.ndarray) -> None:
        self._ensemble, self._reference = ensemble, None
        if ensemble.additive:
            self._reference = self._parts(ensemble.additive, reference, ensemble.tree_shap(reference))

    def values(self, features: np.ndarray) -> np.ndarray:
        """A column per feature, and the base value last."""
        additive, reference = self._ensemble.additive, self._reference
        values = self._ensemble.tree_shap(features)
        if additive is not None and reference is not None:
            for first in range(0, len(features), CHUNK_ROWS):
                chunk = slice(first, first + CHUNK_ROWS)
                rows = self._parts(additive, features[chunk], values[chunk])
                values[chunk, :-1] = _rescaled(additive, rows, reference)
            values[:, -1] = np.exp(reference.log_prediction).mean()
        return values

    def interactions(self, features: np.ndarray) -> np.ndarray:
        """Rows × features × features, each pair's effect halved over its two cells. Ignore the diagonal.

        Under the log link, effects that multiply do interact in the target's units. That part is the mixed
        derivative along the straight path from the mean reference row, as in Shapley's interaction index.
        """
        ensemble, additive, reference = self._ensemble, self._ensemble.additive, self._reference
        within_trees = ensemble.tree_interactions(features)
        if additive is None or reference is None:
            return within_trees
        rows = self._parts(additive, features, ensemble.tree_shap(features))
        curves, trees = rows.curves - reference.curves.mean(axis=0), rows.trees - reference.trees.mean(axis=0)
        margin = rows.log_prediction - additive.log_level(rows.linear)
        total = np.zeros_like(within_trees)
        for node, weight in zip(*np.polynomial.legendre.leggauss(3), strict=True):
            remaining = (1 - node) / 2
            index = rows.linear - remaining * curves.sum(axis=1)
            level = np.exp(additive.log_level(index) + margin - remaining * trees.sum(axis=1))
            slopes = additive.log_slope(index)[:, None] * curves + trees
            bent = additive.log_curvature(index)[:, None] * curves
            mixed = slopes[:, :, None] * slopes[:, None, :] + bent[:, :, None] * curves[:, None, :]
            total += weight / 2 * level[:, None, None] * (mixed / 2 + within_trees)
        return total

    def _parts(self, additive: Additive, features: np.ndarray, trees: np.ndarray) -> _Parts:
        curves = additive.parts(features)
        index = additive.intercept + curves.sum(axis=1)
        log_prediction = np.log(self._ensemble.scale) + additive.log_level(index) + trees.sum(axis=1)
        return _Parts(curves, trees[:, :-1], index, log_prediction)


def permuted_values(
    ensemble: Ensemble, features: np.ndarray, reference: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """By shap's permutation explainer, which only calls the model: a column per term, and the base last."""
    import shap

    require(
        len(features) <= MOST_PERMUTED_ROWS,
        f"The permutation explainer takes at most {MOST_PERMUTED_ROWS:,} samples, not {len(features):,}.",
    )
    # shap swaps row numbers, one for each term, so that a term's features are swapped together.
    pool = np.concatenate([reference, features])
    numbers = np.repeat(np.arange(len(pool), dtype=float)[:, None], owners.max() + 1, axis=1)

    def predict(sources: np.ndarray) -> np.ndarray:
        return ensemble.predict(np.take_along_axis(pool, sources.astype(int)[:, owners], axis=0))

    masker = shap.maskers.Independent(numbers[: len(reference)], max_samples=len(reference))
    # shap draws from NumPy's global generator, which threads share.
    with _SEEDING_LOCK:
        found = shap.PermutationExplainer(predict, masker, seed=0)(
            numbers[len(reference) :], max_evals=PERMUTATIONS * (2 * numbers.shape[1] + 1), silent=True
        )
    return np.column_stack([found.values, found.base_values])


def as_explanation(contributions: pd.DataFrame, values: pd.DataFrame) -> "shap.Explanation":
    """`Model.contributions` and the terms' values as shap's own object. `floor` joins the base value."""
    import shap

    terms = contributions.drop(columns=["base", "floor"])
    return shap.Explanation(
        terms.to_numpy(),
        base_values=(contributions["base"] + contributions["floor"]).to_numpy(),
        data=values[terms.columns].to_numpy(),
        feature_names=list(terms.columns),
    )


def _rescaled(additive: Additive, rows: _Parts, reference: _Parts) -> np.ndarray:
    per_log = _secants(np.exp, np.exp, rows.log_prediction, reference.log_prediction)
    per_index = per_log * _secants(additive.log_level, additive.log_slope, rows.linear, reference.linear)
    trees = _mean_rescaled(rows.trees, reference.trees, per_log)
    return trees + _mean_rescaled(rows.curves, reference.curves, per_index)


def _secants(
    function: Callable[[np.ndarray], np.ndarray],
    derivative: Callable[[np.ndarray], np.ndarray],
    rows: np.ndarray,
    reference: np.ndarray,
) -> np.ndarray:
    """The function's slope between each row and each reference row."""
    run = rows[:, None] - reference
    rise = function(rows)[:, None] - function(reference)
    tangents = np.repeat(derivative(rows)[:, None], len(reference), axis=1)
    return np.divide(rise, run, out=tangents, where=np.abs(run) > 1e-7)


def _mean_rescaled(rows: np.ndarray, reference: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The mean over reference rows r of slopes[i, r] × (rows[i] − reference[r])."""
    return rows * slopes.mean(axis=1, keepdims=True) - slopes @ reference / len(reference)
