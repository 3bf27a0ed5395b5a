"""From settings to samples, step by step."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from os.path import commonpath
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from tqdm import tqdm

from bapfate.data import simulated, wroclaw
from bapfate.data.averaging import resample
from bapfate.data.choosing import choose_predictors, find_column, find_target
from bapfate.data.joining import (
    at_stations,
    join,
    require_common_time,
    stack_alike,
    with_all_periods,
    without_other_sites,
)
from bapfate.data.names import counted, find_name, known_unit, shortlist
from bapfate.data.networks import read_sheets
from bapfate.data.parts import Part, identity
from bapfate.data.pools import mark_pooled, merge_pools
from bapfate.data.quantities import assumed_unit, candidates
from bapfate.data.reading.files import frame_sheet, open_sheets
from bapfate.data.reading.layout import NoTableError
from bapfate.data.samples import Column, Measurements, Samples
from bapfate.data.settings import DataSettings, is_named, listed
from bapfate.errors import require, require_choice

log = logging.getLogger(__name__)

Source: TypeAlias = str | PathLike | Sequence[str | PathLike] | pd.DataFrame
FEWEST_SAMPLES = 20


@dataclass(frozen=True)
class Understanding:
    """All that was read, before anything is refused as too little for a study."""

    data: Part
    """Holds the columns that are no predictors too."""
    parts: Sequence[Part]
    target: str | None = None
    predictors: tuple[str, ...] = ()
    surroundings: Part | None = None

    @property
    def used(self) -> Part:
        if self.target is None:
            return self.data
        return self.data.only([name for name in self.data.columns if name in (self.target, *self.predictors)])


def load(settings: DataSettings) -> Samples:
    samples = _samples(understand(read_parts(settings), settings, needs_target=True))
    for line in samples.credit:
        log.info(line)
    return samples


def read(source: Source, **keys: Any) -> Samples:
    """Samples from a file, several files or a DataFrame. The keywords are the `data.*` keys.

    >>> samples = read(["filters.xlsx", "weather.csv"], timezone="Europe/Warsaw")  # doctest: +SKIP
    """
    return _samples(understand(*_parts_and_settings(source, keys), needs_target=True))


def read_measurements(source: Source, **keys: Any) -> Measurements:
    """Every row and every measured column. No target is needed, and no pools are merged."""
    parts, settings = _parts_and_settings(source, keys)
    found = candidates(settings.target, _all_columns(parts))
    data = _combine(parts, found[0] if found else None, settings)
    return Measurements(**_public_fields(_with_closing_notes(data)))


def read_parts(settings: DataSettings) -> list[Part]:
    if settings.source == "wroclaw":
        return wroclaw.read_originals(settings)
    if settings.path is None:
        made = (
            simulated.simulate_monthly()
            if settings.source == "simulated_monthly"
            else simulated.simulate_daily()
        )
        return [Part(**_public_fields(made), place="the simulated station")]
    paths = list(dict.fromkeys(settings.paths))
    require(paths, "data.path: name at least one file.")
    for pattern in settings.per_file or {}:
        require(
            any(is_named(path, pattern) for path in paths), f"data.per_file: {pattern} is not in data.path."
        )
    parts, skipped = [], []
    for path in tqdm(paths, "Reading", disable=None, leave=False, delay=1):
        own = settings.for_file(path)
        try:
            parts += read_sheets(open_sheets(path, own), own, alone=len(paths) == 1)
        except NoTableError as error:
            # A folder may hold a read-me, but a file that was named has to be read.
            if path in map(Path, listed(settings.path)):
                raise
            skipped.append(f"Left out {error}")
    stations = shortlist(listed(settings.station))
    require(
        parts,
        skipped[0] if skipped else f"data.path: no file has values{f' for {stations}' * bool(stations)}.",
    )
    return [part.noting(*skipped) for part in parts]


def understand(parts: Sequence[Part], settings: DataSettings, needs_target: bool) -> Understanding:
    columns = _all_columns(parts)
    place = shortlist(dict.fromkeys(part.place for part in parts), 2)
    # Files may spell one target in different ways.
    first_with_target = next(
        (part.columns for part in parts if candidates(settings.target, part.columns)), None
    )
    if not needs_target and settings.target is None and len(candidates(None, first_with_target or {})) != 1:
        data = _combine(parts, None, settings)
        return Understanding(_with_closing_notes(mark_pooled(data, data.columns)), parts)
    target = find_target(settings.target, first_with_target or columns, place)
    for word in listed(settings.exclude):
        if not candidates(word, columns):
            find_name(
                "data.exclude", word, [*columns, *(name for part in parts for name in part.left_out)], place
            )
    everything = _combine(parts, target, settings)
    data = _rows_with(everything, target)
    if settings.pools:
        data = merge_pools(data, target, settings.coverage)
    predictors, reasons = choose_predictors(data, target, settings, place)
    data = mark_pooled(replace(data, left_out={**data.left_out, **reasons}), [target, *predictors])
    used = [target, *predictors]
    return Understanding(
        _with_closing_notes(data, used), parts, target, tuple(predictors), everything.only(used)
    )


def _parts_and_settings(source: Source, keys: Mapping[str, Any]) -> tuple[list[Part], DataSettings]:
    for key in keys:
        require_choice("data", key, [field.name for field in fields(DataSettings) if field.name != "path"])
    if isinstance(source, pd.DataFrame):
        settings = DataSettings(**keys)
        return read_sheets([frame_sheet(source)], settings, alone=True), settings
    settings = DataSettings(path=source, **keys)
    return read_parts(settings), settings


def _all_columns(parts: Sequence[Part]) -> dict[str, Column]:
    return {name: column for part in parts for name, column in part.columns.items()}


def _combine(parts: Sequence[Part], target: str | None, settings: DataSettings) -> Part:
    key = None if target is None else identity(_all_columns(parts)[target])
    bare = [replace(part, notes=()) for part in _with_given_units(parts, settings)]
    groups = at_stations(stack_alike(bare, key, settings.duplicates), settings)
    lead, *others = without_other_sites(groups, parts, settings) if target else groups
    require_common_time(lead, others)
    data = replace(
        lead if target else with_all_periods(lead, others),
        name=_joint_name(settings) or lead.name,
        notes=(*_notes_by_file(parts), *(note for part in (lead, *others) for note in part.notes)),
        credit=tuple(dict.fromkeys(line for part in parts for line in part.credit)),
        left_out={name: reason for part in parts for name, reason in part.left_out.items()},
    )
    for other in others:
        if key in other.identities and set(other.columns) <= set(data.columns):
            data = data.noting(
                f"Left out {other.place}: it gives the same columns for other lengths of time."
            )
        else:
            data = join(data, other, settings.coverage)
    if settings.resample:
        data = resample(data, settings.resample, settings.coverage)
    return data


def _with_given_units(parts: Sequence[Part], settings: DataSettings) -> list[Part]:
    columns, place = _all_columns(parts), shortlist(dict.fromkeys(part.place for part in parts), 2)
    for word in settings.limits or {}:
        find_column("data.limits", str(word), columns, place)
    units = {
        find_column("data.units", str(word), columns, place): known_unit(str(unit)) or str(unit)
        for word, unit in (settings.units or {}).items()
    }
    return [
        replace(
            part, columns={name: replace(c, unit=units.get(name, c.unit)) for name, c in part.columns.items()}
        )
        for part in parts
    ]


def _joint_name(settings: DataSettings) -> str | None:
    """Several files go by the one station chosen from them, or by the one folder that holds them."""
    if len(settings.paths) < 2:
        return None
    if len(stations := listed(settings.station)) == 1:
        return stations[0]
    if len(listed(settings.path)) == 1:
        return Path(commonpath([path.resolve() for path in settings.paths])).name
    return None


def _notes_by_file(parts: Sequence[Part]) -> list[str]:
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for part in parts:
        for note in part.notes:
            places[note][part.place] = None
    everywhere = len({part.place for part in parts})
    return [
        note if len(own) == everywhere else f"{shortlist(own, 2)}: {note}" for note, own in places.items()
    ]


def _rows_with(data: Part, target: str) -> Part:
    present = data.values[target].notna().to_numpy()
    require(present.any(), f"{data.place}: {target} has no values. Check the column, or set data.target.")
    if (negative := int((data.values[target] < 0).sum())) and data.columns[target].kind == "pollutant":
        data = data.noting(
            f"{target} has {counted(negative, 'negative value')}; if they are codes, set data.missing."
        )
    if present.all():
        return data
    return data.take(present).noting(f"Left out {counted((~present).sum(), 'row')} without {target}.")


def _with_closing_notes(data: Part, used: Sequence[str] | None = None) -> Part:
    """Fill in customary units, and say what was assumed, censored and left out."""
    used = list(data.columns) if used is None else used
    # Simulated samples that were written to a file stay simulated.
    is_simulated = data.simulated or all(name.lower().startswith("simulated") for name in data.stations)
    columns, notes = dict(data.columns), []
    assumed, left_out = defaultdict(list), defaultdict(list)
    for name in used:
        if not is_simulated and (unit := assumed_unit(columns[name], data.values[name].to_numpy())):
            columns[name] = replace(columns[name], unit=unit, unit_assumed=True)
            assumed[unit].append(name)
    if assumed:
        units = "; ".join(f"{unit} for {shortlist(names)}" for unit, names in assumed.items())
        notes.append(f"No unit is stated, so the customary one is assumed: {units}. data.units sets others.")
    censored = data.censored.loc[:, data.censored.any()]
    if shares := [f"{n} {censored[n].sum() / data.values[n].count():.1%}" for n in used if n in censored]:
        notes.append(f"Below the detection limit, and kept with a flag: {shortlist(shares, 40)}.")
    for name, reason in data.left_out.items():
        left_out[reason].append(name)
    notes += [f"Left out ({reason}): {shortlist(names, 40)}." for reason, names in left_out.items()]
    years = dict.fromkeys(f"{time!s:.4}" for time in (data.start.min(), data.start.max()))
    return replace(
        data,
        station=data.station.remove_unused_categories(),
        censored=censored,
        columns=columns,
        simulated=is_simulated,
        credit=tuple(line.format(years="-".join(years)) for line in data.credit),
        notes=tuple(dict.fromkeys((*data.notes, *notes))),
    )


def _public_fields(data: Measurements) -> dict[str, Any]:
    return {field.name: getattr(data, field.name) for field in fields(Measurements)}


def _samples(understood: Understanding) -> Samples:
    data, target = understood.used, str(understood.target)
    require(
        len(data) >= FEWEST_SAMPLES,
        f"{data.place}: too few rows. It has {counted(len(data), 'sample')} of {target}, and a study needs "
        f"at least {FEWEST_SAMPLES}. Add more of the record.",
    )
    require(
        data.values[target].min() < data.values[target].max(),
        f"{data.place}: {target} is constant ({data.values[target][0]:g} in every row), so there is "
        "nothing to explain. Choose another column with data.target.",
    )
    around = understood.surroundings
    surroundings = Measurements(**_public_fields(replace(around, columns=data.columns))) if around else None
    return Samples(
        **_public_fields(data), target=target, predictors=understood.predictors, surroundings=surroundings
    )
