"""Small seeded versions of experiments/environments.py."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from bapfate.data import read
from bapfate.data.simulated import autocorrelated, samples_from
from bapfate.errors import InputError
from bapfate.explain import shap_cuts
from bapfate.rules import discovery_split
from bapfate.stats.splits import SplitSettings
from experiments.planted_environments import REGIMES, SMOOTH, planted, predictors, unrelated


def types_of(explanation):
    return explanation.environments.assignments["environment"]


@pytest.mark.parametrize(("form", "split"), [("levels", "blocked"), ("both", "chronological")])
def test_three_regimes_are_distinct_types(explained, form, split):
    case = planted(REGIMES[form], seed=2, count=8)
    _, found = explained(case.samples, split=SplitSettings(split))
    assert found.environments.verdict == "distinct"
    assert adjusted_rand_score(case.regimes, types_of(found)) >= 0.9
    assert found.environments.types["mean"].is_monotonic_increasing


@pytest.mark.parametrize("form", SMOOTH)
def test_a_smooth_response_gives_bands_and_its_drivers_lead(explained, form):
    case = planted(SMOOTH[form], seed=4)
    _, found = explained(case.samples)
    top = found.drivers.importance.head(3).set_index("predictor")
    assert found.environments.verdict == "gradual"
    assert set(top.index) == set(case.drivers)
    assert top["beats_decoy"].all()
    assert list(top.loc[list(case.drivers), "direction"]) == ["raises", "raises", "lowers"]


@pytest.mark.parametrize("seed", [0, 1], ids=["without a season", "with a season"])
def test_an_unrelated_target_gives_no_types_and_no_drivers(explained, seed):
    samples = unrelated(seed, count=8).samples
    _, found = explained(samples)
    assert found.summary()["environments"]["verdict"] == "none"
    assert found.summary()["drivers"] == []
    assert len(found.tables()["environments"]) == len(samples)
    assert types_of(found).isna().all()


def test_a_gap_that_tells_the_date_is_no_driver_and_defines_no_type(explained, quick_model):
    rng = np.random.default_rng(0)
    values, late = predictors(rng, 645, 4), np.arange(645) >= 320
    values["clock"] = np.where(late, np.nan, rng.normal(size=645))
    target = 5 + values["x01"] + 4 * late + 0.3 * rng.normal(size=645)
    # Without a trend term, the gap is the model's only clock.
    _, found = explained(samples_from(values.assign(bap=target)), model=replace(quick_model, calendar=False))
    importance = found.drivers.importance.set_index("predictor")["mean_abs_shap"]
    raw = found.attribution.contributions.abs().mean()
    assert raw["clock"] > raw["x01"]
    assert importance["clock"] < importance["x01"]
    assert found.attribution.apart().iloc[0][["term", "reason", "samples"]].tolist() == [
        "clock",
        "missing",
        325,
    ]
    assert not any("clock" in rule for rule in found.environments.types["rule"])


def test_a_driver_split_four_ways_leads_as_a_group(explained):
    rng = np.random.default_rng(0)
    cold, other = autocorrelated(rng, (645, 2), 0.5).T
    values = pd.DataFrame({f"t{number}": cold + 0.25 * rng.normal(size=645) for number in range(4)})
    values = values.assign(other=other, bap=9 + 1.5 * cold + other + 0.3 * rng.normal(size=645))
    _, found = explained(samples_from(values))
    assert found.drivers.importance["predictor"].iloc[0] == "other"
    assert found.drivers.leading[0] in ("t0", "t1", "t2", "t3")
    assert found.drivers.leading[1:] == ["other"]
    assert found.drivers.groups.iloc[0][["group", "settled"]].tolist() == ["t0 + t1 + t2 + t3", True]


def test_a_sector_across_north_is_one_type(explained):
    rng = np.random.default_rng(0)
    direction = rng.uniform(0, 360, 645)
    plume = (direction > 310) | (direction <= 50)
    values = pd.DataFrame({"WD": direction, "WS": rng.gamma(3, size=645)})
    _, found = explained(samples_from(values.assign(bap=(1 + 6 * plume) * rng.lognormal(0, 0.2, 645))))
    assert adjusted_rand_score(plume, types_of(found)) > 0.9
    assert found.environments.types["rule"].iloc[-1].startswith("WD from N ")
    assert found.environments.assignments["by_rule"].all()
    assert list(found.drivers.members.values()).count(("WD", "WS")) == 1


def test_a_planted_pair_is_the_strongest_interaction(explained):
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(500, 5)), columns=list("abcde"))
    target = 6 + 5 * ((values.b > 0) & (values.d > 0)) + 0.5 * values.a + 0.3 * rng.normal(size=500)
    _, found = explained(samples_from(values.assign(bap=target)), interaction_rows=40)
    assert found.interactions.iloc[0][["first", "second", "samples"]].tolist() == ["b", "d", 40]
    assert "SHAP interactions rest on a random 40 held-out samples." in found.notes


def test_cuts_follow_the_response_and_ignore_the_confirming_periods(quick_model):
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.uniform(0, 100, (645, 2)), columns=["a", "b"])
    samples = samples_from(
        values.assign(bap=np.select([values.a <= 20, values.a <= 80], [1, 5], 9) + rng.random(645))
    )
    changed = samples.values.copy()
    changed.loc[discovery_split(samples).test, "bap"] = 50.0
    cuts = shap_cuts(samples, quick_model)
    assert cuts["a"] == pytest.approx([20, 80], abs=4)
    assert shap_cuts(replace(samples, values=changed), quick_model) == cuts
    with pytest.raises(InputError, match="cuts=quantiles"):
        shap_cuts(samples.take(np.arange(20)))


def test_two_seeds_give_the_same_types_on_real_measurements(explained, real_data):
    samples = read(real_data / "bap" / "kielce.csv")
    first, second = (explained(samples, seed=seed)[1] for seed in (0, 1))
    assert len(first.environments.types) >= 2
    assert adjusted_rand_score(types_of(first), types_of(second)) >= 0.8
