"""Reads a JSON Schema, of draft 4 or later, as columns."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec

from metagate.formats.expansion import (
    NULL,
    WHOLE_VALUE,
    Field,
    Measured,
    References,
    UnreadableSchema,
    as_columns,
    container,
    placeholder,
    scalar,
    settle,
    settle_fields,
    union,
)
from metagate.formats.json_pointers import Documents
from metagate.model import limits
from metagate.model.types import STRING, UNKNOWN, DataType
from metagate.v1.model_pb2 import Column

T = TypeVar("T")
Node = dict[str, Any]

# `allOf` combines schemas in more ways than sharing can save, so the work itself is counted.
_STEPS = 500_000

_JSON = DataType("json")
_SCALARS = {
    "null": NULL,
    "boolean": DataType("boolean"),
    "integer": DataType("int64"),
    "number": DataType("float64"),
    "string": STRING,
}
# By type, and then by `format`, `contentEncoding` or Kafka Connect's `connect.type`.
_REFINED = {
    ("string", "date"): DataType("date"),
    ("string", "time"): DataType("time"),
    ("string", "date-time"): DataType("timestamptz"),
    ("string", "duration"): DataType("interval"),
    ("string", "uuid"): DataType("uuid"),
    ("string", "base64"): DataType("binary"),
    ("string", "bytes"): DataType("binary"),
    ("integer", "int8"): DataType("int8"),
    ("integer", "int16"): DataType("int16"),
    ("integer", "int32"): DataType("int32"),
    ("number", "float32"): DataType("float32"),
}
_KINDS = (*_SCALARS, "array", "object")
_KIND_OF_VALUE = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
_REFINING = ("format", "contentEncoding", "connect.type")
_OF_OBJECTS = ("properties", "additionalProperties", "patternProperties")
_OF_ARRAYS = ("items", "prefixItems")
_ALTERNATIVES = ("oneOf", "anyOf")
_CONDITIONAL = ("then", "else", "dependentSchemas", "dependencies")
_SHAPING = frozenset(
    (
        "type",
        "enum",
        "const",
        "required",
        *_REFINING,
        *_OF_OBJECTS,
        *_OF_ARRAYS,
        *_ALTERNATIVES,
        *_CONDITIONAL,
    )
)


class MissingReference(UnreadableSchema):
    """The whole schema stands for one that is not at hand."""


def read_json_schema(text: str, references: References = ()) -> list[Column]:
    """The properties of an object, or any other schema as one column.

    Where a schema refers to itself, or to one that is not at hand, that member is `unknown`.
    """
    try:
        root = msgspec.json.decode(text)
        if not isinstance(root, dict | bool):
            raise UnreadableSchema("it is not a JSON Schema")
        documents = [(name, msgspec.json.decode(referenced)) for name, referenced in references]
        return as_columns(_Reader(Documents([*documents, ("", root)])).top(root))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise UnreadableSchema("it, or a schema that it refers to, is not JSON or nests too deeply") from None


class _Reader:
    """A value's type comes from its *parts*: all the schemas that `$ref` and `allOf` hold it to."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._known: dict[tuple[int, ...], Measured] = {}
        self._steps = 0

    def top(self, root: Any) -> list[Field]:
        parts = self._parts([root])
        if parts is None:
            raise MissingReference("it refers to a schema that is not among its references")
        declared = self._parts([root], with_branches=True) or []
        if "object" in self._kinds(parts) and any(_get(part, "properties", dict) for part in declared):
            whole = self._known[tuple(map(id, parts))] = placeholder()
            return settle_fields(whole, self._fields(parts, depth=0))
        return [_field(WHOLE_VALUE, self._read([root], depth=0), [root])]

    def _read(self, nodes: Sequence[Any], depth: int) -> Measured:
        parts = self._parts(nodes)
        if parts is None or depth > limits.TYPE_NESTING:
            return scalar(UNKNOWN)
        key = tuple(map(id, parts))
        if key not in self._known:
            waiting = self._known[key] = placeholder()
            self._known[key] = settle(waiting, self._build(parts, depth + 1))
        return self._known[key]

    def _build(self, parts: list[Node], depth: int) -> Measured:
        kinds = self._kinds(parts)
        branches = [branch for part in parts for word in _ALTERNATIVES for branch in _get(part, word, list)]
        # Beside a plain type, branches only narrow the values. Beside properties, they only add some.
        if (
            branches
            and not (kinds and set(kinds) <= _SCALARS.keys())
            and not _has(parts, _OF_OBJECTS + _OF_ARRAYS)
        ):
            return _either([self._read([branch], depth) for branch in branches])
        if not kinds:
            return scalar(_JSON)._replace(nullable=True)
        return _either([self._of_kind(kind, parts, depth) for kind in kinds])

    def _of_kind(self, kind: str, parts: list[Node], depth: int) -> Measured:
        if kind == "array":
            positions = [item for part in parts for word in _OF_ARRAYS for item in _get(part, word, list)]
            rest = [part["items"] for part in parts if isinstance(part.get("items"), dict)]
            items = [self._read([item], depth) for item in positions]
            if rest or not items:
                items.append(self._read(rest, depth))
            return container("list", [_either(items)])
        if kind == "object":
            if fields := self._fields(parts, depth):
                return container(
                    "struct", [field.found for field in fields], [field.name for field in fields]
                )
            values = [value for part in parts for value in _get(part, "patternProperties", dict).values()]
            values += [value for part in parts if (value := _get(part, "additionalProperties", dict))]
            if not values:
                return scalar(_JSON)
            return container("map", [scalar(STRING), _either([self._read([each], depth) for each in values])])
        hints = ((kind, _get(part, word, str)) for part in parts for word in _REFINING)
        return scalar(next((_REFINED[hint] for hint in hints if hint in _REFINED), _SCALARS[kind]))

    def _fields(self, parts: list[Node], depth: int) -> list[Field]:
        """Those that only a branch declares are included, so that policy sees every name."""
        certain = self._properties(parts)
        possible = self._properties(self._parts(list(_branches(parts)), with_branches=True) or [])
        listed = [name for part in parts for name in _get(part, "required", list)]
        self._spend(len(listed))
        required = {name for name in listed if isinstance(name, str)}
        fields = []
        for name in certain | possible:
            nodes, variants = certain.get(name, []), possible.get(name, [])
            found = self._read(nodes, depth)
            if variants and (found.type is _JSON or found.type.members):
                found = _either([self._read([*nodes, variant], depth) for variant in variants])
            found = found._replace(nullable=found.nullable or name not in required or not nodes)
            fields.append(_field(name, found, nodes or variants) if depth == 0 else Field(name, found, ""))
        return fields

    def _properties(self, parts: list[Node]) -> dict[str, list[Any]]:
        properties: dict[str, list[Any]] = {}
        for part in parts:
            for name, node in _get(part, "properties", dict).items():
                self._spend(1 + len(name) // 100)
                if node is not False:
                    properties.setdefault(name, []).append(node)
        return properties

    def _parts(self, nodes: Sequence[Any], *, with_branches: bool = False) -> list[Node] | None:
        """None when one that is sure to apply is not a schema, or cannot be found."""
        seen: dict[int, Node] = {}
        waiting = list(reversed(nodes))
        self._spend(1 + len(waiting))
        while waiting:
            node = waiting.pop()
            if not isinstance(node, dict | bool) and not with_branches:
                return None
            if isinstance(node, dict) and id(node) not in seen:
                seen[id(node)] = node
                further = [self._documents.target(node)] if "$ref" in node else []
                further += _get(node, "allOf", list)
                further += _branches([node]) if with_branches else []
                self._spend(1 + len(further))
                waiting += reversed(further)
        return [node for node in seen.values() if any(word in node for word in _SHAPING)]

    def _kinds(self, parts: list[Node]) -> list[str]:
        """The JSON types that all parts allow, or none when they do not say."""
        allowed: list[str] | None = None
        for part in parts:
            values = [part["const"]] if "const" in part else _get(part, "enum", list)
            stated = _get(part, "type", list) or [_get(part, "type", str)]
            self._spend(len(stated) + len(values) // 10)
            kinds = [kind for kind in _KINDS if kind in stated]
            kinds = kinds or list(dict.fromkeys(_KIND_OF_VALUE[type(value)] for value in values))
            if "number" in kinds and "integer" not in kinds:
                kinds.append("integer")
            if kinds:
                allowed = kinds if allowed is None else [kind for kind in allowed if kind in kinds]
        if allowed is not None:
            return [kind for kind in allowed if kind != "integer" or "number" not in allowed]
        return ["object"] if _has(parts, _OF_OBJECTS) else ["array"] if _has(parts, _OF_ARRAYS) else []

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _STEPS:
            raise UnreadableSchema("it is too large or too intricate")


def _get(node: Any, keyword: str, shape: type[T]) -> T:
    """A keyword's value, or an empty one when it is absent or of another shape."""
    value = node.get(keyword) if isinstance(node, dict) else None
    return value if isinstance(value, shape) else shape()


def _has(parts: list[Node], keywords: Sequence[str]) -> bool:
    return any(part.get(keyword) for part in parts for keyword in keywords)


def _branches(parts: list[Node]) -> Iterator[Any]:
    for part in parts:
        for keyword in _ALTERNATIVES:
            yield from _get(part, keyword, list)
        for keyword in ("dependentSchemas", "dependencies"):
            yield from _get(part, keyword, dict).values()
        yield from (part[keyword] for keyword in ("then", "else") if keyword in part)


def _either(branches: Sequence[Measured]) -> Measured:
    # Comparing containers by value would spell them out.
    distinct = {id(branch.shape) if branch.shape else branch.type: branch for branch in branches}
    return union(list(distinct.values()))._replace(nullable=any(branch.nullable for branch in branches))


def _field(name: str, found: Measured, nodes: Sequence[Any]) -> Field:
    node = nodes[0]
    kinds = [kind for kind in _get(node, "type", list) if isinstance(kind, str)]
    stated = _get(node, "$ref", str) or " ".join(
        filter(None, ["|".join(kinds) or _get(node, "type", str), _get(node, "format", str)])
    )
    keywords = (
        word for word in (*_ALTERNATIVES, "allOf", "enum", "const") if isinstance(node, dict) and word in node
    )
    comment = next(filter(None, (_get(each, "description", str) for each in nodes)), "")
    return Field(name, found, stated or next(keywords, ""), comment)
