from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bapfate.assess.kriging import StationYears, fit_covariance, krige, krige_blind, regions
from bapfate.assess.station_years import annual_mean
from bapfate.assess.unmeasured import estimate_unmeasured
from bapfate.describe import describe
from tests.assess.networks import simulated_network


def estimated(samples):
    return estimate_unmeasured(samples, describe(samples))


def random_rows(count, rng):
    station = np.arange(count) // 2
    return StationYears(
        station=station,
        town=station // 2,
        year=2020 + np.arange(count) % 2,
        place=rng.uniform([50, 16], [54, 23], (count, 2))[station],
        pollution=rng.normal(size=(count, 2)),
        setting=rng.normal(size=(count, 1)),
        unsampled=rng.uniform(size=count),
    )


def test_one_inverse_equals_kriging_each_town_from_the_others():
    rng = np.random.default_rng(0)
    rows, values = random_rows(24, rng), rng.normal(size=24)
    covariance = fit_covariance(rows, values)
    quick = np.array(krige_blind(covariance, values, rows.town))
    for own in (rows.town == town for town in range(6)):
        assert_allclose(quick[:, own], krige(covariance, np.where(own, np.nan, values)))


def test_kriging_follows_a_planted_field_between_stations():
    rng = np.random.default_rng(1)
    rows = random_rows(160, rng)
    field = np.sin(rows.place[:, 0]) + np.cos(rows.place[:, 1] / 1.5)
    values = field + rng.normal(0, 0.05, 160)
    expected, _ = krige_blind(fit_covariance(rows, values), values, rows.town)
    assert np.std(expected - field) < 0.3 * np.std(field)


def test_regions_share_out_all_rows_and_keep_towns_whole():
    rows = random_rows(400, np.random.default_rng(2))
    parts = regions(rows, np.ones(400), most=120)
    assert sorted(np.concatenate(parts)) == list(range(400))
    assert max(map(len, parts)) <= 120
    assert sum(len(set(rows.town[part])) for part in parts) == 100


def test_a_lost_winter_month_does_not_lower_the_annual_mean():
    data = simulated_network(link=0)[0].surroundings
    lost = (data.station == "S000") & np.isin(pd.DatetimeIndex(data.start).month, [12, 1, 2])
    whole, thinned = (annual_mean(one, "pm10")["S000", 2018] for one in (data, data.take(~lost)))
    assert thinned == pytest.approx(whole, rel=0.03)


def test_planted_means_are_found_with_honest_intervals_and_chances():
    samples, truth = simulated_network(towns=100, unmeasured=60)
    found = estimated(samples)
    table = found.estimates.join(truth.rename("truth"), on=["station", "year"])
    assert list(table)[:5] == ["station", "year", "estimate", "lower", "upper"]
    assert table["station"].nunique() == 60
    assert np.log(table["estimate"] / table["truth"]).std() < 0.2
    assert 0.8 <= table["truth"].between(table["lower"], table["upper"]).mean() <= 0.97
    assert ((table["chance_above"] - (table["truth"] > 1)) ** 2).mean() < 0.1
    assert found.score.rmse < 0.5 * found.score.mean_rmse


def test_a_towns_own_values_do_not_reach_its_blind_estimate():
    samples, _ = simulated_network()
    doubled = samples.values.assign(bap=samples.observed * np.where(samples.station == "S010", 2, 1))
    before, after = (
        estimated(one).blind.query("station == 'S010'") for one in (samples, replace(samples, values=doubled))
    )
    assert_allclose(after["observed"], 2 * before["observed"], rtol=0.01)
    assert_allclose(after[["estimate", "line", "network_mean"]], before[["estimate", "line", "network_mean"]])


def test_without_a_link_estimates_are_as_rare_as_a_test_at_five_per_cent_allows():
    found = [estimated(simulated_network(seed=seed, link=0)[0]) for seed in range(6)]
    refused = [one for one in found if one.verdict == "no better than the mean"]
    assert len(refused) >= 5
    assert list(refused[0].tables()) == ["unmeasured_validation"]


def test_what_cannot_be_tested_is_not_estimated():
    few = simulated_network(towns=7, unmeasured=2)[0]
    assert estimated(few).verdict == "too few towns"
    assert estimated(replace(few, predictors=())).verdict == "no pollutant"
    assert estimated(simulated_network(towns=3, unmeasured=0)[0]) is None


def test_a_network_without_coordinates_is_estimated_from_the_pollutant_alone():
    samples, _ = simulated_network()
    bare = replace(samples, surroundings=replace(samples.surroundings, coordinates={}, sites={}))
    assert estimated(bare).estimates["estimate"].notna().sum() == 12
