"""One model's predictors by importance (the first paper's Table 7), and how far to trust their order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bapfate.display import Displayed
from bapfate.explain.attribution import Attribution
from bapfate.explain.decoys import Contest, contest
from bapfate.explain.departures import station_ranks
from bapfate.explain.groups import Group, by_familiarity, label_of, sum_by_group
from bapfate.explain.refits import Refit
from bapfate.stats.blocks import calendar_blocks, resampled_sums

DRAWS = 400
INTERVAL = (0.05, 0.95)
MONOTONE = 0.5
"""The rank correlation of value and effect from which an effect has a direction."""


@dataclass(frozen=True, eq=False)
class Drivers(Displayed):
    attribution: Attribution
    importance: pd.DataFrame
    """A row for each predictor and calendar term, most important first."""
    groups: pd.DataFrame
    """The same for groups, each with the `name` of its best-known member. One may be a group of one."""
    members: dict[str, Group]
    """By that name."""

    @property
    def leading(self) -> list[str]:
        """The groups of predictors that beat the decoys, the strongest first.

        So four temperatures count once, and at their joint strength.
        """
        winners = set(self.groups["name"][self.groups["beats_decoy"]])
        return [name for name in self.named if name in winners]

    @property
    def named(self) -> list[str]:
        """All groups of predictors, the strongest first."""
        return [name for name in self.groups["name"] if self.attribution.roles[name] == "predictor"]

    @property
    def beating(self) -> set[str]:
        """The predictors that beat the decoys, alone or as the name of a group."""
        return {*self.importance["predictor"][self.importance["beats_decoy"]], *self.leading}

    def group_of(self, predictor: str) -> str:
        return next(name for name, members in self.members.items() if predictor in members)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"importance": self.importance, "importance_groups": self.groups}


def rank_drivers(
    attribution: Attribution,
    refits: Sequence[Refit],
    groups: Sequence[Group],
    *,
    beats_season: bool,
    seed: int,
) -> Drivers:
    samples, names = attribution.samples, list(attribution.effects)
    calendar = [(name,) for name in names if attribution.roles[name] == "calendar"]
    parts = {label_of(group): group for group in [*groups, *calendar]}
    blocks = calendar_blocks(samples)
    single = _ranking(attribution, refits, [(name,) for name in names], blocks, seed)
    grouped = _ranking(attribution, refits, list(parts.values()), blocks, seed)

    def best_known(group: Group) -> Group:
        return tuple(by_familiarity([samples.columns[name] for name in single.index if name in group]))

    ordered = {label: best_known(parts[label]) for label in grouped.index if parts[label] not in calendar}
    shown = attribution.thinned()
    found = contest(shown, list(ordered.values()), beats_season=beats_season, seed=seed)
    alone = found.predictors.reindex(single.index, fill_value=False) & (single["mean_abs_shap"] > 0)
    won = {label: found.groups[label_of(group)] for label, group in ordered.items()}
    heads = {label: found.namesakes[label_of(group)] for label, group in ordered.items()}
    # The calendar is no finding, so it has no decoys: it counts if it matters more than the weakest driver.
    weakest = grouped["mean_abs_shap"][[label for label in won if won[label]]].min()
    for (name,) in calendar:
        heads[name] = name
        won[name] = alone[name] = grouped.at[name, "mean_abs_shap"] > weakest

    importance = single.assign(
        beats_decoy=alone,
        role=pd.Series(attribution.roles),
        direction=_directions(shown, found).where(alone).reindex(single.index).fillna("unclear"),
        measured_pct=100 * attribution.effects.notna().mean(),
    )
    grouped = grouped.assign(
        beats_decoy=pd.Series(won) & (grouped["mean_abs_shap"] > 0),
        size=pd.Series({label: len(group) for label, group in parts.items()}),
        name=pd.Series(heads),
    )
    return Drivers(
        attribution,
        importance.rename_axis("predictor").reset_index(),
        grouped.rename_axis("group").reset_index(),
        {heads[label]: parts[label] for label in grouped.index},
    )


def _ranking(
    attribution: Attribution, refits: Sequence[Refit], groups: Sequence[Group], blocks: np.ndarray, seed: int
) -> pd.DataFrame:
    """Each draw resamples the periods that are explained, and adds what one refit changed."""
    sizes = sum_by_group(attribution.effects, groups).abs()
    importance = sizes.mean().fillna(0.0)
    sums, counts = (
        resampled_sums(part, blocks, DRAWS, np.random.default_rng(seed)) for part in (sizes, sizes.notna())
    )
    changes = np.array([_change(one, groups) for one in refits]) * importance.sum()
    draws = sums / np.maximum(counts, 1) + np.resize(changes - changes.mean(axis=0), sums.shape)
    lower, upper = np.quantile(np.maximum(draws, 0), INTERVAL, axis=0)
    rank = importance.rank(ascending=False, method="first").astype(int)
    drawn_ranks = pd.DataFrame(draws).rank(axis=1, ascending=False, method="first").astype(int)
    best, worst = np.quantile(drawn_ranks, INTERVAL, axis=0, method="nearest")
    whole = sizes.sum(axis=1)
    # The mean of each sample's shares, as in the paper; not the share of the means.
    shares = sizes.fillna(0.0)[whole > 0].div(whole[whole > 0], axis=0).mean().fillna(0.0)
    table = pd.DataFrame(
        {
            "mean_abs_shap": importance,
            "relative_pct": 100 * shares,
            "lower": np.minimum(lower, importance),
            "upper": np.maximum(upper, importance),
            "rank": rank,
            "best_rank": np.minimum(best, rank),
            "worst_rank": np.maximum(worst, rank),
            "settled": (best == rank) & (worst == rank) & (importance > 0),
        }
    )
    return table.sort_values("rank")


def _change(refit: Refit, groups: Sequence[Group]) -> np.ndarray:
    """In each importance, as a share of all importance on those rows, since they may all be of one season."""
    before, after = (
        sum_by_group(part, groups).abs().mean().fillna(0.0) for part in (refit.before, refit.after)
    )
    return (after - before).to_numpy() / (before.sum() or np.inf)


def _directions(attribution: Attribution, found: Contest) -> pd.Series:
    """Whether higher values raise or lower the target, where model and measurements say the same."""
    names = list(found.signs.index[found.predictors])
    ranks = station_ranks(attribution.samples, names)
    effects = attribution.log_effects()[names].rank()
    varied = [name for name in names if ranks[name].std() > 0 and effects[name].std() > 0]
    signs = found.signs[varied]
    clear = ranks[varied].corrwith(effects[varied]) * signs >= MONOTONE
    return signs[clear].map({1: "raises", -1: "lowers"}).astype(object)
