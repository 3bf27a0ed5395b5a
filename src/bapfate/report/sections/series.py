"""The time series, averaged until it can be drawn."""

from functools import partial

import numpy as np
import pandas as pd

from bapfate.report.blocks import Chart
from bapfate.report.charts.series import draw_series
from bapfate.report.names import names_of, opening
from bapfate.report.style import MAX_POINTS
from bapfate.study import Study

MAX_NAMED_PERIODS = 12
STEPS = {"Daily": "D", "Weekly": "W", "Monthly": "M", "Annual": "Y"}


def series_chart(study: Study) -> Chart:
    samples, validation, names = study.samples, study.validation, names_of(study)
    table = samples.keys().assign(observed=samples.observed)
    periods, ending = {}, "."
    if validation is not None:
        table = table.join(
            validation.predictions[["fold", "predicted", "lower", "upper"]].set_axis(validation.rows)
        )
        ending = ", and its prediction by a model that had not seen it."
        if (
            study.settings.split.kind not in ("random", "station")
            and len(validation.folds) <= MAX_NAMED_PERIODS
        ):
            periods = _periods(validation.predictions)
    caption = f"{opening(names.target)} over time{ending}"
    if len(samples.stations) > 1 or len(table) > MAX_POINTS:
        table, means = _averaged(table)
        caption += f" {means}{' over the stations that have a sample' if len(samples.stations) > 1 else ''}"
        caption += " are drawn, which agree better than single samples do." if validation else " are drawn."
    draw = partial(draw_series, label=names.with_unit(), periods=periods)
    return Chart("time_series", caption, table, draw, height=2.8 if validation else 2.3)


def _periods(predictions: pd.DataFrame) -> dict[str, tuple[np.datetime64, np.datetime64]]:
    folds = predictions.groupby("fold")
    spans = [(rows["start"].to_numpy().min(), rows["end"].to_numpy().max()) for _, rows in folds]
    if len(spans) == 1:
        return {"Held out": spans[0]}
    return {f"Period {fold}": span for fold, span in enumerate(spans, 1)}


def _averaged(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Means over the shortest step that leaves few enough points, and their name."""
    name, step = "Means", table["start"]
    for longer, frequency in STEPS.items():
        # Stations that start their samples on different days would make a daily mean jump about.
        if step.nunique() <= MAX_POINTS and _is_even(table["station"].groupby(step).nunique()):
            break
        name, step = f"{longer} means", table["start"].dt.to_period(frequency)
    groups = table.groupby(step.rename("step"))
    spans = groups.agg(start=("start", "min"), end=("end", "max"), samples=("observed", "size"))
    # A step that is only partly held out has no prediction to set beside its mean.
    means = groups[list(table.columns.intersection(["observed", "predicted"]))].mean(skipna=False)
    return spans.join(means).reset_index(drop=True), name


def _is_even(stations: pd.Series) -> bool:
    """Whether the usual step has most of the stations that the fullest ones have."""
    return bool(stations.median() >= stations.quantile(0.95) / 2)
