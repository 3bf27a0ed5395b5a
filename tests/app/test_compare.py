import json
import shutil

import pandas as pd
import pytest

from bapfate.app.mlflow import compare
from bapfate.app.mlflow.store import open_store

SMALL = ["steps=[model]", "data.path=station.csv", "search.population=2", "search.budget=4", "workers=1"]


def read(folder, name):
    return pd.read_csv(folder / "comparison" / name)


def test_a_sweep_on_the_papers_protocol_is_compared_and_logged(bapfate, project):
    sweep = ["experiment=lazarevac", *SMALL, "algo=untuned,random,hsa_sca", "-m", "seed=range(3)"]
    assert bapfate(*sweep).status == 0
    ending = bapfate("compare", "--experiment", "lazarevac", "--to", "comparison")
    assert ending.status == 0
    assert "HSA-SCA is not told apart from" in ending.out
    assert "speaks for that split" in ending.out

    summaries = [
        json.loads(path.read_text("utf-8")) for path in project.glob("outputs/**/*-random-*/summary.json")
    ]
    assert len(summaries) == 3
    for stage, key in (("selection", "selection"), ("held_out", "metrics")):
        table = read(project, f"tables/table1_{stage}_mse.csv").set_index("Algorithm")
        assert table.index.tolist() == ["HSA-SCA", "Random search", "Untuned"]
        assert table.loc["Random search", "Best"] == pytest.approx(
            min(each[key]["mse"] for each in summaries)
        )

    drawn = read(project, "figures/predictions.csv").query("algorithm == 'HSA-SCA'")
    errors = ((drawn["predicted"] - drawn["observed"]) ** 2).groupby(drawn["role"]).mean()
    best = read(project, "tables/table2_best_run.csv").iloc[0]
    assert [errors["selection"], errors["held out"]] == pytest.approx(
        [best["MSE"], best["Held-out MSE"]], rel=1e-5
    )

    with open_store() as store:
        experiment = store.client.get_experiment_by_name("lazarevac").experiment_id
        (logged,) = store.client.search_runs([experiment], "attributes.run_name = 'comparison'")
        assert "comparison.html" in [each.path for each in store.client.list_artifacts(logged.info.run_id)]
        assert len(list(store.studies("lazarevac"))) == 9


def test_the_default_split_and_runs_that_cannot_be_compared(bapfate, project):
    assert bapfate(*SMALL, "split.folds=2", "-m", "seed=range(3)").status == 0
    assert bapfate(*SMALL, "split=chronological").status == 0
    assert bapfate("steps=[describe]", "data.path=station.csv").status == 0
    with open_store() as store:
        shutil.rmtree(store.folder(next(run for run in store.studies() if run.data.params["seed"] == "1")))
    ending = bapfate("compare", "--to", "comparison")
    assert "HSA-SCA has a mean tuning MSE" in ending.out
    assert "Not compared: 1 run" in ending.out
    assert read(project, "runs.csv")[["group", "seed"]].to_numpy().tolist() == [[1, 0], [1, 2], [2, 0]]


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "no finished run"), (["--experiment", "lazarevak"], "no experiment")]
)
def test_nothing_to_compare_is_refused(bapfate, project, arguments, message):
    ending = bapfate("compare", *arguments, "--to", "comparison")
    assert (ending.status, message in ending.err) == (2, True)
    assert not (project / "comparison").exists()


def test_a_comparison_does_not_replace_a_run(bapfate, project):
    assert bapfate(*SMALL, "split=paper", "out=results").status == 0
    ending = bapfate("compare", "--to", "results")
    assert (ending.status, "holds a run" in ending.err) == (2, True)
    assert (project / "results" / "predictions.csv").is_file()


@pytest.mark.parametrize(
    ("options", "label"),
    [("{}", "SCA"), ('{"greedy": true}', "SCA"), ('{"greedy": false}', "SCA (greedy=false)")],
)
def test_an_algorithm_with_other_options_is_not_pooled(options, label):
    assert compare._label({"algo.name": "sca", "algo.options": options}) == label
