"""The data as they were understood."""

import numpy as np
import pandas as pd

from bapfate.data import suspects_table
from bapfate.data.names import counted
from bapfate.data.samples import Samples, Suspect
from bapfate.data.stations import station_names
from bapfate.describe.non_detects import MUCH_CENSORING
from bapfate.report import wording
from bapfate.report.blocks import Block, Bullets, Details, Finding, Paragraph, Section, Table
from bapfate.report.names import Names, names_of, opening
from bapfate.report.sections.preparation import cited_works, preparation_methods, share_of
from bapfate.report.sections.series import series_chart
from bapfate.report.wording import amount, listing, percent
from bapfate.stats.calendar import has_two_years
from bapfate.study import Study

FEW_SAMPLES = 200
WORTH_SAYING = 0.05
"""The share of a column's results below the detection limit, or of an annual mean that a slip would add."""


def title(samples: Samples) -> str:
    subject = "Benzo[a]pyrene" if samples.columns[samples.target].quantity == "bap" else samples.target
    stations = samples.stations
    if samples.simulated:
        place = "a simulated station" if len(stations) == 1 else f"{len(stations)} simulated stations"
    else:
        place = _place(samples)
    return f"{subject} at {place}"


def subtitle(samples: Samples) -> str:
    return " · ".join([_sampling(samples), _period(samples), counted(len(samples.predictors), "predictor")])


def sections(study: Study) -> list[Section]:
    samples, names = study.samples, names_of(study)
    account = f"{_sampling(samples)} of {names.target} at {_place(samples)}, {_period(samples)}"
    simulated = ["They are simulated, not measured."] * samples.simulated
    opened = [f"The study rests on {account}.", *simulated, *_pools(samples), *_non_detects(samples, names)]
    blocks: list[Block] = [Paragraph(" ".join(opened))]
    if study.validation is None:
        blocks.append(series_chart(study))
    if (suspects := suspects_table(samples)) is not None:
        blocks.append(Details("The values that were doubted", [_suspects_table(suspects, names)]))
    if samples.notes:
        blocks.append(Details("All that reading changed, assumed or left out", [Bullets(samples.notes)]))
    blocks.append(Details("Each column: its unit, gaps and range", [_columns_table(samples, names)]))
    methods = [f"We analysed {account}.", *simulated, *preparation_methods(study, names)]
    return [
        Section(
            "The data",
            blocks,
            findings=[*_set_aside(samples, names), *_missing(samples)],
            limits=_limits(study),
            methods=methods,
            references=cited_works(samples),
        )
    ]


def _place(samples: Samples) -> str:
    stations = samples.stations
    if len(stations) > 1:
        return counted(len(stations), "station")
    return station_names(samples.sites, stations)[stations[0]]


def _pools(samples: Samples) -> list[str]:
    rows = samples.preparation.pooled_rows
    return [f"The files have {rows:,} rows, because each pooled result stands on all its days."] * bool(rows)


def _non_detects(samples: Samples, names: Names) -> list[str]:
    used = [samples.target, *samples.predictors]
    shares = {name: _undetected_share(samples, name) for name in used}
    ranked = sorted(used, key=lambda name: (name != samples.target, -shares[name]))
    often = [name for name in ranked if shares[name] >= WORTH_SAYING]
    if not often:
        return []
    listed = listing([f"{percent(shares[name])} of {names(name)}" for name in often], 4)
    sentences = [f"Results below the detection limit make up {listed}."]
    if any(samples.on_floor(name).any() for name in often):
        sentences.append("Those without a flag were recognised as heaps of results on one low value.")
    return sentences


def _set_aside(samples: Samples, names: Names) -> list[Finding]:
    aside = [one for one in samples.suspects if one.action != "kept"]
    if not aside:
        return []
    first = max(aside, key=lambda one: np.nan_to_num(one.annual_mean_with_it / one.annual_mean))
    told = _told(first, samples, names)
    others = f" So {'was' if len(aside) == 2 else 'were'} {len(aside) - 1:,} more." * (len(aside) > 1)
    answer = f"{told} was set aside as probably wrong.{others}"
    if abs(first.annual_mean_with_it - first.annual_mean) > WORTH_SAYING * first.annual_mean:
        with_it, without = amount(first.annual_mean_with_it, names.unit), wording.number(first.annual_mean)
        answer += f" With it, the mean of {first.start!s:.4} would be {with_it}, not {without}."
    return [
        Finding(
            "What was set aside?",
            f"{answer} See suspects.csv; data.screen=false keeps {'them' if others else 'it'}.",
            f"{answer} data.screen=false keeps {'them' if others else 'it'}.",
        )
    ]


def _told(suspect: Suspect, samples: Samples, names: Names) -> str:
    when, shown = wording.period(suspect.start, suspect.end), station_names(samples.sites, samples.stations)
    place = f" at {shown.get(suspect.station, suspect.station)}" * (len(shown) > 1)
    if suspect.action == "date set aside":
        return f"A row dated {when}{place}"
    if suspect.action == "stretch set aside":
        return f"{opening(names(suspect.column))}{place} from {when}, seemingly in another unit,"
    value = amount(suspect.value, samples.columns[suspect.column].unit)
    return f"{opening(names(suspect.column))} of {value}{place} ({when})"


def _missing(samples: Samples) -> list[Finding]:
    if not samples.omissions:
        return []
    first, *others = samples.omissions
    more = f" “The data” has {counted(len(others), 'more such note')}." * bool(others)
    return [Finding("What is missing?", first + more)]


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


def _undetected_share(samples: Samples, name: str) -> float:
    return share_of(samples, name, samples.undetected(name))


def _suspects_table(suspects: pd.DataFrame, names: Names) -> Table:
    frame = suspects.assign(column=suspects["column"].map(names))
    headers = {"time": "Time", "action": "What was done", "column": "Variable", "value": "Value"}
    headers |= {"station": "Station", "reason": "Why"}
    return Table(frame[list(headers)].rename(columns=headers), sortable=True, file="suspects.csv")


def _columns_table(samples: Samples, names: Names) -> Table:
    used = [samples.target, *samples.predictors]
    columns, values = [samples.columns[name] for name in used], samples.values[used]
    linear = np.array([not column.is_direction for column in columns])
    frame = pd.DataFrame(
        {
            "Variable": [opening(names(name)) for name in used],
            "Unit": [
                f"{column.unit} (assumed)" if column.unit_assumed else column.unit for column in columns
            ],
            "In the file": used,
            "Read as": [
                ("target" if column.name == samples.target else column.kind) + ", pooled" * column.pooled
                for column in columns
            ],
            "Missing": values.isna().mean().to_numpy(),
            "Non-detects": [_undetected_share(samples, name) for name in used],
            **{key.title(): values.agg(key).where(linear).to_numpy() for key in ("min", "median", "max")},
        }
    )
    if not frame["Non-detects"].any():
        del frame["Non-detects"]
    formats = dict.fromkeys(("Missing", "Non-detects"), _small_share)
    return Table(frame, formats=formats, sortable=True, file="samples.csv")


def _small_share(share: float) -> str:
    return "< 1%" if 0 < share < 0.005 else percent(share)


def _limits(study: Study) -> list[str]:
    samples, limits = study.samples, []
    if samples.simulated:
        limits.append("The data are simulated, and describe no real place.")
    if (study.explanation or study.rules) and len(samples) < FEW_SAMPLES:
        limits.append(f"With {len(samples)} samples, any finding is tentative and weak links are missed.")
    has_weather = any(column.kind == "weather" for column in samples.columns.values())
    if not has_weather and (study.explanation or study.rules or study.normalisation or study.outlook):
        limits.append("The study has no weather; data.weather=open-meteo fetches it.")
    if samples.columns[samples.target].pooled:
        limits.append(
            "One laboratory result stands on several rows, so there are fewer samples than it seems."
        )
    if not has_two_years(samples) and study.normalisation is None:
        limits.append("With less than two years, season cannot be told from trend.")
    if (undetected := _undetected_share(samples, samples.target)) > MUCH_CENSORING:
        share = percent(undetected)
        limits.append(
            f"With {share} of the results below the detection limit, the lowest levels are unknown."
        )
    if (usual := float(np.median(samples.days))) > 2:
        limits.append(f"Samples of {wording.duration(usual)} hide shorter episodes.")
    return limits
