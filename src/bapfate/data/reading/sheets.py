"""Which sheets of a file are read, and whether they can be read together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from bapfate.data.names import matching, plain, shortlist, split_unit
from bapfate.data.parts import Part
from bapfate.data.quantities import describe_column, named
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.headings import differ_in_kind, holds_checks
from bapfate.data.reading.layout import NoTableError
from bapfate.data.reading.roles import VALUE
from bapfate.data.settings import DataSettings, listed
from bapfate.errors import InputError, require


def read_each(
    sheets: Sequence[Sheet], read: Callable[[Sheet], list[Part]], settings: DataSettings
) -> list[Part]:
    """The parts of all the sheets that hold samples. The others are named as left out."""
    require(sheets, "data.path: the archive holds no tables.")
    checks = [sheet for sheet in sheets if settings.sheet is None and holds_checks(sheet.title)]
    found: dict[Sheet, list[Part]] = {}
    errors, reasons = [], {}
    for sheet in sorted(sheets, key=checks.__contains__):
        if found and sheet in checks:
            reasons[sheet] = "blanks or other checks"
            continue
        try:
            found[sheet] = [_named_by_title(part, sheet, settings) for part in read(sheet)]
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


def _named_by_title(part: Part, sheet: Sheet, settings: DataSettings) -> Part:
    """A sheet called PM10 with one column of "values" holds PM10."""
    name, column = next(iter(part.columns.items()))
    is_nameless = len(part.columns) == 1 and re.fullmatch("|".join(VALUE), plain(split_unit(name)[0]))
    is_asked_for = any(
        matching(word, [name]) for word in (*listed(settings.target), *listed(settings.predictors))
    )
    if not is_nameless or is_asked_for or not named(sheet.title, column.unit):
        return part
    described = describe_column(sheet.title, column.unit, part.values[name].to_numpy())
    return replace(part.renamed({name: sheet.title}), columns={sheet.title: described})


def _refuse_other_kinds(found: dict[Sheet, list[Part]], sheets: Sequence[Sheet]) -> None:
    """Sheets with the same columns at the same times become stations, unless their names say otherwise."""
    for one, other in combinations(found, 2):
        if not (differ_in_kind(one.title, other.title) or (named(one.title) and named(other.title))):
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
