"""The rows of the events that could not be used."""

import zlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select

from metagate.store.batches import rows_among
from metagate.store.inbox import Event
from metagate.store.records import storable
from metagate.store.tables.inbox import dead_letters as table
from metagate.store.transaction import Transaction
from metagate.store.view import View

MOST_LETTERS = 10_000
MOST_BYTES = 256 << 20
# A number is never given twice, or a command could delete another letter than was listed.
_LAST_ID = "last dead letter"
_REASON_LENGTH = 1_000


class Letter(NamedTuple):
    id: int
    size: int
    time: float
    format: str
    sender: str
    reason: str
    data: bytes = b""
    """Compressed."""

    @classmethod
    def of(cls, event: Event, time: float, reason: str) -> "Letter":
        data = zlib.compress(event.data, 1)
        sender, reason = (storable(text) for text in (event.sender, reason[:_REASON_LENGTH]))
        return cls(0, len(data), time, event.format, sender, reason, data)

    def event(self) -> Event:
        return Event(self.format, self.sender, zlib.decompress(self.data))


def count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0


def add(transaction: Transaction, letters: Sequence[Letter]) -> int:
    """Gives how many of the oldest made room."""
    connection, last = transaction.connection, int(transaction.mark(_LAST_ID) or 0)
    transaction.database.insert(
        connection, table, [(at, *one[1:]) for at, one in enumerate(letters, last + 1)]
    )
    transaction.set_mark(_LAST_ID, str(last + len(letters)))
    number, size = connection.execute(select(func.count(), func.sum(table.c.size))).one()
    doomed: list[int] = []
    while number - len(doomed) > MOST_LETTERS or size > MOST_BYTES:
        for one in page(transaction, doomed[-1] if doomed else 0, 100):
            if number - len(doomed) > MOST_LETTERS or size > MOST_BYTES:
                doomed.append(one.id)
                size -= one.size
    return remove(transaction, doomed)


def page(view: View, after: int, limit: int) -> list[Letter]:
    """Without their data."""
    query = select(*table.c[Letter._fields[:-1]]).where(table.c.id > after).order_by(table.c.id).limit(limit)
    return [Letter(*row) for row in view.connection.execute(query)]


def whole(view: View, ids: Collection[int]) -> list[Letter]:
    query = f"SELECT {', '.join(Letter._fields)} FROM {table.name} WHERE id IN"
    return sorted(map(Letter._make, rows_among(view.connection, query, ids)))


def remove(transaction: Transaction, ids: Collection[int]) -> int:
    return transaction.connection.execute(delete(table).where(table.c.id.in_(ids))).rowcount if ids else 0
