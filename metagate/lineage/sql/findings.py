"""The links that a script's writes add up to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from metagate.lineage.joining import SHOWING
from metagate.lineage.sql.relations import ANY, Origin, Relation
from metagate.lineage.statements import Flow, How, Link, Ref

UNKNOWN_SCHEMA = "it takes all columns of a table whose columns are not known, so any is assumed to be read"


@dataclass(frozen=True)
class SqlLineage:
    links: tuple[Link, ...] = ()
    """One for each table and each that it is written from. A flow with no source stands for any column."""
    inputs: tuple[Ref, ...] = ()
    outputs: tuple[Ref, ...] = ()
    columns: Mapping[Ref, tuple[str, ...]] = field(default_factory=dict)
    """Of the outputs that are made anew, where all are known."""
    note: str = ""
    """What fell back to table level or was assumed. It names no table and no column."""
    read: Mapping[Ref, tuple[str, ...] | None] = field(default_factory=dict)
    """The columns of the inputs of queries that write nothing. None where any may be read."""
    kinds: Mapping[Ref, str] = field(default_factory=dict)
    """`table` or `view`, for the outputs that are made anew."""
    unparsed: int = 0
    """How many characters fell back to table level."""


@dataclass
class _Pair:
    flows: dict[tuple[str, str], How] = field(default_factory=dict)
    note: str = ""


class Findings:
    def __init__(self) -> None:
        self.columns: dict[Ref, tuple[str, ...]] = {}
        self.kinds: dict[Ref, str] = {}
        self.notes: dict[str, None] = {}
        self.unparsed = 0
        self._written: dict[Ref | None, dict[Ref, _Pair]] = {}

    def add(self, target: Ref | None, relation: Relation, tables: Iterable[Ref], note: str = "") -> None:
        pairs = self._written.setdefault(target, {})
        for table in tables:
            pairs.setdefault(table, _Pair())
        pieces = [*relation.columns, ("", relation.rows)]
        if relation.gap is not None:
            pieces.append(("", relation.unlisted(ANY)))
        for name, value in pieces:
            for origin in value:
                pair, key = pairs.setdefault(origin.table, _Pair()), (origin.column or ANY, name)
                how = origin.how if name else "indirect"
                pair.flows[key] = max(how, pair.flows.get(key, how), key=SHOWING.__getitem__)
                pair.note = pair.note or note or ("" if origin.column else UNKNOWN_SCHEMA)

    def add_named(self, target: Ref | None, named: Iterable[Origin]) -> None:
        """A statement fails without a column that it spells out, even if that leads nowhere."""
        pairs = self._written.get(target, {})
        used = {(table, source) for table, pair in pairs.items() for source, _ in pair.flows}
        for table, column, _ in named:
            if table in pairs and column and (table, column) not in used:
                pairs[table].flows[column, ""] = "indirect"

    def rename(self, old: Ref, new: Ref) -> None:
        if old in self._written:
            self._written[new] = self._written.pop(old)
            self.columns.pop(new, None)
            if old in self.columns:
                self.columns[new] = self.columns.pop(old)
            if old in self.kinds:
                self.kinds[new] = self.kinds.pop(old)

    def result(self) -> SqlLineage:
        links = [
            link
            for target, pairs in self._written.items()
            for source, pair in pairs.items()
            if target and (link := _link(source, target, pair))
        ]
        read: dict[Ref, tuple[str, ...] | None] = {}
        for table, pair in self._written.get(None, {}).items():
            names = sorted({source for source, _ in pair.flows})
            read[table] = None if ANY in names else tuple(names)
        notes = {**self.notes, **{link.note: None for link in links if link.note}}
        return SqlLineage(
            links=tuple(links),
            inputs=tuple(dict.fromkeys([*(link.source for link in links), *read])),
            outputs=tuple(target for target in self._written if target),
            columns=self.columns,
            note="; ".join(list(notes)[:5]),
            read=read,
            kinds=self.kinds,
            unparsed=self.unparsed,
        )


def _link(source: Ref, target: Ref, pair: _Pair) -> Link | None:
    flows = sorted(Flow(*key, how) for key, how in pair.flows.items())
    if source == target:
        # That a table's rows depend on its own rows would make each of its columns affect all the others.
        flows = [flow for flow in flows if flow.source and flow.target and flow.source != flow.target]
        return Link(source, target, tuple(flows)) if flows else None
    if flows and all(not flow.source and not flow.target for flow in flows):
        return Link(source, target, None, pair.note)
    return Link(source, target, tuple(flows), pair.note)
