"""Moved."""

from bapfate.app.data_files import inspect_files  # noqa: F401
from bapfate.app.predict import predict_files  # noqa: F401
