"""Annual means of the target, with what is needed to set them against a standard."""

import calendar

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.describe.filling import whole_year_means
from bapfate.describe.non_detects import with_bounds
from bapfate.describe.standards import coverage_classes
from bapfate.describe.statistics import pieces
from bapfate.stats.calendar import missing_season

ESTIMATE = ["estimate", "estimate_lower", "estimate_upper"]


def annual_means(samples: Samples, min_coverage: float) -> pd.DataFrame:
    """A row for each station and year; `judged` is False, with a reason, if sampling was thin or uneven."""
    parts = pieces(samples, "M")
    by = [parts["station"], parts["year"]]
    days = parts["days"].groupby(by).sum()
    months = parts["month"].groupby(by).unique()
    weighted = with_bounds(samples).iloc[parts["row"]].reset_index(drop=True).mul(parts["days"], axis=0)
    table = weighted.groupby(by).sum().div(days, axis=0).reset_index().astype({"station": str})
    table.insert(2, "samples", parts.groupby(by)["row"].nunique().to_numpy())
    table["coverage"] = np.minimum(days.to_numpy() / (365 + table["year"].map(calendar.isleap)), 1)
    table["months"] = [len(sampled) for sampled in months]
    missing = [missing_season(sampled) for sampled in months]
    reasons = [
        _shortcoming(coverage, gap, min_coverage)
        for coverage, gap in zip(table["coverage"], missing, strict=True)
    ]
    table = table.assign(judged=[not reason for reason in reasons], reason=reasons)
    uneven = np.array([bool(gap) for gap in missing])
    table[ESTIMATE] = _estimates(samples, table, uneven)
    # The directive's classes are for samples that are spread over the year.
    spread = table["coverage"].mask(uneven, 0)
    return table.assign(coverage_class=coverage_classes(spread, samples.columns[samples.target]))


def _estimates(samples: Samples, table: pd.DataFrame, uneven: np.ndarray) -> np.ndarray:
    """The interval of the gaps, widened by what non-detects leave open."""
    found = whole_year_means(samples)
    # A sample that reaches a few hours into a year gives it a mean, and no day.
    keys = zip(table["station"], table["year"], strict=True)
    estimates = np.array([found.get(key, [np.nan] * 3) for key in keys])
    estimates += table[["mean", "lower", "upper"]].sub(table["mean"], axis=0).to_numpy()
    estimates = np.maximum(estimates, np.minimum(table[["lower"]].to_numpy(), 0))
    return np.where(uneven[:, None], np.nan, estimates)


def _shortcoming(coverage: float, missing: tuple[int, ...], min_coverage: float) -> str:
    if coverage < min_coverage:
        return f"too thin: under {100 * min_coverage:.3g}% of the year"
    if missing:
        return f"uneven: no sample in {calendar.month_abbr[missing[0]]}–{calendar.month_abbr[missing[-1]]}"
    return ""
