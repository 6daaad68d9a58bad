"""Deleting subjects and versions, and forgetting clients."""

from functools import partial
from typing import NamedTuple

from metagate.catalog.caller import Role
from metagate.catalog.gate.overrides import record_override
from metagate.catalog.registry.clients import forget_clients
from metagate.catalog.registry.configuring import compatibility_of, require_writable
from metagate.catalog.registry.faults import Absent, Code, Refused, no_version
from metagate.catalog.registry.judging import baseline_of, conclude, passes
from metagate.catalog.registry.membership import holder_of, require_member
from metagate.catalog.registry.naming import LATEST
from metagate.catalog.registry.schemas import live, pick, read_schema, text_of
from metagate.catalog.registry.topics import publish
from metagate.catalog.registry.usage import client_name
from metagate.catalog.registry.visit import Visit
from metagate.compatibility.messages import as_error
from metagate.compatibility.proposals import assess
from metagate.model.errors import InvalidArgument, NotFound, NotReady, PermissionDenied
from metagate.store import registry
from metagate.store.inventory import id_of
from metagate.store.registry import VersionRow
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.verdict_pb2 import Baseline, ChangeVerdict, SchemaText

_HOW_TO_OVERRIDE = "If this is agreed with their owners, add ?overrideReason=TEXT, which is audited."
_MOST_NAMED = 10


class Deletion(NamedTuple):
    visit: Visit
    subject: str
    number: int | None
    """None for the whole subject."""
    permanent: bool
    override_reason: str

    async def run(self) -> list[int]:
        """Gives the versions that it deleted."""
        versions, step_back = await self.visit.read(self._survey)
        try:
            verdict = await self.visit.think(partial(assess, *step_back)) if step_back else None
        except InvalidArgument:
            verdict = None  # The older one was imported and cannot be read, so no field is known to go.
        action = "erase schema" if self.permanent else "delete schema"
        return await self.visit.write(action, self.subject, partial(self._commit, versions, verdict))

    def _survey(self, view: View) -> tuple[list[VersionRow], tuple[Baseline, SchemaText] | None]:
        """With the change to the topic's fields, if the version before the latest would take its place."""
        versions, doomed = self._doomed(view)
        present = live(versions)
        if len(present) < 2 or doomed != present[-1:]:
            return versions, None
        mode = compatibility_of(view, self.visit.names, self.subject)
        baseline = baseline_of(view, self.visit.asset(self.subject), mode, doomed)
        return versions, (baseline, text_of(view, read_schema(view, present[-2].id)))

    def _doomed(self, view: View) -> tuple[list[VersionRow], list[VersionRow]]:
        """All the subject's versions, and those that go."""
        visit, subject = self.visit, self.subject
        versions = visit.versions(view, subject, deleted=True)
        visit.require(view, subject, "drop")
        require_member(view, visit, subject, holder_of(view, subject))
        require_writable(view, subject)
        doomed = self._whole(versions) if self.number is None else [self._one(versions, self.number)]
        for version in doomed:
            referrers = [
                one
                for one in registry.referrers(view, subject, version.number)
                if one not in doomed and (self.permanent or not one.deleted)
            ]
            if referrers:
                shown = (one for one in referrers[:_MOST_NAMED] if visit.sees(view, one.subject))
                named = ", ".join(f'version {one.number} of "{one.subject}"' for one in shown)
                raise Refused(
                    Code.STILL_USED,
                    f'One or more references exist to version {version.number} of "{subject}"'
                    f"{f', from {named}' if named else ''}. Fix: delete those first.",
                )
        return versions, doomed

    def _whole(self, versions: list[VersionRow]) -> list[VersionRow]:
        if self.permanent and live(versions):
            raise Absent(
                Code.SUBJECT_NOT_SOFT_DELETED,
                f"Subject '{self.subject}' was not deleted first before being permanently deleted",
            )
        if not self.permanent and not live(versions):
            raise Absent(
                Code.SUBJECT_SOFT_DELETED,
                f"Subject '{self.subject}' was soft deleted. Set permanent=true to delete permanently",
            )
        return versions if self.permanent else live(versions)

    def _one(self, versions: list[VersionRow], number: int) -> VersionRow:
        among = live(versions) if number == LATEST and not self.permanent else versions
        if not (version := pick(among, number)):
            raise no_version(number)
        what = f"Subject '{self.subject}' Version {version.number}"
        if self.permanent and not version.deleted:
            raise Absent(
                Code.VERSION_NOT_SOFT_DELETED,
                f"{what} was not deleted first before being permanently deleted",
            )
        if version.deleted and not self.permanent:
            raise Absent(
                Code.VERSION_SOFT_DELETED,
                f"{what} was soft deleted. Set permanent=true to delete permanently",
            )
        return version

    def _commit(
        self, surveyed: list[VersionRow], step_back: ChangeVerdict | None, transaction: Transaction
    ) -> list[int]:
        versions, doomed = self._doomed(transaction)
        if versions != surveyed:
            raise NotReady("the subject changed meanwhile; nothing was deleted, so send it again")
        if step_back:
            # The older version was accepted once, so only what is read counts against it.
            step_back.ClearField("violations")
            self._guard(transaction, step_back)
        elif self.permanent or doomed == live(versions):
            name, mode = (
                self.visit.asset(self.subject),
                compatibility_of(transaction, self.visit.names, self.subject),
            )
            self._guard(transaction, ChangeVerdict(name=name, mode=mode, dropped=True))
        for version in doomed:
            if self.permanent:
                registry.erase_version(transaction, version)
            else:
                registry.put_version(transaction, version._replace(deleted=True))
        self._tidy(transaction)
        transaction.logged = True
        return [one.number for one in doomed]

    def _guard(self, transaction: Transaction, verdict: ChangeVerdict) -> None:
        if passes(conclude(transaction, self.visit, verdict)):
            return
        if not self.override_reason:
            why = "Retained messages may still carry an id that this would erase. " * self.permanent
            raise Refused(Code.STILL_USED, f"{why}{as_error(verdict)} {_HOW_TO_OVERRIDE}")
        record_override(transaction, verdict, self.override_reason)

    def _tidy(self, transaction: Transaction) -> None:
        row, left = (
            registry.subject(transaction, self.subject),
            registry.versions_of(transaction, self.subject),
        )
        assert row
        if not left:
            registry.delete_subject(transaction, self.subject)
        elif not live(left):
            registry.put_subject(transaction, row._replace(compatibility="", mode=""))
        if not publish(transaction, self.subject, row.asset):
            forget_clients(transaction, self.visit.names, registry.clients_of(transaction, id_of(row.asset)))


def forget_client(visit: Visit, subject: str, client: str, transaction: Transaction) -> str:
    """Blocks. Not for the topic's team, which could otherwise rid itself of the gate without a reason."""
    visit.versions(transaction, subject, deleted=True)
    if client != visit.client and visit.identity.role is not Role.ADMINISTRATOR:
        raise PermissionDenied("only that client, or an administrator, may take it out of a topic's lineage")
    name, topic = client_name(visit, client), visit.asset(subject)
    if not (row := registry.client(transaction, id_of(topic), id_of(name))):
        raise NotFound(f"{name} is no client of {topic}")
    forget_clients(transaction, visit.names, [row])
    transaction.logged = True
    return name
