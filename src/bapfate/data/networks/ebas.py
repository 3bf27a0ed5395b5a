"""EBAS: NASA Ames 1001, with a header that describes each variable on a line of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC
from typing import NamedTuple

import numpy as np
import pandas as pd

from bapfate.data.names import known_unit
from bapfate.data.networks.declaration import Network, position
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.flags import Flags
from bapfate.data.reading.layout import Table, distinct_names
from bapfate.data.settings import DataSettings
from bapfate.errors import InputError

# The flags of EBAS's classes invalid, missing and hidden. Flag 100 overrides them.
_INVALID = (
    "251|256|259|260|277|278|389|391|393|395|451|452|456|459|460|471|477|478|530|533|534|540|541|549|56[5-8]|578|"
    "591|593|599|620|635|641|646|658|659|663|664|666|669|670|677|68[1-5]|699|701|750|783|784|799|89[09]|9\\d\\d"
)


class _Variable(NamedTuple):
    """A line such as "benzo_a_pyrene, ng/m3, Matrix=pm10, Detection limit=5 pg/m3"."""

    name: str
    unit: str
    remarks: tuple[str, ...]

    @classmethod
    def from_line(cls, line: str) -> "_Variable":
        name, unit, *remarks = (*(field.strip() for field in re.split(", |,$", line.strip())), "")
        return cls(name, unit, tuple(filter(None, remarks)))

    def __str__(self) -> str:
        return ", ".join((self.name, self.unit, *self.remarks))

    @property
    def spelt_unit(self) -> str | None:
        return known_unit(self.unit) or (self.unit if self.unit not in ("", "no unit") else None)

    @property
    def objection(self) -> str | None:
        if any(re.match("Statistics=(?!arithmetic mean)", remark) for remark in self.remarks):
            return "no mean"
        if any(re.match("(Location|Matrix)=instrument", remark) for remark in self.remarks):
            return "of the instrument"
        return None


def _any_of(codes: str) -> str:
    """Flags are stacked in one number, three digits each: 0.780630."""
    return rf"0\.(\d{{3}})*({codes})\d*"


def _nasa_ames(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    try:
        yield _table(sheet)
    except (ValueError, IndexError, KeyError) as error:
        raise InputError(
            f"{sheet.place}: is not a whole NASA Ames 1001 file ({error}). Download it again."
        ) from error


def _table(sheet: Sheet) -> Table:
    lines = sheet.text.splitlines()
    length, count = int(lines[0].split()[0]), int(lines[9])
    origin = np.datetime64("{:04}-{:02}-{:02}".format(*map(int, lines[6].split()[:3])), "s")
    scales, fills = (np.array(lines[number].split(), float) for number in (10, 11))
    variables = [_Variable.from_line(line) for line in lines[12 : 12 + count]]
    facts = dict(re.findall(r"(?m)^([^:\n]+): *(.*?) *$", "\n".join(lines[12 + count : length])))
    rows = {number: line.split() for number, line in enumerate(lines[length:], length + 1) if line.strip()}
    if uneven := [number for number, row in rows.items() if len(row) != count + 1]:
        raise ValueError(f"row {uneven[0]} does not have {count + 1} numbers")
    numbers = np.array(list(rows.values()), float)

    if not (np.abs(numbers[:, :2]) < 1e5).all():
        raise ValueError("a time is out of range")
    start, end = (origin + np.round(numbers[:, column] * 1440).astype("timedelta64[m]") for column in (0, 1))
    columns = {"start": start.astype(str), "end": end.astype(str)}
    names = _names(variables, facts.get("Matrix", ""))
    unflagged: list[str] = []
    for place, variable in list(enumerate(variables))[1:]:
        values = numbers[:, place + 1]
        if variable.name.startswith("numflag"):
            # A column of flags covers the variables since the last one.
            written = [row[place + 1].ljust(5, "0") for row in rows.values()]
            columns |= {f"{owner} flag": np.where(columns[owner] == "", "", written) for owner in unflagged}
            unflagged = []
        elif place in names:
            columns[names[place]] = np.where(values == fills[place], "", (values * scales[place]).astype(str))
            unflagged.append(names[place])
    return Table(
        replace(sheet, form="NASA Ames 1001", typed=True),
        pd.DataFrame(columns, index=list(rows), dtype="str"),
        units={name: unit for place, name in names.items() if (unit := variables[place].spelt_unit)},
        station=facts.get("Station code"),
        coordinates=position(facts.get("Station latitude"), facts.get("Station longitude")),
        left_out={str(variable): reason for variable in variables if (reason := variable.objection)},
    )


def _names(variables: Sequence[_Variable], matrix: str) -> dict[int, str]:
    """Of the measured variables, by place. What tells two of one substance apart goes before the unit."""
    measured = {
        place: variable
        for place, variable in enumerate(variables)
        if place and not variable.objection and not variable.name.startswith("numflag")
    }
    names = []
    for variable in measured.values():
        alike = [set(other.remarks) for other in measured.values() if other[:2] == variable[:2]]
        own = [
            remark.partition("=")[2] for remark in variable.remarks if not all(remark in one for one in alike)
        ]
        # A station's download has files of rain beside those of air, with the same names in both.
        is_deposit = re.match("precip|wetdep|dry_dep", matrix) and not variable.name.startswith("precip")
        name = variable.name + " deposition" * bool(is_deposit)
        name = f"{name} ({'; '.join(own)})" if own else name
        names.append(f"{name}, {variable.unit}" if variable.unit else name)
    return dict(zip(measured, distinct_names(names), strict=True))


EBAS = Network(
    name="EBAS",
    signature=r"\A\d+[ ,]+1001$(?s:.*)^end_time",
    tables=_nasa_ames,
    flags=Flags(
        invalid=f"(?!{_any_of('100')}){_any_of(_INVALID)}", below=_any_of("147|780"), at_limit=_any_of("781")
    ),
    zone=UTC,
    country=lambda table: (table.station or "")[:2],
    credit=("Data from EBAS (NILU). The file's header names the originators, who ask to be acknowledged.",),
)
