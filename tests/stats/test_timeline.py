from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bapfate.data.samples import DAY
from bapfate.data.simulated import samples_from
from bapfate.stats.calendar import has_two_years, missing_season
from bapfate.stats.timeline import timelines


def rows_of(count, step="D", **columns):
    return samples_from(pd.DataFrame({"bap": np.arange(count) + 1.0, **columns}), step=step)


@given(st.lists(st.tuples(st.integers(0, 90), st.integers(1, 60)), min_size=1, max_size=20))
def test_periods_tile_whole_years_and_keep_each_samples_days(rows):
    edges = np.datetime64("2019-11-01", "s") + np.cumsum(rows).reshape(-1, 2) * DAY
    samples = replace(rows_of(len(rows)), start=edges[:, 0], end=edges[:, 1])
    (line,) = timelines(samples)
    days = pd.Series(line.days).groupby(line.year).sum()
    assert days.tolist() == [365 + (year % 4 == 0) for year in days.index]
    assert np.nansum(line.observed * line.days) == pytest.approx(samples.observed @ samples.days)


def test_hours_become_days_and_directions_are_averaged_as_vectors():
    (line,) = timelines(rows_of(48, "h", WD=np.tile([350.0, 10.0], 24)), ["WD"])
    (direction,) = line.conditions.values()
    assert line.observed[line.sampled].tolist() == pytest.approx([12.5, 36.5])
    assert np.angle(direction[:2]) == pytest.approx([0, 0], abs=1e-9)


def test_gaps_are_as_long_as_samples_and_take_their_weather_from_the_surroundings():
    days = rows_of(365, temp=np.arange(365.0))
    weeks = replace(
        rows_of(52, "7D", temp=np.arange(3.0, 364, 7)).take(np.arange(0, 52, 4)), surroundings=days
    )
    (line,) = timelines(weeks, ["temp"])
    (temperature,) = line.conditions.values()
    assert line.days.tolist() == [7] * 52 + [1]
    assert temperature.tolist() == pytest.approx([*range(3, 364, 7), 364])


@pytest.mark.parametrize(
    ("months", "missing"),
    [
        (range(3, 13), ()),
        (range(3, 12), (12, 1, 2)),
        ([1, 4, 7, 10], ()),
        ([6], (*range(7, 13), *range(1, 6))),
    ],
)
def test_a_season_is_missing_from_three_months_on(months, missing):
    assert missing_season(months) == missing


@pytest.mark.parametrize(
    ("days", "enough"), [(np.r_[0:730:3], True), (np.r_[0:396], False), (np.r_[0:45, 2700:2745], False)]
)
def test_two_years_are_of_sampled_time_and_not_of_span(days, enough):
    assert has_two_years(rows_of(2800).take(days)) == enough
