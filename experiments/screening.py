"""What screening sets aside in real records, and what a planted slip or change of unit still costs.

python -m experiments.screening rates
python -m experiments.screening slips report
python -m experiments.screening steps report
"""

import sys

import numpy as np
import pandas as pd

from bapfate.data import Samples, read
from bapfate.errors import InputError
from bapfate.model import ModelSettings, validate
from bapfate.search import SearchSettings
from bapfate.stats.splits import SplitSettings
from experiments.real_records import records, samples_of
from experiments.tables import real_data

SLIPS_PER_RECORD = 3
SHORT_SEARCH = ModelSettings(search=SearchSettings(population=2, budget=2))


def rates() -> pd.DataFrame:
    """Nothing is planted, so whatever is set aside was published."""
    data = real_data()
    network = sorted((data / "network").iterdir())
    studies = {
        "network, B[a]P": (network, "bap"),
        "network, PM10": (network, "pm10"),
        **{path.stem: (path, "bap") for path in sorted((data / "bap").iterdir())},
        "GIOŚ 2003-10 and 2015, B[a]P": (data / "raw" / "gios" / "20*_BaP*", "bap"),
        **{f"Beijing, {name}": (data / "large", name) for name in ("PM2.5", "SO2")},
    }
    rows = {}
    for name, (path, target) in studies.items():
        samples = read(path, target=target)
        actions = pd.Series([suspect.action for suspect in samples.suspects], dtype=str)
        rows[name] = {"samples": len(samples), **actions.value_counts()}
    return pd.DataFrame(rows).T.fillna(0).astype(int)


def slips(half: str) -> pd.DataFrame:
    """One winter result times or over 100. The error is the held-out one on all other samples."""
    rng, rows = np.random.default_rng(0), []
    for station, days in records(half).items():
        clean = samples_of(days)
        winter = np.flatnonzero(pd.DatetimeIndex(clean.middle).month.isin([12, 1, 2]))
        errors = _squared_errors(clean)
        for number, row in enumerate(rng.choice(winter, SLIPS_PER_RECORD, replace=False)):
            factor = 100 if number else 0.01
            is_its = (days.index >= clean.start[row]) & (days.index < clean.end[row])
            slipped = samples_of(days.assign(bap=days["bap"] * np.where(is_its, factor, 1)))
            both = (
                pd.concat([errors, _squared_errors(slipped)], axis=1, sort=True)
                .drop(clean.start[row])
                .dropna()
            )
            before, after = both.mean()
            caught = clean.start[row] not in slipped.start
            rows.append(
                {"station": station, "factor": factor, "caught": caught, "change": after / before - 1}
            )
    return pd.DataFrame(rows)


def _squared_errors(samples: Samples) -> pd.Series:
    table = validate(samples, SHORT_SEARCH, SplitSettings(), seed=0, workers=1).tables()["predictions"]
    return ((table["predicted"] - table["observed"]) ** 2).set_axis(table["start"])


def steps(half: str) -> pd.DataFrame:
    """From a random day on, the target or PM10 is a thousand times higher or lower."""
    rng, rows = np.random.default_rng(0), []
    for days in records(half).values():
        for column, factor in (("bap", 1000), ("bap", 0.001), ("pm10", 0.001)):
            dates = days[column].dropna().index
            since = dates[int(rng.uniform(0.2, 0.8) * len(dates))] if len(dates) else None
            if since is None:
                continue
            try:
                samples_of(days.assign(**{column: days[column] * np.where(days.index >= since, factor, 1)}))
                said = ""
            except InputError as error:
                said = str(error)
            rows.append({"column": column, "refused": bool(said), "dated": f"from {since:%Y-%m-%d}" in said})
    return pd.DataFrame(rows).groupby("column").agg(["sum", "count"])


if __name__ == "__main__":
    trial, *arguments = sys.argv[1:]
    table = {"rates": rates, "slips": slips, "steps": steps}[trial](*arguments)
    if trial == "slips":
        sizes = table.assign(size=table["change"].abs(), within=table["change"].abs() <= 0.1)
        print(sizes[~sizes["within"]].to_string(), "\n")
        table = sizes.groupby("factor").agg(
            {"caught": ["sum", "count"], "within": "sum", "size": ["median", "max"]}
        )
    print(table.to_string())
