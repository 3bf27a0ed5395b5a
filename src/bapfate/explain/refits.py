"""Models refitted on resampled periods: how far another record would move the importances."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.explain.attribution import Attribution, HeldOutModels
from bapfate.model.threads import in_threads
from bapfate.stats.blocks import calendar_blocks, resample_blocks
from bapfate.stats.subsample import spread_rows

MOST_TRAINING_ROWS = 6000
MOST_EXPLAINED_ROWS = 200


@dataclass(frozen=True, eq=False)
class Refit:
    """The effects on some held-out rows."""

    before: pd.DataFrame
    after: pd.DataFrame


def refit(
    models: HeldOutModels, attribution: Attribution, count: int, *, seed: int, workers: int | None
) -> list[Refit]:
    """The folds take turns. Each is refitted on a bootstrap of its training rows: the others stay unseen."""
    samples, blocks = models.samples, calendar_blocks(models.samples)

    def one_refit(number: int) -> Refit:
        rng, fold = np.random.default_rng([seed, number]), models.folds[number % len(models.folds)]
        drawn = fold.train[resample_blocks(blocks[fold.train], rng)]
        training = samples.take(drawn[spread_rows(len(drawn), MOST_TRAINING_ROWS)])
        model = fold.model.refit(training, seed=int(rng.integers(2**31)), members=1)
        test = fold.test[spread_rows(len(fold.test), MOST_EXPLAINED_ROWS)]
        rows = np.searchsorted(attribution.rows, test)
        before = attribution.effects.iloc[rows]
        shap = model.contributions(samples.take(test)).reindex(columns=before.columns, fill_value=0.0)
        return Refit(before, before + shap.to_numpy() - attribution.contributions.iloc[rows][before.columns])

    return in_threads(one_refit, range(count), workers, "Refits")
