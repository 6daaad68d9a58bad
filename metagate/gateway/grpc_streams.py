"""Answering the messages of a stream in order.

Those that have already arrived are answered in a row, which takes a third less CPU than going through
gRPC and the kernel between each two: that pushes the interpreter out of the processor's caches.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from google.protobuf.message import Message

from metagate.model.errors import Cancelled, NotReady

# About a millisecond of work.
_MOST_MESSAGES, _MOST_BYTES = 16, 16 * 1024
# A message that gRPC already holds reaches Python within this many turns of the loop.
_TURNS = 3
STALL_SECONDS = 60.0


async def send_in_time(context: Any, reply: Message) -> None:
    """A reader that has stopped must not keep its place among the watches."""
    # Cancelling a write would leave gRPC with an operation that nobody awaits.
    writing = asyncio.ensure_future(context.write(reply.SerializeToString()))
    writing.add_done_callback(lambda done: done.cancelled() or done.exception())
    if not (await asyncio.wait([writing], timeout=STALL_SECONDS))[0]:
        raise NotReady(f"nothing was read for {STALL_SECONDS:.0f} s; call again with the last cursor")
    if writing.exception():
        raise Cancelled("the reader has gone")


async def answer_all(context: Any, answer: Callable[[bytes], Awaitable[bytes]]) -> None:
    """If `answer` raises, the replies before it are still sent."""
    inbox, outbox = _Inbox(context), _Outbox(context)
    try:
        while messages := await inbox.take():
            try:
                for message in messages:
                    if outbox.replies:
                        outbox.send_meanwhile()
                    outbox.replies.append(await answer(message))
            except Exception:
                await outbox.send()
                raise
            await outbox.send()
    finally:
        await _end(inbox.reading)
        await _end(outbox.sending)


class _Inbox:
    def __init__(self, context: Any) -> None:
        self._messages: list[bytes] = []
        self._bytes = 0
        self._ended = False
        self._news, self._room = asyncio.Event(), asyncio.Event()
        self.reading = asyncio.create_task(self._read(context))

    async def take(self) -> list[bytes]:
        """Empty at the end of the stream."""
        seen = 0
        # A message that was waiting is the sign of more behind it.
        while seen < len(self._messages) < _MOST_MESSAGES:
            seen = len(self._messages)
            for _ in range(_TURNS):
                await asyncio.sleep(0)
        if not (self._messages or self._ended):
            self._news.clear()
            await self._news.wait()
        if not self._messages:
            await self.reading
        messages, self._messages, self._bytes = self._messages, [], 0
        self._room.set()
        return messages

    async def _read(self, context: Any) -> None:
        try:
            while (message := await context.read()) is not grpc.aio.EOF:
                self._messages.append(message)
                self._bytes += len(message)
                self._news.set()
                if len(self._messages) >= _MOST_MESSAGES or self._bytes >= _MOST_BYTES:
                    self._room.clear()
                    await self._room.wait()
        finally:
            self._ended = True
            self._news.set()


class _Outbox:
    def __init__(self, context: Any) -> None:
        self.replies: deque[bytes] = deque()
        self.sending: asyncio.Task[None] | None = None
        self._context = context

    def send_meanwhile(self) -> None:
        """In case the next answer has to wait, as for a revision."""
        if self.sending and self.sending.done():
            self.sending.result()
        elif self.sending:
            return
        self.sending = asyncio.create_task(self._write())

    async def send(self) -> None:
        if self.sending:
            await self.sending
            self.sending = None
        await self._write()

    async def _write(self) -> None:
        while self.replies:
            await self._context.write(self.replies.popleft())


async def _end(task: asyncio.Task[None] | None) -> None:
    if task:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
