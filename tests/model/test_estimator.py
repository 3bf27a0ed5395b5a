import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from bapfate.errors import InputError
from bapfate.model import Regressor, fit, studies_of
from bapfate.model.searches import labelled_trials

QUICK = {"population": 4, "budget": 8, "workers": 1}


@pytest.fixture(scope="module")
def table(station):
    return station.values.set_axis(pd.DatetimeIndex(station.start))


@pytest.fixture(scope="module")
def regressor(station, table):
    return Regressor(**QUICK).fit(table[["PM10", "TMPS", "WS"]], station.observed)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_checks():
    check_estimator(Regressor(population=2, budget=1, workers=1))


def test_it_works_in_a_pipeline_under_cross_validation(station):
    pipeline = make_pipeline(SimpleImputer(), Regressor(population=2, budget=2, workers=1))
    assert (
        cross_val_score(pipeline, station.values[list(station.predictors)], station.observed, cv=2).min()
        > 0.7
    )


def test_it_is_the_model_that_a_study_fits(station, quick):
    assert np.array_equal(
        Regressor(**QUICK).fit(station).predict(station), fit(station, quick).predict(station)
    )


def test_dates_come_from_the_index_or_a_column_and_rows_keep_their_order(table, regressor):
    X = table[["PM10", "TMPS", "WS"]]
    terms = {term.name: term for term in regressor.model_.terms}
    assert "day of year" in terms
    assert terms["WS"].history
    order = np.random.default_rng(0).permutation(len(X))
    shuffled = X.iloc[order].reset_index(names="date")
    assert np.array_equal(regressor.predict(shuffled), regressor.predict(X)[order])
    values = regressor.shap_values(shuffled)
    assert values.base_values + values.values.sum(axis=1) == pytest.approx(
        regressor.predict(shuffled), abs=1e-4
    )
    assert np.array_equal(values[:, "PM10"].data, shuffled["PM10"])
    with pytest.raises(InputError, match="fitted with dates"):
        regressor.predict(X.reset_index(drop=True))


def test_bad_input_is_named(table):
    with pytest.raises(InputError, match="Did you mean 'hsa_sca'"):
        Regressor("hsa-sca").fit(table[["PM10"]], table["NO2"])
    with pytest.raises(InputError, match=r"bapfate\.Regressor"):
        fit(table)


def test_its_search_is_a_study_with_pruned_trials_that_comes_back_from_a_folder(regressor, tmp_path):
    live = regressor.study_
    pruned = live.get_trials(states=[optuna.trial.TrialState.PRUNED])
    assert 0 < len(pruned) < len(live.trials) == 8
    assert all(len(trial.intermediate_values) for trial in pruned)
    assert live.best_params == regressor.model_.hyperparameters

    labelled_trials({"final": regressor.model_.trials}).to_csv(tmp_path / "trials.csv", index=False)
    stored = studies_of(tmp_path)["final"]
    for ours, theirs in zip(stored.trials, live.trials, strict=True):
        assert (ours.state, ours.params, ours.distributions) == (
            theirs.state,
            theirs.params,
            theirs.distributions,
        )
    assert stored.best_value == live.best_value


@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
@pytest.mark.parametrize("which", ["model", "paper_model"])
def test_optunas_plots_draw_a_stored_search(request, which):
    from matplotlib import pyplot
    from optuna.visualization.matplotlib import plot_optimization_history

    pyplot.switch_backend("agg")
    trials = labelled_trials({"1": request.getfixturevalue(which).trials})
    drawn = plot_optimization_history(studies_of(trials)["1"]).collections[0].get_offsets()[:, 1]
    assert drawn.tolist() == trials["score"][np.isfinite(trials["score"])].tolist()
    pyplot.close()
