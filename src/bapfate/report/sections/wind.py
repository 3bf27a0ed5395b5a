"""Where the wind comes from when the target is high."""

from functools import partial

from bapfate.data.names import counted
from bapfate.report.blocks import Chart, Details, Paragraph, Section
from bapfate.report.charts.wind import draw_surface
from bapfate.report.names import names_of
from bapfate.report.wording import amount
from bapfate.study import Study

URIA_TELLAETXE = (
    "Uria-Tellaetxe, I. and Carslaw, D. C. (2014). Conditional bivariate probability function for source "
    "identification. Environmental Modelling and Software 59, 1–9."
)


def sections(study: Study) -> list[Section]:
    wind = study.description.wind if study.description else None
    if wind is None:
        return []
    if wind.surface.empty:
        text = "Too few samples have a wind direction for a polar plot; wind_sectors.csv has their means."
        return [Section("Wind direction", [], appendix=[Paragraph(text)])]
    names, is_network = names_of(study), len(study.samples.stations) > 1
    speed = names.with_unit(wind.speed) if wind.speed else None
    caption = (
        f"(a) Mean {names.target} and (b) the chance of a value above {amount(wind.high, names.unit)}, the "
        f"highest quarter, by where the wind comes from{', at all stations together' * is_network}. "
        + f"Calms ({counted(wind.calms, 'sample')}) are left out. " * bool(wind.calms)
        + "Winds change with the season, so a high sector need not point to a source."
    )
    chart = Chart(
        "wind_polar", caption, wind.surface, partial(draw_surface, label=names.with_unit(), speed=speed), 3.5
    )
    method = (
        "Polar surfaces of the mean and of the chance of a high value (Uria-Tellaetxe and Carslaw, 2014) "
        "were smoothed with a Gaussian kernel on the wind's two components."
    )
    blocks = [Details("The polar plot of all stations", [chart]) if is_network else chart]
    return [Section("Wind direction", blocks, methods=[method], references=[URIA_TELLAETXE])]
