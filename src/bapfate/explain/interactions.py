"""Pairs of terms whose joint effect is more than the sum of their own."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.explain.attribution import Attribution, HeldOutModels
from bapfate.explain.refits import MOST_TRAINING_ROWS
from bapfate.model import HeldOutFold
from bapfate.model.threads import in_threads
from bapfate.stats.subsample import spread_rows

FEWEST_ROWS = 10
MOST_TERMS = 40
"""A row's interactions cost the square of the number of terms, so a wider table keeps its leading ones."""


def strongest_pairs(
    models: HeldOutModels, attribution: Attribution, most_rows: int, *, seed: int, workers: int | None
) -> pd.DataFrame:
    """Mean absolute SHAP interaction, both halves together, on held-out rows that have both terms."""
    positions = spread_rows(len(attribution.rows), most_rows)
    kept = attribution.effects.abs().mean().nlargest(MOST_TERMS).index
    ranked = [name for name in attribution.effects if name in kept]
    samples = replace(models.samples, predictors=tuple(one for one in attribution.predictors if one in kept))
    sizes = np.zeros((len(positions), len(ranked), len(ranked)))

    def explain_fold(fold: HeldOutFold) -> None:
        own = np.flatnonzero(np.isin(attribution.rows[positions], fold.test))
        if not len(own):
            return
        training = samples.take(fold.train[spread_rows(len(fold.train), MOST_TRAINING_ROWS)])
        model = fold.model.refit(training, seed=seed, members=1)
        names = [term.name for term in model.terms]
        shared = [name for name in ranked if name in names]
        source, target = (pd.Index(order).get_indexer(shared) for order in (names, ranked))
        halves = model.interactions(attribution.samples.take(positions[own]))
        sizes[np.ix_(own, target, target)] = 2 * np.abs(halves[:, source][:, :, source])

    in_threads(explain_fold, models.folds, workers, "Interactions")
    measured = attribution.effects.iloc[positions][ranked].notna().to_numpy()
    both = measured[:, :, None] & measured[:, None, :]
    counts, sums = both.sum(axis=0), np.sum(sizes * both, axis=0)
    first, second = np.nonzero(np.triu((counts >= FEWEST_ROWS) & (sums > 0), k=1))
    table = pd.DataFrame(
        {
            "first": np.take(ranked, first),
            "second": np.take(ranked, second),
            "mean_abs_interaction": sums[first, second] / counts[first, second],
            "samples": counts[first, second],
        }
    )
    return table.sort_values("mean_abs_interaction", ascending=False, kind="stable", ignore_index=True)
