"""From the command line to one job, or a sweep of them."""

import logging
import os
from argparse import Namespace
from functools import partial

from bapfate.app.config import Assignment, Launch
from bapfate.app.terminal import Outcome, announce_run, announce_sweep
from bapfate.errors import require

log = logging.getLogger(__name__)


def start(options: Namespace) -> int:
    """Returns the exit status."""
    sweep = options.multirun or "hydra.mode=MULTIRUN" in options.overrides
    launch = Launch(options.overrides, options.config_dir, options.config_name, sweep=sweep)
    if options.cfg:
        print(launch.show(options.cfg, resolve=options.resolve), end="")
        return 0
    return announce_sweep(_sweep(launch)) if sweep else announce_run(launch.run(partial(_job, jobs=1)))


def _sweep(launch: Launch) -> list[Outcome]:
    jobs, launcher, tracked = launch.preview()
    # SQLite on a network drive can be corrupted when several machines write to it.
    has_server = not os.environ.get("MLFLOW_TRACKING_URI", "sqlite").startswith("sqlite")
    require(
        has_server or not tracked or not launcher.endswith("SlurmLauncher"),
        "Jobs on a cluster need an MLflow server: set MLFLOW_TRACKING_URI=http://HOST:PORT. "
        "Or add tracking.enabled=false, and log the folders afterwards with `bapfate track`.",
    )
    log.info("Jobs in this sweep: %d", jobs)
    try:
        return launch.sweep(partial(_job, jobs=jobs))
    except RuntimeError as error:  # jobs return their own errors, so this one is the launcher's
        raise OSError(
            f"The launcher lost a job: {str(error).strip().splitlines()[0]}\n"
            "Finished jobs are kept, and the same command resumes the sweep."
        ) from error


def _job(assignment: Assignment, jobs: int) -> Outcome:
    # Imported here so that a process which only hands out jobs never loads the science.
    from bapfate.app.job import run_job

    return run_job(assignment, jobs)
