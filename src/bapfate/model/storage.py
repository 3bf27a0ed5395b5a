"""A model as a folder: XGBoost's own files and a JSON manifest. Loading one runs no code from it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xgboost as xgb

from bapfate.data.samples import Column
from bapfate.errors import InputError, require
from bapfate.model.additive import Additive, Smoothing
from bapfate.model.curves import Curve
from bapfate.model.domain import Habit
from bapfate.model.ensemble import Ensemble
from bapfate.model.intervals import Spread
from bapfate.model.recipe import Recipe
from bapfate.model.spaces import Space
from bapfate.model.terms import Design, Term

FORMAT = 2
MANIFEST = "manifest.json"
TARGET_KEYS = ("name", "unit", "kind", "quantity", "pooled", "unit_assumed")


@dataclass(frozen=True, eq=False)
class Stored:
    """All of a model that its folder holds."""

    target: Column
    design: Design
    recipe: Recipe
    ensemble: Ensemble
    spread: Spread
    habits: Mapping[str, Habit]
    """By predictor, the values that the model has met."""
    reference: np.ndarray
    """Features of training rows, spread evenly over the predictions, that attributions are measured from."""
    sample_days: float
    simulated: bool


def save(model: Stored, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    ensemble, space = model.ensemble, model.recipe.space
    names = [f"booster_{number}.ubj" for number in range(len(ensemble.boosters))]
    for name, booster in zip(names, ensemble.boosters, strict=True):
        (folder / name).write_bytes(booster.save_raw("ubj"))
    manifest = {
        "format": FORMAT,
        "simulated": model.simulated,
        "target": {key: getattr(model.target, key) for key in TARGET_KEYS},
        "sample_days": model.sample_days,
        "terms": [asdict(term) for term in model.design.terms],
        "stations": model.design.stations,
        "uses_history": model.design.uses_history,
        "uses_neighbours": model.design.uses_neighbours,
        "habits": {name: asdict(habit) for name, habit in model.habits.items()},
        "boosters": names,
        "booster_weight": ensemble.weight,
        "hyperparameters": model.recipe.members,
        "training": {
            key: getattr(space, key) for key in ("fixed", "rounds", "members", "log_link", "shortcuts")
        },
        "smoothing": model.recipe.smoothing and model.recipe.smoothing._asdict(),
        "scale": ensemble.scale,
        "additive": ensemble.additive and asdict(ensemble.additive),
        "interval": asdict(model.spread),
        "reference": np.where(np.isnan(model.reference), None, model.reference.astype(object)),  # type: ignore[call-overload]
    }
    text = json.dumps(manifest, default=np.ndarray.tolist, ensure_ascii=False, allow_nan=False)
    (folder / MANIFEST).write_text(text, encoding="utf-8")


def load(folder: Path) -> dict[str, Any]:
    """The fields of the model saved there."""
    require((folder / MANIFEST).is_file(), f"{folder} holds no model. Name a run whose steps included model.")
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        fields = _fields(_upgraded(manifest), folder) if manifest["format"] <= FORMAT else None
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{folder}: the model's files are damaged. Restore them, or run it again."
        ) from error
    if fields is None:
        raise InputError(f"{folder} was written by a later bapfate. Upgrade to read it.")
    return fields


def _upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["format"] == 1:
        added = {"uses_history": False, "uses_neighbours": False, "habits": {}, "booster_weight": 1.0}
        return manifest | added | {"additive": manifest["baseline"]}
    return manifest


def _fields(manifest: dict[str, Any], folder: Path) -> dict[str, Any]:
    terms = tuple(Term(**term | {"history": tuple(term.get("history", ()))}) for term in manifest["terms"])
    design = Design(terms, tuple(manifest["stations"]), manifest["uses_history"], manifest["uses_neighbours"])
    smoothing, weight = (
        manifest["smoothing"] and Smoothing(**manifest["smoothing"]),
        manifest["booster_weight"],
    )
    boosters = tuple(_booster(folder / name) for name in manifest["boosters"])
    additive = manifest["additive"] and Additive(
        manifest["additive"]["intercept"],
        tuple(Curve(**_with_arrays(curve)) for curve in manifest["additive"]["curves"]),
        np.array(manifest["additive"]["handover"]),
        manifest["additive"]["knee"],
    )
    return {
        "target": Column(**manifest["target"]),
        "design": design,
        "recipe": Recipe(
            Space({}, **manifest["training"]), tuple(manifest["hyperparameters"]), smoothing, weight
        ),
        "ensemble": Ensemble(boosters, additive, manifest["scale"], weight),
        "habits": {name: Habit(**habit) for name, habit in manifest["habits"].items()},
        "spread": Spread(**_with_arrays(manifest["interval"])),
        "reference": np.array(manifest["reference"], dtype=np.float32).reshape(-1, len(design.owners)),
        "sample_days": manifest["sample_days"],
        "simulated": manifest["simulated"],
    }


def _booster(path: Path) -> xgb.Booster:
    # XGBoost aborts the whole process on an empty buffer.
    return xgb.Booster(model_file=bytearray(path.read_bytes() or b"?"))


def _with_arrays(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: np.array(value) if isinstance(value, list) else value for key, value in fields.items()}
