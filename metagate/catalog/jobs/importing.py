"""When a mount's tags are imported: on its interval, on its feed's word, and again after a failure."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import closing
from functools import partial

from metagate.adapters import Change
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.coverage import Coverage, outermost
from metagate.catalog.jobs.feed import Feed, Save
from metagate.catalog.jobs.imported_tags import ACTION, ImportedTags
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.jobs.tag_reading import Reading, read_tags
from metagate.catalog.jobs.waiting import until_one_ends, wait_for_event
from metagate.catalog.jobs.walking import MOST_THREADS
from metagate.catalog.paths import is_nameable, is_within
from metagate.catalog.source import Source
from metagate.model.errors import Unavailable
from metagate.model.names import Path, format_name
from metagate.store.records import Intent
from metagate.store.store import Store

LONGEST_RETRY_SECONDS = 30.0
# While decisions are refused for want of tags.
LONGEST_URGENT_RETRY_SECONDS = 5.0
# How long a feed that is slow, or that waits for a change, may hold up an import.
FEED_PATIENCE_SECONDS = 3.0
# So that retries which read much do not keep a source busy.
_REST_PER_WORK = 3
_MOST_LOGGED = 5

Read = Callable[[Collection[Path]], Awaitable[Reading]]

log = logging.getLogger(__name__)


async def import_tags(origin: Origin, store: Store, attempts: Attempts) -> None:
    coverage = await asyncio.to_thread(Coverage, origin, store)
    threads = min(origin.settings.threads, MOST_THREADS)
    with closing(Source(origin.name, origin.adapter, origin.settings.timeout, threads, quiet=True)) as source:
        await _Importer(origin, store, attempts, coverage, partial(read_tags, origin, source, threads)).run()


class _Importer:
    def __init__(
        self, origin: Origin, store: Store, attempts: Attempts, coverage: Coverage, read: Read
    ) -> None:
        self._origin = origin
        self._store = store
        self._attempts = attempts
        self._coverage = coverage
        self._read = read
        self._tags = ImportedTags(origin, store)
        self._feed = Feed(origin, store, attempts.part("the change feed")) if origin.watch else None
        self._root = origin.canonical(())
        self._writing = asyncio.Lock()
        self._woken = asyncio.Event()
        self._reported: set[Path] = set()
        self._gone: set[Path] = set()
        """What the feed has called dropped or renamed since the latest reading began."""
        self._faults: dict[Path, str] = {}

    async def run(self) -> None:
        await until_one_ends(self._keep_importing(), *([self._feed.follow(self._hear)] if self._feed else []))

    async def _keep_importing(self) -> None:
        if self._feed:
            # Or what changes between the first reading and the first cursor would need a second import.
            await wait_for_event(self._feed.begun, FEED_PATIENCE_SECONDS)
        import_at, retry_at = 0.0, math.inf
        while True:
            await wait_for_event(self._woken, min(import_at, retry_at) - time.monotonic())
            self._woken.clear()
            now, wanted, self._reported = time.monotonic(), self._reported, set()
            if now >= import_at:
                wanted.add(self._root)
            if now >= retry_at:
                wanted |= {*self._faults, *self._coverage.unread}
            if not wanted:
                continue
            await self._import(outermost(wanted))
            took = time.monotonic() - now
            if self._root in wanted:
                import_at = time.monotonic() + self._origin.settings.import_tags
            if not (self._faults or self._coverage.unread):
                self._attempts.succeeded()
                retry_at = math.inf
            elif now >= retry_at or retry_at == math.inf:
                rest = _REST_PER_WORK * took if now >= retry_at else 0.0
                retry_at = time.monotonic() + max(self._fail(), rest)

    async def _import(self, scopes: Collection[Path]) -> None:
        self._gone = set()
        reading = await self._read(scopes)
        async with self._writing:
            withdrawing = await asyncio.to_thread(self._tags.update, reading, self._gone, withdraw=False)
            await asyncio.to_thread(self._coverage.update, reading, self._gone)
        if withdrawing:
            if self._feed:
                # A table that was dropped and made anew looks like one that has lost its tags.
                await self._feed.catch_up(FEED_PATIENCE_SECONDS)
            async with self._writing:
                await asyncio.to_thread(self._tags.update, reading, self._gone, withdraw=True)
        self._note_faults(reading)

    async def _hear(self, changes: Sequence[Change] | None, save: Save) -> None:
        reported, gone = {self._root} if changes is None else set(), set()
        for change in changes or ():
            reported.add(self._origin.canonical(change.path))
            if left := change.path if change.kind == "dropped" else change.old_path:
                gone.add(self._origin.canonical(left))
        if gone := set(filter(is_nameable, gone)):
            async with self._writing:
                self._gone |= gone
                await asyncio.to_thread(self._drop, gone, save)
        self._reported.update(map(self._widened, filter(is_nameable, reported | gone)))
        self._woken.set()

    def _drop(self, gone: set[Path], save: Save) -> None:
        self._tags.vanish(gone)
        self._coverage.forget(gone)
        with self._store.write(Intent(ACTION, self._origin.name)) as transaction:
            save(transaction)

    def _widened(self, path: Path) -> Path:
        """A feed may report a table and not its new namespace, whose tags count for it too."""
        parents = (path[:depth] for depth in range(2, len(path)))
        new = (one for one in parents if not (self._coverage.has_read(one) or one in self._faults))
        return next(new, path)

    def _note_faults(self, reading: Reading) -> None:
        new = [path for path in sorted(reading.faults) if path not in self._faults]
        for path in new[:_MOST_LOGGED]:
            refused = is_within(path, self._coverage.unread) or not self._coverage.has_read(path)
            log.warning(
                "the tags of %s could not be imported, so %s: %s",
                format_name(path),
                "it is unavailable until they can" if refused else "its last ones stay in force",
                reading.faults[path],
            )
        if len(new) > _MOST_LOGGED:
            log.warning("nor could those of %d more names in %s", len(new) - _MOST_LOGGED, self._origin.name)
        others = {path: why for path, why in self._faults.items() if not is_within(path, reading.scopes)}
        self._faults = others | reading.faults

    def _fail(self) -> float:
        urgent = not all(map(self._coverage.has_read, self._faults))
        longest = LONGEST_URGENT_RETRY_SECONDS if urgent else LONGEST_RETRY_SECONDS
        error = Unavailable(f"the tags of {len(self._faults):,} of its names could not be read")
        return self._attempts.failed(error, longest)
