"""The events of one revision of the log. Everything here blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import takewhile
from typing import Any

from metagate.catalog.events.records import POLICY_CHANGED, TAG_ADDED, Record, shared_start
from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.lineage.names import Names
from metagate.catalog.state.entries import (
    ANNOTATIONS,
    FILE_KINDS,
    FILE_TAGS,
    IMPORTS,
    KINDS,
    RULES,
    SOURCE_TAGS,
    Import,
    key_of,
)
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.policy.patterns import format_pattern, has_wildcards, parse_pattern
from metagate.store import events
from metagate.store.events import Write
from metagate.store.inventory import id_of
from metagate.store.records import Edit
from metagate.store.view import View
from metagate.v1.events_pb2 import Event

MOST_TAGGED = 1_000
"""A write that tags more places than this is announced as one change of policy."""
MOST_EDITS = 2_000

_POLICY_KINDS = [RULES.name, *FILE_KINDS]
_TAG_KINDS = [ANNOTATIONS.name, SOURCE_TAGS.name, FILE_TAGS.name]

Place = tuple[Path, str]
"""A name or a pattern, and a column or an empty text."""


def records_of(view: View, write: Write, names: Names) -> list[Record]:
    rules = events.edits_among(view, write.revision, _POLICY_KINDS, MOST_EDITS + 1)
    tags = events.edits_among(view, write.revision, _TAG_KINDS, MOST_EDITS + 1)
    if len(tags) > MOST_EDITS:
        return [change_of_policy(write, {()})]
    scopes = {_scope(value) for edit in rules for value in _values(edit)}
    if len(rules) > MOST_EDITS:
        scopes = {()}
    added = _added_tags(tags, cache(partial(_is_first_import, view, write.revision)))
    if len(added) > MOST_TAGGED:
        return [change_of_policy(write, scopes | {_fixed(path) for path, _ in added})]
    records = [change_of_policy(write, scopes)] if scopes else []
    type_of = cache(partial(_column_types, view, names))
    for (path, column), new in added.items():
        pattern = _fixed(path) != path
        event = _event(TAG_ADDED, write, format_pattern(path) if pattern else format_name(path))
        event.column, event.tags[:] = column, sorted(new)
        column_type = type_of(path).get(fold(column), "") if column else ""
        records.append(Record(event.SerializeToString(), column_type=column_type, pattern=pattern))
    return records


def change_of_policy(write: Write, scopes: set[Path]) -> Record:
    event = _event(POLICY_CHANGED, write, format_name(shared_start(scopes)))
    return Record(event.SerializeToString(), scopes=sorted(map(format_name, scopes)))


def _event(kind: str, write: Write, name: str) -> Event:
    return Event(type=kind, name=name, revision=write.revision, author=write.author)


def _values(edit: Edit) -> Iterator[Any]:
    return (KINDS[edit.kind].read(text) for text in (edit.before, edit.after) if text is not None)


def _scope(value: object) -> Path:
    return _fixed(parse_pattern(getattr(value, "resource", "")))


def _fixed(pattern: Path) -> Path:
    return tuple(takewhile(lambda segment: not has_wildcards(segment), pattern))


def _added_tags(edits: Sequence[Edit], is_first_import: Callable[[str], bool]) -> dict[Place, set[str]]:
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


def _column_types(view: View, names: Names, path: Path) -> dict[str, str]:
    known = read_assets(view, [id_of(format_name(names.canonical(path)))]) if path else {}
    return {fold(column.name): column.type for asset in known.values() for column in asset.columns}
