"""Population metaheuristics as Optuna samplers, and a search at an exact budget."""

from bapfate.search.abc import ABCSampler
from bapfate.search.choa import ChOASampler
from bapfate.search.fa import FASampler
from bapfate.search.ga import GASampler
from bapfate.search.hho import HHOSampler
from bapfate.search.hsa_sca import HSASCASampler
from bapfate.search.optimise import Candidate, SearchResult, minimise, optimise
from bapfate.search.pso import PSOSampler
from bapfate.search.sampler import PopulationSampler
from bapfate.search.sca import SCASampler
from bapfate.search.settings import ALGORITHMS, SearchSettings
from bapfate.search.swarm import Moves, Swarm
from bapfate.search.woa import WOASampler

__all__ = [
    "ALGORITHMS",
    "ABCSampler",
    "Candidate",
    "ChOASampler",
    "FASampler",
    "GASampler",
    "HHOSampler",
    "HSASCASampler",
    "Moves",
    "PSOSampler",
    "PopulationSampler",
    "SCASampler",
    "SearchResult",
    "SearchSettings",
    "Swarm",
    "WOASampler",
    "minimise",
    "optimise",
]
