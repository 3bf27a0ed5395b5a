"""One measured column: its numbers, with what its flags, limits and units say of them."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bapfate.data.names import conversion, counted, known_unit, matching, multiple, split_unit
from bapfate.data.quantities import candidates, describe_column, impossible, quantity_of, recognise
from bapfate.data.reading.dates import refuse_cell
from bapfate.data.reading.flags import REMARKS, Flags, apply_flags, flags_named
from bapfate.data.reading.layout import Table
from bapfate.data.reading.roles import Roles
from bapfate.data.reading.sentinels import drop_sentinels, refuse_too_large
from bapfate.data.reading.values import Numbers, Spelling, parse_numbers
from bapfate.data.samples import BEARING, Column
from bapfate.data.settings import DataSettings
from bapfate.data.writing import as_typed


@dataclass(frozen=True)
class ColumnReader:
    table: Table
    roles: Roles
    spelling: Spelling
    flags: Flags | None
    """A network's, if the table is from one."""
    settings: DataSettings

    def read(self, cells: pd.DataFrame, column: str, name: str) -> tuple[Numbers, Column] | None:
        """Some rows of a column, which in a long table go by another name. None if they are text."""
        declared = self.table.declared.get(name)
        guess = quantity_of(declared) if declared else recognise(name, self.table.units.get(column))
        # A known quantity with a few numbers among words is a damaged column; any other is one of remarks.
        least_share = 0 if column in self.roles.asked_for else 0.05 if guess else 0.5
        numbers = parse_numbers(cells[column].rename(name), self.spelling, least_share)
        if numbers is None:
            return None
        drop_sentinels(numbers, guess)
        self._apply_flags(numbers, cells, column)
        refuse_too_large(numbers, cells[column], self.table.place)
        _fill_non_detects(numbers, self._limits(cells, column, name))
        for units in self.roles.companions.get((column, "units"), ()):
            _to_one_unit(numbers, cells[units], self.table.place)
        unit = numbers.unit or self.table.units.get(column) or split_unit(name)[1] or split_unit(column)[1]
        if scaled := multiple(unit):
            numbers.values *= scaled[0]
            numbers.mark(np.isfinite(numbers.values), f"converted from {unit} to {scaled[1]}")
            name, unit = name.replace(str(unit), scaled[1]), scaled[1]
        if declared:
            described = replace(declared, name=name, unit=declared.unit or unit)
        else:
            described = self._described(numbers, name, unit)
        if quantity := quantity_of(described):
            wrong = impossible(numbers.values, quantity, described.unit)
            numbers.drop(wrong, "physically impossible and left out")
        return numbers, described

    def _apply_flags(self, numbers: Numbers, cells: pd.DataFrame, column: str) -> None:
        for own in self.roles.companions.get((column, "flags"), ()):
            apply_flags(numbers, cells[own], self.flags or flags_named(own))
        for shared in self.roles.row_flags:
            apply_flags(numbers, cells[shared], Flags(invalid=(self.flags or flags_named(shared)).invalid))
        for remarks in self.roles.remarks:
            apply_flags(numbers, cells[remarks], REMARKS)

    def _limits(self, cells: pd.DataFrame, column: str, name: str) -> np.ndarray | None:
        """Each row's detection limit: from the settings, from a column of limits, or from a row of them."""
        for word, limit in (self.settings.limits or {}).items():
            if name in candidates(word, {name, *self.roles.measured}):
                return np.array([float(limit)])
        stated = [cells[limits] for limits in self.roles.companions.get((column, "limits"), ())]
        if column in self.table.limits:
            stated.append(pd.Series([self.table.limits[column]], name=name))
        if not stated or (limits := parse_numbers(stated[0], self.spelling, least_share=0.5)) is None:
            return None
        drop_sentinels(limits, None)
        return limits.values * (1 + limits.below)

    def _described(self, numbers: Numbers, name: str, unit: str | None) -> Column:
        """`data.units` helps to tell the quantity here, but is checked against the file's unit later."""
        given = [
            known_unit(own) for word, own in (self.settings.units or {}).items() if matching(word, [name])
        ]
        described = describe_column(name, next(filter(None, given), unit), numbers.values)
        if described.quantity is None and (guess := recognise(split_unit(name)[0])):
            cause = "its values do not" if recognise(name, described.unit) else f"{described.unit} does not"
            numbers.notes.append(f"not taken for {guess.name.replace('_', ' ')}, since {cause} fit.")
        return described if unit == BEARING else replace(described, unit=unit)


def _fill_non_detects(numbers: Numbers, limits: np.ndarray | None) -> None:
    values = numbers.values
    if limits is not None:
        numbers.below |= values < limits
        np.copyto(numbers.limits, limits, where=numbers.below & np.isnan(numbers.limits))
        np.copyto(values, limits / 2, where=numbers.below & np.isnan(values))
    if not numbers.below.any() or not (unknown := numbers.below & np.isnan(values)).any():
        return
    known = np.where(numbers.below, 2 * values, values)
    if (known > 0).any():
        numbers.limits[unknown] = known[known > 0].min()
        values[unknown] = numbers.limits[unknown] / 2
        outcome = f"set to {values[unknown][0]:g}, half the column's lowest value or limit"
    else:
        numbers.below &= ~unknown
        outcome = "left empty"
    numbers.notes.append(
        f"{counted(unknown.sum(), 'non-detect')} without a limit {outcome}. Set data.limits."
    )


def _to_one_unit(numbers: Numbers, cells: pd.Series, place: str) -> None:
    codes, distinct = pd.factorize(cells)
    units = [known_unit(re.sub(r" \(.*", "", cell)) or as_typed(cell.strip()) for cell in distinct.tolist()]
    used = [
        units[code] for code in np.unique(codes[~np.isnan(numbers.values)]) if units[code] not in ("", "-")
    ]
    numbers.unit = next(iter(used), next(filter(None, units), None))
    for other in sorted(set(used) - {numbers.unit}):
        rows = np.array([unit == other for unit in units])[codes]
        factor = conversion(other, numbers.unit)
        if factor is None:
            refuse_cell(
                cells, rows, place, f"differs from the unit {numbers.unit} above. Convert the values."
            )
        numbers.values[rows] *= factor
        numbers.limits[rows] *= factor
        numbers.mark(rows, f"converted from {other} to {numbers.unit}")
