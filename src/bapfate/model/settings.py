"""What a user chooses about the model."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from bapfate.data.samples import Samples
from bapfate.model.spaces import SPACES, UNTUNED, Space
from bapfate.model.terms import Design
from bapfate.model.training import can_borrow
from bapfate.search import SearchSettings
from bapfate.settings import Settings


@dataclass(frozen=True)
class ModelSettings(Settings):
    """A switch left at None is on in the default space, and off in the paper's."""

    group = "space"
    typed_as: ClassVar = {"space": "space.name"}

    search: SearchSettings = field(default_factory=SearchSettings)
    space: Literal["default", "paper"] = "default"
    calendar: bool | None = None
    """Add the day of the year, the weekday, the hour and a trend to the predictors, as far as they vary."""
    history: bool | None = None
    """Add the weather's history."""
    neighbours: bool | None = None
    """Learn from the stations in the files that `data.station` passed over."""

    @property
    def search_space(self) -> Space:
        return UNTUNED if self.search.algorithm == "untuned" else SPACES[self.space]

    def design(self, samples: Samples, *, station: bool = True) -> Design:
        calendar, history, neighbours = (
            SPACES[self.space].enriched if switch is None else switch
            for switch in (self.calendar, self.history, self.neighbours)
        )
        borrows = neighbours and self.search_space.log_link and can_borrow(samples)
        return Design.of(samples, calendar=calendar, station=station, history=history, neighbours=borrows)
