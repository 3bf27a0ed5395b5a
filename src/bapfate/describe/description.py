"""The describe step: what was measured, before any model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bapfate.data.names import conversion
from bapfate.data.samples import Samples
from bapfate.data.seasons import default_cold_months, is_cold_season
from bapfate.describe.annual import annual_means
from bapfate.describe.standards import Standard, all_standards, judge, standards_for
from bapfate.describe.statistics import overall, pieces, statistics, statistics_by_station
from bapfate.describe.wind import Wind, by_wind
from bapfate.errors import require, require_choice


@dataclass(frozen=True)
class DescribeSettings:
    standards: Sequence[str] = ("EU", "UK", "WHO")
    """Whose standards the annual means are set against; the first leads the report."""
    min_coverage: float = 0.126
    """The share of a year that a verdict needs. Directive 2004/107/EC asks indicative measurements to cover
    14% of it, and 90% of those to succeed."""

    def __post_init__(self) -> None:
        require(
            isinstance(self.standards, Sequence) and not isinstance(self.standards, str),
            'Write it as a list, like "describe.standards=[EU,WHO]".',
        )
        for authority in self.standards:
            require_choice(
                "describe.standards", authority, sorted({one.authority for one in all_standards()})
            )
        require(
            isinstance(self.min_coverage, int | float) and 0 <= self.min_coverage <= 1,
            f"describe.min_coverage: give a share from 0 to 1, not {self.min_coverage!r}.",
        )


@dataclass(frozen=True, eq=False)
class Description:
    """docs/results.md lists the tables' columns."""

    settings: DescribeSettings
    target: str
    cold_months: tuple[int, ...]
    standards: tuple[Standard, ...]
    """Those that apply to the target."""
    annual: pd.DataFrame
    verdicts: pd.DataFrame
    yearly: pd.DataFrame
    monthly: pd.DataFrame
    seasons: pd.DataFrame
    stations: pd.DataFrame
    wind: Wind | None
    notes: tuple[str, ...]

    @property
    def target_seasons(self) -> pd.Series:
        """The target's row of `seasons`, for all stations together."""
        return overall(self.seasons).set_index("variable").loc[self.target]

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "annual_means": self.annual,
            "statistics_by_year": self.yearly,
            "statistics_by_month": self.monthly,
            "statistics_by_season": self.seasons,
            "stations": self.stations,
        }
        if self.standards:
            tables["standards"] = self.verdicts
        if self.wind:
            tables["wind_sectors"] = self.wind.cells
        return tables

    def summary(self) -> dict[str, Any]:
        ratio = self.target_seasons["ratio"]
        return {
            "description": {
                "cold_months": list(self.cold_months),
                "cold_to_warm_ratio": None if np.isnan(ratio) else float(ratio),
                "station_years": len(self.annual),
                "station_years_judged": int(self.annual["judged"].sum()),
                "verdicts": {
                    name: verdicts.value_counts().to_dict()
                    for name, verdicts in self.verdicts.groupby("standard", sort=False)["verdict"]
                },
            }
        }


def describe(
    samples: Samples, settings: DescribeSettings | None = None, *, cold_months: Sequence[int] | None = None
) -> Description:
    settings = settings or DescribeSettings()
    months = tuple(default_cold_months(samples) if cold_months is None else cold_months)
    # A mean of degrees is no direction: the wind has its own table.
    names = [samples.target, *(name for name in samples.predictors if not samples.columns[name].is_direction)]
    whole = pd.DataFrame({"row": np.arange(len(samples)), "station": samples.station, "days": samples.days})
    whole["season"] = np.where(is_cold_season(samples, months), "cold", "warm")
    annual = annual_means(samples, settings.min_coverage)
    standards, notes = _applicable_standards(samples, settings, judged=annual["judged"].any())
    return Description(
        settings=settings,
        target=samples.target,
        cold_months=months,
        standards=standards,
        annual=annual,
        verdicts=judge(annual, standards, samples.columns[samples.target]),
        yearly=statistics_by_station(samples, names, pieces(samples, "Y"), "year"),
        monthly=statistics(samples, names, pieces(samples, "M"), ["month"]),
        seasons=_seasons(samples, statistics_by_station(samples, names, whole, "season")),
        stations=_stations(samples, whole),
        wind=by_wind(samples),
        notes=notes,
    )


def _applicable_standards(
    samples: Samples, settings: DescribeSettings, *, judged: bool
) -> tuple[tuple[Standard, ...], tuple[str, ...]]:
    column = samples.columns[samples.target]
    standards = standards_for(column, settings.standards)
    if not standards:
        return (), (f"No annual standard is on record for {column.name}.",) if settings.standards else ()
    if conversion(column.unit, standards[0].unit) is None:
        problem = f"is in {column.unit}, not in mass per volume" if column.unit else "has no known unit"
        return (), (f"No standard is applied, since {column.name} {problem}; data.units declares one.",)
    if column.unit_assumed and judged:
        return standards, (
            f"The verdicts hold only if {column.name} is in {column.unit}; no unit is stated.",
        )
    return standards, ()


def _seasons(samples: Samples, long: pd.DataFrame) -> pd.DataFrame:
    """Warm beside cold, as in the second paper's Tables A1 and A2."""
    keys = ["station", "variable", "unit"]
    table = long[keys].drop_duplicates()
    for season in ("warm", "cold"):
        half = long[long["season"] == season].set_index(keys[:2])[["samples", "mean", "min", "max"]]
        table = table.join(half.add_prefix(f"{season}_"), on=keys[:2])
        table[f"{season}_samples"] = table[f"{season}_samples"].fillna(0).astype(int)
    # A ratio needs a true zero, which temperatures and the like lack.
    amounts = [
        name == samples.target or samples.columns[name].kind == "pollutant" for name in table["variable"]
    ]
    positive = (table["warm_mean"] > 0) & (table["cold_mean"] > 0)
    table["ratio"] = (table["cold_mean"] / table["warm_mean"]).where(positive & np.array(amounts))
    table["difference"] = table["cold_mean"] - table["warm_mean"]
    return table.reset_index(drop=True)


def _stations(samples: Samples, whole: pd.DataFrame) -> pd.DataFrame:
    spans = samples.keys().groupby("station").agg(start=("start", "min"), end=("end", "max"))
    table = statistics(samples, [samples.target], whole, ["station"]).join(spans, on="station")
    table = table[["station", "start", "end", "samples", "mean", "median", "max"]].astype({"station": str})
    places = [samples.coordinates.get(station, (np.nan, np.nan)) for station in table["station"]]
    table[["latitude", "longitude"]] = places
    return table
