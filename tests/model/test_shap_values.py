from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import shap
from matplotlib import pyplot

from bapfate.data.simulated import DAILY_DRIVERS, samples_from, simulate_monthly
from bapfate.model import fit, validate
from bapfate.stats.splits import SplitSettings


def terms_only(contributions):
    return contributions.drop(columns=["base", "floor"])


@pytest.mark.parametrize("which", ["model", "paper_model"])
def test_contributions_sum_to_the_prediction_with_gaps_too(request, station, which):
    model = request.getfixturevalue(which)
    gappy = replace(
        station, values=station.values.mask(np.random.default_rng(0).random(station.values.shape) < 0.2)
    )
    for data in (station, gappy):
        assert model.contributions(data).sum(axis=1).to_numpy() == pytest.approx(
            model.predict(data), abs=1e-4
        )


def test_the_floor_takes_up_what_clipping_adds(station, paper_model):
    contributions, predicted = paper_model.contributions(station), paper_model.predict(station)
    assert predicted.min() == 0
    assert np.array_equal(contributions["floor"] > 0, predicted == 0)


def test_without_a_link_the_values_are_the_shap_packages(station, paper_model):
    some = station.take(np.arange(0, 730, 25))
    design = paper_model.design
    features = design.features(design.values(some))
    explainer = shap.TreeExplainer(paper_model.ensemble.boosters[0])
    ours = paper_model.contributions(some)
    assert terms_only(ours).to_numpy() == pytest.approx(
        explainer.shap_values(features) @ design.to_terms, abs=1e-5
    )
    assert ours["base"].to_numpy() == pytest.approx(explainer.expected_value, abs=1e-5)
    pairs = design.to_terms.T @ explainer.shap_interaction_values(features[:3]) @ design.to_terms
    assert paper_model.interactions(some.take(np.arange(3))) == pytest.approx(pairs, abs=1e-4)


def test_through_the_log_link_the_values_are_close_to_shaps_model_agnostic_ones(station, model):
    some = station.take(np.arange(0, 730, 61))
    ours, theirs = model.shap_values(some), model.shap_values(some, permutation=True)
    assert theirs.base_values + theirs.values.sum(axis=1) == pytest.approx(model.predict(some), rel=1e-5)
    assert ours.base_values == pytest.approx(theirs.base_values, rel=1e-4)
    assert np.corrcoef(ours.values.ravel(), theirs.values.ravel())[0, 1] > 0.98
    assert 0 < np.abs(ours.values - theirs.values).sum() < 0.2 * np.abs(theirs.values).sum()


def test_a_long_tables_quick_values_are_xgboosts_own(quick, monkeypatch):
    samples = simulate_monthly()
    gappy = replace(
        samples, values=samples.values.mask(np.random.default_rng(0).random(samples.values.shape) < 0.1)
    )
    tuned = fit(samples, quick, workers=1)
    model = replace(tuned, recipe=replace(tuned.recipe, weight=0.7)).refit(samples, members=1)
    expected = model.contributions(gappy)
    monkeypatch.setattr("bapfate.model.ensemble.WOODELF_ROWS", 200)
    found = model.contributions(gappy)
    assert not found.equals(expected)
    pd.testing.assert_frame_equal(found, expected, atol=1e-6)


def test_shaps_plots_draw_a_validations_held_out_values(station, quick):
    validation = validate(station, quick, SplitSettings(folds=2), workers=1)
    values = validation.shap_values(station)
    predicted = validation.predictions["predicted"].to_numpy()
    assert values.base_values + values.values.sum(axis=1) == pytest.approx(predicted, abs=1e-4)
    assert np.array_equal(values[:, "PM10"].data, station.values["PM10"])
    pyplot.switch_backend("agg")
    axes = shap.plots.beeswarm(values, max_display=4, show=False)
    assert "PM10" in [label.get_text() for label in axes.get_yticklabels()]
    pyplot.close()


def test_the_simulated_drivers_lead(station, model):
    # NOx is an exact sum of NO and NO2, and T02M is TMPS with noise: no method could tell those apart.
    distinct = tuple(name for name in station.predictors if name not in ("NO", "NO2", "T02M"))
    importance = (
        terms_only(model.refit(replace(station, predictors=distinct)).contributions(station)).abs().mean()
    )
    assert set(importance.nlargest(4).index) == set(DAILY_DRIVERS)


def test_a_planted_product_is_the_strongest_interaction(quick):
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.random((600, 4)), columns=list("abcd"))
    samples = samples_from(values.assign(bap=1 + 6 * values["a"] * values["b"] + 2 * values["c"]))
    model = fit(samples, replace(quick, calendar=False)).refit(samples, members=1)
    some = samples.take(np.arange(40))
    pairs = model.interactions(some)
    strength = {pair: np.abs(pairs[:, *pair]).mean() for pair in combinations(range(4), 2)}
    assert strength.pop((0, 1)) > 3 * max(strength.values())
    # Of 6ab, the pair's own part is 6(a - 1/2)(b - 1/2), halved over two cells.
    planted = 3 * (some.values["a"] - 0.5) * (some.values["b"] - 0.5)
    assert np.polyfit(planted, pairs[:, 0, 1], 1)[0] == pytest.approx(1, abs=0.3)
    assert pairs.sum(axis=2) == pytest.approx(terms_only(model.contributions(some)).to_numpy())
