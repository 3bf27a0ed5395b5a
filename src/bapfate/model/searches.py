"""A run's searches as the table trials.csv, and back as Optuna studies."""

from collections.abc import Mapping
from copy import copy
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
from optuna.trial import TrialState

from bapfate.errors import require
from bapfate.model.spaces import SPACES
from bapfate.search import SearchResult
from bapfate.search.optimise import FINAL_POPULATION, GENERATION
from bapfate.search.quiet import quiet_study


def trials_table(study: optuna.Study) -> pd.DataFrame:
    """A row for each trial. One that was pruned has the score `inf`."""
    search = SearchResult.of(study)
    table = pd.DataFrame(
        [{GENERATION: one.generation, **one.params, "score": one.score} for one in search.candidates]
    )
    return table.assign(**{FINAL_POPULATION: table.index.isin(search.population)})


def labelled_trials(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Several searches in one table, told apart by `fold`."""
    return pd.concat(tables, names=["fold"]).reset_index("fold").reset_index(drop=True)


def studies_of(run: str | PathLike | pd.DataFrame) -> dict[str, optuna.Study]:
    """The searches of a run's folder, or of its table of trials, by fold: "1", "2"... and "final".

    >>> optuna.visualization.plot_slice(studies_of("results")["final"])  # doctest: +SKIP
    """
    if isinstance(run, pd.DataFrame):
        table = run
    else:
        path = Path(run) / "trials.csv"
        require(path.is_file(), f"{run} holds no trials.csv. Name a run whose steps included model.")
        table = pd.read_csv(path, dtype={"fold": str})
    distributions = _distributions(table)
    return {
        str(fold): _study(str(fold), rows, distributions) for fold, rows in table.groupby("fold", sort=False)
    }


def _distributions(table: pd.DataFrame) -> dict[str, Any]:
    """Those of the space with these hyperparameters, widened if the run had other ranges."""
    for space in SPACES.values():
        if set(space.distributions) <= set(table):
            found: dict[str, Any] = {name: copy(one) for name, one in space.distributions.items()}
            for name, one in found.items():
                one.low, one.high = min(one.low, *table[name].tolist()), max(one.high, *table[name].tolist())
            return found
    return {}


def _study(fold: str, rows: pd.DataFrame, distributions: dict[str, Any]) -> optuna.Study:
    study = quiet_study(name=f"fold {fold}")
    study.set_user_attr(FINAL_POPULATION, np.flatnonzero(rows[FINAL_POPULATION]).tolist())
    for row in rows.to_dict("records"):
        is_complete = np.isfinite(row["score"])
        trial = optuna.create_trial(
            state=TrialState.COMPLETE if is_complete else TrialState.PRUNED,
            value=row["score"] if is_complete else None,
            params={name: row[name] for name in distributions},
            distributions=distributions,
            user_attrs={GENERATION: row[GENERATION]},
        )
        study.add_trial(trial)
    return study
