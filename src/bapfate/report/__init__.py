"""Figures and the HTML pages."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bapfate.report.document import Provenance, write_report

__all__ = ["Provenance", "write_report"]


def __getattr__(name: str) -> Any:
    # Loaded late, so that the processes that draw need not load the whole program to reach their charts.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("bapfate.report.document"), name)
