"""The jobs of the mounts in force, which change with the configuration."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from metagate.adapters import Adapter
from metagate.adapters.linking import Linking
from metagate.catalog.classification.sampling import sample_values
from metagate.catalog.crawls.ages import Publish, keep_publishing
from metagate.catalog.crawls.bell import Bell
from metagate.catalog.crawls.forgetting import forget_others
from metagate.catalog.crawls.job import crawl
from metagate.catalog.jobs.attempts import Attempts, Report
from metagate.catalog.jobs.importing import import_tags
from metagate.catalog.jobs.leasing import run_leased
from metagate.catalog.jobs.link_scanning import scan_links
from metagate.catalog.jobs.origin import COMPARING_FEEDS, Origin
from metagate.catalog.jobs.renames import follow_renames
from metagate.catalog.mount import watch_seconds
from metagate.catalog.mounts import Wanted
from metagate.catalog.settings import MountSettings
from metagate.catalog.trust import probing
from metagate.store.store import Store

# In place of a mount's name, for the jobs that concern them all.
_ALL = ""

Job = Callable[[Origin, Store, Attempts], Awaitable[None]]


class Schedule:
    def __init__(self, store: Store, report: Report, publish_crawls: Publish) -> None:
        self._store = store
        self._report = report
        self._publish_crawls = publish_crawls
        self._bell = Bell(store)
        self._options: dict[str, object] = {}
        self._tasks: dict[str, list[asyncio.Task[None]]] = {}

    async def configure(self, wanted: Wanted, broken: Collection[str]) -> None:
        """The jobs of a mount whose options have changed begin anew. It closes the adapters.

        A `broken` mount could not be built. It has no jobs, but keeps what was crawled of it.
        """
        before = self._options
        self._options = {name: (settings, adapter.config) for name, (settings, adapter) in wanted.items()}
        stale = [name for name in before if before[name] != self._options.get(name)]
        await self._end([*stale, _ALL])
        for name, (settings, adapter) in wanted.items():
            if name not in self._tasks:
                self._tasks[name] = [
                    asyncio.create_task(
                        self._run(job, Attempts(title, name, self._report), settings, adapter)
                    )
                    for title, job in _jobs(settings, adapter, self._bell)
                ]
            adapter.close()
        crawled = [name for name, (settings, _) in wanted.items() if settings.crawl]
        self._tasks[_ALL] = [
            asyncio.create_task(forget_others(self._store, [*crawled, *broken])),
            asyncio.create_task(keep_publishing(self._store, crawled, self._publish_crawls)),
        ]
        if crawled:
            self._tasks[_ALL].append(asyncio.create_task(self._bell.keep_listening()))

    async def stop(self) -> None:
        """Gives the leases back."""
        await self._end(list(self._tasks))

    async def _end(self, mounts: list[str]) -> None:
        tasks = [task for name in mounts for task in self._tasks.pop(name, ())]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, job: Job, attempts: Attempts, settings: MountSettings, model: Adapter[Any]) -> None:
        async def work(store: Store) -> None:
            with closing(Origin(attempts.mount, settings, model)) as origin:
                await job(origin, store, attempts)

        await run_leased(self._store, attempts, work)


def _jobs(settings: MountSettings, adapter: Adapter[Any], bell: Bell) -> Iterator[tuple[str, Job]]:
    if settings.import_tags:
        yield "import_tags", import_tags
    if watch_seconds(settings, adapter) and settings.adapter not in COMPARING_FEEDS:
        yield "follow_renames", follow_renames
    if settings.scan_links and isinstance(adapter, Linking):
        yield "scan_links", scan_links
    if settings.crawl:
        yield "crawl", partial(crawl, bell=bell)
    if settings.sample_values:
        yield "sample_values", sample_values
    if settings.timestamp_columns:
        yield probing.JOB, probing.read_timestamps
