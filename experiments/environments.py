"""Do the types, drivers and normalised series find what was planted, and only that?

python -m experiments.environments [--tables 50] [--budget 48] [--cases levels unrelated step ...]
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from tqdm import tqdm

from bapfate.explain import ExplainSettings, explain
from bapfate.explain.weather.normalisation import Change, normalise
from bapfate.model import ModelSettings, fit, validate
from bapfate.search import SearchSettings
from experiments.planted_environments import REGIMES, SMOOTH, STEP, Planted, emission_step, planted, unrelated
from experiments.tables import markdown

TYPE_CASES: dict[str, Callable[[int], Planted]] = {
    **{name: partial(planted, response) for name, response in (REGIMES | SMOOTH).items()},
    "unrelated": unrelated,
}
TYPES_ONLY = ExplainSettings(normalise=False, interaction_rows=0, drivers=0)


def types_found(case: Planted, model: ModelSettings, seed: int) -> dict:
    validation = validate(case.samples, model, seed=seed, workers=1)
    found = explain(case.samples, validation, validation.folds[0].model, TYPES_ONLY, seed=seed, workers=1)
    types = found.environments.assignments["environment"].fillna(0)
    top = set(found.drivers.importance["predictor"].head(3))
    return {
        "verdict": found.environments.verdict,
        "ari": np.nan if case.regimes is None else adjusted_rand_score(case.regimes, types),
        "top_three": float(top == set(case.drivers)) if case.drivers else np.nan,
    }


def step_found(case: Planted, model: ModelSettings, seed: int) -> Change:
    settings = ExplainSettings(change_date=str(case.step_at))
    fitted = fit(case.samples, model, seed=seed, workers=1)
    return normalise(case.samples, fitted, settings, seed=seed, workers=1).step


def types_row(name: str, model: ModelSettings, seeds: range) -> dict:
    runs = pd.DataFrame(
        [types_found(TYPE_CASES[name](seed), model, seed) for seed in tqdm(seeds, name, disable=None)]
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


def step_row(model: ModelSettings, seeds: range) -> dict:
    runs = pd.DataFrame(
        [step_found(emission_step(seed), model, seed) for seed in tqdm(seeds, "step", disable=None)]
    )
    truth = 100 * STEP
    return {
        "tables": len(runs),
        "mean step (%)": runs["normalised"].mean(),
        "its SD": runs["normalised"].std(),
        "within 5 points": int(((runs["normalised"] - truth).abs() <= 5).sum()),
        "observed step within 5 points": int(((runs["observed"] - truth).abs() <= 5).sum()),
        "95% interval holds the truth": int(((runs["lower"] <= truth) & (truth <= runs["upper"])).sum()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=50, help="simulated tables for each case")
    parser.add_argument("--budget", type=int, default=SearchSettings().budget, help="candidates in a tuning")
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--cases", nargs="+", choices=[*TYPE_CASES, "step"], default=[*TYPE_CASES, "step"])
    options = parser.parse_args()
    model = ModelSettings(SearchSettings(population=min(options.budget // 2, 12), budget=options.budget))
    seeds = range(options.first_seed, options.first_seed + options.tables)
    if rows := [types_row(name, model, seeds) for name in options.cases if name in TYPE_CASES]:
        print(markdown(pd.DataFrame(rows).astype(object).fillna("")), end="\n\n")
    if "step" in options.cases:
        print(markdown(pd.DataFrame([step_row(model, seeds)]).astype(object)))


if __name__ == "__main__":
    main()
