"""What the weather did around each row: pollution builds up over hours and days, and a row holds the present.

The terms and their half-lives were chosen on 26 Polish B[a]P records and four hourly ones from Beijing.
A stored model names the terms that it uses, so a term that changes needs a new name.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bapfate.data.samples import DAY, Column, Measurements

HOUR = np.timedelta64(1, "h")
HEATING_BELOW = {"°C": 15.0, "K": 288.15, "°F": 59.0}
"""Eurostat's threshold for a heating day."""
CALM = 0.5
"""Added to a wind speed, since even a calm dilutes: about the least that an anemometer feels, in m/s."""


@dataclass(frozen=True)
class _Record:
    """One weather column, and the partner that a term may need, over the rows of a table."""

    data: Measurements
    column: Column
    partner: Column | None

    @property
    def value(self) -> pd.Series:
        return self.data.values[self.column.name]

    @property
    def other(self) -> pd.Series:
        assert self.partner is not None
        return self.data.values[self.partner.name]

    def recent(self, values: pd.Series, half_life_hours: float) -> pd.Series:
        """The mean up to each row, with weights that halve at that pace, as in a box of air being flushed."""
        means = np.empty(len(values))
        for rows in self._by_station:
            fading = values.iloc[rows].ewm(halflife=f"{half_life_hours}h", times=self.data.start[rows])
            means[rows] = fading.mean()
        return pd.Series(means).where(values.notna())

    def day_after(self) -> pd.Series:
        """The value 24 hours later, where the table has one."""
        later = np.full(len(self.data), np.nan)
        for rows in self._by_station:
            starts = self.data.start[rows]
            found = np.searchsorted(starts, starts + DAY).clip(max=len(rows) - 1)
            later[rows] = np.where(starts[found] == starts + DAY, self.value.to_numpy()[rows[found]], np.nan)
        return pd.Series(later)

    @cached_property
    def _by_station(self) -> list[np.ndarray]:
        return list(self.value.groupby(self.data.station.codes).indices.values())


@dataclass(frozen=True)
class Derived:
    name: str
    parents: Collection[str]
    """The quantities that it is derived from, and counts with."""
    compute: Callable[[_Record], pd.Series]
    longest_hours: float = np.inf
    """Averaged over a longer sample, it would only repeat its parent."""
    partner: str | None = None
    """A second quantity that it needs."""
    shortest_hours: float = 0
    """Over shorter samples it changes so slowly that trees would take it for the date."""


def _recent(hours: float) -> Callable[[_Record], pd.Series]:
    return lambda record: record.recent(record.value, hours)


def _rise(hours: float) -> Callable[[_Record], pd.Series]:
    return lambda record: record.value - record.recent(record.value, hours)


def _flow(part: Callable[[pd.Series], pd.Series], hours: float) -> Callable[[_Record], pd.Series]:
    """A component of the wind's vector, which in a calm is nothing."""
    return lambda record: record.recent(
        (record.other * part(np.radians(record.value))).mask(record.other == 0, 0), hours
    )


def _dryness(hours: float) -> Callable[[_Record], pd.Series]:
    return lambda record: record.recent(record.other - record.value, hours)


def _heating(record: _Record) -> pd.Series:
    # Units that the files leave out are filled in later, by the same test.
    unit = record.column.unit or ("K" if record.value.median() > 200 else "°C")
    return record.recent((HEATING_BELOW.get(unit, HEATING_BELOW["°C"]) - record.value).clip(lower=0), 240)


def _ventilation(record: _Record) -> pd.Series:
    return record.recent(np.log1p(record.value.clip(lower=0) * (record.other.clip(lower=0) + CALM)), 4)


WINDS = ("wind_speed", "eastward_wind", "northward_wind")
AIR_MASS = ("temperature", "dew_point", "humidity", "pressure")
HOURLY, DAILY = 12.0, 48.0

TERMS = (
    Derived("last hours", (*WINDS, "mixing_height"), _recent(2), HOURLY),
    Derived("last day", (*WINDS, "mixing_height", "precipitation", "radiation"), _recent(12), DAILY),
    Derived("stagnation", ["wind_speed"], lambda one: one.recent(1 / (one.value.clip(lower=0) + CALM), 4)),
    Derived("from the north, last hours", ["wind_direction"], _flow(np.cos, 2), HOURLY, "wind_speed"),
    Derived("from the east, last hours", ["wind_direction"], _flow(np.sin, 2), HOURLY, "wind_speed"),
    Derived("from the north, last day", ["wind_direction"], _flow(np.cos, 12), partner="wind_speed"),
    Derived("from the east, last day", ["wind_direction"], _flow(np.sin, 12), partner="wind_speed"),
    # For temperature, this is the night's cooling.
    Derived("rise in the last hours", AIR_MASS, _rise(4), HOURLY),
    Derived("rise in the last days", AIR_MASS, _rise(48), DAILY),
    Derived("dryness, last hours", ["dew_point"], _dryness(2), HOURLY, "temperature"),
    Derived("dryness, last days", ["dew_point"], _dryness(24), partner="temperature"),
    Derived("heating degrees, last weeks", ["temperature"], _heating, shortest_hours=HOURLY),
    # Pressure falls before a front, when the air is at its stillest.
    Derived("change to the next day", ["pressure"], lambda one: one.day_after() - one.value),
    # A day's minimum falls at dawn, so the evening's stoves answer to the next day's.
    Derived("night after", ["minimum_temperature"], _Record.day_after, DAILY),
    Derived("ventilation", ["mixing_height"], _ventilation, partner="wind_speed"),
)


def derive_history(data: Measurements) -> dict[str, pd.DataFrame]:
    """By weather column, its terms. Call it before any averaging; rows longer than a day have none."""
    hours = float(np.median((data.end - data.start) / HOUR)) if len(data) else np.inf
    history: dict[str, dict[str, pd.Series]] = {}
    for term, column, partner in _possible(data.columns.values(), hours) if hours < DAILY else ():
        history.setdefault(column.name, {})[term.name] = term.compute(_Record(data, column, partner))
    return {name: pd.DataFrame(terms, dtype=np.float32) for name, terms in history.items()}


def useful_history(data: Measurements, predictors: Collection[str]) -> Mapping[str, tuple[str, ...]]:
    """By predictor, the terms that suit samples of this length and need no column but the predictors."""
    useful: dict[str, tuple[str, ...]] = {}
    columns = [data.columns[name] for name in predictors if name in data.history]
    hours = 24 * float(np.median(data.days))
    for term, column, _ in _possible(columns, hours):
        if hours >= term.shortest_hours and term.name in data.history[column.name]:
            useful[column.name] = (*useful.get(column.name, ()), term.name)
    return useful


def _possible(columns: Collection[Column], hours: float) -> Iterator[tuple[Derived, Column, Column | None]]:
    """Of several columns of one quantity, such as two pressures, the first stands for all."""
    first = {column.quantity: column for column in reversed(list(columns))}
    for term in TERMS:
        if hours < term.longest_hours and (term.partner is None or term.partner in first):
            for quantity in filter(first.__contains__, term.parents):
                yield term, first[quantity], first[term.partner] if term.partner else None
