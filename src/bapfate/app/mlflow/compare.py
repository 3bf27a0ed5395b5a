"""`bapfate compare`: the finished runs in MLflow, as a page that compares their optimisers."""

import json
import logging
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from mlflow.entities import Run
from tqdm import tqdm

from bapfate.app import provenance
from bapfate.app.mlflow.store import open_store
from bapfate.app.staging import claimed, require_replaceable, writing
from bapfate.data.names import counted
from bapfate.data.samples import KEYS
from bapfate.errors import require
from bapfate.report.comparison import FILE, ONE_SPLIT, write_comparison
from bapfate.search import ALGORITHMS
from bapfate.stats.comparison_runs import DataSet, OptimiserRun, best_so_far, group_runs
from bapfate.stats.metrics import LABELS

log = logging.getLogger(__name__)

PROTOCOL = ("split", "space", "search")
"""Runs are pooled only if they agree in these settings and in all beneath them."""
NEEDED = ("samples.csv", "trials.csv", "predictions.csv")


def compare(experiment: str | None, to: Path) -> str:
    """Write the comparison into `to`, log it to MLflow, and return its verdicts as closing lines."""
    require_replaceable(to)
    require(
        not (to / provenance.FILE).exists(),
        f"--to {to} holds a run, which the comparison would replace. Name another, such as comparison.",
    )
    with claimed(to), open_store() as store:
        if experiment is not None:
            store.require_experiment(experiment)
        modelled = sorted((run for run in store.studies(experiment) if "mse" in run.data.metrics), key=_place)
        folders = [store.folder(run) for run in tqdm(modelled, "Reading runs", disable=None, leave=False)]
        runs = [
            _read_run(run, folder)
            for run, folder in zip(modelled, folders, strict=True)
            if all((folder / name).is_file() for name in NEEDED)
        ]
        if lost := len(modelled) - len(runs):
            log.warning("Left out %s whose files are no longer in MLflow.", counted(lost, "run"))
        require(
            runs,
            f"MLflow has no finished run with a model{f' in {experiment!r}' if experiment else ''}. Run a "
            'sweep here first, such as: bapfate "steps=[model]" algo=hsa_sca,random -m "seed=range(5)"',
        )
        with writing(to) as staging:
            findings = write_comparison(group_runs(runs), staging)
        with store.new_run(experiment or "comparisons", "comparison", {"runs": len(runs)}) as logged:
            store.upload(logged, to)
    verdicts = [f"{finding.question}: {finding.answer}" for finding in findings]
    return "\n".join([*verdicts, ONE_SPLIT, f"Results: {to / FILE}"])


def _place(run: Run) -> tuple[int, int, str, int]:
    """The order of the paper's tables, each algorithm before its variants."""
    names, label = [*ALGORITHMS, run.data.params["algo.name"]], _label(run.data.params)
    return names.index(run.data.params["algo.name"]), len(label), label, int(run.data.params["seed"])


def _label(params: Mapping[str, str]) -> str:
    """An algorithm with options of its own is another algorithm."""
    known = ALGORITHMS.get(params["algo.name"])
    label, defaults = (known.label, known.defaults()) if known else (params["algo.name"], {})
    options = sorted(json.loads(params["algo.options"]).items())
    changed = [f"{name}={json.dumps(value)}" for name, value in options if value != defaults.get(name)]
    return f"{label} ({', '.join(changed)})" if changed else label


def _read_run(run: Run, folder: Path) -> OptimiserRun:
    params = run.data.params
    data = DataSet(
        params["data.digest"],
        params["data"],
        params["data.target"],
        params["data.simulated"] == "True",
        tuple(json.loads(params["data.credit"])),
    )
    trials = pd.read_csv(folder / "trials.csv", dtype={"fold": str})
    trials = trials[trials["fold"] != "final"].astype({"fold": int})
    return OptimiserRun(
        algorithm=_label(params),
        seed=int(params["seed"]),
        data=data,
        protocol={key: params[key] for key in sorted(params) if key.partition(".")[0] in PROTOCOL},
        code=params["code"],
        ended=run.info.end_time,
        selection=_metrics(run, "selection_") or {"mse": float(best_so_far(trials).iloc[-1])},
        held_out=_metrics(run, ""),
        trials=trials,
        read_samples=partial(_read_samples, folder, data.target),
    )


def _metrics(run: Run, prefix: str) -> dict[str, float]:
    return {name: run.data.metrics[prefix + name] for name in LABELS if prefix + name in run.data.metrics}


def _read_samples(folder: Path, target: str) -> pd.DataFrame:
    """Every sample, with what it was used for and, unless that was training, its prediction."""
    scored = pd.concat(
        _read(folder / name, "predicted").assign(role=role)
        for name, role in (("selection.csv", "selection"), ("predictions.csv", "held out"))
        if (folder / name).is_file()
    )
    samples = _read(folder / "samples.csv", target).set_axis([*KEYS, "observed"], axis=1)
    table = samples.merge(scored, how="left", on=KEYS).fillna({"role": "training"})
    return table.assign(start=pd.to_datetime(table["start"]))[["start", "role", "observed", "predicted"]]


def _read(path: Path, column: str) -> pd.DataFrame:
    # A name that a spreadsheet would run was written with an apostrophe before it.
    wanted = {*KEYS, column, f"'{column}"}
    return pd.read_csv(path, usecols=wanted.__contains__, dtype=dict.fromkeys(KEYS, str), na_filter=False)
