"""What is known of the data behind the assets, how often it should be written, and what is in breach."""

from sqlalchemy import BigInteger, Column, Double, LargeBinary, Table, Text

from metagate.store.tables.columns import Id, metadata

evidence = Table(
    "metagate_evidence",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("asset", BigInteger, nullable=False, index=True),
    Column("data", LargeBinary, nullable=False),
)
frequencies = Table(
    "metagate_frequencies",
    metadata,
    Column("asset", Id, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("seconds", Double, nullable=False),
)
breaches = Table(
    "metagate_breaches",
    metadata,
    Column("asset", Id, primary_key=True, autoincrement=False),
    Column("kinds", Text, nullable=False),
)
