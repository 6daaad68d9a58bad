"""Making events durable, for the doors and for Kafka alike."""

import time
from collections.abc import Iterable

from metagate.model.errors import ResourceExhausted
from metagate.store import inbox
from metagate.store.inbox import Event
from metagate.store.records import Intent
from metagate.store.store import Store

OPENLINEAGE, TRINO = "openlineage", "trino"
"""The formats."""

MOST_BYTES = 1 << 30
_INTENT = Intent("accept events")


def accept(store: Store, events: Iterable[Event], max_backlog: int) -> None:
    """All or none. Blocks. The last write may pass the limits, so that no batch is too large for ever."""
    # Asked first without the lock, which the job that works the backlog off needs.
    _require_room(inbox.ask_backlog(store.database), max_backlog)
    parcels = inbox.pack(events)
    with store.write(_INTENT) as transaction:
        backlog = inbox.backlog(transaction.connection)
        _require_room(backlog, max_backlog)
        inbox.append(transaction, backlog, parcels, time.time())


def _require_room(backlog: inbox.Backlog, max_backlog: int) -> None:
    if backlog.events >= max_backlog or backlog.size >= MOST_BYTES:
        raise ResourceExhausted(f"the backlog is full, with {backlog.events:,} events; try again later")
