"""What will it take?"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from bapfate.assess.health import health_factors
from bapfate.assess.outlook import CUT, MET, NONE_WOULD, NOT_MET, Outlook
from bapfate.describe.standards import UNDECIDED
from bapfate.report import wording
from bapfate.report.blocks import Block, Details, Finding, Paragraph, Section, Table
from bapfate.report.names import DISPLAY, Names, names_of, opening
from bapfate.report.wording import amount, number, percent
from bapfate.study import Study

PEOPLE = 100_000
QUESTION = "What will it take?"
ODD_WEATHER = (
    "The last year's weather is far from the record's usual. If an instrument changed, the trend and the "
    "outlook are wrong."
)


def sections(study: Study) -> list[Section]:
    found = study.outlook
    if found is None or found.stations.empty:
        return []
    names, several = names_of(study), len(found.stations) > 1
    findings = [] if found.standard is None else [_network(found) if several else _station(found, names)]
    blocks: list[Block] = [
        *(Paragraph(finding.answer + _other_stations(found) * several) for finding in findings),
        _estimates(found, names),
        Paragraph(" ".join([*_assumptions(study, found), *found.notes]), aside=True),
        Details("Each standard", _cuts(found)),
        Details("The other PAHs", _profile(found, names)),
    ]
    methods, references = _methods(found, names)
    limits = [ODD_WEATHER] * found.has_odd_weather
    return [Section("Outlook", blocks, findings, limits, methods=methods, references=references)]


def _chance(chance: float) -> str:
    if np.isnan(chance):
        return wording.MISSING
    return "under 5%" if chance < 0.05 else "over 95%" if chance > 0.95 else percent(round(20 * chance) / 20)


def _cases(risk: float) -> str:
    return number(risk * PEOPLE, 2)


def _station(found: Outlook, names: Names) -> Finding:
    assert found.standard
    row, limit = found.stations.iloc[0], f"the {found.standard.label}"
    usual = f"A usual year now has {amount(row['usual'], names.unit)}."
    if row["cut_verdict"] == CUT:
        upper = "all" if np.isnan(row["cut_needed_upper"]) else percent(row["cut_needed_upper"])
        need = f"To meet {limit}, the heating season's part must fall by {percent(row['cut_needed'])}"
        detail = f" (95% interval {percent(row['cut_needed_lower'])} to {upper})"
    else:
        need, detail = {
            MET: (f"No cut is needed to meet {limit}", ""),
            NONE_WOULD: (f"No cut in heating alone would meet {limit}", ": summer is above it too"),
            NOT_MET: (f"The level is above {limit}", ", and heating has no clear part in it"),
            UNDECIDED: (f"Non-detects leave open what it takes to meet {limit}", ""),
        }[row["cut_verdict"]]
    sentences = [usual] * (row["cut_verdict"] != UNDECIDED) + [f"{need}{detail}."]
    if not np.isnan(chance := row["chance_of_meeting"]):
        sentences.append(f"Without a cut, a year's chance of meeting it is {_chance(chance)}.")
    return Finding(QUESTION, " ".join(sentences), f"{need}.")


def _network(found: Outlook) -> Finding:
    assert found.standard
    stations, limit = found.stations, f"the {found.standard.label}"
    counts = stations["cut_verdict"].value_counts()
    if CUT in counts:
        text = (
            f"To meet {limit}, the heating season's part must fall at {counts[CUT]} of {len(stations)} "
            f"stations, {'typically ' * int(counts[CUT] > 1)}by {percent(found.typical_cut)}."
        )
    else:
        text = f"In a usual year, {counts.get(MET, 'none')} of {len(stations)} stations would meet {limit}."
    return Finding(QUESTION, text, text)


def _other_stations(found: Outlook) -> str:
    counts = found.stations["cut_verdict"].value_counts()
    others = {
        "no cut is needed": counts.get(MET, 0) * (CUT in counts),
        "no cut in heating alone would do": counts.get(NONE_WOULD, 0) + counts.get(NOT_MET, 0),
        "non-detects leave it open": counts.get(UNDECIDED, 0),
    }
    return "".join(f" At {count}, {outcome}." for outcome, count in others.items() if count)


def _estimates(found: Outlook, names: Names) -> Table:
    stations, factors = found.stations, health_factors()
    one, level = len(stations) == 1, partial(amount, unit=names.unit)

    def year(name: str) -> str:
        return f" (as {stations[f'{name}_year'].iloc[0]:.0f})" if one and name in stations else ""

    measures: dict[str, tuple[str, Callable[[float], str]]] = {
        "usual": ("Usual year", level),
        "mild": (f"Mild year{year('mild')}", level),
        "cold": (f"Cold, calm year{year('cold')}", level),
        "heating_share": ("Heating season's part", percent),
        "risk": (f"Lifetime cancers per {PEOPLE:,} ({factors.marker_risk.name})", _cases),
    }
    rows = []
    for name, (label, shown) in measures.items():
        if name in stations:
            ends = (
                stations[[f"{name}_lower", f"{name}_upper"]].iloc[0]
                if one
                else stations[name].agg(["min", "max"])
            )
            bare = number if shown is level else shown
            rows.append((label, shown(stations[name].median()), " to ".join(map(bare, ends))))
    headers = ["Estimate", "95% interval"] if one else ["Median station", "Range"]
    today = (
        wording.period(*stations[["start", "end"]].iloc[0]) if one else "each station's last twelve months"
    )
    frame = pd.DataFrame(rows, columns=[opening(names.target), *headers])
    return Table(frame, f"At the level of {today}.", file="outlook.csv")


def _assumptions(study: Study, found: Outlook) -> list[str]:
    lines = {
        "usual": "Each year assumes that emissions stay as they are.",
        "heating_share": (
            "The heating season's part is what the year has above the level of "
            f"{wording.months(found.summer_months)}, so it includes winter's poor mixing."
        ),
        "risk": "The risk assumes a lifetime in this air, with B[a]P marking the whole mixture.",
    }
    censored = ["The intervals allow non-detects to lie anywhere from 0 to their limit."] * (
        study.samples.target in study.samples.censored
    )
    return [*(line for name, line in lines.items() if name in found.stations), *censored]


def _cuts(found: Outlook) -> list[Block]:
    if found.cuts.empty:
        return []
    if len(found.stations) > 1:
        counts = pd.crosstab(found.cuts["standard"], found.cuts["cut_verdict"]).rename(columns=opening)
        frame = counts.rename_axis(index="Standard", columns=None).reset_index()
        return [Table(frame, "Stations by what each standard would take.", file="outlook_standards.csv")]
    headers = {
        "standard": "Standard",
        "cut_verdict": "Outcome",
        "cut_needed": "Cut needed",
        "cut_needed_lower": "From",
        "cut_needed_upper": "To",
        "chance_of_meeting": "Chance as things stand",
    }
    formats = dict.fromkeys(("Cut needed", "From", "To"), percent) | {headers["chance_of_meeting"]: _chance}
    caption = (
        "The cut in the heating season's part that meets each standard in a usual year. A dash: none would."
    )
    return [
        Table(
            found.cuts.filter(headers).rename(columns=headers), caption, formats, file="outlook_standards.csv"
        )
    ]


def _profile(found: Outlook, names: Names) -> list[Block]:
    if found.profile.empty:
        return []
    factors, stations = health_factors(), found.stations
    headers = {
        "ratio_to_bap": "Ratio to B[a]P",
        "factor": "Potency",
        "equivalent_share": "Share of the equivalent",
    }
    frame = found.profile.groupby("quantity", sort=False)[list(headers)].median().rename(columns=headers)
    frame.insert(0, "PAH", [opening(DISPLAY.get(quantity, quantity)) for quantity in frame.index])
    count = found.profile["station"].nunique()
    caption = f"The PAHs on the same filters{f', as medians of {count} stations' * (count > 1)}."
    formats: dict[str, Callable] = {
        "Potency": partial(number, digits=1),
        headers["equivalent_share"]: percent,
    }
    table = Table(frame, caption, formats, file="pah_profile.csv")
    if "bap_equivalent" not in stations:
        return [table]
    equivalent, lower, upper = (stations[f"bap_equivalent{end}"].median() for end in ("", "_lower", "_upper"))
    interval = (
        f"95% interval {number(lower)} to {number(upper)}" if count == 1 else f"median of {count} stations"
    )
    text = (
        f"With the potencies of the {factors.potency.name}, the B[a]P equivalent in a usual year is "
        f"{amount(equivalent, names.unit)} ({interval}). By the {factors.equivalent_risk.name}'s unit risk "
        f"that is {_cases(stations['equivalent_risk'].median())} lifetime cancers per {PEOPLE:,}. This "
        f"counts the measured PAHs alone: never add it to the {factors.marker_risk.name}'s figure, which is "
        "for the whole mixture."
    )
    return [Paragraph(text), table]


def _methods(found: Outlook, names: Names) -> tuple[list[str], list[str]]:
    factors, stations = health_factors(), found.stations
    sentences = [
        f"For the outlook, {names.target} was regressed on season, weather and year (quasi-Poisson), and "
        "predicted at the level of the last twelve months under each year's weather."
    ]
    if "heating_share" in stations:
        summer = wording.months(found.summer_months)
        sentences.append(
            f"The heating share is the part of that annual mean above the last mean of {summer}."
        )
    if "risk" not in stations:
        return sentences, []
    risk = "{0.name} unit risk of {1} in a million per ng/m³ ({0.cited})"
    marker, equivalent = (
        risk.format(one, f"{1e6 * one.per_ng:g}") for one in (factors.marker_risk, factors.equivalent_risk)
    )
    sentences.append(f"Lifetime cancer risk was estimated with the {marker}.")
    sources = [factors.marker_risk.citation]
    if "bap_equivalent" in stations:
        sentences.append(f"B[a]P equivalents ({factors.potency.cited}) were given the {equivalent}.")
        sources += [factors.potency.citation, factors.equivalent_risk.citation]
    return sentences, [f"{source}." for source in sources]
