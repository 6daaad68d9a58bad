"""The checks that were made while Metagate was down."""

from sqlalchemy import Column, LargeBinary, Table, Text

from metagate.store.tables.columns import Id, Key, metadata

offline_checks = Table(
    "metagate_offline_checks",
    metadata,
    Column("sequence", Id, primary_key=True, autoincrement=False),
    Column("id", Key, nullable=False, index=True, unique=True),
    Column("name", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)
