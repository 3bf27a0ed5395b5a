"""The MLflow store that runs are logged to: SQLite under mlruns/, or what MLFLOW_TRACKING_URI names."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

from filelock import FileLock

from bapfate.app.staging import own_files
from bapfate.errors import InputError, require

# MLflow reads these on import. They switch off its calls home and its chatter, and make a server that is
# down an error within seconds rather than minutes.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")
os.environ.setdefault("MLFLOW_DISABLE_AGENT_HINT", "true")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

SQLITE = "sqlite:///"
# Tags. Every run of ours has the first; those of a study have the second.
LOGGED_AT = "bapfate.logged_at"
FINGERPRINT = "bapfate.fingerprint"
# Marks an experiment whose artefacts lie beside its database, and move with it.
PORTABLE = "bapfate.portable"
# On a shared server, an upload that began longer ago than this has been killed.
LONGEST_UPLOAD_SECONDS = 3600


class TrackingError(OSError):
    """The store could not be read or written."""


@dataclass(frozen=True)
class TrackedRun:
    id: str
    params: Mapping[str, str]
    metrics: Mapping[str, float]
    ended: int
    """Milliseconds since 1970."""
    artifact_uri: str


@dataclass(frozen=True)
class Store:
    client: MlflowClient
    uri: str
    artifacts: Path | None
    """Where a local store keeps files; a server decides for itself."""
    scratch: Path

    def finished_runs(self, experiment: str | None = None) -> list[TrackedRun]:
        """The studies of one experiment or of all, the latest first."""
        ids = self._experiment_ids(experiment)
        if experiment is not None and not ids:
            names = ", ".join(one.name for one in self.client.search_experiments())
            raise InputError(f"There is no experiment {experiment!r} in {self.uri}. It has: {names}.")
        return self._finished(ids, "%")

    def find(self, experiment: str, fingerprint: str) -> TrackedRun | None:
        return next(iter(self._finished(self._experiment_ids(experiment), fingerprint)), None)

    def folder(self, run: TrackedRun) -> Path:
        """The run's files, for reading only. A download lasts until the store is closed."""
        address = urlsplit(run.artifact_uri)
        if address.scheme == "file":
            return Path(url2pathname(address.path))
        return Path(self.client.download_artifacts(run.id, "", tempfile.mkdtemp(dir=self.scratch)))

    def log(
        self,
        experiment: str,
        name: str,
        folder: Path,
        *,
        params: Mapping[str, object] | None = None,
        metrics: Mapping[str, float] | None = None,
        tags: Mapping[str, str] | None = None,
        curves: Mapping[str, Mapping[int, float]] | None = None,
        started: float | None = None,
        status: str = "FINISHED",
    ) -> None:
        """Add a run with a folder's files. It takes `status` only once everything has arrived."""
        now = time.time()
        stamp = int(now * 1000)
        points = [Metric(key, value, stamp, 0) for key, value in (metrics or {}).items()]
        for key, curve in (curves or {}).items():
            points += [Metric(key, value, stamp, step) for step, value in curve.items()]
        run = self.client.create_run(
            self._experiment_to_write(experiment),
            start_time=int((started or now) * 1000),
            tags={**(tags or {}), LOGGED_AT: str(int(now))},
            run_name=name,
        ).info.run_id
        ending = "KILLED"
        try:
            self.client.log_batch(run, points, [Param(key, str(one)) for key, one in (params or {}).items()])
            self._upload(run, folder)
            ending = status
        finally:
            self.client.set_terminated(run, ending)

    def close_abandoned(self, fingerprint: str | None = None) -> None:
        """Mark as KILLED the runs whose upload was cut short."""
        # A local store is locked while we have it open, so nobody else can be in mid-upload.
        cutoff = float("inf") if self.artifacts else time.time() - LONGEST_UPLOAD_SECONDS
        ours = f"attributes.status = 'RUNNING' and tags.`{LOGGED_AT}` LIKE '%'"
        for run in self._search(self._experiment_ids(None), ours):
            if int(run.data.tags[LOGGED_AT]) < cutoff or run.data.tags.get(FINGERPRINT, "") == fingerprint:
                self.client.set_terminated(run.info.run_id, "KILLED")

    def _upload(self, run: str, folder: Path) -> None:
        # What a user has added to the folder is theirs, and is not sent anywhere.
        for path in own_files(folder):
            inner = path.parent.relative_to(folder)
            self.client.log_artifact(run, str(path), inner.as_posix() if inner.parts else None)

    def _finished(self, experiment_ids: list[str], fingerprint: str) -> list[TrackedRun]:
        wanted = f"attributes.status = 'FINISHED' and tags.`{FINGERPRINT}` LIKE '{fingerprint}'"
        return [
            TrackedRun(
                run.info.run_id, run.data.params, run.data.metrics, run.info.end_time, run.info.artifact_uri
            )
            for run in self._search(experiment_ids, wanted)
        ]

    def _search(self, experiment_ids: list[str], condition: str) -> Iterator[Run]:
        token = None
        while experiment_ids:
            page = self.client.search_runs(experiment_ids, condition, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _experiment_ids(self, name: str | None) -> list[str]:
        return [one.experiment_id for one in self.client.search_experiments() if name in (None, one.name)]

    def _experiment_to_write(self, name: str) -> str:
        if (experiment := self.client.get_experiment_by_name(name)) is None:
            # Without this tag the UI takes the experiment for one on language models.
            tags = {"mlflow.experimentKind": "custom_model_development"}
            if self.artifacts:
                return self.client.create_experiment(name, self.artifacts.as_uri(), tags | {PORTABLE: "true"})
            try:
                return self.client.create_experiment(name, tags=tags)
            except MlflowException:  # another job may have been quicker
                if (experiment := self.client.get_experiment_by_name(name)) is None:
                    raise
        require(
            experiment.lifecycle_stage == "active",
            f"The MLflow experiment {name!r} was deleted, and MLflow keeps its name taken. "
            "Choose another with tracking.experiment=NAME.",
        )
        return experiment.experiment_id


def server_address() -> str | None:
    """The tracking server, if one is named."""
    uri = os.environ.get("MLFLOW_TRACKING_URI", "")
    return _without_password(uri) if uri.startswith(("http://", "https://")) else None


def _local_database() -> Path | None:
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{SQLITE}mlruns/mlflow.db"
    return Path(unquote(uri.removeprefix(SQLITE))).resolve() if uri.startswith(SQLITE) else None


@contextmanager
def open_store() -> Iterator[Store]:
    """A local store is created if need be, and belongs to this process until it is closed."""
    database = _local_database()
    uri = _sqlite_uri(database) if database else os.environ["MLFLOW_TRACKING_URI"]
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        try:
            if database:
                database.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(f"{database}.lock"))
                _create(database)
            artifacts = database.with_name("artifacts") if database else None
            store = Store(MlflowClient(uri), uri, artifacts, scratch)
            if database and artifacts and artifacts.is_dir():
                _follow_move(database, artifacts)
            yield store
        except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
            raise TrackingError(
                f"MLflow at {_without_password(uri)} failed: {_root_cause(error)}."
            ) from error


def _create(database: Path) -> None:
    """MLflow builds its tables in many steps, and cannot open a database left between two of them."""
    if database.exists():
        return
    workshop = database.with_name(".new")
    shutil.rmtree(workshop, ignore_errors=True)
    workshop.mkdir()
    # MLflow remembers which addresses it has set up, so this one must be new each time.
    draft = workshop / f"{time.time_ns()}.db"
    MlflowClient(_sqlite_uri(draft))._tracking_client.store.engine.dispose()
    draft.replace(database)
    shutil.rmtree(workshop)


def _follow_move(database: Path, artifacts: Path) -> None:
    """MLflow stores absolute paths, which go stale when the folder is moved or copied."""
    here = artifacts.as_uri()
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        moved = connection.execute(
            "SELECT experiment_id, artifact_location FROM experiments JOIN experiment_tags "
            "USING (experiment_id) WHERE key = ? AND artifact_location != ?",
            (PORTABLE, here),
        )
        for experiment, before in moved.fetchall():
            for table, column in (("runs", "artifact_uri"), ("experiments", "artifact_location")):
                connection.execute(
                    f"UPDATE {table} SET {column} = ? || substr({column}, ?) WHERE experiment_id = ?",
                    (here, len(before) + 1, experiment),
                )


def _sqlite_uri(database: Path) -> str:
    return SQLITE + quote(database.as_posix(), safe="/:")


def _without_password(uri: str) -> str:
    address = urlsplit(uri)
    return uri.replace(address.netloc, address.netloc.rpartition("@")[2]) if address.password else uri


def _root_cause(error: BaseException) -> str:
    """Such as "Connection refused", which MLflow wraps in several paragraphs."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
