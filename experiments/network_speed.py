"""The whole study of Poland's network, and of ten times its stations: python -m experiments.network_speed

The further stations are copies, moved by some kilometres and scaled. Arguments are passed on as keys.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from experiments.tables import markdown, real_data


def write_copies(count: int, folder: Path) -> list[Path]:
    rng, source = np.random.default_rng(0), real_data() / "network"
    air, stations = pd.read_csv(source / "air.csv.gz"), pd.read_csv(source / "stations.csv")
    airs, tables = [air], [stations]
    for copy in range(1, count):
        scales = dict(zip(stations.station, rng.lognormal(0, 0.2, len(stations)), strict=True))
        scale = air.station.map(scales)
        pm10 = air.pm10 * np.sqrt(scale) * rng.lognormal(0, 0.05, len(air))
        airs.append(air.assign(station=air.station + f"_{copy}", bap=air.bap * scale, pm10=pm10).round(4))
        moved = stations[["latitude", "longitude"]] + rng.normal(0, 0.1, (len(stations), 2))
        tables.append(
            stations.assign(station=stations.station + f"_{copy}", town=stations.town + f" {copy}", **moved)
        )
    pd.concat(airs).to_csv(folder / "air.csv", index=False)
    pd.concat(tables).to_csv(folder / "stations.csv", index=False)
    return [folder / "air.csv", folder / "stations.csv", source / "weather.csv.gz"]


def main() -> None:
    rows = []
    for count in (1, 10):
        with TemporaryDirectory() as folder:
            paths = ",".join(map(str, write_copies(count, Path(folder))))
            command = [
                Path(sys.executable).with_name("bapfate"),
                f"data.path=[{paths}]",
                "out=run",
                *sys.argv[1:],
            ]
            started = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            seconds = time.perf_counter() - started
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        rows.append(
            {"stations": 123 * count, "seconds": round(seconds), "MB of the largest process": megabytes}
        )
    print(markdown(pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
