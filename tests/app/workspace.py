"""Small simulated files, quick settings and servers for the tests of the command."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pandas as pd

CHECKOUT = Path(__file__).parents[2]
QUICK = ("search.population=4", "search.budget=6", "split.folds=2", "workers=1")
# The least that still tunes and scores a model.
TINY = ("data.path=station.csv", "steps=[model]", "space=paper", "split=paper", *QUICK)


def write_stations(folder):
    rng = np.random.default_rng(0)
    days = pd.date_range("2019-01-01", "2020-12-31", freq="D")
    temp = 9 - 10 * np.cos(2 * np.pi * days.day_of_year / 365) + rng.normal(0, 3, len(days))
    wind = rng.gamma(4, 0.7, len(days))
    pm10 = 40 * np.exp(-0.02 * temp - 0.1 * wind + rng.normal(0, 0.4, len(days)))
    bap = pm10 / 10 * np.exp(-0.08 * temp + rng.normal(0, 0.2, len(days)))
    no2 = rng.gamma(6, 4, len(days))
    table = pd.DataFrame({"bap": bap, "pm10": pm10, "no2": no2, "temp": temp, "wind": wind}).round(3)
    table.insert(0, "date", days)
    table[::4].to_csv(folder / "station.csv", index=False)
    table[1:80:4].to_csv(folder / "new.csv", index=False)
    table[::4][["date", "bap"]].to_csv(folder / "lab.csv", index=False)
    table.drop(columns="bap").to_csv(folder / "weather.csv", index=False)


def unpack_release(folder):
    """What a user of the first release has on disk, here in another place than it was made in."""
    shutil.unpack_archive(CHECKOUT / "tests/release/project.tar.xz", folder, filter="data")
    return folder


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, **keywords):
    """Yields the server's address once it answers, and ends it with all its children."""
    address = f"http://127.0.0.1:{port}"
    server = subprocess.Popen(command, start_new_session=True, **keywords)
    try:
        for _ in range(1200):
            assert server.poll() is None, "the server stopped"
            with (
                suppress(URLError, ConnectionError),
                build_opener(ProxyHandler({})).open(f"{address}/health"),
            ):
                break
            time.sleep(0.1)
        yield address
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
