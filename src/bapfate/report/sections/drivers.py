"""What weather drives the target, and what else goes with it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from bapfate.explain import Explanation
from bapfate.explain.decoys import DOUBT, EXPECTED, EXPECTED_SIGNIFICANCE, SIGNIFICANCE
from bapfate.explain.environments.words import HIGH, LOW, compass_point, word_for
from bapfate.report.blocks import Block, Chart, Details, Finding, Paragraph, Section
from bapfate.report.charts.drivers import draw_effects
from bapfate.report.names import Names, names_of, opening
from bapfate.report.sections import shap_values
from bapfate.report.wording import amount, fixed, listing, number
from bapfate.study import Study

TITLE = "Weather drivers and companions"
WEATHER, COMPANY = "What weather drives it?", "What goes with it?"
OPEN_DEPENDENCES = 2
QUOTED = 2
REFERENCES = (
    "Lundberg, S. M. et al. (2020). From local explanations to global understanding with explainable AI for "
    "trees. Nature Machine Intelligence 2, 56–67.",
    "Hemerik, J., Goeman, J. J. and Finos, L. (2020). Robust testing in generalized linear models by sign "
    "flipping score contributions. Journal of the Royal Statistical Society B 82, 841–864.",
    "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. Wiley, New York.",
)
DEEP_SHAP = (
    "Chen, H., Lundberg, S. M. and Lee, S.-I. (2022). Explaining a series of models by propagating Shapley "
    "values. Nature Communications 13, 4512."
)

Effect = Mapping[Any, Any]


def sections(study: Study) -> list[Section]:
    found, names = study.explanation, names_of(study)
    if found is None:
        return []
    blocks: list[Block] = [
        Paragraph(_introduction(found, names)),
        *([_effects_chart(found, names)] if len(found.effects) else []),
        *_dependence_blocks(found, names),
    ]
    blocks.append(
        Details("The importance of every variable (SHAP)", shap_values.importance_blocks(found, names))
    )
    findings = [_weather_finding(found, names)]
    if found.weather is None or len(found.weather.attribution.predictors) < len(found.samples.predictors):
        findings.append(_company_finding(found, names))
    rescaled = found.settings.shap == "rescale" and study.settings.model.search_space.log_link
    return [
        Section(
            TITLE,
            blocks,
            findings,
            methods=_methods(found, names, rescaled=rescaled),
            references=[*REFERENCES, *[DEEP_SHAP] * rescaled],
            appendix=shap_values.appendix_blocks(found, names),
        )
    ]


def _dependence_blocks(found: Explanation, names: Names) -> list[Block]:
    if not found.dependences:
        return []
    figures = [
        shap_values.dependence_chart(one, place, found.drivers, names)
        for place, one in enumerate(found.dependences, start=1)
    ]
    conditions = [shap_values.range_conditions(one, names) for one in found.dependences]
    return [
        *figures[:OPEN_DEPENDENCES],
        shap_values.ranges_table(found, names),
        Details(
            "The other drivers' figures, and all conditions in numbers",
            [*figures[OPEN_DEPENDENCES:], *conditions],
        ),
    ]


def _weather_finding(found: Explanation, names: Names) -> Finding:
    if found.weather is None:
        answer = (
            "Unknown: these samples have no weather. Add a weather file, fetch it with "
            "data.weather=open-meteo, or name its columns in explain.weather."
        )
        return Finding(WEATHER, answer, "Unknown: no weather was given.")
    if not found.weather_drivers:
        return Finding(
            WEATHER, "None was found: no weather tells more than the time of year does.", "None was found."
        )
    effects = sorted(
        _clear_effects(found, "weather"),
        key=lambda one: names.columns[one["driver"]].quantity not in EXPECTED,
    )[:QUOTED]
    sentences = [
        f"{opening(_contrast(one, names))}, {'it' if place else names.target} is {_change(one)}."
        for place, one in enumerate(effects)
    ]
    quoted = {one["driver"] for one in effects}
    if others := [names(name) for name in found.weather_drivers if name not in quoted]:
        sentences.append(
            opening(f"{listing(others)} {'count' if others[1:] else 'counts'}{' too' * bool(quoted)}.")
        )
    return Finding(WEATHER, " ".join(sentences), _brief(effects, others, names))


def _company_finding(found: Explanation, names: Names) -> Finding:
    if not found.companions:
        beyond = "the weather and the time of year" if found.weather else "the time of year"
        return Finding(
            COMPANY, f"Nothing was found: no other variable adds to {beyond}.", "Nothing was found."
        )
    effects = _clear_effects(found, "full")
    if not effects:
        answer = f"{listing(map(names, found.companions))}, but the size of the link is uncertain."
        return Finding(COMPANY, opening(answer), _brief([], list(map(names, found.companions)), names))
    first, *others = effects
    alike = "in the same weather" if found.weather_drivers else "at the same time of year"
    answer = f"{opening(_contrast(first, names))}, {names.target} is {_change(first)}, {alike}."
    for sign, verb in ((1, "rises"), (-1, "falls")):
        if along := [names(one["driver"]) for one in others if sign * one["change_pct"] > 0]:
            answer += f" It {'also ' * (sign * first['change_pct'] > 0)}{verb} with {listing(along)}."
    return Finding(COMPANY, answer, _brief([first], [names(one["driver"]) for one in others], names))


def _clear_effects(found: Explanation, model: str) -> list[Effect]:
    effects = found.effects
    return list(effects[effects["clear"].astype(bool) & (effects["model"] == model)].to_dict("records"))


def _brief(effects: list[Effect], others: list[str], names: Names) -> str:
    said = [f"{_signed(one['change_pct'])} {_contrast(one, names)}" for one in effects]
    return opening(
        "; ".join([*said, *([f"{'also ' * bool(said)}{listing(others)}"] if others else [])]) + "."
    )


def _contrast(effect: Effect, names: Names) -> str:
    """Such as "from calm to windy weather"."""
    column = names.columns[effect["driver"]]
    if column.is_direction:
        return f"with wind from {compass_point(effect['to'])} in place of {compass_point(effect['from'])}"
    if low := word_for(column, LOW):
        return f"from {low} to {word_for(column, HIGH)} weather"
    return f"from low to high {names(column.name)}"


def _change(effect: Effect) -> str:
    """Such as "41% lower (30 to 52%)". Its interval lies on one side of zero."""
    change, ends = effect["change_pct"], (effect["lower"], effect["upper"])
    if change >= 100:
        low, high = (number(1 + end / 100, 2) for end in ends)
        return f"{number(1 + change / 100, 2)} times as high ({low} to {high})"
    low, high = (fixed(end, 0) for end in sorted(map(abs, ends)))
    return f"{fixed(abs(change), 0)}% {'higher' if change > 0 else 'lower'} ({low} to {high}%)"


def _signed(change: float) -> str:
    return f"{'+' * (round(change) > 0)}{fixed(change, 0)}%"


def _introduction(found: Explanation, names: Names) -> str:
    drivers = found.weather or found.drivers
    kinds = "weather variables" if found.weather else "variables"
    count = (
        f"Of the {len(drivers.named)} {kinds}, {len(drivers.leading) or 'none'} "
        f"{'matters' if len(drivers.leading) <= 1 else 'matter'} more than chance would give"
        f"{', counting alike ones once' * (len(drivers.named) < len(drivers.attribution.predictors))}."
    )
    if not (found.weather and found.companions):
        return count
    return (
        f"{count} Pollutants build up in the same weather as {names.target} and would hide its part, so the "
        "weather has a model of its own."
    )


def _effects_chart(found: Explanation, names: Names) -> Chart:
    def between(effect: Effect) -> str:
        column = names.columns[effect["driver"]]
        if column.is_direction:
            return f"{compass_point(effect['from'])} to {compass_point(effect['to'])}"
        digits = 4 if abs(effect["to"] - effect["from"]) < 0.1 * abs(effect["to"]) else 2
        return f"{number(effect['from'], digits)} to {amount(effect['to'], column.unit, digits)}"

    effects = found.effects.to_dict("records")
    table = found.effects.assign(
        name=[f"{opening(names(one['driver']))}, {between(one)}" for one in effects],
        change=[_signed(one["change_pct"]) for one in effects],
    )
    caption = (
        f"The change in {names.target} as each variable goes from a typical month's 10th to its 90th "
        "percentile, with the 95% interval."
    )
    if found.weather_drivers and found.companions:
        caption += " A companion's change is that in the same weather."
    draw = partial(draw_effects, label=f"{names.target} at the high value over that at the low one")
    return Chart("driver_effects", caption, table, draw, 1.1 + 0.24 * len(table))


def _methods(found: Explanation, names: Names, *, rescaled: bool) -> list[str]:
    how = "by shap's permutation explainer" if found.settings.shap == "permutation" else "by TreeSHAP"
    link = ", and carried through the log link by the rescale rule of DeepSHAP (Chen et al., 2022)" * rescaled
    methods = [
        f"Each held-out prediction of {names.target} was split into SHAP values {how} "
        f"(Lundberg et al., 2020){link}."
    ]
    if found.weather and found.weather is not found.drivers:
        climate = ", each station's weather being scaled to the network's climate" * (
            len(found.samples.stations) > 1
        )
        methods.append(
            "Weather drivers come from a second model with the same folds and hyperparameters, fitted to the "
            f"weather and the calendar alone{climate}."
        )
    return [
        *methods,
        "Importance is the mean absolute SHAP value where a predictor was measured; its 90% interval "
        f"combines a block bootstrap of the samples with {found.settings.refits} refits on resampled blocks.",
        "Drivers were named only if, within station and season and beside the stronger drivers, the "
        "measurements followed them more closely than any predictor's decoy, made by mirroring its "
        "departures from the season in random blocks of time (Hemerik et al., 2020; Westfall and Young, "
        f"1993; family-wise p < {SIGNIFICANCE}; for temperature, wind speed and mixing height, each "
        f"p < {EXPECTED_SIGNIFICANCE}; {DOUBT} times less if the model did not beat the seasonal mean).",
        "Their effects, between the medians of the calendar months' 10th and 90th percentiles, come from a "
        "quasi-Poisson regression on natural splines, the season and the year, with 95% intervals from a "
        "jackknife over blocks of time.",
    ]
