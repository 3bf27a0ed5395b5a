"""When the target is high or low: the rules, and how they fared on periods kept apart."""

from functools import partial

import pandas as pd

from bapfate.data.names import counted
from bapfate.data.samples import Samples
from bapfate.report import style
from bapfate.report.blocks import Block, Bullets, Chart, Details, Finding, Heading, Paragraph, Section, Table
from bapfate.report.charts import rules as charts
from bapfate.report.names import Names, names_of, opening
from bapfate.report.sections.factors import factors_section
from bapfate.report.wording import fixed, listing, percent, period
from bapfate.rules import RuleFindings
from bapfate.rules.confirmation import ONLY_SEASON, UNDECIDED, WITHIN_SEASONS
from bapfate.study import Study

QUESTION = "When is it worst?"
SHOWN_HIGH, SHOWN_LOW = 3, 2
SEASON_CAVEATS = {
    ONLY_SEASON: ", but this only restates the season",
    UNDECIDED: ", though this may only restate the season",
}
BEYOND_SEASON = {WITHIN_SEASONS: "yes", ONLY_SEASON: "no", UNDECIDED: "unclear"}
REFERENCES = [
    "Agrawal, R. and Srikant, R. (1994). Fast algorithms for mining association rules. Proceedings of the "
    "20th International Conference on Very Large Data Bases, 487–499.",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics 6(2), 65–70.",
]
CUTS = {
    "quantiles": "levels of equal size, as far as ties allowed",
    "kmeans": "levels by exact one-dimensional k-means",
    "shap": "levels, where the SHAP values of a model of the discovery periods change or else by quantiles",
}
FILTERS = {
    "significant": "; a rule was kept only if each of its conditions clearly raised the confidence",
    "no_improvement": "; a rule was dropped if a shorter one had at least its confidence",
    "equal": "; a rule was dropped if a shorter one had the same confidence",
    "none": "",
}


def sections(study: Study) -> list[Section]:
    found = study.rules
    if found is None:
        return []
    names, as_in_paper = names_of(study), found.settings.find_on == "all"
    worded = partial(_worded, samples=study.samples, names=names)
    leading = worded(found.leading)
    blocks = _leading(found, leading, names)
    if as_in_paper:
        blocks = [*_paper_protocol(found, worded(found.commonest)), *blocks]
    section = Section(
        "Rules for high and low levels",
        blocks,
        findings=[_finding(found, leading, names)],
        limits=_limits(found),
        methods=_methods(found, names),
        references=REFERENCES,
        appendix=[
            *_all_rules(worded(found.tested), "rules_tested.csv" if as_in_paper else "rules.csv", names),
            Bullets(found.notes),
            *_levels(found, names),
            *_periods(found),
        ],
    )
    return [section, factors_section(found, names)]


def _worded(rules: pd.DataFrame, samples: Samples, names: Names) -> pd.DataFrame:
    """The rules with their conditions under display names, a line each, and their consequent's range."""
    texts = {
        one: one.describe(samples, names(one.column))
        for one in {one for rule in rules["conditions"] for one in rule}
    }
    return rules.assign(
        lines=["\n".join(texts[one] for one in rule[:-1]) for rule in rules["conditions"]],
        antecedent=[" and ".join(texts[one] for one in rule[:-1]) for rule in rules["conditions"]],
        limits=[rule[-1].describe_range(samples) for rule in rules["conditions"]],
    )


def _finding(found: RuleFindings, leading: pd.DataFrame, names: Names) -> Finding:
    if found.worst is None:
        answer = f"No rule for {found.target_levels[-1]} {names.target} held on periods that were kept apart."
        return Finding(QUESTION, answer)
    rule = leading.loc[found.worst.name]
    claim = (
        f"With {rule['antecedent']}, {names.target} was {rule['level']} ({rule['limits']}) in "
        f"{percent(rule['held_out_confidence'])} of held-out samples, against "
        f"{percent(rule['held_out_base_rate'])} of all"
    )
    caveat = SEASON_CAVEATS.get(rule["season"], "")
    brief = f"{rule['antecedent']}: {percent(rule['held_out_confidence'])} {rule['level']}{caveat}"
    return Finding(QUESTION, f"{claim}{caveat}.", brief)


def _limits(found: RuleFindings) -> list[str]:
    where_found, held_out = map(found.mean_confidence, ("discovery_confidence", "held_out_confidence"))
    if found.settings.find_on != "all" or where_found is None or held_out is None:
        return []
    return [
        f"Rules found by the paper's protocol average {percent(where_found)} confidence where they were "
        f"found, and {percent(held_out)} on other periods."
    ]


def _paper_protocol(found: RuleFindings, commonest: pd.DataFrame) -> list[Block]:
    few = int((found.rules["hits"] <= 3).sum())
    table = _columns(
        found.by_size,
        level="Level",
        size="Conditions",
        rules="Rules",
        median_hits="Median hits",
        confidence="Confidence",
        discovery_confidence="Repeat: where found",
        held_out_confidence="Repeat: held out",
        held_out_base_rate="Base rate",
    )
    listed = _columns(commonest, antecedent="If", level="Level", hits="Hits", confidence="Confidence")
    return [
        Heading("The paper's protocol"),
        Paragraph(
            f"On all samples, the thresholds give {counted(len(found.rules), 'rule')}; {few:,} rest on three "
            "samples or fewer. Their confidence is measured on the samples that chose them. To show what it "
            "is worth, the whole protocol was repeated on the discovery periods alone, and the rules that it "
            "gave there were counted again on the held-out periods."
        ),
        Table(
            table,
            "Mean confidence by level and number of conditions",
            dict.fromkeys(table.columns[4:], percent) | {"Median hits": partial(fixed, decimals=0)},
            file="rules_by_size.csv",
        ),
        Details(
            "The rules with the most hits, for each level and number of conditions",
            [Table(listed, "", {"Confidence": percent}, sortable=True, filterable=True, file="rules.csv")],
        ),
        Heading("Rules of the repeat that held"),
    ]


def _leading(found: RuleFindings, leading: pd.DataFrame, names: Names) -> list[Block]:
    lowest, highest = found.target_levels[0], found.target_levels[-1]
    high, low = (_most_telling(leading[leading["level"] == level]) for level in (highest, lowest))
    rules = leading if found.settings.find_on == "all" else pd.concat([high[:SHOWN_HIGH], low[:SHOWN_LOW]])
    if rules.empty:
        return [Paragraph(f"No rule for high or low {names.target} is confirmed. {found.why_none or ''}")]
    drawn = [
        "level",
        "held_out_confidence",
        "held_out_low",
        "held_out_high",
        "held_out_base_rate",
        "month_rate",
    ]
    levels = listing(
        dict.fromkeys(rules["level"] + " is " + rules["limits"].str.replace(" ", "\N{NO-BREAK SPACE}"))
    )
    return [
        Paragraph(
            f"Rules were found on every second period and tested on the others, where "
            f"{found.tested['confirmed'].sum():,} of {len(found.tested):,} held. For {names.target}, "
            f"{levels}."
        ),
        Table(_outcomes(rules, names), file="rules_leading.csv"),
        Chart(
            "rules_leading",
            "The leading rules on held-out periods, with 95% intervals. A dot on its diamond tells no more "
            "than the calendar.",
            rules[["lines", *drawn]].rename(columns={"lines": "antecedent"}),
            partial(charts.draw_rules, levels=found.target_levels, target=names.target),
            height=1.0 + 0.135 * max(2, min(4, int(rules["size"].max()))) * len(rules),
        ),
    ]


def _most_telling(rules: pd.DataFrame) -> pd.DataFrame:
    """Rules that only restate the season are shown where there are no others."""
    beyond = rules[rules["season"] != ONLY_SEASON]
    return beyond if len(beyond) else rules


def _outcomes(rules: pd.DataFrame, names: Names) -> pd.DataFrame:
    held_out = [
        f"{percent(rule.held_out_confidence)} "
        f"({fixed(100 * rule.held_out_low, 0)}–{percent(rule.held_out_high)}) {rule.level}"
        if rule.held_out_matches
        else None
        for rule in rules.itertuples()
    ]
    return pd.DataFrame(
        {
            "If": rules["antecedent"],
            f"{opening(names.target)}, held out (95% interval)": held_out,
            "Samples": [
                f"{rule.held_out_hits:,} of {rule.held_out_matches:,}" for rule in rules.itertuples()
            ],
            "Beyond the season": rules["season"].map(BEYOND_SEASON),
        }
    )


def _all_rules(tested: pd.DataFrame, file: str, names: Names) -> list[Block]:
    if tested.empty:
        return []
    mean = f"Mean, {names.unit}" if names.unit else "Mean"
    table = _outcomes(tested, names).assign(
        Verdict=tested["confirmed"].map({True: "confirmed", False: "unproven"}),
        Lift=tested["lift"],
        **{mean: tested["mean_target"]},
    )
    caption = (
        f"All {counted(len(tested), 'tested rule')}. A rule goes beyond the season if it also beats the "
        "samples of the same station and calendar month. Lift and mean are of all samples."
    )
    return [Table(table, caption, {"Lift": fixed}, sortable=True, filterable=True, file=file, max_rows=300)]


def _levels(found: RuleFindings, names: Names) -> list[Block]:
    levels = found.levels[found.levels["variable"].isin(found.levels["variable"].unique()[: style.MOST_ROWS])]
    blocks: list[Block] = [
        Chart(
            "rules_levels",
            "The variables' levels, with their upper limits; levels.csv has them all. Sectors of a wind "
            "direction run clockwise.",
            levels.assign(variable=levels["variable"].map(names.with_unit)),
            charts.draw_cuts,
            height=style.height_for_rows(levels["variable"].nunique()) + 0.2,
        )
    ]
    if len(found.elbow):
        caption = "The elbow plot: exact k-means' sum of squared errors (SSE). Dotted: the levels in use."
        draw = partial(charts.draw_elbow, target=names.target, levels=found.settings.levels)
        elbow = found.elbow.assign(variable=found.elbow["variable"].map(names))
        blocks.append(Chart("rules_elbow", caption, elbow, draw, height=2.6))
    return blocks


def _periods(found: RuleFindings) -> list[Block]:
    periods = found.periods
    table = pd.DataFrame(
        {
            "Period": list(map(period, periods["start"], periods["end"])),
            "Use": periods["use"],
            "Samples": periods["samples"],
        }
    )
    survivors = pd.DataFrame(
        [(f"rules.{key}={getattr(found.settings, key)}", count) for key, count in found.survivors.items()],
        columns=["After", "Rules left"],
    )
    return [
        Table(table, "The periods", file="rules_periods.csv"),
        Table(survivors, "What each threshold left"),
    ]


def _methods(found: RuleFindings, names: Names) -> list[str]:
    settings, tested = found.settings, len(found.tested)
    length = (
        "any number of conditions"
        if found.max_length is None
        else f"up to {counted(found.max_length, 'condition')}"
    )
    own_cuts = f" (fixed cuts for {listing(map(names, settings.fixed_cuts))})" if settings.fixed_cuts else ""
    rows = (
        "all samples, and again on the discovery periods"
        if settings.find_on == "all"
        else "the discovery periods"
    )
    thresholds = [
        text.format(least)
        for text, least in (
            ("support ≥ {:g}", settings.min_support),
            ("confidence ≥ {:g}", settings.min_confidence),
            ("lift ≥ {:g}" + " where attainable" * (settings.min_lift > 1), settings.min_lift),
        )
        if least
    ]
    return [
        "For association rules, the record was parted into alternating discovery and held-out periods.",
        f"On {rows}, variables were cut into {settings.levels} {CUTS[settings.cuts]}{own_cuts}, and rules of "
        f"{length} were mined by Apriori (Agrawal and Srikant, 1994; "
        f"{', '.join(thresholds) or 'no thresholds'}){FILTERS[settings.redundancy]}.",
        f"On the held-out periods, the most promising ({tested:,}) were compared with their level's rate at "
        "the same stations, overall and within calendar months, allowing for covariance over time and "
        f"between stations, at a family-wise error of {100 * settings.error_rate:g}% (Holm, 1979).",
    ]


def _columns(table: pd.DataFrame, **headers: str) -> pd.DataFrame:
    return table[list(headers)].rename(columns=headers)
