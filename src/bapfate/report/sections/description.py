"""The describe step: how high, when and where."""

from functools import partial

import numpy as np

from bapfate.data.names import counted
from bapfate.data.samples import Samples
from bapfate.data.stations import station_names
from bapfate.describe import Description
from bapfate.describe.statistics import ALL_STATIONS, overall
from bapfate.report import style, wording
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section, Table
from bapfate.report.charts import description as charts
from bapfate.report.names import Names, names_of, opening
from bapfate.report.sections import annual
from bapfate.report.wording import amount, number
from bapfate.stats.seasonal_fit import PARTICLES
from bapfate.study import Study


def sections(study: Study) -> list[Section]:
    samples, description = study.samples, study.description
    if description is None:
        return []
    names = names_of(study)
    levels, brief = annual.answer(description, names)
    blocks = [
        Paragraph(" ".join([levels, *annual.remarks(description, names)])),
        *annual.blocks(description, samples, names),
        Paragraph(_seasons_sentence(description, names)),
        Details("Month by month", [_cycle_chart(description, names)]),
    ]
    seasons = f"The cold season was {wording.months(description.cold_months)}."
    return [
        Section(
            "Levels and seasons",
            blocks,
            findings=[
                Finding("How high is it?", f"{levels} {_contrast(samples, description)}".strip(), brief)
            ],
            limits=annual.caveats(description, samples, names),
            methods=[*annual.methods(description, names), seasons],
            references=annual.references(description),
            appendix=[
                *_season_blocks(description, names),
                _yearly_table(samples, description, names),
                *_station_charts(samples, description, names),
            ],
        )
    ]


def _contrast(samples: Samples, description: Description) -> str:
    if description.annual["estimate"].isna().all():
        mean = np.average(samples.observed, weights=samples.days)
        return f"The samples average {amount(mean, samples.columns[samples.target].unit)}."
    if (contrast := description.contrast) is None:
        return ""
    if contrast.higher is None and contrast.is_least:
        return "Too many results are below the detection limit to compare the seasons."
    if contrast.higher is None:
        return "The cold and the warm season differ by less than a tenth."
    times = f"{'at least ' * contrast.is_least}{number(contrast.times, 2)} times"
    lower = "warm" if contrast.higher == "cold" else "cold"
    return f"The {contrast.higher} season has {times} as much as the {lower}."


def _seasons_sentence(description: Description, names: Names) -> str:
    seasons = description.target_seasons
    cold, warm = (
        f"averages {amount(seasons[f'{half}_mean'], names.unit)} over {counted(count, 'sample')}"
        if (count := int(seasons[f"{half}_samples"]))
        else "has no samples"
        for half in ("cold", "warm")
    )
    return f"The cold season ({wording.months(description.cold_months)}) {cold}; the warm season {warm}."


def _cycle_chart(description: Description, names: Names) -> Chart:
    pooled = "all years and stations" if len(description.stations) > 1 else "all years"
    return Chart(
        "monthly_cycle",
        f"{opening(names.target)} by calendar month, {pooled} together.",
        description.monthly[description.monthly["variable"] == description.target],
        partial(charts.draw_monthly_cycle, label=names.with_unit(), cold_months=description.cold_months),
        height=2.3,
    )


def _season_blocks(description: Description, names: Names) -> list[Block]:
    variables = list(dict.fromkeys([description.target, *description.monthly["variable"]]))
    labels = {name: names.with_unit(name) for name in variables[: style.MOST_ROWS]}
    seasons = overall(description.seasons)
    headers = {"ratio": "Cold ÷ warm"} | {
        f"{half}_{measure}": f"{half.title()} {measure}"
        for half in ("warm", "cold")
        for measure in ("mean", "min", "max")
    }
    frame = seasons[list(headers)].rename(columns=headers)
    frame.insert(0, "Variable", seasons["variable"].map(names.with_unit))
    caption = (
        "Monthly means, each row scaled from its lowest month (pale) to its highest (dark). Variables that "
        "share a cycle will go together whether or not one acts on the other."
    )
    if len(labels) < len(variables):
        caption += f" The first {len(labels)} of {len(variables)} are drawn."
    drawn = description.monthly[description.monthly["variable"].isin(labels)]
    draw = partial(charts.draw_all_cycles, labels=labels)
    return [
        Chart("monthly_cycles", caption, drawn, draw, height=style.height_for_rows(len(labels)) + 0.2),
        Table(frame, "Warm against cold season.", file="statistics_by_season.csv"),
    ]


def _yearly_table(samples: Samples, description: Description, names: Names) -> Table:
    yearly = overall(description.yearly)
    order = {name: place for place, name in enumerate((samples.target, *samples.predictors))}
    yearly = yearly.sort_values("variable", key=lambda variables: variables.map(order), kind="stable")
    frame = yearly[["year", "mean", "samples", "min", "median", "max"]].rename(columns=str.title)
    frame.insert(0, "Variable", yearly["variable"].map(names.with_unit))
    if yearly["censored"].any():
        frame["Non-detects"] = yearly["censored"]
    caption = f"Statistics by year{', all stations together' if len(description.stations) > 1 else ''}."
    return Table(frame, caption, sortable=True, filterable=True, file="statistics_by_year.csv")


def _station_charts(samples: Samples, description: Description, names: Names) -> list[Block]:
    if len(description.stations) == 1:
        return []
    particles = [name for name in samples.predictors if samples.columns[name].quantity in PARTICLES]
    shown = station_names(samples.sites, samples.stations)
    blocks: list[Block] = []
    for name, stem in zip([samples.target, *particles], ("seasons", "seasons_particles"), strict=False):
        rows = description.seasons[description.seasons["variable"] == name]
        rows = rows[rows["station"] != ALL_STATIONS].sort_values("cold_mean", ascending=False)
        caption = f"{opening(names(name))} in the warm and the cold season, over each station's own years."
        if len(rows) > style.MOST_ROWS:
            caption += f" The highest {style.MOST_ROWS} of {len(rows)} stations are drawn."
        if len(rows := rows.head(style.MOST_ROWS)):
            stations = [shown[station] for station in rows["station"]]
            draw = partial(charts.draw_seasons, label=names.with_unit(name), stations=stations)
            blocks.append(Chart(stem, caption, rows, draw, height=0.2 + style.height_for_rows(len(rows))))
    return blocks
