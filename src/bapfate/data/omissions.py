"""What the user gave and the samples lack: whole files, years and weather."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches

import numpy as np

from bapfate.data.arranging import Tables
from bapfate.data.gathering import Gathered
from bapfate.data.names import counted, matching, shortlist
from bapfate.data.parts import Part, identity
from bapfate.data.samples import DAY
from bapfate.data.settings import DataSettings, listed

LONG_GAP = 28 * DAY


def omissions(
    gathered: Gathered, tables: Tables, data: Part, target: str, settings: DataSettings
) -> list[str]:
    return [
        *(_lost_years(gathered, tables, data, target, settings) if settings.station else ()),
        *_idle_files(gathered, tables, data, target),
        *tables.unjoined,
        *_missing_weather(data),
        *gathered.unread,
    ]


def _lost_years(
    gathered: Gathered, tables: Tables, data: Part, target: str, settings: DataSettings
) -> Iterator[str]:
    """Years in which other stations have the target, and the chosen ones do not."""
    key, ours = identity(data.columns[target]), data.stations
    years_at: dict[str, set[int]] = defaultdict(set)
    for part in gathered.everywhere or gathered.parts:
        for name in (name for name, column in part.columns.items() if identity(column) == key and part.named):
            present = part.values[name].notna().to_numpy()
            for station, rows in part.rows_by_station.items():
                years_at[station] |= _years(part.start[rows[present[rows]]])
    own = _years(data.start) | _years(data.end - 1)
    if lost := set().union(*years_at.values()) - own:
        earlier = [station for station, years in years_at.items() if years and not years & own]
        is_absent = bool(lost - _years(tables.reach.start))
        yield (
            f"{shortlist(ours, 3)} has no {target} in {_spans(lost)}, although the files cover "
            f"{'that year' if len(lost) == 1 else 'those years'}.{_on_codes(ours, earlier) * is_absent}"
        )
    for word in listed(settings.station):
        if (named := matching(word, years_at)) and not set(named) & set(ours):
            yield f"{named[0]} is in data.station, but has no {target}."


def _on_codes(ours: list[str], earlier: list[str]) -> str:
    table = "the network's table of old and new codes to data.path."
    if len(ours) == 1 and (like := get_close_matches(ours[0], earlier, 1, 0.7)):
        key = f"data.rename_stations={{{like[0]}:{ours[0]}}}"
        return f' If {like[0]} is the same station, set "{key}", or add {table}'
    return f" If its code changed, add {table}"


def _years(times: np.ndarray) -> set[int]:
    days = np.flatnonzero(np.diff(times.astype("int64") // 86_400, prepend=-1))
    return set((times[days].astype("datetime64[Y]").astype(int) + 1970).tolist())


def _spans(years: Collection[int]) -> str:
    ordered = np.array(sorted(years))
    runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    return shortlist([f"{run[0]}" if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs], 5)


def _idle_files(gathered: Gathered, tables: Tables, data: Part, target: str) -> Iterator[str]:
    used = tables.stations
    key, days = identity(data.columns[target]), np.sort(data.middle)
    reach = (data.end - data.start).max() / 2 + DAY
    idle = defaultdict(list)
    for file, parts in gathered.files.items():
        own = [
            part for part in parts if not part.named or any(matching(name, used) for name in part.stations)
        ]
        bearing = [name for part in own for name in part.columns if identity(part.columns[name]) == key]
        if not own:
            # A file for each station, of which one was chosen, is no surprise.
            if not any(key in part.identities and len(part.stations) == 1 for part in parts):
                idle[f"nothing for {shortlist(data.stations, 3)}"].append(file)
        elif not any(
            np.diff(np.searchsorted(days, [part.start[0] - reach, part.end[-1] + reach])) for part in own
        ):
            idle[f"no values of {target}" if bearing else "no time in common with the samples"].append(file)
    for reason, files in idle.items():
        has = "gives no sample, as it has" if len(files) == 1 else "give no sample, as they have"
        yield f"{counted(len(files), 'file')} {has} {reason}: {shortlist(files, 4)}."


def _missing_weather(data: Part) -> Iterator[str]:
    names = data.of_kind("weather")
    lacking = np.logical_and.reduce([np.isnan(data.values[name].to_numpy()) for name in names])
    if not names or not lacking.any():
        return
    without, gaps, count = [], [], 0
    for station, rows in data.rows_by_station.items():
        if lacking[rows].all():
            without.append(station)
            continue
        for first, after in np.flatnonzero(np.diff(lacking[rows], prepend=False, append=False)).reshape(
            -1, 2
        ):
            start, end = data.start[rows[first]], data.end[rows[after - 1]]
            if end - start >= LONG_GAP:
                count += after - first
                place = f" at {station}" * (len(data.stations) > 1)
                gaps.append((start - end, f"{start!s:.10} to {end - 1!s:.10}{place}"))
    if without:
        yield f"There is no weather for {shortlist(without, 5)}."
    if gaps:
        longest_first = shortlist([text for _, text in sorted(gaps)], 3)
        yield f"There is no weather for {count:,} of the {len(data):,} samples: {longest_first}."
