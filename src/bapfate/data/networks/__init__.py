"""Networks' exports, recognised unasked. Each is a declaration over the one general reader."""

import re
from collections.abc import Sequence
from itertools import islice

from bapfate.data.networks.aqs import AQS
from bapfate.data.networks.climate import AEMET, ECAD, GHCN, METEO_FRANCE
from bapfate.data.networks.cpcb import CPCB
from bapfate.data.networks.declaration import Network
from bapfate.data.networks.dwd import DWD, with_station_history
from bapfate.data.networks.ebas import EBAS
from bapfate.data.networks.eea import EEA, EEA_PARQUET, GEODAIR
from bapfate.data.networks.gios import GIOS
from bapfate.data.networks.imgw import IMGW
from bapfate.data.networks.jma import JMA
from bapfate.data.networks.knmi import KNMI
from bapfate.data.networks.meteostat import METEOSTAT_DAILY, METEOSTAT_HOURLY
from bapfate.data.networks.noaa import GSOD, GSOD_CSV, ISD_LITE
from bapfate.data.networks.open_meteo_csv import OPEN_METEO
from bapfate.data.networks.uk_air import UK_AIR
from bapfate.data.parts import Part
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.sheets import read_each
from bapfate.data.settings import DataSettings

NETWORKS = (
    *(GIOS, EEA, EEA_PARQUET, GEODAIR, UK_AIR, AQS, EBAS, CPCB),
    *(IMGW, JMA, KNMI, DWD, GSOD, GSOD_CSV, ISD_LITE, OPEN_METEO, METEOSTAT_DAILY, METEOSTAT_HOURLY),
    *(ECAD, GHCN, METEO_FRANCE, AEMET),
)
ANY_TABLE = Network(name="", signature="")
SIGNATURE_ROWS = 120
"""KNMI lists some fifty stations and forty variables above its header."""


def read_sheets(sheets: Sequence[Sheet], settings: DataSettings, alone: bool) -> list[Part]:
    """All the tables in one file. `alone` tells that no other file is being read."""
    sheets = with_station_history(sheets)
    return read_each(sheets, lambda sheet: network_of(sheet).read(sheet, settings, alone), settings)


def network_of(sheet: Sheet) -> Network:
    top = "\n".join(",".join(row).rstrip(",") for row in islice(sheet.head.values(), SIGNATURE_ROWS))
    return next(
        (network for network in NETWORKS if re.search(network.signature, top, re.MULTILINE)), ANY_TABLE
    )
