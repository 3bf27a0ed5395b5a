"""A page as data, so that it can be drawn again at another size or under other names.

It is JSON, and names only our own drawing functions and records: loading it runs no code from it. Those
names are private, so it serves the release that wrote it; the run's tables are the lasting record.
"""

import gzip
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from bapfate.errors import InputError, require
from bapfate.report.blocks import Page
from bapfate.report.grids import with_grids
from bapfate.report.names import OPENING_STAND_IN, STAND_IN, Names, by_column, opening

FILE = ".page.json.gz"
CHARTS = "bapfate.report.charts."


def save(page: Page, names: Names, folder: Path) -> None:
    """The page must call the columns by their stand-ins."""
    parts = [version("bapfate"), _encoded(names), _encoded(with_grids(page))]
    text = "\n".join(json.dumps(part, ensure_ascii=False) for part in parts)
    (folder / FILE).write_bytes(gzip.compress(text.encode(), compresslevel=1, mtime=0))


def load(folder: Path, labels: Mapping[str, str] | None) -> Page:
    """The page under these labels, and elsewhere under the built-in names."""
    remedy = f"Repeat the run with `bapfate -cd {folder} out=NEW_FOLDER`."
    require((folder / FILE).is_file(), f"{folder} holds no report that can be redrawn. {remedy}")
    try:
        written_by, stored_names, page = gzip.decompress((folder / FILE).read_bytes()).decode().split("\n")
        require(json.loads(written_by) == version("bapfate"), f"{folder} is from another release. {remedy}")
        names = _decoded(json.loads(stored_names))
        names = replace(names, labels=by_column(labels, names.columns))
        return _decoded(json.loads(page.translate(_in_place_of_stand_ins(names))))
    except InputError:
        raise
    except (OSError, EOFError, ValueError, TypeError, LookupError, AttributeError, ImportError) as error:
        raise InputError(f"{folder / FILE} is damaged. {remedy}") from error


def _in_place_of_stand_ins(names: Names) -> dict[int, str]:
    return {
        first + place: json.dumps(text)[1:-1]
        for place, name in enumerate(names.columns)
        for first, text in ((STAND_IN, names(name)), (OPENING_STAND_IN, opening(names(name))))
    }


def _encoded(value: Any) -> Any:
    """What JSON lacks becomes [kind, parts...]."""
    if isinstance(value, np.datetime64 | date) or value is pd.NaT:
        return ["time", str(value), isinstance(value, np.datetime64)]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or value is pd.NA or isinstance(value, str | int | float):
        return None if value is pd.NA else value
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index | np.ndarray):
        return _encoded_array(value)
    if isinstance(value, partial):
        return ["partial", _encoded(value.func), _encoded(value.args), _encoded(value.keywords)]
    if is_dataclass(value) or hasattr(value, "_asdict"):
        keys = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
        return ["record", _name(type(value)), _encoded({key: getattr(value, key) for key in keys})]
    if isinstance(value, Mapping):
        return ["dict", *(_encoded(item) for item in value.items())]
    if callable(value):
        return ["function", _name(value)]
    return ["tuple" if isinstance(value, tuple) else "list", *map(_encoded, value)]


def _encoded_array(value: pd.DataFrame | pd.Series | pd.Index | np.ndarray) -> list[Any]:
    if isinstance(value, pd.DataFrame):
        columns = [column.reset_index(drop=True) for _, column in value.items()]
        return ["frame", _encoded(value.index), *map(_encoded, columns)]
    if isinstance(value, pd.Series):
        index = None if value.index.equals(pd.RangeIndex(len(value))) else value.index
        return ["series", _encoded(pd.Index(value)), _encoded(index)]
    if isinstance(value, np.ndarray):
        return ["array", _encoded(pd.Index(value.ravel())), _encoded(value.shape)]
    if isinstance(value.dtype, pd.CategoricalDtype):
        return ["categories", _encoded(value.astype(object)), _encoded(value.dtype.categories)]
    is_plain = isinstance(value.dtype, np.dtype) and value.dtype.kind in "biuf"
    cells = value.tolist() if is_plain else [_encoded(cell) for cell in value]
    return [
        "index",
        ["cells", cells] if is_plain else ["list", *cells],
        str(value.dtype),
        _encoded(value.name),
    ]


def _decoded(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    kind, *parts = value
    return parts[0] if kind == "cells" else _BUILDERS[kind](*map(_decoded, parts))


def _name(thing: Any) -> str:
    return f"{thing.__module__}:{thing.__qualname__}"


def _ours(name: str, package: str) -> Any:
    found = resolve_name(name) if name.startswith(package) else None
    if found is None or _name(found) != name:
        raise TypeError(name)
    return found


def _record(name: str, values: dict[str, Any]) -> Any:
    kind = _ours(name, "bapfate.")
    if not (isinstance(kind, type) and (is_dataclass(kind) or issubclass(kind, tuple))):
        raise TypeError(name)
    return kind(**values)


def _frame(index: pd.Index, *columns: pd.Series) -> pd.DataFrame:
    return pd.concat(columns, axis=1).set_axis(index) if columns else pd.DataFrame(index=index)


_BUILDERS: dict[str, Any] = {
    "time": lambda text, is_numpy: np.datetime64(text) if is_numpy else pd.Timestamp(text),
    "list": lambda *items: list(items),
    "tuple": lambda *items: items,
    "dict": lambda *items: dict(items),
    "partial": lambda function, arguments, keywords: partial(function, *arguments, **keywords),
    "function": lambda name: _ours(name, CHARTS),
    "record": _record,
    "frame": _frame,
    "series": lambda values, index: pd.Series(values, index=index),
    "array": lambda values, shape: values.to_numpy().reshape(shape),
    "categories": lambda values, categories: pd.CategoricalIndex(values, categories),
    "index": lambda cells, dtype, name: pd.Index(cells, dtype=dtype, name=name),
}
