"""No finding may rest on the number that stands in for a non-detect."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bapfate.assess.outlook import outlook
from bapfate.describe import describe
from bapfate.describe.non_detects import at_one_limit
from bapfate.explain import ExplainSettings
from bapfate.explain.weather.normalisation import normalise
from experiments.changes import multiplied
from experiments.outlook import heated_town

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def town():
    return heated_town(0)[0]


def censored(samples, limit):
    below = samples.observed < limit
    return replace(
        samples,
        values=samples.values.assign(bap=np.where(below, limit / 2, samples.observed)),
        censored=pd.DataFrame({"bap": below}),
        limits=pd.DataFrame({"bap": np.where(below, limit, np.nan)}),
    )


def outlook_of(samples):
    return outlook(samples, describe(samples)).stations.iloc[0]


def test_a_limit_above_the_standard_leaves_the_outlook_open(town):
    clean = multiplied(town, 0.7 / outlook_of(town)["usual"])
    truth, found = outlook_of(clean), outlook_of(censored(clean, 2.5))
    assert (truth["cut_verdict"], found["cut_verdict"]) == ("met", "undecided")
    assert found["usual"] > 1
    assert np.isnan(found["chance_of_meeting"])
    for name in ("usual", "risk"):
        assert found[f"{name}_lower"] < truth[name] < found[f"{name}_upper"]


def test_a_low_limit_costs_the_outlook_no_verdict(town):
    truth, found = outlook_of(town), outlook_of(censored(town, np.quantile(town.observed, 0.2)))
    assert found["cut_verdict"] == truth["cut_verdict"] == "cut"
    assert found["cut_needed_lower"] < truth["cut_needed"] < found["cut_needed_upper"]


def test_a_better_laboratory_is_no_fall(town):
    date, high = "2021-01-01", 2 * town.observed.mean()
    improved = censored(town, np.where(town.start < np.datetime64(date), high, high / 100))
    before, after = (improved.observed[(town.start < np.datetime64(date)) == side] for side in (True, False))
    assert after.mean() < 0.8 * before.mean()
    truth, found = (normalise(one, ExplainSettings(change_date=date)) for one in (town, improved))
    assert (truth.at_one_limit, found.at_one_limit) == (False, True)
    assert found.step.verdict == truth.step.verdict == "none"
    assert found.step.normalised == pytest.approx(truth.step.normalised, abs=5)


def test_a_steady_limit_changes_no_value(town):
    samples = censored(town, np.median(town.observed))
    assert at_one_limit(samples) is samples


def test_the_seasons_differ_by_at_least_what_the_non_detects_allow(town):
    truth, found = (describe(one).contrast for one in (town, censored(town, np.median(town.observed))))
    assert (truth.is_least, found.is_least, found.higher) == (False, True, "cold")
    assert 1.1 < found.times < truth.times
