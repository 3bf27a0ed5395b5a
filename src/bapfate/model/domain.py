"""The values that a model has met, to tell new ones that lie outside them or come in another unit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bapfate.data.samples import Column

MARGIN = 0.05
"""Of the training range. Any new year brings a record or two, which a model takes in its stride."""

# In standard deviations about the month's usual value. No spell of weather keeps a median as far off.
FAR_IN_A_SPELL = 5.0
FAR_IN_A_SEASON = 2.0
SEASON_DAYS = 90
NEAR = 1.5

TEMPERATURE_SCALES = {
    "°F": lambda value: (value - 32) / 1.8,
    "K": lambda value: value - 273.15,
    "°C": lambda value: value * 1.8 + 32,
    "°C, not K": lambda value: value + 273.15,
}
PREFIXES = (1e3, 1e6)
FACTORS = {
    "wind_speed": (1.944, 2.237, 3.6, 10),  # knots, mph, km/h and tenths, against m/s
    "pressure": (1.333, 10, 33.86, 100),  # mmHg, kPa, inHg and Pa, against hPa
    "humidity": (100,),
    "cloud": (8, 12.5, 100),
    "precipitation": (10, 25.4),
}


@dataclass(frozen=True)
class Habit:
    """Of one predictor. `by_month` and `scatter` are of its logarithm, unless it is a temperature."""

    low: float
    high: float
    quantity: str | None
    by_month: list[float | None]
    scatter: float

    @classmethod
    def of(cls, column: Column, values: np.ndarray, months: np.ndarray) -> Self:
        """`months` count from 0. Some of the values must be present."""
        scaled = _scaled(column.quantity, values)
        known = np.isfinite(scaled)
        scaled, months = scaled[known], months[known]
        counts = np.bincount(months, minlength=12)
        usual = np.bincount(months, scaled, 12) / np.maximum(counts, 1)
        scatter = np.sqrt(
            np.sum((scaled - usual[months]) ** 2) / max(len(scaled) - np.count_nonzero(counts), 1)
        )
        by_month = [float(mean) if count else None for mean, count in zip(usual, counts, strict=True)]
        return cls(
            float(np.nanmin(values)), float(np.nanmax(values)), column.quantity, by_month, float(scatter)
        )

    def excludes(self, values: np.ndarray) -> np.ndarray:
        margin = MARGIN * (self.high - self.low)
        return (values < self.low - margin) | (values > self.high + margin)

    def other_unit(self, values: np.ndarray, start: np.ndarray) -> str | None:
        """How the values seem to be written, if they are far from usual, and near it once converted."""
        usual = np.array(self.by_month, dtype=float)[months_of(start)]
        known = np.isfinite(_scaled(self.quantity, values) - usual)
        if not known.any() or not self.scatter:
            return None

        def distance(candidates: np.ndarray) -> float:
            return abs(np.median((_scaled(self.quantity, candidates) - usual)[known])) / self.scatter

        days = len(np.unique(start[known].astype("datetime64[D]")))
        if distance(values) < (FAR_IN_A_SEASON if days >= SEASON_DAYS else FAR_IN_A_SPELL):
            return None
        nearest, how = min((distance(converted), how) for how, converted in self._conversions(values).items())
        return how if nearest < min(NEAR, distance(values) / 4) else None

    def _conversions(self, values: np.ndarray) -> dict[str, np.ndarray]:
        if _is_temperature(self.quantity):
            return {f"in {scale}": convert(values) for scale, convert in TEMPERATURE_SCALES.items()}
        factors = (*PREFIXES, *FACTORS.get(self.quantity or "", ()))
        return {f"{factor:,.10g} times too large": values / factor for factor in factors} | {
            f"{factor:,.10g} times too small": values * factor for factor in factors
        }


def months_of(times: np.ndarray) -> np.ndarray:
    return pd.DatetimeIndex(times).month.to_numpy() - 1


def _is_temperature(quantity: str | None) -> bool:
    return quantity is not None and (quantity.endswith("temperature") or quantity == "dew_point")


def _scaled(quantity: str | None, values: np.ndarray) -> np.ndarray:
    return values if _is_temperature(quantity) else np.log(np.where(values > 0, values, np.nan))
