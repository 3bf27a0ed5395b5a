"""The describe step: what was measured, before any model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bapfate.data.names import conversion
from bapfate.data.samples import Column, Samples
from bapfate.data.seasons import default_cold_months, is_cold_season
from bapfate.describe.annual import annual_means
from bapfate.describe.filling import filling_predictors
from bapfate.describe.non_detects import with_bounds
from bapfate.describe.standards import (
    NO_VERDICT,
    Assessment,
    Standard,
    against_threshold,
    all_standards,
    assessment_for,
    judge,
    standards_for,
    verdicts_of,
)
from bapfate.describe.statistics import overall, pieces, statistics, statistics_by_station
from bapfate.describe.wind import Wind, by_wind
from bapfate.display import Displayed
from bapfate.errors import require_choice
from bapfate.settings import Settings, Share

LEAST_CONTRAST = 1.1
"""Means that differ by a smaller factor are called alike."""
IN_PM10 = ("bap", "as", "cd", "ni")
OTHER_FRACTION = re.compile(r"pm\W?(2\W?5|1(?!\d))|tsp|air\W?aerosol", re.IGNORECASE)


@dataclass(frozen=True)
class DescribeSettings(Settings):
    group = "describe"

    standards: tuple[str, ...] | None = None
    """Whose standards apply; the first leads. By default the EU's and the WHO's, and the UK's there."""
    min_coverage: Share = 0.126
    """The share of a year that a verdict needs. Directive 2004/107/EC asks indicative measurements to cover
    14% of it, and 90% of those to succeed."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for authority in self.standards or ():
            require_choice(
                self.key("standards"), authority, sorted({one.authority for one in all_standards()})
            )


@dataclass(frozen=True)
class Contrast:
    """The target in one season against the other."""

    higher: str | None
    """Either "cold" or "warm"; None if they are alike."""
    times: float
    is_least: bool
    """Non-detects leave the ratio open, and `times` is the least that it can be."""


@dataclass(frozen=True, eq=False)
class Description(Displayed):
    """docs/results.md lists the tables' columns."""

    settings: DescribeSettings
    target: str
    cold_months: tuple[int, ...]
    standards: tuple[Standard, ...]
    """Those that apply to the target."""
    other_fraction: bool
    """The standards are for the content of PM10, and the target's name speaks of other particles."""
    unit_unusable: bool
    """The target has standards, but no unit in which they could be applied."""
    contrast: Contrast | None
    """None without a whole year, since the seasons are then not fairly sampled."""
    annual: pd.DataFrame
    filled_from: tuple[str, ...]
    """The predictors that help to fill unsampled days."""
    verdicts: pd.DataFrame
    latest: pd.DataFrame
    """Each station's last judged row of `annual`, with its verdicts against the leading standard."""
    assessment: Assessment | None
    threshold: pd.DataFrame | None
    """Each station against the threshold of `assessment`."""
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
        if self.threshold is not None:
            tables["assessment_threshold"] = self.threshold
        if self.wind:
            tables |= self.wind.tables()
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
    target = samples.columns[samples.target]
    countries = [samples.countries.get(station, "") for station in samples.stations]
    on_record = standards_for(target, settings.standards, countries)
    standards = tuple(one for one in on_record if conversion(target.unit, one.unit))
    assessment = assessment_for(target.quantity)
    if assessment and assessment.threshold.authority not in {standard.authority for standard in standards}:
        assessment = None
    return Description(
        settings=settings,
        target=samples.target,
        cold_months=months,
        standards=standards,
        other_fraction=_is_other_fraction(target),
        unit_unusable=bool(on_record) and not standards,
        contrast=_contrast(samples, whole["season"]) if annual["judged"].any() else None,
        annual=annual,
        filled_from=filling_predictors(samples),
        verdicts=judge(annual, standards, target),
        latest=_latest(annual, standards, str(target.unit)),
        assessment=assessment,
        threshold=against_threshold(annual, assessment, str(target.unit)) if assessment else None,
        yearly=statistics_by_station(samples, names, pieces(samples, "Y"), "year"),
        monthly=statistics(samples, names, pieces(samples, "M"), ["month"]),
        seasons=_seasons(samples, statistics_by_station(samples, names, whole, "season")),
        stations=_stations(samples, whole),
        wind=by_wind(samples),
        notes=_notes(target, on_record, judged=annual["judged"].any()) if settings.standards != () else (),
    )


def _notes(column: Column, on_record: Sequence[Standard], *, judged: bool) -> tuple[str, ...]:
    if not on_record:
        return (f"No annual standard is on record for {column.name}.",)
    if conversion(column.unit, on_record[0].unit) is None:
        problem = f"is in {column.unit}, not in mass per volume" if column.unit else "has no known unit"
        return (f"No standard is applied, since {column.name} {problem}; data.units declares one.",)
    notes = []
    if column.unit_assumed and judged:
        notes.append(f"The verdicts hold only if {column.name} is in {column.unit}; no unit is stated.")
    if _is_other_fraction(column):
        notes.append(f"The standards are for the content of PM10, and {column.name} is another fraction.")
    return tuple(notes)


def _is_other_fraction(column: Column) -> bool:
    return column.quantity in IN_PM10 and bool(OTHER_FRACTION.search(column.name))


def _latest(annual: pd.DataFrame, standards: Sequence[Standard], unit: str) -> pd.DataFrame:
    latest = annual[annual["judged"]].groupby("station").tail(1).reset_index(drop=True)
    for name, rounded in (("verdict", False), ("verdict_rounded", True)):
        latest[name] = verdicts_of(latest, standards[0], unit, rounded=rounded) if standards else NO_VERDICT
    return latest


def _contrast(samples: Samples, season: pd.Series) -> Contrast | None:
    totals = with_bounds(samples).assign(days=1).mul(samples.days, axis=0).groupby(season).sum()
    means = totals.div(totals["days"], axis=0).sort_values("mean")
    low, high = means.iloc[0], means.iloc[-1]
    if len(means) < 2 or low["mean"] <= 0 or samples.columns[samples.target].kind == "weather":
        return None
    times, least = float(high["mean"]) / float(low["mean"]), float(high["lower"]) / float(low["upper"])
    is_least = times > LEAST_CONTRAST * least
    times = least if is_least else times
    return Contrast(str(high.name) if times >= LEAST_CONTRAST else None, times, is_least)


def _seasons(samples: Samples, long: pd.DataFrame) -> pd.DataFrame:
    """Warm beside cold, as in the second paper's Tables A1 and A2."""
    keys = ["station", "variable", "unit"]
    table = long[keys].drop_duplicates()
    for season in ("warm", "cold"):
        half = long[long["season"] == season].set_index(keys[:2])[["samples", "mean", "min", "max"]]
        table = table.join(half.add_prefix(f"{season}_"), on=keys[:2])
        table[f"{season}_samples"] = table[f"{season}_samples"].fillna(0).astype(int)
    # A ratio needs a true zero, which temperatures and the like lack.
    kinds = ((name, samples.columns[name].kind) for name in table["variable"])
    amounts = [kind == "pollutant" or (name, kind) == (samples.target, "other") for name, kind in kinds]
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
