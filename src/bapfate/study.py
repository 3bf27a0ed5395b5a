"""The whole study in one call, for a notebook as for the command line."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from bapfate.assess.network import Network, survey_network
from bapfate.assess.outlook import Outlook, outlook
from bapfate.assess.unmeasured import Unmeasured, estimate_unmeasured
from bapfate.data import Samples, samples_table, suspects_table
from bapfate.data.names import find_name
from bapfate.data.seasons import is_cold_season
from bapfate.data.stations import pairing_table
from bapfate.describe import Description, describe
from bapfate.display import Displayed
from bapfate.errors import InputError, require, warn_of_failure
from bapfate.explain import Explanation, agreement, check, explain, shap_cuts
from bapfate.explain.weather.normalisation import Normalisation, normalise
from bapfate.model import Model, Validation, fit, studies_of, validate
from bapfate.model.searches import labelled_trials
from bapfate.model.threads import single_threaded_blas, worker_count
from bapfate.rules import RuleFindings, find_rules, fixed_cuts
from bapfate.study_settings import BUILDS_ON, STEPS, StudySettings

if TYPE_CHECKING:
    import optuna
    import shap

__all__ = ["Study", "StudySettings", "run_study"]

log = logging.getLogger(__name__)

Result = (
    Description | Validation | Explanation | Normalisation | RuleFindings | Outlook | Unmeasured | Network
)
NO_MODEL = "This study has no model. Run it with model among its steps."
FORMAT = 1
"""Of summary.json and the tables beside it."""


@dataclass(frozen=True, eq=False)
class Study(Displayed):
    """A step that did not run has None."""

    samples: Samples
    settings: StudySettings
    description: Description | None = None
    validation: Validation | None = None
    model: Model | None = None
    """Fitted on all rows."""
    explanation: Explanation | None = None
    rules: RuleFindings | None = None
    agreement: pd.DataFrame | None = None
    """What SHAP, the rules and PCA each say of every predictor."""
    normalisation: Normalisation | None = None
    """The trend and the change, which `explain` and `assess` both give."""
    outlook: Outlook | None = None
    unmeasured: Unmeasured | None = None
    network: Network | None = None
    """With several stations, a row for each from all the steps that ran."""
    seconds: dict[str, float] = field(default_factory=dict)
    not_run: dict[str, str] = field(default_factory=dict)
    """The steps that were asked for and could not run, each with the reason."""
    crashed: bool = False
    """Whether one of those reasons is a fault of ours."""

    @property
    def trials(self) -> pd.DataFrame | None:
        """Every candidate of every search. The final model's have the fold "final"."""
        if self.validation is None or self.model is None:
            return None
        if self.validation.selection is not None:
            return self.validation.trials
        return pd.concat(
            [self.validation.trials, labelled_trials({"final": self.model.trials})], ignore_index=True
        )

    def searches(self) -> dict[str, "optuna.Study"]:
        """Each tuning as an Optuna study, by fold: "1", "2"... and "final"."""
        require(self.trials is not None, NO_MODEL)
        return studies_of(self.trials)

    def shap_values(self, *, permutation: bool = False) -> "shap.Explanation":
        """Of each held-out sample, by the model that did not see it, in the target's unit.

        With `permutation`, shap's permutation explainer computes them, far more slowly.
        """
        if self.validation is None:
            raise InputError(NO_MODEL)
        return self.validation.shap_values(self.samples, permutation=permutation)

    def tables(self) -> dict[str, pd.DataFrame]:
        """By the stem of their file in a run's folder."""
        tables = {"samples": samples_table(self.samples), "trials": self.trials, "agreement": self.agreement}
        tables["suspects"] = suspects_table(self.samples)
        if len(pairs := pairing_table(self.samples.sites)):
            tables["weather_pairs"] = pairs
        for result in self._results():
            tables |= result.tables()
        return {name: table for name, table in tables.items() if table is not None}

    def documents(self) -> dict[str, str]:
        """The text of the files that are no tables, by name."""
        return self.network.documents() if self.network else {}

    def summary(self) -> dict[str, Any]:
        trials = self.trials
        summary = {
            "format": FORMAT,
            "data": self.samples.name,
            "simulated": self.samples.simulated,
            "target": self.samples.target,
            "samples": len(self.samples),
            "evaluations": 0 if trials is None else len(trials),
            "seconds": dict(self.seconds),
            "notes": [*self.samples.notes, *(note for result in self._results() for note in result.notes)],
        }
        if self.not_run:
            summary["not_run"] = dict(self.not_run)
        if self.model is not None:
            summary["hyperparameters"] = dict(self.model.hyperparameters)
        for result in self._results():
            own = result.summary()
            summary |= {"normalisation": own} if isinstance(result, Normalisation) else own
        return summary

    def _described(self) -> str:
        samples = self.samples
        steps = [step for step in STEPS if step in self.seconds and step not in self.not_run]
        return f"{len(samples):,} samples of {samples.target} from {samples.name}; ran {', '.join(steps)}"

    def _results(self) -> list[Result]:
        # An explanation holds its normalisation.
        weather = self.explanation or self.normalisation
        results = (
            self.description,
            self.validation,
            weather,
            self.rules,
            self.outlook,
            self.unmeasured,
            self.network,
        )
        return [result for result in results if result is not None]


def run_study(samples: Samples, settings: StudySettings | None = None) -> Study:
    """Run every step but the report, which `bapfate.report.write_report` makes from the result.

    A step that cannot run costs the others nothing: `not_run` says why. If none can, that is an error.
    """
    study = Study(samples, settings or StudySettings())
    _check(samples, study.settings)
    refusals, asked = [], [step for step in _STEPS if study.settings.runs(step)]
    if "describe" in asked and len(samples.stations) > 1:
        asked.append("network")
    for step in asked:
        if BUILDS_ON.get(step) in study.not_run:
            study.not_run[step] = f"It needs the {BUILDS_ON[step]} step."
            continue
        doing, work = _STEPS[step]
        try:
            with single_threaded_blas(), _timed(study.seconds, step, doing):
                study = work(study)
        except Exception as error:
            refusals.append(error)
            study.not_run[step] = str(error)
            study = replace(study, crashed=study.crashed or not isinstance(error, InputError))
    if refusals and len(study.not_run) == len(asked):
        raise refusals[0]
    for fault in (one for one in refusals if not isinstance(one, InputError)):
        warn_of_failure("A step", fault)
    if study.explanation and study.rules:
        return replace(study, agreement=agreement(study.explanation, study.rules))
    return study


def _check(samples: Samples, settings: StudySettings) -> None:
    """Refuse, before any work, the settings that name what these samples lack."""
    is_cold_season(samples, settings.cold_months)
    for name in settings.report.labels or {}:
        find_name("report.labels", name, samples.columns, samples.name)
    if settings.runs("rules"):
        fixed_cuts(samples, settings.rules)
    if settings.runs("explain") or settings.runs("assess"):
        check(samples, settings.explain)


def _describe(study: Study) -> Study:
    settings = study.settings
    description = describe(study.samples, settings.describe, cold_months=settings.cold_months)
    return replace(study, description=description)


def _rules(study: Study) -> Study:
    samples, settings = study.samples, study.settings
    samples.require_predictors()
    cuts = None
    if settings.rules.cuts == "shap":
        cuts = shap_cuts(samples, settings.model, seed=settings.seed, workers=worker_count(settings.workers))
    rules = find_rules(
        samples, settings.rules, seed=settings.seed, cold_months=settings.cold_months, cuts=cuts
    )
    return replace(study, rules=rules)


def _model(study: Study) -> Study:
    samples, settings, workers = study.samples, study.settings, worker_count(study.settings.workers)
    samples.require_predictors()
    validation = validate(samples, settings.model, settings.split, seed=settings.seed, workers=workers)
    with _timed(study.seconds, "tuning", "Fitting the final model"):
        return replace(
            study, validation=validation, model=_final_model(samples, validation, settings, workers)
        )


def _explain(study: Study) -> Study:
    settings = study.settings
    assert study.validation is not None
    explanation = explain(
        study.samples,
        study.validation,
        settings=settings.explain,
        seed=settings.seed,
        workers=worker_count(settings.workers),
        cold_months=settings.cold_months,
    )
    return replace(study, explanation=explanation, normalisation=explanation.normalisation)


def _assess(study: Study) -> Study:
    samples, description, settings = study.samples, study.description, study.settings.explain
    assert description is not None
    if study.explanation is None and settings.normalise:
        study = replace(study, normalisation=normalise(samples, settings))
    unmeasured = estimate_unmeasured(samples, description, seed=study.settings.seed)
    return replace(study, outlook=outlook(samples, description, settings), unmeasured=unmeasured)


def _network(study: Study) -> Study:
    assert study.description is not None
    network = survey_network(
        study.samples,
        study.description,
        unmeasured=study.unmeasured,
        trends=study.normalisation.stations if study.normalisation else None,
        outlook=study.outlook.stations if study.outlook else None,
        weather_effects=study.explanation.station_effects if study.explanation else None,
        scores=study.validation.scores_by("station") if study.validation else None,
        seed=study.settings.seed,
    )
    return replace(study, network=network)


_STEPS: dict[str, tuple[str, Callable[[Study], Study]]] = {
    "describe": ("Describing the data", _describe),
    "rules": ("Mining rules", _rules),
    "model": ("Tuning and scoring on held-out rows", _model),
    "explain": ("Explaining the model", _explain),
    "assess": ("Assessing the outlook", _assess),
    "network": ("Comparing the stations", _network),
}


def _final_model(samples: Samples, validation: Validation, settings: StudySettings, workers: int) -> Model:
    if validation.selection is not None:
        # The paper's protocol has one search, and its winner is the model.
        return validation.folds[0].model.refit(samples, workers=workers)
    return fit(samples, settings.model, seed=settings.seed, workers=workers)


@contextmanager
def _timed(seconds: dict[str, float], step: str, doing: str) -> Iterator[None]:
    log.info(doing)
    started = time.perf_counter()
    yield
    seconds[step] = round(time.perf_counter() - started, 3)
