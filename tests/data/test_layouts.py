"""Matrices, aligned columns, and workbooks of several sheets."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from openpyxl import load_workbook

from bapfate.data import read, read_measurements
from bapfate.errors import InputError


def line(*cells):
    return ",".join(map(str, cells)) + "\n"


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        with pd.ExcelWriter(tmp_path / "lab.xlsx") as book:
            for title, table in sheets.items():
                table.to_excel(book, sheet_name=title.replace("_", " "), index=False)
        return tmp_path / "lab.xlsx"

    return save


@pytest.mark.parametrize(("form", "first"), [("{:02}:00", 1), ("{}", 0), ("H{:02}", 1), ("{}時", 1)])
def test_a_column_for_each_hour(parse, form, first):
    hours = [form.format(hour) for hour in range(first, first + 24)]
    rows = [line(f"2021-03-1{day}", *np.arange(24) * 1.5 + 36 * day, 9) for day in range(3)]
    data = parse("Oldtown ozone (hourly) ug/m3\n" + line("Date", *hours, "Daily mean") + "".join(rows))
    assert list(data.start) == list(pd.date_range("2021-03-10", periods=72, freq="h"))
    assert_allclose(data.values, np.arange(72)[:, None] * 1.5)
    assert [(column.quantity, column.unit) for column in data.columns.values()] == [("o3", "µg/m³")]


def test_a_column_for_each_day_with_its_validity(parse):
    header = [name for day in range(1, 32) for name in (f"D{day:02}", f"V{day:02}")]
    cells = [cell for day in range(1, 32) for cell in (day, "N" if day == 2 or day > 28 else "V")]
    rows = [line(site, what, 2021, 2, *cells) for site in (4, 8) for what in ("NO2", "SO2")]
    data = parse(line("ESTACION", "MAGNITUD", "ANO", "MES", *header) + "".join(rows))
    assert (data.stations, list(data.columns), len(data)) == (["4", "8"], ["NO2", "SO2"], 56)
    assert_allclose(data.values["SO2"][:6], [1, 1, np.nan, np.nan, 3, 3])


def test_a_column_for_each_month(write):
    months = pd.date_range("2020", periods=12, freq="MS").strftime("%b")
    text = line("Year", *months, "Annual") + line(2020, *range(12), 66) + line(2021, *range(12, 24), 210)
    data = read_measurements(write(text, "rain.csv"))
    assert list(data.values["rain"]) == list(range(24))
    assert list(data.days[:2]) == [31, 29]


def test_numbered_variables_are_no_matrix(daily):
    table = daily.assign(**{f"x{n}": np.sin(np.arange(70) * n) for n in range(1, 25)})
    assert len(read(table).predictors) == 26


def test_aligned_columns_keep_their_place_beside_blanks(parse):
    data = parse("""
        Oldtown, where a star marks the values that are estimates and no measurements
           yyyy  mm   tmax      af    rain
                      degC    days      mm
           2020   1   13.7       4    45.2
           2020   2   20.5            52.9*
           2020   3   18.8       0    68.5
           2020   4   13.6       1    47.3  Provisional
           2020   5   24.4       0    71.7
        """)
    assert {name: column.unit for name, column in data.columns.items()} == {
        "tmax": "°C",
        "af": "days",
        "rain": "mm",
    }
    assert_allclose(data.values.iloc[1], [20.5, np.nan, 52.9])


def test_a_sheet_of_blanks_is_no_station(workbook, daily):
    path = workbook(Field_blanks=daily[::9].assign(bap=0.01), Blank_corrected=daily)
    samples = read(path)
    assert list(samples.observed) == list(daily["bap"])
    assert any("Field blanks" in note for note in samples.notes)
    assert len(read_measurements(path, sheet="Field blanks")) == 8


def test_sheets_of_phases_are_listed_and_sheets_of_places_are_stations(workbook, daily):
    one, other = daily[["date", "bap"]], daily[["date", "bap"]].assign(bap=daily["bap"] / 9)
    path = workbook(Main=daily.drop(columns="bap"), Particle_PAH=one, Gas_PAH=other)
    with pytest.raises(InputError, match=r"Main, Particle PAH, Gas PAH.*data\.sheet"):
        read(path)
    assert_allclose(
        read(path, sheet=[1, "gas pah"]).values[["bap", "temp"]], np.c_[other["bap"], daily["temp"]]
    )
    assert read(workbook(North_filters=one, South_filters=other)).stations == [
        "North filters",
        "South filters",
    ]


def test_a_sheet_for_each_substance(workbook, daily):
    sheets = {name: daily[["date", name]].set_axis(["date", "value"], axis=1) for name in ("bap", "pm10")}
    samples = read(workbook(**sheets))
    assert (samples.target, samples.predictors, len(samples)) == ("bap", ("pm10",), 70)


def test_merged_cells_stand_for_all_their_rows(workbook, daily):
    path = workbook(Data=daily.assign(station="A"))
    book = load_workbook(path)
    book.active.merge_cells("E2:E71")
    for first in range(2, 72, 7):
        book.active.merge_cells(f"B{first}:B{first + 6}")
    book.save(path)
    data = read_measurements(path)
    assert (data.stations, list(data.values["bap"])) == (["A"], list(np.repeat(daily["bap"][::7], 7)))


@pytest.mark.parametrize(
    ("encoding", "header"),
    [("cp1252", "B(a)P [ng/m³]"), ("cp1252", "PM10 µg/m³"), ("cp1250", "Prędkość wiatru [m/s]")],
)
def test_one_line_tells_the_encoding_of_many(write, daily, encoding, header):
    table = pd.concat([daily.assign(station=name) for name in "ABCDEFGH"]).rename(columns={"pm10": header})
    assert header in read_measurements(write(table, encoding=encoding)).columns


def test_a_column_for_each_station_under_the_name_of_the_substance(parse):
    text = "Benzo(a)pyren im PM10 [pg/m3]\nDatum;Nord;Süd\n'13.03.2021';1,5;2,5\n'14.03.2021';3,5;n. def."
    data = parse(text)
    assert list(data.station) == ["Nord", "Süd"] * 2
    assert_allclose(data.values, [[1.5], [2.5], [3.5], [np.nan]])
    assert [(column.quantity, column.unit) for column in data.columns.values()] == [("bap", "pg/m³")]
    assert list(parse(text, target="Nord").columns) == ["Nord", "Süd"]
    assert len(parse(text.replace("Nord;Süd", "Raw value;Smoothed value")).stations) == 1


def test_a_loggers_row_of_statistics_is_no_row_of_units(parse):
    data = parse("TIMESTAMP,Batt,AirT,WS\nTS,Volts,Deg F,meters/second\n,Min,Avg,Avg\n2021-03-13,12,20,3")
    assert [column.unit for column in data.columns.values()] == [None, "°F", "m/s"]


def test_a_column_for_each_time_of_day_up_to_midnight(parse):
    data = parse("date,06:00,12:00,18:00,00:00\n2021-03-13,1,3,2,7\n2021-03-14,5,9,4,8")
    assert list(data.start) == list(pd.date_range("2021-03-13", periods=8, freq="6h"))
    assert list(data.values["value"]) == [1, 3, 2, 7, 5, 9, 4, 8]
