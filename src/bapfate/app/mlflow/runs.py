"""What MLflow is told of a run. All of it is read from the run's folder, so it can be told later too."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bapfate.app.config import flatten
from bapfate.app.mlflow.store import FINGERPRINT, open_store
from bapfate.app.provenance import Record
from bapfate.app.staging import writing
from bapfate.stats.comparison_runs import best_so_far


def log_run(folder: Path, experiment: str | None = None, *, once: bool) -> bool:
    """With `once`, a run that MLflow already has is not added again. Returns whether it was added."""
    record = Record.load(folder)
    experiment = experiment or record.experiment
    with open_store() as store:
        store.close_abandoned(record.fingerprint)
        if once and store.find(experiment, record.fingerprint):
            return False
        summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
        store.log(
            experiment,
            record.name,
            folder,
            params={**record.params, **flatten({"best": summary.get("hyperparameters", {})})},
            metrics=_metrics(summary),
            curves=_curves(folder),
            tags=_tags(record),
            started=record.started,
        )
    return True


def log_failure(record: Record, traceback: str) -> None:
    with tempfile.TemporaryDirectory() as scratch, open_store() as store:
        folder = Path(scratch) / "run"
        with writing(folder) as staging:
            record.save(staging)
            (staging / "traceback.txt").write_text(traceback, encoding="utf-8")
        store.log(
            record.experiment,
            record.name,
            folder,
            params=record.params,
            tags=_tags(record) | {"error": traceback.strip().splitlines()[-1][:1000]},
            started=record.started,
            status="FAILED",
        )


def restore(record: Record, folder: Path) -> bool:
    """Fill the folder from MLflow if the same job has finished before. Returns whether it had."""
    with open_store() as store:
        run = store.find(record.experiment, record.fingerprint)
        if run is None or not (source := store.folder(run)).joinpath("summary.json").is_file():
            return False
        with writing(folder) as staging:
            shutil.copytree(source, staging, dirs_exist_ok=True)
    return True


def _metrics(summary: Mapping[str, Any]) -> dict[str, float]:
    found = {"samples": summary["samples"], "evaluations": summary.get("evaluations")}
    for prefix, key in (("", "metrics"), ("selection_", "selection"), ("seconds_", "seconds")):
        found |= {prefix + name: value for name, value in (summary.get(key) or {}).items()}
    return {name: float(value) for name, value in found.items() if value is not None}


def _curves(folder: Path) -> dict[str, dict[int, float]]:
    """The best score so far against evaluations, averaged over the tunings of the held-out folds."""
    if not (folder / "trials.csv").is_file():
        return {}
    trials = pd.read_csv(folder / "trials.csv", dtype={"fold": str})
    curve = best_so_far(trials[trials["fold"] != "final"])
    # MLflow stores infinity as the largest float, beside which the rest of a curve lies flat.
    return {"best_score": curve[np.isfinite(curve)].to_dict()}


def _tags(record: Record) -> dict[str, str]:
    tags = {f"version.{name}": version for name, version in record.versions.items()}
    return tags | {
        FINGERPRINT: record.fingerprint,
        "command": record.command,
        "mlflow.source.name": "bapfate",
    }
