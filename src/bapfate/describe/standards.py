"""Air-quality standards, and how annual means stand against them."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd

from bapfate.data.names import conversion
from bapfate.data.samples import Column

ABOVE, NOT_ABOVE, UNDECIDED, NO_VERDICT = "above", "not above", "undecided", "no verdict"
INSUFFICIENT = "insufficient"
HALF_UP = Context(MAX_PREC, ROUND_HALF_UP)
DIGITS = 3
"""Of a mean, as it is shown and judged. No laboratory supports more, and 1.0001 is not above 1."""


@dataclass(frozen=True)
class Standard:
    """A level for one pollutant's mean over a calendar year; standards.toml explains the fields."""

    quantity: str
    level: Decimal
    unit: str
    authority: str
    name: str
    citation: str
    checked: str
    seen_at: str | None = None
    since: str | None = None
    remark: str | None = None
    country: str | None = None

    @property
    def label(self) -> str:
        return f"{self.name} of {self.level}\N{NO-BREAK SPACE}{self.unit}"

    def level_in(self, unit: str) -> float:
        return float(self.level * _factor(self.unit, unit))

    def verdict(self, lower: float, upper: float, unit: str, *, rounded: bool = False) -> str:
        """Whether a mean, known to lie between two bounds, is above the level."""
        above = []
        for bound in (lower, upper):
            # Twelve digits shed the error of summing floats, which would round a year of 1.05s down.
            mean = Decimal(f"{bound:.{12 if rounded else DIGITS}g}") * _factor(unit, self.unit)
            above.append((mean.quantize(self.level, context=HALF_UP) if rounded else mean) > self.level)
        return ABOVE if all(above) else UNDECIDED if any(above) else NOT_ABOVE


@dataclass(frozen=True)
class Assessment:
    """The rules on how a pollutant must be measured; standards.toml explains the fields."""

    threshold: Standard
    years: int
    years_above: int
    coverage: Mapping[str, float]


def _factor(unit: str, wanted: str) -> Decimal:
    return Decimal(str(conversion(unit, wanted)))


def _on_record() -> dict[str, Any]:
    return tomllib.loads((files("bapfate.describe") / "standards.toml").read_text(encoding="utf-8"))


def _standard(quantity: str, written: str, **source: str) -> Standard:
    level, unit = written.split()
    return Standard(quantity, Decimal(level), unit, **source)


@cache
def all_standards() -> tuple[Standard, ...]:
    standards = []
    for source in _on_record()["source"]:
        standards += [_standard(*level, **source) for level in source.pop("levels").items()]
    return tuple(standards)


@cache
def assessment_for(quantity: str | None) -> Assessment | None:
    rules = _on_record()["assessment"].get(quantity)
    if rules is None:
        return None
    source = {key: rules.pop(key) for key in ("citation", "checked")}
    name = "EU assessment threshold"
    return Assessment(
        _standard(str(quantity), rules.pop("threshold"), authority="EU", name=name, **source), **rules
    )


def standards_for(
    column: Column, authorities: Sequence[str] | None, countries: Collection[str] = ()
) -> tuple[Standard, ...]:
    """Those of this pollutant, in the order of the authorities, whatever its unit."""
    if authorities is None:
        authorities = [one.authority for one in all_standards() if one.country in (None, *countries)]
    return tuple(
        standard
        for authority in dict.fromkeys(authorities)
        for standard in all_standards()
        if (standard.authority, standard.quantity) == (authority, column.quantity)
    )


def coverage_classes(coverage: pd.Series, target: Column) -> list[str]:
    """The best class of measurement that each coverage allows; empty for a pollutant without classes."""
    if (rules := assessment_for(target.quantity)) is None:
        return [""] * len(coverage)
    return [
        next((name for name, least in rules.coverage.items() if share >= least), INSUFFICIENT)
        for share in coverage
    ]


def verdicts_of(annual: pd.DataFrame, standard: Standard, unit: str, *, rounded: bool = False) -> list[str]:
    return [
        standard.verdict(lower, upper, unit, rounded=rounded) if judged else NO_VERDICT
        for lower, upper, judged in annual[["estimate_lower", "estimate_upper", "judged"]].to_numpy()
    ]


def judge(annual: pd.DataFrame, standards: Sequence[Standard], target: Column) -> pd.DataFrame:
    """Each year against each standard, with the level in the data's unit."""
    unit = str(target.unit)
    tables = [
        annual[["station", "year", "mean"]].assign(
            standard=standard.name,
            level=standard.level_in(unit),
            verdict=verdicts_of(annual, standard, unit),
            verdict_rounded=verdicts_of(annual, standard, unit, rounded=True),
            source=standard.citation,
            checked=standard.checked,
            unit=unit,
            unit_assumed=target.unit_assumed,
            estimate=annual["estimate"],
        )
        for standard in standards
    ]
    if not tables:
        return pd.DataFrame(columns=["station", "year", "standard", "verdict"])
    return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)


def against_threshold(annual: pd.DataFrame, rules: Assessment, unit: str) -> pd.DataFrame:
    """Each station over its last years. A year without a verdict might have been on either side."""
    rows = []
    for station, own in annual.assign(verdict=verdicts_of(annual, rules.threshold, unit)).groupby("station"):
        last = (own[own["judged"]] if own["judged"].any() else own)["year"].max()
        verdicts = own["verdict"][own["year"] > last - rules.years]
        above, below = (int((verdicts == side).sum()) for side in (ABOVE, NOT_ABOVE))
        possible = rules.years - below >= rules.years_above
        rows.append(
            {
                "station": station,
                "first_year": last - rules.years + 1,
                "last_year": last,
                "level": rules.threshold.level_in(unit),
                "years_above": above,
                "years_not_above": below,
                "verdict": ABOVE if above >= rules.years_above else UNDECIDED if possible else NOT_ABOVE,
            }
        )
    return pd.DataFrame(rows)
