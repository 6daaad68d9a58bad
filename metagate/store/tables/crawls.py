"""Each mount's crawl, and the names that its crawls have found."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, Table, Text

from metagate.store.tables.columns import Id, Key, metadata

crawls = Table(
    "metagate_crawls",
    metadata,
    Column("mount", Key, primary_key=True),
    Column("requested", BigInteger, nullable=False),
    Column("accepting", BigInteger, nullable=False),
    Column("finished", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("last_success", Double, nullable=False),
    Column("scope", Text, nullable=False),
    Column("progress", Text, nullable=False),
    Column("doubts", Text, nullable=False),
)
crawled = Table(
    "metagate_crawled",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("parent", BigInteger, nullable=False),
    Column("mount", Key, nullable=False),
    Column("name", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("grade", Integer, nullable=False),
    Column("time", Double, nullable=False),
    Index("ix_metagate_crawled_parent", "parent", "id"),
    Index("ix_metagate_crawled_mount", "mount", "id"),
)
