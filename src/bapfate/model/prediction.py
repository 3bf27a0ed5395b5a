"""From new files, or a DataFrame like them, to predictions."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from bapfate.data.loading import Source, read_measurements
from bapfate.data.names import counted, matching
from bapfate.data.samples import Measurements
from bapfate.display import Displayed
from bapfate.errors import require
from bapfate.model.fitted import Model
from bapfate.model.terms import column_for

INHERITED = ("resample", "missing", "date_order", "timezone", "stamp", "duration", "rename_stations")
"""These `data.*` keys decide what a row or a value stands for, so new files are read under the study's."""


@dataclass(frozen=True, eq=False)
class Prediction(Displayed):
    table: pd.DataFrame
    """`station`, `start`, `end`, `predicted`, `lower`, `upper` and `caution`, in order of time."""
    notes: tuple[str, ...]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"predictions": self.table}


def predict(model: Model, source: Source, **keys: Any) -> Prediction:
    """Read a file, several files or a DataFrame under these `data.*` keys, and predict each row."""
    # Naming the predictors keeps a short file's 4, 5, 6 from passing for row numbers.
    named = {"target": model.target.name, "predictors": [term.name for term in model.design.predictors]}
    data = _with_daily_rates(read_measurements(source, **named | keys), model)
    _require_the_same_units(data, model, vouched_for=list(keys.get("units") or ()))
    table = model.forecast(data)
    notes = list(data.notes)
    if marked := int((table["caution"] != "").sum()):
        commonest = table.loc[table["caution"] != "", "caution"].mode()[0]
        notes.append(f"The column caution marks {counted(marked, 'row')}, most often with: {commonest}.")
    if model.simulated:
        table["note"] = "model fitted on simulated data"
        notes.append("The model was fitted on simulated data, so it says nothing about a real station.")
    return Prediction(table, tuple(notes))


def _require_the_same_units(data: Measurements, model: Model, vouched_for: list[str]) -> None:
    for term in model.design.predictors:
        name = column_for(term, data)
        if term.name in model.habits and not matching(name, vouched_for):
            habit, values = model.habits[term.name], data.values[name]
            how = habit.other_unit(values.to_numpy(), data.start)
            unit = f" {term.unit}" if term.unit else ""
            require(
                how is None,
                f"{data.name}: {name} seems to be {how}. It runs from {values.min():g} to {values.max():g}, "
                f"and the model learnt from {habit.low:.4g} to {habit.high:.4g}{unit}. Convert the column, "
                "perhaps with data.scale; or, if it is right, state its unit in data.units.",
            )


def _with_daily_rates(data: Measurements, model: Model) -> Measurements:
    """A model of pooled samples knows rain in mm/day, which is what a single day's mm are."""
    columns = dict(data.columns)
    for term in model.design.predictors:
        for name in matching(term.name, columns):
            if term.unit == f"{columns[name].unit}/day" and (data.days == 1).all():
                columns[name] = replace(columns[name], unit=term.unit)
    return replace(data, columns=columns)
