"""The keys under `explain`."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from bapfate.errors import InputError
from bapfate.settings import Settings


@dataclass(frozen=True)
class ExplainSettings(Settings):
    group = "explain"

    shap: Literal["rescale", "permutation"] = "rescale"
    """With "permutation", shap's model-agnostic explainer computes the held-out values, far more slowly."""
    drivers: Annotated[int, Field(ge=0, le=12)] = 4
    """How many leading drivers, one from each group, get a figure and table of their own."""
    refits: Annotated[int, Field(ge=3, le=200)] = 8
    """Refits of each model, behind the intervals of importance."""
    group_correlation: Annotated[float, Field(gt=0, le=1)] = 0.8
    """Predictors whose rank correlation reaches this are reported as a group too."""
    bands: Annotated[int, Field(ge=2, le=6)] = 5
    """At most so many types are cut from a smooth response. Distinct types are as many as are confirmed."""
    interaction_rows: Annotated[int, Field(ge=0, le=100_000)] = 80
    """Held-out samples on which interactions are measured; 0 leaves them out."""
    normalise: bool = True
    """Whether to compute the weather-normalised series and its trend."""
    weather: tuple[str, ...] | None = None
    """The predictors that count as weather; by default all that are recognised as such."""
    weather_window_days: Annotated[int, Field(ge=7, le=183)] | None = None
    """Draw weather from this near the day of the year, keeping the season; by default from any day."""
    change_date: Annotated[str, BeforeValidator(str)] | None = None
    """Also compare the normalised level from this date on with that before it."""
    controls: tuple[str, ...] | None = None
    """Stations that the measure did not touch. The change is then measured against theirs."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.change_time()

    def change_time(self) -> np.datetime64 | None:
        if self.change_date is None:
            return None
        try:
            return np.datetime64(self.change_date, "s")
        except ValueError:
            raise InputError(f"explain.change_date: write {self.change_date!r} as YYYY-MM-DD.") from None
