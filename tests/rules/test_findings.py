import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from bapfate.data import read
from bapfate.data.samples import Column
from bapfate.data.simulated import autocorrelated, samples_from, simulate_monthly
from bapfate.errors import InputError
from bapfate.report.blocks import charts_in
from bapfate.report.sections.rules import sections
from bapfate.rules import Condition, RuleSettings, discovery_split, find_rules, score_rule
from bapfate.study import Study, StudySettings
from experiments.rule_stations import paper_settings
from tests.report.pages import answers, page_of, study_of

PAPER = paper_settings()


def known_drivers(rows=900, **extra):
    temp, wind, rh, noise = autocorrelated(np.random.default_rng(0), (rows, 4), 0.5).T
    bap = np.exp(-temp - 0.5 * wind + 0.3 * noise)
    return samples_from(pd.DataFrame({"bap": bap, "temp": temp, "wind": wind, "rh": rh, **extra}))


def conditions_of(rule, levels):
    limits = levels.fillna({"lower": -np.inf, "upper": np.inf}).set_index(["variable", "level"])
    names = [tuple(item.split("=")) for item in rule.items.split(" & ")] + [("bap", rule.level)]
    *conditions, outcome = (Condition(name[0], *limits.loc[name, ["lower", "upper"]]) for name in names)
    return conditions, outcome


@pytest.fixture(scope="module")
def with_gaps():
    samples = known_drivers()
    samples.values.loc[200:420, "wind"] = np.nan
    return samples


@pytest.fixture(scope="module")
def found(with_gaps):
    return find_rules(with_gaps)


def test_the_default_file_holds_the_default_settings():
    default = Path(__file__).parents[2] / "conf" / "rules" / "default.yaml"
    assert yaml.safe_load(default.read_text()) == asdict(RuleSettings())


@pytest.mark.parametrize("settings", [RuleSettings(), PAPER])
def test_every_count_can_be_redone_from_the_table_of_levels(with_gaps, settings):
    findings = find_rules(with_gaps, settings)
    assert findings.rules["items"].str.contains("wind").any()
    for rule in findings.rules.itertuples():
        conditions, outcome = conditions_of(rule, findings.levels)
        score = score_rule(conditions, with_gaps, outcome.holds(with_gaps))
        assert (rule.decidable, rule.matches, rule.hits) == (score.decidable, score.matches, score.hits)
        assert (rule.support, rule.lift) == pytest.approx((score.hits / 900, score.lift))
        met = np.all([condition.holds(with_gaps) for condition in conditions], axis=0)
        assert rule.mean_target == pytest.approx(with_gaps.observed[met].mean())


def test_held_out_counts_are_those_of_the_held_out_periods(with_gaps, found):
    held_out = with_gaps.take(discovery_split(with_gaps).test)
    assert found.periods.query("use == 'held out'")["samples"].sum() == len(held_out)
    for rule in found.rules.itertuples():
        conditions, outcome = conditions_of(rule, found.levels)
        score = score_rule(conditions, held_out, outcome.holds(held_out))
        assert (rule.held_out_matches, rule.held_out_hits) == (score.matches, score.hits)
        assert rule.held_out_base_rate == score.base_rate


def test_leading_rules_are_few_confirmed_and_apart():
    drivers = pd.DataFrame(autocorrelated(np.random.default_rng(0), (5000, 7), 0.3)).add_prefix("x")
    samples = samples_from(drivers.assign(bap=drivers.sum(axis=1)))
    findings = find_rules(samples)
    assert findings.rules["confirmed"].sum() > 50
    assert 10 < len(findings.leading) <= 15
    assert findings.leading["confirmed"].all()
    assert findings.leading["level"][0] == "high"
    for _, rules in findings.leading.groupby("level"):
        conditions = (conditions_of(rule, findings.levels)[0] for rule in rules.itertuples())
        masks = np.array(
            [np.all([one.holds(samples) for one in some], axis=0) for some in conditions], dtype=int
        )
        shared = masks @ masks.T / masks.sum(axis=1)
        assert np.all(shared - np.eye(len(masks)) <= 0.5)


def test_directions_sensitivity_and_pca_find_the_planted_drivers(found):
    factors = found.factors.set_index("predictor")
    assert factors["direction"].to_dict() == {"temp": "lowers", "wind": "lowers", "rh": "unclear"}
    assert factors["sensitivity_rank"].tolist() == [1, 2, 3]
    assert factors.loc["temp", "rank_stability"] > 0.9
    assert factors.loc[["temp", "wind"], "pca_agrees"].all()


def test_a_direction_is_the_one_within_months_and_the_papers_reading_stands_beside_it():
    winter = np.cos(2 * np.pi * np.arange(1500) / 365.25)
    gusts, pm10 = np.random.default_rng(0).standard_normal((2, 1500))
    values = pd.DataFrame({"bap": 3 * winter - 0.6 * gusts + pm10, "wind": winter + gusts, "pm10": pm10})
    wind = find_rules(samples_from(values)).factors.iloc[0]
    assert wind["change_low"] > 0 > wind["within_month_change_high"]
    assert (wind["direction"], wind["pca_agrees"]) == ("lowers", True)
    wind = find_rules(samples_from(values), RuleSettings(compare="listed")).factors.iloc[0]
    assert (wind["direction"], wind["within_month_direction"]) == ("raises", "lowers")
    assert wind["pca_association"] > 0 > wind["within_month_pca_association"]


def test_factors_that_share_only_the_season_seldom_get_a_direction():
    winter = np.cos(2 * np.pi * np.arange(1100) / 365.25)[:, None]
    claims = 0
    for seed in range(12):
        values = 2 * winter + autocorrelated(np.random.default_rng(seed), (1100, 7), 0.6)
        factors = find_rules(samples_from(pd.DataFrame(values, columns=["bap", *"abcdef"]))).factors
        assert (factors["change_low"] > 0).all()
        claims += (factors["direction"] != "unclear").any()
    assert claims <= 2


def test_a_rule_that_restates_the_season_says_so_wherever_it_is_quoted():
    winter = np.cos(2 * np.pi * np.arange(1500) / 365.25)
    noise = np.random.default_rng(0).standard_normal(1500)
    study = study_of(
        samples_from(pd.DataFrame({"bap": 5 + 2 * winter + noise, "daylight": -winter.round(1)})), "rules"
    )
    assert "(restates the season)" in study.summary()["rules"]["leading"][0]
    assert "only restates the season" in answers(study)["When is it worst?"]


def test_a_cut_at_the_detection_limit_reads_as_detected():
    samples = known_drivers(ni=np.maximum(np.random.default_rng(1).normal(size=900), 0.5))
    samples = replace(samples, censored=samples.values[["ni"]] == 0.5)
    assert Condition("ni", 0.5).describe(samples).startswith("ni detected")
    assert Condition("ni", upper=0.5).describe(samples) == "ni not detected"
    assert "detected" not in Condition("ni", 1.5).describe(samples)


def test_no_cut_falls_among_the_non_detects():
    rng = np.random.default_rng(1)
    undetected = rng.random(900) < 0.6
    samples = known_drivers(ni=np.where(undetected, rng.uniform(1.1, 1.3, 900), rng.uniform(2.5, 9, 900)))
    levels = find_rules(replace(samples, censored=pd.DataFrame({"ni": undetected}))).levels
    assert levels.query("variable == 'ni'")["condition"].iloc[0] == "ni not detected"


def test_a_wide_table_gets_shorter_rules_and_figures_of_its_leading_rows():
    values = pd.DataFrame(np.random.default_rng(0).standard_normal((100, 100))).add_prefix("x")
    study = study_of(samples_from(values.assign(bap=np.exp(values["x0"]))), "rules")
    assert study.rules.max_length == 2
    assert any("rules stop at 2 conditions" in note for note in study.rules.notes)
    assert max(chart.height for chart in page_of(study).charts) < 8


def test_pca_agrees_with_scikit_learn():
    samples = known_drivers()
    anomalies = samples.values - samples.values.groupby(pd.DatetimeIndex(samples.middle).month).transform(
        "mean"
    )
    theirs = PCA().fit(anomalies / anomalies.std())
    ours = find_rules(samples).components
    assert ours.variance["eigenvalue"].to_numpy() == pytest.approx(theirs.explained_variance_)
    loadings = (theirs.components_.T * np.sqrt(theirs.explained_variance_))[:, theirs.explained_variance_ > 1]
    assert ours.loadings.to_numpy() == pytest.approx(loadings * np.sign(loadings[0]))


def test_the_papers_protocol_finds_strong_rules_in_noise_and_the_repeat_exposes_them():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(
        rng.standard_normal((252, 6)), columns=["bap", "pm10", "temp", "wind", "rh", "pressure"]
    )
    findings = find_rules(samples_from(noise.assign(bap=np.exp(0.7 * noise["bap"])), step="MS"), PAPER)
    assert len(findings.rules) > 30
    assert findings.rules["confidence"].min() >= 0.9
    assert not findings.rules["confirmed"].any()
    assert findings.mean_confidence("held_out_confidence") < 0.65
    assert findings.rules.query("base_rate <= 1 / 3")["lift"].min() >= 3
    assert findings.rules.query("base_rate > 1 / 3")["lift"].max() < 3
    assert any("need only a lift above 1" in note for note in findings.notes)


def test_the_papers_ranking_is_of_the_weather_alone():
    samples = simulate_monthly()
    ranked = find_rules(samples, PAPER).factors.dropna(subset="sensitivity_rank")["predictor"]
    assert {samples.columns[name].kind for name in samples.predictors} == {"weather", "pollutant"}
    assert {samples.columns[name].kind for name in ranked} == {"weather"}


def test_a_northerly_source_is_found_across_zero_degrees():
    rng = np.random.default_rng(0)
    bearing = rng.uniform(0, 360, 600)
    samples = samples_from(
        pd.DataFrame({"bap": np.cos(np.radians(bearing)) + rng.normal(2, 0.3, 600), "wd": bearing})
    )
    findings = find_rules(
        replace(samples, columns={**samples.columns, "wd": Column("wd", "°", "weather", "wind_direction")})
    )
    assert findings.leading["antecedent"][0] == "wd from N (315° to 45°)"
    assert findings.factors["change"].isna().all()
    assert findings.components.correlation.loc["bap", "wd (from north)"] > 0.8


def test_own_cuts_win_over_the_models_and_those_over_quantiles():
    settings = RuleSettings(cuts="shap", levels=4, fixed_cuts={"BaP": [1], "temp": [-1, 0.5]})
    levels = find_rules(known_drivers(), settings, cuts={"temp": [0], "wind": [0.25], "rh": []}).levels
    by_variable = levels.groupby("variable", sort=False)
    assert by_variable["method"].first().tolist() == ["fixed", "fixed", "shap", "quantiles"]
    assert by_variable.size().tolist() == [2, 3, 2, 4]
    assert levels["upper"].dropna()[:4].tolist() == [1, -1, 0.5, 0.25]


@pytest.mark.parametrize("key", ["min_support", "min_confidence", "min_lift"])
def test_an_empty_list_keeps_its_columns_and_names_the_threshold(with_gaps, found, key):
    noise = replace(with_gaps, predictors=("rh",))
    findings = find_rules(noise, RuleSettings(**{key: 2 if key == "min_lift" else 0.9}))
    assert findings.rules.empty
    assert list(findings.rules) == list(found.rules)
    assert f"rules.{key}=" in findings.why_none


def test_a_target_left_with_one_level_is_given_as_the_reason():
    assert (
        "rules.fixed_cuts" in find_rules(known_drivers(80), RuleSettings(fixed_cuts={"bap": [999]})).why_none
    )
    short = known_drivers(20)
    assert f"hold {len(discovery_split(short).train)} samples: too few" in find_rules(short).why_none


def test_a_length_cap_and_lost_levels_are_said_aloud(found):
    notes = " ".join(
        find_rules(known_drivers(flat=1.0, snow=np.arange(900) % 7 == 0), RuleSettings(max_length=1)).notes
    )
    assert "rules.max_length=1" in notes
    assert "only 2 levels for snow" in notes
    assert "no rules, for flat" in notes
    assert not found.notes


AWKWARD = {
    "40 rows": lambda: known_drivers(40),
    "3 rows": lambda: known_drivers(3),
    "one date": lambda: samples_from(known_drivers(30).values, stations=30),
    "one predictor": lambda: replace(known_drivers(200), predictors=("temp",)),
    "an empty and a constant column": lambda: known_drivers(200, empty=np.nan, variable=2.0),
    "only a constant predictor": lambda: replace(known_drivers(200, flat=1.0), predictors=("flat",)),
    "a constant target": lambda: known_drivers(200, bap=1.0),
    "monthly stations": simulate_monthly,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [RuleSettings(), PAPER], ids=["default", "paper"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_get_an_answer_and_a_section(found, name, settings):
    samples = AWKWARD[name]()
    findings = find_rules(samples, settings)
    assert list(findings.rules) == list(found.rules)
    assert findings.leading.empty == bool(findings.why_none)
    assert json.loads(json.dumps(findings.summary(), allow_nan=False))["rules"]["listed"] == len(
        findings.rules
    )
    rules, factors = sections(Study(samples, StudySettings(), rules=findings))
    assert rules.findings[0].answer.startswith("No rule for") == (findings.worst is None)
    for chart in charts_in([*rules.blocks, *rules.appendix, *factors.appendix]) if settings != PAPER else ():
        chart.draw(Figure(), chart.table)


def test_only_the_bootstrap_follows_the_seed(with_gaps, found):
    again, other = find_rules(with_gaps), find_rules(with_gaps, seed=1)
    pd.testing.assert_frame_equal(again.factors, found.factors)
    pd.testing.assert_frame_equal(other.rules, found.rules)
    assert not other.factors["change_low"].equals(found.factors["change_low"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"cuts": "kmean"}, "Did you mean 'kmeans'"),
        ({"cuts": "shap"}, "takes its cuts from the model"),
        ({"levels": 1}, "rules.levels"),
        ({"min_support": "high"}, "rules.min_support"),
        ({"fixed_cuts": {"temp": [5, 0]}}, "rising numbers"),
        ({"fixed_cuts": {"temp": 5}}, "a list"),
        ({"fixed_cuts": {"tmep": [5]}}, "tmep"),
    ],
)
def test_bad_settings_are_named(with_gaps, keys, message):
    with pytest.raises(InputError, match=message):
        find_rules(with_gaps, RuleSettings(**keys))


@pytest.mark.parametrize("name", ["wroclaw", "poland_monthly"])
def test_real_stations_have_confirmed_rules_for_low_and_high(real_data, name):
    leading = find_rules(read(real_data / "bap" / f"{name}.csv")).leading
    assert {"low", "high"} <= set(leading["level"])
