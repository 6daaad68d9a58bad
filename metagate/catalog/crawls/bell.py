"""Telling the crawl jobs of requests, which may be made on any replica."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from metagate.model.errors import MetagateError
from metagate.store.crawls import sign_of_requests
from metagate.store.store import Store

POLL_SECONDS = 0.2


class Bell:
    """One poll of the store serves all mounts."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._events: set[asyncio.Event] = set()

    @contextmanager
    def ringing(self, event: asyncio.Event) -> Iterator[None]:
        """It is set whenever a request may have come."""
        self._events.add(event)
        try:
            yield
        finally:
            self._events.remove(event)

    async def keep_listening(self) -> None:
        last = None
        while True:
            await asyncio.sleep(POLL_SECONDS)
            # The jobs themselves report a store that is down.
            with suppress(MetagateError):
                if self._events and (sign := await asyncio.to_thread(sign_of_requests, self._store)) != last:
                    last = sign
                    for event in self._events:
                        event.set()
