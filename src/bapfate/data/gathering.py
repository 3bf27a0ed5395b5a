"""From the user's files to tables, each as it was read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from bapfate.data import simulated, wroclaw
from bapfate.data.names import matching, shortlist
from bapfate.data.networks import read_sheets
from bapfate.data.parts import Part
from bapfate.data.reading.files import Sheet, frame_sheet, open_sheets
from bapfate.data.reading.layout import NoTableError
from bapfate.data.settings import DataSettings, is_named, listed
from bapfate.data.stations_reading import StationTable, described, station_tables, with_old_codes
from bapfate.data.weather import is_arl
from bapfate.errors import InputError, require

SMALL_CELLS = 200_000
"""A year of days at 500 stations. Of a larger file, only the stations that were asked for are read."""


@dataclass(frozen=True)
class Gathered:
    parts: Sequence[Part]
    everywhere: Sequence[Part] = ()
    """Under `data.station`, the tables with their other stations too."""
    files: Mapping[str, Sequence[Part]] = field(default_factory=dict)
    """The parts, by the file that they came from."""
    unread: Sequence[str] = ()
    """Why a folder's other files were passed over."""


def gather(settings: DataSettings, frames: Sequence[pd.DataFrame] = ()) -> Gathered:
    if settings.source == "wroclaw":
        return Gathered(wroclaw.read_originals(settings))
    if settings.path is None and not frames:
        simulate = (
            simulated.simulate_monthly if settings.source == "simulated_monthly" else simulated.simulate_daily
        )
        parts = [Part(**simulate().plain_fields(), place="the simulated station")]
        return Gathered(parts, parts)
    gathered, tables = _read(settings, frames)
    if (with_codes := with_old_codes(settings, tables)) is not settings:
        gathered, _ = _read(with_codes, frames)
    parts = described(_named(gathered.parts, tables, settings), tables, settings)
    stations = shortlist(listed(settings.station))
    require(
        parts,
        next(iter(gathered.unread), f"data.path: no file has values{f' for {stations}' * bool(stations)}."),
    )
    everywhere: Sequence[Part] = ()
    if gathered.everywhere:
        with suppress(InputError):
            everywhere = described(gathered.everywhere, tables, settings)
    in_turn = iter(parts)
    files = {file: [next(in_turn) for _ in own] for file, own in gathered.files.items()}
    return Gathered(parts, everywhere, files, gathered.unread)


def _named(parts: Sequence[Part], tables: Sequence[StationTable], settings: DataSettings) -> Sequence[Part]:
    """A sheet that names no station is from `data.station`, which a table of stations may describe."""
    wanted = listed(settings.station)
    codes = (
        [code for table in tables for code in matching(wanted[0], table.sites)] if len(wanted) == 1 else []
    )
    if not codes or any(matching(wanted[0], part.stations) for part in parts):
        return parts
    return [part if part.named else replace(part.at_station(codes[0]), named=True) for part in parts]


def _read(settings: DataSettings, frames: Sequence[pd.DataFrame]) -> tuple[Gathered, list[StationTable]]:
    paths = [path for path in dict.fromkeys(settings.paths) if not is_arl(path)]
    require(paths or frames, "data.path: name at least one file of measurements.")
    for pattern in settings.per_file or {}:
        require(
            any(is_named(path, pattern) for path in paths), f"data.per_file: {pattern} is not in data.path."
        )
    alone = len(paths) + len(frames) == 1 and settings.weather is None
    files: dict[str, list[Part]] = {}
    tables, everywhere, unread = [], [], []
    for source in tqdm([*_frame_sheets(frames), *paths], "Reading", disable=None, leave=False, delay=1):
        own = settings.for_file(source) if isinstance(source, Path) else settings
        try:
            found, sheets = station_tables(open_sheets(source, own) if isinstance(source, Path) else [source])
            tables += found
            if sheets or not found:
                parts = read_sheets(sheets, own, alone)
                files.setdefault(source.name, []).extend(parts)
                everywhere += _with_other_stations(parts, sheets, own) if own.station else []
        except NoTableError as error:
            # A folder may hold a read-me, but a file that was named has to be read.
            if isinstance(source, Sheet) or source in map(Path, listed(settings.path)):
                raise
            unread.append(f"Left out {error}")
    return Gathered([part for own in files.values() for part in own], everywhere, files, unread), tables


def _frame_sheets(frames: Sequence[pd.DataFrame]) -> Iterator[Sheet]:
    for number, sheet in enumerate(map(frame_sheet, frames), 1):
        many = {"name": f"{sheet.name} {number}", "place": f"{sheet.place} {number}"}
        yield replace(sheet, **many) if len(frames) > 1 else sheet  # type: ignore[arg-type]


def _with_other_stations(parts: list[Part], sheets: Sequence[Sheet], settings: DataSettings) -> list[Part]:
    """Some networks' readers pass over the stations that were not asked for."""
    stations = {name for part in parts for name in part.stations}
    asked_for = {name for word in listed(settings.station) for name in matching(word, stations)}
    has_others = len(stations - asked_for) > len(settings.rename_stations or ())
    if has_others or not all(part.named for part in parts) or sum(s.cells.size for s in sheets) > SMALL_CELLS:
        return parts
    try:
        return read_sheets(sheets, replace(settings, station=None), alone=False)
    except InputError:
        return parts
