import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bapfate.data import read
from bapfate.data.simulated import autocorrelated


def series(bap, step="D", **others):
    dates = pd.date_range("2019-01-01", periods=len(bap), freq=step)
    return pd.DataFrame({"date": dates, "bap": bap, "pm10": np.arange(len(bap)) ** 1.1, **others})


def results(count, seed=0):
    return np.random.default_rng(seed).lognormal(0, 1, count).round(3)


@pytest.mark.parametrize(
    ("rows", "step", "days"),
    [(7, "D", 7), (2, "D", 2), (3, "D", 3), (30, "D", 30), (4, "2D", 7), (24, "h", 1)],
)
def test_each_pool_becomes_one_sample(rows, step, days):
    table = series(np.repeat(results(30), rows), step)
    samples = read(table)
    assert list(samples.observed) == list(results(30))
    assert set(samples.days) == {days}
    assert_allclose(samples.values["pm10"], table["pm10"].to_numpy().reshape(30, rows).mean(axis=1))
    assert "became 30 samples" in samples.notes[0]
    assert len(read(table, pools=False)) == len(table)


def test_pools_of_uneven_length():
    assert len(read(series(np.repeat(results(40), np.random.default_rng(1).integers(2, 9, 40))))) == 40


def test_weekly_pools_rounded_to_one_digit():
    weekly = np.tile([0.1, 0.2, 0.1, 0.3, 0.2, 0.4], 8)
    assert list(read(series(np.repeat(weekly, 7))).observed) == list(weekly)


def test_weekly_pools_mostly_at_the_limit():
    weekly = np.tile([0.25, 0.25, 0.6, 0.25, 0.25, 0.25, 0.7, 0.25, 0.6], 8)
    assert len(read(series(np.repeat(weekly, 7)))) == 48


def test_a_station_that_starts_pooling_and_one_that_never_does():
    changing = series(np.r_[results(300), np.repeat(results(20, seed=1), 7)], station="A")
    samples = read(pd.concat([changing, series(results(440, seed=2), station="B")]))
    assert samples.keys().groupby("station").size().to_dict() == {"A": 320, "B": 440}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("step", "rho", "digits"), [("D", 0.8, 0), ("D", 0.95, 0), ("D", 0.98, 1), ("h", 0.995, 0)]
)
def test_rounding_makes_no_pools(seed, step, rho, digits):
    rounded = np.exp(autocorrelated(np.random.default_rng(seed), (2000,), rho)).round(digits)
    assert (np.diff(rounded) == 0).mean() > 0.15
    assert len(read(series(rounded, step))) == 2000


def test_a_summer_at_the_detection_limit_is_no_pool():
    season = np.exp(2 * np.cos(np.arange(730) / 58.1))
    floored = np.maximum(season * results(730), 1).round(2)
    assert (floored == 1).mean() > 0.4
    assert len(read(series(floored))) == 730


def test_pooled_predictors_keep_their_values_and_are_named():
    table = series(results(140), nickel=np.repeat(results(20, seed=1), 7))
    samples = read(table)
    assert list(samples.values["nickel"]) == list(table["nickel"])
    assert [name for name, column in samples.columns.items() if column.pooled] == ["nickel"]


def test_a_pool_below_the_limit_stays_flagged():
    weekly = [*map(str, results(29)), "<0.02"]
    samples = read(series(np.repeat(weekly, 7)))
    assert (samples.observed[-1], samples.censored["bap"].sum()) == (0.01, 1)


def test_monthly_pools_rounded_to_one_digit():
    monthly = [1.5, 1.9, 1.0, 1.5, 0.4, 0.1, 0.2, 0.1, 0.6, 0.8, 1.9, 1.4] * 2
    days = pd.date_range("2019-01", periods=24, freq="MS").days_in_month
    assert list(read(series(np.repeat(monthly, days))).observed) == monthly


def test_a_few_long_pools_between_single_days():
    assert (
        len(read(series(np.r_[results(30), np.repeat(results(4, seed=1), [13, 14, 12, 15]), results(30)])))
        == 64
    )


def test_pools_whose_days_differ_by_their_air_volumes():
    weekly = results(30) * np.tile([1, 8], 15)
    samples = read(series(np.repeat(weekly, 7) * np.random.default_rng(1).normal(1, 0.002, 210)))
    assert_allclose(samples.observed, weekly, rtol=0.005)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("share", [0.05, 0.5])
def test_pools_whose_days_differ_in_the_last_digit(seed, share):
    rng = np.random.default_rng(seed)
    weekly = (results(40, seed) / 2 + 0.05).round(2)
    weekly = weekly[np.abs(np.diff(weekly, prepend=0)) > 0.025]
    days = np.repeat(weekly, 7) + 0.01 * (rng.random(7 * len(weekly)) < share)
    samples = read(series(days.round(2)))
    assert set(samples.days) == {7}
    assert_allclose(samples.observed, weekly, atol=0.011)


def test_a_result_on_one_day_of_each_week_is_asked_about():
    once = np.where(np.arange(210) % 7, np.nan, np.repeat(results(30), 7))
    assert "set data.duration=7D" in read(series(once)).notes[0]
    daily = np.where(np.arange(720) % 24, np.nan, np.repeat(results(30), 24))
    assert "set data.duration=1D" in read(series(daily, "h")).notes[0]
    assert "data.duration" not in " ".join(
        read(series(np.where(np.arange(210) % 6, np.nan, results(210)))).notes
    )
