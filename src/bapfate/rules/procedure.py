"""The rules step from samples to findings."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bapfate.data.names import counted, find_name, shortlist
from bapfate.data.samples import Samples
from bapfate.data.seasons import is_cold_season
from bapfate.errors import require
from bapfate.rules.components import Components, principal_components
from bapfate.rules.confirmation import confirm, station_months
from bapfate.rules.counting import Rules
from bapfate.rules.discovery import CodedSamples, Discovery, discover
from bapfate.rules.factors import compare_factors
from bapfate.rules.findings import RuleFindings
from bapfate.rules.held_out import discovery_split, periods_table
from bapfate.rules.levels import ELBOW_VALUES, elbow_table, levels_table
from bapfate.rules.settings import RuleSettings
from bapfate.rules.shortlist import leading, most_promising
from bapfate.stats.splits import Fold

log = logging.getLogger(__name__)

COMMONEST_PER_GROUP = 8
FIRST_COLUMNS = ["antecedent", "consequent", "matches", "hits", "support", "confidence", "lift", "confirmed"]


def find_rules(
    samples: Samples,
    settings: RuleSettings | None = None,
    *,
    seed: int = 0,
    cold_months: Sequence[int] | None = None,
    cuts: Mapping[str, Sequence[float]] | None = None,
) -> RuleFindings:
    """Find under which conditions the target is low or high, and test that on periods kept apart.

    `cuts` are the model's, for settings.cuts="shap". For the test to be fair, they must come from the
    samples `discovery_split(samples).train` alone.
    """
    settings = settings or RuleSettings()
    require(samples.predictors, f"{samples.name}: rules need a predictor besides {samples.target!r}.")
    given = _given_cuts(samples, settings, cuts)
    is_cold = is_cold_season(samples, cold_months)
    split = discovery_split(samples)
    log.info("Finding rules on %d samples and testing them on %d others", len(split.train), len(split.test))

    listed = trial = discover(samples, split.train, settings, given)
    candidates, tested = put_to_test(trial, split, settings, is_cold)
    leaders = leading(candidates, tested["confirmed"].to_numpy(), trial.coded.index)
    tested["leading"] = tested.index.isin(leaders)
    worded = tested.assign(conditions=trial.coded.conditions(candidates))
    commonest = worded.head(0)
    if settings.find_on == "all":
        listed = discover(samples, np.arange(len(samples)), settings, given)
        held_out = _held_out_table(trial, trial.rules, split)
        rules = listed.rules.take(np.lexsort((-listed.rules.hits, listed.rules.size, listed.rules.level)))
        table = _paper_table(listed.coded, rules, held_out, tested, is_cold)
        commonest = table.groupby(["level", "size"], sort=False).head(COMMONEST_PER_GROUP)
        commonest = commonest.assign(
            conditions=listed.coded.conditions(rules.take(commonest.index.to_numpy()))
        )
    else:
        rules = trial.coded.index.score(candidates.items, candidates.level)
        held_out, table = tested, _best_first(tested)

    within = principal_components(samples, station_months(samples))
    components = principal_components(samples) if settings.keeps_seasons else within
    coded = listed.coded
    return RuleFindings(
        settings=settings,
        target_levels=coded.target.names,
        rules=table,
        tested=_best_first(worded),
        commonest=commonest,
        leading=worded.iloc[leaders].reset_index(drop=True),
        by_size=_by_size(table, held_out, coded.target.names),
        survivors=listed.survivors,
        levels=levels_table((coded.target, *coded.predictors), samples),
        periods=periods_table(samples, split),
        elbow=elbow_table(samples),
        factors=_factors(listed, rules, components, within, settings, seed),
        max_length=listed.max_length,
        components=components,
        why_none=None if len(leaders) else _why_none(trial, len(tested), split, settings),
        notes=(*_notes(listed, rules, settings), *components.notes),
    )


def put_to_test(
    trial: Discovery, split: Fold, settings: RuleSettings, is_cold: np.ndarray
) -> tuple[Rules, pd.DataFrame]:
    """The most promising of the discovered rules, and their table."""
    coded = trial.coded
    rules = trial.rules.take(most_promising(trial.rules, trial.index, settings.max_tested))
    verdicts = confirm(rules, coded.index, coded.outcome, coded.samples, split.test, settings.error_rate)
    table = pd.concat(
        [_held_out_table(trial, rules, split), verdicts, coded.measures(rules, is_cold)], axis=1
    )
    return rules, table[[*FIRST_COLUMNS, *table.columns.drop(FIRST_COLUMNS)]]


def _given_cuts(
    samples: Samples, settings: RuleSettings, from_model: Mapping[str, Sequence[float]] | None
) -> dict[str, tuple[str, Sequence[float]]]:
    require(
        settings.cuts != "shap" or from_model is not None,
        "rules.cuts=shap takes its cuts from the model: pass cuts=bapfate.explain.shap_cuts(samples).",
    )
    given: dict[str, tuple[str, Sequence[float]]] = {
        column: ("shap", sorted(set(cuts))) for column, cuts in (from_model or {}).items() if len(cuts)
    }
    return given | {column: ("fixed", cuts) for column, cuts in fixed_cuts(samples, settings).items()}


def fixed_cuts(samples: Samples, settings: RuleSettings) -> dict[str, Sequence[float]]:
    """The user's own cuts, under the columns' exact names."""
    given = {}
    for wanted, cuts in (settings.fixed_cuts or {}).items():
        column = find_name(
            "rules.fixed_cuts", str(wanted), [samples.target, *samples.predictors], samples.name
        )
        require(
            not samples.columns[column].is_direction or len({cut % 360 for cut in cuts}) > 1,
            f"rules.fixed_cuts: {column!r} is a direction, so give at least two bearings.",
        )
        given[column] = cuts
    return given


def _held_out_table(trial: Discovery, rules: Rules, split: Fold) -> pd.DataFrame:
    index = trial.coded.index_of(split.test)
    again = index.score(rules.items, rules.level)
    return trial.coded.words(rules).assign(
        discovery_confidence=rules.confidence,
        held_out_matches=again.matches,
        held_out_hits=again.hits,
        held_out_confidence=again.confidence,
        held_out_base_rate=index.base(rules).confidence,
    )


def _paper_table(
    coded: CodedSamples, rules: Rules, held_out: pd.DataFrame, tested: pd.DataFrame, is_cold: np.ndarray
) -> pd.DataFrame:
    """Rules found on all samples, with held-out figures for those that the discovery periods give too."""
    key = ["items", "level"]
    table = pd.concat([coded.words(rules), coded.measures(rules, is_cold)], axis=1)
    for source in (held_out, tested):
        new = source[[*key, *source.columns.difference(table.columns)]].drop_duplicates(key)
        table = table.merge(new, how="left", on=key)
    table = table.fillna({"confirmed": False, "leading": False, "season": ""})
    types = {"confirmed": bool, "leading": bool, "held_out_matches": "Int64", "held_out_hits": "Int64"}
    return table.astype(types)[tested.columns]


def _best_first(table: pd.DataFrame) -> pd.DataFrame:
    order = ["leading", "confirmed", "confidence"]
    return table.sort_values(order, ascending=False, kind="stable", ignore_index=True)


def _by_size(listed: pd.DataFrame, held_out: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The paper's Tables 3 to 5 in brief, beside what the rules of the discovery periods did afterwards."""
    key = ["level", "size"]
    found = listed.groupby(key).agg(
        rules=("hits", "size"), median_hits=("hits", "median"), confidence=("confidence", "mean")
    )
    again = held_out[held_out["held_out_matches"] > 0].groupby(key)
    means = again[["discovery_confidence", "held_out_confidence", "held_out_base_rate"]].mean()
    table = pd.concat([found, again.size().rename("rules_met_again"), means], axis=1).reset_index()
    table[["rules", "rules_met_again"]] = table[["rules", "rules_met_again"]].fillna(0).astype(int)
    place = table["level"].map({name: number for number, name in enumerate(names)})
    return table.iloc[np.lexsort((table["size"], place))].reset_index(drop=True)


def _factors(
    listed: Discovery,
    rules: Rules,
    components: Components,
    within: Components,
    settings: RuleSettings,
    seed: int,
) -> pd.DataFrame:
    samples = listed.coded.samples
    ranked = np.array([samples.columns[name].kind == "weather" for name in samples.predictors])
    if settings.rank == "all" or ranked.sum() < 2:
        ranked[:] = True
    paired = rules if settings.keeps_seasons else None
    table = compare_factors(listed.coded, paired, ranked, settings.error_rate, seed)
    table = table.join(components.with_target(samples.target), on="predictor")
    if settings.keeps_seasons:
        table = table.join(within.with_target(samples.target).add_prefix("within_month_"), on="predictor")
        table["pca_agrees"] = _same_sign(table["change"], table["pca_association"])
        table["listed_pca_agrees"] = _same_sign(table["listed_change"], table["pca_association"])
    else:
        # Over the whole year, wind goes with more of the target only because winters are windy.
        table["direction"] = table["within_month_direction"]
        table["pca_agrees"] = _same_sign(table["within_month_change"], table["pca_association"])
    return table


def _same_sign(one: pd.Series, other: pd.Series) -> pd.Series:
    product = (one * other).replace(0, np.nan)
    return (product > 0).astype("boolean").mask(product.isna())


def _emptied_by(survivors: Mapping[str, int], settings: RuleSettings) -> str | None:
    key = next((key for key, count in survivors.items() if not count), None)
    return key and f"rules.{key}={getattr(settings, key)}"


def _why_none(trial: Discovery, tested: int, split: Fold, settings: RuleSettings) -> str:
    if not len(split.test) or not len(split.train):
        return "The record has too few dates to find rules on some and test them on others."
    if len(np.unique(trial.coded.outcome[split.train])) < 2:
        if trial.coded.target.method == "fixed":
            return "Under rules.fixed_cuts, the target stays at one level in the discovery periods."
        return (
            f"The discovery periods hold {counted(len(split.train), 'sample')}: too few, or too alike in "
            "the target, for two levels."
        )
    if all(len(levels) < 2 for levels in trial.coded.predictors):
        return "No predictor has enough different values in the discovery periods for two levels."
    if setting := _emptied_by(trial.survivors, settings):
        return f"No rule of the discovery periods passed {setting}."
    return (
        f"Of {counted(tested, 'rule')} tested on {len(split.test):,} held-out samples, none beat its level's "
        "base rate by more than chance allows."
    )


def _notes(listed: Discovery, rules: Rules, settings: RuleSettings) -> list[str]:
    coded = listed.coded
    notes = []
    found = [
        levels for levels in (coded.target, *coded.predictors) if levels.method in ("quantiles", "kmeans")
    ]
    for count in range(settings.levels - 1, 0, -1):
        if names := [levels.column for levels in found if len(levels) == count]:
            outcome = f"only {count} levels" if count > 1 else "a single level, and so no rules,"
            notes.append(f"Ties or too few values leave {outcome} for {shortlist(names)}.")
    if settings.find_on == "all" and (setting := _emptied_by(listed.survivors, settings)):
        notes.append(f"No rule passed {setting}.")
    shares = np.bincount(coded.outcome, minlength=len(coded.target)) / len(coded.outcome)
    if common := [
        name for name, share in zip(coded.target.names, shares, strict=True) if share * settings.min_lift > 1
    ]:
        notes.append(
            f"Rules for {shortlist(common)} {coded.target.column} need only a lift above 1: so common a "
            f"level cannot reach rules.min_lift={settings.min_lift:g}."
        )
    at_cap = int(np.count_nonzero(rules.size == settings.max_length))
    if listed.max_length != settings.max_length:
        notes.append(
            f"With {len(coded.predictors)} predictors, rules stop at "
            f"{counted(listed.max_length or 0, 'condition')}: longer ones are too many to search."
        )
    elif at_cap and sum(len(levels) > 1 for levels in coded.predictors) > (settings.max_length or 0):
        notes.append(
            f"Rules stop at the length cap, rules.max_length={settings.max_length}, which {at_cap:,} of them "
            "reach; longer ones were not searched."
        )
    if len(coded.samples) > ELBOW_VALUES:
        notes.append(f"The elbow plot rests on {ELBOW_VALUES:,} evenly spaced quantiles of each variable.")
    return notes
