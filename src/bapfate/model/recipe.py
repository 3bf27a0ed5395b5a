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
LONG_TABLE_ROWS = 10_000
LONG_TABLE_TREES = {"max_depth": 5, "colsample_bynode": 0.14, "learning_rate": 0.08}
"""The search's short boosters favour greedy trees. On four hourly records, these gave 3% less error."""
# Every row is to be explained, at a cost that doubles or triples with each level of the trees. On
# Beijing's 420,768 hours, these bounds halve the time, and raise the held-out MSE of PM2.5 by 6%.
MOST_BOOSTED_ROWS = 100_000
LONGEST_TABLE_DEPTH = 4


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
            boosted = training.thinned(MOST_BOOSTED_ROWS) if self.space.shortcuts else training
            trainer = Trainer(boosted, self.space, additive)
            members, rounds = self.sized(len(training.observed))

            def train(number: int) -> xgb.Booster:
                return trainer.booster(members[number], rounds=rounds, seed=seed + number)

            boosters = in_threads(train, range(len(members)), workers)
        return Ensemble(tuple(boosters), additive, training.scale if additive else 1.0, self.weight)

    def sized(self, rows: int) -> tuple[tuple[Params, ...], int]:
        """A long table has less noise to average away and more to learn: fewer members, more rounds."""
        space = self.space
        if not space.shortcuts:
            return self.members, space.rounds
        growth = np.clip(np.sqrt(rows / SMALL_TABLE_ROWS), 1, 4)
        members = self.members[: round(space.members / growth)]
        if rows > MOST_BOOSTED_ROWS:
            members = ({**members[0], "max_depth": min(members[0]["max_depth"], LONGEST_TABLE_DEPTH)},)
        elif rows > LONG_TABLE_ROWS:
            members = tuple({**one, **LONG_TABLE_TREES} for one in members)
        return members, round(space.rounds * growth)
