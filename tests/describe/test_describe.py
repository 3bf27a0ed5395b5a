import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bapfate.data import read
from bapfate.data.samples import DAY, Column
from bapfate.data.simulated import samples_from, simulate_daily, simulate_monthly
from bapfate.describe import DescribeSettings, describe
from bapfate.describe.standards import all_standards
from bapfate.describe.statistics import ALL_STATIONS, pieces
from bapfate.errors import InputError

EVERY_STANDARD = DescribeSettings(standards=("EU", "UK", "WHO"))


def year_of(bap=2.0, **predictors):
    """Each day of 2018."""
    return samples_from(pd.DataFrame({"bap": bap, "temp": 5.0, **predictors}, index=range(365)))


def described_as(samples, *columns):
    return replace(samples, columns={**samples.columns, **{column.name: column for column in columns}})


def lasting(days, bap, start="2018-01-01"):
    edges = np.datetime64(start, "s") + np.cumsum([0, *days]) * DAY
    return replace(samples_from(pd.DataFrame({"bap": bap, "temp": 5.0})), start=edges[:-1], end=edges[1:])


def verdicts(samples, column="verdict"):
    return describe(samples, EVERY_STANDARD).verdicts.set_index("standard")[column].to_dict()


def test_a_sample_across_new_year_counts_in_each_year_for_its_days_there():
    annual = describe(lasting([1, 7, 2], [10.0, 2.0, 8.0], start="2018-12-28")).annual
    assert annual["year"].tolist() == [2018, 2019]
    assert annual["mean"].tolist() == pytest.approx([(10 + 3 * 2) / 4, (4 * 2 + 2 * 8) / 6])
    assert annual["coverage"].tolist() == pytest.approx([4 / 365, 6 / 365])


@given(st.lists(st.tuples(st.integers(1, 500), st.floats(0, 100)), min_size=1, max_size=12))
def test_means_equal_those_of_the_same_results_written_out_day_by_day(rows):
    days, bap = map(list, zip(*rows, strict=True))
    samples = lasting(days, bap)
    daily = pd.Series(np.repeat(bap, days), pd.date_range("2018-01-01", periods=sum(days)))
    description = describe(samples)
    by_year, by_month = (
        daily.groupby(part).mean().tolist() for part in (daily.index.year, daily.index.month)
    )
    assert description.annual["mean"].tolist() == pytest.approx(by_year)
    assert description.yearly.query("variable == 'bap'")["mean"].tolist() == pytest.approx(by_year)
    assert description.monthly.query("variable == 'bap'")["mean"].tolist() == pytest.approx(by_month)
    assert pieces(samples, "M").groupby("row")["days"].sum().tolist() == days


@pytest.mark.parametrize(
    ("kept", "reason"),
    [
        (np.arange(0, 365, 3), ""),
        (np.arange(0, 365, 7), ""),
        (np.flatnonzero(np.arange(365) % 46 < 7), ""),  # the law's eight weeks, evenly spread
        (np.arange(31, 365), ""),
        (np.arange(0, 365, 30), "too thin"),
        (np.arange(31, 334), ""),
        (np.r_[0:90, 90:365:3], ""),
        (np.arange(90, 365), "uneven: no sample in Jan–Mar"),
        (np.arange(59, 334), "uneven: no sample in Dec–Feb"),
    ],
)
def test_thin_or_uneven_years_get_no_verdict(kept, reason):
    description = describe(year_of().take(kept))
    year = description.annual.iloc[0]
    assert year["coverage"] == pytest.approx(len(kept) / 365)
    assert year["reason"].startswith(reason)
    assert year["judged"] == (not reason)
    assert set(description.verdicts["verdict"]) == {"no verdict" if reason else "above"}


def test_non_detects_bound_the_mean_and_can_leave_the_verdict_open():
    censored = np.arange(365) % 5 > 0
    samples = replace(year_of(np.where(censored, 0.1, 0.3)), censored=pd.DataFrame({"bap": censored}))
    samples = replace(samples, limits=pd.DataFrame({"bap": np.where(censored, 0.2, np.nan)}))
    year = describe(samples).annual.iloc[0]
    assert year[["lower", "mean", "upper", "censored_share"]].tolist() == pytest.approx(
        [0.06, 0.14, 0.22, 0.8]
    )
    assert verdicts(samples)["WHO-based reference level"] == "undecided"
    assert verdicts(samples)["UK objective"] == "not above"


@pytest.mark.parametrize(
    ("mean", "standard", "plain", "rounded"),
    [
        (1.49, "EU target value", "above", "not above"),
        (1.5, "EU target value", "above", "above"),
        (1.05, "EU limit value for 2030", "above", "above"),
        (0.125, "WHO-based reference level", "above", "above"),  # half-even rounding would pass it
        (1.0001, "EU target value", "not above", "not above"),
        (0.12, "WHO-based reference level", "not above", "not above"),
    ],
)
def test_rounding_is_half_up_to_the_digits_of_the_standard(mean, standard, plain, rounded):
    assert verdicts(year_of(mean))[standard] == plain
    assert verdicts(year_of(mean), "verdict_rounded")[standard] == rounded


def test_a_standard_is_converted_to_the_unit_of_the_data():
    samples = described_as(year_of(0.0005), Column("bap", "µg/m³", "pollutant", "bap"))
    table = describe(samples, EVERY_STANDARD).verdicts.set_index("standard")
    assert table.loc["EU target value", ["level", "verdict"]].tolist() == [0.001, "not above"]
    assert table.loc["UK objective", "verdict"] == "above"


@pytest.mark.parametrize(
    ("unit", "quantity", "note"),
    [
        (None, "bap", "no known unit"),
        ("ppb", "no2", "is in ppb"),
        ("ng/m³", "chrysene", "No annual standard"),
    ],
)
def test_no_standard_without_its_own_pollutant_in_a_known_unit(unit, quantity, note):
    description = describe(described_as(year_of(), Column("bap", unit, "pollutant", quantity)))
    assert "standards" not in description.tables()
    assert note in description.notes[0]


def test_the_uk_objective_is_for_stations_there():
    def authorities(**countries):
        return [one.authority for one in describe(replace(year_of(), countries=countries)).standards]

    assert authorities() == authorities(Simulated="IE") == ["EU", "EU", "WHO"]
    assert authorities(Simulated="GB") == ["EU", "EU", "UK", "WHO"]


@pytest.mark.parametrize(
    ("every", "name"), [(3, "fixed"), (4, "indicative"), (7, "indicative"), (8, "insufficient")]
)
def test_coverage_classes_begin_at_30_and_13_per_cent(every, name):
    assert describe(year_of().take(np.arange(0, 365, every))).annual["coverage_class"].tolist() == [name]


@pytest.mark.parametrize(
    ("means", "verdict"),
    [
        ([0.4, 0.2, 0.4, 0.2, 0.4], "above"),
        ([0.4, 0.4, 0.4, 0.2, 0.2, 0.2], "not above"),
        ([0.4, 0.4], "undecided"),
        ([0.2, 0.2, 0.4, 0.4], "undecided"),
    ],
)
def test_the_assessment_threshold_takes_three_of_the_last_five_years(means, verdict):
    samples = samples_from(pd.DataFrame({"bap": np.repeat(means, 12)}), step="MS")
    assert describe(samples).tables()["assessment_threshold"]["verdict"].tolist() == [verdict]


def test_a_value_that_was_measured_below_the_limit_is_not_doubled():
    dates = pd.date_range("2021-01-01", "2021-12-31", freq="3D")
    values = np.random.default_rng(0).uniform(0.07, 0.099, len(dates))
    description = describe(read(pd.DataFrame({"date": dates, "BaP [ng/m3]": values, "BaP LOD": 0.1})))
    year = description.annual.iloc[0]
    assert year["censored_share"] == 1
    assert year["mean"] <= year["upper"] <= year["estimate_upper"] <= 0.1
    assert set(description.verdicts["verdict"]) == {"not above"}


def test_verdicts_in_an_assumed_unit_say_so():
    description = describe(described_as(year_of(), Column("bap", "ng/m³", quantity="bap", unit_assumed=True)))
    assert description.verdicts["unit_assumed"].all()
    assert "only if bap is in ng/m³" in description.notes[0]


def test_every_standard_says_how_it_was_checked():
    assert {one.checked for one in all_standards()} == {"legal text", "official summary", "secondary source"}
    assert len({(one.quantity, one.name) for one in all_standards()}) == len(all_standards())


def test_yearly_statistics_equal_those_of_pandas():
    samples = simulate_daily()
    samples.values.loc[::3, "PM10"] = np.nan
    table = describe(samples).yearly.query("variable == 'PM10'")
    measures = ["mean", "min", "median", "max"]
    expected = samples.values["PM10"].groupby(pd.DatetimeIndex(samples.start).year).agg(["count", *measures])
    np.testing.assert_allclose(table[["samples", *measures]], expected)
    assert "WD" not in set(describe(samples).yearly["variable"])


def test_seasons_follow_the_hemisphere_and_the_setting():
    month = pd.date_range("2018-01-01", periods=365).month
    samples = year_of(np.where(month.isin(range(4, 10)), 6.0, 2.0))
    southern = replace(samples, coordinates={"Simulated": (-33.4, -70.6)})
    assert describe(samples).target_seasons["ratio"] == pytest.approx(1 / 3)
    assert describe(southern).target_seasons["ratio"] == pytest.approx(3)
    assert describe(samples, cold_months=[6, 7]).target_seasons["cold_samples"] == 61


def test_seasons_by_station_give_ratios_only_for_amounts():
    samples = simulate_monthly()
    table = describe(samples).seasons.set_index(["station", "variable"])
    assert list(table.index.unique("station")) == [ALL_STATIONS, *samples.stations]
    winter = np.isin(pd.DatetimeIndex(samples.start).month, [10, 11, 12, 1, 2, 3])
    rows = winter & (samples.station == "Simulated 02")
    expected = np.average(samples.observed[rows], weights=samples.days[rows])
    assert table.loc[("Simulated 02", "B[a]P"), "cold_mean"] == pytest.approx(expected)
    assert table.xs("Temperature", level="variable")["ratio"].isna().all()


def test_one_season_alone_has_no_ratio():
    summary = describe(year_of().take(np.arange(40))).summary()
    assert json.loads(json.dumps(summary, allow_nan=False))["description"]["cold_to_warm_ratio"] is None


def test_the_north_sector_spans_zero_and_calms_are_counted_apart():
    direction = np.resize([350.0, 10.0, 360.0, 180.0, 0.0], 365)
    samples = year_of(np.resize([9.0, 9, 9, 1, 50], 365), WD=direction, WS=np.resize([2.0, 2, 2, 2, 0], 365))
    wind = describe(samples).wind
    assert wind.calms == 73
    assert wind.cells[["direction", "samples", "mean"]].to_numpy().tolist() == [[0, 219, 9], [180, 73, 1]]


@pytest.mark.parametrize("keys", [{"standards": ["EEC"]}, {"standards": "EU"}, {"min_coverage": 14}])
def test_bad_settings_are_refused(keys):
    with pytest.raises(InputError, match=r"describe\."):
        DescribeSettings(**keys)


def test_annual_means_and_coverage_agree_with_those_that_the_network_publishes(real_data):
    workbook = next((real_data / "raw" / "gios").glob("Statystyki*"))
    published = pd.read_excel(workbook, "BaP(PM10)", engine="calamine").query("`Kod stacji` == 'DsWrocWie'")
    annual = describe(read(real_data / "bap" / "wroclaw.csv")).annual
    assert annual["year"].tolist() == published["Rok"].tolist()
    np.testing.assert_allclose(annual["mean"], published["Średnia"], rtol=0.01)
    np.testing.assert_allclose(100 * annual["coverage"], published["Kompletność/rok"], rtol=0.01)
