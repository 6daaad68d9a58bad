"""The inventory in the order of its ids, and its entries' ages.

Ids are hashes, so any first part is a fair sample.
"""

from collections.abc import Iterable

from sqlalchemy import select

from metagate.model.names import fold
from metagate.store.batches import rows_among, run_among
from metagate.store.records import LAST_CHARACTER, key_prefix
from metagate.store.tables.graph import edges, reports
from metagate.store.tables.inventory import assets, versions
from metagate.store.transaction import Transaction
from metagate.store.view import View

# Of a table that thousands read, some of the readers tell enough.
_EDGES_AT_MOST = 200


def ids_after(view: View, start: str, after: int, limit: int) -> list[int]:
    """Of those whose names start so, whatever their case. Some others may come too."""
    number = assets.c.id
    query = select(number)
    if prefix := key_prefix(fold(start)):
        query = query.where(assets.c.key >= prefix, assets.c.key < prefix + LAST_CHARACTER)
        # Or the planner may go by the primary key, through the whole inventory, for one small namespace.
        return list(
            view.connection.scalars(query.where(number + 0 > after).order_by(number + 0).limit(limit))
        )
    return list(view.connection.scalars(query.where(number > after).order_by(number).limit(limit)))


def neighbours(view: View, node: int) -> list[int]:
    """Some of the nodes that it has an edge with."""
    found: list[int] = []
    for near, far in ((edges.c.source, edges.c.target), (edges.c.target, edges.c.source)):
        found += view.connection.scalars(select(far).where(near == node).limit(_EDGES_AT_MOST))
    return found


def last_reported(view: View, ids: Iterable[int]) -> dict[int, float]:
    """When a reporter last spoke of an edge of each node, for those that have one."""
    sides = [
        f"(SELECT max(time) FROM {reports.name} WHERE reporter IN "
        f"(SELECT reporter FROM {edges.name} WHERE {side} = node.id LIMIT {_EDGES_AT_MOST}))"
        for side in ("source", "target")
    ]
    query = f"SELECT id, {', '.join(sides)} FROM {assets.name} AS node WHERE id IN"
    rows = rows_among(view.connection, query, ids)
    return {node: max(read or 0.0, made or 0.0) for node, read, made in rows if read or made}


def confirm_reports(transaction: Transaction, reporters: Iterable[int], time: float) -> None:
    """They have said the same again. Followers of the graph have nothing to do."""
    statement = f"UPDATE {reports.name} SET time = {time!r} WHERE time < {time!r} AND reporter IN"
    run_among(transaction.connection, statement, reporters)


def last_changed(view: View, asset: int) -> float:
    """When its schema's newest version was first seen, or 0."""
    query = select(versions.c.time).where(versions.c.asset == asset).order_by(versions.c.number.desc())
    return view.connection.scalar(query.limit(1)) or 0.0
