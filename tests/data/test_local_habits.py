"""Sheets as laboratories in Poland, Germany and Serbia keep them."""

import numpy as np
import pandas as pd
import pytest

from bapfate.data import read, read_measurements
from bapfate.errors import InputError


def days(times):
    return [f"{time!s:.10}" for time in times]


@pytest.mark.parametrize(
    ("header", "cells", "starts"),
    [
        ("Data", ["4 września 2021", "5 października 2021"], ["2021-09-04", "2021-10-05"]),
        ("Data", ["4.IX.2021", "5.X.2021"], ["2021-09-04", "2021-10-05"]),
        ("Data", ["04.09.2021 r.", "05.10.2021 r."], ["2021-09-04", "2021-10-05"]),
        ("Датум", ["4. септембар 2021.", "5. октобар 2021."], ["2021-09-04", "2021-10-05"]),
        ("Monat", ["Sep 2021", "Okt 2021"], ["2021-09-01", "2021-10-01"]),
        ("Próbka;Pobór", ["1/2021;4.9.2021", "2/2021;5.10.2021"], ["2021-09-04", "2021-10-05"]),
        ("Monat", ["Sep 21", "Okt 21"], ["2021-09-01", "2021-10-01"]),
        ("Monat", ["09.2021", "10.2021"], ["2021-09-01", "2021-10-01"]),
        ("Rok;Miesiąc", ["2021;wrzesień", ";październik"], ["2021-09-01", "2021-10-01"]),
        ("Godina;Mesec;Dan", ["2021;9;4", ";10;5"], ["2021-09-04", "2021-10-05"]),
        (
            "Eingangsdatum;Probenahme",
            ["1.11.2021;4.9.2021", "2.11.2021;5.10.2021"],
            ["2021-09-04", "2021-10-05"],
        ),
    ],
)
def test_dates(parse, header, cells, starts):
    assert days(parse(f"{header};BaP\n{cells[0]};1,5\n{cells[1]};2,5").start) == starts


@pytest.mark.parametrize("header", ["Data początkowa;Data końcowa", "Datum von;Datum bis", "Početak;Kraj"])
def test_end_dates(parse, header):
    assert list(parse(f"{header};BaP\n4.1.2021;10.1.2021;1,5\n11.1.2021;17.1.2021;2,5").days) == [7, 7]


def test_a_single_month_lasts_a_month(parse):
    assert list(parse("month,pm10\n2021-02,30").days) == [28]


def test_a_misspelt_last_month_is_no_footer(parse):
    with pytest.raises(InputError, match="Ocktober"):
        parse("month,bap\nAugust 2021,1.5\nSeptember 2021,2.5\nOcktober 2021,3.5")


def test_hours_of_something_are_no_time_of_day(parse):
    data = parse("date,sunshine hours,heating hours\n2021-03-04,5.25,3.75\n2021-03-05,1.50,12.25")
    assert data.values.to_numpy().tolist() == [[5.25, 3.75], [1.5, 12.25]]


@pytest.mark.parametrize(
    "header",
    ["Messstelle;Datum;Komponente;Messwert;Einheit", "Merno mesto;Datum;Parametar;Vrednost;Jedinica"],
)
def test_long_tables(parse, header):
    data = parse(f"{header}\nA;14.1.2021;BaP;1,5;pg/m³\nB;14.1.2021;BaP;2,5;pg/m³")
    assert (data.stations, data.columns["BaP"].unit) == (["A", "B"], "pg/m³")


@pytest.mark.parametrize(
    "name", ["Windrichtung", "Smer vetra", "wind_deg", "Wind direction at 10 m", "WindDir_D1_WVT", "风向"]
)
def test_wind_directions_average_round_the_circle(parse, name):
    rows = "".join(f"2021-03-04 {hour:02}:00,{(350, 30)[hour % 2]}\n" for hour in range(24))
    assert parse(f"time,{name}\n{rows}", resample="daily").values[name][0] == pytest.approx(10)


def test_no_other_pah_or_paperwork_is_a_predictor(daily):
    others = ["Summe PAK", "Sum of 16 EPA PAHs", "4-ring", "BbF+BkF", "Krizen", "Total", "lnB[a]P", "BaP7d"]
    others += ["Nr próbki", "Probennummer", "Objętość [m3]", "Recovery (%)", "Field blank", "KW"]
    rng = np.random.default_rng(1)
    table = daily.assign(**{name: rng.random(70) for name in [*others, "Ba(PM10)"]})
    assert read(table).predictors == ("pm10", "temp", "Ba(PM10)")


def test_classes_of_the_target_are_copies_of_it(daily):
    assert read(daily.assign(exceeds=1 * (daily["bap"] > 1))).predictors == ("pm10", "temp")


@pytest.mark.parametrize(
    ("name", "code"), [("pm10", -1), ("pm10", -9.9), ("x", -32768), ("wd", 990), ("wind speed", 99.9)]
)
def test_codes_that_the_quantity_cannot_take(daily, name, code):
    table = daily.assign(**{name: np.r_[code, np.linspace(1, 20, 69)]})
    assert read_measurements(table).values[name].count() == 69


@pytest.mark.parametrize(
    ("name", "values"), [("temp", [-9, 3, 5]), ("so2", [-1, 0, 7]), ("so2", [-1, -0.2, 7])]
)
def test_negative_readings_stay(daily, name, values):
    assert list(read_measurements(daily[:3].assign(**{name: values})).values[name]) == values


@pytest.mark.parametrize("cell", ["ND (<0.2)", "< LOD (0.2)"])
def test_a_limit_in_brackets(parse, cell):
    assert list(parse(f"date,bap\n2021-03-04,{cell}\n2021-03-05,1.5").values["bap"]) == [0.1, 1.5]


@pytest.mark.parametrize(("column", "word"), [("type", "Field blank"), ("flag", "invalid")])
def test_blanks_and_invalid_rows_are_no_samples(daily, column, word):
    samples = read(daily.assign(**{column: [word] + [""] * 69}))
    assert list(samples.observed) == list(daily["bap"][1:])


def test_files_that_sample_on_alternate_days_are_stations(write, daily):
    assert read([write(daily[::3], "north.csv"), write(daily[1::3], "south.csv")]).stations == [
        "north",
        "south",
    ]
    halves = [write(pd.concat([daily[:20], daily[50:]]), "cold.csv"), write(daily[20:50], "warm.csv")]
    assert len(read(halves).stations) == 1


@pytest.mark.parametrize("name", ["Szélirány", "WindDir_SD1_WVT"])
def test_a_possible_direction_that_is_averaged_plainly_is_named(parse, name):
    rows = "".join(f"2021-03-04 {hour:02}:00,{(350, 10)[hour % 2]}\n" for hour in range(24))
    data = parse(f"time,{name}\n{rows}", resample="daily")
    assert data.values[name][0] == pytest.approx(180)
    assert any(note.startswith(f"{name}: averaged as plain numbers") for note in data.notes)


def test_labels_typed_in_another_case(parse):
    data = parse("""
        station,date,parameter,value
        Centar,2021-03-11,BaP,1
        centar,2021-03-12,BAP,2
        Centar,2021-03-11,CO,3
        Centar,2021-03-11,Co,4
        """)
    assert data.stations == ["Centar"]
    assert data.values.sum().to_dict() == {"BaP": 3, "CO": 3, "Co": 4}


@pytest.mark.parametrize(
    "edges",
    ["Début prélèvement;Fin prélèvement", "Dal;Al", "Fecha desde;Fecha hasta", "Begindatum;Einddatum"],
)
def test_the_end_of_a_sample_in_other_languages(parse, edges):
    assert list(parse(f"{edges};bap\n14/01/2021;20/01/2021;1,5\n21/01/2021;27/01/2021;2,5").days) == [7, 7]


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("COD_STAZ;Parametro;Data;Valore;UM", "pg/m3"),
        ("Denominazione Stazione;Descr. Parametro;Data;Valore;Descr. Un. misura", "pg / m3"),
        ("Stanice;Veličina;Datum;Hodnota;Jednotka", "pg/m3"),
    ],
)
def test_an_agencys_long_table_gives_its_station_and_unit(parse, header, unit):
    data = parse(f"{header}\nA;BaP;14/01/2021;150;{unit}\nA;BghiPRL;14/01/2021;250;{unit}")
    assert list(data.stations) == ["A"]
    assert [(one.quantity, one.unit) for one in data.columns.values()] == [
        ("bap", "pg/m³"),
        ("other_pah", "pg/m³"),
    ]


def test_geodair_has_the_eeas_codes_of_validity(parse):
    rows = (
        f"2021/03/0{day} 00:00:00;2021/03/0{day} 23:59:59;ATMO;FR7;BaP in PM10;0.{day};ng-m3;A;{validity}"
        for day, validity in ((1, 1), (2, -1), (3, 2))
    )
    header = (
        "Date de début;Date de fin;Organisme;code site;Polluant;valeur;unité de mesure;code qualité;validité"
    )
    data = parse("\n".join([header, *rows]))
    assert list(data.values["BaP in PM10"].fillna(0)) == [0.1, 0, 0.3]
    assert list(data.censored["BaP in PM10"]) == [False, False, True]


def test_a_legend_above_the_table_makes_no_stations_of_its_columns(parse):
    data = parse("XY: mean temperature\n\ndate,XY,ZZ\n2021-03-01,3,17\n2021-03-02,5,12")
    assert list(data.columns) == ["XY", "ZZ"]


@pytest.mark.parametrize(("lag", "length"), [(7, 7), (6, 7), (3, 1), (14, 1)])
def test_a_second_date_of_any_name_is_the_end_if_the_next_sample_follows_on(lag, length):
    starts = pd.date_range("2021-01-14", periods=6, freq="7D")
    table = pd.DataFrame({"hung": starts, "fetched": starts + pd.Timedelta(days=lag), "bap": 1.5})
    assert set(read_measurements(table).days) == {length}


def test_a_long_table_goes_by_its_names_and_not_its_codes(parse):
    data = parse("date,magnitud,nom contaminant,valor\n2021-03-01,27,Benzo(a)pirè,1.5\n2021-03-01,61,Altre,2")
    assert [(name, one.quantity) for name, one in data.columns.items()] == [
        ("Benzo(a)pirè", "bap"),
        ("Altre", None),
    ]
