"""The directory of teams."""

from sqlalchemy import Column, LargeBinary, Table

from metagate.store.tables.columns import Key, metadata

team_lists = Table(
    "metagate_team_lists",
    metadata,
    Column("source", Key, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
