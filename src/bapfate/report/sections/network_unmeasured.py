"""Estimates for the stations that do not measure the target, and how well they did in towns left out."""

from functools import partial

import pandas as pd

from bapfate.assess.network import Network
from bapfate.assess.unmeasured import BlindScore, Unmeasured
from bapfate.data.names import counted
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section, Table
from bapfate.report.charts.network import draw_blind_test
from bapfate.report.names import Names, names_of, opening
from bapfate.report.wording import amount, listing, number, percent
from bapfate.study import Study

TITLE = "Where it is not measured"
QUESTION = "And where it is not measured?"
RASMUSSEN = (
    "Rasmussen, C. E. and Williams, C. K. I. (2006). Gaussian Processes for Machine Learning. MIT Press."
)


def sections(study: Study) -> list[Section]:
    found, network, names = study.unmeasured, study.network, names_of(study)
    if found is None:
        return []
    lacking = f"{counted(len(found.stations), 'station')} without {names.target}"
    if found.score is None or network is None:
        reason = "too few towns have a whole year to test an estimate on"
        if found.verdict == "no pollutant":
            reason = "it takes a whole year of another pollutant, there and at the other stations"
        return [Section(TITLE, [Paragraph(f"Nothing is estimated for the {lacking}: {reason}.")])]
    pollutant = names(str(found.pollutant))
    test = Paragraph(_test(found.score, pollutant, names))
    if found.verdict != "estimated":
        text = (
            f"Nothing is estimated for the {lacking}: the estimates did not clearly beat the network's mean."
        )
        return [Section(TITLE, [Paragraph(f"{text} {test.text}")])]
    draw = partial(draw_blind_test, label=in_unit(names.target, names))
    caption = (
        "Annual means, each estimated without its whole town. The values are in unmeasured_validation.csv."
    )
    finding = _finding(found, network, pollutant, names)
    blocks: list[Block] = [
        Paragraph(" ".join([finding.answer, *_further(found, network, pollutant, names)])),
        test,
        Details(
            "The estimates, and their test",
            [_table(found, network, names), Chart("unmeasured_test", caption, found.blind, draw, 3.4, 3.6)],
        ),
    ]
    method = (
        f"At stations without {names.target}, its log annual mean was estimated by Gaussian-process "
        "regression (Rasmussen and Williams, 2006) on the cold- and warm-season geometric means of "
        f"{pollutant}, in that year and over all years, and on the station's climate and setting, with "
        "residuals correlated in space and between years. Errors and 90% intervals come from leaving out "
        "one whole town at a time."
    )
    return [Section(TITLE, blocks, findings=[finding], methods=[method], references=[RASMUSSEN])]


def in_unit(heading: str, names: Names) -> str:
    return f"{heading} ({names.unit})" if names.unit else heading


def chance(share: float) -> str:
    """No estimate is certain."""
    return f"{'over 99%' if share > 0.99 else 'under 1%' if share < 0.01 else percent(share)} chance above"


def _finding(found: Unmeasured, network: Network, pollutant: str, names: Names) -> Finding:
    stations = counted(len(found.latest), "station")
    brief = f"{opening(names.target)} is estimated from {pollutant} at {stations}."
    if network.standard:
        brief = f"Estimated from {pollutant}, {found.likely_above or 'none'} of {stations} "
        brief += f"{'are' if found.likely_above > 1 else 'is'} very likely above the {network.standard.name}."
    highest = found.next_samplers["station"].head(1)
    first = [f"Of towns without a sampler, {_name(network, code)} is highest." for code in highest]
    return Finding(QUESTION, " ".join([brief, *first]), brief)


def _name(network: Network, station: str) -> str:
    return network.stations.set_index("station").loc[station, "name"]


def _further(found: Unmeasured, network: Network, pollutant: str, names: Names) -> list[str]:
    sentences = []
    if highest := list(found.next_samplers.head(3).itertuples()):
        first, others = highest[0], listing(_name(network, row.station) for row in highest[1:])
        sentences.append(
            f"Its estimate for {first.year} is {amount(first.estimate, names.unit, 2)} (90% interval "
            f"{number(first.lower, 2)} to {number(first.upper, 2)})"
            f"{f', ahead of {others}' * bool(others)}."
        )
    if skipped := len(found.stations) - len(found.latest):
        sentences.append(f"There is too little {pollutant} to estimate {counted(skipped, 'other station')}.")
    return sentences


def _test(score: BlindScore, pollutant: str, names: Names) -> str:
    alarms = (
        f" Of {counted(score.years_not_above, 'year')} that met the standard, {score.false_alarms} "
        f"{'were' if score.false_alarms > 1 else 'was'} wrongly called very likely above it."
    )
    return (
        f"With each of {score.towns:,} towns left out in turn, its annual means were estimated with an error "
        f"(RMSE) of {amount(score.rmse, names.unit)}. A straight line on {pollutant} gave "
        f"{number(score.line_rmse)}, and the network's mean {number(score.mean_rmse)}. The 90% intervals "
        f"held {percent(score.coverage)} of them.{alarms * bool(score.false_alarms)}"
    )


def _table(found: Unmeasured, network: Network, names: Names) -> Table:
    latest = found.latest
    frame = pd.DataFrame(
        {
            "Station": latest["station"].map(network.stations.set_index("station")["name"]),
            in_unit("Estimate", names): latest["estimate"],
            "From": latest["lower"],
            "To": latest["upper"],
            "Year": latest["year"],
            "Standard": latest["chance_above"],
            "Sampler in town": latest["town_has_sampler"].map({True: "yes", False: "no"}),
        }
    ).dropna(axis=1, how="all")
    caption = "Estimates, not measurements, with 90% intervals: each station's latest year."
    return Table(frame, caption, {"Year": str, "Standard": chance}, sortable=True, file="unmeasured.csv")
