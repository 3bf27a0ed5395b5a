import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bapfate.data.simulated import samples_from, simulate_monthly
from bapfate.errors import PartFailed
from bapfate.report import Provenance, write_report
from bapfate.report.blocks import charts_in
from bapfate.report.figures import draw_chart
from bapfate.report.names import names_of
from bapfate.report.sections.factors import factors_section
from bapfate.report_settings import ReportSettings
from bapfate.stats.splits import SplitSettings
from tests.report.pages import answers, days_of, page_of, prose, study_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

UNFORMATTED = re.compile(r"\b(nan|inf)\b|[a-z,] None\b|>None<|\(None")
CAUSAL = re.compile(r"\b(caus(es|ed|ing)|leads? to|due to|results? in|responsible for|because of)\b")


def test_the_whole_report_is_small_and_every_figure_has_its_files(study, tmp_path):
    path = write_report(study, tmp_path, Provenance("bapfate seed=0", "seed: 0", {"xgboost": "3.2"}))
    html = path.read_text(encoding="utf-8")
    assert path.stat().st_size < 5e6
    names = re.findall(r'<figure id="figure-(\w+)"', html)
    assert {"annual_means", "monthly_cycle", "wind_polar", "time_series", "convergence"} <= set(names)
    files = {f"{name}.{suffix}" for name in names for suffix in ("png", "svg", "pdf", "csv")}
    assert {file.name for file in (tmp_path / "figures").iterdir()} == files
    assert all("Simulated data" in svg.read_text(encoding="utf-8") for svg in tmp_path.glob("figures/*.svg"))
    named = re.findall(
        r"\w+\.(?:csv|geojson)\b", re.sub(r"<a .*?</a>|<pre>.*?</pre>", "", html, flags=re.DOTALL)
    )
    assert named == []  # each is a link
    assert "<pre>bapfate seed=0</pre>" in html


def test_the_manual_names_every_table(study):
    manual = (Path(__file__).parents[2] / "docs" / "results.md").read_text(encoding="utf-8")
    assert [stem for stem in study.tables() if f"`{stem}.csv`" not in manual] == []


def test_the_first_screen_answers_a_chemists_questions_in_few_words(study):
    found = answers(study)
    assert list(found) == [
        "How high is it?",
        "Is it changing?",
        "What will it take?",
        "What weather drives it?",
        "What goes with it?",
        "When is it worst?",
        "How far can this be trusted?",
    ]
    assert sum(len(answer.split()) for answer in found.values()) < 260
    assert all(re.search(r"\d", answer) for answer in found.values())


@pytest.mark.parametrize("columns", [1, 2])
def test_no_label_of_a_figure_is_cut(study, columns):
    for chart in page_of(study).charts:
        figure = draw_chart(chart, ReportSettings(columns=columns, dpi=72), simulated=True)
        assert figure.bbox_inches.padded(0.02).contains(*figure.get_tightbbox().min), chart.name
        assert figure.bbox_inches.padded(0.02).contains(*figure.get_tightbbox().max), chart.name


def test_a_section_that_fails_costs_the_page_nothing_else(study, monkeypatch):
    monkeypatch.setattr("bapfate.report.sections.rules.factors_section", lambda *_: 1 / 0)
    with pytest.warns(PartFailed, match="rules"):
        assert "How high is it?" in answers(replace(study))


def test_the_first_screen_names_the_steps_that_could_not_run():
    study = study_of(replace(days_of(np.arange(730) % 7 + 1.0), predictors=()))
    assert "no column is left" in answers(study)["What is missing?"]


def test_no_association_is_worded_as_a_cause(study):
    denials = re.compile(r"\b(not|never|no|whether)\b")
    sentences = re.split(r"(?<=\.)\s", prose(page_of(study)))
    assert [one for one in sentences if CAUSAL.search(one) and not denials.search(one)] == []


@pytest.mark.parametrize(("described", "modelled", "mined"), list(product((0, 1), (0, 1, 2), (0, 1))))
def test_any_subset_of_steps_speaks_only_of_what_ran(study, described, modelled, mined):
    absent = ["description", "outlook", "normalisation"] * (not described) + ["rules"] * (not mined)
    absent += ["explanation", "validation", "model"][: (3, 1, 0)[modelled]]
    absent += ["agreement"] * (not mined or modelled < 2)
    page = page_of(replace(study, **dict.fromkeys(absent)))
    text = prose(page)
    assert ("Annual means" in text) == bool(described)
    assert ("XGBoost" in text) == bool(modelled)
    assert ("Apriori" in text) == bool(mined)
    assert not UNFORMATTED.search(text)
    assert [chart.name for one in page.sections for chart in charts_in(one.blocks)].count("time_series") == 1


@pytest.mark.parametrize(
    "caveat",
    ["No trend is given", "cannot be told from the seasons", "an easy rival", "finding is tentative"],
)
def test_only_a_short_record_gets_the_caveats_of_one(study, spring, caveat):
    assert caveat in prose(page_of(spring))
    assert caveat not in prose(page_of(study))


def test_a_factor_without_a_rank_is_named_and_pca_backs_no_unclear_direction(study):
    factors = study.rules.factors.assign(direction="unclear", pca_agrees=True)
    factors.loc[0, "sensitivity_rank"] = pd.NA
    section = factors_section(replace(study.rules, factors=factors), names_of(study))
    assert f"The ranking lacks {names_of(study)(factors.loc[0, 'predictor'])}" in section.appendix[0].text
    assert "yes" not in set(section.appendix[2].frame["PCA agrees"])


def test_a_target_with_one_level_gets_no_empty_figure_of_factors():
    study = study_of(days_of(np.where(np.arange(730) % 100, 0.8, 2)), "rules")
    names = [chart.name for chart in page_of(study).charts]
    assert "rules_factors" not in names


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
