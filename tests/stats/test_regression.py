import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import ttest_1samp

from bapfate.stats.jackknife import Spread
from bapfate.stats.regression import regress


@pytest.fixture
def record():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(400, 3))
    observed = np.exp(1 + terms @ [0.5, -0.3, 0]) * rng.gamma(4, 1 / 4, 400)
    return observed, rng.choice([1.0, 7.0], 400), terms, np.arange(400) // 20


def test_the_fit_minimises_the_penalised_poisson_deviance(record):
    observed, days, terms, _ = record
    penalties = np.array([0, 500, 50])
    scale = np.average(observed, weights=days)

    def loss(coefficients):
        linear = coefficients[0] + terms @ coefficients[1:]
        return days @ (np.exp(linear) - observed * linear) / scale + penalties @ coefficients[1:] ** 2 / 2

    assert regress(*record, penalties)[0] == pytest.approx(minimize(loss, np.zeros(4)).x, abs=1e-4)


def test_one_newton_step_is_close_to_refitting_without_the_block(record):
    blocks = record[3]
    found = regress(*record)
    exact = np.array([regress(*(part[blocks != block] for part in record))[0] for block in range(20)])
    assert np.abs(found[1:] - exact).max() < 0.05 * np.abs(exact - found[0]).max()


def test_the_unit_of_the_target_moves_only_the_intercept(record):
    plain, tiny = regress(*record, 100), regress(record[0] * 1e-6, *record[1:], 100)
    assert tiny - plain == pytest.approx(np.tile([np.log(1e-6), 0, 0, 0], (21, 1)), abs=1e-6)


def test_the_jackknife_of_a_mean_gives_students_interval():
    values = np.array([1.0, 2, 3, 5, 6, 7])
    spread = Spread.of(np.r_[values.mean(), (values.sum() - values) / 5])
    assert spread.interval() == pytest.approx(tuple(ttest_1samp(values, 0).confidence_interval()))
    assert spread.sign == 1
    assert spread.chance_below(spread.interval()[1]) == pytest.approx(0.975)


def test_the_detectable_value_is_shown_four_times_in_five():
    draws = np.random.default_rng(0).normal(size=(2000, 10))
    shifted = draws + Spread(0, 1 / np.sqrt(10), 9).detectable
    assert np.mean(ttest_1samp(shifted, 0, axis=1).pvalue < 0.05) == pytest.approx(0.8, abs=0.03)
