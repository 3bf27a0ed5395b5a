"""A simulated network whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data import Column, Measurements, Samples
from bapfate.data.stations import Site

WEEK = np.timedelta64(7, "D")


def simulated_network(towns=24, unmeasured=6, *, seed=0, link=1.0, shared=0.0, weeks=104):
    """A station a town, with weekly samples from 2018; and the true annual means, by station and year.

    The first `unmeasured` stations have PM10 alone. `link` is how much of a town's stoves shows in its PM10,
    and `shared` how much of the weekly noise the even stations have in common, and so the odd ones.
    """
    rng = np.random.default_rng(seed)
    names = [f"S{number:03}" for number in range(towns)]
    start = np.datetime64("2018-01-01", "s") + WEEK * np.arange(weeks)
    winter = (1 + np.cos(2 * np.pi * np.arange(weeks) / 52))[:, None] / 2
    stoves, unexplained = rng.normal(0, [[0.6], [0.15]], (2, towns))
    noise = (
        rng.normal(0, 0.25, (weeks, towns)) + shared * rng.normal(size=(weeks, 2))[:, np.arange(towns) % 2]
    )
    bap = np.exp(-1.2 + 2 * winter + stoves + unexplained + noise)
    pm10 = np.exp(3 + winter * (0.8 + link * stoves) + rng.normal(0, 0.1, (weeks, towns)))
    around = Measurements(
        station=pd.Categorical(np.tile(names, weeks)),
        start=np.repeat(start, towns),
        end=np.repeat(start + WEEK, towns),
        values=pd.DataFrame({"bap": bap.ravel(), "pm10": pm10.ravel()}),
        censored=pd.DataFrame(index=range(weeks * towns)),
        columns={
            "bap": Column("bap", "ng/m³", "pollutant", "bap"),
            "pm10": Column("pm10", "µg/m³", "pollutant", "pm10"),
        },
        name="simulated network",
        simulated=True,
        coordinates=dict(zip(names, map(tuple, rng.uniform([50, 16], [54, 23], (towns, 2))), strict=True)),
        sites={name: Site(town=f"Town {number}") for number, name in enumerate(names)},
    )
    truth = (
        around.values["bap"].groupby([np.asarray(around.station), pd.DatetimeIndex(around.start).year]).mean()
    )
    is_measured = around.station.codes >= unmeasured
    around = replace(around, values=around.values.assign(bap=around.values["bap"].where(is_measured)))
    samples = Samples(**vars(around), target="bap", predictors=("pm10",), surroundings=around)
    return samples.take(is_measured), truth
