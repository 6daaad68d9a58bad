"""The cause and the fix for each way in which a JSON Schema can refuse what another accepts."""

from collections.abc import Iterable
from typing import Any, TypeVar

from metagate.compatibility.comparison import Check, Finding, listed, shown
from metagate.compatibility.json_schema.nodes import BOUNDS, KINDS, Bound

T = TypeVar("T")


class Wording:
    """Each finding is about the value at hand. `inside` and `about` place it in its parent."""

    def __init__(self, check: Check) -> None:
        self._check = check
        self._backward = check.backward
        self._harm = check.harm

    def keyword(self, keyword: str, reader: str | None, writer: str | None, *, sure: bool = True) -> Finding:
        """Each side is spelled out, or None where it lacks the keyword."""
        old, new = self._check.old_and_new(reader, writer)
        if old is None:
            change, fix = f"It gains {new}", f"Leave out {new}"
        elif new is None:
            change, fix = f"It loses {old}", f"Keep {old}"
        else:
            change, fix = f"It changes from {old} to {new}", f"Keep {old}"
        if not sure:
            return self.unjudged(f'{change}, and such a change to "{keyword}" cannot be judged', fix)
        return self._breaks(change, fix)

    def fact(self, keyword: str, reader: Any, writers: list[Any], *, sure: bool = True) -> Finding:
        writer = _spelled(keyword, writers[0]) if writers else None
        return self.keyword(keyword, _spelled(keyword, reader), writer, sure=sure)

    def construct(self, keyword: str, in_writer: bool) -> Finding:
        change = "changes" if in_writer else "is added" if self._backward else "is removed"
        fix = f'Leave "{keyword}" and what it applies to as they were'
        return self.unjudged(f'Its "{keyword}" {change} in a way that cannot be judged', fix)

    def unjudged(self, cause: str, fix: str) -> Finding:
        return Finding((), f"{cause}.", f"{fix}, or publish to a new topic.", unjudged=True)

    def reference(self, address: str) -> Finding:
        cause = f'It changes, and depends on the "$ref" {shown(address)}, which is never fetched'
        fix = f"Register {shown(address)} and name it among the references, or copy it into the schema."
        return Finding((), f"{cause}, so it cannot be judged.", fix, unjudged=True)

    def kinds(self, reader: frozenset[str], writer: frozenset[str], *, whole: bool) -> Finding:
        """`whole` is false when the writer's kinds are those of one branch."""
        old, new = map(_kinds, self._check.old_and_new(reader, writer))
        if not reader:
            return self._breaks(
                *self._either(
                    ("It is now forbidden", "Keep allowing it"), ("It is now allowed", "Keep forbidding it")
                )
            )
        if whole:
            return self._breaks(f"Its type changes from {old} to {new}", f"Keep the type {old}")
        return self._accepts(_kinds(writer - reader))

    def values(self, refused: list[Any], *, sure: bool) -> Finding:
        if sure:
            return self._accepts(listed(refused))
        cause = f"Whether the {self._either('new', 'old')} schema accepts {listed(refused)} cannot be judged"
        return self.unjudged(cause, "Leave its values and constraints as they were")

    def required(self, name: str, *, declared: bool) -> Finding:
        quoted = shown(name)
        if self._backward:
            change = "becomes required" if declared else "is added as required"
            fix = f'Take {quoted} out of "required", or give it a "default".'
        else:
            change = "stops being required" if declared else "is removed, but was required"
            fix = f'Keep {quoted} in "required".'
            if not self._check.transitive:
                fix += ' Give it a "default" in this version, and the next can make it optional.'
        return Finding((name,), f"The property {quoted} {change} with no default, so {self._harm}.", fix)

    def only_in_reader(self, name: str) -> Finding:
        quoted = shown(name)
        change, fix = self._either(
            (
                "added to an open object, where old",
                f'Declare {quoted} with a "description" and no constraints.',
            ),
            ("removed from an open object, so new", f'Keep {quoted} declared, with "deprecated": true.'),
        )
        cause = f"The property {quoted} is {change} data may hold anything under that name."
        return Finding((name,), cause, fix, mode_helps=True)

    def only_in_writer(self, name: str) -> Finding:
        quoted = shown(name)
        change, fix = self._either(
            ("removed from", f'Keep {quoted} declared, with "deprecated": true'),
            ("added to", f"Leave out {quoted}, or publish to a new topic"),
        )
        return self._breaks(f"The property {quoted} is {change} a closed object", fix)._replace(path=(name,))

    def alternative(self, keyword: str, kinds: frozenset[str]) -> Finding:
        change, fix = self._either(
            (f'No branch of the new "{keyword}" takes some old', "Keep a branch that accepts them"),
            (f'No branch of the old "{keyword}" takes some new', "Leave out what accepts them"),
        )
        return self._breaks(f"{change} values of type {_kinds(kinds)}", fix)

    def overlap(self) -> Finding:
        cause = 'Its "oneOf" changes, and whether a value now fits two branches cannot be judged.'
        fix = 'Use "anyOf", or give each branch a required property with a "const" of its own.'
        return Finding((), cause, fix, unjudged=True)

    def _accepts(self, some: str) -> Finding:
        change, fix = self._either(("no longer accepts", "Keep accepting"), ("now accepts", "Leave out"))
        return self._breaks(f"It {change} {some}", f"{fix} {some}")

    def _breaks(self, change: str, fix: str) -> Finding:
        return Finding((), f"{change}, so {self._harm}.", f"{fix}.", mode_helps=True)

    def _either(self, backward: T, forward: T) -> T:
        return backward if self._backward else forward


def inside(name: str, findings: Iterable[Finding]) -> list[Finding]:
    return [finding._replace(path=(name, *finding.path)) for finding in findings]


def about(what: str, findings: Iterable[Finding]) -> list[Finding]:
    """For items and unnamed properties, which add nothing to a path."""
    return [each if each.path else each._replace(cause=f"{what}: {each.cause}") for each in findings]


def doubted(findings: Iterable[Finding]) -> list[Finding]:
    return [
        each
        if each.unjudged
        else each._replace(cause=f"Cannot be judged for certain: {each.cause}", unjudged=True)
        for each in findings
    ]


def _spelled(keyword: str, fact: Any) -> str:
    if isinstance(fact, Bound):
        name = f"exclusive{keyword.capitalize()}" if fact.exclusive else keyword
        return f'"{name}": {shown(BOUNDS[keyword].sign * fact.least)}'
    return f'"{keyword}": {shown(list(fact.values()) if keyword == "enum" else fact)}'


def _kinds(kinds: frozenset[str]) -> str:
    if kinds == KINDS:
        return "anything"
    names = {"number" if kind == "fraction" else kind for kind in kinds}
    return " or ".join(sorted(names - {"integer"} if "number" in names else names)) or "nothing"
