"""Annual means of the target, with what is needed to set them against a standard."""

import calendar

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.describe.statistics import pieces

# Even sampling puts a quarter of the sampled time into any three months running. The law asks for an even
# spread and names no limits; these let a year lose one month, but not two together.
EVEN_SHARES = (0.125, 0.40)


def annual_means(samples: Samples, min_coverage: float) -> pd.DataFrame:
    """A row for each station and year; `judged` is False, with a reason, if sampling was thin or uneven."""
    parts = pieces(samples, "M")
    by = [parts["station"], parts["year"]]
    days = parts.groupby([*by, "month"])["days"].sum().unstack(fill_value=0.0)
    days = days.reindex(columns=range(1, 13), fill_value=0.0)
    total = days.sum(axis=1)
    weighted = _with_bounds(samples).iloc[parts["row"]].reset_index(drop=True).mul(parts["days"], axis=0)
    table = weighted.groupby(by).sum().div(total, axis=0).reset_index().astype({"station": str})
    table.insert(2, "samples", parts.groupby(by)["row"].nunique().to_numpy())
    table["coverage"] = np.minimum(total.to_numpy() / (365 + table["year"].map(calendar.isleap)), 1)
    table["months"] = (days > 0).sum(axis=1).to_numpy()
    reasons = [
        _shortcoming(coverage, by_month, min_coverage)
        for coverage, by_month in zip(table["coverage"], days.to_numpy(), strict=True)
    ]
    return table.assign(judged=[not reason for reason in reasons], reason=reasons)


def _with_bounds(samples: Samples) -> pd.DataFrame:
    """A non-detect stands at half its detection limit, and may be anything from 0 to all of it."""
    observed = samples.observed
    censored = np.asarray(samples.censored.get(samples.target, np.zeros(len(samples), bool)))
    detected = observed[~censored & (observed > 0)]
    # Where a non-detect was entered as 0 its limit is unknown, but no higher than the least detected value.
    limit = np.where(observed > 0, 2 * observed, detected.min() if len(detected) else 0.0)
    return pd.DataFrame(
        {
            "mean": observed,
            "lower": np.where(censored, np.minimum(observed, 0), observed),
            "upper": np.where(censored, limit, observed),
            "censored_share": censored.astype(float),
        }
    )


def _shortcoming(coverage: float, days_by_month: np.ndarray, min_coverage: float) -> str:
    if coverage < min_coverage:
        return f"too thin: under {100 * min_coverage:.3g}% of the year"
    shares = sum(np.roll(days_by_month, -shift) for shift in range(3)) / days_by_month.sum()
    if EVEN_SHARES[0] <= shares.min() and shares.max() <= EVEN_SHARES[1]:
        return ""
    first = shares.argmin() if shares.min() < EVEN_SHARES[0] else shares.argmax()
    months = "–".join(calendar.month_abbr[month % 12 + 1] for month in (first, first + 2))
    return f"uneven: {shares[first]:.0%} of the sampled time in {months}"
