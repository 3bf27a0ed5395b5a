"""Samples with the season and the station taken out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.rules.confirmation import beyond_stratum, station_months
from bapfate.rules.discovery import CodedSamples, code_samples
from bapfate.rules.settings import RuleSettings


def within_months(samples: Samples) -> CodedSamples:
    """Each value as low, usual or high for its station and calendar month."""
    names = [name for name in samples.values if not samples.columns[name].is_direction]
    months = station_months(samples)
    ranks = _ranks(samples.values[names], months)
    # March warms and clears from its first day to its last in every year, which is the season too.
    day = beyond_stratum(pd.DatetimeIndex(samples.middle).day.to_numpy(), months)
    slope = np.bincount(months, day * ranks[samples.target]) / np.maximum(np.bincount(months, day**2), 1)
    # And whole years shift together, as with a new laboratory, which a few years cannot tell from weather.
    years = pd.factorize(samples.station.codes.astype(int) * 10_000 + pd.DatetimeIndex(samples.middle).year)[
        0
    ]
    rest = beyond_stratum(ranks[samples.target].to_numpy() - slope[months] * day, years)
    ranks[samples.target] = _ranks(pd.DataFrame(rest.round(9)), months)[0]
    thirds = dict.fromkeys(names, ("fixed", (1 / 3, 2 / 3)))
    ranked = replace(samples, values=samples.values.assign(**ranks))
    return code_samples(ranked, np.arange(len(samples)), RuleSettings(), thirds)


def _ranks(values: pd.DataFrame, strata: np.ndarray) -> pd.DataFrame:
    by_stratum = values.groupby(strata)
    return (by_stratum.rank() - 0.5) / by_stratum.transform("count")
