"""What is known of the values that a writer may produce."""

import math
from functools import cached_property
from typing import Any

from metagate.compatibility.comparison import Budget
from metagate.compatibility.json_schema.nodes import (
    BOUNDS,
    KINDS,
    LABELS,
    NUMBERS,
    OPAQUE,
    Bound,
    Node,
    exact,
    flatten,
    identity,
    kind_of,
)
from metagate.compatibility.json_schema.patterns import matches

Choice = tuple[Node, str, int]
"""A node, its `anyOf` or `oneOf`, and the branch that is taken."""

_FEW: dict[str, list[Any]] = {"null": [None], "boolean": [False, True]}
_LOOKS_INSIDE = {
    "array": {"prefixItems", "items", "contains", "uniqueItems"},
    "object": {"properties", "patternProperties", "additionalProperties", "propertyNames", "dependencies"},
}


class Values:
    """Those that fit all of some nodes. What is left out of account only makes them seem more."""

    def __init__(self, nodes: list[Node], budget: Budget, chosen: tuple[Choice, ...] = ()) -> None:
        self.parts = flatten(nodes, budget)
        self.chosen = chosen
        self.kinds = KINDS.intersection(*(part.kinds for part in self.parts))
        self._budget = budget

    def narrowed(self, *nodes: Node) -> "Values":
        return Values([*self.parts, *nodes], self._budget, self.chosen)

    def facts(self, keyword: str) -> list[Any]:
        self._budget.spend(len(self.parts) // 10)
        return [part.facts[keyword] for part in self.parts if keyword in part.facts]

    def schemas(self, keyword: str, key: Any = 0) -> list[Node]:
        self._budget.spend(len(self.parts) // 10)
        return [part.inner[keyword][key] for part in self.parts if key in part.each(keyword)]

    def alternatives(self) -> list["Values"]:
        """One for each branch of the first `anyOf` or `oneOf` that is still open."""
        settled = {choice[:2] for choice in self.chosen}
        for part in self.parts:
            for keyword in ("anyOf", "oneOf"):
                if keyword in part.inner and (part, keyword) not in settled:
                    return [
                        Values([*self.parts, branch], self._budget, (*self.chosen, (part, keyword, position)))
                        for position, branch in part.inner[keyword].items()
                    ]
        return []

    @cached_property
    def excluded(self) -> list[Node]:
        """Schemas that none of the values fits."""
        return self.schemas("not") + [
            branch
            for part, keyword, taken in self.chosen
            for position, branch in part.inner[keyword].items()
            if keyword == "oneOf" and position != taken
        ]

    @cached_property
    def required(self) -> frozenset[str]:
        self._budget.spend(sum(map(len, self.facts("required"))) // 10)
        return frozenset().union(*self.facts("required"))

    @cached_property
    def listed(self) -> list[Any] | None:
        """All of them, when they are few enough to list."""
        if enums := self.facts("enum"):
            candidates = list(min(enums, key=len).values())
        elif self.kinds <= _FEW.keys():
            candidates = [value for kind in sorted(self.kinds) for value in _FEW[kind]]
        else:
            return None
        return [
            value for value in candidates if all(self.fits(value, part) is not False for part in self.parts)
        ]

    def bound(self, keyword: str) -> Bound | None:
        bounds: list[Bound] = self.facts(keyword)
        if BOUNDS[keyword].kinds != NUMBERS and BOUNDS[keyword].sign > 0:
            bounds.append(Bound(0))
        if not bounds:
            return None
        least, exclusive = max(bounds)
        if BOUNDS[keyword].kinds == NUMBERS and "fraction" not in self.kinds:
            return Bound(math.floor(least) + 1 if exclusive else math.ceil(least))
        return Bound(least, exclusive)

    def fits(self, value: Any, node: Node) -> bool | None:
        """Whether one of the values fits a schema, or None when that cannot be told."""
        self._budget.spend(2 + (len(str(value)) // 20 if isinstance(value, list | dict) else 0))
        kind, facts = kind_of(value), node.facts
        if kind not in node.kinds or ("enum" in facts and identity(value) not in facts["enum"]):
            return False
        verdicts = [self._fits_fact(value, kind, keyword, fact) for keyword, fact in facts.items()]
        if (facts.keys() | node.inner.keys()) & {*OPAQUE, *_LOOKS_INSIDE.get(kind, ())}:
            verdicts.append(None)
        verdicts += [self.fits(value, each) for each in node.each("allOf").values()]
        for keyword in node.inner.keys() & {"anyOf", "oneOf"}:
            branches = [self.fits(value, each) for each in node.inner[keyword].values()]
            if keyword == "anyOf" and True in branches:
                continue
            verdicts.append(None if None in branches else branches.count(True) == 1)
        if negated := node.one("not"):
            verdicts.append({True: False, False: True, None: None}[self.fits(value, negated)])
        if condition := node.one("if"):
            holds = self.fits(value, condition)
            then = node.one("then" if holds else "else")
            verdicts.append(None if holds is None else then is None or self.fits(value, then))
        return False if False in verdicts else None if None in verdicts else True

    def _fits_fact(self, value: Any, kind: str, keyword: str, fact: Any) -> bool | None:
        if keyword in BOUNDS and kind in BOUNDS[keyword].kinds:
            return bool(Bound(BOUNDS[keyword].sign * (value if kind in NUMBERS else len(value))) >= fact)
        if keyword == "multipleOf" and kind in NUMBERS:
            return exact(value) % exact(fact) == 0 if abs(value) < math.inf else None
        if keyword == "required" and kind == "object":
            return bool(fact <= value.keys())
        if keyword in LABELS and kind == "string":
            found = matches(fact, value, self._budget) if keyword == "pattern" else None
            return True if found is None and fact in self.facts(keyword) else found
        return True
