"""GDAS1, from small ARL files with made-up fields."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bapfate.data import read_measurements
from bapfate.data.weather import gdas
from bapfate.errors import InputError

arlmet = pytest.importorskip("arlmet")

HERE = {"latitude": 44.5, "longitude": -1.25, "timezone": "UTC"}


def write_arl(path, first, days, convective="CPP6"):
    """Six points each way from 42° N, 3° W. Sums and fluxes run from the last analysis, as in the archive."""
    north, east = np.mgrid[42:48, -3:3]
    rain = (north - 42) * 0.0004
    axis = arlmet.PressureAxis(levels=[0.0, 1000.0])
    with arlmet.File(path, "w", source="GDAS", vertical_axis=axis) as file:
        corners = {"pole_lat": 47, "pole_lon": 2, "sync_lat": 42, "sync_lon": 357, "sync_x": 1, "sync_y": 1}
        file.create_grid(
            60, 6, **corners, tangent_lat=1, tangent_lon=1, grid_size=0, orientation=0, cone_angle=0
        )
        for time in pd.date_range(first, periods=8 * days, freq="3h"):
            hours = time.hour % 6 or 6
            instant = {"T02M": 273.15 + time.day + (north - 44) * 2 + east * 4, "U10M": 3, "V10M": -4}
            summed = {"TPP6": hours * rain, convective: hours * rain / 2, "UMOF": -0.3, "VMOF": 0}
            for fields, forecast in ((instant, time.hour % 6), (summed, hours)):
                for name, values in fields.items():
                    data = np.pad(np.broadcast_to(values, (6, 6)), ((0, 0), (0, 54)), "edge")
                    file.add_record(time, name, 0, forecast=forecast, data=data.astype("float32"))
            file.add_record(time, "TEMP", 1, forecast=0, data=np.full((6, 60), 280, "float32"))
    return path


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gdas")
    return [
        write_arl(folder / "gdas1.jul19.w2", "2019-07-13", 2),
        write_arl(folder / "gdas1.jul19.w3", "2019-07-15", 2, convective="CPPA"),
        write_arl(folder / "gdas1.aug19.w1", "2019-08-01", 1),
    ]


@pytest.fixture
def sheet(write):
    return write("date,bap\n2019-07-14,1.5\n2019-07-15,0.7")


def test_surface_fields_at_the_station(sheet, weeks):
    data = read_measurements([sheet, weeks[0].parent], **HERE)
    data = data.take(data.values["bap"].notna().to_numpy())
    assert_allclose(data.values["T02M"], [14 + 1 - 5, 15 + 1 - 5], atol=0.05)
    expected = {"WS": 5, "WD": 323.13, "MOFI": 0.3, "MOFD": 90, "TPP6": 0.006, "CPP6": 0.003}
    assert_allclose(data.values[list(expected)], [list(expected.values())] * 2, rtol=0.005)
    assert (data.columns["T02M"].unit, data.columns["WD"].is_direction) == ("°C", True)
    assert "TEMP" not in data.columns
    assert any("gdas1.aug19.w1" in note for note in data.notes)
    assert "GDAS1" in data.credit[0]


def test_what_cannot_be_used_is_named(sheet, weeks, tmp_path, monkeypatch):
    (tmp_path / "cut").write_bytes(weeks[0].read_bytes()[:-100])
    for files, keys, message in [
        ([tmp_path / "cut"], HERE, "cut: is not a whole ARL file"),
        (weeks[2:], HERE, "no surface weather from 2019-07-13"),
        (weeks, HERE | {"latitude": 10}, "outside its grid"),
        (weeks, {}, r"data\.latitude"),
    ]:
        with pytest.raises(InputError, match=message):
            read_measurements([sheet, *files], **keys)
    monkeypatch.setattr(gdas, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\[gdas\]"):
        read_measurements([sheet, *weeks], **HERE)
