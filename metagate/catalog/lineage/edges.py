"""The edges that follow from one statement."""

from collections.abc import Iterator, Mapping

from metagate.lineage.flows import slot, write_flows
from metagate.lineage.statements import Flow, Ref, Statement
from metagate.store.graph import Edge
from metagate.store.records import storable

_UNKNOWN = Flow("", "", "indirect")
# Past this, an input of which nothing is known gets one flow, and not one for each output.
_MANY_OUTPUTS = 50
_NOTE_LENGTH = 500

_Pairs = dict[tuple[int, int], list[Flow]]


def edges_of(statement: Statement, reporter: int, ids: Mapping[Ref, int], job: int | None) -> Iterator[Edge]:
    """`ids` has the node of each name in it. Several names may be one node."""
    pairs: _Pairs = {}
    notes: dict[tuple[int, int], str] = {}
    for link in statement.links:
        ends = ids[link.source], ids[link.target]
        pairs.setdefault(ends, []).extend([_UNKNOWN] if link.flows is None else link.flows)
        if link.note:
            notes.setdefault(ends, _note(link.note))
    if job is None:
        for ends, flows in pairs.items():
            text = None if set(flows) == {_UNKNOWN} else write_flows(flows)
            yield Edge(*ends, reporter, text, notes.get(ends, ""))
        return
    inputs = {ids[node.ref] for node in statement.inputs} | {source for source, _ in pairs if source != job}
    outputs = {ids[node.ref] for node in statement.outputs} | {target for _, target in pairs if target != job}
    leaving: dict[int, set[Flow]] = {output: set() for output in outputs}
    linked, noted = {source for source, _ in pairs}, {source: note for (source, _), note in notes.items()}
    wide = len(outputs) > _MANY_OUTPUTS
    for source in inputs:
        opaque = source not in linked and (wide or not outputs)
        text = None if opaque else write_flows(_through(source, job, pairs, leaving))
        yield Edge(source, job, reporter, text, noted.get(source) or _note(statement.note))
    for output, some in leaving.items():
        if wide and inputs - linked:
            some.add(Flow(slot(output, ""), "", "copy"))
        yield Edge(job, output, reporter, write_flows(some), "")


def _through(source: int, job: int, pairs: _Pairs, leaving: Mapping[int, set[Flow]]) -> Iterator[Flow]:
    """The flows from an input into the job. Those from there on are added to `leaving`."""
    read = [Flow(flow.source, "", "indirect") for flow in pairs.get((source, job), ())]
    for flow in read:
        yield Flow(flow.source, slot(job, ""), flow.how)
    for output, onward in leaving.items():
        for flow in pairs.get((source, output), read or [_UNKNOWN]):
            place = slot(output, flow.target)
            onward.add(Flow(place, flow.target, "copy"))
            yield Flow(flow.source, place, flow.how)


def _note(text: str) -> str:
    """PostgreSQL's indexes cannot hold a long text."""
    return storable(text[:_NOTE_LENGTH])
