"""Each station's years as predictors of an annual mean: another pollutant by season, climate and setting."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bapfate.assess.kriging import StationYears
from bapfate.data.samples import Measurements
from bapfate.data.stations import Site, places_of
from bapfate.describe.statistics import pieces

FEWEST_OWN_MONTHS, FEWEST_NETWORK_MONTHS = 0.5, 0.8
"""As shares of a season's."""
LOWEST_SHARE_OF_MEDIAN = 0.05
"""Keeps zeros and negative readings from ruling a logarithm."""
CLIMATE = ("temperature", "wind_speed")
KEYS = ["station", "year"]


def seasonal_levels(data: Measurements, pollutant: str, cold_months: Sequence[int]) -> pd.DataFrame:
    """By station and year: the log geometric mean in each season, and how the station usually stands.

    Winter's excess over summer tells stoves from dust and traffic. It does so best over all of a station's
    years, since in any one year it also follows the weather.
    """
    values = data.values[pollutant].to_numpy()
    floor = LOWEST_SHARE_OF_MEDIAN * np.median(values[values > 0]) if (values > 0).any() else 1
    months = _monthly(data, np.log(np.maximum(values, floor)))
    is_cold = months.columns.isin(cold_months)
    seasons = {"cold": months.loc[:, is_cold], "warm": months.loc[:, ~is_cold]}
    levels = pd.DataFrame({name: _mean(own) for name, own in seasons.items() if own.shape[1]}).dropna()
    departures = levels - levels.groupby("year").transform("mean")
    return levels.join(departures.groupby("station").transform("mean").add_prefix("usual_"))


def annual_mean(data: Measurements, name: str) -> pd.Series:
    """By station and year."""
    return _mean(_monthly(data, data.values[name].to_numpy()))


def _monthly(data: Measurements, values: np.ndarray) -> pd.DataFrame:
    """A row for each station and year, and a column for each month."""
    parts = pieces(data, "M")
    parts = parts.assign(total=values[parts["row"]] * parts["days"]).dropna()
    sums = parts.groupby([*KEYS, "month"])[["total", "days"]].sum().reset_index().astype({"station": str})
    means = sums.assign(mean=sums["total"] / sums["days"]).pivot(index=KEYS, columns="month", values="mean")
    return means.reindex(columns=range(1, 13))


def _mean(months: pd.DataFrame) -> pd.Series:
    """A missing month is the network's, moved by the station's departure in the other months."""
    network = months.groupby("year").transform("mean")
    mean = network.mean(axis=1) + (months - network).mean(axis=1)
    own, anywhere = (table.notna().mean(axis=1) for table in (months, network))
    return mean.where((own >= FEWEST_OWN_MONTHS) & (anywhere >= FEWEST_NETWORK_MONTHS))


def as_station_years(data: Measurements, table: pd.DataFrame, levels: pd.DataFrame) -> StationYears:
    """`table` has the station, year, town and coverage of each row of `levels`."""
    sites = [data.sites.get(station, Site()) for station in table["station"]]
    climate = {column.quantity: name for name, column in reversed(list(data.columns.items()))}
    setting = pd.DataFrame(
        {
            **{
                key: annual_mean(data, climate[key]).reindex(levels.index)
                for key in CLIMATE
                if key in climate
            },
            "elevation": np.array([site.elevation for site in sites], float),
            "rural": [site.area == "rural" for site in sites],
            "traffic": [site.influence == "traffic" for site in sites],
            # A city has several stations, and district heating in place of stoves.
            "city": np.log(table.groupby("town")["station"].transform("nunique").to_numpy()),
        },
        index=levels.index,
    )
    return StationYears(
        station=pd.factorize(table["station"], sort=True)[0],
        town=pd.factorize(table["town"], sort=True)[0],
        year=table["year"].to_numpy(),
        place=places_of(data.coordinates, table["station"]),
        pollution=_standardised(levels),
        setting=_standardised(setting),
        unsampled=1 - table["coverage"].fillna(1).to_numpy(),
    )


def _standardised(table: pd.DataFrame) -> np.ndarray:
    """Without the columns that never vary. What is unknown is average."""
    table = table.astype(float)
    table = table.loc[:, table.std() > 1e-9]
    return ((table - table.mean()) / table.std()).fillna(0).to_numpy()
