"""Is it changing? The series without the weather."""

from functools import partial

import pandas as pd

from bapfate.explain.weather.normalisation import Change, Normalisation
from bapfate.report import style
from bapfate.report.blocks import Block, Chart, Paragraph, Section
from bapfate.report.charts.trend import draw_normalised
from bapfate.report.wording import duration, fixed, listing
from bapfate.stats.calendar import has_two_years
from bapfate.study import Study

RUNNING_MEAN_DAYS = 183
GRANGE = (
    "Grange, S. K., Carslaw, D. C., Lewis, A. C., Boleti, E. and Hueglin, C. (2018). Random forest "
    "meteorological normalisation models for Swiss PM10 trend analysis. Atmospheric Chemistry and Physics "
    "18, 6223–6239."
)


def sections(study: Study) -> list[Section]:
    explanation = study.explanation
    if explanation is None or explanation.normalisation is None:
        return []
    return [_weather_section(study, explanation.normalisation)]


def _weather_section(study: Study, found: Normalisation) -> Section:
    samples, settings = study.samples, study.settings.explain
    if not has_two_years(samples):
        text = "No trend is given: in less than two years, a slow change may be what is left of the seasons."
    else:
        text = _change_sentence(found.trend, "the straight-line trend is", " a year")
    if found.step:
        text += " " + _change_sentence(found.step, f"the change from {settings.change_date} on is", "")
    series, caption = _drawn_series(found.series, samples.target)
    label = style.shorten(samples.columns[samples.target].label)
    draw = partial(draw_normalised, label=label, change=settings.change_time())
    blocks: list[Block] = [
        Paragraph(text),
        Chart("normalised", caption, series, draw, height=3.4),
        Paragraph(
            f"{found.statement} Resampled: {listing(found.resampled)}. Other pollutants are left out. "
            "Emissions follow the weather too, as heating does, so the series is no record of emissions. "
            "A change of instrument or laboratory also shows in it.",
            aside=True,
        ),
    ]
    method = f"The series was normalised for the weather (Grange et al., 2018). {found.statement}"
    return Section("Was it the weather?", blocks, methods=[method], references=[GRANGE])


def _drawn_series(series: pd.DataFrame, target: str) -> tuple[pd.DataFrame, str]:
    caption = f"{target} as observed, and under the same weather on every date."
    values, several = series[["observed", "normalised"]], series["station"].nunique() > 1
    if several:
        usual = series.groupby("station")["normalised"].transform("mean")
        values = values.mul(usual.mean() / usual.where(usual > 0), axis=0)
        caption += " Each station is scaled to the common mean, so that its opening or closing makes no step."
    step = series["start"]
    days = (step.max() - step.min()).days
    if several or len(series) > style.MAX_POINTS:
        long = days > 730
        step = step.dt.to_period("M" if long else "D").dt.start_time
        caption += f" {'Monthly' if long else 'Daily'} means are drawn."
    means = values.groupby(step).mean()
    # A window as long as the record would draw a flat line through any change.
    window = min(RUNNING_MEAN_DAYS, days // 3 + 1)
    means["running_mean"] = means["normalised"].rolling(f"{window}D", center=True).mean()
    caption += f" Waves of a few weeks are mostly noise; the dark line is the mean over {duration(window)}."
    return means.reset_index(), caption


def _change_sentence(change: Change, subject: str, per: str) -> str:
    def signed(percentage: float) -> str:
        return f"{'+' if percentage >= 0.05 else ''}{fixed(percentage, 1)}%"

    doubt = "" if change.clear else ", which could be chance"
    return (
        f"With the weather removed, {subject} {signed(change.normalised)}{per} (95% interval "
        f"{signed(change.lower)} to {signed(change.upper)}){doubt}; "
        f"as observed, seasons and all, it is {signed(change.observed)}."
    )
