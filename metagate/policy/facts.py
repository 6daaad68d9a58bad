"""What the policy knows about one name: its place in the index, its owner, and its tags.

This module, `matching`, `scopes` and `decisions` run for every decision, within 20 µs together. That is why
they use plain loops where a comprehension or a generator, each a function call, would be shorter.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from metagate.model.names import Path, fold
from metagate.policy.index import PolicyIndex
from metagate.policy.patterns import agrees
from metagate.policy.question import Subject
from metagate.policy.rules import GRANTING, OWNER, Ownership, Placement, Rule

Carriers = dict[str, set[str] | None]
"""Under each tag and each of its parents: the columns that carry it, or None if the asset does."""


class Tags(Struct, gc=False):
    every: Carriers
    granting: Carriers
    """Only those placed on this very name, by the mount's case rule."""
    nested: Carriers
    """Only those inferred from a field inside a column."""


class Facts:
    """Made per request, since it depends on the name."""

    __slots__ = ("cased", "cover", "index", "owner", "path", "sensitive")

    def __init__(self, index: PolicyIndex, path: Path) -> None:
        cover, cased = index.top, False
        for segment in path:
            # Only folded segments are kept, so one that is found needs no folding.
            if cover.kept and segment in cover.kept:
                cover = cover.kept[segment]
            else:
                cover = cover.child(folded := fold(segment))
                cased = cased or folded != segment
        self.cover = cover
        self.cased = cased
        self.index = index
        self.path = path
        self.sensitive = not path or (fold(path[0]) if cased else path[0]) not in index.insensitive_mounts
        self.owner = ""
        for ownership in cover.ownerships:
            if self.grants_by(ownership):
                self.owner = ownership.owner

    def grants_by(self, entry: Rule | Placement | Ownership) -> bool:
        """Whether an entry that the index found, ignoring case, also matches under the mount's case rule."""
        return not (self.sensitive and (self.cased or entry.cased)) or agrees(entry.resource, self.path)

    def grants_by_tags(self, placement: Placement) -> bool:
        """Whoever can tag a source, or send a lineage event, must not be able to grant access here."""
        return placement.origin in GRANTING and self.grants_by(placement)

    def names_of(self, subject: Subject) -> set[str]:
        return subject.names | {OWNER} if self.owner in subject.names else subject.names

    def placements(self, columns: Sequence[str]) -> list[tuple[str | None, Placement]]:
        """The placements on the asset and on `columns`, or on any column when there are none."""
        found: list[tuple[str | None, Placement]] = []
        for placement in self.cover.tags:
            found.append((None, placement))
        if not self.cover.column_tags:
            return found
        # Names are nearly always in lower case already, and one look at them all saves folding each.
        cased = fold(text := "".join(columns)) != text
        for by_column in self.cover.column_tags:
            for column in columns or by_column:
                if (folded := fold(column) if cased else column) in by_column:
                    for placement in by_column[folded]:
                        found.append((column if columns else placement.column, placement))
        return found

    def tags(self, columns: Sequence[str], types: Mapping[str, str]) -> Tags:
        """The tags on the asset and on `columns`, placed or inferred."""
        tags = Tags({}, {}, {})
        by_name, by_type = self.index.classifiers.by_name, self.index.classifiers.by_type
        untagged = by_name.untagged
        for name in columns:
            if name not in untagged:
                _carry(tags.every, by_name.tags(name), name)
        if not by_type.untagged.issuperset(types.values()):
            for name in columns:
                if inside := by_type.tags(types.get(name, "")):
                    _carry(tags.every, inside, name)
                    _carry(tags.nested, inside, name)
        for column, placement in (
            self.placements(columns) if self.cover.tags or self.cover.column_tags else ()
        ):
            _carry(tags.every, placement.reach, column)
            if (column == placement.column or not self.sensitive) and self.grants_by_tags(placement):
                _carry(tags.granting, placement.reach, column)
        return tags


def _carry(carriers: Carriers, tags: tuple[str, ...], column: str | None) -> None:
    for tag in tags:
        if column is None:
            carriers[tag] = None
        elif tag not in carriers:
            carriers[tag] = {column}
        elif columns := carriers[tag]:
            columns.add(column)
