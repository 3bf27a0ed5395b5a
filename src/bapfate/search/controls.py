"""What a metaheuristic has to beat: random search, TPE and CMA-ES, from the same initial population."""

from dataclasses import dataclass

import numpy as np
import optuna

from bapfate.errors import require_whole
from bapfate.search.quiet import quiet_study
from bapfate.search.sampler import PopulationSampler
from bapfate.search.swarm import Moves, Points, Swarm

CMA_STEP = 1 / 6  # of the box's width, as in Optuna's CmaEsSampler


@dataclass(kw_only=True, eq=False)
class RandomControl(PopulationSampler):
    def evolve(self, swarm: Swarm) -> Moves:
        for _ in swarm.generations():
            tried = yield swarm.box.uniform(swarm.rng, self.population)
            swarm.population = swarm.population.replaced(tried, greedy=False)


@dataclass(kw_only=True, eq=False)
class TPEControl(PopulationSampler):
    """Optuna's multivariate TPE, asked for `batch` points at a time. Its population is its latest points."""

    batch: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        require_whole("batch", self.batch, least=1)

    def evolve(self, swarm: Swarm) -> Moves:
        box = swarm.box
        study = quiet_study(
            optuna.samplers.TPESampler(
                n_startup_trials=0, multivariate=True, constant_liar=True, seed=_seed_from(swarm)
            )
        )
        for position, score in zip(swarm.population.positions, swarm.population.scores, strict=True):
            study.add_trial(
                optuna.create_trial(params=box.params(position), distributions=box.space, value=score)
            )
        for _ in swarm.generations():
            trials = [study.ask(box.space) for _ in range(self.batch)]
            tried = yield np.array([box.moved_to(box.lower, trial.params) for trial in trials])
            for trial, score in zip(trials, tried.scores.tolist(), strict=True):
                study.tell(trial, score)
            swarm.population = _latest(swarm.population, tried)


@dataclass(kw_only=True, eq=False)
class CMAESControl(PopulationSampler):
    """CMA-ES with its own choice of generation size, started, and restarted, at the best point so far."""

    def evolve(self, swarm: Swarm) -> Moves:
        from cmaes import CMA

        box, strategy = swarm.box, None
        unit_box = np.tile([0.0, 1.0], (len(box.names), 1))
        for _ in swarm.generations():
            if strategy is None or strategy.should_stop():
                start = np.clip((swarm.destination - box.lower) / box.width, 0, 1)
                strategy = CMA(start, CMA_STEP, bounds=unit_box, seed=_seed_from(swarm))
            asked = np.array([strategy.ask() for _ in range(strategy.population_size)])
            tried = yield box.lower + asked * box.width
            # Halved, so that the library can subtract one failed candidate's score from another's.
            strategy.tell(list(zip(asked, np.nan_to_num(tried.scores) / 2, strict=True)))
            swarm.population = _latest(swarm.population, tried)


def _seed_from(swarm: Swarm) -> int:
    return int(swarm.rng.integers(2**31))


def _latest(population: Points, tried: Points) -> Points:
    both = population.joined(tried)
    return both.take(np.argsort(both.numbers)[-len(population) :])
