"""The entries, their log, and what jobs share."""

from sqlalchemy import BigInteger, Column, Double, Integer, MetaData, Table, Text

from metagate.store.tables.columns import Key, metadata

version = Table("metagate_version", MetaData(), Column("version_num", Text))

head = Table(
    "metagate_head",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
    Column("stamp", BigInteger, nullable=False),
)
entries = Table(
    "metagate_entries",
    metadata,
    Column("kind", Key, primary_key=True),
    Column("key", Key, primary_key=True),
    Column("value", Text, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("author", Text, nullable=False),
    Column("time", Double, nullable=False),
)
changes = Table(
    "metagate_changes",
    metadata,
    Column("revision", BigInteger, primary_key=True, autoincrement=False),
    Column("stamp", BigInteger, nullable=False),
    Column("time", Double, nullable=False),
    Column("action", Text, nullable=False),
    Column("resource", Text, nullable=False),
    Column("caller", Text, nullable=False),
    Column("principal", Text, nullable=False),
    Column("request_id", Text, nullable=False),
    Column("once", Key, nullable=False, index=True),
    Column("edit_count", Integer, nullable=False),
    Column("size", BigInteger, nullable=False),
)
edits = Table(
    "metagate_edits",
    metadata,
    Column("revision", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("kind", Key, nullable=False),
    Column("key", Key, nullable=False),
    Column("before", Text),
    Column("after", Text),
)
marks = Table(
    "metagate_marks",
    metadata,
    Column("name", Key, primary_key=True),
    Column("value", Text, nullable=False),
)
leases = Table(
    "metagate_leases",
    metadata,
    Column("name", Key, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("expires", Double, nullable=False),
)
