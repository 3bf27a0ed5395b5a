"""From the joined rows to samples: pooled, screened and, if asked, averaged to days or months."""

from collections.abc import Sequence
from dataclasses import replace

from bapfate.data.arranging import Tables
from bapfate.data.averaging import resample
from bapfate.data.floors import with_floors
from bapfate.data.parts import Part
from bapfate.data.pools import merge_pools
from bapfate.data.samples import Suspect
from bapfate.data.screening import doubted_targets, without
from bapfate.data.settings import DataSettings
from bapfate.errors import require


def sampled(tables: Tables, target: str, settings: DataSettings) -> tuple[Part, list[Suspect], int]:
    """The samples, the targets that were doubted, and the number of rows if pools were merged."""

    def with_target(data: Part) -> Part:
        return data.where(data.values[target].notna().to_numpy())

    def pooled(rows: Part) -> tuple[Part, int]:
        merged = merge_pools(rows, target, settings.coverage) if settings.pools else rows
        return merged, len(rows) * (len(merged) < len(rows))

    lead = replace(tables.lead, notes=())
    require(
        lead.values[target].notna().any(),
        f"{lead.place}: {target} has no values. Check the column, or set data.target.",
    )
    # Means of days and months draw on the rows without a target too.
    data = tables.joined(lead if settings.resample else with_target(lead), settings.coverage)
    samples, pooled_rows = pooled(with_target(data))
    doubted = doubted_targets(samples, target) if settings.screen else []
    if settings.resample:
        means = with_target(resampled(without(data, doubted), settings))
        require(len(means), f"{lead.place}: no mean of {target} is left. Lower data.coverage.")
        samples, pooled_rows = pooled(means)
    else:
        samples = with_target(without(samples, doubted))
    return with_floors(samples, data), doubted, pooled_rows


def surroundings_of(tables: Tables, suspects: Sequence[Suspect], settings: DataSettings) -> Part:
    screened = replace(tables, reach=without(tables.reach, suspects))
    return resampled(screened.whole(settings.coverage), settings)


def resampled(data: Part, settings: DataSettings) -> Part:
    return resample(data, settings.resample, settings.coverage) if settings.resample else data
