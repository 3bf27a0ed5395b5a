import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from bapfate.data import read
from tests.data.records import town

DAYS = town()


@pytest.mark.parametrize(("share_of_limit", "jitter"), [(0.5, 0), (0.5, 0.04), (1, 0)])
def test_a_floor_is_found_row_for_row(share_of_limit, jitter):
    limit = np.where(DAYS["date"].dt.year == 2018, 0.3, 0.6)
    stand_in = share_of_limit * limit * np.random.default_rng(0).normal(1, jitter, len(DAYS))
    samples = read(DAYS.assign(bap=DAYS["bap"].where(DAYS["bap"] > limit, stand_in.round(3))))
    assert_array_equal(samples.undetected("bap"), DAYS["bap"] <= limit)
    assert samples.columns["bap"].floor == pytest.approx(0.6 * share_of_limit, rel=0.15)
    assert f"{np.mean(DAYS['bap'] <= limit):.1%} of bap" in " ".join(samples.notes)
    assert samples.censored.empty


@pytest.mark.parametrize("seed", range(4))
def test_rounding_pools_and_narrow_ranges_make_no_floor(seed):
    days = town(seed=seed)
    monthly = days.groupby(days["date"].dt.to_period("M"))["bap"].transform("mean")
    table = days.assign(
        bap=days["bap"].round(1), pm10=days["pm10"].round(), ni=monthly, ch4=1.9 + days["pm10"] / 500
    )
    assert [name for name, column in read(table, pools=False).columns.items() if column.floors] == []


def test_one_stations_floor_is_an_ordinary_value_at_another():
    both = pd.concat([DAYS.assign(station="A", bap=DAYS["bap"].clip(0.4)), DAYS.assign(station="B")])
    samples = read(both)
    assert set(samples.station[samples.on_floor("bap")]) == {"A"}


def test_wroclaws_floors(real_data):
    samples = read(real_data / "bap" / "wroclaw.csv")
    shares = [
        samples.on_floor(name).sum() / samples.values[name].count() for name in ("bap", "cd", "ni", "pm10")
    ]
    assert shares == pytest.approx([0.2, 0.5, 0.6, 0], abs=0.05)
