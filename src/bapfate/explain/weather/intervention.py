"""Did the measure work? The change at a date, and what speaks for and against calling it a step."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.explain.weather.changes import (
    NONE,
    STEP,
    STEP_OR_TREND,
    Change,
    Effect,
    in_percent,
    pooled,
    shared_months,
    steps_at_stations,
)
from bapfate.explain.weather.controls import against_controls
from bapfate.stats.calendar import day_number
from bapfate.stats.seasonal_fit import Design

PLACEBO_YEARS = 5
"""On each side of the date."""


@dataclass(frozen=True, eq=False)
class Intervention:
    date: np.datetime64
    step: Change
    """Against the controls, if there are any. Its verdict is `step`, `step_or_trend` or `none`."""
    beyond_trend: Change | None
    """With a steady trend allowed for, which takes two years."""
    without_controls: Change | None
    controls: tuple[str, ...]
    months: tuple[int, ...]
    """Of the year, that were compared."""
    placebos: pd.DataFrame
    """The same comparison on that day of other years, within the time before the date or after it."""
    stations: pd.DataFrame

    @property
    def placebos_as_large(self) -> int:
        return int(self.placebos["as_large"].sum())


def intervention_at(
    date: np.datetime64, treated: Sequence[Design], controls: Sequence[Design], long_enough: Collection[str]
) -> Intervention | None:
    """None if no station has the same months on both sides. Only those `long_enough` may be given a trend."""
    day = day_number(date)
    # A control that lacks one side would pass for a change in the others.
    usable = _among(controls, steps_at_stations(controls, day))
    designs = against_controls(treated, usable) if controls else treated
    steps = steps_at_stations(designs, day)
    compared = _among(designs, steps)
    sudden = steps_at_stations(_among(compared, long_enough), day, beyond_trend=True)
    step, beyond = pooled(steps.values()), pooled(sudden.values())
    if step is None:
        return None
    undivided = _among(treated, steps) if controls else []
    alone = pooled(steps_at_stations(undivided, day).values())
    return Intervention(
        date=date,
        step=_change(step, compared, day, _verdict(step, beyond)),
        beyond_trend=_change(beyond, _among(compared, sudden), day, beyond_trend=True) if beyond else None,
        without_controls=_change(alone, undivided, day) if alone else None,
        controls=tuple(design.timeline.station for design in usable),
        months=tuple(sorted({int(month) for one in compared for month in shared_months(one.timeline, day)})),
        placebos=_placebos(date, compared, step),
        stations=pd.DataFrame(
            {"station": name, **_in_percent(one, "step"), "step_verdict": _verdict(one, sudden.get(name))}
            for name, one in steps.items()
        ),
    )


def _among(designs: Sequence[Design], stations: Collection[str]) -> list[Design]:
    return [design for design in designs if design.timeline.station in stations]


def _change(
    effect: Effect,
    designs: Sequence[Design],
    day: float,
    verdict: str | None = None,
    *,
    beyond_trend: bool = False,
) -> Change:
    """With the same comparison made without the weather."""
    plain = [design.without_conditions() for design in designs]
    observed = pooled(steps_at_stations(plain, day, beyond_trend=beyond_trend).values())
    assert observed
    return Change.of(effect, observed, verdict)


def _verdict(step: Effect, beyond_trend: Effect | None) -> str:
    if not step.spread.sign:
        return NONE
    return STEP if beyond_trend and beyond_trend.spread.sign == step.spread.sign else STEP_OR_TREND


def _placebos(date: np.datetime64, designs: Sequence[Design], real: Effect) -> pd.DataFrame:
    day, rows = day_number(date), []
    for years in (*range(-PLACEBO_YEARS, 0), *range(1, PLACEBO_YEARS + 1)):
        other = (pd.Timestamp(date) + pd.DateOffset(years=years)).to_datetime64()
        side = (-np.inf, day) if years < 0 else (day, np.inf)
        if effect := pooled(steps_at_stations(designs, day_number(other), within=side).values()):
            as_large = abs(effect.spread.value) >= abs(real.spread.value)
            rows.append({"date": other, **_in_percent(effect, "step"), "as_large": as_large})
    return pd.DataFrame(rows, columns=["date", "step_pct", "step_lower", "step_upper", "as_large"])


def _in_percent(effect: Effect, name: str) -> dict[str, float]:
    value, lower, upper = map(in_percent, effect.spread.with_interval())
    return {f"{name}_pct": value, f"{name}_lower": lower, f"{name}_upper": upper}
