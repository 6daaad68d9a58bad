"""Whose assets a change reaches. Everything here blocks."""

from collections.abc import Sequence

from metagate.catalog.events.records import Reach
from metagate.catalog.lineage.walks import affected_ids
from metagate.catalog.ownership.effective import owners_of
from metagate.catalog.ownership.inheritance import own_owner
from metagate.catalog.state.pictures import Picture
from metagate.store import inventory
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.model_pb2 import SchemaChange

MOST_AFFECTED = 10_000
MOST_OWNERS = 1_000
ASSETS_PER_OWNER = 20
# With a walk for each column, a principal learns nothing from what its hidden columns feed.
MOST_WALKS = 10


def walks_for(changes: Sequence[SchemaChange]) -> list[list[str]]:
    """The columns that each walk starts from. One without any starts from the whole asset."""
    columns = sorted({change.column for change in changes} - {""})
    groups = [[one] for one in columns] if len(columns) <= MOST_WALKS else [columns]
    return groups if changes and all(change.column for change in changes) else [*groups, []]


class Owners:
    """Lasts as long as its view."""

    def __init__(self, view: View, picture: Picture) -> None:
        self._view = view
        self._picture = picture
        self._known: dict[int, str] = {}

    def of_name(self, name: str) -> str:
        """It may be gone, or never have been in the inventory."""
        number = id_of(name)
        if owner := self._of([number])[number]:
            return owner
        last = inventory.listed(self._view, [number]).get(number)
        return own_owner(self._picture.index, name, last.owner if last else "")

    def reaches(self, asset: int, groups: Sequence[Sequence[str]]) -> list[Reach]:
        found = (self._reach(asset, columns) for columns in groups)
        return [reach for reach in found if reach.owned or reach.truncated]

    def _reach(self, asset: int, columns: Sequence[str]) -> Reach:
        ids = affected_ids(self._view, asset, columns, MOST_AFFECTED + 1)
        found, truncated = inventory.listed(self._view, ids), len(ids) > MOST_AFFECTED
        present = [one for one in map(found.get, ids) if one and one.witness]
        owners, owned = self._of([one.id for one in present]), dict[str, list[str]]()
        for one in present:
            if not (owner := owners[one.id]):
                continue
            if owner not in owned and len(owned) >= MOST_OWNERS:
                truncated = True
            elif len(names := owned.setdefault(owner, [])) < ASSETS_PER_OWNER:
                names.append(one.name)
        return Reach(columns, owned, truncated)

    def _of(self, ids: Sequence[int]) -> dict[int, str]:
        if new := [number for number in ids if number not in self._known]:
            self._known |= dict.fromkeys(new, "") | owners_of(self._view, self._picture, new)
        return self._known
