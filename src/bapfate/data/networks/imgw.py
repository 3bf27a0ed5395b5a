"""Daily synoptic weather from IMGW, the Polish weather service."""

from collections.abc import Iterator

import pandas as pd

from bapfate.data.networks.declaration import Network
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.flags import Flags
from bapfate.data.reading.layout import NoTableError, Table
from bapfate.data.settings import DataSettings

# By the number of fields in a row (tables s_d_t and s_d): each value's position. Its status comes next.
_IMGW_FIELDS = {
    23: {
        "temp": 9,
        "rh": 13,
        "wind": 7,
        "pressure": 15,
        "pressure_msl": 17,
        "cloud": 5,
        "vapour_pressure": 11,
    },
    65: {"temp_max": 5, "temp_min": 7, "temp_ground_min": 11, "precip": 13, "snow_depth": 16, "sunshine": 20}
    | {"fog_hours": 30, "mist_hours": 32},
}
_NO_PHENOMENON = "9"


def _imgw(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    cells = sheet.cells[sheet.cells[0] != ""]
    if cells.shape[1] not in _IMGW_FIELDS:
        raise NoTableError(
            f"{sheet.place}: of IMGW's tables, only the daily synoptic s_d and s_d_t are read."
        )
    columns = {"station": cells[1], "year": cells[2], "month": cells[3], "day": cells[4]}
    for name, position in _IMGW_FIELDS[cells.shape[1]].items():
        status = cells[position + 1]
        columns |= {name: cells[position].mask(status == _NO_PHENOMENON, "0"), f"{name} flag": status}
    note = "IMGW's durations of rarer phenomena and the state of the ground are not read."
    yield Table(sheet, pd.DataFrame(columns), notes=(note,))


IMGW = Network(
    name="IMGW",
    signature=r"\A\d{9},[^,\d][^,]*,\d{4},\d\d?,\d\d?,",
    tables=_imgw,
    flags=Flags(invalid="8"),
    country="PL",
    units={
        "°C": "temp.*",
        "%": "rh",
        "m/s": "wind",
        "hPa": ".*pressure.*",
        "oktas": "cloud",
        "mm": "precip",
        "cm": "snow_depth",
        "h": "sunshine|.*_hours",
    },
    credit=(
        "Źródłem pochodzenia danych jest Instytut Meteorologii i Gospodarki Wodnej – "
        "Państwowy Instytut Badawczy.",
        "Dane Instytutu Meteorologii i Gospodarki Wodnej – Państwowego Instytutu Badawczego "
        "zostały przetworzone.",
    ),
)
