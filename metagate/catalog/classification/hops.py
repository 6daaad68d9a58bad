"""The graph's edges as steps from one asset to the next, which values may take. Everything here blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from metagate.catalog.classification.origins import Origins
from metagate.catalog.inventory.sightings import LINEAGE, read_assets
from metagate.lineage.flows import CARRYING, is_slot, read_flows, read_slot
from metagate.lineage.statements import Flow
from metagate.model import kinds
from metagate.model.names import fold
from metagate.store import inventory
from metagate.store.graph import Edge, edges_from, edges_to
from metagate.store.view import View

_UNKNOWN = (Flow("", "", "indirect"),)
# Any other kind, such as a registered job, may pass on what it reads though it has no columns of its own.
_KEEPING = frozenset({kinds.TABLE, kinds.VIEW, kinds.TOPIC, kinds.DASHBOARD, kinds.ALERT, kinds.METRIC})


class Hop(NamedTuple):
    """Its columns are folded, and empty where lineage does not say."""

    source: str
    source_column: str
    target: str
    target_column: str
    known: frozenset[str] | None = None
    """Where a column is not said: the target's columns, or None if they are not known either."""


class _Step(NamedTuple):
    source: str
    source_column: str
    target: int
    target_column: str
    only_read: bool
    """Lineage says that the column is read, and not what becomes of any."""


def hops_of(
    view: View,
    edges: Sequence[Edge],
    tagged: Callable[[str], bool],
    origins: Origins,
) -> Iterator[Hop]:
    """Those from the names that are `tagged`, and from the columns and fields that are classified."""
    classified = origins.classified if origins.classifying else None
    names = {row.id: row.name for row in inventory.listed(view, {edge.source for edge in edges}).values()}
    sources = {node for node, name in names.items() if tagged(name)}
    steps: list[_Step] = []
    nested = classified_fields(view, names, origins)
    for edge in edges:
        if edge.source in nested:
            steps += _from_fields(_steps(names[edge.source], edge), nested[edge.source])
        if edge.source in sources:
            steps += _steps(names[edge.source], edge)
        elif classified and edge.flows and edge.source in names:
            # Nearly every edge ends here, so it is not taken apart before that is needed.
            flows = read_flows(edge.flows)
            if any(classified(flow.source) for flow in flows):
                steps += (one for one in _steps(names[edge.source], edge) if classified(one.source_column))
    targets = inventory.listed(view, {step.target for step in steps})
    more = list(_past_jobs(view, steps, {row.id for row in targets.values() if row.kind == kinds.JOB}))
    steps += more
    targets |= inventory.listed(view, {step.target for step in more})
    unsure = {
        step.target
        for step in steps
        if not (step.source_column and step.target_column) or "." in step.target_column
    }
    schemas = {
        node: frozenset(fold(column.name) for column in asset.columns)
        for node, asset in read_assets(view, unsure).items()
        if asset.columns
    }
    for source, column, node, target_column, only_read in steps:
        target, known = targets.get(node), schemas.get(node)
        # A job from an event holds no data. What it writes is reached through its slots.
        if not target or (target.kind == kinds.JOB and target.witness == LINEAGE):
            continue
        if known or not only_read or target.kind not in _KEEPING:
            for holder in _holders(target_column, known):
                yield Hop(source, column, target.name, holder, known)


def classified_fields(view: View, assets: Iterable[int], origins: Origins) -> dict[int, dict[str, list[str]]]:
    """By asset and folded column, the fields inside it whose names earn a propagating tag."""
    found: dict[int, dict[str, list[str]]] = {}
    for node, asset in read_assets(view, assets).items() if origins.classifying else ():
        for column in asset.columns:
            if "<" in column.type and (fields := origins.classified_fields(column.type)):
                found.setdefault(node, {})[fold(column.name)] = fields
    return found


def _from_fields(steps: Iterable[_Step], fields: dict[str, list[str]]) -> Iterator[_Step]:
    """A step that names the field needs no schema afterwards, so it outlasts the table."""
    for step in steps:
        column = step.source_column or step.target_column
        outer = column if column in fields else column.partition(".")[0]
        for field in fields.get(outer, ()) if step.target_column else ():
            yield step._replace(source_column=f"{outer}.{field}")


def edges_into(view: View, assets: Sequence[int]) -> list[Edge]:
    """Those whose hops may end at these assets, through a job too."""
    edges = list(edges_to(view, assets))
    return [*edges, *edges_to(view, {edge.source for edge in edges if _leaves_job(edge)})]


def _steps(source: str, edge: Edge) -> Iterator[_Step]:
    ends = []
    for flow in _UNKNOWN if edge.flows is None else read_flows(edge.flows):
        if not is_slot(flow.source):
            target, column = read_slot(flow.target) if is_slot(flow.target) else (edge.target, flow.target)
            ends.append((flow, target, column))
    mapped = {target for _, target, column in ends if column}
    for flow, target, column in ends:
        only_read = bool(flow.source) and flow.how == "indirect" and target not in mapped
        if flow.how in CARRYING or only_read or (not flow.source and flow.how == "indirect"):
            yield _Step(source, fold(flow.source), target, fold(column), only_read)


def _past_jobs(view: View, steps: list[_Step], jobs: set[int]) -> Iterator[_Step]:
    """A job with very many outputs has no flow for each from an input of which nothing is known."""
    opaque = [step for step in steps if step.target in jobs and not step.source_column]
    outputs: dict[int, list[int]] = {}
    for edge in filter(_leaves_job, edges_from(view, {step.target for step in opaque})):
        outputs.setdefault(edge.source, []).append(edge.target)
    return (step._replace(target=output) for step in opaque for output in outputs.get(step.target, ()))


def _leaves_job(edge: Edge) -> bool:
    return any(is_slot(flow.source) for flow in read_flows(edge.flows or "[]"))


def _holders(column: str, known: frozenset[str] | None) -> list[str]:
    """A mask covers a whole column, so a field's tag goes to the column that holds it."""
    outer = column.partition(".")[0]
    if not outer or outer == column or (known and column in known):
        return [column]
    return [outer] if known and outer in known else [outer, column]
