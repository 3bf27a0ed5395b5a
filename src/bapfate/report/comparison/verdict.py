"""What a comparison says in words."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import pandas as pd

from bapfate.data.names import counted
from bapfate.report.comparison.measures import in_sentence, measure_name, stages_of
from bapfate.report.wording import listing, number, p_value
from bapfate.stats.comparison import ALPHA, LEAST_RUNS, Ranking, contest
from bapfate.stats.comparison_runs import RunGroup

ONE_SPLIT = (
    "A test over seeds speaks for that split of that data set only: seeds repeat the search, not the "
    "measurements. Failing to tell two algorithms apart does not show that they are equal."
)
ANSWERS = {
    "won": "Yes: it beats every rival by more than chance.",
    "lost": "No: another algorithm beats it by more than chance.",
    "undecided": "No: it is not clearly better than all its rivals.",
    "untested": "Too few seeds to tell.",
}
RELATIONS = {"better": "better than", "worse": "worse than", "unclear": "not told apart from"}


def plain_answer(group: RunGroup) -> str | None:
    """Whether the first algorithm won on unseen samples, and on how many seeds."""
    scores, reference = group.scores("held_out"), group.algorithms[0]
    if reference not in scores or scores.shape[1] < 2:
        return None
    found = contest(scores, reference)
    return (
        f"{ANSWERS[found.outcome]} On unseen samples {reference} had the lowest error on {found.seeds_won} "
        f"of {counted(found.seeds, 'seed')}, and takes place {found.place} of {scores.shape[1]} by the mean."
    )


def verdict(group: RunGroup, tests: Mapping[str, pd.DataFrame]) -> str:
    sentences = []
    for stage in stages_of(group):
        measure, means = in_sentence(measure_name(group, stage)), group.scores(stage).mean()
        if len(means) == 1:
            sentences.append(f"{means.index[0]} has a mean {measure} of {number(means.iloc[0])}.")
            continue
        sentences.append(
            f"Mean {measure} runs from {number(means.min())} ({means.idxmin()}) "
            f"to {number(means.max())} ({means.idxmax()})."
        )
        if stage in tests and (clauses := _relations(tests[stage]["outcome"])):
            sentences.append(f"On it {group.algorithms[0]} is {'; '.join(clauses)}.")
    if len(group.algorithms) == 1:
        sentences.append("No other algorithm was run with these settings.")
    elif "held_out" in tests and len(untested := tests["held_out"].query("outcome == 'untested'")):
        rivals = listing(untested.index, 3)
        sentences.append(f"A test against {rivals} needs at least {LEAST_RUNS} seeds in common.")
    return " ".join(sentences)


def ranking_verdict(ranking: Ranking, measure: str, data_sets: int) -> str:
    ranks = ranking.mean_ranks
    p = f"p {'' if ranking.p < 0.001 else '= '}{p_value(ranking.p)}"
    opening = f"On {in_sentence(measure)} over {counted(data_sets, 'data set')}"
    if ranking.p >= ALPHA:
        return f"{opening}, Friedman's test finds no difference ({p})."
    behind = ranks.index[ranks - ranks.iloc[0] >= ranking.critical_difference]
    clearly = (
        f"clearly ahead of {listing(behind)}" if len(behind) else "but is not clearly ahead of any one rival"
    )
    return f"{opening} the algorithms differ (Friedman {p}). {ranks.index[0]} ranks first, {clearly}."


def caveats(group: RunGroup) -> list[str]:
    notes = [f"{name} has no finished run for {_seeds(seeds)}." for name, seeds in group.missing.items()]
    notes += [
        f"{name} was run more than once with {_seeds(seeds)}; the latest run counts."
        for name, seeds in group.repeated.items()
    ]
    if (versions := len({run.code for run in group.runs})) > 1:
        notes.append(f"These runs come from {versions} versions of the code; runs.csv tells them apart.")
    return notes


def _relations(outcomes: pd.Series) -> list[str]:
    clauses = []
    for outcome, relation in RELATIONS.items():
        rivals = outcomes.index[outcomes == outcome]
        if len(rivals) == len(outcomes) > 2:
            clauses.append(
                f"{relation} {'any of the' if outcome == 'unclear' else 'all'} {len(rivals)} rivals"
            )
        elif len(rivals):
            clauses.append(f"{relation} {listing(rivals)}")
    return clauses


def _seeds(seeds: Sequence[int]) -> str:
    """seed 4; seeds 0 to 3, 7 and 8."""
    parts: list[object] = []
    for _, pairs in groupby(enumerate(sorted(seeds)), lambda pair: pair[1] - pair[0]):
        streak = [seed for _, seed in pairs]
        parts += [f"{streak[0]} to {streak[-1]}"] if len(streak) > 2 else streak
    return f"seed{'s' * (len(seeds) > 1)} {listing(parts)}"
