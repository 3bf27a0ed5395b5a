"""Weather by coordinates, from a loopback server that answers as Open-Meteo's description says."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bapfate.data import read
from bapfate.data.weather import era5, open_meteo, station_series
from bapfate.errors import InputError

HERE = {"weather": "open-meteo", "latitude": 44.384, "longitude": 20.265}


def temperature(hours, latitude=HERE["latitude"]):
    return hours.day + hours.hour / 10 + latitude / 10


def whole_reply(query):
    hours = pd.date_range(query["start_date"], f"{query['end_date']} 23:00", freq="h")
    hourly = {name: [5.0] * len(hours) for name in query["hourly"].split(",")} | {
        "time": list(hours.strftime("%Y-%m-%dT%H:%M")),
        "temperature_2m": list(temperature(hours, float(query["latitude"]))),
        "precipitation": list(np.where(hours.hour == 0, hours.day, 0.0)),
        "wind_direction_10m": list(np.where(hours.hour % 2, 80.0, 340.0)),
    }
    units = {"wind_speed_10m": "m/s" if query.get("wind_speed_unit") == "ms" else "km/h"}
    return {"utc_offset_seconds": 0, "hourly_units": units, "hourly": hourly}


def with_hourly(reply, **changes):
    return reply | {"hourly": reply["hourly"] | changes}


def refusal(status, reason):
    return lambda reply: (status, json.dumps({"error": True, "reason": reason}))


@pytest.fixture(autouse=True)
def service(tmp_path, monkeypatch):
    """`faults` turn the coming replies into others. Waiting only moves a made-up clock."""
    state = SimpleNamespace(queries=[], times=[], faults=[], now=0.0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            query = dict(parse_qsl(urlsplit(self.path).query))
            state.queries.append(query)
            state.times.append(state.now)
            fault = state.faults.pop(0) if state.faults else None
            status, body = (fault or (lambda reply: (200, json.dumps(reply))))(whole_reply(query))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    def sleep(seconds):
        state.now += seconds

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.address = f"http://127.0.0.1:{server.server_port}/v1/archive"
        monkeypatch.setenv("BAPFATE_OPEN_METEO_URL", state.address)
        monkeypatch.delenv("BAPFATE_OPEN_METEO_KEY", raising=False)
        monkeypatch.setenv("BAPFATE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(open_meteo, "time", SimpleNamespace(time=lambda: state.now, sleep=sleep))
        yield state
        server.shutdown()


@pytest.fixture
def sheet(daily):
    return daily[["date", "bap"]].head(25)


def spans(service):
    return [(query["start_date"], query["end_date"]) for query in service.queries]


def test_only_coordinates_and_dates_are_sent_and_only_when_asked(sheet, service):
    read(sheet, latitude=44.384, longitude=20.265)
    assert not service.queries
    samples = read(sheet, **HERE)
    assert service.queries == [
        {"latitude": "44.384", "longitude": "20.265", "start_date": "2020-01-05", "end_date": "2020-01-31"}
        | {"models": "era5", "timezone": "GMT", "wind_speed_unit": "ms", "hourly": ",".join(open_meteo.NAMES)}
    ]
    assert "Open-Meteo.com" in samples.credit[0]


@pytest.mark.parametrize(
    ("keys", "east"),
    [({"timezone": "UTC"}, 0), ({"timezone": "America/Chicago"}, -6), ({"longitude": 135.7}, 9)],
)
def test_a_day_has_the_hours_of_the_station_clock(sheet, keys, east):
    samples = read(sheet, **HERE | keys)
    hours = pd.date_range("2020-01-06", periods=25 * 24, freq="h") - pd.Timedelta(hours=east)
    assert_allclose(samples.values["temperature_2m"], np.reshape(temperature(hours), (25, 24)).mean(axis=1))


def test_rain_is_of_the_hour_before_and_wind_is_a_vector(sheet):
    varied = sheet.assign(date=sheet["date"] - pd.Timedelta(days=5))
    data = read(varied, **HERE, timezone="UTC", predictors=["precipitation", "wind_direction_10m"])
    assert_allclose(data.values["precipitation"], varied["date"].dt.day + 1)
    assert_allclose(data.values["wind_direction_10m"], 30)


def test_a_rerun_asks_for_nothing_and_a_longer_record_only_for_its_new_days(sheet, daily, service):
    first = read(sheet, **HERE)
    assert read(sheet, **HERE).digest() == first.digest()
    read(daily, **HERE)
    assert spans(service) == [("2020-01-05", "2020-01-31"), ("2020-02-01", "2020-03-16")]


def test_an_interrupted_download_goes_on_where_it_stopped(sheet, service):
    two_campaigns = pd.concat([sheet, sheet.assign(date=sheet["date"] - pd.DateOffset(years=3))])
    service.faults = [None, refusal(429, "Daily API request limit exceeded.")]
    with pytest.raises(InputError, match="tomorrow"):
        read(two_campaigns, **HERE)
    assert read(two_campaigns, **HERE).values["temperature_2m"].notna().all()
    assert spans(service) == [("2017-01-05", "2018-01-01"), *[("2019-12-31", "2020-01-31")] * 2]


@pytest.mark.parametrize(
    "fault",
    [
        lambda reply: (200, ""),
        lambda reply: (200, json.dumps(reply)[:900] + "Unexpected error while streaming data: timeout"),
        lambda reply: (200, json.dumps(reply | {"hourly": {k: v[:24] for k, v in reply["hourly"].items()}})),
        lambda reply: (200, json.dumps(with_hourly(reply, **dict.fromkeys(open_meteo.NAMES, [None] * 648)))),
        lambda reply: (200, json.dumps(reply | {"hourly_units": {"wind_speed_10m": "km/h"}})),
        refusal(400, "Latitude must be in range"),
        refusal(503, "Unavailable"),
    ],
    ids=["empty", "cut", "short", "nulls", "unit", "refused", "down"],
)
def test_a_bad_reply_is_refused_and_not_kept(sheet, service, tmp_path, fault):
    service.faults = [fault] * 3
    with pytest.raises(InputError, match=r"data\.weather=open-meteo: 127\.0\.0\.1 (sent a cut|answered)"):
        read(sheet, **HERE)
    assert not list(tmp_path.rglob("*.parquet"))


def test_gaps_are_asked_for_again_but_do_not_stop_an_offline_run(sheet, service, monkeypatch):
    heights = [None] * 72 + list(range(100, 676))
    service.faults = [lambda reply: (200, json.dumps(with_hourly(reply, boundary_layer_height=heights)))]

    def days_without_height():
        return read(sheet, **HERE, timezone="UTC").values["boundary_layer_height"].isna().sum()

    assert (days_without_height(), days_without_height(), len(service.queries)) == (2, 2, 1)
    monkeypatch.setattr(era5, "GAPS_KEPT_FOR", pd.Timedelta(0))
    service.faults = [refusal(503, "Unavailable")] * 3
    assert (days_without_height(), days_without_height()) == (2, 0)
    assert spans(service)[-1] == ("2020-01-05", "2020-01-07")


def test_a_damaged_cache_is_fetched_anew(sheet, service, tmp_path):
    first = read(sheet, **HERE)
    next(tmp_path.rglob("*.parquet")).write_bytes(b"PAR1")
    assert (read(sheet, **HERE).digest(), len(service.queries)) == (first.digest(), 2)


@pytest.mark.parametrize(("limit", "seconds"), [("Minutely", 60), ("Hourly", 3600)])
def test_a_limit_that_is_reached_is_waited_out(sheet, service, limit, seconds):
    service.faults = [refusal(429, f"{limit} API request limit exceeded.")]
    read(sheet, **HERE)
    assert seconds <= service.times[1] < seconds + 10


def test_the_free_service_is_not_asked_faster_than_it_allows(service, monkeypatch):
    monkeypatch.setattr(open_meteo, "FREE_SERVER", service.address)
    monkeypatch.setattr(open_meteo, "FREE_CALLS", {60: 5, 3600: 9})
    archive = open_meteo.Archive()
    for _ in range(6):
        archive.fetch((50, 20), pd.date_range("2020-01-01", periods=28))
    assert service.times == [0, 0, 60, 60, 3600, 3600]


def test_the_key_goes_to_the_server_and_nowhere_else(sheet, service, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("BAPFATE_OPEN_METEO_KEY", "made-up-key")
    caplog.set_level("DEBUG")
    service.faults = [refusal(400, "The key made-up-key is invalid")]
    with pytest.raises(InputError) as refused:
        read(sheet, **HERE)
    samples = read(sheet, **HERE)
    assert service.queries[0]["apikey"] == "made-up-key"
    stored = [path.read_bytes() for path in tmp_path.rglob("*.parquet")]
    assert "made-up-key" not in f"{refused.value}{samples.notes}{samples.credit}{caplog.text}{stored}"


def test_near_stations_share_a_request_and_a_large_network_comes_by_day(sheet, service, monkeypatch):
    places = {"a": (50.02, 20.0), "a cell": (49.9, 20.1), "b": (51.12, 17.0), "b town": (51.14, 17.0)}
    rows = [
        sheet.assign(station=name, latitude=north, longitude=east) for name, (north, east) in places.items()
    ]
    network = pd.concat([*rows, sheet.assign(station="nowhere")], ignore_index=True)
    samples = read(network, weather="open-meteo")
    assert [query["latitude"] for query in service.queries] == ["50.02", "51.12"]
    first_day = dict(zip(samples.station[:5], samples.values["temperature_2m"], strict=False))
    assert first_day["b town"] == first_day["b"] == pytest.approx(first_day["a cell"] + 0.11)
    assert np.isnan(first_day["nowhere"])
    assert any("No coordinates" in note and "nowhere" in note for note in samples.notes)

    monkeypatch.setattr(station_series, "MOST_ROWS", 0)
    assert_allclose(read(network, weather="open-meteo").values[list(samples.values)], samples.values)


def test_without_coordinates_the_keys_are_named(sheet, service):
    with pytest.raises(InputError, match=r"data\.latitude and data\.longitude"):
        read(sheet, weather="open-meteo")
    assert not service.queries
