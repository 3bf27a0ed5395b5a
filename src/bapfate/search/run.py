"""One run of an algorithm, a batch at a time."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bapfate.search.box import Box, Params
from bapfate.search.swarm import NOT_EVALUATED, Moves, Points, Swarm


class Run:
    """`batch` holds the positions that wait for scores: `score` its rows, then `advance`."""

    def __init__(self, evolve: Callable[[Swarm], Moves], box: Box, size: int, budget: int, seed: int) -> None:
        self.box = box
        self._evolve = evolve
        self._allowance = budget - size if budget > size else size
        self._rng = np.random.default_rng(seed)
        self._evaluated = 0
        self._swarm: Swarm | None = None
        # The stream's first draws, so that algorithms with one seed start from the same points.
        self._open(box.uniform(self._rng, size))

    @property
    def generation(self) -> int:
        return self._swarm.generation if self._swarm else 0

    @property
    def population(self) -> np.ndarray:
        """The present members, as places in the order of evaluation."""
        numbers = (self._swarm.population if self._swarm else self.batch).numbers
        return numbers[numbers != NOT_EVALUATED]

    def waiting(self) -> list[int]:
        return np.flatnonzero(self.batch.numbers == NOT_EVALUATED).tolist()

    def propose(self, row: int) -> Params:
        return self.box.params(self.batch.positions[row])

    def override(self, row: int, params: Params) -> None:
        """Move a row to values that were fixed from outside."""
        self.batch.positions[row] = self.box.moved_to(self.batch.positions[row], params)

    def score(self, row: int, score: float) -> None:
        self.batch.scores[row] = np.inf if np.isnan(score) else score
        self.batch.numbers[row] = self._evaluated
        self._evaluated += 1

    def advance(self) -> None:
        """Hand the batch to the algorithm and open its next one. Rows without a score replace nobody."""
        if self._swarm is None:
            best = self.batch.ranked().take([0])
            self._swarm = Swarm(self.box, self._rng, self.batch, best, self._allowance)
            self._moves = self._evolve(self._swarm)
            self._open(next(self._moves))
        else:
            self._swarm.record(self.batch)
            self._open(self._moves.send(self.batch))

    def spare(self, rng: np.random.Generator) -> Params:
        """One more move from the present population, which leaves the run as it is."""
        if self._swarm is None:
            return self.box.params(self.box.uniform(rng, 1)[0])
        positions = next(self._evolve(replace(self._swarm, rng=rng)))
        return self.box.params(self.box.clip(rng.choice(positions)))

    def _open(self, positions: np.ndarray) -> None:
        count = len(positions)
        self.batch = Points(self.box.clip(positions), np.full(count, np.inf), np.full(count, NOT_EVALUATED))
