"""Are the factor table's directions true at real stations?

python -m experiments.rule_directions [choose|report]
"""

import sys

import pandas as pd

from bapfate.rules import find_rules
from experiments.real_records import half_of, moved_by_years, records, samples_of
from experiments.tables import markdown


def directions(days: pd.DataFrame) -> pd.Series:
    return find_rules(samples_of(days)).factors.set_index("predictor")["direction"]


def trial(station: str, days: pd.DataFrame) -> dict[str, object]:
    predictors, years = list(days.columns.drop("bap")), days.index.year.nunique()
    shifts = [shift for shift in (1, 2, 3) if shift < years]
    broken = [directions(moved_by_years(days, predictors, shift)) for shift in shifts]
    wind = directions(days)["wind"]
    return {
        "half": half_of(station),
        "stations": 1,
        "wind raises": wind == "raises",
        "wind lowers": wind == "lowers",
        "broken links": len(broken),
        "with any direction": sum((one != "unclear").any() for one in broken),
    }


if __name__ == "__main__":
    rows = [trial(*record) for record in records(*sys.argv[1:]).items()]
    print(markdown(pd.DataFrame(rows).groupby("half", as_index=False).sum()))
