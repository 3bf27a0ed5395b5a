import numpy as np
import pandas as pd
import pytest

from bapfate.data import read
from bapfate.data.simulated import autocorrelated
from bapfate.errors import InputError
from bapfate.model import Model, fit, predict


@pytest.fixture(scope="module")
def days():
    """Four simulated years, of which the first three are to learn from."""
    rng, dates = np.random.default_rng(0), pd.date_range("2018-01-01", "2021-12-31")
    spells = autocorrelated(rng, (len(dates), 3), 0.6).T
    temp = 9 - 10 * np.cos(2 * np.pi * dates.day_of_year / 365) + 3.5 * spells[0]
    wind, pm10 = 3 * np.exp(0.4 * spells[1]), 30 * np.exp(0.5 * spells[2])
    bap = pm10 / 10 * np.exp(-0.08 * temp + 0.35 * autocorrelated(rng, len(dates), 0.2))
    return pd.DataFrame({"date": dates, "bap": bap, "pm10": pm10, "temp": temp, "wind": wind})


@pytest.fixture(scope="module")
def new(days):
    return days[days["date"] >= "2021"].reset_index(drop=True)


@pytest.fixture(scope="module")
def daily(days, quick, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    fit(read(days[days["date"] < "2021"]), quick, workers=1).save(folder)
    return Model.load(folder)


def coverage(table, new):
    return new["bap"].between(table["lower"], table["upper"])[table["caution"] == ""].mean()


def test_an_ordinary_year_is_hardly_marked_and_its_interval_holds(daily, new):
    table = predict(daily, new.drop(columns="bap")).table
    assert (table["caution"] != "").mean() < 0.02
    assert 0.85 <= coverage(table, new) <= 0.95


def test_a_model_of_weekly_pools_predicts_each_day_once_with_a_wider_interval(days, new, quick):
    pooled = days.assign(bap=days["bap"].groupby(days.index // 7).transform("mean"))
    table = predict(fit(read(pooled[pooled["date"] < "2021"]), quick, workers=1), pooled).table
    assert table["start"].tolist() == days["date"].tolist()
    assert 0.85 <= coverage(table.tail(len(new)).reset_index(), new) <= 0.95


@pytest.mark.parametrize("rows", [365, 10])
@pytest.mark.parametrize(
    ("column", "factor", "shift", "seems"),
    [("temp", 1.8, 32, "in °F"), ("pm10", 0.001, 0, "1,000 times too small")],
)
def test_a_column_in_another_unit_is_refused(daily, new, rows, column, factor, shift, seems):
    other = new.assign(**{column: new[column] * factor + shift}).head(rows)
    with pytest.raises(InputError, match=f"{column} seems to be {seems}"):
        predict(daily, other)


def test_a_year_of_wind_in_kilometres_an_hour_is_refused_unless_its_unit_is_vouched_for(daily, new):
    gale = new.assign(wind=3.6 * new["wind"])
    with pytest.raises(InputError, match=r"wind seems to be 3\.6 times too large.*data\.units"):
        predict(daily, gale)
    assert predict(daily, gale, units={"wind": "m/s"}).table["caution"].str.contains("wind is outside").any()


@pytest.mark.parametrize(
    ("change", "caution"),
    [
        (
            {"pm10": 600.0, "temp": -25.0},
            "pm10 is outside the training range; temp is outside the training range",
        ),
        ({"pm10": np.nan}, "pm10 is missing"),
        ({"wind": np.nan}, ""),
        ({"station": "Elsewhere"}, "unseen station"),
        ({"pm10": np.nan, "temp": np.nan, "wind": np.nan}, "no predictors"),
    ],
)
def test_doubtful_rows_are_marked(daily, new, change, caution):
    table = predict(daily, new.head(8).assign(**change)).table
    assert table["caution"].tolist() == [caution] * 8
    assert (table[["predicted", "lower", "upper"]].isna() == (caution == "no predictors")).all(axis=None)


def test_the_interval_holds_at_stations_whose_levels_the_model_has_not_seen(days, quick):
    rng, year = np.random.default_rng(1), days.iloc[::12]
    network = pd.concat(
        year.assign(station=f"s{number}", bap=year["bap"] * rng.lognormal(0, 0.6)) for number in range(60)
    )
    is_known = network["station"] < "s3"
    table = predict(fit(read(network[is_known]), quick, workers=1), network[~is_known]).table
    table = table.astype({"station": str}).merge(
        network, left_on=["station", "start"], right_on=["station", "date"]
    )
    assert 0.85 <= table.eval("lower <= bap <= upper").mean() <= 0.95
