"""One job: read the data, run the study, write its folder and log it."""

import logging
import shlex
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from hydra.conf import HydraConf
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig
from tqdm import tqdm

from bapfate.app.closing import closing_lines, headline
from bapfate.app.config import resolved
from bapfate.app.mlflow.background import background_tracker
from bapfate.app.provenance import Record, make_record
from bapfate.app.run_folder import write_results
from bapfate.app.settings import JobSettings, job_settings
from bapfate.app.staging import is_whole, require_not_among_results, require_replaceable
from bapfate.app.terminal import BAD_INPUT, FAILED, Outcome, show_progress
from bapfate.data import Samples, load
from bapfate.errors import InputError
from bapfate.model.threads import worker_count
from bapfate.study import run_study

log = logging.getLogger(__name__)

DEFAULT_PARENT = Path("outputs")


@dataclass(frozen=True)
class Job:
    config: dict[str, Any]
    settings: JobSettings
    command: str
    in_sweep: bool

    def record(self, samples: Samples | None) -> Record:
        files = self.settings.data.paths if samples is not None else []
        return make_record(self.config, self.command, samples, files)


def run_job(config: DictConfig, flags: Sequence[str], jobs: int) -> Outcome:
    """Reports a failure instead of raising it, so that a sweep can tell of every one."""
    hydra = HydraConfig.get()
    in_sweep = hydra.mode == RunMode.MULTIRUN
    show_progress(logging.WARNING if in_sweep else logging.INFO)
    log.setLevel(logging.INFO)
    # tqdm's own lock is a semaphore, of which Python complains when a worker is stopped.
    tqdm.set_lock(threading.RLock())
    job = samples = None
    try:
        job = _plan(resolved(config), hydra, flags, jobs)
        samples = load(job.settings.data)
        for note in () if in_sweep else samples.notes:
            log.info(note)
        outcome = _carry_out(job, samples)
    except Exception as error:
        outcome = _failure(error, job, samples)
    if in_sweep:
        log.info("Job %d of %d: %s", hydra.job.num + 1, jobs, outcome.message)
    return outcome


def _plan(config: dict[str, Any], hydra: HydraConf, flags: Sequence[str], jobs: int) -> Job:
    settings, in_sweep = job_settings(config), hydra.mode == RunMode.MULTIRUN
    if settings.study.workers is None:
        workers = share_of_cores(hydra.launcher if in_sweep else {}, jobs, worker_count(None))
        settings = replace(settings, study=replace(settings.study, workers=workers))
    if settings.out is not None and not in_sweep:
        require_replaceable(settings.out)
    # Repeated alone, a sweep's job could not take the whole sweep's folder.
    overrides = [one for one in hydra.overrides.task if not (in_sweep and one.startswith("out="))]
    command = shlex.join(["bapfate", *flags, *overrides])
    return Job(config, settings, command, in_sweep)


def share_of_cores(launcher: Mapping[str, Any], jobs: int, cores: int) -> int:
    """Jobs that run side by side divide the machine among them."""
    if asked := launcher.get("n_jobs"):
        # joblib counts a negative number back from all the cores.
        at_once = asked if asked > 0 else max(1, cores + 1 + asked)
        return max(1, cores // min(at_once, jobs))
    return (launcher["cpus_per_task"] or 1) if "cpus_per_task" in launcher else cores


def _carry_out(job: Job, samples: Samples) -> Outcome:
    record, out = job.record(samples), job.settings.out
    folder = out if out is not None and not job.in_sweep else (out or DEFAULT_PARENT) / record.name
    require_replaceable(folder)
    require_not_among_results(job.settings.data.paths, folder)
    with _tracker(job) as track:
        skipped = job.in_sweep and _has_finished(job, record, folder)
        message = f"already done, in {folder}"
        if not skipped:
            study = run_study(samples, job.settings.study)
            write_results(study, record, job.config, folder)
            message = f"{headline(study)} In {folder}" if job.in_sweep else closing_lines(study, folder)
        try:
            track(folder)
        except (OSError, InputError) as error:
            kept = folder.parent if job.in_sweep else folder
            later = "Run the sweep again" if job.in_sweep else f"Run `bapfate track {shlex.quote(str(kept))}`"
            return Outcome(f"{error}\nThe results are safe in {kept}. {later} to log them.", FAILED, folder)
    return Outcome(message, folder=folder, skipped=skipped)


def _tracker(job: Job) -> AbstractContextManager[Callable[[Path], object]]:
    tracking = job.settings.tracking
    if not tracking.enabled:
        return nullcontext(lambda _: None)
    # A sweep's process loads MLflow once for all its jobs, and has no core to spare.
    if not job.in_sweep and worker_count(job.settings.study.workers) > 1:
        return background_tracker()
    from bapfate.app.mlflow.runs import log_run

    return nullcontext(partial(log_run, experiment=tracking.experiment, once=job.in_sweep))


def _has_finished(job: Job, record: Record, folder: Path) -> bool:
    if is_whole(folder) and Record.load(folder).fingerprint == record.fingerprint:
        return True
    if job.settings.tracking.enabled:
        from bapfate.app.mlflow.runs import restore

        # A store that is down is reported when the results are logged.
        with suppress(OSError):
            return restore(record, folder)
    return False


def _failure(error: Exception, job: Job | None, samples: Samples | None) -> Outcome:
    """A refused run leaves no trace, unless it is one job among others."""
    refused = isinstance(error, InputError)
    foreseen = refused or isinstance(error, OSError)
    if not foreseen:
        traceback.print_exception(error)
    if job is not None and job.settings.tracking.enabled and (job.in_sweep or not refused):
        from bapfate.app.mlflow.runs import log_failure

        with suppress(OSError, InputError):  # the job's own error matters more
            log_failure(job.record(samples), "".join(traceback.format_exception(error)))
    message = str(error) if foreseen else f"{type(error).__name__}: {error}"
    return Outcome(message, BAD_INPUT if refused else FAILED)
