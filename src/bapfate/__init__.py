"""What drives benzo[a]pyrene at an air-quality station, in results that survive review.

>>> import bapfate
>>> study = bapfate.run_study("station.csv")  # doctest: +SKIP
>>> study.figure("time_series")  # doctest: +SKIP

`read` gives samples, `run_study` a whole study, and `Regressor` the model alone, for scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bapfate.api import run_study
    from bapfate.data import read
    from bapfate.model import Regressor

    __version__: str

__all__ = ["Regressor", "__version__", "read", "run_study"]
_HOMES = {"Regressor": "bapfate.model", "read": "bapfate.data", "run_study": "bapfate.api"}


def __getattr__(name: str) -> Any:
    """Each name loads its libraries when it is first used, so that `import bapfate` is instant."""
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
