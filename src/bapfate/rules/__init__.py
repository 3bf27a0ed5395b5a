"""Association rules: under which conditions the target is low or high."""

from bapfate.rules.conditions import Condition, RuleScore, describe_conditions, score_rule
from bapfate.rules.findings import RuleFindings
from bapfate.rules.held_out import discovery_split
from bapfate.rules.mining import mine
from bapfate.rules.procedure import find_rules, fixed_cuts
from bapfate.rules.settings import RuleSettings

__all__ = [
    "Condition",
    "RuleFindings",
    "RuleScore",
    "RuleSettings",
    "describe_conditions",
    "discovery_split",
    "find_rules",
    "fixed_cuts",
    "mine",
    "score_rule",
]
