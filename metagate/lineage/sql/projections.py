"""The columns that a select list makes."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from metagate.lineage.sql.expressions import Expressions
from metagate.lineage.sql.relations import Column, Relation, side_by_side
from metagate.lineage.sql.scopes import Scope
from metagate.lineage.sql.tables import Tables, Unreadable
from metagate.model.names import fold


def project(items: Sequence[exp.Expr], scope: Scope, tables: Tables, expressions: Expressions) -> Relation:
    pieces = []
    for item in items:
        if isinstance(item, exp.Star):
            pieces.append(_amended(scope.star, item, scope, tables, expressions))
        elif isinstance(item, exp.Column) and item.is_star:
            pieces.append(_amended(expressions.starred(item, scope), item.this, scope, tables, expressions))
        elif isinstance(item, exp.Aliases):
            value = expressions.value(item.this, scope)
            pieces.append(Relation(tuple(Column(tables.spell(name), value) for name in item.aliases)))
        elif isinstance(item, exp.Inline | exp.QueryTransform) or (
            isinstance(item, exp.Dot) and item.is_star
        ):
            pieces.append(Relation(others=expressions.value(item, scope), gap=0))
        else:
            column = Column(_name_of(item, scope, tables), expressions.value(item, scope))
            if isinstance(item, exp.Alias):
                scope.aliases[fold(column.name)] = column.value
            pieces.append(Relation((column,)))
    return side_by_side(pieces)


def _name_of(item: exp.Expr, scope: Scope, tables: Tables) -> str:
    if isinstance(item, exp.Alias):
        return tables.spell(item.args["alias"])
    while isinstance(item, exp.Cast | exp.Paren):
        item = item.this
    if isinstance(item, exp.Dot) and isinstance(item.expression, exp.Identifier):
        return tables.spell(item.expression)
    if not isinstance(item, exp.Column):
        return ""
    name = tables.spell(item.this)
    return column.name if (column := scope.star.listed(name)) else name


def _amended(whole: Relation, star: exp.Expr, scope: Scope, tables: Tables, values: Expressions) -> Relation:
    """By `EXCEPT`, `REPLACE` and `RENAME`."""
    if star.args.get("ilike"):
        raise Unreadable("it chooses columns by a pattern")
    tables.spend(len(whole.columns))
    # `EXCEPT (address.street)` takes a field out, and leaves its column.
    dropped = [one for one in star.args.get("except_") or () if isinstance(one, exp.Column | exp.Identifier)]
    gone = {fold(one.name) for one in dropped if not one.text("table") or scope.source(one.text("table"))}
    new: dict[str, Column] = {}
    for item in star.args.get("replace") or ():
        new[fold(item.alias)] = Column(tables.spell(item.args["alias"]), values.value(item, scope))
    for item in star.args.get("rename") or ():
        old = tables.spell(item.this.this)
        value = new[fold(old)].value if fold(old) in new else whole.value(old)
        new[fold(old)] = Column(tables.spell(item.args["alias"]), value)
    if not gone and not new:
        return whole
    kept = [new.pop(fold(one.name), one) for one in whole.columns if fold(one.name) not in gone]
    return replace(whole, columns=(*kept, *new.values()), gap=None if whole.gap is None else 0)
