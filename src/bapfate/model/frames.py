"""scikit-learn's X and y as samples. They are taken as they are: no row is dropped or merged."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bapfate.data.history import derive_history
from bapfate.data.names import shortlist, split_unit
from bapfate.data.quantities import describe_column
from bapfate.data.samples import DAY, Column, Measurements, Samples
from bapfate.errors import require

SECOND = np.timedelta64(1, "s")
UNDATED_START = np.datetime64("2000-01-01", "s")
DATE_TYPES = ("datetime64", "datetime", "date")


def split_off_times(table: Any) -> tuple[Any, np.ndarray | None]:
    """The table without its column of datetimes, and each row's start on the local clock."""
    if not isinstance(table, pd.DataFrame):
        return table, None
    dated = [name for name, column in table.items() if pd.api.types.infer_dtype(column) in DATE_TYPES]
    require(
        len(dated) <= 1,
        f"X has several columns of dates ({shortlist([str(one) for one in dated])}). Keep the start.",
    )
    if not dated and not isinstance(table.index, pd.DatetimeIndex):
        return table, None
    times = pd.DatetimeIndex(table[dated[0]] if dated else table.index).tz_localize(None)
    require(not times.hasnans, "X has a row without a date. Leave it out.")
    return table.drop(columns=dated), times.to_numpy("datetime64[s]")


def as_measurements(
    table: pd.DataFrame, times: np.ndarray | None, days: float
) -> tuple[Measurements, np.ndarray]:
    """Rows that last so many days, in order of time; and the place there of each row of the table."""
    times = UNDATED_START + DAY * np.arange(len(table)) if times is None else times
    order = np.argsort(times, kind="stable")
    data = Measurements(
        station=pd.Categorical.from_codes(np.zeros(len(table), int), pd.Index(["X"])),
        start=times[order],
        end=times[order] + round(days * 86400) * SECOND,
        values=table.iloc[order].astype(float).reset_index(drop=True),
        censored=pd.DataFrame(index=range(len(table))),
        columns={name: describe_column(name, split_unit(name)[1]) for name in table},
        name="X",
        named=False,
    )
    return replace(data, history=derive_history(data)), np.argsort(order)


def as_samples(
    table: pd.DataFrame, observed: np.ndarray, times: np.ndarray | None, *, target: object
) -> Samples:
    """A row lasts as long as is usual between two dates."""
    steps = np.diff(np.unique(times)) / DAY if times is not None else np.empty(0)
    data, places = as_measurements(table, times, float(np.median(steps)) if len(steps) else 1)
    target = "y" if target is None else str(target)
    while target in table:
        target += "_"
    with_target = {
        "values": data.values.assign(**{target: observed[np.argsort(places)].astype(float)}),
        "columns": {**data.columns, target: Column(target)},
    }
    return Samples(**vars(data) | with_target, target=target, predictors=tuple(table))
