"""Finding a version by its time."""

from sqlalchemy import func, select

from metagate.store.tables.inventory import versions
from metagate.store.view import View

# Callers are given times to the microsecond, and a version's own time must find it.
_ROUNDING = 1e-6


def number_at(view: View, asset: int, moment: float) -> int:
    """That of the version that was current, or 0 before the first."""
    query = select(func.max(versions.c.number)).where(versions.c.asset == asset)
    return view.connection.scalar(query.where(versions.c.time <= moment + _ROUNDING)) or 0
