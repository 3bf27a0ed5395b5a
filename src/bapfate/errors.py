"""The one error that users are expected to meet."""

import traceback
import warnings
from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """A file or setting cannot be used. The message names the place and the remedy."""


class PartFailed(RuntimeWarning):
    """A step, section or figure met a fault of ours, and the others went on without it."""


def warn_of_failure(part: str, error: Exception) -> None:
    trace = "".join(traceback.format_exception(error))
    warnings.warn(f"{part} failed, and is left out. Please report this:\n{trace}", PartFailed, stacklevel=2)


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def require_whole(key: str, value: object, least: int, most: int | None = None) -> None:
    whole = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    bounds = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    require(
        whole is not None and whole >= least and (most is None or whole <= most),
        f"{key} must be a whole number {bounds}, not {value!r}.",
    )


def require_choice(key: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not among the choices, pointing to the nearest one."""
    if value in choices:
        return
    nearest = get_close_matches(str(value), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise InputError(f"{key}: {value!r} is not one of {', '.join(choices)}.{hint}")
