import math
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from bapfate.errors import InputError
from bapfate.search import ALGORITHMS, SearchSettings, minimise, optimise
from bapfate.search.box import Box
from bapfate.search.run import Run

SEARCHING = [name for name in ALGORITHMS if name != "untuned"]
MIXED = {
    "rate": FloatDistribution(1e-4, 0.3, log=True),
    "share": FloatDistribution(0.1, 0.9),
    "grid": FloatDistribution(-1, 1, step=0.1),
    "depth": IntDistribution(3, 9, step=2),
    "trees": IntDistribution(1, 500, log=True),
    "kind": CategoricalDistribution(["a", None, 3]),
    "fixed": IntDistribution(7, 7),
}
CUBE = {name: FloatDistribution(-5, 5) for name in "xyz"}


def bowl(batch):
    return [sum((value - 1.5) ** 2 for value in params.values()) for params in batch]


def by_share(batch):
    return [abs(params["share"] - 0.4) for params in batch]


@cache
def typical_best(name, budget):
    """Over five seeds, without a study's bookkeeping of these many trials."""
    sampler, bests = SearchSettings(name, 12, budget).sampler(0), []
    for seed in range(5):
        run, scores = Run(sampler.evolve, Box(CUBE), sampler.members, budget, seed), []
        while len(scores) < budget:
            for row in run.waiting()[: budget - len(scores)]:
                scores += bowl([run.propose(row)])
                run.score(row, scores[-1])
            run.advance()
        bests.append(min(scores))
    return np.median(bests)


def assert_legal(params):
    assert list(params) == list(MIXED)
    for name, distribution in MIXED.items():
        assert distribution._contains(distribution.to_internal_repr(params[name]))
    assert [type(params[name]) for name in ("rate", "grid", "depth", "trees")] == [float, float, int, int]


@pytest.mark.parametrize("name", SEARCHING)
@pytest.mark.parametrize(("population", "budget"), [(2, 1), (2, 9), (5, 3), (5, 5), (5, 6), (6, 31)])
def test_budget_is_exact_and_population_was_evaluated(name, population, budget):
    seen = []
    settings = SearchSettings(name, population, budget)
    result = minimise(lambda batch: seen.extend(batch) or by_share(batch), MIXED, settings, seed=1)
    assert [candidate.params for candidate in result.candidates] == seen
    assert len(seen) == budget
    for params in seen:
        assert_legal(params)
    assert len(set(result.population)) == min(budget, settings.sampler(0).members)
    assert set(result.population) <= set(range(budget))


@pytest.mark.parametrize("name", ["hsa_sca", "sca", "ga", "pso", "fa", "woa", "choa", "random"])
def test_the_papers_protocol_is_twenty_generations_of_forty(name):
    result = minimise(bowl, CUBE, SearchSettings(name, 40, 840), seed=0)
    assert [candidate.generation for candidate in result.candidates] == np.repeat(range(21), 40).tolist()


@pytest.mark.parametrize("name", ["hsa_sca", "sca", "ga", "fa_pairwise", "hsa_sca_pairwise"])
@pytest.mark.parametrize("budget", [37, 40])
def test_elitist_algorithms_end_with_their_best(name, budget):
    result = minimise(bowl, CUBE, SearchSettings(name, 8, budget), seed=2)
    assert result.best in [result.candidates[place] for place in result.population]


@pytest.mark.parametrize("name", SEARCHING)
def test_a_seed_fixes_the_run_and_gives_every_algorithm_the_same_start(name):
    settings = SearchSettings(name, 8, 20)
    result = minimise(bowl, CUBE, settings, seed=3)
    assert result == minimise(bowl, CUBE, settings, seed=3) != minimise(bowl, CUBE, settings, seed=4)
    start = minimise(bowl, CUBE, SearchSettings("random", 8, 8), seed=3).candidates
    size = settings.sampler(0).members
    assert result.candidates[:size] == start[:size]


@pytest.mark.parametrize("name", [name for name in SEARCHING if name not in ("random", "tpe")])
def test_beats_random_search_on_a_shifted_bowl(name):
    budget = 300 if name == "cmaes" else 1200
    assert typical_best(name, budget) < typical_best("random", budget) / 2


def test_tpe_learns_from_its_trials():
    scores = [each.score for each in minimise(bowl, CUBE, SearchSettings("tpe", 20, 80), seed=0).candidates]
    assert np.median(scores[-20:]) < np.median(scores[:20]) / 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SEARCHING)
@pytest.mark.parametrize("score", [1.0, math.nan, -math.inf])
def test_a_flat_or_failing_objective_still_spends_the_budget(name, score):
    result = minimise(lambda batch: [score] * len(batch), CUBE, SearchSettings(name, 4, 40), seed=0)
    assert [each.score for each in result.candidates] == [math.inf if math.isnan(score) else score] * 40
    assert np.isfinite([list(each.params.values()) for each in result.candidates]).all()


@pytest.mark.parametrize("name", SEARCHING)
def test_starting_points_come_first_exactly_as_given(name):
    first = [{"rate": 0.1, "share": 0.4, "kind": None}, {"depth": 5}, {"trees": 100}]
    result = minimise(by_share, MIXED, SearchSettings(name, 4, 8), seed=0, first=first)
    for given_params, candidate in zip(first, result.candidates, strict=False):
        assert given_params.items() <= candidate.params.items()


def test_the_study_holds_pruned_failed_and_completed_trials_asked_for_in_batches():
    sizes = []

    def evaluate(batch):
        sizes.append(len(batch))
        return [(None, math.nan, trial.params["x"])[trial.number % 3] for trial in batch]

    study = optimise(evaluate, CUBE, SearchSettings("sca", 4, 9), seed=0)
    assert sizes == [4, 4, 1]
    assert [trial.state.name for trial in study.trials] == ["PRUNED", "FAIL", "COMPLETE"] * 3
    assert study.best_value == min(trial.params["x"] for trial in study.trials[2::3])


def test_the_search_moves_on_from_a_starting_point():
    optimum = dict.fromkeys(CUBE, 1.5)
    result = minimise(bowl, CUBE, SearchSettings("fa", 4, 8), seed=0, first=[optimum])
    assert result.candidates[4].params == optimum


@given(st.lists(st.floats(-1e3, 1e3), min_size=6, max_size=6))
def test_any_position_gives_legal_values_that_lead_back_to_it(coordinates):
    box = Box(MIXED)
    position = box.clip(np.array(coordinates))
    params = box.params(position)
    assert_legal(params)
    assert box.moved_to(position, params).tolist() == position.tolist()
    assert box.params(box.moved_to(box.lower, params)) == pytest.approx(params)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "hsa-sca"}, "Did you mean 'hsa_sca'"),
        ({"population": 1}, "search.population"),
        ({"budget": 2.5}, "search.budget"),
        ({"options": {"pairwse": True}}, "Did you mean 'pairwise'"),
        ({"options": {"pairwise": "no"}}, "algo.options.pairwise"),
        ({"algorithm": "ga", "options": {"pairwise": True}}, "ga has no options"),
        ({"algorithm": "tpe", "options": {"batch": 0}}, "batch"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        SearchSettings(**settings)


def test_each_algorithm_has_a_config_that_lists_its_options():
    folder = Path(__file__).parents[2] / "conf" / "algo"
    configs = {path.stem: yaml.safe_load(path.read_text("utf-8")) for path in folder.glob("*.yaml")}
    assert configs == {name: {"name": name, "options": each.defaults()} for name, each in ALGORITHMS.items()}
