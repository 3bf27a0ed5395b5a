import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given
from hypothesis import strategies as st

from bapfate.app.quoting import quote_override, readable, with_typed_keys


def understood(override, sweep=False):
    """The value of each job, after the second parsing that Hydra's sweeper puts it through."""
    parser = OverridesParser.create()
    parsed = parser.parse_override(quote_override(override, sweep=sweep))
    texts = (
        parsed.sweep_string_iterator() if parsed.is_sweep_override() else [parsed.get_value_element_as_str()]
    )
    return [with_typed_keys(parser.parse_override(f"key={text}").value()) for text in texts]


@pytest.mark.parametrize(
    ("override", "value"),
    [
        ("data.target=B[a]P", "B[a]P"),
        ("data.target=PM2.5 (µg/m³)", "PM2.5 (µg/m³)"),
        ("data.target=Benzo(a)pyrene", "Benzo(a)pyrene"),
        ("data.target=1,3-butadiene", "1,3-butadiene"),
        ('data.target="B[a]P"', "B[a]P"),
        ("data.target=null", None),
        ("data.path=dane/Wrocław (2).csv", "dane/Wrocław (2).csv"),
        ("data.path=St John's.csv", "St John's.csv"),
        (r"data.path=C:\Users\a b\x.csv", r"C:\Users\a b\x.csv"),
        (r"data.path=\\lab\share\x.csv", r"\\lab\share\x.csv"),
        ("data.path=~/x.csv", "~/x.csv"),
        ("data.path=[čačak.csv, 天気 (1).csv]", ["čačak.csv", "天気 (1).csv"]),
        ('data.predictors=[B[b]F,"a,b",424]', ["B[b]F", "a,b", "424"]),
        ("data.separator=;", ";"),
        ("data.separator=,", ","),
        ("data.units={bap:ng/m3,pm10:ug/m3}", {"bap": "ng/m3", "pm10": "ug/m3"}),
        ("data.units={bap:ng/m³}", {"bap": "ng/m³"}),
        ("data.units={B[a]P:ng/m³, PM2.5 (µg/m³): mg/m3}", {"B[a]P": "ng/m³", "PM2.5 (µg/m³)": "mg/m3"}),
        ("data.rename_stations={Łódź-Widzew:Łódź,007:京都}", {"Łódź-Widzew": "Łódź", "007": "京都"}),
        ("data.per_file={pogoda ż.csv:{date_format:%H:%M}}", {"pogoda ż.csv": {"date_format": "%H:%M"}}),
        ("rules.fixed_cuts={B[a]P:[1,5]}", {"B[a]P": [1, 5]}),
        ('report.labels={pm10:PM₁₀,"1,3: b":x}', {"pm10": "PM₁₀", "1,3: b": "x"}),
        ("report.labels={}", {}),
        ("out=1.10", "1.10"),
        ("out=results/${seed}", "results/${seed}"),
        ("steps=[model,report]", ["model", "report"]),
        ("steps=[]", []),
        ("seed=3", 3),
    ],
)
def test_values_need_no_inner_quotes(override, value):
    assert understood(override) == [value]


@pytest.mark.parametrize(
    ("override", "values"),
    [
        ("seed=range(1,4)", [1, 2, 3]),
        ("data.target=B[a]P,PM10", ["B[a]P", "PM10"]),
        ("data.path=čačak.csv,b (1).csv", ["čačak.csv", "b (1).csv"]),
        ("steps=[model],[model,explain]", [["model"], ["model", "explain"]]),
    ],
)
def test_sweeps_stay_sweeps(override, values):
    assert understood(override, sweep=True) == values


def test_a_comma_in_the_name_of_an_existing_file_is_no_sweep(tmp_path):
    file = tmp_path / "Kraków, al. Krasińskiego.csv"
    file.touch()
    assert understood(f"data.path={file}", sweep=True) == [str(file)]


@given(st.text("abZ019 ()[],.-_µł日#&;=:'", max_size=12))
def test_any_name_arrives_as_typed(middle):
    assert understood(f"data.target=x{middle}y") == [f"x{middle}y"]


@given(st.text("abZ019 ()[],.-_µł日#&;=:'", max_size=12))
def test_a_mapping_is_recorded_so_that_it_can_be_typed_again(middle):
    recorded = readable(quote_override(f'data.units={{"x{middle}":ppb}}', sweep=False))
    assert f"x{middle}" in recorded
    assert understood(recorded) == [{f"x{middle}": "ppb"}]
