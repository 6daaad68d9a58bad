"""The tables as they are today, each with its primary key first. A change here needs a migration."""

from metagate.store.tables import crawls, events, graph, inbox, inventory, registrations, usage
from metagate.store.tables.columns import metadata
from metagate.store.tables.log import changes, edits, entries, head, leases, marks, version

__all__ = [
    "FORMAT",
    "changes",
    "crawls",
    "edits",
    "entries",
    "events",
    "graph",
    "head",
    "inbox",
    "inventory",
    "leases",
    "marks",
    "metadata",
    "registrations",
    "usage",
    "version",
]

FORMAT = "2"
"""The last migration."""
