"""Makes project.tar.xz: what a user of the first release (commit 8237170) has on disk, from simulated data.

Run it with that commit installed, never with a later one, in an empty folder whose name may be published:
MLflow stores it.
"""

import io
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd

QUICK = ["data.path=simulated.csv", "search.population=4", "search.budget=6", "split.folds=2", "workers=1"]
SWEEP = ["steps=[model]", "space=paper", "split=paper", "tracking.experiment=sweep", "out=sweep"]


def simulated_station(name, level, rng):
    days = pd.date_range("2019-01-01", "2021-01-31", freq="6D")
    noise = rng.normal(size=(3, len(days)))
    temp = 9 - 10 * np.cos(2 * np.pi * days.day_of_year.to_numpy() / 365) + 3 * noise[0]
    ws, wd = rng.gamma(4, 0.7, len(days)), rng.uniform(0, 360, len(days))
    pm10 = 40 * np.exp(-0.02 * temp - 0.2 * ws + 0.4 * noise[1])
    bap = level * pm10 * np.exp(-0.08 * temp + 0.3 * np.cos(np.radians(wd)) + 0.2 * noise[2])
    values = pd.DataFrame({"bap": bap, "pm10": pm10, "temp": temp, "ws": ws, "wd": wd}).round(2)
    return values.assign(date=days, station=name)


def bapfate(*arguments):
    program = "import sys; from bapfate.app.cli import main; sys.exit(main())"
    subprocess.run([sys.executable, "-c", program, *map(str, arguments)], check=True)


def pack():
    """Pictures and pages, which no program reads back, are emptied: they are nine tenths of the size."""
    with tarfile.open(Path(__file__).with_name("project.tar.xz"), "w:xz") as archive:
        for path in sorted(path for path in Path().rglob("*") if path.is_file()):
            content = b"" if path.suffix in (".png", ".svg", ".html") else path.read_bytes()
            member = tarfile.TarInfo(path.as_posix())
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    table = pd.concat([simulated_station("Łąka", 0.1, rng), simulated_station("Rynek", 0.2, rng)])
    table[table["date"] < "2021"].to_csv("simulated.csv", index=False)
    table[table["date"] > "2020-11"].drop(columns="bap").to_csv("simulated_new.csv", index=False)
    bapfate(*QUICK, "explain.refits=3", "explain.drivers=1", "out=results", "tracking.enabled=false")
    bapfate(*QUICK, *SWEEP, "algo=hsa_sca,random", "-m", "seed=range(3)")
    bapfate("compare", "--to", "comparison")
    for name, run in (("results", "results"), ("sweep", min(Path("sweep").iterdir()))):
        bapfate("predict", run, "simulated_new.csv", "--to", f"predicted_by_{name}.csv")
    shutil.rmtree("mlruns/sweeps")  # Hydra's record, which names the folder of the code
    pack()
