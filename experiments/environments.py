"""Do the types and drivers find what was planted, and only that?

python -m experiments.environments [--tables 50] [--budget 48] [--cases levels unrelated ...]
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from tqdm import tqdm

from bapfate.search import SearchSettings
from experiments.driver_trials import study_with
from experiments.planted_environments import REGIMES, SMOOTH, Planted, planted, unrelated
from experiments.tables import markdown

TYPE_CASES: dict[str, Callable[[int], Planted]] = {
    **{name: partial(planted, response) for name, response in (REGIMES | SMOOTH).items()},
    "unrelated": unrelated,
}


def types_found(case: Planted, budget: int, seed: int) -> dict:
    found = study_with(budget, seed)(case.samples)
    types = found.environments.assignments["environment"].fillna(0)
    top = set(found.drivers.importance["predictor"].head(3))
    return {
        "verdict": found.environments.verdict,
        "ari": np.nan if case.regimes is None else adjusted_rand_score(case.regimes, types),
        "top_three": float(top == set(case.drivers)) if case.drivers else np.nan,
    }


def types_row(name: str, budget: int, seeds: range) -> dict:
    runs = pd.DataFrame(
        [types_found(TYPE_CASES[name](seed), budget, seed) for seed in tqdm(seeds, name, disable=None)]
    )
    verdicts = {
        verdict: int((runs["verdict"] == verdict).sum()) for verdict in ("distinct", "gradual", "none")
    }
    return {
        "case": name,
        "tables": len(runs),
        **verdicts,
        "median ARI": runs["ari"].dropna().median(),
        "ARI ≥ 0.9": (runs["ari"] >= 0.9).sum() if runs["ari"].count() else np.nan,
        "drivers are the top three": runs["top_three"].sum(min_count=1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=50, help="simulated tables for each case")
    parser.add_argument("--budget", type=int, default=SearchSettings().budget, help="candidates in a tuning")
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--cases", nargs="+", choices=TYPE_CASES, default=list(TYPE_CASES))
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.tables)
    rows = [types_row(name, options.budget, seeds) for name in options.cases]
    print(markdown(pd.DataFrame(rows).astype(object).fillna("")))


if __name__ == "__main__":
    main()
