"""The schema registry."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Table, Text

from metagate.store.tables.columns import Id, Key, metadata

schemas = Table(
    "metagate_schemas",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("digest", Key, nullable=False, index=True),
    Column("guid", Key, nullable=False, index=True),
    Column("data", LargeBinary, nullable=False),
)
subjects = Table(
    "metagate_subjects",
    metadata,
    Column("name", Key, primary_key=True),
    Column("asset", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("compatibility", Text, nullable=False),
    Column("mode", Text, nullable=False),
)
versions = Table(
    "metagate_subject_versions",
    metadata,
    Column("subject", Key, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("id", BigInteger, nullable=False, index=True),
    Column("deleted", Boolean, nullable=False),
)
references = Table(
    "metagate_schema_references",
    metadata,
    Column("subject", Key, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("referrer", BigInteger, primary_key=True, index=True),
)
clients = Table(
    "metagate_topic_clients",
    metadata,
    Column("topic", BigInteger, primary_key=True),
    Column("client", BigInteger, primary_key=True),
    Column("name", Text, nullable=False),
    Column("produces", Boolean, nullable=False),
    Column("owner", Text, nullable=False),
    Column("topic_name", Text, nullable=False),
)
