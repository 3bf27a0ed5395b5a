"""Units that the user gives, that a file leaves unsaid, and that change within a record."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from numbers import Real

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from bapfate.data.choosing import find_column
from bapfate.data.names import conversion, find_name, known_unit, matching, plain, shortlist, split_unit
from bapfate.data.parts import Part, identity
from bapfate.data.quantities import assumed_unit, candidates
from bapfate.data.samples import DAY, Column
from bapfate.data.settings import DataSettings
from bapfate.errors import InputError, require

SCALE_FORMS = '"data.scale={bap:1000}", or from a date on "data.scale={bap:{2019-01-01:0.001}}"'
LEAST_STEP = 200
"""Units of concentration are a thousandfold apart. No real record at hand steps by this much."""
LEAST_WEATHER_STEPS = {"pressure": 8, "humidity": 50}
"""From kPa to hPa, and from a fraction to per cent."""
SIDE = 5
"""Results on each side of a step. Fewer are lone values, which screening takes."""
LOOKED_AT = 500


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


@dataclass(frozen=True)
class Step:
    """A lasting jump that only a change of unit explains."""

    place: str
    column: Column
    station: str | None
    """None if it is the only one."""
    start: np.datetime64
    ratio: float


def unit_steps(part: Part, target: str | None) -> list[Step]:
    steps = []
    for name, column in part.columns.items():
        is_concentration = column.kind == "pollutant" or (name == target and column.kind == "other")
        least = LEAST_STEP if is_concentration else LEAST_WEATHER_STEPS.get(column.quantity or "")
        if least is None:
            continue
        values = np.where(part.censored.get(name, False), np.nan, part.values[name])
        for station, rows in part.rows_by_station.items():
            steps += [
                Step(part.place, column, station if len(part.stations) > 1 else None, start, ratio)
                for start, ratio in _steps(values, part.start, rows, np.log(least))
            ]
    return steps


def _steps(
    values: np.ndarray, times: np.ndarray, rows: np.ndarray, least: float
) -> Iterator[tuple[np.datetime64, float]]:
    some = rows[:: len(rows) // LOOKED_AT + 1]
    some = some[values[some] > 0]
    some = some[np.diff(values[some], prepend=0) != 0]
    logs = np.log(values[some])
    if len(some) < 2 * SIDE or np.ptp(logs) < least:
        return
    medians = np.median(sliding_window_view(logs, SIDE), axis=1)
    jumps = np.pad(medians[SIDE:] - medians[:-SIDE], (SIDE, SIDE - 1))
    sharpness = np.diff(logs, prepend=logs[0]) * np.sign(jumps) * (np.abs(jumps) > 0.8 * least)
    sharpest = sliding_window_view(np.pad(sharpness, SIDE - 1), 2 * SIDE - 1).max(axis=1)
    edges = np.r_[0, np.flatnonzero((sharpness > 0) & (sharpness == sharpest)), len(some)]
    # Over a long gap, the change of season can hide much of a step, or look like one.
    after_gap = np.diff(times[some], prepend=times[some[0]]) > 45 * DAY
    months = times[some].astype("datetime64[M]").astype(int) % 12
    found = []
    for at in np.union1d(edges[1:-1], np.flatnonzero(after_gap & (jumps != 0))):
        before, after = slice(edges[edges < at][-1], at), slice(at, edges[edges > at][0])
        sides = [pd.Series(logs[side]).groupby(months[side]).median() for side in (before, after)]
        by_month = (sides[1] - sides[0]).dropna()
        size = by_month.median() if len(by_month) else jumps[at]
        if abs(size) >= least * (1.2 if after_gap[at] and by_month.empty else 1):
            found.append((at, size))
    sharp = [(at, size) for at, size in found if at in edges]
    for at, size in sharp or sorted(found, key=lambda step: -jumps[step[0]] * np.sign(step[1]))[:1]:
        between = rows[(rows >= some[at - 1]) & (rows <= some[at])]
        between = between[values[between] > 0]
        first = between[np.argmax(np.diff(np.log(values[between])) * np.sign(size)) + 1]
        yield times[first], float(np.exp(size))


def step_message(steps: Sequence[Step]) -> str:
    """Names the first step, and the key that undoes all those of its column."""
    first = steps[0]
    apart = 10.0 if first.column.kind == "weather" else 1000.0
    keys = []
    for station, own in groupby(
        (one for one in steps if one.column == first.column), lambda one: one.station
    ):
        power, dated = 0, []
        for step in own:
            power -= round(np.log(step.ratio) / np.log(apart))
            # A key cannot hold a colon.
            since = f"{step.start!s:.16}".replace(":", "").removesuffix("T0000")
            dated.append(f"{since}:{apart**power:g}")
        keys.append(",".join(dated) if station is None else f"{plain(station)}:{{{','.join(dated)}}}")
    size = float(f"{max(first.ratio, 1 / first.ratio):.1g}")
    return (
        f"{first.place}: {first.column.name}{f' at {first.station}' * bool(first.station)} is about "
        f"{size:,.0f} times {'higher' if first.ratio > 1 else 'lower'} from {first.start!s:.10} on, as if "
        f'its unit changed. To bring it to the earlier unit, set "data.scale='
        f'{{{plain(split_unit(first.column.name)[0])}:{{{",".join(keys)}}}}}". '
        "If the step is real, set data.screen=false."
    )
