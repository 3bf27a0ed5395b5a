"""Which algorithm searches, with how many agents and evaluations."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, ClassVar

from pydantic import Field

from bapfate.errors import require, require_choice
from bapfate.search.abc import ABCSampler
from bapfate.search.box import Space
from bapfate.search.choa import ChOASampler
from bapfate.search.controls import CMAESControl, RandomControl, TPEControl
from bapfate.search.fa import FASampler
from bapfate.search.ga import GASampler
from bapfate.search.hho import HHOSampler
from bapfate.search.hsa_sca import HSASCASampler
from bapfate.search.pso import PSOSampler
from bapfate.search.sampler import PopulationSampler
from bapfate.search.sca import SCASampler
from bapfate.search.woa import WOASampler
from bapfate.settings import Settings


@dataclass(frozen=True)
class Algorithm:
    label: str
    sampler: type[PopulationSampler] | None
    preset: Mapping[str, Any] = field(default_factory=dict)

    def defaults(self) -> dict[str, Any]:
        """The options of this algorithm alone, with the values that its name implies."""
        shared = {each.name for each in fields(PopulationSampler)}
        own = fields(self.sampler) if self.sampler else ()
        return {each.name: each.default for each in own if each.name not in shared} | dict(self.preset)


# In the order of the paper's tables, then the pairwise forms and the controls.
ALGORITHMS = {
    "hsa_sca": Algorithm("HSA-SCA", HSASCASampler),
    "sca": Algorithm("SCA", SCASampler),
    "ga": Algorithm("GA", GASampler),
    "pso": Algorithm("PSO", PSOSampler),
    "abc": Algorithm("ABC", ABCSampler),
    "fa": Algorithm("FA", FASampler),
    "woa": Algorithm("WOA", WOASampler),
    "hho": Algorithm("HHO", HHOSampler),
    "choa": Algorithm("ChOA", ChOASampler),
    "hsa_sca_pairwise": Algorithm("Pairwise HSA-SCA", HSASCASampler, {"pairwise": True}),
    "fa_pairwise": Algorithm("Pairwise FA", FASampler, {"pairwise": True}),
    "random": Algorithm("Random search", RandomControl),
    "tpe": Algorithm("TPE", TPEControl),
    "cmaes": Algorithm("CMA-ES", CMAESControl),
    "untuned": Algorithm("Untuned", None),
}


@dataclass(frozen=True)
class SearchSettings(Settings):
    group = "search"
    typed_as: ClassVar = {"algorithm": "algo.name", "options": "algo.options"}

    algorithm: str = "hsa_sca"
    population: Annotated[int, Field(ge=2)] = 12
    budget: Annotated[int, Field(ge=1)] = 48
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("algo", self.algorithm, ALGORITHMS)
        defaults = ALGORITHMS[self.algorithm].defaults()
        for name, value in self.options.items():
            require(defaults, f"algo.options: {self.algorithm} has no options; remove {name!r}.")
            require_choice("algo.options", name, defaults)
            require(
                type(value) is type(defaults[name]),
                f"algo.options.{name} must be a value like {defaults[name]!r}, not {value!r}.",
            )
        if ALGORITHMS[self.algorithm].sampler:
            self.sampler(seed=0)

    def sampler(self, seed: int, space: Space | None = None) -> PopulationSampler:
        algorithm = ALGORITHMS[self.algorithm]
        if algorithm.sampler is None:
            raise ValueError(f"{self.algorithm} does not search")
        options = {**algorithm.preset, **self.options}
        return algorithm.sampler(
            population=self.population, budget=self.budget, seed=seed, space=space, **options
        )
