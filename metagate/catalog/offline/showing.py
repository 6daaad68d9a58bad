"""Reconciled checks as one principal may see them. Everything here blocks."""

import zlib
from itertools import islice

from metagate.catalog.governance.authority import Authority
from metagate.catalog.lens import Lens
from metagate.catalog.serving import Serving
from metagate.catalog.side_work import Pace
from metagate.model.names import Path, parse_name
from metagate.policy.sight import UNSURE
from metagate.store import offline_checks
from metagate.store.offline_checks import Head
from metagate.store.records import storable
from metagate.store.view import View
from metagate.v1.snapshot_pb2 import OfflineCheck
from metagate.v1.verdict_pb2 import ChangeVerdict


def author_of(authority: Authority) -> str:
    subject = authority.subject
    if subject is None:
        return authority.caller.identity.name
    return subject.user or storable(", ".join(sorted(subject.names - {"*"})))


class Showing:
    def __init__(self, serving: Serving, authority: Authority) -> None:
        self._layout = serving.state.layout
        self._authority, self._author = authority, author_of(authority)
        self._lens = Lens(authority.picture, authority.subject)

    def latest(self, view: View, path: Path, before: int | None, most: int) -> list[OfflineCheck]:
        """At and below `path`. `before` is a place in the store."""
        heads = Pace()(offline_checks.heads(view, before))
        wanted = (head for head in heads if parse_name(head.name)[: len(path)] == path and self._shows(head))
        places = [head.sequence for head in islice(wanted, most)]
        data = offline_checks.data_of(view, places)
        return [self._read(data[place]) for place in places]

    def find(self, view: View, check_id: str) -> OfflineCheck | None:
        """One that may not be seen has only its id."""
        if (found := offline_checks.find(view, check_id)) is None:
            return None
        return self._read(found[1]) if self._shows(found[0]) else OfflineCheck(id=check_id)

    def _shows(self, head: Head) -> bool:
        path = parse_name(head.name)
        return self._describes(path) and (head.author == self._author or self._authority.governs(path))

    def _read(self, data: bytes) -> OfflineCheck:
        check = OfflineCheck.FromString(zlib.decompress(data))
        for verdict in (check.offline_verdict, check.server_verdict) if self._authority.subject else ():
            # Its sentences name consumers and columns too, so it cannot be shown in part.
            if not self._may_read(verdict, parse_name(check.name), own=check.author == self._author):
                verdict.CopyFrom(ChangeVerdict(name=check.name, outcome=verdict.outcome, mode=verdict.mode))
        return check

    def _may_read(self, verdict: ChangeVerdict, path: Path, *, own: bool) -> bool:
        if not own and (verdict.truncated or self._lens.focus(path).sight == UNSURE):
            return False
        columns = {change.column for change in verdict.changes}
        columns.update(violation.field.partition(".")[0] for violation in verdict.violations)
        return all(self._lens.describes_column(path, column) for column in columns) and all(
            self._describes(parse_name(name))
            for consumer in verdict.consumers
            for name in (consumer.name, consumer.inherited_from)
            if name
        )

    def _describes(self, path: Path) -> bool:
        if self._authority.subject is None:
            return True
        return not self._layout.lacks_tags(self._lens.picture, path) and self._lens.describes(path)
