import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bapfate.app.data_files import inspect_files
from bapfate.data import DataSettings, inspect, read, read_measurements
from bapfate.errors import InputError
from tests.data.records import network, times, town

DAYS = town()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("unstated", [1, 1000])
def test_a_file_without_a_unit_gets_the_one_that_its_values_fit(write, order, unstated):
    first = times(DAYS[:365], "bap", slice(None), 1000).rename(columns={"bap": "BaP [pg/m3]"})
    second = times(DAYS[365:], "bap", slice(None), unstated)
    samples = read([write(first, "2018.csv"), write(second, "2019.csv")][::order])
    to_ng = {"ng/m³": 1, "pg/m³": 0.001}[samples.columns[samples.target].unit]
    assert_allclose(samples.observed * to_ng, DAYS["bap"])


def test_a_unit_against_the_header_is_refused_with_both_remedies():
    table = times(DAYS, "bap", slice(None), 0.001).rename(columns={"bap": "BaP [ug/m3]"})
    with pytest.raises(InputError, match=r"data\.scale=\{bap:1000\}.*data\.scale=\{bap:1\}"):
        read(table, units={"bap": "ng/m3"})
    samples = read(table, units={"bap": "ng/m3"}, scale={"bap": 1000})
    assert samples.columns[samples.target].unit == "ng/m³"
    assert_allclose(samples.observed, DAYS["bap"])


@pytest.mark.parametrize(
    ("name", "rows", "factor", "date"),
    [
        ("bap", slice(365, None), 1000, "2019-01-01"),
        ("bap", slice(200, 400), 0.001, "2018-07-20"),
        ("pm10", slice(700, None), 0.001, "2019-12-02"),
    ],
)
def test_a_change_of_unit_is_refused_with_a_key_that_undoes_it(write, tmp_path, name, rows, factor, date):
    path = write(times(DAYS, name, rows, factor))
    with pytest.raises(InputError, match=rf"{name} is about .* from {date} on") as refusal:
        read(path)
    assert str(refusal.value) in " ".join(inspect(DataSettings(path=path)).text.split())
    assert len(read(path, screen=False)) == len(DAYS)
    inspect_files([str(path), re.search(r'"(data.scale.*)"', str(refusal.value))[1]], tmp_path / "clean.csv")
    assert_allclose(read_measurements(tmp_path / "clean.csv").values[name], DAYS[name])


def test_a_step_is_found_across_a_summer_without_samples():
    table = times(DAYS, "bap", slice(200, None), 1000).drop(index=range(30, 200))
    with pytest.raises(InputError, match="from 2018-07-20 on"):
        read(table)


def test_campaigns_in_winter_and_summer_and_tiny_stand_ins_are_no_steps():
    campaigns = times(DAYS, "bap", slice(100, None), 0.1).iloc[np.r_[:30, 180:210]]
    assert len(read(campaigns)) == 60
    assert len(read(times(DAYS, "pm10", [200, 202, 204, 206, 208], 0.0005))) == len(DAYS)


def test_a_step_in_a_column_that_is_not_used_is_no_obstacle():
    assert read(times(DAYS, "pm10", slice(365, None), 1000), predictors="temp").suspects == ()


def test_one_stations_change_of_unit_does_not_cost_a_network():
    whole = network()
    table = times(whole, "bap", slice(120, 159), 1000)
    samples = read(table)
    assert samples.digest() == read(whole.drop(index=range(120, 160))).digest()
    assert [(one.station, one.action) for one in samples.suspects] == [("B", "stretch set aside")]
    mended = read(table, scale={"bap": {"B": {"2018-01-01": 0.001, "2018-02-10": 1}}})
    assert_allclose(mended.observed, read(whole).observed)


def test_a_whole_station_in_another_unit_is_set_aside_but_not_a_hot_spot():
    table = network("ABCDEFG")
    assert read(times(table, "bap", slice(0, 119), 1000)).stations == list("BCDEFG")
    hot = times(times(table, "bap", slice(0, 119), 500), "bap", slice(120, 239), 60)
    assert read(hot).suspects == ()


@pytest.mark.parametrize("scale", [{"bap": 0}, {"bap": "x"}, {"bap": {"soon": 2}}, {"bbp": 2}])
def test_a_scale_that_cannot_be_used_is_refused(daily, scale):
    with pytest.raises(InputError, match=r"data\.scale"):
        read(daily, scale=scale)


@pytest.mark.parametrize(("unit", "factor", "zero"), [("°F", 1.8, 32), ("K", 1, 273.15)])
@pytest.mark.parametrize(("first", "date"), [(365, "2019-01-01"), (200, "2018-07-20")])
def test_a_change_in_the_unit_of_temperature_is_refused(unit, factor, zero, first, date):
    other, is_later = DAYS["temp"] * factor + zero, DAYS.index >= first
    with pytest.raises(InputError, match=f"temp seems to change from °C to {unit} about {date}"):
        read(DAYS.assign(temp=DAYS["temp"].mask(is_later, other)))
    with pytest.raises(InputError, match=f"from {unit} to °C about {date}"):
        read(DAYS.assign(temp=DAYS["temp"].where(is_later, other)))


def test_a_cold_spell_in_fahrenheit_is_no_change_of_unit():
    fahrenheit = (DAYS["temp"] * 1.8 + 32).mask((DAYS.index >= 370) & (DAYS.index < 400), DAYS["temp"])
    assert len(read(DAYS.assign(temp=fahrenheit))) == len(DAYS)
