"""A name is a guess at a quantity, with which the unit and the values must agree."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bapfate.data import read, read_measurements
from bapfate.data.names import split_unit
from bapfate.data.quantities import describe_column
from bapfate.errors import InputError


def described(name):
    return describe_column(name, split_unit(name)[1])


@pytest.mark.parametrize(
    ("name", "quantity"),
    [
        ("Benzo[a]pyrene (TSP) STP", "bap"),
        ("Oldtown-East PM10_BaP", "bap"),
        ("Oldtown-East PM10_As", "as"),
        ("Benzo（a）pyrene （ng/m3）", "bap"),
        ("Arsenic PM10 STP", "as"),
        ("PM10 Total 0-10um STP", "pm10"),
        ("Oxides of nitrogen (NOx)", "nox"),
        ("Wind Speed - Resultant", "wind_speed"),
        ("Średnia temperatura dobowa", "temperature"),
        ("Mixing height (m)", "mixing_height"),
        ("Pasquill class", "stability"),
        ("Sr [ng/m3]", "strontium"),
        ("SR [W/m2]", "radiation"),
        ("CO [ng/m3]", "cobalt"),
        ("Co [mg/m3]", "co"),
        ("P [ng/m3]", "phosphorus"),
        ("P [hPa]", "pressure"),
        ("RH [mm]", "precipitation"),
        ("wind_deg", "wind_direction"),
        ("Benzo(a)pyrene-d12", "other_pah"),
        ("Dibenzo(a,l)pyrene", "other_pah"),
        ("6-nitro-BaP", "other_pah"),
        ("BaP [%]", "other_pah"),
        ("Mannosan in PM10", None),
        ("Total Carbon PM2.5 LC", None),
        ("PM10-2.5 - Local Conditions", None),
        ("PM2.5/PM10", None),
        ("PM10_lag1", None),
        ("Soil temperature", None),
        ("Wind chill", None),
        ("EC [µS/cm]", None),
        ("Lead Hill NO2", None),
    ],
)
def test_names(name, quantity):
    assert described(name).quantity == quantity


@pytest.mark.parametrize(
    ("name", "kind"),
    [("Pinic acid [ng/m3]", "pollutant"), ("FX9 [m/s]", "weather"), ("MLH", "weather"), ("traffic", "other")],
)
def test_kinds(name, kind):
    assert described(name).kind == kind


def test_the_plain_name_is_the_target_among_longer_ones(daily):
    samples = read(daily.assign(**{"BaP second laboratory": daily["pm10"] / 7}))
    assert (samples.target, samples.predictors) == ("bap", ("pm10", "temp"))


def test_values_that_contradict_a_name_are_kept_and_the_name_is_not(daily):
    tenths = np.resize([0, 0, 12, 143, 0, 35, 260, 7, 639, 0], 70)
    data = read_measurements(daily.assign(RH=tenths))
    assert list(data.values["RH"]) == list(tenths)
    assert (data.columns["RH"].quantity, data.columns["RH"].unit) == (None, None)
    assert "RH: not taken for humidity, since its values do not fit." in data.notes


def test_short_names_are_parts_of_the_date_only_if_their_values_are(daily):
    day, month = daily["date"].dt.day, daily["date"].dt.month
    assert read(daily.assign(DD=day, Mo=month)).predictors == ("pm10", "temp")
    columns = read(daily.assign(DD=np.resize([5, 352], 70), Mo=daily["pm10"] / 17)).columns
    assert (columns["DD"].quantity, columns["Mo"].quantity) == ("wind_direction", "molybdenum")


@pytest.mark.parametrize(
    ("name", "usual", "wrong"),
    [
        ("pressure", 1000, 0),
        ("pressure", 100_000, 0),
        ("rh", 60, -6999),
        ("rh", 60, 150),
        ("temp [K]", 280, 0),
        ("temp [°C]", 5, 85),
        ("wind speed", 3, -4),
        ("pm10", 30, -500),
        ("x", 500, 9.96921e36),
        ("x", 500, -1e20),
    ],
)
def test_impossible_values_are_missing_and_counted(daily, name, usual, wrong):
    values = np.r_[[wrong] * 20, usual * np.linspace(0.97, 1.03, 50)]
    data = read_measurements(daily.assign(**{name: values}))
    assert_allclose(data.values[name], np.where(values == wrong, np.nan, values))
    assert any(note.startswith("20 values") and name in note for note in data.notes)


def test_a_warm_day_in_fahrenheit_is_possible(daily):
    assert read_measurements(daily.assign(temp=np.r_[95, np.linspace(5, 55, 69)])).values["temp"].max() == 95


def test_a_number_too_large_for_the_model_is_named(parse):
    text = "date,blh\n2021-03-11,500\n2021-03-12,1e39"
    with pytest.raises(InputError, match=r"row 3, column 'blh': '1e39'"):
        parse(text)
    assert parse(text, missing="1e39").values["blh"].count() == 1


@pytest.mark.parametrize("name", ["pollutant 5610", "17242", "DBalP [ng/m3]"])
def test_an_unknown_code_predicts_no_pah(daily, name):
    table = daily.assign(**{name: np.random.default_rng(1).random(70)}, x2=np.sin(np.arange(70)))
    assert read(table).predictors == ("pm10", "temp", "x2")
    assert name in read(table, target="pm10").predictors
    assert name in read(table, predictors=[name]).predictors


def test_a_bare_letter_is_a_unit_only_for_temperature():
    assert [described(name).unit for name in ("temp_f", "T [C]", "PM10 (F)")] == ["°F", "°C", None]


@pytest.mark.parametrize("unit", ["pg/mі", "[pg m?3]", "(ng/m2/d)"])
def test_no_unit_is_assumed_in_place_of_one_that_is_not_understood(daily, unit):
    samples = read(daily.rename(columns={"bap": f"BaP {unit}"}))
    assert samples.columns[samples.target].unit == unit.strip("[]()")


def test_tenths_and_tens_in_a_header_are_converted(parse):
    data = parse("date,Temp (0.1 °C),Wind Dir (10s deg)\n2021-03-11,215,27\n2021-03-12,-9999,4")
    assert list(data.columns) == ["Temp (°C)", "Wind Dir (°)"]
    assert_allclose(data.values, [[21.5, 270], [np.nan, 40]])


def test_stability_classes(parse):
    data = parse("date,stability\n2021-03-11,A\n2021-03-12,F\n2021-03-13,E")
    assert (list(data.values["stability"]), data.columns["stability"].kind) == ([1, 6, 5], "weather")


def test_a_file_of_zeros_from_a_dead_sensor_adds_no_values(write, daily):
    files = [
        write(daily[:30].assign(rh=0), "a.csv"),
        write(daily[30:].assign(rh=np.linspace(50, 90, 40)), "b.csv"),
    ]
    samples = read(files)
    assert (samples.columns["rh"].quantity, samples.values["rh"].min()) == ("humidity", 50)
