"""Registering assets."""

import asyncio
from functools import partial

from metagate.catalog.caller import Caller
from metagate.catalog.registration.amendment import Amendment
from metagate.catalog.registration.rights import Rights
from metagate.catalog.serving import Serving
from metagate.v1 import registration_pb2 as api


class Registrations:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def register(
        self, request: api.RegisterAssetsRequest, caller: Caller
    ) -> api.RegisterAssetsResponse:
        serving = self._serving
        authority = await serving.writer.authority(request, caller)
        rights = Rights(authority)
        uncrawled = {mount.name for mount in serving.mounts if not mount.settings.crawl}
        try:
            amendment = await asyncio.to_thread(Amendment, request, serving.names, rights, uncrawled)
            await serving.writer.read(partial(amendment.look_for_typos, serving.state.require_tags))
            revision = await serving.writer.write(
                request, authority, "register", request.deploy, amendment.apply
            )
        finally:
            rights.audit(serving.recorder)
        return api.RegisterAssetsResponse(
            revision=revision,
            removed=amendment.removed,
            warnings=amendment.warnings,
            more_to_prune=amendment.more_to_prune,
            owners_unchecked=amendment.owners.unchecked,
        )

    def close(self) -> None:
        pass
