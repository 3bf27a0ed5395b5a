"""`bapfate predict`: a run's model applied to new files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import yaml

from bapfate.app.data_files import data_settings, require_writable, write_whole
from bapfate.app.provenance import Record
from bapfate.data import Measurements, read_measurements
from bapfate.data.names import counted, matching
from bapfate.errors import require

# These decide what a row or a value stands for, so `predict` takes them from the study unless they are given.
INHERITED = ("resample", "missing", "date_order", "timezone", "stamp", "duration", "rename_stations")


def predict_files(run: Path, sources: Sequence[str], to: Path) -> str:
    from bapfate.model import Model

    trained_on = Record.load(run).params
    require((run / "model").is_dir(), f"{run} holds no model. Run the study with model among its steps.")
    settings = data_settings(sources)
    require(settings.path, "Name the file to predict for, after the run's folder.")
    require_writable(to, settings)
    keys = {key: value for key, value in asdict(settings).items() if value is not None and key != "source"}
    model = Model.load(run / "model")
    units = {term.name: term.unit for term in model.terms if term.role == "predictor"}
    study = yaml.safe_load((run / "config.yaml").read_text(encoding="utf-8"))["data"]
    inherited = {key: study[key] for key in INHERITED if study.get(key) is not None and key not in keys}
    # Naming the predictors keeps a short file's 4, 5, 6 from passing for row numbers.
    named = {"target": trained_on["data.target"], "predictors": list(units)}
    data = read_measurements(keys.pop("path"), **named | inherited | keys)
    forecast = model.forecast(_with_daily_rates(data, units))
    lines = [
        *(f"As in the study, data.{key}={value}." for key, value in inherited.items()),
        *data.notes,
        f"Wrote {counted(len(forecast), 'prediction')} of {trained_on['data.target']} to {to}",
    ]
    if trained_on["data.simulated"] == "True":
        forecast["note"] = "model fitted on simulated data"
        lines.append("The model was fitted on simulated data, so they say nothing about a real station.")
    write_whole(forecast, to)
    return "\n".join(lines)


def _with_daily_rates(data: Measurements, units: Mapping[str, str | None]) -> Measurements:
    """A model of pooled samples knows rain in mm/day, which is what a single day's mm are."""
    columns = dict(data.columns)
    for wanted, unit in units.items():
        for name in matching(wanted, columns):
            if unit == f"{columns[name].unit}/day" and (data.days == 1).all():
                columns[name] = replace(columns[name], unit=unit)
    return replace(data, columns=columns)
