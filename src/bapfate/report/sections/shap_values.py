"""The figures and tables of SHAP values, for the section on drivers."""

from functools import partial

import pandas as pd

from bapfate.explain import Explanation
from bapfate.explain.departures import station_ranks
from bapfate.explain.drivers import Drivers
from bapfate.explain.ranges import Dependence
from bapfate.report import style
from bapfate.report.blocks import Block, Chart, Paragraph, Table
from bapfate.report.charts.drivers import draw_beeswarm, draw_dependence, draw_importance
from bapfate.report.names import Names, opening
from bapfate.report.wording import MISSING, amount, number, percent

BARS = 12
SWARM_ROWS = 12
SWARM_POINTS = 1000
CONTEXT_ROWS = 7
TABLE_ROWS = 30
PAIRS = 10
REASONS = {
    "missing": "where it is missing",
    "trend": "the date",
    "station": "the place",
    "climate": "the station's climate",
}


def shap_label(names: Names, name: str = "SHAP") -> str:
    return f"{name} ({names.unit})" if names.unit else name


def group_name(drivers: Drivers, name: str, names: Names) -> str:
    """Such as "Temperature (+4)"."""
    others = len(drivers.members[name]) - 1
    return opening(names(name)) + f" (+{others})" * bool(others)


def conditions_table(conditions: pd.DataFrame, classes: pd.Series, names: Names) -> pd.DataFrame:
    """A row a variable and a column a class of samples, each cell a mean with its 10th to 90th percentile."""
    cells = [
        number(row.mean) + ("" if pd.isna(row.p10) else f" ({number(row.p10)} to {number(row.p90)})")
        for row in conditions.itertuples()
    ]
    table = conditions.assign(cell=cells, of=classes).pivot(index="variable", columns="of", values="cell")
    table = table.loc[conditions["variable"].unique()[:TABLE_ROWS], classes.unique()].fillna(MISSING)
    return table.rename(names.with_unit).rename_axis(index="Variable", columns=None).reset_index()


def dependence_chart(found: Dependence, place: int, drivers: Drivers, names: Names) -> Chart:
    driver, columns = names(found.driver), names.columns
    others = found.conditions.dropna(subset="departure_sd")
    unlike = [name for name in drivers.named if name != drivers.group_of(found.driver)]
    spread = others.groupby("variable")["departure_sd"].std().reindex(unlike).dropna()
    # Pollutants describe a range of the weather best, and the weather a range of a pollutant.
    spread /= [2 if columns[name].kind == columns[found.driver].kind else 1 for name in spread.index]
    shown = pd.Series([names.target_column, *spread.nlargest(CONTEXT_ROWS - 1).index])
    conditions = pd.merge(shown.rename("variable"), others)
    draw = partial(
        draw_dependence,
        value_label=names.with_unit(found.driver),
        shap_label=shap_label(names),
        partner_label=found.partner and names.with_unit(found.partner),
        conditions=conditions.assign(variable=[opening(names(name)) for name in conditions["variable"]]),
    )
    lowest, highest = (amount(mean, names.unit, 2) for mean in found.ranges["target_mean"].iloc[[0, -1]])
    caption = f"{names.target} averages {highest} where {driver} adds most, and {lowest} where it adds least."
    if place == 1:
        caption += (
            " (a) What it adds to each held-out prediction (its SHAP value), coloured by the variable that "
            "most changes that. (b) The same as a share, in four ranges. (c) Each range's means, as "
            "departures from those of all samples."
        )
    caption += (
        f" Grey points in (a) lack {names(found.partner)}."
        if found.partner and found.points["partner"].hasnans
        else ""
    )
    note = style.thinning_note(int(found.ranges["samples"].sum()), len(found.points))
    return Chart(f"shap_dependence_{place}", caption + note, found.points, draw, 2.9)


def ranges_table(found: Explanation, names: Names) -> Table:
    """Where each driver adds most; the file has every range."""
    ranges = pd.concat([one.ranges.tail(1) for one in found.dependences], ignore_index=True)
    share, cold = "Of the samples", "In the cold season"
    table = {
        "Variable": ranges["driver"].map(names.with_unit),
        "Adds most around": ranges["value_mean"],
        share: ranges["share"],
        shap_label(names, "Adds"): ranges["shap_mean"],
        names.with_unit(): ranges["target_mean"],
        cold: ranges["cold_share"],
    }
    caption = "Means over the range in which each variable raises the prediction most."
    return Table(pd.DataFrame(table), caption, {share: percent, cold: percent}, file="driver_ranges.csv")


def range_conditions(found: Dependence, names: Names) -> Table:
    return Table(
        conditions_table(found.conditions, found.conditions["effect"].map(opening), names),
        f"Means, with the 10th to 90th percentile, in each range of the effect of {names(found.driver)}.",
        file="driver_conditions.csv",
    )


def importance_blocks(found: Explanation, names: Names) -> list[Block]:
    models = {"All variables": found.drivers}
    if found.weather and found.weather is not found.drivers:
        models = {"Weather alone": found.weather} | models
    explained = (
        "A SHAP value is what one variable adds to, or takes from, one sample's prediction, by a model that "
        "had not seen that sample. Importance is its mean size."
    )
    return [
        Paragraph(
            explained if found.signal else f"{explained} None beats chance, so the order below is noise."
        ),
        _importance_chart(models, names),
        *([_beeswarm(found.drivers, names)] if found.signal else []),
        *(
            _importance_table(title, drivers, names, "" if drivers is found.drivers else "weather_")
            for title, drivers in models.items()
        ),
    ]


def appendix_blocks(found: Explanation, names: Names) -> list[Block]:
    blocks: list[Block] = []
    if len(pairs := found.interactions.head(PAIRS)):
        table = {
            "Pair": [opening(f"{names(row.first)} × {names(row.second)}") for row in pairs.itertuples()],
            shap_label(names, "Mean absolute interaction"): pairs["mean_abs_interaction"],
            "Samples": pairs["samples"],
        }
        caption = (
            "The strongest interactions: how far a pair's joint effect departs from the sum of its two "
            "effects. Effects that multiply each other count as interacting."
        )
        blocks.append(Table(pd.DataFrame(table), caption, file="interactions.csv"))
    if len(apart := found.attribution.apart()):
        table = {
            "Term": [opening(names(term)) for term in apart["term"]],
            shap_label(names, "Mean absolute SHAP"): apart["mean_abs_shap"],
            "Stands for": apart["reason"].map(REASONS),
            "Samples": apart["samples"],
        }
        caption = "What the model credits to the date, the place and gaps. None of it counts for a driver."
        blocks.append(Table(pd.DataFrame(table), caption, file="shap_apart.csv", max_rows=TABLE_ROWS))
    return [*blocks, *(Paragraph(note, aside=True) for note in found.subsamples)]


def _importance_chart(models: dict[str, Drivers], names: Names) -> Chart:
    parts = [
        (groups := drivers.groups.head(BARS)).assign(
            model=title, name=[group_name(drivers, name, names) for name in groups["name"]]
        )
        for title, drivers in models.items()
    ]
    table = pd.concat(parts)[["model", "name", "mean_abs_shap", "lower", "upper", "beats_decoy"]]
    caption = (
        "Importance, with its 90% interval. Alike variables count together; brackets give how many more."
    )
    draw = partial(draw_importance, label=shap_label(names, "Mean absolute SHAP"))
    return Chart("shap_bar", caption, table, draw, 0.4 + style.height_for_rows(max(map(len, parts))))


def _beeswarm(drivers: Drivers, names: Names) -> Chart:
    attribution = drivers.attribution.thinned(SWARM_POINTS)
    shown = list(drivers.importance["predictor"].head(SWARM_ROWS))
    ranks = station_ranks(attribution.samples, [name for name in shown if name in attribution.predictors])
    parts = (
        pd.DataFrame(
            {
                "predictor": opening(names(name)),
                "value": attribution.values[name],
                "percentile": 100 * (ranks.get(name, float("nan")) + 0.5),
                "shap": attribution.effects[name],
            }
        )
        for name in shown
    )
    caption = (
        "A point for each held-out sample in which the variable was measured. Directions and calendar "
        "terms have no high or low, and are dark grey."
    ) + style.thinning_note(len(drivers.attribution.rows), SWARM_POINTS)
    table = pd.concat(parts).dropna(subset="shap").reset_index(drop=True)
    draw = partial(draw_beeswarm, label=shap_label(names))
    return Chart("shap_beeswarm", caption, table, draw, 0.9 + 0.22 * len(shown))


def _importance_table(title: str, drivers: Drivers, names: Names, prefix: str) -> Table:
    table = drivers.importance
    rows = list(table.itertuples())
    frame = pd.DataFrame(
        {
            "Variable": [opening(names(name)) for name in table["predictor"]],
            shap_label(names, "Importance"): table["mean_abs_shap"],
            "90% interval": [f"{number(row.lower, 2)} to {number(row.upper, 2)}" for row in rows],
            "Share": table["relative_pct"] / 100,
            "Rank": table["rank"],
            "Could rank": [
                MISSING if row.settled else f"{row.best_rank} to {row.worst_rank}" for row in rows
            ],
            "Beats chance": table["beats_decoy"].map({True: "yes", False: "no"}),
            "Direction": table["direction"].replace("unclear", MISSING),
            "Counts with": [
                MISSING if (head := drivers.group_of(name)) == name else names(head)
                for name in table["predictor"]
            ],
            "Measured": table["measured_pct"] / 100,
        }
    )
    caption = f"{title}. The share is the mean of a variable's share in each sample."
    formats = {"Share": percent, "Measured": percent}
    return Table(frame, caption, formats, sortable=True, file=f"{prefix}importance.csv", max_rows=TABLE_ROWS)
