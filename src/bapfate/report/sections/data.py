"""The data as they were understood."""

import numpy as np
import pandas as pd

from bapfate.data.names import counted
from bapfate.data.samples import Samples
from bapfate.report import wording
from bapfate.report.blocks import Block, Bullets, Details, Paragraph, Section, Table
from bapfate.report.sections.series import series_chart
from bapfate.report.wording import percent
from bapfate.stats.calendar import has_two_years
from bapfate.study import Study

FEW_SAMPLES = 200
MUCH_CENSORING = 0.15


def title(samples: Samples) -> str:
    subject = "Benzo[a]pyrene" if samples.columns[samples.target].quantity == "bap" else samples.target
    stations = samples.stations
    if samples.simulated:
        place = "a simulated station" if len(stations) == 1 else f"{len(stations)} simulated stations"
    else:
        place = stations[0] if len(stations) == 1 else counted(len(stations), "station")
    return f"{subject} at {place}"


def subtitle(samples: Samples) -> str:
    return " · ".join([_sampling(samples), _period(samples), counted(len(samples.predictors), "predictor")])


def is_much_censored(samples: Samples) -> bool:
    return _censored_share(samples, samples.target) > MUCH_CENSORING


def sections(study: Study) -> list[Section]:
    samples = study.samples
    target, stations = samples.columns[samples.target], samples.stations
    places = "one station" if len(stations) == 1 else counted(len(stations), "station")
    account = (
        f"The data ({samples.name}) hold {_sampling(samples)} of {target.label} from {places}, "
        f"{_period(samples)}"
    )
    simulated = ["They are simulated, not measured."] if samples.simulated else []
    blocks: list[Block] = [Paragraph(" ".join([f"{account}.", *simulated])), Bullets(samples.notes)]
    if study.validation is None:
        blocks.append(series_chart(study))
    blocks.append(Details("Each column: its unit, gaps and range", [_columns_table(samples)]))
    methods = [f"{account}.", *simulated]
    if samples.predictors and (study.validation or study.rules):
        methods.append(f"The predictors were {wording.listing(samples.predictors)}.")
    if _censored_share(samples, samples.target):
        methods.append(
            f"{percent(_censored_share(samples, samples.target), 1)} of the {target.name} results were below "
            "the detection limit, and were kept, at half that limit unless the file gave a value."
        )
    return [Section("The data", blocks, limits=_limits(study), methods=methods)]


def _period(samples: Samples) -> str:
    return wording.period(samples.start.min(), samples.end.max())


def _sampling(samples: Samples) -> str:
    usual, days = float(np.median(samples.days)), samples.days
    known = {"1 hour": "hourly", "1 day": "one-day", "7 days": "weekly", "1 month": "monthly"}
    kind = known.get(wording.duration(usual))
    alike = np.all(np.abs(days - usual) <= 0.11 * usual)
    if kind and alike:
        return counted(len(samples), f"{kind} sample")
    return (
        f"{counted(len(samples), 'sample')} ({'' if alike else 'typically '}{wording.duration(usual)} each)"
    )


def _censored_share(samples: Samples, name: str) -> float:
    present = samples.values[name].notna()
    return float(samples.censored[name][present].mean()) if name in samples.censored else 0.0


def _columns_table(samples: Samples) -> Table:
    names = [samples.target, *samples.predictors]
    columns, values = [samples.columns[name] for name in names], samples.values[names]
    linear = np.array([not column.is_direction for column in columns])
    frame = pd.DataFrame(
        {
            "Column": names,
            "Unit": [
                f"{column.unit} (assumed)" if column.unit_assumed else column.unit for column in columns
            ],
            "Read as": [
                ("target" if column.name == samples.target else column.kind) + ", pooled" * column.pooled
                for column in columns
            ],
            "Missing": values.isna().mean().to_numpy(),
            "Non-detects": [_censored_share(samples, name) for name in names],
            **{key.title(): values.agg(key).where(linear).to_numpy() for key in ("min", "median", "max")},
        }
    )
    if not frame["Non-detects"].any():
        del frame["Non-detects"]
    return Table(
        frame, formats=dict.fromkeys(("Missing", "Non-detects"), _share), sortable=True, file="samples.csv"
    )


def _share(share: float) -> str:
    return "< 1%" if 0 < share < 0.005 else percent(share)


def _limits(study: Study) -> list[str]:
    samples, limits = study.samples, []
    if samples.simulated:
        limits.append("They are simulated, and describe no real place.")
    if study.explanation or study.rules:
        limits.append("What goes together need not be cause and effect, and no source is identified.")
        if len(samples) < FEW_SAMPLES:
            limits.append(f"With {len(samples)} samples, any finding is tentative and weak links are missed.")
    else:
        limits.append("They show levels, not where the pollution comes from.")
    if samples.columns[samples.target].pooled:
        limits.append(
            "One laboratory result stands on several rows, so they hold fewer samples than it seems."
        )
    if not has_two_years(samples):
        limits.append("With less than two years, season cannot be told from trend.")
    if is_much_censored(samples):
        limits.append(
            f"With {percent(_censored_share(samples, samples.target))} of the results below the detection "
            "limit, low levels are unknown, and means and scores rest on the values that stand in for them."
        )
    if (usual := float(np.median(samples.days))) > 2:
        limits.append(f"Samples of {wording.duration(usual)} hide shorter episodes.")
    return limits
