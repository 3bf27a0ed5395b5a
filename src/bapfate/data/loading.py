"""From settings to samples, step by step."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from os.path import commonpath
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bapfate.data.arranging import Tables, arrange
from bapfate.data.averaging import resample
from bapfate.data.choosing import choose_predictors, find_target
from bapfate.data.floors import with_floors
from bapfate.data.gathering import Gathered, gather
from bapfate.data.names import counted, find_name, shortlist
from bapfate.data.notes import closed, reading_notes, target_notes
from bapfate.data.omissions import omissions
from bapfate.data.parts import Part, conformed
from bapfate.data.pools import mark_pooled, merge_pools
from bapfate.data.quantities import candidates
from bapfate.data.samples import Column, Measurements, Preparation, Samples, Suspect
from bapfate.data.screening import doubted_targets, suspects_note, without
from bapfate.data.settings import DataSettings, listed
from bapfate.data.unit_steps import step_message
from bapfate.data.units import with_given_units
from bapfate.data.vocabulary import PAHS
from bapfate.errors import InputError, require, require_choice

log = logging.getLogger(__name__)

OneSource: TypeAlias = str | PathLike | pd.DataFrame
Source: TypeAlias = OneSource | Sequence[OneSource]
FEWEST_SAMPLES = 20
NO_WEATHER = (
    "No weather was given. Add a file of it to data.path, or set data.weather=open-meteo to fetch it for the "
    "station's coordinates."
)


@dataclass(frozen=True)
class Understanding:
    """All that was read, before anything is refused as unfit for a study."""

    data: Part
    """Holds the columns that are no predictors too."""
    tables: Tables
    target: str | None = None
    predictors: tuple[str, ...] = ()
    suspects: tuple[Suspect, ...] = ()
    omissions: tuple[str, ...] = ()
    pooled_rows: int = 0
    change_of_unit: str | None = None

    @property
    def used(self) -> list[str]:
        return [name for name in self.data.columns if self.target in (None, name) or name in self.predictors]

    @property
    def other_pahs(self) -> list[str]:
        columns = self.data.columns
        own = self.target and columns[self.target].quantity
        others = [
            name for name in columns if columns[name].quantity in PAHS and columns[name].quantity != own
        ]
        return [n for n in others if own in PAHS and n not in self.used and self.data.values[n].notna().any()]


def load(settings: DataSettings) -> Samples:
    samples = _samples(gather(settings), settings)
    for line in samples.credit:
        log.info(line)
    return samples


def read(source: Source, **keys: Any) -> Samples:
    """Samples from a file or a DataFrame, or from several. The keywords are the `data.*` keys.

    >>> samples = read(["filters.xlsx", "weather.csv"], timezone="Europe/Warsaw")  # doctest: +SKIP
    """
    return _samples(*_gathered(source, keys))


def read_measurements(source: Source, **keys: Any) -> Measurements:
    """Every period and every measured column. It needs no target, screens nothing and merges no pools."""
    gathered, settings = _gathered(source, keys)
    target = next(iter(candidates(settings.target, _columns_with_target(gathered.parts, settings))), None)
    data, _ = _measurements(gathered, target, replace(settings, screen=False))
    return Measurements(**closed(data, list(data.columns)).plain_fields())


def _gathered(source: Source, keys: Mapping[str, Any]) -> tuple[Gathered, DataSettings]:
    for key in keys:
        require_choice("data", key, [field.name for field in fields(DataSettings) if field.name != "path"])
    sources = [source] if isinstance(source, str | PathLike | pd.DataFrame) else list(source)
    frames = [one for one in sources if isinstance(one, pd.DataFrame)]
    paths = [one for one in sources if not isinstance(one, pd.DataFrame)]
    settings = DataSettings(path=paths, **keys)
    return gather(settings, frames), settings


def understand(gathered: Gathered, settings: DataSettings, needs_target: bool) -> Understanding:
    parts = with_given_units(gathered.parts, settings)
    columns = _columns_with_target(parts, settings)
    if not needs_target and settings.target is None and len(candidates(None, columns)) != 1:
        data, tables = _measurements(gathered, None, settings)
        return Understanding(closed(mark_pooled(data, data.columns), list(data.columns)), tables)
    place = shortlist(dict.fromkeys(part.place for part in parts), 2)
    target = find_target(settings.target, columns, place)
    known = [name for part in parts for name in (*part.columns, *part.left_out)]
    tables = arrange(parts, target, settings)
    known += [name for part in tables.fetched for name in part.columns]
    for word in listed(settings.exclude):
        if not candidates(word, known):
            find_name("data.exclude", word, dict.fromkeys(known), place)
    data, suspects, pooled_rows = _sampled(tables, target, settings)
    data = _credited(data, [*parts, *tables.fetched], settings)
    predictors, reasons = choose_predictors(data, target, settings, place)
    used = [target, *predictors]
    suspects = [one for one in suspects if one.column in used]
    steps = [step for step in tables.steps if step.column.name in used]
    change_of_unit = step_message(steps) if steps else None
    lacking = omissions(gathered, tables, data, target, settings)
    notes = (
        *filter(None, [change_of_unit]),
        *lacking,
        *suspects_note(suspects, len(data.stations)),
        *data.notes,
        *target_notes(tables.lead, target, settings.duration is not None),
        *tables.lead.notes,
        *reading_notes(parts),
        *[NO_WEATHER] * (not data.of_kind("weather") and not settings.predictors),
    )
    data = mark_pooled(replace(data, notes=notes, left_out={**data.left_out, **reasons}), used)
    return Understanding(
        closed(data, used),
        tables,
        target,
        tuple(predictors),
        tuple(suspects),
        tuple(lacking),
        pooled_rows,
        change_of_unit,
    )


def _columns_with_target(parts: Sequence[Part], settings: DataSettings) -> Mapping[str, Column]:
    """Files may spell one target in different ways, so it is sought in the first table that has it."""
    place = next((part.place for part in parts if candidates(settings.target, part.columns)), None)
    return {
        name: column for part in parts if place in (None, part.place) for name, column in part.columns.items()
    }


def _measurements(gathered: Gathered, target: str | None, settings: DataSettings) -> tuple[Part, Tables]:
    parts = with_given_units(gathered.parts, settings)
    tables = arrange(parts, target, settings)
    data = _credited(
        _resampled(tables.whole(settings.coverage), settings), [*parts, *tables.fetched], settings
    )
    return replace(
        data, notes=(*tables.unjoined, *gathered.unread, *reading_notes(parts), *data.notes)
    ), tables


def _sampled(tables: Tables, target: str, settings: DataSettings) -> tuple[Part, list[Suspect], int]:
    """The samples, all that screening doubted, and the number of rows before any pools were merged."""
    lead = replace(tables.lead, notes=())
    require(
        lead.values[target].notna().any(),
        f"{lead.place}: {target} has no values. Check the column, or set data.target.",
    )
    # Means of days and months draw on the rows without a target too.
    data = tables.joined(lead if settings.resample else _rows_with(lead, target), settings.coverage)
    rows = _rows_with(data, target)
    samples = _pooled(rows, target, settings)
    doubted = doubted_targets(samples, target) if settings.screen else []
    if settings.resample:
        rows = _rows_with(_resampled(without(data, doubted), settings), target)
        require(len(rows), f"{lead.place}: no mean of {target} is left. Lower data.coverage.")
        samples = _pooled(rows, target, settings)
    pooled_rows = len(rows) if len(samples) < len(rows) else 0
    if not settings.resample:
        samples = _rows_with(without(samples, doubted), target)
    return with_floors(samples, data), [*tables.suspects, *doubted], pooled_rows


def _pooled(rows: Part, target: str, settings: DataSettings) -> Part:
    return merge_pools(rows, target, settings.coverage) if settings.pools else rows


def _rows_with(data: Part, target: str) -> Part:
    return data.where(data.values[target].notna().to_numpy())


def _resampled(data: Part, settings: DataSettings) -> Part:
    return resample(data, settings.resample, settings.coverage) if settings.resample else data


def _credited(data: Part, parts: Sequence[Part], settings: DataSettings) -> Part:
    return replace(
        data,
        name=_joint_name(settings) or data.name,
        credit=tuple(dict.fromkeys(line for part in parts for line in part.credit)),
        left_out={name: reason for part in parts for name, reason in part.left_out.items()},
    )


def _joint_name(settings: DataSettings) -> str | None:
    """Several files go by the one station chosen from them, or by the one folder that holds them."""
    if len(settings.paths) < 2:
        return None
    if len(stations := listed(settings.station)) == 1:
        return stations[0]
    if len(listed(settings.path)) == 1:
        return Path(commonpath([path.resolve() for path in settings.paths])).name
    return None


def _samples(gathered: Gathered, settings: DataSettings) -> Samples:
    understood = understand(gathered, settings, needs_target=True)
    data, target = understood.data, str(understood.target)
    require(understood.change_of_unit is None, str(understood.change_of_unit))
    require(
        len(data) >= FEWEST_SAMPLES,
        f"{data.place}: too few rows. It has {counted(len(data), 'sample')} of {target}, and a study needs "
        f"at least {FEWEST_SAMPLES}. {next(iter(understood.omissions), 'Add more of the record.')}",
    )
    require(
        data.values[target].min() < data.values[target].max(),
        f"{data.place}: {target} is constant ({data.values[target][0]:g} in every row), so there is "
        "nothing to explain. Choose another column with data.target.",
    )
    used, pahs = data.only(understood.used), understood.other_pahs
    around = _surroundings(understood.tables, understood.suspects, settings)
    return Samples(
        **used.plain_fields(),
        target=target,
        predictors=understood.predictors,
        surroundings=_as_in(data.only([*used.columns, *pahs]), around),
        neighbours=_neighbours(gathered, understood, settings),
        other_pahs=_as_in(data.only(pahs), data) if pahs else None,
        suspects=understood.suspects,
        preparation=_preparation(understood, gathered, settings),
        omissions=understood.omissions,
    )


def _surroundings(tables: Tables, suspects: Sequence[Suspect], settings: DataSettings) -> Part:
    screened = replace(tables, reach=without(tables.reach, suspects))
    return _resampled(screened.whole(settings.coverage), settings)


def _as_in(samples: Part, rows: Part) -> Measurements:
    """These rows, with the samples' columns and without notes."""
    rows = rows.only(list(samples.columns))
    own = {
        "station": rows.station.set_categories(rows.stations),
        "columns": samples.columns,
        "name": samples.name,
        "simulated": samples.simulated,
        "notes": (),
        "credit": samples.credit,
    }
    return Measurements(**rows.plain_fields() | own)


def _neighbours(gathered: Gathered, understood: Understanding, settings: DataSettings) -> Samples | None:
    """The stations that `data.station` passed over. Their faults never cost the study."""
    ours, target = understood.data.only(understood.used), str(understood.target)
    stations = {name for part in gathered.everywhere for name in part.stations}
    if not settings.station or stations <= set(ours.stations):
        return None
    settings = replace(settings, station=None, latitude=None, longitude=None)
    try:
        parts = [
            conformed(part, dict(ours.columns), [])
            for part in with_given_units(gathered.everywhere, settings)
        ]
        parts = [
            part.only(names) for part in parts if (names := [n for n in part.columns if n in ours.columns])
        ]
        tables = arrange(parts, target, settings, for_neighbours=True)
        data, suspects, _ = _sampled(tables, target, settings)
        around = _surroundings(tables, suspects, settings)
    except InputError:
        return None
    unwanted = [*ours.stations, *(step.station for step in tables.steps if step.station)]
    is_other = ~np.asarray(data.station.isin(unwanted))
    if not is_other.any():
        return None
    columns = {
        name: replace(c, floors=data.columns[name].floors)
        for name, c in ours.columns.items()
        if name in data.columns
    }
    like_ours = replace(ours, columns=columns)
    return Samples(
        **_as_in(like_ours, data.take(is_other)).plain_fields(),
        target=target,
        predictors=tuple(name for name in understood.predictors if name in columns),
        surroundings=_as_in(like_ours, around.take(~np.asarray(around.station.isin(unwanted)))),
    )


def _preparation(understood: Understanding, gathered: Gathered, settings: DataSettings) -> Preparation:
    tables, parts = understood.tables, [*gathered.parts, *understood.tables.fetched]
    providers = {
        kind: tuple(dict.fromkeys(part.provider for part in parts if part.provider and part.of_kind(kind)))
        for kind in ("pollutant", "weather")
    }
    is_finer = any(link.table.usual_days < tables.lead.usual_days for link in tables.links)
    return Preparation(
        air_providers=providers["pollutant"],
        weather_providers=providers["weather"],
        weather_stations=tuple(
            dict.fromkeys(
                name for link in tables.links if link.table.of_kind("weather") for name in link.lenders
            )
        ),
        pooled_rows=understood.pooled_rows,
        coverage=settings.coverage if is_finer or understood.pooled_rows or settings.resample else None,
        screened=settings.screen,
    )
