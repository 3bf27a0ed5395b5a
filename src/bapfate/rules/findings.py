"""What the rules step hands on."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from bapfate.display import Displayed
from bapfate.rules.components import Components
from bapfate.rules.confirmation import WITHIN_SEASONS
from bapfate.rules.settings import RuleSettings


@dataclass(frozen=True, kw_only=True, eq=False)
class RuleFindings(Displayed):
    settings: RuleSettings
    target_levels: tuple[str, ...]
    """Their names, ascending."""
    rules: pd.DataFrame
    tested: pd.DataFrame
    """The rules found on the discovery periods and tested on the others. By default, the same as `rules`.

    This table and the next two also have `conditions`: each rule's `Condition`s, its consequent last.
    """
    commonest: pd.DataFrame
    """Under the paper's protocol, the rules with the most hits for each level and length."""
    leading: pd.DataFrame
    """A few confirmed rules that cover mostly different samples."""
    by_size: pd.DataFrame
    """Rules by target level and number of conditions, with their confidence where found and held out."""
    survivors: dict[str, int]
    """How many rules were left after each setting was applied."""
    max_length: int | None
    """The setting, or less for a wide table."""
    levels: pd.DataFrame
    periods: pd.DataFrame
    elbow: pd.DataFrame
    factors: pd.DataFrame
    """A row per predictor: direction, sensitivity rank and PCA loading."""
    components: Components
    why_none: str | None
    """Why no rule is confirmed, if none is."""
    notes: tuple[str, ...]

    def tables(self) -> dict[str, pd.DataFrame]:
        repeat = (
            {"rules_tested": self.tested.drop(columns="conditions")} if self.settings.find_on == "all" else {}
        )
        return {
            "rules_leading": self.leading.drop(columns="conditions"),
            "rules": self.rules,
            "levels": self.levels,
            **repeat,
            "rules_by_size": self.by_size,
            "rules_periods": self.periods,
            "elbow": self.elbow,
            "factors": self.factors,
            "correlation": _labelled(self.components.correlation),
            "pca_variance": self.components.variance,
            "pca_loadings": _labelled(self.components.loadings),
        }

    def summary(self) -> dict[str, Any]:
        ranked = self.factors.dropna(subset="sensitivity_rank").sort_values("sensitivity_rank", kind="stable")
        return {
            "rules": {
                "listed": len(self.rules),
                "tested": len(self.tested),
                "confirmed": int(self.tested["confirmed"].sum()),
                "leading": [
                    f"{rule.antecedent} → {rule.consequent}"
                    + f" ({rule.season})" * (rule.season != WITHIN_SEASONS)
                    for rule in self.leading.itertuples()
                ],
                "discovery_confidence": self.mean_confidence("discovery_confidence"),
                "held_out_confidence": self.mean_confidence("held_out_confidence"),
                "survivors": self.survivors,
                "sensitivity": ranked["predictor"].tolist(),
                "why_none": self.why_none,
            }
        }

    @property
    def worst(self) -> pd.Series | None:
        """The leading rule for the highest level; one that tells more than the season comes first."""
        highest = self.leading[self.leading["level"] == self.target_levels[-1]]
        return highest.iloc[(highest["season"] == WITHIN_SEASONS).argmax()] if len(highest) else None

    def _described(self) -> str:
        return f"{self.tested['confirmed'].sum()} of {len(self.tested)} tested rules confirmed"

    def mean_confidence(self, column: str) -> float | None:
        """A column of `by_size`, averaged over the discovered rules that some held-out sample meets."""
        weights = self.by_size["rules_met_again"]
        return float((self.by_size[column] * weights).sum() / weights.sum()) if weights.sum() else None


def _labelled(matrix: pd.DataFrame) -> pd.DataFrame:
    return matrix.rename_axis("variable").reset_index(allow_duplicates=True)
