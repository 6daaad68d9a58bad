"""`Watch` and `ListEvents`: the events that a principal may see."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import AsyncGenerator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from metagate.catalog.caller import Caller, Role
from metagate.catalog.events.audience import Audience
from metagate.catalog.events.interests import Interest
from metagate.catalog.events.pages import OLDEST, Item, Page, check_cursor, cursor_at
from metagate.catalog.events.tailing import Tail
from metagate.catalog.serving import Serving
from metagate.model.errors import InvalidArgument, NotReady, ResourceExhausted
from metagate.store import events
from metagate.store.events import Point
from metagate.v1 import events_pb2 as api

HEARTBEAT_SECONDS = 5.0
MOST_WAIT_SECONDS = 30
MOST_FOR_ONE_READER = 100
# How long one reply may take over events that it leaves out.
SCAN_SECONDS = 1.0
# How long "from now" waits for the events of earlier writes to be made, and for a new store's feed.
CATCH_UP_SECONDS, BEGIN_SECONDS = 2.0, 15.0
_RETRY_SECONDS = 0.05
_AT_ONCE = 4
# Of the caller's remaining time, so that it gets an empty reply and not an error.
_DEADLINE_SHARE = 0.8

Request = api.WatchRequest | api.ListEventsRequest


class Watching:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving
        self._tail = Tail(serving.store)
        # A thousand watchers take turns, a few at a time and on one thread, and leave the loop to decisions.
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._sifting = ThreadPoolExecutor(1, "events-sifter")
        self._readers: Counter[str] = Counter()
        self._stopping = False

    async def watch(
        self, request: api.WatchRequest, caller: Caller
    ) -> AsyncGenerator[api.WatchResponse, None]:
        with self._entered(request, caller) as interest:
            cursor, wait = await self._start(request.cursor), 0.0
            while not self._stopping:
                reply = await self._next(request, caller, interest, cursor, wait)
                yield api.WatchResponse(events=reply.events, cursor=reply.cursor)
                cursor, wait = reply.cursor, HEARTBEAT_SECONDS
        raise NotReady("this server is stopping; call again with the last cursor")

    async def list_events(self, request: api.ListEventsRequest, caller: Caller) -> api.ListEventsResponse:
        if request.wait_seconds < 0:
            raise InvalidArgument("wait_seconds must not be negative")
        with self._entered(request, caller) as interest:
            cursor = await self._start(request.cursor)
            left = math.inf if caller.deadline is None else caller.deadline - time.monotonic()
            wait = min(request.wait_seconds, MOST_WAIT_SECONDS, left * _DEADLINE_SHARE)
            return await self._next(request, caller, interest, cursor, wait)

    def wind_down(self) -> None:
        self._stopping = True
        self._tail.stir()

    def close(self) -> None:
        self._tail.close()
        self._sifting.shutdown(wait=False, cancel_futures=True)

    @contextmanager
    def _entered(self, request: Request, caller: Caller) -> Iterator[Interest]:
        self._serving.principals.optional(request, caller)
        check_cursor(request.cursor)
        interest, name = Interest(request.name, request.types, self._serving.names), caller.identity.name
        if caller.identity.role is Role.READER and self._readers[name] >= MOST_FOR_ONE_READER:
            raise ResourceExhausted(
                f'"{name}" has {MOST_FOR_ONE_READER} watches open here, which is the limit'
            )
        self._readers[name] += 1
        try:
            with self._tail.following():
                yield interest
        finally:
            self._readers[name] -= 1
            if not self._readers[name]:
                del self._readers[name]

    async def _start(self, cursor: str) -> str:
        if cursor not in ("", OLDEST):
            return cursor
        began, pulse = time.monotonic(), await self._tail.ask(events.poll)
        now = pulse.now
        while not self._stopping and (waited := time.monotonic() - began) < BEGIN_SECONDS:
            caught_up = pulse.done and (pulse.done.reaches(now) or waited > CATCH_UP_SECONDS)
            if caught_up and (found := await self._tail.ask(cursor_at, Point(0, 0) if cursor else now)):
                return found
            await asyncio.sleep(_RETRY_SECONDS)
            pulse = await self._tail.ask(events.poll)
        raise NotReady("the feed of events has not begun; the server's log may say why")

    async def _next(
        self, request: Request, caller: Caller, interest: Interest, cursor: str, wait: float
    ) -> api.ListEventsResponse:
        began = time.monotonic()
        while True:
            async with self._turns:
                news, page = self._tail.news, await self._tail.page(cursor)
                shown = await self._shown(request, caller, interest, page)
            cursor = page.items[-1].event.cursor if page.items else cursor
            spent = time.monotonic() - began
            if shown or self._stopping or spent >= (max(wait, SCAN_SECONDS) if page.more else wait):
                return api.ListEventsResponse(events=shown, cursor=cursor, more=page.more)
            if not page.more:
                await news.wait(wait - spent)

    async def _shown(
        self, request: Request, caller: Caller, interest: Interest, page: Page
    ) -> Sequence[api.Event]:
        if not page.items:
            return ()
        audience = None
        picture = await self._serving.state.at_least(page.revision, caller.deadline)
        if subject := self._serving.principals.optional(request, caller):
            engine = caller.identity.role is Role.ENGINE and not request.HasField("principal")
            audience = Audience(self._serving, picture, subject, engine=engine)
        return await asyncio.wrap_future(self._sifting.submit(_sift, page.items, interest, audience))


def _sift(items: Sequence[Item], interest: Interest, audience: Audience | None) -> list[api.Event]:
    # An event about many names is matched by its visible part, or a name could be probed.
    wanted = (item for item in items if (audience and item.record.scopes) or interest.wants_item(item))
    shown = (audience.shown(item, interest) if audience else item.event for item in wanted)
    return [event for event in shown if event is not None]
