import re
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bapfate.data.simulated import samples_from
from bapfate.report.blocks import Chart, charts_in
from bapfate.report.charts.drivers import draw_beeswarm
from bapfate.report.names import names_of
from bapfate.report.sections import agreement, drivers
from bapfate.report.sections.environments import environments_section


def test_the_findings_give_each_effect_with_its_interval(study):
    (section,) = drivers.sections(study)
    weather, company = section.findings
    effects = study.explanation.effects
    change, lower, upper = -effects.loc[0, ["change_pct", "lower", "upper"]]
    assert weather.answer.startswith(
        f"From cold to warm weather, B[a]P is {change:.0f}% lower ({upper:.0f} to {lower:.0f}%)."
    )
    assert "PM₁₀" in company.answer
    assert all(len(finding.answer.split()) <= 45 for finding in section.findings)
    assert [block.name for block in section.blocks if isinstance(block, Chart)] == [
        "driver_effects",
        "shap_dependence_1",
        "shap_dependence_2",
    ]


def test_without_weather_the_page_says_how_to_get_some(study):
    explanation = replace(study.explanation, weather=None, weather_drivers=())
    weather, company = drivers.sections(replace(study, explanation=explanation))[0].findings
    assert "data.weather=open-meteo" in weather.answer
    assert "weather" not in company.answer


def test_the_worst_type_is_named_in_words(study):
    (finding,) = environments_section(study.explanation, names_of(study)).findings
    assert re.match(
        r"When it is cold, calm and poorly mixed \(.*temperature.*°C.*\), B\[a\]P averages", finding.answer
    )


def test_one_long_tail_does_not_squash_the_beeswarm():
    shap = np.append(np.random.default_rng(0).normal(size=500), 200)
    figure = Figure()
    draw_beeswarm(figure, pd.DataFrame({"predictor": "x", "shap": shap, "percentile": 50.0}), label="SHAP")
    axes = figure.axes[0]
    left, right = (axes.transScale + axes.transLimits).transform([[-2, 0], [2, 0]])[:, 0]
    assert right - left > 0.3


def test_shap_stands_beside_the_rules_in_the_appendix_and_only_if_some_held(study):
    (section,) = agreement.sections(study)
    assert section.appendix
    assert not section.blocks
    assert not agreement.sections(
        replace(study, rules=replace(study.rules, leading=study.rules.leading.head(0)))
    )


def test_the_calendar_of_a_few_hourly_samples_shows_whole_days(study):
    hours = samples_from(study.samples.values, study.samples.target, step="h")
    found = study.explanation.environments
    found = replace(found, assignments=found.assignments.assign(**hours.keys()))
    section = environments_section(
        replace(study.explanation, samples=hours, environments=found), names_of(study)
    )
    (table,) = (chart.table for chart in charts_in(section.blocks) if chart.name == "environment_calendar")
    assert (table["end"] - table["start"]).tolist() == [pd.Timedelta(days=1)] * 31
