"""How much each asset is used, as counted from decisions."""

from sqlalchemy import select

from metagate.store.tables.usage import usage
from metagate.store.view import View


def most_used(view: View, since: float, limit: int) -> list[str]:
    """The canonical names used after `since`, most used first."""
    rows = view.connection.execute(select(usage.c.score, usage.c.name).where(usage.c.time > since)).all()
    return [name for _, name in sorted(rows, reverse=True)[:limit]]
