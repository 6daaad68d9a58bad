"""The owners that the index's dashboards and alerts inherit, which change without their own rows changing."""

import time
from collections.abc import Mapping

from metagate.catalog.ownership.inheritance import HEIRS, Inherited, inherited, own_owner
from metagate.policy.index import PolicyIndex
from metagate.store import graph, inventory
from metagate.store.inventory import Listed
from metagate.store.ownership import pages_of_kinds
from metagate.store.view import View

# However often the store changes, going through them all takes a tenth of the time at most.
_REST_PER_SECOND = 9
_UNNOTICED_SECONDS = 0.02


class Heirs:
    """Blocks. Used by one thread."""

    def __init__(self) -> None:
        self._rows: dict[int, Listed] = {}
        self._indexed: dict[int, Inherited | None] = {}
        self._begun = self._waiting = False
        self._seen: object = None
        self._next_look = 0.0

    def exist(self, view: View) -> bool:
        if not self._begun:
            self._rows = {
                row.id: row for page in pages_of_kinds(view, HEIRS) for row in page if not row.owner
            }
            self._begun = True
        return bool(self._rows)

    def take(self, view: View, index: PolicyIndex, rows: Mapping[int, Listed]) -> dict[int, Inherited]:
        """For rows that are being indexed."""
        own = {row.id: row for row in rows.values() if row.kind in HEIRS and row.witness and not row.owner}
        for number in (rows.keys() & self._rows.keys()) - own.keys():
            del self._rows[number]
            self._indexed.pop(number, None)
        found = _inherited(view, index, own)
        self._rows |= own
        self._indexed |= {number: found.get(number) for number in own}
        return found

    def outdated(self, view: View, index: PolicyIndex) -> list[int]:
        """After a restart that is all of them, since what was indexed is not known."""
        state, began = (
            (view.position, inventory.last_sequence(view), graph.last_sequence(view)),
            time.monotonic(),
        )
        self._waiting = state != self._seen and began < self._next_look
        if state == self._seen or self._waiting:
            return []
        found, self._seen = _inherited(view, index, self._rows), state
        if (took := time.monotonic() - began) > _UNNOTICED_SECONDS:
            self._next_look = time.monotonic() + took * _REST_PER_SECOND
        return [one for one in self._rows if one not in self._indexed or self._indexed[one] != found.get(one)]

    def is_due(self) -> bool:
        return bool(self._rows) and self._waiting and time.monotonic() >= self._next_look


def _inherited(view: View, index: PolicyIndex, rows: Mapping[int, Listed]) -> dict[int, Inherited]:
    return inherited(view, index, [row.id for row in rows.values() if not own_owner(index, row.name, "")])
