"""A table saved from Open-Meteo's website. `data.weather` fetches one unaided."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta, timezone

import pandas as pd

from bapfate.data.networks.declaration import Network, position
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import Table, find_table
from bapfate.data.settings import DataSettings


def _one_location(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    place = dict(zip(*list(sheet.head.values())[:2], strict=False))
    east = pd.to_numeric(place.get("utc_offset_seconds", ""), errors="coerce")
    yield replace(
        find_table(sheet, settings),
        coordinates=position(place.get("latitude"), place.get("longitude")),
        zone=timezone(timedelta(seconds=float(east))) if abs(east) < 86_400 else None,
    )


OPEN_METEO = Network(
    name="Open-Meteo",
    signature=r"\Alatitude,longitude,elevation,utc_offset_seconds.*\n.+",
    tables=_one_location,
    unread={"a code": "weather_?code.*"},
    hour_ending="(rain|precipitation|snowfall|showers|sunshine|.*radiation).*",
    credit=("Weather data: Open-Meteo.com.",),
)
