import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from bapfate.data import DataSettings, load, read, read_measurements, samples_table
from bapfate.data.writing import write_csv, write_table
from bapfate.errors import InputError

NAMES = ["B[a]P (ng/m3)", "PM2.5", "temp", "=cost", "-x", "'+y", "a,b", 'say "z"', "Prędkość", "end", "<1 um"]
FORMATS = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%d/%m/%y"]


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.keys(), other.keys())
    pd.testing.assert_frame_equal(one.values, other.values, check_exact=True)
    pd.testing.assert_frame_equal(one.censored, other.censored, check_column_type=False)
    assert (one.columns, one.coordinates, one.simulated) == (
        other.columns,
        other.coordinates,
        other.simulated,
    )


@given(
    seed=st.integers(0, 999),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    form=st.sampled_from(FORMATS),
    missing=st.sampled_from(["", "NA", "-999", "n/a", "-"]),
    title=st.sampled_from([[], [["Station report"], []], [["Exported", "2024-05-01"], ["Flow", "2"]]]),
    footer=st.sampled_from([[], [[], ["End of data"]], [["Mean", "1", "2", "3"]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    long=st.booleans(),
)
def test_a_table_survives_any_spelling(
    tmp_path_factory,
    seed,
    separator,
    decimal,
    encoding,
    form,
    missing,
    title,
    footer,
    quoting,
    line_end,
    long,
):
    rng = np.random.default_rng(seed)
    names, dates = ["BaP", "PM10 (µg/m³)", "Łx"], pd.date_range("2020-12-20", periods=20)
    values = np.where(rng.random((20, 3)) < 0.1, np.nan, rng.uniform(0, 90, (20, 3)).round(2))
    below = (rng.random((20, 3)) < 0.1) & ~np.isnan(values)
    cells = np.where(np.isnan(values), missing, np.char.add(np.where(below, "<", ""), values.astype(str)))
    rows = [
        [date.strftime(form), *(cell.replace(".", decimal) for cell in row)]
        for date, row in zip(dates, cells, strict=True)
    ]
    header = ["date", *names]
    if long:
        header = ["date", "parameter", "value"]
        rows = [[row[0], name, cell] for row in rows for name, cell in zip(names, row[1:], strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([*title, header, *(rows[i] for i in rng.permutation(len(rows))), *footer])
    path = tmp_path_factory.mktemp("spelling") / "a.csv"
    path.write_bytes(text.getvalue().encode(encoding))

    data = read_measurements(path)
    assert_array_equal(data.start, dates)
    assert_array_equal(data.values[names], np.where(below, values / 2, values))
    assert_array_equal(data.censored.reindex(columns=names, fill_value=False), below)


@given(
    seed=st.integers(0, 999),
    names=st.lists(st.sampled_from(NAMES), min_size=1, max_size=5, unique=True),
    stations=st.lists(
        st.sampled_from(["A", "=B1", "-5", "@home", "007", "NA", 'x, "y"', "京都"]),
        min_size=1,
        max_size=3,
        unique=True,
    ),
    step=st.sampled_from(["h", "D", "3D", "MS"]),
)
def test_samples_csv_reads_back_whole(tmp_path_factory, seed, names, stations, step):
    rng = np.random.default_rng(seed)
    table = pd.merge(
        pd.DataFrame({"date": pd.date_range("2021-01-01", periods=8, freq=step)}),
        pd.DataFrame({"site": stations}),
        how="cross",
    )
    for name in names:
        cells = rng.lognormal(0, 2, len(table)).astype(str)
        table[name] = np.where(rng.random(len(table)) < 0.2, rng.choice(["", "<0.5"], len(table)), cells)
    table = table.assign(vane=rng.choice(["N", "SW", "ESE", "W"], len(table)), lat=-33.25, lon=151.5)
    table.loc[:2, "vane"] = ["N", "E", "S"]
    data = read_measurements(table, units={"PM2.5": "mg/m3"} if "PM2.5" in names else None)
    assert data.stations == sorted(stations)

    path = tmp_path_factory.mktemp("samples") / "samples.csv"
    write_csv(samples_table(data), path)
    assert_same(read_measurements(path), data)


@pytest.mark.parametrize("source", ["simulated", "simulated_monthly"])
def test_simulated_samples_read_back_simulated(tmp_path, source):
    samples = load(DataSettings(source=source))
    write_csv(samples_table(samples), tmp_path / "samples.csv")
    again = read(tmp_path / "samples.csv")
    assert again.simulated
    assert [(c.label, c.kind) for c in again.columns.values()] == [
        (c.label, c.kind) for c in samples.columns.values()
    ]
    assert again.censored.equals(samples.censored)
    assert again.digest() == samples.digest()


def test_written_text_stays_text(tmp_path):
    table = pd.DataFrame(
        {
            "=name": ["=1+1", 'a,"b"', None],
            "mixed": pd.Series([-1, "-x", (1, 2)], dtype=object),
            "number": [-0.5, np.nan, np.inf],
            "flag": [True, False, True],
            "time": pd.to_datetime(["2021-03-04 05:06", None, "2021-03-05 00:00"]),
        }
    )
    write_csv(table, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "'=name,mixed,number,flag,time",
        "'=1+1,-1,-0.5,True,2021-03-04T05:06:00",
        '"a,""b""",\'-x,,False,',
        ',"(1, 2)",inf,True,2021-03-05T00:00:00',
    ]


@pytest.mark.parametrize(
    ("name", "opens_with"),
    [("a.csv", b"station,"), ("a.tsv", b"station\t"), ("a.CSV.gz", b"\x1f\x8b"), ("a.parquet", b"PAR1")],
)
def test_a_table_is_written_as_its_ending_says(tmp_path, daily, name, opens_with):
    samples = read(daily)
    write_table(samples_table(samples), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(opens_with)
    assert read(tmp_path / name).digest() == samples.digest()


@pytest.mark.parametrize("name", ["a.xlsx", "a.zip", "a.parquet.gz", "a"])
def test_other_endings_are_refused(tmp_path, daily, name):
    with pytest.raises(InputError, match=r"Name a \.csv"):
        write_table(daily, tmp_path / name)
    assert not list(tmp_path.iterdir())
