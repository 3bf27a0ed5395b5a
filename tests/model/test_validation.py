from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from xgboost import XGBRegressor

from bapfate.data import read
from bapfate.data.simulated import autocorrelated, samples_from, simulate_monthly
from bapfate.model import ModelSettings, fit, validate
from bapfate.model.spaces import PAPER
from bapfate.search import ALGORITHMS, SearchSettings
from bapfate.stats.splits import SplitSettings, make_folds


@pytest.fixture(scope="module")
def validation(station, quick):
    return validate(station, quick, workers=1)


def extra_trees_mse(samples, validation):
    table, predicted = samples.values[list(samples.predictors)], np.zeros(len(samples))
    for fold in validation.folds:
        trees = ExtraTreesRegressor(50, min_samples_leaf=2, max_features=0.5, random_state=0)
        trees.fit(table.iloc[fold.train], samples.observed[fold.train])
        predicted[fold.test] = trees.predict(table.iloc[fold.test])
    return np.mean((predicted - samples.observed) ** 2)


def with_target(samples, observed):
    return replace(samples, values=samples.values.assign(**{samples.target: observed}))


@pytest.mark.parametrize("kind", ["blocked", "chronological", "random", "station", "paper"])
def test_held_out_targets_cannot_change_their_predictions(quick, kind):
    samples, split = simulate_monthly(), SplitSettings(kind, folds=2)
    test = make_folds(samples, split)[0].test
    tampered = samples.observed.copy()
    tampered[test] = 50 * tampered[test][::-1]
    honest, changed = (
        validate(data, quick, split, workers=1).predictions.query("fold == 1")
        for data in (samples, with_target(samples, tampered))
    )
    assert len(honest) == len(test)
    assert not honest["observed"].equals(changed["observed"])
    pd.testing.assert_frame_equal(
        honest.drop(columns="observed"), changed.drop(columns="observed"), check_exact=True
    )


def test_workers_never_change_a_result(station, quick, validation, model):
    in_parallel = validate(station, quick, workers=8)
    pd.testing.assert_frame_equal(in_parallel.predictions, validation.predictions, check_exact=True)
    pd.testing.assert_frame_equal(in_parallel.trials, validation.trials, check_exact=True)
    pd.testing.assert_frame_equal(fit(station, quick, workers=3).trials, model.trials, check_exact=True)
    assert np.array_equal(model.refit(station, workers=3).predict(station), model.predict(station))
    assert not np.array_equal(model.refit(station, seed=1).predict(station), model.predict(station))


def test_the_model_beats_the_seasonal_mean_and_extra_trees(station, validation):
    low, high = validation.skill_interval
    assert 0.5 < low < validation.metrics["skill"] < high < 1
    assert validation.beats_season
    assert validation.metrics["mse"] < 0.95 * extra_trees_mse(station, validation)
    assert 0.87 <= validation.metrics["coverage"] <= 0.95


def test_boosters_find_a_planted_threshold_and_stay_out_of_a_smooth_response(quick):
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(900, 3)), columns=list("abc"))
    smooth = np.exp(0.4 * values["a"] + 0.25 * rng.normal(size=900))
    plain, planted = (
        validate(samples_from(values.assign(bap=bap)), quick, SplitSettings(folds=2), workers=1)
        for bap in (smooth, smooth * np.where((values["b"] > 0) & (values["c"] > 0), 3, 1))
    )
    assert plain.ablation["full"] == plain.ablation["additive"] < plain.ablation["seasonal_mean"]
    assert not plain.boosters_help
    assert planted.summary()["ablation"]["full"] < 0.7 * planted.ablation["additive"]
    assert planted.boosters_help


def test_no_signal_gives_no_skill(quick):
    noise = autocorrelated(np.random.default_rng(3), (600, 9), 0.6)
    values = pd.DataFrame(noise[:, 1:]).add_prefix("x").assign(bap=np.exp(noise[:, 0]))
    result = validate(samples_from(values), quick, workers=1)
    assert result.metrics["r2"] < 0.02
    assert result.ablation["full"] == result.ablation["additive"]


def test_the_papers_scores_are_those_of_a_plain_xgboost_loop(station):
    samples = replace(station, predictors=tuple(name for name in station.predictors if name != "WD"))
    split = SplitSettings("paper")
    result = validate(samples, ModelSettings(SearchSettings(population=3, budget=6), "paper"), split)
    (fold,) = make_folds(samples, split)
    table, observed = samples.values[list(samples.predictors)].to_numpy(), samples.observed
    for trial in result.trials.to_dict("records"):
        plain = XGBRegressor(n_jobs=1, **{name: trial[name] for name in PAPER.distributions})
        predicted = plain.fit(table[fold.train], observed[fold.train]).predict(table[fold.selection])
        assert trial["score"] == pytest.approx(
            np.mean((predicted - observed[fold.selection]) ** 2), rel=1e-12
        )
    assert result.selection["mse"] == pytest.approx(result.trials["score"].min(), rel=1e-12)
    assert np.array_equal(result.rows, fold.test)


@pytest.mark.parametrize("algorithm", list(ALGORITHMS))
def test_every_algorithm_spends_exactly_its_budget(algorithm):
    trials = fit(simulate_monthly(), ModelSettings(SearchSettings(algorithm, population=4, budget=11))).trials
    assert len(trials) == (1 if algorithm == "untuned" else 11)
    assert np.isfinite(trials["score"].min())


def test_poor_candidates_are_dropped_and_never_join_the_model(model):
    completed = model.trials[np.isfinite(model.trials["score"])].sort_values("score")
    assert 0 < len(completed) < len(model.trials)
    chosen = [member["learning_rate"] for member in model.recipe.members]
    assert chosen == list(completed["learning_rate"])


def test_the_station_is_a_term_unless_stations_are_held_out(quick):
    for kind, expected in (("chronological", True), ("station", False)):
        terms = validate(simulate_monthly(), quick, SplitSettings(kind, folds=2)).folds[0].model.terms
        assert any(term.role == "station" for term in terms) == expected


def test_the_papers_space_takes_the_measured_predictors_alone_unless_told_otherwise(station):
    plain, timed = (ModelSettings(space="paper", calendar=one).design(station) for one in (None, True))
    assert [column for term in plain.terms for column in term.columns] == list(station.predictors)
    assert "day of year" in [term.name for term in timed.terms]


def test_real_measurements_are_predicted_better_than_by_extra_trees(real_data, quick):
    samples = read(real_data / "bap" / "wroclaw.csv")
    result = validate(samples, quick, workers=1)
    assert result.metrics["mse"] < 0.95 * extra_trees_mse(samples, result)
    assert 0.87 <= result.metrics["coverage"] <= 0.93
