"""Loading MLflow and creating its store take seconds, which a second process spends during the study."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from bapfate.app.terminal import prepare_process


@contextmanager
def background_logger() -> Iterator[Callable[[Path], None]]:
    """Yields a function that logs one run's folder, and raises what `log_run` raised."""

    def log_run(folder: Path) -> None:
        try:
            pool.submit(_log, folder).result()
        except BrokenExecutor:
            raise OSError("The process that logs to MLflow stopped early.") from None

    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(_prepare)  # a store that is down is reported later, once there is something to lose
        workers = set(multiprocessing.active_children()) - others
        try:
            yield log_run
        finally:
            for worker in workers:
                worker.kill()  # a refused run need not wait, and the store survives a kill at any moment


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare_process()
    from bapfate.app.mlflow.runs import open_store

    with open_store():
        pass


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _log(folder: Path) -> None:
    from bapfate.app.mlflow.runs import log_run

    log_run(folder, once=False)
