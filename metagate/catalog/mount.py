"""A source under its name: cached reads of it, in the shapes that the API serves."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from metagate.adapters import Ability, Adapter, Call, Change, Listing, PartitionQuery
from metagate.adapters.linking import Linking
from metagate.cache.answers import AnswerCache
from metagate.cache.reader import LISTING, Answer, Aspect, CachedReader
from metagate.catalog.follower import follow
from metagate.catalog.packed import PackedAsset, PackedChildren
from metagate.catalog.selection import Selection
from metagate.catalog.settings import MountSettings
from metagate.catalog.source import Source
from metagate.catalog.spelling import spelled_by_source
from metagate.formats.partition_filter import read_partition_filter
from metagate.model.errors import (
    InvalidArgument,
    MetagateError,
    NotFound,
    SourceRefused,
    Unavailable,
    Unimplemented,
)
from metagate.model.kinds import CATALOG, TABLE
from metagate.model.names import Case, Path, format_name, parse_name
from metagate.model.secrets import redact, redact_property
from metagate.v1 import catalog_pb2
from metagate.v1.model_pb2 import Asset

T = TypeVar("T")

# How long a caller waits for a source that is known to be failing, when a stale answer is at hand.
FAILING_PATIENCE_SECONDS = 0.25
# The share of a caller's remaining time spent on waiting, so that a stale answer still arrives in time.
DEADLINE_SHARE = 0.7

# What a listing or a page takes beside its contents.
_HOLDER_BYTES = 300


def canonical_path(mount: str, case: Case, path: Path) -> Path:
    return (mount, *map(str.lower, path[1:])) if case is Case.INSENSITIVE else path


def watch_seconds(settings: MountSettings, adapter: Adapter[Any]) -> float:
    """The pause between reads of a mount's change feed, or 0 if it is not followed."""
    interval = adapter.watch_interval if settings.watch is None else settings.watch
    return interval if interval and Ability.CHANGES in adapter.abilities else 0.0


def as_served(given: Asset, path: Path, case: Case, selection: Selection) -> Asset:
    """A copy of an adapter's asset under its full name, without secrets or what the mount hides."""
    asset = Asset()
    asset.CopyFrom(given)
    spelled = asset.name if case is Case.INSENSITIVE and asset.name.lower() == path[-1] else path[-1]
    asset.name = format_name((*path[:-1], spelled))
    asset.location = redact(asset.location)
    asset.warnings[:] = [redact(warning) for warning in asset.warnings]
    for properties in (asset.properties, *(endpoint.properties for endpoint in asset.service.endpoints)):
        properties.update({name: redact_property(name, value) for name, value in properties.items()})
    asset.ClearField("foreign_keys")
    for key in given.foreign_keys:
        with suppress(InvalidArgument):
            if selection.shows(parse_name(key.target), TABLE):
                asset.foreign_keys.append(key)
                asset.foreign_keys[-1].target = f"{path[0]}.{key.target}"
    return asset


class Mount:
    """Paths here start with the mount's name. A `deadline` is a time of the monotonic clock."""

    def __init__(self, name: str, settings: MountSettings, adapter: Adapter[Any], cache: AnswerCache) -> None:
        self.name = name
        self.case = settings.case or adapter.case
        if self.case is Case.SENSITIVE:
            adapter.case = Case.SENSITIVE
        self.settings = settings
        self.adapter = adapter
        self.has_links = isinstance(adapter, Linking)
        self._source = Source(name, adapter, settings.timeout, settings.threads)
        self._reader = CachedReader(cache, settings.ttl, settings.max_stale)
        self.selection = Selection(settings.include, settings.exclude, self.case)
        self._follower: asyncio.Task[None] | None = None

    def start(self) -> None:
        if interval := watch_seconds(self.settings, self.adapter):
            self._follower = asyncio.create_task(follow(self.name, self.adapter, interval, self._apply))

    def canonical(self, path: Path) -> Path:
        return canonical_path(self.name, self.case, path)

    async def children(self, path: Path, deadline: float | None) -> Answer[Listing]:
        """Sorted by name."""
        if not self.selection.shows(path[1:]):
            raise NotFound
        last: Listing | None = self._reader.last(path, LISTING)

        def fetch(call: Call) -> tuple[Listing, int]:
            listing = self._list(path, call)
            # A partial listing never deletes anything.
            known = last.children if last and listing.gaps else ()
            by_name = {child.name: child for child in (*known, *listing.children) if child.name}
            shown = [
                child
                for child in by_name.values()
                if self.selection.shows((*path[1:], child.name), child.kind)
            ]
            children = PackedChildren(sorted(shown))
            size = children.size + sum(map(len, listing.gaps)) + _HOLDER_BYTES
            return Listing(children, [redact(gap) for gap in listing.gaps]), size

        answer = await self._read(path, LISTING, fetch, deadline)
        if not answer.value.children and not self.selection.shows(path[1:], TABLE):
            await self.asset(path, deadline)  # Only a container may show on the way to what is included.
        return answer

    async def asset(self, path: Path, deadline: float | None, *, fresh: bool = False) -> Answer[bytes]:
        """A serialized `Asset`. With `fresh`, what was cached before now counts only as stale."""
        packed, fetch_time, stale = await self.packed_asset(path, deadline, fresh=fresh)
        return Answer(packed.data, fetch_time, stale)

    def cached_asset(self, path: Path) -> Answer[PackedAsset] | None:
        """If it can be had without a wait. What the mount leaves out is never cached."""
        return self._reader.hit(path)

    async def packed_asset(
        self, path: Path, deadline: float | None, *, fresh: bool = False
    ) -> Answer[PackedAsset]:
        if len(path) == 1:
            return Answer(PackedAsset.of(Asset(name=self.name, kind=CATALOG)), time.time(), stale=False)
        if not self.selection.shows(path[1:]):
            raise NotFound

        def fetch(call: Call) -> tuple[PackedAsset, int]:
            given = self.adapter.get_asset(self._in_source(path, call), call)
            packed = PackedAsset.of(self._finish(given, path))
            return packed, packed.size

        return await self._read(path, None, fetch, deadline, fresh=fresh)

    async def partitions(
        self, path: Path, keys: Mapping[str, str], text: str, size: int, token: str, deadline: float | None
    ) -> Answer[bytes]:
        """A serialized `ListPartitionsResponse` that holds the adapter's own page token."""
        if Ability.PARTITIONS not in self.adapter.abilities:
            raise Unimplemented(f'mount "{self.name}" does not list partitions')

        def fetch(call: Call) -> tuple[bytes, int]:
            condition = read_partition_filter(text, keys) if text else None
            page = self.adapter.list_partitions(
                self._in_source(path, call), PartitionQuery(list(keys), condition, size, token), call
            )
            reply = catalog_pb2.ListPartitionsResponse(
                partitions=page.partitions, next_page_token=page.next_page_token, partition_keys=keys
            )
            for partition in reply.partitions:
                partition.location = redact(partition.location)
            data = reply.SerializeToString()
            return data, len(data) + len(text) + len(token) + _HOLDER_BYTES

        return await self._read(path, (tuple(keys.items()), text, size, token), fetch, deadline)

    def shows(self, path: Path, kind: str) -> bool:
        """Whether `include` and `exclude` leave the name in."""
        return self.selection.shows(path[1:], kind)

    async def uncached(self, path: Path, work: Callable[[Call], T]) -> T:
        """Run `work` as every use of the source is run. It is tried again if the source is unavailable."""
        return await self._source.run(path, work)

    def redact(self, text: str) -> str:
        return self._source.redact(text)

    def invalidate(self, path: Path) -> int:
        """Forget all at and below `path`, and the listings above it, which may gain or lose it."""
        return self._reader.invalidate(path)

    async def check(self) -> None:
        """Try the source now, so that `status` is current."""
        with suppress(MetagateError):
            await self._source.run((self.name,), partial(self._list, (self.name,)), forced=True)

    def status(self) -> catalog_pb2.Mount:
        breaker = self._source.breaker
        health = "unhealthy" if breaker.error else "healthy" if breaker.last_success_time else "unknown"
        status = catalog_pb2.Mount(
            name=self.name, adapter=self.settings.adapter, health=health, error=breaker.error, case=self.case
        )
        status.abilities.extend(sorted(self.adapter.abilities))
        if breaker.last_success_time:
            status.last_success_time.FromMilliseconds(int(breaker.last_success_time * 1000))
        return status

    def cache_counts(self) -> tuple[int, int, int]:
        """The reads that found a fresh answer, those that did not, and those that then got a stale one."""
        return self._reader.hits, self._reader.misses, self._reader.stale

    async def retire(self) -> None:
        """Close once the reads under way have ended. Nothing new may be asked of it."""
        if self._follower:
            self._follower.cancel()
        try:
            await self._source.drain()
        finally:
            self.close()

    def close(self) -> None:
        if self._follower:
            self._follower.cancel()
        self._source.close()
        self.adapter.close()

    def _apply(self, change: Change) -> None:
        for path in {change.path, change.old_path or change.path}:
            self._reader.mark_changed(self.canonical((self.name, *path)), listed=change.kind != "committed")

    def _in_source(self, path: Path, call: Call) -> Path:
        return path[1:] if self.case is self.adapter.case else spelled_by_source(self.adapter, path[1:], call)

    def _list(self, path: Path, call: Call) -> Listing:
        try:
            return self.adapter.list_children(self._in_source(path, call), call)
        except (NotFound, SourceRefused) as error:
            if len(path) > 1:
                raise
            # A source that is up but will not list its top level is of no use to anyone.
            raise Unavailable(str(error)) from None

    async def _read(
        self,
        path: Path,
        aspect: Aspect,
        fetch: Callable[[Call], tuple[T, int]],
        deadline: float | None,
        *,
        fresh: bool = False,
    ) -> Answer[T]:
        patience = None if deadline is None else (deadline - time.monotonic()) * DEADLINE_SHARE
        if self._source.breaker.error and (patience is None or patience > FAILING_PATIENCE_SECONDS):
            patience = FAILING_PATIENCE_SECONDS
        return await self._reader.read(
            path, aspect, partial(self._source.run, path, fetch), patience, fresh=fresh
        )

    def _finish(self, given: Asset, path: Path) -> Asset:
        if not self.selection.shows(path[1:], given.kind):
            raise NotFound
        return as_served(given, path, self.case, self.selection)
