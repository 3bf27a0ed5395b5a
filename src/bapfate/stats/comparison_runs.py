"""Tracked runs, sorted into groups within which optimisers can be compared."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

BOOKKEEPING = ("fold", "generation", "score", "final_population")
"""The columns of trials.csv that are not hyperparameters."""


@dataclass(frozen=True)
class DataSet:
    """Two are the same if their samples are, whatever their files were called."""

    digest: str
    name: str = field(compare=False)
    target: str = field(compare=False)
    simulated: bool = field(default=False, compare=False)
    credit: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, eq=False)
class OptimiserRun:
    algorithm: str
    seed: int
    data: DataSet
    protocol: Mapping[str, str]
    """The settings that fix the split, the space and the budget."""
    code: str
    ended: int
    selection: Mapping[str, float]
    """Metrics on the rows that the search saw; at least `mse`, unless there was no search."""
    held_out: Mapping[str, float]
    trials: pd.DataFrame
    """Those of the searches behind the held-out scores, one search a fold."""
    read_samples: Callable[[], pd.DataFrame]
    """Gives start, role, observed and predicted. Only the few runs that are drawn are read."""

    @property
    def last_search(self) -> pd.DataFrame:
        return self.trials[self.trials["fold"] == self.trials["fold"].max()]

    def final_scores(self) -> pd.Series:
        """The final population's, best first. Like the run's own score, each is a mean over the folds."""
        members = self.trials[self.trials["final_population"]].sort_values("score")
        return members["score"].groupby(members.groupby("fold").cumcount()).mean()

    def hyperparameters(self) -> dict[str, object]:
        best = self.last_search.nsmallest(1, "score").drop(columns=list(BOOKKEEPING)).dropna(axis=1)
        return next(iter(best.to_dict("records")), {})


def best_so_far(trials: pd.DataFrame) -> pd.Series:
    """The best score after 1, 2, 3... evaluations, averaged over the folds.

    It is infinite while all of a fold's candidates so far were dropped early.
    """
    scores = trials.groupby("fold")["score"]
    return scores.cummin().groupby(scores.cumcount() + 1).mean()


@dataclass(frozen=True, eq=False)
class RunGroup:
    """Runs on the same data under the same protocol: one per algorithm and seed."""

    runs: tuple[OptimiserRun, ...]
    repeated: Mapping[str, list[int]]
    """By algorithm, the seeds that were run more than once. The latest run counts."""

    @property
    def data(self) -> DataSet:
        return self.runs[0].data

    @property
    def protocol(self) -> Mapping[str, str]:
        return self.runs[0].protocol

    @cached_property
    def algorithms(self) -> list[str]:
        return list(dict.fromkeys(run.algorithm for run in self.runs))

    @cached_property
    def seeds(self) -> list[int]:
        return sorted({run.seed for run in self.runs})

    @property
    def missing(self) -> dict[str, list[int]]:
        """By algorithm, the seeds that another has, or that are a hole in a mostly unbroken range."""
        span = range(self.seeds[0], self.seeds[-1] + 1)
        expected = span if len(span) < 1.5 * len(self.seeds) else self.seeds
        present = {(run.algorithm, run.seed) for run in self.runs}
        absent = {
            name: [seed for seed in expected if (name, seed) not in present] for name in self.algorithms
        }
        return {name: seeds for name, seeds in absent.items() if seeds}

    def scores(self, stage: str, metric: str = "mse") -> pd.DataFrame:
        """A row per seed and a column per algorithm that has the metric; `stage` is selection or held_out."""
        columns: dict[str, dict[int, float]] = defaultdict(dict)
        for run in self.runs:
            if pd.notna(value := getattr(run, stage).get(metric)):
                columns[run.algorithm][run.seed] = value
        return pd.DataFrame(columns, dtype=float).sort_index()

    def best_runs(self) -> list[OptimiserRun]:
        """Each algorithm's best by the selection score, so that its held-out score stays unselected."""
        return [
            min(self.runs_of(name), key=lambda run: run.selection.get("mse", float("inf")))
            for name in self.algorithms
        ]

    def runs_of(self, algorithm: str) -> list[OptimiserRun]:
        return [run for run in self.runs if run.algorithm == algorithm]


def group_runs(runs: Iterable[OptimiserRun]) -> list[RunGroup]:
    """The largest group comes first. Within a group, algorithms keep the order in which they are given."""
    alike = defaultdict(list)
    for run in runs:
        alike[run.data, frozenset(run.protocol.items())].append(run)
    return sorted(map(_without_repeats, alike.values()), key=lambda group: -len(group.runs))


def across_data_sets(groups: Sequence[RunGroup]) -> list[list[RunGroup]]:
    """Families of groups that differ only in their data."""
    return _families(groups, lambda group: frozenset(group.protocol.items()))


def across_budgets(groups: Sequence[RunGroup]) -> list[list[RunGroup]]:
    """Families of groups that differ only in their budget."""
    return _families(
        groups, lambda group: (group.data, frozenset({**group.protocol, "search.budget": ""}.items()))
    )


def _families(groups: Sequence[RunGroup], key: Callable[[RunGroup], object]) -> list[list[RunGroup]]:
    families = defaultdict(list)
    for group in groups:
        families[key(group)].append(group)
    return [family for family in families.values() if len(family) > 1]


def _without_repeats(runs: list[OptimiserRun]) -> RunGroup:
    counts = Counter((run.algorithm, run.seed) for run in runs)
    latest = {(run.algorithm, run.seed): run for run in sorted(runs, key=lambda run: run.ended)}
    repeated = defaultdict(list)
    for (algorithm, seed), count in counts.items():
        if count > 1:
            repeated[algorithm].append(seed)
    return RunGroup(tuple(latest[key] for key in counts), dict(repeated))
