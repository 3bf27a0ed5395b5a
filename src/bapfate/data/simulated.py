"""Simulated stations, whose drivers are known. They resemble the papers' data, and are no measurements."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.quantities import describe_column
from bapfate.data.samples import Column, Samples
from bapfate.data.seasons import YEAR_DAYS

BAP = "B[a]P"

DAILY_DRIVERS = ("TMPS", "PM10", "As", "NOx")
"""All that the simulated daily B[a]P depends on, besides noise."""

# Half the detection limit, which most metal results in the first paper's Table 6 sit on.
FLOORS = {"As": 0.5, "Cd": 0.05, "Ni": 1.5, "Pb": 2.5}

_UNITS = {
    name: unit
    for unit, names in {
        "ng/m³": (BAP, "bap", *FLOORS),
        "µg/m³": ("PM10", "SO2", "NO", "NO2", "NOx"),
        "mg/m³": ("SPM",),
        "°C": ("TMPS", "T02M", "Temperature"),
        "%": ("RH2M", "Humidity"),
        "hPa": ("PRSS", "Pressure"),
        "m/s": ("WS", "Wind speed"),
        "W/m²": ("SHIF", "LHTF"),
        "°": ("WD",),
        "m": ("PBLH",),
        "N/m²": ("MOFI",),
        "K": ("LIB4",),
    }.items()
    for name in names
}


def autocorrelated(rng: np.random.Generator, shape: int | tuple[int, ...], rho: float) -> np.ndarray:
    """Standard normal AR(1) series along the first axis."""
    series = rng.standard_normal(shape)
    for step in range(1, len(series)):
        series[step] = rho * series[step - 1] + np.sqrt(1 - rho**2) * series[step]
    return series


def samples_from(values: pd.DataFrame, target: str = "bap", *, stations: int = 1, step: str = "D") -> Samples:
    """Simulated samples from 2018 on. Rows run through the stations first, then through time.

    `step` is a pandas frequency, such as "h", "D", "7D" or "MS".
    """
    position = np.arange(len(values))
    edges = pd.date_range("2018-01-01", periods=position[-1] // stations + 2, freq=step, unit="s").to_numpy()
    names = ["Simulated"] if stations == 1 else [f"Simulated {number + 1:02}" for number in range(stations)]
    return Samples(
        station=pd.Categorical.from_codes(position % stations, pd.Index(names)),
        start=edges[position // stations],
        end=edges[position // stations + 1],
        values=values.astype(float).reset_index(drop=True),
        censored=pd.DataFrame(index=pd.RangeIndex(len(values))),
        columns={name: _column(name, target) for name in values},
        name="simulated",
        simulated=True,
        target=target,
        predictors=tuple(name for name in values if name != target),
    )


def simulate_daily(seed: int = 0) -> Samples:
    """Two years at a town heated with coal, after the first paper's Table 6."""
    rng = np.random.default_rng(seed)
    days = 730
    winter = np.cos(2 * np.pi * (np.arange(days) - 15) / YEAR_DAYS)

    def noise(rho: float = 0.3) -> np.ndarray:
        return autocorrelated(rng, days, rho)

    stagnation, coal, traffic = noise(0.6), noise(0.4), noise(0.4)
    temperature = 12 - 11 * winter + 3.5 * noise(0.75)
    wind = np.exp(0.9 - 0.3 * stagnation + 0.2 * noise())
    no = np.exp(1.35 + 0.25 * winter + 0.3 * stagnation + 0.7 * traffic + 0.45 * noise())
    no2 = np.exp(2.5 + 0.15 * winter + 0.2 * stagnation + 0.35 * traffic + 0.3 * noise())
    true = {
        "PM10": np.exp(3.3 + 0.3 * winter + 0.35 * stagnation + 0.38 * noise(0.5)),
        "As": np.exp(-0.15 + 0.4 * winter + 0.9 * coal),
        "Cd": np.exp(-1.9 + 0.3 * winter + 0.4 * coal + 0.85 * noise()),
        "Ni": np.exp(0.5 + 0.8 * noise()),
        "Pb": np.exp(1.15 + 0.25 * winter + 0.3 * coal + 0.65 * noise()),
        "SO2": np.exp(2.55 + 0.1 * winter + 0.1 * coal + 0.35 * noise(0.8)),
        "NO": no,
        "NO2": no2,
        "NOx": no2 + 1.53 * no,
        "TMPS": temperature,
        "T02M": temperature + 0.5 + 2.2 * noise(),
        "RH2M": np.clip(70 + 9 * winter + 10 * noise(0.5), 25, 100),
        "PRSS": 1000 + 2 * winter + 3 * stagnation + 5 * noise(0.7),
        "WS": wind,
        "WD": np.degrees(np.arctan2(noise(0.5) - 0.4, noise(0.5) + 0.2)) % 360,
        "PBLH": np.exp(6.2 - 0.4 * winter - 0.25 * stagnation + 0.25 * noise()),
        "MOFI": 0.015 * wind**2 * np.exp(0.3 * noise()),
        "LIB4": 6 + 5 * winter + stagnation + 3 * noise(0.5),
        "SHIF": 30 - 35 * winter + 18 * noise(),
        "LHTF": np.exp(3.6 - 0.9 * winter + 0.35 * noise()),
    }
    heating = 1 / (1 + np.exp((temperature - 9) / 2))
    bap = (
        (0.45 + 3.4 * heating)
        * (true["PM10"] / 28) ** 0.55
        * np.maximum(true["As"], 0.5) ** 0.35
        * (true["NOx"] / 20) ** 0.35
        * np.exp(0.3 * noise())
    )
    return _as_reported({BAP: bap, **true}, name="simulated station")


def simulate_monthly(seed: int = 0) -> Samples:
    """Seven years of monthly means at three stations that share their weather, after the second paper."""
    rng = np.random.default_rng(seed)
    months, stations = 84, 3
    winter = np.repeat(np.cos(2 * np.pi * (np.arange(months) - 0.3) / 12), stations)

    def shared() -> np.ndarray:
        return np.repeat(autocorrelated(rng, months, 0.2), stations)

    def local() -> np.ndarray:
        return autocorrelated(rng, (months, stations), 0.2).ravel()

    true = {
        "SPM": np.exp(-3.95 - 0.1 * winter + 0.2 * shared() + 0.2 * local()),
        "Wind speed": np.exp(0.8 + 0.15 * shared() + 0.2 * local()),
        "Temperature": 16.5 - 11 * winter + 1.5 * shared() + 0.4 * local(),
        "Humidity": 64 + 2 * winter + 6 * shared() + 2 * local(),
        "Pressure": 1011 + 5 * winter + 4 * shared() + 0.5 * local(),
    }
    bap = (
        0.125
        * np.exp(-0.04 * (true["Temperature"] - 16.5) + 0.04 * (true["Pressure"] - 1011) + 0.35 * local())
        * (true["Wind speed"] / 2.2) ** -0.9
        * (true["SPM"] / 0.02) ** 0.5
    )
    return _as_reported({BAP: bap, **true}, name="simulated monthly stations", stations=stations, step="MS")


def _column(name: str, target: str) -> Column:
    """A predictor with a made-up name counts as weather."""
    column = describe_column(name, _UNITS.get(name))
    return replace(column, kind="weather") if column.kind == "other" and name != target else column


def _as_reported(true: Mapping[str, np.ndarray], *, name: str, stations: int = 1, step: str = "D") -> Samples:
    """Round as a laboratory does, and put results below the detection limit on half that limit."""
    values = pd.DataFrame(true).map(lambda value: float(f"{value:.5g}"))
    floors = pd.Series(FLOORS).filter(items=list(values))
    censored = values[floors.index] < 2 * floors
    for metal, floor in floors.items():
        values.loc[censored[metal], metal] = floor
    samples = samples_from(values, BAP, stations=stations, step=step)
    return replace(samples, censored=censored, name=name)
