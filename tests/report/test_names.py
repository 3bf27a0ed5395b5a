from bapfate.data.quantities import describe_column
from bapfate.report.names import Names, opening


def names_for(*columns, **labels):
    return Names({name: describe_column(name) for name in columns}, columns[0], labels)


def test_columns_go_by_their_quantity_and_unknown_ones_by_their_own_name():
    names = names_for("bap", "pm10", "pb", "wind", "my_index")
    assert list(map(names, names.columns)) == ["B[a]P", "PM₁₀", "lead", "wind speed", "my_index"]


def test_columns_of_one_quantity_are_told_apart():
    names = names_for("bap", "pressure", "pressure_msl", "TMPS", "T02M", "temp_min", "tmin")
    shown = list(map(names, names.columns))
    assert shown[1:5] == ["pressure", "pressure (msl)", "surface temperature", "temperature at 2 m"]
    assert len(set(shown)) == len(shown)


def test_a_label_wins_and_keeps_its_case():
    names = names_for("bap", "pb", "pm10", pb="ołów", pm10="pH")
    assert (opening(names("pb")), opening(names("pm10"))) == ("Ołów", "pH")
