"""Going through the namespace below a name, from where the page before has stopped."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from metagate.catalog.caller import Caller
from metagate.catalog.federation import Federation
from metagate.catalog.paging import write_token
from metagate.catalog.serving import Serving
from metagate.model import limits
from metagate.model.errors import NotFound, NotReady, ResourceExhausted, Unavailable
from metagate.model.kinds import CONTAINERS
from metagate.model.names import Path, format_name, parse_name
from metagate.v1.catalog_pb2 import ListChildrenRequest
from metagate.v1.model_pb2 import Principal


class Stop(NamedTuple):
    path: Path
    is_asset: bool


class Tour:
    """It lists as `ListChildren` does, so it needs no crawl and meets nothing that is hidden."""

    def __init__(self, serving: Serving, principal: Principal | None, caller: Caller) -> None:
        self.gaps: dict[Path, str] = {}
        self._mounts = serving.mounts
        self._federation = Federation(serving)
        self._principal, self._caller = principal, caller

    async def below(self, path: Path, after: Path = ()) -> AsyncIterator[Stop]:
        """Each name before those below it. `after` is the last that was given, from `path` down."""
        if len(path) >= limits.NAME_DEPTH:
            return
        if after:
            async for stop in self.below((*path, after[0]), after[1:]):
                yield stop
        token = write_token(after[0], path) if after else ""
        while True:
            request = ListChildrenRequest(name=format_name(path), principal=self._principal, page_token=token)
            try:
                page = await self._federation.list_children(request, self._caller)
            except NotFound:
                return
            except NotReady:
                raise
            except (Unavailable, ResourceExhausted) as error:
                self.gaps[path] = str(error)
                return
            if page.partial or page.origin.stale:
                self.gaps[path] = "it could not be listed in full"
            for child in page.children:
                inner, is_asset = parse_name(child.name), child.kind not in CONTAINERS
                yield Stop(inner, is_asset)
                if self.may_hold_more(inner, is_asset):
                    async for stop in self.below(inner):
                        yield stop
            if not (token := page.next_page_token):
                return

    def may_hold_more(self, path: Path, is_asset: bool) -> bool:
        """One registered asset may lie below another."""
        return not is_asset or not self._mounts.holding(path)
