"""Made-up records that behave like a town's."""

import numpy as np
import pandas as pd


def town(days=730, seed=0, start="2018-01-01", **constants):
    rng = np.random.default_rng(seed)
    dates = pd.date_range(start, periods=days)
    winter, calm = np.cos(2 * np.pi * dates.day_of_year.to_numpy() / 365), rng.normal(size=days)
    columns = {
        "bap": np.exp(1.5 * winter + 0.5 * calm + 0.3 * rng.normal(size=days)).round(3),
        "pm10": np.exp(3.2 + 0.3 * winter + 0.4 * calm + 0.15 * rng.normal(size=days)).round(1),
        "temp": (9 - 10 * winter + 3 * rng.normal(size=days)).round(1),
    }
    return pd.DataFrame({"date": dates, **constants, **columns})


def network(stations="ABCDE", days=120):
    return pd.concat(
        [town(days, seed, station=name) for seed, name in enumerate(stations)], ignore_index=True
    )


def times(table, name, rows, factor):
    changed = table.copy()
    changed.loc[rows, name] *= factor
    return changed
