"""Whether the predictors tell anything about unseen samples. Without that, SHAP explains noise."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from bapfate.explain.attribution import Attribution
from bapfate.model import Validation
from bapfate.stats.blocks import calendar_blocks
from bapfate.stats.calendar import annual_waves, epoch_days

SIGNIFICANCE = 0.005


def has_signal(validation: Validation, attribution: Attribution) -> bool:
    """The model beats the seasonal mean, and does so through its predictors rather than its calendar."""
    return bool(validation.metrics["skill"] > 0 and signal_p_value(validation, attribution) < SIGNIFICANCE)


def signal_p_value(validation: Validation, attribution: Attribution) -> float:
    """That the predictors' summed effect rises with the measurements, within season, station and fold."""
    samples = attribution.samples
    ranks = pd.DataFrame(
        {"effect": attribution.effects[attribution.predictors].sum(axis=1), "observed": samples.observed}
    ).rank(pct=True)
    columns = pd.DataFrame(np.column_stack([ranks, annual_waves(epoch_days(samples))]))
    strata = [samples.station.codes, validation.predictions["fold"].to_numpy()]
    centred = (columns - columns.groupby(strata).transform("mean")).to_numpy()
    pair, season = centred[:, :2], centred[:, 2:]
    anomalies = pair - season @ np.linalg.lstsq(season, pair)[0]
    # Blocks are near enough independent, where days are not.
    products = np.bincount(calendar_blocks(samples), weights=anomalies.prod(axis=1))
    if len(products) < 3 or products.std() == 0:
        return 1.0
    t = products.mean() / products.std(ddof=1) * np.sqrt(len(products))
    return float(stdtr(len(products) - 1, -t))
