from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from bapfate.data.simulated import samples_from, simulate_daily
from bapfate.describe import describe
from bapfate.describe.annual import annual_means
from experiments import annual_means as trial


def thinned(seed, kept):
    """The row of the first of two years, and its true mean."""
    whole = simulate_daily(seed)
    samples = replace(whole.take(np.r_[kept, 365:730]), surroundings=whole)
    return annual_means(samples, 0.126).iloc[0], whole.observed[:365].mean()


def test_a_complete_year_is_its_own_estimate():
    year, truth = thinned(0, np.arange(365))
    assert year[["estimate", "estimate_lower", "estimate_upper"]].tolist() == pytest.approx([truth] * 3)


def test_lost_winter_weeks_lower_the_mean_and_not_the_estimate():
    years = [thinned(seed, np.arange(42, 365)) for seed in range(10)]
    assert np.mean([year["mean"] / truth for year, truth in years]) < 0.85
    assert np.mean([year["estimate"] / truth for year, truth in years]) == pytest.approx(1, abs=0.04)
    assert sum(year["estimate_lower"] < truth < year["estimate_upper"] for year, truth in years) >= 9


def test_particles_on_unsampled_days_halve_the_error():
    rng, errors = np.random.default_rng(0), []
    for _ in range(10):
        pm10 = 30 * rng.lognormal(np.cos(np.arange(365) / 58), 0.6)
        whole = samples_from(pd.DataFrame({"bap": pm10 * rng.lognormal(-2, 0.2, 365), "pm10": pm10}))
        kept = (replace(whole.take(np.arange(0, 365, 6)), surroundings=each) for each in (whole, None))
        errors.append([annual_means(one, 0).loc[0, "estimate"] / whole.observed.mean() - 1 for one in kept])
    known, unknown = np.linalg.norm(errors, axis=0)
    assert known < unknown / 2


def test_the_target_of_the_surroundings_is_never_read():
    whole = simulate_daily()
    altered = replace(whole, values=whole.values.assign(**{whole.target: 99.0}))
    one, other = (replace(whole.take(np.arange(0, 730, 3)), surroundings=each) for each in (whole, altered))
    assert annual_means(one, 0).equals(annual_means(other, 0))


def test_the_verdict_is_undecided_where_the_interval_spans_the_level():
    samples = simulate_daily().take(np.arange(0, 365, 6))
    scale = describe(samples).annual.loc[0, "estimate"]
    for factor, verdict in ((0.5, "not above"), (1.02, "undecided"), (2, "above")):
        values = samples.values.assign(**{samples.target: samples.observed * factor / scale})
        assert describe(replace(samples, values=values)).latest["verdict"].tolist() == [verdict]


def test_a_year_without_its_winter_gets_no_estimate():
    assert np.isnan(thinned(0, np.arange(100, 300))[0]["estimate"])


@pytest.mark.usefixtures("real_data")
def test_thinned_real_years_come_back():
    """Six years are too few to score the intervals; the experiment has a hundred."""
    scores = trial.summary(trial.trials(islice(trial.thinned("report"), 24))).set_index("").loc["all"]
    assert abs(scores["estimate: bias"]) < 5 < -scores["plain mean: bias"]
    assert scores["RMS error"] < 12
