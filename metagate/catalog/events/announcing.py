"""The background jobs of the feed: making its events, and sending them to webhooks."""

import asyncio
import time
from collections.abc import Callable

from metagate.catalog.events.announcer import Announcer
from metagate.catalog.events.settings import EventSettings
from metagate.catalog.jobs.leasing import LONGEST_PAUSE_SECONDS, run_leased
from metagate.catalog.jobs.site import Site
from metagate.store import events
from metagate.store.events import Pulse
from metagate.store.store import Store

POLL_SECONDS = 0.2
BUSY_POLL_SECONDS = 0.1
# The lease is given back after this much quiet, so that an idle server does not write.
LINGER_SECONDS = 1.5
PRUNE_SECONDS = 60.0

# The supervisor imports this before it forks, so no write that its workers accept is older.
STARTED = time.time()


async def keep_announcing(site: Site, settings: EventSettings, count: Callable[[str, str], None]) -> None:
    """`count` is as `delivering.Count`."""
    works = [_keep_making(site, settings)]
    if settings.webhooks:
        from metagate.catalog.events.delivering import keep_delivering

        works.append(keep_delivering(site, settings.webhooks, STARTED, count))
    await asyncio.gather(*works)


async def _keep_making(site: Site, settings: EventSettings) -> None:
    announcer, attempts = Announcer(site, settings, STARTED), site.attempts("announce")
    look_at, stale = 0.0, False

    async def look() -> Pulse:
        nonlocal look_at, stale
        pulse = await asyncio.to_thread(events.poll, site.store)
        if time.monotonic() >= look_at or pulse.last - pulse.floor > 1.1 * settings.max_count:
            stale = await asyncio.to_thread(announcer.has_stale, site.store)
            look_at = time.monotonic() + min(PRUNE_SECONDS, settings.max_age / 4)
            if pulse.done == pulse.now and not stale:
                attempts.succeeded()
        return pulse

    async def work(store: Store) -> None:
        nonlocal stale
        quiet_at = time.monotonic() + LINGER_SECONDS
        while time.monotonic() < quiet_at:
            pulse = await look()
            if stale:
                await asyncio.to_thread(announcer.prune, store)
                stale = False
            if pulse.done != pulse.now:
                await asyncio.to_thread(announcer.announce, store)
                attempts.succeeded()
                quiet_at = time.monotonic() + LINGER_SECONDS
            await asyncio.sleep(BUSY_POLL_SECONDS)

    while True:
        try:
            pulse = await look()
            if pulse.now.revision and (stale or pulse.done != pulse.now):
                await run_leased(site.store, attempts, work)
            await asyncio.sleep(POLL_SECONDS)
        except Exception as error:
            await asyncio.sleep(attempts.failed(error, LONGEST_PAUSE_SECONDS))
