"""The queue of accepted events, and the runs that they have added up to. Events leave in their order."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Connection

from metagate.store.batches import rows_among
from metagate.store.database import Database
from metagate.store.tables.inbox import parcels, runs
from metagate.store.transaction import Transaction
from metagate.store.view import View

PARCEL_EVENTS = 100
TURN = "ingestion turn"
"""The mark that each write of ingestion checks and changes, so that none rests on outdated reads."""
_PARCEL_BYTES = 1 << 20
_FIRST = f"FROM {parcels.name} ORDER BY id LIMIT 1"
_LAST = f"FROM {parcels.name} ORDER BY id DESC LIMIT 1"
_ENDS = f"""SELECT (SELECT id {_FIRST}), (SELECT start {_FIRST}), (SELECT time {_FIRST}),
    (SELECT id + count {_LAST}), (SELECT start + size {_LAST})"""
_FIRST_ID = f"SELECT min(id) FROM {parcels.name}"


class Event(Struct, frozen=True, array_like=True, gc=False):
    format: str
    sender: str
    data: bytes


class Parcel(NamedTuple):
    events: int
    data: bytes


class Backlog(NamedTuple):
    events: int
    size: int
    """In bytes, as stored."""
    oldest_time: float | None
    next_id: int
    next_start: int


_unpack = msgspec.msgpack.Decoder(list[Event]).decode


def pack(events: Iterable[Event]) -> list[Parcel]:
    """Events are much alike, so compressing them saves more time under the lock than it takes outside."""
    groups: list[list[Event]] = []
    size = 0
    for event in events:
        size += len(event.data)
        if not groups or len(groups[-1]) >= PARCEL_EVENTS or size > _PARCEL_BYTES:
            groups.append([])
            size = len(event.data)
        groups[-1].append(event)
    return [Parcel(len(group), zlib.compress(msgspec.msgpack.encode(group), 1)) for group in groups]


def unpack(data: bytes) -> list[Event]:
    """A parcel's."""
    return _unpack(zlib.decompress(data))


def backlog(connection: Connection) -> Backlog:
    return _backlog(connection.exec_driver_sql(_ENDS).one())


def ask_backlog(database: Database) -> Backlog:
    """Outside any transaction, for a fraction of the cost."""
    return _backlog(database.ask(_ENDS))


def _backlog(ends: Sequence[Any]) -> Backlog:
    first, start, time, next_id, next_start = ends
    if first is None:
        return Backlog(0, 0, None, 0, 0)
    return Backlog(next_id - first, next_start - start, time, next_id, next_start)


def append(transaction: Transaction, behind: Backlog, new: Sequence[Parcel], time: float) -> None:
    rows, number, start = [], behind.next_id, behind.next_start
    for count, data in new:
        rows.append((number, count, start, len(data), time, data))
        number, start = number + count, start + len(data)
    transaction.database.insert(transaction.connection, parcels, rows)


def oldest(view: View, events: int, size: int) -> Iterator[tuple[int, float, bytes]]:
    """Each parcel's id, time and data, until about so many events or bytes."""
    query = f"SELECT id FROM {parcels.name} WHERE id < ({_FIRST_ID}) + {events:d} ORDER BY id"
    ids = view.connection.exec_driver_sql(query).scalars().all()
    for at in range(0, len(ids), 16):
        found = rows_among(
            view.connection, f"SELECT id, time, data FROM {parcels.name} WHERE id IN", ids[at : at + 16]
        )
        for number, time, data in sorted(map(tuple, found)):
            yield number, time, data
            if (size := size - len(data)) <= 0:
                return


def remove_through(transaction: Transaction, last: int) -> None:
    transaction.connection.exec_driver_sql(f"DELETE FROM {parcels.name} WHERE id <= {last:d}")


def runs_of(view: View, reporters: Iterable[int]) -> dict[int, bytes]:
    query = f"SELECT reporter, data FROM {runs.name} WHERE reporter IN"
    return {row[0]: row[1] for row in rows_among(view.connection, query, reporters)}


def put_runs(transaction: Transaction, new: Mapping[int, bytes]) -> None:
    transaction.database.put(transaction.connection, runs, list(new.items()))
