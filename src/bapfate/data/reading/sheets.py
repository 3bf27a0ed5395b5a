"""Which sheets of a file are read, and whether they can be read together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from bapfate.data.names import plain, shortlist
from bapfate.data.parts import Part
from bapfate.data.quantities import describe_column, named
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.layout import NoTableError
from bapfate.data.settings import DataSettings
from bapfate.errors import InputError, require

_CHECKS = re.compile(
    r"(blanks?|(feld)?blind(wert|probe)\w*|slep[ae]|blancs?|blancos?|bianc(o|hi)|qa|qc|qaqc|calibrations?"
    r"|kalibr\w+|recover(y|ies)|standards|spikes?|lo[dq]s?|mdls?|limits|uncertaint(y|ies)|unc|flags)"
)
_KINDS = re.compile(
    r"(gas(eous|phase|owa)?|vapou?r|puf|parti[ck](les?|ulates?|el\w*)|aerosols?|filters?|phase|faza|fraction"
    r"|fine|coarse|total|sum|dissolved|deposition|raw|roh\w*|(un)?corrected|clean(ed)?|original|final|copy|kopi[ae]"
    r"|min|max|mean|median|sd)"
)
"""Words in a sheet's name that tell of what was measured, and not where."""


def read_each(
    sheets: Sequence[Sheet], read: Callable[[Sheet], list[Part]], settings: DataSettings
) -> list[Part]:
    """The parts of all the sheets that hold samples. The others are named as left out."""
    require(sheets, "data.path: the archive holds no tables.")
    checks = [sheet for sheet in sheets if settings.sheet is None and _holds_checks(sheet)]
    found: dict[Sheet, list[Part]] = {}
    errors, reasons = [], {}
    for sheet in sorted(sheets, key=checks.__contains__):
        if found and sheet in checks:
            reasons[sheet] = "blanks or other checks"
            continue
        try:
            found[sheet] = [_named_by_title(part, sheet) for part in read(sheet)]
        except NoTableError as error:
            errors.append(error)
            reasons[sheet] = "no table with dates"
    if not found:
        raise errors[0]
    _refuse_other_kinds(found, sheets)
    left_out = {
        " of ".join(sheet.place.rsplit(", ", 1)[::-1]): why for sheet, why in reasons.items() if sheet.head
    }
    return [replace(part, left_out={**part.left_out, **left_out}) for own in found.values() for part in own]


def _words(sheet: Sheet) -> list[str]:
    return [plain(word) for word in re.split(r"[\W_]+", sheet.title)]


def _holds_checks(sheet: Sheet) -> bool:
    """Not so "Blank corrected", or Mont Blanc."""
    words = _words(sheet)
    is_result = {"corrected", "subtracted", "minus", "after", "passed", "mont"} & set(words)
    return any(map(_CHECKS.fullmatch, words)) and not is_result


def _named_by_title(part: Part, sheet: Sheet) -> Part:
    """A sheet called PM10 with one column of "values" holds PM10."""
    name, column = next(iter(part.columns.items()))
    if len(part.columns) > 1 or column.quantity or not named(sheet.title, column.unit):
        return part
    described = describe_column(sheet.title, column.unit, part.values[name].to_numpy())
    return replace(part.renamed({name: sheet.title}), columns={sheet.title: described})


def _refuse_other_kinds(found: dict[Sheet, list[Part]], sheets: Sequence[Sheet]) -> None:
    """Sheets with the same columns at the same times become stations, unless their names say otherwise."""
    for one, other in combinations(found, 2):
        own_words = set(_words(one)) ^ set(_words(other))
        if not (named(one.title) or named(other.title) or any(map(_KINDS.fullmatch, own_words))):
            continue
        if shared := [name for a in found[one] for b in found[other] for name in _given_twice(a, b)]:
            rest = [sheet.title for sheet in found if sheet is not other]
            raise InputError(
                f"{one.place} and sheet {other.title} both give {shortlist(shared, 3)} for the same times. "
                f"Choose among the sheets {shortlist([sheet.title for sheet in sheets], 20)}, as in "
                f'"data.sheet=[{",".join(rest[:2])}]". If they are stations, name them so.'
            )


def _given_twice(one: Part, other: Part) -> list[str]:
    if one.named and other.named and not set(one.stations) & set(other.stations):
        return []
    if one.cadence != other.cadence or np.isin(one.start, other.start).sum() <= min(len(one), len(other)) / 2:
        return []
    return [
        name for name, column in one.columns.items() if name in other.columns and column.kind != "weather"
    ]
