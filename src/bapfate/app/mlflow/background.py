"""Loading MLflow and creating its store take seconds, which a second process spends during the study."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path


@contextmanager
def background_tracker() -> Iterator[Callable[[Path], None]]:
    """Yields a function that logs one run's folder, and raises what `tracking.log_run` raised."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_wait_and_log, args=(theirs,), daemon=True)
    with closing(theirs):
        process.start()

    def log_run(folder: Path) -> None:
        try:
            ours.send(folder)
            error = ours.recv()
        except (EOFError, ConnectionError):
            error = OSError("The process that logs to MLflow stopped early.")
        if error is not None:
            raise error

    try:
        yield log_run
    finally:
        process.kill()  # the store survives a kill at any moment
        process.join()
        ours.close()


def _wait_and_log(parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    from bapfate.app.mlflow.runs import log_run
    from bapfate.app.mlflow.store import open_store
    from bapfate.errors import InputError

    # A store that is down is reported below, once there is something to lose.
    with suppress(OSError), open_store():
        pass
    with suppress(EOFError, ConnectionError):  # the parent was killed
        folder = parent.recv()
        try:
            log_run(folder, once=False)
        except (OSError, InputError) as error:
            parent.send(error)
        else:
            parent.send(None)
