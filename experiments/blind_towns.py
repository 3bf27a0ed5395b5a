"""Annual B[a]P in Polish towns whose measurements are hidden: python -m experiments.blind_towns

The method was chosen by its errors in the "choose" towns. The "report" towns are the fair test.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.assess.station_years import KEYS, annual_mean
from bapfate.assess.unmeasured import estimate_unmeasured
from bapfate.data import Samples, read
from bapfate.describe import Description, describe
from experiments.real_records import half_of
from experiments.tables import markdown, real_data

FOLDS = 5
SPLITS = 5
SHUFFLES = 10
COMPLETE = 0.85


def network() -> Samples:
    return read([real_data() / "network" / name for name in ("air.csv.gz", "stations.csv", "weather.csv.gz")])


def hidden_in_turn(samples: Samples, description: Description, seed: int) -> pd.DataFrame:
    """A fifth of the towns at a time become stations with PM10 alone, as a user's would be."""
    truth = description.annual.query("judged").set_index(KEYS)[["estimate", "coverage"]]
    truth = truth.rename(columns={"estimate": "observed"})
    truth["pm10"] = annual_mean(samples.surroundings, "pm10")
    towns = pd.Series({station: samples.sites[station].town for station in samples.stations})
    folds = np.random.default_rng(seed).permutation(towns.nunique())[pd.factorize(towns)[0]] % FOLDS
    found = []
    for fold in range(FOLDS):
        hidden = towns.index[folds == fold]
        seen = replace(description, annual=description.annual.query("station not in @hidden"))
        estimates = estimate_unmeasured(samples.take(~samples.station.isin(hidden)), seen).estimates
        both = estimates.set_index(KEYS).join(truth, how="inner")
        others = truth.query("station not in @hidden").dropna()
        found.append(both.assign(line=np.polyval(np.polyfit(others.pm10, others.observed, 1), both.pm10)))
    return pd.concat(found).reset_index()


def scores(test: str, table: pd.DataFrame) -> list[dict[str, object]]:
    halves = table["station"].map(half_of)
    rows = []
    for towns, own in [*table.groupby(halves), ("all", table)]:
        ours, line = np.sqrt((own[["estimate", "line"]].sub(own.observed, axis=0) ** 2).mean())
        rows.append(
            {
                "test": test,
                "towns": f"{own.town.nunique()} {towns}",
                "station-years": len(own.drop_duplicates(KEYS)),
                "RMSE": ours,
                "line": line,
                "ratio": ours / line,
                "log RMSE": np.sqrt((np.log(own.estimate / own.observed) ** 2).mean()),
                "coverage": own.observed.between(own.lower, own.upper).mean(),
            }
        )
    return rows


def estimated_without_a_link(samples: Samples, description: Description) -> int:
    """How often estimates are given after the stations' years have been dealt out at random."""
    given = 0
    for seed in range(SHUFFLES):
        dealt = description.annual.query("judged").copy()
        dealt["estimate"] = np.random.default_rng(seed).permutation(dealt["estimate"].to_numpy())
        given += estimate_unmeasured(samples, replace(description, annual=dealt)).verdict == "estimated"
    return given


def main() -> None:
    samples = network()
    description = describe(samples)
    hidden = pd.concat(
        [hidden_in_turn(samples, description, seed).assign(split=seed) for seed in range(SPLITS)],
        ignore_index=True,
    )
    rows = [
        *scores("one town left out", estimate_unmeasured(samples, description).blind),
        *scores("a fifth hidden", hidden),
        *scores("the same, complete years", hidden[hidden.coverage >= COMPLETE]),
    ]
    print(markdown(pd.DataFrame(rows)))
    ratios = [f"{scores('', own)[-1]['ratio']:.2f}" for _, own in hidden.groupby("split")]
    print(f"\nRatio in each way of hiding a fifth: {', '.join(ratios)}")
    print(f"\nEstimates on shuffled means: {estimated_without_a_link(samples, description)} of {SHUFFLES}")


if __name__ == "__main__":
    main()
