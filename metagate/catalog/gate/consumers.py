"""Who reads the fields of an asset, directly or through others. Everything here blocks."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from metagate.catalog.lineage.sight import Sight
from metagate.catalog.lineage.walks import Walk
from metagate.catalog.serving import Serving
from metagate.catalog.side_work import Pace
from metagate.catalog.state.pictures import Picture
from metagate.compatibility.verdicts import WHOLE
from metagate.lineage.flows import read_flows
from metagate.model.errors import ResourceExhausted
from metagate.model.names import fold
from metagate.policy.question import Subject
from metagate.store.graph import edges_from, nodes_among
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.verdict_pb2 import Consumer

MOST_CONSUMERS = 2_000
"""For one field."""
MOST_SECONDS = 30

_MOST_PAIRS = 50_000
"""Of a consumer and a field. Past it, each further field is given with its nearest consumer alone."""
_DEPTH = 100


class Readers(NamedTuple):
    consumers: list[Consumer]
    """Nearest first."""
    hidden: set[str]
    """The fields that something reads which the principal may not describe."""
    truncated: bool
    depths: list[int]
    """How far away each consumer is."""


def readers(
    view: View, serving: Serving, picture: Picture, subject: Subject | None, name: str, fields: Sequence[str]
) -> Readers:
    """`WHOLE` among the fields stands for the whole asset."""
    sight = Sight(picture, serving.state.layout, serving.mounts.selections(), subject)
    lookout, start, end = _Lookout(view, sight), id_of(name), time.monotonic() + MOST_SECONDS
    found: dict[int, Consumer] = {}
    depths: dict[int, int] = {}
    hidden, truncated, pairs = set[str](), False, 0
    for alike in _groups(view, start, fields):
        if time.monotonic() > end:
            raise ResourceExhausted(
                f"finding the consumers took over {MOST_SECONDS} s; change fewer fields at once"
            )
        walk, lookout.met_hidden = Walk(view, lookout.names, lookout.pace), False
        limit = walk.run(start, name, [] if alike == [WHOLE] else alike[:1], _DEPTH, MOST_CONSUMERS)
        truncated |= bool(limit)
        if lookout.met_hidden or (limit and not walk.found):
            hidden.update(alike)
        for place, (node, arrival) in enumerate(walk.found.items()):
            if place and pairs > _MOST_PAIRS:
                truncated = True
                break
            pairs += len(alike)
            if node not in found:
                shown, kind, owner = sight.shown[node]
                found[node] = Consumer(name=shown, kind=kind, owner=owner, assumed=True)
                found[node].inherited_from = sight.inherited.get(node, "")
            found[node].fields.extend(filter(None, alike))
            found[node].assumed &= arrival.assumed
            depths[node] = min(depths.get(node, len(arrival.path)), len(arrival.path))
    nearest = sorted(found, key=lambda node: (depths[node], found[node].name))
    return Readers([found[node] for node in nearest], hidden, truncated, [depths[node] for node in nearest])


def _groups(view: View, start: int, fields: Sequence[str]) -> Iterator[list[str]]:
    """The fields that no flow names all go the same ways, so one walk does for them."""
    named = set[str]()
    for edge in edges_from(view, [start]) if any(fields) else ():
        named.update(_column(flow.source) for flow in read_flows(edge.flows or "[]"))
    rest = []
    for field in dict.fromkeys(fields):
        if field == WHOLE or _column(field) in named:
            yield [field]
        else:
            rest.append(field)
    if rest:
        yield rest


def _column(field: str) -> str:
    return fold(field).partition(".")[0]


class _Lookout:
    """Tells a node that is hidden, which still counts, from one that is gone."""

    def __init__(self, view: View, sight: Sight) -> None:
        self.pace = Pace()
        self.met_hidden = False
        self._view, self._sight = view, sight
        self._seen: set[int] = set()
        self._hidden: set[int] = set()

    def names(self, nodes: list[int]) -> Mapping[int, str]:
        shown = self._sight.shown
        if new := [node for node in nodes if node not in self._seen]:
            self._seen.update(new)
            named = self._sight.look(self._view, new, self.pace)
            unnamed = [node for node in new if node not in named]
            self._hidden.update(row[0] for row in nodes_among(self._view, unnamed))
        self.met_hidden |= not self._hidden.isdisjoint(nodes)
        return {node: shown[node][0] for node in nodes if node in shown and node not in self._hidden}
