"""Both papers together: what SHAP, the rules and PCA each say of every predictor."""

import numpy as np
import pandas as pd

from bapfate.explain.drivers import Drivers
from bapfate.explain.explanation import Explanation
from bapfate.rules import RuleFindings

SMALLEST_LOADING = 0.3
"""A smaller loading gives no direction."""
LEADING_RANKS = 3
SIDES = {"raises": "goes with more", "lowers": "goes with less"}
LONE_LEADS = {
    "rules": "leads in the rules, but does not beat the decoys in SHAP",
    "shap": "leads in SHAP, but is in the rules' lower half",
}
COLUMNS = [
    "predictor",
    "shap_rank",
    "mean_abs_shap",
    "beats_decoy",
    "shap_direction",
    "sensitivity_rank",
    "rule_direction",
    "pca_loading",
    "pca_direction",
    "disagreement",
    "leads_only_in",
]


def agreement(explanation: Explanation, rule_findings: RuleFindings) -> pd.DataFrame:
    """A row a predictor, by SHAP rank. `disagreement` is empty, or says where the three views part."""
    shap = explanation.drivers.importance.query("role == 'predictor'")
    factors = rule_findings.factors[["predictor", "direction", "sensitivity_rank", "pca_loading"]]
    table = shap.merge(factors, on="predictor", how="left", suffixes=("_shap", "_rule"))
    loading = table["pca_loading"].astype(float)
    table = table.assign(
        shap_rank=np.arange(1, len(table) + 1),
        shap_direction=table["direction_shap"],
        rule_direction=table["direction_rule"].fillna("unclear"),
        pca_direction=np.select(
            [loading >= SMALLEST_LOADING, loading <= -SMALLEST_LOADING], ["raises", "lowers"], "unclear"
        ),
    )
    table["leads_only_in"] = _lone_leaders(table, explanation.drivers)
    table["disagreement"] = [_disagreement(row) for _, row in table.iterrows()]
    return table[COLUMNS]


def _lone_leaders(table: pd.DataFrame, drivers: Drivers) -> np.ndarray:
    """Rules credit each of several alike predictors in full, and SHAP shares it: compare as groups."""
    groups, rule_ranks = table["predictor"].map(drivers.group_of), table["sensitivity_rank"].astype(float)
    in_rules = (rule_ranks <= LEADING_RANKS) & ~groups.isin(drivers.leading)
    trails = rule_ranks.groupby(groups).transform("min") > max(LEADING_RANKS, rule_ranks.count() / 2)
    in_shap = table["beats_decoy"] & (table["shap_rank"] <= LEADING_RANKS) & trails
    return np.select([in_rules, in_shap], list(LONE_LEADS), "")


def _disagreement(row: pd.Series) -> str:
    views = {"SHAP": row["shap_direction"], "rules": row["rule_direction"], "PCA": row["pca_direction"]}
    points = []
    if {"raises", "lowers"} <= set(views.values()):
        said = (f"{view}: {SIDES[direction]}" for view, direction in views.items() if direction != "unclear")
        points.append(f"opposite directions ({', '.join(said)})")
    if row["leads_only_in"]:
        points.append(LONE_LEADS[row["leads_only_in"]])
    return "; ".join(points)
