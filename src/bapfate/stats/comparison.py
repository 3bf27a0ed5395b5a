"""Do optimisers differ? Tests on a table of scores with a column per algorithm and a row per seed.

A run that is missing is NaN. The tests take lower scores to be better.
"""

import math
from dataclasses import asdict, dataclass, fields, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special, stats

from bapfate.stats.holm import holm

ALPHA = 0.05
LEAST_RUNS = 3
"""Shapiro-Wilk's minimum, and so that of every test here."""


def summarise(scores: pd.DataFrame, *, higher_is_better: bool = False) -> pd.DataFrame:
    """The first paper's Table 1, a row per algorithm. The deviation and variance divide by n − 1."""
    best, worst = (scores.max(), scores.min()) if higher_is_better else (scores.min(), scores.max())
    # Measured from the best, equal scores have a deviation of exactly 0 and no rounding dust.
    behind = scores - best
    return pd.DataFrame(
        {
            "runs": scores.count(),
            "best": best,
            "worst": worst,
            "mean": scores.mean(),
            "median": scores.median(),
            "std": behind.std(),
            "var": behind.var(),
        }
    )


def normality(values: pd.Series) -> float:
    """Shapiro-Wilk's p, or NaN for values that are too few or all equal."""
    return float(stats.shapiro(values.dropna()).pvalue) if _varies(values) else math.nan


def equal_variances(scores: pd.DataFrame) -> float:
    """Levene's p, about the medians, over the algorithms whose scores vary; NaN for fewer than two."""
    groups = [values.dropna() for _, values in scores.items() if _varies(values)]
    return float(stats.levene(*groups).pvalue) if len(groups) > 1 else math.nan


@dataclass(frozen=True)
class PairedTest:
    """The reference against one rival, on the seeds of both. Positive effects favour the reference."""

    pairs: int
    wins: int
    advantage: float = math.nan
    """The mean difference, with its 95% t interval."""
    advantage_lower: float = math.nan
    advantage_upper: float = math.nan
    cohen_d: float = math.nan
    """The mean difference in deviations of the differences, with its 95% noncentral t interval."""
    cohen_d_lower: float = math.nan
    cohen_d_upper: float = math.nan
    rank_biserial: float = math.nan
    shapiro_p: float = math.nan
    t_p: float = math.nan
    wilcoxon_p: float = math.nan
    test: str = "none"
    """Which p counts: "t" where the signed differences pass as normal, else "Wilcoxon"."""
    p: float = math.nan


def paired_tests(scores: pd.DataFrame, reference: str) -> pd.DataFrame:
    """A `PairedTest` per rival, with `holm_p` over all of them and the reference's `outcome` in a word."""
    rivals = scores.columns.drop(reference)
    tests = [_paired_test((scores[rival] - scores[reference]).dropna()) for rival in rivals]
    table = pd.DataFrame(map(asdict, tests), rivals, [each.name for each in fields(PairedTest)])
    table["holm_p"] = holm(table["p"].to_numpy(dtype=float))
    # The direction comes from the same statistic as the p: one outlier can set the mean against the ranks.
    ahead = table["advantage"].where(table["test"] == "t", table["rank_biserial"]) > 0
    table["outcome"] = np.select(
        [table["holm_p"].isna(), table["holm_p"] >= ALPHA, ahead], ["untested", "unclear", "better"], "worse"
    )
    return table


@dataclass(frozen=True)
class Contest:
    """The reference against all its rivals at once."""

    outcome: Literal["won", "lost", "undecided", "untested"]
    """It has won only if it is better than every rival, and lost if any rival is better."""
    place: int
    """By the mean score."""
    seeds: int
    """Those that every algorithm ran."""
    seeds_won: int


def contest(scores: pd.DataFrame, reference: str) -> Contest:
    outcomes = set(paired_tests(scores, reference)["outcome"])
    shared, place = scores.dropna(), int(scores.mean().rank(method="min")[reference])
    counts = place, len(shared), int((shared[reference] < shared.drop(columns=reference).min(axis=1)).sum())
    if outcomes == {"better"}:
        return Contest("won", *counts)
    if "worse" in outcomes:
        return Contest("lost", *counts)
    return Contest("untested" if outcomes == {"untested"} else "undecided", *counts)


@dataclass(frozen=True)
class Ranking:
    mean_ranks: pd.Series
    """Best first; 1 is the best rank."""
    p: float
    critical_difference: float
    """Nemenyi's: mean ranks closer than this do not differ at the 5% level."""

    def cliques(self) -> list[tuple[float, float]]:
        """The longest spans of mean ranks within which no two algorithms differ."""
        ranks = self.mean_ranks.to_numpy()
        ends = np.searchsorted(ranks, ranks + self.critical_difference) - 1
        return [
            (float(ranks[start]), float(ranks[end]))
            for start, end in enumerate(ends)
            if end > start and (start == 0 or end > ends[start - 1])
        ]


def friedman(scores: pd.DataFrame) -> Ranking:
    """Rank three or more algorithms within each row, a data set (Demšar 2006). No score may be missing."""
    rows, algorithms = scores.shape
    ranks = scores.rank(axis=1)
    all_tied = (ranks.nunique(axis=1) == 1).all()
    q = stats.studentized_range.ppf(1 - ALPHA, algorithms, np.inf) / math.sqrt(2)
    return Ranking(
        ranks.mean().sort_values(kind="stable"),
        1.0 if all_tied else float(stats.friedmanchisquare(*scores.to_numpy().T).pvalue),
        float(q * math.sqrt(algorithms * (algorithms + 1) / (6 * rows))),
    )


def _varies(values: pd.Series) -> bool:
    return values.count() >= LEAST_RUNS and values.std() > 1e-12 * values.abs().max()


def _paired_test(differences: pd.Series) -> PairedTest:
    pairs, wins, mean = len(differences), int((differences > 0).sum()), float(differences.mean())
    if pairs < LEAST_RUNS:
        return PairedTest(pairs, wins, mean)
    unequal = differences[differences != 0]
    ranks = unequal.abs().rank()
    rank_biserial = float((ranks * np.sign(unequal)).sum() / ranks.sum()) if len(unequal) else 0.0
    wilcoxon_p = float(stats.wilcoxon(unequal).pvalue) if len(unequal) else 1.0
    by_ranks = PairedTest(
        pairs, wins, mean, rank_biserial=rank_biserial, wilcoxon_p=wilcoxon_p, test="Wilcoxon", p=wilcoxon_p
    )
    if not _varies(differences):
        return by_ranks
    t_test, shapiro_p = stats.ttest_1samp(differences, 0), normality(differences)
    interval = t_test.confidence_interval(1 - ALPHA)
    lower, upper = special.nctdtrinc(pairs - 1, [1 - ALPHA / 2, ALPHA / 2], t_test.statistic)
    result = replace(
        by_ranks,
        advantage_lower=interval.low,
        advantage_upper=interval.high,
        cohen_d=t_test.statistic / math.sqrt(pairs),
        cohen_d_lower=lower / math.sqrt(pairs),
        cohen_d_upper=upper / math.sqrt(pairs),
        shapiro_p=shapiro_p,
        t_p=t_test.pvalue,
    )
    return replace(result, test="t", p=t_test.pvalue) if shapiro_p >= ALPHA else result
