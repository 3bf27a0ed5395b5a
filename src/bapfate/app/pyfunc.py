"""A run's model/ as an MLflow model. Saved models name this module, so it must stay where it is.

MLflow's files are written as plain text, since importing MLflow would cost every run seconds.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from bapfate.data import DataSettings, read_measurements
from bapfate.data.samples import KEYS
from bapfate.errors import InputError, require
from bapfate.model import Model, predict
from bapfate.model.prediction import INHERITED

REQUIREMENTS = {name: name for name in ("bapfate", "mlflow", "numpy", "pandas", "scipy")}
REQUIREMENTS["xgboost"] = "xgboost" if sys.platform == "darwin" else "xgboost-cpu"
# With these a table like the study's own is read as that was.
READING = (*INHERITED, "time", "date_format", "station_column", "decimal")
OUTPUTS = {"station": "string", "start": "datetime", "end": "datetime"}
OUTPUTS |= {"predicted": "double", "lower": "double", "upper": "double", "caution": "string"}
TRACER = "bapfate_tracer"


def write_mlflow_files(folder: Path, model: Model, data: DataSettings, versions: Mapping[str, str]) -> None:
    """Adds them to the folder that `model` was saved in."""
    python = versions["python"]
    requirements = [f"{name}=={versions[library]}" for library, name in REQUIREMENTS.items()]
    # MLflow's `model_config` can change only the keys that were saved, so all are.
    reading = {one.name: getattr(data, one.name) if one.name in READING else None for one in fields(data)}
    flavour = {
        "loader_module": __name__,
        "python_version": python,
        "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
        "config": json.loads(json.dumps(reading)),
    }
    outputs = [{"name": name, "type": kind} for name, kind in OUTPUTS.items()]
    outputs += [{"name": "note", "type": "string"}] if model.simulated else []
    inputs = _inputs(model, data.paths or [folder.with_name("samples.csv")])
    files = {
        "MLmodel": {
            "flavors": {"python_function": flavour},
            "mlflow_version": versions["mlflow"],
            "signature": {"inputs": json.dumps(inputs) if inputs else None, "outputs": json.dumps(outputs)},
            "metadata": {
                "target": model.target.name,
                "unit": model.target.unit,
                "simulated": model.simulated,
            },
        },
        "python_env.yaml": {
            "python": python,
            "build_dependencies": ["pip"],
            "dependencies": ["-r requirements.txt"],
        },
        "conda.yaml": {
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": requirements}],
        },
    }
    for name, content in files.items():
        (folder / name).write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
    (folder / "requirements.txt").write_text("\n".join(requirements) + "\n", encoding="utf-8")


def _inputs(model: Model, files: Sequence[Path]) -> list[dict[str, object]] | None:
    """MLflow drops the columns that a signature does not name, so it names them only if all are known.

    Their type is left open, since MLflow refuses whole numbers for a double, and "<0.1" is a value too.
    """
    predictors = [term.name for term in model.design.predictors]
    header: list[str] = []
    if len(files) == 1:
        with suppress(OSError, ValueError):  # not plain CSV
            header = list(pd.read_csv(files[0], nrows=0))
    if not set(predictors) <= set(header):
        return None
    names = dict.fromkeys([*header, *KEYS, "date"])
    return [{"name": name, "type": "any", "required": name in predictors} for name in names]


@dataclass(frozen=True)
class Predictor:
    model: Model
    reading: Mapping[str, Any]

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """A row for each of the table's, under its index; or, if rows were averaged, by station and time."""
        require(isinstance(table, pd.DataFrame), "Give a DataFrame with the columns of the study's file.")
        predictions = predict(self.model, table, **self.reading).table.astype({"station": str})
        rows = self._rows_read(table, predictions)
        if rows is None:
            return predictions.set_index(["station", "start"], drop=False).rename_axis([None, None])
        return predictions.set_axis(rows).reindex(range(len(table))).set_axis(table.index)

    def _rows_read(self, table: pd.DataFrame, predictions: pd.DataFrame) -> Sequence[int] | None:
        """Reading sorts the rows, so a column of their positions is read with them."""
        with suppress(InputError, KeyError):
            # The fraction keeps it from passing for a column of row numbers, or for a code such as 999.
            traced = read_measurements(table.assign(**{TRACER: np.arange(len(table)) + 0.25}), **self.reading)
            positions = traced.keys().astype({"station": str}).assign(row=traced.values[TRACER].to_numpy())
            rows = predictions[list(KEYS)].merge(positions, how="left")["row"]
            if not self.reading.get("resample") and rows.notna().all() and rows.is_unique:
                return rows.astype(int).tolist()
        return None


def _load_pyfunc(folder: str, model_config: Mapping[str, Any]) -> Predictor:
    """MLflow calls this, by this name."""
    return Predictor(Model.load(folder), {key: one for key, one in model_config.items() if one is not None})
