"""The describe step: how high, when and where."""

from functools import partial

import numpy as np

from bapfate.data.names import counted
from bapfate.data.samples import Samples
from bapfate.describe import Description
from bapfate.describe.annual import EVEN_SHARES
from bapfate.describe.statistics import ALL_STATIONS, overall
from bapfate.report import style, wording
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section, Table
from bapfate.report.charts import description as charts
from bapfate.report.sections.annual import annual_answer, annual_blocks
from bapfate.report.sections.data import is_much_censored
from bapfate.report.wording import amount, number, percent
from bapfate.study import Study

PARTICLES = ("pm10", "spm", "pm25")
MIN_WIND_SAMPLES = 3
MAX_STATIONS_DRAWN = 80


def sections(study: Study) -> list[Section]:
    samples, description = study.samples, study.description
    if description is None:
        return []
    target = samples.columns[samples.target]
    levels = annual_answer(description, target)
    blocks = [
        Paragraph(" ".join([levels, *description.notes])),
        *annual_blocks(description, target),
        Paragraph(_seasons_sentence(samples, description)),
        _cycle_chart(samples, description),
        Details("Every variable by month and by season", _season_blocks(samples, description)),
        Details("Every variable by year", [_yearly_table(samples, description)]),
        Details("Station by station", _station_blocks(samples, description)),
        Details("By wind direction", _wind_blocks(samples, description)),
    ]
    answer = " ".join([levels, _contrast(samples, description), *description.notes])
    return [
        Section(
            "Levels and seasons",
            blocks,
            findings=[Finding("How high is it?", answer)],
            methods=_methods(description),
            references=[f"{standard.citation}." for standard in description.standards],
        )
    ]


def _contrast(samples: Samples, description: Description) -> str:
    seasons, unit = description.target_seasons, samples.columns[samples.target].unit
    # Without a whole year, the seasons are not fairly sampled either.
    if np.isnan(seasons["ratio"]) or not description.annual["judged"].any():
        return f"The samples average {amount(np.average(samples.observed, weights=samples.days), unit)}."
    if is_much_censored(samples):
        return "Non-detects hide how far the seasons differ."
    high, low = ("cold", "warm") if seasons["ratio"] >= 1 else ("warm", "cold")
    times = seasons[f"{high}_mean"] / seasons[f"{low}_mean"]
    if times < 1.1:
        return "The cold and the warm season differ by less than a tenth."
    return f"It averages {number(times, 2)} times as much in the {high} season as in the {low}."


def _seasons_sentence(samples: Samples, description: Description) -> str:
    seasons, unit = description.target_seasons, samples.columns[samples.target].unit
    cold, warm = (
        f"averages {amount(seasons[f'{half}_mean'], unit)} over {counted(count, 'sample')}"
        if (count := int(seasons[f"{half}_samples"]))
        else "has no samples"
        for half in ("cold", "warm")
    )
    return f"The cold season ({wording.months(description.cold_months)}) {cold}; the warm season {warm}."


def _label(samples: Samples, name: str) -> str:
    return style.shorten(samples.columns[name].label)


def _cycle_chart(samples: Samples, description: Description) -> Chart:
    pooled = "all years and stations" if len(description.stations) > 1 else "all years"
    label = _label(samples, samples.target)
    return Chart(
        "monthly_cycle",
        f"{samples.target} by calendar month, {pooled} together.",
        description.monthly[description.monthly["variable"] == samples.target],
        partial(charts.draw_monthly_cycle, label=label, cold_months=description.cold_months),
        height=2.3,
    )


def _season_blocks(samples: Samples, description: Description) -> list[Block]:
    present = set(description.monthly["variable"])
    labels = {
        name: _label(samples, name) for name in (samples.target, *samples.predictors) if name in present
    }
    seasons = overall(description.seasons)
    names = {
        f"{half}_{measure}": f"{half.title()} {measure}"
        for half in ("warm", "cold")
        for measure in ("mean", "min", "max")
    } | {"ratio": "Cold ÷ warm"}
    frame = seasons[list(names)].rename(columns=names)
    frame.insert(0, "Variable", [samples.columns[name].label for name in seasons["variable"]])
    return [
        Chart(
            "monthly_cycles",
            "Monthly means, each row scaled from its lowest month (pale) to its highest (dark). Variables "
            "that share a cycle will go together whether or not one acts on the other.",
            description.monthly,
            partial(charts.draw_all_cycles, labels=labels),
            height=style.height_for_rows(len(labels)),
        ),
        Table(frame, "Warm against cold season.", file="statistics_by_season.csv"),
    ]


def _yearly_table(samples: Samples, description: Description) -> Table:
    yearly = overall(description.yearly)
    order = {name: place for place, name in enumerate((samples.target, *samples.predictors))}
    yearly = yearly.sort_values("variable", key=lambda names: names.map(order), kind="stable")
    frame = yearly[["year", "samples", "mean", "min", "median", "max"]].rename(columns=str.title)
    frame.insert(0, "Variable", [samples.columns[name].label for name in yearly["variable"]])
    if yearly["censored"].any():
        frame["Non-detects"] = yearly["censored"]
    caption = f"Statistics by year{', all stations together' if len(description.stations) > 1 else ''}."
    return Table(frame, caption, sortable=True, filterable=True, file="statistics_by_year.csv", max_rows=500)


def _station_blocks(samples: Samples, description: Description) -> list[Block]:
    if len(description.stations) == 1:
        return []
    particles = [name for name in samples.predictors if samples.columns[name].quantity in PARTICLES]
    blocks: list[Block] = []
    for name, stem in zip([samples.target, *particles], ("seasons", "seasons_particles"), strict=False):
        rows = description.seasons[description.seasons["variable"] == name]
        rows = rows[rows["station"] != ALL_STATIONS].sort_values("cold_mean", ascending=False)
        caption = f"{name} in the warm and the cold season, over the years that each station has."
        if len(rows) > MAX_STATIONS_DRAWN:
            caption += f" The highest {MAX_STATIONS_DRAWN} of {len(rows)} stations are drawn."
        rows, draw = rows.head(MAX_STATIONS_DRAWN), partial(charts.draw_seasons, label=_label(samples, name))
        if len(rows):
            blocks.append(Chart(stem, caption, rows, draw, height=0.2 + style.height_for_rows(len(rows))))
    placed = description.stations.dropna(subset=["latitude", "longitude"])
    if len(placed) > 1:
        caption = (
            f"The {counted(len(placed), 'station')} with coordinates, coloured by mean {samples.target}."
        )
        draw = partial(charts.draw_map, label=_label(samples, samples.target))
        blocks.append(Chart("station_map", caption, placed, draw, height=4.0, width=5.4))
    frame = description.stations.dropna(axis=1, how="all").rename(columns=str.title)
    frame.insert(1, "Period", list(map(wording.period, frame.pop("Start"), frame.pop("End"))))
    caption = f"{samples.columns[samples.target].label} at each station."
    degrees = dict.fromkeys(("Latitude", "Longitude"), partial(wording.fixed, decimals=3))
    return [*blocks, Table(frame, caption, degrees, sortable=True, file="stations.csv")]


def _wind_blocks(samples: Samples, description: Description) -> list[Block]:
    wind = description.wind
    if wind is None:
        return []
    cells = wind.cells.assign(mean=wind.cells["mean"].where(wind.cells["samples"] >= MIN_WIND_SAMPLES))
    if cells["mean"].isna().all():
        return [Paragraph(f"No wind sector holds {MIN_WIND_SAMPLES} samples, so there is no polar plot.")]
    caption = (
        f"Mean {samples.target} by the direction that the wind comes from ({wind.direction}). "
        f"Cells with fewer than {MIN_WIND_SAMPLES} samples are blank. "
        + (f"Calms ({counted(wind.calms, 'sample')}) are left out. " if wind.calms else "")
        + "Winds change with the season, so a high sector need not point to a source."
    )
    speed_label = _label(samples, wind.speed) if wind.speed else None
    draw = partial(charts.draw_wind, label=_label(samples, samples.target), speed_label=speed_label)
    return [Chart("wind_polar", caption, cells, draw, height=3.6, width=4.6)]


def _methods(description: Description) -> list[str]:
    sentences = [
        "Means were weighted by sample duration, and the cold season was "
        f"{wording.months(description.cold_months)}."
    ]
    if description.standards:
        sentences.append(
            "Annual means were compared with the "
            f"{wording.listing(one.label for one in description.standards)}"
            f", where samples covered at least {percent(description.settings.min_coverage, 1)} of the "
            f"calendar year and any three consecutive months held {percent(EVEN_SHARES[0], 1)} to "
            f"{percent(EVEN_SHARES[1])} of the sampled time."
        )
    return sentences
