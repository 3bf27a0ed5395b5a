"""Is the outlook right where the truth is known, and does its chance hold for real stations' next year?

python -m experiments.outlook --half report
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.assess.outlook import outlook
from bapfate.assess.today import today_at
from bapfate.data import Samples
from bapfate.data.seasons import NORTHERN_COLD_MONTHS, YEAR_DAYS
from bapfate.data.simulated import autocorrelated, samples_from
from bapfate.describe import describe
from bapfate.describe.annual import annual_means
from bapfate.explain import ExplainSettings
from bapfate.explain.weather.normalisation import weather_predictors
from bapfate.stats.seasonal_fit import design_of
from bapfate.stats.timeline import timelines
from experiments.real_records import records, samples_of
from experiments.tables import markdown

YEARS = 6
LAST_YEAR = 0.7
"""Of the earlier years' heating, so that today is not the record's mean."""


def heated_town(seed: int, *, summer_stoves: bool = False) -> tuple[Samples, dict[str, float]]:
    """A simulated station, sampled every third day, with its truth. Stoves burn below 14 °C.

    The outlook assumes that they are out from June to August; `summer_stoves` breaks that assumption.
    """
    rng = np.random.default_rng(seed)
    dates = pd.date_range("2018-01-01", f"{2017 + YEARS}-12-31")
    winter = np.cos(2 * np.pi * (np.arange(len(dates)) - 15) / YEAR_DAYS)
    slow, quick, calm = (autocorrelated(rng, len(dates), rho) for rho in (0.99, 0.7, 0.5))
    temperature, wind = 9 - 11 * winter + 1.5 * slow + 2.5 * quick, np.exp(1 - 0.35 * calm)
    other, stoves = (source * (wind / 3) ** -0.7 for source in (0.4, 0.45 * np.maximum(14 - temperature, 0)))
    stoves = stoves * (summer_stoves | ~dates.month.isin([6, 7, 8]))
    today = other + LAST_YEAR * stoves
    noise = rng.lognormal(-(0.4**2) / 2, 0.4, len(dates))
    bap = np.where(dates.year == dates.year[-1], today, other + stoves) * noise
    days = samples_from(pd.DataFrame({"bap": bap, "temp": temperature, "wind": wind}))
    by_year = pd.Series(today).groupby(dates.year).mean()
    truth = {
        "usual": today.mean(),
        "mild": by_year.min(),
        "cold": by_year.max(),
        "heating_share": 1 - other.mean() / today.mean(),
        "cut_needed": (today.mean() - 1) / (today.mean() - other.mean()),
    }
    return replace(days.take(np.arange(0, len(dates), 3)), surroundings=days), truth


def simulated_scores(towns: int, *, summer_stoves: bool = False) -> pd.DataFrame:
    rows = []
    for seed in range(towns):
        samples, truth = heated_town(seed, summer_stoves=summer_stoves)
        found = outlook(samples, describe(samples)).stations.iloc[0]
        for name, true in truth.items():
            covers = found[f"{name}_lower"] <= true <= found[f"{name}_upper"]
            error = 100 * (found[name] / true - 1)
            rows.append({"": name, "truth": true, "bias (%)": error, "covered (%)": 100.0 * covers})
    return pd.DataFrame(rows).groupby("", sort=False).mean().reset_index()


def next_year_chances(half: str) -> Iterator[dict[str, float]]:
    """The chance that the earlier years gave to a mean below the one that came. It should be uniform."""
    for days in records(half, farthest_km=60).values():
        samples = samples_of(days)
        annual = annual_means(samples, min_coverage=0.3)
        judged = annual[annual["judged"]].set_index("year")["estimate"]
        for year in judged.index[judged.index.isin(judged.index + 1)]:
            earlier = samples.take(samples.end <= np.datetime64(f"{year}-01-01"))
            (line,) = timelines(earlier, weather_predictors(samples, ExplainSettings()))
            if today := today_at(design_of(line), NORTHERN_COLD_MONTHS):
                yield {
                    "years known": min(len(np.unique(line.year[line.sampled])), 3),
                    "chance": today.chance_below(judged[year]),
                    "error": np.log(judged[year] / today.usual[0]),
                }


def calibration(chances: pd.DataFrame) -> pd.Series:
    off_centre = (chances["chance"] - 0.5).abs()
    within = {f"in the middle {share}% (%)": 100 * (off_centre <= share / 200).mean() for share in (50, 90)}
    return pd.Series(
        {"years": len(chances), "RMS log error": np.sqrt((chances["error"] ** 2).mean()), **within}
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["choose", "report"], default="report")
    parser.add_argument("--towns", type=int, default=50)
    args = parser.parse_args()
    for stoves in (False, True):
        scores = simulated_scores(args.towns, summer_stoves=stoves)
        print(f"Simulated towns, {'with' if stoves else 'without'} stoves in summer\n{markdown(scores)}")
    chances = pd.DataFrame(next_year_chances(args.half))
    print(f"\nReal stations\n{markdown(chances.groupby('years known').apply(calibration).reset_index())}")
