"""The ranges of one driver's effect, and the conditions in each (the first paper's Figures 7 to 10)."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.explain.departures import residuals, station_ranks
from bapfate.explain.drivers import Drivers
from bapfate.explain.splines import spline
from bapfate.stats.subsample import spread_rows

RANGES = ("lowers", "little effect", "raises", "raises strongly")
RANGE_EDGES = (-0.5, 0.5, 2.0)
"""In units of the driver's own mean absolute effect."""
MEASURES = ("min", "p10", "p90", "max", "departure_sd")
PARTNERS = 12
LEAST_MEASURED = 0.8
MOST_POINTS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Dependence:
    """How one driver's effect goes with its value."""

    driver: str
    model: str
    """Whose SHAP values these are: "weather" or "full"."""
    partner: str | None
    """The predictor that best explains why the effect differs at one value of the driver."""
    points: pd.DataFrame
    """For some held-out samples: `value`, `shap`, `relative_pct`, `effect` and `partner`."""
    ranges: pd.DataFrame
    conditions: pd.DataFrame


def dependence_of(driver: str, model: str, drivers: Drivers, cold: np.ndarray) -> Dependence:
    """`cold` says of every sample, held out or not, whether it is in the cold season."""
    attribution = drivers.attribution
    samples, shap = attribution.samples, attribution.effects[driver]
    edges = np.array([-np.inf, *RANGE_EDGES, np.inf]) * shap.abs().mean()
    rows = samples.keys().assign(
        value=attribution.values[driver],
        shap=shap,
        relative_pct=attribution.relative()[driver],
        effect=pd.cut(shap, edges, labels=RANGES),
    )
    conditions = conditions_by(samples, rows["effect"])
    own = conditions[conditions["variable"] == driver].set_index("effect")
    classes = rows.assign(
        size=rows["relative_pct"].abs(), target=samples.observed, cold=cold[attribution.rows]
    ).groupby("effect", observed=True)
    ranges = pd.DataFrame(
        {
            "samples": classes.size(),
            "share": classes.size() / shap.count(),
            **{f"shap_{how}": classes["shap"].agg(how) for how in ("mean", "min", "max")},
            **{f"relative_{how}_pct": classes["size"].agg(how) for how in ("mean", "max")},
            **{f"value_{how}": own[how] for how in ("p10", "mean", "p90")},
            "target_mean": classes["target"].mean(),
            "cold_share": classes["cold"].mean(),
        }
    ).reset_index()
    for table in (ranges, conditions):
        table.insert(0, "driver", driver)
        table["effect"], table["model"] = table["effect"].astype(str), model

    partner = _strongest_partner(driver, drivers)
    points = rows.assign(partner=attribution.values[partner] if partner else np.nan).dropna(subset="shap")
    points = points.iloc[spread_rows(len(points), MOST_POINTS)].reset_index(drop=True)
    return Dependence(driver, model, partner, points, ranges, conditions)


def conditions_by(samples: Samples, classes: pd.Series) -> pd.DataFrame:
    """The target and each predictor in each class, and their mean's departure from the mean of all rows.

    A direction has only its circular mean.
    """
    names = [samples.target, *samples.predictors]
    values, (codes, labels) = samples.values[names].to_numpy(), pd.factorize(classes, sort=True)
    circular = np.array([samples.columns[name].is_direction for name in names])
    tables = []
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a column may be all gaps
        usual, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0, ddof=1)
        for code, label in enumerate(labels):
            own = values[codes == code]
            means = np.nanmean(own, axis=0)
            departures = (means - usual) / np.where(spread > 0, spread, np.nan)
            measures = np.vstack([np.nanquantile(own, [0, 0.1, 0.9, 1], axis=0), departures])
            measures[:, circular] = np.nan
            arrows = np.nanmean(np.exp(1j * np.radians(own[:, circular])), axis=0)
            means[circular] = np.angle(arrows, deg=True) % 360
            counts = np.sum(~np.isnan(own), axis=0)
            table = {str(classes.name): label, "variable": names, "samples": counts, "mean": means}
            tables.append(pd.DataFrame(table | dict(zip(MEASURES, measures, strict=True))))
    return pd.concat(tables, ignore_index=True)


def _strongest_partner(driver: str, drivers: Drivers) -> str | None:
    attribution = drivers.attribution.thinned(MOST_POINTS)
    known = attribution.effects[driver].notna().to_numpy()
    others = [name for name in drivers.named if name != drivers.group_of(driver)][:PARTNERS]
    ranks = station_ranks(attribution.samples, others)[known]
    ranks = ranks.loc[:, ranks.notna().mean() >= LEAST_MEASURED].fillna(0.0)
    curve = np.column_stack([np.ones(known.sum()), spline(attribution.values[driver].to_numpy()[known], 5)])
    shap = attribution.effects[driver].to_numpy()[known]
    left = {
        str(name): np.sum(residuals(shap, np.column_stack([curve, curve * rank.to_numpy()[:, None]])) ** 2)
        for name, rank in ranks.items()
        if rank.any()
    }
    return min(left, key=left.__getitem__, default=None)
