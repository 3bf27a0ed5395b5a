"""Each factor's direction and sensitivity, from pairs of rules that differ in one item (section 3.2)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtr

from bapfate.rules.apriori import search
from bapfate.rules.counting import NO_ITEM, Rules, fingerprints, ratio
from bapfate.rules.discovery import CodedSamples
from bapfate.rules.within_months import within_months
from bapfate.stats.blocks import block_repeats, calendar_blocks
from bapfate.stats.holm import holm

DRAWS = 200
MOST_BLOCKS = 20
"""A season each in five years: a cold or a smoky winter ties its weeks together."""
ERROR_SHARE = 0.2
"""At the whole 5%, real records with their links broken got a direction in 8%."""
SHORT_RULE = 2
MOST_PAIRED_PREDICTORS = 60
"""Beyond this, factors are compared by single conditions: pairs grow with the square."""
FEWEST_MATCHES = 10


@dataclass(frozen=True, eq=False)
class Pairs:
    """Positions of rules that differ in one item, and the columns of the two items."""

    first: np.ndarray
    second: np.ndarray
    first_column: np.ndarray
    second_column: np.ndarray


def level_pairs(rules: Rules, width: int) -> Pairs:
    """Rules that differ only in one factor's level, the lower level first."""
    parts = _parts(rules, width)
    pairs = parts.merge(parts, on=["context", "column"]).query("item_x < item_y")
    return Pairs(*(pairs[name].to_numpy() for name in ("rule_x", "rule_y", "column", "column")))


def swap_pairs(rules: Rules, width: int, favourable: Sequence[int]) -> Pairs:
    """Rules that differ only by swapping one factor's favourable level for another's."""
    parts = _parts(rules, width)
    parts = parts[parts["item"].isin(favourable)]
    pairs = parts.merge(parts, on="context").query("column_x < column_y")
    return Pairs(*(pairs[name].to_numpy() for name in ("rule_x", "rule_y", "column_x", "column_y")))


def duels(pairs: Pairs, confidence: np.ndarray, columns: int) -> np.ndarray:
    """[factor, other]: the mean confidence gained by the factor in the other's place; NaN if unpaired."""
    cell = pairs.first_column * columns + pairs.second_column
    gain = np.bincount(cell, confidence[pairs.first] - confidence[pairs.second], columns**2)
    gain, count = gain.reshape(columns, -1), np.bincount(cell, minlength=columns**2).reshape(columns, -1)
    return ratio(gain - gain.T, count + count.T).round(12)


def ranks(duel: np.ndarray) -> np.ndarray:
    """Rank by wins minus losses: 1 is the most sensitive, ties share a rank, NaN was never paired."""
    score = np.where(np.isnan(duel).all(axis=1), np.nan, np.nansum(np.sign(duel), axis=1))
    return np.where(np.isnan(score), np.nan, 1 + (score > score[:, None]).sum(axis=1))


def short_rules(coded: CodedSamples) -> Rules:
    """Every rule of one or two conditions for the lowest and the highest level, however weak."""
    length = SHORT_RULE if len(coded.predictors) <= MOST_PAIRED_PREDICTORS else 1
    antecedents = np.unique(search(coded.index, 0, 0, length).rules.items, axis=0)
    level = np.repeat([0, len(coded.target) - 1], len(antecedents))
    rules = coded.index.score(np.concatenate([antecedents, antecedents]), level)
    return rules.take(rules.matches >= FEWEST_MATCHES)


def changes(
    rules: Rules,
    confidences: Iterable[np.ndarray],
    width: int,
    columns: int,
    weights: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """[draw, factor]: the mean shift towards the highest level as the factor rises; and each one's pairs."""
    pairs = level_pairs(rules, width)
    weights = np.ones(len(pairs.first)) if weights is None else weights
    # More confidence in the lowest level means less of the target.
    signed = np.where(rules.level[pairs.first] == 0, -weights, weights)
    sums = [
        np.bincount(pairs.first_column, signed * (draw[pairs.second] - draw[pairs.first]), columns)
        for draw in confidences
    ]
    count = np.bincount(pairs.first_column, minlength=columns)
    return ratio(np.array(sums), np.bincount(pairs.first_column, weights, columns)), count


def _telling(rules: Rules, coded: CodedSamples) -> np.ndarray:
    """Each level pair's weight: its worth in samples, and more if the levels lie far apart.

    At a fixed level of PM10 the wind has little left to do, so weather is paired beside weather alone.
    """
    width, pairs = coded.index.width, level_pairs(rules, coded.index.width)
    is_weather = np.array([coded.samples.columns[one.column].kind == "weather" for one in coded.predictors])
    of_weather = (is_weather[rules.items // width] | (rules.items == NO_ITEM)).all(axis=1)
    apart = rules.items[pairs.second].sum(axis=1) - rules.items[pairs.first].sum(axis=1)
    worth = 1 / (1 / rules.matches[pairs.first] + 1 / rules.matches[pairs.second])
    return apart * worth * (of_weather[pairs.first] | ~is_weather[pairs.first_column])


def compare_factors(
    coded: CodedSamples, listed: Rules | None, ranked: np.ndarray, error_rate: float, seed: int
) -> pd.DataFrame:
    """A row per predictor. `ranked` marks those that enter the sensitivity ranking, also as context.

    Given `listed` rules, the ranking and `listed_change` rest on them alone, as in the paper. The verdict on
    direction never does: rules that all passed a confidence of 90% differ by little but their luck.
    """
    width, columns = coded.index.width, len(coded.predictors)
    rules = short_rules(coded)
    is_circular = [coded.samples.columns[levels.column].is_direction for levels in coded.predictors]
    table = pd.DataFrame({"predictor": [levels.column for levels in coded.predictors]})
    blocks = calendar_blocks(coded.samples, most=MOST_BLOCKS)
    for prefix, levels in (("", coded), ("within_month_", within_months(coded.samples))):
        own = short_rules(levels) if prefix else rules
        weights = _telling(own, levels) if prefix else None
        change, pairs = changes(
            own, _resampled_confidences(own, levels, seed), levels.index.width, columns, weights
        )
        change[:, is_circular] = np.nan
        tested = _tested(change[0], change[1:], int(blocks.max()), error_rate * ERROR_SHARE)
        table = table.join(tested.assign(pairs=pairs).add_prefix(prefix))
    if listed is not None:
        rules = listed.take(np.isin(listed.level, (0, len(coded.target) - 1)))
        change, pairs = changes(rules, [rules.confidence], width, columns)
        table = table.assign(listed_change=np.where(is_circular, np.nan, change[0]), listed_pairs=pairs)
    eligible = (rules.level == 0) & (ranked[rules.items // width] | (rules.items == NO_ITEM)).all(axis=1)
    return pd.concat([table, _sensitivity(rules.take(eligible), coded, seed)], axis=1)


def _tested(change: np.ndarray, draws: np.ndarray, freedom: int, error_rate: float) -> pd.DataFrame:
    """A direction is claimed only if it survives Holm's correction for the number of factors."""
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = holm(2 * stdtr(freedom, -np.abs(change.round(6) / draws.std(axis=0))))
    direction = np.where(p_values <= error_rate, np.where(change > 0, "raises", "lowers"), "unclear")
    return pd.DataFrame(
        {
            "direction": direction,
            "change": change,
            "change_low": low,
            "change_high": high,
            "p_value": p_values,
        }
    )


def _sensitivity(rules: Rules, coded: CodedSamples, seed: int) -> pd.DataFrame:
    width = coded.index.width
    favourable = _favourable_items(coded)
    swaps = swap_pairs(rules, width, favourable.tolist())
    paired, (first, second) = np.unique([swaps.first, swaps.second], return_inverse=True)
    swaps = replace(swaps, first=first, second=second)
    confidences = _resampled_confidences(rules.take(paired), coded, seed)
    contests = [duels(swaps, draw, len(coded.predictors)) for draw in confidences]
    rank, *drawn_ranks = map(ranks, contests)
    best, worst = np.quantile(drawn_ranks, [0.025, 0.975], axis=0, method="nearest")
    return pd.DataFrame(
        {
            "favourable_level": [
                levels.conditions[item % width].describe(coded.samples) if len(levels) > 1 else ""
                for levels, item in zip(coded.predictors, favourable, strict=True)
            ],
            "sensitivity_rank": pd.array(rank, dtype="Int64"),
            "wins": (contests[0] > 0).sum(axis=1),
            "losses": (contests[0] < 0).sum(axis=1),
            "rank_low": pd.array(best, dtype="Int64"),
            "rank_high": pd.array(worst, dtype="Int64"),
            "rank_stability": np.where(np.isnan(rank), np.nan, np.mean(np.equal(drawn_ranks, rank), axis=0)),
        }
    )


def _parts(rules: Rules, width: int) -> pd.DataFrame:
    """A row for each item of each rule, with a key for the rest of the rule."""
    rule, position = np.nonzero(rules.items != NO_ITEM)
    item = rules.items[rule, position].astype(np.int64)
    rest = rules.items[rule]
    rest[np.arange(len(rule)), position] = NO_ITEM
    context = fingerprints(rest, rules.level[rule])
    return pd.DataFrame({"rule": rule, "item": item, "column": item // width, "context": context})


def _favourable_items(coded: CodedSamples) -> np.ndarray:
    """Each factor's level with the highest lift for the target's lowest level."""
    width = coded.index.width
    items = np.arange(len(coded.predictors) * width).reshape(-1, width)[:, :-1]
    single = coded.index.score(items.reshape(-1, 1), np.zeros(items.size, dtype=int))
    return items[:, 0] + np.nan_to_num(single.confidence, nan=-1).reshape(items.shape).argmax(axis=1)


def _resampled_confidences(rules: Rules, coded: CodedSamples, seed: int) -> Iterator[np.ndarray]:
    """Each rule's confidence on the samples as they are, then on bootstrap draws of calendar blocks."""
    blocks = calendar_blocks(coded.samples, most=MOST_BLOCKS)
    count = int(blocks.max()) + 1
    matches, hits = np.zeros((2, count, len(rules)), dtype=np.float32)
    for block in range(count):
        counted = coded.index_of(np.flatnonzero(blocks == block)).score(rules.items, rules.level)
        matches[block], hits[block] = counted.matches, counted.hits
    confidence = ratio(hits.sum(axis=0, dtype=float), rules.matches)
    yield confidence
    draws = block_repeats(count, DRAWS, np.random.default_rng(seed))
    for repeats in np.array_split(draws.astype(np.float32), 10):
        drawn = ratio(repeats @ hits, repeats @ matches)
        yield from np.where(np.isnan(drawn), confidence, drawn)
