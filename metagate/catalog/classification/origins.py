"""Where propagating tags begin and where they are stopped, in one picture of the policy."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from metagate.catalog.state.pictures import Picture
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.policy.facts import Facts
from metagate.policy.links import targets_of
from metagate.policy.rules import FROM_LINEAGE, with_parents

_MOST_KEPT = 100_000

ByColumn = Mapping[str, set[str]]
"""Tags by folded column, with the whole asset's under the empty name."""


class _Labelled(NamedTuple):
    tags: ByColumn
    stops: ByColumn


_PLAIN = _Labelled({}, {})


def enclosing(column: str) -> Iterator[str]:
    """The whole asset, then the column itself. Engines write a field inside a column as `column.field`."""
    yield ""
    if "." in column:
        yield from (column[:at] for at, letter in enumerate(column) if letter == "." and at)
    if column:
        yield column


class Origins:
    """Names are canonical and columns folded. Used by one thread at a time."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._by_name: dict[str, _Labelled] = {}
        self._by_column: dict[str, tuple[str, ...]] = {}
        self.classifying = any(self.propagates(one.tag) for one in picture.index.classifiers.all)
        """Whether a column may be an origin by its name alone."""

    def propagates(self, tag: str) -> bool:
        return not self._picture.propagating.isdisjoint(with_parents([tag]))

    def placed(self, name: str) -> ByColumn:
        """The propagating tags that it has by any means but lineage and classifiers."""
        return self._labelled(name).tags

    def classified(self, column: str) -> tuple[str, ...]:
        if not (self.classifying and column):
            return ()
        if (known := self._by_column.get(column)) is None:
            if len(self._by_column) >= _MOST_KEPT:
                self._by_column.clear()
            infer, names = self._picture.index.classifiers.infer, {column, *column.split(".")}
            tags = {tag for name in names for _, tag in infer(name, "")}
            known = self._by_column[column] = tuple(filter(self.propagates, tags))
        return known

    def classified_fields(self, type_text: str) -> list[str]:
        inferred = self._picture.index.classifiers.infer("", type_text)
        return sorted({fold(field) for field, tag in inferred if field and self.propagates(tag)})

    def stops(self, name: str, column: str, tag: str) -> bool:
        stops = self._labelled(name).stops
        return bool(stops) and any(
            not stops[outer].isdisjoint(with_parents([tag])) for outer in enclosing(column) if outer in stops
        )

    def _labelled(self, name: str) -> _Labelled:
        if (known := self._by_name.get(name)) is None:
            if len(self._by_name) >= _MOST_KEPT:
                self._by_name.clear()
            path = parse_name(name)
            known = _Labelled(self._tags_at(path), self._stops_at(path))
            self._by_name[name] = known if any(known) else _PLAIN
        return known

    def _tags_at(self, path: Path) -> ByColumn:
        index, tags = self._picture.index, dict[str, set[str]]()
        sides = [Facts(index, path)]
        if sides[0].cover.links:
            sides += [Facts(index, target) for target in targets_of(index, path)]
        for side in sides:
            for column, placement in side.placements(()):
                if placement.origin != FROM_LINEAGE and (
                    some := set(filter(self.propagates, placement.tags))
                ):
                    tags.setdefault(fold(column or ""), set()).update(some)
        return tags

    def _stops_at(self, path: Path) -> ByColumn:
        notes, stops = self._picture.notes, dict[str, set[str]]()
        folded = tuple(map(fold, path)) if notes else ()
        for depth in range(1, len(folded) + 1):
            for note in notes.get(folded[:depth], ()):
                # A stop lifts restrictions, so like an allow it follows the mount's case rule.
                loose = folded[0] in self._picture.index.insensitive_mounts
                if note.stopped and (loose or note.name == format_name(path[:depth])):
                    stops.setdefault(fold(note.column), set()).update(note.stopped)
        return stops
