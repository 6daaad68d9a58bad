"""Parses an Avro schema together with its references."""

import re
from typing import Any

import msgspec
from avro.constants import NAMED_TYPES, PRIMITIVE_TYPES
from avro.errors import AvroException
from avro.name import Names
from avro.schema import make_avsc_object

from metagate.compatibility.avro.resolution import LOGICAL_TYPE, unreadable
from metagate.compatibility.comparison import NESTING, Reading, shown
from metagate.compatibility.json_text import canonical_json, read_json
from metagate.formats.avro import read_avro_value
from metagate.formats.expansion import References, UnreadableSchema
from metagate.formats.fields import suggest
from metagate.model import limits

# The library's check for repeated names takes the square of a record's width.
_RECORD_FIELDS = 10_000
_NAME_LENGTH = 1_000
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\r\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)
_INSIDE = {"array": "items", "map": "values"}


def read(text: str, references: References) -> Reading:
    text = _without_comments(text)
    document, speller = read_json(text), _Speller()
    own = speller.spell(document, "", "", 0)
    for name, referenced in references:
        speller.defined_here.clear()
        speller.spell(read_json(_without_comments(referenced), name), "", "", 0)
    definitions = speller.definitions
    joined = _Joiner(definitions, LOGICAL_TYPE).join(own, "", 0)
    try:
        model = make_avsc_object(joined, _FullNames())
    except (AvroException, TypeError, ValueError) as error:
        # Each enclosing type wraps the message in a dump of itself.
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        raise UnreadableSchema(str(cause)[:300]) from None
    whole = [_Joiner(definitions, "logicalType").join(own, "", 0)] if references else []
    columns = read_avro_value(_strict(document), [("", _strict(each)) for each in whole])
    return Reading(canonical_json(own), columns, model, unreadable, text, text)


def _without_comments(text: str) -> str:
    """Avro's Java parser allows them, so .avsc files have them. Lines keep their numbers."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n") or " ", text)


def _strict(document: Any) -> str:
    """Without NaN, which is common as a default though it is not JSON."""
    return msgspec.json.encode(document).decode()


class _FullNames(Names):
    """Every name is already full, so one without a dot is in no namespace."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, None if name == "default_namespace" else value)


class _Speller:
    """Rewrites a schema in one spelling: full names, and no braces around a bare type."""

    def __init__(self) -> None:
        self.definitions: dict[str, Any] = {}
        self.defined_here: set[str] = set()
        self._fields = 0

    def spell(self, node: Any, namespace: str, field: str, depth: int) -> Any:
        _require_shallow(depth)
        match node:
            case str():
                return node if node in PRIMITIVE_TYPES else _full_name(node, namespace)
            case list():
                return [self.spell(branch, namespace, field, depth) for branch in node]
            case {"type": str(kind)} if kind in NAMED_TYPES:
                return self._define(node, namespace, field, depth)
            case {"type": "array" | "map" as kind}:
                if (inside := _INSIDE[kind]) not in node:
                    raise UnreadableSchema(f'the {kind}{_at(field)} has no "{inside}"')
                return node | {inside: self.spell(node[inside], namespace, field, depth + 1)}
            case {"type": str(kind)} if kind in PRIMITIVE_TYPES and len(node) > 1:
                return node
            case {"type": inner}:
                return self.spell(inner, namespace, field, depth + 1)
        raise UnreadableSchema(f"{shown(node)}{_at(field)} is not a type")

    def _define(self, node: dict[str, Any], namespace: str, field: str, depth: int) -> Any:
        name, stated = node.get("name"), node.get("namespace")
        if not isinstance(name, str) or not isinstance(stated, str | None):
            raise UnreadableSchema(f'the {node["type"]}{_at(field)} needs text as its "name" and "namespace"')
        name = _full_name(name, namespace if stated is None else stated)
        if name in self.defined_here:
            raise UnreadableSchema(f"{shown(name)} is defined twice; use its name the second time")
        self.defined_here.add(name)
        spelled = {key: value for key, value in node.items() if key != "namespace"} | {"name": name}
        self.definitions.setdefault(name, spelled)
        _require_aliases(node)
        if node["type"] == "enum" and not isinstance(node.get("symbols"), list):
            raise UnreadableSchema(f'the enum {shown(name)} needs a list of "symbols"')
        if node["type"] in ("record", "error"):
            if not isinstance(fields := node.get("fields"), list):
                raise UnreadableSchema(f'the record {shown(name)} needs a list of "fields"')
            self._fields += len(fields)
            if len(fields) > _RECORD_FIELDS or self._fields > limits.COLUMNS:
                raise UnreadableSchema(
                    f"it has more than {_RECORD_FIELDS:,} fields in a record, or {limits.COLUMNS:,} in all"
                )
            spelled["fields"] = [self._field(each, name, depth + 1) for each in fields]
        return spelled

    def _field(self, field: Any, record: str, depth: int) -> Any:
        if not isinstance(field, dict) or not isinstance(field.get("name"), str) or "type" not in field:
            raise UnreadableSchema(f'a field of {shown(record)} needs a "name" and a "type": {shown(field)}')
        _require_aliases(field)
        return field | {"type": self.spell(field["type"], record.rpartition(".")[0], field["name"], depth)}


class _Joiner:
    """Makes one schema of several, by defining each named type where it is first used."""

    def __init__(self, definitions: dict[str, Any], logical_key: str) -> None:
        self._definitions = definitions
        self._logical_key = logical_key
        self._defined: set[str] = set()

    def join(self, node: Any, field: str, depth: int) -> Any:
        _require_shallow(depth)
        if isinstance(node, list):
            return [self.join(branch, field, depth) for branch in node]
        if isinstance(node, str) and node in PRIMITIVE_TYPES:
            return node
        if isinstance(node, str) or node["type"] in NAMED_TYPES:
            name = self._find(node, field) if isinstance(node, str) else node["name"]
            if name in self._defined:
                return name
            self._defined.add(name)
            node = self._definitions[name]
            node = node if "." in name else node | {"namespace": ""}
        joined = {self._logical_key if key == "logicalType" else key: value for key, value in node.items()}
        if inside := _INSIDE.get(node["type"]):
            joined[inside] = self.join(node[inside], field, depth + 1)
        elif node["type"] in ("record", "error"):
            joined["fields"] = [
                each | {"type": self.join(each["type"], each["name"], depth + 1)} for each in node["fields"]
            ]
        return joined

    def _find(self, name: str, field: str) -> str:
        short = name.rpartition(".")[2]
        for candidate in (name, short):
            if candidate in self._definitions:
                return candidate
        known = [*PRIMITIVE_TYPES, *list(self._definitions)[:20]]
        raise UnreadableSchema(
            f"the type {shown(name)}{_at(field)} is defined neither in it nor in its references; "
            f"{suggest(short[:100], known)}"
        )


def _full_name(name: str, namespace: str) -> str:
    if len(name) + len(namespace) > _NAME_LENGTH:
        raise UnreadableSchema(f"the name {shown(name)} is longer in full than {_NAME_LENGTH:,} characters")
    return name.removeprefix(".") if "." in name or not namespace else f"{namespace}.{name}"


def _at(field: str) -> str:
    return f" in the field {shown(field)}" if field else ""


def _require_aliases(node: dict[str, Any]) -> None:
    aliases = node.get("aliases") or []
    if not isinstance(aliases, list) or not all(isinstance(alias, str) for alias in aliases):
        raise UnreadableSchema(f'the "aliases" of {shown(node["name"])} must be a list of names')


def _require_shallow(depth: int) -> None:
    if depth > NESTING:
        raise UnreadableSchema(f"it nests more than {NESTING} levels")
