"""Putting statements into the graph. Everything here blocks.

The graph is a function of each reporter's newest statement, the configuration and the crawled locations.
When one of those changes what a name means, the reporters that used it are marked, and recorded again.
"""

import hashlib
import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from metagate.catalog.inventory.sightings import LINEAGE, put_sightings
from metagate.catalog.lineage.edges import edges_of
from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.portraits import name_in, portrait, saying
from metagate.catalog.lineage.resolving import Known, Resolved, known_as, resolve, symlinks
from metagate.lineage.signals import key_of
from metagate.lineage.statements import Node, Ref, Statement
from metagate.model import kinds
from metagate.store import graph, graph_names, trust
from metagate.store.graph import Edge, Report
from metagate.store.graph_names import Fact
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction
from metagate.store.view import View

_encode = msgspec.msgpack.encode
_read_statement = msgspec.msgpack.Decoder(Statement).decode
_read_facts = msgspec.msgpack.Decoder(tuple[list[int], list[int]]).decode


def record(transaction: Transaction, names: Names, statements: Sequence[Statement]) -> None:
    """In any order, and any number of times. One that names nothing withdraws what its reporter said."""
    newest: dict[int, tuple[float, bytes, Statement]] = {}
    for one in statements:
        # Without its time, so that a repetition has the same bytes. They also settle a tie.
        reporter, body = id_of(one.reporter), _encode(msgspec.structs.replace(one, time=0.0))
        if reporter not in newest or (one.time, body) > newest[reporter][:2]:
            newest[reporter] = one.time, body, one
    known, repeated, drafts = graph.reports_of(transaction, newest), [], []
    for reporter, (moment, body, one) in newest.items():
        old = known.get(reporter)
        if old and (moment, body) <= (old.time, old.statement):
            continue
        if old and body == old.statement:
            repeated.append(old._replace(time=moment))
        else:
            drafts.append(_Draft(reporter, moment, body, one, old))
    graph.touch_reports(transaction, repeated)
    _write(transaction, names, drafts)


def time_after(view: View, reporters: Iterable[str]) -> float:
    """For their next statements. The later write must win, though another replica's clock may be ahead."""
    known = graph.reports_of(view, map(id_of, reporters)).values()
    return max([time.time(), *(math.nextafter(report.time, math.inf) for report in known)])


def record_again(transaction: Transaction, names: Names, reporters: Iterable[int]) -> None:
    """What they last said, with its names resolved anew."""
    drafts = [
        _Draft(old.reporter, old.time, old.statement, _read_statement(old.statement), old)
        for old in graph.reports_of(transaction, reporters).values()
    ]
    _write(transaction, names, drafts)


@dataclass(slots=True)
class _Draft:
    reporter: int
    time: float
    body: bytes
    statement: Statement
    old: Report | None
    datasets: dict[Ref, Known] = field(init=False)
    held: tuple[list[int], list[int]] = field(init=False)
    """The ids of the symlinks and of the sayings that it counted towards."""
    symlinks: list[int] = field(init=False)

    def __post_init__(self) -> None:
        one = self.statement
        self.held = _read_facts(self.old.facts) if self.old else ([], [])
        self.datasets = {ref: (ref,) for link in one.links for ref in (link.source, link.target)}
        if one.job:
            self.datasets.pop(one.job.ref, None)
        for node in (*one.inputs, *one.outputs):
            if node.aliases or node.ref not in self.datasets:
                self.datasets[node.ref] = known_as(node)


class _Tally:
    """How the number of reporters that say each fact changes."""

    def __init__(self) -> None:
        self._changes: Counter[int] = Counter()
        self._said: dict[int, Fact] = {}

    def replace(self, old: list[int], new: Iterable[Fact]) -> list[int]:
        said = {_digest(b"%d %b" % fact): fact for fact in new}
        if (ids := list(said)) != old:
            self._said.update(said)
            self._changes.update(ids)
            self._changes.subtract(old)
        return ids

    def write(self, transaction: Transaction) -> list[Fact]:
        return graph_names.count_facts(transaction, self._changes, self._said)


def _write(transaction: Transaction, names: Names, drafts: Sequence[_Draft]) -> None:
    if not drafts:
        return
    naming, tally = names.fingerprint, _Tally()
    for draft in drafts:
        said = (fact for known in draft.datasets.values() if len(known) > 1 for fact in symlinks(known))
        draft.symlinks = tally.replace(draft.held[0], said)
    graph_names.mark_misnamed(transaction, {fact.subject for fact in tally.write(transaction)})
    resolved = resolve(transaction, names, {known for draft in drafts for known in draft.datasets.values()})
    _write_resolved(transaction, names, naming, drafts, resolved)
    # What events have said of a dataset's contents follows its name.
    trust.move_evidence(transaction, {key_of(known[0]): id_of(one.name) for known, one in resolved.items()})


def _write_resolved(
    transaction: Transaction,
    names: Names,
    naming: int,
    drafts: Sequence[_Draft],
    resolved: Mapping[Known, Resolved],
) -> None:
    tally, same, reports, lookups = _Tally(), [], [], {}
    edges: list[Edge] = []
    for draft in drafts:
        one, old = draft.statement, draft.old
        named = {ref: resolved[known].name for ref, known in draft.datasets.items()}
        job_name = names.of_job(one.job.ref) if one.job else ""
        keys = sorted({key for known in draft.datasets.values() for key in resolved[known].keys})
        outcome = _digest(draft.body + _encode((list(named.values()), job_name, keys)))
        if old and old.outcome == outcome:
            same.append(old._replace(naming=naming))
            continue
        ids = {ref: id_of(name) for ref, name in named.items()}
        sayings, job = list(_sayings(one, named, ids)), None
        if one.job:
            ids.setdefault(one.job.ref, job := id_of(job_name))
            sayings.append(saying(job, job_name, one.job, kinds.JOB, made=True))
        facts = _encode((draft.symlinks, tally.replace(draft.held[1], sayings)))
        reports.append(Report(draft.reporter, 0, draft.time, naming, outcome, facts, draft.body))
        edges += edges_of(one, draft.reporter, ids, job)
        if keys or old:
            lookups[draft.reporter] = keys
    graph.touch_reports(transaction, same)
    if reports:
        graph.put_reports(transaction, reports, edges)
        graph_names.put_lookups(transaction, lookups)
        _list_nodes(transaction, tally.write(transaction))


def _sayings(one: Statement, named: Mapping[Ref, str], ids: Mapping[Ref, int]) -> Iterator[Fact]:
    described = {node.ref for node in (*one.inputs, *one.outputs)}
    bare = [Node(ref) for ref in named if ref not in described]
    for nodes, made in ((one.inputs, False), (one.outputs, True), (bare, False)):
        for node in nodes:
            kind = kinds.TOPIC if node.ref.namespace.startswith("kafka://") else ""
            yield saying(ids[node.ref], named[node.ref], node, kind, made=made)


def _list_nodes(transaction: Transaction, changed: Iterable[Fact]) -> None:
    """A node of which nobody says anything any more leaves the inventory."""
    nodes = {subject: name_in(fact) for subject, fact in {fact.subject: fact for fact in changed}.items()}
    if nodes:
        said = graph_names.facts_of(transaction, nodes)
        assets = {name: portrait(name, said[node]) if node in said else None for node, name in nodes.items()}
        put_sightings(transaction, LINEAGE, assets)


def _digest(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest()) >> 1
