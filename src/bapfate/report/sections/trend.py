"""Is it changing, and did the measure work?"""

from collections.abc import Callable
from functools import partial

import pandas as pd

from bapfate.data.names import counted
from bapfate.data.stations import station_names
from bapfate.explain.weather.changes import FALLING, NONE, RISING, STEP, STEP_OR_TREND, Change
from bapfate.explain.weather.intervention import Intervention
from bapfate.explain.weather.normalisation import Normalisation
from bapfate.report import wording
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section, Table
from bapfate.report.charts.trend import draw_normalised
from bapfate.report.names import Names, names_of, opening
from bapfate.report.sections.annual import MOST_ROWS, WEDDERBURN
from bapfate.report.wording import fixed, listing, number
from bapfate.study import Study

REFERENCES = (
    WEDDERBURN,
    "Künsch, H. R. (1989). The jackknife and the bootstrap for general stationary observations. Annals of "
    "Statistics 17, 1217–1241.",
)
SEN = (
    "Sen, P. K. (1968). Estimates of the regression coefficient based on Kendall's tau. Journal of the "
    "American Statistical Association 63, 1379–1389."
)
ONE_LIMIT = " The detection limit changed, so all results below the highest count as half of it."
STEP_WORDS = {
    STEP: "more than any steady trend explains",
    STEP_OR_TREND: "but a step cannot be told from a steady trend",
}


def sections(study: Study) -> list[Section]:
    found = study.normalisation
    if found is None:
        return []
    names, measure = names_of(study), found.intervention
    findings = [_trend_finding(found, names)]
    blocks: list[Block] = [Paragraph(" ".join([findings[0].answer, *_trend_details(found)]))]
    if study.settings.explain.change_date:
        findings.append(_step_finding(found, names))
        details = _step_details(measure, has_weather=bool(found.resampled)) if measure else []
        blocks.append(Paragraph(" ".join([findings[1].answer, *details])))
    blocks += [
        _chart(study, found, names),
        Paragraph(
            "Emissions follow the weather too, so this is no record of them. A change of laboratory or "
            "weather station also shows in it." + ONE_LIMIT * found.at_one_limit,
            aside=True,
        ),
        Details("The numbers behind it", [*map(Paragraph, found.notes), *_tables(study, found, names)]),
    ]
    references = [*REFERENCES, *([SEN] if found.trend else [])]
    return [
        Section(
            "Trend and change", blocks, findings, methods=_methods(study, found, names), references=references
        )
    ]


def _signed(percentage: float) -> str:
    return f"{'+' if percentage >= 0.05 else ''}{fixed(percentage, 1 if abs(percentage) < 9.95 else 0)}%"


def _size(percentage: float) -> str:
    return _signed(percentage).lstrip("+−")


def _interval(change: Change) -> str:
    return f"(95% interval {_signed(change.lower)} to {_signed(change.upper)})"


def _allowing(found: Normalisation) -> str:
    return "Under the same weather" if found.resampled else "With no allowance for weather"


def _trend_finding(found: Normalisation, names: Names) -> Finding:
    trend = found.trend
    if trend is None:
        text = "No trend is given: in under two years of samples, it cannot be told from the seasons."
        return Finding("Is it changing?", text, "No trend: under two years of samples.")
    if trend.verdict == NONE:
        course = f"shows no clear trend: {_signed(trend.normalised)} a year {_interval(trend)}"
    else:
        course = f"is {trend.verdict} by {_size(trend.normalised)} a year {_interval(trend)}"
    answer = f"{_allowing(found)}, {names.target} {course}."
    return Finding("Is it changing?", answer, f"{opening(names.target)} {course}.")


def _trend_details(found: Normalisation) -> list[str]:
    if (trend := found.trend) is None:
        return []
    sen = found.trending["theil_sen_pct_per_year"].dropna()
    others = [f"the trend as measured is {_signed(trend.observed)}"] * bool(found.resampled)
    if len(sen):
        others.append(f"the {'median ' * (len(sen) > 1)}Theil–Sen slope is {_signed(sen.median())}")
    sentences = [f"For comparison, {listing(others)}."] * bool(others)
    if len(verdicts := found.trending["trend_verdict"]) > 1:
        falling, rising = ((verdicts == verdict).sum() or "none" for verdict in (FALLING, RISING))
        chance = found.falling_by_chance
        sentences.append(
            f"It clearly falls at {falling} of {len(verdicts)} stations and rises at {rising}"
            f"{f'; chance alone would give about {chance} of each' * bool(chance)}."
        )
    return sentences


def _step_finding(found: Normalisation, names: Names) -> Finding:
    question, measure = "Did the measure work?", found.intervention
    if measure is None:
        text = "That cannot be told: the same months of the year were not sampled before and after its date."
        return Finding(question, text, "No change at the date: its two sides share no months.")
    step = measure.step
    against = f" against {counted(len(measure.controls), 'control')}" * bool(measure.controls)
    if step.verdict == NONE:
        course = f"shows no clear change{against} from {_day(measure.date)}: {_signed(step.normalised)}"
        change = f"{names.target} {course} {_interval(step)}."
        answer = f"{_allowing(found)}, {change} {_detectable(step)}"
    else:
        course = f"{'fell' if step.normalised < 0 else 'rose'} by {_size(step.normalised)}{against}"
        course += f" from {_day(measure.date)}"
        change = f"{names.target} {course} {_interval(step)}, {STEP_WORDS[step.verdict]}."
        answer = f"{_allowing(found)}, {change}"
    return Finding(question, answer, opening(change))


def _detectable(step: Change) -> str:
    return f"This record could reliably show a fall of {_size(step.detectable)} or more."


def _day(date: object) -> str:
    day = pd.Timestamp(date)
    return f"{day.day} {day:%b %Y}"


def _step_details(measure: Intervention, *, has_weather: bool) -> list[str]:
    step = measure.step
    sentences = [_detectable(step)] * (step.verdict != NONE)
    if has_weather:
        sentences.append(f"As measured, the change is {_signed(step.observed)}.")
    if beyond := measure.beyond_trend:
        sentences.append(f"Beyond a steady trend, it is {_signed(beyond.normalised)} {_interval(beyond)}.")
    if alone := measure.without_controls:
        sentences.append(
            f"Without the controls it is {_signed(alone.normalised)}, and it would take a fall of "
            f"{_size(alone.detectable)} to show."
        )
    if count := len(measure.placebos):
        sentences.append(
            f"Of {counted(count, 'placebo date')} in other years, {measure.placebos_as_large or 'none'} "
            "gave as large a change."
        )
    if len(measure.months) < 12:
        sentences.append(f"Only {counted(len(measure.months), 'month')} of the year could be compared.")
    return sentences


def _chart(study: Study, found: Normalisation, names: Names) -> Chart:
    level = f"{'under usual weather, ' * bool(found.resampled)}without the seasons"
    caption = f"{opening(names.target)} (a) as measured and (b) {level}."
    if len(study.samples.stations) > 1:
        caption += " Stations are scaled to their common mean."
    draw = partial(
        draw_normalised,
        label=names.with_unit(),
        has_weather=bool(found.resampled),
        change=study.settings.explain.change_time(),
    )
    return Chart("normalised", caption, found.course, draw, height=3.6)


def _tables(study: Study, found: Normalisation, names: Names) -> list[Block]:
    several = len(study.samples.stations) > 1
    shown = station_names(study.samples.sites, study.samples.stations)

    def table(
        stem: str, frame: pd.DataFrame, caption: str, headers: dict[str, str], how: Callable
    ) -> list[Block]:
        if len(frame) > MOST_ROWS:
            return [Paragraph(f"{caption}: see {stem}.csv.")]
        rows = frame.filter(headers)
        formats = {headers[name]: how for name in rows.select_dtypes(float)} | {"Date": _day}
        rows = rows.rename(columns=headers)
        if several and "station" in frame:
            rows.insert(0, "Station", frame["station"].map(shown))
        return [Table(rows, f"{caption}.", formats, sortable=several, file=f"{stem}.csv")] * bool(len(frame))

    years = {
        "year": "Year",
        "normalised": "Usual weather" if found.resampled else "Seasons evened",
        "lower": "From",
        "upper": "To",
        "observed": "Measured",
    }
    steps = {"step_pct": "Change", "step_lower": "Change from", "step_upper": "Change to"}
    trends = {
        "trend_pct_per_year": "Trend a year",
        "trend_lower": "From",
        "trend_upper": "To",
        "theil_sen_pct_per_year": "Theil–Sen",
    }
    blocks = table(
        "normalised_annual", found.annual, f"{names.with_unit()} by year, with 95% intervals", years, number
    )
    if several:
        blocks += table(
            "station_trends", found.stations, "Each station, with 95% intervals", trends | steps, _signed
        )
    if measure := found.intervention:
        caption = "The same comparison on placebo dates, each within the time before the measure or after it"
        blocks += table("placebo_dates", measure.placebos, caption, {"date": "Date"} | steps, _signed)
    return blocks


def _methods(study: Study, found: Normalisation, names: Names) -> list[str]:
    terms = listing(["three annual harmonics", *map(names, found.resampled)])
    sentences = [
        f"At each station {names.target} was normalised by a quasi-Poisson regression (Wedderburn, 1974) on "
        f"time, {terms}, with a ridge penalty and samples weighted by duration. The 95% intervals come from "
        "a jackknife over blocks of calendar time (Künsch, 1989)."
    ]
    sentences += [ONE_LIMIT.strip()] * found.at_one_limit
    if found.trend:
        sentences.append(
            "The trend is the coefficient of time, and was checked by the Theil–Sen slope of adjusted "
            "monthly means (Sen, 1968)."
        )
    if measure := found.intervention:
        controls = station_names(study.samples.sites, measure.controls).values()
        less = f", relative to the samples of {listing(controls, 6)}" if controls else ""
        months = "all months" if len(measure.months) == 12 else wording.months(measure.months)
        sentences.append(
            f"The change at {_day(measure.date)} is the coefficient of a step over {months}{less}. It was "
            "called a step only if it also held with a linear trend in the model."
        )
    return sentences
