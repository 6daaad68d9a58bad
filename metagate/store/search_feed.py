"""What the indexer asks the store, beside the inventory's rows."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import select

from metagate.store.inventory import EPOCH
from metagate.store.store import Store
from metagate.store.tables.graph import reports
from metagate.store.tables.inventory import assets
from metagate.store.tables.log import edits, head, marks
from metagate.store.tables.usage import usage
from metagate.store.view import View

_PULSE = (
    f"SELECT revision, stamp, (SELECT max(sequence) FROM {assets.name}), "
    f"(SELECT max(time) FROM {usage.name}), (SELECT value FROM {marks.name} WHERE name = '{EPOCH}'), "
    f"(SELECT max(sequence) FROM {reports.name}) FROM {head.name}"
)


def pulse(store: Store) -> Sequence[Any]:
    """It differs whenever there may be something to index. One round trip."""
    return tuple(store.database.ask(_PULSE))


def every_edit_after(
    view: View, revision: int, kinds: Collection[str]
) -> list[tuple[str, str | None, str | None]]:
    """The kind and both values. An edit that was undone counts too, since the index may have taken it in."""
    query = select(edits.c.kind, edits.c.before, edits.c.after)
    rows = view.connection.execute(query.where(edits.c.revision > revision, edits.c.kind.in_(kinds)))
    return [(kind, before, after) for kind, before, after in rows]
