"""The drivers: their order, and each leading one's effect."""

from functools import partial

import pandas as pd

from bapfate.data.names import counted
from bapfate.data.samples import Samples
from bapfate.explain import Explanation
from bapfate.explain.effects import effect_classes
from bapfate.explain.signal import SIGNIFICANCE
from bapfate.model.terms import SEASON
from bapfate.report import style
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section, Table
from bapfate.report.charts.drivers import draw_beeswarm, draw_dependence, draw_importance
from bapfate.report.wording import MISSING, listing, number, percent
from bapfate.study import Study

LUNDBERG = (
    "Lundberg, S. M. et al. (2020). From local explanations to global understanding with explainable AI for "
    "trees. Nature Machine Intelligence 2, 56–67."
)
BARS = 14
SWARM_ROWS = 12
SWARM_POINTS = 1500
CONTEXT_ROWS = 9
PAIRS = 10
REASONS = {"missing": "where it is missing", "trend": "the date", "station": "the place"}


def sections(study: Study) -> list[Section]:
    return [drivers_section(study.explanation)] if study.explanation else []


def drivers_section(explanation: Explanation) -> Section:
    samples, refits = explanation.samples, explanation.settings.refits
    answer = _answer(explanation)
    blocks: list[Block] = [
        Paragraph(
            "A SHAP value is what one predictor adds to, or takes from, one sample's prediction. Each comes "
            f"from a model that had not seen that sample. {_certainty(explanation)}"
        ),
        _importance_chart(explanation),
        *([_beeswarm(explanation)] if explanation.signal else []),
        *(
            _driver_details(explanation, driver, place)
            for place, driver in enumerate(explanation.ranges["driver"].unique(), start=1)
        ),
        Details("Importance of every predictor and group", _importance_tables(explanation)),
        *_interactions(explanation),
        *_apart(explanation),
        *(Paragraph(note, aside=True) for note in explanation.notes),
    ]
    method = (
        f"Each held-out prediction of {samples.target} was split into SHAP values (Lundberg et al., 2020). "
        "Importance is the mean absolute value where a predictor was measured; its 90% interval combines a "
        f"block bootstrap of the samples with {refits} refits of each fold on resampled blocks, beside decoy "
        "predictors made by moving real ones in time. Drivers were named only if the model had skill and "
        "the predictors' summed SHAP values rose with the measurements within season, station and fold "
        f"(ranks, over blocks of time, p < {SIGNIFICANCE})."
    )
    return Section(
        "Drivers", blocks, [Finding("What goes with it?", answer)], methods=[method], references=[LUNDBERG]
    )


def shap_label(samples: Samples, name: str = "SHAP") -> str:
    unit = samples.columns[samples.target].unit
    return f"{name} ({unit})" if unit else name


def group_name(explanation: Explanation, group: str) -> str:
    """A group under the name of its most important member, such as "temp (+4)"."""
    members = explanation.drivers.members[group]
    first = next(name for name in explanation.drivers.importance["predictor"] if name in members)
    return first if len(members) == 1 else f"{first} (+{len(members) - 1})"


def conditions_table(conditions: pd.DataFrame, by: str, samples: Samples, prefix: str = "") -> pd.DataFrame:
    """A row a variable and a column a class of samples, each cell a mean with its 10th to 90th percentile."""
    cells = [
        number(row.mean) + ("" if pd.isna(row.p10) else f" ({number(row.p10)} to {number(row.p90)})")
        for row in conditions.itertuples()
    ]
    table = conditions.assign(cell=cells).pivot(index="variable", columns=by, values="cell")
    table = table.loc[conditions["variable"].unique(), conditions[by].unique()].fillna(MISSING)
    table.columns = [f"{prefix}{name}".capitalize() for name in table.columns]
    return table.rename(lambda name: samples.columns[name].label).rename_axis("Variable").reset_index()


def _answer(explanation: Explanation) -> str:
    drivers, target = explanation.drivers, explanation.samples.target
    if not explanation.signal:
        return "Nothing was found: on held-out samples, the predictors add nothing reliable to the season."
    directions = drivers.importance.set_index("predictor")["direction"]
    phrases = []
    for name in drivers.leading[:3]:
        side = {"raises": "high ", "lowers": "low "}.get(directions[name], "")
        others = len(drivers.members[drivers.group_of(name)]) - 1
        phrases.append(f"{side}{name}" + (f" (and {counted(others, 'related column')})" if others else ""))
    if not phrases:
        return "No single predictor does better than a decoy, though together they predict a little."
    seasonal = SEASON.name in set(drivers.groups.query("beats_decoy")["group"].head(3))
    opening = "Besides the time of year, high" if seasonal else "High"
    return f"{opening} {target} goes most with {listing(phrases)}, other predictors allowed for."


def _certainty(explanation: Explanation) -> str:
    if not explanation.signal:
        return "The predictors tell nothing reliable about those samples, so the order below is noise."
    table = explanation.drivers.importance.query("role == 'predictor'")
    settled = table.query("settled and beats_decoy")["predictor"]
    ranks = f"The rank is settled for {listing(settled, 6) or 'no predictor'}."
    groups = len(explanation.drivers.groups.query("size > 1 and beats_decoy"))
    together = f", and {counted(groups, 'group')} of alike ones together" if groups else ""
    return (
        f"Decoys, which are predictors moved in time, were beaten by {table['beats_decoy'].sum()} of "
        f"{counted(len(table), 'predictor')} alone{together}. {ranks}"
    )


def _importance_chart(explanation: Explanation) -> Chart:
    drivers = explanation.drivers
    parts = [drivers.importance.head(BARS).assign(of="One by one", name=lambda table: table["predictor"])]
    caption = "Importance, with its 90% interval. Grey bars do no better than a decoy predictor."
    if (drivers.groups["size"] > 1).any():
        groups = drivers.groups.head(BARS)
        names = [group_name(explanation, group) for group in groups["group"]]
        parts.append(groups.assign(of="Alike predictors together", name=names))
        caption += " A group bears the name of its leading member, and the number of the others."
    table = pd.concat(parts)[["of", "name", "mean_abs_shap", "lower", "upper", "beats_decoy"]]
    draw = partial(draw_importance, label=shap_label(explanation.samples, "Mean absolute SHAP"))
    return Chart("shap_bar", caption, table, draw, style.height_for_rows(len(parts[0])))


def _beeswarm(explanation: Explanation) -> Chart:
    attribution = explanation.attribution
    rows = style.thin(len(attribution.rows), SWARM_POINTS)
    names = explanation.drivers.importance["predictor"].head(SWARM_ROWS)
    parts = []
    for name in names:
        values = attribution.values[name].iloc[rows]
        ordered = name in attribution.predictors and not attribution.samples.columns[name].is_direction
        percentile = 100 * values.rank(pct=True) if ordered else float("nan")
        shap = attribution.effects[name].iloc[rows]
        parts.append(
            pd.DataFrame({"predictor": name, "value": values, "percentile": percentile, "shap": shap})
        )
    caption = (
        "A point for each held-out sample in which the predictor was measured. Directions and calendar "
        "terms have no high or low, and are dark grey."
    ) + style.thinning_note(len(attribution.rows), SWARM_POINTS)
    draw = partial(draw_beeswarm, label=shap_label(explanation.samples))
    table = pd.concat(parts).dropna(subset="shap").reset_index(drop=True)
    return Chart("shap_beeswarm", caption, table, draw, 0.9 + 0.22 * len(names))


def _driver_details(explanation: Explanation, driver: str, place: int) -> Details:
    samples, attribution = explanation.samples, explanation.attribution
    ranges = explanation.ranges[explanation.ranges["driver"] == driver]
    conditions = explanation.range_conditions[explanation.range_conditions["driver"] == driver]
    points = (
        attribution.samples.keys()
        .assign(
            value=attribution.values[driver],
            shap=attribution.effects[driver],
            relative_pct=attribution.relative()[driver],
            effect=effect_classes(attribution.effects[driver]),
        )
        .dropna(subset="shap")
    )
    others = conditions[conditions["variable"] != driver].dropna(subset="departure_sd")
    spread = others.groupby("variable")["departure_sd"].std().fillna(0).drop(samples.target, errors="ignore")
    shown = pd.Series([samples.target, *spread.nlargest(CONTEXT_ROWS - 1).index], name="variable")
    draw = partial(
        draw_dependence,
        value_label=style.shorten(samples.columns[driver].label, 28),
        shap_label=shap_label(samples),
        conditions=pd.merge(shown, others),
    )
    caption = (
        f"What {driver} adds to the predicted {samples.target} (left), that as a share of all the sample's "
        "SHAP values (middle), and the variables that differ most between the ranges of that effect (right)."
    )
    summary = pd.DataFrame(
        {
            "Effect on the prediction": ranges["effect"],
            "Samples": ranges["samples"],
            shap_label(samples): [
                f"{number(row.shap_min, 2)} to {number(row.shap_max, 2)}" for row in ranges.itertuples()
            ],
            "Mean size of relative SHAP": [percent(share / 100) for share in ranges["relative_mean_pct"]],
            f"Mean {samples.columns[driver].label}": ranges["value_mean"],
            f"Mean {samples.columns[samples.target].label}": ranges["target_mean"],
            "In the cold season": ranges["cold_share"].map(percent),
        }
    )
    drawn = points.iloc[style.thin(len(points))]
    return Details(
        f"{driver}: its part in the prediction, and the conditions that go with it",
        [
            Chart(f"shap_dependence_{place}", caption + style.thinning_note(len(points)), drawn, draw, 2.9),
            Table(summary, file="driver_ranges.csv"),
            Table(
                conditions_table(conditions, "effect", samples),
                "Means, with the 10th to 90th percentile, in each range of the effect.",
                file="driver_conditions.csv",
            ),
        ],
    )


def _importance_tables(explanation: Explanation) -> list[Table]:
    def shown(table: pd.DataFrame, key: str) -> pd.DataFrame:
        rows = list(table.itertuples())
        return pd.DataFrame(
            {
                key.title(): table[key],
                shap_label(explanation.samples, "Mean absolute SHAP"): table["mean_abs_shap"],
                "90% interval": [f"{number(row.lower, 2)} to {number(row.upper, 2)}" for row in rows],
                "Relative (%)": table["relative_pct"],
                "Rank": [
                    f"{row.rank}" + ("" if row.settled else f" ({row.best_rank} to {row.worst_rank})")
                    for row in rows
                ],
                "Beats the decoys": table["beats_decoy"].map({True: "yes", False: "no"}),
            }
        )

    importance, groups = explanation.drivers.importance, explanation.drivers.groups
    single = shown(importance, "predictor").assign(
        Measured=[percent(share / 100) for share in importance["measured_pct"]]
    )
    caption = (
        "Relative importance is the mean of a predictor's share in each sample. A rank that is not settled "
        "has its 90% interval in brackets."
    )
    tables = [Table(single, caption, sortable=True, file="importance.csv")]
    if (groups["size"] > 1).any():
        caption = "The summed SHAP values of predictors that are alike, ranked among all groups."
        tables.append(
            Table(shown(groups[groups["size"] > 1], "group"), caption, file="importance_groups.csv")
        )
    return tables


def _interactions(explanation: Explanation) -> list[Details]:
    pairs = explanation.interactions.head(PAIRS)
    if not len(pairs):
        return []
    table = pd.DataFrame(
        {
            "Pair": pairs["first"] + " × " + pairs["second"],
            shap_label(explanation.samples, "Mean absolute interaction"): pairs["mean_abs_interaction"],
            "Samples": pairs["samples"],
        }
    )
    caption = (
        "How far a pair's joint effect departs from the sum of its two effects, on a subsample. Effects that "
        "multiply each other count as interacting."
    )
    return [Details("Strongest interactions", [Table(table, caption, file="interactions.csv")])]


def _apart(explanation: Explanation) -> list[Details]:
    apart = explanation.attribution.apart()
    if not len(apart):
        return []
    table = pd.DataFrame(
        {
            "Term": apart["term"],
            "Stands for": apart["reason"].map(REASONS),
            "Samples": apart["samples"],
            shap_label(explanation.samples, "Mean absolute SHAP"): apart["mean_abs_shap"],
        }
    )
    caption = (
        "A gap in a predictor can tell the model the date, as the trend does. None of this counts as a "
        "driver's effect, or defines a type."
    )
    return [Details("Attribution to gaps, trend and station", [Table(table, caption, file="shap_apart.csv")])]
