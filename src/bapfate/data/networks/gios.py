"""GIOŚ, the Polish network: a workbook for each pollutant and year, with a column for each station."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta, timezone

import pandas as pd

from bapfate.data.names import known_unit, matching
from bapfate.data.networks.declaration import Network, OtherLayoutError
from bapfate.data.reading.dates import DATE
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import Table
from bapfate.data.settings import DataSettings, listed

_PERIOD = "(?:1g|24g)"
_LABELS = ("Kod stacji", "Wskaźnik", "Czas uśredniania", "Jednostka")
# Files before 2016 state no units.
_UNITS = {
    "ng/m³": r"(As|Cd|Ni|BaP|BaA|BbF|BjF|BkF|IP|DBahA?)\(PM10\)",
    "mg/m³": "CO",
    "µg/m³": r"Pb\(PM10\)|PM10|PM2[.,]?5|SO2|NO|NO2|NOx|O3|C6H6",
}


def _long_table(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    body = sheet.cells[sheet.cells[0].str.strip().str.fullmatch(DATE.pattern)]
    header = _header([row for number, row in sheet.head.items() if number not in body.index], sheet)
    stations = list(filter(None, header["station"]))
    wanted = [*listed(settings.station), *map(str, settings.rename_stations or ())]
    chosen = {name for word in wanted for name in matching(word, stations)} if settings.station else stations
    cells = body[header.index[header["station"].isin(chosen)]].stack()
    cells = cells[cells != ""]
    if cells.empty:
        return
    rows, columns = (cells.index.get_level_values(level) for level in (0, 1))
    dates = _dates(body[0], is_daily="24g" in sheet.name or (header["period"] == "24g").any())
    long = header.loc[columns, ["station", "parameter", "unit"]].set_axis(rows)
    strays = [place for place in header.index[header["station"] == ""] if (body[place] != "").any()]
    yield Table(
        sheet,
        long.assign(date=dates[rows].array, value=cells.array)[["date", "value", *long]],
        left_out={f"column {place + 1}": "no station code" for place in strays},
    )


def _header(rows: Sequence[list[str]], sheet: Sheet) -> pd.DataFrame:
    """The station, pollutant, period and unit of each column. Some years leave these rows without labels."""
    labelled = {row[0]: row for row in rows if row[0] in _LABELS}
    for place, row in enumerate(rows):
        if place >= 2 and re.fullmatch(_PERIOD, row[1]):
            labelled = dict(zip(_LABELS, rows[place - 2 : place + 2], strict=False)) | labelled
    if _LABELS[0] not in labelled:
        raise OtherLayoutError(f"{sheet.place}: lacks GIOŚ's row of station codes. Download it again.")
    blank = [""] * sheet.cells.shape[1]
    # Without a row of pollutants, the file's name has it: 2015_BaP(PM10)_24g.
    labelled.setdefault("Wskaźnik", [(sheet.name.split("_") * 2)[1]] * len(blank))
    columns = list(zip(*(labelled.get(label, blank) for label in _LABELS), strict=True))[1:]
    described = [_described(*column) for column in columns]
    return pd.DataFrame(described, range(1, len(blank)), ["station", "parameter", "period", "unit"], "str")


def _described(station: str, pollutant: str, period: str, unit: str) -> tuple[str, str, str, str]:
    # GIOŚ cut "station-pollutant-period" at the first hyphens, even where the station's code has one.
    if "-" in period:
        station, pollutant, period = f"{station}-{pollutant}-{period}".rsplit("-", 2)
    if not (known_unit(unit) or "/" in unit):
        unit = next((usual for usual, names in _UNITS.items() if re.fullmatch(names, pollutant)), "")
    return station, pollutant, period, unit


def _dates(stamps: pd.Series, is_daily: bool) -> pd.Series:
    """A daily value is of the calendar day, even if stamped at noon. Hourly stamps drift by seconds."""
    if is_daily:
        return stamps.str.replace(r"[T ]+\d\d?:\d\d.*", "", regex=True)
    hours = pd.to_datetime(
        stamps.where(stamps.str.fullmatch(r"[-\d]{10}[T ][\d:.]{8,}")), format="ISO8601", errors="coerce"
    )
    return hours.dt.round("h").astype("str").fillna(stamps)


GIOS = Network(
    name="GIOŚ",
    signature=rf"^(Kod stacji,.*|[^,]*(,{_PERIOD})+)\n(.*\n){{0,5}}\d+[-/.]\d+[-/.]\d",
    tables=_long_table,
    keys={"stamp": "end"},
    zone=timezone(timedelta(hours=1)),
    country="PL",
    credit=("Źródło danych: GIOŚ - EKOINFONET. Measurements of {years}, extracts, processed.",),
)
