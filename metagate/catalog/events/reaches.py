"""Whose assets a change reaches. Everything here blocks."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from metagate.catalog.events.records import Reach
from metagate.catalog.lineage.walks import affected_ids
from metagate.catalog.ownership.inheritance import HEIRS, inherited, own_owner
from metagate.policy.index import PolicyIndex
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

    def __init__(self, view: View, index: PolicyIndex) -> None:
        self._view = view
        self._index = index
        self._own = cache(partial(own_owner, index))

    def of_name(self, name: str) -> str:
        """Its own. It may be gone, or never have been in the inventory."""
        last = inventory.listed(self._view, [id_of(name)]).get(id_of(name))
        return self._own(name, last.owner if last else "")

    def reaches(self, asset: int, groups: Sequence[Sequence[str]]) -> list[Reach]:
        """One for each group of columns, and one for an owner that the asset itself only inherits."""
        found = [self._reach(one, affected_ids(self._view, asset, one, MOST_AFFECTED + 1)) for one in groups]
        found.append(Reach((), {}, inherited=self._reach((), [asset]).inherited))
        return [reach for reach in found if reach.owners or reach.truncated]

    def _reach(self, columns: Sequence[str], ids: Sequence[int]) -> Reach:
        found, truncated = inventory.listed(self._view, ids), len(ids) > MOST_AFFECTED
        present = [one for one in map(found.get, ids) if one and one.witness]
        heirs = [one.id for one in present if one.kind in HEIRS and not self._own(one.name, one.owner)]
        legacies = inherited(self._view, self._index, heirs) if heirs else {}
        owned: dict[str, list[str]] = {}
        passed: dict[str, list[tuple[str, str]]] = {}
        counts: Counter[str] = Counter()
        for one in present:
            legacy = legacies.get(one.id)
            if not (owner := legacy.owner if legacy else self._own(one.name, one.owner)):
                continue
            if owner not in counts and len(counts) >= MOST_OWNERS:
                truncated = True
            elif counts[owner] < ASSETS_PER_OWNER:
                counts[owner] += 1
                if legacy:
                    passed.setdefault(owner, []).append((one.name, legacy.source))
                else:
                    owned.setdefault(owner, []).append(one.name)
        return Reach(columns, owned, truncated, passed)
