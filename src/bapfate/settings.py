"""The base of every group of settings: one check of types and ranges, for Python and the command line."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, ClassVar, get_type_hints

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from bapfate.errors import InputError, require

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
        hints = get_type_hints(type(self), include_extras=True)
        for field in fields(self):
            value = checked(self.key(field.name), getattr(self, field.name), hints[field.name])
            object.__setattr__(self, field.name, value)

    @classmethod
    def key(cls, name: str) -> str:
        return cls.typed_as.get(name) or f"{cls.group}.{name}".lstrip(".")


def checked(key: str, value: object, annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        require(isinstance(value, annotation), f"{key} is a group of settings: give a {annotation.__name__}.")
        return value
    refusal = f"{key}={value} cannot be used"
    try:
        converted = _adapter(annotation).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] in LIST_EXPECTED:
            raise InputError(f"{refusal}: it should be a list, such as [{value}].") from None
        raise InputError(
            f"{refusal}: it {problem['msg'].removeprefix('Input ').split(', unable')[0]}."
        ) from None
    # pydantic would take true for 1.
    require(isinstance(converted, bool) or not isinstance(value, bool), f"{refusal}: it is not a switch.")
    return converted


@cache
def _adapter(annotation: Any) -> TypeAdapter:
    # A column may well be called 424.
    return TypeAdapter(annotation, config=ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False))
