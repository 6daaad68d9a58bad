"""One revision of the store, in the shapes that requests read. It is never changed."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from metagate.catalog.paths import folded_path
from metagate.catalog.state.entries import (
    KINDS,
    Annotation,
    Declared,
    Import,
    PropagatedTags,
    RegisteredTags,
    SampledTags,
    SourceTags,
    StoredCatalog,
    StoredLink,
)
from metagate.model.names import Path, fold
from metagate.policy.drafts import Draft
from metagate.policy.index import PolicyIndex
from metagate.policy.rules import Part
from metagate.policy.stored import (
    Stored,
    StoredClassifier,
    StoredOwner,
    StoredPropagation,
    StoredRule,
    StoredTags,
)
from metagate.store.records import NOWHERE, Edit, Position
from metagate.store.view import View

T = TypeVar("T")

Notes = Mapping[Path, tuple[Annotation, ...]]
"""By folded name: the annotations that say more than tags and an owner."""


class Picture(Struct, frozen=True):
    position: Position
    index: PolicyIndex
    notes: Notes
    importing: frozenset[str]
    """The folded names of the mounts whose imported tags count."""
    unread: Mapping[str, frozenset[Path]]
    """For each of them whose first import has finished: the folded names whose tags are not known."""
    propagating: frozenset[str] = frozenset()
    """The tags that follow column lineage, as do those below them."""
    declared: Mapping[Path, tuple[Declared, ...]] = {}
    """By folded name."""


def blank_picture(importing: frozenset[str] = frozenset()) -> Picture:
    return Picture(NOWHERE, PolicyIndex(), {}, importing, {})


def whole_store(view: View) -> Iterator[Edit]:
    """The edits that lead from nothing to what the store holds."""
    return (Edit(kind, key, None, value) for kind in KINDS for key, value in view.values(kind))


def redraw(picture: Picture, edits: Iterable[Edit], position: Position) -> Picture:
    draft = Draft(None if picture.position == NOWHERE else picture.index)
    notes: dict[Path, tuple[Annotation, ...]] = {}
    declared: dict[Path, tuple[Declared, ...]] = {}
    unread, propagating = dict(picture.unread), set(picture.propagating)

    def change(value: Stored, *, added: bool) -> None:
        parts: Iterable[Part] = ()
        match value:
            case StoredRule() | StoredTags() | StoredClassifier() | StoredOwner():
                parts = [value.compile()]
            case StoredLink() | StoredCatalog():
                parts = [value.compile()]
            case Annotation():
                parts = value.parts()
                if (note := replace(value, tags=(), owner="")) != Annotation(value.name, value.column):
                    path = folded_path(value.name)
                    others = [each for each in notes.get(path, picture.notes.get(path, ())) if each != note]
                    notes[path] = (*others, note) if added else tuple(others)
            case SourceTags() if folded_path(value.name)[0] in picture.importing:
                parts = value.parts()
            case RegisteredTags() | SampledTags() | PropagatedTags():
                parts = value.parts()
            case Declared():
                path = folded_path(value.name)
                rest = [each for each in declared.get(path, picture.declared.get(path, ())) if each != value]
                declared[path] = (*rest, value) if added else tuple(rest)
            case StoredPropagation():
                (propagating.add if added else propagating.discard)(value.tag)
            case Import() if fold(value.mount) in picture.importing:
                unread[fold(value.mount)] = frozenset(map(folded_path, value.unread))
                if not added:
                    del unread[fold(value.mount)]
        for part in parts:
            (draft.add if added else draft.remove)(part)

    for kind, _, before, after in edits:
        if before is not None:
            change(KINDS[kind].read(before), added=False)
        if after is not None:
            change(KINDS[kind].read(after), added=True)
    all_notes, all_declared = _merged(picture.notes, notes), _merged(picture.declared, declared)
    index = draft.finish(position.revision)
    return Picture(
        position, index, all_notes, picture.importing, unread, frozenset(propagating), all_declared
    )


def _merged(
    old: Mapping[Path, tuple[T, ...]], new: Mapping[Path, tuple[T, ...]]
) -> Mapping[Path, tuple[T, ...]]:
    if not new:
        return old
    merged = {**old, **new}
    for path, values in new.items():
        if not values:
            del merged[path]
    return merged
