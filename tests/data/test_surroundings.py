import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bapfate.data import DataSettings, load, read, read_measurements, samples_table
from bapfate.data.history import derive_history
from tests.data.records import network, town

DAYS = town(150)
SHEET = DAYS[["date", "bap"]][12:140:6]


def hours_of(days):
    hours = days.loc[days.index.repeat(24), ["date", "temp"]]
    return hours.assign(date=hours["date"] + pd.to_timedelta(np.tile(range(24), len(days)), "h"))


@pytest.mark.parametrize("weather", [DAYS[["date", "temp"]], hours_of(DAYS)], ids=["daily", "hourly"])
def test_a_sheet_of_one_day_in_six_is_surrounded_by_every_day(weather):
    samples = read([SHEET, weather])
    assert_array_equal(samples.start, SHEET["date"])
    for around in (samples.surroundings, read_measurements([SHEET, weather])):
        assert_array_equal(around.start, DAYS["date"])
        assert_allclose(around.values, DAYS[["bap", "temp"]].assign(bap=SHEET["bap"]))


def test_days_begin_when_the_filters_are_changed():
    start = SHEET["date"] + pd.to_timedelta(540 + np.arange(len(SHEET)) % 3 * 5, "min")
    sheet = pd.DataFrame({"start": start, "end": start + pd.Timedelta(days=1), "bap": SHEET["bap"]})
    around = read([sheet, hours_of(DAYS)]).surroundings
    assert_array_equal(around.start.astype("datetime64[D]"), DAYS["date"][:-1])
    assert_allclose(around.values["bap"].dropna(), SHEET["bap"])


def test_weeks_are_cut_into_days_only_beside_days():
    start = DAYS["date"][:140:7]
    weeks = pd.DataFrame({"start": start, "end": start + pd.Timedelta(days=7), "bap": DAYS["bap"][:140:7]})
    assert len(read(weeks).surroundings) == 20
    around = read([weeks, DAYS[["date", "temp"]]]).surroundings
    assert_allclose(around.values["bap"], [*np.repeat(weeks["bap"], 7), *[np.nan] * 10])


def test_stations_without_the_target_get_weather_and_weather_stations_get_no_rows():
    air = network("ABC")
    places = pd.DataFrame({"station": list("ABC"), "latitude": [50, 50.1, 52], "longitude": 20})
    weather = pd.concat(
        air[air["station"] == name][["date", "temp"]].assign(station=site, latitude=north, longitude=20.1)
        for name, site, north in (("A", "South", 50), ("C", "North", 52))
    )
    samples = read([air[["date", "station", "bap"]][:240], air[["date", "station", "pm10"]], weather, places])
    around = samples.surroundings
    assert (samples.stations, around.stations) == (["A", "B"], ["A", "B", "C"])
    assert_allclose(around.values[around.station == "C"][["pm10", "temp"]], air[["pm10", "temp"]][240:])
    assert set(samples.coordinates) == {"A", "B", "C"}
    assert samples.preparation.weather_stations == ("North", "South")


def test_without_the_target_the_rows_are_a_pollutants_whichever_file_comes_first():
    data = read_measurements([hours_of(DAYS), DAYS[["date", "pm10"]]])
    assert_allclose(data.values[["pm10", "temp"]], DAYS[["pm10", "temp"]])


def test_the_simulated_station_has_surroundings():
    samples = load(DataSettings())
    assert samples.surroundings.values.equals(samples.values)


def test_other_stations_are_neighbours_and_change_nothing():
    air = network("ABC")
    samples = read(air, station="B")
    assert samples.digest() == read(air[air["station"] == "B"]).digest()
    assert (samples.surroundings.stations, samples.neighbours.stations) == (["B"], ["A", "C"])
    assert samples.neighbours.digest() == read(air[air["station"] != "B"]).digest()
    assert read(air).neighbours is None


def test_neighbours_borrow_weather_but_not_the_stations_own_pollutants():
    files = [network("AB")[["date", "station", "bap"]], town(120)[["date", "pm10", "temp"]]]
    assert read(files, station="A").neighbours.predictors == ("temp",)


def test_other_pahs_follow_the_samples_and_are_written():
    table = DAYS.assign(BbF=DAYS["bap"] * np.random.default_rng(5).uniform(1, 3, 150))
    samples = read(table)
    assert "BbF" not in samples.values
    assert_allclose(samples.take(np.array([3, 9])).other_pahs.values["BbF"], table["BbF"][[3, 9]])
    assert_allclose(samples_table(samples)["BbF"], table["BbF"])
    assert_allclose(samples.surroundings.values["BbF"], table["BbF"])


def test_samples_show_themselves_in_a_line_and_as_a_table():
    samples = read(DAYS, station="Town")
    assert repr(samples) == "<Samples: 150 samples of bap at Town, 2018-01-01 to 2018-05-30, 2 predictors>"
    assert list(samples.to_frame()) == ["station", "start", "end", "bap", "pm10", "temp"]


def test_a_sheet_without_a_station_finds_its_place_in_a_table_of_stations():
    places = pd.DataFrame({"station": ["Town", "Village"], "latitude": [50, 52], "longitude": 20})
    assert read([DAYS, places], station="village").coordinates == {"Village": (52, 20)}


def test_the_weathers_history_follows_the_rows_and_is_stored_whole():
    samples = read([SHEET, DAYS[["date", "temp"]]])
    expected = derive_history(read_measurements(DAYS[["date", "temp"]]))["temp"].loc[SHEET.index[[2, 5]]]
    stored = pickle.loads(pickle.dumps(samples.take(np.array([2, 5]))))
    assert_allclose(stored.history["temp"], expected)
