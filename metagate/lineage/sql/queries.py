"""The relation that a query gives. Each part of it is read once, but for a recursive CTE."""

from dataclasses import replace

from sqlglot import exp

from metagate.lineage.sql.expressions import Expressions
from metagate.lineage.sql.pivots import pivoted
from metagate.lineage.sql.projections import project
from metagate.lineage.sql.relations import (
    Column,
    Relation,
    side_by_side,
    stacked,
    stacked_by_name,
    through,
    united,
)
from metagate.lineage.sql.scopes import Scope
from metagate.lineage.sql.tables import Tables, Unreadable
from metagate.model.names import fold

_BEFORE_GROUPING = ("where", "prewhere", "connect")
_AFTER_GROUPING = ("group", "having", "qualify", "order", "sort", "cluster", "distribute", "distinct")
_RECURSIVE_UNASKED = ("tsql", "oracle", "sqlite", "snowflake")


class Queries:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.expressions = Expressions(tables, self.query)

    def query(self, node: exp.Expr, outer: Scope, given: Scope | None = None) -> Relation:
        """`given` has the tables of a select whose `FROM` was written before it."""
        scope = self.with_ctes(node, outer)
        if isinstance(node, exp.Select):
            relation = self._select(node, replace(given, aliases={}) if given else scope)
        elif isinstance(node, exp.SetOperation):
            relation = self._ordered(node, self._set_operation(node, scope), scope)
        elif isinstance(node, exp.Values) and not node.args.get("joins"):
            relation = self._values(node, given or scope)
        elif isinstance(node, exp.Table) or node.args.get("joins"):
            self.add_source(node, scope)
            relation = replace(scope.star, rows=scope.rows)
        elif isinstance(node, exp.Subquery | exp.Paren):
            relation = self._ordered(node, self.query(node.this, scope), scope)
        else:
            raise Unreadable(f"{node.key.upper()} is not followed as a query")
        self.tables.spend(relation.size)
        return relation

    def with_ctes(self, node: exp.Expr, outer: Scope) -> Scope:
        scope, clause = Scope(outer), node.args.get("with_")
        for cte in clause.expressions if clause else ():
            key, body = fold(cte.alias), cte.this.unnest()
            recursive = node.args["with_"].recursive or self.tables.dialect in _RECURSIVE_UNASKED
            if not (recursive and isinstance(body, exp.Union) and _mentions(body.expression, key)):
                scope.ctes[key] = self.query(cte.this, scope).renamed(self._names(cte))
                continue
            # A value may move one column further in each round.
            before, scope.ctes[key] = None, Relation()
            while before != scope.ctes[key]:
                before, scope.ctes[key] = scope.ctes[key], self.query(body, scope).renamed(self._names(cte))
        return Scope(scope)

    def add_source(self, node: exp.Expr, scope: Scope, join: exp.Expr | None = None) -> None:
        """With the joins that hang on it."""
        if not node.alias and _is_bracketed_join(node):
            inner = Scope(scope)
            self.add_source(node.this, inner)
            sources, relation = inner.sources, replace(inner.star, rows=inner.rows)
        else:
            name = node.alias or (node.name if isinstance(node, exp.Table) else "")
            relation = self._source(node, scope)
            for pivot in node.args.get("pivots") or ():
                relation = pivoted(relation, name, pivot, self.expressions).renamed(self._names(pivot))
                name = pivot.alias or name
            sources = [(fold(name), relation)]
        left = scope.star
        scope.sources += sources
        scope.rows |= relation.rows
        self.tables.spend(len(left.columns) + len(relation.columns) + len(scope.rows))
        if not join:
            scope.star = side_by_side([left, relation])
        else:
            self._join(join, left, relation, scope)
        if not isinstance(node, exp.Select):
            self.add_joins(node, scope)

    def add_joins(self, node: exp.Expr, scope: Scope) -> None:
        laterals = node.args.get("laterals") or ()
        joins = node.args.get("joins") or ()
        # The tree does not say which came first, so a condition is read once all are there.
        for join in joins:
            self.add_source(join.this, scope, join)
        for lateral in laterals:
            self.add_source(lateral, scope)
        for join in joins:
            scope.rows |= self.expressions.choosing(
                [join.args.get("on"), join.args.get("match_condition")], scope
            )

    def _join(self, join: exp.Expr, left: Relation, right: Relation, scope: Scope) -> None:
        if join.text("kind").upper() == "ARRAY" or join.args.get("pivots"):
            raise Unreadable("this kind of join is not followed")
        names = [self.tables.spell(one.find(exp.Identifier)) for one in join.args.get("using") or ()]
        if join.text("method").upper() == "NATURAL":
            names = [column.name for column in left.columns if right.listed(column.name)]
            if left.gap is not None or right.gap is not None:
                scope.rows |= through(left.from_position(0) | right.from_position(0), "indirect")
        shared = [Column(name, left.value(name) | right.value(name)) for name in names]
        scope.rows |= through(united(column.value for column in shared), "indirect")
        if join.text("kind").upper() in ("SEMI", "ANTI"):
            return
        keys = {fold(name) for name in names}
        both = side_by_side([left, right])
        if shared and self.tables.dialect in ("sqlite", "duckdb") and left.gap is None:
            # These leave a shared column in its place, where the standard moves it to the front.
            merged = Relation(tuple(shared))
            mine = [merged.listed(column.name) or column for column in left.columns]
            columns = (*mine, *(column for column in right.columns if fold(column.name) not in keys))
            both = replace(both, columns=columns)
        elif shared:
            columns = (*shared, *(column for column in both.columns if fold(column.name) not in keys))
            both = replace(both, columns=columns, gap=None if both.gap is None else len(shared))
        scope.star = both

    def _source(self, node: exp.Expr, scope: Scope) -> Relation:
        names = self._names(node)
        if isinstance(node, exp.Table) and not isinstance(node.this, exp.Func | None):
            parts = self.tables.parts(node)
            cte = scope.cte(parts[0]) if len(parts) == 1 else None
            return (cte or self.tables.relation(parts)).renamed(names)
        if isinstance(node, exp.Values):
            return self._values(node, scope).renamed(names)
        if isinstance(node, exp.Subquery | exp.Lateral) and isinstance(
            node.this, exp.Query | exp.Table | exp.Values
        ):
            # Only a lateral one sees its neighbours, though some engines do not ask for the word.
            lateral = isinstance(node, exp.Lateral) or self.tables.dialect == "duckdb"
            relation = self.query(node.this, scope if lateral else Scope(scope.outer, scope.ctes))
            return relation.renamed(names)
        return self._function(node, names, scope)

    def _function(self, node: exp.Expr, names: list[str], scope: Scope) -> Relation:
        """Any of its columns may show any of its arguments."""
        arguments = [
            one for one in node.iter_expressions() if one.arg_key not in ("joins", "laterals", "pivots")
        ]
        if any(one.find(exp.Table) and not one.find(exp.Select) for one in arguments):
            raise Unreadable("it passes a table to a function")
        values = [through(self.expressions.value(one, scope), "transform") for one in arguments]
        value = united(values)
        columns = [Column(name, value) for name in names or filter(None, [node.alias])]
        if isinstance(node, exp.Unnest):
            if len(names) == len(node.expressions):
                each = (self.expressions.value(one, scope) for one in node.expressions)
                columns = [
                    Column(name, through(one, "transform")) for name, one in zip(names, each, strict=True)
                ]
            if isinstance(offset := node.args.get("offset"), exp.Identifier):
                columns.append(Column(self.tables.spell(offset), through(value, "count")))
        # BigQuery's `UNNEST(structs) AS x` also brings in the fields by their own names.
        closed = names and not self.tables.dialect.UNNEST_COLUMN_ONLY
        return Relation(tuple(columns), value, None if closed else 0, through(value, "indirect"))

    def _select(self, node: exp.Select, scope: Scope) -> Relation:
        if node.args.get("match") or node.args.get("pivots"):
            raise Unreadable("row patterns and pivots of joins are not followed")
        if source := node.args.get("from_"):
            self.add_source(source.this, scope)
        self.add_joins(node, scope)
        for window in node.args.get("windows") or ():
            scope.windows[fold(window.name)] = self.expressions.choosing(window, scope)
        relation = project(node.expressions, scope, self.tables, self.expressions)
        rows = scope.rows | self.expressions.choosing([node.args.get(key) for key in _BEFORE_GROUPING], scope)
        scope.aliases_first = True
        rows |= self.expressions.choosing([node.args.get(key) for key in _AFTER_GROUPING], scope)
        group, order = node.args.get("group"), node.args.get("order")
        keys = [
            *(group.expressions if group else ()),
            *(one.this for one in (order.expressions if order else ())),
        ]
        chosen = [
            relation.at(int(key.name) - 1) for key in keys if key.is_int and isinstance(key, exp.Literal)
        ]
        if group and group.args.get("all"):
            plain = (item for item in node.expressions if not item.find(exp.AggFunc))
            chosen += [self.expressions.value(item, scope) for item in plain]
        if node.text("kind").upper() in ("STRUCT", "VALUE"):
            relation = replace(relation, others=relation.others | relation.from_position(0))
        return replace(relation, rows=rows | through(united(chosen), "indirect"))

    def _set_operation(self, node: exp.SetOperation, scope: Scope) -> Relation:
        chain = [node]
        while isinstance(chain[-1].this, exp.SetOperation) and not chain[-1].this.args.get("with_"):
            chain.append(chain[-1].this)
        relation = self.query(chain[-1].this, scope)
        for operation in reversed(chain):
            other = self.query(operation.expression, scope)
            if isinstance(operation, exp.Except):
                rows = through(other.from_position(0), "indirect") | other.rows
                relation = replace(relation, rows=relation.rows | rows)
            else:
                relation = (stacked_by_name if operation.args.get("by_name") else stacked)(relation, other)
            self.tables.spend(relation.size // 16)
        return relation

    def _ordered(self, node: exp.Expr, relation: Relation, outer: Scope) -> Relation:
        scope = Scope(outer, sources=[("", relation)], star=relation)
        return replace(
            relation, rows=relation.rows | self.expressions.choosing(node.args.get("order"), scope)
        )

    def _values(self, node: exp.Values, scope: Scope) -> Relation:
        rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in node.expressions]
        values = (
            united(self.expressions.value(one, scope) for one in some) for some in zip(*rows, strict=False)
        )
        return Relation(tuple(Column("", value) for value in values))

    def _names(self, node: exp.Expr) -> list[str]:
        alias = node.args.get("alias")
        columns = alias.columns if isinstance(alias, exp.TableAlias) else []
        return [self.tables.spell(one.this if isinstance(one, exp.ColumnDef) else one) for one in columns]


def _is_bracketed_join(node: exp.Expr) -> bool:
    """Such as `(a join b)` or `((select ...) a join b)`, which is how databases write their views back."""
    while isinstance(node, exp.Subquery):
        node = node.this
        if isinstance(node, exp.Table) or (not isinstance(node, exp.Select) and node.args.get("joins")):
            return True
        if node.alias:
            break
    return False


def _mentions(query: exp.Expr, name: str) -> bool:
    return any(not table.db and fold(table.name) == name for table in query.find_all(exp.Table))
