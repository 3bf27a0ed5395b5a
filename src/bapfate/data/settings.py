"""The `data.*` keys: which files to read, and whatever they cannot say for themselves."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import cache
from glob import glob
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

from pydantic import Field

from bapfate.errors import require, require_choice
from bapfate.settings import Settings, Share

Names = str | Sequence[str] | None
Positive = Annotated[float, Field(gt=0)]

FILE_KEYS = (
    *("sheet", "encoding", "separator", "decimal", "header_row", "missing", "station_column"),
    *("parameter_column", "value_column"),
    *("time", "date_order", "date_format", "stamp", "duration", "timezone", "duplicates", "rename_stations"),
)
# In the order in which they are tried. The comma comes late because it may be a decimal mark.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".nas", ".op", ".gz", ".zip", ".xlsx", ".xls", ".ods", ".parquet")
MAPPING_EXAMPLES = {
    "rename_stations": "{old:new}",
    "weather_stations": "{Town:Airport}",
    "units": "{bap:ng/m3}",
    "scale": "{bap:1000}",
    "limits": "{bap:0.1}",
    "per_file": "{weather.csv:{stamp:end}}",
}


@dataclass(frozen=True, kw_only=True)
class DataSettings(Settings):
    """conf/data/simulated.yaml describes each key in a line, docs/data.md in full."""

    group = "data"

    source: Literal["simulated", "simulated_monthly", "wroclaw"] | None = None
    path: str | PathLike | Sequence[str | PathLike] | None = None
    folder: str | PathLike | None = None

    target: str | None = None
    predictors: Names = None
    exclude: Names = None
    station: Names = None
    rename_stations: Mapping[str, str] | None = None
    weather: Literal["open-meteo"] | None = None
    weather_stations: Mapping[str, str] | None = None
    latitude: Annotated[float, Field(ge=-90, le=90)] | None = None
    longitude: Annotated[float, Field(ge=-180, le=180)] | None = None
    units: Mapping[str, str] | None = None
    scale: Mapping[str, Any] | None = None
    limits: Mapping[str, Positive] | None = None
    screen: bool = True
    pools: bool = True
    resample: Literal["daily", "monthly"] | None = None
    coverage: Share = 0.75

    sheet: str | int | Sequence[str | int] | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal["point", "comma", ".", ","] | None = None
    header_row: Annotated[int, Field(ge=1)] | None = None
    missing: Names = None
    station_column: str | None = None
    parameter_column: Names = None
    value_column: str | None = None
    time: Names = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    date_format: str | None = None
    stamp: Literal["start", "end"] | None = None
    duration: str | None = None
    timezone: str | None = None
    duplicates: Literal["refuse", "mean", "first", "last"] = "refuse"
    per_file: Mapping[str, Mapping[str, Any]] | None = None

    def __post_init__(self) -> None:
        for key, example in MAPPING_EXAMPLES.items():
            require(isinstance(getattr(self, key), Mapping | None), f'Write it like "data.{key}={example}".')
        super().__post_init__()
        for keys in (self.per_file or {}).values():
            for key in keys:
                require_choice("data.per_file", key, FILE_KEYS)
        require(
            self.source != "wroclaw" or self.path is None,
            "data=wroclaw reads its own files. Leave out data.path, or name their folder with data.folder.",
        )
        require(
            (self.latitude is None) == (self.longitude is None), "Give both data.latitude and data.longitude."
        )
        require(
            self.timezone is None or self.timezone in _zones(),
            f"data.timezone: {self.timezone!r} is unknown. Give a name such as UTC, Europe/Warsaw, "
            "or Etc/GMT-1 for UTC+1 all year.",
        )
        require(
            self.duration is None or re.fullmatch(r"[1-9]\d{0,3}(min|h|D|W)", self.duration),
            f"data.duration: write it like 30min, 1h, 7D or 2W, not {self.duration!r}.",
        )
        require(
            self.separator in (None, *SEPARATORS)
            or re.fullmatch(r'[^\w"\r\n\x80-\U0010ffff]', str(self.separator)),
            f"data.separator: give one sign, or one of {', '.join(SEPARATORS)}.",
        )

    @property
    def paths(self) -> list[Path]:
        """The files that `path` names, with folders and wildcards expanded."""
        return [file for entry in listed(self.path) for file in _files_at(Path(entry).expanduser())]

    def for_file(self, path: Path) -> Self:
        """These settings with the keys that `per_file` holds for one file."""
        keys: dict[str, Any] = {}
        for pattern, overrides in (self.per_file or {}).items():
            if is_named(path, pattern):
                keys |= overrides
        return replace(self, **keys) if keys else self


_zones = cache(available_timezones)


def is_named(path: Path, pattern: str) -> bool:
    return pattern in (path.name, path.stem, str(path)) or fnmatch(path.name, str(pattern))


def listed(value: object) -> list[str]:
    """One value, several or none as a list of text. The command line makes numbers of names like 424."""
    if value is None:
        return []
    several = isinstance(value, Sequence) and not isinstance(value, str)
    return [str(item) for item in value] if several else [str(value)]  # type: ignore[attr-defined]


def _files_at(path: Path) -> list[Path]:
    if path.is_dir():
        tables = (
            file
            for file in path.iterdir()
            if file.suffix.lower() in TABLE_SUFFIXES or file.name.startswith("gdas1.")
        )
        files = sorted(file for file in tables if not file.name.startswith((".", "~$")))
        require(files, f"{path}: this folder holds no tables. Set data.path to a file.")
    else:
        files = [path] if path.exists() else sorted(map(Path, glob(str(path))))  # noqa: PTH207
        hint = " Fetch it with `dvc pull`." if Path(f"{path}.dvc").exists() else ""
        require(files, f"{path}: no such file.{hint or f' Relative paths start from {Path.cwd()}.'}")
    return files
