import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bapfate.data.samples import Column
from bapfate.data.seasons import YEAR_DAYS, is_cold_season
from bapfate.data.simulated import autocorrelated, samples_from
from bapfate.errors import InputError
from bapfate.explain import ExplainSettings
from bapfate.explain.weather.normalisation import normalise
from experiments import changes as trial
from experiments.changes import multiplied, true_change

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

DATE = "2021-01-01"
FIRST, SECOND, THIRD = (f"Simulated 0{number}" for number in (1, 2, 3))


def towns(seed=0, stations=1, *, warming=0.0, regional=0.0):
    """Six years of weeks. `warming` comes with the date, and `regional` swings are no weather's."""
    rng = np.random.default_rng(seed)
    years = np.arange(313) * 7 / YEAR_DAYS
    temp = 9 - 10 * np.cos(2 * np.pi * years) + 3 * rng.normal(size=313) + warming * (years >= 3)
    shared = np.exp(1.5 - 0.12 * temp + regional * autocorrelated(rng, 313, 0.95))
    bap = np.outer(shared, np.arange(stations) + 1).ravel() * rng.lognormal(0, 0.15, 313 * stations)
    values = pd.DataFrame({"bap": bap, "temp": np.repeat(temp, stations)})
    return samples_from(values, stations=stations, step="7D")


def after(samples):
    return samples.middle >= np.datetime64(DATE)


def years_of(samples):
    return (samples.middle - samples.middle[0]) / np.timedelta64(1, "D") / YEAR_DAYS


def normalised(samples, **keys):
    return normalise(samples, ExplainSettings(**keys))


def test_a_ban_on_stoves_counts_for_what_it_takes_from_the_annual_mean():
    twin = towns()
    cut = np.where(is_cold_season(twin), 0.7, 1)
    found = normalised(multiplied(twin, np.where(after(twin), cut, 1)), change_date=DATE)
    truth = true_change(twin, cut)
    assert found.step.normalised == pytest.approx(truth, abs=4)
    assert found.step.lower < truth < found.step.upper
    sides = found.series["normalised"].groupby(after(twin)).mean()
    assert 100 * (sides[True] / sides[False] - 1) == pytest.approx(truth, abs=4)
    years = found.annual["normalised"]
    assert 100 * (years[3:].mean() / years[:3].mean() - 1) == pytest.approx(truth, abs=4)
    assert (len(found.intervention.placebos), found.intervention.placebos_as_large) == (4, 0)


def test_milder_winters_are_no_step():
    step = normalised(towns(warming=3), change_date=DATE).step
    assert step.observed < -25
    assert step.normalised == pytest.approx(0, abs=6)
    assert step.verdict == "none"


def test_a_step_is_told_from_a_steady_fall():
    twin = towns()
    sudden = normalised(multiplied(twin, np.where(after(twin), 0.5, 1)), change_date=DATE)
    steady = normalised(multiplied(twin, 0.85 ** years_of(twin)), change_date=DATE)
    table = steady.tables()["normalised_trend"].set_index("measure")
    assert sudden.step.verdict == "step"
    assert table["verdict"].tolist() == ["falling", "step_or_trend", "none"]
    assert steady.stations.loc[0, ["trend_pct_per_year", "theil_sen_pct_per_year"]].tolist() == pytest.approx(
        [-15, -15], abs=1.5
    )


def test_only_months_on_both_sides_are_compared():
    samples = towns()
    summers = samples.take(~after(samples) | ~is_cold_season(samples))
    measure = normalised(summers, change_date=DATE).intervention
    assert measure.step.normalised == pytest.approx(0, abs=8)
    assert measure.months == (4, 5, 6, 7, 8, 9)
    one_year = normalised(samples.take(np.arange(52)), change_date="2018-10-01")
    assert one_year.step is None
    assert "same months" in one_year.notes[0]


@pytest.mark.parametrize("rows", [np.r_[0:57], np.r_[0:10, 285:295]])
def test_under_two_years_of_samples_give_no_trend_anywhere(rows):
    found = normalised(towns().take(rows))
    assert "pct" not in json.dumps(found.summary())
    assert found.tables()["normalised_trend"].empty
    assert "station_trends" not in found.tables()


def test_a_trend_is_found_within_stations_and_without_other_pollutants():
    twin = towns(stations=2)
    samples = multiplied(twin, 0.94 ** years_of(twin))
    samples = replace(
        samples,
        values=samples.values.assign(soot=2 * samples.observed),
        columns={**samples.columns, "soot": Column("soot", kind="pollutant")},
        predictors=("temp", "soot"),
    ).take((samples.station == FIRST) | (years_of(twin) > 2))  # the dirtier station opens late
    whole, seasonal = (normalised(samples, weather_window_days=days) for days in (None, 30))
    assert [whole.trend.normalised, *whole.stations["trend_pct_per_year"]] == pytest.approx([-6] * 3, abs=2)
    assert whole.resampled == ("temp",)
    first = seasonal.series[samples.station == FIRST]
    assert first["normalised"].mean() == pytest.approx(first["observed"].mean(), rel=0.05)
    assert first["normalised"].std() > 3 * whole.series["normalised"][first.index].std()


def test_unknown_weather_is_allowed_for_once_it_is_named():
    samples = towns(1, warming=3)
    samples = replace(samples, columns={**samples.columns, "temp": Column("temp")})
    unnamed, named = normalised(samples), normalised(samples, weather=["TEMP"])
    assert "explain.weather" in unnamed.notes[0]
    assert unnamed.trend.normalised < -7
    assert named.trend.normalised == pytest.approx(0, abs=2)


@pytest.mark.parametrize("as_neighbours", [False, True])
def test_controls_take_out_what_the_region_shares(as_neighbours):
    twin = towns(stations=3, regional=0.3)
    own = twin.station == FIRST
    samples = multiplied(twin, np.where(after(twin), np.where(own, 0.7, 1) * 0.5, 1))
    if as_neighbours:
        samples = replace(samples.take(own), neighbours=samples.take(~own))
    measure = normalised(samples, change_date=DATE, controls=[SECOND, THIRD]).intervention
    assert measure.step.normalised == pytest.approx(-30, abs=5)
    assert measure.without_controls.normalised < -45
    assert measure.step.detectable > measure.without_controls.detectable / 2


def test_a_control_that_opened_after_the_date_is_left_out():
    twin = towns(stations=3)
    samples = twin.take((twin.station != THIRD) | after(twin))
    found = normalised(samples, change_date=DATE, controls=[SECOND, THIRD])
    assert found.intervention.controls == (SECOND,)
    assert THIRD in found.notes[0]
    assert normalised(samples, change_date=DATE, controls=[THIRD]).step is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"change_date": "2018-01-20"}, "on each side"),
        ({"controls": [SECOND]}, "explain.change_date"),
        ({"change_date": DATE, "controls": ["Elsewhere"]}, "has no station"),
        ({"change_date": DATE, "controls": [FIRST, SECOND]}, "every station"),
    ],
)
def test_a_date_or_controls_that_cannot_serve_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        normalised(towns(stations=2), **keys)


@settings(max_examples=12)
@given(st.integers(0, 999), st.floats(0.1, 1), st.sampled_from([0, 1e-3, 1, 1e3]), st.floats(0, 0.95))
def test_any_record_gives_finite_changes_of_no_less_than_minus_100(seed, kept, factor, zeros):
    rng, twin = np.random.default_rng(seed), towns(seed)
    samples = multiplied(twin, np.where(after(twin), factor, 1) * (rng.random(len(twin)) > zeros))
    found = normalised(samples.take(rng.random(len(twin)) < kept + 0.1), change_date=DATE)
    json.dumps(found.summary(), allow_nan=False)
    assert all(-100 <= one.lower <= one.normalised <= one.upper for one in found.changes.values())
    assert np.isfinite(found.series["normalised"]).all()


@pytest.mark.usefixtures("real_data")
def test_cuts_planted_in_real_records_come_back():
    twins = islice(trial.twins("report", shuffles=1), 4)
    runs = pd.DataFrame(row for _, samples, date in twins for row in trial.trial(samples, date, forest=False))
    means = runs.groupby("planted").mean().loc[list(trial.PLANTED)]
    assert means["regression"].tolist() == pytest.approx(means["truth"].tolist(), abs=2.5)
