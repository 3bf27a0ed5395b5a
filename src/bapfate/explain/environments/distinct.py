"""Distinct types: the tree of the cuts at which the measured concentration really jumps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from bapfate.explain.environments.jumps import Evidence, Record, SmoothModel
from bapfate.explain.environments.tree import Split, candidate_cuts, leaves_of
from bapfate.explain.environments.tree_fit import TreeFit
from bapfate.explain.splines import MOST_FREEDOM

# Chosen on smooth truths and planted doublings of the "choose" records (experiments/driver_trials.py).
SIGNIFICANCE = 0.05
FURTHER_SIGNIFICANCE = 0.01
"""For each jump after the first, since every new type is searched again."""
LOOKS = {"leader": 150, "corner": 1000, "other": 20_000}
"""What a p-value is multiplied by, for the search. Likelier kinds of jump get more of the error rate."""
SECOND_LOOK = 4
"""And by this for the search without the companions, where there is one with them."""
SMALLEST_FACTOR = 1.3
"""A steep but smooth rise leaves a smaller step, however certain."""

FAVOURED = 3
ROWS_FOR_SLOPES = 150
ONSET_WIDTHS = (0.05, 0.15, 0.5)
"""In standard deviations of the predictor: how far past its threshold an effect has doubled the target."""
ONSET_COST = 5.0
"""In chi-square: an onset has a width and a side to choose, which a jump has not."""
LEAST_ONSET_GAIN = 15.0
"""A weaker onset could not pass for a jump anyway."""
CORNER_CUTS = 13
WORTH_SHARPENING = 8.0
CROSSED_FREEDOM = 3
"""Of a curve that multiplies another predictor."""
SMALLEST_SHARE = 0.05
FEWEST_ROWS = 10
MOST_CUTS = 5


class Side(NamedTuple):
    column: str
    cut: float
    above: bool = True


Region = tuple[Side, ...]


@dataclass(frozen=True)
class Jump:
    sides: Region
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
    record = _with_onsets(record, smallest)
    splits: list[Split] = []
    jumps: list[Jump] = []
    waiting = [0]
    while waiting and len(splits) < MOST_CUTS:
        leaf = waiting.pop(0)
        rows = np.flatnonzero(leaves_of(splits, record.values) == leaf)
        significance = FURTHER_SIGNIFICANCE if jumps else SIGNIFICANCE
        jump = surest_jump(record.take(rows), smallest, significance) if len(rows) >= 2 * smallest else None
        if jump and len(splits) + len(jump.sides) <= MOST_CUTS:
            waiting.append(leaf)
            for side in jump.sides:
                splits.append(Split(leaf, side.column, side.cut))
                waiting.append(len(splits))
                leaf = len(splits) if side.above else leaf
            jumps.append(jump)
            fit = TreeFit.of(record, {one.slope_on for one in jumps}, smallest)
            splits = list(fit.polished(splits))
    if not jumps:
        return ()
    simplest = fit.polished(fit.simplest(tuple(splits), fewest=len(jumps[0].sides)))
    return tuple(Boundary(split, _nearest(jumps, split)) for split in simplest)


def placed_again(boundaries: Sequence[Boundary], record: Record) -> tuple[Split, ...]:
    """The same tree, with each cut where these other samples put it."""
    fit = TreeFit.of(record, {one.jump.slope_on for one in boundaries}, FEWEST_ROWS)
    return fit.polished([one.split for one in boundaries], reach=0.5, margin=0)


def _nearest(jumps: Sequence[Jump], split: Split) -> Jump:
    def distance(jump: Jump) -> float:
        return min(
            (abs(side.cut - split.cut) for side in jump.sides if side.column == split.column), default=np.inf
        )

    return min(jumps, key=distance)


def surest_jump(record: Record, smallest: int, significance: float) -> Jump | None:
    """Sought with and without the companions: they take noise away, but also any jump that they share."""
    plain = SmoothModel(record.without_companions())
    offers = list(_offers(plain, smallest, widely=True))
    if record.companions.size:
        offers = [(p_value * SECOND_LOOK, sides, slope_on) for p_value, sides, slope_on in offers]
        offers += _offers(SmoothModel(record), smallest, widely=False)
    for p_value, sides, slope_on in sorted(offers, key=lambda offer: offer[0]):
        if p_value >= significance:
            break
        step = _test(plain, [sides], slope_on).step
        distances = np.abs(record.values[sides[-1].column].to_numpy() - sides[-1].cut)
        nearest = np.argsort(distances)[: 2 * smallest]
        factor = float(np.exp(step / record.level[nearest].mean() ** record.power))
        if max(factor, 1 / factor) >= SMALLEST_FACTOR:
            return Jump(sides, slope_on, factor, abs(step) / float(record.response.std()), p_value)
    return None


def _with_onsets(record: Record, smallest: int) -> Record:
    """With a smooth term for each leader whose effect sets in at a threshold, as heating does.

    That is a bend and no jump, yet on the logarithmic scale it is too steep for a spline to follow.
    """
    model, leaders = SmoothModel(record.without_companions()), record.values.columns[:FAVOURED]
    for name in leaders:
        x = model.line(name)
        if not len(cuts := candidate_cuts(x[:, 0], smallest)):
            continue
        beyond = np.column_stack([np.maximum(x - cuts, 0), np.maximum(cuts - x, 0)])
        onsets = np.column_stack([np.log1p(beyond / width) for width in ONSET_WIDTHS])
        onset = model.test(onsets, [name], model.curve(name))
        # A large jump that is cut a few rows off fits worse than an onset does, so its cut must be exact.
        _, jump = _sharpest(model, _beyond(record, name, smallest), None, smallest)
        if onset.gain > max(jump.gain + ONSET_COST, LEAST_ONSET_GAIN):
            term = onsets[:, [onset.candidate]]
            # The other leaders may act on the added part alone, which is this share of the whole.
            crossed = (-np.expm1(-term) * model.line(other) for other in leaders if other != name)
            record = replace(record, usual=np.column_stack([record.usual, term, *crossed]))
    return record


def _offers(model: SmoothModel, smallest: int, *, widely: bool) -> Iterator[tuple[float, Region, str | None]]:
    """The best jump of each kind, with its p-value after the search is paid for."""
    values = model.record.values
    leaders = list(values.columns[:FAVOURED])
    searches: list[tuple[str, list[Region], str | None]] = []
    for name in values if widely else leaders:
        beyond = _beyond(model.record, name, smallest)
        searches.append(("leader" if name in leaders else "other", beyond, None))
        if widely and len(values) >= ROWS_FOR_SLOPES:
            searches += [("other", beyond[::2], other) for other in leaders if other != name]
    for kind, second in zip(("corner", "other"), leaders[1:], strict=False):
        searches.append((kind, _corners(model, leaders[0], second, smallest), None))
    for kind, regions, slope_on in searches:
        if regions:
            sides, found = _sharpest(model, regions, slope_on, smallest)
            yield found.p_value * LOOKS[kind], _needed(model, sides), slope_on


def _needed(model: SmoothModel, sides: Region) -> Region:
    """A jump along the whole of a corner's second edge shows in the corner too, but needs only that cut."""
    if len(sides) == 1:
        return sides
    whole_edge = (Side(sides[0].column, -np.inf), sides[1])
    return sides[1:] if _test(model, [sides, whole_edge], None).candidate else sides


def _sharpest(
    model: SmoothModel, regions: list[Region], slope_on: str | None, smallest: int
) -> tuple[Region, Evidence]:
    """The best of the regions, with its cuts moved off the search's grid."""
    found = _test(model, regions, slope_on)
    for place in range(len(regions[0]) if found.gain > WORTH_SHARPENING else 0):
        regions = _around(regions[found.candidate], place, model.record, smallest)
        found = _test(model, regions, slope_on)
    return regions[found.candidate], found


def _beyond(record: Record, name: str, smallest: int) -> list[Region]:
    return [(Side(name, cut),) for cut in candidate_cuts(record.values[name].to_numpy(), smallest)]


def _corners(model: SmoothModel, first: str, second: str, smallest: int) -> list[Region]:
    values, shares = model.record.values, np.linspace(0.2, 0.8, CORNER_CUTS)
    sides = (
        [
            Side(name, cut, above)
            for cut in np.unique(values[name].quantile(shares))
            for above in (False, True)
        ]
        for name in (first, second)
    )
    corners: list[Region] = list(product(*sides))
    inside = _indicators(model.record, corners).sum(axis=0)
    beside = _indicators(model.record, [corner[:1] for corner in corners]).sum(axis=0) - inside
    large = (inside >= 2 * smallest) & (beside >= smallest) & (len(values) - inside - beside >= smallest)
    return [corner for corner, kept in zip(corners, large, strict=True) if kept]


def _around(sides: Region, place: int, record: Record, smallest: int) -> list[Region]:
    """With one cut at each value between its neighbours on the search's grid."""
    x = np.sort(record.values[sides[place].column].to_numpy())
    at, reach = np.searchsorted(x, sides[place].cut, side="right") - 1, max(len(x) // 30, 1)
    near = x[max(at - reach, smallest - 1) : at + reach + 1]
    cuts = np.union1d(near[near < x[-smallest]], x[at])
    return [(*sides[:place], sides[place]._replace(cut=cut), *sides[place + 1 :]) for cut in cuts]


def _test(model: SmoothModel, regions: Sequence[Region], slope_on: str | None) -> Evidence:
    """Against the smooth rival of that kind of jump: a free curve, a smooth interaction, or a product."""
    candidates, columns = _indicators(model.record, regions), [side.column for side in regions[0]]
    curve = model.curve(columns[0])
    if slope_on is not None:
        slope, stiff = model.line(slope_on), curve[:, :CROSSED_FREEDOM]
        return model.test(candidates * slope, (), np.column_stack([slope, stiff * slope, stiff]))
    if len(columns) == 1:
        return model.test(candidates, columns, curve)
    parts = (
        curve,
        model.curve(columns[1])[:, :CROSSED_FREEDOM],
        curve[:, :CROSSED_FREEDOM] * model.line(columns[1]),
    )
    in_turn = [part[:, place : place + 1] for place in range(MOST_FREEDOM) for part in parts]
    return model.test(candidates, columns, np.column_stack(in_turn))


def _indicators(record: Record, regions: Sequence[Region]) -> np.ndarray:
    """Rows × regions. All regions are bounded by the same columns, in the same order."""
    inside = np.ones((len(record.level), len(regions)), dtype=bool)
    for sides in zip(*regions, strict=True):
        _, cuts, above = zip(*sides, strict=True)
        inside &= (record.values[sides[0].column].to_numpy()[:, None] > cuts) == above
    return inside.astype(float)
