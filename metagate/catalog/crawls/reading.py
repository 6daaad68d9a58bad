"""Reading assets into the inventory."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from metagate.catalog.crawls.ledger import Ledger
from metagate.catalog.crawls.portraits import Portrait, portray
from metagate.catalog.crawls.progress import Progress
from metagate.catalog.jobs.asking import Asker
from metagate.catalog.jobs.walking import LEAVES, MOST_THREADS, Children, Found, Walk
from metagate.catalog.paths import is_nameable
from metagate.catalog.trust.commits import Seen
from metagate.model.errors import MetagateError, NotFound, SourceRefused
from metagate.model.names import Path, format_name
from metagate.store.crawls import Crawled
from metagate.v1.model_pb2 import Asset

MOST_RETRIED = 1_000


class SourceDown(Exception):
    """Ends a walk. Its text is the cause."""


class Reading(Walk[Portrait]):
    """Used once. Paths lie below the mount, and those that it hands out are canonical."""

    def __init__(self, asker: Asker, ledger: Ledger, progress: Progress | None = None) -> None:
        super().__init__(asker, min(asker.origin.settings.threads, MOST_THREADS))
        self._ledger = ledger
        self.progress = progress or Progress()
        self.failed: set[Path] = set()
        """Some of what another try may read."""
        self.absent: set[Path] = set()
        """What the source says that it does not have."""
        self.met_container = False
        """Whether a container was read, whose children may be new."""

    async def read_names(self, paths: Iterable[Path]) -> None:
        """And their ancestors that are not known yet, but nothing below them."""
        origin = self._origin
        shown = (one for one in paths if one and origin.selection.shows(one))
        rest = (one for one in shown if is_nameable(origin.canonical(one)))
        while some := set(islice(rest, self._batch)):
            await self._read_canonical(some)
            # A name that was only asked for says nothing of its ancestors.
            above = {path[:depth] for path in some - self.absent for depth in range(1, len(path))} - some
            await self._read_canonical(above - (await self.known(above)).keys())

    async def known(self, paths: Iterable[Path]) -> dict[Path, Crawled]:
        if not (names := {self._name(path): path for path in paths}):
            return {}
        return {
            names[name]: row for name, row in (await asyncio.to_thread(self._ledger.known, names)).items()
        }

    async def drop(self, rows: Collection[Crawled], asked: float) -> None:
        if rows:
            self.progress.dropped += await asyncio.to_thread(self._ledger.drop, rows, asked)

    def digest(self, path: Path, asset: Asset) -> Portrait:
        return portray(self._origin, path, asset)

    async def choose(self, path: Path, children: Children) -> Collection[Path]:
        return children.kinds

    async def take(self, found: Sequence[Found[Portrait]]) -> None:
        changed, worse = await asyncio.to_thread(self._ledger.keep, found)
        if commits := {
            one.value.name: [Seen(one.value.committed)] for one in found if one.value.committed > 0
        }:
            await asyncio.to_thread(self._ledger.keep_commits, commits, followed=bool(self._origin.watch))
        self.progress.read += len(found)
        self.progress.changed += changed
        self.met_container |= bool(changed) and any(one.kind not in LEAVES for one in found)
        for one in worse:
            self.progress.complain(f"{one.name} keeps its last schema: {'; '.join(one.asset.warnings)}")

    def note(self, path: Path, error: MetagateError) -> None:
        if self._asker.outage or not path:
            raise SourceDown(self._asker.outage or self._asker.explain(error))
        if isinstance(error, NotFound):
            self.absent.add(self._origin.canonical(path)[1:])
            return
        self.progress.complain(f"{self._name(path)} could not be read: {self._asker.explain(error)}")
        if not isinstance(error, SourceRefused) and len(self.failed) < MOST_RETRIED:
            self.failed.add(self._origin.canonical(path)[1:])

    async def _read_canonical(self, paths: Iterable[Path]) -> None:
        spelled = []
        for path in sorted(paths):
            try:
                spelled.append(await self._asker.spelled(path))
            except MetagateError as error:
                self.note(path, error)
        await self.read(spelled)

    def _name(self, path: Path) -> str:
        return format_name(self._origin.canonical(path))
