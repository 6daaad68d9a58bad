"""How much each asset is used."""

from sqlalchemy import Column, Double, Table, Text

from metagate.store.tables.columns import Id, metadata

usage = Table(
    "metagate_usage",
    metadata,
    Column("asset", Id, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("score", Double, nullable=False),
    Column("time", Double, nullable=False, index=True),
)
