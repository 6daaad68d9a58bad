"""Reading a project's nodes in order, so that each knows the columns of those that it reads."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from metagate.lineage.dbt.artifacts import Artifacts, Node
from metagate.lineage.dbt.builds import add_build
from metagate.lineage.dbt.checks import checks_by_node
from metagate.lineage.dbt.facts import asset_of, described, tidy
from metagate.lineage.dbt.meanings import Meanings
from metagate.lineage.dbt.metrics import Metrics
from metagate.lineage.sql import read_sql
from metagate.lineage.sql.dependencies import Warehouse, dependencies_of
from metagate.lineage.statements import OWN, Ref
from metagate.model.errors import InvalidArgument
from metagate.model.names import format_name
from metagate.model.roots import DBT
from metagate.v1.model_pb2 import Column
from metagate.v1.registration_pb2 import Dependency, Registration

NOT_COMPILED = "the manifest has no compiled SQL for it, so its lineage is by table"
NOT_SQL = "it is not written in SQL, so its lineage is by table"
NOT_IN_SQL = "its SQL does not name this dependency, so any column is assumed to be read"
EXPOSED = "an exposure names no columns, so it is assumed to read all those of what it depends on"
UNKNOWN_PARENT = "it depends on something that is not read from the manifest, which is left out"
UNMEASURED = "the metric's columns could not be told, so any is assumed to be read"

_RELATIONS = ("model", "snapshot", "seed", "source")


class Project:
    def __init__(self, artifacts: Artifacts, warehouse: Warehouse, root: str = DBT) -> None:
        """`root` is the first segment of exposures and metrics."""
        self._root = root
        self.notes: dict[str, list[str]] = {}
        """The names of the models whose lineage is less than exact, by why."""
        self._artifacts, self._nodes, self._warehouse = artifacts, artifacts.nodes, warehouse
        self._metrics = Metrics(self._nodes, artifacts.adapter)
        self._meanings = Meanings(self._nodes)
        self._refs = {key: ref for key, node in self._nodes.items() if (ref := self._ref(key, node))}
        self._cataloged = {
            self._refs[key]: [
                Column(name=tidy(one.name), native_type=tidy(one.type), nullable=True) for one in some
            ]
            for key, some in artifacts.columns.items()
            if key in self._refs
        }
        self._made: dict[Ref, Sequence[str]] = {}
        self._ephemeral: dict[str, list[Dependency]] = {}

    @property
    def relations(self) -> list[Ref]:
        return [ref for key, ref in self._refs.items() if self._nodes[key].resource_type in _RELATIONS]

    def registrations(self) -> list[Registration]:
        checks, found = checks_by_node(self._artifacts), dict[Ref, Registration]()
        groups = {node.name: node for node in self._nodes.values() if node.resource_type == "group"}
        for key in self._in_order():
            node = self._nodes[key]
            if node.materialized == "ephemeral":
                self._ephemeral[key] = self._built(node, Ref("", key))
            if not (ref := self._refs.get(key)):
                continue
            if any(parent not in self._nodes for parent in node.parents):
                self.notes.setdefault(UNKNOWN_PARENT, []).append(node.name)
            new = Registration(asset=asset_of(key, node, ref.name, groups), reads=self._reads(node, ref))
            if node.resource_type in _RELATIONS:
                made = [Column(name=name, nullable=True) for name in self._made.get(ref, ())]
                new.asset.columns.extend(described(node, self._stored(ref) or made))
            if node.resource_type == "metric":
                new.definition = self._meanings.of(node)
            new.asset.checks.extend(checks.get(key, ()))
            add_build(new, key, self._artifacts)
            if ref in found:
                # A source may stand for a seed or a model, which then speaks first.
                pair = (found[ref], new) if node.resource_type == "source" else (new, found[ref])
                new = _joined(*pair)
            found[ref] = new
        for one in found.values():
            _number_repeats(one)
        return list(found.values())

    def _ref(self, key: str, node: Node) -> Ref | None:
        if node.resource_type in ("exposure", "metric"):
            path = (self._root, self._artifacts.project, f"{node.resource_type}s", node.name)
            return Ref(OWN, format_name(map(tidy, path)))
        if node.resource_type not in _RELATIONS or node.materialized == "ephemeral":
            return None
        if not node.schema:
            raise InvalidArgument(f"the manifest gives {tidy(key)} no schema")
        parts = (node.database, node.schema, node.identifier or node.alias or node.name)
        return self._warehouse.name([tidy(part) for part in parts if part])

    def _in_order(self) -> list[str]:
        parents = {key: node.parents for key, node in sorted(self._nodes.items())}
        try:
            return [key for key in TopologicalSorter(parents).static_order() if key in self._nodes]
        except CycleError as error:
            raise InvalidArgument(f"the manifest has a cycle: {' > '.join(error.args[1][:10])}") from None

    def _reads(self, node: Node, ref: Ref) -> list[Dependency]:
        if node.resource_type == "exposure":
            return [one for key in node.parents for one in self._whole(key, EXPOSED)]
        if node.resource_type != "metric":
            return self._built(node, ref)
        reads: list[Dependency] = []
        for key, columns in self._metrics.reads(node).items():
            if columns and key in self._refs:
                reads.append(Dependency(name=self._refs[key].name, columns=sorted(columns)))
            else:
                reads += self._whole(key, "" if key.startswith("metric.") else UNMEASURED)
        return reads

    def _whole(self, key: str, note: str) -> Iterator[Dependency]:
        """What it is to read all of a node. An ephemeral one stands for what it reads."""
        if key in self._refs:
            yield Dependency(name=self._refs[key].name, note=note)
        for one in self._ephemeral.get(key, ()):
            columns = sorted({*one.columns, *(flow.source for flow in one.flows)})
            yield Dependency(name=one.name, columns=columns, note=one.note)

    def _built(self, node: Node, ref: Ref) -> list[Dependency]:
        text, python = node.compiled_code or node.compiled_sql, node.language not in (None, "sql")
        if python or not text:
            reads, note = [], NOT_SQL if python else NOT_COMPILED
            said = note if node.parents else ""
        else:
            lineage = read_sql(
                text,
                self._artifacts.adapter,
                name_table=lambda parts: self._named(parts, node),
                columns_of=self._columns,
                target=ref,
            )
            # A snapshot has dbt's own columns too.
            if ref in lineage.columns and not (node.resource_type == "snapshot" and self._stored(ref)):
                self._made[ref] = lineage.columns[ref]
            reads = dependencies_of(link for link in lineage.links if link.target == ref)
            note, said = lineage.note if lineage.unparsed else NOT_IN_SQL, lineage.note
        seen = {ref.name, *(one.name for one in reads)}
        for key in node.parents:
            for one in self._whole(key, note):
                if one.name not in seen:
                    seen.add(one.name)
                    reads.append(Dependency(name=one.name, note=note))
        if said:
            self.notes.setdefault(said, []).append(node.name)
        return reads

    def _named(self, parts: Sequence[str], node: Node) -> Ref:
        if len(parts) == 1 and (parts[0].startswith("__dbt__") or {".", "/"} & set(parts[0])):
            raise InvalidArgument("this is a file, or an ephemeral model that was not put in")
        above = [tidy(part) for part in (node.database, node.schema) if part]
        return self._warehouse.name([*above[: max(0, len(above) + 1 - len(parts))], *parts])

    def _stored(self, ref: Ref) -> Sequence[Column]:
        return self._warehouse.columns(ref) or self._cataloged.get(ref, ())

    def _columns(self, ref: Ref) -> Sequence[str]:
        """The SQL's come first, since the manifest may be newer than what was built."""
        return self._made.get(ref) or [column.name for column in self._stored(ref)]


def _joined(first: Registration, second: Registration) -> Registration:
    asset = first.asset
    asset.comment = asset.comment or second.asset.comment
    asset.declared_owner = asset.declared_owner or second.asset.declared_owner
    asset.checks.extend(second.asset.checks)
    first.reads.extend(second.reads)
    comments = {column.name: column.comment for column in second.asset.columns}
    for column in asset.columns:
        column.comment = column.comment or comments.get(column.name, "")
    if not asset.columns:
        asset.columns.extend(second.asset.columns)
    return first


def _number_repeats(registration: Registration) -> None:
    """dbt lets two tests have one name."""
    counts: dict[str, int] = {}
    for check in registration.asset.checks:
        count = counts[check.name] = counts.get(check.name, 0) + 1
        if count > 1:
            check.name += f" ({count})"
