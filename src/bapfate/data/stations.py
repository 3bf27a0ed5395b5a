"""What is known of a station besides its measurements: its name, town and surroundings, and its weather."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np
import pandas as pd

from bapfate.data.names import plain, split_unit

Coordinates = Mapping[str, tuple[float, float]]
Area = Literal["urban", "suburban", "rural"]
Influence = Literal["background", "traffic", "industrial"]

EARTH_RADIUS_KM = 6371
SAME_TOWN_KM = 5
METRES_IN_A_FOOT = 0.3048
ELEVATIONS = (-450, 9000)
"""Anything outside is a code for "unknown"."""

# Whole plain headers, in order of preference.
HEADERS = {
    "name": (
        "(airquality|local)?(station|site|location)s?name|nazwa(stacji)?|name|nom(bre)?|naziv|nazev",
        "station|site",
    ),
    "town": ("(town|city|municipality|locality|village)(name)?|miejscowosc|miasto|stadt|ort|gemeinde|obec",),
    "elevation": (
        "(station|site)?(elev(ation)?|alt(itude)?)(m|ft|m?asl)?|wysokosc(m?npm)?|(stations)?ho(e)?he",
    ),
    "area": (
        "(airquality)?(station|site)?area(type|classification)?|(kind|type)ofarea|typobszaru|locationsetting",
    ),
    "influence": (
        "(airquality)?(station|site|environment|location)?(type|classification)|typstacji|landuse",
    ),
}
# The first that fits, since "suburban" holds "urban".
AREAS: dict[Area, str] = {
    "rural": "rural|remote|pozamiejsk|l(a|ae)ndlich|venkov",
    "suburban": "suburb|periurb|podmiejsk|vorst(a|ae)dt|predmest",
    "urban": "urban|urbain|miejsk|st(a|ae)dt|mestsk",
}
INFLUENCES: dict[Influence, str] = {
    "traffic": "traff?ic|(road|kerb)side|komunikac|verkehr",
    "industrial": "industr|przemysl",
    "background": "background|^tlo|hintergrund",
}


@dataclass(frozen=True)
class Pairing:
    """The station whose weather stands for another's."""

    weather_station: str
    km: float
    metres_higher: float
    """NaN unless both elevations are known."""
    coverage: float
    """The share of the station's days that have weather."""
    reason: str


@dataclass(frozen=True)
class Site:
    name: str | None = None
    town: str | None = None
    elevation: float | None = None
    """Metres above sea level."""
    area: Area | None = None
    influence: Influence | None = None
    pairings: tuple[Pairing, ...] = ()

    def completed_by(self, other: "Site") -> "Site":
        unknown = (field.name for field in fields(self) if getattr(self, field.name) is None)
        return replace(self, **{name: getattr(other, name) for name in unknown})


def header_like(patterns: Sequence[str], headers: Collection[str]) -> str | None:
    """The header that fits the earliest pattern, with or without its unit or remark."""
    spellings = {header: (plain(split_unit(header)[0]), plain(header.split("(")[0])) for header in headers}
    fitting = (
        header
        for pattern in patterns
        for header in headers
        if any(re.fullmatch(pattern, spelling) for spelling in spellings[header])
    )
    return next(fitting, None)


def sites_in(cells: pd.DataFrame, stations: Iterable[str]) -> dict[str, Site]:
    """From text with a row for each station. Those of which it says nothing are left out."""
    found = {key: header_like(patterns, list(cells)) for key, patterns in HEADERS.items()}
    texts = (cells[header].tolist() if header else [""] * len(cells) for header in found.values())
    metres = METRES_IN_A_FOOT if re.search(r"(?i)(ft|feet)\W*$", found["elevation"] or "") else 1
    sites = {}
    for station, *row in zip(stations, *texts, strict=True):
        name, town, elevation, area, influence = (" ".join(text.split()) for text in row)
        # One column may say both: "Urban Background".
        setting = plain(f"{influence} {area}")
        sites[station] = Site(
            name=name if plain(name) not in ("", plain(station)) else None,
            town=town if plain(town) not in ("", "na", "notinacity") else None,
            elevation=_elevation(elevation, metres),
            area=next((key for key, words in AREAS.items() if re.search(words, setting)), None),
            influence=next((key for key, words in INFLUENCES.items() if re.search(words, setting)), None),
        )
    return {station: site for station, site in sites.items() if site != Site()}


def _elevation(text: str, metres: float) -> float | None:
    digits = re.sub(r"(?<=\d)[ ,](?=\d{3}\b)", "", text).replace(",", ".").replace("−", "-")
    number = re.match(r"-?\d+(\.\d+)?", digits)
    height = metres * float(number[0]) if number else np.nan
    return height if ELEVATIONS[0] < height < ELEVATIONS[1] else None


def station_names(sites: Mapping[str, Site], stations: Collection[str]) -> dict[str, str]:
    """What prose and figures call each station: its name or town, with its code where that is shared."""
    known = {station: sites.get(station, Site()) for station in stations}
    usual = {station: site.name or site.town or station for station, site in known.items()}
    repeats = Counter(usual.values())
    return {station: name if repeats[name] == 1 else f"{name} ({station})" for station, name in usual.items()}


def towns(sites: Mapping[str, Site], coordinates: Coordinates, stations: Collection[str]) -> dict[str, str]:
    """Stations that share their air. One whose town is not stated joins any station within 5 km."""
    from scipy.sparse.csgraph import connected_components

    stations = list(stations)
    stated = [sites.get(station, Site()).town for station in stations]
    number = pd.factorize(np.array([plain(town) if town else None for town in stated], object))[0]
    unstated = number < 0
    places = places_of(coordinates, stations)
    near = (distances(places, places) < SAME_TOWN_KM) & unstated[:, None]
    groups = connected_components(near | ((number[:, None] == number) & ~unstated), directed=False)[1]
    titles: dict[int, str] = {}
    for position in np.argsort(unstated, kind="stable"):
        titles.setdefault(groups[position], stated[position] or stations[position])
    return {station: titles[group] for station, group in zip(stations, groups, strict=True)}


def places_of(coordinates: Coordinates, stations: Iterable[str]) -> np.ndarray:
    """A row of latitude and longitude for each station; NaN where they are unknown."""
    return np.array([coordinates.get(station, (np.nan, np.nan)) for station in stations]).reshape(-1, 2)


def distances(places: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Great-circle kilometres from each place to each other one; NaN where either is unknown."""
    (north, east), (other_north, other_east) = np.radians(places).T[:, :, None], np.radians(others).T
    haversine = (
        np.sin((north - other_north) / 2) ** 2
        + np.cos(north) * np.cos(other_north) * np.sin((east - other_east) / 2) ** 2
    )
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def pairing_table(sites: Mapping[str, Site]) -> pd.DataFrame:
    """A row for each station and the weather station that serves it, the farthest first."""
    rows = [{"station": name, **vars(pairing)} for name, site in sites.items() for pairing in site.pairings]
    table = pd.DataFrame(rows, columns=["station", *(field.name for field in fields(Pairing))])
    return table.sort_values(["km", "station"], ascending=[False, True], ignore_index=True)
