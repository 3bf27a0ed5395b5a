"""Weather from a model's grid, at the stations' coordinates."""

from bapfate.data.parts import Part
from bapfate.data.settings import DataSettings
from bapfate.data.weather.era5 import era5_at
from bapfate.data.weather.gdas import gdas_at, is_arl

__all__ = ["is_arl", "weather_at"]


def weather_at(lead: Part, settings: DataSettings) -> list[Part]:
    """A table for each source that the settings ask for, under the names of the lead's stations."""
    files = [path for path in dict.fromkeys(settings.paths) if is_arl(path)]
    parts = [gdas_at(lead, files)] if files else []
    return [*parts, era5_at(lead)] if settings.weather else parts
