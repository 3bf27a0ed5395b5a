"""Testing rules on periods that served neither to cut the levels nor to find the rules."""

import numpy as np
import pandas as pd
from scipy import special

from bapfate.data.samples import Samples
from bapfate.rules.counting import ItemIndex, Rules, ratio
from bapfate.rules.dependence import Calendar, variance_inflation
from bapfate.stats.blocks import calendar_blocks
from bapfate.stats.holm import holm

WITHIN_SEASONS = "holds within seasons"
ONLY_SEASON = "restates the season"
UNDECIDED = "unclear within seasons"
# Shares of a rule's excess over the base rate that remain once the month is known.
TRIVIAL_REMAINDER = 0.05
SMALL_REMAINDER = 1 / 3
# The part of the error rate that the test within months may spend.
WITHIN_SHARE = 0.2
SECONDING_P = 0.025

COLUMNS = [
    "held_out_low",
    "held_out_high",
    "p_value",
    "adjusted_p_value",
    "month_rate",
    "within_month_p_value",
]


def confirm(
    rules: Rules,
    index: ItemIndex,
    outcome: np.ndarray,
    samples: Samples,
    held_out: np.ndarray,
    error_rate: float,
) -> pd.DataFrame:
    """Test rules that come, within each level, most promising first. `index` and `outcome` cover all samples.

    A rule is compared with its level's base rate at the same stations, so it cannot pass by telling dirty
    stations from clean ones; and with the rate there in the same calendar months, which is the sharper test
    in a short record with strong seasons. Either may confirm it, so they share its error rate.
    """
    table = pd.DataFrame(np.nan, index=range(len(rules)), columns=COLUMNS)
    calendar = Calendar.of(samples)
    station = samples.station.codes.astype(np.int64)
    station_month = station_months(samples)
    is_held_out = np.bincount(held_out, minlength=len(samples)) > 0
    blocks = calendar_blocks(samples)
    priority, remainder = np.ones(len(rules)), np.zeros(len(rules))
    for level in np.unique(rules.level):
        chosen = np.flatnonzero(rules.level == level)
        met = index.masks(rules.items[chosen]) & is_held_out
        decidable = index.masks(index.any_value(rules.items[chosen])) & is_held_out
        at_level = outcome == level
        confidence = ratio((met & at_level).sum(axis=1), met.sum(axis=1))
        base_rate = ratio((decidable & at_level).sum(axis=1), decidable.sum(axis=1))
        plain_p, station_rate, _ = _test(met, decidable, at_level, station, calendar)
        within_p, month_rate, inflation = _test(met, decidable, at_level, station_month, calendar)
        # Beating its months puts a rule above the base rate only if those months are not below it. And the
        # test within months is too bold on series that barely move, so the plain one must second it.
        is_seconded = (month_rate >= station_rate) & (plain_p <= SECONDING_P)
        either_p = np.minimum(plain_p / (1 - WITHIN_SHARE), np.where(is_seconded, within_p / WITHIN_SHARE, 1))
        table.loc[chosen, "p_value"] = np.where(confidence > base_rate, either_p, 1)
        table.loc[chosen, ["month_rate", "within_month_p_value"]] = np.column_stack([month_rate, within_p])
        table.loc[chosen, ["held_out_low", "held_out_high"]] = _interval(met, at_level, blocks, inflation)
        priority[chosen] = 1 / np.arange(1, len(chosen) + 1)
        remainder[chosen] = ratio(confidence - month_rate, confidence - base_rate)

    table["adjusted_p_value"] = holm(table["p_value"].to_numpy(), priority)
    confirmed = table["adjusted_p_value"].to_numpy() <= error_rate
    within = np.zeros(len(rules), dtype=bool)
    within[confirmed] = (
        holm(table["within_month_p_value"].to_numpy()[confirmed], priority[confirmed]) <= error_rate
    )
    verdict = np.select(
        [~confirmed, within & (remainder > TRIVIAL_REMAINDER), remainder < SMALL_REMAINDER],
        ["", WITHIN_SEASONS, ONLY_SEASON],
        UNDECIDED,
    )
    return table.assign(confirmed=confirmed, season=verdict)


def station_months(samples: Samples) -> np.ndarray:
    """A number for each sample's station and calendar month."""
    return 12 * samples.station.codes.astype(np.int64) + pd.DatetimeIndex(samples.middle).month.to_numpy() - 1


def beyond_stratum(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Each value less the mean of its stratum."""
    return values - (np.bincount(strata, values) / np.maximum(np.bincount(strata), 1))[strata]


def wilson(share: np.ndarray, count: np.ndarray, score: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a share of `count` trials, `score` standard errors wide on each side."""
    prior = ratio(score**2 * np.ones_like(share), count)
    centre = (share + prior / 2) / (1 + prior)
    half = np.sqrt(prior * share * (1 - share) + prior**2 / 4) / (1 + prior)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def _test(
    met: np.ndarray, decidable: np.ndarray, at_level: np.ndarray, strata: np.ndarray, calendar: Calendar
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each rule's one-sided p-value, the confidence expected of it, and the inflation of its variance.

    The statistic is Cochran, Mantel and Haenszel's. Its tail is the binomial one, for as many independent
    samples as would give the same variance; the normal tail would flatter rare rules and rare levels.
    """
    count = int(strata.max()) + 1
    contrasts = np.zeros(met.shape, dtype=np.float32)
    expected, variance = np.zeros((2, len(met)))
    for rule, rows in enumerate(map(np.flatnonzero, decidable)):
        stratum, matched = strata[rows], met[rule, rows]
        size = np.bincount(stratum, minlength=count)
        coverage, rate = (
            np.bincount(stratum, part, count) / np.maximum(size, 1) for part in (matched, at_level[rows])
        )
        contrasts[rule, rows] = matched - coverage[stratum]
        expected[rule] = np.sum(size * coverage * rate)
        variance[rule] = np.sum(
            size**2 / np.maximum(size - 1, 1) * coverage * (1 - coverage) * rate * (1 - rate)
        )
    # How the level persists is a property of the target alone, so the whole record may estimate it.
    inflation = variance_inflation(calendar, beyond_stratum(at_level, strata), contrasts)

    matches = met.sum(axis=1)
    confidence, rate = ratio((met & at_level).sum(axis=1), matches), ratio(expected, matches)
    trials = ratio(rate * (1 - rate) * matches**2, variance * inflation)
    tail = special.betainc(trials * confidence, trials * (1 - confidence) + 1, rate)
    return np.where((confidence > rate) & (trials > 0), tail, 1.0), rate, inflation


def _interval(met: np.ndarray, at_level: np.ndarray, blocks: np.ndarray, inflation: np.ndarray) -> np.ndarray:
    """[rule, (low, high)]: Wilson's 95% interval for the samples' worth in independent ones."""
    matches, hits = (
        np.array([np.bincount(blocks[rows], minlength=blocks.max() + 1) for rows in masks])
        for masks in (met, met & at_level)
    )
    total = matches.sum(axis=1)
    confidence = ratio(hits.sum(axis=1), total)
    spread = ((hits - confidence[:, None] * matches) ** 2).sum(axis=1)
    freedom = np.maximum(np.count_nonzero(matches, axis=1) - 1, 1)
    between_blocks = ratio(spread * (freedom + 1) / freedom, total * confidence * (1 - confidence))
    worth = total / np.fmax(between_blocks, inflation)
    return np.column_stack(wilson(confidence, worth, special.stdtrit(freedom, 0.975)))
