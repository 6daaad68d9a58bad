"""One write for all the requests that arrived during the last."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from metagate.model.errors import ResourceExhausted
from metagate.store.inbox import Event

MOST_WAITING_BYTES = 64 << 20
_WRITE_BYTES = 4 << 20
# SQLite has no queue for its lock, so other writers get in only through a gap.
_REST_SECONDS = 0.005


class GroupCommit:
    """Used only from the serving loop."""

    def __init__(self, write: Callable[[list[Event]], None]) -> None:
        self._write = write
        self._thread = ThreadPoolExecutor(1, "inbox")
        self._waiting: list[tuple[Sequence[Event], int, asyncio.Future[None]]] = []
        self._bytes = 0
        self._task: asyncio.Task[None] | None = None

    async def commit(self, events: Sequence[Event], size: int) -> None:
        if self._bytes >= MOST_WAITING_BYTES:
            raise ResourceExhausted("events arrive faster than the store takes them; try again later")
        done = asyncio.get_running_loop().create_future()
        self._waiting.append((events, size, done))
        self._bytes += size
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._work())
        await done

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _work(self) -> None:
        while self._waiting:
            events: list[Event] = []
            waiters, total = [], 0
            while self._waiting and total < _WRITE_BYTES:
                some, size, done = self._waiting.pop(0)
                events += some
                total += size
                waiters.append(done)
            fault = None
            try:
                await asyncio.wrap_future(self._thread.submit(self._write, events))
            except Exception as error:
                fault = error
            self._bytes -= total
            for done in waiters:
                if done.cancelled():
                    continue
                if fault:
                    done.set_exception(fault)
                else:
                    done.set_result(None)
            await asyncio.sleep(_REST_SECONDS)
