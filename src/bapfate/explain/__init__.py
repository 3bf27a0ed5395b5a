"""What held-out SHAP values say: drivers, types of environment, and the series without the weather."""

from bapfate.explain.beside_rules import agreement
from bapfate.explain.explanation import Explanation, check, explain
from bapfate.explain.rule_levels import shap_cuts
from bapfate.explain.settings import ExplainSettings

__all__ = ["ExplainSettings", "Explanation", "agreement", "check", "explain", "shap_cuts"]
