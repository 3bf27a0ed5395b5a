"""Samples shared out among calendar periods, and their statistics there."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from bapfate.data.samples import DAY, Measurements

ALL_STATIONS = "All stations"


def pieces(data: Measurements, period: Literal["Y", "M"]) -> pd.DataFrame:
    """Cut each sample at the turn of the year or month: its row, station, year, month and days there."""
    first = data.start.astype(f"datetime64[{period}]")
    last = (data.end - np.timedelta64(1, "s")).astype(first.dtype)
    counts = (last - first).astype(int) + 1
    row = np.repeat(np.arange(len(data)), counts)
    begins = first[row] + (np.arange(len(row)) - np.repeat(np.cumsum(counts) - counts, counts))
    start, end = np.maximum(data.start[row], begins), np.minimum(data.end[row], begins + 1)
    months = begins.astype("datetime64[M]").astype(int)
    return pd.DataFrame(
        {
            "row": row,
            "station": data.station[row],
            "year": 1970 + months // 12,
            "month": months % 12 + 1,
            "days": (end - start) / DAY,
        }
    )


def statistics(data: Measurements, names: Sequence[str], parts: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """A row for each variable in each group of parts. Means are weighted by duration, the rest is not."""
    grouped = parts.groupby(by)
    group = grouped.ngroup().to_numpy()
    values = data.values[list(names)].iloc[parts["row"]].reset_index(drop=True)
    days = values.notna().mul(parts["days"].to_numpy(), axis=0)
    each = values.groupby(group)
    quartiles = each.quantile([0.25, 0.5, 0.75])
    censored = data.censored.reindex(columns=names, fill_value=False).iloc[parts["row"]]
    measures = {
        "samples": each.count(),
        "mean": (values * days).groupby(group).sum() / days.groupby(group).sum(),
        "min": each.min(),
        "q25": quartiles.xs(0.25, level=1),
        "median": quartiles.xs(0.5, level=1),
        "q75": quartiles.xs(0.75, level=1),
        "max": each.max(),
        "censored": censored.groupby(group).sum(),
    }
    keys = grouped.size().index.to_frame(index=False)
    table = keys.loc[keys.index.repeat(len(names))].assign(
        variable=list(names) * len(keys),
        unit=[data.columns[name].unit for name in names] * len(keys),
        **{name: measure.to_numpy().ravel() for name, measure in measures.items()},
    )
    return table[table["samples"] > 0].reset_index(drop=True)


def statistics_by_station(
    data: Measurements, names: Sequence[str], parts: pd.DataFrame, by: str
) -> pd.DataFrame:
    """The same at each station and, first, at all of several together."""
    table = statistics(data, names, parts, ["station", by]).astype({"station": str})
    if len(data.stations) == 1:
        return table
    together = statistics(data, names, parts.assign(station=ALL_STATIONS), ["station", by])
    return pd.concat([together, table], ignore_index=True)


def overall(table: pd.DataFrame) -> pd.DataFrame:
    """The rows for all stations together, or for the only one."""
    return table[table["station"] == table["station"].iloc[0]]
