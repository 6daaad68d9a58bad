"""Where a principal's rules about `describe` lie, so that a search need not try every name.

This decides nothing. What may be described lies within the allows, and outside the denies that outrank them.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from metagate.model.names import Path, fold
from metagate.policy.facts import Facts
from metagate.policy.index import PolicyIndex
from metagate.policy.matching import in_force
from metagate.policy.question import Subject
from metagate.policy.rules import ACTION_BITS, ALLOW, DENY, OWNER, Rule

_DESCRIBE = ACTION_BITS["describe"]


class Region(NamedTuple):
    """The names at and below a pattern."""

    pattern: Path
    """Folded."""
    tag: str | None
    """Only those with this tag. For a deny, it must be on the whole asset."""
    owned: bool
    """Only those that the principal owns."""


class Reach(NamedTuple):
    regions: dict[int, set[Region]]
    """By the rank of their rules."""
    until: float
    """When the first of those rules expires."""


def reach_of(index: PolicyIndex, names: set[str], now: float, mounts: Sequence[str] = ()) -> Reach:
    """For the `names` of a subject, in all mounts or in these folded ones."""
    regions: dict[int, set[Region]] = {}
    until = math.inf
    for name in (*names, OWNER):
        for rule in _rules_of(index, name, mounts):
            if not (rule.actions & _DESCRIBE and in_force(rule, names, now)):
                continue
            if rule.effect == ALLOW or _hides_whole_assets(rule):
                pattern = tuple(map(fold, rule.resource)) if rule.cased else rule.resource
                regions.setdefault(rule.rank, set()).add(Region(pattern, rule.tag, name == OWNER))
                until = min(until, rule.expires or until)
    return Reach(regions, until)


def reaches(facts: Facts, subject: Subject) -> bool:
    """False if no allow of the subject's lies on the name, which then needs no decision to be refused."""
    names = facts.names_of(subject)
    for table in facts.cover.rules:
        for name in names:
            for rule in table.get(name, ()):
                if rule.effect == ALLOW:
                    return True
    return any(tagged.keys() & names for tagged in facts.cover.tagged)


def _hides_whole_assets(rule: Rule) -> bool:
    return rule.effect == DENY and rule.columns is None and OWNER not in (rule.excepted or ())


def _rules_of(index: PolicyIndex, name: str, mounts: Sequence[str]) -> Iterator[Rule]:
    """With every allow, and every deny of `describe`, which is one of `govern` too."""
    root = index.root
    named = [node for mount, node in (root.children or {}).items() if not mounts or mount in mounts]
    for node in (root, *named, *(root.wildcards.values.values() if root.wildcards else ())):
        yield from (node.rules or {}).get(name, ())
        for rules in (node.tagged or {}).get(name, {}).values():
            yield from rules
        if node.below:
            yield from node.below.allows.get(name, ())
            yield from node.below.govern_denies.get(name, ())
