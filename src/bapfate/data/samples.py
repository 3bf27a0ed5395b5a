"""The one type that everything after reading works on."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from bapfate.data.names import split_unit
from bapfate.errors import require

DAY = np.timedelta64(1, "D")
KEYS = ("station", "start", "end")
BEARING = "° from north"
"""The unit of a direction whose name does not show it to be one."""

Kind = Literal["pollutant", "weather", "other"]


@dataclass(frozen=True)
class Column:
    """What is known of one measured variable."""

    name: str
    """As the user typed it."""
    unit: str | None = None
    kind: Kind = "other"
    quantity: str | None = None
    """What it measures, where recognised: "bap", "pm10", "temperature", "wind_speed", "wind_direction"..."""
    pooled: bool = False
    """One laboratory result stands on several consecutive rows."""
    unit_assumed: bool = False
    """The file states no unit, and this is the customary one."""

    @property
    def is_direction(self) -> bool:
        """Degrees on a circle, which must never be averaged or ordered as plain numbers."""
        return self.quantity == "wind_direction"

    @property
    def label(self) -> str:
        """The name with its unit, for axes and table headers."""
        stem, written = split_unit(self.name)
        return self.name if self.unit in (None, written) else f"{stem} ({self.unit})"


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurements:
    """Rows of station, start, end and values, ordered by start and then station."""

    station: pd.Categorical
    start: np.ndarray
    """datetime64[s] on the station's clock, without a zone."""
    end: np.ndarray
    """Exclusive."""
    values: pd.DataFrame
    """float64 on a plain 0..n-1 index; NaN is missing."""
    censored: pd.DataFrame
    """True where a value is below the detection limit. Holds only the columns that have such values."""
    columns: Mapping[str, Column]
    name: str
    """A short name for the data set, such as its file's."""
    simulated: bool = False
    notes: tuple[str, ...] = ()
    """Sentences on all that reading changed or left out."""
    credit: tuple[str, ...] = ()
    """Acknowledgements that the data's publishers ask for."""
    coordinates: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Latitude and longitude by station."""

    def __len__(self) -> int:
        return len(self.start)

    @property
    def days(self) -> np.ndarray:
        """Each sample's duration."""
        return (self.end - self.start) / DAY

    @property
    def middle(self) -> np.ndarray:
        return self.start + (self.end - self.start) // 2

    @property
    def stations(self) -> list[str]:
        return list(self.station.remove_unused_categories().categories)

    def keys(self) -> pd.DataFrame:
        """The columns that begin every table about samples."""
        return pd.DataFrame({"station": self.station, "start": self.start, "end": self.end})

    def take(self, rows: np.ndarray) -> Self:
        """The rows at these positions, or under this mask."""
        return replace(
            self,
            station=self.station[rows],
            start=self.start[rows],
            end=self.end[rows],
            values=self.values.iloc[rows].reset_index(drop=True),
            censored=self.censored.iloc[rows].reset_index(drop=True),
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Samples(Measurements):
    """Measurements with a target, which every row has, and the predictors that may explain it."""

    target: str
    predictors: tuple[str, ...]
    surroundings: Measurements | None = None
    """The same columns on every row of the files, before pools are merged: also at the times and stations
    that have no target. `take` leaves it whole, so a held-out model must not read its target."""

    @property
    def observed(self) -> np.ndarray:
        return self.values[self.target].to_numpy()

    def require_predictors(self) -> None:
        """The target alone can be described, but not explained."""
        left_out = "".join(f"{note} " for note in self.notes if note.startswith("Left out ("))
        require(
            self.predictors,
            f"{self.name}: no column is left to explain {self.target}. {left_out}Add a file of weather or "
            "pollutants to data.path, set data.predictors, or run steps=[describe,report].",
        )

    def digest(self) -> str:
        """Equal for two data sets exactly when a study would see the same samples."""
        used = [self.target, *self.predictors]
        digest = hashlib.sha256(repr(used).encode())
        for table in (self.keys(), self.values[used]):
            digest.update(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
        return digest.hexdigest()[:16]
