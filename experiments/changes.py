"""Does a change that is planted in a real record come back, and is none found where there is none?

Each record's years are shuffled, which removes its own trend and steps. An estimate's response is its ratio
on the planted record and on the unplanted twin.

    python -m experiments.changes --half report --forest
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data import Samples
from bapfate.data.seasons import YEAR_DAYS, is_cold_season
from bapfate.explain import ExplainSettings
from bapfate.explain.weather.normalisation import normalise, weather_predictors
from bapfate.stats.calendar import day_number, epoch_days
from experiments.real_records import records, samples_of, shuffled_years
from experiments.tables import markdown

FARTHEST_KM = 60
FEWEST_YEARS = 3
STEADY_FALL = 0.95
COLD_DAY = 5.0

PLANTED: dict[str, Callable[[Samples], np.ndarray]] = {
    "heating season cut by 30%": lambda samples: np.where(is_cold_season(samples), 0.7, 1),
    "whole year cut by 30%": lambda samples: np.full(len(samples), 0.7),
    "cold days cut by 30%": lambda samples: np.where(samples.values["temp"] < COLD_DAY, 0.7, 1),
    "summer doubled": lambda samples: np.where(pd.DatetimeIndex(samples.middle).month.isin([6, 7, 8]), 2, 1),
}


def twins(half: str, shuffles: int) -> Iterator[tuple[str, Samples, np.datetime64]]:
    """The date is by turns 1 January of the middle year, 1 September before it, and 1 January of the last."""
    rng, turn = np.random.default_rng(0), 0
    for station, days in records(half, farthest_km=FARTHEST_KM).items():
        if days["bap"].dropna().index.year.nunique() < FEWEST_YEARS:
            continue
        for _ in range(shuffles):
            samples = samples_of(shuffled_years(days, rng))
            years = pd.DatetimeIndex(samples.middle).year.unique()
            middle, turn = len(years) // 2, turn + 1
            date = (f"{years[middle]}-01-01", f"{years[-middle - 1]}-09-01", f"{years[-1]}-01-01")[turn % 3]
            yield station, samples, np.datetime64(date, "s")


def multiplied(samples: Samples, factors: np.ndarray) -> Samples:
    return replace(samples, values=samples.values.assign(**{samples.target: samples.observed * factors}))


def true_change(samples: Samples, factors: np.ndarray) -> float:
    """Of the annual mean, in per cent: each month of the year has its own mean, and all weigh alike."""
    month = pd.DatetimeIndex(samples.middle).month
    sums = pd.DataFrame({"days": 1, "before": samples.observed, "after": samples.observed * factors})
    sums = sums.mul(samples.days, axis=0).groupby(month).sum()
    means = sums.div(sums["days"], axis=0).sum()
    return 100 * (means["after"] / means["before"] - 1)


def forest_change(samples: Samples, date: np.datetime64) -> float:
    """As rmweather does it: 300 trees on time, season, weekday and weather; all but time are resampled."""
    from sklearn.ensemble import RandomForestRegressor

    times, days = pd.DatetimeIndex(samples.middle), epoch_days(samples)
    weather = samples.values[list(weather_predictors(samples, ExplainSettings()))]
    table = np.c_[days, times.day_of_year, times.day_of_week, weather.fillna(weather.median())]
    forest = RandomForestRegressor(300, max_features="sqrt", min_samples_split=6, random_state=0)
    forest.fit(table, samples.observed)
    # The same 100 rows at each of 40 dates, which spares the twins the noise of the draws.
    dates = np.quantile(days, (np.arange(40) + 0.5) / 40)
    asked = np.tile(table[np.random.default_rng(0).choice(len(table), 100)], (len(dates), 1))
    asked[:, 0] = np.repeat(dates, 100)
    series = forest.predict(asked).reshape(len(dates), -1).mean(axis=1)
    after = dates >= day_number(date)
    return 100 * (series[after].mean() / series[~after].mean() - 1)


def trial(samples: Samples, date: np.datetime64, *, forest: bool) -> Iterator[dict]:
    settings, after = ExplainSettings(change_date=str(date)), samples.middle >= date
    years = (epoch_days(samples) - day_number(date)) / YEAR_DAYS
    cases = {
        "nothing": (np.ones(len(samples)), 0.0),
        "steady fall of 5% a year": (STEADY_FALL**years, np.nan),
    }
    for name, plant in PLANTED.items():
        cases[name] = np.where(after, plant(samples), 1), true_change(samples, plant(samples))
    twin = {}
    for name, (factors, truth) in cases.items():
        planted = multiplied(samples, factors)
        found = normalise(planted, settings)
        if not (step := found.step):
            return
        own = {"regression": step.normalised, "trend": found.trend.normalised if found.trend else np.nan}
        if forest and not np.isnan(truth):
            own["forest"] = forest_change(planted, date)
        twin = twin or own
        yearly = 100 * (STEADY_FALL - 1) if np.isnan(truth) else 0
        yield {
            "planted": name,
            "truth": truth,
            **{key: 100 * ((100 + value) / (100 + twin[key]) - 1) for key, value in own.items()},
            "covers": np.nan if np.isnan(truth) else 100.0 * (step.lower <= truth <= step.upper),
            "step": 100.0 * (step.verdict == "step"),
            "step_or_trend": 100.0 * (step.verdict == "step_or_trend"),
            "trend covers": 100.0 * (found.trend.lower <= yearly <= found.trend.upper)
            if found.trend and name not in PLANTED
            else np.nan,
            "detectable": step.detectable,
        }


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over the records; the verdicts and coverage are in per cent of them."""
    means = runs.drop(columns=["station", "date"]).groupby("planted", sort=False).mean()
    return means.round(1).reset_index()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["choose", "report"], default="report")
    parser.add_argument("--shuffles", type=int, default=3)
    parser.add_argument("--forest", action="store_true", help="also run the random forest, which is slow")
    args = parser.parse_args()
    runs = pd.DataFrame(
        {"station": station, "date": date, **row}
        for station, samples, date in twins(args.half, args.shuffles)
        for row in trial(samples, date, forest=args.forest)
    )
    print(f"{runs['station'].nunique()} records, {(runs['planted'] == 'nothing').sum()} shuffles")
    print(markdown(summary(runs)))
