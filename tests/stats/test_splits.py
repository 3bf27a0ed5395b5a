from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bapfate.data.simulated import samples_from
from bapfate.errors import InputError
from bapfate.stats.blocks import calendar_blocks, resample_blocks
from bapfate.stats.splits import SplitSettings, inner_folds, make_folds

DAY = np.timedelta64(1, "D")


def table(rows, stations=1, step="D"):
    return samples_from(pd.DataFrame({"bap": np.arange(rows) + 1.0}), stations=stations, step=step)


@given(st.integers(120, 400), st.integers(1, 3), st.integers(2, 6), st.integers(0, 5))
def test_blocked_folds_hold_out_each_row_once_behind_a_gap(rows, stations, count, gap):
    samples = table(rows, stations)
    folds = make_folds(samples, SplitSettings(folds=count, gap_days=gap))
    assert np.array_equal(np.concatenate([fold.test for fold in folds]), np.arange(rows))
    for fold in folds:
        days_apart = np.abs(samples.start[:, None] - samples.start[fold.test]).min(axis=1) / DAY
        assert np.array_equal(fold.train, np.flatnonzero(days_apart > gap))


@pytest.mark.parametrize(("step", "rows", "lost"), [("D", 400, 7), ("MS", 60, 1), ("h", 240, 12)])
def test_the_default_gap_suits_the_sampling(step, rows, lost):
    first = make_folds(table(rows, step=step), SplitSettings())[0]
    assert first.train[0] - first.test[-1] - 1 == lost


def test_chronological_split_learns_only_from_the_past():
    (fold,) = make_folds(table(200), SplitSettings("chronological"))
    assert (fold.train[-1], fold.test[0], fold.test[-1]) == (132, 140, 199)


def test_random_folds_follow_their_own_seed():
    first, again, other = (make_folds(table(100), SplitSettings("random", seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first[0].test, again[0].test)
    assert not np.array_equal(first[0].test, other[0].test)
    assert sorted(np.concatenate([fold.test for fold in first])) == list(range(100))


def test_a_held_out_station_is_never_trained_on():
    samples = table(300, stations=6)
    folds = make_folds(samples, SplitSettings("station"))
    assert sorted(len(samples.take(fold.test).stations) for fold in folds) == [1, 1, 2, 2]
    assert all(set(samples.station[fold.train]).isdisjoint(samples.station[fold.test]) for fold in folds)


def test_the_papers_split_is_70_30_before_a_period_set_aside():
    (fold,) = make_folds(table(500), SplitSettings("paper", gap_days=0))
    assert (len(fold.train), len(fold.selection)) == (280, 120)
    assert sorted([*fold.train, *fold.selection]) == list(range(400))
    assert list(fold.test) == list(range(400, 500))


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [(14, SplitSettings(), "longer record"), (100, SplitSettings("station"), "one station")],
)
def test_a_split_that_cannot_work_is_refused(rows, settings, message):
    with pytest.raises(InputError, match=message):
        make_folds(table(rows), settings)


def test_blocks_keep_simultaneous_samples_together_and_are_drawn_whole():
    blocks = calendar_blocks(table(3 * 560, stations=3))
    assert np.array_equal(blocks, np.arange(3 * 560) // (3 * 28))
    copies = np.bincount(resample_blocks(blocks, np.random.default_rng(0)), minlength=len(blocks)).reshape(
        20, -1
    )
    assert (copies == copies[:, :1]).all()
    assert copies.sum() == len(blocks)
    assert copies.max() > 1


def test_inner_folds_keep_a_week_from_their_test_rows_and_never_part_a_day():
    samples = samples_from(pd.DataFrame({"bap": np.arange(3 * 301)}), stations=3)
    for fold in inner_folds(samples, 3):
        apart = np.abs(samples.start[fold.train][:, None] - samples.start[fold.test])
        assert apart.min() == np.timedelta64(8, "D")


def test_stations_of_one_town_are_held_out_together():
    samples = samples_from(pd.DataFrame({"bap": np.arange(4 * 30)}), stations=4)
    places = dict(zip(samples.stations, [(50, 20), (52, 20), (50.01, 20), (54, 20)], strict=True))
    folds = make_folds(replace(samples, coordinates=places), SplitSettings("station"))
    assert sorted(sorted(set(samples.station.codes[fold.test])) for fold in folds) == [[0, 2], [1], [3]]
