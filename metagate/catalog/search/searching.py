"""Searching, for a principal: waiting for the index, and handing the work on."""

import asyncio
import logging
import math
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from metagate.catalog.caller import Caller
from metagate.catalog.lens import Lens
from metagate.catalog.mount import Mount
from metagate.catalog.paging import page_size, read_token, write_token
from metagate.catalog.queries.ground import Ground
from metagate.catalog.search.filters import Filters
from metagate.catalog.search.presence import Presence
from metagate.catalog.search.tasks import Task
from metagate.catalog.search.words import query_words
from metagate.catalog.serving import Serving
from metagate.catalog.state.live import DEADLINE_SHARE, PATIENCE_SECONDS
from metagate.model import limits
from metagate.model.errors import InvalidArgument, NotReady, ResourceExhausted
from metagate.model.names import fold, format_name, parse_name
from metagate.store.inventory import id_of
from metagate.store.search_folder import Published, State
from metagate.v1 import catalog_pb2 as api

DEFAULT_HITS, MOST_HITS = 20, 200
MOST_WORDS = 64
# Searches share their lane with writes, which they must not crowd out.
MOST_UNDER_WAY = 200
# A small index is built in this time. Of a large one, a part is better than a wait.
_BUILD_SECONDS = 1.0
_LATEST_SECONDS = 5.0

log = logging.getLogger(__name__)


class Search:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving
        self._published = Published(serving.data_dir, str(serving.store))
        self._under_way = 0
        self._presence: tuple[list[Mount], Presence] = [], Presence(())

    async def search(self, request: api.SearchRequest, caller: Caller) -> api.SearchResponse:
        if self._under_way >= MOST_UNDER_WAY:
            raise ResourceExhausted(
                f"{MOST_UNDER_WAY} searches are under way, which is the limit; try again later"
            )
        self._under_way += 1
        try:
            return await self._search(request, caller)
        finally:
            self._under_way -= 1

    async def _search(self, request: api.SearchRequest, caller: Caller) -> api.SearchResponse:
        state = self._serving.state
        subject = self._serving.principals.optional(request, caller)
        size = page_size(request.page_size or DEFAULT_HITS, MOST_HITS)
        limits.require_within("characters in a query", len(request.query), limits.NAME_LENGTH)
        text, filters = request.query.strip(), Filters(request)
        limits.require_within("words in a query", len(query_words(text)), MOST_WORDS)
        question = text, filters.wanted
        start = _start_of(read_token(request.page_token, question))
        await state.at_least(request.min_revision, caller.deadline)
        hoped = await self._latest_revision() if request.latest else 0
        folder, indexed = await self._index_with(request.min_revision, hoped, caller.deadline)
        picture = await state.at_least(0, caller.deadline)
        mounts = list(self._serving.mounts)
        closed = [fold(mount.name) for mount in mounts if subject and state.awaits_tags(mount.name)]
        reply = api.SearchResponse()
        if indexed.serving:
            presence = self._presence_of(mounts)
            task = Task(text, self._id_of(text), filters, subject, presence, closed, start, size)
            find = partial(_find, task, self._published, folder, indexed)
            reply, more = await self._serving.queries.run("search", find, picture.position.revision)
            reply.next_page_token = write_token(str(start + size), question) if more else ""
        # Whether or not anything in a closed mount matches, which would tell of it.
        if not indexed.has(hoped) or any(Lens(picture, subject).lists((name,)) for name in closed):
            reply.approximate = True
        return reply

    def _id_of(self, text: str) -> int | None:
        with suppress(InvalidArgument):
            return id_of(format_name(self._serving.names.canonical(parse_name(text)))) if text else None
        return None

    def _presence_of(self, mounts: list[Mount]) -> Presence:
        if mounts != self._presence[0]:
            self._presence = mounts, Presence((one.name, one.settings, one.case) for one in mounts)
        return self._presence[1]

    async def _latest_revision(self) -> int:
        state = self._serving.state
        with suppress(NotReady, TimeoutError):
            await asyncio.wait_for(state.sync(), _BUILD_SECONDS)
        return state.picture.position.revision

    async def _index_with(self, revision: int, hoped: int, deadline: float | None) -> tuple[Path, State]:
        """Fails without `revision`, and goes on without `hoped`."""
        began = time.monotonic()
        patience = min(PATIENCE_SECONDS, ((deadline or math.inf) - began) * DEADLINE_SHARE)
        hope = min(_LATEST_SECONDS if hoped else _BUILD_SECONDS, patience)
        while True:
            # A small local file, which takes less time to read than a thread takes to wake.
            found, waited = self._published.read(), time.monotonic() - began
            if found and found[1].has(max(revision, hoped)):
                return found
            if found and waited >= hope and (not revision or found[1].has(revision)):
                return found
            if waited >= patience:
                raise NotReady(_why_behind(found[1] if found else None, revision))
            await asyncio.sleep(0.01 if waited < 1 else 0.05)


def _find(
    task: Task, published: Published, folder: Path, indexed: State, ground: Ground
) -> tuple[api.SearchResponse, bool]:
    # Imported here, so that a server which nobody searches never loads tantivy.
    from metagate.catalog.search.finding import FINDER
    from metagate.store.search_index import Damaged

    try:
        return FINDER.find(task, ground, folder, indexed.commits)
    except Damaged as error:
        newer = published.read()
        if newer and newer[0] != folder and newer[1].serving:
            return _find(task, published, *newer, ground)
        log.warning("the search index in %s cannot be read: %s", folder, error)
        published.report_damage(folder)
        raise NotReady("the search index is damaged, and is being rebuilt; try again") from None


def _start_of(position: str) -> int:
    if position and not (position.isascii() and position.isdigit() and len(position) < 10):
        raise InvalidArgument("page_token is not one that this search returned; start again without it")
    return int(position or 0)


def _why_behind(state: State | None, revision: int) -> str:
    if state is None:
        return "this server has no search index yet; its log says why"
    if not state.complete:
        return f"the search index is being built, and lacks revision {revision} yet; try again"
    return f"the search index has revision {state.position.revision}, and not {revision} yet; try again"
