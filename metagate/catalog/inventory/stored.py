"""The parts of the namespace that come from the store: names under no mount, and the past."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from metagate.adapters import Child
from metagate.catalog.inventory.pasts import Past, locate_past
from metagate.catalog.inventory.unmounted import list_unmounted, read_unmounted
from metagate.catalog.lens import Hidden, Lens
from metagate.catalog.ownership.inheritance import HEIRS, inherited
from metagate.catalog.replies import timestamp_of
from metagate.catalog.serving import Serving
from metagate.model.errors import MetagateError, NotFound, NotReady, Unavailable
from metagate.model.names import Path, fold, parse_name
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.catalog_pb2 import GetAssetRequest, GetAssetResponse
from metagate.v1.model_pb2 import Asset

# These calls share their lane with those for mounted names, which a hung store must not crowd out.
PATIENCE_SECONDS = 15.0
ROOT_PATIENCE_SECONDS = 3.0

T = TypeVar("T")


class StoredAssets:
    """Used only from the serving loop. Policy is asked before the store is."""

    def __init__(self, serving: Serving) -> None:
        self._mounts = serving.mounts
        self._state = serving.state
        self._writer = serving.writer

    async def asset(self, request: GetAssetRequest, path: Path, lens: Lens) -> GetAssetResponse:
        reply, moment = GetAssetResponse(), time.time()
        if request.HasField("as_of"):
            mount, name = locate_past(path, self._mounts, self._state, lens)
            moment = await self._read(
                lambda view: Past(view, mount, name, lens).read(reply.asset, request.as_of)
            )
        else:
            self._require_listable(path, lens)
            await self._read(lambda view: self._fill(view, reply.asset, path, lens))
        reply.origin.fetch_time.CopyFrom(timestamp_of(moment))
        return reply

    async def children(self, path: Path, lens: Lens) -> list[Child]:
        self._require_listable(path, lens)
        return await self._read(lambda view: list_unmounted(view, path, lens))

    async def tops(self, lens: Lens) -> list[Child] | None:
        """The children of the root that are not mounts. None if the store does not answer soon."""
        mounts = {fold(mount.name) for mount in self._mounts}
        try:
            return await self._read(
                lambda view: list_unmounted(view, (), lens, mounts), ROOT_PATIENCE_SECONDS
            )
        except MetagateError:
            return None

    def _fill(self, view: View, asset: Asset, path: Path, lens: Lens) -> None:
        """Blocks."""
        read_unmounted(view, asset, path, lens)
        if asset.kind in HEIRS and not (asset.owner or asset.declared_owner):
            for owner, source in inherited(view, lens.index, [id_of(asset.name)]).values():
                with suppress(Unavailable):
                    self._state.require_tags(lens.picture, origin := parse_name(source))
                    if lens.describes(origin):
                        asset.inherited_owner, asset.inherited_from = owner, source

    def _require_listable(self, path: Path, lens: Lens) -> None:
        if self._mounts.find(path[0]):
            raise NotFound  # A case-sensitive mount, misspelled.
        if not lens.lists(path):
            raise Hidden

    async def _read(self, work: Callable[[View], T], patience: float = PATIENCE_SECONDS) -> T:
        refusal = NotReady("this is answered from the store, which cannot be read; the server's log says why")
        if self._state.fault or self._state.lag > patience:
            raise refusal
        try:
            async with asyncio.timeout(patience):
                return await self._writer.read(work)
        except TimeoutError:
            raise refusal from None
