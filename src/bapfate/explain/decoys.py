"""Whether a predictor tells more about the measurements than its decoys do.

A decoy is the predictor with its departures from the season mirrored in a random half of the blocks of time.
It keeps the season, the persistence and the gaps, and loses the link. That is the sign-flip score test
(Hemerik, Goeman and Finos, 2020). A predictor must beat the best of all predictors' decoys, so that a wide
table gives no more false drivers than a narrow one (Westfall and Young, 1993).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.data.samples import Samples
from bapfate.explain.attribution import Attribution
from bapfate.explain.departures import departures, log_level, residuals, station_ranks
from bapfate.explain.groups import Group, label_of, sum_by_group
from bapfate.stats.blocks import BLOCK_DAYS, block_sums, calendar_blocks
from bapfate.stats.calendar import epoch_days

DECOYS = 4000
FEWEST_BLOCKS = 24
"""With fewer, some decoy of a wide table is the predictor itself."""
EXPECTED = ("temperature", "wind_speed", "mixing_height")
"""Physics names these before any data are seen, so they need not pay for a search among many."""

# Chosen on the "choose" records, as they are and with broken links (experiments/driver_trials.py).
SIGNIFICANCE = 0.01
EXPECTED_SIGNIFICANCE = 0.04
DOUBT = 3
"""Where the model does not beat the seasonal mean, both are so many times stricter."""
STRONGER_GROUPS = 4
"""A group must add to so many of the more important ones."""
OUTLIER_DEVIATIONS = 1.5
ALIKE = 0.5
"""A correlation within the season."""
RISING_HANDICAP = 0.7
"""Off the score of an expected driver if the target rises with it, as it seldom does with warmth or wind."""
FITTED_HANDICAP = 0.5
"""Off the score of a SHAP effect: folds learn from each other's rows, which widens its chance spread."""


@dataclass(frozen=True, eq=False)
class Contest:
    groups: pd.Series
    """By label: whether the group beats the decoys."""
    predictors: pd.Series
    """The same by predictor. Its group must do so too."""
    signs: pd.Series
    """By predictor: 1 if the target rises with it within the season, -1 if it falls, 0 for a direction."""
    namesakes: dict[str, str]
    """By label: the member that the group is named for."""


def contest(attribution: Attribution, groups: Sequence[Group], *, beats_season: bool, seed: int) -> Contest:
    """`groups` come most important first, each with its best-known member first.

    The evidence is that the measurements follow the predictor's held-out effect or, since a short record
    teaches a model little, simply its values.
    """
    samples, names = attribution.samples, attribution.predictors
    effects = departures(attribution.log_effects()[names], samples).fillna(0.0)
    ranks = departures(station_ranks(samples, names), samples).fillna(0.0)
    target = departures(pd.DataFrame(log_level(samples)), samples).to_numpy()
    summed = sum_by_group(effects, groups).to_numpy()
    blocks, mirrors = _mirrorings(samples, seed)

    expected = np.array([samples.columns[group[0]].quantity in EXPECTED for group in groups])
    members: dict[str, bool] = {}
    signs: dict[str, float] = {}
    scores, namesakes = {}, {}
    for place, group in enumerate(groups):
        stronger = groups[: min(place, STRONGER_GROUPS)]
        known = np.column_stack([summed[:, : len(stronger)], ranks[[other[0] for other in stronger]]])
        shapes = np.column_stack([summed[:, place], effects[list(group)], ranks[list(group)]])
        drawn = _scores(residuals(target, known), residuals(shapes, known), blocks, mirrors)
        together, fitted, plain = np.split(drawn, [1, 1 + len(group)], axis=1)
        signs |= dict(zip(group, np.sign(plain[0]), strict=True))
        plain = np.maximum(-plain, plain - RISING_HANDICAP * expected[place])
        scores[label_of(group)] = np.maximum(together[:, 0] - FITTED_HANDICAP, plain[:, 0])
        alone = np.maximum(fitted - FITTED_HANDICAP, plain)
        beats = np.mean(alone >= alone[0], axis=0) < EXPECTED_SIGNIFICANCE
        members |= dict(zip(group, beats, strict=True))
        namesakes[label_of(group)] = _namesake(ranks[list(group)], int(np.argmax(alone[0])), beats)

    table = np.column_stack(list(scores.values()))
    rivals = np.where(expected, table, table[:, ~expected].max(axis=1, keepdims=True, initial=0))
    levels = np.where(expected, EXPECTED_SIGNIFICANCE, SIGNIFICANCE) / (1 if beats_season else DOUBT)
    won = pd.Series(np.mean(rivals >= table[0], axis=0) < levels, list(scores))
    return Contest(
        won,
        pd.Series({name: won[label_of(group)] and members[name] for group in groups for name in group}),
        pd.Series(signs),
        {
            label_of(group): namesakes[label_of(group)] if won[label_of(group)] else group[0]
            for group in groups
        },
    )


def falls_with(samples: Samples, names: Sequence[str], seed: int) -> float:
    """The p-value that the target falls, within the season, as these predictors rise together."""
    ranks = departures(station_ranks(samples, names), samples)
    together = (ranks / ranks.std()).sum(axis=1).to_numpy()[:, None]
    target = departures(pd.DataFrame(log_level(samples)), samples).to_numpy()
    scores = _scores(target, together, *_mirrorings(samples, seed))
    return float(np.mean(scores <= scores[0]))


def _mirrorings(samples: Samples, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's block of time, and for each decoy a sign a block."""
    longest = max(np.ptp(epoch_days(samples)) / FEWEST_BLOCKS, 1 / 24)
    blocks = calendar_blocks(samples, longest if longest < BLOCK_DAYS else None)
    mirrors = np.random.default_rng(seed).choice([-1.0, 1.0], (1 + DECOYS, blocks.max() + 1))
    mirrors[0] = 1  # the predictor itself
    return blocks, mirrors


def _namesake(ranks: pd.DataFrame, surest: int, beats: np.ndarray) -> str:
    """The first member that carries the group's link: by itself, or by moving with the surest member."""
    values = ranks.to_numpy()
    sizes = np.linalg.norm(values, axis=0)
    alike = np.abs(values.T @ values[:, surest]) > ALIKE * sizes * sizes[surest]
    return ranks.columns[np.argmax(beats | alike | (np.arange(len(beats)) == surest))]


def _scores(target: np.ndarray, shapes: np.ndarray, blocks: np.ndarray, mirrors: np.ndarray) -> np.ndarray:
    """Mirrorings × shapes: how closely the target follows each, in standard errors."""
    limit = OUTLIER_DEVIATIONS * target.std()
    products = block_sums(np.clip(target, -limit, limit) * shapes, blocks)
    return mirrors @ (products / np.maximum(np.linalg.norm(products, axis=0), 1e-12))
