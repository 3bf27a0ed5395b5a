"""Scoring candidates on inner folds, which also decide the smoothing and the boosters' weight."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from optuna import Study, Trial
from optuna.pruners import BasePruner
from optuna.trial import FrozenTrial

from bapfate.data.samples import Samples
from bapfate.model.additive import SMOOTHINGS, Additive, AdditiveFitter, Smoothing
from bapfate.model.ensemble import Trainer, margin_of
from bapfate.model.intervals import Spread
from bapfate.model.recipe import Recipe
from bapfate.model.spaces import Params, Space
from bapfate.model.terms import Design
from bapfate.model.threads import in_threads
from bapfate.model.training import Training
from bapfate.stats.blocks import calendar_blocks, resampled_sums
from bapfate.stats.splits import Fold

WEIGHTS = np.linspace(0, 1, 11).round(1)

# On a few hundred rows, what is best on the inner folds is mostly luck, and at 26 Polish B[a]P stations
# following it did harm. So the plain choice gives way only to a gain of so many standard errors.
DRAWS = 200
CLEAR_GAIN = {150: 6.0, 400: 2.5, 2000: 2.5, 6000: 0.0}
"""By the number of rows, with straight lines between."""


class RunningMedianPruner(BasePruner):
    """Prunes a trial that is above the median of all that got as far.

    Optuna's own MedianPruner looks only at completed trials, of which the first batch has none.
    """

    def prune(self, study: Study, trial: FrozenTrial) -> bool:
        step = max(trial.intermediate_values)
        others = (one.intermediate_values for one in study.get_trials(deepcopy=False))
        errors = sorted(values[step] for values in others if step in values)
        return not trial.intermediate_values[step] <= errors[len(errors) // 2]


@dataclass(eq=False)
class _Entry:
    """One candidate's way through the folds."""

    trial: Trial
    params: Params
    squared_error: float = 0.0
    margins: list[np.ndarray] = field(default_factory=list)


class _Stage(NamedTuple):
    """One fold, ready to score any candidate."""

    trainer: Trainer
    features: np.ndarray
    observed: np.ndarray
    level: np.ndarray | None
    """What the additive part predicts."""

    def predicted(self, margin: np.ndarray) -> np.ndarray:
        return margin if self.level is None else self.level * np.exp(margin)


class Objective:
    """The mean squared error over the folds' test rows, reported to each trial after each fold.

    A batch is judged together, so the order of threads changes nothing.
    """

    def __init__(
        self, samples: Samples, design: Design, folds: Sequence[Fold], space: Space, workers: int
    ) -> None:
        self._space, self._workers = space, workers
        self._winners: list[_Entry] = []
        scored = np.concatenate([fold.test for fold in folds])
        self._observed, self._stations = samples.observed[scored], samples.station.codes[scored]
        self._blocks = calendar_blocks(samples)[scored]
        features = design.features_of(samples)
        trainings = [Training.of(samples.take(fold.train), design) for fold in folds]
        tests = [features[fold.test] for fold in folds]
        self._smoothing: Smoothing | None = None
        smooth: Sequence[tuple[Additive, np.ndarray] | tuple[None, None]] = [(None, None)] * len(folds)
        if space.log_link:
            self._smoothing, smooth = self._additive_parts(trainings, tests)
        self._stages = [
            _Stage(Trainer(training, space, additive), test, samples.observed[fold.test], level)
            for fold, training, test, (additive, level) in zip(folds, trainings, tests, smooth, strict=True)
        ]

    def __call__(self, batch: Sequence[Trial]) -> list[float | None]:
        """None for a pruned trial."""
        entries = running = [_Entry(trial, trial.params) for trial in batch]
        rows = 0
        for step, stage in enumerate(self._stages, 1):
            self._advance(running, self._space.rounds)
            rows += len(stage.observed)
            for entry in running:
                entry.trial.report(entry.squared_error / rows, step)
            running = [entry for entry in running if not entry.trial.should_prune()]
        self._keep_the_best(running)
        return [entry.squared_error / rows if entry in running else None for entry in entries]

    def outcome(self, rows: int) -> tuple[Recipe, Spread]:
        """The best candidates' recipe for so many rows, and the spread of its errors on the folds."""
        recipe = Recipe(self._space, tuple(entry.params for entry in self._winners), self._smoothing)
        members, rounds = recipe.sized(rows)
        entries = self._winners
        if rounds > self._space.rounds:
            # Longer boosters than the search tried may overshoot, so the weight is found for them.
            entries = [_Entry(entry.trial, params) for entry, params in zip(entries, members, strict=False)]
            for _ in self._stages:
                self._advance(entries, rounds)
        margins = [np.mean(each, axis=0) for each in zip(*(one.margins for one in entries), strict=True)]

        def predicted(weight: float) -> np.ndarray:
            pairs = zip(self._stages, margins, strict=True)
            return np.concatenate([stage.predicted(weight * margin) for stage, margin in pairs])

        weight = float(WEIGHTS[self._clearly_best(map(predicted, WEIGHTS))]) if self._smoothing else 1.0
        spread = Spread.of(self._observed, predicted(weight), self._stations)
        return replace(recipe, weight=weight), spread

    def _advance(self, entries: Sequence[_Entry], rounds: int) -> None:
        """Run each through its next fold."""

        def run(entry: _Entry) -> None:
            stage = self._stages[len(entry.margins)]
            booster = stage.trainer.booster(entry.params, rounds=rounds, seed=0)
            entry.margins.append(margin_of(booster, stage.features))
            entry.squared_error += float(np.sum((stage.predicted(entry.margins[-1]) - stage.observed) ** 2))

        in_threads(run, entries, self._workers)

    def _keep_the_best(self, finished: Sequence[_Entry]) -> None:
        distinct: dict[tuple[object, ...], _Entry] = {}
        for entry in sorted([*self._winners, *finished], key=lambda entry: entry.squared_error):
            distinct.setdefault(tuple(entry.params.values()), entry)
        self._winners = list(distinct.values())[: self._space.members]

    def _additive_parts(
        self, trainings: Sequence[Training], tests: Sequence[np.ndarray]
    ) -> tuple[Smoothing, list[tuple[Additive, np.ndarray]]]:
        """The smoothing, and each fold's additive part under it, with what that predicts."""

        def try_all(fold: int) -> list[tuple[Additive, np.ndarray]]:
            fitter = AdditiveFitter(trainings[fold])
            fits = (fitter.fit(smoothing) for smoothing in SMOOTHINGS)
            return [(one, trainings[fold].scale * np.exp(one(tests[fold]))) for one in fits]

        by_smoothing = list(zip(*in_threads(try_all, range(len(tests)), self._workers), strict=True))
        best = self._clearly_best(np.concatenate([level for _, level in fits]) for fits in by_smoothing)
        return SMOOTHINGS[best], list(by_smoothing[best])

    def _clearly_best(self, predictions: Iterable[np.ndarray]) -> int:
        """The place of the best predictions if they beat the first ones over blocks of time, or else 0."""
        errors = (np.column_stack(list(predictions)) - self._observed[:, None]) ** 2
        best = int(errors.sum(axis=0).argmin())
        plain, rival = resampled_sums(errors[:, [0, best]], self._blocks, DRAWS, np.random.default_rng(0)).T
        gains = np.divide(plain - rival, plain, out=np.zeros(DRAWS), where=plain > 0)
        needed = np.interp(len(errors), list(CLEAR_GAIN), list(CLEAR_GAIN.values()))
        return best if gains.mean() > needed * gains.std() else 0
