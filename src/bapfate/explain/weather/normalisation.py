"""Was it the weather? The level under usual weather, its trend, and the change at a given date."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from bapfate.data.names import counted, find_name, shortlist
from bapfate.data.samples import Samples
from bapfate.describe.non_detects import at_one_limit
from bapfate.display import Displayed
from bapfate.errors import require
from bapfate.explain.settings import ExplainSettings
from bapfate.explain.weather.changes import Change, block_edges, pooled, theil_sen, trend_of
from bapfate.explain.weather.intervention import Intervention, intervention_at
from bapfate.explain.weather.usual_weather import MonthlyCourse, annual_table, course_of
from bapfate.stats.calendar import day_number, epoch_days, has_two_years
from bapfate.stats.jackknife import CONFIDENCE
from bapfate.stats.seasonal_fit import Design, design_of
from bapfate.stats.timeline import month_edges, rows_by_station, timelines

FEWEST_SIDE_ROWS = 10
STATION_COLUMNS = {
    "normalised": "trend_pct_per_year",
    "lower": "trend_lower",
    "upper": "trend_upper",
    "verdict": "trend_verdict",
    "observed": "observed_pct_per_year",
    "theil_sen": "theil_sen_pct_per_year",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Normalisation(Displayed):
    series: pd.DataFrame
    """Each sample's `observed` and `normalised` value."""
    course: pd.DataFrame
    """The same by month with its interval, for the stations together and for any controls."""
    annual: pd.DataFrame
    """Annual means under usual weather."""
    trend: Change | None
    """Of the annual mean, per year, at the stations that have two years and are no controls."""
    stations: pd.DataFrame
    """Each one's trend and change."""
    intervention: Intervention | None
    resampled: tuple[str, ...]
    """The weather that was allowed for."""
    at_one_limit: bool
    """Whether low results were raised or lowered to half of their station's highest detection limit."""
    notes: tuple[str, ...]

    @property
    def step(self) -> Change | None:
        """From before `explain.change_date` to after it."""
        return self.intervention.step if self.intervention else None

    @property
    def trending(self) -> pd.DataFrame:
        """The rows of `stations` that make up `trend`."""
        own = self.stations.dropna(subset="trend_verdict")
        return own[~own["control"]] if "control" in own else own

    @property
    def falling_by_chance(self) -> int:
        """How many of those would seem to fall, and as many to rise, if none did."""
        return round((1 - CONFIDENCE) / 2 * len(self.trending))

    @property
    def changes(self) -> dict[str, Change]:
        found = {"trend_pct_per_year": self.trend}
        if measure := self.intervention:
            found["step_pct"] = measure.step
            found["step_beyond_trend_pct"] = measure.beyond_trend
            found["step_without_controls_pct"] = measure.without_controls
        return {name: change for name, change in found.items() if change}

    def tables(self) -> dict[str, pd.DataFrame]:
        rows = [{"measure": name, **asdict(change)} for name, change in self.changes.items()]
        columns = ["measure", *(field.name for field in fields(Change))]
        found = {"normalised_annual": self.annual, "station_trends": self.stations}
        if self.intervention:
            found["placebo_dates"] = self.intervention.placebos
        return {
            "normalised": self.series,
            "normalised_trend": pd.DataFrame(rows, columns=columns),
            **{stem: table for stem, table in found.items() if len(table)},
        }

    def summary(self) -> dict[str, Any]:
        changes = {name: asdict(change) for name, change in self.changes.items()}
        return changes | {"resampled": list(self.resampled)}


def weather_predictors(samples: Samples, settings: ExplainSettings) -> tuple[str, ...]:
    """Other pollutants stay out: they carry the weather, and the change in emissions, themselves."""
    if settings.weather is None:
        return tuple(name for name in samples.predictors if samples.columns[name].kind == "weather")
    found = (
        find_name("explain.weather", name, samples.predictors, samples.name, "predictor")
        for name in settings.weather
    )
    return tuple(dict.fromkeys(found))


def check_change(samples: Samples, settings: ExplainSettings) -> None:
    """Refuse a date or controls that the samples cannot serve."""
    controls, moment = _control_names(samples, settings), settings.change_time()
    if moment is None:
        require(not controls, "explain.controls: give the date of the measure too, in explain.change_date.")
        return
    treated = ~samples.station.isin(controls)
    require(treated.any(), "explain.controls: every station is a control. Leave out those under the measure.")
    after = int(np.sum(treated & (samples.middle >= moment)))
    require(
        min(after, treated.sum() - after) >= FEWEST_SIDE_ROWS,
        f"explain.change_date: {samples.name} has {treated.sum() - after} samples before "
        f"{settings.change_date} and {after} after. Give a date with {FEWEST_SIDE_ROWS} on each side.",
    )


def normalise(samples: Samples, settings: ExplainSettings) -> Normalisation:
    check_change(samples, settings)
    weather, names = weather_predictors(samples, settings), _control_names(samples, settings)
    evened = at_one_limit(samples)
    designs = _designs(evened, weather)
    treated = [design for station, design in designs.items() if station not in names]
    controls = [designs[name] for name in names if name in designs]
    if samples.neighbours and (outside := [name for name in names if name not in designs]):
        others = at_one_limit(samples.neighbours.take(samples.neighbours.station.isin(outside)))
        controls += _designs(others, [name for name in weather if name in others.values]).values()
    rows = rows_by_station(samples)
    long = [station for station, own in rows.items() if has_two_years(samples.take(own))]
    moment = settings.change_time()
    measure = None if moment is None else intervention_at(moment, treated, controls, long)
    trend, stations = _trends([designs[station] for station in long], names)
    if measure:
        stations = stations.merge(measure.stations, "outer", "station")
    if moment is not None:
        stations["control"] = stations["station"].isin(names)
    series, course = _courses(samples, treated, controls, measure, settings.weather_window_days)
    return Normalisation(
        series=series,
        course=course,
        annual=annual_table(list(designs.values())),
        trend=trend,
        stations=stations,
        intervention=measure,
        resampled=weather,
        at_one_limit=evened is not samples,
        notes=_notes(settings, weather, names, len(designs) - len(long), trend, measure),
    )


def _control_names(samples: Samples, settings: ExplainSettings) -> tuple[str, ...]:
    stations = [*samples.stations, *(samples.neighbours.stations if samples.neighbours else ())]
    found = (
        find_name("explain.controls", str(name), stations, samples.name, "station")
        for name in settings.controls or ()
    )
    return tuple(dict.fromkeys(found))


def _designs(samples: Samples, weather: Sequence[str]) -> dict[str, Design]:
    return {line.station: design_of(line) for line in timelines(samples, weather)}


def _trends(designs: Sequence[Design], controls: Sequence[str]) -> tuple[Change | None, pd.DataFrame]:
    edges = block_edges(designs)
    rows, treated = [], []
    for design in designs:
        effects = trend_of(design, edges), trend_of(design.without_conditions(), edges)
        own = {"station": design.timeline.station, "theil_sen": theil_sen(design, edges)}
        rows.append(own | asdict(Change.of(*effects)))
        if design.timeline.station not in controls:
            treated.append(effects)
    table = pd.DataFrame(rows, columns=["station", *STATION_COLUMNS]).rename(columns=STATION_COLUMNS)
    normalised, observed = (pooled(effects[kind] for effects in treated) for kind in (0, 1))
    return Change.of(normalised, observed) if normalised and observed else None, table


def _courses(
    samples: Samples,
    treated: Sequence[Design],
    controls: Sequence[Design],
    measure: Intervention | None,
    window_days: int | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each sample, and by month."""
    rows, days = rows_by_station(samples), epoch_days(samples)
    stepping: dict[str, float] = {}
    if measure:
        stepping = dict.fromkeys([*measure.stations["station"], *measure.controls], day_number(measure.date))
    normalised, tables = np.empty(len(samples)), []
    for is_control, group in ((False, treated), (True, controls))[: 1 + bool(controls)]:
        edges, monthly = month_edges([design.timeline for design in group]), MonthlyCourse()
        for design in group:
            station = design.timeline.station
            monthly.add(course := course_of(design, edges, stepping.get(station)))
            if station in rows:
                normalised[rows[station]] = course.at(days[rows[station]], window_days)
        tables.append(monthly.table().assign(control=is_control))
    series = samples.keys().assign(observed=samples.observed, normalised=normalised)
    return series, pd.concat(tables, ignore_index=True)


def _notes(
    settings: ExplainSettings,
    weather: Sequence[str],
    controls: Sequence[str],
    short: int,
    trend: Change | None,
    measure: Intervention | None,
) -> tuple[str, ...]:
    notes = []
    if not weather:
        notes.append(
            "No weather was allowed for. If the files have some, name its columns in explain.weather."
        )
    if trend and short:
        notes.append(f"The trend leaves out {counted(short, 'station')} with under two years of samples.")
    if measure and (unused := [name for name in controls if name not in measure.controls]):
        notes.append(f"Left out as controls, since they lack one side of the date: {shortlist(unused)}.")
    if settings.change_date and not measure:
        where = " at the stations and their controls" if settings.controls else ""
        notes.append(
            f"No change is given for {settings.change_date}: the same months of the year were not sampled "
            f"before and after it{where}, so it would be the season's."
        )
    return tuple(notes)
