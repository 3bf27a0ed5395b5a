"""Simulated tables whose types and drivers are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.data.simulated import autocorrelated, samples_from

ROWS = 645
PREDICTORS = 20


@dataclass(frozen=True)
class Planted:
    samples: Samples
    drivers: tuple[str, ...] = ()
    regimes: np.ndarray | None = None


def predictors(rng: np.random.Generator, rows: int, count: int) -> pd.DataFrame:
    """Standard normal series that share a season and two kinds of weather, each to its own degree."""
    winter = np.sqrt(2) * np.cos(2 * np.pi * np.arange(rows) / 365.25)
    common = np.column_stack([winter, autocorrelated(rng, (rows, 2), 0.7)])
    loadings = rng.uniform(-1, 1, (3, count)) * np.array([[0.8], [0.4], [0.4]])
    own = np.sqrt(1 - np.sum(loadings**2, axis=0))
    values = common @ loadings + own * autocorrelated(rng, (rows, count), 0.4)
    return pd.DataFrame(values, columns=[f"x{number + 1:02}" for number in range(count)])


def three_regimes(a: np.ndarray, b: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Low `a`; high `a` with low `b`; high `a` with high `b`. The shares vary from table to table."""
    high = a > np.quantile(a, rng.uniform(0.3, 0.5))
    return high * (1 + (b > np.quantile(b[high], rng.uniform(0.35, 0.65))))


def _levels(a: np.ndarray, b: np.ndarray, c: np.ndarray, rng: np.random.Generator) -> tuple:
    regimes = three_regimes(a, b, rng)
    return rng.permutation([1.5, 4.0, 9.0])[regimes] * np.exp(0.1 * c), regimes


def _slopes(a: np.ndarray, b: np.ndarray, c: np.ndarray, rng: np.random.Generator) -> tuple:
    regimes = three_regimes(a, b, rng)
    return np.maximum(7 + rng.permutation([-2.5, 0.0, 2.5])[regimes] * c, 0.2), regimes


def _levels_and_slopes(a: np.ndarray, b: np.ndarray, c: np.ndarray, rng: np.random.Generator) -> tuple:
    regimes = three_regimes(a, b, rng)
    return 0.5 + rng.permutation([0.7, 3.0, 8.0])[regimes] * np.exp(0.4 * c), regimes


Response = Callable[[np.ndarray, np.ndarray, np.ndarray, np.random.Generator], tuple]
REGIMES: dict[str, Response] = {"levels": _levels, "slopes": _slopes, "both": _levels_and_slopes}
SMOOTH: dict[str, Response] = {
    "linear": lambda a, b, c, _: (np.maximum(9 + 2 * a + 1.5 * b - 1.2 * c, 0.2), None),
    "saturating": lambda a, b, c, _: (7 + 3 * np.tanh(1.5 * a) + 2 * np.tanh(b) - 1.5 * np.tanh(c), None),
    "multiplicative": lambda a, b, c, _: (3 * np.exp(0.55 * a + 0.45 * b - 0.35 * c), None),
}


def planted(response: Response, seed: int, rows: int = ROWS, count: int = PREDICTORS) -> Planted:
    """Three drivers chosen at random. Noise is skewed and proportional on even seeds, additive on odd."""
    rng = np.random.default_rng(seed)
    values = predictors(rng, rows, count)
    drivers = tuple(str(name) for name in rng.choice(values.columns, 3, replace=False))
    mean, regimes = response(*(values[name].to_numpy() for name in drivers), rng)
    noise = autocorrelated(rng, rows, 0.3)
    spread = 0.3 * mean.std()
    if seed % 2:
        target = np.maximum(mean + spread * noise, 0.05)
    else:
        target = mean * np.exp(spread / np.sqrt(np.mean(mean**2)) * noise)
    return Planted(samples_from(_half_skewed(values).assign(bap=target)), drivers, regimes)


def unrelated(seed: int, rows: int = ROWS, count: int = PREDICTORS) -> Planted:
    """A skewed, persistent target that no predictor drives. On odd seeds it has a season, as they do."""
    rng = np.random.default_rng(seed)
    values = predictors(rng, rows, count)
    season = seed % 2 * np.cos(2 * np.pi * np.arange(rows) / 365.25)
    target = np.exp(0.8 * season + 0.7 * autocorrelated(rng, rows, 0.5))
    return Planted(samples_from(_half_skewed(values).assign(bap=target)))


def _half_skewed(values: pd.DataFrame) -> pd.DataFrame:
    """Every second predictor is reported on a lognormal scale, as pollutants are."""
    return values.assign(**{name: 30 * np.exp(0.5 * values[name]) for name in values.columns[1::2]})
