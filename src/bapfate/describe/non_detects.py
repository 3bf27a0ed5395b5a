"""What results below the detection limit leave open."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples

MUCH_CENSORING = 0.15
"""The US EPA's guidance on data quality lets half the limit stand in for up to this share of results."""
LEAST_SHIFT = 0.01
"""Of a station's mean. Limits that differ only with each sample's air volume move it by less."""


def with_bounds(samples: Samples) -> pd.DataFrame:
    """A non-detect may be anything from 0 to its limit. A number that was measured below the limit stands."""
    observed = samples.observed
    censored = np.asarray(samples.censored.get(samples.target, np.zeros(len(samples), bool)))
    limit = np.asarray(samples.limits.get(samples.target, np.full(len(samples), np.nan)))
    detected = observed[~censored & (observed > 0)]
    # Where a non-detect was entered as 0, its limit is no higher than the least detected value.
    limit = np.where(np.isnan(limit) & (observed <= 0), detected.min() if len(detected) else 0.0, limit)
    stands_in = censored & ((observed <= 0) | np.isclose(2 * observed, limit, atol=0, rtol=0.01))
    return pd.DataFrame(
        {
            "mean": observed,
            "lower": np.where(censored, np.minimum(observed, 0), observed),
            "upper": np.where(stands_in, limit, observed),
            "censored_share": censored.astype(float),
        }
    )


def at_one_limit(samples: Samples) -> Samples:
    """As if each station had always had its highest detection limit, so that a better laboratory is no fall.

    A year's limit is the median of its non-detects', and counts if they are many.
    """
    if samples.target not in samples.censored:
        return samples
    observed, station, upper = samples.observed, samples.station.codes, with_bounds(samples)["upper"]
    limits = upper.where(upper > observed)
    years = limits.groupby([station, samples.years()[1]])
    yearly = years.transform("median").where(
        years.transform("count") > MUCH_CENSORING * years.transform("size")
    )
    limit = yearly.groupby(station).transform("max")
    evened = np.where((observed < limit) & ~(limits > limit), limit / 2, observed)
    shift, total = (np.bincount(station, part)[station] for part in (abs(evened - observed), observed))
    if not (matters := shift > LEAST_SHIFT * total).any():
        return samples
    values = samples.values.assign(**{samples.target: np.where(matters, evened, observed)})
    return replace(samples, values=values)
