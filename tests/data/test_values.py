import numpy as np
import pytest
from numpy.testing import assert_allclose

from bapfate.errors import InputError

NAN = np.nan


def column(name, *cells):
    return f"date;{name}\n" + "".join(f"2021-03-{day};{cell}\n" for day, cell in enumerate(cells, 11))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "0,25", "-3"], [1.5, 0.25, -3]),
        (["1.234,5", "1.234", "12,5"], [1234.5, 1234, 12.5]),
        (["1,234.5", "1,234", "1 234.5"], [1234.5, 1234, 1234.5]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["−2.5", " 1e-3 ", "１２"], [-2.5, 0.001, 12]),
        (["1.5", "", "NA", "n/a", "-", "#DIV/0!", "No data", "NaN"], [1.5, *[NAN] * 7]),
        (["1,5", "#N/A", "#NV", "#DZIEL/0!", "#ЗНАЧ!", "#NAME?"], [1.5, *[NAN] * 5]),
        (["998,5", "1.002"], [998.5, 1002]),
        (["0.12 J", "1.5"], [0.12, 1.5]),
        (["12", "-999", "-200", "9999", "31"], [12, NAN, NAN, NAN, 31]),
        (["-150", "-200", "40"], [-150, -200, 40]),
        (["999.9", "1001.5", "998"], [999.9, 1001.5, 998]),
        (["yes", "no", ""], [1, 0, NAN]),
    ],
)
def test_numbers(parse, cells, values):
    assert_allclose(parse(column("x", *cells)).values["x"], values)


def test_a_number_that_could_be_two_is_refused(parse):
    text = column("x", "1,234", "2,500")
    with pytest.raises(InputError, match=r"row 2, column 'x': '1,234'.*data\.decimal"):
        parse(text)
    assert list(parse(text, decimal="comma").values["x"]) == [1.234, 2.5]
    assert list(parse(text, decimal="point").values["x"]) == [1234, 2500]


@pytest.mark.parametrize("word", ["broken", "b.d.", "inf", "1e999", "1.2.3", "12 apples"])
def test_a_stray_word_is_named(parse, word):
    text = column("x", "1.5", word, "2.5")
    with pytest.raises(InputError, match=rf"station\.csv, row 3, column 'x': '{word}'.*data\.missing"):
        parse(text)
    assert_allclose(parse(text, missing=word).values["x"], [1.5, NAN, 2.5])


def test_a_missing_code_can_be_given(parse):
    assert_allclose(parse(column("x", "1.5", "-1.0", "2"), missing=[-1]).values["x"], [1.5, NAN, 2])


def test_non_detects_are_flagged_and_halved(parse):
    data = parse(column("bap", "<0,5", "< 0,2", "n.d.", "<LOD", "1,1", ""))
    assert_allclose(data.values["bap"], [0.25, 0.1, 0.1, 0.1, 1.1, NAN])
    assert list(data.censored["bap"]) == [True, True, True, True, False, False]
    assert "bap 80.0%" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("date,bap\n2021-03-11,n.d.\n2021-03-12,1.5", {"limits": {"benzo[a]pyrene": 0.2}}),
        ("date,bap\nLOD,0.2\n2021-03-11,n.d.\n2021-03-12,1.5", {}),
        ("date,bap,bap LOD\n2021-03-11,<LOD,0.2\n2021-03-12,1.5,0.3", {}),
        ("date,bap_sign,bap\n2021-03-11,<,0.2\n2021-03-12,=,1.5", {}),
        ("date,bap\n2021-03-11,0.2 U\n2021-03-12,1.5", {}),
        ("date,bap,Lab qualifier\n2021-03-11,0.2,U\n2021-03-12,1.5,J", {}),
        ("date,bap,censored\n2021-03-11,0.1,TRUE\n2021-03-12,1.5,FALSE", {}),
        ("date,analyte,qualifier,result\n2021-03-11,bap,<,0.2\n2021-03-12,bap,,1.5", {}),
    ],
)
def test_limits_and_flags_from_elsewhere(parse, text, keys):
    data = parse(text, **keys)
    assert data.values.to_dict("list") == {"bap": [0.1, 1.5]}
    assert list(data.censored["bap"]) == [True, False]


def test_flags_belong_to_the_column_before_them(parse):
    data = parse("date,no2,flag,so2,flag\n2021-03-11,10,ok,3,invalid\n2021-03-12,20,Q,4,ok")
    assert_allclose(data.values, [[10, NAN], [20, 4]])
    assert "no2: values with the unknown flags Q were kept." in data.notes


def test_compass_points(parse):
    data = parse(column("vane", "N", "ssw", "North-East", "Calm", "西北西"))
    assert_allclose(data.values["vane"], [0, 202.5, 45, NAN, 292.5])
    assert data.columns["vane"].is_direction


def test_a_word_among_compass_points_is_the_one_named(parse):
    with pytest.raises(InputError, match=r"row 4, column 'wd': 'gusty'"):
        parse(column("wd", "N", "SW", "gusty", "E"))


@pytest.mark.parametrize(
    ("header", "cell", "unit", "assumed"),
    [
        ("B[a]P [ng m-3]", "1.2", "ng/m³", False),
        ("PM10_ugm3", "30", "µg/m³", False),
        ("NO2", "12 ppb", "ppb", False),
        ("bap", "1.2", "ng/m³", True),
        ("bap", "1200", None, False),
        ("NO2", "12", None, False),
        ("wind", "3", None, False),
        ("temp", "55", None, False),
        ("TMPS", "281", "K", True),
        ("TMPS", "8", "°C", True),
        ("LHTF", "40", "W/m²", True),
    ],
)
def test_units_are_assumed_only_where_custom_and_values_agree(parse, header, cell, unit, assumed):
    data = parse(column(header, cell, cell))
    assert (data.columns[header].unit, data.columns[header].unit_assumed) == (unit, assumed)
    assert any("assumed" in note for note in data.notes) == assumed


def test_units_can_be_given(parse):
    assert parse(column("B[a]P", "3", "4"), units={"bap": "pg/m3"}).columns["B[a]P"].label == "B[a]P (pg/m³)"


@pytest.mark.parametrize("cells", [("0.55", "1,234", "2.5"), ("0,55", "1.234", "2,5")])
def test_one_wrong_decimal_mark_does_not_make_a_thousand(parse, cells):
    with pytest.raises(InputError, match=r"row 3, column 'bap': '1.234' could be two numbers"):
        parse(column("bap", *cells))


def test_r_means_rejected_only_as_a_qualifier(parse):
    text = "date,bap,bap {}\n2021-03-11,0.2,R\n2021-03-12,1.5,"
    assert_allclose(parse(text.format("qualifier")).values["bap"], [NAN, 1.5])
    assert_allclose(parse(text.format("status")).values["bap"], [0.2, 1.5])


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("QC Name", "Valid", "Invalid"),
        ("validity", "1", "-1"),
        ("validité", "1", "0"),
        ("Gültig", "ja", "nein"),
        ("Comments", "new pump", "Void - filter torn"),
        ("Stan", "", "nieważny"),
    ],
)
@pytest.mark.parametrize("layout", ["{1},{0},{2}", "{0},{2},{1}"])
def test_validity_words_count_wherever_they_stand(parse, header, good, bad, layout):
    rows = [("date", header, "bap,pm10"), ("2021-03-11", good, "1.5,30"), ("2021-03-12", bad, "480,0")]
    assert_allclose(parse("\n".join(layout.format(*row) for row in rows)).values, [[1.5, 30], [NAN, NAN]])


@pytest.mark.parametrize("cell", ["InVld", "<Samp", "Calib", "480 (invalid)"])
def test_validity_words_in_the_place_of_a_value(parse, cell):
    data = parse(column("no2", "12", cell, "14"))
    assert_allclose(data.values["no2"], [12, NAN, 14])
    assert "no2" not in data.censored


def test_a_value_that_is_not_validated_yet_is_not_invalid(parse):
    assert parse("date,bap,validated\n2021-03-11,1.5,1\n2021-03-12,2.5,0").values["bap"].count() == 2


def test_flags_and_units_find_their_columns_by_quantity_or_word(parse):
    data = parse("date,BaP flag,pm10,Benzo[a]pyrene conc.,Conc. unit\n2021-03-11,<,30,0.2,pg/m3")
    assert_allclose(data.values, [[30, 0.1]])
    assert [column.unit for column in data.columns.values()] == ["µg/m³", "pg/m³"]


def test_a_mark_that_the_file_does_not_explain_is_refused(parse):
    text = column("no2", "12", "480#", "14")
    with pytest.raises(InputError, match=r"row 3.*If # marks invalid values"):
        parse(text)
    assert_allclose(parse(text, missing="#").values["no2"], [12, NAN, 14])


def test_limits_are_kept_where_they_are_known(parse):
    data = parse("date,bap,below limit\n2021-03-11,<0.2,\n2021-03-12,0.07,yes\n2021-03-13,1.5,no")
    assert_allclose(data.limits["bap"], [0.2, NAN, NAN])


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [("Air quality", "Good", "Bad"), ("Status", "Moderate", "Bad"), ("Invalid hours", 0, 1)],
)
def test_what_only_looks_like_a_flag_removes_nothing(parse, header, first, second):
    assert (
        parse(f"date,pm10,{header}\n2021-03-11,30,{first}\n2021-03-12,150,{second}").values["pm10"].count()
        == 2
    )
