"""Going through the inventory below a name, past the branches that are of no interest."""

from collections.abc import Callable, Iterator

from sqlalchemy import func, select, tuple_

from metagate.model.names import fold
from metagate.store.records import LAST_CHARACTER, key_part, key_prefix
from metagate.store.tables.inventory import assets
from metagate.store.view import PAGE, View

_COLUMNS = assets.c


def listed_below(view: View, start: str, dull: Callable[[str], str]) -> Iterator[tuple[str, str, str]]:
    """The name, kind and witness of those that are not gone and whose names have this start.

    `dull` is asked about a name that was just given. Of the names that start with its answer, if there is
    one, the rest may be left out. At the root that holds whatever their case, so a mount costs one page.
    """
    order, prefix = (_COLUMNS.key, _COLUMNS.id), key_prefix(fold(start))
    query = select(_COLUMNS.name, _COLUMNS.kind, _COLUMNS.witness, *order).order_by(*order).limit(PAGE)
    query = query.where(_COLUMNS.witness != "", _COLUMNS.key < prefix + LAST_CHARACTER)
    rows = view.connection.execute(query.where(_COLUMNS.key >= prefix)).all()
    while rows:
        yield from (row[:3] for row in rows if row[0].startswith(start))
        if len(rows) < PAGE:
            return
        name, _, _, key, number = rows[-1]
        later = query.where(_COLUMNS.key >= key, tuple_(*order) > (key, number))
        if branch := dull(name) if name.startswith(start) else "":
            if not start and key_part(fold(branch)) == fold(branch):
                later = query.where(_COLUMNS.key > fold(branch) + LAST_CHARACTER)
            else:
                later = later.where(func.substr(_COLUMNS.name, 1, len(branch)) != branch)
        rows = view.connection.execute(later).all()
