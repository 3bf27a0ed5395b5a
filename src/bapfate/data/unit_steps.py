"""A change of unit within a record, which a model would take for a sharp limit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from bapfate.data.names import plain, split_unit
from bapfate.data.parts import Part
from bapfate.data.quantities import quantity_of, recognise
from bapfate.data.samples import DAY, Column, Suspect

LEAST_STEP = 350
"""Units of concentration are a thousandfold apart. The start of a Polish summer can bring a step of 330."""
LEAST_WEATHER_STEPS = {"pressure": 8, "humidity": 50}
"""From kPa to hPa, and from a fraction to per cent."""
SIDE = 5
"""Results on each side of a step. Fewer are lone values, which screening takes."""
FEWEST_STATIONS = 4
"""With these, the others show which side of one station's step is right."""
LOOKED_AT = 2_000
FROM_CELSIUS = {"°F": (1.8, 32), "K": (1, 273.15)}
HEAT_SIDE, LEAST_HEAT_STEP, HOTTEST = 15, 22, 45
"""Readings on each side, degrees between their medians, and a heat that is rare in °C but common in °F."""


@dataclass(frozen=True)
class Step:
    """A lasting jump that only a change of unit explains."""

    place: str
    column: Column
    station: str | None
    """None if it is the only one."""
    start: np.datetime64
    ratio: float = 1
    units: tuple[str, str] | None = None
    """Of a temperature, before and after: no ratio leads from one to the other."""


def checked_units(part: Part, target: str) -> tuple[Part, list[Suspect], list[Step]]:
    """In a network, the stretches that are in another unit are set aside. Other steps are for the user."""
    suspects = []
    unsettled: list[Step] = []
    for name, column in part.columns.items():
        is_concentration = column.kind == "pollutant" or (name == target and column.kind == "other")
        least = LEAST_STEP if is_concentration else LEAST_WEATHER_STEPS.get(column.quantity or "")
        # Values in both °C and K fit no one unit, so only the name says what they are.
        if (quantity := quantity_of(column) or recognise(name)) and "°F" in quantity.units:
            unsettled += _steps_of_heat(part, column)
        if least is None:
            continue
        values, records = part.values[name].to_numpy(), part.detected_rows(name)
        steps = {
            station: list(_steps(values, part.start, rows, np.log(least)))
            for station, rows in records.items()
        }
        if len(records) >= FEWEST_STATIONS and sum(map(bool, steps.values())) < len(records) / 2:
            for odd, reason in _odd_stretches(values, records, steps, least):
                station, start, end = str(part.station[odd[0]]), part.start[odd[0]], part.end[odd[-1]]
                reason = f"its {len(odd):,} values up to {end - 1!s:.10} seem to be in another unit: {reason}"
                suspects.append(
                    Suspect(station, start, end, name, _level(values, odd), reason, "stretch set aside")
                )
                own = part.rows_by_station[station]
                part = part.blanked(name, own[(own >= odd[0]) & (own <= odd[-1])])
        else:
            unsettled += [
                Step(part.place, column, station if len(part.stations) > 1 else None, part.start[row], ratio)
                for station, own in steps.items()
                for row, ratio in own
            ]
    return part, suspects, unsettled


def _level(values: np.ndarray, rows: np.ndarray) -> float:
    some = np.sort(values[rows[:: len(rows) // LOOKED_AT + 1]])
    return float(some[len(some) // 2])


def _odd_stretches(
    values: np.ndarray,
    records: Mapping[str, np.ndarray],
    steps: Mapping[str, Sequence[tuple[int, float]]],
    least: float,
) -> Iterator[tuple[np.ndarray, str]]:
    """At a station with steps, all but those nearest to the network's level."""
    levels = np.array([_level(values, rows) for rows in records.values()])
    usual = np.median(levels)
    # A whole station may be far cleaner than the others, but not far dirtier than the dirtiest.
    too_high = max(least * usual, np.sqrt(least) * levels[levels <= least * usual].max())
    for (station, rows), level in zip(records.items(), levels, strict=True):
        stretches = np.split(rows, np.searchsorted(rows, [row for row, _ in steps[station]]))
        own = np.array([_level(values, stretch) for stretch in stretches])
        off = np.log(own / usual)
        is_odd = np.abs(off - off[np.abs(off).argmin()]) > np.log(least) / 2
        for at in np.flatnonzero(is_odd if steps[station] else [level > too_high]):
            yield stretches[at], f"their median is {own[at]:.2g}, and the stations' is {usual:.2g}"


def _steps(
    values: np.ndarray, times: np.ndarray, rows: np.ndarray, least: float
) -> Iterator[tuple[int, float]]:
    """The first row after each step, and the ratio. `least` is a logarithm."""
    some = rows[:: len(rows) // LOOKED_AT + 1]
    some = some[np.diff(values[some], prepend=0) != 0]
    logs = np.log(values[some])
    if len(some) < 2 * SIDE or np.ptp(logs) < least:
        return
    _, low, median, high, _ = np.sort(sliding_window_view(logs, SIDE)).T
    jumps, rise, fall = (
        np.pad(after[SIDE:] - before[:-SIDE], (SIDE, SIDE - 1))
        for before, after in ((median, median), (high, low), (low, high))
    )
    # The turn of the season can hide half of a step's logarithm. A tiny stand-in for non-detects moves the
    # median far too, but leaves ordinary values in between.
    sharpness = np.diff(logs, prepend=logs[0]) * np.sign(jumps)
    sharpness *= (np.minimum(sharpness, np.abs(jumps)) > least / 2) & (np.maximum(rise, -fall) > least / 3)
    edges = np.r_[0, np.flatnonzero((sharpness > 0) & _is_highest(sharpness, SIDE)), len(some)]
    # Over a long gap, the change of season can hide much of a step, or look like one.
    after_gap = np.diff(times[some], prepend=times[some[0]]) > 45 * DAY
    candidates = np.union1d(edges[1:-1], np.flatnonzero(after_gap & (jumps != 0)))
    if not len(candidates):
        return
    months = times[some].astype("datetime64[M]").astype(int) % 12
    found = []
    for at in candidates:
        before, after = slice(edges[edges < at][-1], at), slice(at, edges[edges > at][0])
        sides = [pd.Series(logs[side]).groupby(months[side]).median() for side in (before, after)]
        by_month = (sides[1] - sides[0]).dropna()
        size = by_month.median() if len(by_month) else jumps[at]
        if abs(size) >= least * (1.1 if after_gap[at] and by_month.empty else 1):
            found.append((at, size))
    sharp = [(at, size) for at, size in found if at in edges]
    for at, size in sharp or sorted(found, key=lambda step: -jumps[step[0]] * np.sign(step[1]))[:1]:
        between = rows[(rows >= some[at - 1]) & (rows <= some[at])]
        first = between[np.argmax(np.diff(np.log(values[between])) * np.sign(size)) + 1]
        yield int(first), float(np.exp(size))


def _is_highest(values: np.ndarray, side: int) -> np.ndarray:
    return values == sliding_window_view(np.pad(values, side - 1), 2 * side - 1).max(axis=1)


def _steps_of_heat(part: Part, column: Column) -> Iterator[Step]:
    """Jumps that land where the same weather would in another unit."""
    values = part.values[column.name].to_numpy()
    if not np.fmax.reduce(values) > HOTTEST:
        return
    for station, rows in part.rows_by_station.items():
        rows = rows[~np.isnan(values[rows])]
        # One reading a day, so that no afternoon is compared with a night.
        some = rows[np.unique(part.start[rows].astype("datetime64[D]"), return_index=True)[1]]
        if len(some) < 2 * HEAT_SIDE:
            continue
        medians = np.median(sliding_window_view(values[some], HEAT_SIDE), axis=1)
        jumps = np.pad(medians[HEAT_SIDE:] - medians[:-HEAT_SIDE], (HEAT_SIDE, HEAT_SIDE - 1))
        sharpness = np.diff(values[some], prepend=values[some[0]]) * np.sign(jumps)
        sharpness *= _is_highest(sharpness, HEAT_SIDE)
        is_near = np.diff(part.start[some], prepend=part.start[some[0]]) < 45 * DAY
        for at in np.flatnonzero(is_near & (np.minimum(sharpness, np.abs(jumps)) > LEAST_HEAT_STEP)):
            cold, hot = sorted(medians[[at - HEAT_SIDE, at]])
            is_rise = jumps[at] > 0
            colder, warmer = (values[some[:at]][::-1], values[some[at:]])[:: 1 if is_rise else -1]
            # A cold spell in °F ends as sharply, but the rest of its year is as warm as what follows.
            is_apart = np.quantile(colder[:365], 0.8) < min(HOTTEST - 10, np.quantile(warmer[:60], 0.2))
            for unit, (factor, zero) in FROM_CELSIUS.items():
                fits = abs(hot - cold * factor - zero) < (hot - cold) / 2
                if fits and (unit == "K" or is_apart):
                    units = ("°C", unit) if is_rise else (unit, "°C")
                    named = station if len(part.stations) > 1 else None
                    yield Step(part.place, column, named, part.start[some[at]], units=units)


def step_message(steps: Sequence[Step]) -> str:
    """Names the first step, and the key that undoes all those of its column."""
    first = steps[0]
    subject = f"{first.place}: {first.column.name}{f' at {first.station}' * bool(first.station)}"
    otherwise = "If the step is real, set data.screen=false."
    if first.units:
        return (
            f"{subject} seems to change from {' to '.join(first.units)} about {first.start!s:.10}. Convert "
            f"it to one unit in the file, or leave it out with data.exclude. {otherwise}"
        )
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
        f"{subject} is about "
        f"{size:,.0f} times {'higher' if first.ratio > 1 else 'lower'} from {first.start!s:.10} on, as if "
        f'its unit changed. To bring it to the earlier unit, set "data.scale='
        f'{{{plain(split_unit(first.column.name)[0])}:{{{",".join(keys)}}}}}". '
        f"{otherwise}"
    )
