"""Lineage events: those that are accepted and not yet in the graph, and what is kept of the others."""

from sqlalchemy import BigInteger, Column, Double, Integer, LargeBinary, Table, Text

from metagate.store.tables.columns import Id, metadata

# Each row is a parcel of events. The ids and `start` are running totals, so two rows tell the backlog.
parcels = Table(
    "metagate_inbox",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("count", Integer, nullable=False),
    Column("start", BigInteger, nullable=False),
    Column("size", Integer, nullable=False),
    Column("time", Double, nullable=False),
    Column("data", LargeBinary, nullable=False),
)
dead_letters = Table(
    "metagate_dead_letters",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("size", Integer, nullable=False),
    Column("time", Double, nullable=False),
    Column("format", Text, nullable=False),
    Column("sender", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)
runs = Table(
    "metagate_runs",
    metadata,
    Column("reporter", Id, primary_key=True, autoincrement=False),
    Column("data", LargeBinary, nullable=False),
)
