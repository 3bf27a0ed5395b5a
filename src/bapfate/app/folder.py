"""Moved."""

from bapfate.app.staging import writing  # noqa: F401
