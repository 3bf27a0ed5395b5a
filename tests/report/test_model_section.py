from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bapfate.data.simulated import samples_from, simulate_daily, simulate_monthly
from bapfate.model import ModelSettings
from bapfate.report.blocks import Table, charts_in, unfolded
from bapfate.report.sections.model import QUESTION, sections
from bapfate.report.sections.series import series_chart
from bapfate.report.style import MAX_POINTS
from bapfate.search import SearchSettings
from bapfate.stats.splits import SplitSettings
from bapfate.study import Study, StudySettings
from tests.report.pages import days_of, study_of, words


def test_the_finding_and_the_ablation_give_the_studys_own_figures(study):
    (section,), validation = sections(study), study.validation
    (finding,) = section.findings
    assert finding.question == QUESTION
    assert f"R² {validation.metrics['r2']:.2f}): {validation.metrics['skill']:.0%} less" in finding.answer
    assert len(finding.answer.split()) <= 45
    ablation = next(block for block in section.blocks if isinstance(block, Table)).frame
    assert ablation.iloc[:, 1].to_numpy() ** 2 == pytest.approx(list(validation.ablation.values()))
    assert [chart.name for chart in charts_in(section.appendix)] == ["convergence"]


@pytest.mark.parametrize("helps", [False, True])
def test_the_trees_are_credited_only_on_the_validations_verdict(study, helps):
    (section,) = sections(replace(study, validation=replace(study.validation, boosters_help=helps)))
    assert ("trees add nothing clear" in section.blocks[0].text) != helps


def test_under_the_papers_split_tuning_leads_and_a_selection_score_is_never_called_held_out():
    study = study_of(simulate_daily(), "model", split=SplitSettings("paper", seed=3))
    (section,) = sections(study)
    held_out, selection = study.validation.metrics["r2"], study.validation.selection["r2"]
    unseen, chosen = section.findings[0].answer.split(" The paper's ")
    assert "neither fitting nor tuning saw" in unseen
    assert f"R² {held_out:.2f}" in unseen
    assert chosen == f"selection score, which flatters, is R² {selection:.2f}."
    tables = (block.frame for block in unfolded(section.blocks) if isinstance(block, Table))
    scores = next(frame for frame in tables if "Score" in frame)
    assert scores.loc["r2", ["Model, held out", "Model, selection score"]].tolist() == [held_out, selection]
    assert "convergence" in [chart.name for chart in charts_in(section.blocks)]
    for setting in ("SCA (population 3)", "6 candidates", "random 70% (seed 3)", "latest 20%"):
        assert setting in " ".join(section.methods)


def test_a_model_of_noise_is_not_said_to_beat_the_season():
    (section,) = sections(study_of(days_of(np.random.default_rng(0).lognormal(size=730)), "model"))
    assert section.findings[0].brief.endswith(("no better than the season alone.", "could be chance."))
    assert "does not clearly beat" in section.blocks[0].text


@pytest.mark.parametrize("pairwise", [False, True])
def test_the_methods_name_only_options_that_were_changed(study, pairwise):
    model = ModelSettings(SearchSettings("hsa_sca", options={"pairwise": pairwise}))
    (section,) = sections(replace(study, settings=replace(study.settings, model=model)))
    assert ("pairwise" in " ".join(section.methods)) == pairwise


def test_stations_get_their_own_scores():
    (section,) = sections(
        study_of(simulate_monthly(), "model", algorithm="untuned", split=SplitSettings("station"))
    )
    assert "Held-out scores by station." in words(section.blocks)
    assert "nothing was tuned" in " ".join(words(section.appendix))


def test_a_long_record_is_averaged_for_drawing_and_says_so():
    hours = 12 * 35_064
    samples = samples_from(pd.DataFrame({"bap": np.arange(hours) // (12 * 24)}), stations=12, step="h")
    chart = series_chart(Study(samples, StudySettings()))
    assert len(chart.table) <= MAX_POINTS
    assert chart.table["observed"].tolist() == list(range(1461))
    assert "Daily means over the stations" in chart.caption
