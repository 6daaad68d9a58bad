"""Reading the feed from a cursor. Everything here blocks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from metagate.catalog.events.records import Record, decode_record
from metagate.model.errors import FailedPrecondition, InvalidArgument
from metagate.model.names import Path, parse_name
from metagate.policy.patterns import parse_pattern
from metagate.store import events
from metagate.store.events import Point, Row
from metagate.store.store import Store
from metagate.v1.events_pb2 import Event

OLDEST = "oldest"
PAGE_EVENTS = 200
PAGE_BYTES = 1024 * 1024

_TOKEN = re.compile(r"[0-9a-f]{24}")


class LostCursor(FailedPrecondition):
    def __init__(self) -> None:
        super().__init__(
            "the events behind this cursor are no longer kept, or it is from another store or from before a "
            f'restore; catch up from the catalog itself, then go on with no cursor or with "{OLDEST}"'
        )


class Item(NamedTuple):
    """Shared by all who watch, so never changed."""

    event: Event
    """As an administrator sees it."""
    record: Record
    paths: Sequence[Path]
    """Its name or pattern, or the scopes of an event about many names."""
    schemas: Sequence[bytes]


class Page(NamedTuple):
    items: Sequence[Item]
    revision: int
    """A policy older than this could lack what hides one of them."""
    more: bool


def check_cursor(cursor: str) -> None:
    if cursor not in ("", OLDEST) and not _TOKEN.fullmatch(cursor):
        raise InvalidArgument(f'the cursor is not one that a reply gave, nor "{OLDEST}"')


def cursor_at(store: Store, point: Point) -> str:
    """Behind the events of all up to `point`. Empty while the store has no feed."""
    with store.view() as view:
        pulse = events.pulse(view)
        return events.token_of(view, max(pulse.floor, events.last_within(view, point))) if pulse.done else ""


def cursor_before(store: Store, time: float) -> str:
    """Before the events since `time`. Empty until the older ones have all been made."""
    with store.view() as view:
        pulse = events.pulse(view)
        if not (pulse.done and pulse.done.reaches(events.point_before(view, time))):
            return ""
        first = events.first_since(view, time, pulse.floor)
        return events.token_of(view, first - 1 if first else pulse.last)


def read_page(store: Store, cursor: str) -> Page:
    with store.view() as view:
        pulse, after = events.pulse(view), events.sequence_of(view, cursor)
        if pulse.done is None or after < pulse.floor:
            raise LostCursor
        items, room = [], PAGE_BYTES
        for row in events.rows_after(view, after, PAGE_EVENTS, PAGE_BYTES):
            record = decode_record(row.data)
            schemas = events.schemas_of(view, record.schemas)
            items.append(_item(row, record, [schemas.get(sequence, b"") for sequence in record.schemas]))
            after = row.sequence
            if (room := room - len(row.data) - sum(map(len, schemas.values()))) < 0:
                break
        return Page(items, view.position.revision, after < pulse.last)


def _item(row: Row, record: Record, schemas: Sequence[bytes]) -> Item:
    event = Event.FromString(record.event)
    event.cursor = row.token
    event.time.FromMicroseconds(int(row.time * 1e6))
    paths = list(map(parse_pattern if record.pattern else parse_name, record.scopes or [event.name]))
    return Item(event, record, paths, schemas)
