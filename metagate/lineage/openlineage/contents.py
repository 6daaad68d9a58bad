"""What an event says of its job and its datasets, whatever its run and its time."""

from contextlib import suppress
from typing import NamedTuple

from msgspec import Raw, Struct
from msgspec.structs import replace

from metagate.lineage.joining import join_links, join_nodes
from metagate.lineage.openlineage import facets
from metagate.lineage.openlineage.columns import Aliases, column_links, explicit_links, ref_of
from metagate.lineage.openlineage.facets import Facets, Named
from metagate.lineage.openlineage.quality import assertions_in, with_statistics
from metagate.lineage.openlineage.queries import guessed_links
from metagate.lineage.packing import packed
from metagate.lineage.runs import MOST_DATASETS, MOST_FLOWS, MOST_PAIRS, pack
from metagate.lineage.signals import Assertion, Dataset
from metagate.lineage.statements import OWN, Link, Node, Ref, Statement
from metagate.model import kinds, limits
from metagate.model.errors import InvalidArgument
from metagate.model.names import format_name

_MOST_SYMLINKS = 16
_KINDS = {"TABLE": kinds.TABLE, "VIEW": kinds.VIEW, "TOPIC": kinds.TOPIC, "STREAM": kinds.TOPIC}
_ENDLESS = ("STREAMING", "SERVICE")
EMPTY = Raw(b"{}")
_DATASET_BYTES, _ASSERTION_BYTES = 250, 250

Checked = tuple[tuple[Dataset, tuple[Assertion, ...]], ...]


class Entity(Named, rename="camel", omit_defaults=True):
    facets: Raw = EMPTY
    input_facets: Raw = EMPTY
    output_facets: Raw = EMPTY


class _Dataset(NamedTuple):
    node: Node
    facets: Facets

    @property
    def named(self) -> Dataset:
        return Dataset.named(self.node.ref, self.node.aliases)


class Content(Struct, gc=False):
    said: Raw
    guessed: Raw
    is_endless: bool
    job: Raw
    outputs: tuple[Dataset, ...]
    checked: Checked

    @property
    def size(self) -> int:
        size = (
            len(self.said) + len(self.guessed) + sum(_DATASET_BYTES + len(one.names) for one in self.outputs)
        )
        assertions = (one for _, some in self.checked for one in some)
        return size + sum(_ASSERTION_BYTES + len(one.name) + len(one.column) for one in assertions)


def job_content(job: Entity, inputs: list[Entity], outputs: list[Entity]) -> Content:
    limits.require_within("datasets", len(inputs) + len(outputs), MOST_DATASETS)
    own = Facets(job.facets)
    node = _described(Node(job_ref(job)), own)
    read, written = (
        [_dataset(one, "an input") for one in inputs],
        [_dataset(one, "an output") for one in outputs],
    )
    said = _statement(node, own, read, written)
    unexplained = {node.ref for node in said.outputs} - {one.target for one in said.links if one.flows}
    sql, kind = own.get("sql", facets.Sql) if unexplained else None, own.get("jobType", facets.JobType)
    guessed = guessed_links(sql.query, sql.dialect or "", said) if sql else ()
    return Content(
        pack(said),
        pack(guessed),
        bool(kind and kind.processing_type.upper() in _ENDLESS),
        packed(node.ref),
        tuple(with_statistics(one.named, one.facets) for one in written),
        _checked(read + written),
    )


def dataset_content(entity: Entity) -> tuple[Raw, Checked]:
    """Of a dataset event: its packed statement, and its assertions."""
    dataset = _dataset(entity, "the dataset")
    links = join_links(_links_into(dataset, {}))
    said = Statement(
        _reporter("dataset", dataset.node.ref),
        0.0,
        inputs=tuple(Node(link.source) for link in links),
        outputs=(dataset.node,),
        links=links,
    )
    return pack(said), _checked([dataset])


def input_named(entity: Entity) -> Dataset:
    return _dataset(entity, "an input").named


def _checked(datasets: list[_Dataset]) -> Checked:
    return tuple((one.named, some) for one in datasets if (some := assertions_in(one.facets)))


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


def _dataset(entity: Entity, what: str) -> _Dataset:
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


def job_ref(job: Named) -> Ref:
    """In the namespace of Metagate's own names, a job could pose as any asset."""
    ref = ref_of(job, "the job")
    return Ref(OWN, format_name(("jobs", OWN, ref.name))) if ref.namespace == OWN else ref


def _reporter(kind: str, ref: Ref) -> str:
    return f"openlineage {kind} {len(ref.namespace)} {ref.namespace} {ref.name}"
