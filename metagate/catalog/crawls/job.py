"""When a mount is crawled."""

from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.origin import Origin
from metagate.store.store import Store


async def crawl(origin: Origin, store: Store, attempts: Attempts) -> None:
    pass
