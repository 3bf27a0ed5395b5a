import os
import signal
import subprocess
import sys

import pytest

from bapfate.app.cli import main
from experiments.interruptions import JOBS, PARALLEL, SWEEP, interrupt, only_whole_folders, results, start


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_sweep_stopped_twice_ends_as_one_never_stopped(project, tmp_path):
    assert main(SWEEP[2:]) == 0
    expected = results(project)
    assert [run[1] for run in expected["runs"]] == ["FINISHED"] * JOBS

    folder = tmp_path / "stopped"
    folder.mkdir()
    assert interrupt(folder, [], signal.SIGKILL, "creating the store")
    assert interrupt(folder, PARALLEL, signal.SIGTERM, "uploading to MLflow")
    assert only_whole_folders(folder)
    assert start(folder, []).wait() == 0
    assert results(folder) == expected


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_stop_does_not_wait_for_busy_threads():
    script = """
import os, signal, threading
from concurrent.futures import ThreadPoolExecutor
from bapfate.app import terminal

terminal.SECONDS_TO_TIDY_UP = 0.1
with terminal.stopping_promptly(), ThreadPoolExecutor(1) as pool:
    pool.submit(threading.Event().wait)
    os.kill(os.getpid(), signal.SIGTERM)
"""
    ending = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert ending.returncode == 130
    assert ending.stderr.startswith("Stopped.")
