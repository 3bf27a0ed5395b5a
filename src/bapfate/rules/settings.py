"""The keys of the rules step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from bapfate.errors import require
from bapfate.settings import Settings, Share

MOST_LEVELS = 10
MOST_TESTED = 300
Length = Annotated[int, Field(ge=1, le=1000)] | None


@dataclass(frozen=True)
class RuleSettings(Settings):
    group = "rules"

    cuts: Literal["quantiles", "kmeans", "shap"] = "quantiles"
    """How levels are cut: "quantiles", "kmeans", or "shap" (where the model's response changes)."""
    levels: Annotated[int, Field(ge=2, le=MOST_LEVELS)] = 3
    fixed_cuts: Mapping[str, Sequence[float]] | None = None
    """The user's own cuts, by column. They win over `cuts` and `levels`."""
    sectors: Literal[4, 8, 16] = 4
    """How many sectors a wind direction gets; the first is centred on north."""
    find_on: Literal["discovery", "all"] = "discovery"
    """The rows that the listed rules are found on: "discovery" periods, or "all" as in the paper."""
    min_support: Share = 0.02
    min_confidence: Share = 0.0
    min_lift: Annotated[float, Field(ge=0)] = 1.0
    max_length: Length = 3
    """The most conditions in one rule."""
    redundancy: Literal["significant", "no_improvement", "equal", "none"] = "significant"
    """Drop a rule if a shorter one has "equal" confidence, or at least equal ("no_improvement"),
    or unless each of its conditions adds a "significant" gain."""
    max_tested: Annotated[int, Field(ge=1, le=MOST_TESTED)] = 90
    """How many rules are put to the test on the held-out periods."""
    error_rate: Annotated[float, Field(gt=0, lt=1)] = 0.05
    """The accepted chance of confirming any false rule."""
    compare: Literal["all", "listed"] = "all"
    """How factors are compared: by "all" short rules, with directions and PCA within station and month; or as
    in the paper, by the rules "listed", with the seasons left in."""
    rank: Literal["all", "weather"] = "all"
    """The predictors in the sensitivity ranking: "all", or "weather" as in the paper."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for column, cuts in (self.fixed_cuts or {}).items():
            require(
                0 < len(cuts) < MOST_LEVELS and all(lower < upper for lower, upper in pairwise(cuts)),
                f"rules.fixed_cuts: give {column!r} a list of 1 to {MOST_LEVELS - 1} rising numbers, "
                f"not {cuts!r}.",
            )

    @property
    def keeps_seasons(self) -> bool:
        return self.compare == "listed"
