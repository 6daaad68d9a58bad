"""The parts that the index is made of."""

import sys
from collections.abc import Iterator, Sequence

from msgspec import Struct

from metagate.policy.patterns import WildcardTable
from metagate.policy.rules import Link, Ownership, Placement, Rule

RuleTable = dict[str, tuple[Rule, ...] | list[Rule]]

# A namespace's children all search the same tables, so these are merged into one where that costs
# each child no more than this many entries.
_MERGED_PER_CHILD = 8


class Below:
    """What lies under a node, kept to tell whether an allow, or a deny of `govern`, could match there."""

    __slots__ = ("allows", "govern_denies", "inferred_tags", "owners", "tags")

    def __init__(self) -> None:
        self.allows: RuleTable = {}
        self.govern_denies: RuleTable = {}
        # Each name has the number of times that it is given, so that one can be taken away.
        self.owners: dict[str, int] = {}
        self.tags: dict[str, int] = {}
        self.inferred_tags: dict[str, int] = {}


class Node(Struct, gc=False):
    """One segment of a pattern. Parts that most nodes lack are None, to keep a million of them small."""

    children: "dict[str, Node] | None" = None
    wildcards: "WildcardTable[Node] | None" = None
    rules: RuleTable | None = None
    """By principal."""
    tagged: dict[str, RuleTable] | None = None
    """The tag rules of a principal with more than `FEW` rules here: by principal, then by tag."""
    tags: tuple[Placement, ...] = ()
    column_tags: dict[str, tuple[Placement, ...]] | None = None
    ownerships: tuple[Ownership, ...] = ()
    below: Below | None = None
    links: tuple[Link, ...] = ()

    def is_empty(self) -> bool:
        parts = self.children, self.wildcards, self.rules, self.tagged, self.tags, self.column_tags
        return not (any(parts) or self.ownerships or self.links)


class Cover(Struct, gc=False):
    """The parts of all the nodes that match a name or an ancestor of it, nearest last."""

    exact: Node | None
    """The node that matches the whole name without a wildcard."""
    others: Sequence[Node]
    """The nodes that match the whole name through one."""
    rules: tuple[RuleTable, ...] = ()
    tagged: tuple[dict[str, RuleTable], ...] = ()
    tags: tuple[Placement, ...] = ()
    column_tags: tuple[dict[str, tuple[Placement, ...]], ...] = ()
    ownerships: tuple[Ownership, ...] = ()
    links: tuple[Link, ...] = ()
    kept: "dict[str, Cover] | None" = None
    """The children visited so far, but only those that have a node, so callers cannot make it grow."""

    @staticmethod
    def of_root(root: Node) -> "Cover":
        cover = Cover(root, ())
        cover._add(root)
        return cover

    def child(self, segment: str) -> "Cover":
        """The cover one folded segment further down."""
        if self.kept and segment in self.kept:
            return self.kept[segment]
        parent = self.exact
        exact = parent.children.get(segment) if parent and parent.children else None
        others = parent.wildcards.find(segment) if parent and parent.wildcards else []
        for node in self.others:
            if node.children and segment in node.children:
                others.append(node.children[segment])
            if node.wildcards:
                others += node.wildcards.find(segment)
        cover = Cover(
            exact,
            tuple(others),
            self.rules,
            self.tagged,
            self.tags,
            self.column_tags,
            self.ownerships,
            self.links,
        )
        for node in others:
            cover._add(node)
        if exact:
            cover._add(exact)
            most = _MERGED_PER_CHILD * len(exact.children) if exact.children else 0
            if most and len(cover.rules) > 1 and sum(map(len, cover.rules)) <= most:
                cover.rules = (_merged(cover.rules),)
            if self.kept is None:
                self.kept = {}
            self.kept[sys.intern(segment)] = cover
        return cover

    def _add(self, node: Node) -> None:
        if node.rules:
            self.rules += (node.rules,)
        if node.tagged:
            self.tagged += (node.tagged,)
        if node.tags:
            self.tags += node.tags
        if node.column_tags:
            self.column_tags += (node.column_tags,)
        if node.ownerships:
            self.ownerships += node.ownerships
        if node.links:
            self.links += node.links

    def summaries(self) -> list[Below]:
        return [node.below for node in self._nodes() if node.below]

    def rules_of(self, principal: str) -> Iterator[Rule]:
        """Nearest first."""
        for table in reversed(self.rules):
            yield from table.get(principal, ())
        for tagged in reversed(self.tagged):
            for rules in tagged.get(principal, {}).values():
                yield from rules

    def _nodes(self) -> Sequence[Node]:
        return (*self.others, self.exact) if self.exact else self.others


def _merged(tables: Sequence[RuleTable]) -> RuleTable:
    merged: RuleTable = {}
    for table in tables:
        for principal, rules in table.items():
            merged[principal] = (*merged[principal], *rules) if principal in merged else rules
    return merged
