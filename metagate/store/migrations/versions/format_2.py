"""The inventory with its history, the lineage graph, and the queues into and out of them."""

from alembic import op

from metagate.store.tables import metadata

revision = "2"
down_revision = "1"


def upgrade() -> None:
    metadata.create_all(op.get_bind())
