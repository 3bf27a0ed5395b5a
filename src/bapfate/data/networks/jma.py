"""The Japan Meteorological Agency's downloads of past weather."""

from collections.abc import Iterator, Sequence
from datetime import timedelta, timezone

import pandas as pd

from bapfate.data.networks.declaration import Network, OtherLayoutError
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.flags import Flags
from bapfate.data.reading.layout import Table
from bapfate.data.settings import DataSettings

_QUALITY, _DIRECTION = "品質情報", "風向"
_EDGES = {"": "date", "集計開始": "start", "集計終了": "end"}
_BEFORE_PART = {"月": "/", "日": "/", "時": " "}
# https://www.data.jma.go.jp/risk/obsdl/top/help4: "--" is none of it; "0+" and "10-" are tenths of cloud.
_SYMBOLS = {"--": "0", "0+": "0", "10-": "10", "///": "", "×": "", "#": ""}


def _stations(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    """The header has rows for the station, the element, a detail of it, and the kind of cell."""
    first = next((number for number, row in sheet.head.items() if row[0][:1].isdigit()), 0)
    header = [row for number, row in sheet.head.items() if number < first]
    elements = next((place for place, row in enumerate(header) if row[0].startswith("年")), 0)
    columns = list(zip(*header[elements - 1 :], strict=True)) if elements > 1 else []
    times = next((place for place, column in enumerate(columns) if column[0] not in _EDGES), 0)
    if not times:
        raise OtherLayoutError(
            f"{sheet.place}: lacks JMA's rows of stations and elements. Download it again."
        )
    body = sheet.cells.loc[first:]
    stations: dict[str, dict[str, pd.Series]] = {}
    for place, (station, element, *details) in list(enumerate(columns))[times:]:
        name = f"{element.partition('(')[0]}の{_DIRECTION}" if _DIRECTION in details else element
        kinds = set(details) - {"", _DIRECTION}
        if element and kinds <= {_QUALITY}:
            own = stations.setdefault(station, {})
            own |= {f"{name} flag": body[place]} if kinds else _without_symbols(name, body[place])
    note = "JMA's times of extremes, homogeneity numbers and marks for no phenomenon are not read."
    dates = _dates(columns[:times], body)
    for station, own in stations.items():
        yield Table(sheet, pd.DataFrame(dates | own), station=station, notes=(note,))


def _dates(columns: Sequence[Sequence[str]], body: pd.DataFrame) -> dict[str, pd.Series]:
    """A date stands in one column or in one for each part. A mean of several days has two dates."""
    dates: dict[str, pd.Series] = {}
    for place, (edge, part, *_) in enumerate(columns):
        if part.startswith("年"):
            name = _EDGES[edge]
            dates[name] = body[place]
        elif part in _BEFORE_PART:
            dates[name] += _BEFORE_PART[part] + body[place] + ":00" * (part == "時")
    return dates


def _without_symbols(name: str, cells: pd.Series) -> dict[str, pd.Series]:
    """After a value, ")" means that few readings are missing, and "]" that too many are."""
    values = {name: cells.str.strip(" )]*").replace(_SYMBOLS)}
    too_few = cells.str.contains("]", regex=False)
    return values | ({f"{name} flag": too_few.map({True: "4", False: "8"})} if too_few.any() else {})


JMA = Network(
    name="JMA",
    signature=r"\Aダウンロードした時刻",
    tables=_stations,
    keys={"stamp": "end"},
    unread={"a code": "天気( flag)?"},
    # 8 is normal and 5 nearly so. 4 has too few readings, 2 is doubtful, 1 is missing and 0 is not observed.
    flags=Flags(invalid="[0124]"),
    zone=timezone(timedelta(hours=9)),
    country="JP",
    credit=("Weather data: Japan Meteorological Agency.",),
)
