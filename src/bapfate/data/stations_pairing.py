"""Each air station's weather station: the nearest with data for its period and a like elevation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.names import counted, find_name, plain, shortlist
from bapfate.data.parts import Part
from bapfate.data.stations import Pairing, Site, distances, places_of
from bapfate.errors import InputError

KEY = "data.weather_stations"
FARTHEST_KM = 150
"""Twice the farthest that a town needs in Poland's synoptic network."""
ENOUGH_DAYS = 0.9
"""Of those that the most complete station in reach has."""
LIKE_METRES = 300
"""Two degrees of temperature, and about the depth of a winter inversion."""
# A summit rises this far, and this steeply, above another station. Poland's two rise 1,100 m or more, and its
# highest town 560 m at 9 m a kilometre.
SUMMIT_METRES, SUMMIT_METRES_PER_KM = 500, 15
ON_THE_SPOT_KM = 2
LAPSE_RATE = 0.0065
"""Kelvin per metre, in the standard atmosphere."""
ESSENTIAL = ("temperature", "wind_speed")


def needs_pairing(lead: Part, other: Part, chosen: Mapping[str, str] | None) -> bool:
    """Whether `other` is a network of weather stations, and their names do not settle who gets which."""
    kinds = {column.kind for column in other.columns.values()}
    if "weather" not in kinds or len(other.stations) < 2:
        return False
    unmatched = set(map(plain, lead.stations)) - set(map(plain, other.stations))
    if len(unmatched) == len(lead.stations):
        return True
    # Air stations that measure their own weather lend it to nobody.
    return "pollutant" not in kinds and bool(chosen or (unmatched and other.coordinates))


def paired(lead: Part, weather: Part, chosen: Mapping[str, str] | None) -> tuple[Part, pd.Categorical]:
    """The lead with its pairings and notes, and for each of its rows the weather station that serves it."""
    stations, sources = lead.stations, weather.stations
    km = distances(places_of(lead.coordinates, stations), places_of(weather.coordinates, sources))
    rise = _elevations(weather, sources) - _elevations(lead, stations)[:, None]
    coverage = _coverage(lead, weather)
    unlike = np.where(np.isnan(rise), _summits(weather) & (km > ON_THE_SPOT_KM), np.abs(rise) > LIKE_METRES)
    given = _given(lead, weather, chosen or {}, km)
    pairings = {}
    for row, station in enumerate(stations):
        if choice := given.get(station) or _nearest(km[row], coverage[row], unlike[row], sources):
            at = row, choice[0]
            facts = round(float(km[at]), 1), float(np.round(rise[at])), round(float(coverage[at]), 3)
            pairings[station] = Pairing(sources[choice[0]], *facts, choice[1])
    if not pairings:
        raise InputError(_refusal(lead, weather, km))
    sites = dict(lead.sites)
    for station, pairing in pairings.items():
        site = sites.get(station, Site())
        if pairing.weather_station not in (known.weather_station for known in site.pairings):
            sites[station] = replace(site, pairings=(*site.pairings, pairing))
    serving = [
        pairings[name].weather_station if name in pairings else None for name in lead.station.categories
    ]
    noted = replace(lead, sites=sites).noting(*_notes(lead, pairings))
    return noted, pd.Categorical(serving)[lead.station.codes]


def _given(
    lead: Part, weather: Part, chosen: Mapping[str, str], km: np.ndarray
) -> dict[str, tuple[int, str]]:
    """By the user, or by a shared name, unless the places differ: two networks may both count from 1."""
    sources = weather.stations
    positions = {plain(name): position for position, name in enumerate(sources)}
    given = {
        name: (position, "same name")
        for row, name in enumerate(lead.stations)
        if (position := positions.get(plain(name))) is not None and not km[row, position] > FARTHEST_KM
    }
    for station, source in chosen.items():
        # The categories still hold the stations that data.station left out.
        ours = find_name(KEY, str(station), list(lead.station.categories), lead.place, "station")
        theirs = find_name(KEY, str(source), sources, weather.place, "station")
        given[ours] = sources.index(theirs), f"set in {KEY}"
    return given


def _nearest(
    km: np.ndarray, coverage: np.ndarray, unlike: np.ndarray, sources: Sequence[str]
) -> tuple[int, str] | None:
    """One for the whole record, since a change of weather station would look like a change in the air."""
    in_reach = (km <= FARTHEST_KM) & (coverage > 0)
    if not in_reach.any():
        return None
    suitable = in_reach & ~unlike if (in_reach & ~unlike).any() else in_reach
    suitable &= coverage >= ENOUGH_DAYS * coverage[suitable].max()
    best, nearest = int(np.where(suitable, km, np.inf).argmin()), int(np.nanargmin(km))
    if unlike[best]:
        return best, "nearest; none in reach has a like elevation"
    if best == nearest:
        return best, "nearest"
    fault = "is at another elevation" if unlike[nearest] else "lacks data for the period"
    return best, f"{sources[nearest]} is nearer, but {fault}"


def _elevations(part: Part, stations: Sequence[str]) -> np.ndarray:
    return np.array([part.sites.get(station, Site()).elevation for station in stations], float)


def _summits(weather: Part) -> np.ndarray:
    """For air stations of unknown elevation, which are taken to stand where people live."""
    heights = _elevations(weather, weather.stations)
    thermometers = [name for name, column in weather.columns.items() if column.quantity == "temperature"]
    if np.isnan(heights).all() and thermometers:
        temperature = weather.values[thermometers[0]]
        chill = temperature.groupby(weather.start).transform("median") - temperature
        heights = chill.groupby(weather.station).mean()[weather.stations].to_numpy() / LAPSE_RATE
    places = places_of(weather.coordinates, weather.stations)
    rise = heights[:, None] - heights
    return ((rise > SUMMIT_METRES) & (rise > SUMMIT_METRES_PER_KM * distances(places, places))).any(axis=1)


def _coverage(lead: Part, weather: Part) -> np.ndarray:
    """For each station and weather station, the share of the first's days that have weather at the second."""
    essential = [name for name, column in weather.columns.items() if column.quantity in ESSENTIAL]
    present = weather.values[essential or list(weather.columns)].notna()
    present = present.loc[:, present.any()]
    quantities = [weather.columns[name].quantity if essential else "any" for name in present]
    usable = np.ones(len(weather), bool)
    for quantity in set(quantities):
        usable &= present.loc[:, [one == quantity for one in quantities]].any(axis=1).to_numpy()
    days = np.arange(lead.start.min().astype("datetime64[D]"), lead.end.max() + np.timedelta64(1, "D"), 86400)
    needed = _days_with_rows(lead, np.ones(len(lead), bool), days)
    return needed @ _days_with_rows(weather, usable, days).T / needed.sum(axis=1, keepdims=True)


def _days_with_rows(part: Part, rows: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Stations by days: 1 where one of these rows touches the day."""
    station = part.station.remove_unused_categories().codes[rows]
    open_rows = np.zeros((len(part.stations), len(days)), np.int32)
    np.add.at(open_rows, (station, np.maximum(np.searchsorted(days, part.start[rows], "right") - 1, 0)), 1)
    np.add.at(open_rows, (station, np.minimum(np.searchsorted(days, part.end[rows]), len(days) - 1)), -1)
    return (open_rows.cumsum(axis=1) > 0).astype(np.float32)


def _refusal(lead: Part, weather: Part, km: np.ndarray) -> str:
    start = f"{weather.place}: none of its stations ({shortlist(weather.stations, 5)})"
    remedy = f'pair them with "{KEY}={{station:weather station}}".'
    if np.isnan(km).all():
        unplaced = weather if lead.coordinates else lead
        return (
            f"{start} is in {lead.place} ({shortlist(lead.stations, 5)}), and {unplaced.place} has no "
            f"coordinates. Add a table of station, latitude and longitude to data.path, choose one with "
            f"data.station, or {remedy}"
        )
    if np.nanmin(km) > FARTHEST_KM:
        return (
            f"{start} is within {FARTHEST_KM} km of a station in {lead.place}; the nearest is "
            f"{np.nanmin(km):,.0f} km away. Check that latitude and longitude are not swapped, or {remedy}"
        )
    return (
        f"{start} within {FARTHEST_KM} km has weather for the days of {lead.place}. Check the files' years."
    )


def _notes(lead: Part, pairings: Mapping[str, Pairing]) -> list[str]:
    def told(station: str) -> str:
        km = pairings[station].km
        return (
            f"{station} from {pairings[station].weather_station}{'' if np.isnan(km) else f' ({km:.0f} km)'}"
        )

    farthest_first = sorted(pairings, key=lambda station: -np.nan_to_num(pairings[station].km))
    sources = {pairing.weather_station for pairing in pairings.values()}
    notes = [
        f"Weather for {shortlist(list(map(told, farthest_first)), 3)}, from "
        f"{counted(len(sources), 'weather station')} in all. weather_pairs.csv has each pairing, farthest "
        f"first; {KEY} sets others."
        if len(pairings) > 3
        else f"Weather for {', '.join(map(told, pairings))}. {KEY} sets another."
    ]
    unserved = [station for station in lead.stations if station not in pairings]
    if unplaced := [station for station in unserved if station not in lead.coordinates]:
        notes.append(f"No weather for {shortlist(unplaced, 5)}: no coordinates. Add them, or set {KEY}.")
    if remote := [station for station in unserved if station in lead.coordinates]:
        notes.append(
            f"No weather for {shortlist(remote, 5)}: none measured within {FARTHEST_KM} km on those days. "
            f"{KEY} names a farther one."
        )
    return notes
