"""What a run was made from: its settings, data and code. Saved in its folder as run.json."""

import hashlib
import json
import platform
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from bapfate.app.config import CONF, PACKAGE, flatten
from bapfate.data.samples import Measurements, Samples
from bapfate.errors import InputError

FILE = "run.json"
LIBRARIES = "bapfate numpy pandas scipy scikit-learn optuna shap statsmodels hydra-core mlflow"
# These say where and how fast a job runs, and never change its results.
INCIDENTAL = ("out", "workers", "tracking.", "data.path", "data.folder")
# These fields of the samples may name files, and so change when the data are only moved.
ON_FILES = ("name", "notes", "omissions", "left_out")
# Short names for the keys that runs are most often told apart by.
RENAMED = {"split.kind": "split", "space.name": "space"}


@dataclass(frozen=True)
class Record:
    name: str
    """Differs between jobs that differ in settings or data, and is safe as a folder's name."""
    fingerprint: str
    """Equal for two jobs with the same settings, data and code."""
    experiment: str
    command: str
    started: float
    params: Mapping[str, str]
    versions: Mapping[str, str]

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(asdict(self), indent=2, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls(**json.loads((folder / FILE).read_text(encoding="utf-8")))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError) as error:
            raise InputError(
                f"{folder} is not the folder of a run: its {FILE} is missing or damaged."
            ) from error


def run_folders(folders: Sequence[Path]) -> Iterator[Path]:
    """A sweep's folder stands for the runs in it. Hidden folders are still being written."""
    for folder in folders:
        jobs = (
            [] if (folder / FILE).is_file() else sorted(file.parent for file in folder.glob(f"[!.]*/{FILE}"))
        )
        yield from jobs or [folder]


def make_record(
    config: Mapping[str, Any], command: str, samples: Samples | None, files: Sequence[Path] = ()
) -> Record:
    """`samples` is None for a job that could not read its data."""
    algo = config["algo"]["name"]
    params = _params(config) | {"algo": algo}
    if samples is not None:
        params |= {
            "data": samples.name,
            "data.digest": samples.digest(),
            "data.target": samples.target,
            "data.simulated": str(samples.simulated),
            "data.credit": _as_text(samples.credit),
        }
    essential = sorted(item for item in params.items() if not item[0].startswith(INCIDENTAL))
    identity = _digest(essential, _content(samples))
    params["code"] = source_digest()
    if hashes := list(dvc_hashes(files)):
        params["data.dvc_md5"] = ",".join(hashes)
    data = re.sub(r"\W+", "_", params.get("data", "unread"))[:40].strip("_")
    label = "-".join([data, algo, f"seed{config['seed']}", identity[:6]])
    return Record(
        name=label,
        fingerprint=_digest(identity, source_digest(), versions()),
        experiment=str(config["tracking"]["experiment"]),
        command=command,
        started=time.time(),
        params=params,
        versions=versions(),
    )


@cache
def versions() -> dict[str, str]:
    # Asked directly, since its distribution is xgboost-cpu on some systems. Only a job has it loaded.
    from xgboost import __version__ as xgboost

    libraries = {name: version(name) for name in LIBRARIES.split()}
    return {**libraries, "xgboost": xgboost, "python": platform.python_version()}


@cache
def source_digest() -> str:
    """The same for a checkout and for a wheel built from it."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*"), key=Path.as_posix):
        if path.is_file() and path.parent.name != "__pycache__" and not path.is_relative_to(CONF):
            digest.update(path.relative_to(PACKAGE).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def dvc_hashes(files: Sequence[Path]) -> Iterator[str]:
    """The hash under which DVC keeps each tracked file. A file edited since `dvc add` has none."""
    for file in map(Path.absolute, files):
        lists = [Path(f"{file}.dvc"), *(parent / "dvc.lock" for parent in file.parents)]
        listed = "".join(path.read_text(encoding="utf-8") for path in lists if path.is_file())
        in_tracked_folder = any(Path(f"{parent}.dvc").is_file() for parent in file.parents)
        if listed or in_tracked_folder:
            with file.open("rb") as stream:
                md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
            if in_tracked_folder or md5 in listed:
                yield md5


def _params(config: Mapping[str, Any]) -> dict[str, str]:
    keys = flatten(config)
    # Most data.* keys are unset, and would crowd the UI's table.
    unused = {key for key, value in keys.items() if key.startswith("data.") and value is None}
    if keys.get("data.path"):
        unused.add("data.source")
    return {RENAMED.get(key, key): _as_text(value) for key, value in keys.items() if key not in unused}


def _content(data: object) -> object:
    """All that a study sees, the days and stations around the samples too, in a form whose repr is whole."""
    if isinstance(data, Measurements):
        return [_content(getattr(data, one.name)) for one in fields(data) if one.name not in ON_FILES]
    if isinstance(data, Mapping):
        return [(name, _content(one)) for name, one in data.items()]
    if isinstance(data, pd.DataFrame):
        return [(name, _content(column.to_numpy())) for name, column in data.items()]
    if isinstance(data, pd.Categorical):
        return list(data.categories), _content(data.codes)
    return hashlib.sha256(data.tobytes()).hexdigest() if isinstance(data, np.ndarray) else data


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _as_text(value: object) -> str:
    is_nested = isinstance(value, Mapping | list | tuple)
    return json.dumps(value, ensure_ascii=False) if is_nested else str(value)
