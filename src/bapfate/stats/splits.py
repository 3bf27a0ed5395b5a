"""Which rows a model learns from and which score it. Periods are cut for all stations at once."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from bapfate.data.samples import DAY, Measurements
from bapfate.data.stations import towns
from bapfate.errors import require
from bapfate.settings import Seed, Settings

MIN_TRAINING_ROWS = 12

# Smog episodes last about a week, and so do the errors that a model makes in them.
EPISODE_DAYS = 7.0
SHORTEST_MONTH_DAYS = 28.0


@dataclass(frozen=True)
class SplitSettings(Settings):
    group = "split"

    kind: Literal["blocked", "chronological", "random", "station", "paper"] = "blocked"
    folds: Annotated[int, Field(ge=2)] = 4
    gap_days: Annotated[float, Field(ge=0)] | None = None
    """Time left unused on each side of a held-out period; None suits it to the data."""
    test_share: Annotated[float, Field(gt=0, lt=1)] = 0.3
    set_aside: Annotated[float, Field(gt=0, lt=1)] = 0.2
    """Under "paper": the latest share of the rows, which neither fitting nor tuning sees."""
    seed: Seed = 0


@dataclass(frozen=True, eq=False)
class Fold:
    """Row positions, ascending."""

    train: np.ndarray
    test: np.ndarray
    selection: np.ndarray | None = None
    """The rows that score the candidates, where the split names them. Otherwise tuning splits `train`."""


def make_folds(data: Measurements, settings: SplitSettings) -> list[Fold]:
    rng = np.random.default_rng(settings.seed)
    match settings.kind:
        case "blocked":
            folds = blocked_folds(data, settings.folds, settings.gap_days)
        case "chronological":
            folds = [_last_period(data, settings.test_share, settings.gap_days)]
        case "random":
            folds = folds_by_label(rng.permutation(len(data)) % settings.folds)
        case "station":
            folds = _station_folds(data, settings.folds, rng)
        case _:
            folds = [_paper_fold(data, settings, rng)]
    smallest = min(len(fold.train) if len(fold.test) else 0 for fold in folds)
    require(
        smallest >= MIN_TRAINING_ROWS,
        f"{data.name}: split={settings.kind} leaves {smallest} of {len(data)} samples to learn from, and a "
        f"model needs {MIN_TRAINING_ROWS}. Give a longer record, or lower split.gap_days.",
    )
    return folds


def blocked_folds(data: Measurements, count: int, gap_days: float | None = None) -> list[Fold]:
    """Contiguous periods with about equally many rows, each held out in turn."""
    return _periods(data, data.cut_times(), count, gap_days)


def inner_folds(data: Measurements, count: int) -> list[Fold]:
    """Periods with a gap, like those that will score the model; plain parts if that leaves too few rows."""
    # Not `cut_times`, which may count a sample that was set aside in the held-out period.
    folds = _periods(data, data.start, count, None)
    if min(len(fold.train) for fold in folds) >= len(data) / 4:
        return folds
    return folds_by_label(np.arange(len(data)) * count // len(data))


def folds_by_label(labels: np.ndarray) -> list[Fold]:
    """Each label's rows held out in turn, with no gap."""
    return [Fold(np.flatnonzero(labels != one), np.flatnonzero(labels == one)) for one in np.unique(labels)]


def default_gap_days(data: Measurements) -> float:
    """An episode, but at most a twentieth of a short record; and at least one sample, up to a month."""
    span = (data.end.max() - data.start.min()) / DAY
    return float(max(min(EPISODE_DAYS, span / 20), min(np.median(data.days), SHORTEST_MONTH_DAYS)))


def _periods(data: Measurements, times: np.ndarray, count: int, gap_days: float | None) -> list[Fold]:
    """Each holds about as many of these times. Samples that were taken together are never parted."""
    period = np.searchsorted(times, data.start) * count // len(times)
    return [_hold_out(data, period == number, gap_days) for number in np.unique(period)]


def _hold_out(data: Measurements, period: np.ndarray, gap_days: float | None) -> Fold:
    if not period.any():
        return Fold(np.arange(len(data)), np.flatnonzero(period))
    gap = np.timedelta64(round(86400 * (default_gap_days(data) if gap_days is None else gap_days)), "s")
    clear = (data.end <= data.start[period].min() - gap) | (data.start >= data.end[period].max() + gap)
    return Fold(np.flatnonzero(clear), np.flatnonzero(period))


def _last_period(data: Measurements, share: float, gap_days: float | None) -> Fold:
    times = data.cut_times()
    return _hold_out(data, np.searchsorted(times, data.start) >= round((1 - share) * len(times)), gap_days)


def _station_folds(data: Measurements, count: int, rng: np.random.Generator) -> list[Fold]:
    """Stations of one town share their air, so they are held out together, unless there is no other town."""
    require(len(data.stations) > 1, f"{data.name} has one station, so split=station cannot hold one out.")
    town = towns(data.sites, data.coordinates, data.stations)
    labels = data.station.remove_unused_categories()
    groups = pd.factorize(np.array([town[name] for name in labels.categories]))[0]
    groups = groups if groups.any() else np.arange(len(groups))
    return folds_by_label((rng.permutation(groups.max() + 1) % count)[groups[labels.codes]])


def _paper_fold(data: Measurements, settings: SplitSettings, rng: np.random.Generator) -> Fold:
    unseen = _last_period(data, settings.set_aside, settings.gap_days)
    selection, train = np.split(
        rng.permutation(unseen.train), [int(np.ceil(settings.test_share * len(unseen.train)))]
    )
    return Fold(np.sort(train), unseen.test, np.sort(selection))
