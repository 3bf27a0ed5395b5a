"""Do different seeds give the same types of environment on real measurements?

python -m experiments.environment_seeds [--seeds 5] [--tables wroclaw kielce ...] [--predictors weather]
"""

import argparse
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from bapfate.data import read
from bapfate.search import SearchSettings
from experiments.driver_trials import study_with
from experiments.tables import markdown, real_data


def table_row(name: str, predictors: str | None, seeds: int, budget: int) -> dict:
    samples = read(real_data() / "bap" / f"{name}.csv", predictors=predictors)
    runs = [study_with(budget, seed)(samples).environments for seed in range(seeds)]
    labels = [run.assignments["environment"].fillna(0) for run in runs]
    agreement = [adjusted_rand_score(*pair) for pair in combinations(labels, 2)]
    return {
        "table": name,
        "verdicts": ", ".join(sorted({f"{len(run.types)} {run.verdict}" for run in runs})),
        "mean ARI": float(np.mean(agreement)),
        "lowest ARI": min(agreement),
        "most polluted type (seed 0)": "".join(runs[0].types["rule"].tail(1)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--tables", nargs="+", default=["wroclaw", "kielce", "legionowo"])
    parser.add_argument("--predictors", choices=["weather"])
    parser.add_argument("--budget", type=int, default=SearchSettings().budget, help="candidates in a tuning")
    options = parser.parse_args()
    rows = [table_row(name, options.predictors, options.seeds, options.budget) for name in options.tables]
    print(markdown(pd.DataFrame(rows), digits=2))


if __name__ == "__main__":
    main()
