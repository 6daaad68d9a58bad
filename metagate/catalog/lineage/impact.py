"""What a change would affect, for a principal."""

import asyncio
from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import NamedTuple

from metagate.catalog.caller import Caller
from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.lens import Hidden
from metagate.catalog.lineage.impact_replies import cut_short, write_affected, write_edges
from metagate.catalog.lineage.sight import Sight, spelled
from metagate.catalog.lineage.walks import MOST_STEPS, Walk
from metagate.catalog.links import learn_links
from metagate.catalog.queries.ground import Ground
from metagate.catalog.requests import path_of
from metagate.catalog.selection import Selection
from metagate.catalog.serving import Serving
from metagate.catalog.side_work import Pace, uncollected
from metagate.lineage.flows import is_slot, read_flows
from metagate.model import limits
from metagate.model.errors import InvalidArgument, MetagateError, NotFound, SourceRefused, Unavailable
from metagate.model.kinds import CONTAINERS
from metagate.model.names import Path, fold, format_name
from metagate.policy.question import Subject
from metagate.store.graph import edges_from, edges_to
from metagate.store.inventory import id_of
from metagate.v1 import lineage_pb2 as api
from metagate.v1.model_pb2 import Asset

MAX_DEPTH = 100
DEFAULT_ASSETS = 10_000
MAX_ASSETS = 50_000


class _Start(NamedTuple):
    """What is known of the name that is asked about."""

    asset: Asset | None
    exists: bool
    has_column: bool


class Impact:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def get_impact(self, request: api.GetImpactRequest, caller: Caller) -> api.GetImpactResponse:
        serving = self._serving
        subject = serving.principals.optional(request, caller)
        path = serving.names.canonical(path_of(request.name, "name"))
        limits.require_within("characters in a column's name", len(request.column), limits.NAME_LENGTH)
        if request.max_depth < 0 or request.max_assets < 0:
            raise InvalidArgument("max_depth and max_assets cannot be negative")
        revision = (await serving.state.at_least(request.min_revision, caller.deadline)).position.revision
        reply = api.GetImpactResponse(name=format_name(path))
        try:
            await self._admit(request, path, subject, caller, reply)
        except Hidden as error:
            serving.recorder.checked(caller, subject, "describe", request.name, False, revision)
            raise NotFound(str(error)) from None
        except MetagateError as error:
            if subject:
                serving.recorder.failed(caller, subject.user, "describe", request.name, error, revision)
            raise
        serving.recorder.checked(caller, subject, "describe", request.name, True, revision)
        walk = partial(_walk, request, reply, serving.mounts.selections(), subject)
        return await serving.queries.run("impact", walk, serving.state.picture.position.revision)

    async def _admit(
        self,
        request: api.GetImpactRequest,
        path: Path,
        subject: Subject | None,
        caller: Caller,
        reply: api.GetImpactResponse,
    ) -> None:
        """Raises unless the name and the column may exist and be seen. Hidden and absent have one wording."""
        serving, column, absent = self._serving, request.column, f"{request.name} was not found"
        sight = self._sight(subject)
        if not sight.lens.lists(path):
            raise Hidden(absent)
        serving.state.require_tags(sight.lens.picture, path)
        asset, exists, has_column = await asyncio.to_thread(self._look_up, reply.name, column)
        # The source is asked only for what the store cannot tell: the mount may not be crawled.
        if (mount := serving.mounts.holding(path)) and not (exists and (has_column or not column)):
            try:
                asset, exists = Asset.FromString((await mount.asset(path, caller.deadline)).value), True
                if subject:
                    await learn_links(serving.state, mount, [path], caller.deadline)
            except NotFound:
                pass
            except (Unavailable, SourceRefused):
                if sight.lens.describes(path):
                    asset, exists = None, True
                    reply.warnings.append("its source did not answer, so the name could not be checked")
            has_column = has_column or _has(asset, column)
        sight, kind = self._sight(subject), asset.kind if asset else ""
        if not exists or not sight.is_mounted_in(path, kind):
            raise NotFound(absent)
        if not sight.lens.shows(path, kind):
            raise Hidden(absent)
        if column:
            absent = f'{request.name} has no column "{column}"'
            if is_slot(column) or (not has_column and asset and asset.columns):
                raise NotFound(absent)
            if not sight.columns(path, asset, [column]):
                raise Hidden(absent)
        if kind in CONTAINERS:
            reply.warnings.append(f"{reply.name} is a {kind}; the lineage of what it holds is not included")

    def _look_up(self, name: str, column: str) -> _Start:
        """A dropped asset or column may still be asked about while lineage names it."""
        node, folded = id_of(name), fold(column)
        with self._serving.store.view() as view:
            asset = read_assets(view, [node]).get(node)
            if asset and (not column or _has(asset, column)):
                return _Start(asset, exists=True, has_column=True)
            exists = asset is not None
            for edge in chain(edges_from(view, [node]), edges_to(view, [node])):
                exists = True
                flows = read_flows(edge.flows or "[]")
                own = (flow.source if edge.source == node else flow.target for flow in flows)
                if not column or folded in map(fold, own):
                    return _Start(asset, exists=True, has_column=True)
        return _Start(asset, exists, has_column=False)

    def _sight(self, subject: Subject | None) -> Sight:
        state = self._serving.state
        return Sight(state.picture, state.layout, self._serving.mounts.selections(), subject)


@uncollected()
def _walk(
    request: api.GetImpactRequest,
    begun: api.GetImpactResponse,
    mounts: Mapping[str, Selection],
    subject: Subject | None,
    ground: Ground,
) -> api.GetImpactResponse:
    reply = api.GetImpactResponse(name=begun.name, warnings=begun.warnings)
    sight = Sight(ground.picture, ground.layout, mounts, subject)
    depth = min(request.max_depth or MAX_DEPTH, MAX_DEPTH)
    most = min(request.max_assets or DEFAULT_ASSETS, MAX_ASSETS)
    causes = {
        "depth": f"more lies beyond the limit of {depth} steps",
        "nodes": f"more is affected than the limit of {most:,} assets",
        "steps": f"the walk reached its limit of {MOST_STEPS:,} edges and column flows",
    }
    start, columns = id_of(reply.name), [request.column] if request.column else []
    with ground.store.view() as view:
        sight.look(view, [start], pace := Pace())
        walk = Walk(view, partial(sight.look, view, pace=pace), pace, upstream=request.upstream)
        if limit := walk.run(start, reply.name, columns, depth, most):
            cut_short(reply, causes[limit])
        if not columns:
            walk.add_notes()
        arrivals = write_affected(reply, view, walk, sight)
        if request.with_edges:
            write_edges(reply, view, pace, start, arrivals, upstream=request.upstream)
    if sight.waits_for_tags():
        reply.warnings.append("a mount is left out until its tags have been imported")
    return reply


def _has(asset: Asset | None, column: str) -> bool:
    own = [one.name for one in asset.columns] if asset else []
    return spelled(own, [column])[0] in own
