"""NOAA's weather of the world's stations: days in GSOD, and hours in ISD-lite."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC

import numpy as np
import pandas as pd

from bapfate.data.networks.declaration import Network
from bapfate.data.networks.fields import NO_DIRECTION, TRACE, Field, cells_of
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import Table, find_table
from bapfate.data.settings import DataSettings

_CREDIT = ("Weather data: NOAA National Centers for Environmental Information.",)
_FOLLOWED_BY_A_COUNT = ("TEMP", "DEWP", "SLP", "STP", "VISIB", "WDSP")
_NINES = {999.9: np.nan, 9999.9: np.nan}
_KNOT, _INCH, _MILE = 1852 / 3600, 25.4, 1.609344


def _gsod_text(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    """Counts of observations have no header, and a letter or star may follow a value."""
    text = (sheet.text or sheet.cells.to_csv(header=False, index=False)).lstrip()
    text = re.sub(r"(?m)^STN.*\n?", lambda line: "\n" if line.start() else line[0], re.sub("[,;]", " ", text))
    names = []
    for name in text.partition("\n")[0].split():
        names += [name, f"{name}_ATTRIBUTES"] if name in _FOLLOWED_BY_A_COUNT else [name]
    cells = cells_of(sheet, text, names, r"\s+", skipped=1)
    for name in {"MAX", "MIN", "PRCP"} & set(cells):
        cells[[name, f"{name}_ATTRIBUTES"]] = cells[name].str.extract(r"(.*?)([*A-I]?)$")
    station = cells.pop("STN---") + cells.pop("WBAN")
    yield Table(
        sheet, _without_false_zeros(cells.assign(station=station).rename(columns={"YEARMODA": "date"}))
    )


def _gsod_csv(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    table = find_table(sheet, settings)
    cells = table.cells.copy()
    if "STP" in cells:
        # These files lose the thousand of a station pressure: 1003.5 is written 003.5.
        pressure = pd.to_numeric(cells["STP"], errors="coerce")
        cells["STP"] = cells["STP"].mask(pressure < 100, (pressure + 1000).astype("str"))
    yield replace(table, cells=_without_false_zeros(cells))


def _without_false_zeros(cells: pd.DataFrame) -> pd.DataFrame:
    """H marks a day whose rain is given as none, although some was observed."""
    if {"PRCP", "PRCP_ATTRIBUTES"} <= set(cells):
        cells["PRCP"] = cells["PRCP"].mask(cells["PRCP_ATTRIBUTES"].str.strip() == "H", "")
    return cells.drop(columns=cells.filter(like="_ATTRIBUTES").columns)


GSOD = Network(
    name="NOAA GSOD",
    signature=r"\ASTN---,WBAN,YEARMODA",
    tables=_gsod_text,
    fields={
        "TEMP": Field("temperature", "°C", 5 / 9, 32, _NINES),
        "MIN": Field("minimum_temperature", "°C", 5 / 9, 32, _NINES),
        "MAX": Field("maximum_temperature", "°C", 5 / 9, 32, _NINES),
        "DEWP": Field("dew_point", "°C", 5 / 9, 32, _NINES),
        "SLP": Field("pressure", "hPa", codes={9999.9: np.nan}),
        "STP": Field("pressure", "hPa", codes=_NINES),
        "VISIB": Field("visibility", "km", _MILE, codes=_NINES),
        "WDSP": Field("wind_speed", "m/s", _KNOT, codes=_NINES),
        "MXSPD": Field("wind_extreme", "m/s", _KNOT, codes=_NINES),
        "GUST": Field("wind_gust", "m/s", _KNOT, codes=_NINES),
        "PRCP": Field("precipitation", "mm", _INCH, codes={99.99: np.nan}),
        "SNDP": Field("snow_depth", "cm", _INCH / 10, codes=_NINES),
    },
    unread={"a code": "FRSHTT"},
    zone=UTC,
    credit=_CREDIT,
)
GSOD_CSV = replace(GSOD, signature=r"\ASTATION,(?=.*\bDATE\b).*\b(FRSHTT|MXSPD|WDSP)\b", tables=_gsod_csv)

_ISD_FIELDS = {
    "temp": Field("temperature", "°C", 0.1),
    "dew_point": Field("dew_point", "°C", 0.1),
    "pressure_msl": Field("pressure", "hPa", 0.1),
    "wind_direction": Field("wind_direction", "°", codes=NO_DIRECTION),
    "wind_speed": Field("wind_speed", "m/s", 0.1),
    # Codes above 8 are a hidden sky, or words such as "thin scattered".
    "cloud": Field("cloud", "oktas", codes=dict.fromkeys(range(9, 20), np.nan)),
    "precip": Field("precipitation", "mm", 0.1, codes=TRACE),
    "precip_6h": Field("accumulated_precipitation", "mm", 0.1, codes=TRACE),
}


def _isd_lite(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    """Only the file's name tells the station: 123450-99999-2021."""
    names = ["year", "month", "day", "hour", *_ISD_FIELDS]
    cells = sheet.cells.iloc[:, : len(names)].set_axis(names, axis=1).replace("-9999", "")
    codes = re.match(r"(\w{6})-(\d{5})-\d{4}", sheet.name)
    yield Table(sheet, cells, station=codes[1] + codes[2] if codes else None)


ISD_LITE = Network(
    name="NOAA ISD-lite",
    signature=r"\A(19|20)\d\d(,\d\d){3}(,-?\d+){2},(-9999|9\d{3}|10\d{3})(,-?\d+){5}$",
    tables=_isd_lite,
    fields=_ISD_FIELDS,
    zone=UTC,
    hour_ending="precip",
    credit=_CREDIT,
)
