"""When each mount was last crawled, by any replica."""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from metagate.model.errors import MetagateError
from metagate.model.names import fold
from metagate.store.crawls import last_successes
from metagate.store.store import Store

POLL_SECONDS = 2.0

Publish = Callable[[Mapping[str, float]], None]
"""Takes a time for each mount that is crawled."""


async def keep_publishing(store: Store, mounts: Collection[str], publish: Publish) -> None:
    """A mount that no crawl has got through counts from now, so that it ages too."""

    def stored() -> dict[str, float]:
        with store.view() as view:
            return last_successes(view)

    publish(times := dict.fromkeys(mounts, time.time()))
    while mounts:
        # The jobs themselves report a store that is down.
        with suppress(MetagateError):
            found = await asyncio.to_thread(stored)
            if (new := {mount: found.get(fold(mount), times[mount]) for mount in mounts}) != times:
                publish(times := new)
        await asyncio.sleep(POLL_SECONDS)
