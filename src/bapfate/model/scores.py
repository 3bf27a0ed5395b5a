"""What held-out predictions say of a model, and the verdicts on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.stats.blocks import resampled_sums
from bapfate.stats.metrics import score, skill

BOOTSTRAP_DRAWS = 1000
FEWEST_BLOCKS = 3
STAGES = {"seasonal_mean": "seasonal_mean", "additive": "additive", "full": "predicted"}
"""Of the ablation, each with its column of the predictions."""


@dataclass(frozen=True, eq=False)
class Scores:
    metrics: dict[str, float]
    stage_metrics: dict[str, dict[str, float]]
    """Of the seasonal mean, of the additive part alone, and of the full model."""
    skill_interval: tuple[float, float] | None
    """The middle 95% over bootstrap draws of blocks of time. None if the record is too short."""
    beats_season: bool
    """That interval lies above zero."""
    boosters_help: bool
    """So does the like interval of the full model's gain over its additive part."""

    @property
    def ablation(self) -> dict[str, float]:
        return {stage: metrics["mse"] for stage, metrics in self.stage_metrics.items()}

    @staticmethod
    def of(predictions: pd.DataFrame, blocks: np.ndarray) -> "Scores":
        observed = predictions["observed"]
        errors = pd.DataFrame(
            {stage: (predictions[column] - observed) ** 2 for stage, column in STAGES.items()}
        )
        over_season, over_additive = (
            _gain_interval(errors[["full", stage]], blocks) for stage in ("seasonal_mean", "additive")
        )
        return Scores(
            _metrics(predictions),
            {
                stage: score(observed.to_numpy(), predictions[column].to_numpy())
                for stage, column in STAGES.items()
            },
            over_season,
            beats_season=over_season is not None and over_season[0] > 0,
            boosters_help=over_additive is not None and over_additive[0] > 0,
        )


def scores_by(predictions: pd.DataFrame, key: str) -> pd.DataFrame:
    groups = predictions.groupby(key)
    spans = groups.agg(start=("start", "min"), end=("end", "max"), observed_mean=("observed", "mean"))
    return spans.join(pd.DataFrame([_metrics(rows) for _, rows in groups], spans.index)).reset_index()


def _metrics(predictions: pd.DataFrame) -> dict[str, float]:
    observed, predicted, seasonal = predictions[["observed", "predicted", "seasonal_mean"]].to_numpy().T
    inside = predictions["observed"].between(predictions["lower"], predictions["upper"])
    extra = {"skill": skill(observed, predicted, seasonal), "coverage": float(inside.mean())}
    return score(observed, predicted) | extra


def _gain_interval(errors: pd.DataFrame, blocks: np.ndarray) -> tuple[float, float] | None:
    """Of the share of the second column's squared error that the first removes."""
    ours, theirs = resampled_sums(errors, blocks, BOOTSTRAP_DRAWS, np.random.default_rng(0)).T
    if len(np.unique(blocks)) < FEWEST_BLOCKS or not theirs.all():
        return None
    low, high = np.quantile(1 - ours / theirs, [0.025, 0.975])
    return float(low), float(high)
