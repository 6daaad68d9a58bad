"""The owner that a registration must have."""

from collections.abc import Collection, Iterator

from metagate.catalog.ownership.inheritance import HEIRS
from metagate.catalog.ownership.teams import Teams
from metagate.catalog.registration.claims import Claim, label


def needs_owner(kind: str, reads: Collection[object], *, mounted: bool) -> bool:
    return not mounted and not (kind in HEIRS and reads)


class StatedOwners:
    """For one call. The claims' owners are replaced by the teams that they stand for."""

    def __init__(self, claims: Collection[Claim]) -> None:
        self._stated = [(claim, claim.registration.asset.declared_owner.strip()) for claim in claims]
        self._teams = Teams({})

    def settle(self, teams: Teams) -> bool:
        """Gives whether a claim has changed."""
        self._teams, changed = teams, False
        for claim, stated in self._stated:
            asset, owner = claim.registration.asset, teams.settled(stated)
            changed |= asset.declared_owner != owner
            asset.declared_owner = owner
        return changed

    @property
    def unchecked(self) -> bool:
        return not self._teams.enforced and any(stated for _, stated in self._stated)

    def problems(self) -> Iterator[str]:
        teams = self._teams
        for claim, stated in self._stated:
            start, kind = f"{label(claim.name)}declared_owner: ", claim.registration.asset.kind
            if stated and not teams.team_of(stated):
                teams.require_read(stated)
                yield start + teams.fault(stated)
            elif not stated and needs_owner(kind, claim.registration.reads, mounted=claim.mounted):
                other = ", or what it reads, whose owner it then inherits" if kind in HEIRS else ""
                yield f'{start}is required; give its team as "group:NAME"{other}'

    def warnings(self) -> Iterator[str]:
        for stated in dict.fromkeys(stated for _, stated in self._stated):
            if stated and self._teams.successor(stated):
                yield f"{self._teams.fault(stated)}, which is registered in its place; name that from now on"
