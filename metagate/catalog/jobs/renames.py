"""Giving a renamed asset what its old name had. The old name keeps it all."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from typing import TypeVar

from msgspec.structs import asdict, replace

from metagate.adapters import Change
from metagate.catalog.classification.renaming import follow_rename
from metagate.catalog.governance.annotations import find_annotation, same_under
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.feed import Feed, Save
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.meaning.renaming import carry_definitions
from metagate.catalog.paths import is_nameable
from metagate.catalog.state.entries import (
    ANNOTATIONS,
    FILE_OWNERS,
    FILE_TAGS,
    SOURCE_TAGS,
    Annotation,
    Kind,
    SourceTags,
    key_of,
    keys_near,
    text_of,
)
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.policy.patterns import format_pattern, has_wildcards, parse_pattern
from metagate.policy.stored import StoredOwner, StoredTags
from metagate.store.records import Intent, key_prefix
from metagate.store.store import Store
from metagate.store.transaction import Transaction

T = TypeVar("T", Annotation, SourceTags, StoredTags, StoredOwner)

log = logging.getLogger(__name__)


async def follow_renames(origin: Origin, store: Store, attempts: Attempts) -> None:
    def write(renames: Sequence[tuple[Path, Path]], save: Save) -> None:
        resource = format_name(renames[0][1]) if len(renames) == 1 else origin.name
        with store.write(Intent("rename", resource)) as transaction:
            # In order, each seeing the edits of the last, so that a swap carries tags through its spare name.
            for old, new in renames:
                Rename(transaction, origin, old, new).copy()
            save(transaction)

    async def handle(changes: Sequence[Change] | None, save: Save) -> None:
        pairs = [
            (origin.canonical(change.old_path), origin.canonical(change.path))
            for change in changes or ()
            if change.kind == "renamed" and change.old_path and change.path
        ]
        if renames := [(old, new) for old, new in pairs if old != new and is_nameable(new)]:
            await asyncio.to_thread(write, renames, save)
        if unknown := [change.path for change in changes or () if change.kind == "unknown"]:
            log.warning(
                "the change feed missed changes at or below %s; "
                "what was renamed meanwhile did not get the tags and owner of its old name",
                format_name(origin.canonical(unknown[0] if len(set(unknown)) == 1 else ())),
            )

    await Feed(origin, store, attempts).follow(handle)


class Rename:
    def __init__(self, transaction: Transaction, origin: Origin, old: Path, new: Path) -> None:
        self._transaction = transaction
        self._origin = origin
        self._old = old
        self._new = new
        self._same = same_under(origin.case)

    def copy(self) -> None:
        owned = dict(self._within(FILE_OWNERS, self._new))
        # A file's owner comes first, as it does on the old name.
        given = [Annotation(name, owner=one.owner) for name, one in self._moved(FILE_OWNERS)]
        given += [Annotation(name, one.column, one.tags) for name, one in self._moved(FILE_TAGS)]
        given += [replace(one, name=name) for name, one in self._moved(ANNOTATIONS)]
        for one in given:
            self._annotate(replace(one, owner="") if parse_name(one.name) in owned else one)
        for name, imported in list(self._moved(SOURCE_TAGS)):
            self._keep(SourceTags(name, imported.column), {*imported.tags, *imported.kept})
        follow_rename(self._transaction, self._old, self._new)
        carry_definitions(self._transaction, self._old, self._new)

    def _annotate(self, given: Annotation) -> None:
        _, old = find_annotation(self._transaction, Annotation(given.name, given.column), self._same)
        fields = {field: value or getattr(given, field) for field, value in asdict(old).items()}
        new = replace(Annotation(**fields), tags=tuple(sorted({*old.tags, *given.tags})))
        if new != old:
            self._transaction.put(ANNOTATIONS.name, {key_of(new): text_of(new)})

    def _keep(self, blank: SourceTags, tags: set[str]) -> None:
        """As kept ones, or the next import would withdraw those that the source did not carry over."""
        entry = self._transaction.get(SOURCE_TAGS.name, key_of(blank))
        old = SOURCE_TAGS.read(entry.value) if entry else blank
        new = replace(old, kept=tuple(sorted(tags.union(old.kept).difference(old.tags))))
        self._transaction.put(SOURCE_TAGS.name, {key_of(new): text_of(new)})

    def _moved(self, kind: Kind[T]) -> Iterator[tuple[str, T]]:
        """The entries at and below the old name, each with the name that it has now."""
        for path, value in self._within(kind, self._old):
            moved = self._new + path[len(self._old) :]
            if is_nameable(moved):
                yield format_name(moved), value

    def _within(self, kind: Kind[T], top: Path) -> Iterator[tuple[Path, T]]:
        # A file writes a name that holds a ? in quotes.
        for prefix in {keys_near(top), key_prefix(fold(format_pattern(top)))}:
            for _, value in kind.under(self._transaction, prefix):
                if isinstance(value, Annotation | SourceTags):
                    path = parse_name(value.name)
                else:
                    path = parse_pattern(value.resource)
                below = len(path) >= len(top) and all(map(self._same, path, top))
                if below and not any(map(has_wildcards, path)):
                    yield self._origin.canonical(path[1:]), value
