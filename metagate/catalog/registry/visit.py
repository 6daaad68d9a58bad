"""One call to the registry: who makes it, what they may see, and its way to the store."""

import asyncio
import time
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import TypeVar

from metagate.catalog.governance.authority import Authority
from metagate.catalog.registration.rights import Rights
from metagate.catalog.registry.faults import no_subject
from metagate.catalog.registry.naming import path_of
from metagate.catalog.registry.schemas import live, read_schemas
from metagate.catalog.serving import Serving
from metagate.catalog.side_work import side_threads
from metagate.model.errors import FailedPrecondition, NotReady, PermissionDenied
from metagate.model.names import Path, format_name
from metagate.model.types import column_types
from metagate.policy.sight import UNSURE
from metagate.policy.visibility import permitted_columns
from metagate.store import registry
from metagate.store.registry import VersionRow
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset

PATIENCE_SECONDS = 15.0

T = TypeVar("T")

# Made in the worker that first needs them.
_threads = cache(partial(side_threads, "registry"))


class Visit:
    """Whatever takes a view blocks. The rest is for the serving loop."""

    def __init__(self, serving: Serving, authority: Authority, client: str = "", team: str = "") -> None:
        """`client` is the caller's name in lineage, if any, and `team` its wish for a new subject."""
        self.serving = serving
        self.names = serving.names
        self.authority = authority
        self.rights = Rights(authority)
        self.client = client
        self.team = team
        identity = self.identity = authority.caller.identity
        self.member = serving.principals.completed(identity.name, identity.groups, identity.attributes)
        """The caller with its groups, even if it is an administrator."""
        self._looked_at: dict[str, bool] = {}

    def path(self, subject: str) -> Path:
        return path_of(self.names, subject)

    def asset(self, subject: str) -> str:
        return format_name(self.path(subject))

    def sees(self, view: View, subject: str, versions: Iterable[VersionRow] | None = None) -> bool:
        """A schema cannot be served in part, so one hidden field in any version hides the subject."""
        if (principal := self.authority.subject) is None:
            return True
        lens, path = self.rights.lens, self.path(subject)
        if lens.focus(path).sight != UNSURE:
            return True
        if not lens.describes(path):
            return False
        ids = {one.id for one in (registry.versions_of(view, subject) if versions is None else versions)}
        for schema in read_schemas(view, ids).values():
            types = column_types(shape := Asset.FromString(schema.shape))
            shown = permitted_columns(lens.index, principal, "describe", path, types, time.time())
            if shape.warnings or len(shown) < len(types):
                return False
        return True

    def opens(self, view: View, subject: str, versions: Iterable[VersionRow] | None = None) -> bool:
        """`sees`, with a record in the audit."""
        seen = self._looked_at[self.asset(subject)] = self.sees(view, subject, versions)
        return seen

    def versions(self, view: View, subject: str, *, deleted: bool = False) -> list[VersionRow]:
        """At least one, of a subject that may be seen."""
        every = registry.versions_of(view, subject)
        if not self.opens(view, subject, every) or not (found := every if deleted else live(every)):
            raise no_subject(subject)
        return found

    def require(self, view: View, subject: str, *actions: str) -> None:
        """Any one of the actions. A change is answered with a diff, so it needs sight of every field."""
        self.rights.require(self.path(subject), *actions)
        if not self.sees(view, subject):
            raise PermissionDenied(f"this needs describe on all of {self.asset(subject)}")

    async def read(self, work: Callable[[View], T]) -> T:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await self.serving.writer.read(work)
        except TimeoutError:
            raise NotReady("the store does not answer; the server's log may say why") from None

    async def think(self, work: Callable[[], T]) -> T:
        """For parsing and comparing, which must hold neither the loop nor one of the store's threads."""
        return await asyncio.wrap_future(_threads().submit(work))

    async def write(self, action: str, subject: str, work: Callable[[Transaction], T]) -> T:
        if self.serving.store_is_temporary:
            raise FailedPrecondition(
                'this server has only a temporary store, which would forget its ids; set "store" in the '
                "configuration"
            )
        results: list[T] = []
        await self.serving.writer.write(
            None, self.authority, action, subject, lambda transaction: results.append(work(transaction))
        )
        return results[0]

    def audit(self) -> None:
        authority, recorder = self.authority, self.serving.recorder
        self.rights.audit(recorder)
        for name, seen in list(self._looked_at.items()):
            revision = authority.picture.position.revision
            recorder.checked(authority.caller, authority.subject, "describe", name, seen, revision)
