"""All that a user chooses about a study and its report."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from bapfate.describe import DescribeSettings
from bapfate.errors import require, require_choice
from bapfate.explain import ExplainSettings
from bapfate.model import ModelSettings
from bapfate.report_settings import ReportSettings
from bapfate.rules import RuleSettings
from bapfate.settings import Seed, Settings
from bapfate.stats.splits import SplitSettings

STEPS = ("describe", "model", "explain", "rules", "assess", "report")
BUILDS_ON = {"explain": "model", "assess": "describe", "network": "describe"}


@dataclass(frozen=True)
class StudySettings(Settings):
    steps: tuple[str, ...] = STEPS
    seed: Seed = 0
    workers: Annotated[int, Field(ge=1)] | None = None
    cold_months: tuple[int, ...] | None = None
    split: SplitSettings = field(default_factory=SplitSettings)
    model: ModelSettings = field(default_factory=ModelSettings)
    describe: DescribeSettings = field(default_factory=DescribeSettings)
    explain: ExplainSettings = field(default_factory=ExplainSettings)
    rules: RuleSettings = field(default_factory=RuleSettings)
    report: ReportSettings = field(default_factory=ReportSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.steps, f"steps: name at least one of {', '.join(STEPS)}.")
        for step in self.steps:
            require_choice("steps", step, STEPS)

    def runs(self, step: str) -> bool:
        """Whether the step was asked for, or one that was asked for builds on it."""
        return any(step in (asked, BUILDS_ON.get(asked)) for asked in self.steps)
