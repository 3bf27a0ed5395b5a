import json

import numpy as np
import pandas as pd
import pytest

from bapfate.assess.alike import find_alike
from bapfate.assess.network import survey_network
from bapfate.assess.unmeasured import estimate_unmeasured
from bapfate.describe import describe
from tests.assess.networks import simulated_network


@pytest.fixture(scope="module")
def surveyed():
    samples, truth = simulated_network()
    description = describe(samples)
    effects = pd.DataFrame(
        {
            "station": "S010",
            "driver": ["rain", "wind", "temp"],
            "rank": [1, 3, 2],
            "clear": [False, True, True],
        }
    )
    unmeasured = estimate_unmeasured(samples, description)
    network = survey_network(samples, description, unmeasured=unmeasured, weather_effects=effects)
    return network, truth.xs(2019, level=1).iloc[6:]


def test_measured_stations_are_ranked_and_counted_by_their_latest_year(surveyed):
    network, truth = surveyed
    assert network.summary()["network"]["worst"] == list(truth.nlargest(5).index)
    counts = network.summary()["network"]
    assert (counts["judged"], counts["above"], counts["undecided"]) == (18, (truth > 1).sum(), 0)


def test_estimates_are_marked_and_get_no_rank_or_verdict(surveyed):
    estimates = surveyed[0].stations.query("station < 'S006'")
    assert estimates[["basis", "verdict"]].to_numpy().tolist() == [["estimated", "no verdict"]] * 6
    assert estimates["rank"].isna().all()


def test_a_station_has_its_clear_drivers_in_order(surveyed):
    row = surveyed[0].stations.set_index("station").loc["S010"]
    assert row.filter(like="weather_driver").tolist() == ["temp", "wind"]


def test_geojson_has_each_station_with_longitude_first(surveyed):
    text = surveyed[0].documents()["network.geojson"]
    features = json.loads(text, parse_constant=pytest.fail)["features"]
    first = surveyed[0].stations.iloc[0]
    assert len(features) == 24
    assert features[0]["geometry"]["coordinates"] == pytest.approx([first["longitude"], first["latitude"]])
    assert features[0]["properties"]["station"] == first["station"]


def test_a_winter_campaign_does_not_outrank_whole_years():
    samples, _ = simulated_network(unmeasured=0)
    samples = samples.take((samples.station != "S000") | (samples.start < np.datetime64("2018-03-01")))
    network = survey_network(samples, describe(samples))
    assert set(network.ranked["station"]) == set(samples.stations) - {"S000"}


def test_a_network_of_campaigns_is_ranked_by_its_samples():
    samples, _ = simulated_network(towns=4, unmeasured=0, weeks=12)
    network = survey_network(samples, describe(samples))
    assert (network.ranked_by, len(network.ranked), network.summary()["network"]["judged"]) == (
        "part of a year",
        4,
        0,
    )
    assert network.likeness is None


def test_planted_groups_are_found():
    groups = find_alike(simulated_network(unmeasured=0, shared=0.5)[0]).stations["group"]
    assert {tuple(groups.iloc[parity::2].unique()) for parity in (0, 1)} == {(1,), (2,)}


@pytest.mark.parametrize("seed", range(3))
def test_sharing_only_the_seasons_makes_no_group(seed):
    assert find_alike(simulated_network(towns=100, unmeasured=0, seed=seed)[0]).groups.empty
