"""The comparison of optimisers, on simulated runs with a planted order."""

import html
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bapfate.report.blocks import Table
from bapfate.report.comparison import figures, tables, write_comparison
from bapfate.report.comparison.measures import group_tests
from bapfate.report.comparison.verdict import caveats, plain_answer, ranking_verdict, verdict
from bapfate.report.latex import latex
from bapfate.stats.comparison import friedman
from bapfate.stats.comparison_runs import DataSet, OptimiserRun, best_so_far, group_runs

PROTOCOL = {
    "split": "paper",
    "split.seed": "0",
    "space": "paper",
    "search.budget": "12",
    "search.population": "4",
}
STATION = DataSet("0123abcd", "<b>50%_$x$</b>", "B[a]P", simulated=True, credit=("Made for a test.",))
LEVELS = {"HSA-SCA": 3.0, "SCA": 4.0, "PSO": 2.0, "Random search": 3.0}


def simulated_samples():
    observed = np.linspace(1, 9, 30)
    roles = np.repeat(["training", "selection", "held out"], 10)
    predicted = np.where(roles == "training", np.nan, observed + 1)
    start = pd.date_range("2020-01-01", periods=30)
    return pd.DataFrame({"start": start, "role": roles, "observed": observed, "predicted": predicted})


def simulated_run(algorithm, seed, **changes):
    """The algorithms differ on the selection score by their LEVELS, and not at all on the held-out one."""
    rng = np.random.default_rng([seed, *algorithm.encode()])
    selection, held_out = rng.normal([LEVELS[algorithm], 6], 0.1)
    trials = pd.DataFrame(
        {
            "fold": 1,
            "generation": np.arange(12) // 4,
            "max_depth": np.arange(12),
            "score": selection + np.abs(np.arange(12) - 9) / 10,
            "final_population": np.arange(12) >= 8,
        }
    )
    metrics = [{"mse": mse, "r2": 1 - mse / 20} for mse in (selection, held_out)]
    run = OptimiserRun(algorithm, seed, STATION, PROTOCOL, "code", 0, *metrics, trials, simulated_samples)
    return replace(run, **changes)


def sweep(seeds=8, algorithms=LEVELS, **changes):
    return [simulated_run(algorithm, seed, **changes) for algorithm in algorithms for seed in range(seeds)]


@pytest.fixture(scope="module")
def group():
    return group_runs(sweep())[0]


@pytest.mark.parametrize("key", PROTOCOL)
def test_runs_with_another_setting_are_never_pooled(key):
    groups = group_runs(sweep(2) + sweep(3, protocol=PROTOCOL | {key: "7"}))
    assert [len(group.runs) for group in groups] == [12, 8]


def test_data_is_told_apart_by_its_digest_and_not_its_name():
    assert len(group_runs(sweep(1) + sweep(1, data=replace(STATION, digest="other")))) == 2
    assert len(group_runs(sweep(1) + sweep(1, data=replace(STATION, name="a copy")))) == 1


def test_missing_and_repeated_seeds_are_named_and_the_latest_counts():
    runs = [run for run in sweep() if run.seed != 6 and not (run.algorithm == "SCA" and run.seed < 3)]
    again = simulated_run("PSO", 1, ended=5, code="newer", held_out={"mse": 99.0})
    (group,) = group_runs([again, *runs])
    assert group.scores("held_out").loc[1, "PSO"] == 99
    notes = caveats(group)
    assert "SCA has no finished run for seeds 0 to 2 and 6." in notes
    assert "PSO has no finished run for seed 6." in notes
    assert "PSO was run more than once with seed 1; the latest run counts." in notes
    assert "2 versions of the code" in notes[-1]


def test_seeds_far_apart_leave_no_holes():
    assert caveats(group_runs([simulated_run("SCA", seed) for seed in (1, 42, 2024)])[0]) == []


def test_the_verdict_finds_the_planted_order_and_no_other(group):
    text = verdict(group, group_tests(group))
    assert "HSA-SCA is better than SCA; worse than PSO; not told apart from Random search." in text
    assert text.endswith("HSA-SCA is not told apart from any of the 3 rivals.")


@pytest.mark.parametrize(
    ("seeds", "handicap", "words"),
    [
        (8, -1, ("Yes", "8 of 8 seeds", "place 1 of 4")),
        (8, 1, ("No: another", "0 of 8", "place 4")),
        (8, 0, ("No: it is not",)),
        (2, -1, ("Too few", "2 of 2")),
    ],
)
def test_the_page_says_plainly_whether_the_first_algorithm_won(seeds, handicap, words):
    runs = [
        replace(run, held_out={"mse": run.held_out["mse"] + handicap * (run.algorithm == "HSA-SCA")})
        for run in sweep(seeds)
    ]
    assert all(word in plain_answer(group_runs(runs)[0]) for word in words)


def test_the_swarms_best_member_is_the_runs_score_over_all_folds():
    run = simulated_run("SCA", 0)
    trials = pd.concat(
        [run.trials, run.trials.assign(fold=2, score=run.trials["score"] + 5)], ignore_index=True
    )
    (chart,) = figures.swarm_chart(group_runs([replace(run, trials=trials)])[0], "")
    assert chart.table.query("measure == 'Selection MSE'")["value"].min() == best_so_far(trials).iloc[-1]


def test_two_seeds_give_no_verdict():
    (group,) = group_runs(sweep(2))
    text = verdict(group, group_tests(group))
    assert "better" not in text
    assert "needs at least 3 seeds" in text


@pytest.mark.parametrize(
    ("sets", "words"), [(2, "finds no difference"), (12, "a ranks first, clearly ahead of c.")]
)
def test_the_verdict_across_data_sets(sets, words):
    scores = pd.DataFrame([[1, 2, 3], [2, 1, 3]] * (sets // 2), columns=list("abc"))
    assert words in ranking_verdict(friedman(scores), "Held-out MSE", sets)


def test_the_best_run_is_chosen_without_the_held_out_score(group):
    seed = group.scores("selection")["SCA"].idxmin()
    assert seed != group.scores("held_out")["SCA"].idxmin()
    row = tables.best_run_table(group, "").frame.set_index("Algorithm").loc["SCA"]
    assert (row["Seed"], row["Held-out MSE"]) == (seed, group.scores("held_out").loc[seed, "SCA"])
    assert tables.hyperparameter_table(group, "").frame["max_depth"].tolist() == [9] * 4


def test_the_best_r2_is_the_highest(group):
    summary = tables.summary_table(group, "selection", "r2", "").frame
    assert (summary["Best"] > summary["Worst"]).all()


def test_curves_end_at_the_median_scores(group):
    (chart,) = figures.convergence_chart(group, "")
    ends = chart.table.query("evaluations == 12").set_index(["measure", "algorithm"])["value"]
    for measure, metric in (("Selection MSE", "mse"), ("Selection R²", "r2")):
        assert ends[measure].to_dict() == pytest.approx(group.scores("selection", metric).median().to_dict())


def test_a_diverged_member_is_named_and_not_drawn():
    runs = sweep(1)
    runs[1].trials.loc[[10, 11], "score"] = 1e6, np.inf
    (chart,) = figures.swarm_chart(group_runs(runs)[0], "")
    assert chart.caption.endswith("are not drawn: 2 of SCA.")
    assert chart.table["value"].max() < 5


def test_a_run_without_a_search_is_drawn_only_on_held_out_rows():
    runs = [replace(run, trials=run.trials[:1]) if run.algorithm == "SCA" else run for run in sweep(3)]
    (group,) = group_runs(runs)
    (chart,) = figures.effect_chart(group, group_tests(group), "")
    assert chart.table.query("algorithm == 'SCA'")["measure"].tolist() == ["Held-out MSE"]
    assert "For SCA, without a search" in chart.caption


def test_the_curve_averages_the_folds():
    trials = pd.DataFrame({"fold": [1, 1, 1, 2, 2, 2], "score": [4, 6, 2, 8, np.inf, 6]})
    assert best_so_far(trials).to_dict() == {1: 6, 2: 6, 3: 4}


def test_latex_keeps_text_as_text():
    frame = pd.DataFrame({"R²": ["[a]_&\\input{x}", None], "n": [1.5, -2]})
    lines = latex(Table(frame, "50% #1", {"n": "{:.2f}".format})).splitlines()
    assert r"\caption{50\% \#1}" in lines
    assert r"R\textsuperscript{2} & n \\" in lines
    assert r"{[}a]\_\&\textbackslash{}input\{x\} & 1.50 \\" in lines
    assert r"-- & -2.00 \\" in lines


@pytest.mark.filterwarnings("error")
def test_the_page_has_every_table_and_figure(tmp_path, group):
    elsewhere = sweep(1, data=DataSet("4567", "another", "bap"))[:3]
    longer = sweep(1, ["PSO"], protocol=PROTOCOL | {"search.budget": "99"})
    findings = write_comparison([group, *group_runs(elsewhere + longer)], tmp_path, workers=1)
    page = (tmp_path / "comparison.html").read_text(encoding="utf-8")
    assert "<b>50%" not in page
    text = html.unescape(page)
    for words in [
        STATION.name,
        *STATION.credit,
        "Simulated data",
        "speaks for that split",
        "Figures 2 and 3",
    ]:
        assert words in text
    assert all(f"paper's Table {number})" in text for number in range(1, 6))
    assert all(f"paper's Figure {number})" in text for number in (1, 4, 5, 6))
    assert [finding.question for finding in findings][2:] == [
        "Did HSA-SCA win on another?",
        "another",
        "Across data sets",
        "Not compared",
    ]
    assert "35 runs of 4 algorithms" in text  # the lone run is not among them
    assert 'href="tables/group1_table5_held_out.tex"' in page
    stems = {suffix: {path.stem for path in tmp_path.glob(f"tables/*.{suffix}")} for suffix in ("csv", "tex")}
    assert stems["csv"] == stems["tex"] >= {"group1_table5_held_out", "ranks1_held_out", "budgets1"}
    assert "simulated" in (tmp_path / "tables" / "groups.tex").read_text(encoding="utf-8")
    summary = pd.read_csv(tmp_path / "tables" / "group1_table1_selection_mse.csv", index_col=0)
    assert summary["Mean"].to_dict() == pytest.approx(LEVELS, abs=0.15)
    assert len(pd.read_csv(tmp_path / "runs.csv")) == 36
    if shutil.which("pdflatex"):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "tables.tex"]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
        assert "Overfull" not in log
