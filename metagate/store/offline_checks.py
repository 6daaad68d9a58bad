"""The rows of the checks that were made while Metagate was down."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import delete, func, select

from metagate.store.tables.offline import offline_checks as table
from metagate.store.transaction import Transaction
from metagate.store.view import View

MOST_CHECKS = 10_000


class Head(NamedTuple):
    """Enough to tell who may see a check."""

    sequence: int
    name: str
    author: str


def find(view: View, check_id: str) -> tuple[Head, bytes] | None:
    query = select(*table.c[Head._fields], table.c.data).where(table.c.id == check_id)
    row = view.connection.execute(query).first()
    return (Head(*row[:-1]), row[-1]) if row else None


def add(transaction: Transaction, check_id: str, name: str, author: str, data: bytes) -> None:
    """The oldest make room."""
    connection = transaction.connection
    sequence = (connection.scalar(select(func.max(table.c.sequence))) or 0) + 1
    transaction.database.insert(connection, table, [(sequence, check_id, name, author, data)])
    connection.execute(delete(table).where(table.c.sequence <= sequence - MOST_CHECKS))


def heads(view: View, before: int | None) -> list[Head]:
    """Newest first."""
    query = select(*table.c[Head._fields]).order_by(table.c.sequence.desc())
    if before is not None:
        query = query.where(table.c.sequence < before)
    return [Head(*row) for row in view.connection.execute(query)]


def data_of(view: View, sequences: Collection[int]) -> dict[int, bytes]:
    query = select(table.c.sequence, table.c.data).where(table.c.sequence.in_(sequences))
    return {row.sequence: row.data for row in view.connection.execute(query)}
