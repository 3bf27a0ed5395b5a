"""Types of environment: kinds of weather wherever there is weather, described by their pollutants."""

from bapfate.explain.environments.description import Environments
from bapfate.explain.environments.verdict import find_environments

__all__ = ["Environments", "find_environments"]
