"""What one call of `RegisterAssets` takes back. Everything here blocks."""

from collections.abc import Callable, Collection, Mapping, Sequence, Set

from metagate.catalog.inventory.sightings import LINEAGE, REGISTRATION
from metagate.catalog.lineage.names import Names
from metagate.catalog.registration.claims import MOST_ASSETS
from metagate.catalog.registration.rights import Rights
from metagate.catalog.requests import path_of
from metagate.model import kinds
from metagate.model.errors import InvalidArgument
from metagate.model.names import Path, format_name, parse_name
from metagate.store import inventory, registrations
from metagate.store.inventory import id_of
from metagate.store.registrations import Registered
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.registration_pb2 import RegisterAssetsRequest

Guard = Callable[[Transaction, Sequence[str], Collection[str]], list[str]]
"""Takes the names that lose their last registration and those that soon will. Raises, or gives warnings."""


class Removal:
    def __init__(
        self, request: RegisterAssetsRequest, claimed: Set[int], names: Names, rights: Rights
    ) -> None:
        """Checks all that needs no store."""
        self._request, self._claimed, self._names, self._rights = request, claimed, names, rights
        paths = [names.canonical(path_of(name, "a name to remove")) for name in request.remove]
        self.named = {id_of(format_name(path)): path for path in paths}
        for number, path in self.named.items():
            if number in claimed:
                raise InvalidArgument(f"{format_name(path)} is both registered and removed")
            self._require_right(path)
        self.gone: list[Registered] = []
        self.later: list[Registered] = []
        """What `prune` leaves to the next call."""
        self.warnings: list[str] = []

    def choose(self, view: View, own: Mapping[int, Registered]) -> list[Registered]:
        """`own` has the deploy's registrations of the names that are `named`."""
        for number, path in self.named.items():
            self._require_right(path)
            if number in own:
                self._rights.require_holding(own[number], path)
                self.gone.append(own[number])
            else:
                self.warnings.append(f"{format_name(path)} was not registered by this deploy")
        if self._request.prune:
            self._prune(view)
        return self.gone

    def protect_consumers(self, transaction: Transaction, guard: Guard) -> None:
        """After the call's effects, so that a consumer which goes with its source does not count."""
        rows = registrations.registered(transaction, (row.asset for row in (*self.gone, *self.later)))
        staying = {row.asset for row in rows if row.deploy != self._request.deploy}
        # Events and the schema registry keep what they know of, while a dependency leaves only a bare name.
        for one in inventory.listed(transaction, (row.asset for row in self.gone)).values():
            if one.witness == REGISTRATION or (one.witness == LINEAGE and one.kind == kinds.JOB):
                staying.add(one.id)
        if last := [row.name for row in self.gone if row.asset not in staying]:
            self.warnings += guard(
                transaction, last, {row.name for row in self.later if row.asset not in staying}
            )

    def _prune(self, view: View) -> None:
        deploy, pruned = self._request.deploy, list[Registered]()
        ids = set(registrations.ids_of_deploy(view, deploy, self._request.release))
        for row in registrations.registered(view, ids - self._claimed - self.named.keys()):
            if row.deploy != deploy or not self._rights.describes(path := parse_name(row.name)):
                continue
            if not self._rights.holds(row, path):
                self.warnings.append(f"{row.name} was not pruned, since someone else registered it")
            elif len(pruned) == MOST_ASSETS:
                self.later.append(row)
            else:
                self._require_right(path)
                pruned.append(row)
        self.gone += pruned

    def _require_right(self, path: Path) -> None:
        """A mounted asset only loses what was added to it."""
        self._rights.require(path, "alter" if path[0] in self._names.cases else "drop")
