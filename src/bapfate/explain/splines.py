"""Smooth curves of a predictor, for the regressions that put SHAP's findings to the measurements."""

import numpy as np

ENDS = (0.01, 0.99)
KNOTS = (0.5, 0.25, 0.75, 0.625, 0.375, 0.875, 0.125, 0.5625, 0.4375, 0.6875, 0.3125)
"""Quantiles, in the order in which a curve takes them up as it gets more freedom."""
MOST_FREEDOM = 1 + len(KNOTS)


def evened(x: np.ndarray) -> np.ndarray:
    """In standard deviations, with the extremes drawn in, and a long upper tail on a logarithmic scale."""
    known = x[~np.isnan(x)]
    lowest, highest = np.quantile(known, ENDS) if len(known) else (0, 0)
    if lowest == highest:
        return 0 * x
    x, known = np.clip(x, lowest, highest), np.clip(known, lowest, highest)
    if lowest >= 0 and np.mean((known - known.mean()) ** 3) > known.std() ** 3:
        x, known = (np.log(part + known.mean() / 4) for part in (x, known))
    return (x - known.mean()) / known.std()


def spline(x: np.ndarray, freedom: int) -> np.ndarray:
    """A natural cubic spline (Royston and Parmar, 2002): a straight line, then a column for each knot.

    So any first few columns are a stiffer spline. There is no constant, and a gap gives zeros.
    """
    x = evened(x)
    if not np.nan_to_num(x).any():
        return np.empty((len(x), 0))
    low, high = np.nanmin(x), np.nanmax(x)
    knots = [knot for knot in dict.fromkeys(np.nanquantile(x, KNOTS)) if low < knot < high][: freedom - 1]
    bends = [np.maximum(x - knot, 0) ** 3 - (high - knot) / (high - low) * (x - low) ** 3 for knot in knots]
    columns = np.column_stack([x, *bends])
    return np.nan_to_num((columns - np.nanmean(columns, axis=0)) / np.nanstd(columns, axis=0))
