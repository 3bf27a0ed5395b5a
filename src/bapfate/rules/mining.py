"""The miner on its own: from a DataFrame of levels to a DataFrame of rules."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from bapfate.errors import InputError, require
from bapfate.rules.apriori import fewest_hits, search
from bapfate.rules.counting import MISSING, NO_ITEM, ItemIndex, Rules
from bapfate.rules.settings import Length
from bapfate.settings import Share, checked

MOST_VALUES = 100
# Small whole numbers serve as their own codes.
MOST_PLAIN_CODE = 4
# Up to this size, counting every combination of levels at once is quicker than a search.
MOST_CELLS = 50_000


def mine(
    levels: pd.DataFrame,
    target: Hashable,
    min_support: float = 0.001,
    min_confidence: float = 0.9,
    max_length: int | None = None,
) -> pd.DataFrame:
    """Every rule "levels of other columns → a level of `target`" that meets the thresholds, inclusively.

    >>> table = pd.DataFrame({"wind": ["calm", "calm", "fresh"], "bap": ["high", "high", "low"]})
    >>> mine(table, "bap", min_support=0.5)[["antecedent", "consequent", "hits"]].to_numpy().tolist()
    [[(('wind', 'calm'),), 'high', 2]]

    `antecedent` is a tuple of at most `max_length` (column, level) pairs. `matches` rows meet it, and `hits`
    of those have the consequent. A missing value meets no condition, and `lift` compares with the rows that
    have a value for each of the rule's columns. Rows without a target are left out.
    """
    checked("rules.min_support", min_support, Share)
    checked("rules.min_confidence", min_confidence, Share)
    checked("rules.max_length", max_length, Length)
    names = levels.columns.tolist()
    require(len(set(names)) == len(names), "levels: two columns have the same name; rename one.")
    require(target in names, f"levels has no column {target!r}; name the target's column.")
    require(len(names) > 1, f"levels has no column but {target!r}; add the predictors' levels.")
    codes, values = _encode(levels)
    place = names.index(target)
    del names[place]
    classes, outcomes = codes.pop(place), np.asarray(values.pop(place))
    width = max(1, *map(len, values)) + 1
    thresholds = (min_support, min_confidence, max_length)
    rules, base, rows = _find(np.array(codes), classes, max(1, len(outcomes)), width, thresholds)

    pairs = np.empty(len(names) * width, dtype=object)
    for column, name in enumerate(names):
        for code, value in enumerate(values[column].tolist()):
            pairs[column * width + code] = (name, value)
    size = rules.size
    return pd.DataFrame(
        {
            "antecedent": _antecedents(rules.items, size, pairs),
            "consequent": outcomes[rules.level],
            "size": size,
            "matches": rules.matches,
            "hits": rules.hits,
            "support": rules.hits / max(1, rows),  # Equation 1
            "confidence": rules.confidence,
            "lift": rules.lift(base),
        },
        copy=False,
    )


def _find(
    codes: np.ndarray,
    classes: np.ndarray,
    class_count: int,
    width: int,
    thresholds: tuple[float, float, int | None],
) -> tuple[Rules, Rules, int]:
    """The rules, their consequents among the rows that can decide them, and the number of rows."""
    if classes.min(initial=0) == MISSING:
        codes, classes = codes[:, classes != MISSING], classes[classes != MISSING]
    rows = len(classes)
    is_complete = codes.min(initial=0) != MISSING
    if is_complete and class_count * width ** len(codes) <= MOST_CELLS:
        rules = _count_all(codes, classes, class_count, width, *thresholds)
    else:
        index = ItemIndex(codes, classes, class_count, width)
        rules = search(index, *thresholds).rules
        if not is_complete:
            return rules, index.base(rules), rows
    outcome_rows = np.bincount(classes, minlength=class_count)
    return rules, Rules(rules.items, rules.level, np.array(rows), outcome_rows[rules.level]), rows


def _count_all(
    codes: np.ndarray,
    classes: np.ndarray,
    class_count: int,
    width: int,
    min_support: float,
    min_confidence: float,
    max_length: int | None,
) -> Rules:
    """A contingency table whose last cell on each axis is the margin holds every antecedent's counts."""
    columns, cells = len(codes), width ** len(codes)
    cell = classes.astype(np.int32)
    for column in codes:
        cell *= width
        cell += column
    counts = np.bincount(cell, minlength=class_count * cells).astype(float)
    add_margin = np.eye(width)
    add_margin[-1] = 1
    for _ in range(columns):
        # Sums the last axis and moves it to the front, so the axes end as they began, with the class last.
        counts = add_margin @ counts.reshape(-1, width).T
    hits = counts.ravel()
    frequent = np.flatnonzero(hits[:-class_count] >= fewest_hits(min_support, len(classes)))
    antecedent = frequent // class_count
    matches = (counts.reshape(cells, class_count) @ np.ones(class_count))[antecedent]
    strong = np.flatnonzero(hits[frequent] / matches >= min_confidence)

    digits = antecedent[strong, None] // width ** np.arange(columns - 1, -1, -1) % width
    is_item = digits < width - 1
    size = is_item.sum(axis=1)
    order = np.argsort(size, kind="stable")[: np.count_nonzero(size <= (max_length or columns))]
    items = np.where(is_item, digits + width * np.arange(columns), NO_ITEM)[order]
    # As an unsigned number NO_ITEM is the largest, so the padding sorts last.
    items.view(np.uint64).sort(axis=1)
    chosen = strong[order]
    found = frequent[chosen]
    return Rules(
        items[:, :max_length], found % class_count, matches[chosen].astype(int), hits[found].astype(int)
    )


def _encode(levels: pd.DataFrame) -> tuple[list[np.ndarray], list[np.ndarray | pd.Index]]:
    """For each column, its rows' codes and the value that each code stands for."""
    if all(isinstance(dtype, np.dtype) and dtype.kind == "i" for dtype in levels.dtypes.tolist()):
        numbers = levels.to_numpy().T
        if 0 <= numbers.min(initial=0) <= (most := numbers.max(initial=0)) <= MOST_PLAIN_CODE:
            return list(numbers.astype(np.int8)), [np.arange(most + 1)] * len(numbers)
    coded = [_encode_column(name, column) for name, column in levels.items()]
    return [codes for codes, _ in coded], [values for _, values in coded]


def _encode_column(name: Hashable, column: pd.Series) -> tuple[np.ndarray, np.ndarray | pd.Index]:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, dtype.categories
    else:
        codes, values = pd.factorize(column.to_numpy() if isinstance(dtype, np.dtype) else column.array)
    if len(values) > MOST_VALUES:
        raise InputError(
            f"Column {name!r} has {len(values)} different values. Cut it into at most {MOST_VALUES} levels."
        )
    return codes.astype(np.int8, copy=False), values


def _antecedents(items: np.ndarray, size: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """A tuple of pairs for each rule. The rules come shortest first."""
    tuples: list[tuple] = []
    for length, count in enumerate(np.bincount(size).tolist()):
        if count:
            tuples += zip(*pairs[items[len(tuples) : len(tuples) + count, :length].T].tolist(), strict=True)
    return np.fromiter(tuples, dtype=object, count=len(tuples))
