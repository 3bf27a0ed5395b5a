"""How a job ended, and what the terminal is told."""

import gc
import logging
import os
import signal
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Exit statuses.
FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130

SECONDS_TO_TIDY_UP = 3


@dataclass(frozen=True)
class Outcome:
    """A job that failed in part has both results and an error."""

    results: str = ""
    error: str = ""
    status: int = 0
    folder: Path | None = None
    skipped: bool = False


def prepare_process(level: int = logging.INFO) -> None:
    """For each process of the command, never a notebook's. Progress goes to standard error."""
    logger = logging.getLogger("bapfate")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(level)
    # At Python's default threshold, importing the libraries spends half a second collecting garbage.
    gc.set_threshold(30_000)


@contextmanager
def stopping_promptly() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C. Threads in mid-search cannot be interrupted, so they are not waited for."""
    # Leaving abruptly is safe: folders and the store survive even SIGKILL.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # it would tell of what it tidies up
    deadline = threading.Timer(SECONDS_TO_TIDY_UP, lambda: os._exit(announce_stop()))
    deadline.daemon = True

    def stop(*_: object) -> None:
        if not deadline.is_alive():
            deadline.start()
        raise KeyboardInterrupt

    previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def announce_stop() -> int:
    print(
        "Stopped. Finished runs are kept, and the same command resumes a sweep.", file=sys.stderr, flush=True
    )
    return INTERRUPTED


def announce_run(outcome: Outcome) -> int:
    if outcome.results:
        print(outcome.results, flush=True)
    if outcome.error:
        print(f"Error: {outcome.error}", file=sys.stderr)
    return outcome.status


def announce_sweep(outcomes: Sequence[Outcome]) -> int:
    failures = [outcome for outcome in outcomes if outcome.status]
    skipped = sum(outcome.skipped for outcome in outcomes)
    for message, count in Counter(failure.error for failure in failures).items():
        print(f"Error in {count} of {len(outcomes)} jobs: {message}", file=sys.stderr)
    finished = len(outcomes) - skipped - len(failures)
    print(f"Sweep: {finished} finished, {skipped} skipped as already done, {len(failures)} failed.")
    if parents := sorted({str(outcome.folder.parent) for outcome in outcomes if outcome.folder}):
        print(f"Results: a folder for each job in {', '.join(parents)}")
        print("Side by side: `bapfate ui`, or `bapfate compare --to comparison`")
    return min((failure.status for failure in failures), default=0)
