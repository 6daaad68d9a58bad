"""Between crawls: what the feed reports, what is much used, and a look for new and lost names."""

import asyncio
import math
import time
from collections.abc import Callable, Collection, Sequence
from itertools import islice

from metagate.adapters import Ability, Change
from metagate.catalog.crawls.ledger import Ledger
from metagate.catalog.crawls.reading import MOST_RETRIED, Reading, SourceDown
from metagate.catalog.crawls.reconciling import Survey
from metagate.catalog.jobs.asking import Asker
from metagate.catalog.jobs.feed import Save
from metagate.catalog.jobs.origin import COMPARING_FEEDS, Origin
from metagate.catalog.jobs.waiting import wait_for_event
from metagate.catalog.jobs.walking import LEAVES
from metagate.catalog.paths import is_nameable
from metagate.catalog.trust.commits import Seen
from metagate.model.names import Path, format_name, parse_name
from metagate.store.usage import most_used

SURVEY_SECONDS = 60.0
MOST_USED = 1_000
USED_WITHIN_SECONDS = 86_400.0
_MOST_USED_OF_ALL = 100_000
_FIRST_RETRY_SECONDS = 1.0


class Follower:
    """Each of its loops asks the source on threads of its own, so none waits for another or for a crawl."""

    def __init__(
        self, origin: Origin, ledger: Ledger, asker: Callable[[str], Asker], want_crawl: Callable[[], None]
    ) -> None:
        self._origin = origin
        self._ledger = ledger
        self._asker = asker
        self._want_crawl = want_crawl
        self.pause = min(SURVEY_SECONDS, max(1.0, origin.settings.crawl / 60))
        """Between surveys. A mount that is crawled more than hourly is followed more closely too."""
        self._survey_wanted = asyncio.Event()
        self._failed: set[Path] = set()
        self._has_failed = asyncio.Event()

    async def hear(self, changes: Sequence[Change], _: Save) -> None:
        paths: dict[Path, None] = {}
        dropped = set()
        for change in changes:
            paths[path := self._origin.canonical(change.path)[1:]] = None
            if change.old_path:
                paths[old := self._origin.canonical(change.old_path)[1:]] = None
                dropped.add(old)
            if change.kind == "dropped":
                dropped.add(path)
        # Before the tables are read, so that a compaction is not first taken for a write.
        await self._keep_commits(changes)
        reading = await self._read("feed", paths, dropped)
        unknown = {self._origin.canonical(one.path)[1:] for one in changes if one.kind == "unknown"}
        if () in unknown or any(row.kind not in LEAVES for row in (await reading.known(unknown)).values()):
            self._survey_wanted.set()
            self._want_crawl()

    def retry(self, paths: Collection[Path]) -> None:
        self._failed.update(islice(paths, max(0, MOST_RETRIED - len(self._failed))))
        if self._failed:
            self._has_failed.set()

    async def keep_retrying(self) -> None:
        while await self._has_failed.wait():
            pause = _FIRST_RETRY_SECONDS
            while self._failed:
                await asyncio.sleep(pause)
                paths, self._failed = self._failed, set()
                reading = await self._read("retry", paths)
                # It may have been their listings that failed.
                if any(
                    row.kind not in LEAVES for row in (await reading.known(paths - self._failed)).values()
                ):
                    self._survey_wanted.set()
                pause = min(2 * pause, self.pause)
            self._has_failed.clear()

    async def keep_surveying(self) -> None:
        """A survey stands in for a feed that costs too much to be on by default."""
        origin = self._origin
        regular = Ability.CHANGES in origin.adapter.abilities and origin.settings.watch is None
        pause = self.pause if regular and not origin.watch else math.inf
        while True:
            await wait_for_event(self._survey_wanted, pause)
            self._survey_wanted.clear()
            began, survey = time.monotonic(), Survey(self._asker("survey"), self._ledger)
            try:
                await survey.run()
            except SourceDown:
                self._want_crawl()
            await asyncio.sleep(min(time.monotonic() - began, self.pause / 4))

    async def keep_reading_used(self) -> None:
        while True:
            await asyncio.sleep(2 * self.pause)
            await self._read("used", await asyncio.to_thread(self._used), retried=False)

    async def _read(
        self, lane: str, paths: Collection[Path], dropped: Collection[Path] = (), *, retried: bool = True
    ) -> Reading:
        """`dropped` is what the feed has called so."""
        asked, reading = time.time(), Reading(self._asker(lane), self._ledger)
        try:
            await reading.read_names(paths)
        except SourceDown:
            reading.failed.update(path for path in paths if path)
        if retried:
            self.retry(reading.failed)
            if len(reading.failed) >= MOST_RETRIED:
                self._want_crawl()
        absent = await reading.known(reading.absent)
        if self._origin.settings.adapter not in COMPARING_FEEDS:
            await reading.drop([absent.pop(path) for path in dropped if path in absent], asked)
        # Whether any other absence is a drop shows only in what else the source has.
        if absent or reading.met_container:
            self._survey_wanted.set()
        return reading

    async def _keep_commits(self, changes: Sequence[Change]) -> None:
        seen: dict[str, list[Seen]] = {}
        for change in changes:
            path = self._origin.canonical(change.path)
            if change.commit and change.time and self._origin.selection.shows(path[1:]) and is_nameable(path):
                seen.setdefault(format_name(path), []).append(Seen(change.time, change.commit))
        if seen:
            await asyncio.to_thread(self._ledger.keep_commits, seen, followed=True)

    def _used(self) -> list[Path]:
        with self._ledger.store.view() as view:
            names = most_used(view, time.time() - USED_WITHIN_SECONDS, _MOST_USED_OF_ALL)
        prefix = f"{format_name([self._origin.name])}."
        own = (parse_name(name)[1:] for name in names if name.startswith(prefix))
        # So many as leave half of the rate to the rest.
        most = max(1, min(MOST_USED, self._origin.settings.crawl_rate * self.pause))
        return [self._origin.canonical(path)[1:] for path in islice(own, int(most))]
