"""A network at a glance: a row for each station, with what every step found there."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bapfate.assess.alike import Likeness, find_alike
from bapfate.assess.unmeasured import Unmeasured
from bapfate.data.samples import Samples
from bapfate.data.stations import Site, places_of, station_names
from bapfate.describe import Description
from bapfate.describe.standards import ABOVE, NO_VERDICT, UNDECIDED, Standard
from bapfate.display import Displayed
from bapfate.stats.blocks import calendar_blocks, resampled_sums
from bapfate.stats.timeline import rows_by_station

# What a station's mean rests on.
MEASURED, PART_OF_A_YEAR, ESTIMATED, UNKNOWN = "measured", "part of a year", "estimated", "not measured"
INTERVAL = ["mean", "lower", "upper"]
TREND = ["trend_pct_per_year", "trend_lower", "trend_upper", "trend_verdict"]
DRIVERS = ["weather_driver_1", "weather_driver_2", "weather_driver_3"]
FEWEST_BLOCKS = 4


@dataclass(frozen=True, eq=False)
class Network(Displayed):
    stations: pd.DataFrame
    """The highest first. A step that did not run leaves its columns out."""
    ranked_by: str
    """The `basis` of the stations that have a rank: whole years, unless most stations have none."""
    standard: Standard | None
    level: float | None
    """The standard's, in the target's unit."""
    likeness: Likeness | None
    notes: tuple[str, ...] = ()

    @property
    def ranked(self) -> pd.DataFrame:
        return self.stations[self.stations["rank"].notna()]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"network": self.stations}

    def documents(self) -> dict[str, str]:
        """The stations that have coordinates, as GeoJSON (RFC 7946)."""
        placed = self.stations.dropna(subset=["latitude", "longitude"])
        features = [
            {
                "type": "Feature",
                "geometry": {"type": "Point", "coordinates": [row.pop("longitude"), row.pop("latitude")]},
                "properties": row,
            }
            for row in json.loads(placed.to_json(orient="records"))
        ]
        text = json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False)
        return {"network.geojson": text} if features else {}

    def summary(self) -> dict[str, Any]:
        verdicts = self.stations["verdict"]
        return {
            "network": {
                "stations": len(self.stations),
                "worst": self.ranked["station"].head(5).tolist(),
                "judged": int((verdicts != NO_VERDICT).sum()),
                "above": int((verdicts == ABOVE).sum()),
                "undecided": int((verdicts == UNDECIDED).sum()),
            }
        }


def survey_network(
    samples: Samples,
    description: Description,
    *,
    unmeasured: Unmeasured | None = None,
    trends: pd.DataFrame | None = None,
    outlook: pd.DataFrame | None = None,
    weather_effects: pd.DataFrame | None = None,
    scores: pd.DataFrame | None = None,
    seed: int = 0,
) -> Network | None:
    """None for a single station. The frames are the other steps' tables by station, where they ran."""
    if len(samples.stations) == 1:
        return None
    levels = _levels(samples, description, np.random.default_rng(seed))
    ranked_by = MEASURED if (levels["basis"] == MEASURED).mean() >= 0.5 else PART_OF_A_YEAR
    if unmeasured:
        levels = pd.concat([levels, _estimated_levels(unmeasured)])
    likeness = find_alike(samples)
    findings = [
        _columns(trends, TREND),
        _columns(outlook, ["heating_share"]),
        _drivers(weather_effects),
        _columns(scores, ["rmse", "r2"]).add_prefix("model_"),
        likeness.stations if likeness else pd.DataFrame(),
    ]
    table = pd.concat([_identities(samples, list(levels.index)), levels], axis=1)
    for found in findings:
        table = table.join(found)
    table = table.sort_values("mean", ascending=False, kind="stable").rename_axis("station").reset_index()
    has_rank = table["basis"].isin([MEASURED, ranked_by])
    table.insert(2, "rank", has_rank.cumsum().where(has_rank).astype("Int64"))
    unit = samples.columns[samples.target].unit
    table.insert(list(table).index("upper") + 1, "unit", unit)
    standard = next(iter(description.standards), None)
    level = standard.level_in(str(unit)) if standard else None
    return Network(table, ranked_by, standard, level, likeness)


def _identities(samples: Samples, stations: list[str]) -> pd.DataFrame:
    sites = samples.sites
    table = pd.DataFrame({"name": station_names(sites, stations)})
    for key in ("town", "area", "elevation"):
        if any(known := [getattr(sites.get(station, Site()), key) for station in stations]):
            table[key] = known
    latitude, longitude = places_of(samples.coordinates, stations).T
    return table.assign(latitude=latitude, longitude=np.where(longitude > 180, longitude - 360, longitude))


def _levels(samples: Samples, description: Description, rng: np.random.Generator) -> pd.DataFrame:
    """Each station's latest whole year; for one that has none, the mean of its samples."""
    latest = description.latest.set_index("station")
    whole = latest[["estimate", "estimate_lower", "estimate_upper"]].set_axis(INTERVAL, axis=1)
    whole = whole.assign(basis=MEASURED, year=latest["year"], verdict=latest["verdict"])
    others = {
        station: _mean_of_samples(samples.take(rows), rng)
        for station, rows in rows_by_station(samples).items()
        if station not in whole.index
    }
    partial = pd.DataFrame.from_dict(others, "index", float, INTERVAL)
    table = pd.concat([whole, partial.assign(basis=PART_OF_A_YEAR, verdict=NO_VERDICT)])
    return table.astype({"year": "Int64"})[["basis", "year", *INTERVAL, "verdict"]]


def _mean_of_samples(own: Samples, rng: np.random.Generator) -> list[float]:
    blocks, weighted = calendar_blocks(own), np.column_stack([own.observed * own.days, own.days])
    totals, days = resampled_sums(weighted, blocks, 1000, rng).T
    interval = (
        np.quantile(totals / days, [0.025, 0.975]) if blocks.max() + 1 >= FEWEST_BLOCKS else [np.nan] * 2
    )
    return [np.average(own.observed, weights=own.days), *interval]


def _estimated_levels(unmeasured: Unmeasured) -> pd.DataFrame:
    table = pd.DataFrame({"basis": UNKNOWN, "verdict": NO_VERDICT}, index=list(unmeasured.stations))
    if unmeasured.estimates.empty:
        return table
    latest = unmeasured.latest.set_index("station").rename(columns={"estimate": "mean"})
    table.loc[latest.index, "basis"] = ESTIMATED
    return table.join(latest[["year", *INTERVAL, "chance_above"]].astype({"year": "Int64"}))


def _columns(table: pd.DataFrame | None, names: list[str]) -> pd.DataFrame:
    if table is None or table.empty:
        return pd.DataFrame()
    return table.set_index(table["station"].astype(str)).filter(names)


def _drivers(effects: pd.DataFrame | None) -> pd.DataFrame:
    """The weather that clearly matters at each station, the strongest first."""
    if effects is None or effects.empty:
        return pd.DataFrame()
    clear = effects[effects["clear"]].sort_values("rank")
    place = clear.groupby("station").cumcount().map(dict(enumerate(DRIVERS)))
    leading = clear.assign(place=place).dropna(subset="place").astype({"station": str})
    return leading.pivot(index="station", columns="place", values="driver")
