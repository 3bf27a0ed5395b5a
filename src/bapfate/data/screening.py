"""Lone values and dates that cannot be right, such as a slip of the decimal point or of the year.

A value is set aside only if it tops the station's record and also lies far above what the season, the other
columns and the samples around it allow. Real smog tops the record too, but comes with particles and calm air,
and lasts. No model of the study takes part, and a predictor is never judged by the target.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bapfate.data.names import counted, shortlist
from bapfate.data.parts import Part
from bapfate.data.samples import DAY, Action, Column, Suspect
from bapfate.data.seasons import YEAR_DAYS
from bapfate.data.vocabulary import PAHS

FEWEST_RESULTS = 15
LONE_SHARE, LONE_COUNT = 0.005, 3
"""At most this many of a station's highest results can be lone ones."""
# Chosen with experiments/screening.py. Of 50,000 real samples of B[a]P, the wildest is 23 times the expected
# value and twice the rest of its record. Of hundredfold slips, 98% are over 20 times the expected value.
WILD, DOUBTED, WILD_PREDICTOR = 20, 12, 50
"""Times the expected value."""
HIGH, FAR, HOPELESS = 1.5, 5, 300
"""Times the rest of the record: enough to be looked at, for a doubted value to go, and for any to go."""
ABOVE_NEIGHBOURS = 3
SCATTERS, FEWER_PER_DECADE = 4.75, 1.75
"""Robust standard deviations of the logarithm; fewer, the further a value tops the record."""
BEYOND_RANGE = 50
"""For columns that are no concentrations, in ranges of their other values. A cloudburst reaches 10."""
AROUND = 3
FITTED_ROWS = 2_000
LONE_DATES = 3


class _Doubt(NamedTuple):
    rows: np.ndarray
    reason: str
    above_expected: float = np.inf
    above_record: float = np.inf


def screened_predictors(part: Part, target: str) -> tuple[Part, list[Suspect]]:
    """Without wild values in the other columns. Their rows stay."""
    suspects = []
    for name, column in part.columns.items():
        if name == target or column.is_direction:
            continue
        doubts = _wild(part, name, target) if column.kind == "pollutant" else _out_of_range(part, name)
        if wild := [doubt for doubt in doubts if doubt.above_expected >= WILD_PREDICTOR]:
            suspects += [_suspect(part, name, doubt, "value set aside") for doubt in wild]
            part = part.blanked(name, np.concatenate([doubt.rows for doubt in wild]))
    return part, suspects


def doubted_targets(data: Part, target: str) -> list[Suspect]:
    is_concentration = data.columns[target].kind != "weather"
    doubts = list(_wild(data, target, target) if is_concentration else _out_of_range(data, target))
    is_wrong = [doubt.above_expected >= WILD or doubt.above_record >= FAR for doubt in doubts]
    suspects = [
        _suspect(data, target, doubt, "sample set aside" if wrong else "kept")
        for doubt, wrong in zip(doubts, is_wrong, strict=True)
    ]
    rest = without(data, suspects)
    return [
        _with_annual_means(one, doubt.rows, rest) if wrong else one
        for one, doubt, wrong in zip(suspects, doubts, is_wrong, strict=True)
    ]


def _with_annual_means(suspect: Suspect, own: np.ndarray, rest: Part) -> Suspect:
    rows, year = rest.rows_by_station[suspect.station], suspect.start.astype("datetime64[Y]")
    days = ((np.minimum(rest.end[rows], year + 1) - np.maximum(rest.start[rows], year)) / DAY).clip(0)
    values = rest.values[suspect.column].to_numpy()[rows]
    total, time, its_time = (
        np.nansum(values * days),
        days[~np.isnan(values)].sum(),
        days[np.isin(rows, own)].sum(),
    )
    return replace(
        suspect,
        annual_mean=float(total / time) if time else np.nan,
        annual_mean_with_it=float((total + suspect.value * its_time) / (time + its_time)),
    )


def without(data: Part, suspects: Sequence[Suspect]) -> Part:
    """With the values of the samples that were set aside made missing."""
    for one in suspects:
        if one.action == "sample set aside":
            rows = (data.station == one.station) & (data.start >= one.start) & (data.end <= one.end)
            data = data.blanked(one.column, np.flatnonzero(rows))
    return data


def _suspect(part: Part, name: str, doubt: _Doubt, action: Action) -> Suspect:
    first, last = doubt.rows[[0, -1]]
    value = float(part.values[name].iloc[first])
    return Suspect(
        str(part.station[first]), part.start[first], part.end[last], name, value, doubt.reason, action
    )


def _wild(part: Part, name: str, target: str) -> Iterator[_Doubt]:
    values = part.values[name].to_numpy()
    for own in part.rows_by_station.values():
        series = values[own]
        rows, series = own[series > 0], series[series > 0]
        # A pooled result counts once.
        heads = np.flatnonzero(np.r_[True, np.abs(np.diff(series)) > 0.015 * series[1:]])
        if len(heads) < FEWEST_RESULTS:
            continue
        results = series[heads]
        lone = min(max(LONE_COUNT, int(LONE_SHARE * len(heads))), len(heads) // 10)
        record = np.partition(results, -lone - 1)[-lone - 1]
        is_high = results > HIGH * record
        high = np.flatnonzero(is_high)
        beside = np.pad(results, 1)[np.array([high, high + 2])].max(axis=0)
        peaks = high[results[high] > np.minimum(2 * beside, HOPELESS * record)]
        if not len(peaks):
            continue
        ends = np.r_[heads[1:], len(rows)]
        near = peaks[:, None] + np.arange(-AROUND, AROUND + 1)
        looked_at = np.union1d(
            near.clip(0, len(heads) - 1), np.arange(0, len(heads), len(heads) // FITTED_ROWS + 1)
        )
        terms = _terms(part, part.columns[name], target, rows[(heads + ends - 1)[looked_at] // 2])
        residuals = np.full(len(heads), np.nan)
        residuals[looked_at] = _residuals(np.log(results[looked_at]), terms, ~is_high[looked_at])
        # From successive differences, which a trend leaves alone. A short record may look calmer than it is.
        scatter = 1.1 * np.median(np.abs(np.diff(residuals[looked_at]))) * (1 + 2 / np.sqrt(len(looked_at)))
        highest = results[~is_high].max()
        for at in peaks:
            above_record = results[at] / highest
            least = scatter * (SCATTERS - FEWER_PER_DECADE * np.log10(above_record))
            excess = np.inf if above_record >= HOPELESS else _excess(residuals, at, least)
            if excess >= DOUBTED:
                reason = f"the rest of the record reaches {highest:.3g}"
                if excess < np.inf:
                    reason += f", and the season and the other data suggest {results[at] / excess:.2g}"
                yield _Doubt(rows[heads[at] : ends[at]], reason, excess, above_record)


def _excess(residuals: np.ndarray, at: int, least: float) -> float:
    """How many times the expected value it is; 0 if a neighbour is high too, or its log is under `least`."""
    before, after = residuals[max(at - AROUND, 0) : at], residuals[at + 1 : at + 1 + AROUND]
    excess = residuals[at] - max(np.median(np.r_[before, after]), 0)
    is_lone = residuals[at] - np.r_[before[-1:], after[:1]].max() >= np.log(ABOVE_NEIGHBOURS)
    return float(np.exp(excess)) if is_lone and excess >= least else 0


def _terms(part: Part, judged: Column, target: str, rows: np.ndarray) -> np.ndarray:
    """The season, the logarithms of other pollutants, and the weather. Gaps get the usual value."""
    angle = 2 * np.pi * (part.start[rows] - part.start[0]) / DAY / YEAR_DAYS
    terms = [np.cos(angle), np.sin(angle)]
    for name, column in part.columns.items():
        # PAHs come from one analysis, and so share its slips.
        is_kin = column.quantity == judged.quantity or column.quantity in PAHS
        if column.quantity is None or column.is_direction or is_kin or name == target:
            continue
        values = part.values[name].to_numpy()[rows]
        if column.kind == "pollutant":
            values = np.log(np.where(values > 0, values, np.nan))
        if np.isfinite(values).mean() > 0.3:
            terms.append(np.nan_to_num(values - np.nanmedian(values)))
    return np.column_stack(terms)


def _residuals(logs: np.ndarray, terms: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """From a ridge regression, which stays tame with few results and many columns."""
    spread = terms[fitted].std(axis=0)
    scaled = ((terms - terms[fitted].mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)).clip(-8, 8)
    centred = logs - logs[fitted].mean()
    gram = scaled[fitted].T @ scaled[fitted] + terms.shape[1] * np.eye(terms.shape[1])
    return centred - scaled @ np.linalg.solve(gram, scaled[fitted].T @ centred[fitted])


def _out_of_range(part: Part, name: str) -> Iterator[_Doubt]:
    values = part.values[name].to_numpy()
    some = values[:: len(values) // (10 * FITTED_ROWS) + 1]
    distinct = np.unique(some[~np.isnan(some)])
    if len(distinct) < FEWEST_RESULTS:
        return
    lone = min(LONE_COUNT, len(distinct) // 10)
    low, high = distinct[lone], distinct[-lone - 1]
    margin = BEYOND_RANGE * (high - low)
    for row in np.flatnonzero((values > high + margin) | (values < low - margin)):
        yield _Doubt(np.array([row]), f"nearly all other values lie between {low:.3g} and {high:.3g}")


def without_stray_dates(part: Part, target: str) -> tuple[Part, list[Suspect]]:
    """A few dates lie years from all others; or months, where the record lacks that very day of the year."""
    days = part.start.astype("datetime64[D]")
    dates = days[np.r_[True, days[1:] != days[:-1]]]
    lone = min(LONE_DATES, len(dates) // 20)
    gaps = np.diff(dates) / DAY
    wide = np.flatnonzero(gaps > max(YEAR_DAYS / 2, 5 * np.median(gaps))) if lone else np.empty(0, int)
    first = max(wide[wide < lone] + 1, default=0)
    last = min(wide[wide >= len(gaps) - lone], default=len(gaps))
    record, strays = dates[first : last + 1], np.r_[dates[:first], dates[last + 1 :]]
    reasons = {stray: reason for stray in strays if (reason := _why_stray(stray, record))}
    if not reasons:
        return part, []
    is_stray = np.isin(days, list(reasons))
    suspects = [
        _suspect(part, target, _Doubt(np.array([row]), reasons[days[row]]), "date set aside")
        for row in np.flatnonzero(is_stray)
    ]
    return part.take(~is_stray), suspects


def _why_stray(date: np.datetime64, record: np.ndarray) -> str | None:
    years = range(pd.Timestamp(record[0]).year, pd.Timestamp(record[-1]).year + 1)
    same_day = np.array([pd.Timestamp(date) + pd.DateOffset(year=year) for year in years], "datetime64[D]")
    is_daily = len(record) > 0.9 * (record[-1] - record[0]) / DAY
    holes = np.setdiff1d(same_day[(same_day > record[0]) & (same_day < record[-1])], record)
    distance = max(record[0] - date, date - record[-1]) / DAY
    if distance < 3 * YEAR_DAYS and not (is_daily and len(holes)):
        return None
    guess = f"; is it {holes[0]}?" if is_daily and len(holes) == 1 else "; is its year right?"
    return f"all other dates are from {record[0]} to {record[-1]}{guess}"


def suspects_note(suspects: Collection[Suspect], stations: int) -> list[str]:
    def told(one: Suspect) -> str:
        subjects = {"date set aside": "the row of", "stretch set aside": f"{one.column} from"}
        subject = subjects.get(one.action, f"{one.column} {one.value:.4g} on")
        return f"{subject} {one.start!s:.10}{f' at {one.station}' * (stations > 1)}"

    aside = [one for one in suspects if one.action != "kept"]
    kept = [told(one) for one in suspects if one.action == "kept"]
    notes = []
    if aside:
        why = f" ({aside[0].reason})" * (len(aside) == 1)
        notes.append(
            f"Set aside as probably wrong: {shortlist(list(map(told, aside)), 5)}{why}. A run lists the "
            "reasons in suspects.csv, and data.screen=false keeps everything."
        )
    if kept:
        notes.append(f"Kept {counted(len(kept), 'high value')} worth checking: {shortlist(kept, 3)}.")
    return notes
