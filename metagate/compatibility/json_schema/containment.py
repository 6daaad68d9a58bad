"""Shows that a reader accepts every value that a writer does. What is not shown is a finding."""

from collections.abc import Hashable, Iterator
from functools import cache
from itertools import chain, islice

from metagate.compatibility.comparison import FINDINGS, NESTING, Check, Finding, TooIntricate
from metagate.compatibility.json_schema.keywords import Keywords
from metagate.compatibility.json_schema.nodes import ANYTHING, KINDS, NUMBERS, OPAQUE, Likeness, Node
from metagate.compatibility.json_schema.values import Values
from metagate.compatibility.json_schema.wording import Wording, doubted

_STEPS_A_PAIR = 10
# How far below two objects to look for the property that tells them apart.
_DISCRIMINATOR_DEPTH = 3
_ONLY = [Node(NUMBERS), *(Node(frozenset({kind})) for kind in sorted(KINDS - NUMBERS))]


def unreadable(reader: Node, writer: Node, check: Check) -> list[Finding]:
    return _Containment(check).refusals(Values([writer], check.budget), reader)


class _Containment:
    def __init__(self, check: Check) -> None:
        self._budget = check.budget
        self._say = Wording(check)
        self._likeness = Likeness(check.budget)
        self._keywords = Keywords(check, self.refusals, self._likeness)
        self._known: dict[Hashable, list[Finding]] = {}
        self._open: dict[Hashable, bool] = {}
        """The pairs that are being compared, and whether each has been assumed to hold."""
        self._held: list[Hashable] = []
        self._values = cache(lambda node: Values([node], check.budget))

    def refusals(self, values: Values, reader: Node) -> list[Finding]:
        self._budget.spend(_STEPS_A_PAIR)
        demands = self._values(reader).parts
        key = (frozenset(values.parts), frozenset(values.chosen), demands, self._keywords.defaults_count)
        if key in self._open:
            self._open[key] = True
            return []
        if key not in self._known:
            if len(self._open) >= NESTING:
                raise TooIntricate(f"{NESTING} levels")
            self._open[key], start = False, len(self._held)
            found = self._known[key] = list(islice(self._compare(values, reader), FINDINGS))
            if self._open.pop(key) and found:
                # What was shown on the assumption that this pair holds is not shown after all.
                while len(self._held) > start:
                    del self._known[self._held.pop()]
            if not found:
                self._held.append(key)
        self._budget.spend(len(self._known[key]))
        return self._known[key]

    def _compare(self, values: Values, reader: Node) -> list[Finding]:
        self._budget.spend(len(self._values(reader).parts))
        demands = [
            demand
            for demand in self._values(reader).parts
            if not any(self._likeness.same(part, demand) for part in values.parts)
        ]
        if not demands or not values.kinds:
            return []
        if values.listed is not None:
            verdicts = [(value, values.fits(value, reader)) for value in values.listed]
            refused = [value for value, fits in verdicts if fits is False]
            unsure = [value for value, fits in verdicts if fits is None]
            found = [self._say.values(refused or unsure, sure=bool(refused))] if refused or unsure else []
        else:
            found = []
            for demand in demands:
                found += islice(
                    chain(self._keywords.refusals(values, demand), self._combined(values, demand)), FINDINGS
                )
        if found and (alternatives := values.alternatives()):
            return list(
                dict.fromkeys(each for branch in alternatives for each in self.refusals(branch, reader))
            )
        if found and (addresses := values.facts("$ref")):
            return [self._say.reference(addresses[0])]
        if any(word in part.facts or word in part.inner for part in values.parts for word in OPAQUE):
            return doubted(found)
        return found

    def _combined(self, values: Values, reader: Node) -> Iterator[Finding]:
        for keyword in ("anyOf", "oneOf"):
            if keyword in reader.inner and not self._kept(values, reader, keyword):
                # Each branch of the writer's will be tried alone.
                yield from (
                    [self._say.alternative(keyword, values.kinds)]
                    if values.alternatives()
                    else self._branches(values, reader, keyword)
                )
        if (negated := reader.one("not")) and not self._apart(values, negated):
            yield self._say.construct("not", bool(values.schemas("not")))
        if condition := reader.one("if"):
            yield from self._conditional(values, reader, condition)
        for keyword in OPAQUE:
            if keyword == "$ref" and keyword in reader.facts:
                yield self._say.reference(reader.facts[keyword])
            elif keyword in reader.facts or keyword in reader.inner:
                yield self._say.construct(keyword, bool(values.facts(keyword) or values.schemas(keyword)))

    def _kept(self, values: Values, reader: Node, keyword: str) -> bool:
        return any(self._likeness.same_keyword(part, reader, keyword) for part in values.parts)

    def _branches(self, values: Values, reader: Node, keyword: str) -> list[Finding]:
        branches = [
            each for each in reader.inner[keyword].values() if not self._disjoint(values, self._values(each))
        ]
        if len(branches) > 1:
            branches = [branch for branch in branches if not self._apart(values, branch)]
        if not branches:
            return [self._say.alternative(keyword, values.kinds)]
        tried = []
        for branch in branches:
            tried.append(self.refusals(values, branch))
            if not tried[-1] and (keyword == "anyOf" or len(branches) == 1):
                return []
        kinds = [only for only in _ONLY if only.kinds & values.kinds]
        if len(kinds) > 1:
            narrower = (values.narrowed(only) for only in kinds)
            return [each for one in narrower for each in self._of_one_kind(one, reader, keyword)]
        if not all(tried):
            return [self._say.overlap()]
        closest = min(tried, key=len)
        # Ranges of numbers or of lengths may cover together what none covers alone.
        return closest if len(branches) == 1 or values.kinds == {"object"} else doubted(closest)

    def _of_one_kind(self, values: Values, reader: Node, keyword: str) -> list[Finding]:
        alone = self._keywords.made((reader, keyword), lambda: Node(inner={keyword: reader.inner[keyword]}))
        return self.refusals(values, alone)

    def _conditional(self, values: Values, reader: Node, condition: Node) -> Iterator[Finding]:
        twins = [part for part in values.parts if self._likeness.same_keyword(part, reader, "if")]
        for keyword in ("then", "else"):
            given = [condition] if keyword == "then" else []
            narrowed = values.narrowed(*given, *(part.one(keyword) or ANYTHING for part in twins))
            if not (found := self.refusals(narrowed, reader.one(keyword) or ANYTHING)):
                continue
            if twins:
                yield from found
            elif not (self._apart(values, condition) if given else self._surely_within(values, condition)):
                yield self._say.construct("if", bool(values.schemas("if")))
                return

    def _surely_within(self, values: Values, node: Node) -> bool:
        before, self._keywords.defaults_count = self._keywords.defaults_count, False
        found = self.refusals(values, node)
        self._keywords.defaults_count = before
        return not found

    def _apart(self, values: Values, node: Node) -> bool:
        """Whether it is certain that none of the values fits the node."""
        if self._disjoint(values, self._values(node)):
            return True
        if any(self._likeness.same(each, node) for each in values.excluded):
            return True
        return any(self._surely_within(self._values(node), each) for each in values.excluded)

    def _disjoint(self, one: Values, other: Values, depth: int = _DISCRIMINATOR_DEPTH) -> bool:
        self._budget.spend(2)
        if not (kinds := one.kinds & other.kinds):
            return True
        for ours, theirs in ((one, other), (other, one)):
            if ours.listed is not None:
                return all(
                    any(ours.fits(value, part) is False for part in theirs.parts) for value in ours.listed
                )
        if depth == 0:
            return False
        for name in sorted(one.required | other.required) if kinds == {"object"} else ():
            ours, theirs = (Values(self._keywords.at(each, name), self._budget) for each in (one, other))
            if self._disjoint(ours, theirs, depth - 1):
                return True
        branches = other.alternatives()
        return bool(branches) and all(self._disjoint(one, branch, depth - 1) for branch in branches)
