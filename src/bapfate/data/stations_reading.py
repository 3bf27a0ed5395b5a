"""Tables of stations among the user's files, and what they add to the measurements."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from unicodedata import normalize

import pandas as pd

from bapfate.data.names import counted, matching, plain, shortlist
from bapfate.data.networks import network_of
from bapfate.data.parts import Part, merge_duplicates
from bapfate.data.quantities import recognise
from bapfate.data.reading.dates import DATE
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import NUMBER
from bapfate.data.settings import DataSettings, listed
from bapfate.data.stations import HEADERS, Coordinates, Site, header_like, sites_in
from bapfate.errors import InputError, require

TITLE_ROWS = 10
# Whole plain headers, in order of preference.
CODE = (
    "kodnowy|nowykod(stacji)?|new(station|site)?(code|id)",
    "(airquality)?(station|site|location)s?(eoi)?(code|id|no|number)|kodstacji|ukairid|code|kod",
    "station|site|location|stacja|stanica|stanice|estacion|stazione|mess(stelle|station)",
    "id",
    *HEADERS["name"],
)
OLD_CODES = ("(old|former|previous)(station|site)?(code|id)s?|kodstary|starykod.*",)
LATITUDE = ("(station|site|geo)?lat(itude)?(n|deg|dd|wgs84)?|wgs84φn|szerokosc(geo.*)?|(geo)?breite",)
LONGITUDE = (
    "(station|site|geo)?(lon|lng|long|longitude)(e|deg|dd|wgs84)?|wgs84λe|dlugosc(geo.*)?|(geo)?lae?nge",
)
ROW_NUMBER = "nr|lp|"
UNKNOWN = re.compile(r"(?i)[-–?]*|n/?a|nan|null|none|brak( danych)?|-9{2,}([.,]\d*)?|-?9{3,}([.,]\d*)?")
DEGREES = re.compile(
    r"(?i)(?P<before>[-+nsew]?) ?(?P<degrees>\d+(\.\d*)?) ?[°º:]? ?"
    r"((?<!\d)(?P<minutes>\d\d?(\.\d*)?) ?['′’:]? ?)?((?<!\d)(?P<seconds>\d\d?(\.\d*)?) ?[\"'′″”]* ?)?"
    r"(?P<after>[nsew]?)"
)


@dataclass(frozen=True)
class StationTable:
    place: str
    sites: Mapping[str, Site]
    """Has every code."""
    coordinates: Coordinates
    new_codes: Mapping[str, str]
    """By old code."""


def station_tables(sheets: Sequence[Sheet]) -> tuple[list[StationTable], list[Sheet]]:
    """The sheets that list stations, read; and the other sheets."""
    tables = [_station_table(sheet) for sheet in sheets]
    others = [sheet for sheet, table in zip(sheets, tables, strict=True) if table is None]
    return [table for table in tables if table], others


def _station_table(sheet: Sheet) -> StationTable | None:
    titles = takewhile(lambda row: not any(map(DATE.fullmatch, row[1])), sheet.head.items())
    codes = ((number, header_like(CODE, row)) for number, row in islice(titles, TITLE_ROWS))
    number, code = next((found for found in codes if found[1]), (0, None))
    if code is None:
        return None
    header = sheet.head[number]
    kinds, others = (
        (OLD_CODES, LATITUDE, LONGITUDE, *HEADERS.values()),
        [one for one in header if one != code],
    )
    describing = {found for patterns in kinds if (found := header_like(patterns, others))}
    # A network's export may list its stations above the measurements.
    if not describing or network_of(sheet).name:
        return None
    is_first = [bool(name) and name not in header[:position] for position, name in enumerate(header)]
    cells = sheet.cells.loc[number + 1 :].set_axis(header, axis=1).loc[:, is_first]
    return _read(cells, code, sheet.place) if _lists_stations(cells, code, describing) else None


def _lists_stations(cells: pd.DataFrame, code: str, describing: set[str]) -> bool:
    """It holds no measurements, or has one undated row for each station."""
    top = cells.head(100)
    # Under a title that describes the station, the same columns go on with the measurements' dates.
    if top.empty or any(_mostly(top[name], DATE) for name in (code, *describing)):
        return False
    top = top.drop(columns=[code, *describing])
    numeric = [
        name for name in top if _mostly(top[name], NUMBER) and not re.fullmatch(ROW_NUMBER, plain(name))
    ]
    measures = any(recognise(name) for name in top)
    if not numeric and not measures:
        return True
    codes = cells[code][cells[code] != ""]
    is_dated = any(_mostly(top[name], DATE) for name in top)
    return not (measures and is_dated) and codes.head(1000).is_unique and codes.is_unique


def _mostly(cells: pd.Series, pattern: re.Pattern[str]) -> bool:
    filled = [cell for cell in map(str.strip, cells.tolist()) if cell]
    return sum(bool(pattern.fullmatch(cell)) for cell in filled) > len(filled) / 2


def _read(cells: pd.DataFrame, code: str, place: str) -> StationTable:
    cells = cells.map(lambda cell: " ".join(normalize("NFC", cell).split()))
    cells = cells[cells[code] != ""]
    codes = cells[code].tolist()
    old = header_like(OLD_CODES, list(cells))
    new_codes = {
        former: new
        for new, written in zip(codes, cells[old].tolist() if old else (), strict=False)
        for former in re.split(r" ?[,;|] ?", written)
        if not UNKNOWN.fullmatch(former)
    }
    sites = dict.fromkeys(codes, Site()) | sites_in(cells.drop(columns=code), codes)
    # A code that is still in use is not an old one, whoever had it before.
    renamed = {former: new for former, new in new_codes.items() if former not in sites}
    return StationTable(place, sites, _coordinates(cells, code, place), renamed)


def _coordinates(cells: pd.DataFrame, code: str, place: str) -> dict[str, tuple[float, float]]:
    north, east = header_like(LATITUDE, list(cells)), header_like(LONGITUDE, list(cells))
    if not (north and east):
        return {}
    found: dict[str, tuple[float, float]] = {}
    for row, station, latitude, longitude in cells[[code, north, east]].itertuples():
        if UNKNOWN.fullmatch(latitude) or UNKNOWN.fullmatch(longitude):
            continue
        where = f"{place}, row {row}"
        point = _degrees(latitude, 90, f"{where}: {north}"), _degrees(longitude, 360, f"{where}: {east}")
        if point == (0, 0):
            continue
        first = found.setdefault(station, point)
        require(
            abs(first[0] - point[0]) + abs(first[1] - point[1]) < 0.1,
            f"{where}: {station} is listed again, at another place. Keep one row, or give each its own code.",
        )
    return found


def _degrees(text: str, most: float, where: str) -> float:
    if found := DEGREES.fullmatch(text.replace(",", ".").replace("−", "-")):
        parts = (float(found[part] or 0) for part in ("degrees", "minutes", "seconds"))
        size = sum(part / 60**power for power, part in enumerate(parts))
        if size <= most:
            return -size if set(f"{found['before']}{found['after']}".lower()) & set("-sw") else size
    raise InputError(
        f"{where} is {text!r}. Give degrees of at most {most}, such as 50.87, or leave it empty."
    )


def with_old_codes(settings: DataSettings, tables: Sequence[StationTable]) -> DataSettings:
    """Settings that also read the other codes of `data.station`; the same object if it has none."""
    wanted = listed(settings.station)
    others = [old for old, new in _renaming(tables, settings).items() if matching(new, wanted)]
    return replace(settings, station=[*wanted, *others]) if others else settings


def _renaming(tables: Sequence[StationTable], settings: DataSettings) -> dict[str, str]:
    """To each station's newest code, or to the one that the user asked for."""
    steps = {old: new for table in tables for old, new in table.new_codes.items()}
    newest = {old: steps.get(new, new) for old, new in steps.items()}
    asked = {newest[old]: old for word in listed(settings.station) for old in matching(word, newest)}
    renaming = {old: asked.get(new, new) for old, new in newest.items()} | asked
    return {old: new for old, new in renaming.items() if old != new}


def described(parts: Sequence[Part], tables: Sequence[StationTable], settings: DataSettings) -> list[Part]:
    """The parts with one code for each station, and with what the tables say of their stations."""
    if not tables:
        return list(parts)
    places = shortlist(dict.fromkeys(table.place for table in tables), 2)
    require(
        parts or settings.station,
        f"{places}: lists stations, and has no measurements. Add their files to data.path.",
    )
    renaming = _renaming(tables, settings)
    joined = sorted({name for part in parts for name in part.stations} & set(renaming))
    parts = [_recoded(part, renaming, settings.duplicates) for part in parts]
    stations = {name for part in parts for name in part.stations}
    sites: dict[str, Site] = {}
    coordinates: dict[str, tuple[float, float]] = {}
    notes, used = [], set()
    for table in tables:
        for station, code in _codes_of(stations, table).items():
            used.add(table.place)
            sites[station] = sites.get(station, Site()).completed_by(table.sites[code])
            if code in table.coordinates:
                coordinates.setdefault(station, table.coordinates[code])
    if joined:
        changes = shortlist([f"{old} is {renaming[old]}" for old in joined], 5)
        notes.append(f"{counted(len(joined), 'station')} changed code, and each is one record: {changes}.")
    if not used and stations:
        notes.append(f"Left out {places}: it lists none of the stations ({shortlist(sorted(stations), 3)}).")
    return [_with_sites(part, sites, coordinates).noting(*notes) for part in parts]


def _recoded(part: Part, renaming: Mapping[str, str], duplicates: str) -> Part:
    if not renaming.keys() & set(part.station.categories):
        return part
    recoded = replace(
        part,
        station=pd.Categorical([renaming.get(old, old) for old in part.station.categories])[
            part.station.codes
        ],
        coordinates={renaming.get(old, old): point for old, point in part.coordinates.items()},
        sites={renaming.get(old, old): site for old, site in part.sites.items()},
    )
    return merge_duplicates(recoded, duplicates, lambda row: str(part.station[row]))


def _codes_of(stations: set[str], table: StationTable) -> dict[str, str]:
    """Measurements may give a station's code in another case, its old code, or its name."""
    names = {plain(site.name): code for code, site in table.sites.items() if site.name}
    codes = {plain(old).lstrip("0"): new for old, new in table.new_codes.items()}
    codes |= {plain(code).lstrip("0"): code for code in table.sites}
    # A spreadsheet drops a code's leading zeros.
    spellings = names | codes
    found = {
        station: station if station in table.sites else spellings.get(plain(station).lstrip("0"))
        for station in stations
    }
    return {station: code for station, code in found.items() if code}


def _with_sites(part: Part, sites: Mapping[str, Site], coordinates: Coordinates) -> Part:
    """What the measurements' own file says comes first."""
    listed_here = [station for station in part.stations if station in sites]
    completed = {name: part.sites.get(name, Site()).completed_by(sites[name]) for name in listed_here}
    located = {name: coordinates[name] for name in listed_here if name in coordinates}
    return replace(part, sites={**part.sites, **completed}, coordinates={**located, **part.coordinates})
