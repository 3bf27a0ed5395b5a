from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bapfate.data.simulated import autocorrelated, samples_from, simulate_daily
from bapfate.rules import RuleSettings, discovery_split, find_rules
from bapfate.rules.confirmation import ONLY_SEASON, WITHIN_SEASONS, wilson
from bapfate.rules.dependence import Calendar, _memory, variance_inflation
from bapfate.stats.holm import holm
from experiments import rule_errors


def test_holm_with_equal_weights_is_the_textbook_procedure():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005]), np.ones(4)) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_holm_passes_on_the_weight_of_a_rejected_rule():
    assert holm(np.array([0.03, 0.04]), np.array([3.0, 1.0])) == pytest.approx([0.04, 0.04])


@pytest.mark.parametrize(("hits", "matches"), [(41, 47), (3, 3), (0, 9)])
def test_wilson_agrees_with_scipy(hits, matches):
    interval = wilson(np.array([hits / matches]), np.array([matches]), stats.norm.ppf(0.975))
    assert np.ravel(interval) == pytest.approx(stats.binomtest(hits, matches).proportion_ci(method="wilson"))


def test_inflation_equals_the_sum_over_all_pairs_of_samples():
    rng = np.random.default_rng(0)
    shared = autocorrelated(rng, (61, 2), 0.8)
    # The second station sees the first one's air a day later.
    series = np.stack([shared[1:], shared[:-1], rng.standard_normal((60, 2))], axis=1).reshape(180, 2)
    samples = samples_from(pd.DataFrame(series, columns=["bap", "x"]), stations=3).take(
        rng.random(180) < 0.85
    )
    residuals, weights = (samples.values - samples.values.mean()).to_numpy().T
    calendar = Calendar.of(samples)
    station, day = np.divmod(calendar.cell, calendar.steps)
    first, second = np.indices((len(samples),) * 2).reshape(2, -1)
    lag = day[second] - day[first]
    products = pd.Series(residuals[first] * residuals[second])
    covariance = products.groupby([station[first], station[second], lag]).transform("mean")
    variance = np.sum(
        weights[first] * weights[second] * covariance * (abs(lag) <= _memory(calendar, residuals))
    )
    expected = variance / np.sum(weights**2) / np.mean(residuals**2)
    assert expected > 1.5
    assert variance_inflation(calendar, residuals, weights[None]) == pytest.approx([expected], rel=1e-4)


def test_inflation_of_autoregressive_series_is_the_known_one():
    values = pd.DataFrame(autocorrelated(np.random.default_rng(0), (20_000, 2), 0.8), columns=["bap", "x"])
    residuals, weights = values.to_numpy().T
    inflation = variance_inflation(Calendar.of(samples_from(values)), residuals, weights[None])
    assert inflation == pytest.approx([(1 + 0.64) / (1 - 0.64)], rel=0.08)


def test_copies_of_a_station_add_no_evidence():
    alone = rule_errors.planted(np.random.default_rng(0), 0.5)
    copied = samples_from(alone.values.loc[alone.values.index.repeat(5)], stations=5)
    once, five_times = (
        find_rules(samples).rules.query("items == 'temp=low & wind=low'")["p_value"].min()
        for samples in (alone, copied)
    )
    assert np.log(five_times) == pytest.approx(np.log(once), rel=0.1)


def test_null_tables_rarely_get_a_confirmed_rule():
    kinds = (rule_errors.MIXED | rule_errors.HARDER).values()
    seeds = [[[7, number, table] for table in range(4)] for number in range(len(kinds))]
    assert sum(map(rule_errors.false_alarms, kinds, seeds)) <= 0.08 * 4 * len(kinds)


def test_the_planted_rule_is_confirmed():
    assert rule_errors.recoveries(0.6, range(20)) >= 18


def test_held_out_values_bear_on_neither_the_levels_nor_the_rules_found():
    samples = simulate_daily()
    values = samples.values.copy()
    held_out = discovery_split(samples).test
    values.iloc[held_out] = np.random.default_rng(0).permuted(values.iloc[held_out] * 1.5, axis=0)
    before, after = find_rules(samples), find_rules(replace(samples, values=values))
    pd.testing.assert_series_equal(before.levels["upper"], after.levels["upper"])
    found = [
        set(zip(*(rules[name] for name in ("items", "level", "discovery_confidence")), strict=True))
        for rules in (before.rules, after.rules)
    ]
    assert found[0] == found[1]
    assert before.rules["confirmed"].sum() > 10
    assert not after.rules["confirmed"].any()


@pytest.mark.parametrize("years", [1, 2, 3, 4, 6])
def test_both_parts_get_both_seasons_and_never_touch(years):
    samples = samples_from(pd.DataFrame({"bap": np.ones(2 * 365 * years)}), stations=2)
    split = discovery_split(samples)
    assert np.abs(samples.start[split.train, None] - samples.start[split.test]).min() > np.timedelta64(7, "D")
    for rows in (split.train, split.test):
        assert 0.3 < np.isin(pd.DatetimeIndex(samples.start[rows]).month, [10, 11, 12, 1, 2, 3]).mean() < 0.7


def test_a_rule_that_only_restates_winter_is_told_from_one_that_holds_within_seasons():
    rng = np.random.default_rng(0)
    winter = np.cos(2 * np.pi * np.arange(2200) / 365.25)
    wind, weather, noise = autocorrelated(rng, (2200, 3), 0.5).T
    values = {
        "bap": np.exp(1.5 * winter - 0.7 * wind + 0.4 * noise),
        "temp": 3 * weather - 10 * winter,
        "wind": wind,
    }
    high = find_rules(samples_from(pd.DataFrame(values))).rules.query("level == 'high'").set_index("items")
    assert high.loc[["temp=low", "wind=low"], "season"].tolist() == [ONLY_SEASON, WITHIN_SEASONS]


def test_a_rule_cannot_pass_by_telling_stations_apart():
    rng = np.random.default_rng(0)
    height = np.tile(np.arange(6.0), 150)
    values = pd.DataFrame({"bap": height + rng.normal(size=900), "pressure": height + rng.normal(size=900)})
    rules = find_rules(samples_from(values, stations=6)).rules
    assert rules["held_out_confidence"].max() > 0.6
    assert not rules["confirmed"].any()


def test_intervals_cover_the_true_confidence():
    # Given cuts at zero and a correlation r, the confidence is 1/2 + arcsin(r) / π.
    settings = RuleSettings(fixed_cuts={"bap": [0], "x": [0]})
    covered = []
    for seed in range(30):
        x, noise = autocorrelated(np.random.default_rng(seed), (800, 2), 0.8).T
        rules = find_rules(samples_from(pd.DataFrame({"bap": x + noise, "x": x})), settings).rules
        covered += ((rules["held_out_low"] < 0.75) & (rules["held_out_high"] > 0.75)).tolist()
    assert len(covered) == 60
    assert np.mean(covered) >= 0.9


def test_some_stations_of_a_large_network_give_the_inflation_of_all(monkeypatch):
    rng = np.random.default_rng(0)
    shared = np.repeat(autocorrelated(rng, (200, 2), 0.6), 40, axis=0)
    values = pd.DataFrame(shared + rng.standard_normal((8000, 2)), columns=["bap", "x"])
    calendar, (residuals, weights) = Calendar.of(samples_from(values, stations=40)), values.to_numpy().T
    whole = variance_inflation(calendar, residuals, weights[None])
    monkeypatch.setattr("bapfate.rules.dependence.MOST_STATIONS", 10)
    assert whole > 10
    assert variance_inflation(calendar, residuals, weights[None]) == pytest.approx(whole, rel=0.1)
