"""Annual means against the standards."""

from functools import partial

import pandas as pd

from bapfate.data.names import counted
from bapfate.data.samples import Samples
from bapfate.data.stations import station_names
from bapfate.describe import Description
from bapfate.describe.standards import ABOVE, INSUFFICIENT, NOT_ABOVE, UNDECIDED, Assessment
from bapfate.report.blocks import Block, Chart, Details, Paragraph, Table
from bapfate.report.charts.annual import draw_annual_means
from bapfate.report.names import Names, opening
from bapfate.report.wording import amount, listing, number, percent

RELATION = {ABOVE: "above", NOT_ABOVE: "not above", UNDECIDED: "too close to call against"}
MOST_ROWS = 60
WEDDERBURN = (
    "Wedderburn, R. W. M. (1974). Quasi-likelihood functions, generalized linear models, and the "
    "Gauss–Newton method. Biometrika 61, 439–447."
)


def answer(description: Description, names: Names) -> tuple[str, str]:
    """How high the target is: for the first screen, and in a line."""
    if description.latest.empty:
        return _without_verdict(description, names), "No whole year."
    if len(description.stations) > 1:
        return (text := _at_stations(description, names)), text
    year, standards = description.latest.iloc[0], description.standards
    against = f", {RELATION[year['verdict']]} the {standards[0].label}" if standards else ""
    if (year["verdict"], year["verdict_rounded"]) == (ABOVE, NOT_ABOVE):
        against += " (but not once rounded)"
    mean = f"{opening(names.target)} averaged {_in_year(year, names)}"
    return f"{mean}{_interval(year)}{against}.{_other_years(description)}", f"{mean}{against}."


def _in_year(year: pd.Series, names: Names) -> str:
    return f"{amount(year['estimate'], names.unit)} in {year['year']}"


def _interval(year: pd.Series) -> str:
    lower, upper = number(year["estimate_lower"]), number(year["estimate_upper"])
    return f" (95% interval {lower} to {upper})" * (lower != upper)


def _without_verdict(description: Description, names: Names) -> str:
    purpose = "be set against a standard" if description.standards else "stand for the whole year"
    text = f"No year is sampled fully and evenly enough for its mean to {purpose}."
    thin = description.annual.dropna(subset="estimate")
    if len(description.stations) > 1 or thin.empty:
        return text
    return f"{text} The few samples point to {_in_year(thin.iloc[-1], names)}{_interval(thin.iloc[-1])}."


def _at_stations(description: Description, names: Names) -> str:
    latest = description.latest
    median = amount(latest["estimate"].median(), names.unit)
    if not description.standards:
        return f"In its latest year, the median station averaged {median} of {names.target}."
    above, undecided = _counts(latest["verdict"])
    return (
        f"In their latest year, {above or 'none'} of {counted(len(latest), 'station')} "
        f"{'were' if above > 1 else 'was'} above the {description.standards[0].label}"
        f"{f', and {undecided} may have been' * bool(undecided)}; the median is {median}."
    )


def _counts(verdicts: pd.Series) -> tuple[int, int]:
    return int((verdicts == ABOVE).sum()), int((verdicts == UNDECIDED).sum())


def _other_years(description: Description) -> str:
    judged = description.annual[description.annual["judged"]]
    if len(judged) == 1:
        return ""
    if not description.standards:
        return f" Annual means run from {' to '.join(map(number, judged['estimate'].agg(['min', 'max'])))}."
    verdicts = description.verdicts
    above, undecided = _counts(verdicts.loc[verdicts["standard"] == description.standards[0].name, "verdict"])
    if undecided and not above:
        return f" Verdicts are open in {undecided} of {len(judged)} years."
    more = f", and perhaps in {undecided} more" * bool(undecided)
    return f" It was above in {above or 'none'} of {len(judged)} years{more}."


def remarks(description: Description, names: Names) -> list[str]:
    """What the first screen has no room for."""
    annual, several = description.annual, len(description.stations) > 1
    noun, sentences = "station-year" if several else "year", []
    if description.latest.empty:
        return []
    if len(means := description.latest["estimate"]) > 1:
        sentences.append(f"Stations run from {number(means.min())} to {amount(means.max(), names.unit)}.")
    if left_out := int((~annual["judged"]).sum()):
        sentences.append(f"Sampling was too thin or uneven to judge {counted(left_out, noun)}.")
    if description.assessment and description.threshold is not None:
        sentences.append(_threshold(description.assessment, description.threshold))
        classes = annual["coverage_class"].value_counts().drop(INSUFFICIENT, errors="ignore")
        if counts := [f"{name} measurement in {counted(count, noun)}" for name, count in classes.items()]:
            sentences.append(f"Coverage meets the 2024 directive's demand for {listing(counts)}.")
    return sentences


def _threshold(rules: Assessment, stations: pd.DataFrame) -> str:
    years = f"{rules.years_above} of {rules.years} years"
    rule = f"The {rules.threshold.label} counts as exceeded after {years} above it"
    if len(stations) > 1:
        above, undecided = _counts(stations["verdict"])
        rest = f", and {undecided} have too few years to tell" * bool(undecided)
        return f"{rule}. That holds at {above or 'none'} of {len(stations)} stations{rest}."
    outcome = {
        ABOVE: "That holds here, so fixed measurement is required.",
        NOT_ABOVE: "That does not hold here, so estimation suffices.",
        UNDECIDED: f"With {stations['years_above'].iloc[0] or 'none'} so far, that is still open.",
    }
    return f"{rule}. {outcome[stations['verdict'].iloc[0]]}"


def caveats(description: Description, samples: Samples, names: Names) -> list[str]:
    if description.unit_unusable:
        problem = f"is in {names.unit}, not in mass per volume" if names.unit else "has no known unit"
        return [f"No standard is applied, since {names.target} {problem}; data.units declares one."]
    if not description.standards:
        return []
    assumed = samples.columns[samples.target].unit_assumed and len(description.latest) > 0
    return [
        *[f"No unit is stated, and the verdicts hold only if {names.target} is in {names.unit}."] * assumed,
        *["The standards are for the content of PM₁₀, not of the fraction sampled here."]
        * description.other_fraction,
    ]


def blocks(description: Description, samples: Samples, names: Names) -> list[Block]:
    several = len(description.stations) > 1
    caption = (
        f"Annual means of {names.target}{', a dot for each station' * several}. Unsampled days are filled "
        "in, and the interval covers them and any non-detects."
    )
    draw = partial(draw_annual_means, label=names.with_unit(), levels=_levels(description, names))
    return [
        Chart("annual_means", caption, description.annual, draw, height=2.8),
        Details(
            "Annual means, coverage and verdicts" if description.standards else "Annual means and coverage",
            [_annual_table(description, samples, names), *_standards_blocks(description)],
        ),
    ]


def _levels(description: Description, names: Names) -> dict[str, float]:
    """One line for each distinct level, named after the first standard that sets it."""
    labels: dict[float, str] = {}
    for standard in description.standards:
        labels.setdefault(standard.level_in(str(names.unit)), f"{standard.name}, {standard.level}")
    return {label: level for level, label in labels.items()}


def _annual_table(description: Description, samples: Samples, names: Names) -> Block:
    annual, several = description.annual, len(description.stations) > 1
    files = listing(["annual_means.csv", *(["standards.csv"] if description.standards else [])])
    if len(annual) > MOST_ROWS:
        thresholds = " Each station's assessment threshold is in assessment_threshold.csv."
        return Paragraph(
            f"All {len(annual):,} station-years are in {files}.{thresholds * bool(description.assessment)}"
        )
    headers = {
        "year": "Year",
        "estimate": "Whole year",
        "estimate_lower": "From",
        "estimate_upper": "To",
        "mean": "Mean of the samples",
        "samples": "Samples",
        "coverage": "Coverage",
        **({"coverage_class": "Class"} if description.assessment else {}),
        **({"censored_share": "Non-detects"} if annual["censored_share"].any() else {}),
    }
    frame = annual[list(headers)].rename(columns=headers)
    if several:
        frame.insert(0, "Station", annual["station"].map(station_names(samples.sites, samples.stations)))
    for name, rows in description.verdicts.groupby("standard", sort=False):
        frame[name] = [
            plain if plain == rounded else f"{plain} (rounded: {rounded})"
            for plain, rounded in zip(rows["verdict"], rows["verdict_rounded"], strict=True)
        ]
    if not annual["judged"].all():
        frame["Sampling"] = annual["reason"]
    return Table(
        frame,
        f"{names.with_unit()} by calendar year, with 95% intervals. Coverage is the share sampled.",
        formats={"Coverage": percent, "Non-detects": percent},
        sortable=several,
        filterable=several,
        file=files,
    )


def _standards_blocks(description: Description) -> list[Block]:
    if not description.standards:
        return []
    standards = [
        *description.standards,
        *([description.assessment.threshold] if description.assessment else []),
    ]
    rows = [
        (one.name, f"{one.level} {one.unit}", one.since, one.citation, one.checked, one.remark or "")
        for one in standards
    ]
    return [
        Table(
            pd.DataFrame(rows, columns=["Standard", "Level", "From", "Source", "Checked against", "Remark"])
        ),
        Paragraph(
            "Verdicts use the whole year's estimate to three digits; where rounding it half up to the "
            "standard's digits changes one, both are given. Every year is compared, also before a standard "
            "applied. The levels for B[a]P and metals are for their content in PM₁₀. This is a comparison, "
            "not a legal assessment.",
            aside=True,
        ),
    ]


def methods(description: Description, names: Names) -> list[str]:
    helpers = ["season", *map(names, description.filled_from)]
    sentences = [
        "Annual means were weighted by sample duration. Unsampled days were filled by a quasi-Poisson "
        f"regression (Wedderburn, 1974) on year, {listing(helpers, 4)}, as far as these were known, and "
        "corrected by kriging the residuals of nearby samples. The 95% intervals join the jackknife error of "
        "that fit, the kriging error, and the range from zero to the detection limit for non-detects."
    ]
    if description.standards:
        sentences.append(
            f"They were compared with the {listing(one.label for one in description.standards)}, where "
            f"samples covered at least {percent(description.settings.min_coverage, 1)} of the calendar year "
            "and no three consecutive months lacked one."
        )
    return sentences


def references(description: Description) -> list[str]:
    return [WEDDERBURN, *(f"{standard.citation}." for standard in description.standards)]
