"""From the files that stations publish to samples."""

from bapfate.data.inspection import Inspection, inspect, samples_table, suspects_table
from bapfate.data.loading import load, read, read_measurements
from bapfate.data.samples import Column, Measurements, Samples
from bapfate.data.settings import DataSettings

__all__ = [
    "Column",
    "DataSettings",
    "Inspection",
    "Measurements",
    "Samples",
    "inspect",
    "load",
    "read",
    "read_measurements",
    "samples_table",
    "suspects_table",
]
