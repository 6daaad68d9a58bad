"""The inventory with its history, the lineage graph, and the queues into and out of them."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Text, text

revision = "2"
down_revision = "1"

_Key = Text().with_variant(Text(collation="C"), "postgresql")
_Id = BigInteger().with_variant(Integer(), "sqlite")
_NOTED = text("note <> ''")


def upgrade() -> None:
    op.create_table(
        "metagate_assets",
        Column("id", _Id, primary_key=True, autoincrement=False),
        Column("name", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("owner", Text, nullable=False),
        Column("witness", Text, nullable=False),
        Column("sequence", BigInteger, nullable=False, index=True),
        Column("key", _Key, nullable=False, index=True),
    )
    op.create_table(
        "metagate_crawled",
        Column("id", _Id, primary_key=True, autoincrement=False),
        Column("parent", BigInteger, nullable=False),
        Column("mount", _Key, nullable=False),
        Column("name", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("digest", Text, nullable=False),
        Column("grade", Integer, nullable=False),
        Column("time", Double, nullable=False),
        Index("ix_metagate_crawled_mount", "mount", "id"),
        Index("ix_metagate_crawled_parent", "parent", "id"),
    )
    op.create_table(
        "metagate_crawls",
        Column("mount", _Key, primary_key=True),
        Column("requested", BigInteger, nullable=False),
        Column("accepting", BigInteger, nullable=False),
        Column("finished", BigInteger, nullable=False),
        Column("revision", BigInteger, nullable=False),
        Column("last_success", Double, nullable=False),
        Column("scope", Text, nullable=False),
        Column("progress", Text, nullable=False),
        Column("doubts", Text, nullable=False),
    )
    op.create_table(
        "metagate_dead_letters",
        Column("id", _Id, primary_key=True, autoincrement=False),
        Column("size", Integer, nullable=False),
        Column("time", Double, nullable=False),
        Column("format", Text, nullable=False),
        Column("sender", Text, nullable=False),
        Column("reason", Text, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_edges",
        Column("source", BigInteger, primary_key=True),
        Column("target", BigInteger, primary_key=True),
        Column("reporter", BigInteger, primary_key=True),
        Column("flows", Text),
        Column("note", Text, nullable=False),
        Index(
            "ix_metagate_edges_noted",
            "target",
            "source",
            "note",
            sqlite_where=_NOTED,
            postgresql_where=_NOTED,
        ),
        Index("ix_metagate_edges_reporter", "reporter"),
        Index("ix_metagate_edges_source", "source", "target"),
        Index("ix_metagate_edges_target", "target"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "metagate_events",
        Column("sequence", _Id, primary_key=True, autoincrement=False),
        Column("token", _Key, nullable=False, index=True),
        Column("time", Double, nullable=False),
        Column("revision", BigInteger, nullable=False),
        Column("version", BigInteger, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_inbox",
        Column("id", _Id, primary_key=True, autoincrement=False),
        Column("count", Integer, nullable=False),
        Column("start", BigInteger, nullable=False),
        Column("size", Integer, nullable=False),
        Column("time", Double, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_lineage_facts",
        Column("id", _Id, primary_key=True, autoincrement=False),
        Column("subject", BigInteger, nullable=False, index=True),
        Column("reporters", BigInteger, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_lineage_lookups",
        Column("key", BigInteger, primary_key=True),
        Column("reporter", BigInteger, primary_key=True),
        Index("ix_metagate_lineage_lookups_reporter", "reporter"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "metagate_locations",
        Column("asset", _Id, primary_key=True, autoincrement=False),
        Column("key", BigInteger, nullable=False, index=True),
        Column("gone", Boolean, nullable=False),
        Column("name", Text, nullable=False),
    )
    op.create_table(
        "metagate_registrations",
        Column("deploy", _Key, primary_key=True),
        Column("asset", BigInteger, primary_key=True, index=True),
        Column("name", Text, nullable=False),
        Column("kind", _Key, nullable=False, index=True),
        Column("author", Text, nullable=False),
        Column("release", Text, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_reports",
        Column("reporter", _Id, primary_key=True, autoincrement=False),
        Column("sequence", BigInteger, nullable=False, index=True),
        Column("time", Double, nullable=False),
        Column("naming", BigInteger, nullable=False, index=True),
        Column("outcome", BigInteger, nullable=False),
        Column("facts", LargeBinary, nullable=False),
        Column("statement", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_runs",
        Column("reporter", _Id, primary_key=True, autoincrement=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_sightings",
        Column("asset", BigInteger, primary_key=True),
        Column("witness", _Key, primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "metagate_usage",
        Column("asset", _Id, primary_key=True, autoincrement=False),
        Column("name", Text, nullable=False),
        Column("score", Double, nullable=False),
        Column("time", Double, nullable=False, index=True),
    )
    op.create_table(
        "metagate_versions",
        Column("sequence", _Id, primary_key=True, autoincrement=False),
        Column("asset", BigInteger, nullable=False),
        Column("number", Integer, nullable=False),
        Column("time", Double, nullable=False),
        Column("shape", Text, nullable=False),
        Column("data", LargeBinary, nullable=False),
        Index("ix_metagate_versions_asset", "asset", "number", unique=True),
    )
