from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bapfate.assess.outlook import outlook
from bapfate.assess.today import summer_months
from bapfate.data import read
from bapfate.data.samples import Column
from bapfate.data.seasons import NORTHERN_COLD_MONTHS, SOUTHERN_COLD_MONTHS
from bapfate.describe import describe
from experiments.changes import multiplied
from experiments.outlook import heated_town, simulated_scores

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def outlook_of(samples):
    return outlook(samples, describe(samples))


@pytest.fixture(scope="module")
def town():
    return heated_town(0)[0]


def as_target(samples, column):
    return replace(samples, columns={**samples.columns, "bap": column})


def test_the_heating_share_the_cut_and_the_years_are_those_of_a_simulated_town():
    scores = simulated_scores(towns=8)
    assert scores["bias (%)"].abs().max() < 5
    assert scores["covered (%)"].min() >= 75


def test_each_standard_is_met_or_takes_a_cut_or_lies_below_the_summer(town):
    dirty, clean = (outlook_of(multiplied(town, factor)).cuts.set_index("standard") for factor in (1, 0.1))
    limit, reference = "EU limit value for 2030", "WHO-based reference level"
    assert dirty.loc[[limit, reference], "cut_verdict"].tolist() == ["cut", "none would"]
    assert clean.loc[[limit, reference], "cut_verdict"].tolist() == ["met", "cut"]
    assert np.isnan(dirty.loc[reference, "cut_needed"])
    assert clean.loc[limit, "cut_needed"] == 0
    assert dirty.loc[limit, "chance_of_meeting"] < 0.05 < 0.95 < clean.loc[limit, "chance_of_meeting"]


def test_a_station_at_the_limit_has_an_even_chance(town):
    at_limit = multiplied(town, 1 / outlook_of(town).stations.loc[0, "usual"])
    assert outlook_of(at_limit).stations.loc[0, "chance_of_meeting"] == pytest.approx(0.5, abs=0.05)


def test_the_risk_is_the_whos_in_any_unit(town):
    row = outlook_of(town).stations.iloc[0]
    in_picograms = as_target(multiplied(town, 1000), Column("bap", "pg/m³", "pollutant", "bap"))
    assert row["risk"] == pytest.approx(8.7e-5 * row["usual"])
    assert outlook_of(in_picograms).stations.loc[0, "risk"] == pytest.approx(row["risk"], rel=1e-5)


def test_other_pahs_give_an_equivalent_with_a_risk_of_its_own(town):
    bap = town.observed
    table = {
        "date": town.start,
        "BaP [ng/m3]": bap,
        "BbF [ng/m3]": np.where(np.arange(len(bap)) < 200, 2 * bap, np.nan),
        "DahA [pg/m3]": 100 * bap,
        "Pyrene [ng/m3]": 3 * bap,
        "Sum PAH [ng/m3]": 9 * bap,
    }
    found = outlook_of(read(pd.DataFrame(table)))
    row = found.stations.iloc[0]
    assert found.profile["ratio_to_bap"].tolist() == pytest.approx([1, 2, 0.1, 3])
    assert row["bap_equivalent"] == pytest.approx((1 + 0.1 * 2 + 1 * 0.1) * row["usual"])
    assert row["equivalent_risk"] == pytest.approx(6e-7 * row["bap_equivalent"])
    assert row["risk"] == pytest.approx(8.7e-5 * row["usual"])


def test_what_does_not_apply_to_another_target_is_left_out(town):
    ozone = as_target(multiplied(town, 100 / town.observed**2), Column("bap", "µg/m³", "pollutant", "o3"))
    found = outlook_of(ozone)
    assert list(found.stations) == ["station", "start", "end", "usual", "usual_lower", "usual_upper"]
    assert (list(found.tables()), found.notes) == (["outlook"], ())


def test_today_is_the_last_twelve_months_with_all_seasons(town):
    assert outlook_of(town.take(np.arange(60))).tables() == {}
    row = outlook_of(town.take(np.r_[0:365, 500:520])).stations.iloc[0]
    assert row["end"] < pd.Timestamp("2021-01-01")


def test_summer_follows_the_hemisphere():
    assert summer_months(NORTHERN_COLD_MONTHS) == [6, 7, 8]
    assert summer_months(SOUTHERN_COLD_MONTHS) == [1, 2, 12]
