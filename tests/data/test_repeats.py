"""A time that comes twice has a cause, which is read or named."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from bapfate.data import read, read_measurements
from bapfate.errors import InputError

DAYS = ("2021-03-13", "2021-03-14", "2021-03-15", "2021-03-16")


def block(first, separator=","):
    return "".join(f"{day}{separator}{first + 2 * step}\n" for step, day in enumerate(DAYS))


def refusal(parse, text, **keys):
    with pytest.raises(InputError) as caught:
        parse(text, **keys)
    assert "mean" not in str(caught.value).replace("may be meant", "")
    return str(caught.value)


@pytest.mark.parametrize(
    "header",
    [
        "stazione_id;inquinante;data;valore",
        "code site;Polluant;Date;valeur",
        "Nombre de la estación;Contaminante;Fecha;Valor",
        "Kod stacji;co;Data;odczyt",
    ],
)
def test_long_tables_in_other_languages(parse, header):
    rows = [
        f"{site};{what};{row}" for site in "AB" for what in ("C6H6", "NO2") for row in block(3, ";").split()
    ]
    data = parse("\n".join([header, *rows]))
    assert (data.stations, list(data.columns), len(data)) == (["A", "B"], ["C6H6", "NO2"], 8)


def test_the_columns_that_tell_rows_apart_are_named_and_can_be_given(parse):
    rows = [
        f"{site},{what},{row}"
        for site, low in (("A", 1), ("B", 20))
        for what, more in (("x", 0), ("y", 100))
        for row in block(low + more).split()
    ]
    text = "\n".join(["hely,anyag,date,ertek", *rows])
    assert "'hely' (A, B) and 'anyag' (x, y)" in refusal(parse, text)
    data = parse(text, station_column="hely", parameter_column="anyag", value_column="ertek")
    assert_allclose(data.values[:2], [[1, 101], [20, 120]])


def test_a_phase_can_be_part_of_the_name(parse):
    rows = [f"{phase},{row},5" for phase, low in (("gas", 1), ("filter", 9)) for row in block(low).split()]
    text = "\n".join(["phase,date,BaP,Chr", *rows])
    assert "'phase' (gas, filter)" in refusal(parse, text)
    assert list(parse(text, parameter_column="phase").values["BaP filter"]) == [9, 11, 13, 15]


def test_replicates_may_be_averaged(parse):
    rows = [f"{copy},{row}" for copy, low in (("a", 1), ("b", 2)) for row in block(low).split()]
    text = "\n".join(["replicate,date,bap", *rows])
    with pytest.raises(InputError, match=r"data\.duplicates"):
        parse(text)
    assert parse(text, duplicates="mean").values["bap"][0] == 1.5


@pytest.mark.parametrize(
    "layout",
    [
        "Export\n,North\ndate,pm10\n{}\n,South\ndate,pm10\n{}",
        "date,pm10\nNorth\n{}Mean,4\nSouth\n{}",
        "Station:,North\nHeight:,3 m\ndate,pm10\n{}Station:,South\nHeight:,4 m\ndate,pm10\n{}",
    ],
)
def test_stations_under_one_another(parse, layout):
    data = parse(layout.format(block(1), block(30)))
    assert list(data.station[:2]) == ["North", "South"]
    assert list(data.values["pm10"][:4]) == [1, 30, 3, 32]


def test_substances_under_one_another(parse):
    data = parse(f"BaP\ndate,value\n{block(1)}PM10\ndate,value\n{block(30)}")
    assert data.values.iloc[0].to_dict() == {"BaP": 1, "PM10": 30}


def test_headings_of_months_are_no_stations(parse):
    data = parse(f"date,pm10\nMarch\n{block(1)}April\n{block(30).replace('-03-', '-04-')}")
    assert (data.stations, len(data)) == (["station"], 8)


def test_blocks_without_names_are_not_averaged(parse):
    assert "row 7: 2021-03-13" in refusal(parse, f"date,pm10\n{block(1)}date,pm10\n{block(30)}")


def hours_and_their_day(columns):
    hours = pd.date_range("2021-03-01", periods=24, freq="h")
    start = pd.Series([*hours, hours[0]])
    length = pd.to_timedelta([1] * 24 + [24], "h")
    table = pd.DataFrame({"start": start, "end": start + length - pd.Timedelta("1s"), "o3": [*range(24), 50]})
    return table.assign(duration=["1 HOUR"] * 24 + ["24 HOUR"])[["start", *columns, "o3"]]


@pytest.mark.parametrize("column", ["end", "duration"])
def test_a_daily_mean_among_its_hours(column):
    table = hours_and_their_day([column])
    assert list(read_measurements(table).values["o3"]) == list(range(24))
    day = read_measurements(table, duration="1D")
    assert (list(day.values["o3"]), list(day.days)) == ([50], [1])


def test_daily_filters_in_rows_without_a_time_of_day(parse):
    rows = [
        f"{day},,,{10 + i}\n" + "".join(f"{day},{h:02}:00,{h + i},\n" for h in range(1, 25))
        for i, day in enumerate(DAYS)
    ]
    data = parse("Datum,Zeit,NO2,PM10\n" + "".join(rows), target="PM10", resample="daily")
    assert_allclose(data.values[["PM10", "NO2"]], [[10 + i, 12.5 + i] for i in range(4)])


@settings(max_examples=15)
@given(st.lists(st.sampled_from([1, 1, 2, 7, 30]), min_size=3, max_size=12))
def test_samples_of_any_length_that_follow_each_other_all_stay(days):
    end = pd.Timestamp("2021-03-01 09:00") + pd.to_timedelta(np.cumsum(days), "D")
    table = pd.DataFrame({"start": end - pd.to_timedelta(days, "D"), "end": end + pd.Timedelta("1h")})
    assert len(read_measurements(table.assign(bap=np.sqrt(np.arange(len(days)) + 2)))) == len(days)


def test_an_hour_that_summer_time_skips(parse):
    text = "date,no2\n" + "".join(f"2022-03-27 0{hour}:00,{hour * hour}\n" for hour in range(5))
    assert "row 3: 2022-03-27 01:00 does not exist in Europe/London" in refusal(
        parse, text, timezone="Europe/London"
    )
    assert "Etc/GMT-1" in refusal(parse, text, timezone="Europe/Warsaw", duplicates="mean")
    assert len(parse(text.replace("01:00,1", "01:00,"), timezone="Europe/London")) == 4


def test_an_hour_that_comes_twice_in_autumn(parse):
    text = "date,no2\n" + "".join(
        f"2022-10-30 0{hour}:00,{i * i}\n" for i, hour in enumerate((0, 1, 2, 2, 3))
    )
    assert "clocks go back" in refusal(parse, text)


@pytest.mark.parametrize(("stamp", "written_on"), [("start", 0), ("end", 6)])
def test_a_result_written_once_lasts_over_the_rows_without_one(daily, stamp, written_on):
    table = pd.concat([daily.assign(date=daily["date"] + pd.Timedelta(days=70 * n)) for n in range(3)])
    table = table.reset_index(drop=True).assign(bap=np.repeat(daily["bap"][:30].to_numpy(), 7))
    once = table.assign(bap=table["bap"].where(table.index % 7 == written_on))
    samples, repeated = read(once, duration="7D", stamp=stamp), read(table)
    pd.testing.assert_frame_equal(samples.to_frame(), repeated.to_frame())
    assert set(samples.days) == {7}


def test_a_duration_leaves_a_table_of_days_alone(daily):
    assert set(read_measurements(daily.drop(index=range(20, 30)), duration="7D").days) == {1}


@pytest.mark.parametrize(
    ("header", "cell", "days"), [("Duration (h)", 167.5, 7), ("Duration (h)", 12, 1), ("exposure days", 7, 7)]
)
def test_a_column_of_durations(parse, header, cell, days):
    assert list(parse(f"date,{header},bap\n2021-03-01,{cell},1.5\n2021-03-08,{cell},2.5").days) == [days] * 2


@pytest.mark.parametrize(
    ("stamps", "starts"),
    [
        (["03-13 23:59:59", "03-14 23:59:59", "03-15 00:00:00"], ["03-13T00", "03-14T00", "03-15T00"]),
        (["03-13 22:59", "03-13 23:59", "03-14 00:59"], ["03-13T22", "03-13T23", "03-14T00"]),
    ],
)
def test_the_last_minute_closes_its_day_or_hour(parse, stamps, starts):
    data = parse("time,pm10\n" + "".join(f"2021-{stamp},{3 * i}\n" for i, stamp in enumerate(stamps)))
    assert [str(start) for start in data.start] == [f"2021-{start}:00:00" for start in starts]


def test_a_midnight_that_a_spreadsheet_missed(parse):
    data = parse("time,pm10\n2021-03-13 00:00:00,7\n2021-03-13 23:59:59,3\n2021-03-15 00:00:00,9")
    assert list(data.start) == list(pd.date_range("2021-03-13", periods=3))


def test_an_annual_mean_does_not_displace_the_days_that_it_was_made_of(parse):
    days = "".join(f"{day},{day},{2 * i}\n" for i, day in enumerate(DAYS))
    assert list(parse(f"start,end,bap\n2021-01-01,2021-12-31,3\n{days}").values["bap"]) == [0, 2, 4, 6]


def test_blocks_of_phases_and_blanks_are_no_stations(parse):
    text = f"date,pm10\nSamples\n{block(1)}Field blanks\n{block(0)}"
    assert list(parse(text).values["pm10"]) == [1, 3, 5, 7]
    assert "'heading' (Samples, Gas phase)" in refusal(parse, text.replace("Field blanks", "Gas phase"))
