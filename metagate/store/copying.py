"""Moving tables between a store and its backup, a page at a time, so that no statement takes long."""

import secrets

from sqlalchemy import Table, delete, exists, or_, select, tuple_

from metagate.store import dead_letters, inbox, tables
from metagate.store.inventory import EPOCH
from metagate.store.transaction import Transaction
from metagate.store.view import View

LOG = (tables.entries, tables.changes, tables.edits)
_QUEUES = (tables.inbox.parcels, tables.inbox.dead_letters)
_LOCAL = (tables.head, tables.version, tables.leases, tables.events.events)
BACKED_UP = [table for table in tables.metadata.sorted_tables if table not in _LOCAL]
# By exclusion, so that a table added later is not forgotten.
_INVENTORY = [table for table in BACKED_UP if table not in (*LOG, *_QUEUES, tables.marks)]

_ROWS_AT_ONCE = 5_000
# A row of these may take a megabyte.
_LARGE_ROWS_AT_ONCE = 50


def copy_table(source: View, target: Transaction, table: Table) -> None:
    key = list(table.primary_key.columns)
    query = select(table).order_by(*key).limit(_LARGE_ROWS_AT_ONCE if table in _QUEUES else _ROWS_AT_ONCE)
    page = query
    while rows := source.connection.execute(page).all():
        target.database.insert(target.connection, table, rows)
        page = query.where(tuple_(*key) > tuple(rows[-1][: len(key)]))


def replace_table(source: View, target: Transaction, table: Table) -> None:
    key = list(table.primary_key.columns)
    query = page = select(*key).order_by(*key).offset(_ROWS_AT_ONCE).limit(1)
    doomed = delete(table)
    while last := target.connection.execute(page).first():
        target.connection.execute(doomed.where(tuple_(*key) <= tuple(last)))
        later = tuple_(*key) > tuple(last)
        page, doomed = query.where(later), delete(table).where(later)
    target.connection.execute(doomed)
    copy_table(source, target, table)


def has_own_inventory(view: View) -> bool:
    """Whether it holds anything that a crawl would not bring back."""
    changed = exists().where(tables.inventory.versions.c.number > 1)
    own = (tables.inbox.runs, tables.registrations.registrations, tables.registry.subjects)
    told = (exists(table.select()) for table in own)
    return bool(view.connection.scalar(select(or_(changed, *told))))


def replace_inventory(source: View, target: Transaction) -> None:
    """With the history, the graph and the registrations. Events that the target has accepted stay."""
    for table in _INVENTORY:
        replace_table(source, target, table)
    for mark in (EPOCH, inbox.TURN):
        target.set_mark(mark, secrets.token_hex(8))
    parcels = tables.inbox.parcels
    for number in source.connection.scalars(select(parcels.c.id).order_by(parcels.c.id)).all():
        query = select(*parcels.c["count", "data", "time"]).where(parcels.c.id == number)
        count, data, time = source.connection.execute(query).one()
        inbox.append(target, inbox.backlog(target.connection), [inbox.Parcel(count, data)], time)
    present = {one[1:] for one in dead_letters.page(target, 0, dead_letters.MOST_LETTERS)}
    ids = [
        one.id for one in dead_letters.page(source, 0, dead_letters.MOST_LETTERS) if one[1:] not in present
    ]
    for start in range(0, len(ids), _LARGE_ROWS_AT_ONCE):
        dead_letters.add(target, dead_letters.whole(source, ids[start : start + _LARGE_ROWS_AT_ONCE]))
