"""Annual means at stations that measure another pollutant but not the target, tried on whole towns first."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from bapfate.assess.kriging import StationYears, fit_covariance, krige, krige_blind, regions
from bapfate.assess.station_years import KEYS, annual_mean, as_station_years, seasonal_levels
from bapfate.data.names import counted, shortlist
from bapfate.data.samples import Measurements, Samples
from bapfate.data.stations import towns
from bapfate.describe import Description
from bapfate.display import Displayed
from bapfate.stats.blocks import resampled_sums

COVERAGE = 0.9
FEWEST_TOWNS = 6
"""With fewer, neither the error nor its width can be judged."""
FOLDS = 5
CERTAINTY = 0.95
"""The share of bootstrap draws of towns in which the estimates must beat the network's mean."""
LIKELY = 0.9
TAIL_FREEDOM = 5
"""Errors follow Student's t: in Poland, one blind year in fifty missed by over three deviations."""
MOST_ROWS_IN_A_REGION = 1200
"""A larger network is kriged in parts, so that the time grows in step with it."""

Verdict = Literal["estimated", "no better than the mean", "too few towns", "no pollutant"]


@dataclass(frozen=True)
class BlindScore:
    """Errors of annual means in towns that were left out, in the target's unit."""

    towns: int
    station_years: int
    rmse: float
    mean_rmse: float
    """Of the other towns' mean in that year."""
    line_rmse: float
    """Of a straight line on the pollutant's annual mean."""
    log_rmse: float
    coverage: float
    years_not_above: int
    """The standard, as measured."""
    false_alarms: int
    """Those of them that were called very likely above it."""


@dataclass(frozen=True, eq=False)
class Unmeasured(Displayed):
    stations: tuple[str, ...]
    """All that lack the target, with or without an estimate."""
    verdict: Verdict
    notes: tuple[str, ...]
    pollutant: str | None = None
    score: BlindScore | None = None
    estimates: pd.DataFrame = field(default_factory=pd.DataFrame)
    blind: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def latest(self) -> pd.DataFrame:
        """Each station's last estimate, the highest first."""
        last = self.estimates.sort_values("year").drop_duplicates("station", keep="last")
        return last.sort_values(["estimate", "station"], ascending=[False, True])

    @property
    def likely_above(self) -> int:
        """How many stations have a chance of at least 90% to exceed the standard."""
        return int((self.latest["chance_above"] >= LIKELY).sum())

    @property
    def next_samplers(self) -> pd.DataFrame:
        """The rows of `latest` in towns without a sampler, one for each town."""
        return self.latest.query("not town_has_sampler").drop_duplicates("town")

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"unmeasured": self.estimates, "unmeasured_validation": self.blind}
        return {name: table for name, table in tables.items() if len(table)}

    def summary(self) -> dict[str, Any]:
        facts = {"stations": len(self.stations), "verdict": self.verdict, "pollutant": self.pollutant}
        return {"unmeasured": facts | (vars(self.score) if self.score else {})}


def estimate_unmeasured(samples: Samples, description: Description, *, seed: int = 0) -> Unmeasured | None:
    """None if every station measures the target."""
    data = samples.surroundings
    lacking = tuple(sorted(set(data.stations) - set(samples.stations))) if data else ()
    if data is None or not lacking:
        return None
    refusal = f"No {samples.target} is estimated for {shortlist(lacking, 3)}"
    annual = description.annual.query("judged and estimate > 0").set_index(KEYS)
    proxy = _best_proxy(data, samples, annual["estimate"], lacking, description.cold_months)
    if proxy is None:
        reason = "no pollutant is measured there, in both seasons of a year, and beside it elsewhere"
        return Unmeasured(lacking, "no pollutant", (f"{refusal}: {reason}.",))
    pollutant, levels = proxy
    town_of = pd.Series(towns(data.sites, data.coordinates, data.stations))
    table = _station_years(data, levels.index, annual, pollutant)
    table["town"] = table["station"].map(town_of)
    is_known, is_wanted = table["observed"].notna().to_numpy(), table["station"].isin(lacking).to_numpy()
    if (count := table["town"][is_known].nunique()) < FEWEST_TOWNS:
        reason = f"{counted(count, 'town')} with a full year cannot test an estimate; it takes {FEWEST_TOWNS}"
        return Unmeasured(lacking, "too few towns", (f"{refusal}: {reason}.",), pollutant)

    used = is_known | is_wanted
    rows, table = as_station_years(data, table, levels).take(used), table[used].reset_index(drop=True)
    values = np.log(table["observed"].to_numpy())
    table["log"], table["spread"] = _kriged(rows, values)
    table = _with_intervals(table, _folds(rows, values), _level(samples, description))
    blind = _with_rivals(table.dropna(subset="observed"))
    score = _score(blind)
    tried = blind[[*KEYS, "town", "observed", "estimate", "lower", "upper", "network_mean", "line"]]
    if not _beats_the_mean(blind, np.random.default_rng(seed)):
        reason = "in towns that were left out, the estimates did not clearly beat the network's mean"
        return Unmeasured(
            lacking, "no better than the mean", (f"{refusal}: {reason}.",), pollutant, score, blind=tried
        )
    estimates = table.loc[
        table["observed"].isna(), [*KEYS, "estimate", "lower", "upper", "chance_above", "level", "town"]
    ]
    estimates["town_has_sampler"] = estimates["town"].isin(town_of.reindex(samples.stations))
    found = Unmeasured(lacking, "estimated", (), pollutant, score, estimates.reset_index(drop=True), tried)
    if skipped := sorted(set(lacking) - set(estimates["station"])):
        reason = f"no year has {pollutant} in both seasons"
        note = f"No {samples.target} is estimated for {shortlist(skipped, 5)}: {reason}."
        return replace(found, notes=(note,))
    return found


def _best_proxy(
    data: Measurements,
    samples: Samples,
    annual: pd.Series,
    lacking: tuple[str, ...],
    cold_months: tuple[int, ...],
) -> tuple[str, pd.DataFrame] | None:
    """The pollutant with the best product of stations served and correlation with the target."""
    best, best_merit = None, 0.0
    for name in (name for name in samples.predictors if samples.columns[name].kind == "pollutant"):
        levels = seasonal_levels(data, name, cold_months)
        served = levels.index.get_level_values("station").unique().isin(lacking).sum()
        both = pd.DataFrame({"ours": np.log(annual), "theirs": levels.iloc[:, 0]}).dropna()
        closeness = np.nan_to_num(abs(both.corr().iloc[0, 1])) + 0.01
        # The root lets a pollutant that few stations measure beside the target lose to a common one.
        if (merit := served * closeness * np.sqrt(len(both))) > best_merit:
            best, best_merit = (name, levels), merit
    return best


def _station_years(data: Measurements, keys: pd.Index, annual: pd.DataFrame, pollutant: str) -> pd.DataFrame:
    columns = {
        "observed": annual["estimate"],
        "coverage": annual["coverage"],
        "proxy": annual_mean(data, pollutant),
    }
    return pd.DataFrame({name: column.reindex(keys) for name, column in columns.items()}).reset_index()


def _folds(rows: StationYears, values: np.ndarray) -> np.ndarray:
    """The towns that have values are dealt out in turn."""
    return np.searchsorted(np.unique(rows.town[~np.isnan(values)]), rows.town) % FOLDS


def _kriged(rows: StationYears, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Expected log and its deviation: blind to its own town where a row has a value, else from all rows."""
    expected, spread = np.empty((2, len(rows)))
    is_known = ~np.isnan(values)
    for region in regions(rows, is_known, MOST_ROWS_IN_A_REGION):
        known, wanted = region[is_known[region]], region[~is_known[region]]
        covariance = fit_covariance(rows.take(region), values[region])
        expected[wanted], spread[wanted] = krige(covariance, values[region])
        folds = _folds(rows, values)[known]
        for own in (folds == fold for fold in np.unique(folds)):
            # The covariance is fitted too, so it must not have seen the towns that it is tried on.
            covariance = fit_covariance(rows.take(known), np.where(own, np.nan, values[known]))
            blind = np.array(krige_blind(covariance, values[known], rows.town[known]))
            expected[known[own]], spread[known[own]] = blind[:, own]
    return expected, spread


def _level(samples: Samples, description: Description) -> float:
    unit = str(samples.columns[samples.target].unit)
    return description.standards[0].level_in(unit) if description.standards else np.nan


def _with_intervals(table: pd.DataFrame, folds: np.ndarray, level: float) -> pd.DataFrame:
    """Kriging's widths, stretched to the errors that it made in other towns."""
    from scipy.special import ndtri, stdtr, stdtrit

    squares = ((np.log(table["observed"]) - table["log"]) / table["spread"]) ** 2
    elsewhere = np.array([squares[folds != fold].mean() for fold in range(FOLDS)])[folds]
    stretch = np.sqrt(np.where(squares.isna(), squares.mean(), elsewhere))
    # Few towns leave the stretch itself in doubt.
    upper = (1 + COVERAGE) / 2
    doubt = stdtrit(table["town"][squares.notna()].nunique() - 1, upper) / ndtri(upper)
    spread = table["spread"] * stretch * doubt * np.sqrt((TAIL_FREEDOM - 2) / TAIL_FREEDOM)
    reach = spread * stdtrit(TAIL_FREEDOM, upper)
    return table.assign(
        estimate=np.exp(table["log"]),
        lower=np.exp(table["log"] - reach),
        upper=np.exp(table["log"] + reach),
        chance_above=stdtr(TAIL_FREEDOM, (table["log"] - np.log(level)) / spread),
        level=level,
    )


def _with_rivals(blind: pd.DataFrame) -> pd.DataFrame:
    """What the other towns' mean, and their straight line on the pollutant, say of each town."""
    town, year = pd.factorize(blind["town"])[0], blind["year"].to_numpy()
    observed, proxy = blind["observed"].to_numpy(), blind["proxy"].to_numpy()
    design = np.column_stack([np.ones(len(blind)), proxy])
    mean, line = np.empty((2, len(blind)))
    for own in (town == one for one in np.unique(town)):
        line[own] = design[own] @ np.linalg.lstsq(design[~own], observed[~own])[0]
        for row in np.flatnonzero(own):
            same_year = ~own & (year == year[row])
            mean[row] = observed[same_year if same_year.any() else ~own].mean()
    return blind.assign(network_mean=mean, line=line).reset_index(drop=True)


def _score(blind: pd.DataFrame) -> BlindScore:
    observed = blind["observed"]
    errors = blind[["estimate", "network_mean", "line"]].sub(observed, axis=0)
    errors["log"] = np.log(blind["estimate"] / observed)
    rmse, mean_rmse, line_rmse, log_rmse = np.sqrt((errors**2).mean()).tolist()
    clean = blind[observed <= blind["level"]]
    return BlindScore(
        towns=blind["town"].nunique(),
        station_years=len(blind),
        rmse=rmse,
        mean_rmse=mean_rmse,
        line_rmse=line_rmse,
        log_rmse=log_rmse,
        coverage=float(observed.between(blind["lower"], blind["upper"]).mean()),
        years_not_above=len(clean),
        false_alarms=int((clean["chance_above"] >= LIKELY).sum()),
    )


def _beats_the_mean(blind: pd.DataFrame, rng: np.random.Generator) -> bool:
    squares = blind[["estimate", "network_mean"]].sub(blind["observed"], axis=0) ** 2
    ours, theirs = resampled_sums(squares, pd.factorize(blind["town"])[0], 1000, rng).T
    return bool((ours < theirs).mean() >= CERTAINTY)
