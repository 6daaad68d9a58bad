"""The tables as they are today, each with its primary key first. A change here needs a migration."""

from metagate.store.tables import (
    crawls,
    definitions,
    events,
    graph,
    inbox,
    inventory,
    offline,
    ownership,
    registrations,
    registry,
    trust,
    usage,
)
from metagate.store.tables.columns import metadata
from metagate.store.tables.log import changes, edits, entries, head, leases, marks, version

__all__ = [
    "FORMAT",
    "changes",
    "crawls",
    "definitions",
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
    "offline",
    "ownership",
    "registrations",
    "registry",
    "trust",
    "usage",
    "version",
]

FORMAT = "3"
"""The last migration."""
