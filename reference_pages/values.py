"""A setting's type and default, in the words of someone who writes the file."""

import inspect
from enum import Enum
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import SecretStr, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from metagate.adapters.hive.config import Address as HiveAddress
from metagate.formats.fields import Duration, Section, Size
from metagate.gateway.server_settings import Address
from metagate.policy.schema import Moment, Resource

_WORDS: dict[Any, str] = {
    str: "text",
    bool: "boolean",
    int: "integer",
    float: "number",
    SecretStr: "secret",
    Path: "path",
    Address: "address",
    HiveAddress: "address",
    IPv4Network: "network",
    IPv6Network: "network",
}
# These are told from their plain types only by their validators.
_ALIASES = {"duration": Duration, "size": Size, "pattern": Resource, "time": Moment}
_UNITS = {
    "duration": {"d": 86_400, "h": 3600, "m": 60, "s": 1},
    "size": {"GiB": 2**30, "MiB": 2**20, "KiB": 2**10, "B": 1},
}


class Shape(NamedTuple):
    word: str
    section: type[Section] | None = None
    """The section that it is, or is a list of."""
    many: bool = False


def shape_of(field: FieldInfo) -> Shape:
    return _shape(field.annotation, tuple(field.metadata))


def type_words(field: FieldInfo) -> str:
    word = shape_of(field).word
    if word not in ("duration", "number"):
        return word
    return _either([word, *(f"`{switch}`" for switch in ("on", "off") if _accepts(field, switch))])


def default_words(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, Section):
        return ""
    if value in (None, "", (), {}):
        return "none"
    if isinstance(value, bool | Enum):
        return f"`{str(value.name if isinstance(value, Enum) else value).lower()}`"
    if value == 0 and _accepts(field, "off"):
        return "`off`"
    if units := _UNITS.get(shape_of(field).word):
        unit = next((name for name, size in units.items() if value and not value % size), list(units)[-1])
        return f"`{value / units[unit]:.15g}{unit}`"
    if type(value) is tuple:
        return "`[" + ", ".join(f'"{item}"' for item in value) + "]`"
    return f"`{value:.15g}`" if isinstance(value, float) else f"`{value}`"


def _shape(annotation: Any, marks: tuple[Any, ...] = ()) -> Shape:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _shape(arguments[0], (*arguments[1:], *marks))
    for word, alias in _ALIASES.items():
        if get_args(alias)[-1] in marks:
            return Shape(word)
    if choices := _choices(marks):
        return Shape(_either([f"`{choice}`" for choice in choices]))
    if origin in (Union, UnionType):
        shapes = [_shape(argument) for argument in arguments if argument is not NoneType]
        return shapes[0]._replace(word=_either([shape.word for shape in shapes]))
    if origin is Literal and arguments == (False,):
        return Shape("`off`")
    if origin is tuple:
        item = _shape(arguments[0])
        plural = {"text": "text", "address": "addresses"}.get(item.word, f"{item.word}s")
        return Shape(f"list of {plural if item.word.isalpha() else item.word}", item.section, many=True)
    if origin is dict:
        return Shape("mapping")
    if inspect.isclass(annotation) and issubclass(annotation, Section):
        return Shape("section", annotation)
    if annotation not in _WORDS:
        raise ValueError(f"the reference has no word for the type {annotation}; add one in {__name__}")
    return Shape(_WORDS[annotation])


def _either(words: list[str]) -> str:
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} or {last}" if others else last


def _choices(marks: tuple[Any, ...]) -> list[str]:
    """What `keyword` was given, if it made one of these validators."""
    for mark in marks:
        check = getattr(mark, "func", None)
        if inspect.isfunction(check) and check.__qualname__.startswith("keyword."):
            return list(inspect.getclosurevars(check).nonlocals["choices"])
    return []


def _accepts(field: FieldInfo, text: str) -> bool:
    try:
        TypeAdapter(field.rebuild_annotation()).validate_python(text)
    except ValidationError:
        return False
    return True
