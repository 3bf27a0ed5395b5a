"""What tuning settles on, and fitting it to any rows."""

from dataclasses import dataclass

import numpy as np
import xgboost as xgb

from bapfate.model.additive import AdditiveFitter, Smoothing
from bapfate.model.ensemble import Ensemble, Trainer
from bapfate.model.spaces import Params, Space
from bapfate.model.threads import in_threads
from bapfate.model.training import Training

SMALL_TABLE_ROWS = 2000
LONG_TABLE_ROWS = 100_000
LONG_TABLE_DEPTH = 5


@dataclass(frozen=True)
class Recipe:
    space: Space
    members: tuple[Params, ...]
    """Best first."""
    smoothing: Smoothing | None
    weight: float = 1.0
    """Of the boosters' correction to the additive part. At 0 none is fitted."""

    def fit(self, training: Training, *, seed: int, workers: int) -> Ensemble:
        additive = AdditiveFitter(training).fit(self.smoothing) if self.smoothing else None
        boosters: list[xgb.Booster] = []
        if self.weight:
            trainer = Trainer(training, self.space, additive)
            members, rounds = self._sized(len(training.observed))

            def train(number: int) -> xgb.Booster:
                return trainer.booster(members[number], rounds=rounds, seed=seed + number)

            boosters = in_threads(train, range(len(members)), workers)
        return Ensemble(tuple(boosters), additive, training.scale if additive else 1.0, self.weight)

    def _sized(self, rows: int) -> tuple[tuple[Params, ...], int]:
        """A long table has less noise to average away and more to learn: fewer members, more rounds."""
        space, best = self.space, self.members[0]
        if not space.shortcuts:
            return self.members, space.rounds
        growth = np.clip(np.sqrt(rows / SMALL_TABLE_ROWS), 1, 4)
        members = self.members[: round(space.members / growth)]
        if rows > LONG_TABLE_ROWS:
            # Every row is to be explained, at a cost that grows with the number of leaves.
            members = ({**best, "max_depth": min(best["max_depth"], LONG_TABLE_DEPTH)},)
        return members, round(space.rounds * growth)
