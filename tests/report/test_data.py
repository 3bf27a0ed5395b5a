from dataclasses import replace

from bapfate.data import read
from bapfate.data.samples import Preparation
from bapfate.report.sections import data
from bapfate.study import Study, StudySettings
from tests.data.records import times, town

DAYS = town()


def section(samples):
    return data.sections(Study(samples, StudySettings()))[0]


def test_a_clean_record_adds_nothing_to_the_first_screen():
    clean = section(read(DAYS, station="Town"))
    assert not clean.findings
    assert not clean.limits
    assert clean.methods[0] == "We analysed 730 one-day samples of B[a]P at Town, 1 Jan 2018 to 31 Dec 2019."


def test_a_slip_is_named_with_its_date_its_annual_mean_and_the_key():
    slipped = times(DAYS, "bap", [20], 100)
    (finding,) = section(read(slipped)).findings
    for said in ("21 Jan 2018", f"would be {slipped['bap'][:365].mean():.2f}", "data.screen=false"):
        assert said in finding.answer
    assert len(finding.answer.split()) <= 45


def test_missing_weather_is_on_the_first_screen():
    (finding,) = section(read([DAYS[["date", "bap"]], DAYS[["date", "temp"]][:365]])).findings
    assert "no weather for 365 of the 730 samples" in finding.answer


def test_the_methods_name_providers_pools_and_floors():
    weekly = DAYS.groupby(DAYS.index // 7)["bap"].transform("mean")
    pooled = read(DAYS.assign(bap=weekly))
    assert "(730 rows gave 105 samples)" in " ".join(section(pooled).methods)

    floored = read(DAYS.assign(bap=DAYS["bap"].clip(0.4)))
    shown = section(replace(floored, preparation=Preparation(("GIOŚ",), ("ERA5 through Open-Meteo",))))
    for said in ("published by GIOŚ", "(Hersbach et al., 2020;", f"{(DAYS['bap'] <= 0.4).mean():.1%} lay on"):
        assert said in " ".join(shown.methods)
    assert len(shown.references) == 2
    assert "below the detection limit" in " ".join(shown.limits)
