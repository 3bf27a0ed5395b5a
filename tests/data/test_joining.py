import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from bapfate.data import read, read_measurements
from bapfate.errors import InputError


@pytest.fixture
def hourly():
    """From a day before the daily table to a day after it."""
    rng = np.random.default_rng(1)
    time = pd.date_range("2020-01-05", periods=72 * 24, freq="h")
    return pd.DataFrame({"time": time, "rh": rng.uniform(40, 99, len(time)).round(1)})


def daily_means(hourly, hours_later=0):
    return hourly["rh"].shift(hours_later).to_numpy().reshape(-1, 24).mean(axis=1)[1:-1]


def test_hours_are_averaged_over_each_sample_whichever_file_comes_first(write, daily, hourly):
    samples = read([write(hourly, "weather.csv"), write(daily)])
    assert samples.stations == ["station"]
    assert_allclose(samples.values["rh"], daily_means(hourly))


def test_hour_ending_stamps(write, daily, hourly):
    paths = [write(daily), write(hourly, "weather.csv")]
    for keys in ({"stamp": "end"}, {"per_file": {"weather.csv": {"stamp": "end"}}}):
        assert_allclose(read(paths, **keys).values["rh"], daily_means(hourly, -1))


def test_time_zones(write, daily, hourly):
    paths = [write(daily), write(hourly.assign(time=hourly["time"].dt.tz_localize("UTC")), "weather.csv")]
    assert_allclose(read(paths, timezone="Asia/Tokyo").values["rh"], daily_means(hourly, 9))
    assert "station.csv is taken to be in UTC like weather.csv" in " ".join(read(paths).notes)

    paths[1] = write(hourly, "weather.csv")
    keys = {"timezone": "Asia/Tokyo", "per_file": {"weather": {"timezone": "UTC"}}}
    assert_allclose(read(paths, **keys).values["rh"], daily_means(hourly, 9))


def test_a_summer_day_follows_the_summer_clock(write):
    hours = pd.DataFrame(
        {"time": pd.date_range("2020-06-30", periods=72, freq="h", tz="UTC"), "rh": range(0, 144, 2)}
    )
    data = read_measurements(
        [write("date,bap\n2020-07-01,1"), write(hours, "weather.csv")], timezone="Europe/Warsaw"
    )
    assert data.values["rh"][data.values["bap"] == 1].item() == pytest.approx(hours["rh"][22:46].mean())


def test_coverage(write, daily, hourly):
    hourly.loc[24:29, "rh"] = hourly.loc[48:54, "rh"] = np.nan
    paths = [write(daily), write(hourly, "weather.csv")]
    assert list(read(paths).values["rh"].isna()[:3]) == [False, True, False]
    assert read(paths, coverage=0.5).values["rh"].notna().all()


def test_wind_is_a_vector_and_rain_a_rate(write):
    filters = write("start,end,bap\n2020-01-01 00:00,2020-01-02 00:00,1\n2020-01-02 00:00,2020-01-04 00:00,2")
    time = pd.date_range("2020-01-01", periods=72, freq="h")
    weather = {
        "time": time,
        "wd": [350, 10] * 12 + [0, 90] * 24,
        "ws": [2, 2] * 12 + [3, 4] * 24,
        "rain (mm)": 0.5,
    }
    data = read_measurements([filters, write(pd.DataFrame(weather), "weather.csv")])
    assert_allclose(
        data.values[["wd", "ws", "rain (mm)"]][:2], [[0, 2, 12], [np.degrees(np.arctan2(4, 3)), 3.5, 12]]
    )
    assert data.columns["rain (mm)"].label == "rain (mm/day)"


@given(st.lists(st.integers(1, 90), min_size=2, max_size=12, unique=True), st.integers(0, 99))
def test_monthly_means_weight_by_duration(cuts, seed):
    edges = pd.Timestamp("2021-01-01") + pd.to_timedelta(np.union1d(cuts, range(0, 91, 9)), "D")
    values = np.random.default_rng(seed).random(len(edges) - 1)
    table = pd.DataFrame({"start": edges[:-1], "end": edges[1:], "bap": values})
    by_day = pd.Series(values, edges[:-1]).reindex(pd.date_range("2021-01-01", "2021-03-31")).ffill()
    assert_allclose(read_measurements(table, resample="monthly").values["bap"], by_day.resample("MS").mean())


def test_daily_means(hourly):
    hourly.loc[:6, "rh"] = np.nan
    data = read_measurements(hourly, resample="daily")
    assert_allclose(data.values["rh"][:-1], [np.nan, *daily_means(hourly)])


def test_one_day_in_three_makes_a_month_but_one_day_does_not():
    table = pd.DataFrame({"date": pd.date_range("2021-01-01", "2021-05-02", freq="3D"), "bap": 1.5})
    assert_allclose(read_measurements(table, resample="monthly").values["bap"], [1.5, 1.5, 1.5, 1.5, np.nan])


def test_years_are_stacked_under_one_spelling_and_unit(write, daily):
    first = daily[:30].rename(columns={"bap": "BaP (ng/m3)"}).drop(columns="temp")
    second = daily[30:].assign(bap=daily["bap"] * 1000).rename(columns={"bap": "B[a]P [pg/m3]"})
    samples = read([write(first, "2019.csv"), write(second, "2020.csv")])
    assert (samples.target, samples.stations) == ("BaP (ng/m3)", ["2019"])
    assert_allclose(samples.observed, daily["bap"])
    assert samples.values["temp"].count() == 40


def test_files_of_the_same_days_are_stations(write, daily):
    paths = [write(daily, "north.csv"), write(daily.assign(bap=daily["bap"] + 1), "south.csv")]
    write("Filters from two sites", "about.txt")
    assert read(paths).stations == ["north", "south"]
    assert read(paths[0].parent, station="south").stations == ["south"]


def test_files_that_overlap_a_little_and_disagree_are_refused(write, daily):
    paths = [write(daily[:40], "a.csv"), write(daily[39:].assign(pm10=1), "b.csv")]
    with pytest.raises(InputError, match=r"in a\.csv and 1 in b\.csv"):
        read(paths)


def test_a_networks_table_lends_weather_but_no_pollutant_unless_asked(daily):
    long = daily.melt("date", var_name="parameter")
    long["station"] = long["parameter"].map({"bap": "Town", "pm10": "Far away", "temp": "Airport"})
    for samples in (read(long), read(long, station="Town")):
        assert samples.predictors == ("temp",)
        assert any("pm10: measured only at Far away" in note for note in samples.notes)
    assert_allclose(read(long, station=["Town", "Far away"]).values["pm10"], daily["pm10"])


def test_stations_are_matched_by_name(write, daily):
    air = write(pd.concat([daily.assign(station="A"), daily.assign(station="B")]))
    weather = pd.concat([daily[["date"]].assign(site=site, rh=rh) for site, rh in (("a", 50), ("b", 60))])
    assert list(read([air, write(weather, "weather.csv")]).values["rh"][:2]) == [50, 60]

    paths = [air, write(weather.replace({"a": "Airport", "b": "Harbour"}), "weather.csv")]
    with pytest.raises(InputError, match=r"data\.weather_stations"):
        read(paths)
    assert list(read(paths, rename_stations={"Airport": "B", "Harbour": "A"}).values["rh"][:2]) == [60, 50]
    assert set(read_measurements(paths, station=["A", "B", "Harbour"]).values["rh"]) == {60}


def test_one_name_in_two_files(write, daily, hourly):
    samples = read([write(daily), write(hourly.rename(columns={"rh": "temp"}), "mast.csv")])
    assert samples.predictors == ("pm10", "temp", "temp (mast)")


def test_files_without_a_common_time_are_refused(write, daily, hourly):
    late = hourly.assign(time=hourly["time"] + pd.Timedelta(days=400))
    with pytest.raises(InputError, match=r"weather\.csv \(2021-02-08 .* shares no time with station\.csv"):
        read([write(daily), write(late, "weather.csv")])


def test_directions_of_one_time_are_averaged_on_the_circle(parse):
    text = "date,wd,pm10\n2021-03-01,355,10\n2021-03-01,5,20\n2021-03-02,90,30\n2021-03-02,270,30"
    assert_allclose(parse(text, duplicates="mean").values, [[0, 15], [np.nan, 30]])


@pytest.mark.parametrize("long", [False, True])
def test_a_calm_has_no_direction_and_no_weight(long):
    speed, direction = [0] * 24 + [0] * 12 + [1] * 6 + [3] * 6, [0] * 36 + [180] * 6 + [90] * 6
    hours = pd.DataFrame(
        {"time": pd.date_range("2021-03-01", periods=48, freq="h"), "ws": speed, "wd": direction}
    )
    hours = hours.melt("time", var_name="parameter") if long else hours
    assert list(read_measurements(hours).values["wd"].isna()) == [one == 0 for one in speed]
    days = pd.DataFrame({"date": pd.date_range("2021-03-01", periods=2), "bap": [1.5, 2.5]})
    assert_allclose(read_measurements([days, hours]).values["wd"], [np.nan, np.degrees(np.arctan2(3, -1))])


def test_a_limit_follows_its_value_through_stacking_conversion_and_averaging(write):
    first = write("date,BaP (ng/m3)\n2021-03-01,<0.2\n2021-03-02,<0.4", "a.csv")
    second = write("date,BaP (pg/m3)\n2021-04-01,<100\n2021-04-02,900", "b.csv")
    assert_allclose(read_measurements([second, first]).limits.iloc[:, 0], [200, 400, 100, np.nan])
    assert_allclose(read_measurements([first, second], resample="monthly").limits.iloc[:, 0], [0.3, np.nan])


@pytest.mark.parametrize("other", ["BaP in PM2.5", "BaP gas", "BaP in TSP"])
def test_one_pollutant_in_two_phases_stays_two_columns(daily, other):
    table = daily.assign(**{other: daily["bap"] / 2, "BaP in PM10": daily["bap"]}).drop(columns="bap")
    long = table.melt("date", var_name="parameter")
    assert_allclose(read(long, target="BaP in PM10").observed, daily["bap"])
    assert_allclose(read(long, target=other).observed, daily["bap"] / 2)
