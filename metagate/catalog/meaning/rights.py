"""Who may see, propose and review which definition."""

import time

from metagate.catalog.governance.authority import Authority
from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.lineage.sight import Sight
from metagate.catalog.ownership.effective import owners_of
from metagate.catalog.ownership.teams import read_teams
from metagate.catalog.serving import Serving
from metagate.model.errors import PermissionDenied
from metagate.model.kinds import TABLE
from metagate.model.names import Path, format_name
from metagate.policy.facts import Facts
from metagate.policy.visibility import permits
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset


class Rights:
    """For one call. Made on the serving loop, then used by one thread at a time."""

    def __init__(self, serving: Serving, authority: Authority) -> None:
        self.authority = authority
        self._layout, self._selections = serving.state.layout, serving.mounts.selections()
        self._sight = Sight(authority.picture, self._layout, self._selections, authority.subject)

    def describes(self, path: Path) -> bool:
        if self.authority.subject and self._layout.lacks_tags(self._sight.lens.picture, path):
            return False
        return self._sight.is_mounted_in(path, TABLE) and self._sight.lens.describes(path)

    def describes_column(self, view: View, path: Path, column: str, asset: Asset | None = None) -> bool:
        """True for no column. Without `asset`, the inventory gives the column's type."""
        if not (column and self.authority.subject):
            return True
        number = id_of(format_name(path))
        return bool(self._sight.columns(path, asset or read_assets(view, [number]).get(number), [column]))

    def require(self, view: View, path: Path, column: str, *, proposing: bool) -> None:
        """Under the write's lock, so that whoever has just lost the asset to another team is refused."""
        authority, name = self.authority, format_name(path)
        if (subject := authority.subject) is None or authority.governs(path, [column] if column else []):
            return
        index, number, now = authority.picture.index, id_of(name), time.time()
        if proposing and permits(index, subject, "alter", path, now):
            return
        # The inventory lacks what an uncrawled mount holds.
        owner = owners_of(view, authority.picture, [number]).get(number) or Facts(index, path).owner
        member = owner in subject.names or owner in read_teams(view).of_subject(subject)
        if not (member and permits(index, subject, "describe", path, now)):
            team = f"a member of {owner}, which owns it" if owner else "its owner, and it has none"
            raise PermissionDenied(
                f"this needs {'alter or govern' if proposing else 'govern'} on {name}, or to be {team}"
            )
