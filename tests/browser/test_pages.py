"""A station's report, a network's and the comparison page in a real browser."""

from dataclasses import replace
from urllib.parse import unquote

import pandas as pd
import pytest

from bapfate.data.simulated import simulate_daily
from bapfate.report import Provenance, write_report
from bapfate.report.blocks import Details, Paragraph, Section, Table
from bapfate.report.comparison import FILE, write_comparison
from bapfate.report.page import Page, write_page
from bapfate.report_settings import ReportSettings
from bapfate.stats.comparison_runs import group_runs
from tests.assess.networks import simulated_network
from tests.report.pages import study_of
from tests.report.test_comparison_page import PROTOCOL, STATION, sweep

# The simulated drivers take these names, so that they reach every sentence, rule and figure.
NAMES = {
    "TMPS": "<script>alert(1)</script>",
    "PM10": "=cmd|' /C calc'!A0",
    "As": '$x_$ "><img src=x>',
    "NOx": "Łódź Ћуприја 気温",
}
PAGES = ["report", "network", "comparison"]
QUICKLY = ReportSettings(formats=("png",), dpi=160)


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory):
    samples = simulate_daily()
    samples = replace(
        samples,
        values=samples.values[[samples.target, *NAMES]].rename(columns=NAMES),
        censored=samples.censored[["As"]].rename(columns=NAMES),
        columns={
            NAMES.get(name, name): replace(samples.columns[name], name=NAMES.get(name, name), quantity=None)
            for name in (samples.target, *NAMES)
        },
        predictors=tuple(NAMES.values()),
    )
    return write_report(
        study_of(samples, report=QUICKLY), tmp_path_factory.mktemp("report"), Provenance("bapfate <b>")
    )


@pytest.fixture(scope="module")
def network(browser, tmp_path_factory):
    study = study_of(simulated_network(towns=30)[0], "describe", "assess", report=QUICKLY)
    return write_report(study, tmp_path_factory.mktemp("network"))


@pytest.fixture(scope="module")
def comparison(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    lone = sweep(1, ["PSO"], protocol=PROTOCOL | {"search.budget": "99"})
    write_comparison(group_runs(sweep(algorithms=["HSA-SCA", "SCA", "PSO"]) + lone), folder, workers=1)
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


@pytest.mark.parametrize("name", PAGES)
def test_pages_load_whole_without_errors_or_requests_and_fit_a_phone(name, request, visit):
    path = request.getfixturevalue(name)
    seen = visit(path, width=390)
    unfold(seen.page)
    widths = seen.page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == len(list(path.parent.glob("figures/*.png"))) > 3
    assert min(widths) > 500
    assert seen.page.evaluate("document.documentElement.scrollWidth") == 390
    assert seen.errors == []
    assert seen.requests == [path.as_uri()]


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere_and_a_figure_opens_at_full_size(name, request, visit):
    path = request.getfixturevalue(name)
    page = visit(path).page
    for link in page.evaluate("[...document.links].map(link => link.getAttribute('href'))"):
        assert (
            page.locator(link).count() == 1
            if link.startswith("#")
            else (path.parent / unquote(link)).stat().st_size
        )
    page.locator("figure img").first.click()
    page.wait_for_url("**/figures/*.png")
    assert page.evaluate("document.images[0].naturalWidth") > 1000


@pytest.mark.parametrize("name", PAGES)
def test_on_a_phone_a_tables_answer_is_in_view_and_its_first_column_stays(name, request, visit):
    page = visit(request.getfixturevalue(name), width=390).page
    unfold(page)
    edges = page.evaluate(
        """[...document.querySelectorAll('.scroll')].filter(box => box.querySelector('td + td')).map(box => {
            const [first, second] = box.querySelector('tbody tr').cells;
            const answer = second.getBoundingClientRect().right;
            box.scrollLeft = 1000;
            return [first.textContent, answer, first.getBoundingClientRect().left];
        })"""
    )
    assert [cell for cell, answer, left in edges if answer > 390 or left < 0] == []
    assert len(edges) > 3


@pytest.mark.parametrize("name", PAGES)
def test_each_sortable_table_sorts_its_numbers_by_value(name, request, visit):
    page = visit(request.getfixturevalue(name)).page
    columns = page.evaluate(
        """[...document.querySelectorAll('[data-sortable] th.n')].map(header => {
            header.querySelector('button').click();
            const rows = [...header.closest('table').tBodies[0].rows];
            return rows.map(row => row.cells[header.cellIndex].textContent);
        })"""
    )
    assert len(columns) > 5
    for texts in columns:
        numbers = pd.Series(texts).str.replace("−", "-").str.replace(r"[,%+]", "", regex=True)
        assert pd.to_numeric(numbers, errors="coerce").dropna().is_monotonic_decreasing


@pytest.mark.parametrize("name", ["report", "network"])
def test_a_report_opens_short(name, request, visit):
    page = visit(request.getfixturevalue(name)).page
    assert len(page.inner_text("body").split()) <= 2500
    assert page.locator("figure:visible").count() <= 12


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


def test_shares_ranks_and_dates_in_words_sort_by_value(tmp_path, visit):
    frame = pd.DataFrame(
        {
            "Name": list("abc"),
            "Share": ["100% (90–100%)", "9% (1–20%)", "< 1%"],
            "Rank": ["10 to 12", "2 to 3", "1"],
            "Period": ["3 Apr 2011 to 4 May 2012", "9 Dec 2010", "10 Jan 2010"],
        }
    )
    path = write_page(Page("", "", [Section("", [Table(frame, sortable=True)])]), tmp_path / "page.html")
    page = visit(path).page
    for column in frame.columns[1:]:
        page.get_by_role("button", name="Name").click()
        page.get_by_role("button", name=column).click()
        assert first_column(page) == list("cba")


@pytest.mark.parametrize(("typed", "kept"), [("as", [0]), ("pm10", [2]), ("seas", [1]), ("krakow", [2])])
def test_the_filter_matches_words_and_a_filtered_table_prints_whole(typed, kept, tmp_path, visit):
    rows = ["As detected", "holds within seasons", "PM₁₀ in Kraków", "ash"]
    table = Table(pd.DataFrame({"Rule": rows}), filterable=True)
    page = visit(write_page(Page("", "", [Section("", [table])]), tmp_path / "page.html")).page
    page.get_by_role("searchbox").fill(typed)
    assert first_column(page) == [rows[place] for place in kept]
    page.emulate_media(media="print")
    assert first_column(page) == rows


def test_without_scripts_everything_shows_and_no_control_is_dead(small_page, visit):
    page = visit(small_page, scripts=False).page
    assert len(first_column(page)) == 4
    assert page.locator("input, button").count() == 0
    assert not page.get_by_text("Folded away").is_visible()
    page.get_by_text("More").click()
    assert page.get_by_text("Folded away").is_visible()


@pytest.mark.parametrize("name", PAGES)
def test_print_shows_what_is_folded_and_cuts_off_no_table(name, request, visit):
    page = visit(request.getfixturevalue(name), width=673).page  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate("[...document.images].every(image => image.checkVisibility())")
    assert page.evaluate("document.documentElement.scrollWidth") == 673
