"""The rows of the feed of events, and the reads of the log and the versions from which they are made.

The feed begins behind its floor: a row that is no event any more, but from which a reader can still go on.
"""

import json
import secrets
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import delete, func, select

from metagate.store.batches import rows_among
from metagate.store.inventory import EPOCH, Version
from metagate.store.records import Edit
from metagate.store.store import Store
from metagate.store.tables.events import events
from metagate.store.tables.inventory import versions
from metagate.store.tables.log import changes, edits, head, marks
from metagate.store.transaction import Transaction
from metagate.store.view import PAGE, View

_PROGRESS = "events progress"
_AT_ONCE = 100
_PULSE = f"""SELECT revision,
    (SELECT max(sequence) FROM {versions.name}),
    (SELECT max(sequence) FROM {events.name}),
    (SELECT value FROM {marks.name} WHERE name = '{EPOCH}'),
    (SELECT value FROM {marks.name} WHERE name = '{_PROGRESS}')
    FROM {head.name}"""


class Point(NamedTuple):
    """A place in both of the feed's sources."""

    revision: int
    version: int
    """A version's `sequence`."""

    def reaches(self, other: "Point") -> bool:
        return self.revision >= other.revision and self.version >= other.version


class Pulse(NamedTuple):
    """It differs whenever there is something new to announce or to read."""

    now: Point
    done: Point | None
    """How far events have been made. None in a new store, and in a restored one."""
    floor: int
    last: int


class Row(NamedTuple):
    sequence: int
    token: str
    """Random, so that it neither counts hidden events nor fits another store."""
    time: float
    revision: int
    version: int
    """With `revision`, the point up to which the sources had been read."""
    data: bytes


class Write(NamedTuple):
    revision: int
    time: float
    author: str


def poll(store: Store) -> Pulse:
    """In one round trip."""
    return _pulse(store.database.ask(_PULSE))


def pulse(view: View) -> Pulse:
    return _pulse(view.connection.exec_driver_sql(_PULSE).one())


def _pulse(row: Sequence[object]) -> Pulse:
    revision, version, last = (int(str(number or 0)) for number in row[:3])
    now = Point(revision, version)
    epoch, floor, *done = json.loads(str(row[4])) if row[4] else (None, 0, 0, 0)
    fits = epoch == (row[3] or "") and now.reaches(Point(*done)) and floor <= last
    return Pulse(now, Point(*done) if fits else None, floor, last)


def set_progress(transaction: Transaction, floor: int, done: Point) -> None:
    transaction.set_mark(_PROGRESS, json.dumps([transaction.mark(EPOCH), floor, *done]))


def append(transaction: Transaction, last: int, new: Sequence[tuple[float, Point, bytes]]) -> None:
    rows = [
        (sequence, secrets.token_hex(12), time, *point, data)
        for sequence, (time, point, data) in enumerate(new, last + 1)
    ]
    transaction.database.insert(transaction.connection, events, rows)


def delete_below(transaction: Transaction, floor: int, most: int) -> bool:
    """Gives whether some are left."""
    first = transaction.connection.scalar(select(func.min(events.c.sequence))) or floor
    transaction.connection.execute(delete(events).where(events.c.sequence < min(floor, first + most)))
    return first + most < floor


def sequence_of(view: View, token: str) -> int:
    """Zero if there is none."""
    return view.connection.scalar(select(events.c.sequence).where(events.c.token == token)) or 0


def token_of(view: View, sequence: int) -> str:
    return view.connection.scalar(select(events.c.token).where(events.c.sequence == sequence)) or ""


def rows_after(view: View, sequence: int, limit: int, room: int) -> list[Row]:
    """Until they have filled `room` bytes."""
    later, last = events.c.sequence > sequence, sequence
    sizes = select(events.c.sequence, func.length(events.c.data)).where(later).order_by(events.c.sequence)
    for row in view.connection.execute(sizes.limit(limit)).all():
        if room > 0:
            last, room = row[0], room - row[1]
    query = select(events).where(later, events.c.sequence <= last).order_by(events.c.sequence)
    return list(map(Row._make, view.connection.execute(query))) if last > sequence else []


def last_within(view: View, point: Point) -> int:
    """The sequence of the last event that was made from the sources up to `point`, or zero."""
    within = select(events.c.sequence).where(
        events.c.revision <= point.revision, events.c.version <= point.version
    )
    return view.connection.scalar(within.order_by(events.c.sequence.desc()).limit(1)) or 0


def first_since(view: View, time: float, floor: int) -> int:
    """The sequence of the first event that is no older than `time`, or zero."""
    newer = select(events.c.sequence).where(events.c.sequence > floor, events.c.time >= time)
    return view.connection.scalar(newer.order_by(events.c.sequence).limit(1)) or 0


def point_before(view: View, time: float) -> Point:
    """Where the sources were at that time, or just before a restore since."""
    log, scalar = changes.c, view.connection.scalar
    newest = select(log.revision).order_by(log.revision.desc()).limit(1)
    revision = scalar(newest.where(log.time < time)) or 0
    restores = newest.add_columns(log.time).where(log.revision > revision, log.action == "restore")
    if restore := view.connection.execute(restores).first():
        revision, time = restore.revision - 1, restore.time
    older = select(versions.c.sequence).where(versions.c.time < time).order_by(versions.c.sequence.desc())
    return Point(revision, scalar(older.limit(1)) or 0)


def writes_after(view: View, revision: int) -> Iterator[Write]:
    log = changes.c
    query = select(log.revision, log.time, log.principal, log.caller).order_by(log.revision).limit(_AT_ONCE)
    while rows := view.connection.execute(query.where(log.revision > revision)).all():
        yield from (Write(row.revision, row.time, row.principal or row.caller) for row in rows)
        revision = rows[-1].revision


def edits_among(view: View, revision: int, kinds: Collection[str]) -> Iterator[Edit]:
    query = select(edits.c.position, *edits.c[Edit._fields]).order_by(edits.c.position).limit(PAGE)
    query = query.where(edits.c.revision == revision, edits.c.kind.in_(kinds))
    rows = view.connection.execute(query).all()
    while rows:
        yield from (Edit._make(row[1:]) for row in rows)
        later = query.where(edits.c.position > rows[-1].position)
        rows = view.connection.execute(later).all() if len(rows) == PAGE else []


def created_since(view: View, revision: int, kind: str, key: str) -> bool:
    query = select(edits.c.revision).where(
        edits.c.revision >= revision, edits.c.kind == kind, edits.c.key == key, edits.c.before.is_(None)
    )
    return view.connection.scalar(query.limit(1)) is not None


def later_versions_after(view: View, sequence: int) -> Iterator[Version]:
    """Without any asset's first, so that a first crawl is passed over unread."""
    query = select(versions).where(versions.c.number > 1).order_by(versions.c.sequence).limit(_AT_ONCE)
    while rows := view.connection.execute(query.where(versions.c.sequence > sequence)).all():
        yield from map(Version._make, rows)
        sequence = rows[-1].sequence


def schemas_of(view: View, sequences: Collection[int]) -> dict[int, bytes]:
    query = f"SELECT sequence, data FROM {versions.name} WHERE sequence IN"
    return {row[0]: row[1] for row in rows_among(view.connection, query, sequences)}
