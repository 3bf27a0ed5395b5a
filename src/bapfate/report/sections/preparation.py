"""For a paper's methods: where the data came from, and how the samples were made of them."""

import numpy as np
import pandas as pd

from bapfate.data.names import counted
from bapfate.data.samples import Samples
from bapfate.report.names import Names
from bapfate.report.wording import amount, listing, percent
from bapfate.study import Study

# By a word in the provider's name: how a sentence cites it, and the work.
CITED = {
    "ERA5": (
        "Hersbach et al., 2020",
        "Hersbach, H. et al. (2020). The ERA5 global reanalysis. Quarterly Journal of the Royal "
        "Meteorological Society 146, 1999–2049. doi:10.1002/qj.3803",
    ),
    "Open-Meteo": (
        "Zippenfenig, 2023",
        "Zippenfenig, P. (2023). Open-Meteo.com Weather API. Zenodo. doi:10.5281/zenodo.7970649",
    ),
}


def preparation_methods(study: Study, names: Names) -> list[str]:
    samples = study.samples
    made, sentences = samples.preparation, []
    if made.air_providers:
        sentences.append(f"Concentrations were published by {listing(made.air_providers)}.")
    if made.weather_providers or made.weather_stations:
        sentences.append(_weather_source(samples))
    if samples.predictors and (study.validation or study.rules):
        sentences.append(f"The predictors were {listing(map(names, samples.predictors), 40)}.")
    if made.pooled_rows:
        sentences.append(
            "A laboratory result that was published on several consecutive days was taken as one pooled "
            f"sample ({made.pooled_rows:,} rows gave {counted(len(samples), 'sample')})."
        )
    if made.coverage is not None and samples.predictors:
        has_wind = any(column.is_direction for column in samples.columns.values())
        sentences.append(
            f"Predictors were averaged over each sample's period{', wind direction as a vector' * has_wind}, "
            f"and left empty where they covered less than {percent(made.coverage)} of it."
        )
    if flagged := share_of(samples, samples.target, samples.censored.get(samples.target, False)):
        sentences.append(
            f"Of the {names.target} results, {percent(flagged, 1)} were flagged as below the detection "
            "limit; they were kept, at half that limit unless the file gave a value."
        )
    if unflagged := share_of(samples, samples.target, samples.on_floor(samples.target)):
        sentences.append(
            f"Of the {names.target} results, {percent(unflagged, 1)} lay on an unflagged detection floor (at "
            f"most {amount(samples.columns[samples.target].floor or 0, names.unit, 2)}), and were kept as "
            "published."
        )
    if made.screened and not samples.simulated:
        count = sum(one.action != "kept" for one in samples.suspects)
        sentences.append(
            "Before any analysis, the data were screened for changes of unit, stray dates and lone values "
            "far from a regression on the season and the other variables; "
            f"{'nothing was' if not count else counted(count, 'entry was', 'entries were')} excluded."
        )
    return sentences


def _weather_source(samples: Samples) -> str:
    made = samples.preparation
    sources = []
    for provider in made.weather_providers:
        cited = "; ".join(short for word, (short, _) in CITED.items() if word in provider)
        sources.append(f"{provider} ({cited})" if cited else provider)
    if lenders := made.weather_stations:
        where = f"the station {lenders[0]}" if len(lenders) == 1 else counted(len(lenders), "weather station")
        km = [
            one.km
            for name in samples.stations
            if name in samples.sites
            for one in samples.sites[name].pairings
        ]
        if len(km) and np.isfinite(km).all():
            where += f", {'a median of ' * (len(km) > 1)}{np.median(km):.0f} km away"
        return f"Weather came from {where}{f' ({listing(sources)})' * bool(sources)}."
    return f"Weather came from {listing(sources)}."


def cited_works(samples: Samples) -> list[str]:
    providers = " ".join(samples.preparation.weather_providers)
    return [work for word, (_, work) in CITED.items() if word in providers]


def share_of(samples: Samples, name: str, marked: np.ndarray | pd.Series | bool) -> float:
    present = samples.values[name].notna()
    return float((present & marked).sum() / max(present.sum(), 1))
