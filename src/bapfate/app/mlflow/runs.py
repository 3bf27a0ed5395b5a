"""What MLflow is told of a run. All of it is read from the run's folder, so it can be told later too."""

import json
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModelOutput, Metric, RunInfo

from bapfate.app.config import flatten
from bapfate.app.mlflow.store import FINGERPRINT, Store, open_store
from bapfate.app.provenance import Record
from bapfate.app.staging import own_files, writing
from bapfate.errors import InputError
from bapfate.stats.comparison_runs import best_so_far

# These tables are logged a second time, into this folder, in the form that the UI compares between runs.
COMPARED = ("importance", "weather_importance", "rules_leading")
FOR_UI = "mlflow_tables"
# The metrics' prefix, and the part of summary.json that they come from.
SCORES = {"": "metrics", "selection_": "selection", "ablation_": "ablation", "seconds_": "seconds"}


def log_run(folder: Path, experiment: str | None = None, *, once: bool) -> bool:
    """With `once`, a run that MLflow already has is not added again. Returns whether it was added."""
    record = Record.load(folder)
    experiment = experiment or record.experiment
    with open_store() as store:
        store.close_abandoned(record.fingerprint)
        if once and any(store.studies(experiment, record.fingerprint)):
            return False
        summary = _read_summary(folder)
        params = {**record.params, **flatten({"best": summary.get("hyperparameters", {})})}
        with store.new_run(experiment, record.name, params, _tags(record), record.started) as run:
            store.upload(run, folder)
            store.client.log_inputs(run.run_id, [_input(run, record, summary)])
            for stem in COMPARED:
                if (file := folder / f"{stem}.csv").is_file() and len(table := pd.read_csv(file)):
                    store.client.log_table(run.run_id, table, f"{FOR_UI}/{stem}.json")
            model = _log_model(store, run, record, folder) if (folder / "model/MLmodel").is_file() else None
            store.client.log_batch(run.run_id, [*_metrics(summary, record, model), *_convergence(folder)])
    return True


def log_failure(record: Record, traceback: str) -> None:
    tags = _tags(record) | {"error": traceback.strip().splitlines()[-1][:1000]}
    with (
        open_store() as store,
        store.new_run(record.experiment, record.name, record.params, tags, record.started, "FAILED") as run,
    ):
        store.client.log_text(run.run_id, traceback, "traceback.txt")


def restore(record: Record, folder: Path) -> bool:
    """Fill the folder from MLflow if the same job has finished before. Returns whether it had."""
    with open_store() as store:
        run = next(store.studies(record.experiment, record.fingerprint), None)
        if run is None or not (source := store.folder(run)).joinpath("summary.json").is_file():
            return False
        with writing(folder) as staging:
            shutil.copytree(source, staging, ignore=shutil.ignore_patterns(FOR_UI), dirs_exist_ok=True)
    return True


def _read_summary(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError) as error:
        raise InputError(f"{folder / 'summary.json'} is missing or damaged. Run the study again.") from error


def _input(run: RunInfo, record: Record, summary: Mapping[str, Any]) -> DatasetInput:
    """Its source is the run's own samples.csv, which outlasts the user's files and a move."""
    samples = Dataset(
        name=record.params["data"],
        digest=record.params["data.digest"],
        source_type="local",
        source=json.dumps({"uri": f"runs:/{run.run_id}/samples.csv"}),
        profile=json.dumps({"num_rows": summary["samples"]}),
    )
    return DatasetInput(samples, [InputTag("mlflow.data.context", "training")])


def _log_model(store: Store, run: RunInfo, record: Record, folder: Path) -> str:
    """An entry under Models, from which the UI registers it. Returns its id."""
    params = {key: record.params[key] for key in ("data", "data.target", "data.simulated", "algo", "seed")}
    model = store.client.create_logged_model(run.experiment_id, "model", run.run_id, params=params).model_id
    for path in own_files(folder):
        if path.parent == folder / "model":
            store.client.log_model_artifact(model, str(path))
    store.client.log_outputs(run.run_id, [LoggedModelOutput(model, 0)])
    store.client.finalize_logged_model(model, "READY")
    return model


def _metrics(summary: Mapping[str, Any], record: Record, model: str | None) -> list[Metric]:
    found = {"samples": summary["samples"], "evaluations": summary.get("evaluations")}
    for prefix, part in SCORES.items():
        found |= {prefix + name: value for name, value in (summary.get(part) or {}).items()}
    held_out = summary.get("metrics") or {}
    of_model = {
        "model_id": model,
        "dataset_name": record.params["data"],
        "dataset_digest": record.params["data.digest"],
    }
    return [
        Metric(name, float(value), _now(), 0, **(of_model if name in held_out else {}))
        for name, value in found.items()
        if isinstance(value, int | float)
    ]


def _convergence(folder: Path) -> list[Metric]:
    """The best score so far against evaluations, averaged over the tunings of the held-out folds."""
    if not (folder / "trials.csv").is_file():
        return []
    trials = pd.read_csv(folder / "trials.csv", dtype={"fold": str})
    curve = best_so_far(trials[trials["fold"] != "final"])
    # MLflow stores infinity as the largest float, beside which the rest of a curve lies flat.
    return [Metric("best_score", one, _now(), step) for step, one in curve[np.isfinite(curve)].items()]


def _tags(record: Record) -> dict[str, str]:
    tags = {f"version.{name}": version for name, version in record.versions.items()}
    return tags | {FINGERPRINT: record.fingerprint, "command": record.command}


def _now() -> int:
    return int(time.time() * 1000)
