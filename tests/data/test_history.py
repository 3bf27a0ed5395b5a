from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bapfate.data import read, read_measurements
from bapfate.data.history import useful_history
from bapfate.model import ModelSettings, fit
from bapfate.search import SearchSettings


@pytest.fixture(scope="module")
def hours():
    rng, times = np.random.default_rng(0), pd.date_range("2020-01-01", periods=24 * 60, freq="h")
    weather = {"wind": rng.gamma(3, size=len(times)), "wind direction": rng.uniform(1, 360, len(times))}
    return pd.DataFrame({"date": times, **weather, "temp": rng.normal(5, 4, len(times))})


def test_a_recent_mean_is_a_plain_loops_over_gaps_and_stations_and_never_looks_ahead(hours):
    rows = hours.head(80).drop(range(30, 45))
    rows = pd.concat([rows.assign(station="a"), rows.assign(station="b", wind=rows["wind"][::-1].to_numpy())])
    data = read_measurements(rows)
    wind = data.values["wind"].to_numpy()
    for row in range(len(data)):
        age = (data.start[row] - data.start) / np.timedelta64(1, "h")
        weights = np.where((age >= 0) & (data.station == data.station[row]), 0.5 ** (age / 12), 0)
        assert data.history["wind"]["last day"][row] == pytest.approx(
            np.average(wind, weights=weights), rel=1e-5
        )


def test_terms_are_derived_before_the_weather_is_averaged_and_are_no_predictors(hours):
    filters = pd.DataFrame({"date": hours["date"][::24], "bap": np.random.default_rng(1).lognormal(size=60)})
    samples, hourly = read([filters, hours]), read_measurements(hours)
    daily_means = hourly.history["wind"]["stagnation"].to_numpy().reshape(60, 24).mean(axis=1)
    assert samples.history["wind"]["stagnation"].to_numpy() == pytest.approx(daily_means, rel=1e-5)
    assert set(samples.predictors) == {"wind", "wind direction", "temp"}
    assert "last hours" not in useful_history(samples, samples.predictors)["wind"]


def test_a_term_goes_with_the_predictors_that_it_needs(hours):
    data = read_measurements(hours)
    assert set(useful_history(data, ["wind", "wind direction"])) == {"wind", "wind direction"}
    assert set(useful_history(data, ["temp", "wind direction"])) == {"temp"}


def test_a_response_to_past_wind_is_learnt_and_counted_with_the_wind(hours):
    past = hours["wind"].shift().rolling(8, min_periods=1).mean().fillna(3)
    samples = read(hours.assign(no2=300 / past**2), target="no2")
    earlier, later = samples.take(np.arange(1000)), samples.take(np.arange(1100, len(samples)))
    settings = ModelSettings(SearchSettings(population=2, budget=2))
    model, plain = (fit(earlier, replace(settings, history=one), workers=1) for one in (None, False))
    errors = [np.mean((one.predict(later) - later.observed) ** 2) for one in (model, plain)]
    assert errors[0] < 0.5 * errors[1]
    sizes = model.contributions(later).drop(columns=["base", "floor"]).abs().mean()
    assert list(sizes.index) == [term.name for term in plain.terms]
    assert sizes["wind"] > 0.6 * sizes.sum()
