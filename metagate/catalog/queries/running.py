"""Where a worker's queries run: on its own threads while they are rare, and then in a process of their own.

A thread shares the interpreter's lock with the loop that decides, and so delays decisions. A process of lower
priority does not, but holds a second copy of the policy index.
"""

import asyncio
import logging
import math
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from metagate.catalog.queries.frames import receive, send
from metagate.catalog.queries.ground import Ground, Query
from metagate.catalog.side_work import side_threads
from metagate.catalog.state.live import LiveState
from metagate.store.store import Store

T = TypeVar("T")

# Queries that take less than 1% of a worker's time cannot move the p99 of its decisions.
BUSY_SECONDS, WINDOW_SECONDS = 0.6, 60.0
IDLE_SECONDS = 600.0
STUCK_SECONDS = 30.0
_AT_ONCE = 2
# Above the background process, since somebody is waiting.
_NICENESS = 8
_BUFFER_BYTES = 1 << 20

log = logging.getLogger(__name__)


class Queries:
    """Used only from the serving loop."""

    def __init__(self, state: LiveState, store: Store, address: str | Path) -> None:
        self._state, self._store, self._address = state, store, address
        self._lanes: dict[str, tuple[asyncio.Semaphore, ThreadPoolExecutor]] = {}
        self._spent, self._since, self._used = 0.0, -math.inf, 0.0
        self._keeper: asyncio.Task[None] | None = None
        self._writer: asyncio.StreamWriter | None = None
        self._waiting: dict[int, asyncio.Future[tuple[bool, Any]]] = {}
        self._numbers = count()

    async def run(self, lane: str, query: Query[T], revision: int) -> T:
        """Under a policy that has `revision`. Queries of different lanes never wait for one another."""
        if lane not in self._lanes:
            self._lanes[lane] = asyncio.Semaphore(_AT_ONCE), side_threads(lane)
        slots, threads = self._lanes[lane]
        if self._writer:
            await slots.acquire()
            # The slot is held until the process is done, even if the caller has left.
            (reply := self._ask(query, revision)).add_done_callback(lambda _: slots.release())
            answered, result = await asyncio.shield(reply)
            if answered:
                return result  # type: ignore[no-any-return]
        ground = Ground(self._state.picture, self._state.layout, self._store)
        found, seconds = await asyncio.wrap_future(threads.submit(_timed, query, ground))
        self._count(seconds)
        return found

    def close(self) -> None:
        if self._keeper:
            self._keeper.cancel()
        for _, threads in self._lanes.values():
            threads.shutdown(wait=False, cancel_futures=True)

    def _ask(self, query: Query[object], revision: int) -> asyncio.Future[tuple[bool, Any]]:
        loop, self._used = asyncio.get_running_loop(), time.monotonic()
        reply: asyncio.Future[tuple[bool, Any]] = loop.create_future()
        if (writer := self._writer) and not writer.is_closing():
            send(writer, number := next(self._numbers), revision, self._state.layout, query)
            self._waiting[number] = reply
            watchdog = loop.call_later(STUCK_SECONDS, writer.transport.abort)
            reply.add_done_callback(lambda _: watchdog.cancel())
        else:
            reply.set_result((False, None))
        return reply

    def _count(self, seconds: float) -> None:
        if (now := time.monotonic()) - self._since > WINDOW_SECONDS:
            self._spent, self._since = 0.0, now
        self._spent += seconds
        if self._spent > BUSY_SECONDS and (self._keeper is None or self._keeper.done()):
            self._keeper = asyncio.create_task(self._keep())

    async def _keep(self) -> None:
        log.info("searches and walks are frequent, so a query process is starting")
        try:
            with _started() as (pid, end):
                await self._attend(pid, *await asyncio.open_unix_connection(sock=end, limit=_BUFFER_BYTES))
            log.info("the query process was idle, and has ended")
        except (EOFError, OSError) as error:
            cause = getattr(error, "strerror", None) or "it ended or was stuck"
            log.warning("searches and walks run beside decisions, for lack of a query process: %s", cause)
            await asyncio.sleep(WINDOW_SECONDS)

    async def _attend(self, pid: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Returns when no query has come for a long time."""
        replies = None
        try:
            send(writer, self._address, self._state.layout)
            await receive(reader)
            self._writer, self._used = writer, time.monotonic()
            log.info("the query process has pid %d", pid)
            replies = asyncio.create_task(self._take_replies(reader))
            while not replies.done() and (left := self._used + IDLE_SECONDS - time.monotonic()) > 0:
                await asyncio.wait([replies], timeout=left)
            if replies.done():
                replies.result()
        finally:
            self._writer = None
            if replies:
                replies.cancel()
            writer.transport.abort()
            while self._waiting:
                self._waiting.popitem()[1].set_result((False, None))

    async def _take_replies(self, reader: asyncio.StreamReader) -> None:
        while True:
            number, answered, result = await receive(reader)
            self._waiting.pop(number).set_result((answered, result))
            del result


def _timed(query: Query[T], ground: Ground) -> tuple[T, float]:
    began = time.thread_time()
    return query(ground), time.thread_time() - began


@contextmanager
def _started() -> Iterator[tuple[int, socket.socket]]:
    """A new interpreter, since a worker has threads and cannot be forked."""
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "metagate.catalog.queries.process"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )
        try:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + _NICENESS)
            yield process.pid, ours
        finally:
            process.kill()
            # Freeing its memory takes a while.
            asyncio.get_running_loop().run_in_executor(None, process.wait)
