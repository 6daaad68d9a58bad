"""Making an index from an earlier one. Only what changes is copied, and the rest is shared."""

import sys
from collections.abc import Iterable, Mapping
from copy import copy
from itertools import takewhile
from typing import Any, TypeVar

from msgspec.structs import replace

from metagate.model.links import MountedCatalog
from metagate.model.names import Case, Path, fold
from metagate.policy.classifiers import Classifiers
from metagate.policy.index import PolicyIndex
from metagate.policy.nodes import Below, Cover, Node, RuleTable
from metagate.policy.patterns import WildcardTable, has_wildcards
from metagate.policy.rules import (
    ACTION_BITS,
    ALLOW,
    ALLOWED_BY_OVERRIDE,
    DENY,
    FROM_FILE,
    GRANTING,
    OWNER,
    OWNER_LEVER,
    Classifier,
    Link,
    Ownership,
    Part,
    Placement,
    Rule,
    outright_actions,
)

T = TypeVar("T")

# Up to this many rules of one principal on one node are simply tried in turn.
FEW = 8


def build_index(parts: Iterable[Part], cases: Mapping[str, Case] | None = None) -> PolicyIndex:
    draft = Draft()
    for part in parts:
        draft.add(part)
    index = draft.finish(revision=1)
    index.set_cases(cases or {})
    return index


class Draft:
    """Used by one thread. The index that it starts from stays as it is, and may be read meanwhile."""

    def __init__(self, base: PolicyIndex | None = None) -> None:
        self._base = base
        self._index = copy(base) if base else PolicyIndex()
        self._classifiers = list(self._index.classifiers.all)
        self._owned: dict[int, object] = {}
        self._touched: set[Path] = set()
        self._parents: dict[Path, tuple[list[Node], list[Below]]] = {}
        self._shared: dict[Any, Any] = {}

    def add(self, part: Part) -> None:
        self._change(part, 1)

    def remove(self, part: Part) -> None:
        """An equal part must have been added."""
        self._change(part, -1)

    def finish(self, revision: int) -> PolicyIndex:
        index = self._index
        index.revision = revision
        if self._classifiers != index.classifiers.all:
            index.classifiers = Classifiers(self._classifiers)
        if self._base is None or () in self._touched:
            index.top = Cover.of_root(index.root)
        elif self._touched:
            index.top = _cover_left(self._base.top, index.root, self._touched)
        return index

    def _change(self, part: Part, step: int) -> None:
        if isinstance(part, Classifier):
            (self._classifiers.append if step > 0 else self._classifiers.remove)(part)
            return
        if isinstance(part, MountedCatalog):
            self._change_catalog(part, step)
            return
        nodes, above = self._reach(part.resource)
        if self._base:
            literal = takewhile(lambda segment: not has_wildcards(segment), part.resource)
            self._touched.add(tuple(map(fold, literal)))
        if isinstance(part, Rule):
            self._change_rule(part, nodes[-1], above, step)
        elif isinstance(part, Placement):
            self._change_placement(part, nodes[-1], above, step)
        elif isinstance(part, Link):
            nodes[-1].links = _changed(nodes[-1].links, part, step)
        else:
            self._change_ownership(part, nodes[-1], above, step)
        if step < 0:
            _prune(nodes, part.resource)
            self._parents.clear()

    def _change_rule(self, rule: Rule, node: Node, above: list[Below], step: int) -> None:
        self._index.rule_count += step
        if (rule.rank == ALLOWED_BY_OVERRIDE or rule.excepted) and (levers := _levers(rule)):
            self._index.levers = self._count(self._index.levers, levers, step)
        rule = replace(
            rule,
            resource=self._share(rule.resource),
            principals=self._share(rule.principals),
            outright=outright_actions(rule),
        )
        if not rule.outright:
            rule = replace(
                rule,
                excepted=self._share(rule.excepted),
                columns=self._share(rule.columns),
                folded_columns=self._share(rule.folded_columns),
                tag=rule.tag and sys.intern(rule.tag),
                where=self._share(rule.where),
            )
        alone = (rule,)  # One tuple serves every entry that holds no other rule.
        for principal in map(sys.intern, rule.principals):
            node.rules = self._own(node.rules or {})
            plain = node.rules.get(principal, ())
            if rule.tag and (len(plain) >= FEW if step > 0 else rule not in plain):
                node.tagged = self._own(node.tagged or {})
                by_tag = node.tagged[principal] = self._own(node.tagged.get(principal, {}))
                self._file(by_tag, rule.tag, alone, step)
                if not by_tag:
                    del node.tagged[principal]
            else:
                self._file(node.rules, principal, alone, step)
            for below in above:
                if rule.effect == ALLOW:
                    below.allows = self._own(below.allows)
                    self._file(below.allows, principal, alone, step)
                elif rule.effect == DENY and rule.actions & ACTION_BITS["govern"]:
                    below.govern_denies = self._own(below.govern_denies)
                    self._file(below.govern_denies, principal, alone, step)

    def _change_placement(self, placement: Placement, node: Node, above: list[Below], step: int) -> None:
        placement = replace(placement, tags=self._share(placement.tags), reach=self._share(placement.reach))
        if placement.column is None:
            node.tags = _changed(node.tags, placement, step)
        else:
            column = fold(placement.column)
            node.column_tags = self._own(node.column_tags or {})
            node.column_tags[column] = _changed(node.column_tags.get(column, ()), placement, step)
            if not node.column_tags[column]:
                del node.column_tags[column]
        for below in above:
            if placement.origin not in GRANTING:
                below.inferred_tags = self._count(below.inferred_tags, placement.reach, step)
            else:
                below.tags = self._count(below.tags, placement.reach, step)

    def _change_ownership(self, ownership: Ownership, node: Node, above: list[Below], step: int) -> None:
        # The last one counts, and the API cannot overrule a file.
        ownerships = _changed(node.ownerships, ownership, step)
        node.ownerships = tuple(sorted(ownerships, key=lambda one: (one.origin == FROM_FILE, one.resource)))
        for below in above:
            below.owners = self._count(below.owners, [ownership.owner], step)

    def _change_catalog(self, catalog: MountedCatalog, step: int) -> None:
        learnt = self._index.learnt_catalogs = self._own(self._index.learnt_catalogs)
        if step > 0:
            learnt[fold(catalog.mount), catalog.source] = catalog
        else:
            del learnt[fold(catalog.mount), catalog.source]

    def _reach(self, pattern: Path) -> tuple[list[Node], list[Below]]:
        """The nodes from the root to a pattern's, and the summaries above it, each of them ours to change."""
        if not pattern:
            self._index.root = self._own(self._index.root)
            return [self._index.root], []
        # Most parts share their parent with many others.
        if (known := self._parents.get(parent := pattern[:-1])) is None:
            nodes, above = self._reach(parent)
            known = self._parents[parent] = nodes, [*above, self._below(nodes[-1])] if parent else []
        nodes, above = known
        last, segment = nodes[-1], fold(pattern[-1])
        if has_wildcards(segment):
            table = last.wildcards = self._own(last.wildcards or WildcardTable())
            table.put(segment, node := self._own(table.values.get(segment) or Node()))
        else:
            children = last.children = self._own(last.children or {})
            node = children[sys.intern(segment)] = self._own(children.get(segment) or Node())
        return [*nodes, node], above

    def _below(self, node: Node) -> Below:
        node.below = self._own(node.below or Below())
        return node.below

    def _file(self, table: RuleTable, key: str, alone: tuple[Rule], step: int) -> None:
        """A decision mostly waits for memory, and a tuple is one fetch where a list is two."""
        if step > 0 and key not in table:
            table[key] = alone
            return
        rules, (rule,) = table.get(key, ()), alone
        if isinstance(rules, list):
            rules = table[key] = self._own(rules)
            (rules.append if step > 0 else rules.remove)(rule)
        else:
            rules = _changed(rules, rule, step)
            table[key] = rules if len(rules) <= FEW else list(rules)
        if not rules:
            del table[key]

    def _count(self, counts: dict[T, int], names: Iterable[T], step: int) -> dict[T, int]:
        counts = self._own(counts)
        for name in names:
            counts[name] = counts.get(name, 0) + step
            if not counts[name]:
                del counts[name]
        return counts

    def _own(self, value: T) -> T:
        """The value itself if this draft made it, and otherwise a shallow copy."""
        if self._base is None or id(value) in self._owned:
            return value
        value = copy(value)
        self._owned[id(value)] = value
        return value

    def _share(self, value: T) -> T:
        """One copy of each equal value: less to hold, and less to fetch from memory."""
        shared: T = self._shared.setdefault(value, value)
        return shared


def _changed(items: tuple[T, ...], item: T, step: int) -> tuple[T, ...]:
    if step > 0:
        return (*items, item)
    place = items.index(item)
    return items[:place] + items[place + 1 :]


def _levers(rule: Rule) -> list[tuple[str, Path]]:
    if rule.rank == ALLOWED_BY_OVERRIDE:
        found = [rule.tag, OWNER_LEVER if OWNER in rule.principals else None]
    else:
        found = [OWNER_LEVER] if rule.effect != ALLOW and OWNER in (rule.excepted or ()) else []
    return [(lever, tuple(map(fold, rule.resource))) for lever in found if lever]


def _prune(nodes: list[Node], pattern: Path) -> None:
    for parent, node, segment in reversed(list(zip(nodes, nodes[1:], pattern, strict=False))):
        if not node.is_empty() or has_wildcards(segment):
            return
        assert parent.children
        del parent.children[fold(segment)]


def _cover_left(cover: Cover, node: Node, touched: Iterable[Path]) -> Cover:
    """A cover after changes strictly below it, which make stale the covers at them and under them."""
    by_child: dict[str, list[Path]] = {}
    for path in touched:
        by_child.setdefault(path[0], []).append(path[1:])
    kept = cover.kept.copy() if cover.kept else {}
    for segment, below in by_child.items():
        old, child = kept.pop(segment, None), (node.children or {}).get(segment)
        if old and child and () not in below:
            kept[sys.intern(segment)] = _cover_left(old, child, below)
    return replace(cover, exact=node, kept=kept)
