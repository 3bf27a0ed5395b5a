"""Archives of climate whose tables are ordinary, but whose names and numbers are codes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC

import numpy as np

from bapfate.data.networks.declaration import Network
from bapfate.data.networks.fields import NO_DIRECTION, SKY_HIDDEN, Field
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.flags import Flags
from bapfate.data.reading.layout import Table, find_table
from bapfate.data.settings import DataSettings

RARER = "a rarer element"


@dataclass(frozen=True)
class _Spelt:
    """An ordinary table in an archive's own words."""

    names: Mapping[str, str]
    """Patterns for headers, and what the reader knows them by."""
    words: Mapping[str, str] = field(default_factory=dict)
    """Cells that stand for a number, or for none."""

    def __call__(self, sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
        table = find_table(sheet, settings)
        names = {
            old: found.expand(new)
            for pattern, new in self.names.items()
            for old in table.cells
            if (found := re.fullmatch(pattern, old))
        }
        yield replace(table, cells=table.cells.rename(columns=names).replace(dict(self.words)))


ECAD = Network(
    name="ECA&D",
    signature=r"^(STAID,)?SOUID,DATE,\w\w,Q_\w\w$",
    tables=_Spelt({"STAID": "station", "Q_(..)": r"\1 flag"}),
    fields={
        "TG": Field("temperature", "°C", 0.1),
        "TN": Field("minimum_temperature", "°C", 0.1),
        "TX": Field("maximum_temperature", "°C", 0.1),
        "RR": Field("precipitation", "mm", 0.1),
        "PP": Field("pressure", "hPa", 0.1),
        "FG": Field("wind_speed", "m/s", 0.1),
        "FX": Field("wind_gust", "m/s", 0.1),
        "DD": Field("wind_direction", "°", codes=NO_DIRECTION),
        "HU": Field("humidity", "%"),
        "CC": Field("cloud", "oktas", codes=SKY_HIDDEN),
        "SS": Field("sunshine", "h", 0.1),
        "SD": Field("snow_depth", "cm"),
        "QQ": Field("radiation", "W/m²"),
    },
    unread={"identifier": "SOUID"},
    # Suspect, and missing.
    flags=Flags(invalid="[19]"),
    credit=("Weather data: European Climate Assessment & Dataset (Klein Tank et al. 2002).",),
)

GHCN = Network(
    name="NOAA GHCN-Daily",
    # A station's whole file. Orders from NOAA's form begin otherwise, and do not say which units were chosen.
    signature=r"\ASTATION,DATE,LATITUDE,LONGITUDE,ELEVATION,NAME,(PRCP|TMAX|TAVG),.*\n\w+,\d+-\d\d-\d\d,",
    tables=_Spelt({"(....)_ATTRIBUTES": r"\1 flag"}),
    fields={
        "TAVG": Field("temperature", "°C", 0.1),
        "TMIN": Field("minimum_temperature", "°C", 0.1),
        "TMAX": Field("maximum_temperature", "°C", 0.1),
        "PRCP": Field("precipitation", "mm", 0.1),
        "SNWD": Field("snow_depth", "mm"),
        "AWND": Field("wind_speed", "m/s", 0.1),
    },
    unread={RARER: r"(?!DATE|NAME)\w{4}( flag)?"},
    # Of the marks for measurement, quality and source, the second names a check that failed.
    flags=Flags(invalid="[^,]*,[A-Z],.*"),
    credit=("Weather data: NOAA National Centers for Environmental Information.",),
)

METEO_FRANCE = Network(
    name="Météo-France",
    signature=r"\ANUM_POSTE,NOM_USUEL,LAT,LON,ALTI,AAAAMMJJ",
    tables=_Spelt({"NUM_POSTE": "station", "ALTI": "elevation", "AAAAMMJJ.*": "date", "Q(.+)": r"\1 flag"}),
    # Daily and hourly codes. "En mm et 1/10" in its documentation means one decimal, and no tenths.
    fields={
        "TM?": Field("temperature", "°C"),
        "TN": Field("minimum_temperature", "°C"),
        "TX": Field("maximum_temperature", "°C"),
        "TD": Field("dew_point", "°C"),
        "UM?": Field("humidity", "%"),
        "PMERM?|PSTAT": Field("pressure", "hPa"),
        "FFM?": Field("wind_speed", "m/s"),
        "FXI": Field("wind_gust", "m/s"),
        "DD": Field("wind_direction", "°", codes=NO_DIRECTION),
        "RR1?": Field("precipitation", "mm"),
        "INST?": Field("sunshine", "min"),
        "GLOT?": Field("radiation", "J/cm²"),
        "N": Field("cloud", "oktas", codes=SKY_HIDDEN),
    },
    unread={RARER: r"(?!LAT|LON|NOM)(?-i:[A-Z\d_]+)( flag)?"},
    # Doubtful.
    flags=Flags(invalid="2"),
    zone=UTC,
    country="FR",
    hour_ending="RR1|INS|GLO",
    credit=("Weather data: Météo-France.",),
)

AEMET = Network(
    name="AEMET",
    signature=r"(?i)\A,?fecha,indicativo,nombre,provincia,altitud,",
    # Too little rain to measure, and rain that is counted with a later day's.
    tables=_Spelt({"indicativo": "station", "altitud": "elevation"}, {"Ip": "0", "Acum": ""}),
    fields={
        "tmed": Field("temperature", "°C"),
        "tmin": Field("minimum_temperature", "°C"),
        "tmax": Field("maximum_temperature", "°C"),
        "prec": Field("precipitation", "mm"),
        # Of the day's strongest gust, in tens of degrees.
        "dir": Field("wind_direction", "°", 10, codes={88: np.nan, 99: np.nan}),
        "velmedia": Field("wind_speed", "m/s"),
        "racha": Field("wind_gust", "m/s"),
        "sol": Field("sunshine", "h"),
        "presM(ax|in)": Field("pressure_extreme", "hPa"),
        "hrMedia": Field("humidity", "%"),
        "hrM(ax|in)": Field("humidity_extreme", "%"),
    },
    unread={"the hour of an extreme": "hora.+"},
    country="ES",
    credit=("Weather data: © AEMET.",),
)
