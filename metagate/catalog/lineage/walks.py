"""Walking the graph level by level. Everything here blocks.

A walk stands on a column of a node, or on the node as a whole. From a whole node every edge is followed.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain, islice

from msgspec import Struct

from metagate.catalog.side_work import Pace
from metagate.lineage.flows import is_slot, read_flows
from metagate.model.names import fold
from metagate.store.graph import Edge, edges_from, edges_to, notes_to, steps_from
from metagate.store.view import View

MOST_STEPS = 2_000_000
"""Edges and flows that one walk looks at, hidden ones too."""
REGISTRY_NOTE = "the schema registry does not tell which fields a client uses"
"""On an edge that gives way to any other between the same nodes that names columns."""

_AT_ONCE = 5_000

Naming = Callable[[list[int]], Mapping[int, str]]
"""Gives the names of those nodes that may be shown. The walk passes through the others."""


class Note(Struct, frozen=True, gc=False):
    text: str
    ends: tuple[int, int]
    """Of the edge that it is on."""


class Arrival(Struct, gc=False):
    node: int
    column: str
    """Empty for the whole node."""
    path: tuple[str, ...]
    """Of the nodes that are shown. It ends in this one only once that has been looked at."""
    assumed: bool = False
    note: Note | None = None
    before: int = 0
    """The node of the last step, in a walk by table."""


class Walk:
    """Hidden nodes count towards no limit but `MOST_STEPS`, so that the limits tell nothing about them."""

    def __init__(self, view: View, naming: Naming, pace: Pace, *, upstream: bool = False) -> None:
        self.pace = pace
        self.found: dict[int, Arrival] = {}
        """Each node's first known arrival, or else its first assumed one."""
        self.columns: dict[int, list[Arrival]] = {}
        self._view = view
        self._naming = naming
        self._upstream = upstream
        self._names: dict[int, str | None] = {}
        self._known_wholes: set[int] = set()
        self._wholes: set[int] = set()
        self._assumed_by_column: dict[tuple[int, str], bool] = {}
        self._steps = 0

    def run(self, start: int, name: str, columns: Collection[str], max_depth: int, max_nodes: int) -> str:
        """Gives the limit that ended it: `depth`, `nodes`, `steps`, or none."""
        found, names, depth = self.found, self._names, 0
        names[start] = name
        level = [Arrival(start, column, (name,)) for column in columns or [""]]
        level = [arrival for arrival in level if self._is_new(start, arrival.column, assumed=False)]
        while level:
            hidden, level, depth = level, [], depth + 1
            while hidden:
                steps, hidden = self._step(hidden), []
                for arrival in chain.from_iterable(self._looked_at(steps)):
                    if (shown := names[node := arrival.node]) is None:
                        hidden.append(arrival)
                        continue
                    arrival.path += (shown,)
                    level.append(arrival)
                    if node == start:
                        continue
                    if node not in found:
                        if depth > max_depth or len(found) >= max_nodes:
                            return "depth" if depth > max_depth else "nodes"
                        found[node] = arrival
                    elif found[node].assumed and not arrival.assumed:
                        found[node] = arrival
                    if arrival.column and not is_slot(arrival.column):
                        self.columns.setdefault(node, []).append(arrival)
                if self._steps > MOST_STEPS:
                    return "steps"
        return ""

    def add_notes(self) -> None:
        """After a walk by table: gives each arrival the note of its last step."""
        targets = {one.before for one in self.found.values()} if self._upstream else self.found
        for ends, text in notes_to(self._view, self.pace(targets, 500)).items():
            before, node = ends[::-1] if self._upstream else ends
            if (arrival := self.found.get(node)) and arrival.before == before:
                arrival.note = Note(text, ends)

    def _looked_at(self, arrivals: Iterator[Arrival]) -> Iterator[Iterator[Arrival]]:
        names = self._names
        while some := list(islice(arrivals, _AT_ONCE)):
            new = dict.fromkeys([arrival.node for arrival in some if arrival.node not in names])
            names.update(new)
            names.update(self._naming(list(new)))
            yield self.pace(some, 256)

    def _step(self, level: Iterable[Arrival]) -> Iterator[Arrival]:
        known: dict[int, Arrival] = {}
        assumed: dict[int, Arrival] = {}
        columns: dict[int, dict[str, Arrival]] = {}
        for arrival in self.pace(level, 1_000):
            if arrival.column:
                # Of two arrivals at one column, the later is the known one.
                columns.setdefault(arrival.node, {})[fold(arrival.column)] = arrival
            else:
                (assumed if arrival.assumed else known)[arrival.node] = arrival
        wholes = chain(
            self._step_by_table(known, self._known_wholes), self._step_by_table(assumed, self._wholes)
        )
        return chain(self._step_by_column(columns), chain.from_iterable(wholes))

    def _step_by_table(self, level: Mapping[int, Arrival], seen: set[int]) -> Iterator[list[Arrival]]:
        for nears, fars in self.pace(steps_from(self._view, level, upstream=self._upstream), 1):
            ways = {far: level[near] for far, near in zip(fars, nears, strict=True) if far not in seen}
            seen.update(ways)
            self._wholes.update(ways)
            self._steps += len(fars)
            yield [Arrival(far, "", one.path, one.assumed, one.note, one.node) for far, one in ways.items()]
            if self._steps > MOST_STEPS:
                return

    def _step_by_column(self, level: Mapping[int, Mapping[str, Arrival]]) -> Iterator[Arrival]:
        upstream = self._upstream
        for edge in _best_known(self.pace((edges_to if upstream else edges_from)(self._view, level), 16)):
            near, far = (edge.target, edge.source) if upstream else (edge.source, edge.target)
            here = level[near]
            flows = (
                [("", "")] if edge.flows is None else [(f.source, f.target) for f in read_flows(edge.flows)]
            )
            self._steps += 1 + len(flows)
            if self._steps > MOST_STEPS:
                return
            nested = any("." in column for column in here)
            for source, target in flows:
                mine, theirs = (target, source) if upstream else (source, target)
                if not (last := _meeting(here, fold(mine), nested)):
                    continue
                assumed = last.assumed or not source
                if self._is_new(far, theirs, assumed):
                    own = Note(edge.note, (near, far)) if edge.note and not source else None
                    yield Arrival(far, theirs, last.path, assumed, last.note or own)

    def _is_new(self, node: int, column: str, assumed: bool) -> bool:
        """Notes the arrival too. A known one is new where there were only assumed ones."""
        if column:
            before = self._assumed_by_column.get(key := (node, fold(column)))
            if new := before is None or (before and not assumed):
                self._assumed_by_column[key] = assumed
            return new
        seen = self._wholes if assumed else self._known_wholes
        new = node not in seen
        seen.add(node)
        self._wholes.add(node)
        return new


def _best_known(edges: Iterable[Edge]) -> Iterator[Edge]:
    told, untold = set(), []
    for edge in edges:
        if edge.note == REGISTRY_NOTE:
            untold.append(edge)
            continue
        if edge.flows is not None:
            told.add((edge.source, edge.target))
        yield edge
    yield from (edge for edge in untold if (edge.source, edge.target) not in told)


def _meeting(here: Mapping[str, Arrival], column: str, nested: bool) -> Arrival | None:
    """The best arrival that a flow goes on from. Engines write a field inside a column as `column.field`."""
    exact = here.get(column)
    if (exact and not exact.assumed) or (column and not nested and "." not in column):
        return exact
    met = [
        arrival
        for name, arrival in here.items()
        if not column or f"{name}.".startswith(f"{column}.") or column.startswith(f"{name}.")
    ]
    return min(met, key=lambda arrival: arrival.assumed, default=None)


def affected_ids(view: View, start: int, columns: Collection[str], limit: int) -> list[int]:
    """What lies downstream of these columns, or of the whole asset for none. Nearest first."""
    walk = Walk(view, lambda nodes: dict.fromkeys(nodes, ""), Pace())
    walk.run(start, "", columns, limit, limit)
    return list(walk.found)
