"""The base of every group of settings: one check of types and ranges, for Python and the command line."""

from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from bapfate.errors import InputError, require, require_choice

Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]

LIST_EXPECTED = ("tuple_type", "list_type", "sequence_str", "is_instance_of")


@dataclass(frozen=True)
class Settings:
    """Each field is converted to its annotation and checked against it, ranges included.

    >>> @dataclass(frozen=True)
    ... class SplitSettings(Settings):
    ...     group = "split"
    ...     folds: Annotated[int, Field(ge=2)] = 4
    """

    group: ClassVar[str] = ""
    """What users type before a field's name."""
    typed_as: ClassVar[dict[str, str]] = {}
    """The whole key, for the fields that the config calls by another name."""

    def __post_init__(self) -> None:
        hints = _hints(type(self))  # type: ignore[arg-type]
        for field in fields(self):
            value = checked(self.key(field.name), getattr(self, field.name), hints[field.name])
            object.__setattr__(self, field.name, value)

    @classmethod
    def key(cls, name: str) -> str:
        return cls.typed_as.get(name) or f"{cls.group}.{name}".lstrip(".")


def checked(key: str, value: object, annotation: Any) -> Any:
    if isinstance(annotation, type) and is_dataclass(annotation):
        require(isinstance(value, annotation), f"{key} is a group of settings: give a {annotation.__name__}.")
        return value
    refusal = f"{key}={value} cannot be used"
    try:
        converted = _adapter(annotation).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "literal_error" and isinstance(problem["input"], str):
            require_choice(key, problem["input"], [str(one) for one in _literals(annotation)])
        if problem["type"] in LIST_EXPECTED:
            raise InputError(f"{refusal}: it should be a list, such as [{value}].") from None
        raise InputError(
            f"{refusal}: it {problem['msg'].removeprefix('Input ').split(', unable')[0]}."
        ) from None
    # pydantic would take true for 1.
    require(isinstance(converted, bool) or not isinstance(value, bool), f"{refusal}: it is not a switch.")
    return converted


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def _literals(annotation: Any) -> list[object]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [one for part in get_args(annotation) for one in _literals(part)]


@cache
def _adapter(annotation: Any) -> TypeAdapter:
    # A column may well be called 424.
    return TypeAdapter(annotation, config=ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False))
