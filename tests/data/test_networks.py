"""Small look-alikes of each air-quality network's export, with made-up values."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bapfate.data import read, read_measurements
from bapfate.errors import InputError

NAN = np.nan


def test_eea(parse):
    header = "AirQualityStationEoICode,AirPollutant,Concentration,UnitOfMeasurement,"
    header += "DatetimeBegin,DatetimeEnd,Validity"
    rows = [
        f"XX0001A,BaP in PM10,{value},ng/m3,2021-03-{day} 00:00 +01:00,2021-03-{day + 1} 00:00 +01:00,{flag}"
        for day, (value, flag) in enumerate([(1.5, 1), (0.04, 2), (0.05, 3), (7, -1), (8, -99)], 11)
    ]
    data = parse("\n".join([header, *rows]))
    assert_allclose(data.values["BaP in PM10"], [1.5, 0.04, 0.05, NAN, NAN])
    assert list(data.censored["BaP in PM10"]) == [False, True, True, False, False]
    assert (data.stations, data.columns["BaP in PM10"].unit) == (["XX0001A"], "ng/m³")


def write_eea(folder, point, code, values):
    start = pd.date_range("2021-03-11", periods=len(values))
    table = {
        "Samplingpoint": point,
        "Pollutant": code,
        "Start": start,
        "End": start.shift(1),
        "Value": values,
    }
    table |= {
        "Unit": "ug.m-3" if code == 5 else "ng.m-3",
        "AggType": "day",
        "Validity": np.where(np.less(values, 0), -1, 1),
    }
    pd.DataFrame(table).to_parquet(folder / f"{len(list(folder.iterdir()))}.parquet")


@pytest.mark.parametrize(
    ("point", "code", "station"),
    [
        ("PL/SPO_PL0001A_5029_001", 5029, "PL0001A"),
        ("IE/SPO.IE.IE0001ASample1_5029", 5029, "IE0001A"),
        ("DE/SPO.DE_DEXX001_BAP_dataGroup1", 5129, "DEXX001"),
        ("CZ/SPO_CZ0XABC_6015", 6015, "CZ0XABC"),
        ("FR/SPO-FR00001_5029", 5029, "FR00001"),
        ("ES/SP_28000001_27_M", 5029, "28000001"),
        ("AT/SPO.09.X1.65000.5029.1", 5029, "09.X1"),
        ("SE/SPO-123_01029_100", 1029, "123"),
        ("GB/GB_SamplingPoint_1", 5029, "GB/GB_SamplingPoint_1"),
    ],
)
def test_eea_parquet(tmp_path, point, code, station):
    write_eea(tmp_path, point, code, [1.5, -999])
    data = read_measurements(tmp_path)
    assert_allclose(data.values, [[1.5], [NAN]])
    assert [(column.quantity, column.unit) for column in data.columns.values()] == [("bap", "ng/m³")]
    assert (data.countries, list(data.days)) == ({station: point[:2]}, [1, 1])


def test_eea_other_pahs_unknown_codes_and_other_sites_do_not_predict(tmp_path):
    rng = np.random.default_rng(0)
    for code in (5029, 5610, 5617, 9876, 5014):
        write_eea(tmp_path, f"ES/SP_28000001_{code}_M", code, rng.lognormal(0, 0.5, 30))
    write_eea(tmp_path, "ES/SP_28000002_10_M", 5, rng.lognormal(3, 0.5, 30))
    write_eea(tmp_path, "ES/SP_28000002_27_M", 5029, rng.lognormal(0, 0.5, 30))
    samples = read(tmp_path)
    assert set(samples.predictors) == {"Cd in PM10", "PM10"}
    assert samples.values["PM10"][samples.station == "28000001"].isna().all()


def test_uk_air_with_two_sites(parse):
    data = parse("""
        Hourly measurement data supplied by UK-air on 01/02/2025
        All Data GMT hour ending
        Site Name,,"North",,"South",
        Latitude,,56.5,,51.5,
        Longitude,,-3,,-1,
        Date,Time,"Ozone",Status,"Ozone",Status
        2024-01-01,23:00:00,10,V ugm-3,No data,V ugm-3
        2024-01-01,24:00:00,11,S ugm-3,21,P ugm-3

        End
        """)
    assert list(data.station) == ["North", "South"] * 2
    assert_allclose(data.values["Ozone"], [10, NAN, NAN, 21])
    assert (str(data.start[0]), data.columns["Ozone"].unit) == ("2024-01-01T22:00:00", "µg/m³")
    assert data.coordinates["South"] == (51.5, -1)


def test_uk_air_yearly_file_of_a_site(parse):
    data = parse("""
        Data supplied by UK-AIR on 1/5/2025
        All Data GMT hour ending
        Status: R =Ratified P=Provisional,P*=As supplied
        ,,North Town,,
        Date,time,"PM<sub>10</sub> particulate matter (Hourly measured)",status,unit

        01-02-2025,01:00,11.5,R,ugm-3 (Ref.eq)
        ##01-02-2025,02:00,12.5,P,ugm-3 (Ref.eq)
        """)
    assert_allclose(data.values, [[11.5], [12.5]])
    assert [(column.quantity, column.unit) for column in data.columns.values()] == [("pm10", "µg/m³")]
    assert (data.countries, str(data.start[0])) == ({"North Town": "GB"}, "2025-02-01T00:00:00")


def test_uk_air_matrix_of_days_and_hours(parse):
    hours = ",".join(f" {hour:02}:00" for hour in range(1, 25))
    values = np.arange(48).reshape(2, 24) + 0.5
    data = parse(
        "Data supplied by UK-AIR on 1/11/2022\nAll Data GMT hour ending  \nRows begining ## are Provisional\n"
        f"North Town Nitrogen dioxide ug/m-3\n   Date   ,{hours}\n"
        f"01-02-2022,{','.join(map(str, values[0]))}\n##02-02-2022,{','.join(map(str, values[1]))}\n"
    )
    assert_allclose(data.values.iloc[:, 0], values.ravel())
    assert [(column.quantity, column.unit) for column in data.columns.values()] == [("no2", "µg/m³")]
    assert (data.stations, str(data.start[0])) == (["North Town"], "2022-02-01T00:00:00")


def test_aqs_monitors(parse):
    text = """
        "Date","Source","Site ID","POC","Daily Mean PM10 Concentration","UNITS","DAILY_AQI_VALUE"
        "01/02/2019","AQS","010010001","1","10","ug/m3 SC","9"
        "01/02/2019","AQS","010010001","2","20","ug/m3 SC","19"
        """
    assert parse(text).stations == ["010010001 POC 1", "010010001 POC 2"]
    data = parse(text, duplicates="mean")
    assert data.values.to_dict("list") == {"Daily Mean PM10 Concentration": [15]}
    assert (data.stations, str(data.start[0])) == (["010010001"], "2019-01-02T00:00:00")


def test_aqs_hourly(parse):
    data = parse("""
        State Code,County Code,Site Num,Parameter Code,POC,Parameter Name,Date Local,Time Local,Date GMT,\
Sample Measurement,Units of Measure,MDL,Qualifier
        1,3,10,42401,1,Sulfur dioxide,2019-01-02,00:00,2019-01-02,0.1,Parts per billion,0.2,MD
        1,3,10,42401,1,Sulfur dioxide,2019-01-02,01:00,2019-01-02,2.5,Parts per billion,0.2,
        """)
    assert (data.stations, data.columns["Sulfur dioxide"].unit) == (["010030010"], "ppb")
    assert list(data.censored["Sulfur dioxide"]) == [True, False]


def test_aqs_hours_stay_on_standard_time(parse):
    hours = pd.date_range("2019-03-10", periods=5, freq="h")
    header = "State Code,County Code,Site Num,Parameter Code,POC,Parameter Name,Date Local,Time Local,"
    rows = [
        f"1,3,10,1,1,Ozone,{hour:%F,%R},{hour + pd.Timedelta(hours=6):%F,%R},{hour.hour}" for hour in hours
    ]
    text = "\n".join([f"{header}Date GMT,Time GMT,Sample Measurement", *rows])
    for zone in (None, "America/Chicago"):
        assert list(parse(text, timezone=zone).start) == list(hours)


def test_aqs_day_is_its_plain_mean_with_events_included(parse):
    data = parse("""
        State Code,County Code,Site Num,Parameter Code,POC,Parameter Name,Sample Duration,Date Local,\
Event Type,Arithmetic Mean
        1,3,10,42101,1,Carbon monoxide,1 HOUR,2020-09-10,Included,1.5
        1,3,10,42101,1,Carbon monoxide,1 HOUR,2020-09-10,Excluded,0.2
        1,3,10,42101,1,Carbon monoxide,8-HR RUN AVG END HOUR,2020-09-10,Included,1.1
        1,3,10,42101,1,Carbon monoxide,8-HR RUN AVG END HOUR,2020-09-11,None,0.4
        """)
    assert data.values.to_dict("list") == {"Carbon monoxide": [1.5, 0.4]}


@pytest.mark.parametrize(
    "text",
    [
        "Date,Source,Site ID,POC,NO2,UNITS,DAILY_OBS_COUNT\n01/13/2023,AQS,10,1,7.5,ppb,24",
        "Date,Source,Site ID,POC,Daily Mean NO2 Concentration,UNITS\n13/01/2023,AQS,10,1,7.5,ppb",
        "State Code,County Code,Site Num,Parameter Code,POC,Date Local,NO2\n1,3,10,42602,1,2023-01-13,7.5",
        "AirPollutant,Concentration,DatetimeBegin\nNO2,7.5,2023-01-13",
        "Samplingpoint,Pollutant,Start,End,Value\nPL0001A,NO2,2023-01-13,2023-01-14,7.5",
        "ダウンロードした時刻\ndate,NO2\n2023-01-13,7.5",
    ],
)
def test_an_edited_export_is_still_read(parse, text):
    data = parse(text)
    assert [column.quantity for column in data.columns.values()] == ["no2"]
    assert (data.values.iloc[0, 0], str(data.start[0])) == (7.5, "2023-01-13T00:00:00")


def test_a_column_added_to_an_export_is_read(parse):
    data = parse(
        "Date,Source,Site ID,POC,Daily Mean PM10 Concentration,STATE_CODE,BaP\n01/13/2023,AQS,1,1,20,6,0.5"
    )
    assert data.values.to_dict("list") == {"Daily Mean PM10 Concentration": [20], "BaP": [0.5]}


EBAS = """
    20 1001
    Somebody, A.
    XX01L, An institute
    Somebody, A.
    EMEP
    1 1
    2021 01 01 2022 01 01
    0
    days from file reference point
    4
    1 1 1 1
    999.999999 9.99 999 9.999999
    end_time of measurement, days from the file reference point
    benzo_a_pyrene, ng/m3
    pm10_mass, ug/m3
    numflag, no unit
    0
    2
    Station code:    XX0001R
    starttime endtime BaP PM10 flag
    0.250000 1.250000 1.50  20 0.000000
    7.250000 8.250000 0.02 999 0.781000
    14.25000 15.25000 3.00  30 0.630530
    21.25000 22.25000 4.00  40 0.456100
    """


def test_ebas_keeps_what_fell_with_the_rain_apart_from_the_air(write):
    rain = EBAS.replace("pyrene, ng/m3", "pyrene, ng/l").replace(
        "pm10_mass, ug/m3", "precipitation_amount, mm"
    )
    rain = rain.replace("20 1001", "21 1001").replace(
        "    2\n    Station", "    3\n    Matrix: precip\n    Station"
    )
    data = read_measurements([write(rain, "rain.nas"), write(EBAS, "air.nas")])
    assert [name for name, column in data.columns.items() if column.quantity == "bap"] == [
        "benzo_a_pyrene, ng/m3"
    ]


def test_ebas(parse):
    data = parse(EBAS)
    assert_allclose(data.values, [[1.5, 20], [0.01, NAN], [NAN, NAN], [4, 40]])
    assert data.censored.to_dict("list") == {"benzo_a_pyrene, ng/m3": [False, True, False, False]}
    assert [column.quantity for column in data.columns.values()] == ["bap", "pm10"]
    assert (data.stations, str(data.start[1])) == (["XX0001R"], "2021-01-08T06:00:00")
    with pytest.raises(InputError, match="not a whole NASA Ames"):
        parse(EBAS[:-20])


@pytest.mark.parametrize(
    ("second", "names"),
    [
        ("benzo_a_pyrene, pg/m3, Statistics=uncertainty", ["benzo_a_pyrene, pg/m3"]),
        ("temperature, K, Location=instrument internal", ["benzo_a_pyrene, pg/m3"]),
        (
            "benzo_a_pyrene, pg/m3, Matrix=air+aerosol, Detection limit=0.005 ng/m3",
            ["benzo_a_pyrene (pm10), pg/m3", "benzo_a_pyrene (air+aerosol), pg/m3"],
        ),
    ],
)
def test_ebas_name_and_unit_are_the_first_two_fields(parse, second, names):
    first = "benzo_a_pyrene, pg/m3, Matrix=pm10, Detection limit=0.005 ng/m3"
    data = parse(EBAS.replace("benzo_a_pyrene, ng/m3", first).replace("pm10_mass, ug/m3", second))
    assert list(data.columns) == names
    assert {(column.quantity, column.unit) for column in data.columns.values()} == {("bap", "pg/m³")}


def test_cpcb_with_two_blocks(parse):
    blocks = [
        f"{station}\nPrescribed Standards,,0-60\nExceeding Standards,,NA\nRemarks\nFrom Date,To Date,CO\n"
        f"01-04-2020 00:00,01-04-2020 01:00,{value}\n01-04-2020 01:00,01-04-2020 02:00,None\n"
        for station, value in (("East", 0.5), ("West", 0.7))
    ]
    data = parse("CENTRAL POLLUTION CONTROL BOARD\n\n" + "\n".join(blocks))
    assert_allclose(data.values["CO"], [0.5, 0.7, NAN, NAN])
    assert (data.stations, data.columns["CO"].unit) == (["East", "West"], "mg/m³")
    assert str(data.start[0]) == "2020-04-01T00:00:00"


def test_gios_with_imgw(tmp_path, write):
    rows = [["Nr", 1, 2], ["Kod stacji", "XxOne", "XxTwo"], ["Wskaźnik", "BaP(PM10)", "BaP(PM10)"]]
    rows += [[pd.Timestamp("2010-01-01"), 1.5, "2,5"], [pd.Timestamp("2010-01-02"), None, 3.5]]
    pd.DataFrame(rows).to_excel(tmp_path / "2010_BaP(PM10)_24g.xlsx", header=False, index=False)
    weather = """
        "123456789","ŁĄKA","2010","01","01",1.6,"",.0,"8",-4.5,"",1.7,"",82.0,"",999.0,"",1016.0,"",.0,"9",.0,"9"
        "123456789","ŁĄKA","2010","01","02",,"9",5.1,"",3.5,"",6.9,"",87.0,"",976.0,"",991.0,"",2.2,"",4.4,""
        """
    write(weather, "s_d_t_789_2010.csv", "cp1250")
    assert read_measurements(tmp_path).stations == ["XxOne", "XxTwo"]
    data = read_measurements(tmp_path, station="XxTwo")
    assert_allclose(
        data.values[["BaP(PM10)", "temp", "wind", "cloud"]], [[2.5, -4.5, NAN, 1.6], [3.5, 3.5, 5.1, 0]]
    )
    assert not data.columns["BaP(PM10)"].unit_assumed
    assert "GIOŚ" in data.credit[0]


def test_gios_station_code_that_was_cut_at_its_hyphen(tmp_path):
    rows = [
        ["Kod stacji", "XxOne", "XxTwo"],
        ["Wskaźnik", "SO2", "Old"],
        ["Czas uśredniania", "24g", "SO2-24g"],
        [pd.Timestamp("2010-01-01"), 1.5, 2.5],
    ]
    pd.DataFrame(rows).to_excel(tmp_path / "2010_SO2_24g.xlsx", header=False, index=False)
    data = read_measurements(tmp_path)
    assert list(data.station) == ["XxOne", "XxTwo-Old"]
    assert data.values.to_dict("list") == {"SO2": [1.5, 2.5]}


def test_gios_pollutant_keeps_its_hyphen(tmp_path):
    rows = [["Kod stacji", "XxOne"], ["Wskaźnik", "o-ksylen"], ["Czas uśredniania", "24g"]]
    rows += [[pd.Timestamp("2010-01-01"), 1.5]]
    pd.DataFrame(rows).to_excel(tmp_path / "2010_o-ksylen_24g.xlsx", header=False, index=False)
    data = read_measurements(tmp_path)
    assert (list(data.station), list(data.columns)) == (["XxOne"], ["o-ksylen"])


def test_gios_hours_under_rows_without_labels(tmp_path):
    rows = [[None, 1], [None, "XxOne"], [None, "C6H6"], [None, "1g"], [None, "ug/m3"]]
    rows += [["Czas pomiaru", "XxOne-C6H6-1g"], [pd.Timestamp("2018-12-31 23:00:43"), "1,5"]]
    rows += [[pd.Timestamp("2019-01-01 00:00:44"), "2,5"]]
    pd.DataFrame(rows).to_excel(tmp_path / "benzene.xlsx", header=False, index=False)
    data = read_measurements(tmp_path)
    assert list(data.start.astype(str)) == ["2018-12-31T22:00:00", "2018-12-31T23:00:00"]
    assert (data.values.to_dict("list"), data.countries) == ({"C6H6": [1.5, 2.5]}, {"XxOne": "PL"})
    assert "GIOŚ" in data.credit[0]


@pytest.mark.parametrize("day", ["01/{}/23 12:00", "2023-01-{} 12:00", "2023-01-{} 23:59:59"])
def test_gios_daily_values_are_of_calendar_days(parse, day):
    data = parse(f"""
        Nr,1
        Kod stacji,XxOne
        Wskaźnik,BaP(PM10)
        Czas uśredniania,24g
        Jednostka,ng/m3
        Kod stanowiska,XxOne-BaP(PM10)-24g
        {day.format(12)},1.2
        {day.format(13)},2.5
        """)
    assert (str(data.start[0]), list(data.days)) == ("2023-01-12T00:00:00", [1, 1])


def test_uk_air_keeps_each_status_with_its_pollutant_under_a_row_of_titles(parse):
    data = parse(
        """
        Data supplied by UK-AIR on 1/5/2022
        Site Name,,Ely,,,
        Start Date,End Date,Benzo(a)pyrene,Status,Chrysene,Status
        01/01/2021,31/01/2021,0.5,V ngm-3,0.7,S ngm-3
        01/02/2021,28/02/2021,0.4,S ngm-3,0.6,V ngm-3
        """
    )
    assert_allclose(data.values, [[0.5, NAN], [NAN, 0.6]])
    assert data.columns["Benzo(a)pyrene"].unit == "ng/m³"
