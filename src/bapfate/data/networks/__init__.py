"""Networks' exports, recognised unasked. Each is a declaration over the one general reader."""

import re
from collections.abc import Sequence
from itertools import islice

from bapfate.data.networks.aqs import AQS
from bapfate.data.networks.ebas import EBAS
from bapfate.data.networks.jma import JMA
from bapfate.data.networks.network import Network
from bapfate.data.networks.poland import GIOS, IMGW
from bapfate.data.networks.simple import CPCB, EEA, EEA_PARQUET, METEOSTAT, OPEN_METEO, UK_AIR
from bapfate.data.parts import Part
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.sheets import read_each
from bapfate.data.settings import DataSettings

NETWORKS = (GIOS, IMGW, EEA, EEA_PARQUET, UK_AIR, AQS, EBAS, JMA, CPCB, OPEN_METEO, METEOSTAT)
ANY_TABLE = Network(name="", signature="")
SIGNATURE_ROWS = 20


def read_sheets(sheets: Sequence[Sheet], settings: DataSettings, alone: bool) -> list[Part]:
    """All the tables in one file. `alone` tells that no other file is being read."""
    return read_each(sheets, lambda sheet: network_of(sheet).read(sheet, settings, alone), settings)


def network_of(sheet: Sheet) -> Network:
    top = "\n".join(",".join(row).rstrip(",") for row in islice(sheet.head.values(), SIGNATURE_ROWS))
    return next(
        (network for network in NETWORKS if re.search(network.signature, top, re.MULTILINE)), ANY_TABLE
    )
