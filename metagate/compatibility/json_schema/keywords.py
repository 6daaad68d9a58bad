"""Holds a writer's values to a reader's keywords for numbers, strings, arrays and objects."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import chain

from metagate.compatibility.comparison import Check, Finding, shown
from metagate.compatibility.json_schema.nodes import (
    ANYTHING,
    BOUNDS,
    LABELS,
    NUMBERS,
    Bound,
    Likeness,
    Node,
    exact,
    flatten,
)
from metagate.compatibility.json_schema.patterns import matches
from metagate.compatibility.json_schema.values import Values
from metagate.compatibility.json_schema.wording import Wording, about, doubted, inside

_STRING = Node(frozenset({"string"}))
_OTHERS = "additionalProperties"


class Keywords:
    def __init__(
        self, check: Check, refusals: Callable[[Values, Node], list[Finding]], likeness: Likeness
    ) -> None:
        self.defaults_count = True
        """Whether a default excuses a missing required property, as the standard rules have it."""
        self._budget = check.budget
        self._say = Wording(check)
        self._refusals = refusals
        self._likeness = likeness
        self._made: dict[Hashable, Node] = {}

    def made(self, key: Hashable, make: Callable[[], Node]) -> Node:
        """The same node each time, so that a comparison knows when it has come full circle."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def at(self, values: Values, name: str) -> list[Node]:
        """The schemas that are sure to apply to a property."""
        return [node for part in values.parts for node in self._applying(part, name)[0]]

    def refusals(self, values: Values, reader: Node) -> Iterator[Finding]:
        if values.kinds - reader.kinds:
            yield self._say.kinds(reader.kinds, values.kinds, whole=not values.chosen)
        kinds = values.kinds & reader.kinds
        yield from self._facts(values, reader, kinds)
        if "array" in kinds:
            yield from self._items(values, reader)
        if "object" in kinds:
            yield from self._named(values, reader)
            yield from self._unnamed(values, reader)
            yield from self._dependents(values, reader)

    def _below(self, written: list[Node], reader: Node | None) -> list[Finding]:
        return self._refusals(Values(written, self._budget), reader) if reader else []

    def _facts(self, values: Values, reader: Node, kinds: frozenset[str]) -> Iterator[Finding]:
        for keyword, fact in reader.facts.items():
            stated = values.facts(keyword)
            if keyword in BOUNDS and kinds & BOUNDS[keyword].kinds:
                bounds = [values.bound(keyword), self._most_items(values) if keyword == "maxItems" else None]
                kept = any(bound is not None and bound >= fact for bound in bounds)
                stated.sort(reverse=True)
            elif keyword == "multipleOf" and kinds & NUMBERS:
                steps = stated if "fraction" in kinds else [*stated, 1]
                kept = any(exact(step) % exact(fact) == 0 for step in steps)
            elif (keyword in LABELS and "string" in kinds) or (keyword == "uniqueItems" and "array" in kinds):
                kept = fact in stated
            else:
                kept = keyword != "enum" or not kinds
            if not kept:
                yield self._say.fact(keyword, fact, stated, sure=not (keyword == "pattern" and stated))

    def _item(self, parts: tuple[Node, ...], position: int) -> list[Node]:
        self._budget.spend(len(parts))
        return [part.each("prefixItems").get(position) or part.one("items") or ANYTHING for part in parts]

    def _most_items(self, values: Values) -> Bound | None:
        longest = max((len(part.each("prefixItems")) for part in values.parts), default=0)
        closed = (
            at for at in range(longest + 1) if any(not each.kinds for each in self._item(values.parts, at))
        )
        return next((Bound(-position) for position in closed), None)

    def _items(self, values: Values, reader: Node) -> Iterator[Finding]:
        longest = max(len(part.each("prefixItems")) for part in (reader, *values.parts))
        bounds = [-each.least for each in (values.bound("maxItems"), self._most_items(values)) if each]
        for position in range(int(min([longest + 1, *bounds]))):
            what = (
                f"Item {position + 1}"
                if position < longest
                else "Each further item"
                if longest
                else "Each item"
            )
            yield from about(
                what, self._below(self._item(values.parts, position), *self._item((reader,), position))
            )
        if reader.one("contains") and not any(self._contains(part, reader) for part in values.parts):
            yield self._say.construct("contains", bool(values.schemas("contains")))

    def _contains(self, writer: Node, reader: Node) -> bool:
        written = writer.one("contains")
        if written is None or writer.facts.get("minContains", 1) < reader.facts.get("minContains", 1):
            return False
        if "maxContains" not in reader.facts:
            return not self._below([written], reader.one("contains"))
        most = writer.facts.get("maxContains", float("inf"))
        return most <= reader.facts["maxContains"] and self._likeness.same_keyword(writer, reader, "contains")

    def _applying(self, node: Node, name: str) -> tuple[list[Node], list[Node]]:
        """The schemas that apply to a property, and those that may."""
        self._budget.spend()
        sure = [node.inner["properties"][name]] if name in node.each("properties") else []
        unsure: list[Node] = []
        for pattern, schema in node.each("patternProperties").items():
            if (found := matches(pattern, name, self._budget)) is not False:
                (sure if found else unsure).append(schema)
        if not sure and (others := node.one(_OTHERS)):
            (unsure if unsure else sure).append(others)
        return sure, unsure

    def _named(self, values: Values, reader: Node) -> Iterator[Finding]:
        declared = dict.fromkeys(chain.from_iterable(part.each("properties") for part in values.parts))
        own, required = reader.each("properties"), reader.facts.get("required", frozenset())
        self._budget.spend(len(declared) + len(own) + len(required))
        for name in sorted(required - values.required):
            if not (self.defaults_count and name in own and own[name].has_default):
                yield self._say.required(name, declared=name in declared or name not in own)
        kept = {
            schema
            for pattern, schema in reader.each("patternProperties").items()
            if any(self._likeness.same(each, schema) for each in values.schemas("patternProperties", pattern))
        }
        for name in own | declared:
            written, (sure, unsure) = self.at(values, name), self._applying(reader, name)
            found = [each for schema in sure for each in self._below(written, schema)]
            if found and name not in declared and not flatten(written, self._budget):
                # A pattern of the writer's that could not be matched may cover the name.
                unmatched = any(self._applying(part, name)[1] for part in values.parts)
                yield from (doubted if unmatched else list)([self._say.only_in_reader(name)])
            elif found and name not in own and any(not schema.kinds for schema in sure):
                yield self._say.only_in_writer(name)
            else:
                yield from inside(name, found)
            changed = (schema for schema in unsure if schema not in kept)
            yield from inside(
                name, doubted(each for schema in changed for each in self._below(written, schema))
            )

    def _unnamed(self, values: Values, reader: Node) -> Iterator[Finding]:
        """The properties that neither side declares by name."""
        patterns = reader.each("patternProperties")
        plain = [
            part.one(_OTHERS) or ANYTHING for part in values.parts if "patternProperties" not in part.inner
        ]
        # One part's patterns are followed; the others' could only narrow the values.
        part = next((part for part in values.parts if "patternProperties" in part.inner), ANYTHING)
        theirs, others = part.each("patternProperties"), part.one(_OTHERS) or ANYTHING
        for pattern, schema in patterns.items():
            what = f"Each property that matches {shown(pattern)}"
            found = self._below([*plain, theirs.get(pattern, others)], schema)
            if not found and pattern not in theirs:
                found = doubted(
                    chain.from_iterable(self._below([*plain, each], schema) for each in theirs.values())
                )
            yield from about(what, found)
        if (rest := reader.one(_OTHERS)) and (found := self._below([*plain, others], rest)):
            closed = self._say.keyword(_OTHERS, f'"{_OTHERS}": false', None)
            yield from about("Each undeclared property", found) if rest.kinds else [closed]
        for pattern in sorted(theirs.keys() - patterns.keys()):
            found = about(
                f"Each property that matches {shown(pattern)}", self._below([*plain, theirs[pattern]], rest)
            )
            yield from doubted(found) if patterns.keys() - theirs.keys() else found
        names = [_STRING, *values.schemas("propertyNames")]
        yield from about("Each property's name", self._below(names, reader.one("propertyNames")))

    def _dependents(self, values: Values, reader: Node) -> Iterator[Finding]:
        for name, schema in reader.each("dependencies").items():
            if Values(self.at(values, name), self._budget).kinds:
                present = self.made(
                    name, partial(Node, frozenset({"object"}), {"required": frozenset({name})})
                )
                narrowed = values.narrowed(present, *values.schemas("dependencies", name))
                for finding in self._refusals(narrowed, schema):
                    yield finding._replace(cause=f"Where {shown(name)} is present: {finding.cause}")
