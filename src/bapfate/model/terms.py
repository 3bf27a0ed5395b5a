"""The model's named inputs, and the anonymous numeric features that XGBoost sees in their place."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from bapfate.data.history import useful_history
from bapfate.data.names import find_name
from bapfate.data.samples import Measurements, Samples
from bapfate.data.seasons import YEAR_DAYS
from bapfate.errors import require
from bapfate.stats.calendar import epoch_days

Role = Literal["predictor", "calendar", "trend", "station"]
FeatureRole = Literal["pollutant", "predictor", "history", "calendar", "trend", "station"]
MEASURED = ("pollutant", "predictor", "history")
"""The features that may have gaps."""

RESERVED_NAMES = ("base", "floor", "predicted")


@dataclass(frozen=True)
class Term:
    name: str
    role: Role
    unit: str | None = None
    period: float | None = None
    """A term that goes round in a circle enters as its sine and cosine."""
    is_pollutant: bool = False
    history: tuple[str, ...] = ()
    """The terms of its history that enter beside it, and count with it."""

    @property
    def columns(self) -> list[str]:
        """Its own in a table of values, then its history's."""
        return [self.name, *(f"{self.name}: {derived}" for derived in self.history)]

    @property
    def feature_roles(self) -> list[FeatureRole]:
        own: FeatureRole = "pollutant" if self.is_pollutant else self.role
        derived: list[FeatureRole] = ["history"] * len(self.history)
        return [own] * (2 if self.period else 1) + derived


SEASON = Term("day of year", "calendar", period=YEAR_DAYS)
WEEKDAY = Term("day of week", "calendar")
HOUR = Term("hour of day", "calendar", period=24)
TREND = Term("long-term trend", "trend")
STATION = Term("station effect", "station")


@dataclass(frozen=True)
class Design:
    """The terms of one model."""

    terms: tuple[Term, ...]
    stations: tuple[str, ...]
    """The stations that the model has seen. Any other counts as missing."""
    uses_history: bool = False
    uses_neighbours: bool = False

    @classmethod
    def of(
        cls,
        samples: Samples,
        *,
        calendar: bool,
        station: bool,
        history: bool = False,
        neighbours: bool = False,
    ) -> Self:
        """Choose the terms from the sampling times and stations alone, never from the target."""
        added = []
        if calendar:
            duration = np.median(samples.days)
            span = (samples.end.max() - samples.start.min()) / np.timedelta64(1, "D")
            # Within one year, season and trend cannot be told apart.
            added += [SEASON] * bool(span > YEAR_DAYS - 1 and duration < 100)
            added += [WEEKDAY] * bool(duration <= 2) + [HOUR] * bool(duration < 1) + [TREND]
        if station and len(samples.stations) > 1:
            added.append(STATION)
        return cls(tuple(added), (), history, neighbours).fitted_to(samples)

    def fitted_to(self, samples: Samples) -> Self:
        """The same calendar and station terms, beside these samples' predictors."""
        added = [term for term in self.terms if term.role != "predictor"]
        for name in (*RESERVED_NAMES, *(term.name for term in added)):
            require(
                name not in samples.predictors,
                f"{samples.name}: the results have a column {name!r} of their own. Rename or exclude yours.",
            )
        history = useful_history(samples, samples.predictors) if self.uses_history else {}
        own = [
            Term(
                column.name,
                "predictor",
                column.unit,
                period=360 if column.is_direction else None,
                is_pollutant=column.kind == "pollutant",
                history=history.get(column.name, ()),
            )
            for column in (samples.columns[name] for name in samples.predictors)
        ]
        require(own or added, f"{samples.name} has no predictors to build a model from.")
        return replace(self, terms=(*own, *added), stations=tuple(samples.stations))

    @property
    def predictors(self) -> list[Term]:
        return [term for term in self.terms if term.role == "predictor"]

    @cached_property
    def owners(self) -> np.ndarray:
        """For each feature, the position of its term."""
        return np.repeat(np.arange(len(self.terms)), [len(term.feature_roles) for term in self.terms])

    @cached_property
    def feature_roles(self) -> list[FeatureRole]:
        return [role for term in self.terms for role in term.feature_roles]

    @cached_property
    def to_terms(self) -> np.ndarray:
        """The matrix that adds up attributions from features to their terms."""
        return np.eye(len(self.terms))[self.owners]

    def values(self, data: Measurements) -> pd.DataFrame:
        """A column per term, then their history. Monday is day 0; the trend is the decimal year."""
        middle = pd.DatetimeIndex(data.middle)
        known = pd.Index(self.stations).get_indexer(data.station.categories)
        added = {
            SEASON: lambda: middle.day_of_year,
            WEEKDAY: lambda: middle.day_of_week,
            HOUR: lambda: middle.hour + middle.minute / 60,
            TREND: lambda: 1970 + epoch_days(data) / YEAR_DAYS,
            STATION: lambda: np.where(known < 0, np.nan, known)[data.station.codes],
        }
        own, derived = {}, {}
        for term in self.terms:
            if term in added:
                own[term.name] = np.asarray(added[term](), dtype=float)
                continue
            name = column_for(term, data)
            own[term.name] = data.values[name].to_numpy(float)
            history = data.history.get(name, {})
            for column, how in zip(term.columns[1:], term.history, strict=True):
                derived[column] = np.asarray(history[how] if how in history else np.full(len(data), np.nan))
        return pd.DataFrame(own | derived)

    def features(self, values: pd.DataFrame) -> np.ndarray:
        columns: list[np.ndarray] = []
        for term in self.terms:
            own, *history = (values[column].to_numpy() for column in term.columns)
            if term.period:
                angle = 2 * np.pi * own / term.period
                columns += [np.sin(angle), np.cos(angle), *history]
            else:
                # Single precision would round the year 2000 to the hour.
                columns += [own - 2000 if term.role == "trend" else own, *history]
        return np.ascontiguousarray(np.array(columns, dtype=np.float32).T)

    def features_of(self, data: Measurements) -> np.ndarray:
        return self.features(self.values(data))


def column_for(term: Term, data: Measurements) -> str:
    """The column of these data that holds a predictor."""
    name = term.name
    if name not in data.columns:
        name = find_name("The model needs all its predictors", name, data.columns, data.name)
    unit = data.columns[name].unit
    require(
        None in (unit, term.unit) or unit == term.unit,
        f"{data.name}: {name} is in {unit}, but the model learnt it in {term.unit}. Convert the column.",
    )
    return name
