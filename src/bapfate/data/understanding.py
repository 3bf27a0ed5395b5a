"""The target, its samples and its predictors, with a note on each decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import commonpath
from pathlib import Path

from bapfate.data.arranging import Tables, arrange
from bapfate.data.choosing import choose_predictors, find_target
from bapfate.data.gathering import Gathered
from bapfate.data.names import find_name, shortlist
from bapfate.data.notes import closed, reading_notes, target_notes
from bapfate.data.omissions import omissions
from bapfate.data.parts import Part
from bapfate.data.pools import mark_pooled
from bapfate.data.quantities import candidates
from bapfate.data.samples import Column, Suspect
from bapfate.data.sampling import resampled, sampled
from bapfate.data.screening import suspects_note
from bapfate.data.settings import DataSettings, listed
from bapfate.data.unit_steps import step_message
from bapfate.data.units import with_given_units
from bapfate.data.vocabulary import PAHS

NO_WEATHER = (
    "No weather was given. Add a file of it to data.path, or set data.weather=open-meteo to fetch it for the "
    "station's coordinates."
)


@dataclass(frozen=True)
class Understanding:
    """All that was read, before anything is refused as unfit for a study."""

    data: Part
    """Holds the columns that are no predictors too."""
    tables: Tables
    target: str | None = None
    predictors: tuple[str, ...] = ()
    suspects: tuple[Suspect, ...] = ()
    omissions: tuple[str, ...] = ()
    pooled_rows: int = 0
    change_of_unit: str | None = None

    @property
    def used(self) -> list[str]:
        return [name for name in self.data.columns if self.target in (None, name) or name in self.predictors]

    @property
    def other_pahs(self) -> list[str]:
        own = self.target and self.data.columns[self.target].quantity
        kin = set(PAHS) - {own} if own in PAHS else set()
        return [
            name
            for name, column in self.data.columns.items()
            if column.quantity in kin and name not in self.predictors and self.data.values[name].notna().any()
        ]


def understand(gathered: Gathered, settings: DataSettings) -> Understanding:
    parts = with_given_units(gathered.parts, settings)
    place = shortlist(dict.fromkeys(part.place for part in parts), 2)
    target = find_target(settings.target, _beside_target(parts, settings), place)
    tables = arrange(parts, target, settings)
    known = dict.fromkeys(
        name for part in (*parts, *tables.fetched) for name in (*part.columns, *part.left_out)
    )
    for word in listed(settings.exclude):
        if not candidates(word, known):
            find_name("data.exclude", word, known, place)
    data, doubted, pooled_rows = sampled(tables, target, settings)
    data = _credited(data, [*parts, *tables.fetched], settings)
    predictors, reasons = choose_predictors(data, target, settings, place)
    used = [target, *predictors]
    stations = {None, *tables.stations}
    suspects = tuple(
        one for one in (*tables.suspects, *doubted) if one.column in used and one.station in stations
    )
    steps = [step for step in tables.steps if step.column.name in used and step.station in stations]
    change_of_unit = step_message(steps) if steps else None
    lacking = tuple(omissions(gathered, tables, data, target, settings))
    notes = (
        *filter(None, [change_of_unit]),
        *lacking,
        *suspects_note(suspects, len(data.stations)),
        *data.notes,
        *target_notes(tables.lead, target, settings.duration is not None),
        *tables.lead.notes,
        *reading_notes(parts, tables),
        *[NO_WEATHER] * (not data.of_kind("weather") and not settings.predictors),
    )
    data = replace(data, notes=notes, left_out={**data.left_out, **reasons})
    data = closed(mark_pooled(data, used), used)
    return Understanding(
        data, tables, target, tuple(predictors), suspects, lacking, pooled_rows, change_of_unit
    )


def every_period(gathered: Gathered, target: str | None, settings: DataSettings) -> Understanding:
    """With no choice of rows or predictors. The target only says over whose periods to average."""
    parts = with_given_units(gathered.parts, settings)
    tables = arrange(parts, target, replace(settings, screen=False))
    data = resampled(tables.whole(settings.coverage), settings)
    notes = (*tables.unjoined, *gathered.unread, *reading_notes(parts, tables), *data.notes)
    data = _credited(replace(data, notes=notes), [*parts, *tables.fetched], settings)
    return Understanding(closed(data, list(data.columns)), tables)


def possible_targets(gathered: Gathered, settings: DataSettings) -> list[str]:
    return candidates(settings.target, _beside_target(gathered.parts, settings))


def _beside_target(parts: Sequence[Part], settings: DataSettings) -> Mapping[str, Column]:
    """Files may spell one target in different ways, so it is sought in the first table that has it."""
    place = next((part.place for part in parts if candidates(settings.target, part.columns)), None)
    return {
        name: column for part in parts if place in (None, part.place) for name, column in part.columns.items()
    }


def _credited(data: Part, parts: Sequence[Part], settings: DataSettings) -> Part:
    return replace(
        data,
        name=_joint_name(settings) or data.name,
        credit=tuple(dict.fromkeys(line for part in parts for line in part.credit)),
        left_out={name: reason for part in parts for name, reason in part.left_out.items()},
    )


def _joint_name(settings: DataSettings) -> str | None:
    """Several files go by the one station chosen from them, or by the one folder that holds them."""
    if len(settings.paths) < 2:
        return None
    if len(stations := listed(settings.station)) == 1:
        return stations[0]
    if len(listed(settings.path)) == 1:
        return Path(commonpath([path.resolve() for path in settings.paths])).name
    return None
