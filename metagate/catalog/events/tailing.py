"""Following the feed for one process: one poll however many readers it has, and none for none."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar, TypeVarTuple

from cachetools import LRUCache

from metagate.catalog.events.pages import LostCursor, Page, read_page
from metagate.model.errors import MetagateError, NotReady
from metagate.store import events
from metagate.store.store import Store

POLL_SECONDS = 0.1
KEPT_PAGES = 16

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

log = logging.getLogger(__name__)


class News:
    """Each who waits for it wakes the next, so that a thousand do not fill one turn of the loop."""

    def __init__(self) -> None:
        self._baton = asyncio.Semaphore(0)

    def set(self) -> None:
        self._baton.release()

    async def wait(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(max(0.0, seconds)), self._baton:
                pass


class Tail:
    """Used from one loop."""

    def __init__(self, store: Store, poll_seconds: float = POLL_SECONDS) -> None:
        self.news = News()
        """Set, and replaced, when the feed has moved. Take it before a read, to wait on after it."""
        self._store = store
        self._poll_seconds = poll_seconds
        self._readers = 0
        self._polling: asyncio.Task[None] | None = None
        self._pages: LRUCache[str, asyncio.Future[Page]] = LRUCache(KEPT_PAGES)
        # Threads of its own, so that a hung store cannot take those that large decisions need.
        self._threads = ThreadPoolExecutor(2, "events")

    @contextmanager
    def following(self) -> Iterator[None]:
        self._readers += 1
        self._polling = self._polling or asyncio.create_task(self._poll())
        try:
            yield
        finally:
            self._readers -= 1
            if not self._readers:
                self._polling.cancel()
                self._polling = None
                self._pages.clear()

    async def page(self, cursor: str) -> Page:
        """Only while `following`. Those at one cursor share one read."""
        reading = self._pages.get(cursor)
        if reading is None or (reading.done() and reading.exception()):
            reading = self._pages[cursor] = asyncio.ensure_future(self.ask(read_page, cursor))
            reading.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(reading)

    async def ask(self, read: Callable[[Store, *Ts], T], *arguments: *Ts) -> T:
        try:
            return await asyncio.wrap_future(self._threads.submit(read, self._store, *arguments))
        except LostCursor:
            raise
        except MetagateError as error:
            # The cause names hosts and accounts, and whoever follows the log has logged it.
            log.debug("events cannot be read: %s", error)
            raise NotReady("the store cannot be read; the server's log says why") from None

    def stir(self) -> None:
        """Have every reader look again."""
        self._pages.clear()
        news, self.news = self.news, News()
        news.set()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _poll(self) -> None:
        last: object = None
        while True:
            try:
                pulse = await self.ask(events.poll)
                seen: object = (pulse.done is None, pulse.floor, pulse.last)
            except Exception:
                # Each reader then meets the fault for itself, and can turn to another replica.
                seen = object()
            if seen != last:
                last = seen
                self.stir()
            await asyncio.sleep(self._poll_seconds)
