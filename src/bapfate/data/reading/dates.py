"""Dates and times as people write them."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bapfate.errors import InputError

SECOND = np.timedelta64(1, "s")
DATE_ONLY = "date"
EARLIEST, LATEST = np.datetime64("1800"), np.datetime64("2200")

# German, Polish, Serbian and Roman, where the word does not begin like the English one.
_OTHER_MONTHS = {
    "jan": "jän|jänner|sty|styczeń|stycznia|јан|јануар|i",
    "feb": "lut|luty|lutego|феб|фебруар|ii",
    "mar": "mär|märz|mrz|мар|март|iii",
    "apr": "kwi|kwiecień|kwietnia|апр|април|iv",
    "may": "mai|maj|maja|мај|v",
    "jun": "cze|czerwiec|czerwca|јун|vi",
    "jul": "lip|lipiec|lipca|јул|vii",
    "aug": "sie|sierpień|sierpnia|avg|avgust|авг|август|viii",
    "sep": "wrz|wrzesień|września|сеп|септембар|ix",
    "oct": "okt|oktober|oktobar|paź|październik|października|окт|октобар|x",
    "nov": "lis|listopad|listopada|нов|новембар|xi",
    "dec": "dez|dezember|gru|grudzień|grudnia|дец|децембар|xii",
}
_ENGLISH = {word: month for month, words in _OTHER_MONTHS.items() for word in words.split("|")}
_MONTH = rf"(?:{'|'.join(_OTHER_MONTHS)})[a-z]*"
_OTHER_MONTH = f"(?:{'|'.join(_ENGLISH)})"
_SHORT_MONTH = f"(?:{'|'.join(word for word in _ENGLISH if word.strip('ivx'))})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"(?i){_WEEKDAY}?(?:"
    r"\d{1,4}[-./年] ?\d{1,2}[-./月] ?\d{1,4}[日.]?"  # 4.3.2021
    r"|\d{4}[-/年]\d\d?月?|\d\d?[-/]\d{4}"  # 2021-03
    rf"|(?:\d{{1,4}}[-./ ]+)?{_OTHER_MONTH}[-./ ]+(?:19|20)\d\d\.?|\d{{4}}-{_OTHER_MONTH}"  # 4 marca 2021
    rf"|(?:\d\d?[-./ ]+{_OTHER_MONTH}|{_SHORT_MONTH})[-./ ]+\d\d|\d{{4}}-{_MONTH}"  # Okt 21
    r"|\d{8}T\d+Z?"  # 20210304T1200
    rf"|(?:(?:{_DAY}|\d{{4}})[-./ ]*)?{_MONTH}[-./, ]*(?:{_DAY}[-/, ]+)?\d{{1,4}}"  # 4 March 2021
    r")(?:[T_, –].*|-\d+[./]\d+[./]\d{4})?"
)
MONTH_ONLY = re.compile(r"(\d\d?|[^\W\d]+)[-/. ]+\d{2,4}|\d{4}[-/年](\d\d?月?|[^\W\d]+)")
CLOCK = re.compile(r"(?i)\d{1,2}(?:[:.]\d\d){1,2}(?:\.\d+)? ?(?:[ap]m)?(?: ?[-+–Z].*)?|\d{1,2} ?[ap]m")
_STAMP = (
    r"(?i)^(?P<date>.*?)(?:[T_, ]+(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT)?(?:(?P<east>[+-]\d\d?):?(?P<east_minutes>\d\d)?)?)?$"
)
_DAY_FORMATS = ("%Y-%m-%d", "%Y%m%d", "%d-%b-%Y", "%b-%d-%Y", "%Y-%b-%d", "%d%b%Y", "%d-%b-%y", "%b-%d-%y")
_MONTH_FORMATS = ("%Y-%m", "%m-%Y", "%b-%Y", "%Y-%b", "%b-%y", "%Y")
_ZONES = {"CET": "+01", "CEST": "+02", "EET": "+02", "EEST": "+03", "JST": "+09"}
_ORDERS = {"dmy": ("%d-%m-%Y", "%d-%m-%y"), "mdy": ("%m-%d-%Y", "%m-%d-%y"), "ymd": ("%y-%m-%d",)}


@dataclass(frozen=True)
class Stamps:
    times: np.ndarray
    """datetime64[s], as written."""
    east: np.ndarray | None = None
    """Seconds ahead of UTC, where the stamps say."""
    has_clock: bool = False
    hour_ending: bool = False
    """The day runs to 24:00 and has no 00:00."""
    are_months: bool = False
    lengths: np.ndarray | None = None
    """Where rows differ in kind: a `data.duration` for each, DATE_ONLY, or nothing."""

    @property
    def universal(self) -> np.ndarray:
        return self.times if self.east is None else self.times - self.east.astype(int) * SECOND

    def take(self, rows: np.ndarray | slice) -> "Stamps":
        east, lengths = (None if own is None else own[rows] for own in (self.east, self.lengths))
        return replace(self, times=self.times[rows], east=east, lengths=lengths)

    def lasting(self, lengths: np.ndarray) -> "Stamps":
        """With these lengths, for the rows that have one."""
        known = "" if self.lengths is None else self.lengths
        return replace(self, lengths=np.where(lengths == "", known, lengths))


def parse_stamps(cells: pd.Series, place: str, order: str | None = None, form: str | None = None) -> Stamps:
    """`cells` is text, named after its column and indexed by row number."""
    codes, distinct = pd.factorize(cells)
    text = pd.Series(distinct).str.strip()
    try:
        stamps = _by_format(text, form) if form else _iso(text) or _counted(text) or _written(text, order)
    except _UnsettledOrderError as doubt:
        position, orders = doubt.args
        choices = " or ".join(f"data.date_order={order}" for order in orders)
        refuse_cell(cells, codes == position, place, f"could be more than one date. Set {choices}.")
    wrong = ~((stamps.times >= EARLIEST) & (stamps.times < LATEST))
    if wrong.any():
        remedy = "Correct it, or set data.date_order or data.date_format."
        refuse_cell(cells, wrong[codes], place, f"is not a date or time like the others. {remedy}")
    if (swapped := _swapped(text, stamps.times)).any():
        problem = (
            "may have its day and month swapped: a spreadsheet made dates of the days up to the 12th, and "
            "left the others as text. Import the original again with the dates as text."
        )
        refuse_cell(cells, swapped[codes], place, problem)
    return replace(stamps, are_months=not form and all(map(MONTH_ONLY.fullmatch, text))).take(codes)


def add_clock(days: Stamps, cells: pd.Series, place: str) -> Stamps:
    """Add a column of times of day: "13:30", "13" or "1330". A row without one is a whole day."""
    codes, distinct = pd.factorize(cells)
    text = pd.Series(distinct).str.strip().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    untimed = (text == "").to_numpy()
    if text.str.fullmatch(r"\d{0,4}").all() and text.str.len().max() > 2:
        text = text.str.zfill(4).str.replace(r"(\d\d)$", r":\1", regex=True)
    # Midnight in an empty cell's place would hide that the day runs to 24:00.
    clock = _written("1970-01-01 " + text.mask(untimed, text[~untimed].iloc[0]), None)
    if (wrong := np.isnat(clock.times) & ~untimed).any():
        refuse_cell(cells, wrong[codes], place, "is not a time of day. Correct it, or set data.time.")
    clock.times[untimed] = 0
    clock = clock.take(codes)
    times = days.times.astype("datetime64[D]") + clock.times.astype("int64") * SECOND
    east = days.east if clock.east is None else clock.east
    lengths = np.where(untimed[codes], DATE_ONLY, "") if untimed.any() else None
    return Stamps(times, east, True, clock.hour_ending, lengths=lengths)


def month_number(word: str) -> int | None:
    word = word.strip(" .").lower()
    english = _ENGLISH.get(word, word)
    return list(_OTHER_MONTHS).index(english[:3]) + 1 if re.fullmatch(_MONTH, english) else None


def refuse_cell(cells: pd.Series, wrong: np.ndarray, place: str, problem: str) -> NoReturn:
    first = int(np.argmax(wrong))
    cell = cells.iloc[first].strip()[:40]
    raise InputError(f"{place}, row {cells.index[first]}, column {cells.name!r}: {cell!r} {problem}")


class _UnsettledOrderError(Exception):
    """Holds the position of a date that shows it, and the orders that fit."""


def _swapped(text: pd.Series, times: np.ndarray) -> np.ndarray:
    """The dates that a spreadsheet converted because they fitted its own order, which is the other one."""
    converted = text.str.match(r"\d{4}-").to_numpy(bool)
    if converted.all() or converted.sum() < 3:
        return np.zeros(len(text), bool)
    fits_both = times - times.astype("datetime64[M]") < np.timedelta64(12, "D")
    return converted & (converted == fits_both).all()


def _by_format(text: pd.Series, form: str) -> Stamps:
    try:
        times = pd.to_datetime(text, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    except ValueError as error:
        raise InputError(f"data.date_format: {error}. Write it like '%d%m%Y'.") from error
    return Stamps(
        times.to_numpy("datetime64[s]"), np.zeros(len(text)) if "%z" in form else None, "%H" in form
    )


def _iso(text: pd.Series) -> Stamps | None:
    with suppress(pa.ArrowInvalid):
        times = pc.cast(pa.array(text), pa.timestamp("s")).to_numpy(zero_copy_only=False)
        return Stamps(times, has_clock=bool(text.str.len().max() > len("2000-01-01")))
    return None


def _counted(text: pd.Series) -> Stamps | None:
    """A spreadsheet's days since 1900, or Unix time in seconds or milliseconds."""
    if not text.str.fullmatch(r"\d{5}(\.\d+)?|((9|1[0-8])\d{8}|1\d{12})(\.0)?").all():
        return None
    counts = text.astype(float).to_numpy()
    if counts.max() < 1e5:
        times = np.datetime64("1899-12-30", "s") + np.round(counts * 1440).astype(int) * 60 * SECOND
        return Stamps(times, has_clock=bool((counts % 1).any()))
    seconds = (counts / 1000 if counts.max() > 1e11 else counts).astype("int64")
    return Stamps(seconds.astype("datetime64[s]"), np.zeros(len(text)), has_clock=True)


def _written(text: pd.Series, order: str | None) -> Stamps:
    for pattern, tidy in (
        (r"^(\d{8})T?(\d\d)(\d\d)(\d\d)?(Z?)$", r"\1 \2:\3\5"),
        (r"(?i)^(\d{8}|\d+[-/.]\d+[-/.]\d+[T ])(\d{1,2})( ?[ap]m)?$", r"\1 \2:00\3"),
        (r"^((?:19|20)\d\d)(\d\d)$", r"\1-\2"),
        *((f" {name}$", east) for name, east in _ZONES.items() if text.iloc[0].endswith(tuple(_ZONES))),
    ):
        text = text.str.replace(pattern, tidy, regex=True)
    fields = pc.extract_regex(pa.array(text.str.replace("\n", " ")), _STAMP)

    def field(name: str) -> np.ndarray:
        digits = pc.utf8_ltrim(pc.struct_field(fields, name), "+")
        return pc.cast(pc.if_else(pc.equal(digits, ""), None, digits), pa.float64()).to_numpy(False)

    hour, minute, second = field("hour"), np.nan_to_num(field("minute")), np.nan_to_num(field("second"))
    half = pc.utf8_lower(pc.struct_field(fields, "half")).to_numpy(False)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    seconds = (np.nan_to_num(hour) * 3600 + minute * 60 + second).astype("int64")
    codes, dates = pd.factorize(pd.Series(pc.struct_field(fields, "date"), dtype="str"))
    try:
        times = _days(pd.Series(dates), order)[codes] + seconds * SECOND
    except _UnsettledOrderError as doubt:
        raise _UnsettledOrderError(int(np.argmax(codes == doubt.args[0])), doubt.args[1]) from None
    times[(seconds > 86_400) | (minute > 59) | (second > 59)] = np.datetime64("NaT")

    east = field("east")
    east = east * 3600 + np.copysign(np.nan_to_num(field("east_minutes")), east) * 60
    east[np.isnan(east) & (pc.struct_field(fields, "zone").to_numpy(False) != "")] = 0
    stated = ~np.isnan(east)
    if stated.any():
        times[~(np.abs(east) <= 14 * 3600)] = np.datetime64("NaT")
    hour_ending = bool((seconds == 86_400).any() and not ((hour == 0) & (seconds == 0)).any())
    return Stamps(times, east if stated.any() else None, not np.isnan(hour).all(), hour_ending)


def _days(dates: pd.Series, order: str | None) -> np.ndarray:
    has_points = dates.str.fullmatch(r"\d\d?\. ?\d\d?\. ?\d{4}.*").to_numpy(bool)
    if dates.str.contains(r"[^-./ \d]").any():
        dates = dates.str.replace(
            r"[^\W\d年月日]+", lambda word: _ENGLISH.get(word[0].lower(), word[0]), regex=True
        )
    for pattern, tidy in (
        (r" ?[rg]\.$", ""),
        (rf"(?i)^{_WEEKDAY}", ""),
        (r"(\d)(?:st|nd|rd|th)", r"\1"),
        (r"([A-Za-z]{3})[A-Za-z]+", r"\1"),
        (r"[-./, 年月日]+", "-"),
    ):
        dates = dates.str.replace(pattern, tidy, regex=True)
    dates = dates.str.strip("-")
    days = _in_formats(dates, _DAY_FORMATS)
    if not np.isnat(days).any():
        return days
    readings = {
        name: np.where(np.isnat(days), _in_formats(dates, formats), days)
        for name, formats in _ORDERS.items()
        if order in (None, name)
    }
    fewest = min(np.isnat(reading).sum() for reading in readings.values())
    if fewest > len(dates) / 2:
        months = _in_formats(dates, _MONTH_FORMATS)
        return months if np.isnat(months).sum() < fewest else next(iter(readings.values()))
    # Those who write 4.3.2021 put the day first.
    if has_points[np.isnat(days)].all() and "dmy" in readings and not np.isnat(readings["dmy"]).any():
        return readings["dmy"]
    return _settled({name: days for name, days in readings.items() if np.isnat(days).sum() == fewest})


def _settled(readings: dict[str, np.ndarray]) -> np.ndarray:
    first = next(iter(readings.values()))
    if np.isnat(first).any():
        return first
    # Mistaking two-digit years for days scatters a record over decades.
    if "ymd" in readings and np.ptp(readings["ymd"]) > 2 * np.ptp(first):
        del readings["ymd"]
    for other in readings.values():
        if (other != first).any():
            raise _UnsettledOrderError(int(np.argmax(other != first)), list(readings))
    return first


def _in_formats(dates: pd.Series, formats: tuple[str, ...]) -> np.ndarray:
    days = np.full(len(dates), np.datetime64("NaT"), "datetime64[s]")
    for form in formats:
        if (unread := np.isnat(days)).any():
            # Without separators, only all eight digits make a date.
            tried = unread & (dates.str.len() == 8).to_numpy() if form == "%Y%m%d" else unread
            days[tried] = pd.to_datetime(dates[tried], format=form, errors="coerce").to_numpy("datetime64[s]")
    return days
