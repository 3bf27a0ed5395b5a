import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bapfate.data.samples import Column
from bapfate.data.simulated import samples_from, simulate_daily, simulate_monthly
from bapfate.model import ModelSettings
from bapfate.report import Provenance, write_report
from bapfate.report.blocks import Table, charts_in
from bapfate.report.sections.environments import environments_section
from bapfate.report.sections.model import skill_interval
from bapfate.report.sections.series import series_chart
from bapfate.report.style import MAX_POINTS
from bapfate.search import SearchSettings
from bapfate.stats.splits import SplitSettings
from bapfate.study import Study, StudySettings
from tests.report.pages import answers, days_of, non_detects, page_of, prose, section_of, study_of, words

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

UNFORMATTED = re.compile(r"\b(nan|inf)\b|[a-z,] None\b|>None<|\(None")
CAUSAL = re.compile(r"\b(caus(es|ed|ing)|leads? to|due to|results? in|responsible for|because of)\b")


def test_the_whole_report_is_small_and_every_figure_has_its_three_files(study, tmp_path):
    path = write_report(study, tmp_path, Provenance("bapfate seed=0", "seed: 0", {"xgboost": "3.2"}))
    html = path.read_text(encoding="utf-8")
    assert path.stat().st_size < 5e6
    names = re.findall(r'<figure id="figure-(\w+)"', html)
    assert {"annual_means", "monthly_cycle", "wind_polar", "time_series", "convergence"} <= set(names)
    files = {f"{name}.{suffix}" for name in names for suffix in ("png", "svg", "csv")}
    assert {file.name for file in (tmp_path / "figures").iterdir()} == files
    assert all("Simulated data" in svg.read_text(encoding="utf-8") for svg in tmp_path.glob("figures/*.svg"))
    assert set(re.findall(r"In full: (\w+)\.csv", html)) <= set(study.tables())
    assert "<pre>bapfate seed=0</pre>" in html


def test_the_manual_names_every_table(study):
    manual = (Path(__file__).parents[2] / "docs" / "results.md").read_text(encoding="utf-8")
    assert [stem for stem in study.tables() if f"`{stem}.csv`" not in manual] == []


def test_the_first_screen_gives_the_studys_own_figures(study):
    found, annual = answers(study), study.description.annual["mean"]
    assert f"from {annual.min():.2f} to {annual.max():.2f}" in found["How high is it?"]
    assert "above the EU target value of 1\xa0ng/m³ in both years" in found["How high is it?"]
    assert f"R² {study.validation.metrics['r2']:.2f}" in found["How well can it be predicted?"]
    assert f"{study.validation.metrics['skill']:.0%} below" in found["How well can it be predicted?"]
    assert sum(len(answer.split()) for answer in found.values()) < 260


def test_no_association_is_worded_as_a_cause(study):
    denials = re.compile(r"\b(not|never|no|whether)\b")
    sentences = re.split(r"(?<=\.)\s", prose(page_of(study)))
    assert [one for one in sentences if CAUSAL.search(one) and not denials.search(one)] == []


@pytest.mark.parametrize(("described", "modelled", "mined"), list(product((0, 1), (0, 1, 2), (0, 1))))
def test_any_subset_of_steps_speaks_only_of_what_ran(study, described, modelled, mined):
    absent = ["description"] * (not described) + ["rules"] * (not mined)
    absent += ["explanation", "validation", "model"][: (3, 1, 0)[modelled]]
    absent += ["agreement"] * (not mined or modelled < 2)
    page = page_of(replace(study, **dict.fromkeys(absent)))
    text = prose(page)
    assert ("Annual means" in text) == bool(described)
    assert ("XGBoost" in text) == bool(modelled)
    assert ("Apriori" in text) == bool(mined)
    assert not UNFORMATTED.search(text)
    assert [chart.name for one in page.sections for chart in charts_in(one.blocks)].count("time_series") == 1


def test_a_selection_score_is_never_called_held_out():
    study = study_of(simulate_daily(), "model", split=SplitSettings("paper", seed=3), seed=5)
    held_out, selection = study.validation.metrics["r2"], study.validation.selection["r2"]
    answer = answers(study)["How well can it be predicted?"]
    assert f"neither fitting nor tuning saw, the model scores R² {held_out:.2f}" in answer
    assert f"selection score of R² {selection:.2f}" in answer
    scores = next(block for block in page_of(study).sections[1].blocks if isinstance(block, Table)).frame
    assert scores.loc["r2", ["Model, held out", "Model, selection score"]].tolist() == [held_out, selection]
    methods = " ".join(words(page_of(study).sections[-1].blocks))
    for setting in ("SCA (population 3)", "6 candidates", "random 70% (seed 3)", "latest 20%", "seed 5"):
        assert setting in methods


def test_a_model_of_noise_is_not_said_to_beat_the_seasonal_mean():
    study = study_of(days_of(np.random.default_rng(0).lognormal(size=730)), "model")
    assert re.search("no better than|could be chance", answers(study)["How well can it be predicted?"])


def test_the_interval_of_the_skill_holds_the_skill(study):
    low, high = skill_interval(study, study.validation)
    assert 0 < low < study.validation.metrics["skill"] < high < 1


@pytest.mark.parametrize(
    ("samples", "phrase"),
    [
        (days_of(3.0).take(np.arange(100)), "No year is sampled fully and evenly enough"),
        (
            days_of(0.5).take(np.arange(400)),
            "not above the EU target value of 1\xa0ng/m³. A further 1 year is too",
        ),
        (days_of(0.5), "not above the EU target value of 1\xa0ng/m³ in any of 2 years"),
        (non_detects(days_of(0.6), True), "possibly above the EU target value of 1\xa0ng/m³ in both years"),
        (days_of(np.repeat([0.5, 2], 365)), "in 1 of 2 years"),
        (days_of(1.2), "Rounded to the standard's digits, no mean is above it."),
        (non_detects(days_of(0.6), True), "leave 2 years undecided. Non-detects hide how far the seasons"),
        (
            replace(days_of(3.0), columns={"bap": Column("bap", quantity="bap"), "temp": Column("temp")}),
            "no known unit",
        ),
    ],
)
def test_the_answer_on_levels_claims_no_more_than_the_data_show(samples, phrase):
    assert phrase in answers(study_of(samples, "describe"))["How high is it?"]


def test_rounding_is_not_said_to_clear_a_mean_that_it_leaves_undecided():
    # The mean is 1.8, and between 1.3 and 2.3: above 1, but not surely so once rounded.
    samples = non_detects(days_of(np.tile([1.0, 2.6], 365)), [True, False] * 365)
    answer = answers(study_of(samples, "describe"))["How high is it?"]
    assert ", above the EU target value" in answer
    assert "Rounded" not in answer


def test_a_seasons_mean_comes_with_its_count():
    text = prose(page_of(study_of(days_of(3.0).take(np.arange(92)), "describe")))
    assert "over 90 samples; the warm season averages 3.00\xa0ng/m³ over 2 samples" in text


@pytest.mark.parametrize(
    "caveat", ["No trend is given", "cannot be told from trend", "is easy to beat", "finding is tentative"]
)
def test_only_a_short_record_gets_the_caveats_of_one(study, spring, caveat):
    assert caveat in prose(page_of(spring))
    assert caveat not in prose(page_of(study))


def test_a_few_months_get_no_trend_a_year_and_no_flat_running_mean(study, spring):
    assert "% a year" in prose(page_of(study))
    assert "% a year" not in prose(page_of(spring))
    (chart,) = charts_in(section_of(spring, "Was it the weather?").blocks)
    assert chart.table["running_mean"].is_unique


def test_drivers_that_beat_the_decoys_only_as_a_group_are_counted(study):
    drivers = study.explanation.drivers
    groups = drivers.groups.assign(size=2, beats_decoy=drivers.groups.index == 0)
    drivers = replace(drivers, importance=drivers.importance.assign(beats_decoy=False), groups=groups)
    text = prose(page_of(replace(study, explanation=replace(study.explanation, drivers=drivers))))
    assert re.search(r"beaten by 0 of \d+ predictors alone, and 1 group of", text)
    assert "Drivers were named only if" in text


def test_rules_that_did_not_hold_neither_back_nor_contradict_shap(study):
    unconfirmed = replace(study, rules=replace(study.rules, leading=study.rules.leading.head(0)))
    assert "SHAP beside the rules" in [section.title for section in page_of(study).sections]
    assert "SHAP beside the rules" not in [section.title for section in page_of(unconfirmed).sections]


def test_a_factor_without_a_rank_is_named_and_pca_backs_no_unclear_direction(study):
    factors = study.rules.factors.assign(direction="unclear", pca_agrees=True)
    factors.loc[0, "sensitivity_rank"] = pd.NA
    section = section_of(replace(study, rules=replace(study.rules, factors=factors)), "Factors and PCA")
    assert f"The ranking lacks {factors.loc[0, 'predictor']}" in section.blocks[0].text
    assert "yes" not in set(section.blocks[2].blocks[0].frame["PCA agrees"])


def test_a_target_with_one_level_gets_no_empty_figure_of_factors():
    study = study_of(days_of(np.where(np.arange(730) % 100, 0.8, 2)), "rules")
    names = [chart.name for chart in charts_in(section_of(study, "Factors and PCA").blocks)]
    assert "rules_factors" not in names


def test_the_calendar_of_a_few_hourly_samples_shows_whole_days(study):
    hours = samples_from(study.samples.values, study.samples.target, step="h")
    found = study.explanation.environments
    found = replace(found, assignments=found.assignments.assign(**hours.keys()))
    explanation = replace(study.explanation, samples=hours, environments=found)
    table = next(charts_in(environments_section(explanation).blocks)).table
    assert (table["end"] - table["start"]).tolist() == [pd.Timedelta(days=1)] * 31


@pytest.mark.parametrize("pairwise", [False, True])
def test_the_methods_name_only_options_that_were_changed(study, pairwise):
    model = ModelSettings(SearchSettings("hsa_sca", options={"pairwise": pairwise}))
    text = prose(page_of(replace(study, settings=replace(study.settings, model=model))))
    assert ("pairwise" in text) == pairwise


def test_a_long_record_is_averaged_for_drawing_and_says_so():
    hours = 12 * 35_064
    samples = samples_from(pd.DataFrame({"bap": np.arange(hours) // (12 * 24)}), stations=12, step="h")
    chart = series_chart(Study(samples, StudySettings()))
    assert len(chart.table) <= MAX_POINTS
    assert chart.table["observed"].tolist() == list(range(1461))
    assert "Daily means over the stations" in chart.caption


def test_stations_get_their_own_figures_and_scores(tmp_path):
    samples = simulate_monthly()
    places = {station: (35 + place / 10, 135.7) for place, station in enumerate(samples.stations)}
    samples = replace(samples, coordinates=places, credit=("Thanks to the network.",))
    study = study_of(samples, "describe", "model", algorithm="untuned", split=SplitSettings("station"))
    html = write_report(study, tmp_path).read_text(encoding="utf-8")
    for text in ("figure-station_map", "figure-seasons_particles", "scores by station", "nothing was tuned"):
        assert text in html
    assert "Thanks to the network." in html


def test_forty_rows_with_an_empty_and_a_constant_column_and_a_direction_without_speed(tmp_path):
    rng = np.random.default_rng(0)
    values = {"bap": rng.poisson(2, 40), "WD": rng.choice([0, 90], 40), "empty": np.nan, "constant": 1.0}
    study = study_of(samples_from(pd.DataFrame(values)), "describe", "model")
    html = write_report(study, tmp_path).read_text(encoding="utf-8")
    assert "season cannot be told from trend" in html
    assert not UNFORMATTED.search(re.sub(r'src="[^"]*"', "", html))
