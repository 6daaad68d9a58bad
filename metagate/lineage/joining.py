"""What two accounts of the same lineage add up to."""

from collections.abc import Iterable

from msgspec.structs import replace

from metagate.lineage.statements import Flow, How, Link, Node, Ref, Statement

SHOWING: dict[How, int] = {"indirect": 0, "count": 1, "mask": 2, "copy": 3, "transform": 4}
"""Of two ways between the same columns, the higher describes both."""


def join_flows(flows: Iterable[Flow]) -> tuple[Flow, ...]:
    """One for each pair of columns, in order."""
    best: dict[tuple[str, str], Flow] = {}
    for flow in flows:
        known = best.setdefault((flow.source, flow.target), flow)
        if known is not flow and SHOWING[flow.how] > SHOWING[known.how]:
            best[flow.source, flow.target] = flow
    return tuple(sorted(best.values()))


def join_nodes(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """One for each name, in order. Where they differ, the later is right."""
    joined: dict[Ref, Node] = {}
    for node in nodes:
        joined[node.ref] = _one_node(joined[node.ref], node) if node.ref in joined else node
    return tuple(joined[ref] for ref in sorted(joined))


def join_links(links: Iterable[Link]) -> tuple[Link, ...]:
    """One for each pair of datasets, in order."""
    joined: dict[tuple[Ref, Ref], Link] = {}
    for link in links:
        known = joined.get(ends := (link.source, link.target))
        if known is None or known.flows is None:
            joined[ends] = link if known is None or link.flows is not None else known
        elif link.flows and link.flows != known.flows:
            joined[ends] = replace(known, flows=join_flows(known.flows + link.flows))
    return tuple(joined[ends] for ends in sorted(joined))


def join_statements(older: Statement, newer: Statement) -> Statement:
    if older == newer:
        return newer
    return replace(
        newer,
        job=_one_node(older.job, newer.job) if older.job and newer.job else newer.job,
        inputs=join_nodes(older.inputs + newer.inputs),
        outputs=join_nodes(older.outputs + newer.outputs),
        links=join_links(older.links + newer.links),
        note=newer.note or older.note,
    )


def _one_node(older: Node, newer: Node) -> Node:
    if older == newer:
        return newer
    return replace(
        newer,
        aliases=tuple(sorted({*older.aliases, *newer.aliases})),
        kind=newer.kind or older.kind,
        description=newer.description or older.description,
        owner=newer.owner or older.owner,
        columns=newer.columns or older.columns,
    )
