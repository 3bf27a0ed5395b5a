import pytest

from bapfate.data import read
from bapfate.data.seasons import default_cold_months
from tests.data.records import town

NORTH = town()
SOUTH = NORTH.assign(date=NORTH["date"].shift(-183)).dropna()


@pytest.mark.parametrize("columns", [["bap"], ["bap", "temp"]])
def test_the_hemisphere_is_told_by_temperature_or_else_by_the_target(columns):
    assert 1 in default_cold_months(read(NORTH[["date", *columns]]))
    assert 7 in default_cold_months(read(SOUTH[["date", *columns]]))


def test_a_slight_difference_in_temperature_tells_nothing():
    assert 1 in default_cold_months(read(NORTH.assign(temp=25 - NORTH["temp"] / 50)))
