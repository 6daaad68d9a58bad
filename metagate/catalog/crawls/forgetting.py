"""Taking out of the inventory what was crawled of mounts that no longer are."""

import asyncio
from collections.abc import Iterable
from functools import partial

from metagate.catalog.crawls.ledger import ACTION, Ledger
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.leasing import LONGEST_PAUSE_SECONDS, run_leased
from metagate.model.errors import MetagateError
from metagate.model.names import fold
from metagate.store.crawls import standings
from metagate.store.store import Store


async def forget_others(store: Store, crawled: Iterable[str]) -> None:
    """Under each mount's own lease, so that a replica which still crawls it keeps it."""

    def stored() -> set[str]:
        with store.view() as view:
            return set(standings(view))

    while True:
        try:
            others = await asyncio.to_thread(stored) - set(map(fold, crawled))
            break
        except MetagateError:
            await asyncio.sleep(LONGEST_PAUSE_SECONDS)
    jobs = (
        run_leased(store, Attempts(ACTION, mount, lambda *_: None), partial(_forget, mount))
        for mount in others
    )
    await asyncio.gather(*jobs)


async def _forget(mount: str, store: Store) -> None:
    await asyncio.to_thread(Ledger(store, mount).forget)
