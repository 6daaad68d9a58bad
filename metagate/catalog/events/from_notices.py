"""The events that one write has announced. Everything here blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from google.protobuf.json_format import Parse

from metagate.catalog.events.from_writes import spanning
from metagate.catalog.events.notices import NOTICE
from metagate.catalog.events.reaches import Owners, walks_for
from metagate.catalog.events.records import REACHING_TYPES, Record
from metagate.catalog.inventory.sightings import read_assets
from metagate.model.names import fold, parse_name
from metagate.policy.index import PolicyIndex
from metagate.store import events
from metagate.store.events import Write
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.events_pb2 import Event

MOST_OF_A_TYPE = 2_000
"""A write that announces more than this makes one event, which says that it was cut short."""


def records_of(view: View, write: Write, labels: Callable[[], PolicyIndex]) -> Iterator[Record]:
    by_type: dict[str, list[Event]] = defaultdict(list)
    for edit in events.edits_among(view, write.revision, [NOTICE]):
        event = Parse(edit.after or "{}", Event(), ignore_unknown_fields=True)
        event.revision, event.author = write.revision, event.author or write.author
        by_type[event.type].append(event)
    for kind, some in by_type.items():
        if len(some) > MOST_OF_A_TYPE:
            whole = Event(type=kind, revision=write.revision, author=write.author, truncated=True)
            yield spanning(whole, {parse_name(event.name) for event in some})
        else:
            owners = Owners(view, labels())
            yield from (_record(view, event, owners) for event in some)


def _record(view: View, event: Event, owners: Owners) -> Record:
    if not event.name:
        return Record(event.SerializeToString())
    named = sorted({*event.affected_owners, owners.of_name(event.name)} - {""})
    groups = [[event.column]] if event.column else walks_for(event.changes)
    reaches = owners.reaches(id_of(event.name), groups if event.type in REACHING_TYPES else [])
    event.affected_owners[:] = sorted(set(named).union(*(reach.owners for reach in reaches)))
    event.truncated |= any(reach.truncated for reach in reaches)
    return Record(event.SerializeToString(), reaches=reaches, named=named, types=_types(view, event))


def _types(view: View, event: Event) -> dict[str, str]:
    columns = {event.column, *(change.column for change in event.changes)} - {""}
    known = read_assets(view, [id_of(event.name)]) if columns else {}
    types = {fold(column.name): column.type for asset in known.values() for column in asset.columns}
    return {column: found for column in columns if (found := types.get(fold(column)))}
