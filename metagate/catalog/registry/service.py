"""The registry of one worker: the calls that take more than one look at the store."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from weakref import WeakValueDictionary

from metagate.catalog.caller import LOCAL_ADMINISTRATOR, Caller, Role
from metagate.catalog.governance.authority import Authority
from metagate.catalog.registry.configuring import IMPORT, access_of
from metagate.catalog.registry.copies import Copy
from metagate.catalog.registry.faults import Absent, Code, Invalid, Refused
from metagate.catalog.registry.importing import copy_one
from metagate.catalog.registry.membership import Foreign
from metagate.catalog.registry.parsing import check_proposal, find_version, parsed, pinned
from metagate.catalog.registry.reading import Found, holders_of
from metagate.catalog.registry.registering import Registration
from metagate.catalog.registry.schemas import Schema, live, read_schema, read_schemas, text_of
from metagate.catalog.registry.usage import Usage, is_new_client, is_new_producer
from metagate.catalog.registry.visit import Visit
from metagate.catalog.serving import Serving
from metagate.store.registry import VersionRow
from metagate.store.view import View
from metagate.v1.verdict_pb2 import SchemaText


class Registry:
    """Used only from the serving loop."""

    def __init__(self, serving: Serving) -> None:
        self._serving = serving
        self._usage = Usage()
        # The store's lock decides races. These only spare one worker's callers from judging in vain.
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def visit(self, caller: Caller, user: str, team: str) -> AsyncIterator[Visit]:
        """`user` is the name that the caller gives itself, which counts only without `auth`."""
        serving, identity = self._serving, caller.identity
        subject = None
        if identity.role is not Role.ADMINISTRATOR:
            subject = serving.principals.completed(identity.name, identity.groups, identity.attributes)
        picture = await serving.state.at_least(0, caller.deadline)
        authority = Authority(caller, subject, picture, serving.recorder)
        visit = Visit(serving, authority, user if identity is LOCAL_ADMINISTRATOR else identity.name, team)
        try:
            yield visit
        except Foreign:
            serving.recorder.refused(caller, None, picture.position.revision)
            raise
        finally:
            visit.audit()

    async def register(
        self, visit: Visit, subject: str, schema: Schema, *, wanted_id: int, number: int
    ) -> Found:
        """`wanted_id` and `number` are 0 where the caller leaves them to the registry."""
        registration = Registration(visit, subject, schema, number)

        def is_importing(view: View) -> bool:
            visit.require(view, subject, "create", "alter")
            return access_of(view, subject) == IMPORT

        if await visit.read(is_importing):
            return await copy_one(visit, Copy(VersionRow(subject, number, wanted_id), schema))
        if wanted_id:
            raise Refused(Code.NOT_PERMITTED, f"Subject {subject} is not in import mode; leave out the id")
        async with self._turns.setdefault(subject, asyncio.Lock()):
            return await registration.run()

    async def look_up(self, visit: Visit, subject: str, proposal: Schema, *, deleted: bool) -> Found:
        check_proposal(proposal)

        def survey(view: View) -> tuple[list[VersionRow], dict[int, Schema], Schema, SchemaText, bool]:
            versions = visit.versions(view, subject, deleted=deleted)
            wanted = pinned(view, visit, proposal, deleted=True)
            # Deserializers look schemas up too, and then include the deleted ones.
            is_news = not deleted and is_new_producer(view, visit, subject)
            schemas = read_schemas(view, {one.id for one in versions})
            return versions, schemas, wanted, text_of(view, wanted), is_news

        versions, schemas, wanted, text, is_news = await visit.read(survey)
        versions.sort(key=lambda one: not one.deleted)
        if not (found := find_version(versions, schemas, wanted)):
            try:
                found = find_version(versions, schemas, await visit.think(partial(parsed, wanted, text)))
            except Invalid as error:
                raise Absent(Code.NO_SCHEMA, f"Schema not found. {error}") from None
        if not found:
            raise Absent(
                Code.NO_SCHEMA, f'Schema not found under "{subject}"; register it before publishing with it'
            )
        if is_news:
            await self._usage.note(visit, subject, produces=True)
        return Found(found, schemas[found.id])

    async def fetch(self, visit: Visit, key: int | str, hint: str) -> Found:
        """By id or guid, as only one who has a message to decode does. `hint` may name its subject."""

        def survey(view: View) -> tuple[Found, str]:
            holders = holders_of(visit, key, view, hint)
            subjects = {visit.asset(one.subject): one.subject for one in live(holders) or holders}
            # Of several topics that share the schema, none is guessed.
            subject = subjects.popitem()[1] if len(subjects) == 1 else ""
            is_news = subject and is_new_client(view, visit, subject, produces=False)
            return Found(holders[-1], read_schema(view, holders[-1].id)), subject if is_news else ""

        found, consumed = await visit.read(survey)
        if consumed:
            await self._usage.note(visit, consumed, produces=False)
        return found
