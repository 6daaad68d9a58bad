"""Walking the graph level by level. Everything here blocks."""

from collections.abc import Collection

from metagate.store.graph import edges_from
from metagate.store.view import View


def affected_ids(view: View, start: int, columns: Collection[str], limit: int) -> list[int]:
    """What lies downstream of these columns, or of the whole asset for none. Nearest first."""
    found, level = {start: None}, [start]
    while level and len(found) <= limit:
        level = list({edge.target for edge in edges_from(view, level)} - found.keys())
        found.update(dict.fromkeys(level))
    return list(found)[1 : limit + 1]
