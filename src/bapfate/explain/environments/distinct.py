"""Distinct types: the tree of the cuts at which the measured concentration really jumps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from bapfate.explain.departures import residuals
from bapfate.explain.environments.jumps import LEADERS, Evidence, Record, SmoothModel
from bapfate.explain.environments.tree import Split, candidate_cuts, leaves_of, rounded_cut
from bapfate.explain.splines import evened

# Chosen on smooth truths and planted doublings of the "choose" records (experiments/driver_trials.py).
SIGNIFICANCE = 0.05
LOOKS = {"leader": 250, "corner": 1500, "other": 20_000}
"""What a p-value is multiplied by, for the search. Likelier kinds of jump get more of the error rate."""
SMALLEST_FACTOR = 1.3
"""A steep but smooth rise leaves a smaller step, however certain."""

FAVOURED = 3
ROWS_FOR_SLOPES = 150
CORNER_CUTS = 13
SMALLEST_SHARE = 0.05
FEWEST_ROWS = 10
MOST_CUTS = 5


class Side(NamedTuple):
    column: str
    cut: float
    above: bool = True


@dataclass(frozen=True)
class Jump:
    sides: tuple[Side, ...]
    """Where it applies: beyond one cut, or in the corner between two, such as "cold and calm"."""
    slope_on: str | None
    """The predictor whose effect changes there; None for a jump in level."""
    factor: float
    """Just inside over just outside; for a slope, at one standard deviation of that predictor."""
    size: float
    """In standard deviations of the response."""
    p_value: float


@dataclass(frozen=True)
class Boundary:
    split: Split
    jump: Jump


def sharp_boundaries(record: Record) -> tuple[Boundary, ...]:
    """Cut at the surest jump, then look on each side, while any is confirmed. Empty if none is."""
    smallest = max(int(SMALLEST_SHARE * len(record.level)), FEWEST_ROWS)
    found: list[Boundary] = []
    waiting = [0]
    while waiting and len(found) < MOST_CUTS:
        leaf = waiting.pop(0)
        rows = np.flatnonzero(leaves_of([one.split for one in found], record.values) == leaf)
        jump = surest_jump(record.take(rows), smallest) if len(rows) >= 2 * smallest else None
        if jump and len(found) + len(jump.sides) <= MOST_CUTS:
            waiting.append(leaf)
            for side in jump.sides:
                found.append(Boundary(Split(leaf, side.column, side.cut), jump))
                waiting.append(len(found))
                leaf = len(found) if side.above else leaf
    # A cut may show only below another, yet belong above it: the same cuts may do with fewer types.
    tidy = _best_tree(record, np.arange(len(record.level)), found, len(found), smallest)[1]
    same = {one.split.column for one in tidy} == {one.split.column for one in found}
    return tidy if same else tuple(found)


def surest_jump(record: Record, smallest: int) -> Jump | None:
    """Sought with and without the companions: they take noise away, but also any jump that they share."""
    plain = SmoothModel(record.without_companions())
    models = [plain, SmoothModel(record)] if record.companions.size else [plain]
    offers = [offer for model in models for offer in _offers(model, smallest, widely=model is plain)]
    for p_value, model, sides, slope_on in sorted(offers, key=lambda offer: offer[0]):
        if p_value >= SIGNIFICANCE:
            break
        for place in range(len(sides)):
            sides = _sharpened(model, sides, place, slope_on, smallest)
        step = _test(plain, [sides], slope_on).step
        nearest = np.argsort(np.abs(record.values[sides[-1].column].to_numpy() - sides[-1].cut))[
            : 2 * smallest
        ]
        factor = float(np.exp(step / record.level[nearest].mean() ** record.power))
        if max(factor, 1 / factor) >= SMALLEST_FACTOR:
            return Jump(sides, slope_on, factor, abs(step) / float(record.response.std()), p_value)
    return None


def placed_again(boundaries: Sequence[Boundary], record: Record) -> tuple[Split, ...]:
    """The same tree, with each cut where these other samples put it."""
    splits: list[Split] = []
    for boundary in boundaries:
        split, jump = boundary.split, boundary.jump
        own = record.take(np.flatnonzero(leaves_of(splits, record.values) == split.leaf))
        cuts = candidate_cuts(own.values[split.column].to_numpy(), FEWEST_ROWS)
        others = [side for side in jump.sides if side.column != split.column]
        above = next(side.above for side in jump.sides if side.column == split.column)
        if len(cuts):
            regions = [(*others, Side(split.column, cut, above)) for cut in cuts]
            split = replace(split, cut=cuts[_test(SmoothModel(own), regions, jump.slope_on).candidate])
        splits.append(split)
    return tuple(splits)


def _offers(
    model: SmoothModel, smallest: int, *, widely: bool
) -> Iterator[tuple[float, SmoothModel, tuple[Side, ...], str | None]]:
    """The best jump of each kind, with its p-value after the search is paid for."""
    values = model.record.values
    leaders = list(values.columns[:FAVOURED])
    searches: list[tuple[str, list[tuple[Side, ...]], str | None]] = []
    for name in values if widely else leaders:
        beyond = [(Side(name, cut),) for cut in candidate_cuts(values[name].to_numpy(), smallest)]
        searches.append(("leader" if name in leaders else "other", beyond, None))
        if widely and len(values) >= ROWS_FOR_SLOPES:
            searches += [("other", beyond[::2], other) for other in leaders if other != name]
    for first, second in zip(leaders[:1] * 2, leaders[1:], strict=False):
        searches.append(
            ("corner" if second == leaders[1] else "other", _corners(model, first, second, smallest), None)
        )
    for kind, regions, slope_on in searches:
        if regions:
            found = _test(model, regions, slope_on)
            yield found.p_value * LOOKS[kind], model, regions[found.candidate], slope_on


def _corners(model: SmoothModel, first: str, second: str, smallest: int) -> list[tuple[Side, ...]]:
    values, shares = model.record.values, np.linspace(0.2, 0.8, CORNER_CUTS)
    sides = (
        [
            Side(name, cut, above)
            for cut in np.unique(values[name].quantile(shares))
            for above in (False, True)
        ]
        for name in (first, second)
    )
    corners: list[tuple[Side, ...]] = list(product(*sides))
    inside = _indicators(model.record, corners).sum(axis=0)
    beside = _indicators(model.record, [corner[:1] for corner in corners]).sum(axis=0) - inside
    large = (inside >= 2 * smallest) & (beside >= smallest) & (len(values) - inside - beside >= smallest)
    return [corner for corner, kept in zip(corners, large, strict=True) if kept]


def _test(model: SmoothModel, regions: Sequence[tuple[Side, ...]], slope_on: str | None) -> Evidence:
    """Against the smooth rival of that kind of jump: a free curve, a smooth interaction, or a product."""
    candidates, columns = _indicators(model.record, regions), [side.column for side in regions[0]]
    if len(columns) > 1:
        first, second = (model.curve(name) for name in columns)
        crossed = first[:, :3, None] * second[:, None, :1]
        return model.test(candidates, None, np.column_stack([crossed.reshape(len(first), -1), first, second]))
    curve = model.curve(columns[0])
    if slope_on is None:
        return model.test(candidates, columns[0], curve)
    slope = model.line(slope_on)
    both = np.dstack([curve, curve * slope]).reshape(len(curve), -1)
    return model.test(candidates * slope, columns[0], both)


def _indicators(record: Record, regions: Sequence[tuple[Side, ...]]) -> np.ndarray:
    """Rows × regions. All regions are bounded by the same columns, in the same order."""
    inside = np.ones((len(record.level), len(regions)), dtype=bool)
    for sides in zip(*regions, strict=True):
        _, cuts, above = zip(*sides, strict=True)
        inside &= (record.values[sides[0].column].to_numpy()[:, None] > cuts) == above
    return inside.astype(float)


def _sharpened(
    model: SmoothModel, sides: tuple[Side, ...], place: int, slope_on: str | None, smallest: int
) -> tuple[Side, ...]:
    """With one cut moved from the search's coarse grid to the best place near it."""
    x = model.record.values[sides[place].column].to_numpy()
    ordered, reach = np.sort(x), max(len(x) // 20, 1)
    at = np.searchsorted(ordered, sides[place].cut, side="right") - 1
    near = ordered[max(at - reach, smallest - 1) : min(at + reach, len(x) - smallest)]
    cuts = np.unique(np.append(near[near < ordered[-smallest]], ordered[at]))
    regions = [(*sides[:place], sides[place]._replace(cut=cut), *sides[place + 1 :]) for cut in cuts]
    cut = rounded_cut(x, cuts[_test(model, regions, slope_on).candidate])
    return (*sides[:place], sides[place]._replace(cut=cut), *sides[place + 1 :])


def _best_tree(
    record: Record, rows: np.ndarray, pool: Sequence[Boundary], cuts: int, smallest: int
) -> tuple[float, tuple[Boundary, ...]]:
    """The tree of at most so many of these cuts with the least BIC, and that BIC."""
    trees: list[tuple[float, tuple[Boundary, ...]]] = [(_leaf_cost(record, rows), ())]
    for root in pool if cuts else ():
        above = record.values[root.split.column].to_numpy()[rows] > root.split.cut
        if smallest <= above.sum() <= len(rows) - smallest:
            cost, joined = 0.0, [replace(root, split=replace(root.split, leaf=0))]
            for leaf, side in enumerate((~above, above)):
                own_cost, subtree = _best_tree(record, rows[side], pool, cuts - len(joined), smallest)
                numbers = [leaf, *range(len(joined) + 1, len(joined) + 1 + len(subtree))]
                joined += [
                    replace(one, split=replace(one.split, leaf=numbers[one.split.leaf])) for one in subtree
                ]
                cost += own_cost
            trees.append((cost, tuple(joined)))
    return min(trees, key=lambda tree: tree[0])


def _leaf_cost(record: Record, rows: np.ndarray) -> float:
    """BIC of a straight-line fit with its own variance, counting the cut as a parameter too."""
    lines = [evened(record.values[name].to_numpy())[rows] for name in record.values.columns[:LEADERS]]
    misses = residuals(record.response[rows], np.column_stack([np.ones(len(rows)), *lines]))
    return len(rows) * np.log(np.mean(misses**2) + 1e-12) + (len(lines) + 3) * np.log(len(record.level))
