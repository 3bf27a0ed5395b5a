from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge, TweedieRegressor
from sklearn.preprocessing import SplineTransformer

from bapfate.data.simulated import samples_from
from bapfate.model import additive, gaps, validate
from bapfate.model.curves import KNOT_QUANTILES, shapes_of
from bapfate.model.recipe import Recipe
from bapfate.model.spaces import DEFAULT
from bapfate.model.training import Training
from bapfate.stats.splits import SplitSettings, blocked_folds


def test_without_penalty_and_knee_it_is_scikit_learns_tweedie_spline_regression(monkeypatch):
    monkeypatch.setattr(additive, "OUTLIER_DEVIATIONS", np.inf)
    rng = np.random.default_rng(0)
    features, new = rng.normal(size=(501, 3)), rng.normal(0, 2, (200, 3))
    observed = np.exp(0.5 * features[:, 0] - 0.4 * np.abs(features[:, 1])) * rng.gamma(8, size=501)
    training = Training(features, observed, ["predictor"] * 3, observed.mean())
    ours = additive.AdditiveFitter(training).fit(additive.Smoothing(penalty=1e-7, knee=1e5))

    splines = SplineTransformer(
        degree=1, knots=np.quantile(features, KNOT_QUANTILES, axis=0), include_bias=False
    )
    theirs = TweedieRegressor(power=additive.VARIANCE_POWER, alpha=0, solver="newton-cholesky", tol=1e-9)
    theirs.fit(splines.fit_transform(features), observed)
    assert training.scale * np.exp(ours(new)) == pytest.approx(
        theirs.predict(splines.transform(new)), rel=1e-3
    )


def test_the_stations_levels_are_those_of_a_ridge_regression_on_their_indicators():
    rng = np.random.default_rng(0)
    basis, stations, scale = rng.normal(size=(90, 3)), rng.integers(7, size=90), rng.random(90)
    response, penalty = rng.normal(stations), additive.STATION_PENALTY
    dense = np.column_stack([basis, np.eye(7)[stations]]) * scale[:, None]
    expected = Ridge(penalty, fit_intercept=False).fit(dense, response).coef_
    found = additive._ridge(basis, stations, scale, response, np.full(3, penalty))
    assert np.concatenate(found) == pytest.approx(expected)


@pytest.mark.parametrize("column", [0, 3], ids=["complete", "half missing"])
def test_a_gaps_heirs_are_those_of_a_ridge_regression_on_the_other_features(column):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 4)) + rng.normal(size=(300, 1))
    features[:150, 3] = np.nan
    shapes = [shapes_of(one, "predictor", may_bend=True) for one in features.T]
    heirs, known = [one for one in range(3) if one != column], ~np.isnan(features[:, column])
    lines = np.column_stack([shapes[heir].at_rows[:, 0] for heir in heirs])
    ridge = Ridge(gaps.HANDOVER_PENALTY).fit(lines[known], shapes[column].at_rows[known])
    handover = gaps.hand_over_gaps(shapes, np.isnan(features), ["predictor"] * 4)[column]
    assert handover[heirs] == pytest.approx(ridge.coef_.T)
    assert handover[column] == pytest.approx(ridge.intercept_, abs=1e-9)


def test_in_a_wide_table_only_the_features_that_go_with_the_target_bend():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, additive.MOST_BENT + 40))
    training = Training(features, np.exp(features[:, -1]), ["predictor"] * features.shape[1], 1.0)
    is_bent = [
        len(curve.knots) > 2 for curve in additive.AdditiveFitter(training).fit(additive.SMOOTHINGS[0]).curves
    ]
    assert sum(is_bent) == additive.MOST_BENT
    assert is_bent[-1]


@pytest.fixture(scope="module")
def among_neighbours():
    """One of eight simulated stations, each with its own level and all with one response."""
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(8 * 60, 12))).add_prefix("x")
    level = np.tile(rng.lognormal(0, 0.5, 8), 60)
    bap = level * np.exp(values.to_numpy() @ rng.normal(0, 0.15, 12) + rng.normal(0, 0.2, len(values)))
    network = samples_from(values.assign(bap=bap), stations=8, step="7D")
    is_own = network.station.codes == 0
    return replace(network.take(is_own), neighbours=network.take(~is_own))


def test_a_short_record_gains_from_its_neighbours(among_neighbours, quick):
    alone, together = (
        validate(among_neighbours, replace(quick, neighbours=switch), SplitSettings(folds=2), workers=1)
        for switch in (False, None)
    )
    assert together.metrics["mse"] < 0.7 * alone.metrics["mse"]


def test_the_neighbours_held_out_period_stays_unseen(among_neighbours, quick):
    samples, others = among_neighbours, among_neighbours.neighbours
    test = blocked_folds(samples, 2)[0].test
    tampered = np.where(others.start <= samples.start[test].max(), others.observed[::-1], others.observed)
    changed = replace(samples, neighbours=replace(others, values=others.values.assign(bap=tampered)))
    honest, other = (
        validate(one, quick, SplitSettings(folds=2), workers=1).predictions for one in (samples, changed)
    )
    assert (honest["predicted"] == other["predicted"]).tolist() == (honest["fold"] == 1).tolist()


@pytest.mark.parametrize(("role", "runs_on"), [("pollutant", True), ("predictor", False)])
def test_only_a_pollutants_curve_runs_on_past_the_training_range_and_not_far(role, runs_on):
    feature = np.linspace(10, 50, 200)
    training = Training(feature[:, None], feature / 10, [role], 3.0)
    fitted = additive.AdditiveFitter(training).fit(additive.SMOOTHINGS[0])
    highest, beyond, far, absurd = training.scale * np.exp(fitted(np.array([[50.0], [60], [70], [7000]])))
    assert beyond == pytest.approx(6 if runs_on else highest, rel=0.15)
    assert absurd == far


def test_boosters_leave_alone_a_trend_that_the_curves_have_right():
    years = np.linspace(0, 4, 600)
    features = np.column_stack([np.random.default_rng(0).normal(size=600), years]).astype(np.float32)
    observed = np.exp(-0.4 * years)
    training = Training(features, observed, ["predictor", "trend"], observed.mean())
    recipe = Recipe(DEFAULT, DEFAULT.first[1:], additive.Smoothing(penalty=1e-3, knee=1e5))
    assert recipe.fit(training, seed=0, workers=1).predict(features) == pytest.approx(observed, rel=0.02)
