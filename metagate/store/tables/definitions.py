"""What assets and columns mean, version by version, and when that was last reviewed."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, Table, Text

from metagate.store.tables.columns import Key, metadata

definitions = Table(
    "metagate_definitions",
    metadata,
    Column("asset", BigInteger, primary_key=True),
    Column("column_key", Key, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("state", Key, nullable=False),
    Column("gist", Text, nullable=False),
    Column("deploys", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("sender", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("column_name", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("base", Integer, nullable=False),
    Column("time", Double, nullable=False),
    Column("reviewer", Text, nullable=False),
    Column("review_time", Double, nullable=False),
    Column("comment", Text, nullable=False),
    Column("key", Key, nullable=False),
    Index("ix_metagate_definitions_key", "key", "asset", "column_key", "version"),
)
confirmations = Table(
    "metagate_confirmations",
    metadata,
    Column("asset", BigInteger, primary_key=True),
    Column("column_key", Key, primary_key=True),
    Column("reviewer", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("comment", Text, nullable=False),
)
