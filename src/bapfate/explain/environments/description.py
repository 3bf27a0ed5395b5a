"""Types of environment, numbered by concentration, named in words and described by their pollutants."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.display import Displayed
from bapfate.explain.departures import log_level, share_between
from bapfate.explain.drivers import Drivers
from bapfate.explain.environments.distinct import Boundary
from bapfate.explain.environments.words import type_name
from bapfate.explain.groups import sum_by_group
from bapfate.explain.ranges import conditions_by
from bapfate.rules import Condition, describe_conditions, score_rule
from bapfate.stats.blocks import calendar_blocks, resampled_sums
from bapfate.stats.metrics import quotient

Verdict = Literal["distinct", "gradual", "none"]

LEVELS = ("low", "middle", "high")
LEADING_DRIVERS = 3
PARTICLES = ("pm10", "pm25", "suspended_particles")
DRAWS = 400
LEAST_STABILITY = 0.5


@dataclass(frozen=True, eq=False)
class Division:
    verdict: Verdict
    reason: str
    leaves: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """Every sample's leaf, or -1."""
    rules: tuple[tuple[Condition, ...], ...] = ()
    """By leaf."""
    stability: float | None = None
    boundaries: tuple[Boundary, ...] = ()


@dataclass(frozen=True, eq=False)
class Environments(Displayed):
    verdict: Verdict
    reason: str
    """One sentence on why."""
    assignments: pd.DataFrame
    """Every sample's `environment`, 1 being the cleanest; empty where there is none."""
    stability: float | None = None
    """The median adjusted Rand index between these types and those of resampled periods."""
    explained: float | None = None
    """The share of the variance of the target's logarithm, within stations, that lies between the types."""
    particles: str | None = None
    """The column that `target_per_particles` divides by."""
    rules: dict[int, tuple[Condition, ...]] = field(default_factory=dict)
    types: pd.DataFrame = field(default_factory=pd.DataFrame)
    profiles: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each type's mean held-out SHAP, by group of predictors."""
    conditions: pd.DataFrame = field(default_factory=pd.DataFrame)
    boundaries: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The evidence for distinct types: at each cut, the jump and its p-value."""

    @property
    def stable(self) -> bool:
        return self.stability is not None and self.stability >= LEAST_STABILITY

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "environment_types": self.types,
            "environments": self.assignments,
            "environment_shap": self.profiles,
            "environment_conditions": self.conditions,
            "environment_boundaries": self.boundaries,
        }
        return {stem: table for stem, table in tables.items() if len(table)}

    def summary(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "types": len(self.types),
            "stability": self.stability,
            "explained": self.explained,
            "names": list(self.types.get("name", [])),
            "rules": list(self.types.get("rule", [])),
        }


def describe_types(
    division: Division, samples: Samples, drivers: Drivers, cold: np.ndarray, seed: int
) -> Environments:
    leaves = division.leaves if division.rules else np.full(len(samples), -1)
    rows = pd.DataFrame({"exposure": samples.observed * samples.days, "days": samples.days})
    sums = rows[leaves >= 0].groupby(leaves[leaves >= 0]).sum()
    order = (sums["exposure"] / sums["days"]).sort_values(kind="stable").index
    rules = {number: division.rules[leaf] for number, leaf in enumerate(order, start=1)}
    environment = (
        pd.Series(leaves, name="environment").map(dict(zip(order, rules, strict=True))).astype("Int64")
    )
    by_rule = np.zeros(len(samples), dtype=bool)
    for rule in rules.values():
        by_rule |= np.all([condition.holds(samples) for condition in rule], axis=0)
    untyped = environment.isna().to_numpy()
    assignments = samples.keys().assign(
        environment=environment, by_rule=pd.arrays.BooleanArray(by_rule, untyped)
    )
    if not rules:
        return Environments(division.verdict, division.reason, assignments)

    typed = samples.take(~untyped) if untyped.any() else samples
    numbers = environment[~untyped].astype(int).reset_index(drop=True)
    measured = {samples.columns[name].quantity: name for name in reversed(samples.predictors)}
    particles = next((measured[quantity] for quantity in PARTICLES if quantity in measured), None)
    profiles = _profiles(drivers, environment)
    credited = profiles[profiles["mean_abs_shap"] > 0].sort_values(
        "mean_abs_shap", ascending=False, kind="stable"
    )
    types = _types(typed, numbers, rules, cold[~untyped], particles, seed)
    leading = credited.groupby("environment")["name"].agg(lambda names: "; ".join(names[:LEADING_DRIVERS]))
    return Environments(
        division.verdict,
        division.reason,
        assignments,
        division.stability,
        share_between(log_level(typed), numbers.to_numpy()),
        particles,
        rules,
        types.assign(leading_drivers=types["environment"].map(leading).fillna("")),
        profiles,
        conditions_by(typed, numbers),
        pd.DataFrame(
            {
                "predictor": one.split.column,
                "jump_sd": one.jump.size,
                "p_value": one.jump.p_value,
                "factor": one.jump.factor,
                "slope_on": one.jump.slope_on,
            }
            for one in division.boundaries
        ),
    )


def _types(
    samples: Samples,
    numbers: pd.Series,
    rules: dict[int, tuple[Condition, ...]],
    cold: np.ndarray,
    particles: str | None,
    seed: int,
) -> pd.DataFrame:
    days, observed, blocks = samples.days, samples.observed, calendar_blocks(samples)
    thirds = np.searchsorted(np.quantile(observed, [1 / 3, 2 / 3]), observed)
    dust = samples.values[particles].to_numpy() if particles else np.full(len(samples), np.nan)
    types = []
    for number, rule in rules.items():
        inside = (numbers == number).to_numpy()
        weights, level = days * inside, int(np.argmax(np.bincount(thirds[inside])))
        exposures, durations = resampled_sums(
            np.column_stack([weights * observed, weights]), blocks, DRAWS, np.random.default_rng(seed)
        ).T
        lower, upper = np.quantile(exposures[durations > 0] / durations[durations > 0], [0.025, 0.975])
        score, both = score_rule(rule, samples, thirds == level), inside & ~np.isnan(dust)
        types.append(
            {
                "environment": number,
                "name": type_name(rule, samples),
                "rule": describe_conditions(rule, samples),
                "samples": int(inside.sum()),
                "time_share": weights.sum() / days.sum(),
                "exposure_share": quotient(weights @ observed, days @ observed),
                "mean": weights @ observed / weights.sum(),
                "mean_lower": lower,
                "mean_upper": upper,
                "particles": quotient(days[both] @ dust[both], days[both].sum()),
                "target_per_particles": quotient(days[both] @ observed[both], days[both] @ dust[both]),
                "cold_share": weights @ cold / weights.sum(),
                "level": LEVELS[level],
                **{name: getattr(score, name) for name in ("matches", "hits", "confidence", "lift")},
            }
        )
    return pd.DataFrame(types)


def _profiles(drivers: Drivers, environment: pd.Series) -> pd.DataFrame:
    attribution = drivers.attribution
    shap = sum_by_group(attribution.effects, list(drivers.members.values()))
    numbers = environment.iloc[attribution.rows].reset_index(drop=True)
    means = {"mean_shap": shap.groupby(numbers).mean(), "mean_abs_shap": shap.abs().groupby(numbers).mean()}
    table = pd.DataFrame({name: part.stack(future_stack=True) for name, part in means.items()})
    table = table.rename_axis(["environment", "group"]).reset_index().astype({"environment": int})
    return table.assign(name=table["group"].map(dict(zip(shap, drivers.members, strict=True))))
