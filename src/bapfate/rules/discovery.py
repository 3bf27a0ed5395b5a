"""One search for rules: cut the levels on some samples, mine those samples, and filter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.rules.apriori import affordable_length, search
from bapfate.rules.conditions import Condition
from bapfate.rules.counting import MISSING, NO_ITEM, ItemIndex, Rules, ratio
from bapfate.rules.filters import has_lift, is_productive, is_redundant
from bapfate.rules.levels import Levels, cut_levels
from bapfate.rules.settings import RuleSettings

Given = Mapping[str, tuple[str, Sequence[float]]]
"""For some columns, where their cuts come from and the cuts."""


@dataclass(frozen=True, eq=False)
class CodedSamples:
    """All samples, with each value replaced by its level."""

    samples: Samples
    target: Levels
    predictors: tuple[Levels, ...]
    outcome: np.ndarray
    index: ItemIndex

    def index_of(self, rows: np.ndarray) -> ItemIndex:
        return ItemIndex(self.index.codes[:, rows], self.outcome[rows], len(self.target), self.index.width)

    def words(self, rules: Rules) -> pd.DataFrame:
        """The columns that say what each rule is."""
        width = self.index.width
        conditions, names = ([""] * (len(self.predictors) * width) for _ in range(2))
        for item in np.flatnonzero(np.bincount(rules.items[rules.items != NO_ITEM])):
            levels, code = self.predictors[item // width], item % width
            conditions[item] = levels.conditions[code].describe(self.samples)
            names[item] = f"{levels.column}={levels.names[code]}"
        consequents = [
            f"{name} {self.target.column} ({condition.describe_range(self.samples)})"
            for name, condition in zip(self.target.names, self.target.conditions, strict=True)
        ]
        return pd.DataFrame(
            {
                "antecedent": _join(conditions, rules.items, " and "),
                "consequent": pd.array(consequents, dtype="str")[rules.level],
                "items": _join(names, rules.items, " & "),
                "level": pd.array(self.target.names, dtype="str")[rules.level],
                "size": rules.size,
            }
        )

    def conditions(self, rules: Rules) -> list[tuple[Condition, ...]]:
        """Each rule's conditions, and its consequent last."""
        width = self.index.width
        return [
            (
                *(
                    self.predictors[item // width].conditions[item % width]
                    for item in items[items != NO_ITEM]
                ),
                self.target.conditions[level],
            )
            for items, level in zip(rules.items, rules.level, strict=True)
        ]

    def measures(self, rules: Rules, is_cold: np.ndarray) -> pd.DataFrame:
        """Each rule's counts and measures on all samples."""
        counted = self.index.score(rules.items, rules.level)
        base = self.index.base(rules)
        cold = self.index_of(np.flatnonzero(is_cold)).score(rules.items, rules.level)
        return pd.DataFrame(
            {
                "matches": counted.matches,
                "hits": counted.hits,
                "support": counted.hits / len(self.samples),  # Equation 1
                "confidence": counted.confidence,
                "lift": counted.lift(base),
                "decidable": base.matches,
                "base_rate": base.confidence,
                "mean_target": ratio(self.index.totals(rules.items, self.samples.observed), counted.matches),
                "cold_matches": cold.matches,
                "cold_confidence": cold.confidence,
                "warm_confidence": ratio(counted.hits - cold.hits, counted.matches - cold.matches),
            }
        )


@dataclass(frozen=True, eq=False)
class Discovery:
    coded: CodedSamples
    index: ItemIndex
    """Of the samples that were searched."""
    rules: Rules
    """With their counts on those samples."""
    survivors: dict[str, int]
    """How many rules were left after each setting was applied."""
    max_length: int | None
    """The setting, or less for a wide table."""


def code_samples(samples: Samples, rows: np.ndarray, settings: RuleSettings, given: Given) -> CodedSamples:
    """All samples, by the levels of these rows."""
    searched = samples.take(rows)
    target, *predictors = (
        cut_levels(searched, column, settings, given) for column in (samples.target, *samples.predictors)
    )
    codes = np.array([levels.codes(samples) for levels in predictors])
    # A variable with a single level tells nothing, as a condition or as a consequent.
    codes[[len(levels) < 2 or len(target) < 2 for levels in predictors]] = MISSING
    outcome = target.codes(samples)
    index = ItemIndex(codes, outcome, len(target), max(map(len, predictors)) + 1)
    return CodedSamples(samples, target, tuple(predictors), outcome, index)


def discover(samples: Samples, rows: np.ndarray, settings: RuleSettings, given: Given) -> Discovery:
    """Nothing outside `rows` bears on the levels or on the rules."""
    coded = code_samples(samples, rows, settings, given)
    index = coded.index_of(rows)
    thresholds = settings.min_support, settings.min_confidence
    max_length = affordable_length(index, *thresholds, settings.max_length)
    mined = search(index, *thresholds, max_length)
    survivors = {"min_support": mined.frequent, "min_confidence": len(mined.rules)}
    rules = mined.rules.take(has_lift(mined.rules, index.base(mined.rules), settings.min_lift))
    survivors["min_lift"] = len(rules)
    if settings.redundancy == "significant":
        rules = rules.take(is_productive(rules, index))
    elif settings.redundancy != "none":
        rules = rules.take(~is_redundant(rules, or_higher=settings.redundancy == "no_improvement"))
    survivors["redundancy"] = len(rules)
    return Discovery(coded, index, rules, survivors, max_length)


def _join(texts: list[str], items: np.ndarray, separator: str) -> pd.Series:
    """Each antecedent's texts in one. The paper's thresholds can give a million rules, hence no loop."""
    first = pd.array(texts, dtype="str")
    later = pd.array([*(separator + text for text in texts), ""], dtype="str")
    return pd.Series(sum((later[position] for position in items.T[1:]), first[items[:, 0]]))
