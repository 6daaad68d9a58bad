"""Every asset that was crawled, registered or seen in lineage, and the history of its schema."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text

from metagate.store.tables.columns import Id, Key, metadata

assets = Table(
    "metagate_assets",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("witness", Text, nullable=False),
    Column("sequence", BigInteger, nullable=False, index=True),
    Column("key", Key, nullable=False, index=True),
)
sightings = Table(
    "metagate_sightings",
    metadata,
    Column("asset", BigInteger, primary_key=True),
    Column("witness", Key, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
versions = Table(
    "metagate_versions",
    metadata,
    Column("sequence", Id, primary_key=True, autoincrement=False),
    Column("asset", BigInteger, nullable=False),
    Column("number", Integer, nullable=False),
    Column("time", Double, nullable=False),
    Column("shape", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Index("ix_metagate_versions_asset", "asset", "number", unique=True),
)
