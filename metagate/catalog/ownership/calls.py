"""Listing and reorganising teams."""

from collections.abc import Callable
from functools import partial

from metagate.catalog.caller import Caller
from metagate.catalog.ownership.census import list_teams, take_census
from metagate.catalog.ownership.moving import ACTION, Moves
from metagate.catalog.ownership.successions import Succession
from metagate.catalog.queries.ground import Ground
from metagate.catalog.serving import Serving
from metagate.store.transaction import Transaction
from metagate.v1 import ownership_pb2 as api


class Ownership:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def list_teams(self, request: api.ListTeamsRequest, caller: Caller) -> api.ListTeamsResponse:
        serving = self._serving
        subject = serving.principals.optional(request, caller)
        if not request.counted:
            return await serving.writer.read(list_teams)
        revision = (await serving.state.sync()).position.revision
        census = partial(take_census, serving.mounts.selections(), subject)
        return await serving.queries.run("teams", census, revision)

    async def reorganize(self, request: api.ReorganizeRequest, caller: Caller) -> api.ReorganizeResponse:
        """The first write records the successor, so the background job finishes one that is cut short."""
        writer, succession = self._serving.writer, Succession(request.team, request.successor)
        authority = await writer.authority(request, caller)
        moves, warnings = await self._serving.queries.run("teams", partial(_plan, succession), 0)
        reply = api.ReorganizeResponse(
            annotations=len(moves.annotations),
            declared=len(moves.registered) + len(moves.listed),
            subjects=sum(moves.subjects.values()),
            warnings=warnings,
        )
        if request.dry_run:
            return reply
        steps = moves.steps()
        first = partial(_begin, succession, next(steps, None))
        reply.revision = await writer.write(request, authority, ACTION, "", first)
        for step in steps:
            # Without the key, under which they would be taken for repeats of the first.
            reply.revision = await writer.write(api.ReorganizeRequest(), authority, ACTION, "", step)
        return reply


def _plan(succession: Succession, ground: Ground) -> tuple[Moves, list[str]]:
    with ground.store.view() as view:
        return succession.plan(view)


def _begin(
    succession: Succession, step: Callable[[Transaction], None] | None, transaction: Transaction
) -> None:
    succession.record(transaction)
    if step:
        step(transaction)
