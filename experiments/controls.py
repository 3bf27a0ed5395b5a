"""By how much do control stations shrink the smallest change that a real record can show?

Each station's controls are the nearest in other towns, and all have their years shuffled alike.

    python -m experiments.controls --half report
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bapfate.data import read
from bapfate.data.seasons import is_cold_season
from bapfate.data.stations import distances
from bapfate.explain import ExplainSettings
from bapfate.explain.weather.normalisation import normalise
from experiments.changes import FARTHEST_KM, multiplied, true_change
from experiments.real_records import PLACE, half_of, records, samples_of, shuffled_years
from experiments.tables import markdown, real_data

CONTROLS = 5
DAYS = pd.date_range("2011-01-01", "2015-12-31")
DETECTABLE = "smallest detectable, median (%)"
DATES = ("2013-01-01", "2013-09-01", "2014-01-01")


def trials(half: str) -> Iterator[dict[str, float]]:
    sites = pd.read_csv(real_data() / "network" / "stations.csv", index_col="station")
    found = {
        station: days.reindex(DAYS)
        for station, days in records(farthest_km=FARTHEST_KM).items()
        if station in sites.index and days["bap"].dropna().index.year.nunique() >= 4
    }
    sites = sites.loc[list(found)]
    for seed, station in enumerate(name for name in found if half_of(name) == half):
        others = sites[sites["town"] != sites.loc[station, "town"]]
        km = distances(sites.loc[[station], PLACE].to_numpy(), others[PLACE].to_numpy())[0]
        controls, date = tuple(others.index[np.argsort(km)[:CONTROLS]]), DATES[seed % len(DATES)]
        samples = samples_of(
            pd.concat(
                shuffled_years(found[name], np.random.default_rng(seed)).assign(station=name)
                for name in (station, *controls)
            )
        )
        settings, own = ExplainSettings(change_date=date, controls=controls), samples.station == station
        cut = np.where(is_cold_season(samples), 0.7, 1)
        truth = true_change(samples.take(own), cut[own])
        planted = multiplied(samples, np.where(own & (samples.middle >= np.datetime64(date)), cut, 1))
        twin, measure = (normalise(one, settings).intervention for one in (samples, planted))
        if not (twin and measure):
            continue
        for name, placebo, step in (
            ("alone", twin.without_controls, measure.without_controls),
            ("against controls", twin.step, measure.step),
        ):
            yield {
                "": name,
                DETECTABLE: placebo.detectable,
                "truth (%)": truth,
                "response (%)": 100 * ((100 + step.normalised) / (100 + placebo.normalised) - 1),
                "covers (%)": 100.0 * (step.lower <= truth <= step.upper),
                "cut is clear (%)": 100.0 * step.clear,
                "placebo is clear (%)": 100.0 * placebo.clear,
                "placebo is a step (%)": 100.0 * (placebo.verdict == "step"),
            }


def beijing() -> Iterator[dict[str, float]]:
    """Stations of one city and one method, as measured. Each has all the others for controls."""
    samples = read(sorted((real_data() / "large").glob("*.gz")), target="PM2.5", resample="daily")
    for station in samples.stations:
        others = tuple(name for name in samples.stations if name != station)
        measure = normalise(samples, ExplainSettings(change_date="2015-03-01", controls=others)).intervention
        for name, step in (("alone", measure.without_controls), ("against controls", measure.step)):
            yield {"": name, DETECTABLE: step.detectable}


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    groups = runs.groupby("", sort=False)
    return groups.mean().assign(**{DETECTABLE: groups[DETECTABLE].median()}).reset_index()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["choose", "report"], default="report")
    runs = pd.DataFrame(trials(parser.parse_args().half))
    print(f"B[a]P at {len(runs) // 2} Polish stations\n{markdown(summary(runs))}")
    print(f"\nPM2.5 at 12 stations of Beijing\n{markdown(summary(pd.DataFrame(beijing())))}")
