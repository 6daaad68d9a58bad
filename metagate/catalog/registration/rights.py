"""Who may change which registration."""

import time

from metagate.catalog.governance.authority import Authority
from metagate.catalog.lens import Lens
from metagate.catalog.recorder import Recorder
from metagate.model.errors import PermissionDenied
from metagate.model.names import Path, format_name
from metagate.policy.visibility import permits
from metagate.store.records import storable
from metagate.store.registrations import Registered


class Rights:
    """For one call. It asks the authority's picture, which a write brings up to date under its lock."""

    def __init__(self, authority: Authority) -> None:
        self._authority = authority
        self._checked: dict[tuple[str, Path], bool] = {}
        subject = authority.subject
        self.author = ""
        if subject:
            groups = ", ".join(f"group:{group}" for group in sorted(subject.groups))
            self.author = storable(f"user:{subject.user}" if subject.user else groups)

    @property
    def lens(self) -> Lens:
        return Lens(self._authority.picture, self._authority.subject)

    def describes(self, path: Path) -> bool:
        return self.lens.describes(path)

    def require(self, path: Path, *actions: str, why: str = "") -> None:
        """Any one of the actions."""
        if (subject := self._authority.subject) is None:
            return
        index, now = self._authority.picture.index, time.time()
        allowed = next((action for action in actions if permits(index, subject, action, path, now)), None)
        self._checked[allowed or actions[0], path] = bool(allowed)
        if not allowed:
            raise PermissionDenied(f"this needs {' or '.join(actions)} on {format_name(path)}{why}")

    def holds(self, row: Registered, path: Path) -> bool:
        """A deploy's name is no secret, so it proves nothing."""
        return row.author == self.author or self._authority.governs(path)

    def require_holding(self, row: Registered, path: Path) -> None:
        if not self.holds(row, path):
            self._checked["govern", path] = False
            raise PermissionDenied(
                f'someone else registered {row.name} under the deploy "{row.deploy}"; '
                "use a deploy of your own, or have govern on it"
            )

    def audit(self, recorder: Recorder) -> None:
        """On the serving loop."""
        authority = self._authority
        for (action, path), allowed in list(self._checked.items()):
            revision = authority.picture.position.revision
            recorder.checked(
                authority.caller, authority.subject, action, format_name(path), allowed, revision
            )
