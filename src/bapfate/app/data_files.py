"""For the commands that take data files and write one table, and the first of them, `bapfate inspect`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bapfate.app.config import compose
from bapfate.app.quoting import quote_override
from bapfate.app.settings import build
from bapfate.app.staging import CONTENTS, own_files
from bapfate.data import DataSettings, inspect
from bapfate.data.writing import require_ending, write_table
from bapfate.errors import require


def inspect_files(sources: Sequence[str], to: Path | None) -> str:
    settings = data_settings(sources)
    if to is not None:
        require_writable(to, settings)
    inspection = inspect(settings)
    if to is None:
        return inspection.text
    write_whole(inspection.table, to)
    return f"{inspection.text}\n\nWrote {len(inspection.table):,} samples to {to}"


def data_settings(sources: Sequence[str]) -> DataSettings:
    """Files and `data.KEY=VALUE` overrides, in any order."""
    overrides = [one for one in sources if "=" in one and not Path(one).exists()]
    for override in overrides:
        key = override.lstrip("+").partition("=")[0]
        require(key.split(".")[0] == "data", f"Only data.* settings apply here, not {key}. Try data.{key}.")
    config = compose([quote_override(override, sweep=False) for override in overrides])
    settings = build(DataSettings, "data.", config["data"])
    files = [one for one in sources if one not in overrides]
    return replace(settings, path=files) if files else settings


def require_writable(to: Path, settings: DataSettings) -> None:
    require(not to.is_dir(), f"--to {to} is a folder. Name a file, such as {to / 'table.csv'}.")
    require_ending(to)
    is_input = to.exists() and any(to.samefile(path) for path in settings.paths)
    require(not is_input, f"--to {to} is the file being read. Name another, so that it is not overwritten.")
    if to.exists():
        runs = [folder for folder in to.resolve().parents if (folder / CONTENTS).is_file()]
        is_result = any(to.samefile(path) for run in runs for path in own_files(run))
        require(not is_result, f"--to {to} is one of a run's results. Name another file.")


def write_whole(table: pd.DataFrame, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    # The name's ending stays, since it decides the form.
    draft = to.with_name(f".{os.getpid()}.{to.name}")
    try:
        write_table(table, draft)
        draft.replace(to)
    finally:
        draft.unlink(missing_ok=True)
