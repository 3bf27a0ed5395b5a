"""What will it take? Heating's share, the cut that meets each standard, mild and cold years, and the risk."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bapfate.assess.health import health_factors, in_nanograms, pah_profile
from bapfate.assess.today import Today, extremes, summer_months, today_at
from bapfate.data.names import counted
from bapfate.data.samples import Samples
from bapfate.describe import Description
from bapfate.describe.standards import NOT_ABOVE, UNDECIDED, Standard
from bapfate.display import Displayed
from bapfate.explain.settings import ExplainSettings
from bapfate.explain.weather.normalisation import weather_predictors
from bapfate.stats.jackknife import Spread
from bapfate.stats.regression import NOTHING
from bapfate.stats.seasonal_fit import design_of
from bapfate.stats.timeline import rows_by_station, timelines

MET, CUT, NONE_WOULD, NOT_MET = "met", "cut", "none would", "not met"
"""The last is for a standard that a usual year exceeds, where heating has no clear share."""
WIDEST_CHANCES = 0.2
"""Where non-detects leave more than this open, no chance is given."""
ODD_WEATHER = 0.2
"""Poland's mildest and coldest years move the mean by about this share; a new anemometer moves it more."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Outlook(Displayed):
    """docs/limits.md explains the columns. One that applies to no station is absent."""

    stations: pd.DataFrame
    """With the cut and the chance for `standard`."""
    cuts: pd.DataFrame
    """The same for each station and standard."""
    profile: pd.DataFrame
    standard: Standard | None
    """The strictest and latest of the leading authority."""
    summer_months: tuple[int, ...]
    has_odd_weather: bool
    """Whether at most stations the last twelve months' weather was very far from the usual."""
    notes: tuple[str, ...]

    @property
    def typical_cut(self) -> float:
        """The median among the stations at which a cut is needed, and would do."""
        own = self.stations.reindex(columns=["cut_verdict", "cut_needed"])
        return float(own.loc[own["cut_verdict"] == CUT, "cut_needed"].median())

    def tables(self) -> dict[str, pd.DataFrame]:
        found = {"outlook": self.stations, "outlook_standards": self.cuts, "pah_profile": self.profile}
        return {stem: table for stem, table in found.items() if len(table)}

    def summary(self) -> dict[str, Any]:
        """Medians over the stations."""
        shown = self.stations.filter(["usual", "heating_share", "cut_needed", "chance_of_meeting", "risk"])
        medians = shown.median().dropna().to_dict()
        if not np.isnan(self.typical_cut):
            medians["cut_needed"] = self.typical_cut
        return {"outlook": {"stations": len(self.stations), **medians}}


def outlook(samples: Samples, description: Description, settings: ExplainSettings | None = None) -> Outlook:
    """`settings` says which predictors are the weather."""
    weather = weather_predictors(samples, settings or ExplainSettings())
    target, standards = samples.columns[samples.target], description.standards
    leading, nanograms = _leading(standards), in_nanograms(target)
    stations, cuts, profiles, is_odd = [], [], [], []
    rows = rows_by_station(samples)
    for line in timelines(samples, weather):
        if (today := today_at(design_of(line), description.cold_months)) is None:
            continue
        own = samples.take(rows[line.station])
        cases = [today, *extremes(today, own, description.cold_months)]
        heated = today.heating_share.sign > 0
        needs = {one: _need(one, str(target.unit), cases, heated=heated) for one in standards}
        cuts += [{"station": line.station, **need} for need in needs.values()]
        row = {"station": line.station, "start": today.start, "end": today.end}
        row |= _widest([_level("usual", case.usual) for case in cases])
        is_odd.append(abs(today.weather_effect - 1) > ODD_WEATHER)
        row |= _widest([_heating(case) for case in cases]) if heated else {}
        row |= needs[leading] if leading else {}
        if nanograms:
            profile, ratio = pah_profile(own, today.edges)
            profiles += [profile] * bool(len(profile))
            row |= _widest([_risks(case.usual, ratio, nanograms) for case in cases])
        stations.append(row)
    short = len(rows) - len(stations)
    return Outlook(
        stations=pd.DataFrame(stations),
        cuts=pd.DataFrame(cuts),
        profile=pd.concat(profiles, ignore_index=True) if profiles else pd.DataFrame(),
        standard=leading,
        summer_months=tuple(summer_months(description.cold_months)),
        has_odd_weather=2 * sum(is_odd) > len(is_odd),
        notes=(f"No outlook for {counted(short, 'station')} without a year sampled in all seasons.",)
        * bool(short and stations),
    )


def _leading(standards: Sequence[Standard]) -> Standard | None:
    own = [one for one in standards if one.authority == standards[0].authority]
    return min(reversed(own), key=lambda one: one.level_in(own[0].unit), default=None)


def _named(name: str, values: np.ndarray) -> dict[str, Any]:
    return dict(zip((name, f"{name}_lower", f"{name}_upper"), values.tolist(), strict=True))


def _level(name: str, replicates: np.ndarray) -> dict[str, Any]:
    level = np.exp(Spread.of(np.log(replicates)).with_interval())
    # Non-detects at 0 may leave nothing but the floor that keeps the logarithm finite.
    return _named(name, np.where(level > np.sqrt(NOTHING), level, 0))


def _widest(cases: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The first case's estimates, with intervals that span all cases. NaN is a cut beyond the whole."""
    found = dict(cases[0])
    for name in found:
        if name.endswith("_lower"):
            found[name] = float(np.fmin.reduce([case[name] for case in cases]))
        elif name.endswith("_upper"):
            found[name] = float(np.max([case[name] for case in cases]))
    return found


def _heating(today: Today) -> dict[str, Any]:
    """A year counts as mild or cold by what its weather does, so a calm winter is a cold one too."""
    found = _named("heating_share", np.clip(today.heating_share.with_interval(), 0, 1))
    if len(years := sorted(today.by_weather, key=lambda year: today.by_weather[year][0])) > 1:
        for name, year in (("mild", years[0]), ("cold", years[-1])):
            found |= _level(name, today.by_weather[year]) | {f"{name}_year": year}
    return found


def _need(standard: Standard, unit: str, cases: Sequence[Today], *, heated: bool) -> dict[str, Any]:
    """A verdict and a chance stand only if they hold whatever the non-detects were."""
    each = [_against(standard, unit, case, heated=heated) for case in cases]
    found = _widest(each)
    if len({one["cut_verdict"] for one in each}) > 1:
        found["cut_verdict"] = UNDECIDED
    if np.ptp([one["chance_of_meeting"] for one in each]) > WIDEST_CHANCES:
        found["chance_of_meeting"] = np.nan
    return found


def _against(standard: Standard, unit: str, today: Today, *, heated: bool) -> dict[str, Any]:
    level, usual = standard.level_in(unit), today.usual
    met = standard.verdict(usual[0], usual[0], unit) == NOT_ABOVE
    found: dict[str, Any] = {"standard": standard.name, "level": level}
    verdict = MET if met else NOT_MET
    if heated:
        cut = Spread.of((usual - level) / np.maximum(usual - today.summer, 1e-9 * usual)).with_interval()
        cut = np.maximum(cut * [not met, 1, 1], 0)
        found |= _named("cut_needed", np.where(cut > 1, np.nan, cut))
        verdict = MET if met else CUT if cut[0] <= 1 else NONE_WOULD
    return found | {"cut_verdict": verdict, "chance_of_meeting": today.chance_below(level)}


def _risks(usual: np.ndarray, equivalent_ratio: np.ndarray | None, nanograms: float) -> dict[str, Any]:
    factors = health_factors()
    found = _level("risk", usual * nanograms * factors.marker_risk.per_ng)
    if equivalent_ratio is not None:
        found |= _level("bap_equivalent", equivalent := usual * equivalent_ratio)
        found |= _level("equivalent_risk", equivalent * nanograms * factors.equivalent_risk.per_ng)
    return found
