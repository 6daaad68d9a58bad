"""The asyncio client."""

import asyncio
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Iterable,
)
from contextlib import closing
from typing import Any, Concatenate, Generic, ParamSpec, Self

import grpc

from metagate.client import (
    audit,
    calls,
    definitions,
    discovery,
    events,
    gate,
    governance,
    ownership,
    registry,
    snapshot,
    trust,
    upkeep,
)
from metagate.client.addresses import Address
from metagate.client.attempts import Attempts
from metagate.client.channels import Channels
from metagate.client.connection import DEFAULT_ADDRESS, DEFAULT_TIMEOUT, Connection
from metagate.client.credentials import File, Metadata, bearer
from metagate.client.described import Call, Item, Page, PagedCall, Result, documented_as
from metagate.client.merging import Merge, OnMissing
from metagate.client.streams import AsyncBacklog
from metagate.model.errors import MetagateError
from metagate.v1.model_pb2 import Principal
from metagate.v1.policy_pb2 import DecideRequest, Decision

P = ParamSpec("P")


class AsyncListing(Generic[Page, Item]):
    """The items of every page, fetched while they are iterated. Each page has a deadline of its own."""

    def __init__(self, paged: PagedCall[Page, Item], client: "AsyncClient") -> None:
        self._paged = paged
        self._client = client

    async def __aiter__(self) -> AsyncIterator[Item]:
        async for page in self.pages():
            for item in self._paged.items(page):
                yield item

    def pages(self) -> AsyncIterator[Page]:
        """The replies themselves, which also say how fresh they are."""
        if self._paged.on_missing:
            return self._client._merged_pages(self._paged, self._paged.on_missing)
        return self._client._pages(self._paged)


def _unary(
    describe: Callable[P, Call[Result]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, Result]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> Result:
        return await self._send(describe(*args, **kwargs))

    return documented_as(describe, method)


def _paged(
    describe: Callable[P, PagedCall[Page, Item]],
) -> Callable[Concatenate["AsyncClient", P], AsyncListing[Page, Item]]:
    def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> AsyncListing[Page, Item]:
        return AsyncListing(describe(*args, **kwargs), self)

    return documented_as(describe, method)


class AsyncClient:
    """`Client` for asyncio. It belongs to the event loop that first uses it, whose tasks may share it."""

    def __init__(
        self,
        address: str | Iterable[str] = DEFAULT_ADDRESS,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        token: str | Callable[[], str | Awaitable[str]] | None = None,
        tls: bool = False,
        ca_file: File | None = None,
        cert_file: File | None = None,
        key_file: File | None = None,
        allow_cleartext_token: bool = False,
    ) -> None:
        files = ca_file, cert_file, key_file
        self._connection = Connection(address, timeout, token, tls, files, allow_cleartext_token)
        self._channels = Channels(self._connection, self._connection.open_async_channel)

    list_children = _paged(calls.list_children)
    get_asset = _unary(calls.get_asset)
    list_partitions = _paged(calls.list_partitions)
    resolve = _unary(calls.resolve)
    invalidate = _unary(calls.invalidate)
    list_mounts = _unary(calls.list_mounts)
    decide = _unary(calls.decide)
    decide_batch = _unary(calls.decide_batch)
    explain = _unary(calls.explain)
    set_tags = _unary(governance.set_tags)
    annotate = _unary(governance.annotate)
    get_annotations = _unary(governance.get_annotations)
    put_rules = _unary(governance.put_rules)
    delete_rule = _unary(governance.delete_rule)
    list_rules = _paged(governance.list_rules)
    roll_back_policy = _unary(governance.roll_back_policy)
    list_writes = _paged(audit.list_writes)
    list_decisions = _paged(audit.list_decisions)
    search = _paged(discovery.search)
    get_impact = _unary(discovery.get_impact)
    list_versions = _paged(discovery.list_versions)
    diff_versions = _unary(discovery.diff_versions)
    register_assets = _unary(upkeep.register_assets)
    put_kind = _unary(upkeep.put_kind)
    delete_kind = _unary(upkeep.delete_kind)
    list_kinds = _unary(upkeep.list_kinds)
    start_crawl = _unary(upkeep.start_crawl)
    list_crawls = _unary(upkeep.list_crawls)
    get_backlog = _unary(upkeep.get_backlog)
    list_dead_letters = _paged(upkeep.list_dead_letters)
    replay_dead_letters = _unary(upkeep.replay_dead_letters)
    delete_dead_letters = _unary(upkeep.delete_dead_letters)
    check_change = _unary(gate.check_change)
    set_compatibility = _unary(gate.set_compatibility)
    list_compatibility = _unary(gate.list_compatibility)
    get_snapshot = _paged(snapshot.get_snapshot)
    reconcile_checks = _unary(snapshot.reconcile_checks)
    list_offline_checks = _paged(snapshot.list_offline_checks)
    import_schemas = _unary(registry.import_schemas)
    list_teams = _unary(ownership.list_teams)
    reorganize = _unary(ownership.reorganize)
    get_trust = _unary(trust.get_trust)
    set_frequency = _unary(trust.set_frequency)
    get_health = _unary(trust.get_health)
    propose_definition = _unary(definitions.propose_definition)
    review_definition = _unary(definitions.review_definition)
    list_definitions = _paged(definitions.list_definitions)
    list_events = _unary(events.list_events)

    def watch(
        self,
        name: str = "",
        *,
        types: Iterable[str] = (),
        cursor: str = "",
        principal: Principal | None = None,
        timeout: float | None = None,
    ) -> events.AsyncWatch:
        """Events from now or from a cursor on. It resumes by itself, and without `timeout` never ends."""
        request = events.watch_request(name, types, cursor, principal)
        return events.AsyncWatch(self._connection, self._channels, self._begin, request, timeout)

    async def decide_stream(
        self,
        requests: Iterable[DecideRequest] | AsyncIterable[DecideRequest],
        *,
        min_revision: int | None = None,
        timeout: float | None = None,
    ) -> AsyncGenerator[Decision, None]:
        """Decide requests as they come, in order, on one stream. `timeout` covers the whole stream.

        `requests` is read by another task. What it raises is raised here, after the decisions before it.
        """
        backlog = AsyncBacklog(
            requests, lambda: self._connection.revision if min_revision is None else min_revision
        )
        attempts = Attempts(self._connection, timeout, prompt=False)
        with closing(backlog):
            while True:
                replica, seconds, metadata = await self._begin(attempts)
                with self._channels.method(replica, "DecideStream") as method:
                    stream = method(backlog.feed(), timeout=seconds, metadata=metadata)
                    try:
                        async for reply in stream:
                            backlog.answered(reply.decision)
                            yield reply.decision
                        if backlog.done:
                            break
                        attempts.failed(replica, None, progressed=backlog.progressed)
                    except grpc.RpcError as error:
                        attempts.failed(replica, error, progressed=backlog.progressed)
                    finally:
                        stream.cancel()
                        backlog.end_feed()
        if backlog.failure:
            raise backlog.failure

    async def close(self) -> None:
        for channel in self._channels.take_all():
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _send(self, call: Call[Result], only: Address | None = None) -> Result:
        for channel in self._channels.take_retired():
            await channel.close()
        request = call.request_after(self._connection.revision)
        attempts = Attempts(self._connection, call.timeout, prompt=call.prompt, only=only)
        while True:
            replica, seconds, metadata = await self._begin(attempts)
            try:
                with self._channels.method(replica, call.rpc) as method:
                    reply = await method(request, timeout=seconds, metadata=metadata)
            except grpc.RpcError as error:
                attempts.failed(replica, error)
                continue
            self._connection.replicas.answered(replica)
            if call.writes:
                self._connection.wrote(reply.revision)
            return call.result(reply)

    async def _begin(self, attempts: Attempts) -> tuple[Address, float, Metadata]:
        replica, pause, seconds = attempts.next()
        if pause:
            await asyncio.sleep(pause)
        if not self._connection.get_token:
            return replica, seconds, self._connection.metadata
        token = self._connection.get_token()
        return replica, seconds, bearer(await token if isinstance(token, Awaitable) else token)

    async def _pages(self, paged: PagedCall[Page, Item]) -> AsyncIterator[Page]:
        token = ""
        while True:
            page = await self._send(paged.page(token))
            token = page.next_page_token
            yield page
            if not token:
                return

    async def _merged_pages(self, paged: PagedCall[Any, Item], on_missing: OnMissing) -> AsyncIterator[Any]:
        merge = Merge(
            await asyncio.to_thread(self._connection.replicas.every, self._connection.seconds(paged.timeout)),
            on_missing,
        )
        while not merge.done:
            for node, token in merge.wanted():
                try:
                    merge.add(node, await self._send(paged.page(token), node))
                except MetagateError as error:
                    merge.failed(node, error)
            yield merge.page()
