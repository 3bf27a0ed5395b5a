from dataclasses import replace

import numpy as np
import pytest

from bapfate.data.simulated import simulate_monthly
from bapfate.errors import InputError, PartFailed
from bapfate.model import ModelSettings
from bapfate.rules import RuleSettings
from bapfate.search import SearchSettings
from bapfate.stats.splits import SplitSettings
from bapfate.study import StudySettings, run_study

QUICK = StudySettings(model=ModelSettings(SearchSettings(population=3, budget=6)), workers=1)


def test_a_study_gives_the_tables_and_the_summary_that_users_rely_on():
    study = run_study(simulate_monthly(), QUICK)
    tables, summary = study.tables(), study.summary()
    for name in ("samples", "predictions", "shap", "environments"):
        assert list(tables[name].columns[:3]) == ["station", "start", "end"]
    assert {"trials", "importance", "levels", "rules", "agreement"} <= set(tables)
    assert all(table.columns.is_unique for table in tables.values())
    explained = tables["shap"].loc[:, "base":"floor"].sum(axis=1)
    assert np.allclose(explained, tables["predictions"]["predicted"], atol=1e-5)
    assert list(tables["trials"]["fold"].unique()) == ["1", "2", "3", "4", "final"]
    assert (summary["format"], summary["samples"], summary["evaluations"]) == (1, 252, 30)
    assert {"mse", "rmse", "mae", "r2", "r", "ia"} <= set(summary["metrics"])
    assert set(summary["seconds"]) == {"describe", "model", "tuning", "explain", "rules", "assess", "network"}
    assert summary["environments"]["verdict"] in ("distinct", "gradual", "none")


def test_rules_run_without_a_model():
    study = run_study(simulate_monthly(), replace(QUICK, steps=("rules",)))
    assert study.model is None
    assert "predictions" not in study.tables()
    assert len(study.tables()["rules"]) > 0


def test_cuts_from_shap_need_no_other_step():
    study = run_study(simulate_monthly(), replace(QUICK, steps=("rules",), rules=RuleSettings(cuts="shap")))
    assert study.model is None
    assert "shap" in set(study.tables()["levels"]["method"])


def test_the_papers_protocol_searches_once_and_keeps_its_scores_apart():
    settings = replace(QUICK, steps=("model",), split=SplitSettings("paper"))
    summary = run_study(simulate_monthly(), settings).summary()
    assert summary["evaluations"] == 6
    assert summary["selection"]["mse"] != summary["metrics"]["mse"]


def test_a_step_brings_in_those_that_it_builds_on():
    assert StudySettings(steps=("explain",)).runs("model")
    assert not StudySettings(steps=("explain",)).runs("rules")
    with pytest.raises(InputError, match="Did you mean 'rules'"):
        StudySettings(steps=("rule",))


def test_a_step_that_cannot_run_costs_the_others_nothing():
    alone = replace(simulate_monthly(), predictors=())
    study = run_study(alone, QUICK)
    assert set(study.not_run) == {"rules", "model", "explain"}
    assert "no column is left" in study.summary()["not_run"]["model"]
    assert len(study.tables()["annual_means"]) == 21
    assert not study.crashed
    with pytest.raises(InputError, match="no column is left"):
        run_study(alone, replace(QUICK, steps=("explain",)))


def test_a_fault_in_one_step_is_told_and_the_others_go_on(monkeypatch):
    monkeypatch.setattr("bapfate.study.describe", lambda *_, **__: 1 / 0)
    with pytest.warns(PartFailed, match="ZeroDivisionError"):
        study = run_study(simulate_monthly(), replace(QUICK, steps=("describe", "rules")))
    assert study.crashed
    assert study.rules is not None


def test_a_setting_that_names_no_column_is_refused_before_any_work(monkeypatch):
    monkeypatch.setattr("bapfate.study.describe", None)
    with pytest.raises(InputError, match="tmep"):
        run_study(simulate_monthly(), replace(QUICK, rules=RuleSettings(fixed_cuts={"tmep": [1]})))
