import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bapfate.data.simulated import DAILY_DRIVERS, samples_from, simulate_daily, simulate_monthly
from bapfate.errors import InputError
from bapfate.explain import ExplainSettings, agreement, explain
from bapfate.model import ModelSettings
from bapfate.report.blocks import charts_in
from bapfate.report.figures import save_chart
from bapfate.report.sections import drivers, environments
from bapfate.rules import find_rules
from bapfate.search import SearchSettings
from bapfate.stats.splits import SplitSettings
from bapfate.study import Study, StudySettings


@pytest.fixture(scope="module")
def station(explained):
    return explained(simulate_daily(), normalise=True, interaction_rows=20, drivers=2)


def test_shap_sums_to_each_held_out_prediction(station):
    validation, found = station
    shap = found.tables()["shap"]
    assert list(shap.columns[:4]) == ["station", "start", "end", "base"]
    assert shap.loc[:, "base":"floor"].sum(axis=1).to_numpy() == pytest.approx(shap["predicted"].to_numpy())
    assert shap["predicted"].to_numpy() == pytest.approx(
        validation.predictions["predicted"].to_numpy(), rel=1e-4
    )


def test_importance_is_the_papers_table_7_of_shap(station):
    tables = station[1].tables()
    importance = tables["importance"].set_index("predictor")
    sizes = tables["shap"][importance.index].abs()
    shares = 100 * sizes.div(sizes.sum(axis=1), axis=0)
    assert importance["mean_abs_shap"].to_numpy() == pytest.approx(sizes.mean().to_numpy())
    assert importance["relative_pct"].to_numpy() == pytest.approx(shares.mean().to_numpy())
    assert importance["mean_abs_shap"].is_monotonic_decreasing
    assert not {"floor", "long-term trend"} & set(importance.index)


def test_the_simulated_stations_drivers_lead_their_groups_and_idle_ones_lose_to_decoys(station):
    drivers = station[1].drivers
    assert set(map(drivers.group_of, DAILY_DRIVERS)) == set(drivers.groups["name"].head(4))
    assert not {"Ni", "PRSS"} & set(drivers.leading)
    assert drivers.importance.iloc[0][["predictor", "settled", "direction"]].tolist() == [
        "TMPS",
        True,
        "lowers",
    ]


def test_types_are_described_by_their_own_samples(station):
    found = station[1]
    samples, environments = found.samples, found.environments
    for row in environments.types.itertuples():
        inside = np.all(
            [condition.holds(samples) for condition in environments.rules[row.environment]], axis=0
        )
        assert np.array_equal(inside, environments.assignments["environment"] == row.environment)
        assert row.mean == pytest.approx(samples.observed[inside].mean())
        assert row.time_share == pytest.approx(inside.mean())
        assert row.exposure_share == pytest.approx(samples.observed[inside].sum() / samples.observed.sum())
    assert environments.types["cold_share"].iloc[-1] > 0.9


def test_a_drivers_ranges_share_out_its_samples(station):
    found = station[1]
    ranges = found.tables()["driver_ranges"].query("driver == 'TMPS'")
    assert ranges["samples"].sum() == len(found.samples)
    assert ranges["value_mean"].is_monotonic_decreasing
    assert (ranges["shap_max"].to_numpy()[:-1] <= ranges["shap_min"].to_numpy()[1:]).all()


def test_agreement_points_out_opposite_directions(station):
    found = station[1]
    rules = find_rules(found.samples)
    views = ["shap_direction", "rule_direction", "pca_direction", "disagreement"]
    table = agreement(found, rules).set_index("predictor")
    assert table.loc["PM10", views].tolist() == ["raises", "raises", "raises", ""]
    contrary = agreement(found, replace(rules, factors=rules.factors.assign(direction="lowers")))
    assert (
        "SHAP: goes with more, rules: goes with less"
        in contrary.set_index("predictor").at["PM10", "disagreement"]
    )


def test_workers_change_nothing(station):
    validation, found = station
    again = explain(found.samples, validation, None, found.settings, seed=0, workers=3)
    for name, table in found.tables().items():
        pd.testing.assert_frame_equal(table, again.tables()[name], check_exact=True)


def awkward(name):
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    values = pd.DataFrame({"x": x, "bap": np.exp(x + 0.2 * rng.normal(size=200))})
    match name:
        case "40 rows":
            return samples_from(values.head(40))
        case "empty and constant":
            return samples_from(values.assign(empty=np.nan, constant=1.0, rare=np.where(x > 2, x, np.nan)))
        case "mostly missing":
            return samples_from(values.assign(x=np.where(rng.random(200) < 0.5, x, np.nan)))
        case "mostly zero":
            return samples_from(values.assign(bap=np.maximum(x - 1, 0)), step="h")
    return simulate_monthly()


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("40 rows", {}),
        ("empty and constant", {"split": SplitSettings("paper")}),
        ("mostly missing", {"split": SplitSettings("chronological")}),
        ("mostly zero", {"model": ModelSettings(SearchSettings("untuned"), calendar=False)}),
        ("stations", {"split": SplitSettings("station")}),
    ],
)
def test_awkward_tables_are_explained_and_drawn(explained, tmp_path, name, keys):
    samples = awkward(name)
    validation, found = explained(samples, normalise=True, interaction_rows=20, drivers=1, **keys)
    tables = found.tables()
    assert len(tables["shap"]) == len(validation.rows)
    assert len(tables["environments"]) == len(samples)
    assert tables["importance"]["relative_pct"].sum() == pytest.approx(100)
    json.dumps(found.summary(), allow_nan=False)
    study = Study(samples, StudySettings(explain=found.settings), explanation=found)
    sections = [*drivers.sections(study), *environments.sections(study)]
    for chart in charts_in([block for section in sections for block in section.blocks]):
        assert save_chart(chart, tmp_path, simulated=True).webp


def test_a_column_that_is_not_recognised_as_weather_can_be_named(explained):
    samples = awkward("mostly zero")
    samples = replace(samples, columns={**samples.columns, "x": replace(samples.columns["x"], kind="other")})
    assert explained(samples)[1].weather is None
    assert explained(samples, weather=["X"])[1].weather_drivers == ("x",)


def test_shaps_own_explainer_can_give_the_values(explained):
    validation, found = explained(awkward("40 rows"), shap="permutation")
    fold = validation.folds[0]
    theirs = fold.model.contributions(found.samples.take(fold.test), permutation=True)
    assert found.attribution.contributions["x"][fold.test].tolist() == theirs["x"].tolist()


@pytest.mark.parametrize(
    "keys",
    [{"refits": 1}, {"bands": 1}, {"group_correlation": 0}, {"change_date": "May"}, {"weather": "temp"}],
)
def test_bad_settings_are_refused_by_name(keys):
    with pytest.raises(InputError, match=f"explain.{next(iter(keys))}"):
        ExplainSettings(**keys)


@pytest.mark.parametrize("keys", [{"change_date": "1990-01-01"}, {"weather": ["sunspots"]}])
def test_settings_that_do_not_fit_the_data_are_refused(station, keys):
    validation, found = station
    with pytest.raises(InputError, match=f"explain.{next(iter(keys))}"):
        explain(found.samples, validation, None, ExplainSettings(**keys))
