"""The keys under `explain`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bapfate.errors import InputError, require, require_whole


@dataclass(frozen=True)
class ExplainSettings:
    drivers: int = 4
    """How many leading drivers, one from each group, get a figure and table of their own."""
    refits: int = 8
    """Refitted models a fold, behind the intervals, the decoy check and the types' stability."""
    group_correlation: float = 0.8
    """Predictors whose rank correlation reaches this are reported as a group too."""
    bands: int = 3
    """At most so many types are cut from a smooth response. Distinct types are as many as are confirmed."""
    interaction_rows: int = 80
    """Held-out samples on which interactions are measured; 0 leaves them out."""
    normalise: bool = True
    """Whether to compute the weather-normalised series and its trend."""
    weather: Sequence[str] | None = None
    """The predictors that normalisation resamples; by default all that are recognised as weather."""
    weather_window_days: int | None = None
    """Draw weather from this near the day of the year, keeping the season; by default from any day."""
    change_date: str | None = None
    """Also compare the normalised level from this date on with that before it."""
    controls: Sequence[str] | None = None
    """Stations that the measure did not touch. The change is then measured against theirs."""

    def __post_init__(self) -> None:
        for key, least, most in (
            ("drivers", 0, 12),
            ("refits", 3, 200),
            ("bands", 2, 6),
            ("interaction_rows", 0, 100_000),
        ):
            require_whole(f"explain.{key}", getattr(self, key), least, most)
        if self.weather_window_days is not None:
            require_whole("explain.weather_window_days", self.weather_window_days, 7, 183)
        require(
            isinstance(self.group_correlation, int | float) and 0 < self.group_correlation <= 1,
            f"explain.group_correlation: give a number above 0 and up to 1, not {self.group_correlation!r}.",
        )
        require(
            isinstance(self.normalise, bool),
            f"explain.normalise: give true or false, not {self.normalise!r}.",
        )
        require(not isinstance(self.weather, str), f"explain.weather: give a list, such as [{self.weather}].")
        self.change_time()

    def change_time(self) -> np.datetime64 | None:
        if self.change_date is None:
            return None
        try:
            return np.datetime64(str(self.change_date), "s")
        except ValueError:
            raise InputError(f"explain.change_date: write {self.change_date!r} as YYYY-MM-DD.") from None
