from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path

from bapfate.report.blocks import Chart, Table, charts_in, unfolded
from bapfate.report.charts import network_borders
from bapfate.report.charts.network_map import draw_map
from bapfate.report.figures import draw_chart
from bapfate.report_settings import ReportSettings
from tests.assess.networks import simulated_network
from tests.report.pages import answers, page_of, prose, section_of, study_of


@pytest.fixture(scope="module")
def network():
    samples, truth = simulated_network(towns=36)
    return study_of(samples, "describe", "assess"), truth.xs(2019, level=1).iloc[6:]


def test_the_first_screen_names_the_worst_and_counts_those_above(network):
    study, truth = network
    answer = answers(study)["Where is it worst?"]
    assert answer.startswith(f"B[a]P is highest at Town {int(truth.idxmax()[1:])} (")
    assert (
        f"{(truth > 1).sum()} of 30 stations were above the EU target value"
        in answers(study)["How high is it?"]
    )


def test_estimates_are_marked_in_every_figure_and_in_the_table(network):
    blocks = section_of(network[0], "The network").blocks
    table = next(block for block in unfolded(blocks) if isinstance(block, Table)).frame
    marked = table.loc[table["Station"].str.endswith("(est.)"), "Code"]
    assert sorted(marked) == [f"S00{number}" for number in range(6)]
    for rows in (chart.table.query("label != ''") for chart in charts_in(blocks)):
        assert (
            rows["label"].str.contains("(est.)", regex=False).tolist()
            == rows["station"].isin(marked).tolist()
        )


def test_the_error_in_towns_left_out_is_on_the_page_also_without_estimates(network):
    assert f"(RMSE) of {network[0].unmeasured.score.rmse:.3f}" in prose(page_of(network[0]))
    unlinked = study_of(simulated_network(link=0)[0], "describe", "assess")
    assert "did not clearly beat the network's mean. With each of 18 towns" in prose(page_of(unlinked))
    assert "And where it is not measured?" not in answers(unlinked)


def test_a_campaign_is_ranked_by_its_samples_and_says_so():
    answer = answers(study_of(simulated_network(towns=4, unmeasured=1, weeks=12)[0], "describe", "assess"))
    assert answer["Where is it worst?"].endswith("most stations have no whole year.")


def test_no_label_of_a_figure_is_cut(network):
    for chart in page_of(network[0]).charts:
        if chart.name.startswith(("station_", "unmeasured")):
            figure = draw_chart(chart, ReportSettings(columns=1, dpi=72), simulated=True)
            assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().corners()) == 4


@pytest.mark.parametrize(("columns", "fewest"), [(1, 3), (2, 12)])
def test_labels_on_a_crowded_map_overlap_nothing(columns, fewest):
    places = np.random.default_rng(0).normal([52, 19], [1, 1.5], (150, 2))
    table = pd.DataFrame(places, columns=["latitude", "longitude"]).assign(mean=np.linspace(9, 1, 150))
    table = table.assign(basis="measured", label=[f"Station {row}" * (row < 15) for row in range(150)])
    chart = Chart("map", "", table, partial(draw_map, label="B[a]P", levels={}), height=6.2)
    figure = draw_chart(chart, ReportSettings(columns=columns, dpi=100), simulated=True)
    FigureCanvasAgg(figure).draw()
    axes = figure.axes[0]
    boxes = [text.get_window_extent() for text in axes.texts if text.get_visible()]
    assert len(boxes) >= fewest
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert not any(box.count_contains(axes.transData.transform(places[:, ::-1])) for box in boxes)


@pytest.mark.parametrize(
    ("place", "is_land"), [((21, 52.2), True), ((18, 56), False), ((-77, 39), True), ((-70, 38), False)]
)
def test_land_and_sea_are_where_they_belong(place, is_land):
    box = (place[0] - 2, place[0] + 2, place[1] - 2, place[1] + 2)
    holding = [
        is_water for is_water, points in network_borders.shores(box) if Path(points).contains_point(place)
    ]
    assert holding == [False] * is_land


def test_the_border_runs_through_frankfurt_on_the_oder():
    points = np.concatenate(network_borders.borders((14, 15, 52, 53)))
    assert np.hypot(*(points - [14.56, 52.35]).T).min() < 0.05


def test_without_the_extra_the_map_says_how_to_get_borders(monkeypatch):
    monkeypatch.setattr(network_borders, "PACKAGE", "mpl_toolkits.absent")
    charts = page_of(study_of(simulated_network(towns=3, unmeasured=0)[0], "describe")).charts
    chart = next(chart for chart in charts if chart.name == "station_map")
    assert ".[maps]" in chart.caption
    assert len(draw_chart(chart, ReportSettings(dpi=72), simulated=True).axes[0].collections) == 1
