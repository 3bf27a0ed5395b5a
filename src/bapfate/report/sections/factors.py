"""What the rules say of each factor, and whether the PCA agrees."""

from functools import partial
from typing import Any

import pandas as pd

from bapfate.data.names import counted
from bapfate.report import style
from bapfate.report.blocks import Block, Chart, Paragraph, Section, Table
from bapfate.report.charts import rules as charts
from bapfate.report.names import Names, opening
from bapfate.report.wording import fixed, listing, percent
from bapfate.rules import RuleFindings

MOST_NAMED = 5
MOST_COMPONENTS = 3
DIRECTIONS = {"raises": "more", "lowers": "less", "unclear": "unclear"}
WITHIN, OVERALL = "within station and month", "over the whole year"
JOLLIFFE = "Jolliffe, I. T. (2002). Principal Component Analysis, 2nd edition. Springer."


def factors_section(found: RuleFindings, names: Names) -> Section:
    """It leads under the paper's protocol, and is otherwise in the appendix."""
    as_in_paper = found.settings.keeps_seasons
    factors = found.factors.sort_values("sensitivity_rank", kind="stable", ignore_index=True)
    factors["predictor"] = factors["predictor"].map(names)
    blocks: list[Block] = [Paragraph("There are no pairs of rules by which to compare the factors.")]
    if factors[["change", "sensitivity_rank"]].notna().any(axis=None):
        blocks = [
            Paragraph(" ".join(_sentences(factors, names, as_in_paper))),
            _chart(factors.head(style.MOST_ROWS), found, names),
            _table(factors, names),
        ]
    blocks += _components(found, names)
    methods = (
        f"The direction of each factor was taken {OVERALL if as_in_paper else WITHIN}, from pairs of rules "
        "that differ in one condition, with Holm's correction. It was checked against an unrotated principal "
        "component analysis of the correlation matrix, keeping eigenvalues above 1 (Jolliffe, 2002)."
    )
    return Section(
        "Factors and PCA",
        blocks if as_in_paper else [],
        methods=[methods],
        references=[JOLLIFFE],
        appendix=[] if as_in_paper else blocks,
    )


def _chart(factors: pd.DataFrame, found: RuleFindings, names: Names) -> Chart:
    shown, other = ("", "within_month_") if found.settings.keeps_seasons else ("within_month_", "")
    table = factors[["predictor", "direction", "sensitivity_rank", "rank_low", "rank_high"]].assign(
        **{name: factors[shown + name] for name in ("change", "change_low", "change_high")},
        predictor=factors["predictor"].map(opening),
        other_change=factors[f"{other}change"],
    )
    return Chart(
        "rules_factors",
        f"(a) The change in confidence, {WITHIN if shown else OVERALL}, between rules that differ only in "
        "the factor's level, as that level rises. (b) The factors ranked by how often theirs is the better "
        f"condition for {found.target_levels[0]} {names.target}. Lines are 95% intervals.",
        table,
        partial(charts.draw_factors, target=names.target, other=WITHIN if other else OVERALL),
        height=style.height_for_rows(len(factors)) + 0.45,
    )


def _sentences(factors: pd.DataFrame, names: Names, as_in_paper: bool) -> list[str]:
    sentences = [_directions(factors, "direction", OVERALL, names)] if as_in_paper else []
    sentences.append(_directions(factors, "within_month_direction", WITHIN, names))
    clear = factors[factors["direction"] != "unclear"].dropna(subset="pca_agrees")
    if len(clear):
        against = clear.loc[~clear["pca_agrees"].astype(bool), "predictor"]
        sentences.append(
            f"The PCA agrees with {len(clear) - len(against)} of {counted(len(clear), 'clear direction')}"
            f"{f', but not for {listing(against, MOST_NAMED)}' if len(against) else ''}."
        )
    ranked = factors.dropna(subset="sensitivity_rank")
    if len(ranked) > 1:
        first = ranked.iloc[0]
        sentences.append(
            f"{opening(first['predictor'])} is the most sensitive factor, and keeps that rank in "
            f"{percent(first['rank_stability'])} of bootstrap draws. The ranking includes the season."
        )
        if len(unranked := factors["predictor"].drop(ranked.index)):
            sentences.append(f"The ranking lacks {listing(unranked, MOST_NAMED)}.")
    return sentences


def _directions(factors: pd.DataFrame, column: str, scope: str, names: Names) -> str:
    sides = [
        f"{verb} with {listing(own, MOST_NAMED)}"
        for direction, verb in (("raises", "rises"), ("lowers", "falls"))
        if len(own := factors.loc[factors[column] == direction, "predictor"])
    ]
    if not sides:
        return f"{opening(scope)}, no factor has a clear direction."
    return f"{opening(scope)}, {names.target} {'; it '.join(sides)}."


def _table(factors: pd.DataFrame, names: Names) -> Table:
    caption = "Shifts are in points of confidence."
    shifts = {
        "Shift within months": 100 * factors["within_month_change"],
        "Over the year": 100 * factors["change"],
    }
    if "listed_change" in factors:
        shifts["Listed rules"] = 100 * factors["listed_change"]
        caption += " The paper pairs only the listed rules, which differ by little but their luck."
    agrees = factors["pca_agrees"].astype(object).map({True: "yes", False: "no"})
    table = pd.DataFrame(
        {
            "Factor": factors["predictor"].map(opening),
            f"Higher goes with … {names.target}": factors["direction"].map(DIRECTIONS),
            **shifts,
            "Rank": factors["sensitivity_rank"].astype(float),
            "Rank kept": factors["rank_stability"],
            "PCA loading": factors["pca_loading"],
            "PCA agrees": agrees.where(factors["direction"] != "unclear"),
        }
    )
    formats = dict.fromkeys(shifts, partial(fixed, decimals=1))
    others: dict[str, Any] = {"Rank": partial(fixed, decimals=0), "Rank kept": percent, "PCA loading": fixed}
    return Table(table, caption, formats | others, sortable=True, file="factors.csv", max_rows=60)


def _components(found: RuleFindings, names: Names) -> list[Block]:
    components = found.components
    if names.target_column not in components.loadings.index or len(components.variance) < 2:
        return []
    kept = components.variance[components.variance["kept"]]
    closeness = components.correlation[names.target_column].abs().drop(names.target_column)
    drawn = components.correlation.index.drop(closeness.index.drop(closeness.nlargest(style.MOST_ROWS).index))
    labels = [opening(components.name_of(variable, names)) for variable in drawn]
    correlation, loadings = (
        part.set_axis(labels).rename_axis("variable").reset_index(allow_duplicates=True)
        for part in (
            components.correlation.loc[drawn, drawn].set_axis(labels, axis=1),
            components.loadings.loc[drawn].iloc[:, :MOST_COMPONENTS],
        )
    )
    height, scope = style.height_for_rows(len(drawn)), OVERALL if found.settings.keeps_seasons else WITHIN
    some = f" The {style.MOST_ROWS} closest to {names.target} are drawn." * (len(closeness) > style.MOST_ROWS)
    return [
        Chart(
            "rules_correlation",
            f"Correlations {scope}, each on the samples that have both values (correlation.csv).{some}",
            correlation,
            charts.draw_correlation,
            height=height + 1.2,
        ),
        Paragraph(
            f"The PCA keeps {counted(len(kept), 'component')}, with "
            f"{fixed(kept['cumulative_pct'].iloc[-1], 0)}% of the variance (pca_variance.csv). A factor "
            f"whose loading has the sign of {names.target}'s rises with it along that component."
        ),
        Chart(
            "rules_pca",
            f"Loadings on the first components, with their share of the variance; {names.target} is in black "
            "(pca_loadings.csv).",
            loadings,
            partial(charts.draw_components, shares=kept["variance_pct"].tolist()),
            height=height + 0.2,
        ),
    ]
