"""The rows by which the graph's nodes are named and described.

A fact is something that reporters say of a subject. It is stored once, with their number, so that a table
that ten thousand jobs read costs no more to describe than any other. A key stands for a dataset's name in
another system, and a lookup notes that a reporter's nodes depend on what is known of a key.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, update

from metagate.store.batches import rows_among, run_among
from metagate.store.tables.graph import facts, locations, lookups, reports
from metagate.store.transaction import Transaction
from metagate.store.view import View

_RECOUNT = update(facts).where(facts.c.id == bindparam("fact"))


class Fact(NamedTuple):
    subject: int
    data: bytes


class Location(NamedTuple):
    asset: int
    key: int
    gone: bool
    name: str


def count_facts(transaction: Transaction, changes: Mapping[int, int], said: Mapping[int, Fact]) -> list[Fact]:
    """By id: how many more reporters say each, and those that may be new. Gives what came or went."""
    connection, ids = transaction.connection, [fact for fact, change in changes.items() if change]
    query = f"SELECT id, reporters FROM {facts.name} WHERE id IN"
    counts = {fact: count + changes[fact] for fact, count in rows_among(connection, query, ids)}
    new = [fact for fact in ids if fact not in counts and fact in said]
    ended = [fact for fact, count in counts.items() if count <= 0]
    went = list(rows_among(connection, f"SELECT subject, data FROM {facts.name} WHERE id IN", ended))
    run_among(connection, f"DELETE FROM {facts.name} WHERE id IN", ended)
    if kept := [{"fact": fact, "reporters": count} for fact, count in counts.items() if count > 0]:
        connection.execute(_RECOUNT, kept)
    rows = [(fact, said[fact].subject, changes[fact], said[fact].data) for fact in new]
    transaction.database.insert(connection, facts, rows)
    return [*map(Fact._make, went), *(said[fact] for fact in new)]


def facts_of(view: View, subjects: Iterable[int]) -> dict[int, list[bytes]]:
    found: dict[int, list[bytes]] = {}
    query = f"SELECT subject, data FROM {facts.name} WHERE subject IN"
    for subject, data in rows_among(view.connection, query, subjects):
        found.setdefault(subject, []).append(data)
    return found


def put_lookups(transaction: Transaction, keys: Mapping[int, Collection[int]]) -> None:
    """By reporter, in place of its earlier ones."""
    run_among(transaction.connection, f"DELETE FROM {lookups.name} WHERE reporter IN", keys)
    rows = [(key, reporter) for reporter, some in keys.items() for key in some]
    transaction.database.insert(transaction.connection, lookups, rows)


def mark_misnamed(transaction: Transaction, keys: Iterable[int]) -> None:
    """All reporters that have looked one of these up."""
    query = f"SELECT reporter FROM {lookups.name} WHERE key IN"
    reporters = {row[0] for row in rows_among(transaction.connection, query, keys)}
    run_among(transaction.connection, f"UPDATE {reports.name} SET naming = 0 WHERE reporter IN", reporters)


def locations_at(view: View, keys: Iterable[int]) -> list[Location]:
    return _locations(view, "key", keys)


def locations_of(view: View, assets: Iterable[int]) -> list[Location]:
    return _locations(view, "asset", assets)


def put_locations(transaction: Transaction, old: Sequence[Location], new: Sequence[Location]) -> None:
    run_among(
        transaction.connection, f"DELETE FROM {locations.name} WHERE asset IN", [one.asset for one in old]
    )
    transaction.database.insert(transaction.connection, locations, new)
    mark_misnamed(transaction, {one.key for one in (*old, *new)})


def _locations(view: View, column: str, numbers: Iterable[int]) -> list[Location]:
    query = f"SELECT {', '.join(Location._fields)} FROM {locations.name} WHERE {column} IN"
    return list(map(Location._make, rows_among(view.connection, query, numbers)))
