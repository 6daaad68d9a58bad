"""Sending each webhook its events, at least once and in order. Each has a lease and a cursor of its own."""

import asyncio
import logging
import random
import time
from collections.abc import Sequence
from contextlib import closing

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
from metagate.catalog.jobs.waiting import wait_for_event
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

log = logging.getLogger(__name__)


class Place(msgspec.Struct, frozen=True):
    """How far a webhook has got. It is stored, so later releases must read it."""

    cursor: str = ""
    failing_since: float = 0.0
    pause: float = 0.0
    """The last one, before its jitter."""
    due: float = 0.0


async def keep_delivering(site: Site, hooks: Sequence[Webhook], started: float) -> None:
    """A webhook that the store has not met gets the events since the time `started`."""
    with closing(Tail(site.store, POLL_SECONDS)) as tail, tail.following():
        await asyncio.gather(*(_Courier(site, tail, hook, started).run() for hook in hooks))


class _Courier:
    def __init__(self, site: Site, tail: Tail, hook: Webhook, started: float) -> None:
        self._site = site
        self._tail = tail
        self._hook = hook
        self._started = started
        self._mark = f"webhook {hook.title}"
        self._label = f'the webhook "{hook.title}"'
        self._attempts = Attempts(f"webhook:{hook.title}", "", site.report, self._label)

    async def run(self) -> None:
        while True:
            try:
                news, place = self._tail.news, await self._tail.ask(self._load)
                if (wait := place.due - time.time()) > 0:
                    await asyncio.sleep(min(wait, LOOK_SECONDS))
                elif await self._has_work(place):
                    await run_leased(self._site.store, self._attempts, self._deliver)
                else:
                    await wait_for_event(news, LOOK_SECONDS)
            except Exception as error:
                await asyncio.sleep(self._attempts.failed(error, LONGEST_PAUSE_SECONDS))

    async def _has_work(self, place: Place) -> bool:
        try:
            if place.cursor:
                return bool((await self._tail.page(place.cursor)).items)
        except LostCursor:
            pass
        return bool(await self._tail.ask(cursor_at, Point(0, 0)))

    async def _deliver(self, store: Store) -> None:
        """Until nothing is left, or a retry has to wait."""
        saved = place = await self._tail.ask(self._load)
        interest, save_at = Interest(self._hook.name, self._hook.types, self._site.names), 0.0

        async def save() -> None:
            nonlocal saved, save_at
            if place != saved:
                await asyncio.to_thread(self._save, store, place)
            saved, save_at = place, time.monotonic() + SAVE_SECONDS

        place = place if place.cursor else Place(await self._tail.ask(cursor_before, self._started))
        await save()
        async with open_session(self._hook) as session:
            while place.cursor and place.due <= time.time():
                try:
                    items = (await self._tail.page(place.cursor)).items
                except LostCursor:
                    place = await self._after_loss(place)
                    break
                for item in items:
                    if interest.wants(item.event.type, item.paths):
                        place = await self._send(session, item.event, place)
                    else:
                        place = replace(place, cursor=item.event.cursor)
                    if place.cursor != item.event.cursor:
                        break
                    if time.monotonic() > save_at:
                        await save()
                if not items:
                    break
        await save()

    async def _send(self, session: aiohttp.ClientSession, event: Event, place: Place) -> Place:
        try:
            await post(session, self._hook, event)
        except Undelivered as error:
            self._attempts.failed(error, LONGEST_RETRY_SECONDS)
            now = time.time()
            since = place.failing_since or now
            if now - max(since, event.time.ToMicroseconds() / 1e6) >= self._hook.give_up_after:
                self._lose(f"gave up on the {event.type} event {event.cursor}: {error}")
                return Place(event.cursor, since)
            pause = min(max(2 * place.pause, FIRST_RETRY_SECONDS), LONGEST_RETRY_SECONDS)
            wait = max(pause * random.uniform(0.8, 1.2), min(error.retry_after, LONGEST_RETRY_AFTER_SECONDS))
            return Place(place.cursor, since, pause, now + wait)
        self._attempts.succeeded()
        return Place(event.cursor)

    async def _after_loss(self, place: Place) -> Place:
        if not (oldest := await self._tail.ask(cursor_at, Point(0, 0))):
            return place
        self._lose(
            "may have missed events, which were pruned or lost to a restore; it goes on from the oldest"
        )
        return replace(place, cursor=oldest)

    def _lose(self, what: str) -> None:
        log.error("%s %s", self._label, what)
        self._site.report(f"webhook_lost:{self._hook.title}", "", False)

    def _load(self, store: Store) -> Place:
        with store.view() as view:
            return msgspec.json.decode(view.mark(self._mark) or "{}", type=Place)

    def _save(self, store: Store, place: Place) -> None:
        with store.write(Intent("webhook")) as transaction:
            transaction.set_mark(self._mark, msgspec.json.encode(place).decode())
