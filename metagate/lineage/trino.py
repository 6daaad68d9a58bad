"""Trino's query-completed events. A query is no job: it links the table it wrote to those it read."""

import hashlib
from collections.abc import Callable, Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from metagate.lineage.event_json import Word, decode, read_time, require_name
from metagate.lineage.joining import join_flows
from metagate.lineage.runs import Outcome, Run, pack
from metagate.lineage.signals import NO_JOB, Dataset, Signal, Step, believed, count_of
from metagate.lineage.sql import read_sql
from metagate.lineage.statements import Flow, Link, Node, Ref, Statement
from metagate.model import kinds, limits
from metagate.model.errors import InvalidArgument
from metagate.model.names import fold, format_name

_REPLACING = {
    "CREATE TABLE": kinds.TABLE,
    "CREATE VIEW": kinds.VIEW,
    "CREATE MATERIALIZED VIEW": kinds.VIEW,
    "REFRESH MATERIALIZED VIEW": kinds.VIEW,
}
_ADDING = ("CREATE TABLE", "INSERT", "REFRESH MATERIALIZED VIEW")
# For these, Trino's count of written rows need not be that of the rows changed.
_CHANGING = ("DELETE", "UPDATE", "MERGE", "TRUNCATE TABLE")
_NO_COLUMNS = "Trino's event gives no column lineage"


class _Table(Struct, rename="camel", gc=False):
    """Each part of the event spells the catalog's key in one of two ways."""

    schema: str
    table: str
    catalog: str = ""
    catalog_name: str = ""


class _SourceColumn(_Table):
    column_name: Word = ""


class _OutputColumn(Struct, rename="camel", gc=False):
    column_name: Word
    column_type: str = ""
    source_columns: list[_SourceColumn] = []


class _Output(_Table):
    columns: list[_OutputColumn] | None = None


class _Input(_Table):
    columns: list[Word] = []


class _UsedColumn(Struct, gc=False):
    column: Word


class _Used(_Table):
    columns: list[_UsedColumn] = []
    directly_referenced: bool = True


class _Metadata(Struct, rename="camel", gc=False):
    query_state: str
    query_id: str = ""
    query: str = ""
    update_type: str | None = None
    tables: list[_Used] = []


class _Io(Struct, gc=False):
    inputs: list[_Input] = []
    output: _Output | None = None


class _Context(Struct, gc=False):
    environment: str = ""
    catalog: str | None = None
    schema: str | None = None


class _Statistics(Struct, rename="camel", gc=False):
    written_rows: int | None = None
    written_bytes: int | None = None


class _Event(Struct, rename="camel"):
    metadata: _Metadata | None = None
    io_metadata: _Io | None = None
    context: _Context | None = None
    statistics: _Statistics | None = None
    end_time: str | float | None = None
    event_payload: "_Event | None" = None
    """As Trino's Kafka listener wraps it."""


class _State(Struct, rename="camel", gc=False):
    query_state: str = ""


class _HeadIo(Struct, gc=False):
    output: dict[str, msgspec.Raw] | None = None


class _Head(Struct, rename="camel"):
    metadata: _State | None = None
    io_metadata: _HeadIo | None = None
    query_id: str = ""
    """Of the events of splits."""
    event_payload: "_Head | None" = None


_HEAD, _EVENT = msgspec.json.Decoder(_Head), msgspec.json.Decoder(_Event)


def is_write(data: bytes) -> bool:
    """Whether a query wrote a table and succeeded. Raises `InvalidArgument` for what is no event at all."""
    head = decode(_HEAD, data)
    head = head.event_payload or head
    if not (head.metadata or head.query_id):
        raise InvalidArgument("it has no metadata, so it is no event of Trino's")
    finished = head.metadata and head.metadata.query_state == "FINISHED"
    return bool(finished and head.io_metadata and head.io_metadata.output)


def read_query(data: bytes, accepted: float, tell: Callable[[Signal], None] = lambda _: None) -> Run | None:
    """None for a query that has no lineage. `tell` gets its write all the same. Raises `InvalidArgument`."""
    if not is_write(data):
        return None
    event = decode(_EVENT, data)
    event = event.event_payload or event
    if not (event.metadata and event.io_metadata and event.io_metadata.output):
        return None
    query = _Query(event.metadata, event.io_metadata, event.io_metadata.output, event.context or _Context())
    time = read_time("endTime", event.end_time) if isinstance(event.end_time, str) else event.end_time
    if (update := event.metadata.update_type) in _ADDING + _CHANGING:
        output = Dataset.named(query.target)
        if update in _ADDING and (counts := event.statistics):
            output = replace(output, rows=count_of(counts.written_rows), size=count_of(counts.written_bytes))
        identity = event.metadata.query_id[: limits.FACT_LENGTH] or repr(time or accepted)
        tell(Signal("trino", NO_JOB, identity, Step.COMPLETE, *believed(time, accepted), (output,)))
    if not (links := tuple(query.links())):
        return None
    kind = _REPLACING.get(event.metadata.update_type or "", "")
    # An insert lists only the columns that it fills.
    columns = tuple((one.column_name, one.column_type) for one in query.columns) if kind else ()
    said = Statement(
        f"trino {query.target.namespace} {query.target.name}",
        0.0,
        inputs=tuple(Node(link.source) for link in links),
        outputs=(Node(query.target, kind=kind, columns=columns),),
        links=links,
    )
    # The rows of earlier inserts stay, so each set of sources is a run that never ends.
    sources = hashlib.blake2b(msgspec.msgpack.encode(said.inputs), digest_size=8).hexdigest()
    run, outcome = (repr(time or accepted), Outcome.SUCCEEDED) if kind else (sources, Outcome.OPEN)
    return Run(run, time or accepted, accepted, outcome, pack(said))


class _Query:
    def __init__(self, metadata: _Metadata, io: _Io, output: _Output, context: _Context) -> None:
        self._text = metadata.query
        self._context = context
        self._namespace = require_name("the environment", f"trino://{context.environment}")
        self.target = self._ref(output)
        self.columns = output.columns or []
        self._read: dict[Ref, list[str]] = {}
        # `tables` names the views that a query reads, and `inputs` only the tables beneath them.
        for used in metadata.tables:
            if used.directly_referenced:
                self._read.setdefault(self._ref(used), []).extend(one.column for one in used.columns)
        for table in () if metadata.tables else io.inputs:
            self._read.setdefault(self._ref(table), []).extend(table.columns)

    def links(self) -> Iterator[Link]:
        fed: dict[Ref, list[tuple[str, str]]] = {}
        for column in self.columns:
            for one in column.source_columns:
                fed.setdefault(self._ref(one), []).append((one.column_name, column.column_name))
        sources = sorted({*self._read, *fed})
        parsed = self._parse(fed) if sources else {}
        for source in sources:
            link = parsed.get(source)
            if fed:
                link = Link(source, self.target, self._flows(source, fed.get(source, []), link))
            if (link and link.flows) or source != self.target:
                yield link or Link(source, self.target, None, _NO_COLUMNS)

    def _flows(self, source: Ref, pairs: list[tuple[str, str]], parsed: Link | None) -> tuple[Flow, ...]:
        """The event says which columns feed which. Only the text tells a copy from a count or a hash."""
        flows = [flow for flow in (parsed and parsed.flows) or () if flow.source]
        told = {(fold(flow.source), fold(flow.target)) for flow in flows}
        flows += [Flow(*pair, "transform") for pair in pairs if (fold(pair[0]), fold(pair[1])) not in told]
        feeding = {fold(flow.source) for flow in flows}
        flows += [Flow(one, "", "indirect") for one in self._read.get(source, ()) if fold(one) not in feeding]
        if source == self.target:
            flows = [flow for flow in flows if flow.target and flow.source != flow.target]
        return join_flows(flows)

    def _parse(self, fed: dict[Ref, list[tuple[str, str]]]) -> dict[Ref, Link]:
        """By source."""
        default = (self._context.catalog or "", self._context.schema or "")
        known = {ref: list(dict.fromkeys(columns)) for ref, columns in self._read.items()}
        if fed and self.target not in known:
            known[self.target] = [column.column_name for column in self.columns]

        def name_table(parts: Sequence[str]) -> Ref:
            return Ref(self._namespace, format_name((*default[: max(0, 3 - len(parts))], *parts)))

        found = read_sql(self._text, "trino", name_table=name_table, columns_of=known.get)
        return {link.source: link for link in found.links if link.target == self.target}

    def _ref(self, table: _Table) -> Ref:
        parts = (table.catalog or table.catalog_name, table.schema, table.table)
        if not all(parts):
            raise InvalidArgument("a table's catalog, schema or name is empty")
        return Ref(self._namespace, require_name("a table's name", format_name(parts)))
