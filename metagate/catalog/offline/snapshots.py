"""Giving out what a check needs, a page at a time."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress

from metagate.catalog.caller import Caller
from metagate.catalog.gate.overrides import may_override
from metagate.catalog.gate.present import exists, present_baseline
from metagate.catalog.gate.threads import with_view
from metagate.catalog.lens import Hidden, Lens
from metagate.catalog.offline.reaches import add_reaches
from metagate.catalog.offline.touring import Stop, Tour
from metagate.catalog.paging import page_size, read_token, write_token
from metagate.catalog.registry.topics import versions_of
from metagate.catalog.requests import path_of
from metagate.catalog.serving import Serving
from metagate.model import limits
from metagate.model.errors import InvalidArgument, NotFound, NotReady, ResourceExhausted, Unavailable
from metagate.model.names import Case, Path, format_name, parse_name
from metagate.policy.question import Subject
from metagate.store.view import View
from metagate.v1 import snapshot_pb2 as api

MOST_NAMES = 1_000
MAX_PAGE = 200
PAGE_BYTES = 4 * 1024**2
PAGE_SECONDS = 2.0


class Snapshots:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def get_snapshot(self, request: api.GetSnapshotRequest, caller: Caller) -> api.GetSnapshotResponse:
        serving = self._serving
        subject = serving.principals.optional(request, caller)
        limits.require_within("names", len(request.names), MOST_NAMES)
        size, names = page_size(request.page_size, MAX_PAGE), list(request.names)
        roots = [serving.names.canonical(path_of(name, "a name")) for name in names] or [()]
        first, _, last = read_token(request.page_token, names).partition(" ")
        if first and not (first.isdecimal() and len(first) < 5):
            raise InvalidArgument("page_token is not one that this listing returned; start again without it")
        await serving.state.at_least(0, caller.deadline)
        tour = Tour(serving, request.principal if request.HasField("principal") else None, caller)
        page = _Page(serving, subject, caller, tour)
        start, resumed = int(first or 0), parse_name(last) if first else None
        end = time.monotonic() + PAGE_SECONDS
        async for number, path in page.fill(roots, start, resumed):
            if len(page.reply.assets) >= size or page.bytes >= PAGE_BYTES or time.monotonic() > end:
                page.reply.next_page_token = write_token(f"{number} {format_name(path)}", names)
                break
        for path, cause in tour.gaps.items():
            page.reply.gaps.add(name=format_name(path), cause=cause)
        return page.reply


class _Page:
    def __init__(self, serving: Serving, subject: Subject | None, caller: Caller, tour: Tour) -> None:
        self.reply = api.GetSnapshotResponse()
        self.bytes = 0
        self._serving, self._subject, self._caller, self._tour = serving, subject, caller, tour

    async def fill(
        self, roots: list[Path], start: int, resumed: Path | None
    ) -> AsyncIterator[tuple[int, Path]]:
        """Gives each place from which the next page could go on."""
        for number, root in enumerate(roots[start:], start):
            after: Path = ()
            if number == start and resumed is not None:
                after = resumed[len(root) :]
            elif root:
                is_asset = await self._add_named(root)
                yield number, root
                if not self._tour.may_hold_more(root, is_asset):
                    continue
            async for stop in self._tour.below(root, after):
                await self._add_listed(stop)
                yield number, stop.path

    async def _add_named(self, path: Path) -> bool:
        """Whether it is an asset. A name that is misspelt must not give an empty snapshot."""
        with suppress(NotFound, InvalidArgument):
            if await self._add(path):
                return True
        try:
            found = path in self._tour.gaps or await exists(
                self._serving, self._subject, path, self._caller.deadline
            )
        except Unavailable:
            # The listing that follows makes a gap of it.
            found = True
        if not found:
            raise NotFound(f"{format_name(path)} was not found")
        return False

    async def _add_listed(self, stop: Stop) -> None:
        # It may have gone since it was listed.
        with suppress(NotFound, InvalidArgument):
            if stop.is_asset:
                await self._add(stop.path)

    async def _add(self, path: Path) -> bool:
        serving, subject, caller = self._serving, self._subject, self._caller
        asset, revision = api.SnapshotAsset(), serving.state.picture.position.revision
        asset.read_time.GetCurrentTime()
        try:
            if (baseline := await present_baseline(serving, subject, path, caller.deadline)) is None:
                return False
            asset.baseline.CopyFrom(baseline)
            await with_view(serving, lambda view: self._complete(view, asset, path))
        except Hidden:
            serving.recorder.checked(caller, subject, "describe", format_name(path), False, revision)
            raise
        except NotReady:
            raise
        except (Unavailable, ResourceExhausted) as error:
            self._tour.gaps[path] = str(error)
            return False
        serving.recorder.checked(caller, subject, "describe", baseline.name, True, revision)
        self.reply.assets.append(asset)
        self.bytes += asset.ByteSize()
        return True

    def _complete(self, view: View, asset: api.SnapshotAsset, asked: Path) -> None:
        serving, subject, picture = self._serving, self._subject, self._serving.state.picture
        path, names = parse_name(asset.baseline.name), serving.names
        asset.ignores_case = names.cases.get(path[0]) is Case.INSENSITIVE
        asset.may_override_change = may_override(picture, subject, path, False)
        asset.may_override_drop = may_override(picture, subject, path, True)
        aliases = {asked}
        if path[0] in (names.topics, names.subjects) and len(path) == 2:
            own = f"{path[1]}-value" if path[0] == names.topics else path[1]
            for alias in filter(all, ((names.subjects, own), tuple(own.split(".")))):
                registered = versions_of(view, names, alias)
                if registered and registered[0] == path and Lens(picture, subject).describes(alias):
                    aliases.add(alias)
        asset.aliases.extend(sorted(map(format_name, aliases - {path})))
        add_reaches(view, serving, picture, subject, asset)
