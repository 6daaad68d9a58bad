"""What `PIVOT` and `UNPIVOT` make of a table."""

from dataclasses import replace

from sqlglot import exp

from metagate.lineage.sql.expressions import Expressions
from metagate.lineage.sql.relations import Column, Relation, through, united
from metagate.lineage.sql.scopes import Scope
from metagate.model.names import fold


def pivoted(table: Relation, name: str, pivot: exp.Expr, expressions: Expressions) -> Relation:
    scope = Scope(sources=[(fold(name), table)], star=table)
    used = {fold(column.name) for column in pivot.find_all(exp.Column)}
    kept = tuple(column for column in table.columns if fold(column.name) not in used)
    fields = pivot.args.get("fields") or []
    if pivot.args.get("unpivot"):
        inputs = [item for field in fields for item in field.expressions]
        value = through(united(expressions.value(item, scope) for item in inputs), "transform")
        labels = [Column(field.this.name, frozenset()) for field in fields]
        made = [
            Column(one.name, value) for item in pivot.expressions for one in item.find_all(exp.Identifier)
        ]
        ordered = made + labels if pivot.args.get("value_columns_first") else labels + made
        return replace(table, columns=(*kept, *ordered))
    value = united(expressions.value(item, scope) for item in pivot.expressions)
    value |= expressions.choosing(fields, scope)
    rows = table.rows | through(united(column.value for column in kept), "indirect")
    # Engines name the new columns in many ways, some of them by the data.
    others = value if table.gap is None else value | table.others
    made = [Column(one.name, value) for one in pivot.args.get("columns") or ()]
    gap = 0 if table.gap is not None else None if made else len(kept)
    return Relation((*kept, *made), others, gap, rows)
