"""Quotes the names that Hydra's grammar would refuse or misread: B[a]P, čačak.csv, `site (2).csv`."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

# Their values are names, even those that look like numbers (out=1.10).
NAME_KEYS = {"out", "data.path", "data.target", "data.predictors", "tracking.experiment"}
# Outside a sweep, a comma in one of these can only be part of the name.
SINGLE_NAME_KEYS = {"out", "data.target", "tracking.experiment"}
# The grammar has no quotes for the key of a mapping, so such a key passes through Hydra in hexadecimal.
ENCODED = re.compile(r"\bhex__((?:[0-9a-f]{2})+)\b")
ENTRY = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|((?:\\.|[^:])*?))\s*:(.*)""", re.DOTALL)


def quote_override(override: str, *, sweep: bool) -> str:
    key, equals, value = override.partition("=")
    if not equals or value.startswith(("'", '"')):
        return override
    name = key.lstrip("+")
    # os.path.exists, unlike Path.exists, takes a value too long to be a path for a missing file.
    is_one_file = name == "data.path" and os.path.exists(value)  # noqa: PTH110
    if "," in value and (value == "," or is_one_file or (name in SINGLE_NAME_KEYS and not sweep)):
        return f"{key}={_quoted(value)}"
    # Without the sign, Hydra would refuse a new entry for a mapping that has some already.
    sign = "+" if value.startswith("{") and "." in key and key[0].isalpha() else ""
    return f"{sign}{key}={_quote_items(value, names=name in NAME_KEYS)}"


def with_typed_keys(config: Any) -> Any:
    """A composed config, with the keys of its mappings as the user typed them."""
    if not isinstance(config, dict):
        return config
    keys = {key: _decoded(found) for key in config if (found := ENCODED.fullmatch(str(key)))}
    return {keys.get(key, key): with_typed_keys(value) for key, value in config.items()}


def readable(text: str) -> str:
    """Overrides or YAML, with the keys of their mappings as the user could have typed them."""
    return ENCODED.sub(lambda found: json.dumps(_decoded(found), ensure_ascii=False), text)


def _decoded(found: re.Match[str]) -> str:
    return bytes.fromhex(found[1]).decode()


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.double).with_quotes()


def _quote_items(value: str, *, names: bool) -> str:
    return ",".join(_quote_item(item.strip(), names=names) for item in _split_at_commas(value))


def _quote_item(item: str, *, names: bool) -> str:
    if item.startswith("[") and item.endswith("]"):
        return f"[{_quote_items(item[1:-1], names=names)}]"
    if item.startswith("{") and item.endswith("}"):
        return f"{{{','.join(map(_quote_entry, _split_at_commas(item[1:-1])))}}}"
    try:
        value = OverridesParser.create().parse_override(f"key={item}").value()
    except HydraException:
        return _quoted(item)
    # An unquoted `\\server\share` would lose a backslash.
    return _quoted(item) if names and (isinstance(value, int | float) or item.startswith("\\\\")) else item


def _quote_entry(entry: str) -> str:
    if not (parts := ENTRY.fullmatch(entry)):
        return entry
    key = parts[1] or parts[2] or re.sub(r"\\(\W)", r"\1", parts[3] or "")
    is_plain = key.isascii() and key.isidentifier()
    return f"{key if is_plain else f'hex__{key.encode().hex()}'}:{_quote_item(parts[4].strip(), names=False)}"


def _split_at_commas(value: str) -> Iterator[str]:
    """Commas inside brackets or quotes do not count."""
    depth = start = 0
    for mark in re.finditer(r"""(?<!\w)"[^"]*"|(?<!\w)'[^']*'|\\,|[][(){},]""", value):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and depth == 0:
            yield value[start : mark.start()]
            start = mark.end()
    yield value[start:]
