"""GDAS1's surface fields at the stations, from the ARL files that HYSPLIT uses."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from bapfate.data.names import counted, shortlist
from bapfate.data.parts import Part
from bapfate.data.quantities import describe_column
from bapfate.data.samples import DAY
from bapfate.data.weather.station_series import Position, as_part, positions
from bapfate.errors import InputError, require

SOURCE = "GDAS1"
CREDIT = "Weather data: the GDAS1 archive of NOAA's Air Resources Laboratory."
# The fields of https://www.ready.noaa.gov/gdas1.php, with their units once temperatures are converted.
AT_THE_TIME = {
    **{"TMPS": "°C", "T02M": "°C", "RH2M": "%", "PRSS": "hPa", "MSLP": "hPa", "U10M": "m/s", "V10M": "m/s"},
    **{"PBLH": "m", "CAPE": "J/kg", "CINH": "J/kg", "LISD": "K", "LIB4": "K", "SOLM": None},
}
SINCE_THE_ANALYSIS = {
    **{"TPP6": "m", "CPP6": "m", "UMOF": "N/m²", "VMOF": "N/m²"},
    **dict.fromkeys(("SHTF", "LHTF", "DSWF"), "W/m²"),
    **dict.fromkeys(("TCLD", "LCLD", "MCLD", "HCLD"), "%"),
    **dict.fromkeys(("CRAI", "CSNO", "CICE", "CFZR")),
}
DERIVED = {"WS": "m/s", "WD": "°", "MOFI": "N/m²", "MOFD": "°"}
UNITS = AT_THE_TIME | SINCE_THE_ANALYSIS | DERIVED
RENAMED_IN_2019 = {"CPPA": "CPP6"}
CYCLE = pd.Timedelta(hours=6)


def is_arl(path: Path) -> bool:
    """Told by the name of the first record, which follows its date, level and grid."""
    with suppress(OSError), path.open("rb") as stream:
        label = stream.read(18)
        return label[14:] == b"INDX" and label[:12].replace(b" ", b"").replace(b"-", b"").isdigit()
    return False


def gdas_at(lead: Part, files: Sequence[Path]) -> Part:
    require(
        find_spec("arlmet"),
        f"{files[0].name}: ARL files need an extra. In the checkout: pip install '.[gdas]'",
    )
    stations = positions(lead, SOURCE)
    period = pd.Interval(pd.Timestamp(lead.start.min() - DAY), pd.Timestamp(lead.end.max() + DAY), "both")
    read = {
        path: _points_in(path, stations, period)
        for path in tqdm(files, "Reading GDAS1", unit="file", disable=None, leave=False, delay=1)
    }
    unused = [path.name for path, tables in read.items() if not tables]
    require(
        len(unused) < len(files),
        f"{shortlist(unused, 3)}: no surface weather from {period.left:%Y-%m-%d} to {period.right:%Y-%m-%d}, "
        f"the time of {lead.place}. Give the files of those weeks.",
    )
    points = pd.concat([table for tables in read.values() for table in tables])
    points = points.drop_duplicates(["station", "time"]).set_index("time").sort_index()
    series = {str(name): _surface_weather(own) for name, own in points.groupby("station")}
    outside = [name for name, values in series.items() if values.isna().all(axis=None)]
    require(
        len(outside) < len(series),
        f"{files[0].name}: {shortlist(outside, 5)} lies outside its grid. Check the latitude and longitude.",
    )
    step = points.index.unique().diff().min()
    step = step if step <= CYCLE else CYCLE / 2
    columns = [describe_column(name, UNITS[name]) for name in next(iter(series.values()))]
    notes = ["The weather is modelled (GDAS1, between points 1° apart), not measured at the site."]
    if unused:
        notes.append(f"Left out {counted(len(unused), 'ARL file')} of other times: {shortlist(unused, 5)}.")
    return replace(as_part(lead, series, step, columns, SOURCE), credit=(CREDIT,)).noting(*notes)


def _points_in(path: Path, stations: Mapping[str, Position], period: pd.Interval) -> list[pd.DataFrame]:
    """Rows of station and time, with a table for each set of fields. One record is in memory at a time."""
    import arlmet

    places = pd.DataFrame(
        [(name, *place) for name, place in stations.items()], columns=["station", "lat", "lon"]
    )
    try:
        with arlmet.File(path) as file:
            steps = defaultdict(list)
            for time in (time for time in file.times if time in period):
                fields = tuple(name for name in (*UNITS, *RENAMED_IN_2019) if (0, name) in file[time])
                hours = (file[time][0, name].forecast for name in fields if name in SINCE_THE_ANALYSIS)
                steps[fields].append({"time": time, "z": 0, "ends_cycle": max(hours, default=0) == 6})
            return [
                file.sample_points(
                    places.merge(pd.DataFrame(times), how="cross"), fields, z_kind="native"
                ).rename(columns=RENAMED_IN_2019)
                for fields, times in steps.items()
                if fields
            ]
    except (arlmet.ARLFormatError, OSError) as error:
        problem = str(error).removeprefix(f"{path}: ").rstrip(".")
        raise InputError(f"{path}: is not a whole ARL file ({problem}). Download it again.") from error


def _surface_weather(points: pd.DataFrame) -> pd.DataFrame:
    values = points[[name for name in UNITS if name in points]].copy()
    values[[name for name in ("TMPS", "T02M") if name in values]] -= 273.15
    # Sums and fluxes run from the last analysis, so only those at its sixth hour count each hour once.
    if points["ends_cycle"].any():
        names = [name for name in SINCE_THE_ANALYSIS if name in values]
        cycles = values.loc[points["ends_cycle"], names]
        values[names] = cycles.reindex(values.index.floor(CYCLE) + CYCLE).to_numpy()
    for east, north, size, bearing in (("U10M", "V10M", "WS", "WD"), ("UMOF", "VMOF", "MOFI", "MOFD")):
        if east in values and north in values:
            values[size] = np.hypot(values[east], values[north])
            coming_from = np.degrees(np.arctan2(-values[east], -values[north])) % 360
            values[bearing] = coming_from.where(values[size] > 0)
    return values
