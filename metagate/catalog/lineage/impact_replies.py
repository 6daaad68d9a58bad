"""Writing out what a walk has found. Everything here blocks."""

from collections.abc import Iterable
from itertools import pairwise

from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.lineage.sight import Sight
from metagate.catalog.lineage.walks import Arrival, Walk
from metagate.catalog.side_work import Pace
from metagate.model.names import parse_name
from metagate.store.graph import steps_from
from metagate.store.view import View
from metagate.v1 import lineage_pb2 as api

PATH_BYTES = 32 * 1024 * 1024
MOST_EDGES = 200_000


def write_affected(reply: api.GetImpactResponse, view: View, walk: Walk, sight: Sight) -> list[Arrival]:
    """Gives those that there was room for."""
    levels: dict[int, dict[str, Arrival]] = {}
    for arrival in walk.pace(walk.found.values(), 512):
        levels.setdefault(len(arrival.path), {})[arrival.path[-1]] = arrival
    arrivals = [level[name] for _, level in walk.pace(sorted(levels.items()), 1) for name in sorted(level)]
    columns, add, room = _columns(view, walk, sight), reply.affected.add, PATH_BYTES
    for position, arrival in enumerate(walk.pace(arrivals, 64)):
        if (room := room - len("".join(arrival.path))) < 0:
            cut_short(reply, f"the paths pass the limit of {PATH_BYTES >> 20} MiB; ask for fewer steps")
            return arrivals[:position]
        name, kind, owner = sight.shown[arrival.node]
        affected = add(name=name, kind=kind, owner=owner, path=arrival.path)
        if arrival.node in columns:
            affected.columns.extend(columns[arrival.node])
        if arrival.node in sight.inherited:
            affected.inherited_from = sight.inherited[arrival.node]
        if arrival.assumed:
            affected.assumed = True
        # A note may quote SQL, and so name columns.
        if (note := arrival.note) and all(
            end in sight.shown and end not in sight.narrowed for end in note.ends
        ):
            affected.note = note.text
    if assumed := sum(arrival.assumed for arrival in arrivals):
        count = "1 asset is" if assumed == 1 else f"{assumed:,} assets are"
        reply.warnings.append(f"{count} assumed to be affected, since column lineage is missing on the way")
    return arrivals


def write_edges(
    reply: api.GetImpactResponse,
    view: View,
    pace: Pace,
    start: int,
    arrivals: Iterable[Arrival],
    *,
    upstream: bool,
) -> None:
    names, pairs = {start: reply.name}, set[tuple[str, str]]()
    for arrival in pace(arrivals):
        names[arrival.node] = arrival.path[-1]
        # Only the paths lead across what is hidden.
        pairs.update(pairwise(arrival.path))
    steps = steps_from(view, names, upstream=upstream)
    for near, far in pace((step for nears, fars in steps for step in zip(nears, fars, strict=True)), 256):
        if far in names and (pair := (names[near], names[far])) not in pairs:
            if len(pairs) >= MOST_EDGES:
                cut_short(reply, f"only {MOST_EDGES:,} edges are given; ask for fewer steps")
                break
            pairs.add(pair)
    # Sorted source by source, since one sort of them all would hold the interpreter.
    targets: dict[str, list[str]] = {}
    for near_name, far_name in pace(pairs, 256):
        source, target = (far_name, near_name) if upstream else (near_name, far_name)
        targets.setdefault(source, []).append(target)
    for source in pace(sorted(targets)):
        for target in sorted(targets[source]):
            reply.edges.add(source=source, target=target)


def cut_short(reply: api.GetImpactResponse, cause: str) -> None:
    reply.truncated = True
    reply.warnings.append(f"truncated: {cause}")


def _columns(view: View, walk: Walk, sight: Sight) -> dict[int, list[str]]:
    """An asset that is known to be affected lists only the columns that are known to be."""
    columns, nodes = {}, list(walk.columns)
    for first in range(0, len(nodes), 100):
        assets = read_assets(view, some := nodes[first : first + 100])
        for node in walk.pace(some):
            assumed = walk.found[node].assumed
            reached = {arrival.column for arrival in walk.columns[node] if arrival.assumed == assumed}
            columns[node] = sight.columns(parse_name(sight.shown[node][0]), assets.get(node), reached)
    return columns
