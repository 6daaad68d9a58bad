"""Going through a source depth first, a few assets at a time. What cannot be read stops nothing else.

Paths here lie below the mount, as the adapter takes them.
"""

import asyncio
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from metagate.adapters import Ability, Call
from metagate.catalog.jobs.asking import Asker
from metagate.catalog.paths import is_nameable
from metagate.model import kinds
from metagate.model.errors import MetagateError
from metagate.model.names import Case, Path
from metagate.v1.model_pb2 import Asset

T = TypeVar("T")

MOST_THREADS = 4
SCANNED_PER_CALL = 20
"""So many assets of a bulk scan count as one call, for the pace and for the timeout."""
LEAVES = frozenset({kinds.TABLE, kinds.VIEW, kinds.TOPIC, kinds.SERVICE})
"""Any other kind may have children."""

_LONGEST_SCAN_SECONDS = 900.0
_BATCH = 100

Place = tuple[Path, str]
"""A container and one of its leaves, or an empty text for itself. A walk passes these in rising order."""


@dataclass(frozen=True, slots=True)
class Found(Generic[T]):
    path: Path
    kind: str
    time: float
    """When the call began that gave it."""
    value: T


class Children(NamedTuple):
    kinds: Mapping[Path, str]
    """Of those that the mount shows, sorted."""
    gaps: Sequence[str]
    listed: int
    """How many there are, shown or not."""
    time: float


class Walk(ABC, Generic[T]):
    def __init__(self, asker: Asker, threads: int) -> None:
        self._asker = asker
        self._origin = asker.origin
        self._adapter = asker.origin.adapter
        self._threads = threads
        self._batch = int(max(1, min(_BATCH, asker.pace.rate / 2)))

    @abstractmethod
    def digest(self, path: Path, asset: Asset) -> T:
        """What is wanted of an asset. It runs on the source's threads."""

    @abstractmethod
    async def choose(self, path: Path, children: Children) -> Collection[Path]:
        """The children to read. The containers among the others are still gone into."""

    @abstractmethod
    async def take(self, found: Sequence[Found[T]]) -> None: ...

    @abstractmethod
    def note(self, path: Path, error: MetagateError) -> None:
        """It could not be read, or listed. Raising ends the walk."""

    async def reach(self, place: Place) -> None:
        """All up to here has been taken or noted."""

    async def visit(self, path: Path, kind: str = "") -> None:
        """All at and below a path. The mount itself is not read."""
        if path and (found := await self.read([path])):
            kind = found[0].kind
        if kind not in LEAVES:
            await self._descend(path)

    async def read(self, paths: Sequence[Path]) -> list[Found[T]]:
        """By name, and nothing below them."""
        found: list[Found[T]] = []
        errors: list[tuple[Path, MetagateError]] = []
        waiting = iter(paths)

        async def get_some() -> None:
            for path in waiting:
                try:
                    found.append(await self._asker.ask(partial(self._get, path)))
                except MetagateError as error:
                    errors.append((path, error))

        await asyncio.gather(*(get_some() for _ in range(min(self._threads, len(paths)))))
        await self._offer(found)
        for path, error in errors:
            self.note(path, error)
        return found

    async def _descend(self, path: Path) -> None:
        try:
            children = await self._asker.ask(partial(self._list, path))
        except MetagateError as error:
            return self.note(path, error)
        chosen = await self.choose(path, children)
        containers = {child: kind for child, kind in children.kinds.items() if kind not in LEAVES}
        leaves = dict.fromkeys(child for child in chosen if child not in containers)
        # A scan cannot skip anything, so it only pays where most of what it reads is shown.
        if (
            Ability.SCAN in self._adapter.abilities
            and 2 * (len(children.kinds) - len(containers)) > children.listed
            and SCANNED_PER_CALL * len(leaves) > children.listed
        ):
            await self._scan(path, children.listed, leaves)
        rest, misjudged = iter(sorted(leaves)), []
        while some := list(islice(rest, self._batch)):
            misjudged += [one.path for one in await self.read(some) if one.kind not in LEAVES]
            await self.reach((path, some[-1][-1]))
        for child in sorted([*containers, *misjudged]):
            if child in containers and child in chosen:
                await self.visit(child, containers[child])
            else:
                await self._descend(child)
        return None

    async def _scan(self, path: Path, count: int, wanted: dict[Path, None]) -> None:
        """What it gives is taken out of `wanted`."""
        loop, room = asyncio.get_running_loop(), threading.Semaphore(2)
        batches: asyncio.Queue[list[Found[T]] | None] = asyncio.Queue()

        def scan(call: Call) -> None:
            began, assets = time.time(), self._adapter.scan(path, call)
            while some := list(islice(assets, _BATCH)):
                call.remaining()
                while not room.acquire(timeout=0.1):
                    call.remaining()
                # Warnings without columns are how a scan gives an asset that it could not read.
                readable = [(self._spelled(at), one) for at, one in some if one.columns or not one.warnings]
                found = [Found(at, one.kind, began, self.digest(at, one)) for at, one in readable]
                loop.call_soon_threadsafe(batches.put_nowait, found)

        async def run() -> None:
            timeout, calls = self._origin.settings.timeout, count / SCANNED_PER_CALL
            more = min(timeout * calls, _LONGEST_SCAN_SECONDS) + calls / self._asker.pace.rate
            try:
                with suppress(MetagateError):
                    await self._asker.ask(scan, timeout + more)
            finally:
                batches.put_nowait(None)

        scanning = asyncio.create_task(run())
        try:
            while (batch := await batches.get()) is not None:
                found = [one for one in batch if one.path in wanted and one.kind in LEAVES]
                await self._offer(found)
                for one in found:
                    wanted.pop(one.path, None)
                await self._asker.pace.wait(len(batch) / SCANNED_PER_CALL)
                room.release()
        finally:
            scanning.cancel()

    async def _offer(self, found: Sequence[Found[T]]) -> None:
        if shown := [one for one in found if self._origin.selection.shows(one.path, one.kind)]:
            await self.take(shown)

    def _get(self, path: Path, call: Call) -> Found[T]:
        began, asset = time.time(), self._adapter.get_asset(path, call)
        return Found(path, asset.kind, began, self.digest(path, asset))

    def _list(self, path: Path, call: Call) -> Children:
        began, listing = time.time(), self._adapter.list_children(path, call)
        shown = {
            child: kind
            for child, kind in sorted((self._spelled((*path, name)), kind) for name, kind in listing.children)
            if self._origin.selection.shows(child, kind) and is_nameable(self._origin.canonical(child))
        }
        return Children(shown, listing.gaps, len(listing.children), began)

    def _spelled(self, path: Path) -> Path:
        return tuple(map(str.lower, path)) if self._adapter.case is Case.INSENSITIVE else path
