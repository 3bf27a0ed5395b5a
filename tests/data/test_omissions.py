from bapfate.data import read
from tests.data.records import network, town


def gios(year, *stations):
    days = town(40, year, f"{year}-01-01")
    header = [
        ",".join([label, *cells])
        for label, cells in (("Kod stacji", stations), ("Wskaźnik", ["BaP(PM10)"] * 2))
    ]
    return "\n".join(
        [*header, *(f"{day:%Y-%m-%d},{bap},{2 * bap + 1}" for day, bap in days[["date", "bap"]].values)]
    )


def test_years_under_an_old_code_are_missed_aloud_and_found_by_the_table_of_codes(write):
    paths = [
        write(gios(2013, "XxTownMainWios", "XxOther"), "2013.csv"),
        write(gios(2014, "XxTownMainWios", "XxOther"), "2014.csv"),
        write(gios(2015, "XxTownMain", "XxOther"), "2015.csv"),
    ]
    samples = read(paths, station="XxTownMain")
    assert samples.notes[:2] == samples.omissions
    assert "no BaP(PM10) in 2013 to 2014" in samples.notes[0]
    assert "{XxTownMainWios:XxTownMain}" in samples.notes[0]
    assert "nothing for XxTownMain: 2013.csv, 2014.csv" in samples.notes[1]

    codes = write("Kod stary,Kod nowy\nXxTownMainWios,XxTownMain", "codes.csv")
    samples = read([*paths, codes], station="XxTownMain")
    assert (len(samples), samples.omissions, samples.neighbours.stations) == (120, (), ["XxOther"])


def test_periods_and_stations_without_weather_and_files_without_samples(write):
    air, weather = network("AB").drop(columns="temp"), town(120, station="A")[["date", "station", "temp"]]
    earlier = weather.assign(date=town(120, start="2016-01-01")["date"])
    samples = read([write(air), write(weather[:80], "weather.csv"), write(earlier, "2016.csv")])
    assert set(samples.omissions) == {
        "1 file gives no sample, as it has no time in common with the samples: 2016.csv.",
        "There is no weather for B.",
        "There is no weather for 40 of the 240 samples: 2018-03-22 to 2018-04-30 at A.",
    }


def test_a_whole_record_has_no_omissions_and_one_without_weather_is_told_the_key(daily):
    assert read(daily).omissions == ()
    assert "data.weather=open-meteo" not in " ".join(read(daily).notes)
    assert "data.weather=open-meteo" in " ".join(read(daily.drop(columns="temp")).notes)


def test_routine_changes_in_many_files_make_one_note(write):
    years = [
        town(30, year, f"{year}-01-01").assign(**{"pm10 flag": ["invalid"] + [""] * 29})
        for year in range(2011, 2015)
    ]
    notes = read([write(table, f"{number}.csv") for number, table in enumerate(years)]).notes
    assert [note for note in notes if "invalid" in note] == ["4 values flagged invalid and left out: pm10."]


def test_notes_count_changed_values_only_at_the_stations_in_use():
    table = network("AB")
    table.loc[[3, 130, 131], "temp"] = 400
    assert "1 value physically impossible and left out: temp." in read(table, station="A").notes
    assert "3 values physically impossible and left out: temp." in read(table).notes
