"""Measurements from one table, and how tables of one kind become one."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from bapfate.data.clocks import on_clock
from bapfate.data.deferred import Deferred
from bapfate.data.names import conversion, counted, plain, shortlist, split_unit
from bapfate.data.samples import DAY, Column, Kind, Measurements
from bapfate.errors import InputError

BY_STATION = ("coordinates", "sites", "countries")
BAP_PHASES = {
    "bap in fine particles": "pm25",
    "bap as gas": "^(?!.*(tsp|aerosol|total|partic)).*(gas|vapou?r|puf)",
    "bap in deposition": "depos",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Part(Measurements):
    """Measurements, with what is needed to join them to others and to say how they were read."""

    place: str
    form: str = ""
    provider: str = ""
    """The network or service, if it was recognised."""
    zone: tzinfo | None = None
    tallies: Mapping[tuple[str, str, str], int] = field(default_factory=dict)
    """How many values met with a routine change, by change, column and station."""

    @cached_property
    def usual_days(self) -> float:
        some = slice(None, None, len(self) // 1000 + 1)
        return float(np.median((self.end[some] - self.start[some]) / DAY))

    @property
    def cadence(self) -> float:
        """Equal for parts whose rows are of one kind: of some hours, of days, or of months."""
        days = self.usual_days
        return days if days < 0.8 else 1 if days < 28 else 28

    @property
    def identities(self) -> set[str]:
        return set(map(identity, self.columns.values()))

    @property
    def order_key(self) -> np.ndarray:
        """Rises with start and then station."""
        return self.start.astype("int64") * len(self.station.categories) + self.station.codes

    @cached_property
    def by_station(self) -> np.ndarray:
        """Row positions, ordered by station and then start."""
        return np.argsort(self.station.codes, kind="stable")

    @cached_property
    def rows_by_station(self) -> dict[str, np.ndarray]:
        counts = np.bincount(self.station.codes, minlength=len(self.station.categories))
        rows = np.split(self.by_station, np.cumsum(counts)[:-1])
        return {name: own for name, own in zip(self.station.categories, rows, strict=True) if len(own)}

    def detected_rows(self, name: str) -> dict[str, np.ndarray]:
        """By station, the rows in which this column is above 0 and not flagged."""
        detected = (self.values[name].to_numpy() > 0) & ~np.asarray(self.censored.get(name, False))
        found = {station: rows[detected[rows]] for station, rows in self.rows_by_station.items()}
        return {station: rows for station, rows in found.items() if len(rows)}

    def of_kind(self, kind: Kind) -> list[str]:
        return [name for name, column in self.columns.items() if column.kind == kind]

    def where(self, mask: np.ndarray) -> "Part":
        return self if mask.all() else self.take(mask)

    def with_column(self, name: str, **changes: Any) -> "Part":
        return replace(self, columns={**self.columns, name: replace(self.columns[name], **changes)})

    def scaled(self, name: str, factor: float | np.ndarray) -> "Part":
        values, limits = self.values.copy(deep=False), self.limits.copy(deep=False)
        for table in (values, limits):
            if name in table:
                table[name] = table[name] * factor
        return replace(self, values=values, limits=limits)

    def blanked(self, name: str, rows: np.ndarray) -> "Part":
        """With this column's values in these rows made missing."""
        factor = np.ones(len(self))
        factor[rows] = np.nan
        censored = self.censored.copy(deep=False)
        if name in censored:
            censored[name] &= factor == 1
        return replace(self.scaled(name, factor), censored=censored)

    def noting(self, *notes: str) -> "Part":
        return replace(self, notes=(*self.notes, *notes))

    def only(self, names: Sequence[str]) -> "Part":
        return replace(
            self,
            values=self.values[list(names)],
            censored=self.censored[[name for name in names if name in self.censored]],
            limits=self.limits[[name for name in names if name in self.limits]],
            columns={name: self.columns[name] for name in names},
            history=Deferred(lambda: {name: self.history[name] for name in names if name in self.history}),
            tallies={key: count for key, count in self.tallies.items() if key[1] in names},
        )

    def renamed(self, names: Mapping[str, str]) -> "Part":
        columns = (replace(column, name=names.get(name, name)) for name, column in self.columns.items())
        return replace(
            self,
            values=self.values.rename(columns=names),
            censored=self.censored.rename(columns=names),
            limits=self.limits.rename(columns=names),
            columns={column.name: column for column in columns},
            history=Deferred(lambda: {names.get(name, name): terms for name, terms in self.history.items()}),
        )

    def at_station(self, name: str) -> "Part":
        facts = {key: dict(zip([name], getattr(self, key).values(), strict=False)) for key in BY_STATION}
        return replace(self, station=pd.Categorical([name])[np.zeros(len(self), int)], **facts)  # type: ignore[arg-type]


def merge_duplicates(part: Part, policy: str, origin: Callable[[int], str]) -> Part:
    """In order, with one row for each station and start. `origin` tells where a row came from."""
    key = part.order_key
    if (np.diff(key) > 0).all():
        return part
    order = np.argsort(key, kind="stable")
    part, key = part.take(order), key[order]
    is_first = np.r_[True, np.diff(key) > 0]
    if is_first.all():
        return part
    groups = part.values.groupby(key)
    disagree = (groups.transform("max") > groups.transform("min")).to_numpy()
    if disagree.any() and policy == "refuse":
        row, column = np.argwhere(disagree)[0]
        values = part.values.iloc[:, column][key == key[row]].dropna().drop_duplicates()
        first, second = (f"{value:g} in {origin(order[row])}" for row, value in values.iloc[:2].items())
        remedy = (
            "Set data.duplicates to mean, first or last; or data.station_column if these are two stations; "
            "or data.timezone if the clocks went back."
            if disagree[:, column].mean() < 0.5 or len(part) < 20
            else "Most times have two. If these are two stations, set data.station_column or "
            "data.rename_stations; if two things were measured, name their columns apart; if two samplers "
            "ran side by side, set data.duplicates."
        )
        raise InputError(
            f"{part.place}: {values.name} has two values for {pd.Timestamp(part.start[row])}: "
            f"{first} and {second}. {remedy}"
        )
    how = policy if disagree.any() else "first"
    values = groups.agg(how)
    for name in [name for name, column in part.columns.items() if column.is_direction and how == "mean"]:
        east, north = (side(np.radians(part.values[name])).groupby(key).mean() for side in (np.sin, np.cos))
        values[name] = bearing(east.to_numpy(), north.to_numpy())
    flags = part.censored.astype(float).where(part.values[list(part.censored)].notna()).groupby(key)
    censored = (flags.agg(policy if policy in ("first", "last") else "min") == 1).reset_index(drop=True)
    limits = part.limits.groupby(key).agg(how).reset_index(drop=True) if part.limits.size else part.limits
    merged = replace(
        part.take(is_first), values=values.reset_index(drop=True), censored=censored, limits=limits
    )
    reason = f"by data.duplicates={policy}" if disagree.any() else "as none disagree"
    return merged.noting(f"Merged {counted((~is_first).sum(), 'row')} with a repeated time, {reason}.")


def bearing(east: np.ndarray, north: np.ndarray) -> np.ndarray:
    """Degrees from north. Winds that cancel out have none."""
    degrees = np.round(np.degrees(np.arctan2(east, north)), 9) % 360
    return np.where(np.hypot(east, north) > 1e-9, degrees, np.nan)


def identity(column: Column) -> str:
    """Equal for spellings of one column in different files."""
    stem = split_unit(column.name)[0]
    if column.quantity == "bap":
        return next((phase for phase, words in BAP_PHASES.items() if re.search(words, plain(stem))), "bap")
    # Co is not carbon monoxide.
    return "cobalt" if column.quantity == "cobalt" else plain(stem) or column.name


def in_order(parts: Sequence[Part]) -> Part:
    """The rows of parts that have the same columns and share no time."""
    whole = _concatenated(parts)
    return whole.take(np.argsort(whole.order_key, kind="stable"))


def stack(parts: Sequence[Part], policy: str) -> Part:
    """Tables of the same things, for other years or stations, as one."""
    if len(parts) == 1:
        return parts[0]
    columns: dict[str, Column] = {}
    parts, notes = _with_stations(parts)
    parts = [conformed(part, columns, notes) for part in parts]
    stacked = replace(
        _concatenated(parts).noting(*notes),
        columns=columns,
        place=shortlist(dict.fromkeys(part.place for part in parts), 2),
        named=any(part.named for part in parts),
    )
    ends = np.cumsum([len(part) for part in parts])
    return merge_duplicates(stacked, policy, lambda row: parts[np.searchsorted(ends, row, "right")].place)


def _concatenated(parts: Sequence[Part]) -> Part:
    def joined(tables: Sequence[pd.DataFrame], empty: float) -> pd.DataFrame:
        names = list(dict.fromkeys(name for table in tables for name in table))
        filled = (
            table.reindex(index=range(len(part)), columns=names, fill_value=empty)
            for part, table in zip(parts, tables, strict=True)
        )
        return pd.concat(filled, ignore_index=True)

    first = parts[0]
    zone = next((part.zone for part in parts if part.zone), None)
    facts = {key: {k: v for part in parts for k, v in getattr(part, key).items()} for key in BY_STATION}
    return replace(
        first,
        station=union_categoricals([part.station for part in parts], sort_categories=True),
        start=np.concatenate([on_clock(part.start, part.zone, zone) for part in parts]),
        end=np.concatenate([on_clock(part.end, part.zone, zone) for part in parts]),
        values=pd.concat([part.values for part in parts], ignore_index=True),
        censored=joined([part.censored for part in parts], False),
        limits=joined([part.limits for part in parts], np.nan),
        history=Deferred(
            lambda: {name: joined([part.history[name] for part in parts], np.nan) for name in first.history}
        ),
        zone=zone,
        **facts,  # type: ignore[arg-type]
    )


def _with_stations(parts: Sequence[Part]) -> tuple[list[Part], list[str]]:
    """Files that name no station continue each other, unless they alternate or differ at the same times."""
    unnamed = [part for part in parts if not part.named]
    if any(_are_rivals(*pair) for pair in combinations(unnamed, 2)):
        by_sheet = len({part.name for part in unnamed}) < len(unnamed)
        apart = [
            part
            if part.named
            else replace(
                part.at_station(part.place.rpartition(", sheet ")[2] if by_sheet else part.name), named=True
            )
            for part in parts
        ]
        return apart, ["Tables that cover the same times are taken as different stations, named after them."]
    known = {name for part in parts if part.named for name in part.stations}
    name = known.pop() if len(known) == 1 else unnamed[0].name if unnamed else ""
    return [part if part.named else part.at_station(name) for part in parts], []


def _are_rivals(one: Part, other: Part) -> bool:
    if one.start[-1] < other.start[0] or other.start[-1] < one.start[0]:
        return False
    shared, rows, other_rows = np.intersect1d(one.start, other.start, return_indices=True)
    half = min(len(one), len(other)) / 2
    if len(shared) <= half:
        # Two stations may sample on different days.
        between = np.searchsorted(one.start, np.setdiff1d(other.start, shared))
        return len(np.unique(between)) > max(half, 4)
    difference = one.take(rows).values - other.take(other_rows).values
    return bool((difference.abs() > 0).any(axis=1).mean() > 0.5)


def conformed(part: Part, columns: dict[str, Column], notes: list[str]) -> Part:
    """Under the names and in the units of `columns`, which gains whatever is new."""
    spelt = {identity(column): name for name, column in columns.items() if name not in part.columns}
    part = part.renamed(
        {name: spelt.pop(identity(c), name) for name, c in part.columns.items() if name not in columns}
    )
    for name, column in part.columns.items():
        known = columns.setdefault(name, column)
        if known.unit is None:
            columns[name] = column
        elif column.unit not in (None, known.unit):
            factor = conversion(column.unit, known.unit)
            if factor is None:
                raise InputError(
                    f"{part.place}: {name} is in {column.unit}, but elsewhere in {known.unit}. Convert it."
                )
            part = part.scaled(name, factor)
            notes.append(f"{name} in {part.place} was converted from {column.unit} to {known.unit}.")
    return part
