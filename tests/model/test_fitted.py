import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st

from bapfate.data.samples import Column
from bapfate.data.simulated import samples_from, simulate_monthly
from bapfate.errors import InputError
from bapfate.model import Model, fit
from bapfate.model.intervals import Spread


def renamed(samples, names):
    columns = {
        names.get(old, old): replace(one, name=names.get(old, old)) for old, one in samples.columns.items()
    }
    predictors = tuple(names.get(name, name) for name in samples.predictors)
    return replace(
        samples, values=samples.values.rename(columns=names), columns=columns, predictors=predictors
    )


@pytest.mark.parametrize("which", ["model", "paper_model"])
def test_a_saved_model_predicts_explains_and_refits_alike(request, station, tmp_path, which):
    model = request.getfixturevalue(which)
    model.save(tmp_path)
    loaded, some = Model.load(tmp_path), station.take(np.arange(0, 730, 7))
    pd.testing.assert_frame_equal(loaded.forecast(some), model.forecast(some), check_exact=True)
    pd.testing.assert_frame_equal(loaded.contributions(some), model.contributions(some), check_exact=True)
    assert np.array_equal(loaded.refit(some).predict(some), model.refit(some).predict(some))
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".ubj"}
    assert xgboost.Booster(model_file=tmp_path / "booster_0.ubj").num_boosted_rounds() > 0


def test_a_model_of_several_stations_survives_saving(quick, tmp_path):
    samples = simulate_monthly()
    model = fit(samples, quick)
    model.save(tmp_path)
    pd.testing.assert_frame_equal(Model.load(tmp_path).contributions(samples), model.contributions(samples))


def test_a_model_saved_in_format_1_still_predicts_what_it_did():
    """Never save that folder again: it stands for the models that users keep."""
    model = Model.load(Path(__file__).with_name("simulated_format_1"))
    samples = simulate_monthly().take(np.array([0, 20]))
    when_saved = np.array([[0.075817, 0.185294, 0.385443], [0.019645, 0.054237, 0.11748]])
    forecast = model.forecast(samples)[["lower", "predicted", "upper"]].to_numpy()
    assert forecast == pytest.approx(when_saved, abs=2e-6)
    assert model.contributions(samples).sum(axis=1).to_numpy() == pytest.approx(when_saved[:, 1], abs=2e-6)


def test_a_missing_damaged_or_later_model_is_refused(model, tmp_path):
    with pytest.raises(InputError, match="holds no model"):
        Model.load(tmp_path)
    model.save(tmp_path)
    for damage in (b"", b"not a booster"):
        (tmp_path / "booster_0.ubj").write_bytes(damage)
        with pytest.raises(InputError, match="damaged"):
            Model.load(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="later bapfate"):
        Model.load(tmp_path)


def test_columns_are_matched_by_name_and_rows_stand_alone(station, model):
    shuffled = renamed(replace(station, values=station.values.iloc[:, ::-1]), {"PM10": "pm10"})
    assert np.array_equal(model.predict(shuffled), model.predict(station))
    assert model.predict(station.take(np.array([5]))) == pytest.approx(model.predict(station)[5])


def test_a_file_unlike_the_training_data_is_refused(station, model):
    with pytest.raises(InputError, match="no column 'PM10'"):
        model.predict(renamed(station, {"PM10": "dust"}))
    with pytest.raises(InputError, match="TMPS is in K"):
        model.predict(replace(station, columns={**station.columns, "TMPS": Column("TMPS", "K")}))
    with pytest.raises(InputError, match=r"data\.resample"):
        model.forecast(replace(station, end=station.start + np.timedelta64(1, "h")))


def test_the_trend_is_held_at_its_last_fitted_value(quick):
    rng = np.random.default_rng(0)
    samples = samples_from(pd.DataFrame({"x": rng.random(300), "bap": np.linspace(1, 9, 300)}))
    model = fit(samples, quick)
    last = model.term_values(samples).iloc[[-1] * 3].reset_index(drop=True)
    last["long-term trend"] += [0, 1, 30]
    now, *later = model.predict_terms(last)
    assert now > 8
    assert later == pytest.approx([now, now])


def test_a_missing_predictors_weight_passes_to_those_that_track_it(quick):
    rng = np.random.default_rng(0)
    cause = rng.standard_normal(600)
    values = pd.DataFrame(
        {"exact": cause, "rough": cause + 0.3 * rng.standard_normal(600), "bap": np.exp(cause / 2)}
    )
    samples = samples_from(values)
    model = fit(samples, replace(quick, calendar=False))
    predicted = model.predict(replace(samples, values=samples.values.assign(exact=np.nan)))
    assert np.mean((predicted - samples.observed) ** 2) < 0.25 * samples.observed.var()


def test_wind_from_359_degrees_is_next_to_wind_from_1(station, model):
    west, east = (model.predict(replace(station, values=station.values.assign(WD=wd))) for wd in (359.9, 0.1))
    assert west == pytest.approx(east, rel=0.02)


@settings(max_examples=8)
@given(st.integers(12, 60), st.integers(-9, 9), st.floats(0, 0.9), st.floats(0, 0.9))
def test_awkward_tables_give_ordered_finite_forecasts(quick, rows, power, zeros, gaps):
    rng = np.random.default_rng(rows)
    bap = np.where(rng.random(rows) < zeros, 0, rng.lognormal(0, 2, rows))
    bap[0] = 1
    gappy = np.where(rng.random(rows) < gaps, np.nan, rng.lognormal(size=rows))
    values = pd.DataFrame({"a[<]": gappy, "flat": 1.0, "empty": np.nan, "bap": bap * 10.0**power})
    samples = samples_from(values)
    bounds = fit(samples, quick, workers=1).forecast(samples)[["lower", "predicted", "upper"]].to_numpy()
    assert np.isfinite(bounds).all()
    assert (np.diff(bounds, prepend=0) >= 0).all()


def test_the_targets_unit_does_not_matter(station, quick, model):
    in_picograms = replace(station, values=station.values.assign(**{station.target: 1024 * station.observed}))
    pd.testing.assert_series_equal(fit(in_picograms, quick).trials["score"], 1024**2 * model.trials["score"])
    assert model.refit(in_picograms).predict(station) == pytest.approx(1024 * model.predict(station))


def test_a_target_that_is_no_concentration_is_refused(station):
    with pytest.raises(InputError, match="often negative"):
        fit(replace(station, target="TMPS", predictors=("PM10",)))


def test_a_predictor_named_like_a_result_column_is_refused(station):
    with pytest.raises(InputError, match="'floor'"):
        fit(renamed(station, {"WS": "floor"}))


def test_intervals_cover_both_quiet_and_noisy_rows():
    rng = np.random.default_rng(0)
    predicted = rng.uniform(1, 10, 6000)
    observed = predicted * rng.lognormal(0, predicted / 12)
    lower, upper = Spread.of(observed[:2000], predicted[:2000], np.zeros(2000)).around(predicted[2000:])
    inside = (lower <= observed[2000:]) & (observed[2000:] <= upper)
    for half in (predicted[2000:] < 5, predicted[2000:] >= 5):
        assert inside[half].mean() == pytest.approx(0.9, abs=0.025)
