"""From the composed config to the library's settings, with every key and type checked."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from bapfate.app.config import unknown_key
from bapfate.data import DataSettings
from bapfate.describe import DescribeSettings
from bapfate.errors import require
from bapfate.explain import ExplainSettings
from bapfate.model import ModelSettings
from bapfate.report_settings import ReportSettings
from bapfate.rules import RuleSettings
from bapfate.search import SearchSettings
from bapfate.settings import Settings, checked
from bapfate.stats.splits import SplitSettings
from bapfate.study_settings import StudySettings

Group = TypeVar("Group", bound=Settings)

GROUPS = ("data", "algo", "search", "space", "split", "describe", "explain", "rules", "report", "tracking")


@dataclass(frozen=True)
class TrackingSettings(Settings):
    group = "tracking"

    enabled: bool = True
    experiment: str = "bapfate"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.experiment.strip(), "tracking.experiment needs a name.")


@dataclass(frozen=True)
class JobSettings:
    data: DataSettings
    study: StudySettings
    tracking: TrackingSettings
    out: Path | None


def job_settings(config: Mapping[str, Any]) -> JobSettings:
    config = {"report": {}, **config}  # a user's own main config may leave it out
    for group in GROUPS:
        require(
            isinstance(config.get(group), Mapping),
            f"{group} is a group of settings. Set one of its keys, as in {group}.KEY=VALUE.",
        )
    algo, space = dict(config["algo"]), dict(config["space"])
    sampler = {"algorithm": algo.pop("name", None), "options": algo.pop("options", {})}
    for key in algo:
        raise unknown_key(f"algo.{key}", [f"algo.options.{key}"])
    search = build(SearchSettings, "search.", {**config["search"], **sampler})
    study = {key: value for key, value in config.items() if key not in (*GROUPS, "out")}
    if isinstance(study.get("steps"), str):
        study["steps"] = [study["steps"]]
    return JobSettings(
        data=build(DataSettings, "data.", config["data"]),
        study=build(
            StudySettings,
            "",
            study,
            split=build(SplitSettings, "split.", config["split"]),
            model=build(ModelSettings, "space.", {"space": space.pop("name", None), **space}, search=search),
            describe=build(DescribeSettings, "describe.", config["describe"]),
            explain=build(ExplainSettings, "explain.", config["explain"]),
            rules=build(RuleSettings, "rules.", config["rules"]),
            report=build(ReportSettings, "report.", config["report"]),
        ),
        tracking=build(TrackingSettings, "tracking.", config["tracking"]),
        out=Path(out).expanduser() if (out := checked("out", config.get("out"), str | None)) else None,
    )


def build(kind: type[Group], prefix: str, values: Mapping[str, Any], **built: object) -> Group:
    """`built` holds the fields that are settings already."""
    known = [field.name for field in fields(kind) if field.name not in built]
    for key in values:
        if key not in known:
            raise unknown_key(f"{prefix}{key}", [f"{prefix}{name}" for name in known])
    return kind(**values, **built)
