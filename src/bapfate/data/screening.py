"""What is set aside as a slip: of the decimal point, or of the year."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.names import counted, shortlist
from bapfate.data.outliers import HIGH, Doubt, lone_concentrations, out_of_range
from bapfate.data.parts import Part
from bapfate.data.samples import DAY, Action, Suspect
from bapfate.data.seasons import YEAR_DAYS

# Chosen with experiments/screening.py. Of 50,000 real samples of B[a]P, the wildest peaks are about 20 times
# the expected value and twice the rest of their record, and a handful dip to under a fiftieth of it.
DOUBTED, WILD, WILD_WITHIN, WILD_PREDICTOR = 12, 20, 50, 50
"""Times off the expected value. The third is for a dip, or a peak within the record's range."""
FAR = 5
"""Times the rest of the record, at which a doubted value goes too."""
LONE_DATES = 3


def screened_predictors(part: Part, target: str) -> tuple[Part, list[Suspect]]:
    """Without wild values in the other columns. Their rows stay."""
    suspects = []
    for name, column in part.columns.items():
        if name == target or column.is_direction:
            continue
        doubts = (
            lone_concentrations(part, name, target)
            if column.kind == "pollutant"
            else out_of_range(part, name)
        )
        if wild := [doubt for doubt in doubts if doubt.off >= WILD_PREDICTOR]:
            suspects += [_suspect(part, name, doubt, "value set aside") for doubt in wild]
            part = part.blanked(name, np.concatenate([doubt.rows for doubt in wild]))
    return part, suspects


def doubted_targets(data: Part, target: str) -> list[Suspect]:
    is_weather = data.columns[target].kind == "weather"
    doubts = out_of_range(data, target) if is_weather else lone_concentrations(data, target, target)
    judged = [(_suspect(data, target, one, action), one) for one in doubts if (action := _action(one))]
    rest = without(data, [suspect for suspect, _ in judged])
    return [
        one if one.action == "kept" else _with_annual_means(one, doubt.rows, rest) for one, doubt in judged
    ]


def _action(doubt: Doubt) -> Action | None:
    if doubt.above_record < HIGH:
        return "sample set aside" if doubt.off >= WILD_WITHIN else None
    if doubt.off < DOUBTED:
        return None
    # A bonfire beside a clean site looks like a slip, unless particles were measured too.
    caution = 1 if doubt.has_witness else 2
    is_wild = doubt.off >= WILD * caution or doubt.above_record >= FAR * caution
    return "sample set aside" if is_wild else "kept"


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


def _suspect(part: Part, name: str, doubt: Doubt, action: Action) -> Suspect:
    first, last = doubt.rows[[0, -1]]
    value = float(part.values[name].iloc[first])
    return Suspect(
        str(part.station[first]), part.start[first], part.end[last], name, value, doubt.reason, action
    )


def without_stray_dates(part: Part, name: str) -> tuple[Part, list[Suspect]]:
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
        _suspect(part, name, Doubt(np.array([row]), reasons[days[row]]), "date set aside")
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
