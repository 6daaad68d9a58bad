"""Lineage: what each reporter last said, and the edges that follow from it."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, LargeBinary, Table, Text, text

from metagate.store.tables.columns import Id, metadata

_NOTED = text("note <> ''")

reports = Table(
    "metagate_reports",
    metadata,
    Column("reporter", Id, primary_key=True, autoincrement=False),
    Column("sequence", BigInteger, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("naming", BigInteger, nullable=False, index=True),
    Column("outcome", BigInteger, nullable=False),
    Column("facts", LargeBinary, nullable=False),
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
    # In SQLite the primary key's pages hold the flows too, which a walk by table has no use for.
    Index("ix_metagate_edges_source", "source", "target"),
    Index("ix_metagate_edges_target", "target"),
    # It has all that its query needs, or SQLite may take the index of all targets.
    Index(
        "ix_metagate_edges_noted", "target", "source", "note", sqlite_where=_NOTED, postgresql_where=_NOTED
    ),
    Index("ix_metagate_edges_reporter", "reporter"),
    sqlite_with_rowid=False,
)
facts = Table(
    "metagate_lineage_facts",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("subject", BigInteger, nullable=False, index=True),
    Column("reporters", BigInteger, nullable=False),
    Column("data", LargeBinary, nullable=False),
)
lookups = Table(
    "metagate_lineage_lookups",
    metadata,
    Column("key", BigInteger, primary_key=True),
    Column("reporter", BigInteger, primary_key=True),
    Index("ix_metagate_lineage_lookups_reporter", "reporter"),
    sqlite_with_rowid=False,
)
locations = Table(
    "metagate_locations",
    metadata,
    Column("asset", Id, primary_key=True, autoincrement=False),
    Column("key", BigInteger, nullable=False, index=True),
    Column("gone", Boolean, nullable=False),
    Column("name", Text, nullable=False),
)
