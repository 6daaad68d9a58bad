"""The rows of the directory of teams, and the inventory's rows as ownership asks for them."""

from collections.abc import Collection, Iterator, Mapping

from sqlalchemy import ColumnElement, delete, select

from metagate.store.inventory import Listed
from metagate.store.tables.inventory import assets
from metagate.store.tables.ownership import team_lists
from metagate.store.transaction import Transaction
from metagate.store.view import PAGE, View

_LISTS = f"SELECT source, data FROM {team_lists.name}"
_PRESENT = select(*assets.c[Listed._fields]).where(assets.c.witness != "").order_by(assets.c.id).limit(PAGE)


def lists_of(view: View) -> dict[str, bytes]:
    """By source. The store does not look inside them."""
    return {source: bytes(data) for source, data in view.connection.exec_driver_sql(_LISTS)}


def put_lists(transaction: Transaction, lists: Mapping[str, bytes | None]) -> None:
    """None deletes."""
    transaction.connection.execute(delete(team_lists).where(team_lists.c.source.in_(lists)))
    rows = [(source, data) for source, data in lists.items() if data is not None]
    transaction.database.insert(transaction.connection, team_lists, rows)


def declared_owners(view: View) -> set[str]:
    query = select(assets.c.owner).where(assets.c.witness != "", assets.c.owner != "").distinct()
    return set(view.connection.scalars(query))


def pages_owned_by(view: View, owners: Collection[str] | None) -> Iterator[list[Listed]]:
    """Those that declare one of these owners or, for None, any."""
    if owners is None:
        yield from _pages(view, assets.c.owner != "")
        return
    ordered = sorted(owners)
    for start in range(0, len(ordered), PAGE):
        yield from _pages(view, assets.c.owner.in_(ordered[start : start + PAGE]))


def pages_of_kinds(view: View, kinds: Collection[str], *, others: bool = False) -> Iterator[list[Listed]]:
    return _pages(view, assets.c.kind.not_in(kinds) if others else assets.c.kind.in_(kinds))


def _pages(view: View, condition: ColumnElement[bool]) -> Iterator[list[Listed]]:
    query = _PRESENT.where(condition)
    rows = view.connection.execute(query).all()
    while rows:
        yield list(map(Listed._make, rows))
        later = query.where(assets.c.id > rows[-1].id)
        rows = view.connection.execute(later).all() if len(rows) == PAGE else []
