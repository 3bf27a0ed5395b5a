"""Small look-alikes of each weather service's files, with made-up values."""

import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bapfate.data import read_measurements
from bapfate.errors import InputError

NAN = np.nan


def described(data):
    return {name: (column.quantity, column.unit) for name, column in data.columns.items()}


KNMI_DAILY = """
    # BRON: KONINKLIJK NEDERLANDS METEOROLOGISCH INSTITUUT (KNMI)
    #
    # STN      LON(east)   LAT(north)     ALT(m)  NAME
    # 901:         5.100       52.200       1.50  DEN OORD
    # 902:         6.300       53.100      -2.00  ELDERS
    #
    # YYYYMMDD = Datum (YYYY=jaar MM=maand DD=dag);
    # DDVEC    = Windrichting in graden (360=noord; 0=windstil);
    # TG       = Temperatuur (in 0.1 graden Celsius);
    # RH       = Neerslag (in 0.1 mm) (-1 voor <0.05 mm);
    # TXH      = Uurvak waarin TX is gemeten;
    #
    # STN,YYYYMMDD,DDVEC,   TG,   RH,  TXH,   NG
    #
      901,20210301,  360,   -1,   -1,   14,    9
      901,20210302,    0,  125,  260,   15,
      902,20210301,   90,     ,    7,   13,    8
    """


def test_knmi_daily(parse):
    data = parse(KNMI_DAILY)
    assert list(data.station) == ["901", "902", "901"]
    assert_allclose(data.values, [[360, -0.1, 0, NAN], [90, NAN, 0.7, 8], [NAN, 12.5, 26, NAN]])
    assert described(data)["RH"] == ("precipitation", "mm")
    assert data.coordinates["902"] == (53.1, 6.3)


def test_knmi_names_a_cell_that_is_no_number(parse):
    with pytest.raises(InputError, match="row 16, column 'TG'"):
        parse(KNMI_DAILY.replace("125", "12o"))


def test_knmi_hours_end_at_their_number(parse):
    data = parse(
        """
        # STN,YYYYMMDD,   HH,   DD,   FH,    T,    P,    N,    U,   WW,    R

          901,20210630,   23,  990,   10,  155,10132,    8,   91,   10,    0
          901,20210630,   24,   20,   30,  151,10130,    4,   93,   61,    1
        """,
        timezone="Europe/Amsterdam",
    )
    assert list(data.start.astype(str)) == ["2021-06-30T23:00:00", "2021-07-01T00:00:00"]
    assert_allclose(data.values, [[NAN, 1, 15.5, 1013.2, 8, 91], [20, 3, 15.1, 1013, 4, 93]])


def test_knmi_as_a_spreadsheet_saves_it_with_a_column_added(parse):
    data = parse("STN;YYYYMMDD;TG;BaP\n901;20210301;55;1,5\n901;20210302;61;0,7")
    assert data.values.to_dict("list") == {"TG": [5.5, 6.1], "BaP": [1.5, 0.7]}


def test_dwd_zip_gives_its_series_and_the_last_position(tmp_path):
    members = {
        "Metadaten_Geographie_00901.txt": "Stations_id;Stationshoehe;Geogr.Breite;Geogr.Laenge;von_datum;"
        "bis_datum;Stationsname\n 901; 80.00; 50.1; 10.1;19500101;19691231;Ort\n"
        " 901; 82.00; 50.2; 10.3;19700101;        ;Ort\n",
        "Metadaten_Fehldaten_00901.txt": "Stations_ID;Stations_Name;Parameter;Von_Datum;Bis_Datum;"
        "Anzahl_Fehlwerte;eor;\n901;Ort;TMK;01.03.2021;02.03.2021;4;eor;\n",
        "Metadaten_Geraete_00901.html": "<html></html>",
        "produkt_klima_tag_00901.txt": "STATIONS_ID;MESS_DATUM;QN_3;  FM; RSK;RSKF; TMK;  PM;eor\n"
        "  901;20210301;   10; 2.5; 0.6;   6;-1.5; 999.0;eor\n"
        "  901;20210302;   10;-999; 0.0;   0; 3.0;-999;eor\n",
    }
    with zipfile.ZipFile(tmp_path / "tageswerte_KL_00901.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    data = read_measurements(tmp_path / "tageswerte_KL_00901.zip")
    assert_allclose(data.values, [[2.5, 0.6, -1.5, 999], [NAN, 0, 3, NAN]])
    assert described(data)["FM"] == ("wind_speed", "m/s")
    assert data.coordinates == {"901": (50.2, 10.3)}


def test_dwd_hourly_files_join_on_the_station_clock(write):
    air = write("start,end,bap\n2021-03-01 01:00,2021-03-01 02:00,1")
    rows = "STATIONS_ID;MESS_DATUM;QN_3;{};eor\n901;2021030100;3;{};eor\n901;2021030101;3;{};eor\n"
    wind = write(rows.format("F;D", "1.5;990", "4.0;200"), "produkt_ff.txt")
    rain = write(rows.format("R1;RS_IND;WRTR", "0.0;0;0", "1.4;1;6"), "produkt_rr.txt")
    data = read_measurements([air, wind, rain], timezone="Europe/Berlin")
    assert_allclose(data.values.dropna(subset="bap")[["F", "D", "R1"]], [[1.5, NAN, 1.4]])


GSOD_TEXT = """
    STN--- WBAN   YEARMODA    TEMP       SLP        WDSP     GUST    MAX   PRCP   SNDP   FRSHTT
    012340 99999  20210301    50.0 24   999.9 24   10.0 24  999.9   68.0*  0.50G 999.9  010000
    012340 99999  20210302  9999.9  0  9999.9  0  999.9  0   20.0   32.0  99.99    2.0  000000
    STN--- WBAN   YEARMODA    TEMP       SLP        WDSP     GUST    MAX   PRCP   SNDP   FRSHTT
    012340 99999  20210303    14.0 24  1020.0 24    0.0 24  999.9   23.0   0.00H 999.9  010000
    """


def test_gsod_is_converted_to_metric_units(parse):
    data = parse(GSOD_TEXT)
    assert data.stations == ["01234099999"]
    expected = [
        [10, 999.9, 5.144, NAN, 20, 12.7, NAN],
        [NAN, NAN, NAN, 10.289, 0, NAN, 5.08],
        [-10, 1020, 0, NAN, -5, NAN, NAN],
    ]
    assert_allclose(data.values, expected, atol=1e-3)
    assert described(data)["MAX"] == ("maximum_temperature", "°C")


def test_gsod_csv(parse):
    data = parse("""
        "STATION","DATE","LATITUDE","LONGITUDE","NAME","TEMP","TEMP_ATTRIBUTES","STP","STP_ATTRIBUTES","FRSHTT"
        "01234099999","2021-03-01","60.5","5.25","A TOWN, NO","  41.0","24","003.5","24","010000"
        "01234099999","2021-03-02","60.5","5.25","A TOWN, NO","  23.0"," 8","999.9"," 0","000000"
        """)
    assert_allclose(data.values, [[5, 1003.5], [-5, NAN]])
    assert data.coordinates == {"01234099999": (60.5, 5.25)}


def test_isd_lite(write):
    text = """
        2021 03 01 00   -37   -54 10153     0     0     8    -1 -9999
        2021 03 01 01    76 -9999 -9999   360    36    10    12    25
        """
    data = read_measurements(write(text, "012340-99999-2021"), timezone="Asia/Tokyo")
    assert_allclose(
        data.values, [[-3.7, -5.4, 1015.3, NAN, 0, 8, 0, NAN], [7.6, NAN, NAN, 360, 3.6, NAN, 1.2, 2.5]]
    )
    assert (data.stations, str(data.start[0])) == (["01234099999"], "2021-03-01T09:00:00")


def test_jma(write):
    text = """
        ダウンロードした時刻：2024/01/05 10:00:00

        ,京都,京都,京都,京都,京都,京都,京都,京都,京都
        年月日時,気温(℃),気温(℃),気温(℃),風速(m/s),風速(m/s),風速(m/s),風速(m/s),天気,天気
        ,,,,,,風向,風向,,
        ,,品質情報,均質番号,,品質情報,,品質情報,,品質情報
        2024/1/1 1:00:00,3.5,8,1,1.2,8,北北西,8,2,8
        2024/1/1 2:00:00,9.9,2,1,0.1,5,静穏,8,10,8
        """
    data = read_measurements(write(text, encoding="cp932"))
    assert_allclose(data.values, [[3.5, 1.2, 337.5], [NAN, 0.1, NAN]])
    assert [column.quantity for column in data.columns.values()] == [
        "temperature",
        "wind_speed",
        "wind_direction",
    ]
    assert (data.stations, str(data.start[0])) == (["京都"], "2024-01-01T00:00:00")


def test_jma_symbols_and_a_date_in_parts(parse):
    data = parse("""
        ダウンロードした時刻：2024/01/05 10:00:00

        ,,,,京都,京都,京都
        年,月,日,時,気温(℃),降水量(mm),雲量(10分比)
        ,,,,,,
        2024,1,1,22,2.4 ),--,0+
        2024,1,1,23,2.6 ],4.5,10-
        2024,1,1,24,///,×,#
        """)
    assert_allclose(data.values, [[2.4, 0, 0], [NAN, 4.5, 10], [NAN, NAN, NAN]])
    assert str(data.end[-1]) == "2024-01-02T00:00:00"


def test_jma_means_of_several_days(parse):
    data = parse("""
        ダウンロードした時刻：2024/01/05 10:00:00

        集計開始,集計終了,京都
        年月日,年月日,平均気温(℃)
        2023/1/1,2023/1/7,3.5
        2023/1/8,2023/1/14,4.5
        """)
    assert list(data.days) == [7, 7]


def test_open_meteo_sums_the_hour_before(write):
    text = """
        latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation
        -33.5,151.2,38.0,36000,Australia/Sydney,AEST

        time,temperature_2m (°C),rain (mm),weather_code (wmo code)
        2025-05-16T10:00,9,0.0,3
        2025-05-16T11:00,11,0.5,61
        """
    air = write("start,end,bap\n2025-05-16T00:00Z,2025-05-16T01:00Z,1")
    data = read_measurements([air, write(text, "weather.csv")])
    assert_allclose(data.values.dropna(subset="bap"), [[1, 9, 0.5]])
    assert data.coordinates == {"station": (-33.5, 151.2)}


def test_meteostat_daily(parse):
    data = parse("date,tavg,tmin,tmax,prcp,snow,wdir,wspd,wpgt,pres,tsun\n2024-01-01,5,1,9,0,,200,8.1,,1014,")
    assert (data.columns["wspd"].unit, data.columns["wdir"].is_direction) == ("km/h", True)


@pytest.mark.parametrize(
    "text",
    [
        "time,temp,dwpt,rhum,prcp,snow,wspd,coco\n2024-01-01 00:00,5,1,80,0,,7,3\n"
        "2024-01-01 01:00,6,1,80,0,,7,8",
        "year,month,day,hour,temp,temp_source,wspd,coco\n2024,1,1,0,5,metar,7,3\n2024,1,1,1,6,metar,7,8",
    ],
)
def test_meteostat_hours_are_in_utc_and_conditions_are_codes(parse, text):
    data = parse(text, timezone="Europe/Athens")
    assert (str(data.start[0]), data.columns["wspd"].unit) == ("2024-01-01T02:00:00", "km/h")
    assert "coco" not in data.columns


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            """
            24-28 TG   : mean temperature in 0.1 C

            STAID, SOUID,    DATE,   TG, Q_TG
                7,100001,20210301,  -15,    0
                7,100001,20210302,  310,    1
                7,100001,20210303,-9999,    9
            """,
            {"TG": ("°C", [-1.5, NAN, NAN])},
        ),
        (
            """
            STATION,DATE,LATITUDE,LONGITUDE,ELEVATION,NAME,PRCP,PRCP_ATTRIBUTES,TMIN,TMIN_ATTRIBUTES,WT01
            XX007,2021-03-01,51.1,16.9,120,ELY,   12,",,E",  -31,",,E",1
            XX007,2021-03-02,51.1,16.9,120,ELY,    0,"T,,E",  250,",I,E",
            """,
            {"PRCP": ("mm", [1.2, 0]), "TMIN": ("°C", [-3.1, NAN])},
        ),
        (
            """
            NUM_POSTE;NOM_USUEL;LAT;LON;ALTI;AAAAMMJJHH;T;QT;HTN;QHTN;DD;QDD;DIR;QDIR
            7;ICI;48.8;2.3;75;2021030100;4.5;1;2310;9;360;1;12;9
            7;ICI;48.8;2.3;75;2021030101;24.5;2;59;9;0;1;15;9
            """,
            {"T": ("°C", [4.5, NAN]), "DD": ("°", [360, NAN])},
        ),
        (
            """
            fecha,indicativo,nombre,provincia,altitud,prec,dir,horaracha
            2021-03-01,7X,AQUI,ALLI,172,"3,5",27,13:20
            2021-03-02,7X,AQUI,ALLI,172,Ip,99,Varias
            """,
            {"prec": ("mm", [3.5, 0]), "dir": ("°", [270, NAN])},
        ),
        (
            """
            STN,YYYYMMDD,  T10,   SX,
            901,20210301,   12,    0,
            901,20210302,     ,  997,
            """,
            {"T10": ("°C", [1.2, NAN])},
        ),
        (
            """
            STATIONS_ID;MESS_DATUM;QN_3;   D;eor
            7;2021030100;3;   0;eor
            7;2021030101;3; 360;eor
            """,
            {"D": ("°", [NAN, 360])},
        ),
    ],
    ids=["ECA&D", "GHCN", "Météo-France", "AEMET", "KNMI", "DWD"],
)
def test_an_archives_codes_become_measurements(parse, text, expected):
    data = parse(text)
    assert {name: column.unit for name, column in data.columns.items()} == {
        name: unit for name, (unit, _) in expected.items()
    }
    for name, (_, values) in expected.items():
        assert_allclose(data.values[name], values)
    assert data.stations != ["station"]


def test_titles_that_speak_of_data_are_no_header_above_years_and_months(parse):
    data = parse(
        """
        Estimated data is marked with a * after the value.
        Sunshine data from one kind of sensor is marked with a #, and other sunshine data is left bare.
           yyyy  mm   tmax    tmin      af    rain     sun
                      degC    degC    days      mm   hours
           2021   1    7.6     1.7       8    21.1    28.8#
           2021   2    8.6*    2.7       5    31.1    58.8#
           2021   3    9.6     3.7       2    41.1    98.8#  Provisional
        """
    )
    assert list(data.values["tmax"]) == [7.6, 8.6, 9.6]
