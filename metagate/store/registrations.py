"""The rows of what deploys have registered. The store does not look inside a registration's bytes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, select, tuple_

from metagate.store.batches import rows_among
from metagate.store.tables.registrations import registrations
from metagate.store.transaction import Transaction
from metagate.store.view import PAGE, View


class Registered(NamedTuple):
    deploy: str
    asset: int
    name: str
    kind: str
    author: str
    """Who first wrote it. Empty for an administrator."""
    release: str
    data: bytes


_COLUMNS = registrations.c
_BY_ASSET = f"SELECT {', '.join(Registered._fields)} FROM {registrations.name} WHERE asset IN"


def registered(view: View, ids: Iterable[int]) -> Iterator[Registered]:
    """By any deploy."""
    return map(Registered._make, rows_among(view.connection, _BY_ASSET, ids))


def ids_of_deploy(view: View, deploy: str, but_release: str) -> list[int]:
    """All of them for an empty `but_release`."""
    query = select(_COLUMNS.asset).where(_COLUMNS.deploy == deploy)
    return list(
        view.connection.scalars(query.where(_COLUMNS.release != but_release) if but_release else query)
    )


def of_kind(view: View, kind: str) -> Iterator[Registered]:
    return every(view, _COLUMNS.kind == kind)


def every(view: View, *conditions: ColumnElement[bool]) -> Iterator[Registered]:
    order = (_COLUMNS.deploy, _COLUMNS.asset)
    query = select(registrations).where(*conditions).order_by(*order).limit(PAGE)
    rows = view.connection.execute(query).all()
    while rows:
        yield from map(Registered._make, rows)
        later = query.where(tuple_(*order) > (rows[-1].deploy, rows[-1].asset))
        rows = view.connection.execute(later).all() if len(rows) == PAGE else []


def put_registered(
    transaction: Transaction, deploy: str, rows: Sequence[Registered], gone: Iterable[int]
) -> None:
    """All of one deploy."""
    ids = [*gone, *(row.asset for row in rows)]
    for start in range(0, len(ids), PAGE):
        some = _COLUMNS.asset.in_(ids[start : start + PAGE])
        transaction.connection.execute(delete(registrations).where(_COLUMNS.deploy == deploy, some))
    transaction.database.insert(transaction.connection, registrations, rows)
