"""One job: read the data, run the study, write its folder and log it."""

import logging
import shlex
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from bapfate.app.closing import closing_lines, headline
from bapfate.app.config import Assignment
from bapfate.app.mlflow.background import background_logger
from bapfate.app.provenance import Record, make_record
from bapfate.app.run_folder import write_results
from bapfate.app.settings import JobSettings, job_settings
from bapfate.app.staging import claimed, is_whole, require_not_among_results, require_replaceable
from bapfate.app.terminal import BAD_INPUT, FAILED, Outcome, prepare_process
from bapfate.data import Samples, load
from bapfate.errors import InputError
from bapfate.model.threads import worker_count
from bapfate.report_settings import ReportSettings
from bapfate.study import run_study

log = logging.getLogger(__name__)

DEFAULT_PARENT = Path("outputs")


@dataclass(frozen=True)
class Job:
    assignment: Assignment
    settings: JobSettings

    @property
    def in_sweep(self) -> bool:
        return self.assignment.number is not None

    @property
    def named_folder(self) -> Path | None:
        """In a sweep, `out` names only the parent."""
        return None if self.in_sweep else self.settings.out

    def record(self, samples: Samples | None) -> Record:
        files = self.settings.data.paths if samples is not None else []
        return make_record(self.assignment.config, self.assignment.command, samples, files)


def run_job(assignment: Assignment, jobs: int) -> Outcome:
    """Reports a failure instead of raising it, so that a sweep can tell of every one."""
    prepare_process(logging.WARNING if assignment.number else logging.INFO)
    log.setLevel(logging.INFO)
    job = samples = None
    try:
        job = _plan(assignment, jobs)
        with claimed(job.named_folder) if job.named_folder else nullcontext():
            samples = load(job.settings.data)
            for note in () if job.in_sweep else samples.notes:
                log.info(note)
            outcome = _carry_out(job, samples)
    except Exception as error:
        outcome = _failure(error, job, samples)
    if assignment.number:
        log.info("Job %d of %d: %s", assignment.number, jobs, outcome.error or outcome.results)
    return outcome


def share_of_cores(launcher: Mapping[str, Any], jobs: int, cores: int) -> int:
    """Jobs that run side by side divide the machine among them."""
    if asked := launcher.get("n_jobs"):
        # joblib counts a negative number back from all the cores.
        at_once = asked if asked > 0 else max(1, cores + 1 + asked)
        return max(1, cores // min(at_once, jobs))
    return (launcher["cpus_per_task"] or 1) if "cpus_per_task" in launcher else cores


def _plan(assignment: Assignment, jobs: int) -> Job:
    settings = job_settings(assignment.config)
    workers = settings.study.workers or share_of_cores(assignment.launcher, jobs, worker_count(None))
    job = Job(assignment, replace(settings, study=replace(settings.study, workers=workers)))
    if job.named_folder:
        require_replaceable(job.named_folder)
    if settings.study.report.font != ReportSettings.font:
        from bapfate.report.fonts import require_font

        require_font(settings.study.report.font)
    return job


def _carry_out(job: Job, samples: Samples) -> Outcome:
    record = job.record(samples)
    folder = job.named_folder or (job.settings.out or DEFAULT_PARENT) / record.name
    # Claimed until MLflow has the files. A folder named after a run is wanted only by a twin, which waits.
    with claimed(folder, wait=True), _logger(job) as log_run:
        if job.in_sweep and _has_finished(job, record, folder):
            outcome = Outcome(f"already done, in {folder}", folder=folder, skipped=True)
        else:
            outcome = _study(job, samples, record, folder)
        try:
            log_run(folder)
        except (OSError, InputError) as error:
            kept = folder.parent if job.in_sweep else folder
            later = "Run the sweep again" if job.in_sweep else f"Run `bapfate track {shlex.quote(str(kept))}`"
            unlogged = f"{outcome.error}\n{error}\nThe results are safe in {kept}. {later} to log them."
            return replace(outcome, error=unlogged.strip(), status=FAILED)
    return outcome


def _study(job: Job, samples: Samples, record: Record, folder: Path) -> Outcome:
    require_replaceable(folder)
    require_not_among_results(job.settings.data.paths, folder)
    study = run_study(samples, job.settings.study)
    if failure := write_results(study, record, job.assignment.config, folder):
        return Outcome(error=f"{failure}\nThe other results are in {folder}.", status=FAILED, folder=folder)
    try:
        results = f"{headline(study)} In {folder}" if job.in_sweep else closing_lines(study, folder)
    except Exception as error:  # the folder is still to be logged
        return replace(_failure(error, None, None), results=f"Results: {folder}", folder=folder)
    if study.crashed:
        return Outcome(results, "A step failed. The other steps' results are kept.", FAILED, folder)
    return Outcome(results, folder=folder)


def _logger(job: Job) -> AbstractContextManager[Callable[[Path], object]]:
    if not job.settings.tracking.enabled:
        return nullcontext(lambda _: None)
    # A sweep's process loads MLflow once for all its jobs, and has no core to spare.
    if not job.in_sweep and worker_count(job.settings.study.workers) > 1:
        return background_logger()
    from bapfate.app.mlflow.runs import log_run

    return nullcontext(partial(log_run, experiment=job.settings.tracking.experiment, once=job.in_sweep))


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
    return Outcome(error=message, status=BAD_INPUT if refused else FAILED)
