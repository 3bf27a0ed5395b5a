"""Boosters over an additive part, from features to the target's units."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xgboost as xgb

from bapfate.model.additive import Additive
from bapfate.model.spaces import Params, Space
from bapfate.model.terms import MEASURED, FeatureRole
from bapfate.model.training import Training

HIDDEN_SHARE = 0.02
"""Enough for a few hundred rows to send some gaps down each branch."""
TREND_STEPS = 3
"""On hourly records from Beijing, six gave 1% more held-out error. One cannot follow a trend that turns."""
WOODELF_ROWS = 5000
"""Woodelf prepares each leaf in 0.5 ms and is then some 15 times as fast as XGBoost; here they break even."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """With an additive part: scale × that × exp(weight × the boosters' mean). Without: their mean."""

    boosters: tuple[xgb.Booster, ...]
    additive: Additive | None = None
    scale: float = 1.0
    weight: float = 1.0

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Not yet clipped at zero."""
        margin = self._weighted([margin_of(booster, features) for booster in self.boosters], len(features))
        return margin if self.additive is None else self.scale * np.exp(margin + self.additive(features))

    def tree_shap(self, features: np.ndarray) -> np.ndarray:
        """Path-dependent TreeSHAP of the margin, the expected value last."""
        each = (_tree_shap(booster, features) for booster in self.boosters)
        return self._weighted(each, (len(features), features.shape[1] + 1))

    def tree_interactions(self, features: np.ndarray) -> np.ndarray:
        each = (
            booster.predict(_matrix(booster, features), pred_interactions=True)[:, :-1, :-1]
            for booster in self.boosters
        )
        return self._weighted(each, (*features.shape, features.shape[1]))

    def _weighted(self, each: Iterable[np.ndarray], shape: int | tuple[int, ...]) -> np.ndarray:
        total = np.zeros(shape)
        for one in each:
            total += one
        total *= self.weight / max(len(self.boosters), 1)
        return total


class Trainer:
    """Fits any number of boosters to one set of rows, from any number of threads, binning the rows once."""

    def __init__(self, training: Training, space: Space, additive: Additive | None) -> None:
        features, roles, self._fixed = training.features, training.roles, dict(space.fixed)
        if additive:
            features = _with_gaps(features, roles)
        # Taken before the trend is cut into steps, as it is when the model predicts.
        margin = additive and additive(features)
        if additive and "trend" in roles:
            # The trend gets trees of its own: crossed with the weather, it would memorise single episodes.
            trend = roles.index("trend")
            features[:, trend] = _in_steps(features[:, trend])
            others = [column for column in range(len(roles)) if column != trend]
            self._fixed["interaction_constraints"] = str([others, [trend]])
        self._matrix = xgb.QuantileDMatrix(
            features,
            training.relative if additive else training.observed,
            base_margin=margin,
            max_bin=space.fixed.get("max_bin"),
            nthread=1,
        )

    def booster(self, params: Params, *, rounds: int, seed: int) -> xgb.Booster:
        # One thread a booster: sums in another order would make results depend on the number of cores.
        return xgb.train({**self._fixed, **params, "seed": seed, "nthread": 1}, self._matrix, rounds)


def margin_of(booster: xgb.Booster, features: np.ndarray) -> np.ndarray:
    return booster.inplace_predict(features, predict_type="margin").astype(float)


def _tree_shap(booster: xgb.Booster, features: np.ndarray) -> np.ndarray:
    def by_xgboost(rows: np.ndarray) -> np.ndarray:
        return booster.predict(_matrix(booster, rows), pred_contribs=True)

    # Models of format 1 take the station as a category, which Woodelf cannot follow.
    if len(features) < WOODELF_ROWS or booster.feature_types:
        return by_xgboost(features)
    from woodelf import WoodelfExplainer

    table = pd.DataFrame(np.asfortranarray(features), copy=False).add_prefix("f")
    expected = np.full(len(features), by_xgboost(features[:1])[0, -1])
    values = np.column_stack([WoodelfExplainer(booster).shap_values(table, verbose=False), expected])
    # About one row in 100,000 takes another branch there, and then does not add up.
    astray = ~np.isclose(values.sum(axis=1), margin_of(booster, features), rtol=1e-5, atol=1e-5)
    if astray.any():
        values[astray] = by_xgboost(features[astray])
    return values


def _matrix(booster: xgb.Booster, features: np.ndarray) -> xgb.DMatrix:
    return xgb.DMatrix(features, feature_types=booster.feature_types, nthread=1)


def _with_gaps(features: np.ndarray, roles: Sequence[FeatureRole]) -> np.ndarray:
    """A tree that has met few gaps sends them all to one extreme, so some values are hidden."""
    hidden = np.random.default_rng(0).random(features.shape, dtype=np.float32) < HIDDEN_SHARE
    return np.where(hidden & np.isin(roles, [*MEASURED, "station"]), np.float32("nan"), features)


def _in_steps(trend: np.ndarray) -> np.ndarray:
    """Or else what the trees learn of the record's last weeks would be applied to all later time."""
    steps = np.quantile(trend, np.arange(TREND_STEPS) / TREND_STEPS, method="lower")
    return steps[np.searchsorted(steps, trend, side="right") - 1]
