"""The MLflow store that runs are logged to: SQLite under mlruns/, or what MLFLOW_TRACKING_URI names."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Experiment, Param, Run, RunInfo
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from bapfate.app.staging import own_files
from bapfate.errors import InputError, require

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
class Store:
    client: MlflowClient
    uri: str
    artifacts: Path | None
    """Where a local store keeps files; a server decides for itself."""
    scratch: Path

    def experiments(self) -> list[Experiment]:
        return list(_pages(self.client.search_experiments))

    def studies(self, experiment: str | None = None, fingerprint: str = "%") -> Iterator[Run]:
        """The finished studies of one experiment or of all, the latest first."""
        wanted = f"attributes.status = 'FINISHED' and tags.`{FINGERPRINT}` LIKE '{fingerprint}'"
        return self._search(experiment, wanted)

    def require_experiment(self, name: str) -> None:
        if name not in (names := [one.name for one in self.experiments()]):
            raise InputError(f"There is no experiment {name!r} in {self.uri}. It has: {', '.join(names)}.")

    def folder(self, run: Run) -> Path:
        """The run's files, for reading only. A download lasts until the store is closed."""
        address = urlsplit(run.info.artifact_uri)
        if address.scheme == "file":
            return Path(url2pathname(address.path))
        return Path(self.client.download_artifacts(run.info.run_id, "", tempfile.mkdtemp(dir=self.scratch)))

    @contextmanager
    def new_run(
        self,
        experiment: str,
        name: str,
        params: Mapping[str, object],
        tags: Mapping[str, str] | None = None,
        started: float | None = None,
        status: str = "FINISHED",
    ) -> Iterator[RunInfo]:
        """The run takes `status` only once everything has arrived."""
        now = time.time()
        tags = {**(tags or {}), LOGGED_AT: str(int(now)), "mlflow.source.name": "bapfate"}
        run = self.client.create_run(
            self._to_write(experiment), int((started or now) * 1000), tags, name
        ).info
        ending = "KILLED"
        try:
            self.client.log_batch(run.run_id, params=[Param(key, str(one)) for key, one in params.items()])
            yield run
            ending = status
        finally:
            self.client.set_terminated(run.run_id, ending)

    def upload(self, run: RunInfo, folder: Path) -> None:
        # What a user has added to the folder is theirs, and is not sent anywhere.
        for path in own_files(folder):
            inner = path.parent.relative_to(folder)
            self.client.log_artifact(run.run_id, str(path), inner.as_posix() if inner.parts else None)

    def close_abandoned(self, fingerprint: str | None = None) -> None:
        """Mark as KILLED the runs whose upload was cut short."""
        # A local store is locked while we have it open, so nobody else can be in mid-upload.
        cutoff = float("inf") if self.artifacts else time.time() - LONGEST_UPLOAD_SECONDS
        for run in list(self._search(None, f"attributes.status = 'RUNNING' and tags.`{LOGGED_AT}` LIKE '%'")):
            if int(run.data.tags[LOGGED_AT]) < cutoff or run.data.tags.get(FINGERPRINT, "") == fingerprint:
                self.client.set_terminated(run.info.run_id, "KILLED")

    def _search(self, experiment: str | None, condition: str) -> Iterator[Run]:
        ids = [one.experiment_id for one in self.experiments() if experiment in (None, one.name)]
        return _pages(partial(self.client.search_runs, ids, condition)) if ids else iter(())

    def _to_write(self, name: str) -> str:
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


@contextmanager
def open_store() -> Iterator[Store]:
    """A local store is created if need be, and belongs to this process until it is closed."""
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{SQLITE}mlruns/mlflow.db"
    artifacts = None
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        try:
            if uri.startswith(SQLITE):
                database = Path(unquote(uri.removeprefix(SQLITE))).resolve()
                uri, artifacts = _sqlite_uri(database), database.with_name("artifacts")
                database.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(f"{database}.lock"))
                _create(database)
            store = Store(MlflowClient(uri), uri, artifacts, scratch)
            _find_artifacts(store)
            yield store
        except (MlflowException, SQLAlchemyError) as error:
            raise TrackingError(
                f"MLflow at {_without_password(uri)} failed: {_root_cause(error)}."
            ) from error


def _create(database: Path) -> None:
    """MLflow builds its tables in many steps, and cannot open a database left between two of them."""
    if database.exists():
        return
    workshop = database.with_name(".new")
    shutil.rmtree(workshop, ignore_errors=True)
    workshop.mkdir(exist_ok=True)
    # MLflow remembers which addresses it has set up, so this one must be new each time.
    draft = workshop / f"{time.time_ns()}.db"
    try:
        MlflowClient(_sqlite_uri(draft)).search_experiments()
        # MLflow keeps the draft open, and Windows neither renames nor removes an open file.
        shutil.copyfile(draft, workshop / "whole.db").replace(database)
    finally:
        shutil.rmtree(workshop, ignore_errors=True)


def _find_artifacts(store: Store) -> None:
    if store.artifacts and store.artifacts.is_dir():
        here = store.artifacts.as_uri()
        for before in {one.artifact_location for one in store.experiments() if PORTABLE in one.tags} - {here}:
            from bapfate.app.mlflow.moving import follow_move

            follow_move(store.uri, before, here)


def _pages(search: Callable[..., Any]) -> Iterator[Any]:
    yield from (page := search())
    while page.token:
        yield from (page := search(page_token=page.token))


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
