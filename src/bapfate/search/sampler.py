"""The base that turns a population algorithm into an Optuna sampler."""

import math
import threading
import warnings
import zlib
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.search_space import IntersectionSearchSpace
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from bapfate.errors import require_whole
from bapfate.search.box import Box, Params, Space
from bapfate.search.run import Run
from bapfate.search.swarm import Moves, Swarm


@dataclass(kw_only=True, eq=False)
class PopulationSampler(BaseSampler):
    """A population algorithm for any single-objective study. Subclasses write `evolve`.

        study = optuna.create_study(sampler=HSASCASampler(population=20, budget=200, seed=0))
        study.optimize(objective, n_trials=200)

    `budget` is the number of trials that the algorithm's schedules are spread over. `space` names the
    distributions in advance; without it they are learnt from the first completed trial. The study's trials
    are the only state: a sampler that is unpickled, or given a stored study, replays them.
    """

    population: int = 20
    budget: int = 200
    seed: int | None = None
    space: Space | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        require_whole("population", self.population, least=2)
        require_whole("budget", self.budget, least=1)
        if self.seed is not None:
            require_whole("seed", self.seed, least=0)
        self._seed = int(np.random.default_rng().integers(2**63)) if self.seed is None else self.seed
        self._lock, self._memory = threading.Lock(), _Memory()

    @abstractmethod
    def evolve(self, swarm: Swarm) -> Moves:
        """Yield batches of positions without end, keeping `swarm.population` up to date."""

    @property
    def members(self) -> int:
        """The number of points that the algorithm keeps."""
        return self.population

    def open_batch(self, study: Study) -> tuple[int, int]:
        """The present generation, and how many trials can be asked for before their values are needed."""
        with self._lock:
            run = self._ledger(study, self._search_space(study)).run
            return run.generation, len(run.waiting())

    def close_batch(self, study: Study) -> list[int]:
        """End a search, in mid-generation if need be. Gives the final population's trial numbers."""
        with self._lock:
            run = self._ledger(study, self._search_space(study)).run
            if len(run.waiting()) < len(run.batch):
                run.advance()
            # Any later trial replays the study, and finds the generation still open.
            self._memory.ledger = None
            return run.population.tolist()

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        # An enqueued trial never asks for values, and would lose its place in the batch to the next one.
        if self.space is not None:
            with self._lock:
                self._ledger(study, self._search_space(study)).claim(trial)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        self._raise_error_if_multi_objective(study)
        with self._lock:
            space = self._search_space(study)
            if space or study.get_trials(deepcopy=False, states=(TrialState.COMPLETE,)):
                self._memory.informed.add(trial.number)
        return space

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> Params:
        if not search_space:
            return {}
        with self._lock:
            ledger = self._ledger(study, search_space)
            run, row = ledger.run, ledger.claim(trial)
            return run.spare(self._rng_for(trial, "")) if row is None else run.propose(row)

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        self._raise_error_if_multi_objective(study)
        # Until a trial completes the space is unknown, and a uniform draw is the algorithm's own start.
        if trial.number in self._memory.informed:
            warnings.warn(
                f"{self} draws {param_name!r} at random: it moves only the parameters that every "
                "completed trial has, with the same range.",
                stacklevel=2,
            )
        box = Box({param_name: param_distribution})
        return box.params(box.uniform(self._rng_for(trial, param_name), 1)[0])[param_name]

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in [*self.__dataclass_fields__, "_seed"]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._lock, self._memory = threading.Lock(), _Memory()

    def _search_space(self, study: Study) -> dict[str, BaseDistribution]:
        if study.study_name != self._memory.study_name:
            self._memory = _Memory(study.study_name)
        space = self.space or self._memory.shared_space.calculate(study)
        return {name: distribution for name, distribution in space.items() if not distribution.single()}

    def _ledger(self, study: Study, space: Space) -> "_Ledger":
        """Up to date with the study's finished trials."""
        ledger = self._memory.ledger
        if ledger is None or ledger.run.box.space != space:
            run = Run(self.evolve, Box(space), self.members, self.budget, self._seed)
            ledger = self._memory.ledger = _Ledger(run)
        ledger.catch_up(study)
        return ledger

    def _rng_for(self, trial: FrozenTrial, name: str) -> np.random.Generator:
        key = (trial.number, zlib.crc32(name.encode()))
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=key))


@dataclass
class _Ledger:
    """Which trial fills which row of a run's open batch.

    A trial fills the row that it claimed. One without a claim (enqueued, stored, from another process,
    or late for its batch) fills a free row with its own values, so no result is lost and nobody waits.
    """

    run: Run
    claims: dict[int, int] = field(default_factory=dict)
    counted: set[int] = field(default_factory=set)
    settled: int = 0
    """All trials before this one are counted."""

    def catch_up(self, study: Study) -> None:
        sign = -1 if study.direction == StudyDirection.MAXIMIZE else 1
        trials = study.get_trials(deepcopy=False)
        for trial in trials[self.settled :]:
            if trial.state.is_finished() and trial.number not in self.counted:
                self._count(trial, sign)
        while self.settled in self.counted:
            self.settled += 1

    def claim(self, trial: FrozenTrial) -> int | None:
        if trial.number not in self.claims and (free := self._free_rows()):
            self.claims[trial.number] = free[0]
        return self.claims.get(trial.number)

    def _free_rows(self) -> list[int]:
        claimed = set(self.claims.values())
        return [row for row in self.run.waiting() if row not in claimed]

    def _count(self, trial: FrozenTrial, sign: int) -> None:
        self.counted.add(trial.number)
        row = self.claims.pop(trial.number, None)
        if row not in (waiting := self.run.waiting()):
            row = (self._free_rows() or waiting)[0]
        space = self.run.box.space
        known = {
            name: value
            for name, value in trial.params.items()
            if trial.distributions[name] == space.get(name)
        }
        self.run.override(row, known)
        complete = trial.state == TrialState.COMPLETE
        self.run.score(row, sign * trial.values[0] if complete else math.inf)
        if len(waiting) == 1:
            self.run.advance()
            self.claims.clear()


@dataclass
class _Memory:
    """What a sampler has worked out about the study that it serves."""

    study_name: str | None = None
    shared_space: IntersectionSearchSpace = field(default_factory=IntersectionSearchSpace)
    informed: set[int] = field(default_factory=set)
    """Trials that began when the space was known."""
    ledger: _Ledger | None = None
