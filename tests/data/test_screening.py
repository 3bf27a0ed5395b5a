import numpy as np
import pandas as pd
import pytest

from bapfate.data import read, read_measurements, suspects_table
from tests.data.records import times, town

DAYS = town()


@pytest.mark.parametrize("rows", [[20], [729], [0], [15, 400]])
def test_a_slip_of_the_decimal_point_gives_the_samples_without_it(rows):
    slipped = times(DAYS, "bap", rows, 100)
    samples = read(slipped)
    assert samples.digest() == read(DAYS.drop(index=rows)).digest()
    assert list(np.flatnonzero(samples.surroundings.values["bap"].isna())) == rows
    first = suspects_table(samples).iloc[0]
    year = slipped["date"].dt.year == first["time"].year
    assert (first["time"], first["value"]) == tuple(slipped.loc[rows[0], ["date", "bap"]])
    assert first["annual_mean_with_it"] == pytest.approx(slipped["bap"][year].mean())
    assert first["annual_mean"] == pytest.approx(slipped["bap"][year].drop(index=rows[0]).mean())
    assert len(read(slipped, screen=False)) == len(DAYS)
    assert read_measurements(slipped).values["bap"].count() == len(DAYS)


def test_a_slip_downwards_goes_too_but_a_stand_in_for_non_detects_stays():
    assert read(times(DAYS, "bap", [20], 0.01)).digest() == read(DAYS.drop(index=20)).digest()
    assert len(read(DAYS.assign(bap=DAYS["bap"].mask(DAYS.index.isin([20, 400]), 0.01)))) == len(DAYS)


def test_a_pooled_slip_goes_whole_and_a_monthly_mean_never_sees_one():
    pooled = DAYS.assign(bap=DAYS.groupby(DAYS.index // 7)["bap"].transform("mean"))
    assert len(read(times(pooled, "bap", slice(14, 20), 100))) == len(read(pooled)) - 1
    monthly = read(times(DAYS, "bap", [20], 100), resample="monthly")
    assert monthly.observed[0] == pytest.approx(DAYS["bap"][:31].drop(index=20).mean())


def test_smog_stays_if_it_comes_with_particles_or_lasts():
    assert read(DAYS).suspects == ()
    with_particles = times(times(DAYS, "bap", [20], 30), "pm10", [20], 12)
    lasting = times(DAYS, "bap", slice(20, 22), 30)
    assert len(read(with_particles)) == len(read(lasting)) == len(DAYS)
    assert len(read(times(DAYS, "bap", [20], 30))) == len(DAYS) - 1


@pytest.mark.parametrize(("name", "factor"), [("pm10", 100), ("traffic", 1e6)])
def test_a_wild_predictor_loses_its_value_and_keeps_its_sample(name, factor):
    table = DAYS.assign(traffic=np.random.default_rng(3).integers(500, 900, len(DAYS)) * 1.0)
    samples = read(times(table, name, [20], factor))
    assert (len(samples), list(np.flatnonzero(samples.values[name].isna()))) == (len(DAYS), [20])


def test_no_target_decides_on_a_predictor_and_other_periods_targets_move_no_sample():
    table = times(times(DAYS, "pm10", [20, 600], 100), "bap", [30], 100)
    rng = np.random.default_rng(0)
    before = read(table)
    for later in (table["bap"][550:] * 10, rng.permutation(table["bap"][550:]), table["pm10"][550:] / 10):
        after = read(table.assign(bap=[*table["bap"][:550], *later]))
        assert after.to_frame()[:549].equals(before.to_frame()[:549])
        assert after.surroundings.values["pm10"].equals(before.surroundings.values["pm10"])


@pytest.mark.parametrize("year", [2081, 2008, 2017])
def test_a_slip_of_the_year_is_queried(year):
    table = DAYS[:365].copy()
    table.loc[100, "date"] = pd.Timestamp(year, 4, 11)
    samples = read(table)
    assert samples.digest() == read(table.drop(index=100)).digest()
    assert f"the row of {year}-04-11" in samples.notes[0]
    assert "is it 2018-04-11?" in samples.notes[0]
    assert len(read(table, screen=False)) == 365


def test_a_slip_of_the_year_in_the_weather_does_not_reach_the_surroundings():
    weather = DAYS[["date", "temp"]].replace({pd.Timestamp("2018-04-11"): pd.Timestamp("2081-04-11")})
    samples = read([DAYS[["date", "bap"]], weather])
    assert [one.action for one in samples.suspects] == ["date set aside"]
    assert len(samples.surroundings) == len(DAYS)


def test_a_trial_run_the_year_before_is_no_slip():
    assert read(pd.concat([town(2, start="2017-03-01"), DAYS])).suspects == ()


def test_the_real_network_keeps_its_smog(real_data):
    samples = read(real_data / "network" / "air.csv.gz")
    assert sum(one.action != "kept" for one in samples.suspects) <= len(samples) / 5000


@pytest.mark.parametrize(("days", "stations"), [(40, 250), (500, 20)])
def test_chance_alone_sets_under_one_in_five_thousand_aside(days, stations):
    table = pd.merge(DAYS[["date"]][:days], pd.DataFrame({"station": range(stations)}), how="cross")
    samples = read(table.assign(bap=np.random.default_rng(0).lognormal(0, 1, len(table)).round(3)))
    assert len(samples) >= 9_998


def test_fireworks_keep_their_metals():
    rng = np.random.default_rng(1)
    table = DAYS.assign(**{f"{name} (ng/m3)": rng.lognormal(1, 0.4, len(DAYS)) for name in ("K", "Sr")})
    alone = times(table, "Sr (ng/m3)", [365], 200)
    assert [one.column for one in read(alone).suspects] == ["Sr (ng/m3)"]
    assert read(times(alone, "K (ng/m3)", [365], 80)).suspects == ()


def test_a_peak_that_no_other_pollutant_can_contradict_is_only_queried():
    table = DAYS.assign(bap=DAYS["bap"].mask(DAYS.index == 20, 6 * DAYS["bap"].max()))
    assert [one.action for one in read(table).suspects] == ["sample set aside"]
    assert [one.action for one in read(table.drop(columns="pm10")).suspects] == ["kept"]


def test_high_results_in_another_period_hide_no_slip():
    slipped = times(DAYS, "bap", [100], 100)
    for table in (slipped, times(slipped, "bap", slice(600, None), 20)):
        assert [str(one.start)[:10] for one in read(table).suspects] == ["2018-04-11"]
