import numpy as np
import pandas as pd
import pytest

from bapfate.data import read
from bapfate.stats.blocks import block_sums, calendar_blocks, resample_blocks, resampled_sums


def test_blocks_follow_the_calendar_for_all_stations_and_can_be_capped():
    dates = np.repeat(pd.date_range("2020-01-01", periods=700), 2)
    samples = read(pd.DataFrame({"date": dates, "station": ["a", "b"] * 700, "bap": np.arange(1400.0) % 9}))
    assert np.array_equal(calendar_blocks(samples), np.arange(1400) // 56)
    capped = calendar_blocks(samples, most=10)
    assert np.array_equal(np.unique(capped), np.arange(10))
    assert pd.Series(capped).groupby(calendar_blocks(samples)).nunique().max() == 1


def test_a_draw_takes_whole_blocks_whatever_their_labels():
    blocks = np.repeat([3, 7, 8, 20, 21], 4)
    times = np.bincount(resample_blocks(blocks, np.random.default_rng(1)), minlength=20).reshape(5, 4)
    assert (times == times[:, :1]).all()
    assert times[:, 0].sum() == 5
    assert times.max() > 1


def test_sums_are_those_of_the_rows_that_a_draw_takes():
    values, blocks = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) // 7 * 2
    values[5, 1] = np.nan
    assert block_sums(values, blocks) == pytest.approx(pd.DataFrame(values).groupby(blocks).sum().to_numpy())
    rows = resample_blocks(blocks, np.random.default_rng(4))
    drawn = resampled_sums(values, blocks, 1, np.random.default_rng(4))
    assert drawn[0] == pytest.approx(np.nansum(values[rows], axis=0))


def test_the_spread_of_a_persistent_series_mean_is_found():
    rng = np.random.default_rng(2)
    series = np.repeat(rng.normal(size=400), 10)
    means = resampled_sums(series, np.arange(4000) // 20, 2000, rng) / 4000
    assert means.std() == pytest.approx(1 / np.sqrt(400), rel=0.15)
