"""One pass through a mount: reading what it has, and noticing what it has lost."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Collection, Sequence

import msgspec

from metagate.catalog.crawls.doubts import Loss, judge
from metagate.catalog.crawls.ledger import Ledger
from metagate.catalog.crawls.portraits import Portrait
from metagate.catalog.crawls.progress import RUNNING, Progress
from metagate.catalog.crawls.reading import Reading
from metagate.catalog.jobs.asking import Asker
from metagate.catalog.jobs.walking import LEAVES, Children, Found, Place
from metagate.model.kinds import CONTAINERS
from metagate.model.names import Path, format_segment, parse_name
from metagate.store.crawls import Crawled, Standing

SAVE_SECONDS = 0.4

log = logging.getLogger(__name__)


class Survey(Reading):
    """Lists every container, and reads only the names that are new."""

    def __init__(self, asker: Asker, ledger: Ledger, progress: Progress | None = None) -> None:
        super().__init__(asker, ledger, progress)
        self.blind = False
        """Whether the source has lost too much for anything that it says to be believed."""
        self._left = 0
        self._missing: dict[Loss, tuple[list[Crawled], float]] = {}

    async def run(self, *, accept_losses: bool = False) -> None:
        """Nothing is dropped before the end, since only all the losses together show what they are."""
        await self.visit(())
        losses = await asyncio.to_thread(self._believed, accept_losses)
        if accept_losses:
            for loss in losses:
                await self.drop(*self._missing[loss])
            return
        asked = time.time()
        rows = {parse_name(row.name)[1:]: row for loss in losses for row in self._missing[loss][0]}
        await self.read_names(rows)
        await self.drop([row for path, row in rows.items() if path in self.absent], asked)

    async def choose(self, path: Path, children: Children) -> Collection[Path]:
        if children.gaps:
            gap = self._asker.redact(children.gaps[0])
            self.progress.complain(f"the listing of {self._name(path)} is partial: {gap}")
        return await asyncio.to_thread(self._compare, path, children)

    def wants(self, child: Path, kind: str) -> bool:
        """Whether to read a name that is known."""
        return False

    def _compare(self, path: Path, children: Children) -> set[Path]:
        parent = self._name(path)
        names = [f"{parent}.{format_segment(self._origin.column(child[-1]))}" for child in children.kinds]
        counts, known, missing = Counter(names), set(), []
        for row in self._ledger.children(parent):
            if row.name in counts:
                known.add(row.name)
            elif not children.gaps:
                missing.append(row)
        if missing:
            count = sum(row.kind not in CONTAINERS for row in self._ledger.within(missing))
            self._missing[Loss(parent, count, not names)] = missing, children.time
        chosen = set()
        for name, (child, kind) in zip(names, children.kinds.items(), strict=True):
            self._left += kind not in CONTAINERS
            if counts[name] > 1:
                self.progress.complain(
                    f"{name} stands for several names that differ only in letter case; "
                    "set case: sensitive on the mount"
                )
            elif name not in known or self.wants(child, kind):
                chosen.add(child)
        return chosen

    def _believed(self, accept_losses: bool) -> list[Loss]:
        mount, now = self._name(()), time.time()
        before = msgspec.json.decode(self._ledger.standing().doubts or "{}", type=dict[str, float])
        believed, reasons = list(self._missing), dict[str, str]()
        if not accept_losses:
            ages = {name: now - since for name, since in before.items()}
            believed, reasons = judge(mount, believed, self._left, ages)
        self.blind = mount in reasons
        for name, reason in reasons.items():
            problem = (
                f"{name}: {reason}, so none counts as dropped; check the mount's credentials, "
                f'or if they are gone run "metagate crawl {self._origin.name} --accept-losses"'
            )
            self.progress.complain(problem, first=True)
            if name not in before:
                log.warning("%s", problem)
        if (doubts := {name: before.get(name, now) for name in reasons}) != before:
            text = msgspec.json.encode(doubts).decode()
            self._ledger.amend(lambda standing: standing._replace(doubts=text))
        return believed


class Crawl(Survey):
    """Reads every name. Up to the place where an earlier try got, it is only a survey."""

    def __init__(self, asker: Asker, ledger: Ledger, progress: Progress) -> None:
        super().__init__(asker, ledger, progress)
        self._resumed = progress.place
        self._listed = progress.read = progress.read_by_then
        self._saved_at = time.monotonic()
        progress.state, progress.problems = RUNNING, list(progress.problems_by_then)

    async def save(self) -> None:
        text, self._saved_at = self.progress.text(), time.monotonic()

        def saved(standing: Standing) -> Standing:
            # A crawl that was cancelled for a request may get the lock only after that has been answered.
            late = standing.finished > self.progress.answering
            return standing if late else standing._replace(progress=text)

        await asyncio.to_thread(self._ledger.amend, saved)

    def wants(self, child: Path, kind: str) -> bool:
        place = (child[:-1], child[-1]) if kind in LEAVES else (child, "")
        return self._resumed is None or place > self._resumed

    async def choose(self, path: Path, children: Children) -> Collection[Path]:
        chosen = await super().choose(path, children)
        self._listed += len(chosen)
        self.progress.expected = max(self.progress.expected, self._listed)
        await self.reach((path, ""))
        return chosen

    async def take(self, found: Sequence[Found[Portrait]]) -> None:
        await super().take(found)
        await self._save_if_due()

    async def reach(self, place: Place) -> None:
        progress = self.progress
        if not self._asker.is_failing and (progress.place is None or place > progress.place):
            progress.place, progress.read_by_then = place, progress.read
            progress.problems_by_then = list(progress.problems)
        await self._save_if_due()

    async def _save_if_due(self) -> None:
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            await self.save()
