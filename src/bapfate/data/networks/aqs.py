"""The US EPA's Air Quality System: "Download Daily Data", daily and hourly files, and the API's tables."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, timedelta, timezone

import pandas as pd

from bapfate.data.names import counted
from bapfate.data.networks.declaration import Network, OtherLayoutError, column_named
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.flags import Flags
from bapfate.data.reading.layout import Table, find_table
from bapfate.data.settings import DataSettings

_COLUMNS = {
    "date": "Date Local|Date",
    "time": "Time Local",
    "station": "Site ID|AQS Site ID",
    "parameter": "Parameter Name|Parameter",
    "value": "Sample Measurement|Arithmetic Mean",
    "unit": "Units|Units of Measure",
    "flag": "Qualifier",
    "latitude": "Latitude|Site Latitude",
    "longitude": "Longitude|Site Longitude",
}
_DIGITS_OF_SITE = {"State Code": 2, "County Code": 3, "Site Num|Site Number": 4}


def _long_table(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    table = find_table(sheet, settings)
    if not column_named(table, _COLUMNS["station"]):
        state, county, site = (_cells(table, name).str.zfill(size) for name, size in _DIGITS_OF_SITE.items())
        table = replace(table, cells=table.cells.assign(**{"Site ID": state + county + site}))
    # A daily download is of one pollutant, which only the name of the column after POC tells.
    elif not column_named(table, _COLUMNS["value"]):
        name = table.cells.columns[list(table.cells).index(_cells(table, "POC").name) + 1]
        if column_named(table, _COLUMNS["unit"]) != name:
            long = {"Parameter Name": name, "Sample Measurement": table.cells[name]}
            table = replace(table, cells=table.cells.assign(**long))
    yield _by_monitor(_with_zone(_one_mean_a_day(table), settings), settings)


def _cells(table: Table, spellings: str) -> pd.Series:
    if name := column_named(table, spellings):
        return table.cells[name]
    missing = spellings.partition("|")[0]
    raise OtherLayoutError(
        f"{table.place}: looks like a file from AQS, but lacks {missing}. Download it again."
    )


def _one_mean_a_day(table: Table) -> Table:
    """A daily file gives a day again without its wildfire or the like, and again from running averages."""
    kept = pd.Series(True, table.cells.index)
    if events := column_named(table, "Event Type"):
        kept &= ~table.cells[events].str.contains("Excluded")
    notes = [f"Left out {counted((~kept).sum(), 'mean')} from which AQS excludes exceptional events."]
    notes *= not kept.all()
    if durations := column_named(table, "Sample Duration"):
        if column_named(table, "Arithmetic Mean") and _has_directions(table):
            notes.append(
                "AQS averages a day's wind directions as plain numbers, so north can come out as south. "
                "Its hourly file gives the right ones."
            )
        is_derived = table.cells[durations].str.contains("AVG")
        if is_derived.any():
            day = [
                _cells(table, name) for name in ("POC", *map(_COLUMNS.get, ("station", "parameter", "date")))
            ]
            kept &= ~is_derived | is_derived.groupby(day).transform("all")
    return replace(table, cells=table.cells[kept], notes=(*table.notes, *notes))


def _has_directions(table: Table) -> bool:
    return any(name.startswith("Wind Direction") for name in _cells(table, _COLUMNS["parameter"]).unique())


def _with_zone(table: Table, settings: DataSettings) -> Table:
    """Local times are standard time all year, so only the GMT columns can be moved to a named zone."""
    local_date, local_time, date, time = (
        column_named(table, name) for name in ("Date Local", "Time Local", "Date GMT", "Time GMT")
    )
    if not (local_date and local_time and date and time):
        return table
    cells = table.cells
    if settings.timezone:
        return replace(
            table, cells=cells.assign(**{local_date: cells[date], local_time: cells[time]}), zone=UTC
        )
    clocks = cells[[local_time, time]].drop_duplicates()
    local, universal = (pd.to_numeric(clocks[name].str.split(":").str[0], errors="coerce") for name in clocks)
    east = ((local - universal + 12) % 24 - 12).dropna().unique()
    # In a file of several zones, each station stays on its own clock.
    return replace(table, zone=timezone(timedelta(hours=float(east[0])))) if len(east) == 1 else table


def _by_monitor(table: Table, settings: DataSettings) -> Table:
    """A site's parallel monitors are averaged, unless one pollutant is all there is to look at."""
    sites, monitors = _cells(table, _COLUMNS["station"]), _cells(table, "POC")
    if (
        settings.duplicates != "refuse"
        or settings.weather
        or _cells(table, _COLUMNS["parameter"]).nunique() > 1
    ):
        return table
    several = monitors.groupby(sites).transform("nunique") > 1
    if not several.any() or len(settings.paths) > 1:
        return table
    cells = table.cells.assign(**{str(sites.name): sites.mask(several, sites + " POC " + monitors)})
    note = "Parallel monitors at a site are kept apart as stations; data.duplicates=mean averages them."
    return replace(table, cells=cells, notes=(*table.notes, note))


AQS = Network(
    name="US EPA AQS",
    signature=r"(?i)\A(Date,(Source,)?(AQS.)?Site.ID,POC|State.Code,County.Code,Site.Num(ber)?,Parameter.Code,POC)",
    tables=_long_table,
    keys={"date_order": "mdy", "duplicates": "mean"},
    columns=_COLUMNS,
    flags=Flags(below=r"(MD|ND)\b.*"),
    country="US",
    credit=("Air quality data: US Environmental Protection Agency, Air Quality System.",),
)
