"""Parses a JSON Schema, of draft 4 or later, together with its references. Nothing is fetched."""

import hashlib
from graphlib import CycleError, TopologicalSorter
from typing import Any

from metagate.compatibility.comparison import Reading, shown
from metagate.compatibility.json_schema.containment import unreadable
from metagate.compatibility.json_schema.drafts import Draft, draft_of, in_force, require_valid
from metagate.compatibility.json_schema.nodes import (
    ANYTHING,
    BOUNDS,
    KINDS,
    LABELS,
    NOTHING,
    NUMBERS,
    Bound,
    Node,
    identity,
)
from metagate.compatibility.json_text import canonical_json, read_json
from metagate.formats.expansion import WHOLE_VALUE, References, UnreadableSchema
from metagate.formats.json_pointers import Documents
from metagate.formats.json_schema import MissingReference, read_json_schema
from metagate.model.types import UNKNOWN
from metagate.v1.model_pb2 import Column

_SUBSCHEMAS = 50_000
_PLACE_LENGTH = 100
_EXCLUSIVE = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}
_DYNAMIC = ("$dynamicRef", "$recursiveRef")
_PLAIN = (*LABELS, "multipleOf", "uniqueItems", "minContains", "maxContains")
_CHECKED = (*_PLAIN, *BOUNDS, *_EXCLUSIVE, "type", "enum", "required")
_UNEVALUATED = {"unevaluatedProperties": "additionalProperties", "unevaluatedItems": "items"}
_SINGLE = ("additionalProperties", "propertyNames", "contains", "not", "if", "then", "else", *_UNEVALUATED)
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependencies")


def read(text: str, references: References) -> Reading:
    root = read_json(text)
    named = [(name, read_json(referenced, name)) for name, referenced in references]
    model = _Builder([*named, ("", root)]).build(root)
    try:
        columns = read_json_schema(text, references)
    except MissingReference:
        columns = [Column(name=WHOLE_VALUE, type=str(UNKNOWN), nullable=True)]
    return Reading(canonical_json(root), columns, model, unreadable, text, text)


class _Builder:
    def __init__(self, named: list[tuple[str, Any]]) -> None:
        self._documents = Documents(named)
        self._drafts = _drafts([document for _, document in named])
        self._digest = hashlib.sha256(canonical_json(named).encode()).digest()
        self._nodes: dict[int, Node] = {}
        self._waiting: list[tuple[Node, dict[str, Any], str]] = []

    def build(self, root: Any) -> Node:
        top = self._node(root, "#")
        for node, source, place in self._waiting:
            self._fill(node, source, place[-_PLACE_LENGTH:])
        in_place = {
            node: [inner for keyword in _IN_PLACE for inner in node.each(keyword).values()]
            for node in self._nodes.values()
        }
        try:
            TopologicalSorter(in_place).prepare()
        except CycleError as error:
            place = next(place for node, _, place in self._waiting if node is error.args[1][0])
            raise UnreadableSchema(
                f"{shown(place)} refers to itself with no property or item between, so validation never ends"
            ) from None
        return top

    def _node(self, source: Any, place: str) -> Node:
        if isinstance(source, bool):
            return ANYTHING if source else NOTHING
        if not isinstance(source, dict):
            raise UnreadableSchema(f"{shown(place)} must be an object, true or false, and is {shown(source)}")
        if id(source) not in self._nodes:
            if len(self._nodes) >= _SUBSCHEMAS:
                raise UnreadableSchema(f"it has more than {_SUBSCHEMAS:,} subschemas")
            self._nodes[id(source)] = Node(has_default="default" in source)
            self._waiting.append((self._nodes[id(source)], source, place))
        return self._nodes[id(source)]

    def _several(self, said: dict[str, Any], keyword: str, shape: type, place: str) -> dict[Any, Node]:
        held = said.get(keyword, shape())
        if not isinstance(held, shape) or (keyword.endswith("Of") and keyword in said and not held):
            wanted = "an object of schemas" if shape is dict else "a list of one or more schemas"
            raise UnreadableSchema(f'"{keyword}" at {shown(place)} must be {wanted}')
        members = said.get(keyword, {}).items() if shape is dict else enumerate(said.get(keyword, ()))
        if keyword.startswith("dependen"):
            return {key: self._dependent(each, f"{place}/{keyword}/{key}") for key, each in members}
        return {key: self._node(each, f"{place}/{keyword}/{key}") for key, each in members}

    def _dependent(self, source: Any, place: str) -> Node:
        if not isinstance(source, list):
            return self._node(source, place)
        require_valid("required", source, None, place)
        return Node(facts={"required": frozenset(source)})

    def _fill(self, node: Node, source: dict[str, Any], place: str) -> None:
        draft = self._drafts[id(source)]
        said = in_force(source, draft)
        for keyword in _CHECKED:
            if keyword in said:
                require_valid(keyword, said[keyword], draft, place)
        _state_facts(node, said)
        inner = {word: {0: self._node(said[word], f"{place}/{word}")} for word in _SINGLE if word in said}
        inner |= {word: self._several(said, word, list, place) for word in _LISTS}
        inner |= {
            word: self._several(said, word, dict, place) for word in ("properties", "patternProperties")
        }
        rest = "items"
        if isinstance(said.get("items"), list):
            inner["prefixItems"], rest = self._several(said, "items", list, place), "additionalItems"
        if rest in said:
            inner["items"] = {0: self._node(said[rest], f"{place}/{rest}")}
        dependents = inner["dependencies"] = {}
        for keyword in ("dependencies", "dependentSchemas", "dependentRequired"):
            for name, each in self._several(said, keyword, dict, place).items():
                dependents[name] = (
                    Node(inner={"allOf": {0: dependents[name], 1: each}}) if name in dependents else each
                )
        for keyword in ("definitions", "$defs"):
            self._several(source, keyword, dict, place)
        # Where these lead depends on the whole schema, so any change may be a change to them.
        held = [Node(facts={word: (str(said[word]), self._digest)}) for word in _DYNAMIC if word in said]
        held += [self._target(source, place)] if "$ref" in said else []
        inner["allOf"] = dict(enumerate([*inner["allOf"].values(), *held]))
        node.inner = {keyword: members for keyword, members in inner.items() if members}
        if not node.inner.keys() & {*_IN_PLACE, "contains"}:
            for keyword, plain in _UNEVALUATED.items():
                if keyword in node.inner:
                    node.inner.setdefault(plain, node.inner.pop(keyword))

    def _target(self, source: dict[str, Any], place: str) -> Node:
        if not isinstance(address := source["$ref"], str):
            raise UnreadableSchema(f'"$ref" at {shown(place)} must be text')
        if (target := self._documents.target(source)) is not None:
            return self._node(target, address)
        if address.startswith("#"):
            raise UnreadableSchema(f'"$ref" at {shown(place)} points to {shown(address)}, which is not there')
        return Node(facts={"$ref": self._documents.address(source)})


def _state_facts(node: Node, said: dict[str, Any]) -> None:
    facts = node.facts = {word: said[word] for word in _PLAIN if said.get(word, False) is not False}
    if "type" in said:
        names = frozenset([said["type"]] if isinstance(said["type"], str) else said["type"])
        node.kinds = (names & KINDS) | (NUMBERS if "number" in names else frozenset())
    if said.get("required"):
        facts["required"] = frozenset(said["required"])
    if "enum" in said:
        facts["enum"] = {identity(value): value for value in said["enum"]}
    if "const" in said:
        key = identity(said["const"])
        facts["enum"] = {key: said["const"]} if key in facts.get("enum", [key]) else {}
    for keyword, measure in BOUNDS.items():
        if keyword in said:
            facts[keyword] = Bound(measure.sign * said[keyword])
    for keyword, plain in _EXCLUSIVE.items():
        if said.get(keyword) is True and plain in facts:
            facts[plain] = facts[plain]._replace(exclusive=True)
        elif not isinstance(said.get(keyword, False), bool):
            bound = Bound(BOUNDS[plain].sign * said[keyword], exclusive=True)
            facts[plain] = max(bound, facts.get(plain, bound))


def _drafts(documents: list[Any]) -> dict[int, Draft]:
    """By the identity of each object, since a `$ref` may point anywhere."""
    found = {}
    waiting: list[tuple[Any, Draft]] = [(document, None) for document in documents]
    for value, draft in waiting:
        if isinstance(value, dict):
            draft = found[id(value)] = draft_of(value, draft)
            value = list(value.values())
        if isinstance(value, list):
            waiting += [(each, draft) for each in value if isinstance(each, dict | list)]
    return found
