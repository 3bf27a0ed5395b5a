"""Real B[a]P records with their weather, and the ways to make a known truth of one.

Methods are chosen on the "choose" half of the stations, and reported on the "report" half.
"""

import zlib
from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import haversine_distances

from bapfate.data import Samples, read
from experiments.tables import real_data

EARTH_RADIUS_KM = 6371
FARTHEST_KM = 35
HIGHEST_M = 800  # above it, a weather station stands on a summit
FEWEST_DAYS = 300
DAILY_TABLES = ("wroclaw", "kielce", "legionowo")
PLACE = ["latitude", "longitude"]
WEATHER = ["temp", "temp_min", "temp_max", "rh", "wind", "pressure_msl", "cloud", "precip", "snow_depth"]


def records(half: str | None = None, *, farthest_km: float = FARTHEST_KM) -> dict[str, pd.DataFrame]:
    """By station: `bap` as published, `pm10` and the weather, on a DatetimeIndex of every day."""
    found = _network(farthest_km) | {name: _daily_table(name) for name in DAILY_TABLES}
    return {name: days.copy() for name, days in found.items() if half in (None, half_of(name))}


def half_of(station: str) -> str:
    """Stations of one town share their air, so they fall in one half."""
    town = _stations()["town"].get(station, station)
    town = {"wroclaw": "Wrocław", "kielce": "Kielce", "legionowo": "Legionowo"}.get(town, town)
    return ("choose", "report")[zlib.crc32(town.encode()) % 2]


def samples_of(days: pd.DataFrame, **keys: object) -> Samples:
    return read(days.rename_axis("date").reset_index(), **keys)


def shuffled_years(days: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Whole years in a random order, which removes any trend or step and keeps all else."""
    years = days.index.year.unique()
    return _from_years(days, dict(zip(years, rng.permutation(years), strict=True)))


def moved_by_years(days: pd.DataFrame, columns: list[str], shift: int = 1) -> pd.DataFrame:
    """These columns come from another year: their season stays, and their link to the rest is gone."""
    years = days.index.year.unique()
    return days.assign(**_from_years(days[columns], dict(zip(years, np.roll(years, shift), strict=True))))


def _from_years(days: pd.DataFrame, source: dict[int, int]) -> pd.DataFrame:
    dates = days.index
    day = np.where((dates.month == 2) & (dates.day == 29), 28, dates.day)
    taken = pd.to_datetime(pd.DataFrame({"year": dates.year.map(source), "month": dates.month, "day": day}))
    return days.reindex(taken).set_axis(dates)


@cache
def _stations() -> pd.DataFrame:
    return pd.read_csv(real_data() / "network" / "stations.csv", index_col="station")


@cache
def _network(farthest_km: float) -> dict[str, pd.DataFrame]:
    air, weather = (
        pd.read_csv(real_data() / "network" / name, parse_dates=["date"], index_col="date")
        for name in ("air.csv.gz", "weather.csv.gz")
    )
    sites = weather.groupby("station").agg(
        {"latitude": "first", "longitude": "first", "elevation": "max", "temp": "count"}
    )
    sites = sites[(sites["elevation"] < HIGHEST_M) & (sites["temp"] > 0.95 * sites["temp"].max())].dropna()
    weather_at = dict(list(weather.groupby("station")))
    found = {}
    for station, own in air.groupby("station"):
        place = _stations().loc[[station], PLACE]
        if own["bap"].count() < FEWEST_DAYS or place.isna().any(axis=None):
            continue
        km = EARTH_RADIUS_KM * haversine_distances(np.radians(place), np.radians(sites[PLACE]))[0]
        if km.min() <= farthest_km:
            years = own["bap"].dropna().index.year
            days = pd.date_range(f"{years.min()}-01-01", f"{years.max()}-12-31", name="date")
            near = weather_at[sites.index[km.argmin()]]
            found[station] = own[["bap", "pm10"]].reindex(days).join(near[WEATHER])
    return found


def _daily_table(name: str) -> pd.DataFrame:
    table = pd.read_csv(real_data() / "bap" / f"{name}.csv", parse_dates=["date"], index_col="date")
    return table.select_dtypes("number").asfreq("D")
