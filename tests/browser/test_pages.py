"""The report and the comparison page in a real browser."""

from dataclasses import replace

import pandas as pd
import pytest

from bapfate.data.simulated import simulate_daily
from bapfate.report import Provenance, write_report
from bapfate.report.blocks import Details, Paragraph, Section, Table
from bapfate.report.comparison import FILE, write_comparison
from bapfate.report.page import Page, write_page
from bapfate.stats.comparison_runs import group_runs
from tests.report.pages import study_of
from tests.report.test_comparison_page import STATION, sweep

# The simulated drivers take these names, so that they reach every sentence, rule and figure.
NAMES = {
    "TMPS": "<script>alert(1)</script>",
    "PM10": "=cmd|' /C calc'!A0",
    "As": '$x_$ "><img src=x>',
    "NOx": "Łódź Ћуприја 気温",
}


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory):
    samples = simulate_daily()
    samples = replace(
        samples,
        values=samples.values[[samples.target, *NAMES]].rename(columns=NAMES),
        censored=samples.censored[["As"]].rename(columns=NAMES),
        columns={
            NAMES.get(name, name): replace(samples.columns[name], name=NAMES.get(name, name))
            for name in (samples.target, *NAMES)
        },
        predictors=tuple(NAMES.values()),
    )
    return write_report(study_of(samples), tmp_path_factory.mktemp("report"), Provenance("bapfate <b>"))


@pytest.fixture(scope="module")
def comparison(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    write_comparison(group_runs(sweep(algorithms=["HSA-SCA", "SCA", "PSO"])), folder, workers=1)
    return folder / FILE


@pytest.fixture
def small_page(tmp_path):
    frame = pd.DataFrame({"Rule": ["cold, calm", "windy", "Cold, wet", "mild"], "Lift": [9.5, None, 10, -2]})
    blocks = [Table(frame, sortable=True, filterable=True), Details("More", [Paragraph("Folded away")])]
    return write_page(Page("Title", "", [Section("Rules", blocks)]), tmp_path / "page.html")


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")


def first_column(page):
    return page.locator("tbody tr:visible td:first-child").all_inner_texts()


@pytest.mark.parametrize("name", ["report", "comparison"])
def test_pages_load_whole_without_errors_or_requests_and_fit_a_phone(name, request, visit):
    path = request.getfixturevalue(name)
    seen = visit(path, width=390)
    unfold(seen.page)
    widths = seen.page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == len(list(path.parent.glob("figures/*.png"))) > 5
    assert min(widths) > 500
    assert seen.page.evaluate("document.documentElement.scrollWidth") == 390
    assert seen.page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    assert seen.errors == []
    assert seen.requests == [path.as_uri()]


def test_the_answers_fit_the_first_screen(report, visit):
    page = visit(report).page
    box = page.locator("#findings").bounding_box()
    assert page.locator("#findings dt").count() >= 5
    assert box["y"] + box["height"] <= 900
    assert page.get_by_text("Simulated data, not measurements").is_visible()


def test_names_stay_text(report, comparison, visit):
    page = visit(report).page
    assert NAMES["TMPS"] in page.locator("#findings").inner_text()
    unfold(page)
    assert all(name in page.inner_text("main") for name in NAMES.values())
    assert page.locator("script").count() == 1
    assert page.locator("img").count() == page.locator("figure").count()
    assert STATION.name in visit(comparison).page.inner_text("header")
    for table in report.parent.glob("figures/*.csv"):
        cells = pd.read_csv(table, header=None, dtype=str).stack().dropna()
        assert not cells.str.startswith("=").any(), table.name


def test_tables_sort_by_value_with_missing_ones_last(small_page, visit):
    page = visit(small_page).page
    page.get_by_role("button", name="Lift").click()
    assert first_column(page) == ["Cold, wet", "cold, calm", "mild", "windy"]
    page.get_by_role("button", name="Lift").press("Enter")
    assert first_column(page) == ["mild", "cold, calm", "Cold, wet", "windy"]
    page.get_by_role("button", name="Rule").click()
    assert first_column(page) == ["cold, calm", "Cold, wet", "mild", "windy"]


def test_tables_keep_the_rows_with_all_the_words(small_page, visit):
    page = visit(small_page).page
    page.get_by_role("searchbox").fill("wet cold")
    assert first_column(page) == ["Cold, wet"]
    assert page.inner_text("output") == "1 of 4 rows"
    page.get_by_role("searchbox").fill("")
    assert len(first_column(page)) == 4


def test_without_scripts_everything_shows_and_no_control_is_dead(small_page, visit):
    page = visit(small_page, scripts=False).page
    assert len(first_column(page)) == 4
    assert page.locator("input, button").count() == 0
    assert not page.get_by_text("Folded away").is_visible()
    page.get_by_text("More").click()
    assert page.get_by_text("Folded away").is_visible()


def test_print_shows_what_is_folded_and_cuts_off_no_table(report, visit):
    page = visit(report, width=673).page  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate("[...document.images].every(image => image.checkVisibility())")
    assert page.evaluate("document.documentElement.scrollWidth") == 673
