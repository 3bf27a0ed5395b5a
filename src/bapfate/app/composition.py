"""Moved."""

from bapfate.app.config import CONF, compose, flatten, unknown_key  # noqa: F401
