"""Keeping this node's index up with the store."""

import asyncio
import threading
from contextlib import closing

from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.site import Site
from metagate.catalog.search.indexer import Indexer
from metagate.model.errors import MetagateError
from metagate.store.search_feed import pulse

POLL_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 5.0


async def keep_indexing(site: Site) -> None:
    """On a thread of its own, which a stop does not wait for: what is not committed is indexed again."""
    stopping, loop = threading.Event(), asyncio.get_running_loop()

    def report(job: str, mount: str, ok: bool) -> None:
        if not stopping.is_set():
            loop.call_soon_threadsafe(site.report, job, mount, ok)

    attempts = Attempts("index", "", report)
    threading.Thread(target=_run, args=(site, attempts, stopping), name="indexer", daemon=True).start()
    try:
        await asyncio.Event().wait()
    finally:
        stopping.set()


def _run(site: Site, attempts: Attempts, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            with closing(Indexer(site.store, site.data_dir)) as indexer:
                _follow(site, indexer, attempts, stopping)
            continue
        except Exception as error:
            pause = attempts.failed(error, LONGEST_PAUSE_SECONDS)
        except BaseException as panic:
            pause = attempts.failed(RuntimeError(repr(panic)), LONGEST_PAUSE_SECONDS)
        stopping.wait(pause)


def _follow(site: Site, indexer: Indexer, attempts: Attempts, stopping: threading.Event) -> None:
    """Returns when the index has been damaged or deleted."""
    indexer.resume()
    seen, mounts, more = None, site.mounts, True
    while not stopping.is_set() and indexer.is_intact():
        try:
            beat = pulse(site.store)
        except MetagateError as error:
            # The index is sound, and goes on serving.
            seen = None
            stopping.wait(attempts.failed(error, POLL_SECONDS * 10))
            continue
        if more or beat != seen or mounts is not site.mounts or indexer.is_due():
            seen, mounts = beat, site.mounts
            more = indexer.step(mounts)
            attempts.succeeded()
        if not more:
            stopping.wait(POLL_SECONDS)
