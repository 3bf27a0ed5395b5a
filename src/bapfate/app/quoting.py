"""Quotes the values that Hydra's grammar would refuse or misread: B[a]P, čačak.csv, `site (2).csv`."""

import os
import re
from collections.abc import Iterator

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

# Their values are names, even those that look like numbers (out=1.10).
NAME_KEYS = {"out", "data.path", "data.target", "data.predictors", "tracking.experiment"}
# Outside a sweep, a comma in one of these can only be part of the name.
SINGLE_NAME_KEYS = {"out", "data.target", "tracking.experiment"}


def quote_override(override: str, *, sweep: bool) -> str:
    key, equals, value = override.partition("=")
    if not equals or value.startswith(("'", '"')):
        return override
    name = key.lstrip("+")
    # os.path.exists, unlike Path.exists, takes a value too long to be a path for a missing file.
    is_one_file = name == "data.path" and os.path.exists(value)  # noqa: PTH110
    if "," in value and (value == "," or is_one_file or (name in SINGLE_NAME_KEYS and not sweep)):
        return f"{key}={_quoted(value)}"
    return f"{key}={_quote_items(value, names=name in NAME_KEYS)}"


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.double).with_quotes()


def _quote_items(value: str, *, names: bool) -> str:
    return ",".join(_quote_item(item.strip(), names=names) for item in _split_at_commas(value))


def _quote_item(item: str, *, names: bool) -> str:
    if item.startswith("[") and item.endswith("]"):
        return f"[{_quote_items(item[1:-1], names=names)}]"
    if item.startswith("{") and item.endswith("}"):
        pairs = (pair.partition(":") for pair in _split_at_commas(item[1:-1]))
        entries = (f"{key}{colon}{_quote_item(one.strip(), names=False)}" for key, colon, one in pairs)
        return f"{{{','.join(entries)}}}"
    try:
        value = OverridesParser.create().parse_override(f"key={item}").value()
    except HydraException:
        return _quoted(item)
    # An unquoted `\\server\share` would lose a backslash.
    return _quoted(item) if names and (isinstance(value, int | float) or item.startswith("\\\\")) else item


def _split_at_commas(value: str) -> Iterator[str]:
    """Commas inside brackets or quotes do not count."""
    depth = start = 0
    for mark in re.finditer(r"""(?<!\w)"[^"]*"|(?<!\w)'[^']*'|\\,|[][(){},]""", value):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and depth == 0:
            yield value[start : mark.start()]
            start = mark.end()
    yield value[start:]
