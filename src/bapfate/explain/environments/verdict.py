"""Distinct types, gradual ones or none; and each sample's type."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.explain.attribution import Attribution
from bapfate.explain.decoys import falls_with
from bapfate.explain.departures import log_level
from bapfate.explain.drivers import Drivers
from bapfate.explain.environments.description import Division, Environments, describe_types
from bapfate.explain.environments.distinct import placed_again, sharp_boundaries
from bapfate.explain.environments.gradual import DISPERSION, Axes, HeldOut
from bapfate.explain.environments.jumps import Record
from bapfate.explain.environments.tree import Split, leaf_bounds, leaves_of
from bapfate.explain.weather_model import station_climates
from bapfate.rules import Condition
from bapfate.stats.blocks import calendar_blocks, resample_blocks
from bapfate.stats.subsample import spread_rows

LEAST_MEASURED = 0.8
"""A predictor with more gaps than this allows would sort the samples by date."""
MOST_BETWEEN_STATIONS = 0.5
"""Of a weather column's variance. With more, its types would be stations: pressure tells the altitude."""
MOST_TESTED_ROWS = 3000
MOST_SEARCHED = 20
UNDRIVEN_SIGNIFICANCE = 1e-4
"""Opposite slopes in two regimes cancel, and leave no driver. Then only a very sure jump counts."""
LEANING_SIGNIFICANCE = 0.1
LEAST_SEASONAL_SHARE = 0.5
"""Without a driver, types need both: that cold and calm seem to matter, and this share of the variance.

Chosen on the halves and broken links of the "choose" records (experiments/driver_trials.py).
"""
CLEARLY_LESS = 0.05
"""Of the variance. Distinct types that fall so far short of the gradual ones are divided further."""
COMPANIONS = 2
DRAWS = 10

SHARP = "The measured concentration jumps between them, more sharply than a smooth response would."
PARTLY_SHARP = (
    "The measured concentration jumps at some of their limits; the others divide a smooth response."
)
SEASONAL = "They mostly follow the season: within it, no single quantity beats the decoys."
SMOOTH = "They are bands of a smooth response: no jump was confirmed at their limits."
NO_DRIVER = "No predictor that could define them both beats the decoys and is measured often enough."
TOO_FEW = "There are too few samples, or too few different values, to divide."


def find_environments(
    samples: Samples, drivers: Drivers, companions: Sequence[str], cold: np.ndarray, bands: int, *, seed: int
) -> Environments:
    """Types from the predictors of these drivers' model. `companions` only help to confirm a jump."""
    return describe_types(_divide(samples, drivers, companions, bands, seed), samples, drivers, cold, seed)


def _divide(samples: Samples, drivers: Drivers, companions: Sequence[str], count: int, seed: int) -> Division:
    attribution = drivers.attribution.thinned()
    usable = _usable(attribution, drivers)
    if not usable:
        return Division("none", NO_DRIVER)
    origins = {name: _best_origin(attribution, name) for name in usable if samples.columns[name].is_direction}
    values = _splitting_values(samples, usable, origins)
    rng = np.random.default_rng(seed)

    complete = np.flatnonzero(samples.values[usable[:3]].notna().all(axis=1))
    rows = complete[spread_rows(len(complete), MOST_TESTED_ROWS)]
    searched = values.iloc[rows, :MOST_SEARCHED]
    record = Record.of(samples.take(rows), searched.fillna(searched.median()), companions[:COMPANIONS])
    boundaries = sharp_boundaries(record)
    driven, axes = bool(drivers.beating & set(usable)), _axes(drivers, usable)
    if not driven and all(one.jump.p_value >= UNDRIVEN_SIGNIFICANCE for one in boundaries):
        boundaries = ()
    if not (driven or boundaries or _leans_to_cold_and_calm(attribution.samples, axes, seed)):
        return Division("none", NO_DRIVER)

    held_out = _held_out(attribution, drivers, values, axes)
    bands = held_out.bands(axes, count)
    if boundaries:
        sharp = tuple(one.split for one in boundaries)
        # Regimes of slope are not meant to differ in level, so they are left as they are.
        crude = not any(one.jump.slope_on for one in boundaries) and (
            held_out.explained_by(sharp) < held_out.explained_by(bands) - CLEARLY_LESS
        )
        further = list(dict.fromkeys(split.column for split in bands if crude))
        splits = held_out.divided(sharp, further, count)

        def placed(drawn: np.ndarray) -> tuple[Split, ...]:
            same = held_out.take(np.flatnonzero(np.isin(attribution.rows, rows[drawn])))
            return same.divided(placed_again(boundaries, record.take(drawn)), further, count)

        stability = _stability(
            splits, values.iloc[rows].fillna(searched.median()), record.blocks, placed, rng
        )
        reason = SHARP if splits == sharp else PARTLY_SHARP
        return Division(
            "distinct", reason, _leaves(splits, values), _rules(splits, origins), stability, boundaries
        )

    if not driven and held_out.explained_by(bands) < LEAST_SEASONAL_SHARE:
        return Division("none", NO_DRIVER)
    if not bands:
        return Division("none", TOO_FEW)
    blocks = calendar_blocks(attribution.samples)
    stability = _stability(
        bands, held_out.values, blocks, lambda drawn: held_out.take(drawn).bands(axes, count), rng
    )
    reason = SMOOTH if driven else SEASONAL
    return Division("gradual", reason, _leaves(bands, values), _rules(bands, origins), stability)


def _held_out(attribution: Attribution, drivers: Drivers, values: pd.DataFrame, axes: Axes) -> HeldOut:
    logs, own = attribution.log_effects(), dict.fromkeys([*axes.dispersion, *axes.confirmed])
    effects = {name: logs[list(drivers.members[drivers.group_of(name)])].sum(axis=1) for name in own}
    return HeldOut(
        values.iloc[attribution.rows].fillna(values.median()),
        pd.DataFrame(effects, logs.index),
        logs.sum(axis=1).to_numpy(),
        log_level(attribution.samples),
    )


def _leans_to_cold_and_calm(samples: Samples, axes: Axes, seed: int) -> bool:
    """A short record may show this of warmth and dispersion together, and of neither alone."""
    cleaning = [name for name, sign in axes.dispersion.items() if sign < 0]
    return bool(axes.first) and falls_with(samples, [*axes.first, *cleaning], seed) < LEANING_SIGNIFICANCE


def _usable(attribution: Attribution, drivers: Drivers) -> list[str]:
    """Each group's namesake first, drivers before others, lest temperatures crowd out all else."""
    samples = attribution.samples
    values = samples.values[attribution.predictors]
    fit = (values.notna().mean() >= LEAST_MEASURED) & (values.std() > 0)
    if len(local := attribution.climates.columns):
        own, expected = station_climates(values[local], samples)
        fit[local] &= (own - expected).var() <= MOST_BETWEEN_STATIONS * values[local].var()
    ranked = [name for name in drivers.importance["predictor"] if fit.get(name)]
    namesakes = [
        next((one for one in [name, *ranked] if one in drivers.members[name] and fit[one]), None)
        for name in dict.fromkeys([*drivers.leading, *drivers.named])
    ]
    return list(dict.fromkeys(filter(None, [*namesakes, *ranked])))


def _axes(drivers: Drivers, usable: list[str]) -> Axes:
    """A column for each group. Temperature and dispersion need not beat the decoys: physics names them."""
    columns, beating = drivers.attribution.samples.columns, drivers.beating
    seen = pd.Index([(drivers.group_of(name), columns[name].is_direction) for name in usable]).duplicated()
    unlike = [name for name, repeat in zip(usable, seen, strict=True) if not repeat]
    return Axes(
        first=[name for name in unlike if name in beating or columns[name].quantity == "temperature"],
        dispersion={name: sign for name in unlike if (sign := DISPERSION.get(columns[name].quantity or ""))},
        confirmed=[name for name in unlike if name in beating],
    )


def _stability(
    splits: Sequence[Split],
    values: pd.DataFrame,
    blocks: np.ndarray,
    split_again: Callable[[np.ndarray], Sequence[Split]],
    rng: np.random.Generator,
) -> float:
    """The median adjusted Rand index between these types and those found in resampled periods."""
    from sklearn.metrics import adjusted_rand_score

    others = (split_again(np.unique(resample_blocks(blocks, rng))) for _ in range(DRAWS))
    leaves = leaves_of(splits, values)
    return float(np.median([adjusted_rand_score(leaves, leaves_of(other, values)) for other in others]))


def _splitting_values(samples: Samples, names: list[str], origins: dict[str, float]) -> pd.DataFrame:
    """Directions as degrees clockwise from their origin, and gaps as the station's usual value that month."""
    values = samples.values[names].copy()
    for name, origin in origins.items():
        values[name] = 360 - (origin - values[name]) % 360
    gappy = values.columns[values.isna().any()]
    months = [samples.station.codes, samples.middle.astype("datetime64[M]").astype(int)]
    values[gappy] = values[gappy].fillna(values[gappy].groupby(months).transform("median"))
    return values


def _leaves(splits: Sequence[Split], values: pd.DataFrame) -> np.ndarray:
    """-1 where a station measured nothing to go by in that month."""
    leaves = leaves_of(splits, values)
    for leaf, bounds in enumerate(leaf_bounds(splits)):
        leaves[(leaves == leaf) & values[list(bounds)].isna().any(axis=1).to_numpy()] = -1
    return leaves


def _best_origin(attribution: Attribution, name: str) -> float:
    """Where to cut the circle open: at the start of the sector whose effect differs most from the rest's."""
    effect = attribution.effects[name].dropna()
    tens = (np.ceil(attribution.values[name][effect.index] / 10).astype(int) - 1) % 36
    totals, counts = (np.bincount(tens, weights, 36) for weights in (effect - effect.mean(), None))
    clockwise = (np.arange(36)[:, None] + np.arange(35)) % 36
    sums, inside = totals[clockwise].cumsum(axis=1), counts[clockwise].cumsum(axis=1)
    gains = np.maximum(sums, 0) ** 2 / np.maximum(inside * (len(effect) - inside), 1)
    return 10.0 * int(np.argmax(gains.max(axis=1)))


def _rules(splits: Sequence[Split], origins: dict[str, float]) -> tuple[tuple[Condition, ...], ...]:
    def condition(name: str, lower: float, upper: float) -> Condition:
        if name in origins:
            lower, upper = ((origins[name] + edge) % 360 for edge in (max(lower, 0), min(upper, 360)))
        return Condition(name, lower, upper)

    return tuple(
        tuple(condition(name, *interval) for name, interval in bounds.items())
        for bounds in leaf_bounds(splits)
    )
