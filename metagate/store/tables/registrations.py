"""What each deploy has registered."""

from sqlalchemy import BigInteger, Column, LargeBinary, Table, Text

from metagate.store.tables.columns import Key, metadata

registrations = Table(
    "metagate_registrations",
    metadata,
    Column("deploy", Key, primary_key=True),
    Column("asset", BigInteger, primary_key=True, index=True),
    Column("name", Text, nullable=False),
    Column("kind", Key, nullable=False, index=True),
    Column("author", Text, nullable=False),
    Column("release", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)
