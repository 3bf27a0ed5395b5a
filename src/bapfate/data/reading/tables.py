"""From a table of text to measurements."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from unicodedata import normalize

import numpy as np
import pandas as pd

from bapfate.data.names import matching, shortlist
from bapfate.data.parts import Part, merge_duplicates
from bapfate.data.quantities import recognise
from bapfate.data.reading.blocks import with_block_names
from bapfate.data.reading.columns import ColumnReader
from bapfate.data.reading.dates import Stamps, refuse_cell
from bapfate.data.reading.durations import periods_of, stated_lengths
from bapfate.data.reading.flags import Flags
from bapfate.data.reading.layout import NoTableError, Table, distinct_names
from bapfate.data.reading.matrices import with_stations_down, without_matrix
from bapfate.data.reading.overlaps import apart_by_duration, stretched
from bapfate.data.reading.repeats import refuse_repeats, refuse_skipped_hour
from bapfate.data.reading.roles import Roles, assign_roles, is_row_number
from bapfate.data.reading.rows import (
    are_dated,
    dated_rows,
    refuse_shifted_rows,
    refuse_table_beside,
    without_blanks,
)
from bapfate.data.reading.time_columns import find_edges, read_stamps, stated_zone, with_every_year
from bapfate.data.reading.values import Numbers, Spelling, decimal_marks
from bapfate.data.samples import KEYS
from bapfate.data.settings import DataSettings, listed
from bapfate.data.stations import sites_in
from bapfate.data.writing import as_typed

Rows = np.ndarray | slice
_INVISIBLE = re.compile("[\x00\u00ad\u200b\ufeff]")


@dataclass(frozen=True)
class _Reading(ColumnReader):
    """All that was settled for the table as a whole."""

    time_columns: Sequence[str]
    stamps: list[Stamps]
    station: pd.Categorical


def read_table(table: Table, settings: DataSettings, flags: Flags | None = None) -> list[Part]:
    """A part for each set of columns that has times of its own, such as each variable of a long table."""
    if table.cells.empty:
        raise NoTableError(f"{table.place}: has a header but no rows.")
    table = without_matrix(table)
    edges = find_edges(table, settings)
    time_columns = list(dict.fromkeys(name for edge in edges for name in (*edge.date, *edge.clock)))
    table = _sample_rows(with_every_year(table, edges[0]), time_columns, settings)
    if zone := stated_zone(table, edges):
        table = replace(table, zone=zone)
    if (lengths := stated_lengths(table, settings) if len(edges) == 1 else None) is not None:
        time_columns.append(str(lengths.name))
        table = table.noting(f"Each row lasts as long as {lengths.name!r} says.")
    roles = assign_roles(table, time_columns, settings)
    if long := with_stations_down(table, roles):
        return read_table(long, settings, flags)
    spelling = Spelling(
        table.place,
        decimal={"point": ".", "comma": ","}.get(settings.decimal or "", settings.decimal),
        marks=decimal_marks(cell for name in roles.measured for cell in table.glimpse[name]),
        typed=table.sheet.typed,
        missing=tuple(word.casefold() for word in listed(settings.missing)),
        has_estimates=any("estimat" in " ".join(row).lower() for row in table.sheet.head.values()),
    )
    stamps, station = read_stamps(table, edges, settings), _stations(table, roles, settings)
    if lengths is not None:
        stamps = [stamps[0].lasting(lengths.to_numpy(str))]
    reading = _Reading(table, roles, spelling, flags, settings, time_columns, stamps, station)
    parts = [part for group in _groups(reading) for part in _parts(reading, *group)]
    if not parts:
        raise NoTableError(f"{table.place}: has no column of numbers beside its dates. Check data.separator.")
    return parts


def _sample_rows(table: Table, time_columns: Sequence[str], settings: DataSettings) -> Table:
    dates = time_columns[0]
    refuse_table_beside(table, dates, [*time_columns, *listed(settings.exclude)])
    dated = are_dated(table.cells[dates], any_format=settings.date_format is not None)
    if not dated.all():
        table, dated = with_block_names(table, dated, time_columns, settings)
        table = dated_rows(table, dates, dated)
    if table.cells.empty:
        raise NoTableError(f"{table.place}: column {dates!r} holds no dates. Set data.time.")
    refuse_shifted_rows(table)
    return without_blanks(table)


def _groups(reading: _Reading) -> Iterator[tuple[Rows, dict[str, str], str]]:
    """Rows, the columns to read in them with their names, and what to do with duplicates."""
    roles, policy = reading.roles, reading.settings.duplicates
    if not roles.variables:
        yield slice(None), _apart_from_keys(roles.measured), policy
        return
    labels = _labels(reading.table, roles.variables)
    for label, name in _apart_from_keys(list(labels.unique())).items():
        own = {roles.value: name} if roles.value else {each: f"{each} {name}" for each in roles.measured}
        if any(matching(word, [name]) for word in listed(reading.settings.exclude)):
            roles.left_out[name] = "excluded"
        else:
            yield np.flatnonzero(labels == label), own, policy
    others = [name for name in roles.measured if roles.value not in (None, name)]
    beside = {name: name for name in others if recognise(name) or name in roles.asked_for}
    roles.left_out |= {name: "beside a long table" for name in others if name not in beside}
    if beside:
        yield slice(None), beside, "mean"


def _apart_from_keys(names: Sequence[str]) -> dict[str, str]:
    """A measurement that is called "end" becomes "end (2)"."""
    return dict(zip(names, distinct_names([*KEYS, *names])[len(KEYS) :], strict=True))


def _labels(table: Table, columns: Sequence[str]) -> pd.Categorical:
    cells = table.cells[columns[0]]
    for column in columns[1:]:
        cells = cells + " " + table.cells[column]
    codes, distinct = pd.factorize(cells.rename(columns[0]))
    texts = (_INVISIBLE.sub("", normalize("NFC", cell)) for cell in distinct.tolist())
    labels = np.array([as_typed(" ".join(text.split())) for text in texts], dtype=object)
    # "Centar" and "centar" are one station, but "CO" and "Co" are two substances.
    spelt: dict[str, str] = {}
    labels[:] = [spelt.setdefault(label.casefold() if len(label) > 2 else label, label) for label in labels]
    if (labels == "").any():
        problem = "is empty. Fill it in on every row."
        refuse_cell(table.cells[columns[0]], (labels == "")[codes], table.place, problem)
    return pd.Categorical(labels)[codes]


def _stations(table: Table, roles: Roles, settings: DataSettings) -> pd.Categorical:
    if roles.station:
        station = _labels(table, [roles.station])
    else:
        station = pd.Categorical([table.station or table.sheet.name])[np.zeros(len(table.cells), int)]
    renamed = {
        found: str(new)
        for old, new in (settings.rename_stations or {}).items()
        for found in matching(str(old), list(station.categories))
    }
    return (
        pd.Categorical([renamed.get(name, name) for name in station.categories])[station.codes]
        if renamed
        else station
    )


def _parts(reading: _Reading, rows: Rows, names: Mapping[str, str], policy: str) -> Iterator[Part]:
    """In order of time, with one row for each station and start."""
    cells, settings, roles = reading.table.cells.iloc[rows], reading.settings, reading.roles
    whole = _as_written(reading, rows, names)
    if not whole.columns:
        return
    refuse_skipped_hour(whole, reading.stamps[0].take(rows), reading.table.zone, cells.index, settings)
    spoken_for = {*reading.time_columns, *roles.variables, roles.station, roles.value}
    unused = [name for name in cells if name not in spoken_for and not recognise(name)]
    for part, own in apart_by_duration(whole, settings):
        if policy == "refuse":
            refuse_repeats(part, cells[unused].iloc[own], roles.variables)
        part = merge_duplicates(part, policy, partial(_row_name, cells.index[own]))
        yield from stretched(part, settings) if len(reading.stamps) == 1 else [part]


def _row_name(numbers: pd.Index, position: int) -> str:
    return f"row {numbers[position]}"


def _as_written(reading: _Reading, rows: Rows, names: Mapping[str, str]) -> Part:
    table, roles = reading.table, reading.roles
    cells, station = table.cells.iloc[rows], reading.station[rows]
    periods = periods_of(
        [edge.take(rows) for edge in reading.stamps], station.codes, table.zone, reading.settings
    )
    read: dict[str, Numbers] = {}
    columns, remarks = {}, defaultdict(list)
    for column, name in names.items():
        found = reading.read(cells, column, name)
        is_wanted = column in (*roles.asked_for, roles.value) or name in table.declared
        if found is None:
            roles.left_out[name if column == roles.value else column] = "text"
        elif not is_wanted and is_row_number(name, found[0].values):
            roles.left_out[column] = "row number"
        else:
            name = found[1].name
            read[name], columns[name] = found
            for note in read[name].notes:
                remarks[note].append(name)
    flagged, index = {name: own for name, own in read.items() if own.below.any()}, range(len(cells))
    limits = {name: np.where(own.below, own.limits, np.nan) for name, own in flagged.items()}
    firsts = np.unique(station.codes, return_index=True)[1] if roles.station else [0]
    described = cells.iloc[firsts].drop(columns=[*columns.keys() & set(cells), *listed(roles.station)])
    return Part(
        station=station,
        start=periods.start,
        end=periods.end,
        values=pd.DataFrame({name: own.values for name, own in read.items()}, index, copy=False),
        censored=pd.DataFrame({name: own.below for name, own in flagged.items()}, index),
        limits=pd.DataFrame({name: own for name, own in limits.items() if not np.isnan(own).all()}),
        columns=columns,
        name=table.sheet.name,
        notes=(*table.notes, *periods.notes, *(f"{shortlist(own)}: {note}" for note, own in remarks.items())),
        tallies={
            (change, name, str(place)): int(count)
            for name, own in read.items()
            for change, marked in own.changed.items()
            for place, count in station[marked].value_counts().items()
            if count
        },
        coordinates=_coordinates(reading, described, station[firsts]),
        sites=sites_in(described, station[firsts]),
        place=table.place,
        form=table.sheet.form,
        zone=periods.zone,
        named=bool(roles.station or table.station or table.sheet.name not in station.categories),
        left_out=roles.left_out,
    )


def _coordinates(
    reading: _Reading, cells: pd.DataFrame, stations: pd.Categorical
) -> dict[str, tuple[float, float]]:
    """From a row for each station."""
    roles, stated = reading.roles, reading.table.coordinates
    if not (roles.latitude and roles.longitude):
        return dict.fromkeys(stations.categories, stated) if stated else {}
    degrees = cells[[roles.latitude, roles.longitude]]
    degrees = degrees.apply(lambda column: pd.to_numeric(column.str.replace(",", "."), errors="coerce"))
    return {
        name: (float(latitude), float(longitude))
        for name, (latitude, longitude) in zip(stations, degrees.to_numpy(), strict=True)
        if abs(latitude) <= 90 and abs(longitude) <= 360
    }
