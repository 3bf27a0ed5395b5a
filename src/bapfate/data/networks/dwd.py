"""DWD, the German weather service: the station series of its Climate Data Center, or their zip files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC

import numpy as np

from bapfate.data.networks.declaration import Network
from bapfate.data.networks.fields import NO_DIRECTION, SKY_HIDDEN, Field
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import NoTableError, Table, find_table
from bapfate.data.settings import DataSettings

_IS_METADATA = re.compile("(?i)(stations)?metadaten_|beschreibung_")
_POSITION = {"Geogr.Breite": "latitude", "Geogr.Laenge": "longitude", "Stationshoehe": "elevation"}


def with_station_history(sheets: Sequence[Sheet]) -> Sequence[Sheet]:
    """A zip's other members tell the station's history. Its last position is all that is kept of them."""
    series = [sheet for sheet in sheets if sheet.name.startswith("produkt_")]
    history = [sheet for sheet in sheets if _IS_METADATA.match(sheet.name)]
    if not (series and history):
        return sheets
    rows = (list(sheet.head.values()) for sheet in history)
    facts = next(
        (dict(zip(top[0], top[-1], strict=True)) for top in rows if top and "Geogr.Breite" in top[0]), {}
    )
    position = {new: facts[old] for old, new in _POSITION.items() if old in facts}
    others = [sheet for sheet in sheets if sheet not in series + history]
    return [*(_with_columns(sheet, position) for sheet in series), *others]


def _with_columns(sheet: Sheet, columns: dict[str, str]) -> Sheet:
    cells = sheet.cells.copy()
    for name, value in columns.items():
        cells[cells.shape[1]] = np.where(cells[0].str.strip().str.isdigit(), value, "")
        cells.iloc[0, -1] = name
    return replace(sheet, cells=cells)


def _series(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    if not any(name.upper().startswith("MESS_DATUM") for name in next(iter(sheet.head.values()))):
        raise NoTableError(f"{sheet.place}: is DWD's history of a station. Its series is named produkt_….")
    table = find_table(sheet, settings)
    cells = table.cells.apply(lambda column: column.str.strip()).replace(r"^-999(\.0*)?$", "", regex=True)
    names = {name.upper(): name for name in cells}
    if stamps := names.get("MESS_DATUM"):
        # Radiation is stamped to the minute: 2021030112:09.
        cells[stamps] = cells[stamps].str.replace(r"^(\d{10}):", r"\1", regex=True)
    cells = cells.drop(columns="eor", errors="ignore").rename(columns={names["STATIONS_ID"]: "station"})
    yield replace(table, cells=cells)


DWD = Network(
    name="DWD",
    signature=r"(?i)\AStations_ID,(MESS_DATUM|Stationsname|Stationshoehe|Von_Datum)",
    tables=_series,
    # Daily, hourly, ten-minute and monthly codes, and the names that came before them.
    fields={
        "TMK|TT(_TU|_STD|_10|_TER)?|MO_TT|LUFTTEMPERATUR": Field("temperature", "°C"),
        "T[NG]K|TN_10|M[OX]_TN|LUFTTEMP.*MINIMUM": Field("minimum_temperature", "°C"),
        "TXK|TX_10|M[OX]_TX|LUFTTEMP.*MAXIMUM": Field("maximum_temperature", "°C"),
        "TD(_STD|_10)?": Field("dew_point", "°C"),
        "UPM|RF_(TU|STD|10|TER)|REL_FEUCHTE": Field("humidity", "%"),
        "VPM|VP_STD|DAMPFDRUCK": Field("vapour_pressure", "hPa"),
        "PM|P0?|P_STD|PP_(10|TER)|LUFTDRUCK_.*": Field("pressure", "hPa"),
        "FM|FF?|FF_10|WINDGESCHWINDIGKEIT": Field("wind_speed", "m/s"),
        "FX(_911|_10)?|MX_FX|WINDSPITZE_MAXIMUM": Field("wind_gust", "m/s"),
        "DD?|DD_10|WINDRICHTUNG": Field("wind_direction", "°", codes=NO_DIRECTION),
        "RSK?|R1|RWS_10|MO_RR|NIEDERSCHLAGSHOEHE": Field("precipitation", "mm"),
        "SHK?_TAG|SCHNEEHOEHE": Field("snow_depth", "cm"),
        "NSH_TAG": Field("fresh_snow", "cm"),
        "SDK|SD_10|SD_STRAHL|MO_SD_S|SONNENSCHEINDAUER": Field("sunshine", "h"),
        "SD_SO|SD_LBERG|STUNDENSUMME_SONNENSCHEIN": Field("sunshine", "min"),
        "FG_(STRAHL|LBERG)|GS_10": Field("radiation", "J/cm²"),
        "NM|V_N|N_TER|MO_N|BEDECKUNGSGRAD": Field("cloud", "oktas", codes=SKY_HIDDEN),
        "V_VV": Field("visibility", "m"),
    },
    unread={
        "quality control": "QN.*|QUALITAETS_NIVEAU|STRUKTUR_VERSION",
        "a code": "RSK?F|WRTR|WW|.*_IND(_10)?|V_.*_I|NIEDERSCHLAGSFORM",
        "another date": "MESS_DATUM_WOZ",
        "the sun's position": "ZENIT",
    },
    zone=UTC,
    country="DE",
    hour_ending="R1|RWS_10|NIEDERSCHLAGSHOEHE|SD_.*|STUNDENSUMME.*|.*_LBERG|GS_10",
    credit=("Weather data: Deutscher Wetterdienst (DWD), processed.",),
)
