"""Lineage: what each reporter last said, and the edges that follow from it."""

from sqlalchemy import BigInteger, Column, Double, Index, LargeBinary, Table, Text

from metagate.store.tables.columns import Id, metadata

reports = Table(
    "metagate_reports",
    metadata,
    Column("reporter", Id, primary_key=True, autoincrement=False),
    Column("sequence", BigInteger, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("statement", LargeBinary, nullable=False),
)
edges = Table(
    "metagate_edges",
    metadata,
    Column("source", BigInteger, primary_key=True),
    Column("target", BigInteger, primary_key=True),
    Column("reporter", BigInteger, primary_key=True),
    Column("flows", Text),
    Column("note", Text, nullable=False),
    Index("ix_metagate_edges_target", "target"),
    Index("ix_metagate_edges_reporter", "reporter"),
    sqlite_with_rowid=False,
)
