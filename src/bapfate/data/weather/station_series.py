"""What all gridded sources share: the stations' positions going in, and their series coming out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, timedelta, timezone

import numpy as np
import pandas as pd

from bapfate.data.averaging import resample
from bapfate.data.clocks import standard_time
from bapfate.data.names import shortlist
from bapfate.data.parts import Part, stack
from bapfate.data.samples import Column
from bapfate.errors import require

Position = tuple[float, float]

MOST_ROWS = 1_000_000
"""Joining this many rows of ten variables takes about 300 MB. A larger network gets its weather by day."""


def positions(lead: Part, source: str) -> dict[str, Position]:
    """Latitude and longitude, the latter from -180 to 180, of the stations that have them."""
    known = {name: lead.coordinates[name] for name in lead.stations if name in lead.coordinates}
    require(
        known,
        f"{lead.place}: weather from {source} needs the coordinates of {shortlist(lead.stations, 5)}. "
        "Set data.latitude and data.longitude, or add a table of stations to data.path.",
    )
    return {name: (north, east - 360 * (east > 180)) for name, (north, east) in known.items()}


def as_part(
    lead: Part, series: Mapping[str, pd.DataFrame], step: pd.Timedelta, columns: Sequence[Column], source: str
) -> Part:
    """`series` holds each station's values, indexed by the time in UTC at which a step begins."""
    longitudes = {name: east for name, (_, east) in positions(lead, source).items()}
    by_day = lead.cadence >= 1 and sum(map(len, series.values())) > MOST_ROWS
    zone = lead.zone and standard_time(lead.zone, lead.start[0])
    parts, clocks = [], set()
    for name, values in series.items():
        clock = zone or timezone(timedelta(hours=round(longitudes[name] / 15)))
        clocks.add(str(clock))
        start = values.index.tz_localize(UTC).tz_convert(clock).tz_localize(None)
        part = Part(
            station=pd.Categorical([name])[np.zeros(len(values), int)],
            start=start.to_numpy("datetime64[s]"),
            end=(start + step).to_numpy("datetime64[s]"),
            values=values[[column.name for column in columns]].reset_index(drop=True),
            censored=pd.DataFrame(index=range(len(values))),
            columns={column.name: column for column in columns},
            name=source,
            place=source,
            zone=zone,
        )
        parts.append(resample(part, "daily", coverage=1) if by_day else part)
    notes = []
    if zone is None:
        notes.append(
            f"The samples state no time zone, so weather from {source} is matched to them in "
            f"{shortlist(sorted(clocks))}, going by the longitude. data.timezone sets another."
        )
    if unplaced := [name for name in lead.stations if name not in longitudes]:
        notes.append(f"No coordinates, and so no weather from {source}: {shortlist(unplaced)}.")
    return replace(stack(parts, "refuse"), form=source, provider=source, notes=tuple(notes))
