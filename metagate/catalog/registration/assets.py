"""Registering assets."""

import asyncio
from collections.abc import Collection, Sequence
from functools import partial

from metagate.catalog.caller import Caller
from metagate.catalog.gate.removal import guard_removal
from metagate.catalog.registration.amendment import Amendment
from metagate.catalog.registration.rights import Rights
from metagate.catalog.serving import Serving
from metagate.store.transaction import Transaction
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

        def guard(transaction: Transaction, names: Sequence[str], leaving: Collection[str]) -> list[str]:
            # The authority's picture is the one that the write has brought up to date.
            picture, reason = authority.picture, request.override_reason
            return guard_removal(transaction, serving, picture, authority.subject, names, reason, leaving)

        try:
            amendment = await asyncio.to_thread(Amendment, request, serving.names, rights, uncrawled)
            await serving.writer.read(partial(amendment.look_for_typos, serving.state.require_tags))
            revision = await serving.writer.write(
                request, authority, "register", request.deploy, partial(amendment.apply, guard)
            )
        finally:
            rights.audit(serving.recorder)
        return api.RegisterAssetsResponse(
            revision=revision,
            removed=len(amendment.removal.gone),
            warnings=amendment.warnings,
            more_to_prune=bool(amendment.removal.later),
            owners_unchecked=amendment.owners.unchecked,
        )
