"""From the tables as they were read to the target's table, and the others that are to be joined to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from bapfate.data.averaging import without_calm_directions
from bapfate.data.deferred import Deferred
from bapfate.data.history import derive_history
from bapfate.data.joining import (
    Link,
    at_stations,
    join,
    linked,
    require_common_time,
    stack_alike,
    under_lead_names,
    without_other_sites,
)
from bapfate.data.parts import Part, identity
from bapfate.data.samples import Suspect
from bapfate.data.screening import screened_predictors, without_stray_dates
from bapfate.data.settings import DataSettings
from bapfate.data.surroundings import with_all_periods
from bapfate.data.unit_steps import Step, checked_units
from bapfate.data.weather import weather_at
from bapfate.errors import InputError


@dataclass(frozen=True)
class Tables:
    lead: Part
    """The target's own rows."""
    reach: Part
    """The same, with the times and stations at which only other pollutants were measured."""
    links: Sequence[Link]
    fetched: Sequence[Part]
    """Weather from a model's grid, which is among the links too."""
    suspects: Sequence[Suspect]
    steps: Sequence[Step]
    unjoined: Sequence[str]
    """Why a table is not among the links."""

    @property
    def stations(self) -> set[str]:
        """All whose values are used, weather stations too."""
        return {*self.reach.stations, *(name for link in self.links for name in link.serving.values())}

    def joined(self, data: Part, coverage: float) -> Part:
        for link in self.links:
            data = join(data, link, coverage)
        return without_calm_directions(data) if self.links else data

    def whole(self, coverage: float) -> Part:
        """Every period at every station."""
        data = self.joined(with_all_periods(self.reach, self.links), coverage)
        return data.where(data.values.notna().any(axis=1).to_numpy()) if len(data) > len(self.lead) else data


def arrange(
    parts: Sequence[Part], target: str | None, settings: DataSettings, *, for_neighbours: bool = False
) -> Tables:
    """Neighbours borrow no pollutant and fetch nothing, and a table that cannot be joined is passed over."""
    column = next((part.columns[target] for part in parts if target and target in part.columns), None)
    key = column and identity(column)
    bare = [replace(part, notes=()) for part in parts]
    groups = at_stations(stack_alike(bare, column, settings.duplicates), settings)
    lead, *others = without_other_sites(groups, parts, settings) if target else groups
    lead = _located(lead, settings)
    require_common_time(lead, others)
    suspects: list[Suspect] = []
    steps: list[Step] = []

    def prepared(table: Part) -> Part:
        if target and settings.screen:
            # A pollutant may well have been measured on a few days of some other year.
            for name in [target] if target in table.columns else table.of_kind("weather")[:1]:
                table, strays = without_stray_dates(table, name)
                suspects.extend(strays)
            table, stretches, unsettled = checked_units(table, target)
            table, wild = screened_predictors(table, target)
            suspects.extend([*stretches, *wild])
            steps.extend(unsettled)
        table = without_calm_directions(table)
        return replace(table, history=Deferred(partial(derive_history, table)))

    lead = prepared(lead)
    repeats = [one for one in others if key in one.identities and set(one.columns) <= set(lead.columns)]
    unjoined = [
        f"Left out {one.place}: it gives the same columns for other lengths of time." for one in repeats
    ]
    others = [prepared(under_lead_names(lead, one)) for one in others if one not in repeats]
    air = [one for one in others if one.of_kind("pollutant") and set(one.stations) & set(lead.stations)]
    reach = with_all_periods(lead, [Link(one, {name: name for name in one.stations}) for one in air])
    reach = _with_facts_of(reach, air)
    fetched = [] if for_neighbours else weather_at(reach, settings)
    links = []
    for table in [*others, *map(prepared, fetched)]:
        if for_neighbours and table not in air:
            table = table.only(table.of_kind("weather"))
        try:
            if table.columns:
                reach, link = linked(reach.noting(*table.notes), table, settings)
                links.append(link)
        except InputError as error:
            if not for_neighbours and (settings.weather_stations or not settings.station):
                raise
            unjoined.append(f"Left out {error}")
    lead = replace(lead, notes=reach.notes, coordinates=reach.coordinates, sites=reach.sites)
    return Tables(lead, reach, links, fetched, suspects, steps, unjoined)


def _located(lead: Part, settings: DataSettings) -> Part:
    """`data.latitude` and `data.longitude` overrule a single station's file, and fill the gaps of several."""
    if settings.latitude is None or settings.longitude is None:
        return lead
    given = dict.fromkeys(lead.stations, (settings.latitude, settings.longitude))
    return replace(lead, coordinates={**given, **lead.coordinates} if len(given) > 1 else given)


def _with_facts_of(lead: Part, tables: Sequence[Part]) -> Part:
    for table in tables:
        lead = replace(
            lead, coordinates={**table.coordinates, **lead.coordinates}, sites={**table.sites, **lead.sites}
        )
    return lead
