"""Cells as numbers: decimal marks, missing values, non-detects and compass points."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bapfate.data.names import known_unit, plain
from bapfate.data.quantities import recognise
from bapfate.data.reading.dates import refuse_cell
from bapfate.data.samples import BEARING

MISSING = re.compile(
    r"(?i)[-–—.?*/#x]*|n[./]?a\.?|nan|nat|null|\\n|none|no ?data|missing|n\.?m\.?|brak( danych)?|<na>"
    r"|k\. ?a\.|n\. ?def\.|keine daten|sin datos?|nema podataka|нет данных"
    r"|#[^\W\d]+(/\w)?[!?]?"  # a spreadsheet's errors, in any language
)
NOT_DETECTED = re.compile(
    r"(?i)<\s*(?:[^\W\d]|[. ])*|n[./]?[dq]\.?|n\.n\.|b[dq]l|blo?[dq]|lo[dq]|not detected|non-?detect"
    r"|(?:below|poniżej|ispod) [a-z ]+|p\.g\.[ow]\."
)
INVALID = (
    "in-?v[aá]?li?d[eoa]?|invalidated|no[tn]? v[aá]lid[eoa]?|rejected|void(ed)?|discarded|ungültig|verworfen"
    "|nieważn[yae]|odrzucon[yae]|neplatn[ýáé]|nevažeć[iae]|ongeldig|rejetée?|annulée?|scartato|欠測|无效"
)
OUT_OF_SERVICE = (
    r"bad|err(or)?|fail(ed|ure)?|fault|cal(ib(ration)?)?|zero|span|audit|maint(ain|enance)?|down|off(line|scan)"
    r"|p(o?we?r) ?fail(ure)?|purge|<samp|ausfall|kalibrierung|awaria|kalibracja"
)
"""What data loggers write while an analyser is not measuring the air."""
FLAGGED = "flagged invalid and left out"
_REJECTED = re.compile(rf"(?i)([-+\d.,]+ *)?[(\[]?({INVALID}|{OUT_OF_SERVICE})[)\]]?")
_MARKED = re.compile(r"([-+.,\d]*\d) ?([*#†x]+)")
_STABILITY = {letter: float(number) for number, letter in enumerate("ABCDEFG", 1)}
_WORDED_LIMIT = re.compile(r"(.+?)\s*\(<?\s*([\d.,]+)\)")

_POINTS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")
COMPASS = {point: 22.5 * position for position, point in enumerate(_POINTS)}
_NO_DIRECTION = ("c", "calm", "cv", "var", "vrb", "variable", "静穏")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}

REMEDY = "Correct it, list it in data.missing, or leave the column out with data.exclude."
_CELL = re.compile(r"(<=?|≤|>=?|≥)?\s*([-+]?[\d.,][\d.,' ]*(?:[eE][-+]?\d+)?)\s*(.*)")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WRITTEN_WITH = {
    mark: re.compile(rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")
    for mark, other in (".,", ",.")
}


class Cell(IntEnum):
    NUMBER = 0
    MISSING = 1
    BELOW = 2
    ABOVE = 3
    WORD = 4
    DOUBTFUL = 5


@dataclass(frozen=True)
class Spelling:
    """How one table writes its numbers."""

    place: str
    decimal: str | None
    """The mark that the user set."""
    marks: frozenset[str]
    """The decimal marks seen anywhere in the table."""
    typed: bool
    missing: tuple[str, ...]
    has_estimates: bool = False
    """The titles speak of estimates, so a mark after a number is no sign that it is invalid."""


@dataclass
class Numbers:
    values: np.ndarray
    below: np.ndarray
    """Below the detection limit. The value is NaN until the limit is known."""
    unit: str | None = None
    notes: list[str] = field(default_factory=list)
    """Each to follow the column's name and a colon."""
    changed: dict[str, np.ndarray] = field(default_factory=dict)
    """Marks the values that met with each routine change."""
    limits: np.ndarray = field(init=False)
    """The detection limit of each value that is below it, where known."""

    def __post_init__(self) -> None:
        self.limits = np.where(self.below, 2 * self.values, np.nan)

    def mark(self, rows: np.ndarray, change: str) -> None:
        self.changed[change] = rows | self.changed.get(change, False)

    def drop(self, rows: np.ndarray, change: str) -> None:
        if rows.any():
            self.mark(rows & (self.below | ~np.isnan(self.values)), change)
            self.values[rows], self.below[rows] = np.nan, False


def decimal_marks(cells: Iterable[str]) -> frozenset[str]:
    """The marks that some cell can only be using as a decimal mark."""
    marks: set[str] = set()
    for cell in cells:
        if ("." in cell or "," in cell) and (found := _CELL.fullmatch(cell)) and not found[3]:
            fitting = [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(found[2])]
            marks.update(fitting if len(fitting) == 1 else ())
    return frozenset(marks)


def parse_numbers(cells: pd.Series, spelling: Spelling, least_share: float) -> Numbers | None:
    """None for a column of text: one in which numbers make up less than this share of the filled cells."""
    values = _plain_numbers(cells, spelling)
    numbers = (
        Numbers(values, np.zeros(len(cells), bool))
        if values is not None
        else _one_by_one(cells, spelling, least_share)
    )
    if numbers is not None and spelling.missing:
        numbers.values[np.isin(numbers.values, pd.to_numeric(spelling.missing, errors="coerce"))] = np.nan
    return numbers


def _plain_numbers(cells: pd.Series, spelling: Spelling) -> np.ndarray | None:
    """The quick way, for a column with nothing unusual in it."""
    text = pa.array(cells)
    if spelling.decimal == "," or ("," in spelling.marks and not spelling.typed):
        if pc.any(pc.match_substring(text, ".")).as_py() or (
            spelling.decimal is None and "." in spelling.marks
        ):
            return None
        text = pc.replace_substring(text, ",", ".")
    text = pa.concat_arrays(getattr(text, "chunks", [text]))
    filled = pc.and_(pc.not_equal(text, ""), pc.not_equal(text, "NA"))
    # Marks the other cells as null without copying the text.
    text = pa.Array.from_buffers(text.type, len(text), [filled.buffers()[1], *text.buffers()[1:]])
    with suppress(pa.ArrowInvalid):
        # Failing is slow, cell by cell, so a few cells try first.
        pc.cast(text[:100], pa.float64())
        values = np.require(pc.cast(text, pa.float64()), requirements="W")
        return None if np.isinf(values).any() else values
    return None


def _one_by_one(cells: pd.Series, spelling: Spelling, least_share: float) -> Numbers | None:
    codes, distinct = pd.factorize(cells)
    texts = [unicodedata.normalize("NFKC", cell).replace("−", "-").strip() for cell in distinct.tolist()]
    texts, changed = _without_marks(texts, codes, spelling)
    if coded := _coded(texts, str(cells.name)):
        if (strays := np.isinf(coded.values)).any():
            refuse_cell(cells, strays[codes], spelling.place, f"is not a compass point. {REMEDY}")
        return Numbers(coded.values[codes], coded.below[codes], coded.unit, coded.notes, changed)
    doubts = _readings_in_doubt(decimal_marks(texts), spelling)
    read = [_read_cell(text, doubts) for text in texts]
    values, kinds = (np.array([cell[position] for cell in read])[codes] for position in (0, 1))
    # Among small numbers, "1,234" is as likely a slip in the decimal mark as a thousand.
    grouped = np.array([bool(_EITHER.fullmatch(text)) for text in texts])[codes] & (values >= 1000)
    if spelling.decimal is None and not (values[~grouped] >= 100).any():
        kinds[grouped] = Cell.DOUBTFUL
    words = kinds == Cell.WORD
    is_marked = np.array([_MARKED.fullmatch(text) is not None for text in texts])[codes]
    numeric = ~np.isnan(values) | (kinds == Cell.DOUBTFUL) | is_marked
    if words.any() and numeric.sum() < least_share * (kinds != Cell.MISSING).sum():
        return None
    if words.any():
        marked = _MARKED.fullmatch(texts[codes[np.argmax(words)]])
        remedy = (
            f"If {marked[2]} marks invalid values, list it in data.missing; else delete it."
            if marked
            else REMEDY
        )
        refuse_cell(cells, words, spelling.place, f"is not a number. {remedy}")
    if (doubtful := kinds == Cell.DOUBTFUL).any():
        remedy = "Correct it, or set data.decimal to the mark of decimals: point or comma."
        refuse_cell(cells, doubtful, spelling.place, f"could be two numbers. {remedy}")
    units = [cell[2] for cell in read]
    unit = next(filter(None, units), None)
    if (others := np.array([other not in (None, unit) for other in units])).any():
        refuse_cell(
            cells, others[codes], spelling.place, f"is not in {unit} like the cells above. Convert it."
        )
    changed["above the range and taken as its upper end"] = kinds == Cell.ABOVE
    return Numbers(values, kinds == Cell.BELOW, unit, changed=changed)


def _without_marks(
    texts: list[str], codes: np.ndarray, spelling: Spelling
) -> tuple[list[str], dict[str, np.ndarray]]:
    """Empties the cells that say that they have no valid value. A mark's meaning differs between networks."""
    bare, changes = [], defaultdict(list)
    for code, text in enumerate(texts):
        marked = _MARKED.fullmatch(text)
        if text.casefold() in spelling.missing:
            text = ""
        elif _REJECTED.fullmatch(text) or (marked and marked[2] in spelling.missing):
            text = ""
            changes[FLAGGED].append(code)
        elif marked and spelling.has_estimates:
            text = marked[1]
            changes[f"marked {marked[2]} and kept"].append(code)
        bare.append(text)
    return bare, {change: np.isin(codes, own) for change, own in changes.items()}


def _readings_in_doubt(own_marks: frozenset[str], spelling: Spelling) -> dict[str, str | None]:
    """The decimal mark of "1.234" and of "1,234", by the sign that they hold. None if nothing tells."""
    marks = own_marks or spelling.marks
    decimal = spelling.decimal or (next(iter(marks)) if len(marks) == 1 else None)
    if spelling.typed:
        # Among text with decimal commas, "1.234" may be a stored number or more text.
        return {".": spelling.decimal if own_marks == {","} else ".", ",": decimal}
    return {".": decimal or (None if marks else "."), ",": decimal}


def _read_cell(text: str, doubts: dict[str, str | None]) -> tuple[float, Cell, str | None]:
    found = _CELL.fullmatch(text)
    if found is None or not any(map(str.isdigit, found[2])):
        if MISSING.fullmatch(text):
            return np.nan, Cell.MISSING, None
        # "ND (<0.05)"
        if (worded := _WORDED_LIMIT.fullmatch(text)) and NOT_DETECTED.fullmatch(worded[1]):
            return _read_cell(f"<{worded[2]}", doubts)
        return np.nan, Cell.BELOW if NOT_DETECTED.fullmatch(text) else Cell.WORD, None
    sign, digits, after = found[1], found[2].strip(), found[3]
    # Laboratories' qualifiers: U is not detected at this limit, J is an estimate.
    if after in ("U", "UJ", "J"):
        sign, after = "<" if "U" in after else sign, ""
    unit = known_unit(after) if after else None
    if _EITHER.fullmatch(digits):
        mark = doubts[digits[-4]]
    else:
        mark = next((mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)), "")
    if mark is None:
        return np.nan, Cell.DOUBTFUL, None
    value = float(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", ".")) if mark else np.inf
    if np.isinf(value) or (after and not unit):
        return np.nan, Cell.WORD, None
    if sign and sign[0] in "<≤":
        return value / 2, Cell.BELOW, unit
    return value, Cell.ABOVE if sign else Cell.NUMBER, unit


def _coded(texts: list[str], name: str) -> Numbers | None:
    """Yes and no, Pasquill's classes, or compass points. A stray word among those gives infinity."""
    words = {text for text in texts if not MISSING.fullmatch(text)}
    if not words or len(words) > 100:
        return None
    nowhere = np.zeros(len(texts), bool)
    if all(word.casefold() in _TRUTH for word in words):
        values = np.array([_TRUTH.get(text.casefold(), np.nan) for text in texts])
        return Numbers(values, nowhere, notes=["yes and no read as 1 and 0."])
    if words <= _STABILITY.keys() and (quantity := recognise(name)) and quantity.name == "stability":
        values = np.array([_STABILITY.get(text, np.nan) for text in texts])
        return Numbers(values, nowhere, notes=["the classes A to G read as 1 to 7."])
    degrees = {
        word: COMPASS.get(_compass_point(word), np.inf)
        for word in words
        if word.casefold() not in _NO_DIRECTION
    }
    points = set(degrees.values()) - {np.inf}
    is_wind = len(points) > 2 or re.search("w|dir|風", name.casefold())
    if not is_wind or len(points) <= list(degrees.values()).count(np.inf):
        return None
    calm = " Calm and variable winds have no direction." * (len(degrees) < len(words))
    values = np.array([degrees.get(text, np.nan) for text in texts])
    return Numbers(values, nowhere, BEARING, [f"compass points read as degrees.{calm}"])


def _compass_point(word: str) -> str:
    initials = re.sub(r"(n)orth|(e)ast|(s)outh|(w)est", lambda found: found[0][0], plain(word))
    return initials.translate(str.maketrans("北東南西", "nesw")).upper()
