"""What each kind of statement puts into which table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlglot import exp

from metagate.lineage.sql.expressions import INSERTED
from metagate.lineage.sql.queries import Queries
from metagate.lineage.sql.relations import NOTHING, Column, Relation, through
from metagate.lineage.sql.scopes import Scope
from metagate.lineage.sql.tables import Parts, Unreadable
from metagate.model.names import fold

UNKNOWN_ORDER = (
    "the columns of the table written are not known, so they are assumed to be named as the query's"
)


class Write(NamedTuple):
    table: Parts
    """Empty for a query that names none."""
    relation: Relation
    creates: str = ""
    """`table`, `view` or `temporary`, if the table is made anew."""
    note: str = ""


class Writes:
    def __init__(self, queries: Queries) -> None:
        self._queries, self._tables, self._values = queries, queries.tables, queries.expressions

    def of(self, node: exp.Expr) -> Iterator[Write]:
        """Nothing for a statement that moves no data."""
        if isinstance(node, exp.Query | exp.Values):
            yield self._query(node)
        elif isinstance(node, exp.Create | exp.Cache | exp.Alter):
            yield from self._create(node)
        elif isinstance(node, exp.Insert):
            yield from self._insert(node, self._queries.with_ctes(node, Scope()))
        elif isinstance(node, exp.MultitableInserts):
            yield from self._inserts(node)
        elif isinstance(node, exp.Merge):
            yield from self._merge(node)
        elif isinstance(node, exp.Update | exp.Delete):
            yield self._update(node)

    def _query(self, node: exp.Expr) -> Write:
        relation, first = self._queries.query(node, Scope()), node
        while isinstance(first, exp.SetOperation):
            first = first.this
        if not (into := first.args.get("into")):
            return Write((), relation)
        return Write(
            self._tables.parts(into.this), relation, "temporary" if into.args.get("temporary") else "table"
        )

    def _create(self, node: exp.Expr) -> Iterator[Write]:
        kind = node.text("kind").lower() or "temporary"
        query = next(iter(node.args.get("actions") or ()), node.expression)
        if kind not in ("table", "view", "temporary"):
            return
        if isinstance(node, exp.Alter | exp.Cache) and not isinstance(query, exp.Query):
            return
        table, names = self._target(node.this)
        properties = node.args.get("properties")
        if table[-1].startswith("#") or (properties and properties.find(exp.TemporaryProperty)):
            kind = "temporary"
        if clone := node.args.get("clone"):
            query = clone.this
        if query:
            relation = self._queries.query(query, self._queries.with_ctes(node, Scope())).renamed(names)
            yield Write(table, relation, kind)
            return
        if like := node.find(exp.LikeProperty):
            names += self._columns(self._tables.parts(like.this)) or ()
        if partitions := node.find(exp.PartitionedByProperty):
            names += [self._tables.spell(one.this) for one in partitions.find_all(exp.ColumnDef)]
        yield Write(table, Relation(tuple(Column(name, NOTHING) for name in names)), kind)

    def _insert(self, node: exp.Expr, scope: Scope, given: Scope | None = None) -> Iterator[Write]:
        query = node.expression or node.args.get("source")
        conflict, around = node.args.get("conflict"), scope
        if conflict and conflict.args.get("duplicate") and isinstance(query, exp.Select) and not given:
            # MySQL's assignments may name the query's own tables, which reading it puts here.
            given = around = self._queries.with_ctes(query, scope)
        relation = self._queries.query(query, scope, given) if query else Relation()
        if isinstance(node.this, exp.Directory):
            yield Write((), relation)
            return
        table, names = self._target(node.this)
        if node.args.get("by_name"):
            yield Write(table, relation)
            return
        # Some dialects read `INTO t AS alias (a, b)` as one alias.
        if not names and (alias := node.this.args.get("alias")):
            names = [self._tables.spell(one) for one in alias.columns]
        partition = node.this.find(exp.Partition) or node.args.get("partition")
        keys = partition.expressions if partition else []
        fixed = {fold(key.this.name) for key in keys if isinstance(key, exp.EQ)}
        if names:
            names += [key.name for key in keys if isinstance(key, exp.Column) and key.name not in names]
        names = names or [name for name in self._columns(table) or () if fold(name) not in fixed]
        yield (write := _positional(table, relation, names))
        if conflict:
            sources = [(fold(table[-1]), self._tables.relation(table)), (INSERTED, write.relation)]
            yield Write(table, self._assigned(conflict.expressions, Scope(around, sources=sources), table))

    def _inserts(self, node: exp.Expr) -> Iterator[Write]:
        scope = self._queries.with_ctes(node, Scope())
        if any(not isinstance(one, exp.Insert) for one in node.expressions):
            raise Unreadable("conditional inserts are not followed")
        for insert in node.expressions:
            self._queries.add_source(node.args["source"], given := Scope(scope))
            yield from self._insert(insert, scope, given)

    def _merge(self, node: exp.Expr) -> Iterator[Write]:
        table, outer = self._tables.parts(node.this), self._queries.with_ctes(node, Scope())
        self._queries.add_source(node.args["using"], source := Scope(outer))
        both = replace(source, sources=list(source.sources))
        self._queries.add_source(node.this, both)
        rows = both.rows | self._values.choosing(node.args.get("on"), both)
        for key in node.args.get("using_cond") or ():
            rows |= through(source.star.value(key.name), "indirect")
        for when in node.args["whens"].expressions:
            action = when.args["then"]
            rows |= self._values.choosing([when.args.get("condition"), action.args.get("where")], both)
            if isinstance(action, exp.Update) and action.expressions and not action.expressions[0].is_star:
                yield Write(table, self._assigned(action.expressions, both, table))
            elif isinstance(action, exp.Insert) and isinstance(action.expression, exp.Tuple):
                values = (
                    Column(one.name, self._values.value(one, source)) for one in action.expression.expressions
                )
                listed = action.this.expressions if isinstance(action.this, exp.Tuple) else ()
                names = [self._tables.spell(one.this) for one in listed] or self._columns(table)
                yield _positional(table, Relation(tuple(values)), names)
            elif isinstance(action, exp.Insert | exp.Update):
                yield Write(table, source.star)
        yield Write(table, Relation(rows=rows))

    def _update(self, node: exp.Expr) -> Write:
        scope = self._queries.with_ctes(node, Scope())
        source = node.args.get("from_")
        others = [source.this] if source else list(node.args.get("using") or ())
        target = next(iter(node.args.get("tables") or ()), node.this)
        if node.this and target is not node.this:
            others.append(node.this)
        # `UPDATE o SET ... FROM orders AS o` names its table by an alias.
        aliased = (one for other in others for one in other.find_all(exp.Table) if one.alias)
        meant = next((one for one in aliased if not target.db and fold(one.alias) == fold(target.name)), None)
        for one in others if meant else [target, *others]:
            self._queries.add_source(one, scope)
        table = self._tables.parts(meant or target)
        if len(table) == 1 and scope.cte(table[0]):
            raise Unreadable("it writes through a CTE")
        rows = scope.rows | self._values.choosing(node.args.get("where"), scope)
        return Write(table, replace(self._assigned(node.expressions, scope, table), rows=rows))

    def _assigned(self, assignments: Sequence[exp.Expr], scope: Scope, table: Parts) -> Relation:
        columns: list[Column] = []
        for one in assignments:
            targets = one.this.expressions if isinstance(one.this, exp.Tuple) else [one.this]
            names = [self._assigned_name(target, scope, table) for target in targets]
            if len(names) > 1 and isinstance(one.expression, exp.Query):
                found = self._queries.query(one.expression, scope)
                columns += [Column(name, found.at(at) | found.rows) for at, name in enumerate(names)]
                continue
            paired = isinstance(one.expression, exp.Tuple) and len(one.expression.expressions) == len(names)
            values = one.expression.expressions if paired else [one.expression] * len(names)
            columns += [
                Column(name, self._values.value(value, scope))
                for name, value in zip(names, values, strict=True)
            ]
        return Relation(tuple(columns))

    def _assigned_name(self, target: exp.Expr, scope: Scope, table: Parts) -> str:
        """Of `a`, `t.a`, `a.field` or `a[1]`."""
        column = target.find(exp.Column)
        parts = [self._tables.spell(part) for part in column.parts] if column else [target.name]
        tables = [
            at for at, part in enumerate(parts[:-1]) if scope.source(part) or fold(part) == fold(table[-1])
        ]
        return parts[tables[0] + 1 if tables else 0]

    def _target(self, node: exp.Expr) -> tuple[Parts, list[str]]:
        if not isinstance(node, exp.Schema):
            return self._tables.parts(node), []
        listed = (
            one.this if isinstance(one, exp.ColumnDef | exp.Column) else one for one in node.expressions
        )
        names = [self._tables.spell(one) for one in listed if isinstance(one, exp.Identifier | exp.Literal)]
        return self._tables.parts(node.this), names

    def _columns(self, table: Parts) -> Sequence[str] | None:
        if key := self._tables.temporary_key(table):
            relation = self._tables.temporary[key][0]
            return [column.name for column in relation.columns] if relation.gap is None else None
        return self._tables.columns(self._tables.ref(table))


def _positional(table: Parts, relation: Relation, names: Sequence[str] | None) -> Write:
    if names and (relation.gap is not None or len(relation.columns) <= len(names)):
        columns = tuple(Column(name, relation.at(at)) for at, name in enumerate(names))
        return Write(table, Relation(columns, rows=relation.rows))
    value = relation.from_position(0)
    rows = relation.rows | through(value, "indirect")
    return Write(table, replace(relation, rows=rows), note=UNKNOWN_ORDER if value else "")
