"""The tutorial's files: a simulated town that banned coal stoves."""

from pathlib import Path

import numpy as np
import pandas as pd

from bapfate.data.simulated import autocorrelated
from bapfate.errors import require

TOWN = "Simulated town"
BAN = "2021-09-01"
STOVES_LEFT = 0.55
DETECTION_LIMIT = 0.15


def write_examples(folder: Path) -> list[Path]:
    """lab.csv has a filter every third day, with semicolons and decimal commas; weather.csv has every day."""
    paths = [folder / "lab.csv", folder / "weather.csv"]
    for path in paths:
        require(not path.exists(), f"{path} exists already, and is left alone. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    days = _town()
    filters = days[::3]
    bap = filters["bap"].map("{:.2f}".format).mask(filters["bap"] < DETECTION_LIMIT, f"<{DETECTION_LIMIT}")
    sheet = {"Station": TOWN, "Date": filters.index, "B(a)P [ng/m3]": bap.str.replace(".", ",")}
    pd.DataFrame(sheet | {"PM10 [ug/m3]": filters["pm10"]}).to_csv(
        paths[0], sep=";", decimal=",", date_format="%d.%m.%Y", index=False
    )
    days.drop(columns=["bap", "pm10"]).rename_axis("date").assign(station=TOWN).to_csv(paths[1])
    return paths


def _town() -> pd.DataFrame:
    """Stoves burn below 15 °C and wind dilutes their smoke. Humidity and pressure do nothing."""
    dates = pd.date_range("2018-01-01", "2023-12-31")
    warmth, gusts, damp, air, smoke, dust = autocorrelated(np.random.default_rng(3), (len(dates), 6), 0.6).T
    winter = np.cos(2 * np.pi * (dates.day_of_year.to_numpy() - 15) / 365.25)
    temperature, wind = 9 - 10 * winter + 3.5 * warmth, np.exp(1 + 0.1 * winter + 0.4 * gusts)
    stoves = 0.5 * np.maximum(15 - temperature, 0) * np.where(dates < BAN, 1, STOVES_LEFT)
    bap = (0.3 + stoves) * (wind / 2.7) ** -0.8 * np.exp(0.3 * smoke)
    weather = {
        "temperature (°C)": temperature,
        "wind speed (m/s)": wind,
        "humidity (%)": np.clip(76 + 8 * winter + 8 * damp, 25, 100),
        "pressure (hPa)": 1015 + 8 * air,
    }
    pm10 = (16 + 5 * bap) * np.exp(0.25 * dust)
    return pd.DataFrame(weather | {"pm10": pm10}, dates).round(1).assign(bap=bap)
