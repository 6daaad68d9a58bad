"""The events of one revision of the log. Everything here blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from metagate.catalog.events.records import POLICY_CHANGED, TAG_ADDED, Record
from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.lineage.names import Names
from metagate.catalog.paths import fixed_part, shared_start
from metagate.catalog.state.entries import (
    ANNOTATIONS,
    FILE_KINDS,
    FILE_TAGS,
    IMPORTS,
    KINDS,
    PROPAGATED_TAGS,
    REGISTERED_TAGS,
    RULES,
    SAMPLED_TAGS,
    SOURCE_TAGS,
    Annotation,
    Import,
    key_of,
)
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.policy.patterns import format_pattern, parse_pattern
from metagate.store import events
from metagate.store.events import Write
from metagate.store.inventory import id_of
from metagate.store.records import Edit
from metagate.store.view import View
from metagate.v1.events_pb2 import Event
from metagate.v1.model_pb2 import Column

MOST_TAGGED = 2_000
"""A write that tags more places than this makes one event, which says that it was cut short."""
MOST_SCOPES = 1_000

_POLICY_KINDS = [RULES.name, *FILE_KINDS]
_TAG_KINDS = [
    kind.name
    for kind in (ANNOTATIONS, FILE_TAGS, SOURCE_TAGS, REGISTERED_TAGS, SAMPLED_TAGS, PROPAGATED_TAGS)
]

Place = tuple[Path, str]
"""A name or a pattern, and a column or an empty text."""


def records_of(view: View, write: Write, names: Names) -> list[Record]:
    return [*_of_policy(view, write), *_of_tags(view, write, names)]


def spanning(event: Event, scopes: set[Path]) -> Record:
    """An event about many names at once."""
    while len(scopes) > MOST_SCOPES:
        depth = max(map(len, scopes)) - 1
        scopes = {scope[:depth] for scope in scopes}
    event.name = format_name(shared_start(scopes))
    return Record(event.SerializeToString(), scopes=sorted(map(format_name, scopes)))


def _of_policy(view: View, write: Write) -> Iterator[Record]:
    edits = events.edits_among(view, write.revision, _POLICY_KINDS)
    scopes = {_scope(value) for edit in edits for value in _values(edit)}
    for edit in events.edits_among(view, write.revision, [ANNOTATIONS.name]):
        scopes.update(_regoverned(edit))
    if scopes:
        yield spanning(_event(POLICY_CHANGED, write), scopes)


def _regoverned(edit: Edit) -> Iterator[Path]:
    """An annotation's name, if decisions may change there in a way that `tag_added` does not tell."""
    old, new = (ANNOTATIONS.read(text) if text else Annotation("") for text in (edit.before, edit.after))
    if (old.owner, set(old.stopped)) != (new.owner, set(new.stopped)) or not set(old.tags) <= set(new.tags):
        yield parse_name(old.name or new.name)


def _of_tags(view: View, write: Write, names: Names) -> Iterator[Record]:
    edits = events.edits_among(view, write.revision, _TAG_KINDS)
    added = _added_tags(edits, cache(partial(_is_first_import, view, write.revision)))
    if len(added) > MOST_TAGGED:
        yield spanning(_event(TAG_ADDED, write, truncated=True), {fixed_part(path) for path, _ in added})
        return
    columns_of = cache(partial(_columns, view, names))
    for (path, column), tags in added.items():
        pattern = fixed_part(path) != path
        name = format_pattern(path) if pattern else format_name(path)
        own = columns_of(path) if column else {}
        # Lineage folds a column's name, and writes a field as `column.field`.
        same = own.get(column) or own.get(fold(column))
        whole = same or own.get(fold(column).partition(".")[0]) or Column()
        event = _event(TAG_ADDED, write, name=name, column=same.name if same else column, tags=sorted(tags))
        yield Record(event.SerializeToString(), column_type=whole.type, pattern=pattern)


def _event(kind: str, write: Write, **fields: Any) -> Event:
    return Event(type=kind, revision=write.revision, author=write.author, **fields)


def _values(edit: Edit) -> Iterator[Any]:
    return (KINDS[edit.kind].read(text) for text in (edit.before, edit.after) if text is not None)


def _scope(value: object) -> Path:
    return fixed_part(parse_pattern(getattr(value, "resource", "")))


def _added_tags(edits: Iterable[Edit], is_first_import: Callable[[str], bool]) -> dict[Place, set[str]]:
    """By place and not by entry, since an edit of a file's entry gives it another key."""
    before: dict[Place, set[str]] = defaultdict(set)
    after: dict[Place, set[str]] = defaultdict(set)
    for edit in edits:
        for text, side in ((edit.before, before), (edit.after, after)):
            for place, tags in _placed(edit.kind, text) if text else ():
                if not (edit.kind == SOURCE_TAGS.name and is_first_import(place[0][0])):
                    side[place].update(tags)
    return {place: new for place, tags in after.items() if (new := tags - before[place])}


def _placed(kind: str, text: str) -> Iterator[tuple[Place, Sequence[str]]]:
    value = KINDS[kind].read(text)
    if kind == FILE_TAGS.name:
        yield (parse_pattern(value.resource), value.column), value.tags
    else:
        yield (parse_name(value.name), value.column), (*value.tags, *getattr(value, "kept", ()))


def _is_first_import(view: View, revision: int, mount: str) -> bool:
    key = key_of(Import(mount))
    finished = view.get(IMPORTS.name, key)
    return finished is None or (
        finished.version >= revision and events.created_since(view, revision, IMPORTS.name, key)
    )


def _columns(view: View, names: Names, path: Path) -> dict[str, Column]:
    """By their names, as they are and folded."""
    known = read_assets(view, [id_of(format_name(names.canonical(path)))]) if path else {}
    columns = [column for asset in known.values() for column in asset.columns]
    return {fold(column.name): column for column in columns} | {column.name: column for column in columns}
