"""Putting statements into the graph. Everything here blocks."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from metagate.catalog.inventory.sightings import LINEAGE, put_sightings
from metagate.catalog.lineage.names import Names
from metagate.lineage.flows import slot, write_flows
from metagate.lineage.statements import Flow, Ref, Statement
from metagate.model import kinds
from metagate.store import graph
from metagate.store.graph import Edge, Report
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction
from metagate.v1.model_pb2 import Asset


def record(transaction: Transaction, names: Names, statements: Sequence[Statement]) -> None:
    """In any order, and any number of times. One with no job and no links withdraws its reporter's edges."""
    newest = {id_of(one.reporter): one for one in sorted(statements, key=lambda one: one.time)}
    known = graph.reports_of(transaction, newest)
    edges: list[Edge] = []
    reports, seen = [], {}
    for reporter, one in newest.items():
        if reporter in known and known[reporter].time > one.time:
            continue
        refs = {node.ref for node in (*one.inputs, *one.outputs)}
        refs.update(ref for link in one.links for ref in (link.source, link.target))
        named = {ref: names.of_dataset(ref) for ref in refs}
        seen.update({name: Asset(name=name, kind=kinds.TABLE) for name in named.values()})
        if one.job:
            name = named[one.job.ref] = names.of_job(one.job.ref)
            seen[name] = Asset(name=name, kind=kinds.JOB)
        reports.append(Report(reporter, 0, one.time, msgspec.msgpack.encode(one)))
        ids = {ref: id_of(name) for ref, name in named.items()}
        edges += {edge[:2]: edge for edge in _edges(reporter, one, ids)}.values()
    put_sightings(transaction, LINEAGE, seen)
    graph.put_reports(transaction, reports, edges)


def _edges(reporter: int, one: Statement, ids: Mapping[Ref, int]) -> Iterator[Edge]:
    if not one.job:
        for link in one.links:
            text = None if link.flows is None else write_flows(link.flows)
            yield Edge(ids[link.source], ids[link.target], reporter, text, link.note)
        return
    job, known = ids[one.job.ref], {(link.source, link.target): link.flows for link in one.links}
    leaving: dict[int, list[Flow]] = {ids[node.ref]: [] for node in one.outputs}
    for source in one.inputs:
        entering = []
        for target in one.outputs:
            output, flows = ids[target.ref], known.get((source.ref, target.ref))
            for flow in [Flow("", "", "indirect")] if flows is None else flows:
                entering.append(Flow(flow.source, slot(output, flow.target), flow.how))
                leaving[output].append(Flow(slot(output, flow.target), flow.target, "copy"))
        yield Edge(ids[source.ref], job, reporter, write_flows(entering) if one.outputs else None, one.note)
    for output, some in leaving.items():
        yield Edge(job, output, reporter, write_flows(some), "")
