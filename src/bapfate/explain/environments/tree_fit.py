"""How well a whole tree of jumps fits, beside the smooth model: to place its cuts and to simplify it.

Jumps are found one at a time, and each search is misled a little by the jumps that are still to be found.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import orth

from bapfate.explain.departures import residuals
from bapfate.explain.environments.jumps import Record, SmoothModel
from bapfate.explain.environments.tree import Split, leaves_of, rounded_cut

Tree = tuple[Split, ...]

MARGIN = 10.0
"""In BIC. The test of a jump knows more of the errors, so its cut is moved only for a clear gain."""
TRIED_CUTS = 21
MOST_REARRANGED = 3
"""Every tree of up to so many of the cuts is tried."""


@dataclass(frozen=True, eq=False)
class TreeFit:
    columns: dict[str, np.ndarray]
    basis: np.ndarray
    """Orthonormal columns of the smooth model."""
    left: np.ndarray
    """What that leaves of the response."""
    own: np.ndarray
    """The terms that each leaf has its own coefficient for."""
    smallest: int

    @classmethod
    def of(cls, record: Record, slopes: Collection[str | None], smallest: int) -> Self:
        model = SmoothModel(record.without_companions())
        lines = (model.line(name) for name in record.values if name in slopes)
        basis = orth(model.terms(), rcond=1e-6)
        return cls(
            {str(name): values.to_numpy() for name, values in record.values.items()},
            basis,
            record.response - basis @ (basis.T @ record.response),
            np.column_stack([np.ones(len(basis)), *lines]),
            smallest,
        )

    def cost(self, tree: Tree) -> float:
        """BIC, counting each cut as a parameter too. Infinite if a leaf is too small."""
        leaves, count = leaves_of(tree, self.columns), len(self.left)
        if np.bincount(leaves, minlength=len(tree) + 1).min() < self.smallest:
            return np.inf
        jumps = np.column_stack([self.own * (leaves == leaf)[:, None] for leaf in range(1, len(tree) + 1)])
        misses = residuals(self.left, jumps - self.basis @ (self.basis.T @ jumps))
        return count * np.log(np.mean(misses**2) + 1e-12) + (jumps.shape[1] + len(tree)) * np.log(count)

    def polished(self, splits: Sequence[Split], reach: float = 0.25, margin: float = MARGIN) -> Tree:
        """Each cut in turn moved to its best place, by at most the share `reach` of its leaf's rows."""
        tree = tuple(splits)
        for place, split in enumerate(tree):
            x = np.sort(self.columns[split.column][leaves_of(tree[:place], self.columns) == split.leaf])
            rows = reach * len(x)
            while len(x) and rows >= 1:
                at = np.searchsorted(x, tree[place].cut, side="right") - 1
                near = np.clip(at + np.linspace(-rows, rows, TRIED_CUTS).round().astype(int), 0, len(x) - 1)
                tree = self._best(tree, (_with_cut(tree, place, cut) for cut in np.unique(x[near])), margin)
                rows /= TRIED_CUTS // 2
            if len(x):
                tree = _with_cut(tree, place, rounded_cut(x, tree[place].cut))
        return tree

    def simplest(self, tree: Tree, *, fewest: int) -> Tree:
        """A cut may show only below another, yet belong above it: the same cuts may do with fewer types."""
        return self._best(tree, (other for other in self._trees((), tree) if len(other) >= fewest), 0)

    def _best(self, tree: Tree, others: Iterable[Tree], margin: float) -> Tree:
        return min([tree, *others], key=lambda one: self.cost(one) + margin * (one is not tree))

    def _trees(self, start: Tree, pool: Tree) -> Iterator[Tree]:
        if len(start) == min(len(pool), MOST_REARRANGED):
            return
        for split in pool:
            for leaf in range(len(start) + 1):
                tree = (*start, replace(split, leaf=leaf))
                if np.bincount(leaves_of(tree, self.columns), minlength=len(tree) + 1).min() >= self.smallest:
                    yield tree
                    yield from self._trees(tree, pool)


def _with_cut(tree: Tree, place: int, cut: float) -> Tree:
    return (*tree[:place], replace(tree[place], cut=float(cut)), *tree[place + 1 :])
