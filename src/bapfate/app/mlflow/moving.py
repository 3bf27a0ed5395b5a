"""MLflow stores absolute paths, which go stale when a project is moved or copied.

It has no public call that changes one, so this file, which is loaded only after a move, uses the classes
that map its tables. Hence the upper bound on mlflow.
"""

from typing import Any

from mlflow.store.model_registry.dbmodels.models import SqlModelVersion
from mlflow.store.tracking.dbmodels.models import SqlExperiment, SqlLoggedModel, SqlRun
from sqlalchemy import NullPool, create_engine, func, literal, update

LOCATIONS: tuple[Any, ...] = (
    SqlExperiment.artifact_location,
    SqlRun.artifact_uri,
    SqlLoggedModel.artifact_location,
    SqlModelVersion.source,
    SqlModelVersion.storage_location,
)


def follow_move(uri: str, before: str, now: str) -> None:
    with create_engine(uri, poolclass=NullPool).begin() as connection:
        for location in LOCATIONS:
            is_inside = func.substr(location + "/", 1, len(before) + 1) == f"{before}/"
            moved = literal(now) + func.substr(location, len(before) + 1)
            connection.execute(update(location.class_).where(is_inside).values({location: moved}))
