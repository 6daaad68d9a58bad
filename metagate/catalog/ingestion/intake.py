"""Accepting events. Only what takes microseconds is checked here; the background process reads them."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

import msgspec

from metagate.catalog.caller import Caller, Role
from metagate.catalog.ingestion.accepting import OPENLINEAGE, TRINO, accept
from metagate.catalog.ingestion.group_commit import GroupCommit
from metagate.catalog.ingestion.settings import IngestionSettings
from metagate.catalog.pacing import INLINE_BYTES, Turn
from metagate.catalog.serving import Serving
from metagate.lineage import openlineage, trino
from metagate.lineage.event_json import well_formed
from metagate.lineage.statements import Ref
from metagate.model import limits
from metagate.model.errors import FailedPrecondition, InvalidArgument, MetagateError, PermissionDenied
from metagate.model.names import parse_name
from metagate.policy.visibility import permits
from metagate.store import dead_letters, inbox
from metagate.store.inbox import Event
from metagate.store.view import View
from metagate.v1 import ingestion_pb2 as api

T = TypeVar("T")

_split = msgspec.json.Decoder(list[msgspec.Raw]).decode


class Receipt(NamedTuple):
    is_batch: bool
    received: int
    refused: dict[int, MetagateError]
    """By place. The others are durable."""


class _Sorted(NamedTuple):
    receipt: Receipt
    events: dict[int, tuple[Event, Ref | None]]


class Intake:
    def __init__(self, serving: Serving, settings: IngestionSettings) -> None:
        self._serving = serving
        self._commits = GroupCommit(partial(accept, serving.store, max_backlog=settings.max_backlog))
        # One, since each busy thread takes turns at the interpreter with the loop that decides.
        self._thread = ThreadPoolExecutor(1, "intake")

    async def take_openlineage(self, body: bytes, caller: Caller) -> Receipt:
        """One event, or an array of them."""
        receipt, events = await self._by_size(body, partial(_sort, body, caller.identity.name))
        if caller.identity.role < Role.ENGINE:
            refusals = await self._refusals({job for _, job in events.values()}, caller)
            receipt.refused.update({at: refusals[job] for at, (_, job) in events.items() if job in refusals})
        if taken := [event for at, (event, _) in events.items() if at not in receipt.refused]:
            await self._commit(taken, len(body))
        return receipt

    async def take_trino(self, body: bytes, caller: Caller) -> None:
        """Most queries write nothing, and cost the store nothing."""
        if await self._by_size(body, partial(trino.is_write, body)):
            await self._commit([Event(TRINO, caller.identity.name, body)], len(body))

    async def get_backlog(self, request: api.GetBacklogRequest, caller: Caller) -> api.GetBacklogResponse:
        return await self._serving.writer.read(_backlog)

    def close(self) -> None:
        self._commits.close()
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _by_size(self, body: bytes, work: Callable[[], T]) -> T:
        return work() if len(body) <= INLINE_BYTES else await asyncio.wrap_future(self._thread.submit(work))

    async def _commit(self, events: list[Event], size: int) -> None:
        if self._serving.store_is_temporary:
            raise FailedPrecondition(
                "this server has only a temporary store, so it accepts no events; "
                'set "store" in the configuration'
            )
        await self._commits.commit(events, size)

    async def _refusals(self, jobs: set[Ref | None], caller: Caller) -> dict[Ref | None, MetagateError]:
        serving, identity = self._serving, caller.identity
        picture = await serving.state.at_least(0, caller.deadline)
        subject = serving.principals.completed(identity.name, identity.groups, identity.attributes)
        refusals: dict[Ref | None, MetagateError] = {}
        turn, now, revision = Turn(), time.time(), picture.position.revision
        for job in jobs:
            if job is None:
                refusals[job] = PermissionDenied("an event without a job needs the engine role")
                continue
            try:
                path = parse_name(name := serving.names.of_job(job))
            except InvalidArgument as error:
                refusals[job] = error
                continue
            allowed = permits(picture.index, subject, "insert", path, now)
            serving.recorder.checked(caller, subject, "insert", name, allowed, revision)
            if not allowed:
                refusals[job] = PermissionDenied(f"this needs insert on {name}, or the engine role")
            if turn.is_over():
                await turn.pass_on()
        return refusals


def _sort(body: bytes, sender: str) -> _Sorted:
    is_batch, pieces = _pieces(body)
    limits.require_within("events in a batch", len(pieces), limits.BATCH_LENGTH)
    found = _Sorted(Receipt(is_batch, len(pieces), {}), {})
    for at, data in enumerate(map(bytes, pieces)):
        try:
            found.events[at] = Event(OPENLINEAGE, sender, data), openlineage.job_of(data)
        except InvalidArgument as error:
            found.receipt.refused[at] = error
    return found


def _pieces(body: bytes) -> tuple[bool, list[msgspec.Raw]]:
    """Whether it is a batch, and its events. Splitting a sound batch checks it too."""
    if body.startswith(b"["):
        with suppress(ValueError, RecursionError):
            return True, _split(body)
    body = well_formed(body)
    return (True, _split(body)) if body.lstrip()[:1] == b"[" else (False, [msgspec.Raw(body)])


def _backlog(view: View) -> api.GetBacklogResponse:
    backlog = inbox.backlog(view.connection)
    reply = api.GetBacklogResponse(events=backlog.events, dead_letters=dead_letters.count(view.connection))
    if backlog.oldest_time:
        reply.oldest_time.FromMicroseconds(int(backlog.oldest_time * 1e6))
    return reply
