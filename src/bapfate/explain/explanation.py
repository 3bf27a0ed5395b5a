"""The explain step: from held-out models to drivers, types of environment and the normalised series."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.data.seasons import is_cold_season
from bapfate.explain.attribution import Attribution, attribute
from bapfate.explain.division import MOST_TREE_ROWS, Division, divide
from bapfate.explain.drivers import Drivers, rank_drivers
from bapfate.explain.effects import effect_ranges
from bapfate.explain.environments import Environments, describe_types
from bapfate.explain.groups import predictor_groups, rank_correlations
from bapfate.explain.interactions import strongest_pairs
from bapfate.explain.refits import MOST_TRAINING_ROWS, Refits, refit
from bapfate.explain.settings import ExplainSettings
from bapfate.explain.signal import has_signal
from bapfate.explain.weather.normalisation import (
    Normalisation,
    normalise,
    require_both_sides,
    weather_predictors,
)
from bapfate.model import Model, Validation
from bapfate.model.threads import single_threaded_blas
from bapfate.stats.calendar import epoch_days

log = logging.getLogger(__name__)

TOP_DRIVERS = 5
NO_SIGNAL = "On held-out samples the predictors add nothing reliable to the seasonal mean."


@dataclass(frozen=True, kw_only=True, eq=False)
class Explanation:
    samples: Samples
    model: Model
    settings: ExplainSettings
    signal: bool
    """Whether the predictors tell anything about held-out samples."""
    attribution: Attribution
    drivers: Drivers
    interactions: pd.DataFrame
    ranges: pd.DataFrame
    """For each leading driver, the ranges of its effect."""
    range_conditions: pd.DataFrame
    environments: Environments
    normalisation: Normalisation | None
    notes: tuple[str, ...]

    def tables(self) -> dict[str, pd.DataFrame]:
        found = {
            "shap_apart": self.attribution.apart(),
            "interactions": self.interactions,
            "driver_ranges": self.ranges,
            "driver_conditions": self.range_conditions,
        }
        return {
            "shap": self.attribution.table(),
            "importance": self.drivers.importance,
            "importance_groups": self.drivers.groups,
            **{stem: table for stem, table in found.items() if len(table)},
            **self.environments.tables(),
            **(self.normalisation.tables() if self.normalisation else {}),
        }

    def summary(self) -> dict[str, Any]:
        return {
            "drivers": self.drivers.leading[:TOP_DRIVERS],
            "environments": self.environments.summary(),
            **({"normalisation": self.normalisation.summary()} if self.normalisation else {}),
        }


def explain(
    samples: Samples,
    validation: Validation,
    model: Model,
    settings: ExplainSettings | None = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    cold_months: Sequence[int] | None = None,
) -> Explanation:
    """Explain each held-out sample by its fold's model. `model`, fitted on all rows, serves normalisation."""
    settings = settings or ExplainSettings()
    require_both_sides(samples, settings)
    not_normalised = _why_not_normalised(samples, settings)
    cold = is_cold_season(samples, cold_months)
    correlations = rank_correlations(samples)
    groups = predictor_groups(samples, correlations, settings.group_correlation)
    with single_threaded_blas():
        attribution = attribute(samples, validation, workers)
        signal = has_signal(validation, attribution)
        refits = refit(samples, validation, attribution, settings.refits, seed=seed, workers=workers)
        drivers = rank_drivers(attribution, refits, groups, signal=signal, seed=seed)
        division = Division("none", NO_SIGNAL)
        if signal:
            division = divide(samples, attribution, refits, drivers, correlations, settings)
        interactions = strongest_pairs(
            samples, validation, attribution, signal * settings.interaction_rows, seed=seed, workers=workers
        )
        normalisation = None
        if settings.normalise and not not_normalised:
            log.info("Normalising for the weather")
            normalisation = normalise(samples, model, settings, seed=seed, workers=workers)
    shown = drivers.leading[: settings.drivers]
    ranges, conditions = effect_ranges(attribution, shown, cold[validation.rows])
    return Explanation(
        samples=samples,
        model=model,
        settings=settings,
        signal=signal,
        attribution=attribution,
        drivers=drivers,
        interactions=interactions,
        ranges=ranges,
        range_conditions=conditions,
        environments=describe_types(division, samples, attribution, drivers, cold),
        normalisation=normalisation,
        notes=(*_subsample_notes(samples, validation, refits, interactions, settings), *not_normalised),
    )


def _why_not_normalised(samples: Samples, settings: ExplainSettings) -> tuple[str, ...]:
    if not settings.normalise:
        return ()
    if not weather_predictors(samples, settings):
        return ("No predictor is known to be weather, so none was normalised; name them in explain.weather.",)
    if len(np.unique(epoch_days(samples))) < 24:
        return ("Normalising for the weather needs samples from at least 24 different times.",)
    return ()


def _subsample_notes(
    samples: Samples,
    validation: Validation,
    refits: Refits,
    interactions: pd.DataFrame,
    settings: ExplainSettings,
) -> list[str]:
    held_out, notes = len(validation.rows), []
    if held_out < len(samples):
        notes.append(f"SHAP covers the {held_out:,} held-out samples of {len(samples):,}.")
    if len(refits.rows) < held_out:
        trained = max(len(fold.train) for fold in validation.folds) > MOST_TRAINING_ROWS
        learnt = f"learn from {MOST_TRAINING_ROWS:,} samples and " if trained else ""
        notes.append(f"Refitted models {learnt}explain a random {len(refits.rows)} of the held-out samples.")
    if len(samples) > MOST_TREE_ROWS:
        notes.append(f"Types of environment are sought in a random {MOST_TREE_ROWS:,} samples.")
    if len(interactions) and settings.interaction_rows < held_out:
        notes.append(f"SHAP interactions rest on a random {settings.interaction_rows} held-out samples.")
    return notes
