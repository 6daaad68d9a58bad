"""How far tags have come along lineage, and by which steps.

A step that a tag has taken is remembered, so no later event takes the tag away. Withdrawing forgets all
that lies downstream of a doubt and derives it again from the origins, so a cycle keeps nothing alive.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct

from metagate.catalog.classification.hops import Hop, hops_of
from metagate.catalog.classification.origins import Origins, enclosing
from metagate.catalog.state.entries import PropagatedTags
from metagate.store.graph import Edge, edges_from
from metagate.store.inventory import id_of
from metagate.store.view import View

MOST_ORIGINS = 3
"""Shown for one tag on one column. They are the first by name."""

_ASSETS_AT_ONCE = 500

Place = tuple[str, str]
"""A canonical name and a folded column, which is empty for the whole asset."""


class Carried(Struct):
    origins: tuple[Place, ...]
    sources: set[Place]


class Spread:
    """Used by one thread at a time."""

    def __init__(self, origins: Origins, entries: Iterable[PropagatedTags] = ()) -> None:
        self.origins = origins
        self.reached: dict[str, dict[str, dict[str, Carried]]] = {}
        """By name, column and tag."""
        self.waiting: dict[str, None] = {}
        """The names whose edges may lead a tag further, nearest first."""
        self.changed: dict[Place, None] = {}
        """Those whose entries are to be written, in the order reached."""
        self._followers: dict[str, set[str]] = {}
        for entry in entries:
            self.take(entry)

    def names(self) -> set[str]:
        """All that a tag has reached or left."""
        return self.reached.keys() | self._followers.keys()

    def entry(self, name: str, column: str) -> PropagatedTags:
        tags = sorted(self.reached.get(name, {}).get(column, {}).items())
        arrivals = tuple((tag, *origin) for tag, one in tags for origin in one.origins)
        sources = tuple((tag, *source) for tag, one in tags for source in sorted(one.sources))
        return PropagatedTags(name, column, arrivals, sources)

    def step(self, view: View) -> list[Hop]:
        """Go on from some of those that wait."""
        names = list(islice(self.waiting, _ASSETS_AT_ONCE))
        for name in names:
            del self.waiting[name]
        return self.follow(view, list(edges_from(view, map(id_of, filter(self._is_tagged, names)))))

    def follow(self, view: View, edges: list[Edge]) -> list[Hop]:
        """Gives the hops that lack column lineage."""
        unsure = []
        for hop in hops_of(view, edges, self._is_tagged, self.origins):
            if not hop.source_column or (
                not hop.target_column and self._leaving((hop.source, hop.source_column), "")
            ):
                unsure.append(hop)
            for source, target in self._pairs(hop):
                for tag, origins in self._leaving(source, target[1]).items():
                    # Or each guess by name would repeat what the whole asset has.
                    if hop.source_column or hop.target_column or not source[1] or self._has(source, tag):
                        self._carry(source, target, tag, origins)
        return unsure

    def withdraw(self, doubted: Iterable[str]) -> None:
        """For names that may have lost a tag or gained a stop."""
        region = list(seen := set(doubted))
        for name in region:
            region += (new := self._followers.pop(name, set()) - seen)
            seen |= new
        before = {name: self.reached.pop(name) for name in region if name in self.reached}
        steps: dict[str, list[tuple[Place, Place, str]]] = {}
        for name, columns in before.items():
            for column, tags in columns.items():
                for tag, one in tags.items():
                    for source in one.sources:
                        steps.setdefault(source[0], []).append((source, (name, column), tag))
        waiting, changed = self.waiting, self.changed
        self.waiting, self.changed = dict.fromkeys(steps), {}
        while level := self.waiting:
            self.waiting = {}
            for source, target, tag in (step for name in level for step in steps.get(name, ())):
                self._carry(source, target, tag, self._leaving(source, target[1]).get(tag, set()))
        self.waiting, self.changed = waiting, changed
        for name, columns in before.items():
            now = self.reached.get(name, {})
            if now != columns:
                changed.update(
                    {(name, column): None for column in columns if now.get(column) != columns[column]}
                )
                waiting[name] = None

    def take(self, entry: PropagatedTags) -> None:
        """Add a stored entry to what is known, and look at its edges again."""
        self.waiting[entry.name] = None
        tags = self.reached.setdefault(entry.name, {}).setdefault(entry.column, {})
        for tag, name, column in entry.arrivals:
            one = tags.setdefault(tag, Carried((), set()))
            one.origins = tuple(sorted({*one.origins, (name, column)})[:MOST_ORIGINS])
        for tag, name, column in entry.sources:
            tags.setdefault(tag, Carried((), set())).sources.add((name, column))
            self._followers.setdefault(name, set()).add(entry.name)

    def _is_tagged(self, name: str) -> bool:
        return name in self.reached or bool(self.origins.placed(name))

    def _has(self, place: Place, tag: str) -> bool:
        name, column = place
        return tag in self.origins.placed(name).get(column, ()) or tag in self.reached.get(name, {}).get(
            column, ()
        )

    def _pairs(self, hop: Hop) -> Iterator[tuple[Place, Place]]:
        """Where lineage does not say, a column keeps its name, and an asset's tags cover all."""
        source, column, target, target_column, known = hop
        if target_column:
            yield (source, column or target_column), (target, target_column)
            return
        tagged = [column] if column else {*self.origins.placed(source), *self.reached.get(source, ())}
        for column in sorted(tagged):
            if not column or known is None or column in known:
                yield (source, column), (target, column)

    def _leaving(self, source: Place, into: str) -> dict[str, set[Place]]:
        """The tags that its values take along into a column, each with where it began."""
        name, column = source
        placed, reached = self.origins.placed(name), self.reached.get(name, {})
        # Most copies keep their name, and need no entry to be classified alike.
        tags = {tag: {source} for tag in self.origins.classified(column) if column != into}
        for outer in enclosing(column):
            for tag in placed.get(outer, ()):
                tags.setdefault(tag, set()).add((name, outer))
            for tag, one in reached.get(outer, {}).items():
                tags.setdefault(tag, set()).update(one.origins)
        return {tag: origins for tag, origins in tags.items() if not self.origins.stops(name, column, tag)}

    def _carry(self, source: Place, target: Place, tag: str, origins: set[Place]) -> None:
        name, column = target
        origins = origins - {target, (name, "")}
        if not origins or source == target or self.origins.stops(name, column, tag):
            return
        tags = self.reached.setdefault(name, {}).setdefault(column, {})
        one = tags.get(tag) or tags.setdefault(tag, Carried((), set()))
        if source not in one.sources:
            one.sources.add(source)
            self._followers.setdefault(source[0], set()).add(name)
            self.changed[target] = None
        if (first := tuple(sorted(origins.union(one.origins))[:MOST_ORIGINS])) != one.origins:
            one.origins = first
            self.changed[target] = self.waiting[name] = None
