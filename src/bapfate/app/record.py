"""Moved."""

from bapfate.app.provenance import Record  # noqa: F401
