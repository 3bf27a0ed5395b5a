"""The hyperparameters that a search may vary, and what stays fixed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

Params = Mapping[str, Any]


@dataclass(frozen=True)
class Space:
    distributions: Mapping[str, BaseDistribution]
    fixed: Params = field(default_factory=dict)
    rounds: int = 100
    first: tuple[dict[str, Any], ...] = ()
    """Starting points, the same for every algorithm."""
    members: int = 1
    """How many of the best candidates the model averages."""
    log_link: bool = False
    """The trees multiply a smooth additive part, where otherwise they add up to the prediction."""
    shortcuts: bool = False
    """Drop poor candidates early, and tune a long table on a part of its rows."""
    enriched: bool = False
    """Unless the settings say otherwise: calendar terms, the weather's history and the other stations."""


PAPER = Space(
    distributions={
        "learning_rate": FloatDistribution(0.1, 0.9),
        "min_child_weight": FloatDistribution(1, 10),
        "subsample": FloatDistribution(0.01, 1),
        "colsample_bytree": FloatDistribution(0.01, 1),
        "max_depth": IntDistribution(3, 10),
        "gamma": FloatDistribution(0, 0.8),
    }
)

# The target is divided by its mean under the log link, so these ranges suit any unit.
DEFAULT = Space(
    distributions={
        "learning_rate": FloatDistribution(0.03, 0.25, log=True),
        "max_depth": IntDistribution(2, 5),
        "min_child_weight": FloatDistribution(1, 40, log=True),
        "subsample": FloatDistribution(0.35, 0.8),
        "colsample_bynode": FloatDistribution(0.12, 0.6),
        "reg_lambda": FloatDistribution(1, 20, log=True),
        "tweedie_variance_power": FloatDistribution(1.01, 1.4),
    },
    # max_delta_step keeps a small leaf of zeros or outliers from running away on the log scale.
    fixed={"objective": "reg:tweedie", "base_score": 1.0, "max_bin": 48, "max_delta_step": 3.0},
    rounds=40,
    # A gentle correction suits a smooth response, and a firm one a response with thresholds.
    first=tuple(
        {
            "learning_rate": learning_rate,
            "max_depth": 4,
            "min_child_weight": 3.0,
            "subsample": subsample,
            "colsample_bynode": colsample,
            "reg_lambda": 3.0,
            "tweedie_variance_power": 1.05,
        }
        for learning_rate, subsample, colsample in [(0.06, 0.5, 0.2), (0.16, 0.75, 0.55)]
    ),
    members=8,
    log_link=True,
    shortcuts=True,
    enriched=True,
)

UNTUNED = Space(distributions={})

SPACES = {"default": DEFAULT, "paper": PAPER}
