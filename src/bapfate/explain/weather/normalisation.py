"""Was it the weather? The weather-normalised series, with its trend and the change at a given date."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from bapfate.data.names import find_name
from bapfate.data.samples import Samples
from bapfate.data.seasons import YEAR_DAYS
from bapfate.errors import require
from bapfate.explain.refits import MOST_TRAINING_ROWS, resampled
from bapfate.explain.settings import ExplainSettings
from bapfate.explain.weather.deweathering import FULL_EFFORT, ROUGH_EFFORT, deweather
from bapfate.model import Model
from bapfate.model.threads import in_threads
from bapfate.stats.blocks import calendar_blocks
from bapfate.stats.calendar import epoch_days
from bapfate.stats.subsample import spread_rows

MOST_SERIES_ROWS = 60_000
BLOCK_DAYS = 91.0
"""A season: what is left once the weather is gone changes slowly."""
FEWEST_BLOCKS = 10
FEWEST_SIDE_ROWS = 10


@dataclass(frozen=True)
class Change:
    """In per cent, with the 95% interval of the normalised figure."""

    observed: float
    normalised: float
    lower: float
    upper: float

    @property
    def clear(self) -> bool:
        return self.lower > 0 or self.upper < 0


@dataclass(frozen=True, eq=False)
class Normalisation:
    series: pd.DataFrame
    """Each sample's `observed` and `normalised` value."""
    trend: Change
    """Of the mean, per year."""
    step: Change | None
    """From before `explain.change_date` to after it."""
    resampled: tuple[str, ...]
    statement: str
    """What was resampled, and from which model."""

    def tables(self) -> dict[str, pd.DataFrame]:
        rows = [{"measure": name, **asdict(change)} for name, change in self._changes().items()]
        return {"normalised": self.series, "normalised_trend": pd.DataFrame(rows)}

    def summary(self) -> dict:
        return {name: asdict(change) for name, change in self._changes().items()} | {
            "resampled": list(self.resampled)
        }

    def _changes(self) -> dict[str, Change]:
        return {"trend_pct_per_year": self.trend} | ({"step_pct": self.step} if self.step else {})


def weather_predictors(samples: Samples, settings: ExplainSettings) -> tuple[str, ...]:
    """Other pollutants stay out: they carry the weather, and the change in emissions, themselves."""
    if settings.weather is None:
        return tuple(name for name in samples.predictors if samples.columns[name].kind == "weather")
    found = (
        find_name("explain.weather", name, samples.predictors, samples.name, "predictor")
        for name in settings.weather
    )
    return tuple(dict.fromkeys(found))


def require_both_sides(samples: Samples, settings: ExplainSettings) -> None:
    if (moment := settings.change_time()) is not None:
        after = int(np.sum(samples.middle >= moment))
        require(
            min(after, len(samples) - after) >= FEWEST_SIDE_ROWS,
            f"explain.change_date: {samples.name} has {len(samples) - after} samples before "
            f"{settings.change_date} and {after} after. Give a date with {FEWEST_SIDE_ROWS} on each side.",
        )


def normalise(
    samples: Samples, model: Model, settings: ExplainSettings, *, seed: int, workers: int | None
) -> Normalisation:
    weather = weather_predictors(samples, settings)
    samples = replace(samples, predictors=weather, values=samples.values[[samples.target, *weather]])
    moment = settings.change_time()
    blocks = calendar_blocks(samples, min(BLOCK_DAYS, np.ptp(epoch_days(samples)) / FEWEST_BLOCKS))

    def bootstrap(number: int) -> np.ndarray:
        rng = np.random.default_rng([seed, number, 1])
        drawn = samples.take(resampled(np.arange(len(samples)), blocks, rng))
        refitted = deweather(drawn, model, ROUGH_EFFORT, seed=int(rng.integers(2**31)))
        return _changes(drawn, refitted.normalised(drawn, ROUGH_EFFORT), moment)

    fitted = deweather(
        samples.take(spread_rows(len(samples), MOST_SERIES_ROWS)), model, FULL_EFFORT, seed=seed
    )
    series = fitted.normalised(samples, FULL_EFFORT)
    draws = pd.DataFrame(in_threads(bootstrap, range(2 * settings.refits), workers, "Weather"))
    # So few refits give no percentiles, but a fair standard error.
    freedom = 1 / (1 / np.maximum(draws.count() - 1, 1) + 1 / blocks.max())
    margins = stdtrit(freedom, 0.975) * draws.std()
    trend, *step = (
        Change(*map(float, (observed, normalised, normalised - margin, normalised + margin)))
        for observed, normalised, margin in zip(
            _changes(samples, samples.observed, moment),
            _changes(samples, series, moment),
            margins,
            strict=True,
        )
    )
    if settings.weather_window_days is not None:
        series = fitted.normalised(samples, FULL_EFFORT, settings.weather_window_days)
    calendar = [term.name for term in fitted.model.terms if term.role == "calendar"]
    return Normalisation(
        samples.keys().assign(observed=samples.observed, normalised=series),
        trend,
        step[0] if step else None,
        (*weather, *calendar),
        _statement(len(samples), calendar, settings),
    )


def _changes(samples: Samples, series: np.ndarray, moment: np.datetime64 | None) -> np.ndarray:
    """The trend and the step in per cent, within stations, so that a station's opening is no trend."""

    def slope_on(regressor: np.ndarray) -> float:
        totals, weights = (
            np.bincount(samples.station.codes, part) for part in (regressor * samples.days, samples.days)
        )
        centred = regressor - totals[samples.station.codes] / weights[samples.station.codes]
        spread = np.sum(samples.days * centred**2)
        return float(np.sum(samples.days * centred * series) / spread) if spread > 1e-9 else np.nan

    mean = np.average(series, weights=samples.days) or np.nan
    changes = [slope_on(epoch_days(samples) / YEAR_DAYS) / mean]
    if moment is not None:
        after = (samples.middle >= moment).astype(float)
        step = slope_on(after)
        changes.append(step / (mean - step * np.average(after, weights=samples.days)))
    return 100 * np.array(changes)


def _statement(rows: int, calendar: list[str], settings: ExplainSettings) -> str:
    pool = "the station's whole record, so the seasons are removed too"
    if settings.weather_window_days is not None:
        pool = (
            f"within {settings.weather_window_days} days of the same day of any year, so the series keeps "
            "its seasons (the trend is still that without them)"
        )
    fitted_on = "all samples" if rows <= MOST_SERIES_ROWS else f"a random {MOST_SERIES_ROWS:,} samples"
    along = f" with their calendar terms ({', '.join(calendar)})" if calendar else ""
    each = f", of {MOST_TRAINING_ROWS:,} samples each" if rows > MOST_TRAINING_ROWS else ""
    return (
        f"This step alone uses a model fitted on {fitted_on}, none held out. Each date is predicted under "
        f"{FULL_EFFORT.draws} whole rows of weather{along}, drawn from {pool}. Intervals come from "
        f"{2 * settings.refits} refits on resampled blocks of time{each}."
    )
