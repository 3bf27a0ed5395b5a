"""KNMI, the Dutch weather service: daily and hourly series, from its zip files or its form."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC

from bapfate.data.networks.declaration import Network
from bapfate.data.networks.fields import NO_DIRECTION, SKY_HIDDEN, TRACE, Field, cells_of
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import Table, distinct_names, find_table
from bapfate.data.settings import DataSettings

_HEADER = re.compile(r"(?m)^[# ]*(STN, *YYYYMMDD,.*)")
# "# 260:  5.180  52.100  1.90  DE BILT"
_STATION = re.compile(
    r"(?m)^# *(?P<code>\d+):? +(?P<longitude>\S+) +(?P<latitude>\d\d\.\d+) +(?P<elevation>\S+)"
)
_RENAMED = {"STN": "station", "YYYYMMDD": "date", "HH": "hour", "H": "hour"}


def _series(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    if header := _HEADER.search(sheet.text):
        names = distinct_names(name.strip() for name in header[1].strip().rstrip(",").split(","))
        skipped = sheet.text.count("\n", 0, header.start()) + 1
        table = Table(sheet, cells_of(sheet, sheet.text, names, ",", skipped))
    else:
        table = find_table(sheet, settings)
    cells = table.cells.rename(columns=_RENAMED)
    stations = list(_STATION.finditer(sheet.text, 0, header.start() if header else 0))
    for fact in ("latitude", "longitude", "elevation") if stations else ():
        cells[fact] = cells["station"].map({found["code"]: found[fact] for found in stations}).fillna("")
    yield replace(table, cells=cells)


KNMI = Network(
    name="KNMI",
    signature=r"^[#, ]*STN,+YYYYMMDD,",
    tables=_series,
    keys={"stamp": "end"},
    # From the legend at the top of its files.
    fields={
        "TG|T": Field("temperature", "°C", 0.1),
        "TN|T10N?": Field("minimum_temperature", "°C", 0.1),
        "TX": Field("maximum_temperature", "°C", 0.1),
        "TD": Field("dew_point", "°C", 0.1),
        "UG|U": Field("humidity", "%"),
        "UN|UX": Field("humidity_extreme", "%"),
        "PG|P": Field("pressure", "hPa", 0.1),
        "PN|PX": Field("pressure_extreme", "hPa", 0.1),
        "DDVEC|DD": Field("wind_direction", "°", codes=NO_DIRECTION),
        "FG|FH|FF": Field("wind_speed", "m/s", 0.1),
        "FHVEC": Field("vector_mean_wind", "m/s", 0.1),
        "FHN|FHX": Field("wind_extreme", "m/s", 0.1),
        "FXX|FX": Field("wind_gust", "m/s", 0.1),
        "RH|RD": Field("precipitation", "mm", 0.1, codes=TRACE),
        "RHX": Field("hourly_rain_maximum", "mm", 0.1, codes=TRACE),
        "DR": Field("rain_duration", "h", 0.1, codes=TRACE),
        "SQ": Field("sunshine", "h", 0.1, codes=TRACE),
        "SP": Field("relative_sunshine", "%"),
        "Q": Field("radiation", "J/cm²"),
        "NG|N": Field("cloud", "oktas", codes=SKY_HIDDEN),
        "EV24": Field("evaporation", "mm", 0.1),
    },
    unread={
        "the hour of an extreme": "(FHX|FHN|FXX|TN|TX|T10N|RHX|PX|PN|VVN|VVX|UX|UN)H",
        "a code": "VV[NX]?|WW|IX|SX|[MRSOY]",
    },
    zone=UTC,
    country="NL",
    credit=("Weather data: Royal Netherlands Meteorological Institute (KNMI).",),
)
