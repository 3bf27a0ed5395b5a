"""Are the drivers and the types of environment true at real stations?

python -m experiments.driver_trials [--half report] [--budget 48] [--trials real halves ...] [--rows FILE]

Each trial makes a known truth of every record, and runs the model and the explain step on it.
"""

import argparse
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.preprocessing import SplineTransformer
from tqdm import tqdm

from bapfate.data import Samples
from bapfate.data.simulated import autocorrelated
from bapfate.explain import ExplainSettings, Explanation, explain
from bapfate.model import ModelSettings, validate
from bapfate.search import SearchSettings
from bapfate.stats.calendar import annual_waves, epoch_days
from experiments.real_records import WEATHER, moved_by_years, records, samples_of
from experiments.tables import markdown

FINDINGS_ONLY = ExplainSettings(normalise=False, interaction_rows=0, drivers=0, refits=3)
SMOOTH_IN = ["temp", "wind", "rh", "cloud", "pressure_msl"]
PLANTED_SHARE = 0.35
WIND_POWER = -0.5

Study = Callable[[Samples], Explanation]
Outcomes = Iterator[tuple[str, float]]


def study_with(budget: int, seed: int = 0) -> Study:
    model = ModelSettings(SearchSettings(population=min(max(budget // 2, 2), 12), budget=budget))

    def study(samples: Samples) -> Explanation:
        validation = validate(samples, model, seed=seed, workers=1)
        return explain(samples, validation, settings=FINDINGS_ONLY, seed=seed, workers=1)

    return study


def with_target(samples: Samples, observed: np.ndarray) -> Samples:
    return replace(samples, values=samples.values.assign(**{samples.target: observed}))


def headlines(found: Explanation) -> set[str]:
    return {*found.summary()["weather_drivers"], *found.summary()["drivers"], *found.companions}


def directions(found: Explanation) -> pd.Series:
    tables = [drivers.importance for drivers in (found.weather, found.drivers) if drivers]
    return pd.concat(tables).set_index("predictor")["direction"]


def worst_quantities(found: Explanation) -> set[str]:
    rules = found.environments.rules
    return {found.samples.columns[one.column].quantity for one in rules.get(len(rules), ())}


def log_variance_explained(samples: Samples, classes: pd.Series) -> float:
    logs = pd.Series(np.log(np.where(samples.observed > 0, samples.observed, np.nan)))
    return float(logs.groupby(classes.fillna(0).to_numpy()).transform("mean").var() / logs.var())


def as_they_are(days: pd.DataFrame, study: Study, _: np.random.Generator) -> Outcomes:
    found = study(samples_of(days))
    samples, types = found.samples, found.environments
    wind = found.effects[found.effects["driver"] == "wind"]
    used = {samples.columns[one.column].kind for rule in types.rules.values() for one in rule}
    yield "Wind raises B[a]P, in either model", (directions(found)["wind"] == "raises").any()
    yield "Wind is a weather driver", "wind" in found.weather_drivers
    yield "Temperature is a weather driver", "temp" in found.weather_drivers
    yield "Median: calm to windy, % change", wind["change_pct"].median() if len(wind) else np.nan
    yield "A pollutant defines a type", "pollutant" in used
    yield "Distinct types", types.verdict == "distinct"
    yield "The worst type is cold and calm", types.summary()["names"][-1:] == ["cold and calm"]
    explained = log_variance_explained(samples, types.assignments["environment"])
    yield "Median: % of the log variance between types", 100 * explained


def halves(days: pd.DataFrame, study: Study, _: np.random.Generator) -> Outcomes:
    samples = samples_of(days)
    first, second = (
        worst_quantities(study(samples.take(rows))) for rows in np.array_split(np.arange(len(samples)), 2)
    )
    yield "Both halves have types", bool(first and second)
    yield "Their worst type has the same quantities", bool(first) and first == second


def five_moved(days: pd.DataFrame, study: Study, rng: np.random.Generator) -> Outcomes:
    moved = list(rng.choice([name for name in WEATHER if name in days], 5, replace=False))
    found = study(samples_of(moved_by_years(days, moved)))
    yield "Five columns from another year: one is a headline", bool(headlines(found) & set(moved))


def twelve_noises(days: pd.DataFrame, study: Study, rng: np.random.Generator) -> Outcomes:
    noise = pd.DataFrame(autocorrelated(rng, (len(days), 12), 0.6), days.index).add_prefix("x")
    found = study(samples_of(days.join(noise)))
    yield "Twelve noise columns: one is a headline", bool(headlines(found) & set(noise))


def all_broken(days: pd.DataFrame, study: Study, _: np.random.Generator) -> Outcomes:
    found = study(samples_of(moved_by_years(days, [name for name in days if name != "bap"])))
    yield "All links broken: any direction", (directions(found) != "unclear").any()
    yield "All links broken: any driver", bool(headlines(found))
    yield "All links broken: any types", found.environments.verdict != "none"


def smooth_truth(samples: Samples, years: int) -> Samples:
    """A fitted smooth response, times the real residuals of other years."""
    weather = samples.values[[name for name in SMOOTH_IN if name in samples.predictors]]
    days, logs = epoch_days(samples), np.log(np.maximum(samples.observed, 0.01))
    curves = SplineTransformer(n_knots=5).fit_transform(weather.fillna(weather.median()))
    terms = np.column_stack([curves, annual_waves(days)])
    fitted = Ridge(0.3).fit(terms, logs).predict(terms)
    whole = 365.25 * np.ceil(np.ptp(days) / 365.25)
    sources = np.searchsorted(days, days[0] + (days - days[0] + 365.25 * years) % whole)
    return with_target(samples, np.exp(fitted + (logs - fitted)[sources % len(days)]))


def smooth(days: pd.DataFrame, study: Study, _: np.random.Generator) -> Outcomes:
    for years in (1, -1):
        found = study(smooth_truth(samples_of(days), years))
        yield "Smooth truths called distinct", found.environments.verdict == "distinct"


def doubled(days: pd.DataFrame, study: Study, _: np.random.Generator) -> Outcomes:
    samples = samples_of(days)
    ranks = samples.values[["temp", "wind"]].rank(pct=True, method="max")
    regions = {
        "calm": ranks["wind"] <= PLANTED_SHARE,
        "cold": ranks["temp"] <= PLANTED_SHARE,
        "cold and calm": (ranks <= 0.5).all(axis=1),
    }
    for name, region in regions.items():
        found = study(with_target(samples, samples.observed * (1 + region)))
        yield f"Doubled when {name}: distinct", found.environments.verdict == "distinct"
        yield "All doublings: distinct", found.environments.verdict == "distinct"


def planted_wind(days: pd.DataFrame, study: Study, _: np.random.Generator) -> Outcomes:
    """Wind from another year has no effect but the planted one."""
    samples = samples_of(moved_by_years(days, ["wind"]))
    factor = ((samples.values["wind"] + 0.5) ** WIND_POWER).fillna(1.0)
    effects = study(with_target(samples, samples.observed * factor)).effects
    for row in effects[effects["driver"] == "wind"].to_dict("records"):
        truth = 100 * (((row["to"] + 0.5) / (row["from"] + 0.5)) ** WIND_POWER - 1)
        yield (
            "A planted effect of wind, where found: inside its interval",
            row["lower"] <= truth <= row["upper"],
        )
        yield "Median: its estimate less the truth, points", row["change_pct"] - truth


TRIALS = {
    "real": as_they_are,
    "halves": halves,
    "five": five_moved,
    "noise": twelve_noises,
    "broken": all_broken,
    "smooth": smooth,
    "doubled": doubled,
    "effect": planted_wind,
}


def summarised(outcomes: pd.Series) -> str:
    values = outcomes.dropna().astype(float)
    if str(outcomes.name).startswith("Median"):
        return f"{values.median():.1f}"
    return f"{values.sum():.0f} of {len(values)} ({values.mean():.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["choose", "report"], default="report")
    parser.add_argument("--budget", type=int, default=SearchSettings().budget, help="candidates in a tuning")
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--rows", help="a CSV file for each station's outcomes")
    options = parser.parse_args()
    study, rows = study_with(options.budget), []
    for station, days in tqdm(records(options.half).items(), disable=None):
        count = len(samples_of(days))
        for trial in options.trials:
            rng = np.random.default_rng(zlib.crc32(f"{station} {trial}".encode()))
            rows += [(station, count, *outcome) for outcome in TRIALS[trial](days, study, rng)]
    table = pd.DataFrame(rows, columns=["station", "samples", "finding", "outcome"])
    if options.rows:
        table.to_csv(options.rows, index=False)
    parts = {"All records": table, "150 samples or more": table[table["samples"] >= 150]}
    columns = {
        name: part.groupby("finding", sort=False)["outcome"].apply(summarised) for name, part in parts.items()
    }
    print(markdown(pd.DataFrame(columns).loc[table["finding"].unique()].reset_index()))


if __name__ == "__main__":
    main()
