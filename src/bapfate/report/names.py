"""What prose and figures call a column: B[a]P, PM₁₀, lead, wind speed. Tables keep the user's own names."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from bapfate.data.names import find_name, plain, split_unit
from bapfate.data.quantities import quantity_of
from bapfate.data.samples import Column
from bapfate.data.vocabulary import FAMILIES

if TYPE_CHECKING:
    from bapfate.study import Study

STAND_IN, OPENING_STAND_IN = 0xF0000, 0x100000
"""From here on, private-use letters stand for the columns in a stored page, so that it can be relabelled."""

# Any other quantity goes by its own name, without the underscores.
DISPLAY = {
    "bap": "B[a]P",
    "baa": "B[a]A",
    "bbf": "B[b]F",
    "bjf": "B[j]F",
    "bkf": "B[k]F",
    "bep": "B[e]P",
    "bghip": "B[ghi]P",
    "indeno_pyrene": "indeno[1,2,3-cd]pyrene",
    "dibenz_anthracene": "D[ah]A",
    "pm10": "PM₁₀",
    "pm25": "PM₂.₅",
    "pm1": "PM₁",
    "no": "NO",
    "no2": "NO₂",
    "nox": "NOₓ",
    "so2": "SO₂",
    "o3": "ozone",
    "co": "CO",
    "nh3": "ammonia",
    "as": "arsenic",
    "cd": "cadmium",
    "ni": "nickel",
    "pb": "lead",
}


@dataclass(frozen=True)
class Names:
    """`names("pm10")` is "PM₁₀". Anything that is not a column comes back as it is."""

    columns: Mapping[str, Column]
    target_column: str
    labels: Mapping[str, str] = field(default_factory=dict)
    """The user's own, by column."""

    def __call__(self, name: str) -> str:
        return self._shown.get(name, name)

    @property
    def target(self) -> str:
        return self(self.target_column)

    @property
    def unit(self) -> str | None:
        """The target's."""
        return self.columns[self.target_column].unit

    def with_unit(self, name: str | None = None) -> str:
        """For an axis or a table's header; the target's by default."""
        name = self.target_column if name is None else name
        unit = self.columns[name].unit if name in self.columns else None
        return opening(f"{self(name)} ({unit})" if unit else self(name))

    @cached_property
    def _shown(self) -> dict[str, str]:
        shown = {name: _usual_name(column) for name, column in self.columns.items()}
        for tell_apart in (_qualified_name, lambda column: column.name):
            repeats = Counter(shown.values())
            shown |= {name: tell_apart(self.columns[name]) for name in shown if repeats[shown[name]] > 1}
        return shown | dict(self.labels)


def names_of(study: "Study") -> Names:
    samples = study.samples
    return Names(samples.columns, samples.target, by_column(study.settings.report.labels, samples.columns))


def by_column(labels: Mapping[str, str] | None, columns: Collection[str]) -> dict[str, str]:
    """The labels under the columns' exact names."""
    return {
        find_name("report.labels", key, columns, "the study"): label for key, label in (labels or {}).items()
    }


def opening(text: str) -> str:
    """For the start of a sentence or label: "lead" becomes "Lead", and "pH" stays."""
    if text[:1] and STAND_IN <= ord(text[0]) < OPENING_STAND_IN:
        return chr(ord(text[0]) - STAND_IN + OPENING_STAND_IN) + text[1:]
    return text[:1].upper() + text[1:] if text.split(" ", 1)[0].islower() else text


def _usual_name(column: Column) -> str:
    if column.quantity is None or column.quantity in FAMILIES:
        return split_unit(column.name)[0]
    return DISPLAY.get(column.quantity, column.quantity.replace("_", " "))


def _qualified_name(column: Column) -> str:
    """For one of several columns of a quantity: "surface temperature", "pressure (msl)"."""
    usual, quantity = _usual_name(column), quantity_of(column)
    if quantity and quantity.title:
        return quantity.title
    known = [*usual.split(), column.quantity or ""]
    words = split_unit(column.name)[0].replace("_", " ").split()
    extra = [word for word in words if not any(plain(one).startswith(plain(word)) for one in known)]
    return f"{usual} ({' '.join(extra)})" if extra else usual
