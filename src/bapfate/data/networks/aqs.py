"""The US EPA's Air Quality System: "Download Daily Data", daily and hourly files, and the API's tables."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, timedelta, timezone
from itertools import pairwise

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
    elif not column_named(table, _COLUMNS["value"]):
        table = _with_pollutant_from_header(table)
    table = _without_running_means(_with_events_included(table))
    yield _by_monitor(_with_zone(_doubting_daily_directions(table), settings), settings)


def _cells(table: Table, spellings: str) -> pd.Series:
    if name := column_named(table, spellings):
        return table.cells[name]
    missing = spellings.partition("|")[0]
    raise OtherLayoutError(
        f"{table.place}: looks like a file from AQS, but lacks {missing}. Download it again."
    )


def _with_pollutant_from_header(table: Table) -> Table:
    """A daily download is of one pollutant, which only the name of the column after POC tells."""
    name = dict(pairwise(table.cells)).get(_cells(table, "POC").name)
    if name in (None, column_named(table, _COLUMNS["unit"])):
        return table
    cells = table.cells.rename(columns={name: "Sample Measurement"})
    return replace(table, cells=cells.assign(**{"Parameter Name": name}))


def _with_events_included(table: Table) -> Table:
    """A day with a wildfire or the like comes twice: as it was, and without those hours."""
    events = column_named(table, "Event Type")
    if not events or not (excluded := table.cells[events].str.contains("Excluded")).any():
        return table
    note = f"Left out {counted(excluded.sum(), 'mean')} from which AQS excludes exceptional events."
    return replace(table, cells=table.cells[~excluded], notes=(*table.notes, note))


def _without_running_means(table: Table) -> Table:
    """Means of 3-, 8- or 24-hour averages count only for a day that lacks the mean of its hours."""
    durations = column_named(table, "Sample Duration")
    if not durations or not (derived := table.cells[durations].str.contains("AVG")).any():
        return table
    day = [
        _cells(table, name) for name in ("POC", _COLUMNS["station"], _COLUMNS["parameter"], _COLUMNS["date"])
    ]
    return replace(table, cells=table.cells[~derived | derived.groupby(day).transform("all")])


def _doubting_daily_directions(table: Table) -> Table:
    parameters = (
        _cells(table, _COLUMNS["parameter"]).unique() if column_named(table, "Arithmetic Mean") else ()
    )
    note = (
        "AQS averages a day's wind directions as plain numbers, so north can come out as south. "
        "Its hourly file gives the right ones."
    )
    return replace(table, notes=table.notes + (note,) * any("Wind Direction" in name for name in parameters))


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
