"""Spend a budget of evaluations in an Optuna study, by ask and tell, a whole batch at a time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

from optuna import Study, Trial
from optuna.pruners import BasePruner
from optuna.trial import TrialState

from bapfate.errors import require
from bapfate.search.box import Box, Params, Space
from bapfate.search.quiet import quiet_study
from bapfate.search.settings import SearchSettings

GENERATION = "generation"
"""A user attribute of each trial."""
FINAL_POPULATION = "final_population"
"""A user attribute of the study: the numbers of those trials."""


@dataclass(frozen=True)
class Candidate:
    generation: int
    params: Params
    score: float
    """Infinite if the trial was pruned or failed."""


@dataclass(frozen=True)
class SearchResult:
    """Every candidate in the order of evaluation, and the places among them of the final population."""

    candidates: tuple[Candidate, ...]
    population: tuple[int, ...]
    study: Study = field(compare=False, repr=False)

    @classmethod
    def of(cls, study: Study) -> Self:
        candidates = tuple(
            Candidate(
                trial.user_attrs[GENERATION],
                trial.params,
                trial.values[0] if trial.state == TrialState.COMPLETE else math.inf,
            )
            for trial in study.get_trials(deepcopy=False)
        )
        return cls(candidates, tuple(study.user_attrs[FINAL_POPULATION]), study)

    @property
    def best(self) -> Candidate:
        return min(self.candidates, key=lambda candidate: candidate.score)


def optimise(
    evaluate: Callable[[list[Trial]], Sequence[float | None]],
    space: Space,
    settings: SearchSettings,
    *,
    seed: int,
    first: Sequence[Params] = (),
    pruner: BasePruner | None = None,
) -> Study:
    """Run exactly `settings.budget` trials, beginning with `first`.

    `evaluate` gets each batch at once, so it can spread it over workers. It gives None for a trial that it
    pruned, and NaN for one that failed. An empty space has one trial.
    """
    if not space:
        return _one_trial(evaluate)
    require(Box(space).names, "The search space has no parameter that can vary.")
    sampler = settings.sampler(seed, space)
    study = quiet_study(sampler=sampler, pruner=pruner)
    for params in first[: settings.budget]:
        study.enqueue_trial(params)
    left = settings.budget
    while left:
        generation, places = sampler.open_batch(study)
        batch = [study.ask(dict(space)) for _ in range(min(places, left))]
        _run(study, batch, generation, evaluate)
        left -= len(batch)
    study.set_user_attr(FINAL_POPULATION, sampler.close_batch(study))
    return study


def minimise(
    evaluate: Callable[[list[Params]], Sequence[float]],
    space: Space,
    settings: SearchSettings,
    *,
    seed: int,
    first: Sequence[Params] = (),
) -> SearchResult:
    """`optimise` for a function of plain parameters. NaN counts as +∞."""
    return SearchResult.of(
        optimise(
            lambda batch: evaluate([trial.params for trial in batch]), space, settings, seed=seed, first=first
        )
    )


def _one_trial(evaluate: Callable[[list[Trial]], Sequence[float | None]]) -> Study:
    study = quiet_study()
    _run(study, [study.ask()], 0, evaluate)
    study.set_user_attr(FINAL_POPULATION, [0])
    return study


def _run(
    study: Study,
    batch: list[Trial],
    generation: int,
    evaluate: Callable[[list[Trial]], Sequence[float | None]],
) -> None:
    for trial, score in zip(batch, evaluate(batch), strict=True):
        trial.set_user_attr(GENERATION, generation)
        if score is None or math.isnan(score):
            study.tell(trial, state=TrialState.PRUNED if score is None else TrialState.FAIL)
        else:
            study.tell(trial, score)
