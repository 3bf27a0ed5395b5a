"""Cuts for the rules' levels, where the model's response turns."""

from bapfate.data.samples import Samples
from bapfate.errors import require
from bapfate.explain.attribution import MOST_ANALYSED_ROWS
from bapfate.explain.environments.tree import best_steps
from bapfate.model import ModelSettings, fit
from bapfate.rules import discovery_split
from bapfate.stats.splits import MIN_TRAINING_ROWS
from bapfate.stats.subsample import spread_rows

SMALLEST_LEVEL = 0.1
MOST_EXPLAINED_ROWS = 3000


def shap_cuts(
    samples: Samples, settings: ModelSettings | None = None, *, seed: int = 0, workers: int | None = None
) -> dict[str, list[float]]:
    """For each predictor that the model uses, directions aside, the values at which its SHAP changes most.

    The model is tuned and fitted on the periods in which rules are discovered, so that the cuts owe nothing
    to the periods that confirm them.
    """
    rows = discovery_split(samples).train
    require(
        len(rows) >= MIN_TRAINING_ROWS,
        f"{samples.name}: rules.cuts=shap needs {MIN_TRAINING_ROWS} samples in the periods that rules are "
        f"found on, and there are {len(rows)}. Use rules.cuts=quantiles.",
    )
    discovery = samples.take(rows[spread_rows(len(rows), MOST_ANALYSED_ROWS)])
    shown = discovery.take(spread_rows(len(discovery), MOST_EXPLAINED_ROWS))
    shap = fit(discovery, settings, seed=seed, workers=workers).contributions(shown)
    cuts = {}
    for name in samples.predictors:
        values = shown.values[name].dropna()
        effect = shap[name][values.index]
        if effect.std() > 0 and not samples.columns[name].is_direction:
            smallest = max(int(SMALLEST_LEVEL * len(values)), 1)
            cuts[name] = best_steps(values.to_numpy(), effect.to_numpy(), 3, smallest)[0]
    return {name: points for name, points in cuts.items() if points}
