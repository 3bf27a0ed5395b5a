"""A station's target as season × conditions × whatever terms of time a question needs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bapfate.data.samples import Column
from bapfate.stats.calendar import annual_waves, missing_season
from bapfate.stats.regression import regress
from bapfate.stats.timeline import Timeline

PARTICLES = ("pm10", "pm25", "suspended_particles")
DILUTING = ("wind_speed", "mixing_height", "friction_velocity", "ventilation", *PARTICLES)
"""Concentrations follow a power of these, so their logarithm is the term."""
STRONG = ("temperature", *DILUTING)

# Ridge penalties, in samples: a sample's scatter (about 0.45) over the effect to be expected of one standard
# deviation (0.25 for the strong conditions and 0.06 for the others), squared.
STRONG_PENALTY, WEAK_PENALTY = 3.0, 50.0
SEASON_PENALTIES = (0.3, 6.0, 40.0)
"""By harmonic. The third gives winter its flat top, and must not swing where weeks have no samples."""
FARTHEST_SDS = 4.0
"""A wild value counts as this many standard deviations, so that its effect is not extrapolated."""


@dataclass(frozen=True, eq=False)
class Design:
    """The terms that all fits of one timeline share."""

    timeline: Timeline
    waves: np.ndarray
    departures: np.ndarray
    """Of each condition from its own seasonal cycle, in standard deviations; 0 where it is missing."""
    penalties: np.ndarray
    known: np.ndarray
    """The periods that have at least half of the conditions."""
    weights: np.ndarray | float = 1.0
    """Of each period in every fit, besides its length."""

    @cached_property
    def usual(self) -> np.ndarray:
        """Each period's share in a usual year. A record that lacks a season speaks for its own months."""
        months = self.timeline.months_sampled()
        return self.shares(np.isin(self.timeline.month, months) | (not missing_season(months)))

    def shares(self, rows: np.ndarray) -> np.ndarray:
        """Weights that make a year of these rows. In each month, those with known conditions go first."""
        month = self.timeline.month
        return self.timeline.even_shares(rows & (self.known | ~np.isin(month, month[rows & self.known])))

    def without_conditions(self) -> "Design":
        return replace(design_of(self.timeline, ()), weights=self.weights)

    def fit(
        self,
        terms: np.ndarray,
        edges: np.ndarray,
        *,
        weights: np.ndarray | float = 1.0,
        penalties: np.ndarray | float = 0.0,
    ) -> "Fit":
        """`terms` and `weights` have a row for each period, and a weight of 0 leaves a sample out.

        Blocks of time meet at the `edges`. Fits with the same edges leave out the same times, so that their
        rows can be added and subtracted across stations.
        """
        line = self.timeline
        weights = line.sampled * self.weights * weights
        rows, blocks = weights > 0, line.blocks(edges)
        terms = terms.reshape(len(rows), -1).astype(float)
        coefficients = regress(
            line.observed[rows],
            (line.days * weights)[rows],
            np.column_stack([self.waves, self.departures, terms])[rows],
            blocks[rows],
            np.r_[self.penalties, np.broadcast_to(penalties, terms.shape[1])],
            block_count=len(edges) + 1,
        )
        shared = 1 + len(self.penalties)
        return Fit(self, coefficients[:, :shared], coefficients[:, shared:])


@dataclass(frozen=True, eq=False)
class Fit:
    """Row 0 of each array is the fit itself, and each other row the fit without one block."""

    design: Design
    shared: np.ndarray
    effects: np.ndarray
    """The coefficients of the question's own terms."""

    def expected(self) -> np.ndarray:
        """In each period, from its season and conditions, with the question's terms at 0."""
        design = self.design
        return np.exp(self.shared[:, :1] + self.shared[:, 1:] @ np.c_[design.waves, design.departures].T)


def design_of(timeline: Timeline, columns: Collection[Column] | None = None) -> Design:
    """With these of the timeline's conditions; by default with all."""
    waves = annual_waves(timeline.middle, len(SEASON_PENALTIES))
    cycle = np.column_stack([np.ones(len(waves)), waves])
    departures, penalties = [], 2 * list(SEASON_PENALTIES)
    for column in timeline.conditions if columns is None else columns:
        for values in _terms(column, timeline.conditions[column]):
            known = ~np.isnan(values)
            if np.sum(known & timeline.sampled) <= cycle.shape[1]:
                continue
            departure = values - cycle @ np.linalg.lstsq(cycle[known], values[known])[0]
            if (spread := departure[known].std()) > 1e-9 * np.abs(values[known]).max():
                departures.append(np.clip(departure / spread, -FARTHEST_SDS, FARTHEST_SDS))
                penalties.append(STRONG_PENALTY if column.quantity in STRONG else WEAK_PENALTY)
    table = np.reshape(departures, (len(departures), len(waves))).T
    known = 2 * np.isnan(table).sum(axis=1) <= len(departures)
    return Design(timeline, waves, np.nan_to_num(table), timeline.usual_days * np.array(penalties), known)


def _terms(column: Column, values: np.ndarray) -> Iterator[np.ndarray]:
    if column.is_direction:
        yield from (np.where(np.isnan(values), np.nan, part) for part in (values.real, values.imag))
    elif column.quantity in (*DILUTING, "precipitation") and (values > 0).any():
        # A calm does not raise concentrations without end, nor does a dry day differ much from a drizzle.
        share = 1.0 if column.quantity == "precipitation" else 0.1
        yield np.log(np.maximum(values, 0) + share * values[values > 0].mean())
    elif column.quantity == "temperature" and not np.isnan(values).all():
        # Heating sets in below some temperature, and levels off in frost.
        yield from (values, (values - np.nanmean(values)) ** 2)
    else:
        yield values
