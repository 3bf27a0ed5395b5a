"""A smooth additive model under tuned XGBoost trees, scored on rows that it never saw, and explained."""

from bapfate.model.estimator import Regressor, fit
from bapfate.model.fitted import Model
from bapfate.model.prediction import Prediction, predict
from bapfate.model.searches import studies_of
from bapfate.model.settings import ModelSettings
from bapfate.model.terms import Term
from bapfate.model.validation import HeldOutFold, Validation, validate

__all__ = [
    "HeldOutFold",
    "Model",
    "ModelSettings",
    "Prediction",
    "Regressor",
    "Term",
    "Validation",
    "fit",
    "predict",
    "studies_of",
    "validate",
]
