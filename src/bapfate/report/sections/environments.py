"""The types of environment."""

from functools import partial

import pandas as pd

from bapfate.data.names import counted
from bapfate.explain import Explanation
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section, Table
from bapfate.report.charts.environments import draw_calendar, draw_profiles
from bapfate.report.sections.drivers import conditions_table, group_name, shap_label
from bapfate.report.wording import amount, fixed, listing, p_value, percent
from bapfate.study import Study

TITLE = "Types of environment"
QUESTION = "Are there distinct situations?"
PROFILE_ROWS = 7
METHOD = (
    "Types of environment are the leaves of a small tree over the leading predictors. They were called "
    "distinct if the measured concentration jumps at each cut (local linear regression discontinuity); "
    "otherwise the tree was fitted to the held-out SHAP values, and its bands were kept if refitted models "
    "reproduce them (adjusted Rand index)."
)


def sections(study: Study) -> list[Section]:
    return [environments_section(study.explanation)] if study.explanation else []


def environments_section(explanation: Explanation) -> Section:
    found, samples = explanation.environments, explanation.samples
    if found.verdict == "none" or found.stability is None:
        return Section(
            TITLE,
            [Paragraph(f"No types are shown. {found.reason}")],
            [Finding(QUESTION, "None were found.")],
            methods=[METHOD],
        )
    blocks: list[Block] = [
        Paragraph(
            f"The samples fall into {len(found.types)} {found.verdict} types, numbered from the cleanest. "
            f"{found.reason} Refitted models place the limits with an agreement of {fixed(found.stability)} "
            "(adjusted Rand index: 1 is identical, 0 is chance)."
        ),
        _types_table(explanation),
        _calendar(explanation),
        Details("What the model credits in each type", [_profiles(explanation)]),
        Details(
            "Conditions in each type",
            [
                Table(
                    conditions_table(found.conditions, "environment", samples, "type "),
                    "Means, with the 10th to 90th percentile.",
                    file="environment_conditions.csv",
                )
            ],
        ),
    ]
    if len(found.boundaries):
        jumps = found.boundaries.set_axis(["Cut on", "Jump (standard deviations)", "p"], axis=1)
        caption = "The p-values do not allow for the search over cuts; only very small ones are accepted."
        blocks.append(Details("The evidence for sharp limits", [Table(jumps, caption, {"p": p_value})]))
    if guessed := int((~found.assignments["by_rule"]).sum()):
        text = f"For {counted(guessed, 'sample')} with a gap, the month's usual value decided the type."
        blocks.append(Paragraph(text, aside=True))
    return Section(TITLE, blocks, [Finding(QUESTION, _answer(explanation))], methods=[METHOD])


def _answer(explanation: Explanation) -> str:
    found, samples = explanation.environments, explanation.samples
    worst = found.types.iloc[-1]
    verdict = (
        f"Yes, {len(found.types)}, with sharp limits."
        if found.verdict == "distinct"
        else f"No sharp ones, but {len(found.types)} stable bands."
    )
    return (
        f"{verdict} The most polluted ({worst['rule']}) holds {percent(worst['time_share'])} of the time and "
        f"{percent(worst['exposure_share'])} of the exposure, averaging "
        f"{amount(worst['mean'], samples.columns[samples.target].unit)}."
    )


def _types_table(explanation: Explanation) -> Table:
    found, samples = explanation.environments, explanation.samples
    types = found.types
    credited = found.profiles[found.profiles["mean_abs_shap"] > 0].sort_values(
        "mean_abs_shap", ascending=False
    )
    leading = {
        number: listing(group_name(explanation, group) for group in rows["group"].head(2))
        for number, rows in credited.groupby("environment")
    }
    table = pd.DataFrame(
        {
            "Type": types["environment"],
            "Rule": types["rule"],
            "Time": types["time_share"].map(percent),
            "Exposure": types["exposure_share"].map(percent),
            f"Mean {samples.columns[samples.target].label}": types["mean"],
            "In the cold season": types["cold_share"].map(percent),
            "Usual level": [f"{row.level} ({percent(row.confidence)})" for row in types.itertuples()],
            "Leading drivers": types["environment"].map(leading),
        }
    )
    caption = (
        "Exposure is concentration times duration. The usual level is the third of all concentrations that "
        "is commonest in the type, with the rule's confidence for it. These figures describe "
        "the record that the types were found in."
    )
    return Table(table, caption, file="environment_types.csv")


def _calendar(explanation: Explanation) -> Chart:
    found, samples = explanation.environments, explanation.samples
    table, caption = found.assignments.drop(columns="by_rule"), "Each sample's type. White is unsampled."
    if samples.days.max() < 1:  # an hour is narrower than a pixel
        counts = table.assign(start=table["start"].dt.floor("D")).value_counts(
            ["station", "start", "environment"]
        )
        table = counts[counts > 0].reset_index().drop_duplicates(["station", "start"]).sort_values("start")
        table = table.assign(end=table["start"] + pd.Timedelta(days=1))[
            ["station", "start", "end", "environment"]
        ]
        caption = "Each day's commonest type. White is unsampled."
    years = table["start"].max().year - table["start"].min().year + 1
    rows = len(samples.stations) if len(samples.stations) > 1 else years
    draw = partial(
        draw_calendar, rules=dict(zip(found.types["environment"], found.types["rule"], strict=True))
    )
    return Chart("environment_calendar", caption, table, draw, 0.6 + 0.17 * (rows + len(found.types)))


def _profiles(explanation: Explanation) -> Chart:
    found = explanation.environments
    groups = explanation.drivers.groups["group"].head(PROFILE_ROWS)
    table = pd.merge(groups, found.profiles)
    table["group"] = [group_name(explanation, group) for group in table["group"]]
    draw = partial(draw_profiles, label=shap_label(explanation.samples, "Mean SHAP"))
    caption = "The mean effect of the leading drivers on each type's held-out samples."
    return Chart("environment_shap", caption, table, draw, 1.0 + 0.09 * len(table))
