"""The one type that everything after reading works on."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from bapfate.data.deferred import each
from bapfate.data.names import counted, shortlist, split_unit
from bapfate.data.stations import Site
from bapfate.display import Displayed
from bapfate.errors import require

DAY = np.timedelta64(1, "D")
KEYS = ("station", "start", "end")
BEARING = "° from north"
"""The unit of a direction whose name does not show it to be one."""

Kind = Literal["pollutant", "weather", "other"]
Action = Literal["sample set aside", "value set aside", "stretch set aside", "date set aside", "kept"]


@dataclass(frozen=True)
class Floor:
    """A value that stands, without a flag, for all results below a detection limit."""

    value: float
    highest: float
    """Results on a floor differ a little where each was divided by its own air volume."""
    station: str
    year: int
    """Limits change with the laboratory and the year."""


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
    floors: tuple[Floor, ...] = ()

    @property
    def floor(self) -> float | None:
        """The highest value on any unflagged detection floor."""
        return max((floor.highest for floor in self.floors), default=None)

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
class Measurements(Displayed):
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
    sites: Mapping[str, Site] = field(default_factory=dict)
    """What else is known of each station."""
    countries: Mapping[str, str] = field(default_factory=dict)
    """ISO 3166 codes of two letters, by station."""
    limits: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The detection limit of each flagged value, or NaN. Holds only the columns that have a known one."""
    history: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """By weather column: the terms derived from it, with a row for each row. Only the model reads them."""
    named: bool = True
    """False if the station's name is only the file's."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The reason, by column of the files."""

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
        is_used = np.bincount(self.station.codes, minlength=len(self.station.categories)) > 0
        return self.station.categories[is_used].tolist()

    def years(self) -> tuple[range, np.ndarray]:
        """The calendar years from the first row's to the last's, and each row's place among them."""
        seconds = self.start.astype("datetime64[s]", copy=False).view("int64")
        first, last = (pd.Timestamp(time, unit="s").year for time in (seconds.min(), seconds.max()))
        new_years = (np.arange(first + 1, last + 1) - 1970).astype("datetime64[Y]").astype("datetime64[s]")
        return range(first, last + 1), np.searchsorted(new_years.view("int64"), seconds, "right")

    def cut_times(self) -> np.ndarray:
        """The starts that are counted when the record is cut into periods."""
        return self.start

    def keys(self) -> pd.DataFrame:
        """The columns that begin every table about samples."""
        return pd.DataFrame({"station": self.station, "start": self.start, "end": self.end})

    def on_floor(self, name: str) -> np.ndarray:
        """The rows in which this column sits on a detection floor, without a flag."""
        floors = self.columns[name].floors
        if not floors or not len(self):
            return np.zeros(len(self), bool)
        years, year = self.years()
        highest = np.full((len(self.station.categories), len(years)), np.nan)
        for floor in floors:
            if floor.station in self.station.categories and floor.year in years:
                highest[self.station.categories.get_loc(floor.station), years.index(floor.year)] = (
                    floor.highest
                )
        is_low = self.values[name].to_numpy() <= highest[self.station.codes, year]
        return is_low & ~np.asarray(self.censored.get(name, False))

    def undetected(self, name: str) -> np.ndarray:
        """The rows in which this column is flagged as below the detection limit, or sits on a floor."""
        return self.on_floor(name) | np.asarray(self.censored.get(name, False))

    def take(self, rows: np.ndarray) -> Self:
        """The rows at these positions, or under this mask."""
        return replace(
            self,
            station=self.station[rows],
            start=self.start[rows],
            end=self.end[rows],
            values=_rows(self.values, rows),
            censored=_rows(self.censored, rows),
            limits=_rows(self.limits, rows) if len(self.limits.columns) else pd.DataFrame(),
            history=each(self.history, partial(_rows, rows=np.array(rows))),
        )

    def moved(self, names: Sequence[str], rows: np.ndarray) -> Self:
        """With these columns, their flags and their history taken from other rows."""

        def shifted(table: pd.DataFrame) -> pd.DataFrame:
            return table.assign(**{name: table[name].to_numpy()[rows] for name in names if name in table})

        return replace(
            self,
            values=shifted(self.values),
            censored=shifted(self.censored),
            limits=shifted(self.limits),
            history={name: _rows(own, rows) if name in names else own for name, own in self.history.items()},
        )

    def to_frame(self) -> pd.DataFrame:
        """Station, start, end and the values, in one table."""
        return pd.concat([self.keys(), self.values], axis=1)

    def plain_fields(self) -> dict[str, Any]:
        """Those of `Measurements`, to make another kind of them from."""
        return {field.name: getattr(self, field.name) for field in fields(Measurements)}

    def _described(self) -> str:
        return f"{counted(len(self), 'row')} of {shortlist(self.columns, 4)}{self._where_and_when()}"

    def _shown(self) -> dict[str, pd.DataFrame]:
        return {"to_frame()": self.to_frame()}

    def _where_and_when(self) -> str:
        if not len(self):
            return ""
        place = self.stations[0] if len(self.stations) == 1 else counted(len(self.stations), "station")
        period = f"{self.start.min()!s:.10} to {self.end.max() - np.timedelta64(1, 's')!s:.10}"
        return f" at {place}, {period}{', simulated' * self.simulated}"


@dataclass(frozen=True)
class Suspect:
    """A value or a date that screening doubted."""

    station: str
    start: np.datetime64
    end: np.datetime64
    column: str
    value: float
    reason: str
    action: Action
    annual_mean: float = np.nan
    annual_mean_with_it: float = np.nan
    """For a sample that was set aside: the mean of its station's samples in its year, without and with it."""


@dataclass(frozen=True)
class Preparation:
    """How the samples were made, for a paper's methods."""

    air_providers: tuple[str, ...] = ()
    weather_providers: tuple[str, ...] = ()
    weather_stations: tuple[str, ...] = ()
    """Those that stand in for the weather at the samples' own stations."""
    pooled_rows: int = 0
    """The rows before pools were merged, if any were."""
    coverage: float | None = None
    """The share of a sample's time that its averages had to cover, if anything was averaged."""
    screened: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Samples(Measurements):
    """Measurements with a target, which every row has, and the predictors that may explain it.

    `take` leaves `surroundings` and `neighbours` whole, so a held-out model must not read their targets.
    """

    target: str
    predictors: tuple[str, ...]
    surroundings: Measurements | None = None
    """The same columns at all times and stations of the files, with or without the target, and before pools
    are merged. Beside samples of a day to a few weeks, these are days. The other PAHs come last."""
    neighbours: "Samples | None" = None
    """The samples of the stations that `data.station` passed over."""
    other_pahs: Measurements | None = None
    """The PAHs that are no predictors, row for row."""
    suspects: tuple[Suspect, ...] = ()
    preparation: Preparation = Preparation()
    omissions: tuple[str, ...] = ()
    """The first of the notes: on files, years and stations that gave less than the user will expect."""

    @property
    def observed(self) -> np.ndarray:
        return self.values[self.target].to_numpy()

    def cut_times(self) -> np.ndarray:
        """With those of the samples that were set aside, so that screening moves no fold's edge."""
        aside = [one.start for one in self.suspects if one.action == "sample set aside"]
        within = [start for start in aside if len(self) and self.start[0] < start < self.start[-1]]
        return np.sort(np.r_[self.start, np.array(within, self.start.dtype)])

    def take(self, rows: np.ndarray) -> Self:
        return replace(super().take(rows), other_pahs=self.other_pahs and self.other_pahs.take(rows))

    def require_predictors(self) -> None:
        """The target alone can be described, but not explained."""
        unused = shortlist([f"{name} ({reason})" for name, reason in self.left_out.items()])
        require(
            self.predictors,
            f"{self.name}: no column is left to explain {self.target}. "
            f"{f'Left out are {unused}. ' * bool(unused)}"
            "Add a file of weather or pollutants to data.path, fetch weather with data.weather=open-meteo, "
            "set data.predictors, or run steps=[describe,report].",
        )

    def digest(self) -> str:
        """Equal for two data sets exactly when a study would see the same samples."""
        used = [self.target, *self.predictors]
        digest = hashlib.sha256(repr(used).encode())
        for table in (self.keys(), self.values[used]):
            digest.update(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
        return digest.hexdigest()[:16]

    def _described(self) -> str:
        predictors = counted(len(self.predictors), "predictor")
        return f"{counted(len(self), 'sample')} of {self.target}{self._where_and_when()}, {predictors}"


def _rows(table: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    return table.iloc[rows].reset_index(drop=True)
