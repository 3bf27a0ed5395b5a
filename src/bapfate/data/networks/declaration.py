"""What a network's declaration can say, and how the general reader is told."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Any

import pandas as pd

from bapfate.data.names import plain
from bapfate.data.networks.fields import Field, with_fields
from bapfate.data.parts import Part
from bapfate.data.quantities import recognise
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.flags import Flags
from bapfate.data.reading.layout import NoTableError, Table, find_table, side_by_side
from bapfate.data.reading.tables import read_table
from bapfate.data.settings import DataSettings
from bapfate.errors import InputError


class OtherLayoutError(NoTableError):
    """The sheet has a network's look, but not its rows or columns. Somebody may have edited it."""


def ordinary_tables(sheet: Sheet, settings: DataSettings) -> list[Table]:
    return side_by_side(find_table(sheet, settings))


@dataclass(frozen=True, kw_only=True)
class Network:
    name: str
    signature: str
    """A regular expression that is searched for in the first rows, written with commas."""
    tables: Callable[[Sheet, DataSettings], Iterable[Table]] = ordinary_tables
    """For a layout that the general reader cannot find by itself."""
    keys: Mapping[str, Any] = field(default_factory=dict)
    """`data.*` keys that hold unless the user sets them."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """A long table's only columns to read: a name that the reader knows, and the network's for it."""
    units: Mapping[str, str] = field(default_factory=dict)
    """Units that the network documents but does not write: the unit, and a pattern for the variables."""
    fields: Mapping[str, Field] = field(default_factory=dict)
    """For weather whose names or numbers mean nothing without the documentation, by a pattern for each."""
    unread: Mapping[str, str] = field(default_factory=dict)
    """Columns of numbers that measure nothing: the reason, and a pattern."""
    flags: Flags | None = None
    zone: tzinfo | None = None
    country: str | Callable[[Table], str | None] | None = None
    """Its ISO code of two letters."""
    hour_ending: str | None = None
    """A pattern for columns that sum the time before their stamp, in a table whose other columns do not."""
    credit: tuple[str, ...] = ()
    """May hold {years}, for the years of the samples."""

    def read(self, sheet: Sheet, settings: DataSettings, alone: bool) -> list[Part]:
        """A file that has been edited or saved anew is still read if the general reader can read it."""
        try:
            return self._read(sheet, settings, alone)
        except OtherLayoutError as error:
            problem: InputError = error
            plainer = replace(self, tables=ordinary_tables, columns={})
        except InputError as error:
            if "date_order" not in self.keys:
                raise
            problem = error
            plainer = replace(self, keys={**self.keys, "date_order": None})
        with suppress(InputError):
            return plainer._read(sheet, settings, alone)
        raise problem

    def _read(self, sheet: Sheet, settings: DataSettings, alone: bool) -> list[Part]:
        unset = {key: value for key, value in self.keys.items() if not _is_set(settings, key)}
        own = replace(settings, **unset) if unset else settings
        parts = []
        for table in self.tables(sheet, settings):
            country = self.country(table) if callable(self.country) else self.country
            table = with_fields(self._with_units(self._selected(table)), self.fields, self.unread)
            for part in read_table(replace(table, zone=table.zone or self.zone), own, self.flags):
                part = replace(
                    part,
                    form=f"{self.name}; {part.form}" if self.name else part.form,
                    provider=self.name,
                    credit=self.credit,
                    countries=dict.fromkeys(part.stations, country) if country else part.countries,
                )
                parts += [part] if alone and not settings.resample else self._with_sums_moved(part)
        return parts

    def _selected(self, table: Table) -> Table:
        if not self.columns:
            return table
        found = {new: column_named(table, spellings) for new, spellings in self.columns.items()}
        if not (found["value"] and found["parameter"]):
            raise OtherLayoutError(
                f"{table.place}: looks like a file from {self.name}, but lacks its column of "
                f"{'pollutants' if found['value'] else 'values'}. Download it again."
            )
        names = {old: new for new, old in found.items() if old}
        # A measurement that somebody added beside the network's.
        names |= {name: name for name in table.cells if name not in names and recognise(name)}
        note = f"Only these columns of {self.name} are read: {', '.join(names)}."
        return replace(
            table, cells=table.cells[list(names)].rename(columns=names), notes=(*table.notes, note)
        )

    def _with_units(self, table: Table) -> Table:
        documented = {
            name: unit
            for unit, pattern in self.units.items()
            for name in table.cells
            if re.fullmatch(pattern, name)
        }
        return replace(table, units={**documented, **table.units}) if documented else table

    def _with_sums_moved(self, part: Part) -> list[Part]:
        sums = [name for name in part.columns if self.hour_ending and re.fullmatch(self.hour_ending, name)]
        if not sums or part.cadence >= 1:
            return [part]
        moved = replace(part.only(sums), start=part.start - (part.end - part.start), end=part.start)
        rest = part.only([name for name in part.columns if name not in sums])
        return [rest, moved] if rest.columns else [moved]


def column_named(table: Table, spellings: str) -> str | None:
    """The first of "one name|another" that the table has, ignoring case and punctuation."""
    names = {plain(name): name for name in reversed(table.cells.columns)}
    return next((names[word] for word in map(plain, spellings.split("|")) if word in names), None)


def position(latitude: str | None, longitude: str | None) -> tuple[float, float] | None:
    north, east = pd.to_numeric(pd.Series([latitude, longitude]), errors="coerce")
    return (north, east) if abs(north) <= 90 and abs(east) <= 360 else None


def _is_set(settings: DataSettings, key: str) -> bool:
    return getattr(settings, key) != getattr(DataSettings, key)
