"""Sending each webhook its events, at least once and in order. Each has a lease and a cursor of its own."""

import asyncio
import logging
import random
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

import aiohttp
import msgspec
from msgspec.structs import replace

from metagate.catalog.events.interests import Interest
from metagate.catalog.events.pages import LostCursor, cursor_at, cursor_before
from metagate.catalog.events.posting import Undelivered, open_session, post
from metagate.catalog.events.settings import Webhook
from metagate.catalog.events.tailing import Tail
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.leasing import LONGEST_PAUSE_SECONDS, run_leased
from metagate.catalog.jobs.site import Site
from metagate.store.events import Point
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.v1.events_pb2 import Event

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1.0, 600.0
LONGEST_RETRY_AFTER_SECONDS = 3_600.0
# What was sent since the last save is sent again after a crash.
SAVE_SECONDS = 0.5
POLL_SECONDS = 0.2
# Another replica may have left a retry behind, which moves nothing in the feed.
LOOK_SECONDS = 30.0
# The lease is kept through this much quiet, since taking it is a write.
LINGER_SECONDS = 1.0

Count = Callable[[str, str], None]
"""Takes a webhook, and `delivered`, `failed`, `abandoned` or `missed`. An empty text only makes it known."""

log = logging.getLogger(__name__)


class Place(msgspec.Struct, frozen=True):
    """How far a webhook has got. It is stored, so later releases must read it."""

    cursor: str = ""
    failing_since: float = 0.0
    pause: float = 0.0
    """The last one, before its jitter."""
    due: float = 0.0


async def keep_delivering(site: Site, hooks: Sequence[Webhook], started: float, count: Count) -> None:
    """A webhook that the store has not met gets the events since the time `started`."""
    with closing(Tail(site.store, POLL_SECONDS)) as tail, tail.following():
        await asyncio.gather(*(_Courier(site, tail, hook, started, count).run() for hook in hooks))


class _Courier:
    def __init__(self, site: Site, tail: Tail, hook: Webhook, started: float, count: Count) -> None:
        self._site = site
        self._tail = tail
        self._hook = hook
        self._started = started
        self._mark = f"webhook {hook.title}"
        self._label = f'the webhook "{hook.title}"'
        self._attempts = Attempts(f"webhook:{hook.title}", "", site.report, self._label)
        self._count = partial(count, hook.title)
        self._count("")
        # From the stored cursor to a later one, with nothing for this webhook between them.
        self._passed = ("", "")
        self._save_passed_at = 0.0

    async def run(self) -> None:
        while True:
            try:
                news, place = self._tail.news, await self._tail.ask(self._load)
                if (wait := place.due - time.time()) > 0:
                    await asyncio.sleep(min(wait, LOOK_SECONDS))
                elif await self._has_work(place):
                    await run_leased(self._site.store, self._attempts, self._deliver)
                else:
                    await news.wait(LOOK_SECONDS)
            except Exception as error:
                await asyncio.sleep(self._attempts.failed(error, LONGEST_PAUSE_SECONDS))

    async def _has_work(self, place: Place) -> bool:
        """Unwanted events are passed without the lease, and saved as passed only now and then."""
        if not place.cursor:
            return bool(await self._tail.ask(cursor_before, self._started))
        cursor, interest = self._beyond_passed(place).cursor, self._interest()
        try:
            while True:
                page = await self._tail.page(cursor)
                if any(map(interest.wants_item, page.items)):
                    return True
                if not page.items:
                    return cursor != place.cursor and time.monotonic() > self._save_passed_at
                cursor = page.items[-1].event.cursor
                self._passed = (place.cursor, cursor)
        except LostCursor:
            return bool(await self._tail.ask(cursor_at, Point(0, 0)))

    def _beyond_passed(self, place: Place) -> Place:
        return replace(place, cursor=self._passed[1]) if place.cursor == self._passed[0] else place

    def _interest(self) -> Interest:
        return Interest(self._hook.name, self._hook.types, self._site.names)

    async def _deliver(self, store: Store) -> None:
        """Until nothing is left, or a retry has to wait."""
        saved = await self._tail.ask(self._load)
        place, interest = self._beyond_passed(saved), self._interest()
        save_at, quiet_at = 0.0, time.monotonic()

        async def save() -> None:
            nonlocal saved, save_at
            if place != saved:
                await asyncio.to_thread(self._save, store, place)
            saved, save_at = place, time.monotonic() + SAVE_SECONDS
            self._save_passed_at = time.monotonic() + LOOK_SECONDS

        place = place if place.cursor else Place(await self._tail.ask(cursor_before, self._started))
        await save()
        async with open_session(self._hook) as session:
            while place.cursor and place.due <= time.time():
                try:
                    news, items = self._tail.news, (await self._tail.page(place.cursor)).items
                except LostCursor:
                    place = await self._after_loss(place)
                    break
                for item in items:
                    if interest.wants_item(item):
                        place = await self._send(session, item.event, place)
                        quiet_at = time.monotonic() + LINGER_SECONDS
                    else:
                        place = replace(place, cursor=item.event.cursor)
                    if place.cursor != item.event.cursor:
                        break
                    if time.monotonic() > save_at:
                        await save()
                if not items:
                    if time.monotonic() >= quiet_at:
                        break
                    await save()
                    await news.wait(quiet_at - time.monotonic())
        await save()

    async def _send(self, session: aiohttp.ClientSession, event: Event, place: Place) -> Place:
        try:
            await post(session, self._hook, event)
        except Undelivered as error:
            self._attempts.failed(error, LONGEST_RETRY_SECONDS)
            self._count("failed")
            now = time.time()
            since = place.failing_since or now
            if now - max(since, event.time.ToMicroseconds() / 1e6) >= self._hook.give_up_after:
                self._lose("abandoned", f"gave up on the {event.type} event {event.cursor}: {error}")
                return Place(event.cursor, since)
            pause = min(max(2 * place.pause, FIRST_RETRY_SECONDS), LONGEST_RETRY_SECONDS)
            wait = max(pause * random.uniform(0.8, 1.2), min(error.retry_after, LONGEST_RETRY_AFTER_SECONDS))
            return Place(place.cursor, since, pause, now + wait)
        self._attempts.succeeded()
        self._count("delivered")
        return Place(event.cursor)

    async def _after_loss(self, place: Place) -> Place:
        if not (oldest := await self._tail.ask(cursor_at, Point(0, 0))):
            return place
        self._lose("missed", "may have missed events, which were pruned or lost to a restore")
        return replace(place, cursor=oldest)

    def _lose(self, outcome: str, what: str) -> None:
        log.error("%s %s", self._label, what)
        self._count(outcome)

    def _load(self, store: Store) -> Place:
        with store.view() as view:
            return msgspec.json.decode(view.mark(self._mark) or "{}", type=Place)

    def _save(self, store: Store, place: Place) -> None:
        with store.write(Intent("webhook")) as transaction:
            transaction.set_mark(self._mark, msgspec.json.encode(place).decode())
