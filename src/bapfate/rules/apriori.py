"""The paper's improved Apriori (section 2.3.1): frequent antecedents grow, and only the target follows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bapfate.errors import InputError
from bapfate.rules.counting import NO_ITEM, ItemIndex, Rules

MOST_RULES = 5_000_000
# Each of these is about a minute's work.
MOST_ANTECEDENTS = 200_000_000
MOST_WORDS = 30_000_000_000


@dataclass(frozen=True, eq=False)
class Mined:
    rules: Rules
    """Shortest first."""
    frequent: int
    """How many rules had the support, whatever their confidence."""


def search(index: ItemIndex, min_support: float, min_confidence: float, max_length: int | None) -> Mined:
    fewest = fewest_hits(min_support, index.rows)
    items = _frequent_items(index, fewest)
    columns = len(np.unique(items // index.width))
    longest = max(1, min(max_length or columns, columns))
    if (countable := _longest_countable(items, longest, index, fewest, MOST_ANTECEDENTS)) < longest:
        raise InputError(
            f"Rules of up to {longest} conditions on {columns} predictors are too many to count. "
            f"Set rules.max_length to {countable} or less, or use fewer predictors."
        )

    found = [(np.empty((0, longest), dtype=np.int32), *np.empty((3, 0), dtype=np.int64))]
    sizes = [0]
    frequent = total = 0
    root = np.full((1, longest), NO_ITEM, dtype=np.int32)
    for size, parents, parent, item, counts in _grow(index, items, fewest, root, index.bits[NO_ITEM:], 0):
        matches = counts @ np.ones(index.class_count, dtype=counts.dtype)
        rule, level = np.divmod(np.flatnonzero(counts >= fewest), index.class_count)
        frequent += len(rule)
        hits, matches = counts[rule, level].astype(np.int64), matches[rule].astype(np.int64)
        strong = np.flatnonzero(hits / matches >= min_confidence)
        rule = rule[strong]
        antecedents = parents.take(parent[rule], axis=0)
        antecedents[:, size - 1] = item[rule]
        found.append((antecedents, level[strong], matches[strong], hits[strong]))
        sizes.append(size)
        total += len(strong)
        if total > MOST_RULES:
            raise InputError(
                f"More than {MOST_RULES:,} rules meet the thresholds. "
                "Lower rules.max_length, or raise rules.min_support or rules.min_confidence."
            )
    shortest_first = [found[part] for part in sorted(range(len(found)), key=sizes.__getitem__)]
    return Mined(Rules(*map(np.concatenate, zip(*shortest_first, strict=True))), frequent)


def _grow(
    index: ItemIndex, items: np.ndarray, fewest: int, parents: np.ndarray, bits: np.ndarray, size: int
) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
    """Add an item of a later column to each parent; yield batches of (size, parents, parent, item, counts).

    A batch is followed to its longest descendants before the next is begun, which bounds the memory.
    """
    last_column = parents[:, size - 1, None] // index.width
    all_parent, all_item = np.divmod(np.flatnonzero(last_column < items // index.width), max(1, len(items)))
    all_item = items[all_item]
    is_last = size + 1 == parents.shape[1]
    all_counts = []
    for batch in index.batches(len(all_parent)):
        parent, item = all_parent[batch], all_item[batch]
        grown_bits = bits.take(parent, axis=0)
        grown_bits &= index.bits.take(item, axis=0)
        all_counts.append(index.tally(grown_bits))
        if not is_last:
            frequent = np.flatnonzero((all_counts[-1] >= fewest).any(axis=1))
            grown = parents.take(parent[frequent], axis=0)
            grown[:, size] = item[frequent]
            yield from _grow(index, items, fewest, grown, grown_bits.take(frequent, axis=0), size + 1)
    if all_counts:
        yield size + 1, parents, all_parent, all_item, np.concatenate(all_counts)


def fewest_hits(min_support: float, rows: int) -> int:
    """The least count whose share reaches the support; 0.07 * 100 is a hair above 7 in floating point."""
    fewest = math.ceil(min_support * rows)
    return max(1, fewest - 1 if fewest and (fewest - 1) / rows >= min_support else fewest)


def affordable_length(
    index: ItemIndex, min_support: float, min_confidence: float, max_length: int | None
) -> int | None:
    """`max_length`, or less where a wide table would give too many rules."""
    fewest = fewest_hits(min_support, index.rows)
    # Below a confidence of a half, one antecedent can give a rule for every level.
    most = MOST_ANTECEDENTS if min_confidence > 0.5 else MOST_RULES // index.class_count
    wanted = min(max_length or len(index.codes), len(index.codes))
    longest = _longest_countable(_frequent_items(index, fewest), wanted, index, fewest, most)
    return max_length if longest == wanted else longest


def _frequent_items(index: ItemIndex, fewest: int) -> np.ndarray:
    frequent = index.tally(index.bits[:NO_ITEM]).max(axis=1) >= fewest
    frequent[index.width - 1 :: index.width] = False
    return np.flatnonzero(frequent)


def _longest_countable(items: np.ndarray, longest: int, index: ItemIndex, fewest: int, most: int) -> int:
    """Bound the antecedents to count, before counting any."""
    per_column = [count for count in np.bincount(items // index.width).tolist() if count]
    combinations = [1] + [0] * longest
    for levels in per_column:
        for size in range(longest, 0, -1):
            combinations[size] += levels * combinations[size - 1]
    # Antecedents on the same columns share no row, so only so many of them can be frequent and grow.
    per_column_set = index.rows // fewest * max(per_column, default=0)
    total = 0
    for size in range(1, longest + 1):
        total += min(combinations[size], math.comb(len(per_column), size) * per_column_set)
        if total > min(most, MOST_WORDS // max(1, index.words)):
            return max(1, size - 1)
    return longest
