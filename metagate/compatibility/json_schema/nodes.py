"""A JSON Schema as a graph in one vocabulary, whatever draft it was written in."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from metagate.compatibility.comparison import Budget

# `number` is split in two, so that no kind holds another.
KINDS = frozenset({"null", "boolean", "integer", "fraction", "string", "array", "object"})
NUMBERS = frozenset({"integer", "fraction"})
LABELS = ("pattern", "format", "contentEncoding", "contentMediaType")
OPAQUE = ("$ref", "$dynamicRef", "$recursiveRef", "unevaluatedProperties", "unevaluatedItems")
"""What cannot be judged. A `$ref` is kept only when its target is not at hand."""


class Measure(NamedTuple):
    kinds: frozenset[str]
    sign: int
    """1 for a lower bound and -1 for an upper one."""


BOUNDS = {
    "minimum": Measure(NUMBERS, 1),
    "maximum": Measure(NUMBERS, -1),
    "minLength": Measure(frozenset({"string"}), 1),
    "maxLength": Measure(frozenset({"string"}), -1),
    "minItems": Measure(frozenset({"array"}), 1),
    "maxItems": Measure(frozenset({"array"}), -1),
    "minProperties": Measure(frozenset({"object"}), 1),
    "maxProperties": Measure(frozenset({"object"}), -1),
}


class Bound(NamedTuple):
    """The greater is the stricter: an upper bound is held negated."""

    least: int | float
    exclusive: bool = False


@dataclass(eq=False, repr=False)
class Node:
    """Compared by identity, since it may be part of a cycle."""

    kinds: frozenset[str] = KINDS
    facts: dict[str, Any] = field(default_factory=dict)
    """The keywords that hold plain values. `const` is an `enum`, and both are keyed by `identity`."""
    inner: dict[str, dict[Any, "Node"]] = field(default_factory=dict)
    """The keywords that hold schemas, by name or position. A lone schema is at 0; a `$ref` is in `allOf`."""
    has_default: bool = False

    def one(self, keyword: str) -> "Node | None":
        return self.inner[keyword][0] if keyword in self.inner else None

    def each(self, keyword: str) -> dict[Any, "Node"]:
        return self.inner.get(keyword, {})


ANYTHING = Node()
NOTHING = Node(frozenset())


def kind_of(value: Any) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "fraction"
    names = {type(None): "null", bool: "boolean", int: "integer", str: "string", list: "array"}
    return names.get(type(value), "object")


def identity(value: Any) -> Hashable:
    """Equal when JSON Schema holds two values equal: 1 is 1.0, and is not true."""
    if isinstance(value, list):
        return "array", tuple(map(identity, value))
    if isinstance(value, dict):
        return "object", frozenset(zip(value, map(identity, value.values()), strict=True))
    return kind_of(value), value


def exact(number: int | float) -> Fraction:
    """As it was written, so that 0.3 is a multiple of 0.1."""
    return Fraction(str(number))


def flatten(nodes: Iterable[Node], budget: Budget) -> tuple[Node, ...]:
    """The nodes and all that `allOf` holds them to, without those that say nothing else."""
    seen: dict[Node, None] = {}
    waiting = list(nodes)
    for node in waiting:
        budget.spend()
        if node not in seen:
            seen[node] = None
            waiting += node.each("allOf").values()
    return tuple(node for node in seen if node.kinds != KINDS or node.facts or node.inner.keys() - {"allOf"})


class Likeness:
    """Whether two nodes say the same, all the way down."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._known: dict[tuple[Node, Node], bool] = {}

    def same(self, one: Node, other: Node) -> bool:
        parents: dict[tuple[Node, Node], tuple[Node, Node] | None] = {(one, other): None}
        waiting = [(one, other)]
        for pair in waiting:
            self._budget.spend()
            if pair[0] is pair[1] or self._known.get(pair):
                continue
            if pair in self._known or not self._alike(*pair):
                differing: tuple[Node, Node] | None = pair
                while differing:
                    self._known[differing] = False
                    differing = parents[differing]
                return False
            for keyword, members in pair[0].inner.items():
                for key, member in members.items():
                    if (below := (member, pair[1].inner[keyword][key])) not in parents:
                        parents[below] = pair
                        waiting.append(below)
        self._known.update(dict.fromkeys(waiting, True))
        return True

    def same_keyword(self, one: Node, other: Node, keyword: str) -> bool:
        ours, theirs = one.each(keyword), other.each(keyword)
        return ours.keys() == theirs.keys() and all(self.same(ours[key], theirs[key]) for key in ours)

    def _alike(self, one: Node, other: Node) -> bool:
        lengths = (len(one.facts.get("enum", ())), len(one.facts.get("required", ())))
        self._budget.spend((sum(lengths) + sum(map(len, one.inner.values()))) // 10)
        return (
            (one.kinds, one.inner.keys()) == (other.kinds, other.inner.keys())
            and all(members.keys() == other.inner[keyword].keys() for keyword, members in one.inner.items())
            and _keyed(one.facts) == _keyed(other.facts)
        )


def _keyed(facts: dict[str, Any]) -> dict[str, Any]:
    return facts | {"enum": facts["enum"].keys()} if "enum" in facts else facts
