"""The job that carries tags along column lineage. One replica runs it at a time."""

import asyncio

from metagate.catalog.classification.propagator import Propagator
from metagate.catalog.jobs.leasing import LONGEST_PAUSE_SECONDS, run_leased
from metagate.catalog.jobs.site import Site
from metagate.catalog.state.entries import FILE_PROPAGATIONS, PROPAGATED_TAGS
from metagate.catalog.state.tailing import PROPAGATE
from metagate.model.errors import MetagateError
from metagate.store.records import NOWHERE, Position
from metagate.store.store import Store

POLL_SECONDS = 0.25
IDLE_SECONDS = 1.0


async def keep_propagating(site: Site) -> None:
    """Until the policy has a `propagate`, it holds no lease and reads only the store's revision."""
    attempts, seen = site.attempts(PROPAGATE), NOWHERE

    async def work(store: Store) -> None:
        propagator = await asyncio.to_thread(Propagator, site, store)
        while True:
            busy = await asyncio.to_thread(propagator.run_round)
            attempts.succeeded()
            if not propagator.is_needed:
                return
            await asyncio.sleep(0 if busy else POLL_SECONDS)

    while True:
        try:
            seen, needed = await asyncio.to_thread(_look, site.store, seen)
        except MetagateError:
            # The workers log that the store is down.
            await asyncio.sleep(LONGEST_PAUSE_SECONDS)
            continue
        await (run_leased(site.store, attempts, work) if needed else asyncio.sleep(IDLE_SECONDS))


def _look(store: Store, seen: Position) -> tuple[Position, bool]:
    """Gives the last position at which there was nothing to do, and whether there is now."""
    if store.position() == seen:
        return seen, False
    with store.view() as view:
        needed = any(next(view.values(kind.name), None) for kind in (FILE_PROPAGATIONS, PROPAGATED_TAGS))
        return seen if needed else view.position, needed
