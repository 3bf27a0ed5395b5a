"""The explain step: from held-out models to drivers, types of environment and the normalised series."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.data.seasons import is_cold_season
from bapfate.display import Displayed
from bapfate.errors import require
from bapfate.explain.attribution import MOST_ANALYSED_ROWS, Attribution, HeldOutModels, attribute
from bapfate.explain.decoys import EXPECTED
from bapfate.explain.drivers import Drivers, rank_drivers
from bapfate.explain.environments import Environments, find_environments
from bapfate.explain.groups import predictor_groups
from bapfate.explain.interactions import strongest_pairs
from bapfate.explain.plain_effects import extreme_sectors, plain_effects, station_effects
from bapfate.explain.ranges import Dependence, dependence_of
from bapfate.explain.refits import refit
from bapfate.explain.settings import ExplainSettings
from bapfate.explain.weather.normalisation import Normalisation, check_change, normalise, weather_predictors
from bapfate.explain.weather_model import in_own_climate, weather_models
from bapfate.model import Model, Validation
from bapfate.model.shap_values import MOST_PERMUTED_ROWS
from bapfate.model.threads import single_threaded_blas

TOP_DRIVERS = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class Explanation(Displayed):
    samples: Samples
    settings: ExplainSettings
    weather: Drivers | None
    """Of the weather-only model; None without weather."""
    drivers: Drivers
    """Of the full model."""
    weather_drivers: tuple[str, ...]
    companions: tuple[str, ...]
    """The leading predictors of the full model that are not weather."""
    effects: pd.DataFrame
    """Of both, in plain terms; `model` tells them apart."""
    station_effects: pd.DataFrame
    """In a network: of the weather drivers, at each station."""
    dependences: tuple[Dependence, ...]
    interactions: pd.DataFrame
    environments: Environments
    normalisation: Normalisation | None
    subsamples: tuple[str, ...]
    """Sentences on the findings that do not rest on every sample."""

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.subsamples, *(self.normalisation.notes if self.normalisation else ()))

    @property
    def attribution(self) -> Attribution:
        return self.drivers.attribution

    @property
    def signal(self) -> bool:
        """Whether any predictor of the full model beats the decoys."""
        return bool(self.drivers.leading)

    def tables(self) -> dict[str, pd.DataFrame]:
        weather = self.weather.tables() if self.weather else {}
        ranges = {
            "driver_ranges": [one.ranges for one in self.dependences],
            "driver_conditions": [one.conditions for one in self.dependences],
        }
        tables = {
            "driver_effects": self.effects,
            **{f"weather_{stem}": table for stem, table in weather.items()},
            **self.drivers.tables(),
            "station_effects": self.station_effects,
            "shap": self.attribution.table(),
            "shap_apart": self.attribution.apart(),
            "interactions": self.interactions,
            **{stem: pd.concat(parts, ignore_index=True) for stem, parts in ranges.items() if parts},
            **self.environments.tables(),
            **(self.normalisation.tables() if self.normalisation else {}),
        }
        return {stem: table for stem, table in tables.items() if len(table)}

    def summary(self) -> dict[str, Any]:
        return {
            "weather_drivers": list(self.weather_drivers),
            "drivers": self.drivers.leading[:TOP_DRIVERS],
            "environments": self.environments.summary(),
            **({"normalisation": self.normalisation.summary()} if self.normalisation else {}),
        }

    def _described(self) -> str:
        weather, others = (", ".join(names) or "none" for names in (self.weather_drivers, self.companions))
        return f"weather drivers {weather}; companions {others}; {len(self.environments.types)} types"


def check(samples: Samples, settings: ExplainSettings) -> None:
    """Refuse the settings that name a column, a station or a date which these samples lack."""
    weather_predictors(samples, settings)
    check_change(samples, settings)
    require(
        settings.shap != "permutation" or len(samples) <= MOST_PERMUTED_ROWS,
        f"explain.shap=permutation is too slow for the {len(samples):,} samples of {samples.name}: it takes "
        f"{MOST_PERMUTED_ROWS:,} at most. Use explain.shap=rescale, or data.resample=daily.",
    )


def explain(
    samples: Samples,
    validation: Validation,
    model: Model | None = None,
    settings: ExplainSettings | None = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    cold_months: Sequence[int] | None = None,
) -> Explanation:
    """Explain each held-out sample by its fold's model. `model` has seen every row, so it has no say."""
    settings = settings or ExplainSettings()
    check(samples, settings)
    cold, weather = is_cold_season(samples, cold_months), weather_predictors(samples, settings)
    groups = predictor_groups(samples, weather, settings.group_correlation)

    def drivers_of(models: HeldOutModels) -> Drivers:
        attribution = attribute(samples, models, weather, workers, permutation=settings.shap == "permutation")
        refits = refit(models, attribution, settings.refits, seed=seed, workers=workers)
        own = [group for group in groups if group[0] in models.samples.predictors]
        return rank_drivers(attribution, refits, own, beats_season=validation.beats_season, seed=seed)

    with single_threaded_blas():
        full_models = HeldOutModels(samples, validation.folds)
        full = drivers_of(full_models)
        alone: Drivers | None = full
        if len(weather) < len(samples.predictors) or len(samples.stations) > 1 or samples.neighbours:
            models = weather_models(samples, validation, weather, seed=seed, workers=workers)
            alone = drivers_of(models) if models else None
        causes = sorted(_expected_first(alone)[:TOP_DRIVERS], key=alone.leading.index) if alone else []
        companions = [name for name in full.leading if name not in weather]
        sectors = extreme_sectors(full) | (extreme_sectors(alone) if alone else {})
        # Speed and direction are one group, but each has an effect of its own.
        winds = [
            name for name in sectors if alone and name in alone.beating and alone.group_of(name) in causes
        ]
        measured = list(dict.fromkeys([*causes, *winds]))
        effects = _effects(in_own_climate(samples, measured), measured, companions[:TOP_DRIVERS], sectors)

        rows = settings.interaction_rows * bool(full.leading)
        interactions = strongest_pairs(full_models, full.attribution, rows, seed=seed, workers=workers)
        return Explanation(
            samples=samples,
            settings=settings,
            weather=alone,
            drivers=full,
            weather_drivers=tuple(causes),
            companions=tuple(companions[:TOP_DRIVERS]),
            effects=effects,
            station_effects=station_effects(samples, measured, sectors),
            dependences=_dependences(alone, full, companions, settings.drivers, cold),
            interactions=interactions,
            environments=find_environments(
                samples, alone or full, companions if alone else [], cold, settings.bands, seed=seed
            ),
            normalisation=normalise(samples, settings) if settings.normalise else None,
            subsamples=_subsamples(samples, full.attribution, interactions, settings),
        )


def _expected_first(drivers: Drivers) -> list[str]:
    """Where there is no room for all, temperature and dispersion keep their places."""
    columns = drivers.attribution.samples.columns
    return sorted(drivers.leading, key=lambda name: columns[name].quantity not in EXPECTED)


def _dependences(
    alone: Drivers | None, full: Drivers, companions: list[str], count: int, cold: np.ndarray
) -> tuple[Dependence, ...]:
    """Weather drivers first, and as many of them as of the companions."""
    weather = _expected_first(alone) if alone else []
    views = [(place, name, "weather", alone or full) for place, name in enumerate(weather)]
    views += [(place, name, "full", full) for place, name in enumerate(companions)]
    kept = sorted(views, key=lambda view: view[0])[:count]
    return tuple(dependence_of(*view[1:], cold) for view in views if view in kept)


def _effects(
    samples: Samples, weather: list[str], companions: list[str], sectors: dict[str, tuple[float, float]]
) -> pd.DataFrame:
    """The weather's without the companions, which would hide them; the companions' in the same weather."""
    tables = [plain_effects(samples, weather, sectors).assign(model="weather")]
    if companions:
        together = plain_effects(samples, [*weather, *companions], sectors)
        tables.append(together[together["driver"].isin(companions)].assign(model="full"))
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _subsamples(
    samples: Samples, attribution: Attribution, interactions: pd.DataFrame, settings: ExplainSettings
) -> tuple[str, ...]:
    held_out, notes = len(attribution.rows), []
    if held_out < len(samples):
        notes.append(f"SHAP covers the {held_out:,} held-out samples of {len(samples):,}.")
    if held_out > MOST_ANALYSED_ROWS:
        notes.append(
            f"Weather drivers, decoys, effects and types rest on a random {MOST_ANALYSED_ROWS:,} samples."
        )
    if len(interactions) and settings.interaction_rows < held_out:
        notes.append(f"SHAP interactions rest on a random {settings.interaction_rows} held-out samples.")
    return tuple(notes)
