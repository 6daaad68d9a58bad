"""When a mount is crawled: at the start, on its interval, on request, and again after a failure."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing

from metagate.adapters import Change
from metagate.catalog.crawls.bell import Bell
from metagate.catalog.crawls.following import Follower
from metagate.catalog.crawls.ledger import Ledger
from metagate.catalog.crawls.progress import COMPLETE, FAILED, PARTIAL, Progress
from metagate.catalog.crawls.reading import SourceDown
from metagate.catalog.crawls.reconciling import Crawl
from metagate.catalog.jobs.asking import Asker, Pace
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.feed import Feed, Save
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.jobs.waiting import until_one_ends, wait_for_event, wait_for_policy
from metagate.catalog.jobs.walking import MOST_THREADS
from metagate.catalog.source import Source
from metagate.model.errors import MetagateError, Unavailable
from metagate.model.names import parse_name
from metagate.store.crawls import Crawled, Standing
from metagate.store.inventory import EPOCH
from metagate.store.records import digest
from metagate.store.store import Store

LONGEST_RETRY_SECONDS = 30.0
FEED_PATIENCE_SECONDS = 3.0
# How long the outcome of a requested crawl stays on show for whoever asked.
SHOWN_SECONDS = 2.0

log = logging.getLogger(__name__)


async def crawl(origin: Origin, store: Store, attempts: Attempts, bell: Bell) -> None:
    await wait_for_policy(store)
    with ExitStack() as stack:
        crawler = _Crawler(origin, store, attempts, stack)
        stack.enter_context(bell.ringing(crawler.woken))
        await crawler.run()


class _Crawler:
    def __init__(self, origin: Origin, store: Store, attempts: Attempts, stack: ExitStack) -> None:
        self._origin = origin
        self._attempts = attempts
        self._stack = stack
        self._ledger = Ledger(store, origin.name)
        self._pace = Pace(origin.settings.crawl_rate)
        self._sources: dict[str, Source] = {}
        self._follower = Follower(origin, self._ledger, self._asker, self._want_crawl)
        self._feed = Feed(origin, store, attempts.part("the change feed")) if origin.watch else None
        self.woken = asyncio.Event()
        self._epoch: str | None = None
        self._begun = False
        self._wanted = False
        self._due = self._rested = 0.0
        """When the next crawl begins, and when one may that is wanted sooner."""

    async def run(self) -> None:
        await asyncio.to_thread(self._look)
        follower = self._follower
        works = [follower.keep_retrying(), follower.keep_surveying(), follower.keep_reading_used()]
        await until_one_ends(
            self._keep_crawling(), *works, *([self._feed.follow(self._hear)] if self._feed else [])
        )

    async def _keep_crawling(self) -> None:
        if self._feed:
            # Or what changes between the first crawl and the first cursor would need a second crawl.
            await wait_for_event(self._feed.begun, FEED_PATIENCE_SECONDS)
        while True:
            self.woken.clear()
            standing = await asyncio.to_thread(self._look)
            due = min(self._due, self._rested) if self._wanted else self._due
            if standing.requested > standing.finished:
                await self._crawl(standing)
            elif time.monotonic() >= due:
                await until_one_ends(self._crawl(standing), self._until_requested())
            else:
                await wait_for_event(self.woken, due - time.monotonic())

    async def _until_requested(self) -> None:
        while await self.woken.wait():
            self.woken.clear()
            standing = await asyncio.to_thread(self._ledger.standing)
            if standing.requested > standing.finished:
                return

    async def _crawl(self, standing: Standing) -> None:
        began, requested = time.monotonic(), standing.requested > standing.finished
        last = progress = Progress.parse(standing.progress)
        resumes = last.place is not None and (not requested or last.answering > standing.finished)
        if not resumes:
            self._wanted = False
            progress = Progress(start_time=time.time(), answering=standing.requested, expected=last.expected)
        retries, self._begun = last.state == FAILED and not requested, True
        walk, cause = Crawl(self._asker("crawl"), self._ledger, progress), ""
        # While the source stays down, the last failure stays on show.
        if not retries:
            await walk.save()
        try:
            await walk.run(accept_losses=standing.finished < standing.accepting <= progress.answering)
            progress.place, progress.read_by_then, progress.problems_by_then = None, 0, []
            if walk.failed and not (progress.read or resumes):
                cause = progress.problems.pop(0)
        except SourceDown as error:
            cause = str(error)
        except MetagateError:
            raise
        except Exception as error:
            log.exception("%s broke", self._attempts.label)
            cause = f"the crawl broke with {type(error).__name__}; the log has the details"
        await self._end(walk, cause, requested)
        now, pause = time.monotonic(), self._origin.settings.crawl
        if cause or walk.blind:
            longest = min(pause, LONGEST_RETRY_SECONDS) if cause else pause
            error_pause = self._attempts.failed(Unavailable(progress.problems[0]), longest)
            pause = error_pause if cause else pause
        else:
            self._attempts.succeeded()
        if not cause:
            self._follower.retry(walk.failed)
        self._due = now + max(pause, SHOWN_SECONDS if requested else 0.0)
        self._rested = now + max(self._follower.pause, now - began, SHOWN_SECONDS)

    async def _end(self, walk: Crawl, cause: str, requested: bool) -> None:
        progress = walk.progress
        if cause:
            progress.complain(cause, first=True)
        else:
            progress.expected = progress.read
        progress.state = FAILED if cause else PARTIAL if progress.problems else COMPLETE

        def ended(standing: Standing) -> Standing:
            return standing._replace(
                # A restore may have taken requests back meanwhile.
                finished=min(standing.requested, max(standing.finished, progress.answering)),
                last_success=standing.last_success if cause or walk.blind else time.time(),
                progress=progress.text(),
            )

        await asyncio.to_thread(self._ledger.amend, ended, logged=requested)

    async def _hear(self, changes: Sequence[Change] | None, save: Save) -> None:
        if changes is not None:
            await self._follower.hear(changes, save)
        elif self._begun:
            self._want_crawl()

    def _want_crawl(self) -> None:
        self._wanted = True
        self.woken.set()

    def _asker(self, lane: str) -> Asker:
        origin = self._origin
        if lane not in self._sources:
            threads = min(origin.settings.threads, MOST_THREADS)
            source = Source(origin.name, origin.adapter, origin.settings.timeout, threads, quiet=True)
            self._sources[lane] = self._stack.enter_context(closing(source))
        return Asker(origin, self._sources[lane], self._pace)

    def _look(self) -> Standing:
        """Blocks. What the mount's options now leave out is withdrawn, whether or not the source answers."""
        origin, settings = self._origin, self._origin.settings
        with self._ledger.store.view() as view:
            epoch = view.mark(EPOCH)
        if epoch != self._epoch:
            self._epoch, self._due = epoch, 0.0
        patterns = [list(map(list, some)) for some in (settings.include, settings.exclude)]
        scope = digest(repr((origin.name, origin.identity, str(origin.case), patterns)))
        if (standing := self._ledger.standing()).scope == scope:
            return standing

        def stays(row: Crawled) -> bool:
            path = parse_name(row.name)
            return path == origin.canonical(path[1:]) and origin.selection.shows(path[1:], row.kind)

        self._ledger.withdraw(stays)
        self._ledger.amend(lambda standing: standing._replace(scope=scope, progress="", doubts=""))
        return self._ledger.standing()
