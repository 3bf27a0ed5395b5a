"""From the parsed command line to one job or a sweep of them."""

import argparse
import logging
import math
import os
from difflib import get_close_matches
from functools import partial

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from omegaconf import DictConfig

from bapfate.app.cli import SUBCOMMANDS
from bapfate.app.config import Hydra, hydra_session
from bapfate.app.quoting import quote_override
from bapfate.app.terminal import Outcome, announce_run, announce_sweep
from bapfate.errors import InputError, require

log = logging.getLogger(__name__)

# A job makes its own folder and messages, so Hydra is left only the record of each sweep. These are not in
# conf/config.yaml, because they must also hold for a user's own main config.
HYDRA_OVERRIDES = (
    "hydra/hydra_logging=none",
    "hydra/job_logging=none",
    "hydra.output_subdir=null",
    "hydra.run.dir=.",
    "hydra.sweep.dir=mlruns/sweeps/${now:%Y-%m-%d_%H-%M-%S}",
    "hydra.sweep.subdir=.",
)


def launch(options: argparse.Namespace) -> int:
    for override in options.overrides:
        _require_override(override)
    sweep = options.multirun or "hydra.mode=MULTIRUN" in options.overrides
    overrides = [*HYDRA_OVERRIDES, *(quote_override(one, sweep=sweep) for one in options.overrides)]
    with hydra_session(options.config_dir) as hydra:
        if options.cfg:
            hydra.show_cfg(options.config_name, overrides, options.cfg, None, options.resolve)
            return 0
        if sweep:
            return announce_sweep(_sweep(hydra, options, [*overrides, "hydra.mode=MULTIRUN"]))
        task = partial(_job, flags=_config_flags(options), jobs=1)
        return announce_run(hydra.run(options.config_name, task, overrides).return_value)


def _sweep(hydra: Hydra, options: argparse.Namespace, overrides: list[str]) -> list[Outcome]:
    config = hydra.compose_config(options.config_name, overrides, RunMode.MULTIRUN)
    _require_server_for_cluster(config)
    jobs = _count_jobs(hydra, config)
    log.info("Jobs in this sweep: %d", jobs)
    task = partial(_job, flags=_config_flags(options), jobs=jobs)
    try:
        batches = hydra.multirun(options.config_name, task, overrides)
    except RuntimeError as error:  # jobs return their own errors, so this one is the launcher's
        raise OSError(
            f"The launcher lost a job: {str(error).strip().splitlines()[0]}\n"
            "Finished jobs are kept, and the same command resumes the sweep."
        ) from error
    return [job.return_value for batch in batches for job in batch]


def _count_jobs(hydra: Hydra, config: DictConfig) -> int:
    """The command line wins over what an experiment sweeps by itself."""
    preset = [f"{key}={values}" for key, values in (config.hydra.sweeper.get("params") or {}).items()]
    parser = OverridesParser.create(hydra.config_loader)
    last = {
        one.get_key_element(): one for one in parser.parse_overrides([*preset, *config.hydra.overrides.task])
    }
    return math.prod(
        len(list(one.sweep_string_iterator())) for one in last.values() if one.is_discrete_sweep()
    )


def _job(config: DictConfig, flags: list[str], jobs: int) -> Outcome:
    # Imported here so that a process which only hands out jobs never loads the science.
    from bapfate.app.job import run_job

    return run_job(config, flags, jobs)


def _config_flags(options: argparse.Namespace) -> list[str]:
    """What a command needs beside its overrides to repeat a job."""
    flags = ["-cd", str(options.config_dir)] if options.config_dir else []
    return flags + (["-cn", options.config_name] if options.config_name != "config" else [])


def _require_override(argument: str) -> None:
    if "=" in argument[1:] or argument.startswith("~"):
        return
    nearest = get_close_matches(argument, SUBCOMMANDS, n=1)
    hint = f"Did you mean `bapfate {nearest[0]}`?" if nearest else f"For a file, write data.path={argument}"
    raise InputError(f"{argument!r} is neither a command nor KEY=VALUE. {hint}")


def _require_server_for_cluster(config: DictConfig) -> None:
    """SQLite on a network drive can be corrupted when several machines write to it."""
    on_cluster = config.hydra.launcher["_target_"].endswith("SlurmLauncher")
    has_server = not os.environ.get("MLFLOW_TRACKING_URI", "sqlite").startswith("sqlite")
    require(
        has_server or not on_cluster or not config.tracking.enabled,
        "Jobs on a cluster need an MLflow server: set MLFLOW_TRACKING_URI=http://HOST:PORT. "
        "Or add tracking.enabled=false, and log the folders afterwards with `bapfate track`.",
    )
