"""The registry, teams, trust, definitions and offline checks. Modes and overrides are new entries."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Text

revision = "3"
down_revision = "2"

_Key = Text().with_variant(Text(collation="C"), "postgresql")
_Id = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "metagate_breaches",
        Column("asset", _Id, primary_key=True, autoincrement=False),
        Column("kinds", Text, nullable=False),
    )
    op.create_table(
        "metagate_confirmations",
        Column("asset", BigInteger, primary_key=True),
        Column("column_key", _Key, primary_key=True),
        Column("reviewer", Text, nullable=False),
        Column("time", Double, nullable=False),
        Column("comment", Text, nullable=False),
    )
    op.create_table(
        "metagate_definitions",
        Column("asset", BigInteger, primary_key=True),
        Column("column_key", _Key, primary_key=True),
        Column("version", Integer, primary_key=True),
        Column("state", _Key, nullable=False),
        Column("gist", Text, nullable=False),
        Column("deploys", Text, nullable=False),
        Column("author", Text, nullable=False),
        Column("sender", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("column_name", Text, nullable=False),
        Column("text", Text, nullable=False),
        Column("base", Integer, nullable=False),
        Column("time", Double, nullable=False),
        Column("reviewer", Text, nullable=False),
        Column("review_time", Double, nullable=False),
        Column("comment", Text, nullable=False),
        Column("key", _Key, nullable=False),
        Index("ix_metagate_definitions_key", "key", "asset", "column_key", "version"),
    )
    op.create_table(
        "metagate_evidence",
        Column("id", _Id, primary_key=True, autoincrement=False),
        Column("asset", BigInteger, nullable=False, index=True),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_frequencies",
        Column("asset", _Id, primary_key=True, autoincrement=False),
        Column("name", Text, nullable=False),
        Column("seconds", Double, nullable=False),
    )
    op.create_table(
        "metagate_offline_checks",
        Column("sequence", _Id, primary_key=True, autoincrement=False),
        Column("id", _Key, nullable=False, index=True, unique=True),
        Column("name", Text, nullable=False),
        Column("author", Text, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_schema_references",
        Column("subject", _Key, primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("referrer", BigInteger, primary_key=True, index=True),
    )
    op.create_table(
        "metagate_schemas",
        Column("id", _Id, primary_key=True, autoincrement=False),
        Column("digest", _Key, nullable=False, index=True),
        Column("guid", _Key, nullable=False, index=True),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_subject_versions",
        Column("subject", _Key, primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("id", BigInteger, nullable=False, index=True),
        Column("deleted", Boolean, nullable=False),
    )
    op.create_table(
        "metagate_subjects",
        Column("name", _Key, primary_key=True),
        Column("asset", Text, nullable=False),
        Column("owner", Text, nullable=False),
        Column("compatibility", Text, nullable=False),
        Column("mode", Text, nullable=False),
    )
    op.create_table(
        "metagate_team_lists",
        Column("source", _Key, primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_topic_clients",
        Column("topic", BigInteger, primary_key=True),
        Column("client", BigInteger, primary_key=True),
        Column("name", Text, nullable=False),
        Column("produces", Boolean, nullable=False),
        Column("owner", Text, nullable=False),
        Column("topic_name", Text, nullable=False),
    )
