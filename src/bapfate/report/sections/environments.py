"""The types of environment."""

from collections import Counter
from functools import partial

import pandas as pd

from bapfate.data.names import counted
from bapfate.explain import Explanation
from bapfate.explain.environments import Environments
from bapfate.explain.environments.distinct import SIGNIFICANCE, SMALLEST_FACTOR
from bapfate.explain.environments.words import has_words, type_name
from bapfate.report import style
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section, Table
from bapfate.report.charts.environments import draw_calendar, draw_profiles, draw_shares, draw_types
from bapfate.report.names import Names, names_of, opening
from bapfate.report.sections.shap_values import conditions_table, group_name, shap_label
from bapfate.report.wording import MISSING, amount, fixed, listing, p_value, percent
from bapfate.study import Study

TITLE = "Types of environment"
QUESTION = "When is it worst?"
PROFILE_ROWS = 6
MOST_STATION_ROWS = 12
PER_MILLION = {("ng/m³", "µg/m³"): 1e3, ("pg/m³", "µg/m³"): 1.0, ("ng/m³", "mg/m³"): 1.0}
"""What turns a ratio of these units into µg/g."""
METHODS = (
    "Types of environment are bands of the leading driver, the more polluted ones split by a second, with "
    "cuts where the summed held-out SHAP values change most on the logarithmic scale.",
    "Types were called distinct, and cut there first, where a jump at a cut or in a corner between two "
    "improved a smooth seasonal regression of the measurements (natural splines, first-order autoregressive "
    f"and block-robust errors, p < {SIGNIFICANCE} after allowing for the search, and a factor of at least "
    f"{SMALLEST_FACTOR}), and divided further by the SHAP values if they explained clearly less than bands.",
    "Their stability is the adjusted Rand index (Hubert and Arabie, 1985) with those of resampled periods.",
)
RAND = "Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of Classification 2, 193–218."


def sections(study: Study) -> list[Section]:
    return [environments_section(study.explanation, names_of(study))] if study.explanation else []


def environments_section(explanation: Explanation, names: Names) -> Section:
    found, samples = explanation.environments, explanation.samples
    if found.stability is None or found.explained is None:
        return Section(TITLE, [Paragraph(f"No types are shown. {found.reason}")])
    called = {number: type_name(rule, samples, names) for number, rule in found.rules.items()}
    labels = {number: f"{number}. {opening(name)}" for number, name in called.items()}
    kinds = "kinds of weather" if explanation.weather else "types"
    details: list[Block] = [
        Table(
            conditions_table(found.conditions, found.conditions["environment"].map(labels), names),
            "Means, with the 10th to 90th percentile.",
            file="environment_conditions.csv",
        ),
        _profiles(explanation, labels, names),
        *([_evidence(found, names)] if len(found.boundaries) else []),
        Paragraph(
            f"Resampled periods give types that agree with these at {fixed(found.stability)} (adjusted Rand "
            f"index: 1 is identical, 0 is chance).{_gaps(found)}"
        ),
    ]
    blocks: list[Block] = [
        Paragraph(
            f"These {len(called)} {kinds} account for {percent(found.explained)} of the variation in "
            f"{names.target}, on the logarithmic scale. {found.reason}"
        ),
        _types_table(explanation, labels, names),
        _types_chart(explanation, labels, names),
        _calendar(explanation, labels),
        Details("Pollutants and weather in each type, and how firm the types are", details),
    ]
    limits = [] if found.stable else ["The types' limits move much from one part of the record to another."]
    return Section(TITLE, blocks, [_finding(explanation, called, names)], limits, METHODS, [RAND])


def _rule(explanation: Explanation, environment: int, names: Names) -> str:
    rule = explanation.environments.rules[environment]
    return " and ".join(one.describe(explanation.samples, names(one.column)) for one in rule)


def _finding(explanation: Explanation, called: dict[int, str], names: Names) -> Finding:
    worst, rule = explanation.environments.types.iloc[-1], explanation.environments.rules[len(called)]
    name = called[len(called)]
    when = f"When it is {name}" if has_words(rule, explanation.samples) else f"With {name}"
    mean = amount(worst["mean"], names.unit)
    answer = (
        f"{when} ({_rule(explanation, len(called), names)}), {names.target} averages {mean}. That is "
        f"{percent(worst['time_share'])} of the time, and {percent(worst['exposure_share'])} of the exposure."
    )
    return Finding(QUESTION, answer, f"{when}: {mean} on average.")


def _types_table(explanation: Explanation, labels: dict[int, str], names: Names) -> Table:
    found = explanation.environments
    types = found.types
    table = pd.DataFrame(
        {
            "Type": types["environment"].map(labels),
            names.with_unit(): types["mean"],
            "Time": types["time_share"],
            "Exposure": types["exposure_share"],
        }
    )
    if found.particles:
        scale = PER_MILLION.get((names.unit or "", names.columns[found.particles].unit or ""))
        ratio = f"{names.target} per {names(found.particles)}{' (µg/g)' * bool(scale)}"
        table[names.with_unit(found.particles)] = types["particles"]
        table[ratio] = types["target_per_particles"] * (scale or 1)
    table["Rule"] = [_rule(explanation, number, names) for number in labels]
    caption = "Exposure is concentration times duration."
    formats = {"Time": percent, "Exposure": percent}
    return Table(table.iloc[::-1], caption, formats, file="environment_types.csv")


def _types_chart(explanation: Explanation, labels: dict[int, str], names: Names) -> Chart:
    found, samples = explanation.environments, explanation.samples
    used = Counter(one.column for rule in found.rules.values() for one in rule)
    x, y, *_ = [*(name for name, _ in used.most_common()), samples.target]
    points = (
        found.assignments.drop(columns="by_rule").assign(x=samples.values[x], y=samples.values[y]).dropna()
    )
    draw = partial(
        draw_types,
        means=found.types[["mean", "mean_lower", "mean_upper"]].assign(name=list(labels.values())),
        x_label=names.with_unit(x),
        y_label=names.with_unit(y),
        label=names.with_unit(),
    )
    caption = "(a) The samples of each type. (b) Its mean, with the 95% interval." + style.thinning_note(
        len(points)
    )
    table = points.iloc[style.thin(len(points))].astype({"environment": int})
    return Chart("environment_types", caption, table, draw, 2.6)


def _calendar(explanation: Explanation, labels: dict[int, str]) -> Chart:
    table = explanation.environments.assignments.drop(columns="by_rule").dropna().astype({"environment": int})
    if table["station"].nunique() > MOST_STATION_ROWS:
        months = table["start"].dt.to_period("M").dt.to_timestamp().rename("month")
        shares = pd.crosstab(months, table["environment"], normalize="index").stack(future_stack=True)
        caption = "The share of each type among a month's samples, at all stations."
        draw = partial(draw_shares, types=labels)
        return Chart("environment_calendar", caption, shares.rename("share").reset_index(), draw, 2.2)
    caption = "Each sample's type. White has none."
    if explanation.samples.days.max() < 1:  # an hour is narrower than a pixel
        counts = table.assign(start=table["start"].dt.floor("D")).value_counts(
            ["station", "start", "environment"]
        )
        days = counts[counts > 0].reset_index().drop_duplicates(["station", "start"]).sort_values("start")
        table = days.assign(end=days["start"] + pd.Timedelta(days=1))[list(table)]
        caption = "Each day's commonest type. White has none."
    stations, years = table["station"].nunique(), table["start"].max().year - table["start"].min().year + 1
    rows = stations if stations > 1 else years
    return Chart(
        "environment_calendar", caption, table, partial(draw_calendar, types=labels), 1 + 0.17 * rows
    )


def _profiles(explanation: Explanation, labels: dict[int, str], names: Names) -> Chart:
    drivers = explanation.weather or explanation.drivers
    table = pd.merge(drivers.groups["group"].head(PROFILE_ROWS), explanation.environments.profiles)
    table["name"] = [group_name(drivers, name, names) for name in table["name"]]
    draw = partial(draw_profiles, label=shap_label(names, "Mean SHAP"), types=labels)
    caption = "What the leading drivers add, on average, to the held-out predictions of each type."
    return Chart("environment_shap", caption, table, draw, 1.2 + 0.07 * len(table))


def _evidence(found: Environments, names: Names) -> Table:
    jumps = found.boundaries
    table = {
        "Cut on": [opening(names(name)) for name in jumps["predictor"]],
        "Jump (factor)": jumps["factor"],
        "In the slope on": [MISSING if pd.isna(name) else names(name) for name in jumps["slope_on"]],
        "p": jumps["p_value"],
    }
    caption = "The evidence for sharp limits. The p-values allow for the search over cuts."
    return Table(pd.DataFrame(table), caption, {"p": p_value}, file="environment_boundaries.csv")


def _gaps(found: Environments) -> str:
    rows, said = found.assignments, ""
    if guessed := int((~rows["by_rule"]).sum()):
        said += f" For {counted(guessed, 'sample')} with a gap, the month's usual value decided the type."
    if len(untyped := rows["station"][rows["environment"].isna()]):
        places = listing(untyped.unique(), 3)
        said += (
            f" At {places}, what the rules need is lacking for {counted(len(untyped), 'sample')}: no type."
        )
    return said
