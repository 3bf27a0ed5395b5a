"""Predictors that say much the same, among which a model shares credit at will."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from bapfate.data.samples import Column, Samples
from bapfate.explain.departures import station_ranks
from bapfate.stats.subsample import spread_rows

Group = tuple[str, ...]

MOST_ROWS = 10_000
FEWEST_SHARED_ROWS = 20
FAMILIES = ("wind", "temperature")
"""Weather quantities with such a word in their name are one group, whatever their correlation."""
NAMESAKES = ("temperature", "wind_speed", "mixing_height", "humidity", "pressure", "cloud", "pm10", "pm25")
"""Quantities that a reader knows best, and that a group is therefore named for."""


def predictor_groups(samples: Samples, weather: Collection[str], threshold: float) -> list[Group]:
    """Every predictor in one group, by average linkage. Weather and pollutants never share one."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    names = samples.predictors
    if len(names) < 2:
        return [(name,) for name in names]
    is_weather = np.array([name in weather for name in names])
    ranks = station_ranks(samples.take(spread_rows(len(samples), MOST_ROWS)), names)
    distance = 1 - _correlations(ranks) * (is_weather[:, None] == is_weather)
    for family in FAMILIES:
        kin = is_weather & [family in (samples.columns[name].quantity or "") for name in names]
        distance[np.ix_(kin, kin)] = 0
    labels = fcluster(
        linkage(squareform(distance, checks=False), "average"), 1 - threshold + 1e-9, "distance"
    )
    return [tuple(names[at] for at in np.flatnonzero(labels == label)) for label in dict.fromkeys(labels)]


def by_familiarity(members: Sequence[Column]) -> list[str]:
    """Temperature before vapour pressure; otherwise in the given order."""
    places = {quantity: place for place, quantity in enumerate(NAMESAKES)}
    return [one.name for one in sorted(members, key=lambda one: places.get(one.quantity or "", len(places)))]


def label_of(group: Group) -> str:
    return " + ".join(group)


def sum_by_group(effects: pd.DataFrame, groups: Sequence[Group]) -> pd.DataFrame:
    """A column a group, under its label; missing only where all of its members are."""
    membership = np.array([[name in group for group in groups] for name in effects], dtype=float)
    values = effects.to_numpy()
    sums, measured = np.nan_to_num(values) @ membership, ~np.isnan(values) @ membership
    return pd.DataFrame(np.where(measured > 0, sums, np.nan), effects.index, list(map(label_of, groups)))


def _correlations(centred: pd.DataFrame) -> np.ndarray:
    """Absolute, each on the rows that have both columns; 0 where those are too few."""
    values, known = centred.fillna(0.0).to_numpy(), centred.notna().to_numpy(float)
    squares = (values**2).T @ known
    correlations = np.abs(values.T @ values) / np.maximum(np.sqrt(squares * squares.T), 1e-12)
    return np.minimum(correlations, 1) * (known.T @ known >= FEWEST_SHARED_ROWS)
