"""The sections on levels, trend and outlook."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bapfate.data.samples import Column
from bapfate.data.simulated import samples_from
from bapfate.explain import ExplainSettings
from bapfate.report.blocks import Details, Table, charts_in
from bapfate.report.figures import draw_chart
from bapfate.report.sections import description, outlook, trend
from bapfate.report_settings import ReportSettings
from experiments.changes import multiplied
from experiments.outlook import heated_town
from tests.report.pages import answers, days_of, non_detects, page_of, prose, study_of, words

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

TARGET = "EU target value of 1\xa0ng/m³"


def halved(samples, flags):
    limits = pd.DataFrame({"bap": 2 * samples.observed}).where(non_detects(samples, flags).censored)
    return replace(non_detects(samples, flags), limits=limits)


@pytest.fixture(scope="module")
def town():
    return heated_town(0)[0]


@pytest.mark.parametrize(
    ("samples", "phrase"),
    [
        (days_of(3.0).take(np.arange(100)), "No year is sampled fully and evenly enough"),
        (days_of(0.5).take(np.arange(400)), f"0.500\xa0ng/m³ in 2018, not above the {TARGET}."),
        (days_of(1.0001), f"1.00\xa0ng/m³ in 2019, not above the {TARGET}."),
        (days_of(np.repeat([0.5, 2], 365)), f"in 2019, above the {TARGET}. It was above in 1 of 2 years"),
        (days_of(1.2), f"above the {TARGET} (but not once rounded)."),
        (halved(days_of(0.6), True), f"(95% interval 0 to 1.20), too close to call against the {TARGET}"),
        (halved(days_of(0.6), True), "open in 2 of 2 years. Too many results are below"),
        (days_of(3.0).take(np.arange(0, 365, 20)), "The few samples point to 3.00\xa0ng/m³ in 2018"),
        # Above 1, and not surely cleared by rounding.
        (halved(days_of(np.tile([1.0, 2.6], 365)), [True, False] * 365), f"2.30), above the {TARGET}."),
    ],
)
def test_the_answer_on_levels_claims_no_more_than_the_data_show(samples, phrase):
    assert phrase in answers(study_of(samples, "describe"))["How high is it?"]


@pytest.mark.parametrize(
    ("column", "limit"),
    [
        (Column("bap", quantity="bap"), "no known unit"),
        (Column("BaP in PM2.5", "ng/m³", quantity="bap"), "are for the content of PM₁₀"),
    ],
)
def test_what_stands_between_the_target_and_its_standards_is_on_the_first_screen(column, limit):
    samples = days_of(3.0)
    (section,) = description.sections(
        study_of(replace(samples, columns={**samples.columns, "bap": column}), "describe")
    )
    assert limit in section.limits[0]


def test_a_seasons_mean_comes_with_its_count():
    text = prose(page_of(study_of(days_of(3.0).take(np.arange(92)), "describe")))
    assert "over 90 samples; the warm season averages 3.00\xa0ng/m³ over 2 samples" in text


def test_a_short_record_gets_no_trend_a_year(town):
    assert "% a year" in prose(page_of(study_of(town, "assess")))
    assert "% a year" not in prose(page_of(study_of(town.take(np.arange(132)), "assess")))


def test_the_first_screen_gives_the_change_and_the_cut(town):
    banned = multiplied(town, np.where(town.start >= np.datetime64("2021-01-01"), 0.5, 1))
    study = study_of(banned, "assess", explain=ExplainSettings(change_date="2021-01-01"))
    found = answers(study)
    assert f"falling by {-study.normalisation.trend.normalised:.0f}% a year" in found["Is it changing?"]
    assert (
        f"fell by {-study.normalisation.step.normalised:.0f}% from 1 Jan 2021"
        in found["Did the measure work?"]
    )
    assert f"must fall by {study.outlook.stations.loc[0, 'cut_needed']:.0%} (" in found["What will it take?"]


@pytest.mark.parametrize("stations", [1, 21])
def test_the_sections_stay_short_and_draw_with_few_or_many_stations(stations):
    rng, count = np.random.default_rng(0), 36 * (stations + 1)
    temp = np.repeat(-10 * np.cos(np.arange(36) * np.pi / 6), stations + 1) + rng.normal(size=count)
    values = pd.DataFrame({"bap": np.exp(-0.15 * temp) * rng.lognormal(0, 0.3, count), "temp": temp})
    samples = samples_from(values, stations=stations + 1, step="MS")
    keys = ExplainSettings(change_date="2019-07-01", controls=["Simulated 01"])
    study = study_of(samples, "describe", "assess", explain=keys)
    for topic, most in ((description, 260), (trend, 220), (outlook, 200)):
        (section,) = topic.sections(study)
        shown = [block for block in section.blocks if not isinstance(block, Details)]
        cells = (block.frame.to_string(index=False) for block in shown if isinstance(block, Table))
        assert len(" ".join([*words(shown), *cells]).split()) <= most
        assert all(len(finding.answer.split()) <= 45 for finding in section.findings)
        for chart in charts_in(shown):
            assert draw_chart(chart, ReportSettings(), simulated=True).legends
