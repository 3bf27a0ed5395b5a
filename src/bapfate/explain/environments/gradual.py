"""Gradual types: bands of the leading driver, the more polluted of them split by how well the air disperses.

The tree's shape is fixed, and the held-out SHAP values only choose its quantities and place its cuts. A free
tree fits a little better, but gives other types in each half of a record.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from bapfate.explain.departures import share_between
from bapfate.explain.environments.tree import Split, best_steps, leaf_bounds, leaves_of

DISPERSION = {
    **dict.fromkeys(("wind_speed", "mixing_height", "ventilation"), -1),
    **dict.fromkeys(("stability", "lifted_index", "inversion"), 1),
}
"""Whether pollution falls or rises with each."""

# Chosen on the halves of the "choose" records (experiments/driver_trials.py).
PREFERENCE = 4.0
"""Another driver splits the bands only if it gains so many times more than the best measure of dispersion."""
SMALLEST_BAND = 0.2
SMALLEST_PARTS = (0.4, 0.2)
"""Of a band: about half, so that "calm" is calm; less where values tie, as those of rain do."""
FEWEST_ROWS = 5


@dataclass(frozen=True, eq=False)
class Axes:
    """The columns that may define types, the most important first."""

    first: Sequence[str]
    dispersion: Mapping[str, int]
    confirmed: Sequence[str]
    """Those that beat the decoys."""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rows that types are cut on, as `gradual_splits` takes them."""

    values: pd.DataFrame
    effects: pd.DataFrame
    level: np.ndarray
    observed: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(
            self.values.iloc[rows], self.effects.iloc[rows], self.level[rows], self.observed[rows]
        )

    def bands(self, axes: Axes, count: int) -> tuple[Split, ...]:
        return gradual_splits(self.values, self.effects, self.level, self.observed, axes, count)

    def divided(self, sharp: Sequence[Split], names: Sequence[str], count: int) -> tuple[Split, ...]:
        return divided_further(sharp, self.values, self.level, self.observed, names, count)

    def explained_by(self, splits: Sequence[Split]) -> float:
        return share_between(self.observed, leaves_of(splits, self.values))


def gradual_splits(
    values: pd.DataFrame,
    effects: pd.DataFrame,
    level: np.ndarray,
    observed: np.ndarray,
    axes: Axes,
    count: int,
) -> tuple[Split, ...]:
    """At most `count` leaves. The bands follow `level`, and a split of a band its own driver's `effects`.

    `level` is the sum of all SHAP effects. Like those and `observed`, it is on the logarithmic scale.
    """
    smallest, steps = max(int(SMALLEST_BAND * len(level)), FEWEST_ROWS), 2 if count < 4 else 3
    options = {name: best_steps(values[name].to_numpy(), level, steps, smallest) for name in axes.first}
    if not any(gain for _, gain in options.values()):
        return ()
    first = max(options, key=lambda name: options[name][1])
    splits = [Split(leaf, first, cut) for leaf, cut in enumerate(options[first][0])]

    def by_level() -> list[int]:
        return list(pd.Series(level).groupby(leaves_of(splits, values)).mean().sort_values().index[::-1])

    def split_further(leaf: int, names: Sequence[str]) -> str | None:
        rows = leaves_of(splits, values) == leaf
        parts = {
            name: _part(values[name][rows], effects[name][rows], observed[rows], axes.dispersion.get(name, 0))
            for name in names
        }
        gains = {name: gain * PREFERENCE ** (name in axes.dispersion) for name, (_, gain) in parts.items()}
        if len(splits) + 1 >= count or not any(gains.values()):
            return None
        name = max(gains, key=gains.__getitem__)
        splits.append(Split(leaf, name, parts[name][0]))
        return name

    worst, *cleaner = by_level()
    others = [name for name in dict.fromkeys([*axes.dispersion, *axes.confirmed]) if name != first]
    if second := split_further(worst, others):
        mixing = [name for name in axes.dispersion if name in axes.confirmed and name not in (first, second)]
        split_further(by_level()[0], mixing)
        for leaf in cleaner:
            if not split_further(leaf, [second]):
                break
    return tuple(splits)


def divided_further(
    sharp: Sequence[Split],
    values: pd.DataFrame,
    level: np.ndarray,
    observed: np.ndarray,
    names: Sequence[str],
    count: int,
) -> tuple[Split, ...]:
    """The sharp splits, then the best cuts in any of `names`, up to `count` leaves.

    The worst leaf comes first until two quantities bound it, so that "cold" becomes "cold and calm".
    """
    splits = tuple(sharp)
    while names and len(level) and len(splits) + 1 < count:
        leaves, bounds = leaves_of(splits, values), leaf_bounds(splits)
        worst, offers = pd.Series(observed).groupby(leaves).mean().idxmax(), {}
        for leaf, name in product(range(len(bounds)), names):
            rows = leaves == leaf
            x = values[name].to_numpy()[rows]
            cuts, gain = best_steps(x, level[rows], 2, max(int(SMALLEST_PARTS[0] * len(x)), FEWEST_ROWS))
            for cut in cuts:
                grown = (*splits, Split(leaf, name, cut))
                if _step(level[rows], x > cut) * _step(observed[rows], x > cut) > 0 and _named_apart(grown):
                    offers[grown] = (
                        leaf == worst and len(bounds[leaf]) == 1 and name not in bounds[leaf],
                        gain,
                    )
        if not offers:
            break
        splits = max(offers, key=offers.__getitem__)
    return splits


def _named_apart(splits: Sequence[Split]) -> bool:
    """Words know only low, middle and high, so two middle bands would share a name."""
    shapes = {
        frozenset((name, *np.isinf(ends)) for name, ends in bounds.items()) for bounds in leaf_bounds(splits)
    }
    return len(shapes) > len(splits)


def _step(level: np.ndarray, above: np.ndarray) -> float:
    return float(level[above].mean() - level[~above].mean())


def _part(
    values: pd.Series, effects: pd.Series, observed: np.ndarray, usual_sign: int
) -> tuple[float, float]:
    """A band's best cut and its gain: nothing, unless the measurements differ as model or physics expects."""
    x, effect = values.to_numpy(), effects.to_numpy()
    for share in SMALLEST_PARTS:
        # Within a band it is the episodes that matter, so the logarithm is undone.
        cuts, gain = best_steps(x, np.exp(effect), 2, max(int(share * len(x)), FEWEST_ROWS))
        for cut in cuts:
            expected, found = _step(effect, x > cut), _step(observed, x > cut)
            return cut, gain * (expected * found > 0 or usual_sign * found > 0)
    return np.nan, 0.0
