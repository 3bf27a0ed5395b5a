"""Lone values that lie far from what the season, the other columns and the samples around them allow.

Real smog tops a record too, but it comes with particles and calm air, and lasts. No model of the study takes
part, and a predictor is never judged by the target.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bapfate.data.parts import Part
from bapfate.data.pools import JITTER
from bapfate.data.samples import DAY, Column
from bapfate.data.seasons import YEAR_DAYS
from bapfate.data.vocabulary import PAHS

FEWEST_RESULTS = 15
LONE_SHARE, LONE_COUNT = 0.005, 3
"""At most this many of a station's highest results can be lone ones."""
HIGH, HOPELESS = 1.5, 300
"""Times the rest of the record: enough to be looked at, and too much for anything to explain."""
DIP = 10
"""Times below both neighbours, or above them, to be looked at."""
EVENT_SHARE = 0.01
"""A predictor's peak is real if another pollutant is then among this share of its highest values."""
APART = 3
"""Times further from its expected value than either neighbour is from theirs."""
SCATTERS, FEWER_PER_DECADE = 4.75, 1.75
"""Robust standard deviations of the logarithm; fewer, the further a value tops the record."""
BEYOND_RANGE = 50
"""For columns that are no concentrations, in ranges of their other values. A cloudburst reaches 10."""
AROUND = 3
FITTED_ROWS = 1_000


@dataclass(frozen=True)
class Doubt:
    rows: np.ndarray
    reason: str
    off: float = np.inf
    """How many times too high, or too low, it is."""
    above_record: float = np.inf
    has_witness: bool = True
    """Another pollutant was measured with it, and would have shown a real event."""


@dataclass(frozen=True)
class _Record:
    """One station's positive results in one column. A pooled result counts once."""

    part: Part
    column: Column
    target: str
    rows: np.ndarray
    heads: np.ndarray
    results: np.ndarray

    @cached_property
    def _ends(self) -> np.ndarray:
        return np.r_[self.heads[1:], len(self.rows)]

    def rows_of(self, at: int) -> np.ndarray:
        return self.rows[self.heads[at] : self._ends[at]]

    def witnesses(self, at: int) -> list[float]:
        """For each other pollutant that was measured with this result, the share of its values above it."""
        row, shares = self.rows_of(at)[0], []
        for name, column in _independent(self.part, self.column, self.target):
            values = self.part.values[name].to_numpy()
            if column.kind == "pollutant" and not np.isnan(values[row]):
                own = values[self.rows]
                shares.append(float(np.mean(own[~np.isnan(own)] > values[row])))
        return shares

    def beside(self, at: np.ndarray) -> np.ndarray:
        return np.pad(self.results, 1, "reflect")[np.array([at, at + 2])]

    def residuals(self, doubted: np.ndarray) -> tuple[np.ndarray, float]:
        """Of the logarithms, at least around the doubted results, and their scatter."""
        count = len(self.results)
        near = (doubted[:, None] + np.arange(-AROUND, AROUND + 1)).clip(0, count - 1)
        some = np.union1d(near, np.arange(0, count, count // FITTED_ROWS + 1))
        terms = _terms(
            self.part, self.column, self.target, self.rows[(self.heads + self._ends - 1)[some] // 2]
        )
        residuals = np.full(count, np.nan)
        residuals[some] = _residuals(np.log(self.results[some]), terms, ~np.isin(some, doubted))
        # From successive differences, which a trend leaves alone. A short record may look calmer than it is.
        return residuals, 1.1 * np.median(np.abs(np.diff(residuals[some]))) * (1 + 2 / np.sqrt(len(some)))


def lone_concentrations(part: Part, name: str, target: str) -> Iterator[Doubt]:
    """A predictor's peaks; the target's peaks and dips."""
    values = part.values[name].to_numpy()
    for rows in part.detected_rows(name).values():
        series = values[rows]
        heads = np.flatnonzero(np.r_[True, np.abs(np.diff(series)) > JITTER * series[1:]])
        if len(heads) >= FEWEST_RESULTS:
            record = _Record(part, part.columns[name], target, rows, heads, series[heads])
            yield from _peaks(record)
            yield from _dips(record) if name == target else ()


def _peaks(record: _Record) -> Iterator[Doubt]:
    results = record.results
    lone = min(max(LONE_COUNT, int(LONE_SHARE * len(results))), len(results) // 10)
    top = np.partition(results, -lone - 1)[-lone - 1]
    high = np.flatnonzero(results > HIGH * top)
    peaks = high[results[high] > np.minimum(2 * record.beside(high).max(axis=0), HOPELESS * top)]
    is_target = record.column.name == record.target
    if is_target:
        # Judged by its neighbours too, so that high results in another period cannot hide a slip.
        spikes = np.flatnonzero(results > DIP * record.beside(np.arange(len(results))).max(axis=0))
        peaks = np.union1d(peaks, spikes) if len(spikes) <= len(results) // 10 else peaks
    if not len(peaks):
        return
    residuals, scatter = record.residuals(peaks)
    highest = np.delete(results, np.union1d(high, peaks)).max()
    for at in peaks:
        above, reason = results[at] / highest, f"the rest of the record reaches {highest:.3g}"
        if above >= HOPELESS:
            yield Doubt(record.rows_of(at), reason)
        elif off := _excess(residuals, at, scatter * (SCATTERS - FEWER_PER_DECADE * np.log10(max(above, 1)))):
            witnesses = record.witnesses(at)
            if is_target or min(witnesses, default=1) > EVENT_SHARE:
                reason += f", and the season and the other data suggest {results[at] / off:.2g}"
                yield Doubt(record.rows_of(at), reason, off, above, has_witness=bool(witnesses))


def _dips(record: _Record) -> Iterator[Doubt]:
    """A low value that comes again, or in the clean half of the record, is taken for a non-detect."""
    results = record.results
    low = np.flatnonzero(DIP * results < record.beside(np.arange(len(results))).min(axis=0))
    ordered = np.sort(results) if len(low) else results
    dips = low[np.searchsorted(ordered, results[low], "right") - np.searchsorted(ordered, results[low]) == 1]
    if not 0 < len(dips) <= len(results) // 10:
        return
    residuals, scatter = record.residuals(dips)
    for at in dips:
        off = _excess(-residuals, at, scatter * SCATTERS)
        if results[at] * off >= ordered[len(ordered) // 2]:
            reason = f"the season and the other data suggest {results[at] * off:.2g}"
            yield Doubt(record.rows_of(at), reason, off, 0)


def _excess(residuals: np.ndarray, at: int, least: float) -> float:
    """How many times the expected value it is; 0 if a neighbour is high too, or its log is under `least`."""
    before, after = residuals[max(at - AROUND, 0) : at], residuals[at + 1 : at + 1 + AROUND]
    excess = residuals[at] - np.median(np.r_[before, after])
    is_lone = residuals[at] - np.r_[before[-1:], after[:1]].max() >= np.log(APART)
    return float(np.exp(excess)) if is_lone and excess >= least else 0


def _independent(part: Part, judged: Column, target: str) -> Iterator[tuple[str, Column]]:
    for name, column in part.columns.items():
        # PAHs come from one analysis, and so share its slips.
        is_kin = column.quantity == judged.quantity or column.quantity in PAHS
        if not (column.quantity is None or column.is_direction or is_kin or name == target):
            yield name, column


def _terms(part: Part, judged: Column, target: str, rows: np.ndarray) -> np.ndarray:
    """The season, the logarithms of other pollutants, and the weather. Gaps get the usual value."""
    angle = 2 * np.pi * (part.start[rows] - part.start[0]) / DAY / YEAR_DAYS
    terms = [np.cos(angle), np.sin(angle)]
    for name, column in _independent(part, judged, target):
        values = part.values[name].to_numpy()[rows]
        if column.kind == "pollutant":
            values = np.log(np.where(values > 0, values, np.nan))
        known = np.sort(values[np.isfinite(values)])
        if len(known) > 0.3 * len(values):
            terms.append(np.where(np.isfinite(values), values, known[len(known) // 2]))
    return np.column_stack(terms)


def _residuals(logs: np.ndarray, terms: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """From a ridge regression, which stays tame with few results and many columns."""
    spread = terms[fitted].std(axis=0)
    scaled = ((terms - terms[fitted].mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)).clip(-8, 8)
    centred = logs - logs[fitted].mean()
    gram = scaled[fitted].T @ scaled[fitted] + terms.shape[1] * np.eye(terms.shape[1])
    return centred - scaled @ np.linalg.solve(gram, scaled[fitted].T @ centred[fitted])


def out_of_range(part: Part, name: str) -> Iterator[Doubt]:
    values = part.values[name].to_numpy()
    some = values[:: len(values) // (10 * FITTED_ROWS) + 1]
    distinct = np.unique(some[~np.isnan(some)])
    if len(distinct) < FEWEST_RESULTS:
        return
    lone = min(LONE_COUNT, len(distinct) // 10)
    low, high = distinct[lone], distinct[-lone - 1]
    margin = BEYOND_RANGE * (high - low)
    for row in np.flatnonzero((values > high + margin) | (values < low - margin)):
        yield Doubt(np.array([row]), f"nearly all other values lie between {low:.3g} and {high:.3g}")
