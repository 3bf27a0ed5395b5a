"""Each driver's effect in plain terms: from a calm day to a windy one, so many per cent lower.

The held-out model names the drivers. Their size comes from the measurements, by the seasonal regression,
because a model that is tuned to predict shrinks effects and gives them no interval.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.explain.attribution import MOST_ANALYSED_ROWS
from bapfate.explain.departures import usual_terms, waves
from bapfate.explain.drivers import Drivers
from bapfate.explain.splines import spline
from bapfate.stats.blocks import calendar_blocks
from bapfate.stats.jackknife import Spread
from bapfate.stats.regression import regress
from bapfate.stats.subsample import spread_rows
from bapfate.stats.timeline import rows_by_station

LOW, HIGH = 0.1, 0.9
FEWEST_ROWS = 20
FEWEST_IN_A_MONTH = 4
ROWS_A_BEND = 100
MOST_FREEDOM = 4
MOST_BLOCKS = 100
SECTOR_DEGREES = 45
RAREST_SECTOR = 0.04
COLUMNS = ["driver", "from", "to", "change_pct", "lower", "upper", "clear"]

Ends = tuple[float, float]


def plain_effects(samples: Samples, drivers: Sequence[str], sectors: dict[str, Ends]) -> pd.DataFrame:
    """The change in the target from a low to a high value of each driver, with its 95% interval.

    The other drivers, the time of year and the station are held fixed. A direction goes between `sectors`.
    """
    rows = np.flatnonzero(samples.values[list(drivers)].notna().any(axis=1))
    if len(rows) < FEWEST_ROWS or not samples.observed[rows].any():
        return pd.DataFrame(columns=COLUMNS)
    samples = samples.take(rows[spread_rows(len(rows), MOST_ANALYSED_ROWS)])
    curves = {name: curve for name in drivers if (curve := _curve(samples, name, sectors.get(name)))}
    gaps = samples.values[list(curves)].isna().to_numpy()
    terms = np.column_stack(
        [*(basis for basis, _, _ in curves.values()), gaps[:, gaps.any(axis=0)], usual_terms(samples)]
    )
    # Each station counts alike, whatever its level.
    levels = pd.Series(np.maximum(samples.observed, 0)).groupby(samples.station.codes).transform("mean")
    relative = samples.observed / levels.where(levels > 0, 1.0).to_numpy()
    fits = regress(relative, samples.days, terms, calendar_blocks(samples, most=MOST_BLOCKS))

    found, first = [], 1
    for name, (basis, ends, contrast) in curves.items():
        spread = Spread.of(fits[:, first : first + basis.shape[1]] @ contrast)
        change = 100 * np.expm1(np.minimum(spread.with_interval(), np.log(1e6)))
        found.append((name, *ends, *change, bool(spread.sign)))
        first += basis.shape[1]
    return pd.DataFrame(found, columns=COLUMNS)


def station_effects(samples: Samples, drivers: Sequence[str], sectors: dict[str, Ends]) -> pd.DataFrame:
    """The same from each station's own samples, the largest change first."""
    tables = []
    for station, rows in rows_by_station(samples).items() if drivers and len(samples.stations) > 1 else ():
        own = plain_effects(samples.take(rows), drivers, sectors)
        if len(own):
            sizes = np.abs(np.log(np.maximum(1 + own["change_pct"] / 100, 1e-6)))
            rank = sizes.rank(ascending=False, method="first").astype(int)
            tables.append(own.assign(station=station, rank=rank).sort_values("rank"))
    columns = ["station", *COLUMNS, "rank"]
    return pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)


def extreme_sectors(drivers: Drivers) -> dict[str, Ends]:
    """For each direction that beats the decoys: the bearings of its cleanest and its most polluted sector."""
    attribution, sectors = drivers.attribution, {}
    for name in attribution.predictors:
        if attribution.samples.columns[name].is_direction and name in drivers.beating:
            bearing = (attribution.values[name] / SECTOR_DEGREES).round() * SECTOR_DEGREES % 360
            effects = (attribution.effects[name] / attribution.scale).groupby(bearing)
            means = effects.mean()[effects.count() >= RAREST_SECTOR * bearing.count()]
            sectors[name] = float(means.idxmin()), float(means.idxmax())
    return sectors


def _curve(samples: Samples, name: str, sectors: Ends | None) -> tuple[np.ndarray, Ends, np.ndarray] | None:
    """The driver's columns, the two values that are compared, and what the columns differ by between them."""
    x = samples.values[name].to_numpy()
    known = np.flatnonzero(~np.isnan(x))
    if len(known) < FEWEST_ROWS:
        return None
    if sectors:
        cleanest, dirtiest = waves(np.array(sectors) / 360, 2)
        return np.nan_to_num(waves(x / 360, 2)), sectors, dirtiest - cleanest
    ends = _usual_range(pd.Series(x[known]), pd.DatetimeIndex(samples.middle[known]).month.to_numpy())
    low, high = (known[np.argmin(np.abs(x[known] - end))] for end in ends)
    basis = spline(x, min(1 + len(known) // ROWS_A_BEND, MOST_FREEDOM))
    contrast = basis[high] - basis[low]
    return (basis, (x[low], x[high]), contrast) if contrast.any() else None


def _usual_range(x: pd.Series, months: np.ndarray) -> Ends:
    """A typical month's 10th and 90th percentile. No one time of year sees the whole year's range."""
    by_month = x.groupby(months)
    if by_month.size().median() < FEWEST_IN_A_MONTH:
        by_month = x.groupby(0 * months)
    low, high = (float(by_month.quantile(share).median()) for share in (LOW, HIGH))
    # A quantity that is mostly zero, as snow is, goes to the usual value of the days that have some.
    return low, high if high > low or not (x > low).any() else float(x[x > low].median())
