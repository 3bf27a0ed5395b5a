import numpy as np
import pandas as pd
import pytest

from bapfate.data import read
from bapfate.describe.wind import by_wind


def windy_days(count, source):
    rng = np.random.default_rng(0)
    bearing, speed = rng.uniform(0, 360, count), rng.gamma(4, 0.8, count)
    plume = source * np.exp(4 * (np.cos(np.radians(bearing - 350)) - 1)) * (speed > 3)
    values = {"bap": rng.lognormal(0, 0.3, count) + plume, "wd": bearing, "wind_speed": speed}
    return read(pd.DataFrame({"date": pd.date_range("2015-01-01", periods=count), **values}))


def test_the_surface_peaks_towards_a_planted_source_across_north():
    surface = by_wind(windy_days(1500, source=5)).surface
    peak = surface.loc[surface["mean"].idxmax()]
    assert np.degrees(np.arctan2(peak["east"], peak["north"])) == pytest.approx(-10, abs=15)
    assert np.hypot(peak["east"], peak["north"]) > 3
    assert peak["high_share"] > 0.9


def test_without_a_source_the_surface_is_level_where_samples_are_many():
    surface = by_wind(windy_days(1500, source=0)).surface.query("samples > 50")
    assert surface["mean"].to_numpy() == pytest.approx(np.exp(0.045), rel=0.1)
    assert surface["high_share"].to_numpy() == pytest.approx(0.25, abs=0.12)
