"""A study in memory, made without a word on the console."""

import threading

import optuna
from optuna.pruners import BasePruner, NopPruner
from optuna.samplers import BaseSampler

_VERBOSITY_LOCK = threading.Lock()


def quiet_study(
    sampler: BaseSampler | None = None, pruner: BasePruner | None = None, name: str | None = None
) -> optuna.Study:
    """`optuna.create_study` would announce each one."""
    with _VERBOSITY_LOCK:
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        try:
            return optuna.create_study(sampler=sampler, pruner=pruner or NopPruner(), study_name=name)
        finally:
            optuna.logging.set_verbosity(verbosity)
