"""What has happened, for those who watch."""

from sqlalchemy import BigInteger, Column, Double, LargeBinary, Table

from metagate.store.tables.columns import Id, Key, metadata

events = Table(
    "metagate_events",
    metadata,
    Column("sequence", Id, primary_key=True, autoincrement=False),
    Column("token", Key, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("data", LargeBinary, nullable=False),
)
