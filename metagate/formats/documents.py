"""Reading a YAML or JSON file into a model, with errors that name the file, the line and the field."""

import codecs
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from metagate.formats.fields import is_plain, normal_key
from metagate.formats.outlines import Outline
from metagate.formats.yaml_values import YamlError, read_yaml
from metagate.model.errors import InvalidFile

MAX_BYTES = 256 * 1024 * 1024
MAX_PROBLEMS = 20

Place = Sequence[str | int]
"""The keys and list positions that lead to a value."""

ModelT = TypeVar("ModelT", bound=BaseModel)

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_EXPECTED = {
    "model_type": "a mapping of keys to values",
    "dict_type": "a mapping of keys to values",
    "tuple_type": "a list",
    "list_type": "a list",
    "string_type": "text",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "path_type": "a path",
}


class Document:
    """One file. `data` is None when it holds nothing but comments."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path)
        self._is_json = path.suffix.lower() == ".json"
        try:
            self.data = _read_json(self._text) if self._is_json else read_yaml(self._text)
        except YamlError as error:
            raise InvalidFile([f"{path}:{error.line}: {error}"]) from None

    def validate(self, model: type[ModelT], data: Any, place: Place = ()) -> ModelT:
        """Validate `data`, which is the value at `place`."""
        try:
            return model.model_validate(data, context={"folder": self.path.parent})
        except ValidationError as error:
            details = error.errors(include_url=False)[:MAX_PROBLEMS]
            raise InvalidFile([self._describe(detail, place) for detail in details]) from None

    def problem(self, place: Place, message: str, key: str | None = None) -> str:
        """A message about the value at `place`, on the line of its `key` if one is given."""
        return f"{self.locate(place if key is None else (*place, key))}: {self._label(place)}{message}"

    def locate(self, place: Place) -> str:
        """`file:line` of the value at `place`, or of the nearest value around it."""
        return f"{self.path}:{self._outline.line_of(place)}"

    @cached_property
    def _outline(self) -> Outline:
        # Positions cost as much as the whole read, so they are worked out only for a message.
        return Outline(self._text.replace("\t", " ") if self._is_json else self._text)

    def _label(self, place: Place) -> str:
        """`rule "eu-rows": effect: ` for an item with an id, `mounts.lake.uri: ` otherwise."""
        item = ""
        keys: list[str] = []
        value = self.data
        for step in place:
            if isinstance(step, str):
                keys.append(step if is_plain(step) else "...")
                found = value.items() if isinstance(value, dict) else ()
                value = next((child for key, child in found if normal_key(key) == normal_key(step)), None)
                continue
            if isinstance(value, list) and step < len(value):
                value = value[step]
            if keys and isinstance(value, dict) and isinstance(name := value.get("id"), str | int):
                item, keys = f'{keys[-1].removesuffix("s")} "{name}": ', []
        return item + (f"{'.'.join(keys)}: " if keys else "")

    def _describe(self, detail: ErrorDetails, base: Place) -> str:
        # Pydantic ends the place of a bad key with a marker, which is not in the file.
        place = (*base, *(step for step in detail["loc"] if step != "[key]"))
        kind = detail["type"]
        if kind == "at_key":
            return self.problem(place, detail["msg"], detail["ctx"]["key"])
        if kind == "missing":
            return self.problem(place[:-1], f'the key "{place[-1]}" is missing')
        if kind not in _EXPECTED:
            return self.problem(place, detail["msg"].removeprefix("Value error, "))
        if detail["input"] is None:
            return self.problem(place, f"has no value; expected {_EXPECTED[kind]}")
        return self.problem(place, f"expected {_EXPECTED[kind]}")


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InvalidFile([f"{path}: the file is larger than the limit of {MAX_BYTES >> 20} MiB"])
        raw = path.read_bytes()
    except OSError as error:
        raise InvalidFile([f"{path}: cannot be read: {error.strerror}"]) from None
    return decode_text(raw, path)


def decode_text(raw: bytes, path: Path | str) -> str:
    """`path` is for the error."""
    encoding = next((name for mark, name in _MARKS if raw.startswith(mark)), "utf-8-sig")
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InvalidFile([f"{path}:{line}: this is not UTF-8 text; save the file as UTF-8"]) from None
    if "\x00" in text:
        raise InvalidFile([f"{path}:1: this is not UTF-8 text; save the file as UTF-8"])
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_json(text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            read_yaml(text.replace("\t", " "))  # Raises with the line, which the JSON reader cannot give.
            raise YamlError(1, "a key is given twice")
        return mapping

    try:
        return json.loads(text, object_pairs_hook=unique, strict=False) if text.strip() else None
    except json.JSONDecodeError as error:
        raise YamlError(error.lineno, f"not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise YamlError(1, "values are nested too deep, or a number is too long") from None
