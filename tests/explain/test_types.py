from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from bapfate.data.simulated import autocorrelated, samples_from
from bapfate.explain.environments.distinct import sharp_boundaries
from bapfate.explain.environments.gradual import Axes, gradual_splits
from bapfate.explain.environments.jumps import Record, SmoothModel
from bapfate.explain.environments.tree import (
    Split,
    best_steps,
    candidate_cuts,
    leaf_bounds,
    leaves_of,
    rounded_cut,
)
from bapfate.explain.environments.words import type_name
from bapfate.explain.splines import evened, spline
from bapfate.rules import Condition

seeds = st.integers(0, 10_000)


@given(seeds, st.sampled_from([2, 3]))
def test_the_best_steps_gain_what_a_search_of_all_cuts_does(seed, steps):
    rng = np.random.default_rng(seed)
    x, level = rng.integers(9, size=80) / 2, pd.Series(rng.normal(size=80))
    parts = (np.digitize(x, cuts, right=True) for cuts in combinations(candidate_cuts(x, 8), steps - 1))
    fits = (level.groupby(part).transform("mean") for part in parts if np.bincount(part).min() >= 8)
    gains = [np.sum((fit - level.mean()) ** 2) for fit in fits]
    assert best_steps(x, level.to_numpy(), steps, 8)[1] == pytest.approx(max(gains))


def test_the_best_steps_are_those_of_the_effect():
    x = np.random.default_rng(0).uniform(0, 100, 2000)
    effect = np.select([x <= 30, x <= 70], [0.0, 3.0], 1.0)
    assert best_steps(x, effect, 3, 200)[0] == pytest.approx([30, 70], abs=2)
    assert best_steps((x > 50) * 1.0, x, 3, 200)[0] == [0]
    assert best_steps(np.ones(50), x[:50], 3, 5)[0] == []


@given(seeds, st.integers(-6, 6))
def test_rounding_a_cut_moves_no_row(seed, magnitude):
    x = np.random.default_rng(seed).normal(size=30) * 10.0**magnitude
    cut = np.sort(x)[seed % 29]
    assert np.array_equal(x <= rounded_cut(x, cut), x <= cut)


def test_a_cut_has_as_few_digits_as_will_do():
    assert rounded_cut(np.array([1.0, 4.83, 5.61, 9.0]), 4.83) == 5


@given(seeds)
def test_bounds_hold_exactly_their_leafs_rows(seed):
    rng = np.random.default_rng(seed)
    values, splits = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"]), []
    for count in range(1, 5):
        leaves, column = leaves_of(splits, values), str(rng.choice(["a", "b"]))
        leaf = int(np.argmax(np.bincount(leaves, minlength=count)))
        splits.append(Split(leaf, column, values[column][leaves == leaf].median()))
    for leaf, bounds in enumerate(leaf_bounds(splits)):
        inside = np.all(
            [values[name].between(*ends, inclusive="right") for name, ends in bounds.items()], axis=0
        )
        assert np.array_equal(inside, leaves_of(splits, values) == leaf)


def test_the_spline_spans_scipys_natural_one():
    from scipy.interpolate import CubicSpline

    x = np.random.default_rng(0).normal(size=300)
    scaled = evened(x)
    theirs = CubicSpline(np.quantile(scaled, np.linspace(0, 1, 5)), [0, 3, -1, 2, 1], bc_type="natural")(
        scaled
    )
    ours = np.column_stack([np.ones(300), spline(x, 4)])
    assert ours @ np.linalg.lstsq(ours, theirs)[0] == pytest.approx(theirs)


@pytest.fixture
def values():
    return pd.DataFrame(np.random.default_rng(1).normal(size=(645, 4)), columns=list("abcd"))


@pytest.mark.parametrize(
    ("confirmed", "weight", "columns"),
    [(["c"], 0.6, "aabb"), (["c"], 1.5, "aacc"), ([], 1.5, "aabb"), (["b", "d"], 0, "aabd")],
    ids=[
        "dispersion is preferred",
        "unless another is far stronger",
        "and confirmed",
        "mixing height enters",
    ],
)
def test_gradual_types_split_the_polluted_bands_by_dispersion(values, confirmed, weight, columns):
    effects = values * [-2, -0.5, weight, -0.3]
    level, axes = effects.sum(axis=1).to_numpy(), Axes(["c", "a"], {"b": -1, "d": -1}, confirmed)
    splits = gradual_splits(values, effects, level, level, axes, 5)
    assert "".join(split.column for split in splits) == columns
    assert splits[2].leaf == 0


def test_a_split_that_the_measurements_contradict_is_not_made(values):
    effects = values * [-2, -0.5, 0, 0]
    level, observed = effects.sum(axis=1).to_numpy(), (values.b - 2 * values.a).to_numpy()
    splits = gradual_splits(values, effects, level, observed, Axes(["a"], {"b": -1}, []), 5)
    assert [split.column for split in splits] == ["a", "a"]


def test_types_are_named_in_words():
    samples = samples_from(pd.DataFrame(1.0, range(3), ["bap", "temp", "wind", "PBLH", "WD", "pm10"]))
    cold, calm = Condition("temp", upper=3), Condition("wind", upper=2)
    assert type_name([cold, calm], samples) == type_name([calm, cold], samples) == "cold and calm"
    assert type_name([cold, calm, Condition("PBLH", upper=300)], samples) == "cold, calm and poorly mixed"
    assert type_name([Condition("temp", 3, 9), Condition("WD", 330, 30)], samples) == "mild with wind from N"
    assert type_name([Condition("pm10", 50)], samples, str.upper) == "high PM10"


def record_of(values, target, companions=()):
    samples = samples_from(values.assign(bap=np.maximum(target, 0)))
    return Record.of(samples, values.drop(columns=list(companions)), companions)


def sharp_leaves(values, target, companions=()):
    found = sharp_boundaries(record_of(values, target, companions))
    return leaves_of([boundary.split for boundary in found], values)


def test_a_jumps_step_is_its_coefficient_in_the_whole_regression(values):
    noise = np.random.default_rng(2).lognormal(0, 0.3, 645)
    model = SmoothModel(record_of(values, np.exp(0.5 * values.a) * (1 + (values.b > 0.4)) * noise))
    candidates = 1.0 * (values[["b"]].to_numpy() > [-1, 0.4, 1])
    found = model.test(candidates, ["b"], model.curve("b")[:, :1])
    design = model._whitened(
        np.column_stack([candidates[:, 1], evened(values.b.to_numpy()), model.terms(["b"])])
    )
    assert found.candidate == 1
    expected = np.linalg.lstsq(design, model._whitened(model.record.response[:, None]), rcond=1e-6)[0][0, 0]
    assert found.step == pytest.approx(expected, rel=1e-3)
    assert found.step == pytest.approx(np.log(2), abs=0.15)


@pytest.mark.parametrize(
    "response",
    [
        lambda a, b, c: 9 + 2 * a + b,
        lambda a, b, c: 1 + 8 / (1 + np.exp(-4 * a)) + 0.2 * b,
        lambda a, b, c: 0.3 + 3 * np.maximum(-a, 0) * np.exp(0.5 * b),
        lambda a, b, c: (0.3 + 4 * np.maximum(0.7 - a, 0)) * np.exp(0.3 * b),
        lambda a, b, c: np.exp(1.2 * a + 0.8 * b),
        lambda a, b, c: 9 + 2 * a * b + c,
    ],
    ids=["linear", "steep", "hinge", "heating", "exponential", "product"],
)
@pytest.mark.parametrize("noise", [0.05, 0.5])
def test_a_smooth_response_has_no_boundary(values, response, noise):
    target = response(values.a, values.b, values.c) * np.random.default_rng(2).lognormal(0, noise, 645)
    assert not sharp_leaves(values, target).any()


@pytest.mark.parametrize("seed", range(3))
def test_snow_that_only_tells_the_season_is_no_boundary(seed):
    rng = np.random.default_rng(seed)
    winter = np.cos(2 * np.pi * np.arange(1095) / 365.25)
    snow = np.maximum(8 * winter + 4 * autocorrelated(rng, 1095, 0.97) - 5, 0)
    values = pd.DataFrame({"snow": snow, "wind": rng.gamma(4, size=1095)})
    target = np.exp(1.5 * winter - 0.15 * values.wind + 0.6 * autocorrelated(rng, 1095, 0.85))
    assert not sharp_leaves(values, target).any()


def test_a_jump_in_a_companion_alone_is_no_boundary(values):
    shared = np.random.default_rng(4).lognormal(0, 0.5, 645)
    dusty = values.assign(pm10=shared * (1 + (values.a > 0)))
    assert not sharp_leaves(dusty, shared * np.exp(0.4 * values.a), ["pm10"]).any()


@pytest.mark.parametrize(
    ("regime", "means"),
    [
        (lambda a, b: np.digitize(a, [-0.4, 0.3]), lambda c: [1, 9, 4]),
        (lambda a, b: (a > 0) * (1 + (b > 0.85)), lambda c: [1, 4, 12]),
        (lambda a, b: (a > 0) * (1 + (b > 0)), lambda c: [6, 1, 11]),
        (lambda a, b: (a > 0) * (1 + (b > 0)), lambda c: [6 + 1.5 * c, 9 + 1.5 * c, 13 + 1.5 * c]),
        (lambda a, b: (a > 0) * (1 + (b > 0)), lambda c: [9 + 2.5 * c, 9, 9 - 2.5 * c]),
    ],
    ids=["one predictor", "a small type", "the first cut hides", "on a slope", "slopes alone"],
)
def test_jumps_are_found_where_they_were_planted(values, regime, means):
    truth = np.asarray(regime(values.a, values.b))
    target = np.choose(truth, means(values.c)) * np.random.default_rng(3).lognormal(0, 0.08, 645)
    assert adjusted_rand_score(truth, sharp_leaves(values, target)) > 0.95


def test_a_doubling_in_one_corner_is_found_under_real_noise(values):
    corner = (values.a <= 0) & (values.b <= 0)
    noise = np.exp(0.6 * autocorrelated(np.random.default_rng(5), 645, 0.5))
    leaves = sharp_leaves(values, np.exp(-0.6 * values.a - 0.3 * values.b) * (1 + corner) * noise)
    assert np.mean((leaves == 0) == corner) > 0.95
