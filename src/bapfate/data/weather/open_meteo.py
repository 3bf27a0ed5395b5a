"""Requests to Open-Meteo's archive: which server, how fast, and whether a reply is whole."""

import json
import logging
import os
import time
from contextlib import suppress
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import urlopen

import pandas as pd

from bapfate.data.names import known_unit
from bapfate.data.samples import Column
from bapfate.data.weather.station_series import Position
from bapfate.errors import InputError, require

log = logging.getLogger(__name__)

FREE_SERVER = "https://archive-api.open-meteo.com/v1/archive"
PAID_SERVER = "https://customer-archive-api.open-meteo.com/v1/archive"
FREE_CALLS = {60: 600, 3600: 5000}
"""The free service's published limits, by the seconds that they hold for. It enforces the day's itself."""
SECONDS_BEFORE_RETRY = (2, 10)
TIMEOUT_SECONDS = 120

COLUMNS = (
    Column("temperature_2m", "°C", "weather", "temperature"),
    Column("relative_humidity_2m", "%", "weather", "humidity"),
    Column("surface_pressure", "hPa", "weather", "pressure"),
    Column("precipitation", "mm", "weather", "precipitation"),
    Column("cloud_cover", "%", "weather", "cloud"),
    Column("wind_speed_10m", "m/s", "weather", "wind_speed"),
    Column("wind_direction_10m", "°", "weather", "wind_direction"),
    Column("shortwave_radiation", "W/m²", "weather", "radiation"),
    Column("boundary_layer_height", "m", "weather", "mixing_height"),
    Column("snow_depth", "m", "weather", "snow_depth"),
)
NAMES = [column.name for column in COLUMNS]


class Archive:
    """The server and its key come from the environment, because settings are stored with every run."""

    def __init__(self) -> None:
        key = os.environ.get("BAPFATE_OPEN_METEO_KEY", "").strip()
        address = os.environ.get("BAPFATE_OPEN_METEO_URL") or (PAID_SERVER if key else FREE_SERVER)
        require(
            address.startswith(("http://", "https://")) and "@" not in address,
            "BAPFATE_OPEN_METEO_URL: write it like http://localhost:8080/v1/archive.",
        )
        server = urlsplit(address)
        self._server = server._replace(path=server.path.rstrip("/") or "/v1/archive")
        self._login = dict(parse_qsl(server.query)) | ({"apikey": key} if key else {})
        self._limits = FREE_CALLS if address == FREE_SERVER else {}
        self._calls: list[tuple[float, float]] = []
        self.has_failed = False

    def fetch(self, position: Position, days: pd.DatetimeIndex) -> pd.DataFrame:
        """Every hour of these consecutive days, in UTC."""
        query = {
            "latitude": position[0],
            "longitude": position[1],
            "start_date": days[0].date(),
            "end_date": days[-1].date(),
            # The default blends in another model from 2017, which can look like a step in the record.
            "models": "era5",
            "timezone": "GMT",
            "wind_speed_unit": "ms",
            "hourly": ",".join(NAMES),
        }
        self._keep_pace(max(1, len(days) / 14) * len(NAMES) / 10)
        reply = self._get(self._server._replace(query=urlencode(query | self._login, safe=",")).geturl())
        try:
            return _hours(reply, days)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise self._failure(
                f"sent a cut, empty or unexpected reply for {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}"
            ) from None

    def _keep_pace(self, calls: float) -> None:
        for seconds, most in self._limits.items():
            spent = calls
            for when, earlier in reversed(self._calls):
                spent += earlier
                if spent > most:
                    _wait(when + seconds - time.time())
                    break
        self._calls.append((time.time(), calls))

    def _get(self, address: str) -> bytes:
        pauses = iter(SECONDS_BEFORE_RETRY)
        while True:
            try:
                with urlopen(address, timeout=TIMEOUT_SECONDS) as reply:
                    return reply.read()
            except HTTPError as error:
                status, reason = error.code, _reason(error)
            except (OSError, HTTPException, ValueError) as error:
                cause = getattr(error, "reason", type(error).__name__)
                raise self._failure(f"could not be reached, or broke off its reply ({cause})") from None
            pause = next(pauses, None)
            if status == 429 and reason.startswith("Daily"):
                raise self._failure("allows no more requests today", "tomorrow")
            if pause is None or (status != 429 and status < 500):
                raise self._failure(f"answered {status}: {reason}")
            until_next_hour = 3600 - time.time() % 3600
            _wait(pause + {"Minutely": 60, "Hourly": until_next_hour}.get(reason.partition(" ")[0], 0))

    def _failure(self, problem: str, when: str = "later") -> InputError:
        self.has_failed = True
        if key := self._login.get("apikey"):
            problem = problem.replace(key, "…")
        return InputError(
            f"data.weather=open-meteo: {self._server.hostname} {problem[:300].rstrip('.')}. What came before "
            f"is kept: run the same command {when} to go on, or give a file of weather instead."
        )


def _wait(seconds: float) -> None:
    if seconds > 5:
        log.info(f"Open-Meteo: waiting {seconds / 60:.1f} minutes. Stopping now loses nothing.")
    time.sleep(max(seconds, 0))


def _reason(error: HTTPError) -> str:
    with error, suppress(OSError, HTTPException, ValueError, KeyError, TypeError):
        return str(json.load(error)["reason"])
    return str(error.reason)


def _hours(reply: bytes, days: pd.DatetimeIndex) -> pd.DataFrame:
    content = json.loads(reply)
    hourly, units = content["hourly"], content.get("hourly_units", {})
    times = pd.date_range(days[0], periods=24 * len(days), freq="h")
    hours = pd.DataFrame({name: hourly[name] for name in NAMES}, times, dtype=float)
    if (
        content.get("utc_offset_seconds")
        or not pd.DatetimeIndex(hourly["time"]).equals(times)
        or any(known_unit(units.get(column.name, "")) not in (None, column.unit) for column in COLUMNS)
        or hours.isna().all(axis=None)
    ):
        raise ValueError("not the hours that were asked for")
    return hours
