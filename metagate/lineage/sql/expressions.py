"""Where the value of one expression comes from."""

from collections.abc import Callable

from sqlglot import exp

from metagate.lineage.sql.relations import NOTHING, STOPPING, Origin, Relation, Value, through, united
from metagate.lineage.sql.scopes import Scope
from metagate.lineage.sql.steps import step_of
from metagate.lineage.sql.tables import Tables, Unreadable
from metagate.lineage.statements import How
from metagate.model.names import fold

INSERTED = "excluded"
"""The row that an upsert would have inserted."""


class Expressions:
    def __init__(self, tables: Tables, query: Callable[[exp.Expr, Scope], Relation]) -> None:
        self._tables, self._query = tables, query
        self.named: set[Origin] = set()
        """Every column that the statement at hand spells out."""

    def value(self, root: exp.Expr, scope: Scope) -> Value:
        found: set[Origin] = set()
        # Not by recursion: a long chain of `||` or `OR` is as deep as it is long.
        pending: list[tuple[exp.Expr, How]] = [(root, "copy")]
        while pending:
            node, how = pending.pop()
            if (value := self._leaf(node, scope)) is not None:
                self._tables.spend(1 + len(value) + len(scope.sources))
                found |= through(value, how)
                continue
            how = max(how, step_of(node), key=STOPPING.index)
            if isinstance(node, exp.Window) and node.alias:
                found |= scope.windows.get(fold(node.alias), NOTHING)
            for child in node.iter_expressions():
                pending.append((child, "indirect" if child.arg_key == "partition_by" else how))
        return frozenset(found)

    def choosing(self, nodes: object, scope: Scope) -> Value:
        """For a clause that only chooses rows: a node, a list of them, or none."""
        some = nodes if isinstance(nodes, list) else [nodes]
        values = (self.value(node, scope) for node in some if isinstance(node, exp.Expr))
        return through(united(values), "indirect")

    def starred(self, node: exp.Column, scope: Scope) -> Relation:
        """What `x.*` stands for, where `x` is a table or a struct."""
        parts = [self._tables.spell(part) for part in node.parts[:-1]]
        return scope.source(parts[-1]) or Relation(others=through(scope.value(parts), "transform"), gap=0)

    def _leaf(self, node: exp.Expr, scope: Scope) -> Value | None:
        if isinstance(node, exp.Query | exp.Values) and not _is_bracketed_value(node):
            relation = self._query(node, scope)
            if isinstance(node.parent, exp.Exists):
                return relation.rows
            return relation.from_position(0) | relation.rows
        if isinstance(node, exp.Star) or (isinstance(node, exp.Column) and node.is_star):
            if isinstance(node.parent, exp.Count | exp.Dot):
                return NOTHING
            return (self.starred(node, scope) if isinstance(node, exp.Column) else scope.star).from_position(
                0
            )
        if isinstance(node, exp.Column):
            if _is_bound(node):
                return NOTHING
            value = scope.value([self._tables.spell(part) for part in node.parts])
            self.named.update(one for one in value if one.column)
            return value
        if isinstance(node, exp.Identifier | exp.Dot) and (chain := _called_on(node, self._tables)):
            parts = [self._tables.spell(part) for part in chain]
            # Or else it is the schema of a function.
            unlisted = self._tables.dialect == "duckdb" and scope.star.gap is not None
            if unlisted or scope.lists(parts[0]) or (parts[1:] and scope.source(parts[0])):
                return scope.value(parts)
        if isinstance(node, exp.Anonymous) and node.name.lower() == "values" and len(node.expressions) == 1:
            return scope.value([INSERTED, self._tables.spell(node.expressions[0])])
        if isinstance(node, exp.PositionalColumn | exp.Parameter) and node.name.isdigit() and scope.sources:
            # In other dialects `$1` is an argument.
            by_position = isinstance(node, exp.PositionalColumn) or self._tables.dialect == "snowflake"
            return scope.star.at(int(node.name) - 1) if by_position else NOTHING
        if isinstance(node, exp.Columns):
            raise Unreadable("it chooses columns by a pattern")
        return None


def _is_bracketed_value(node: exp.Expr) -> bool:
    return isinstance(node, exp.Subquery) and not isinstance(node.this, exp.Query | exp.Values | exp.Table)


def _called_on(node: exp.Identifier | exp.Dot, tables: Tables) -> list[exp.Expr]:
    """The parts of a name before `.lower()`. sqlglot makes plain names of all the columns there."""
    if isinstance(node.parent, exp.Dot) and node.arg_key == "expression":
        return []
    parts: list[exp.Expr] = []
    first: exp.Expr = node
    while isinstance(first, exp.Dot) and isinstance(first.expression, exp.Identifier):
        parts.append(first.expression)
        first = first.this
    if not isinstance(first, exp.Identifier):
        return []
    inner: exp.Expr = node
    while outer := inner.parent:
        if isinstance(outer, exp.Dot) and inner.arg_key == "this" and isinstance(outer.expression, exp.Func):
            return [first, *reversed(parts)]
        tables.spend(1)
        inner = outer
    return []


def _is_bound(column: exp.Column) -> bool:
    """Whether it is the variable of `[x for x in list]`."""
    if not isinstance(loop := column.parent, exp.Comprehension) or column.arg_key == "iterator":
        return False
    return bool(loop.expression.name == column.name)
