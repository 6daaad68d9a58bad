"""Watching events, across broken connections and from one replica to the next."""

import asyncio
import math
import random
import time
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterable
from typing import Self

import grpc

from metagate.client.addresses import Address
from metagate.client.attempts import Attempts
from metagate.client.channels import Channels
from metagate.client.connection import Connection
from metagate.client.credentials import Metadata
from metagate.client.described import Call, several
from metagate.model.errors import Cancelled, DeadlineExceeded, MetagateError, ResourceExhausted, Unavailable
from metagate.v1 import events_pb2 as api
from metagate.v1.model_pb2 import Principal

_PAUSE_SECONDS = 1.0

Begun = tuple[Address, float, Metadata]


def list_events(
    name: str = "",
    *,
    types: Iterable[str] = (),
    cursor: str = "",
    wait_seconds: int = 0,
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[api.ListEventsResponse]:
    """The next events behind a cursor, and the cursor to pass next time. It can wait for the first."""
    request = api.ListEventsRequest(
        name=name, types=several(types), cursor=cursor, principal=principal, wait_seconds=wait_seconds
    )
    return Call("ListEvents", request, timeout)


def watch_request(
    name: str, types: Iterable[str], cursor: str, principal: Principal | None
) -> api.WatchRequest:
    return api.WatchRequest(name=name, types=several(types), cursor=cursor, principal=principal)


class _Watch:
    def __init__(self, connection: Connection, request: api.WatchRequest, timeout: float | None) -> None:
        self._connection = connection
        self._request = request
        self._timeout = math.inf if timeout is None else timeout
        self._deadline = time.monotonic() + self._timeout
        self._attempts = self._new_attempts()
        self._unread: deque[api.Event] = deque()
        self._given = request.cursor
        self._begun = False
        self._closed = False

    @property
    def cursor(self) -> str:
        """From where another watch would go on: behind the last event that this one has given."""
        return self._given if self._unread else self._request.cursor

    def _take(self) -> api.Event:
        event = self._unread.popleft()
        self._given = event.cursor
        return event

    def _answered(self, replica: Address, reply: api.WatchResponse) -> None:
        self._connection.replicas.answered(replica)
        self._given, self._request.cursor = self._request.cursor, reply.cursor
        self._unread.extend(reply.events)
        self._begun = True

    def _pause_after(self, error: MetagateError) -> float:
        """Raises what ends the watch. A server that was never reached is more likely a wrong address."""
        self._connection.require_open()
        if not self._begun:
            raise error
        left = self._deadline - time.monotonic()
        if left <= 0 or isinstance(error, DeadlineExceeded):
            raise DeadlineExceeded(f"the watch has lasted its {self._timeout:g} s") from None
        if not isinstance(error, Unavailable | ResourceExhausted | Cancelled):
            raise error
        self._attempts = self._new_attempts()
        return min(left, _PAUSE_SECONDS * random.uniform(0.5, 1.5))

    def _new_attempts(self) -> Attempts:
        return Attempts(self._connection, self._deadline - time.monotonic(), prompt=False)


class Watch(_Watch):
    """Events as they happen, each once and in order. One thread iterates it, and any may close it."""

    def __init__(
        self,
        connection: Connection,
        channels: Channels[grpc.Channel],
        begin: Callable[[Attempts], Begun],
        request: api.WatchRequest,
        timeout: float | None,
    ) -> None:
        super().__init__(connection, request, timeout)
        self._cancel: Callable[[], object] = lambda: None
        self._replies = self._listen(channels, begin)
        # Now, so that what the caller does next is seen.
        next(self._replies)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> api.Event:
        while not (self._unread or self._closed):
            next(self._replies)
        if self._closed:
            raise StopIteration
        return self._take()

    def close(self) -> None:
        self._closed = True
        self._cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
        self._replies.close()

    def _listen(
        self, channels: Channels[grpc.Channel], begin: Callable[[Attempts], Begun]
    ) -> Generator[bool, None, None]:
        while not self._closed:
            try:
                replica, seconds, metadata = begin(self._attempts)
                with channels.method(replica, "Watch") as method:
                    stream, answered = method(self._request, timeout=seconds, metadata=metadata), False
                    self._cancel = stream.cancel
                    try:
                        for reply in () if self._closed else stream:
                            self._answered(replica, reply)
                            answered = True
                            yield True
                        self._attempts.failed(replica, None, progressed=answered)
                    except grpc.RpcError as error:
                        self._attempts.failed(replica, error, progressed=answered)
                    finally:
                        stream.cancel()
            except MetagateError as error:
                if not self._closed:
                    time.sleep(self._pause_after(error))


class AsyncWatch(_Watch):
    """`Watch` for asyncio. It begins at `async with`, or else when it is first iterated."""

    def __init__(
        self,
        connection: Connection,
        channels: Channels[grpc.aio.Channel],
        begin: Callable[[Attempts], Awaitable[Begun]],
        request: api.WatchRequest,
        timeout: float | None,
    ) -> None:
        super().__init__(connection, request, timeout)
        self._channels = channels
        self._begin = begin
        self._replies = self._listen()
        self._reading: asyncio.Task[bool] | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> api.Event:
        while not (self._unread or self._closed):
            await self._read()
        if self._closed:
            raise StopAsyncIteration
        return self._take()

    async def close(self) -> None:
        self._closed = True
        if self._reading:
            self._reading.cancel()
            await asyncio.gather(self._reading, return_exceptions=True)
        await self._replies.aclose()

    async def __aenter__(self) -> Self:
        try:
            if not self._begun:
                await self._read()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _read(self) -> None:
        """In a task, so that a wait for the next event can be given a timeout, and the watch goes on."""
        reading = self._reading = self._reading or asyncio.ensure_future(anext(self._replies, False))
        await asyncio.wait([reading])
        self._reading = None
        self._closed = self._closed or not reading.result()

    async def _listen(self) -> AsyncGenerator[bool, None]:
        while True:
            try:
                replica, seconds, metadata = await self._begin(self._attempts)
                with self._channels.method(replica, "Watch") as method:
                    stream, answered = method(self._request, timeout=seconds, metadata=metadata), False
                    try:
                        while (reply := await stream.read()) is not grpc.aio.EOF:
                            self._answered(replica, reply)
                            answered = True
                            yield True
                        self._attempts.failed(replica, None, progressed=answered)
                    except grpc.RpcError as error:
                        self._attempts.failed(replica, error, progressed=answered)
                    except asyncio.CancelledError:
                        # Closing the client cancels its calls.
                        if not self._closed:
                            self._connection.require_open()
                        raise
                    finally:
                        stream.cancel()
            except MetagateError as error:
                await asyncio.sleep(self._pause_after(error))
