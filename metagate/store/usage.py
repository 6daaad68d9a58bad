"""How much each asset is used, as counted from decisions.

A row has its score as of its `time`. Each write takes a later time than any before it, whatever the
replicas' clocks say, so a follower of that column misses none.
"""

import heapq
from collections.abc import Iterable, Mapping

from sqlalchemy import func, select

from metagate.store.batches import rows_among, run_among
from metagate.store.inventory import id_of, listed
from metagate.store.tables.usage import usage
from metagate.store.transaction import Transaction
from metagate.store.view import View

HALF_LIFE_SECONDS = 14 * 86_400.0
_TICK_SECONDS = 0.001


def faded(score: float, age: float) -> float:
    return float(score * 0.5 ** (max(age, 0.0) / HALF_LIFE_SECONDS))


def add_uses(transaction: Transaction, counts: Mapping[str, int], now: float) -> None:
    """By canonical name."""
    now = max(now, last_time(transaction) + _TICK_SECONDS)
    names = {id_of(name): name for name in counts}
    query = f"SELECT asset, score, time FROM {usage.name} WHERE asset IN"
    rows = rows_among(transaction.connection, query, names)
    earlier = {asset: faded(score, now - time) for asset, score, time in rows}
    forget(transaction, earlier)
    new = [(asset, name, earlier.get(asset, 0.0) + counts[name], now) for asset, name in names.items()]
    transaction.database.insert(transaction.connection, usage, new)


def forget(transaction: Transaction, ids: Iterable[int]) -> None:
    run_among(transaction.connection, f"DELETE FROM {usage.name} WHERE asset IN", ids)


def last_time(view: View) -> float:
    return view.connection.scalar(select(func.max(usage.c.time))) or 0.0


def scores_since(view: View, since: float, now: float) -> dict[int, float]:
    """By id, of those used after `since`."""
    query = select(usage.c.asset, usage.c.score, usage.c.time).where(usage.c.time > since)
    return {asset: faded(score, now - time) for asset, score, time in view.connection.execute(query)}


def strangers(view: View, since: float, until: float, limit: int) -> tuple[list[int], float]:
    """Among the first `limit` last used in that span, those not in the inventory, and where to go on."""
    query = select(usage.c.asset, usage.c.time).where(usage.c.time >= since, usage.c.time < until)
    rows = view.connection.execute(query.order_by(usage.c.time).limit(limit)).all()
    known = listed(view, [row.asset for row in rows])
    found = [row.asset for row in rows if row.asset not in known or not known[row.asset].witness]
    return found, rows[-1].time if len(rows) == limit else until


def most_used(view: View, since: float, limit: int) -> list[str]:
    """The canonical names used after `since`, most used first."""
    query = select(usage.c.name, usage.c.score, usage.c.time).where(usage.c.time > since)
    latest = last_time(view)
    scored = [(faded(score, latest - time), name) for name, score, time in view.connection.execute(query)]
    return [name for _, name in heapq.nlargest(limit, scored)]
