"""From samples to a tuned model."""

from optuna import Study

from bapfate.data.samples import Samples
from bapfate.model.fitted import Model
from bapfate.model.objective import Objective, RunningMedianPruner
from bapfate.model.searches import trials_table
from bapfate.model.settings import ModelSettings
from bapfate.model.terms import Design
from bapfate.search import optimise
from bapfate.stats.splits import Fold, inner_folds
from bapfate.stats.subsample import spread_rows

# These bound the cost of a search.
INNER_FOLDS = 3
TUNING_ROWS = 8000


def tune(
    samples: Samples,
    design: Design,
    settings: ModelSettings,
    *,
    seed: int,
    workers: int,
    selection: Fold | None = None,
) -> tuple[Model, Study]:
    """`selection` names the rows that fit and the rows that score each candidate, as the first paper does."""
    space, design = settings.search_space, design.fitted_to(samples)
    thinned = space.shortcuts and not selection
    scored = samples.take(spread_rows(len(samples), TUNING_ROWS)) if thinned else samples
    folds = [selection] if selection else inner_folds(scored, INNER_FOLDS)
    objective = Objective(scored, design, folds, space, workers)
    pruner = RunningMedianPruner() if space.shortcuts else None
    study = optimise(
        objective, space.distributions, settings.search, seed=seed, first=space.first, pruner=pruner
    )
    recipe, spread = objective.outcome(len(samples))
    model = Model.fitted(
        samples.take(selection.train) if selection else samples,
        design,
        recipe,
        spread,
        trials_table(study),
        # The paper's model is its best candidate itself, seed and all.
        seed=seed * space.members if space.members > 1 else 0,
        workers=workers,
    )
    return model, study
