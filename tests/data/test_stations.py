import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import haversine_distances

from bapfate.data import read, read_measurements
from bapfate.data.stations import Site, distances, pairing_table, station_names, towns
from bapfate.errors import InputError

DAYS = pd.date_range("2020-01-01", periods=60)


def air(*stations, days=DAYS):
    rng = np.random.default_rng(0)
    tables = [
        {"station": name, "date": days, "bap": rng.lognormal(size=len(days)).round(3)} for name in stations
    ]
    return pd.concat(map(pd.DataFrame, tables))


def weather(**places):
    """Each station's temperature tells which one it is: 0, 1, 2... and a fraction."""
    tables = []
    for number, (name, (latitude, elevation, days)) in enumerate(places.items()):
        place = {"station": name, "latitude": latitude, "longitude": 20, "elevation": elevation}
        tables.append(pd.DataFrame({**place, "date": DAYS[:days], "temp": number + np.arange(days) % 7 / 10}))
    return pd.concat(tables)


@pytest.fixture
def sources(write):
    """The number of the weather station that each station's temperatures came from."""

    def run(stations, measured, **keys):
        names = [line.split(",")[0] for line in stations.split()[1:]]
        files = [write(air(*names), "air.csv"), write("\n".join(stations.split()), "sites.csv")]
        samples = read([*files, write(measured, "weather.csv")], **keys)
        return samples, np.floor(samples.to_frame().groupby("station")["temp"].max()).dropna().to_dict()

    return run


@pytest.mark.parametrize(
    "table",
    [
        "station,town,area,latitude,longitude,elevation\nA1,Ely,rural,50.5,-1.25,1200\n",
        "Our sites\n\nCode;City;Area type;Lat;Lon;Altitude (m)\na1;Ely;Rural-regional;50,5;-1,25;1 200\n",
        "site_id\tmunicipality\tsite_type\tLatitude (°N)\tLongitude (°E)\televation [ft]\n"
        "A1\t Ely \tRural\t50°30'N\t1° 15' 00\" W\t3937\n",
        "Kod stacji,Data uruchomienia,Typ obszaru,Miejscowość,WGS84 φ N,WGS84 λ E,Wysokość\n"
        "A1,2001-01-01,pozamiejski,Ely,50.5,-1.25,1200\nB2,2001-01-01,miejski,Ulm,-999,-999,\n",
    ],
    ids=["plain", "titles and commas", "feet and minutes", "GIOŚ"],
)
def test_a_table_of_stations_is_read_however_it_is_written(write, table):
    samples = read([write(table, "sites.csv"), write(air("A1", "B2"))])
    site = samples.sites["A1"]
    assert (site.town, site.area, round(site.elevation)) == ("Ely", "rural", 1200)
    assert samples.coordinates == {"A1": (50.5, -1.25)}


def test_measurements_with_coordinates_are_no_table_of_stations(write):
    table = air("A", "B").rename(columns={"bap": "analyte"}).assign(latitude=50, longitude=20, town="Ely")
    assert len(read_measurements(write(table))) == 120


def test_a_title_that_describes_the_station_makes_no_table_of_stations(write):
    table = air("A").drop(columns="station").assign(pm10=np.arange(60) % 9 + 20).to_csv(index=False)
    assert len(read(write(f"Station,Latitude,Longitude\nA,50,20\n\n{table}"))) == 60


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,5087.2,20", r"sites.csv, row 2: lat is '5087.2'"),
        ("A,50,east", r"row 2: lon is 'east'"),
        ("A,50,20\nA,52,20", "row 3: A is listed again"),
    ],
)
def test_coordinates_that_cannot_be_right_are_refused_by_row(write, rows, message):
    with pytest.raises(InputError, match=message):
        read([write(f"station,lat,lon\n{rows}\n", "sites.csv"), write(air("A"))])


def test_a_table_alone_or_of_other_stations_is_remarked(write):
    table = write("station,lat,lon\nZ,50,20\n", "sites.csv")
    with pytest.raises(InputError, match="lists stations, and has no measurements"):
        read(table)
    assert "Left out sites.csv: it lists none of the stations (A)." in read([table, write(air("A"))]).notes


@pytest.mark.parametrize(("asked", "called"), [(None, "New"), ("New", "New"), ("Old", "Old")])
def test_old_and_new_codes_are_one_record(write, asked, called):
    files = [
        write(air("Oldest", days=DAYS[:20]), "2020a.csv"),
        write(air("Old", "Other", days=DAYS[20:40]), "2020b.csv"),
        write(air("New", days=DAYS[40:]), "2020c.csv"),
        write('code,old codes\nNew,"Old, Oldest"\nOther,\n', "codes.csv"),
    ]
    samples = read(files, station=asked)
    assert (samples.station == called).sum() == 60
    assert any("changed code" in note for note in samples.notes)


def test_a_code_that_is_still_in_use_is_not_renamed(write):
    assert read([write(air("A", "B")), write("code,old code\nA,\nB,A\n", "codes.csv")]).stations == ["A", "B"]


@pytest.mark.parametrize("table", ["Kopia Kody_stacji_pomiarowych.xlsx", "Metadane_wer20160914.xlsx"])
def test_gios_tables_join_the_codes_of_kielce(real_data, table):
    folder = real_data / "raw" / "gios"
    files = [folder / f"{year}_BaP(PM10)_24g.xlsx" for year in (2010, 2015)]
    samples = read([*files, folder / table], station="SkKielJagiel")
    assert set(pd.DatetimeIndex(samples.start).year) == {2010, 2015}
    assert (samples.stations, samples.sites["SkKielJagiel"].town) == (["SkKielJagiel"], "Kielce")


def test_each_station_gets_the_nearest_weather_and_one_serves_many(sources):
    measured = weather(South=(50, 100, 60), North=(51, 100, 60))
    samples, found = sources("station,lat,lon A,50.1,20 B,50.9,20 C,50.8,20", measured)
    assert found == {"A": 0, "B": 1, "C": 1}
    farthest = pairing_table(samples.sites).iloc[0]
    assert (farthest["station"], farthest["weather_station"], farthest["km"]) == ("C", "North", 22.2)


def test_a_nearer_station_is_passed_over_if_it_lacks_the_period(sources):
    samples, found = sources("station,lat,lon A,50,20", weather(Closed=(50, 100, 30), Open=(50.4, 100, 60)))
    assert found == {"A": 1}
    assert "Closed is nearer, but lacks data" in samples.sites["A"].pairings[0].reason


def test_a_summit_serves_only_stations_that_are_high_too(sources):
    measured = weather(Summit=(50, 1600, 60), Valley=(50.3, 350, 60))
    table = "station,lat,lon,elevation Town,50.05,20,400 Unknown,50.05,20, Hut,50.25,20,1500 Top,50,20,"
    assert sources(table, measured)[1] == {"Town": 1, "Unknown": 1, "Hut": 0, "Top": 0}


def test_without_elevations_a_summit_is_known_by_its_cold(sources):
    measured = weather(Summit=(50, 0, 60), Valley=(50.3, 0, 60)).drop(columns="elevation")
    measured["temp"] -= 8 * (measured["station"] == "Summit")
    assert sources("station,lat,lon Town,50.05,20", measured)[1] == {"Town": 1}


def test_the_user_overrules_a_pairing(sources):
    table, measured = "station,lat,lon A,50,20 B,50,20", weather(South=(50, 100, 60), North=(51, 100, 60))
    assert sources(table, measured, weather_stations={"a": "north"})[1] == {"A": 1, "B": 0}
    assert sources(table, measured, weather_stations={"A": "North"}, station="B")[1] == {"B": 0}
    with pytest.raises(InputError, match="Did you mean 'North'"):
        sources(table, measured, weather_stations={"A": "Nort"})


def test_a_shared_name_pairs_stations_unless_they_are_far_apart(sources):
    measured = weather(A=(50.5, 100, 60), B=(54, 100, 60), Near=(50, 100, 60))
    assert sources("station,lat,lon A,50,20 B,50,20 C,50,20", measured)[1] == {"A": 0, "B": 2, "C": 2}


def test_stations_without_weather_are_named_with_the_reason(sources):
    measured = weather(South=(50, 100, 60), North=(51, 100, 60))
    samples, found = sources("station,lat,lon A,50,20 Far,58,20 Lost,,", measured)
    assert found == {"A": 0}
    assert "No weather for Far: none measured within 150 km" in " ".join(samples.notes)
    assert "No weather for Lost: no coordinates" in " ".join(samples.notes)
    with pytest.raises(InputError, match="not swapped"):
        sources("station,lat,lon A,20,50", measured)


@given(st.lists(st.tuples(st.floats(-90, 90), st.floats(-180, 360)), min_size=1, max_size=5))
def test_distances_agree_with_scikit_learn(places):
    places = np.array(places)
    assert_allclose(distances(places, places), 6371 * haversine_distances(np.radians(places)), atol=1e-3)


def test_towns_go_by_name_and_else_by_distance():
    sites = {"a": Site(town="Łódź"), "b": Site(town="Lodz"), "c": Site(town="Zgierz")}
    places = {"a": (50, 20), "b": (50.1, 20), "c": (50.01, 20), "d": (50.11, 20), "e": (52, 20)}
    assert list(towns(sites, places, "abcdef").values()) == ["Łódź", "Łódź", "Zgierz", "Łódź", "e", "f"]


def test_names_tell_stations_apart():
    sites = {"a": Site(town="Ely"), "b": Site(town="Ely"), "c": Site(name="Ely Park", town="Ely")}
    assert list(station_names(sites, "abcd").values()) == ["Ely (a)", "Ely (b)", "Ely Park", "d"]
