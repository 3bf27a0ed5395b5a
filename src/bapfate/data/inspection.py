"""What was understood of the data: as text for a person, and as a table that reads back."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bapfate.data.gathering import gather
from bapfate.data.names import counted, shortlist, split_unit
from bapfate.data.parts import Part
from bapfate.data.pools import mark_pooled
from bapfate.data.quantities import quantity_of
from bapfate.data.samples import DAY, Measurements, Samples
from bapfate.data.settings import DataSettings
from bapfate.data.stations import places_of
from bapfate.data.understanding import Understanding, every_period, possible_targets, understand

WIDTH = 110


@dataclass(frozen=True)
class Inspection:
    text: str
    table: pd.DataFrame
    """As in samples.csv."""
    columns: pd.DataFrame
    """Role, unit, counts and range of each measured column."""


def inspect(settings: DataSettings) -> Inspection:
    """Works without a target too, and on data too small for a study."""
    gathered = gather(settings)
    if settings.target is not None or len(possible_targets(gathered, settings)) == 1:
        understood = understand(gathered, settings)
    else:
        understood = every_period(gathered, None, settings)
        understood = replace(understood, data=mark_pooled(understood.data, understood.used))
    data, columns = understood.data, _column_table(understood)
    notes = [textwrap.fill(note, WIDTH, initial_indent="- ", subsequent_indent="  ") for note in data.notes]
    overview = _overview(understood, [*gathered.parts, *understood.tables.fetched])
    blocks = ["\n".join(overview), _aligned(columns), "\n".join(notes), "\n".join(data.credit)]
    table = samples_table(data.only([*understood.used, *understood.other_pahs]))
    return Inspection("\n\n".join(filter(None, blocks)), table, columns)


def samples_table(data: Measurements) -> pd.DataFrame:
    """Keys and values, then whatever else is needed to read them back: flags, units and coordinates."""
    tables = [data, *([data.other_pahs] if isinstance(data, Samples) and data.other_pahs else [])]
    more: dict[str, object] = {
        f"{name} below limit": flags for table in tables for name, flags in table.censored.items()
    }
    everywhere = np.zeros(len(data), int)
    for name, column in (named for table in tables for named in table.columns.items()):
        if column.unit not in (None, split_unit(name)[1]) and not column.unit_assumed:
            more[f"{name} unit"] = pd.Categorical([column.unit])[everywhere]
    if data.coordinates:
        more["latitude"], more["longitude"] = places_of(data.coordinates, data.station.categories)[
            data.station.codes
        ].T
    values = (table.values for table in tables)
    return pd.concat([data.keys(), *values, pd.DataFrame(more, index=data.values.index)], axis=1)


def suspects_table(samples: Samples) -> pd.DataFrame | None:
    """Each value that screening doubted, and what was done with it."""
    table = pd.DataFrame(map(vars, samples.suspects))
    return table.drop(columns="end").rename(columns={"start": "time"}) if samples.suspects else None


def _overview(understood: Understanding, parts: Sequence[Part]) -> list[str]:
    data = understood.data
    places: dict[str, dict[str, None]] = {}
    for part in parts:
        places.setdefault(part.form or "simulated", {})[part.place] = None
    lengths = dict.fromkeys(_duration(days) for days in (data.days.min(), data.days.max()))
    usual = f", usually {_duration(data.usual_days)}" * (len(lengths) > 1)
    target = understood.target or "none found; choose one with data.target"
    facts = [
        *(("Read", f"{shortlist(own, 3)} ({form})") for form, own in places.items()),
        ("Samples", f"{len(data):,}, each of {' to '.join(lengths)}{usual}"),
        (
            "Period",
            f"{data.start.min()} to {data.end.max()} (end exclusive), {data.zone or 'no time zone stated'}",
        ),
        ("Stations", f"{len(data.stations)}: {shortlist(data.stations, 8)}"),
        ("Gaps", _gaps(data)),
        ("Target", target),
    ]
    return [f"{label:<9} {fact}" for label, fact in facts]


def _duration(days: float) -> str:
    if days >= 1:
        return "1 day" if round(days, 1) == 1 else f"{days:.3g} days"
    return f"{days * 24:.3g} h" if days * 24 >= 1 else f"{days * 1440:.3g} min"


def _gaps(data: Part) -> str:
    before, after = data.by_station[:-1], data.by_station[1:]
    days = (
        (data.start[after] - data.end[before])
        / DAY
        * (data.station.codes[after] == data.station.codes[before])
    )
    if not (days > 0).any():
        return "none"
    longest, share = np.argmax(days), data.days.sum() / (data.days.sum() + days[days > 0].sum())
    return (
        f"{counted((days > 0).sum(), 'gap')}, the longest of {_duration(days[longest])} from "
        f"{data.end[before[longest]]!s:.10}; samples cover {share:.0%} of the time"
    )


def _aligned(columns: pd.DataFrame) -> str:
    """Words to the left, numbers to the right."""
    shown = columns.replace({"below_limit": {0: ""}})
    for name in ("column", "role", "read_as", "unit"):
        width = max(len(name), columns[name].str.len().max())
        shown = shown.assign(**{name: shown[name].str.ljust(width)}).rename(columns={name: name.ljust(width)})
    with pd.option_context("display.unicode.east_asian_width", True):
        return shown.to_string(index=False, na_rep="", float_format="{:.7g}".format)


def _column_table(understood: Understanding) -> pd.DataFrame:
    data = understood.data
    roles = dict.fromkeys(understood.predictors, "predictor") | {understood.target or "": "target"}
    rows = []
    for name, column in data.columns.items():
        values, quantity = data.values[name], quantity_of(column)
        role = roles.get(name, "left out" if understood.target else "measured")
        rows.append(
            {
                "column": name,
                "role": role + " (pooled)" * column.pooled,
                "read_as": (quantity and quantity.title) or (column.quantity or "").replace("_", " "),
                "unit": (column.unit or "") + " (assumed)" * column.unit_assumed,
                "valid": values.count(),
                "missing": values.isna().sum(),
                "below_limit": data.censored[name].sum() if name in data.censored else 0,
                "mean": np.nan if column.is_direction else values.mean(),
                "min": values.min(),
                "max": values.max(),
            }
        )
    return pd.DataFrame(rows)
