"""Each held-out sample's SHAP values, and which part of them is a predictor's effect."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import exprel

from bapfate.data.samples import Samples
from bapfate.explain.departures import FLOOR_SHARE
from bapfate.model import HeldOutFold
from bapfate.model.threads import in_threads
from bapfate.stats.subsample import spread_rows

MOST_ANALYSED_ROWS = 20_000
"""Enough to settle any test or cut; a longer table only costs time."""
RANKED_ROLES = ("predictor", "calendar")


@dataclass(frozen=True, eq=False, repr=False)
class Attribution:
    """All frames have one row for each of `samples`."""

    rows: np.ndarray
    """The held-out samples' positions among all samples, ascending."""
    samples: Samples
    roles: Mapping[str, str]
    values: pd.DataFrame
    """The terms' values."""
    contributions: pd.DataFrame
    """`base`, a column a term and `floor`, which sum to the prediction."""
    effects: pd.DataFrame
    """The contributions of predictors and calendar terms, less what gaps and climates account for."""
    scale: np.ndarray
    """What a row's effects are divided by to become parts of the prediction's logarithm."""
    climates: pd.DataFrame
    """In a network: the part of each weather column's contribution that is its station's usual one."""

    @property
    def predictors(self) -> list[str]:
        return [name for name, role in self.roles.items() if role == "predictor"]

    def table(self) -> pd.DataFrame:
        predicted = self.contributions.sum(axis=1).clip(lower=0).rename("predicted")
        return pd.concat([self.samples.keys(), self.contributions, predicted], axis=1)

    def relative(self) -> pd.DataFrame:
        """Each effect as a signed percentage of all the sample's effects; the paper takes its size."""
        whole = self.effects.abs().sum(axis=1)
        return 100 * self.effects.div(whole.where(whole > 0, np.inf), axis=0)

    def log_effects(self) -> pd.DataFrame:
        return self.effects.div(self.scale, axis=0)

    def apart(self) -> pd.DataFrame:
        """Attribution that is nobody's effect: to the trend, the station, its climate, or a gap."""
        parts = [
            (name, "missing", self.contributions.loc[self.values[name].isna(), name])
            if role in RANKED_ROLES
            else (name, role, self.contributions[name])
            for name, role in self.roles.items()
        ]
        parts += [(name, "climate", shap.dropna()) for name, shap in self.climates.items()]
        table = pd.DataFrame(
            [
                (name, why, len(shap), shap.abs().mean(), shap.mean())
                for name, why, shap in parts
                if len(shap)
            ],
            columns=["term", "reason", "samples", "mean_abs_shap", "mean_shap"],
        )
        order = np.argsort(-(table["samples"] * table["mean_abs_shap"]).to_numpy(float), kind="stable")
        return table.iloc[order].reset_index(drop=True)

    def thinned(self, most: int = MOST_ANALYSED_ROWS) -> Self:
        """At most so many of the rows, at random."""
        if len(self.rows) <= most:
            return self
        kept = spread_rows(len(self.rows), most)
        frames = {
            name: getattr(self, name).iloc[kept].reset_index(drop=True)
            for name in ("values", "contributions", "effects", "climates")
        }
        return replace(
            self, rows=self.rows[kept], samples=self.samples.take(kept), scale=self.scale[kept], **frames
        )


@dataclass(frozen=True, eq=False)
class HeldOutModels:
    """A model for each fold, and the samples as those models read them."""

    samples: Samples
    folds: Sequence[HeldOutFold]


def attribute(
    samples: Samples,
    models: HeldOutModels,
    weather: Collection[str],
    workers: int | None,
    *,
    permutation: bool,
) -> Attribution:
    """Explain every held-out sample by the model that did not see it."""

    def explain_fold(fold: HeldOutFold) -> pd.DataFrame:
        unseen = models.samples.take(fold.test)
        return fold.model.contributions(unseen, permutation=permutation).set_axis(fold.test)

    roles = {term.name: term.role for fold in models.folds for term in fold.model.terms}
    # A term that one fold's model lacks contributes nothing there.
    shap = pd.concat(in_threads(explain_fold, models.folds, workers, "SHAP")).sort_index().fillna(0.0)
    rows, shap = shap.index.to_numpy(), shap[["base", *roles, "floor"]].reset_index(drop=True)
    held_out = samples if len(rows) == len(samples) else samples.take(rows)
    values = pd.DataFrame(index=shap.index)
    for fold in models.folds:
        if lacking := [term.name for term in fold.model.terms if term.name not in values]:
            values = values.join(fold.model.term_values(held_out)[lacking])

    ranked = [name for name, role in roles.items() if role in RANKED_ROLES]
    effects, scale = without_gaps(shap[ranked], values[ranked].isna()), _log_scale(shap)
    local = [name for name in ranked if name in weather and len(held_out.stations) > 1]
    logs = effects[local].div(scale, axis=0)
    climates = logs.groupby(held_out.station.codes).transform("mean").mul(scale, axis=0).where(logs.notna())
    effects[local] -= climates
    return Attribution(rows, held_out, roles, values, shap, effects, scale, climates)


def without_gaps(contributions: pd.DataFrame, missing: pd.DataFrame) -> pd.DataFrame:
    """NaN where a predictor is missing; elsewhere, less the offset that comes of its merely being measured.

    A long gap tells the model the date. What it gains from that lands on the measured rows too, with the
    opposite sign, so hiding the gap's own rows would leave half of the clock in place.
    """
    measured = contributions.mask(missing)
    offset = (measured.mean() - contributions.mean()).where(missing.any(), 0.0)
    return measured - offset


def _log_scale(contributions: pd.DataFrame) -> np.ndarray:
    """The logarithmic mean of base value and prediction, which turns their difference into a log ratio."""
    base = np.maximum(contributions["base"].to_numpy(), np.finfo(float).tiny ** 0.25)
    ratio = np.maximum(contributions.sum(axis=1).to_numpy() / base, FLOOR_SHARE)
    return base * exprel(np.log(ratio))
