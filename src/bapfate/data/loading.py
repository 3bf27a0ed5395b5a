"""From settings to samples.

`gathering` reads the files. `arranging` stacks and links their tables. `sampling` joins, pools and screens
them. `understanding` chooses the predictors and writes the notes. Here, what is unfit is refused.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bapfate.data.arranging import arrange
from bapfate.data.gathering import Gathered, gather
from bapfate.data.names import counted
from bapfate.data.parts import Part, conformed
from bapfate.data.samples import Measurements, Preparation, Samples
from bapfate.data.sampling import sampled, surroundings_of
from bapfate.data.settings import DataSettings
from bapfate.data.understanding import Understanding, every_period, possible_targets, understand
from bapfate.data.units import with_given_units
from bapfate.errors import InputError, require, require_choice

log = logging.getLogger(__name__)

OneSource: TypeAlias = str | PathLike | pd.DataFrame
Source: TypeAlias = OneSource | Sequence[OneSource]
FEWEST_SAMPLES = 20


def load(settings: DataSettings) -> Samples:
    samples = _samples(gather(settings), settings)
    for line in samples.credit:
        log.info(line)
    return samples


def read(source: Source, **keys: Any) -> Samples:
    """Samples from a file or a DataFrame, or from several.

    >>> samples = read(["filters.xlsx", "weather.csv"], timezone="Europe/Warsaw")  # doctest: +SKIP

    Parameters
    ----------
    source
        A path, a folder, a wildcard or a DataFrame; or a list of them, which are stacked or joined.
    target
        The column to study; B[a]P under any of its usual spellings by default.
    predictors, exclude, station
        The columns to use or to leave out, and the stations to keep.
    **keys
        Any other `data.*` key, such as `units`, `timezone`, `duration`, `resample` or `screen`.

    Returns
    -------
    Samples
        `to_frame()` gives them as a table, and `notes` says what reading changed or left out.
    """
    return _samples(*_gathered(source, keys))


def read_measurements(source: Source, **keys: Any) -> Measurements:
    """Every period and every measured column. It needs no target, screens nothing and merges no pools."""
    gathered, settings = _gathered(source, keys)
    target = next(iter(possible_targets(gathered, settings)), None)
    return Measurements(**every_period(gathered, target, settings).data.plain_fields())


def _gathered(source: Source, keys: Mapping[str, Any]) -> tuple[Gathered, DataSettings]:
    for key in keys:
        require_choice("data", key, [field.name for field in fields(DataSettings) if field.name != "path"])
    sources = [source] if isinstance(source, str | PathLike | pd.DataFrame) else list(source)
    frames = [one for one in sources if isinstance(one, pd.DataFrame)]
    paths = [one for one in sources if not isinstance(one, pd.DataFrame)]
    settings = DataSettings(path=paths, **keys)
    return gather(settings, frames), settings


def _samples(gathered: Gathered, settings: DataSettings) -> Samples:
    understood = understand(gathered, settings)
    data, target = understood.data, str(understood.target)
    require(understood.change_of_unit is None, str(understood.change_of_unit))
    require(
        len(data) >= FEWEST_SAMPLES,
        f"{data.place}: too few rows. It has {counted(len(data), 'sample')} of {target}, and a study needs "
        f"at least {FEWEST_SAMPLES}. {next(iter(understood.omissions), 'Add more of the record.')}",
    )
    require(
        data.values[target].min() < data.values[target].max(),
        f"{data.place}: {target} is constant ({data.values[target][0]:g} in every row), so there is "
        "nothing to explain. Choose another column with data.target.",
    )
    used, pahs = data.only(understood.used), understood.other_pahs
    around = surroundings_of(understood.tables, understood.suspects, settings)
    return Samples(
        **used.plain_fields(),
        target=target,
        predictors=understood.predictors,
        surroundings=_as_in(data.only([*used.columns, *pahs]), around),
        neighbours=_neighbours(gathered, understood, settings),
        other_pahs=_as_in(data.only(pahs), data) if pahs else None,
        suspects=understood.suspects,
        preparation=_preparation(understood, gathered, settings),
        omissions=understood.omissions,
    )


def _as_in(samples: Part, rows: Part) -> Measurements:
    """These rows, with the samples' columns and without notes."""
    rows = rows.only(list(samples.columns))
    own = {
        "station": rows.station.set_categories(rows.stations),
        "columns": samples.columns,
        "name": samples.name,
        "simulated": samples.simulated,
        "notes": (),
        "credit": samples.credit,
    }
    return Measurements(**rows.plain_fields() | own)


def _neighbours(gathered: Gathered, understood: Understanding, settings: DataSettings) -> Samples | None:
    """The stations that `data.station` passed over. Their faults never cost the study."""
    ours, target = understood.data.only(understood.used), str(understood.target)
    stations = {name for part in gathered.everywhere for name in part.stations}
    if not settings.station or stations <= set(ours.stations):
        return None
    settings = replace(settings, station=None, latitude=None, longitude=None)
    try:
        parts = [
            conformed(part, dict(ours.columns), [])
            for part in with_given_units(gathered.everywhere, settings)
        ]
        parts = [part.only([name for name in part.columns if name in ours.columns]) for part in parts]
        tables = arrange([part for part in parts if part.columns], target, settings, for_neighbours=True)
        data, suspects, _ = sampled(tables, target, settings)
        around = surroundings_of(tables, suspects, settings)
    except InputError:
        return None
    unwanted = [*ours.stations, *(step.station for step in tables.steps if step.station)]
    is_other = ~np.asarray(data.station.isin(unwanted))
    if not is_other.any():
        return None
    columns = {
        name: replace(c, floors=data.columns[name].floors)
        for name, c in ours.columns.items()
        if name in data.columns
    }
    like_ours = replace(ours, columns=columns)
    return Samples(
        **_as_in(like_ours, data.take(is_other)).plain_fields(),
        target=target,
        predictors=tuple(name for name in understood.predictors if name in columns),
        surroundings=_as_in(like_ours, around.take(~np.asarray(around.station.isin(unwanted)))),
    )


def _preparation(understood: Understanding, gathered: Gathered, settings: DataSettings) -> Preparation:
    tables, parts = understood.tables, [*gathered.parts, *understood.tables.fetched]
    providers = {
        kind: tuple(dict.fromkeys(part.provider for part in parts if part.provider and part.of_kind(kind)))
        for kind in ("pollutant", "weather")
    }
    is_finer = any(link.table.usual_days < tables.lead.usual_days for link in tables.links)
    return Preparation(
        air_providers=providers["pollutant"],
        weather_providers=providers["weather"],
        weather_stations=tuple(
            dict.fromkeys(
                name for link in tables.links if link.table.of_kind("weather") for name in link.lenders
            )
        ),
        pooled_rows=understood.pooled_rows,
        coverage=settings.coverage if is_finer or understood.pooled_rows or settings.resample else None,
        screened=settings.screen,
    )
