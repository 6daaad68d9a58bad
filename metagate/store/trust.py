"""The rows of evidence, of frequencies and of breaches. The store does not look inside the evidence."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, select, update

from metagate.store.batches import rows_among, run_among
from metagate.store.inventory import id_of
from metagate.store.tables.trust import breaches, evidence, frequencies
from metagate.store.transaction import Transaction
from metagate.store.view import View

_MOVE = update(evidence).where(evidence.c.id == bindparam("row"))


def evidence_by_id(view: View, ids: Iterable[int]) -> Iterator[Sequence[Any]]:
    """The id, the asset and the data of each."""
    return rows_among(view.connection, f"SELECT id, asset, data FROM {evidence.name} WHERE id IN", ids)


def evidence_by_asset(view: View, assets: Iterable[int]) -> Iterator[Sequence[Any]]:
    """As `evidence_by_id`. An asset has a row for each witness, and for each of its names in events."""
    return rows_among(view.connection, f"SELECT id, asset, data FROM {evidence.name} WHERE asset IN", assets)


def put_evidence(transaction: Transaction, rows: Sequence[tuple[int, int, bytes]]) -> None:
    if rows:
        transaction.database.put(transaction.connection, evidence, rows)


def delete_evidence(transaction: Transaction, ids: Iterable[int]) -> None:
    run_among(transaction.connection, f"DELETE FROM {evidence.name} WHERE id IN", ids)


def move_evidence(transaction: Transaction, assets: Mapping[int, int]) -> None:
    """By id: the asset that each row is about from now on."""
    rows = rows_among(transaction.connection, f"SELECT id, asset FROM {evidence.name} WHERE id IN", assets)
    if moved := [{"row": row, "asset": assets[row]} for row, asset in rows if asset != assets[row]]:
        transaction.connection.execute(_MOVE, moved)


def watched_after(view: View, after: int, limit: int) -> list[int]:
    """The next assets that have evidence or a breach, in order."""
    found: set[int] = set()
    for column in (evidence.c.asset, breaches.c.asset):
        query = select(column).where(column > after).order_by(column).limit(limit)
        found.update(view.connection.scalars(query.distinct()))
    return sorted(found)[:limit]


def frequencies_of(view: View, assets: Iterable[int]) -> dict[int, float]:
    query = f"SELECT asset, seconds FROM {frequencies.name} WHERE asset IN"
    return {row[0]: row[1] for row in rows_among(view.connection, query, assets)}


def put_frequency(transaction: Transaction, name: str, seconds: float | None) -> None:
    """For a canonical name. None deletes."""
    run_among(transaction.connection, f"DELETE FROM {frequencies.name} WHERE asset IN", [id_of(name)])
    if seconds is not None:
        transaction.database.insert(transaction.connection, frequencies, [(id_of(name), name, seconds)])


def breaches_of(view: View, assets: Iterable[int]) -> dict[int, set[str]]:
    query = f"SELECT asset, kinds FROM {breaches.name} WHERE asset IN"
    return {asset: set(kinds.split()) for asset, kinds in rows_among(view.connection, query, assets)}


def put_breaches(transaction: Transaction, kinds: Mapping[int, Collection[str]]) -> None:
    run_among(transaction.connection, f"DELETE FROM {breaches.name} WHERE asset IN", kinds)
    rows = [(asset, " ".join(sorted(some))) for asset, some in kinds.items() if some]
    transaction.database.insert(transaction.connection, breaches, rows)
