"""The tables with a row for each station."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from bapfate.assess.network import DRIVERS, ESTIMATED, MEASURED, Network
from bapfate.describe.standards import NO_VERDICT
from bapfate.report.blocks import Table
from bapfate.report.names import Names
from bapfate.report.sections.network_unmeasured import chance, in_unit
from bapfate.report.wording import fixed, number, percent

Formats = dict[str, Callable[[Any], str]]

MOST_TABLE_ROWS = 300


def mean_heading(network: Network, names: Names) -> str:
    kind = "Annual mean" if network.ranked_by == MEASURED else "Mean"
    return in_unit(f"{kind} {names.target}", names)


def station_table(network: Network, names: Names) -> Table:
    stations = network.stations
    is_estimate, mean = stations["basis"] == ESTIMATED, mean_heading(network, names)
    nothing = pd.Series(index=stations.index, dtype=float)
    drivers = stations.filter(DRIVERS).map(names, na_action="ignore").to_numpy(object)
    chances = stations.get("chance_above", nothing).map(chance, na_action="ignore")
    error = in_unit("Model's error", names)
    frame = pd.DataFrame(
        {
            "Station": stations["name"].mask(is_estimate, stations["name"] + " (est.)"),
            mean: stations["mean"],
            "Trend (% a year)": stations.get("trend_pct_per_year", nothing),
            "Its interval": _spans(
                stations.get("trend_lower", nothing), stations.get("trend_upper", nothing), 2
            ),
            "Heating share": stations.get("heating_share", nothing),
            "Weather drivers": [", ".join(row[pd.notna(row)]) or None for row in drivers],
            error: stations.get("model_rmse", nothing),
            "Standard": stations["verdict"].mask(stations["verdict"] == NO_VERDICT, chances),
            "Year": stations["year"].astype(float),
            "Mean's interval": _spans(stations["lower"], stations["upper"], 3),
            "Basis": stations["basis"] if (stations["basis"] != MEASURED).any() else nothing,
            "Group": stations.get("group", nothing).astype(float),
            "Code": stations["station"].where(stations["station"] != stations["name"]),
        }
    ).dropna(axis=1, how="all")
    whole = "{:.0f}".format
    formats: Formats = {
        "Year": whole,
        "Group": whole,
        "Heating share": percent,
        "Trend (% a year)": partial(fixed, decimals=1),
    }
    caption = "Each station's latest whole year. Intervals, which leave out the laboratory's error, are 95%"
    caption += (
        ", and 90% for estimates, which get a chance in place of a verdict." if is_estimate.any() else "."
    )
    caption += " The error is the RMSE of held-out samples." * (error in frame)
    return Table(
        frame, caption, formats, sortable=True, filterable=True, file="network.csv", max_rows=MOST_TABLE_ROWS
    )


def _spans(lower: pd.Series, upper: pd.Series, digits: int) -> list[str | None]:
    return [
        None if pd.isna(low) else f"{number(low, digits)} to {number(high, digits)}"
        for low, high in zip(lower, upper, strict=True)
    ]


def pairs_table(pairs: pd.DataFrame, network: Network) -> Table:
    known = network.stations.set_index("station")["name"]
    frame = pd.DataFrame(
        {
            "Station": pairs["station"].map(known).fillna(pairs["station"]),
            "Weather station": pairs["weather_station"],
            "Distance (km)": pairs["km"],
            "Higher by (m)": pairs["metres_higher"],
            "Days with weather": pairs["coverage"],
            "Why": pairs["reason"],
        }
    ).dropna(axis=1, how="all")
    whole = partial(fixed, decimals=0)
    formats: Formats = {"Distance (km)": whole, "Higher by (m)": whole, "Days with weather": percent}
    caption = "The farthest first. data.weather_stations sets another pairing."
    return Table(
        frame,
        caption,
        formats,
        sortable=True,
        filterable=True,
        file="weather_pairs.csv",
        max_rows=MOST_TABLE_ROWS,
    )
