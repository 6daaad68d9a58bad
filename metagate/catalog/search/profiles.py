"""An asset with what the log says of it. The indexer makes one to index, and a worker to answer with."""

from collections.abc import Collection
from itertools import filterfalse
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from metagate.catalog.notes import add_notes
from metagate.catalog.search.cards import Card
from metagate.catalog.state.pictures import Picture
from metagate.model.names import fold
from metagate.policy.classifiers import Classifiers
from metagate.policy.facts import Facts
from metagate.v1.model_pb2 import Asset

_NO_NOTES = Asset()
_MOST_REMEMBERED = 50_000
_inferred: WeakKeyDictionary[Classifiers, dict[str, list[str]]] = WeakKeyDictionary()


class Profile(Struct, gc=False):
    card: Card
    facts: Facts
    columns: list[str]
    owner: str
    notes: Asset
    """For its description, domain, SLA and certification."""
    descriptions: dict[str, str]
    """By column."""
    asset_tags: set[str]
    column_tags: dict[str, set[str]]

    def tags(self) -> set[str]:
        return self.asset_tags.union(*self.column_tags.values())

    def narrowed(self, kept: Collection[str]) -> "Profile":
        """As if it had no other columns, nor attributes, which may speak of them."""
        return replace(
            self,
            card=replace(self.card, attributes=""),
            columns=[name for name in self.columns if name in kept],
            column_tags={name: tags for name, tags in self.column_tags.items() if name in kept},
        )

    def disinherited(self) -> "Profile":
        """For one who may not see where its owner is from. A list of its own marks it as narrowed."""
        card = replace(self.card, inherited_owner="", inherited_from="")
        return replace(self, card=card, owner="", columns=list(self.columns))


def profile_of(card: Card, facts: Facts, picture: Picture) -> Profile:
    asset_tags = set(card.tags)
    column_tags = {name: set(tags) for name, tags in card.column_tags.items()} if card.column_tags else {}
    if facts.cover.tags or facts.cover.column_tags:
        for column, placement in facts.placements(card.columns):
            if column is None:
                asset_tags.update(placement.tags)
            elif card.columns:
                column_tags.setdefault(column, set()).update(placement.tags)
    if (classifiers := picture.index.classifiers).all:
        _classify(card, classifiers, column_tags)
    notes, descriptions = _NO_NOTES, {}
    if picture.notes:
        notes = Asset()
        if any(note.column for note in picture.notes.get(tuple(map(fold, facts.path)), ())):
            for name in card.columns:
                notes.columns.add(name=name)
        add_notes(notes, facts.path, picture)
        descriptions = {column.name: column.description for column in notes.columns if column.description}
    owner = facts.owner or card.declared_owner or card.inherited_owner
    return Profile(card, facts, card.columns, owner, notes, descriptions, asset_tags, column_tags)


def _classify(card: Card, classifiers: Classifiers, column_tags: dict[str, set[str]]) -> None:
    by_name = classifiers.by_name
    for name in filterfalse(by_name.untagged.__contains__, card.columns):
        if by_name.tags(name):
            column_tags.setdefault(name, set()).update(_tags_by_name(name, classifiers))
    for name, type_text in card.types.items():
        if classifiers.by_type.tags(type_text):
            column_tags.setdefault(name, set()).update(tag for _, tag in classifiers.infer(name, type_text))


def _tags_by_name(name: str, classifiers: Classifiers) -> list[str]:
    """Without their parents."""
    known = _inferred.get(classifiers)
    if known is None or len(known) > _MOST_REMEMBERED:
        known = _inferred[classifiers] = {}
    if (tags := known.get(name)) is None:
        tags = known[name] = [tag for _, tag in classifiers.infer(name, "")]
    return tags
