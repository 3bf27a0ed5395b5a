"""India's Central Pollution Control Board: the workbooks of its continuous monitoring."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta, timezone

import pandas as pd

from bapfate.data.networks.declaration import Network
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import Table, find_table, labelled
from bapfate.data.settings import DataSettings


def _blocks(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    """Blocks follow one another, each with its station's name, three rows on standards and a header."""
    first_cells = sheet.cells[0].str.strip()
    headers = list(first_cells.index[first_cells == "From Date"])
    names = first_cells.shift(4).where(first_cells.shift(3) == "Prescribed Standards")
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        last = None if following is None else following - (1 if pd.isna(names[following]) else 5)
        table = find_table(replace(sheet, cells=sheet.cells.loc[header:last]), settings)
        station = names[header] if pd.notna(names[header]) and names[header] else labelled(sheet, "Station")
        yield replace(table, station=station)


CPCB = Network(
    name="CPCB",
    signature=r"^CENTRAL POLLUTION CONTROL BOARD(?s:.*)^From Date",
    tables=_blocks,
    keys={"date_order": "dmy"},
    zone=timezone(timedelta(hours=5, minutes=30)),
    country="IN",
    units={
        "µg/m³": r"PM2\.5|PM10|NO|NO2|NH3|SO2|Ozone|Benzene|Toluene",
        "ppb": "NOx",
        "mg/m³": "CO",
        "m/s": "WS",
    },
    credit=("Air quality data: Central Pollution Control Board, India.",),
)
