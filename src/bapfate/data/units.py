"""Units that the user gives, and that one file of several leaves unsaid."""

from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
import pandas as pd

from bapfate.data.choosing import find_column
from bapfate.data.names import conversion, find_name, known_unit, matching, shortlist, split_unit
from bapfate.data.parts import Part, identity
from bapfate.data.quantities import assumed_unit, candidates
from bapfate.data.settings import DataSettings
from bapfate.errors import InputError, require

SCALE_FORMS = '"data.scale={bap:1000}", or from a date on "data.scale={bap:{2019-01-01:0.001}}"'


def with_given_units(parts: Sequence[Part], settings: DataSettings) -> list[Part]:
    """With `data.scale` and `data.units` applied."""
    parts = list(parts)
    for word in settings.limits or {}:
        _places_of("data.limits", word, parts)
    scaled = set()
    for word, factors in (settings.scale or {}).items():
        for at, name in _places_of("data.scale", word, parts):
            scaled.add((at, name))
            part = parts[at].scaled(name, _factors(parts[at], factors, parts))
            parts[at] = part.noting(f"{name} was multiplied as data.scale says.")
    for word, written in (settings.units or {}).items():
        unit, places = known_unit(written) or written, _places_of("data.units", word, parts)
        # Where some files state a unit and others do not, the key is for the others.
        silent = [(at, name) for at, name in places if parts[at].columns[name].unit is None]
        for at, name in silent or places:
            if (at, name) not in scaled:
                _require_agreement(parts[at], name, word, unit)
            parts[at] = parts[at].with_column(name, unit=unit)
    return _with_unstated_units(parts)


def _places_of(key: str, word: str, parts: Sequence[Part]) -> list[tuple[int, str]]:
    """Each part that has the column, and its name there."""
    found = [
        (at, find_column(key, word, part.columns, part.place))
        for at, part in enumerate(parts)
        if candidates(word, part.columns)
    ]
    if not found:
        names = dict.fromkeys(name for part in parts for name in part.columns)
        find_name(key, word, names, shortlist(dict.fromkeys(part.place for part in parts), 2))
    return found


def _factors(part: Part, given: object, parts: Sequence[Part]) -> np.ndarray:
    """For each row. `given` is a number, or holds one for each station or date from which it applies."""
    if not isinstance(given, Mapping):
        is_factor = isinstance(given, Real) and 0 < float(given) < np.inf
        require(is_factor, f"data.scale: {given!r} is no factor above 0. Write it like {SCALE_FORMS}.")
        return np.full(len(part), given, float)
    stations = dict.fromkeys(name for one in parts for name in one.stations)
    factors = np.ones(len(part))
    for key in sorted(given, key=str):
        if named := matching(str(key), stations):
            rows = part.station.isin(named)
        else:
            since = pd.to_datetime(str(key), format="ISO8601", errors="coerce")
            require(pd.notna(since), f"data.scale: {key} is no station or date. Write it like {SCALE_FORMS}.")
            rows = part.start >= since.to_datetime64()
        factors[rows] = _factors(part, given[key], parts)[rows]
    return factors


def _require_agreement(part: Part, name: str, word: str, unit: str) -> None:
    """A garbled unit may be replaced, and so may one that a network's exports usually have."""
    stated = part.columns[name].unit
    factor = conversion(stated, unit)
    if stated in (None, unit) or not (factor or known_unit(split_unit(name)[1] or "")):
        return
    mean = part.values[name].mean()
    converted = f" (a mean of {mean:.3g} {stated} is {mean * factor:.3g} {unit})" if factor else ""
    raise InputError(
        f"{part.place}: {name} is in {stated}, but data.units says {unit}, and converts nothing. To convert "
        f'the values{converted}, add "data.scale={{{word}:{f"{factor:g}" if factor else "FACTOR"}}}". If the '
        f'file is wrong and they are in {unit} already, add "data.scale={{{word}:1}}".'
    )


def _with_unstated_units(parts: list[Part]) -> list[Part]:
    """A file without a unit shares the other files', unless its values fit the customary one better."""
    stated = {
        identity(column): (column.unit, part.values[name])
        for part in reversed(parts)
        for name, column in part.columns.items()
        if conversion(column.unit, column.unit)
    }
    for at, part in enumerate(parts):
        for name, column in part.columns.items():
            if column.unit is not None or identity(column) not in stated:
                continue
            unit, theirs = stated[identity(column)]
            customary = assumed_unit(column, part.values[name].to_numpy())
            factor, ours, usual = conversion(customary, unit), part.values[name].median(), theirs.median()
            if (
                factor
                and min(ours, usual) > 0
                and abs(np.log(ours * factor / usual)) < abs(np.log(ours / usual))
            ):
                parts[at] = (
                    parts[at]
                    .with_column(name, unit=customary)
                    .noting(
                        f"{name} states no unit, and its values fit {customary} better than the other files' "
                        f"{unit}. data.units sets another."
                    )
                )
    return parts
