"""A study in one call, for a notebook. Its keywords go through the command line's own configs."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bapfate import study as steps
from bapfate.app.config import compose, flatten, unknown_key
from bapfate.app.settings import job_settings
from bapfate.data import Samples, read
from bapfate.data.loading import Source
from bapfate.errors import InputError, require
from bapfate.study_settings import StudySettings

if TYPE_CHECKING:
    from bapfate.report.figures import StyledFigure

PRESETS = ("experiment", "algo", "space", "split", "rules")
NOT_IN_PYTHON = ("out", "tracking.", "data.path", "data.source", "data.folder")


@dataclass(frozen=True, eq=False)
class Study(steps.Study):
    """The results of `bapfate.run_study`, which can also draw themselves."""

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        from bapfate.report.document import report_page

        return [chart.name for chart in report_page(self).charts]

    def figure(self, name: str, **settings: Any) -> "StyledFigure":
        """The matplotlib Figure behind figures/NAME.png.

        Parameters
        ----------
        name
            One of `figures`, such as "time_series".
        **settings
            Any `report.*` key: `columns`, `width_mm`, `font`, `font_size`, `dpi`, `labels`.
        """
        from bapfate.report.document import figure

        known = [field.name for field in fields(self.settings.report)]
        for key in settings.keys() - known:
            raise unknown_key(key, known)
        return figure(self, name, replace(self.settings.report, **settings))

    def write_report(self, folder: str | Path) -> Path:
        """Write report.html with its figures and tables into the folder, and return the page's path."""
        from bapfate.report.document import write_report

        return write_report(self, folder)

    def _repr_html_(self) -> str:
        from bapfate.report.document import report_page
        from bapfate.report.page import first_screen

        page = report_page(self)
        answers = (
            f"<dt>{escape(ask)}</dt><dd>{escape(answer)}</dd>" for ask, _, answer in first_screen(page)
        )
        return (
            f"<h3>{escape(page.title)}</h3><p>{escape(page.subtitle)}</p><dl>{''.join(answers)}</dl>"
            "<p><small>More: <code>.tables()</code>, <code>.summary()</code>, <code>.figures</code>, "
            "<code>.figure(name)</code>, <code>.write_report(folder)</code></small></p>"
        )


def run_study(data: Samples | Source, settings: StudySettings | None = None, **keys: Any) -> Study:
    """Run a study, and write nothing.

    >>> study = run_study("station.csv", steps=["describe", "rules"], target="pm10")  # doctest: +SKIP

    Parameters
    ----------
    data
        A DataFrame, a path, a list of paths, or the samples that `bapfate.read` gave.
    settings
        All settings as one object, in place of keywords.
    steps
        Any of "describe", "model", "explain", "rules" and "assess"; all by default.
    experiment, algo, space, split, rules
        The name of a preset, as on the command line: `algo="pso"`, `split="chronological"`.
    **keys
        Any other key of the command line, by its last name (`seed=1`, `workers=2`, `budget=96`,
        `target="pm10"`, `change_date="2019-09-01"`) or under its group (`rules={"levels": 4}`).

    Returns
    -------
    Study
        With `tables()`, `summary()`, `figure(name)`, `shap_values()` and `write_report(folder)`.
    """
    chosen = {key: value for key, value in keys.items() if key in PRESETS and isinstance(value, str)}
    config = compose([f"{group}={name}" for group, name in chosen.items()])
    given = _by_full_key({key: value for key, value in keys.items() if key not in chosen}, config)
    reading = {key.removeprefix("data."): given.pop(key) for key in list(given) if key.startswith("data.")}
    require(settings is None or not (given or chosen), "Give either settings or keywords, not both.")
    require(
        not (reading and isinstance(data, Samples)),
        f"These samples are read already. Give {', '.join(reading)} to bapfate.read.",
    )
    for key, value in given.items():
        group, _, name = key.rpartition(".")
        (config[group] if group else config)[name] = value
    settings = settings or job_settings(config).study
    found = steps.run_study(data if isinstance(data, Samples) else read(data, **reading), settings)
    return Study(**{field.name: getattr(found, field.name) for field in fields(found)})


def _by_full_key(keys: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    known = [key for key in flatten(config) if not key.startswith(NOT_IN_PYTHON)]
    full = {}
    for name, value in keys.items():
        is_group = isinstance(config.get(name), Mapping) and isinstance(value, Mapping)
        for key, one in flatten({name: value}).items() if is_group else [(name, value)]:
            matches = [key] if key in known else [each for each in known if each.endswith(f".{key}")]
            if not matches:
                raise unknown_key(key, [*known, *(each.rpartition(".")[2] for each in known)])
            if len(matches) > 1:
                example = f"{matches[0].partition('.')[0]}={{{key!r}: ...}}"
                raise InputError(f"{key} may be {' or '.join(matches)}. Name its group, as in {example}.")
            full[matches[0]] = one
    return full
