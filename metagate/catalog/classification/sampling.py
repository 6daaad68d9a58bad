"""Tagging columns by a sample of their values."""

from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.origin import Origin
from metagate.store.store import Store


async def sample_values(origin: Origin, store: Store, attempts: Attempts) -> None:
    pass
