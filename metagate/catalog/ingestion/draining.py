"""The background jobs of ingestion."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from metagate.catalog.ingestion.drain import Drain
from metagate.catalog.ingestion.settings import IngestionSettings
from metagate.catalog.jobs.site import Site
from metagate.model.errors import Aborted, MetagateError
from metagate.store import dead_letters, inbox
from metagate.store.store import Store

POLL_SECONDS = 0.25
# A step, and each job that it wakes, costs as much as hundreds of events. So a stream of them gathers longer.
BUSY_POLL_SECONDS = 1.5
BUSY_EVENTS = 200
MEASURE_SECONDS = 1.0
# A replica that lost to another leaves the work to that one for so long.
YIELD_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 5.0

Publish = Callable[[int, float | None, int], None]
"""Takes the events that wait, when the oldest was accepted, and the number of dead letters."""

log = logging.getLogger(__name__)


async def keep_ingesting(site: Site, settings: IngestionSettings, publish: Publish, *, durable: bool) -> None:
    stopping = threading.Event()
    works = [asyncio.to_thread(_keep_draining, site, stopping), _keep_measuring(site.store, publish)]
    if settings.kafka and not durable:
        log.error("Kafka is not read, since its events would be lost with this server's temporary store")
    elif settings.kafka:
        from metagate.catalog.ingestion.kafka import keep_consuming

        works.append(keep_consuming(site, settings.kafka, settings.max_backlog))
    try:
        await asyncio.gather(*works)
    finally:
        stopping.set()


def _keep_draining(site: Site, stopping: threading.Event) -> None:
    drain, attempts, pause, failing = Drain(site.store, site.names), site.attempts("ingest"), 0.0, True
    while not stopping.wait(pause):
        began = time.monotonic()
        try:
            count = drain.step()
        except Aborted:
            pause = YIELD_SECONDS
        except Exception as error:
            pause, failing = attempts.failed(error, LONGEST_PAUSE_SECONDS), True
        else:
            if count or failing:
                attempts.succeeded()
            period = BUSY_POLL_SECONDS if count >= BUSY_EVENTS else POLL_SECONDS
            pause = 0.0 if drain.is_behind else max(0.0, began + period - time.monotonic())
            failing = False


async def _keep_measuring(store: Store, publish: Publish) -> None:
    def measure() -> None:
        with store.database.asking() as connection:
            backlog = inbox.backlog(connection)
            publish(backlog.events, backlog.oldest_time, dead_letters.count(connection))

    while True:
        with suppress(MetagateError):
            await asyncio.to_thread(measure)
        await asyncio.sleep(MEASURE_SECONDS)
