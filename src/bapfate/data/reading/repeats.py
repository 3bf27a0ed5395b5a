"""Why a time comes twice. A mean is advised only when no cause is found, and then not here."""

import re
from collections.abc import Sequence
from datetime import tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bapfate.data.clocks import standard_time
from bapfate.data.names import plain, shortlist
from bapfate.data.parts import Part
from bapfate.data.reading.dates import Stamps
from bapfate.data.settings import DataSettings
from bapfate.errors import InputError

_REPLICATE = re.compile(r"rep|.*(repli[ck]a|duplicate|repeat|injection|powtorzenie|wiederholung).*")
FEWEST_REPEATS = 3
"""Fewer than these in a table may be slips of the pen, and tell nothing about its shape."""


def refuse_skipped_hour(
    part: Part, stamps: Stamps, zone: tzinfo | None, numbers: pd.Index, settings: DataSettings
) -> None:
    """Values in the hour that summer time skips, and in the next too, show a clock that never changed."""
    local = zone or (ZoneInfo(settings.timezone) if settings.timezone else None)
    if not isinstance(local, ZoneInfo) or stamps.east is not None or not stamps.has_clock:
        return
    times = pd.DatetimeIndex(stamps.times)
    skipped = times.tz_localize(local, ambiguous=np.ones(len(times), bool), nonexistent="NaT").isna()
    if skipped.any() and (wrong := skipped & _clashing(part)).any():
        row = int(np.argmax(wrong))
        hours = standard_time(local, stamps.times[row]).utcoffset(None).total_seconds() / 3600
        winter = f", or Etc/GMT{-hours:+.0f} if they stay on winter time" * (hours != 0 and hours % 1 == 0)
        raise InputError(
            f"{part.place}, row {numbers[row]}: {times[row]:%Y-%m-%d %H:%M} does not exist in {local}, "
            f"where the clocks went forward. The times may be UTC: set data.timezone=UTC{winter}."
        )


def refuse_repeats(part: Part, others: pd.DataFrame, variables: Sequence[str]) -> None:
    """`others` holds the cells that were not read, row for row, under the rows' numbers in the file."""
    clashing = _clashing(part)
    if not clashing.any():
        return
    keys, cells = part.order_key[clashing], others[clashing]
    again = pd.Series(keys).duplicated().to_numpy()
    times = pd.DatetimeIndex(part.start[clashing])
    first = f"{part.place}, row {cells.index[again][0]}: {times[again][0]} comes again with other values"
    if part.zone is None and part.cadence < 1 and _in_autumn_night(times):
        raise InputError(f"{first}, as when the clocks go back. Set data.timezone, such as Europe/Warsaw.")
    if again.sum() < FEWEST_REPEATS and not clashing.all():
        return
    telling = _telling_columns(keys, cells)
    if any(_REPLICATE.fullmatch(plain(name)) for name in telling):
        return
    if telling:
        labels = " and ".join(f"{name!r} ({shortlist(cells[name].unique(), 4)})" for name in telling)
        also = f" after {shortlist(variables)}" * bool(variables)
        hours = any(cells[name].str.fullmatch(r"[\d:. -]+").all() for name in telling)
        raise InputError(
            f"{first}, and the rows differ in {labels}. Give such a column as data.station_column if it "
            f"names stations, or in data.parameter_column{also} if it says what was measured"
            f"{', or in data.time if it is the time of day' * hours}."
        )
    if part.cadence < 1 and again.sum() >= FEWEST_REPEATS and (times == times.normalize()).all():
        raise InputError(
            f"{first}, as other midnights do. If daily values stand among the hours, add a column 'duration' "
            "with 1h or 1D in each row."
        )
    rows = np.flatnonzero(clashing)[again]
    if len(rows) >= FEWEST_REPEATS and (np.diff(rows[:FEWEST_REPEATS]) == 1).all():
        raise InputError(
            f"{first}, and so do the next rows. They may be of another station, substance or hour: "
            "add a column that says which, or give them a sheet of their own."
            f"{' If they are corrections, set data.duplicates=last.' * (len(rows) < len(part) / 4)}"
        )


def _clashing(part: Part) -> np.ndarray:
    """Marks the rows with values that another row of the same station and start contradicts."""
    keys = part.order_key
    if (np.diff(keys) > 0).all() or not pd.Index(keys).has_duplicates:
        return np.zeros(len(part), bool)
    groups = part.values.groupby(keys)
    return ((groups.transform("max") > groups.transform("min")) & part.values.notna()).any(axis=1).to_numpy()


def _in_autumn_night(times: pd.DatetimeIndex) -> bool:
    """Clocks go back on a Sunday from September to November, or in the south in March or April."""
    return bool(((times.day_of_week == 6) & (times.hour <= 3) & times.month.isin((3, 4, 9, 10, 11))).all())


def _telling_columns(keys: np.ndarray, cells: pd.DataFrame) -> list[str]:
    """The fewest columns of a few labels each that tell nearly all the rows of one time apart."""
    rows = pd.DataFrame({0: keys})
    most_labels = 2 * rows[0].value_counts().max()
    labels = {name: pd.factorize(column)[0] for name, column in cells.items()}
    labels = {name: codes for name, codes in labels.items() if 0 < codes.max() < most_labels}
    # Of equally good columns, words are likelier labels than numbers are.
    order = sorted(labels, key=lambda name: cells[name].str.fullmatch(r"[-\d.,]*").all())
    found: list[str] = []
    repeats = left = rows.duplicated().sum()
    while order and left > repeats / 10:
        remaining = {name: rows.assign(new=labels[name]).duplicated().sum() for name in order}
        best = min(remaining, key=remaining.__getitem__)
        if remaining[best] == left:
            break
        found.append(str(best))
        rows[len(found)], left = labels[best], remaining[best]
    return found if left <= repeats / 10 else []
