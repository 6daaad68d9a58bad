"""PLACEHOLDER: frozen by the lead at the end."""

from alembic import op

from metagate.store.tables import metadata

revision = "3"
down_revision = "2"


def upgrade() -> None:
    metadata.create_all(op.get_bind())
