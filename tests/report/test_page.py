import logging
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from joblib import Parallel, delayed
from PIL import Image

from bapfate.errors import PartFailed
from bapfate.report import fonts, style
from bapfate.report.blocks import Chart, Details, Paragraph, Section, Table
from bapfate.report.figures import draw_chart, save_chart, save_charts
from bapfate.report.page import Page, write_page
from bapfate.report_settings import ReportSettings


def chart(name="line", label="x", values=(1.0, 2.0)):
    def draw(figure, table):
        axes = figure.subplots()
        axes.plot(table[label])
        axes.set_xlabel(label)
        style.log_scale(axes.yaxis)

    return Chart(name, "A line.", pd.DataFrame({label: values}), draw, height=1, width=2)


def texts(svg):
    return [element.text for element in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["$x_$", "<script>alert(1)</script>", "=cmd|' /C calc'!A0", "Łódź, Ћуприја"])
def test_names_stay_text_in_figures_and_their_tables(name, tmp_path):
    picture = save_chart(chart(label=name), tmp_path, simulated=False)
    assert name in texts(tmp_path / "line.svg")
    assert not picture.lacks_glyphs
    assert pd.read_csv(tmp_path / "line.csv").columns[0] == (f"'{name}" if name[0] == "=" else name)


def test_japanese_is_drawn_with_a_fallback_font(tmp_path):
    if len(fonts.fallbacks()) == 1:
        pytest.skip("Matplotlib knows no Japanese font here")
    assert not save_chart(chart(label="平均気温"), tmp_path, simulated=False).lacks_glyphs


def test_letters_that_no_font_has_get_one_warning_with_the_remedy(tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        save_charts([chart("a", "\U00012000"), chart("b", "\U00012001")], tmp_path, simulated=False)
    assert caplog.text.count("Install Noto Sans CJK") == 1


@pytest.mark.parametrize("simulated", [False, True])
def test_simulated_data_are_marked_in_the_figure_and_on_the_page(simulated, tmp_path):
    page = Page("Title", "", [Section("One", [Details("More", [chart()])])], simulated=simulated)
    html = write_page(page, tmp_path / "page.html").read_text(encoding="utf-8")
    assert ("Simulated data" in html) == simulated
    assert ("Simulated data" in texts(tmp_path / "figures" / "line.svg")) == simulated
    assert Image.open(tmp_path / "figures" / "line.png").width == 2 * 300


def test_logarithmic_axes_have_plain_numbers(tmp_path):
    save_chart(chart(values=(0.01, 100)), tmp_path, simulated=False)
    assert "0.01" in texts(tmp_path / "line.svg")
    assert not any("$" in text for text in texts(tmp_path / "line.svg"))


def test_files_are_the_same_on_several_cores_inside_a_joblib_worker_and_under_a_users_style(tmp_path):
    charts = [chart(f"line{place}", values=(1, 2 + place)) for place in range(12)]
    with matplotlib.rc_context({"axes.facecolor": "red"}):
        save_charts(charts, tmp_path / "one", simulated=True, workers=1)
        assert matplotlib.rcParams["axes.facecolor"] == "red"
    Parallel(2)([delayed(save_charts)(charts, tmp_path / "two", simulated=True, workers=2)])
    assert len(contents(tmp_path / "one")) == 48
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_charts_cannot_overwrite_each_other(tmp_path):
    with pytest.raises(ValueError, match="share a name"):
        save_charts([chart(), chart()], tmp_path, simulated=False)


def test_a_long_table_is_cut_and_says_so(tmp_path):
    table = Table(pd.DataFrame({"row": range(5000)}), file="long.csv")
    html = write_page(Page("", "", [Section("", [table])]), tmp_path / "page.html").read_text(
        encoding="utf-8"
    )
    assert html.count("<td") == 200
    assert "The first 200 of 5,000 rows." in html
    assert "long.csv" in html


def test_a_figure_that_fails_costs_neither_the_page_nor_the_other_figures(tmp_path):
    broken = replace(chart("broken"), draw=lambda figure, table: 1 / 0)
    with pytest.warns(PartFailed, match="broken"):
        path = write_page(Page("", "", [Section("", [broken, chart()])]), tmp_path / "page.html")
    assert "Figure 1 could not be drawn" in path.read_text(encoding="utf-8")
    assert (tmp_path / "figures" / "line.pdf").is_file()


def test_only_files_that_are_there_become_links(tmp_path):
    (tmp_path / "here.csv").touch()
    page = Page("", "", [Section("", [Paragraph("See here.csv, gone.csv and <b>.")])])
    html = write_page(page, tmp_path / "page.html").read_text(encoding="utf-8")
    assert 'See <a href="here.csv">here.csv</a>, gone.csv and &lt;b&gt;.' in html


def test_panels_get_letters_and_twins_and_colour_bars_none():
    def draw(figure, table):
        left, right = figure.subplots(1, 2)
        figure.colorbar(left.pcolormesh([[1, 2]]))
        right.set_title("Right")
        right.twinx()

    figure = draw_chart(replace(chart(), draw=draw, width=6, height=3), ReportSettings(), simulated=False)
    assert [axes.get_title("left") for axes in figure.axes] == ["(a)", "(b) Right", "", ""]
    assert draw_chart(chart(), ReportSettings(), simulated=False).axes[0].get_title("left") == ""


def test_size_font_and_formats_are_settings(tmp_path):
    settings = ReportSettings(width_mm=127, dpi=100, font="DejaVu Serif", formats=("tiff", "pdf"))
    save_chart(replace(chart(), width=style.WIDTH), tmp_path, settings, simulated=False)
    assert sorted(contents(tmp_path)) == ["line.csv", "line.pdf", "line.tiff"]
    assert Image.open(tmp_path / "line.tiff").width == 500
    assert b"DejaVuSerif" in contents(tmp_path)["line.pdf"]
    assert b"Type3" not in contents(tmp_path)["line.pdf"]
