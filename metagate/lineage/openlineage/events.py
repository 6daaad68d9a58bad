"""What one event says. Only its names and its time must be right."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from metagate.lineage.event_json import Word, decode, read_time
from metagate.lineage.memo import Memo
from metagate.lineage.openlineage import facets
from metagate.lineage.openlineage.columns import Aliases, column_links, explicit_links, ref_of
from metagate.lineage.openlineage.facets import Facets, Named
from metagate.lineage.openlineage.quality import assertions_in, with_statistics
from metagate.lineage.openlineage.queries import guessed_links
from metagate.lineage.runs import (
    MOST_DATASETS,
    MOST_FLOWS,
    MOST_PAIRS,
    Outcome,
    Run,
    join_links,
    join_nodes,
    pack,
)
from metagate.lineage.signals import NO_JOB, Assertion, Dataset, Signal, Step, believed, packed
from metagate.lineage.statements import OWN, Link, Node, Ref, Statement
from metagate.model import kinds, limits
from metagate.model.errors import InvalidArgument
from metagate.model.names import format_name

_MOST_SYMLINKS = 16
_REMEMBERED_BYTES = 48 << 20
_KINDS = {"TABLE": kinds.TABLE, "VIEW": kinds.VIEW, "TOPIC": kinds.TOPIC, "STREAM": kinds.TOPIC}
_OUTCOMES = {
    "": Outcome.SUCCEEDED,
    "COMPLETE": Outcome.SUCCEEDED,
    "FAIL": Outcome.FAILED,
    "ABORT": Outcome.FAILED,
}
_ENDLESS = ("STREAMING", "SERVICE")
_STEPS = {"START": Step.START, "COMPLETE": Step.COMPLETE, "FAIL": Step.FAIL, "ABORT": Step.FAIL}
_SOURCE = "openlineage"
_EMPTY = Raw(b"{}")
_DATASET_BYTES, _ASSERTION_BYTES = 250, 250

_Checked = tuple[tuple[Dataset, tuple[Assertion, ...]], ...]


class _Entity(Named, rename="camel", omit_defaults=True):
    facets: Raw = _EMPTY
    input_facets: Raw = _EMPTY
    output_facets: Raw = _EMPTY


class _Run(Struct, rename="camel", gc=False):
    run_id: Word | None = None


class _Head(Struct, gc=False):
    job: Named | None = None
    dataset: Named | None = None


class _Event(Struct, rename="camel", gc=False):
    event_time: str | None = None
    event_type: str | None = None
    run: _Run | None = None
    job: _Entity | None = None
    dataset: _Entity | None = None
    inputs: list[_Entity] | None = None
    outputs: list[_Entity] | None = None


class _Dataset(NamedTuple):
    node: Node
    facets: Facets

    @property
    def named(self) -> Dataset:
        return Dataset.named(self.node.ref, self.node.aliases)


class _Content(Struct, gc=False):
    """What a job event says, whatever its run and its time."""

    said: Raw
    guessed: Raw
    is_endless: bool
    job: Raw
    outputs: tuple[Dataset, ...]
    checked: _Checked

    @property
    def size(self) -> int:
        size = (
            len(self.said) + len(self.guessed) + sum(_DATASET_BYTES + len(one.names) for one in self.outputs)
        )
        assertions = (one for _, some in self.checked for one in some)
        return size + sum(_ASSERTION_BYTES + len(one.name) + len(one.column) for one in assertions)


_HEAD, _EVENT = msgspec.json.Decoder(_Head), msgspec.json.Decoder(_Event)
_contents = Memo[_Content](_REMEMBERED_BYTES)
_NO_SUBJECT = "it has neither a job nor a dataset"


def job_of(data: bytes) -> Ref | None:
    """None for a dataset event. Raises `InvalidArgument` for what is no event at all. It is quick."""
    head = decode(_HEAD, data)
    if head.job:
        return _job_ref(head.job)
    if not head.dataset:
        raise InvalidArgument(_NO_SUBJECT)
    return None


def read_event(data: bytes, accepted: float, tell: Callable[[Signal], None] = lambda _: None) -> Run:
    """`tell` gets what it says of the data itself, if anything. Raises `InvalidArgument`."""
    event = decode(_EVENT, data)
    time = read_time("eventTime", event.event_time) if event.event_time else accepted
    if event.job:
        return _of_job(event, event.job, time, accepted, tell)
    if not event.dataset:
        raise InvalidArgument(_NO_SUBJECT)
    dataset = _dataset(event.dataset, "the dataset")
    links = join_links(_links_into(dataset, {}))
    said = Statement(
        _reporter("dataset", dataset.node.ref),
        0.0,
        inputs=tuple(Node(link.source) for link in links),
        outputs=(dataset.node,),
        links=links,
    )
    if checked := _checked([dataset]):
        moment = believed(time if event.event_time else None, accepted)
        tell(Signal(_SOURCE, NO_JOB, repr(time), Step.OTHER, *moment, (), checked))
    return Run(repr(time), time, accepted, Outcome.SUCCEEDED, pack(said))


def _of_job(event: _Event, job: _Entity, time: float, accepted: float, tell: Callable[[Signal], None]) -> Run:
    inputs, outputs = event.inputs or [], event.outputs or []
    # Most runs say what the last one said, but for these.
    of_inputs, of_outputs = _take_run_facets(inputs), _take_run_facets(outputs)
    parts = job, inputs, outputs
    if not (content := _contents.get(key := hashlib.sha256(msgspec.json.encode(parts)).digest())):
        content = _content(*parts)
        _contents.put(key, content, content.size)
    run = event.run and event.run.run_id
    kind = (event.event_type or "").upper() if run else ""
    outcome = _OUTCOMES.get(kind, Outcome.OPEN)
    written, checked = content.outputs, content.checked
    if of_outputs:
        written = tuple(
            with_statistics(one, of_outputs[at]) if at in of_outputs else one
            for at, one in enumerate(written)
        )
        checked += tuple(
            (written[at], some) for at, own in of_outputs.items() if (some := assertions_in(own))
        )
    for at, own in of_inputs.items():
        if some := assertions_in(own):
            checked += ((_dataset(inputs[at], "an input").named, some),)
    if run or checked:
        moment, is_guessed = believed(time if event.event_time else None, accepted)
        step = _STEPS.get(kind, Step.OTHER)
        tell(
            Signal(
                _SOURCE,
                content.job,
                run or repr(time),
                step,
                moment,
                is_guessed,
                written if run else (),
                checked,
            )
        )
    # A stream never completes, so its new run must count from the start.
    if outcome is Outcome.OPEN and content.is_endless:
        outcome = Outcome.SUCCEEDED
    return Run(run or repr(time), time, accepted, outcome, content.said, content.guessed)


def _take_run_facets(entities: list[_Entity]) -> dict[int, Facets]:
    """By place, for those that have any. The entities lose them."""
    taken = {}
    for at, one in enumerate(entities):
        if one.input_facets is not _EMPTY or one.output_facets is not _EMPTY:
            if len(raw := max(one.input_facets, one.output_facets, key=len)) > len(b"null"):
                taken[at] = Facets(raw)
            one.input_facets = one.output_facets = _EMPTY
    return taken


def _checked(datasets: list[_Dataset]) -> _Checked:
    return tuple((one.named, some) for one in datasets if (some := assertions_in(one.facets)))


def _content(job: _Entity, inputs: list[_Entity], outputs: list[_Entity]) -> _Content:
    limits.require_within("datasets", len(inputs) + len(outputs), MOST_DATASETS)
    own = Facets(job.facets)
    node = _described(Node(_job_ref(job)), own)
    read, written = (
        [_dataset(one, "an input") for one in inputs],
        [_dataset(one, "an output") for one in outputs],
    )
    said = _statement(node, own, read, written)
    unexplained = {node.ref for node in said.outputs} - {one.target for one in said.links if one.flows}
    sql, kind = own.get("sql", facets.Sql) if unexplained else None, own.get("jobType", facets.JobType)
    guessed = guessed_links(sql.query, sql.dialect or "", said) if sql else ()
    return _Content(
        pack(said),
        pack(guessed),
        bool(kind and kind.processing_type.upper() in _ENDLESS),
        packed(node.ref),
        tuple(with_statistics(one.named, one.facets) for one in written),
        _checked(read + written),
    )


def _statement(job: Node, own: Facets, inputs: list[_Dataset], outputs: list[_Dataset]) -> Statement:
    read, written = [one.node for one in inputs], [one.node for one in outputs]
    named = {node.ref for node in read + written}
    aliases = {alias: node.ref for node in written + read for alias in node.aliases if alias not in named}
    links = [link for output in outputs for link in _links_into(output, aliases)]
    explicit = own.get("lineage", facets.ExplicitEntries)
    for entry in explicit.entries if explicit else ():
        with suppress(InvalidArgument):
            if entry.type != "JOB":
                target = ref_of(entry, "an entry")
                written.insert(0, Node(target := aliases.get(target, target)))
                links += explicit_links(entry, target, aliases)
            elif (entry.namespace, entry.name) in (("", ""), (job.ref.namespace, job.ref.name)):
                read[:0] = [Node(link.source) for link in explicit_links(entry, job.ref, aliases)]
    note, sources = "", {link.source for link in links}
    if sum(len(link.flows or ()) for link in links) > MOST_FLOWS:
        links, note = [], f"its column lineage is past the limit of {MOST_FLOWS:,} pairs of columns"
    elif not links and any("columnLineage" in output.facets for output in outputs):
        note = "its columnLineage facet is empty or could not be read"
    elif len(targets := {link.target for link in links}) > 1 and len(sources) * len(targets) <= MOST_PAIRS:
        # An input that explains one output, and that another's lineage leaves out, is not read for that one.
        pairs = {(link.source, link.target) for link in links}
        links += [Link(one, other, ()) for one in sources for other in targets if (one, other) not in pairs]
    read += map(Node, sources - {node.ref for node in read})
    return Statement(
        _reporter("job", job.ref),
        0.0,
        job=job,
        inputs=join_nodes(read),
        outputs=join_nodes(written),
        links=join_links(links),
        note=note,
    )


def _links_into(output: _Dataset, aliases: Aliases) -> list[Link]:
    links: list[Link] = []
    if columns := output.facets.get("columnLineage", facets.ColumnLineage):
        with suppress(InvalidArgument):
            links += column_links(columns, output.node.ref, aliases)
    if explicit := output.facets.get("lineage", facets.Explicit):
        with suppress(InvalidArgument):
            links += explicit_links(explicit, output.node.ref, aliases)
    return links


def _dataset(entity: _Entity, what: str) -> _Dataset:
    own, ref = Facets(entity.facets), ref_of(entity, what)
    aliases: set[Ref] = set()
    if symlinks := own.get("symlinks", facets.Symlinks):
        for one in symlinks.identifiers[:_MOST_SYMLINKS]:
            with suppress(InvalidArgument):
                aliases.add(ref_of(one, "a symlink"))
    schema, kind = own.get("schema", facets.Schema), own.get("datasetType", facets.DatasetType)
    fields = schema.fields[: limits.COLUMNS] if schema else ()
    node = Node(
        ref,
        aliases=tuple(sorted(aliases - {ref})),
        kind=_KINDS.get(kind.dataset_type.upper(), "") if kind else "",
        columns=tuple([(one.name, one.type or "") for one in fields if one.name]),
    )
    return _Dataset(_described(node, own), own)


def _described(node: Node, own: Facets) -> Node:
    if documentation := own.get("documentation", facets.Documentation):
        node = replace(node, description=documentation.description[: limits.DESCRIPTION_LENGTH])
    if (ownership := own.get("ownership", facets.Ownership)) and ownership.owners:
        node = replace(node, owner=ownership.owners[0].name)
    return node


def _job_ref(job: Named) -> Ref:
    """In the namespace of Metagate's own names, a job could pose as any asset."""
    ref = ref_of(job, "the job")
    return Ref(OWN, format_name(("jobs", OWN, ref.name))) if ref.namespace == OWN else ref


def _reporter(kind: str, ref: Ref) -> str:
    return f"openlineage {kind} {len(ref.namespace)} {ref.namespace} {ref.name}"
