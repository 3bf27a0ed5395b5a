"""The network: where it is worst, each station in a row, and which stations behave alike."""

from functools import partial

import pandas as pd

from bapfate.assess.network import ESTIMATED, INTERVAL, MEASURED, Network
from bapfate.data.names import counted
from bapfate.data.stations import pairing_table
from bapfate.report import style
from bapfate.report.blocks import Block, Chart, Details, Finding, Heading, Paragraph, Section, Table
from bapfate.report.charts import network as charts
from bapfate.report.charts.network_borders import has_borders
from bapfate.report.charts.network_map import draw_map, extent
from bapfate.report.names import Names, names_of, opening
from bapfate.report.sections import network_unmeasured
from bapfate.report.sections.network_tables import mean_heading, pairs_table, station_table
from bapfate.report.wording import amount, fixed, listing
from bapfate.study import Study

MOST_UNFOLDED = 45
MOST_RANKED = 3 * charts.ROWS_IN_A_COLUMN
MOST_ON_THE_MAP = 15
MOST_IN_A_SENTENCE = 3
PAIRING_METHOD = (
    "Each station took its weather from the nearest weather station with data for its period and an "
    "elevation within 300 m, or, where its own elevation was unknown, not on a summit."
)
WESSEL = (
    "Wessel, P. and Smith, W. H. F. (1996). A global, self-consistent, hierarchical, high-resolution "
    "shoreline database. Journal of Geophysical Research 101, 8741–8743."
)


def sections(study: Study) -> list[Section]:
    network, names, pairs = study.network, names_of(study), pairing_table(study.samples.sites)
    pairing = [PAIRING_METHOD] * bool(len(pairs))
    if network is None:
        return [Section("The network", [], methods=pairing), *network_unmeasured.sections(study)]
    levels = {}
    if network.standard and network.level and network.ranked_by == MEASURED:
        levels[network.standard.label] = network.level
    mapped = _map(network, names, levels)
    worst = _worst(network, names)
    blocks = [
        Paragraph(worst.answer),
        *_ranking(network, names, levels),
        *mapped,
        Details(f"A row for each of the {len(network.stations):,} stations", [station_table(network, names)]),
        *_alike(network, names),
    ]
    if len(pairs):
        blocks.append(Details("Where each station's weather comes from", [pairs_table(pairs, network)]))
    is_bordered = bool(mapped) and has_borders()
    section = Section(
        "The network",
        blocks,
        findings=[worst],
        methods=[
            *pairing,
            *([_alike_method(network.likeness.period)] if network.likeness else []),
            *["Coasts and borders are from GSHHG (Wessel and Smith, 1996)."] * is_bordered,
        ],
        references=[WESSEL] * is_bordered,
    )
    return [section, *network_unmeasured.sections(study)]


def _worst(network: Network, names: Names) -> Finding:
    places: list[str] = []
    for row in (worst := network.ranked.head(MOST_IN_A_SENTENCE)).itertuples():
        year = f" in {row.year}" if row.basis == MEASURED else ""
        places.append(f"{row.name} ({amount(row.mean, None if places else names.unit)}{year})")
    order = f"{places[0]}, then {listing(places[1:])}" if len(places) > 1 else places[0]
    answer = f"{opening(names.target)} is highest at {order}."
    if network.ranked_by != MEASURED:
        answer += " These are means of the samples: most stations have no whole year."
    return Finding("Where is it worst?", answer, f"Highest at {listing(worst['name'])}.")


def _labelled(network: Network, length: int) -> pd.DataFrame:
    """The stations that can be compared, each with a name short enough for a figure."""
    stations = network.stations
    shown = stations[stations["rank"].notna() | (stations["basis"] == ESTIMATED)]
    short = [_short(name, code, length) for name, code in zip(shown["name"], shown["station"], strict=True)]
    labels = short + shown["basis"].map({ESTIMATED: " (est.)"}).fillna("")
    return shown[["station", "basis", "year", *INTERVAL, "latitude", "longitude"]].assign(label=labels)


def _short(name: str, code: str, length: int) -> str:
    """Of a code that only tells a town's stations apart, the end will do."""
    town = name.removesuffix(f" ({code})")
    if len(name) <= length or town == name:
        return style.shorten(name, length)
    return f"{style.shorten(town, length - 4)} (…{code[-5:]})"


def _ranking(network: Network, names: Names, levels: dict[str, float]) -> list[Block]:
    draw = partial(charts.draw_ranking, label=mean_heading(network, names), levels=levels)
    rows = _labelled(network, 36)
    dated = (rows["year"] < rows["year"].max()).fillna(False)
    rows.loc[dated, "label"] += ", " + rows.loc[dated, "year"].astype(str)
    when = "over its samples"
    if network.ranked_by == MEASURED:
        when = f"in {rows['year'].max()}{' or the year named' * bool(dated.any())}"
    if len(rows) <= MOST_UNFOLDED:
        return [Chart("station_ranking", f"Each station {when}.", rows, draw, _height(len(rows)))]
    highest = rows.head(style.MOST_ROWS)
    caption = f"The highest {len(highest)} of {len(rows):,} stations, each {when}."
    every = _labelled(network, 21).head(MOST_RANKED)
    which = "All" if len(every) == len(rows) else "The highest"
    height = 1.1 + 0.125 * -(-len(every) // charts.columns_for(len(every)))
    everyone = Chart(
        "station_ranking_all",
        f"{which} {len(every)} stations, from the highest down.",
        every,
        draw,
        height,
    )
    return [
        Chart("station_ranking", caption, highest, draw, _height(len(highest))),
        Details(f"{which} {len(every)} stations in order", [everyone]),
    ]


def _height(rows: int) -> float:
    return 1.2 + 0.145 * rows


def _map(network: Network, names: Names, levels: dict[str, float]) -> list[Block]:
    rows = _labelled(network, 24)
    placed = rows.dropna(subset=["latitude", "longitude"]).reset_index(drop=True)
    if placed.empty:
        return []
    caption = "The same on a map."
    if len(placed) > MOST_ON_THE_MAP:
        caption += " The highest are named where there is room."
        # On a crowded map a town is named once, at its highest station.
        towns = placed["label"].str.replace(r" \((?!est\.\))[^()]*\)", "", regex=True)
        placed["label"] = towns.where(~towns.duplicated() & (placed.index < MOST_ON_THE_MAP), "")
    if missing := len(rows) - len(placed):
        caption += f" It lacks {counted(missing, 'station')} without coordinates."
    caption += " For GIS: network.geojson."
    if not has_borders():
        caption += ' For borders, run pip install ".[maps]" in the checkout.'
    draw = partial(draw_map, label=mean_heading(network, names), levels=levels)
    height = min(0.9 + 5.8 * extent(placed)[1], 6.2 if len(placed) > MOST_ON_THE_MAP else 4.2)
    return [Chart("station_map", caption, placed, draw, height)]


def _alike(network: Network, names: Names) -> list[Block]:
    if network.likeness is None:
        return []
    groups, period = network.likeness.groups, network.likeness.period
    heading = Heading("Stations that behave alike")
    if groups.empty:
        text = f"Beyond the seasons, no stations clearly rise and fall together from {period} to {period}."
        return [heading, Paragraph(text)]
    members = network.stations.groupby("group")["name"].agg(list)
    grouped, compared = groups["stations"].sum(), len(network.likeness.stations)
    text = (
        f"From {period} to {period}, {names.target} rises and falls together at {grouped:,} of the "
        f"{compared:,} stations with long records, in {counted(len(groups), 'group')}"
        f"{'. The largest is' if len(groups) > 1 else ':'} {listing(members[1], MOST_IN_A_SENTENCE)}."
    )
    frame = pd.DataFrame(
        {
            "Group": groups["group"],
            "Stations": groups["group"].map(members).map(partial(listing, limit=30)),
            "Correlation": groups["correlation"],
        }
    )
    caption = (
        f"Mean rank correlation within each group, without the seasons, in the {period}s that did not form "
        "it. A shared laboratory or sampling calendar also makes stations alike. network.csv has each "
        "one's closest match."
    )
    return [heading, Paragraph(text), Details("The groups", [Table(frame, caption, {"Correlation": fixed})])]


def _alike_method(period: str) -> str:
    return (
        f"Stations were grouped by average linkage on the rank correlation of their {period}ly log means, "
        "less two annual harmonics, in half of the record. A group was kept if its mean correlation was at "
        "least 0.4 in the other half."
    )
