"""The target, and the columns that may fairly explain it."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from bapfate.data.names import find_name, plain, shortlist, split_unit
from bapfate.data.quantities import candidates
from bapfate.data.samples import Column, Measurements
from bapfate.data.settings import DataSettings, listed
from bapfate.data.vocabulary import CONCENTRATION, FAMILIES, PAHS
from bapfate.errors import require

COPY_CORRELATION = 0.999
DERIVED_RANK_CORRELATION = 0.98
"""A replicate, or the mass on the filter, differs from the target only by a few per cent of scatter."""
COMPARED_ROWS = 2_000
_LISTED = re.compile(r"(pollutant|param(eter)?|compo(nent|und)|substance|species|code|cas)\d+|[a-z]?\d{4,}")


def find_column(key: str, wanted: str, columns: Mapping[str, Column], place: str) -> str:
    found = candidates(wanted, columns)
    return found[0] if len(found) == 1 else find_name(key, wanted, columns, place)


def find_target(wanted: str | None, columns: Mapping[str, Column], place: str) -> str:
    if wanted is not None:
        return find_column("data.target", str(wanted), columns, place)
    found = candidates(None, columns)
    require(found, f"{place}: found no B[a]P column. Set data.target to one of {shortlist(columns, 20)}.")
    require(len(found) == 1, f"{place}: B[a]P could be {shortlist(found)}. Choose one with data.target.")
    return found[0]


def choose_predictors(
    data: Measurements, target: str, settings: DataSettings, place: str
) -> tuple[list[str], dict[str, str]]:
    """The predictors, and the reason for leaving out each other column."""
    others = {name: column for name, column in data.columns.items() if name != target}
    words = listed(settings.predictors)
    kinds = {"weather": "weather", "pollutants": "pollutant"}
    groups = {kinds[word] for word in words if word in kinds and word not in data.columns}
    named = [
        find_column("data.predictors", word, data.columns, place)
        for word in words
        if kinds.get(word) not in groups
    ]
    require(target not in named, f"data.predictors: {target} is the target, and cannot explain itself.")
    excluded = {name for word in listed(settings.exclude) for name in candidates(word, others)}
    reasons = {}
    for name, column in others.items():
        if name in excluded:
            reasons[name] = "excluded"
        elif name in named:
            require(
                data.values[name].notna().any(), f"data.predictors: {name} has no values where {target} has."
            )
        elif words and column.kind not in groups:
            reasons[name] = "not in data.predictors"
        elif reason := _objection(data, data.columns[target], column):
            reasons[name] = reason
    return [name for name in dict.fromkeys([*named, *others]) if name not in reasons], reasons


def _objection(data: Measurements, target: Column, column: Column) -> str | None:
    values = data.values[column.name].to_numpy()
    if not np.fmin.reduce(values) < np.fmax.reduce(values):
        return "empty" if np.isnan(values).all() else "constant"
    if _is_copy(data, target, column):
        return "a copy of the target"
    if target.quantity in PAHS and column.quantity in PAHS:
        return "another PAH"
    if target.quantity in PAHS and _is_unknown_code(column):
        return "an unknown code, which may be a PAH"
    return None


def _is_unknown_code(column: Column) -> bool:
    """A number from a network's list, or an abbreviation in the units of PAHs, such as "DBalP" or "5MC"."""
    word = plain(split_unit(column.name)[0])
    if column.quantity is not None or column.kind == "weather":
        return False
    if column.unit in ("ng/m³", "pg/m³") and len(re.sub(r"\d", "", word)) <= 5:
        return True
    return bool(_LISTED.fullmatch(word) or (column.unit in CONCENTRATION and re.fullmatch(r".?\d+", word)))


def _is_copy(data: Measurements, target: Column, column: Column) -> bool:
    """The target again: under a like name, in other units, or transformed."""
    if column.quantity is not None and column.quantity == target.quantity and column.quantity not in FAMILIES:
        return column.kind == "pollutant"
    words = [plain(word) for word in re.split(r"[\s_\-(),/]+", column.name)]
    if column.quantity is None and {plain(split_unit(target.name)[0]), target.quantity} & set(words):
        return True
    some = slice(None, None, len(data) // COMPARED_ROWS + 1)
    ours, theirs = (data.values[name].to_numpy()[some] for name in (target.name, column.name))
    usable = ~np.isnan(ours + theirs)
    if target.name in data.censored:
        usable &= ~data.censored[target.name].to_numpy()[some]
    ours, theirs = ours[usable], theirs[usable]
    if len(ours) < 10 or not np.ptp(ours) or not np.ptp(theirs):
        return False
    if column.quantity is not None:
        return bool(np.allclose(ours, theirs, rtol=1e-9, atol=0))
    if _is_graded(ours, theirs):
        return True
    pair = pd.DataFrame({"ours": ours, "theirs": theirs})
    linear, ranked = (form.corr().iloc[0, 1] for form in (pair, pair.rank()))
    is_derived = len(pair) >= 20 and ranked >= DERIVED_RANK_CORRELATION
    return is_derived or max(abs(linear), abs(ranked)) >= COPY_CORRELATION


def _is_graded(target: np.ndarray, other: np.ndarray) -> bool:
    """The target rounded, or cut into classes such as "exceeds the standard", never falls as it rises."""
    # In a short record, a flag for the heating season could divide the target just as cleanly.
    if len(target) < 50 or (other != np.median(other)).sum() < 5:
        return False
    rises = np.diff(other[np.lexsort((other, target))]) >= 0
    return bool(rises.all() and len(np.unique(target)) >= 20)
