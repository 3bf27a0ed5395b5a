"""How well is a whole year's mean estimated from a part of it?

Complete real years lose samples, and the complete year, its few gaps bridged by straight lines, is the truth.

    python -m experiments.annual_means
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bapfate.data import Samples
from bapfate.describe import DescribeSettings
from bapfate.describe.annual import annual_means
from experiments.real_records import half_of, records, samples_of
from experiments.tables import markdown

COMPLETE = 0.93
FARTHEST_KM = 100
LEVELS = np.geomspace(0.8, 1.25, 9)
"""Limits, as multiples of the true mean. Most real years lie so far above 1 ng/m³ that none could err."""
LOSSES = ("a real pattern", "first six weeks", "six other winter weeks", "five pools in six")
KNOWN = ("PM10 and weather", "weather", "nothing, in a lone year")


def real_patterns(found: dict[str, pd.DataFrame]) -> list[np.ndarray]:
    """The sampled days of each real year that has between a fifth and nine tenths of them."""
    years = (year.notna() for days in found.values() for _, year in days["bap"].groupby(days.index.year))
    return [np.resize(year, 366) for year in years if 0.2 <= year.mean() <= 0.9]


def lost_days(loss: str, bap: pd.Series, patterns: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    day = np.arange(len(bap))
    if loss == "a real pattern":
        return ~patterns[rng.integers(len(patterns))][day]
    if loss == "five pools in six":
        return (bap.ffill().diff() != 0).cumsum().to_numpy() % 6 != rng.integers(6)
    first = 0 if loss == "first six weeks" else rng.choice([21, 42, 302, 323])
    return (first <= day) & (day < first + 42)


def thinned(half: str | None) -> Iterator[tuple[dict, Samples]]:
    found = records(half, farthest_km=FARTHEST_KM)
    patterns, rng = real_patterns(found), np.random.default_rng(0)
    for station, days in found.items():
        for year, bap in days["bap"].groupby(days.index.year):
            if bap.notna().mean() < COMPLETE:
                continue
            for loss in LOSSES:
                known = KNOWN[rng.integers(len(KNOWN))]
                gone = {"weather": ["bap", "pm10"]}.get(known, ["bap"])
                thin = days.copy() if known != KNOWN[2] else bap.to_frame()
                thin.loc[bap.index[lost_days(loss, bap, patterns, rng)], gone] = np.nan
                # A year of weekly pools keeps too few to be read, when it stands alone.
                if thin["bap"].nunique() >= 20:
                    case = {"station": station, "year": year, "loss": loss, "known": known}
                    yield case | {"truth": bap.interpolate(limit_direction="both").mean()}, samples_of(thin)


def trials(cases: Iterator[tuple[dict, Samples]]) -> pd.DataFrame:
    rows = []
    for case, samples in cases:
        annual = annual_means(samples, DescribeSettings().min_coverage).set_index("year")
        rows.append(annual.loc[case["year"]].to_dict() | case)
    return pd.DataFrame(rows)


def scores(runs: pd.DataFrame) -> pd.Series:
    """In per cent, over the years that got a verdict."""
    judged = runs[runs["judged"]]
    plain, error, lower, upper = (
        judged[name] / judged["truth"] for name in ("mean", "estimate", "estimate_lower", "estimate_upper")
    )
    wrong = [(lower > level) if level >= 1 else (upper <= level) for level in LEVELS if abs(level - 1) > 1e-9]
    shares = {
        "plain mean: bias": plain.mean() - 1,
        "plain mean: off by over 20%": ((plain - 1).abs() > 0.2).mean(),
        "estimate: bias": error.mean() - 1,
        "RMS error": np.sqrt(((error - 1) ** 2).mean()),
        "off by over 20%": ((error - 1).abs() > 0.2).mean(),
        "interval covers": ((lower <= 1) & (upper >= 1)).mean(),
        "wrong verdict, worst limit": np.mean(wrong, axis=1).max(),
    }
    return pd.Series({"years": len(runs), "judged": len(judged)} | {k: 100 * v for k, v in shares.items()})


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Nine weekly pools are far less than any real year here, and are kept out of the other rows."""
    usual = runs[runs["loss"] != LOSSES[-1]]
    unseen = usual[usual["station"].map(half_of) == "report"]
    groups = [
        ("all", usual),
        ("stations not used in design", unseen),
        *usual.groupby("known"),
        *runs.groupby("loss"),
    ]
    return pd.DataFrame({name: scores(part) for name, part in groups}).T.round(1).reset_index(names="")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["choose", "report"], help="by default both")
    runs = trials(thinned(parser.parse_args().half))
    print(f"{len(runs.groupby(['station', 'year']))} complete years at {runs['station'].nunique()} stations")
    print(markdown(summary(runs)))
