"""What a column of flags says about the values beside it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.data.names import known_unit, plain, shortlist
from bapfate.data.reading.values import FLAGGED, INVALID, NOT_DETECTED, OUT_OF_SERVICE, Numbers

_YES = r"1(\.0)?|true|yes|y|t|x|ja|tak|oui|s[ií]|wahr|prawda"
_NO = r"0(\.0)?|false|no|n|f|nein|nie|non|falsch|fałsz"
BELOW_WORD = r"below(limit|lod|loq|dl|detection(limit)?)|censored|nondetect|bdl"
VALID_WORD = r"valid(ity|it[ea]|ez|[eo])?|gultig(keit)?|waznosc|platnost|geldig"
_SAMPLE = "(sample|filter|data|result|value)"
REJECTION = f"({_SAMPLE} )?({INVALID})( {_SAMPLE})?( ?[-–,.:;(].*)?"
"""A remark that rules out its row, under whatever header: "void - filter torn"."""


@dataclass(frozen=True)
class Flags:
    """Regular expressions for a whole cell, in any case."""

    invalid: str | None = None
    below: str | None = None
    """Below the detection limit; the value stands."""
    at_limit: str | None = None
    """Below the detection limit; the value is the limit, and is halved."""
    valid: str = ".*"
    halved: str | None = None
    """Below the detection limit; the value is half the limit already."""


PLAIN_FLAGS = Flags(
    invalid=f"{REJECTION}|{OUT_OF_SERVICE}|missing|no ?data",
    below=NOT_DETECTED.pattern.removeprefix("(?i)"),
    at_limit="<=?|≤",
    valid="|=|-|ok|v( .*)?|v[aá]lid(ated|a[td]o|[eoaé])?|good|verified|ratified|provisional|gültig|ważn[yae]",
)
REMARKS = Flags(invalid=REJECTION)


def flags_named(name: str) -> Flags:
    """For a file from no known network, where a column of yes and no is explained by its name."""
    word = plain(name)
    if re.search(BELOW_WORD, word) or "<" in name:
        return Flags(below=f"{_YES}|{PLAIN_FLAGS.below}")
    if re.search("invalid|ungultig", word):
        return Flags(invalid=f"{_YES}|{PLAIN_FLAGS.invalid}")
    # A value that is not yet "validated" is not invalid.
    if re.search(f"(?!validat)({VALID_WORD})", word):
        invalid = rf"-\d+(\.0)?|{_NO}|{PLAIN_FLAGS.invalid}"
        return Flags(invalid, PLAIN_FLAGS.below, PLAIN_FLAGS.at_limit, f"{_YES}|{PLAIN_FLAGS.valid}")
    # Under other names, U and R can mean unverified and ratified.
    if re.search("qualifier", word):
        return Flags(f"R|{PLAIN_FLAGS.invalid}", PLAIN_FLAGS.below, "UJ?|<=?|≤", f"J|{PLAIN_FLAGS.valid}")
    return PLAIN_FLAGS


def apply_flags(numbers: Numbers, cells: pd.Series, flags: Flags) -> None:
    codes, distinct = pd.factorize(cells)
    texts = [cell.strip() for cell in distinct.tolist()]

    def marked(pattern: str | None) -> np.ndarray:
        return np.array([bool(pattern and re.fullmatch(pattern, text, re.IGNORECASE)) for text in texts])

    invalid, below, at_limit, halved = map(marked, (flags.invalid, flags.below, flags.at_limit, flags.halved))
    numbers.values[at_limit[codes] & ~numbers.below] /= 2
    np.copyto(numbers.limits, 2 * numbers.values, where=(at_limit | halved)[codes])
    numbers.below |= (below | at_limit | halved)[codes]
    numbers.drop(invalid[codes], FLAGGED)
    known = invalid | below | at_limit | halved | marked(flags.valid)
    if unknown := [texts[i] for i in np.unique(codes[~known[codes] & ~np.isnan(numbers.values)])]:
        numbers.notes.append(f"values with the unknown flags {shortlist(unknown, 5)} were kept.")
    # UK-AIR writes the unit after the status: "V ugm-3".
    units = (known_unit(word) for text in texts[:20] for word in text.split()[1:2])
    numbers.unit = numbers.unit or next(filter(None, units), None)
