"""Hourly ERA5 for each station: which days to ask Open-Meteo for, and keeping them for the next run."""

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock
from tqdm import tqdm

from bapfate.data.cache import cache_folder
from bapfate.data.names import counted
from bapfate.data.parts import Part
from bapfate.data.samples import DAY
from bapfate.data.weather.open_meteo import COLUMNS, NAMES, Archive
from bapfate.data.weather.station_series import Position, as_part, positions
from bapfate.errors import InputError, require

log = logging.getLogger(__name__)

SOURCE = "Open-Meteo"
CREDIT = (
    "Weather data by Open-Meteo.com (CC BY 4.0, doi:10.5281/zenodo.7970649), from the ERA5 reanalysis of the "
    "Copernicus Climate Change Service."
)
FIRST_DAY, DELAY = pd.Timestamp("1940-01-01"), pd.Timedelta(days=6)
CELL_DEGREES = 0.25
TOWN_DEGREES = 0.09
"""10 km, about a third of a cell: the model cannot tell two such stations apart."""
DAYS_AT_ONCE = 370
"""A year with its margins, so that an interruption loses little."""
GAPS_KEPT_FOR = pd.Timedelta(days=1)
"""The archive's gaps come and go, so days that have any are asked for again."""
OF_THE_HOUR_BEFORE = ["precipitation", "shortwave_radiation"]


def era5_at(lead: Part) -> Part:
    places = _shared_places(positions(lead, SOURCE))
    wanted = {place: _days_around(lead.take(lead.station.isin(names))) for place, names in places.items()}
    wanted = {place: days for place, days in wanted.items() if len(days)}
    require(
        wanted,
        f"{lead.place}: ERA5 runs from 1940 to {DELAY.days} days ago, and no sample does. Check the dates.",
    )
    _fill_cache(wanted)
    series: dict[str, pd.DataFrame] = {}
    for place, days in wanted.items():
        hours = _cached(place)[NAMES]
        hours[OF_THE_HOUR_BEFORE] = hours[OF_THE_HOUR_BEFORE].shift(-1, freq="h")
        series |= dict.fromkeys(places[place], hours[hours.index.floor("D").isin(days)])
    part = replace(
        as_part(lead, series, pd.Timedelta(hours=1), COLUMNS, SOURCE),
        provider=f"ERA5 through {SOURCE}",
        credit=(CREDIT,),
    )
    shared = " Stations in one cell, or within 10 km, share theirs." * (len(wanted) < len(series))
    return part.noting(
        f"The weather is modelled (ERA5, in cells of 0.25°), not measured at the site.{shared}"
    )


def _shared_places(stations: Mapping[str, Position]) -> dict[Position, list[str]]:
    """A station's own position is sent, not its cell's, since the service adjusts for the elevation there."""
    places: dict[Position, list[str]] = {}
    for name, (north, east) in sorted(stations.items()):
        own = round(north, 3), round(east, 3)
        places.setdefault(next((place for place in places if _are_close(place, own)), own), []).append(name)
    return places


def _are_close(one: Position, other: Position) -> bool:
    cells = {(round(north / CELL_DEGREES), round(east / CELL_DEGREES)) for north, east in (one, other)}
    apart = math.hypot(one[0] - other[0], (one[1] - other[1]) * math.cos(math.radians(one[0])))
    return len(cells) == 1 or apart <= TOWN_DEGREES


def _days_around(rows: Part) -> pd.DatetimeIndex:
    """The rows' span without the years that have none, and a day more at each end for the time zone."""
    days = pd.date_range(rows.start.min().astype("datetime64[D]"), rows.end.max() - 1)
    days = days[days.year.isin(pd.DatetimeIndex(np.r_[rows.start, rows.end - 1]).year)]
    days = days.union(days - DAY).union(days + DAY)
    return days[(days >= FIRST_DAY) & (days <= pd.Timestamp.now() - DELAY)]


def _fill_cache(wanted: Mapping[Position, pd.DatetimeIndex]) -> None:
    due = {place: len(_days_due(_cached(place), days)) for place, days in wanted.items()}
    due = {place: count for place, count in due.items() if count}
    if not due:
        return
    archive, total = Archive(), sum(due.values())
    log.info(f"Open-Meteo: fetching {counted(total, 'day')} for {counted(len(due), 'place')} to {_folder()}.")
    try:
        _folder().mkdir(parents=True, exist_ok=True)
        # The service takes one request at a time, and the jobs of a sweep all want the same days.
        with (
            FileLock(_folder() / "lock"),
            tqdm(desc="Fetching weather", total=total, unit="day", disable=None, leave=False) as progress,
        ):
            for place in due:
                for count in _fetch_due(archive, place, wanted[place]):
                    progress.update(count)
    except OSError as error:
        raise InputError(
            f"{_folder()}: the weather cannot be kept here ({error.strerror}). Name another folder "
            "in the environment variable BAPFATE_CACHE."
        ) from error


def _fetch_due(archive: Archive, place: Position, days: pd.DatetimeIndex) -> Iterator[int]:
    """Stores each reply as it comes, and yields its number of days."""
    hours = _cached(place)
    for run in _runs(_days_due(hours, days)):
        is_needed = not run.isin(hours.index).all()
        if archive.has_failed and not is_needed:
            continue
        try:
            new = archive.fetch(place, run)
        except InputError:
            if is_needed:
                raise
            log.info("Open-Meteo did not answer, so the gaps in the kept weather stay for now.")
            continue
        hours = new.assign(fetched=pd.Timestamp.now()).combine_first(hours)
        unfinished = _file(place).with_suffix(".part")
        hours.to_parquet(unfinished)
        unfinished.replace(_file(place))
        yield len(run)


def _days_due(hours: pd.DataFrame, days: pd.DatetimeIndex) -> pd.DatetimeIndex:
    stale = hours[NAMES].isna().any(axis=1) & (hours["fetched"] < pd.Timestamp.now() - GAPS_KEPT_FOR)
    return days[~days.isin(hours.index) | days.isin(hours.index[stale].floor("D"))]


def _runs(days: pd.DatetimeIndex) -> Iterator[pd.DatetimeIndex]:
    for run in np.split(days.to_numpy(), np.flatnonzero(np.diff(days) > DAY) + 1):
        for first in range(0, len(run), DAYS_AT_ONCE):
            yield pd.DatetimeIndex(run[first : first + DAYS_AT_ONCE])


def _cached(place: Position) -> pd.DataFrame:
    """A file that is absent or damaged holds no hours."""
    with suppress(OSError, ValueError):
        return pd.read_parquet(_file(place), columns=[*NAMES, "fetched"])
    no_times = pd.DatetimeIndex([])
    return pd.DataFrame(index=no_times, columns=NAMES, dtype=float).assign(fetched=no_times)


def _folder() -> Path:
    return cache_folder() / "open-meteo"


def _file(place: Position) -> Path:
    return _folder() / "era5_{:.3f}_{:.3f}.parquet".format(*place)
