"""Lifetime cancer risk from B[a]P, and the other PAHs as a B[a]P equivalent."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from bapfate.data.names import conversion
from bapfate.data.samples import Column, Samples
from bapfate.data.vocabulary import FAMILIES, PAHS
from bapfate.stats.calendar import epoch_days, missing_season
from bapfate.stats.jackknife import ratio_of_sums

PROFILE = ["station", "pah", "quantity", "samples", "mean", "ratio_to_bap", "factor", "equivalent_share"]


@dataclass(frozen=True)
class Source:
    name: str
    year: int
    title: str
    checked: str

    @property
    def cited(self) -> str:
        return f"{self.name}, {self.year}"

    @property
    def citation(self) -> str:
        return f"{self.name} ({self.year}). {self.title}"


@dataclass(frozen=True)
class UnitRisk(Source):
    per_ng: float


@dataclass(frozen=True)
class Potency(Source):
    factors: Mapping[str, float]


@dataclass(frozen=True)
class HealthFactors:
    """health.toml explains them."""

    marker_risk: UnitRisk
    equivalent_risk: UnitRisk
    potency: Potency


@cache
def health_factors() -> HealthFactors:
    found = tomllib.loads((files("bapfate.assess") / "health.toml").read_text(encoding="utf-8"))
    marker, equivalent = (UnitRisk(**found[name]) for name in ("marker_risk", "equivalent_risk"))
    return HealthFactors(marker, equivalent, Potency(**found["potency"]))


def in_nanograms(target: Column) -> float | None:
    """The factor to ng/m³, if the target is B[a]P in a known unit."""
    return conversion(target.unit, "ng/m³") if target.quantity == "bap" else None


def pah_profile(samples: Samples, edges: np.ndarray) -> tuple[pd.DataFrame, np.ndarray | None]:
    """One station's PAHs, and the jackknife's rows for the ratio of their equivalent to B[a]P.

    Each is set against the B[a]P of its own samples, so that one measured in fewer years keeps its place.
    """
    blocks = np.searchsorted(edges, epoch_days(samples), "right")
    months = pd.DatetimeIndex(samples.middle).month
    rows, equivalents = [], []
    for column, values in _pahs(samples):
        days = samples.days * ~np.isnan(values)
        own, bap = np.nan_to_num(values) * days, samples.observed * days
        if bap.sum() <= 0 or missing_season(months[days > 0]):
            continue
        ratio = ratio_of_sums(own, bap, blocks, len(edges) + 1)
        factor = health_factors().potency.factors.get(str(column.quantity), np.nan)
        equivalents.append(np.nan_to_num(factor) * ratio)
        rows.append(
            {
                "station": samples.stations[0],
                "pah": column.name,
                "quantity": column.quantity,
                "samples": np.count_nonzero(days),
                "mean": own.sum() / days.sum(),
                "ratio_to_bap": ratio[0],
                "factor": factor,
            }
        )
    profile = pd.DataFrame(rows, columns=PROFILE)
    if len(profile) < 2:
        return profile.head(0), None
    total = np.sum(equivalents, axis=0)
    profile["equivalent_share"] = profile["factor"] * profile["ratio_to_bap"] / total[0]
    return profile, total if profile["factor"].count() > 1 else None


def _pahs(samples: Samples) -> Iterator[tuple[Column, np.ndarray]]:
    """B[a]P first, then each single PAH once, in B[a]P's unit. One without a unit is taken to share it."""
    target = samples.columns[samples.target]
    seen = {target.quantity, *FAMILIES}
    yield target, samples.observed
    for data in filter(None, (samples, samples.other_pahs)):
        for column in data.columns.values():
            factor = conversion(column.unit or target.unit, target.unit)
            if column.quantity in PAHS and column.quantity not in seen and factor:
                seen.add(column.quantity)
                yield column, factor * data.values[column.name].to_numpy()
