"""Several tables as one: the target's rows, with everything else averaged over their periods."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bapfate.data.averaging import average, overlaps
from bapfate.data.clocks import on_clock
from bapfate.data.deferred import Deferred
from bapfate.data.names import find_name, matching, shortlist
from bapfate.data.parts import Part, identity, stack
from bapfate.data.samples import DAY, Column
from bapfate.data.settings import DataSettings, listed
from bapfate.data.stations_pairing import needs_pairing, paired
from bapfate.errors import InputError, require


def stack_alike(parts: Sequence[Part], target: Column | None, policy: str) -> list[Part]:
    """Stack the tables that hold the same things. The target's come first, or else a pollutant's."""
    key, name = (identity(target), target.name) if target else (None, None)
    groups: list[list[Part]] = []

    def rank(part: Part) -> tuple[bool, ...]:
        return (
            (name not in part.columns, key not in part.identities)
            if key
            else (not part.of_kind("pollutant"),)
        )

    for part in sorted(parts, key=rank):
        alike = [group for group in groups if _are_alike(group[0], part, key)]
        if alike:
            max(alike, key=lambda group: group[0].columns.keys() == part.columns.keys()).append(part)
        else:
            groups.append([part])
    return _with_wind_together([stack(group, policy) for group in groups], key)


def _with_wind_together(tables: list[Part], target: str | None) -> list[Part]:
    """A long table gives direction and speed apart, and the mean wind needs both."""

    def lone(quantity: str) -> list[Part]:
        return [
            table
            for table in tables
            if {column.quantity for column in table.columns.values()} == {quantity}
            and target not in table.identities
        ]

    for direction, speed in zip(lone("wind_direction"), lone("wind_speed"), strict=False):
        if direction.cadence == speed.cadence and set(direction.stations) & set(speed.stations):
            wind = replace(stack([speed, direction], "first"), notes=speed.notes + direction.notes)
            tables = [wind if table is speed else table for table in tables if table is not direction]
    return tables


def _are_alike(one: Part, other: Part, target: str | None) -> bool:
    ours, theirs = one.identities, other.identities
    # Two variables of one long table, side by side in time, are two things however alike their names.
    if ours & theirs and one.place == other.place and not one.columns.keys() & other.columns.keys():
        return not np.isin(one.order_key, other.order_key).any() and one.cadence == other.cadence
    if target in ours or target in theirs:
        # Daily filters and then monthly ones are one record; daily filters and their monthly means are not.
        in_turn = one.end.max() <= other.start.min() or other.end.max() <= one.start.min()
        return target in ours & theirs and (one.cadence == other.cadence or in_turn)
    return one.cadence == other.cadence and len(ours & theirs) >= min(len(ours), len(theirs)) / 2 + 0.25


def at_stations(groups: Sequence[Part], settings: DataSettings) -> list[Part]:
    """Only the stations in `data.station`. A table of one other station stays, and so do weather stations."""
    wanted = listed(settings.station)
    lead, *others = groups
    if not wanted:
        return list(groups)
    if not lead.named and len(wanted) == 1 and not any(matching(wanted[0], part.stations) for part in others):
        return [lead.at_station(wanted[0]), *others]
    known = dict.fromkeys(name for part in groups for name in part.stations)
    names = [find_name("data.station", word, known, lead.place, "station") for word in wanted]
    if lead.named and not set(names) & set(lead.stations):
        find_name("data.station", wanted[0], lead.stations, lead.place, "station")
    kept = []
    for part in groups:
        rows = part.station.isin(names)
        is_weather = part is not lead and bool(part.of_kind("weather"))
        if rows.any() and not (is_weather and settings.weather_stations):
            kept.append(part.where(rows))
        elif len(part.stations) == 1 or is_weather:
            kept.append(part)
    return kept


def without_other_sites(groups: Sequence[Part], parts: Sequence[Part], settings: DataSettings) -> list[Part]:
    """A table of a whole network lends the target's stations another one's weather, but not its air."""
    lead, *others = groups
    tables: dict[str, set[str]] = defaultdict(set)
    for part in parts:
        tables[part.place].update(part.stations)
    ours = set(lead.stations)
    beside = {name for stations in tables.values() if stations & ours for name in stations}
    asked_for = {name for word in listed(settings.station) for name in matching(word, beside)}
    kept = []
    for part in others:
        if part.of_kind("weather") or not set(part.stations) <= beside - ours - asked_for:
            kept.append(part)
        else:
            lead = lead.noting(
                f"Left out {shortlist(part.columns)}: measured only at {shortlist(part.stations, 5)}. "
                "To borrow another station's values, add it to data.station."
            )
    return [lead, *kept]


def require_common_time(lead: Part, others: Sequence[Part]) -> None:
    """One pollutant may have been measured in other years, but if no other file fits, something is wrong."""
    files = [part for part in others if part.place != lead.place]
    if files and not any(
        part.start.min() - DAY < lead.end.max() and lead.start.min() < part.end.max() + DAY for part in files
    ):
        raise InputError(
            f"{files[0].place} ({_span(files[0])}) shares no time with {lead.place} ({_span(lead)}). "
            "Check the files, or set data.date_order."
        )


@dataclass(frozen=True)
class Link:
    """A table, and which of its stations serves each of the lead's."""

    table: Part
    serving: Mapping[str, str]

    @property
    def lenders(self) -> list[str]:
        """The stations that serve others."""
        return sorted(
            {theirs for ours, theirs in self.serving.items() if ours != theirs and self.table.named}
        )


def under_lead_names(lead: Part, other: Part) -> Part:
    """Stations are matched by name, ignoring case."""
    ours = dict.fromkeys(lead.stations)
    spelt = {
        name: name if name in ours else next(iter(matching(name, ours)), name)
        for name in other.station.categories
    }
    if list(spelt) == list(spelt.values()):
        return other
    return replace(other, station=pd.Categorical(list(spelt.values()))[other.station.codes])


def linked(lead: Part, other: Part, settings: DataSettings) -> tuple[Part, Link]:
    """By name, or the nearest weather station. A single station that matches none serves them all."""
    if needs_pairing(lead, other, settings.weather_stations):
        lead, source = paired(lead, other, settings.weather_stations)
        sources = {name: source[rows[0]] for name, rows in lead.rows_by_station.items()}
        return lead, Link(other, {name: one for name, one in sources.items() if pd.notna(one)})
    if shared := set(other.stations) & set(lead.stations):
        link = Link(other, {name: name for name in shared})
    else:
        require(
            len(other.stations) == 1,
            f"{other.place}: none of its stations ({shortlist(other.stations, 5)}) is in {lead.place} "
            f"({shortlist(lead.stations, 5)}). Choose one with data.station, "
            "or pair them with data.rename_stations.",
        )
        link = Link(other, dict.fromkeys(lead.stations, other.stations[0]))
        if other.named or len(lead.stations) > 1:
            lead = lead.noting(f"Values from {other.stations[0]} are used for {shortlist(lead.stations, 5)}.")
    places = {ours: other.coordinates[one] for ours, one in link.serving.items() if one in other.coordinates}
    return replace(lead, coordinates=lead.coordinates or places), link


def join(lead: Part, link: Link, coverage: float) -> Part:
    """The lead's rows, with the other table's values averaged over their periods."""
    other, notes = replace(link.table, notes=()), []
    start, end = lead.start, lead.end
    # Dates are matched as dates; only times of day are moved between zones.
    if other.cadence < 1 or lead.cadence < 1:
        start, end = on_clock(start, lead.zone, other.zone), on_clock(end, lead.zone, other.zone)
        if (lead.zone is None) != (other.zone is None):
            stated, silent = (lead, other) if lead.zone else (other, lead)
            notes.append(
                f"{silent.place} is taken to be in {stated.zone} like {stated.place}; "
                "if not, set data.timezone."
            )
    source = pd.Categorical([link.serving.get(name) for name in lead.station.categories])[lead.station.codes]
    windows = overlaps(other, source, start, end)
    other = average(other, windows, dict.fromkeys(other.columns, coverage * ((end - start) / DAY)))
    if not windows.are_single:
        notes.append(f"{shortlist(other.columns)} from {other.place}: averaged over each sample's period.")
    if link.table.usual_days > 1.5 * lead.usual_days:
        notes.append(
            f"{shortlist(other.columns)} from {other.place}: each value covers a longer time than a row, and "
            "stands on all the rows within it."
        )
    other = other.renamed({name: f"{name} ({other.name})" for name in other.columns if name in lead.columns})
    return replace(
        lead,
        values=pd.concat([lead.values, other.values], axis=1),
        censored=pd.concat([lead.censored, other.censored], axis=1),
        limits=pd.concat([lead.limits, other.limits], axis=1),
        history=Deferred(lambda: {**lead.history, **other.history}),
        columns={**lead.columns, **other.columns},
        notes=(*lead.notes, *notes, *other.notes),
    )


def _span(part: Part) -> str:
    return f"{part.start.min()!s:.10} to {part.end.max()!s:.10}"
