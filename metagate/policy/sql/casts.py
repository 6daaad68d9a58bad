"""Trino's casts in the other dialects, and its division, whose meaning the operands' types decide."""

import re

from sqlglot import exp

from metagate.model.types import STRING, DataType
from metagate.policy.sql.operands import Writer, integer_constant, text_constant
from metagate.policy.sql.quoting import Unwritable
from metagate.policy.sql.type_names import type_name

_INTEGERS = ("tinyint", "smallint", "int", "bigint")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MOMENT = re.compile(
    r"(?P<clock>\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.(?P<fraction>\d{1,6}))?)?)"
    r" ?(?P<zone>UTC|[-+]\d\d:\d\d)?"
)


def write_cast(writer: Writer, node: exp.Cast) -> str:
    target, source, dialect = node.to, node.this, writer.dialect
    value = writer.write(source)
    if node.args.get("format") or node.args.get("default"):
        raise Unwritable
    if target.is_type("timestamp", "timestamptz"):
        return _moment(text_constant(source), target, dialect)
    if target.is_type("decimal") and len(target.expressions) == 2:
        result = DataType("decimal", tuple(integer_constant(size.this, 0) for size in target.expressions))
    elif target.expressions:
        raise Unwritable
    elif target.is_type(*_INTEGERS):
        # Trino rounds halves away from zero. The others do that only on the way to a decimal.
        value, result = f"CAST({value} AS DECIMAL(38, 0))", DataType("int64")
    elif target.is_type("double"):
        result = DataType("float64")
    elif target.is_type("varchar"):
        result = STRING
    elif target.is_type("date") and (not source.is_string or _DATE.fullmatch(source.name)):
        result = DataType("date")
    else:
        raise Unwritable
    return f"CAST({value} AS {type_name(result, dialect)})"


def _moment(text: str, target: exp.DataType, dialect: str) -> str:
    """A timestamp constant that Trino neither rounds nor reads in the session's zone."""
    moment, zoned = _MOMENT.fullmatch(text), target.is_type("timestamptz")
    digits = integer_constant(target.expressions[0].this, 0) if target.expressions else 3
    if not moment or len(moment["fraction"] or "") > digits or bool(moment["zone"]) != zoned:
        raise Unwritable
    clock = moment["clock"] if ":" in moment["clock"] else f"{moment['clock']} 00:00:00"
    zone = (moment["zone"] or "").replace("UTC", "+00:00")
    return f"CAST('{clock}{zone}' AS {type_name(DataType('timestamptz' if zoned else 'timestamp'), dialect)})"


def write_division(writer: Writer, node: exp.Div) -> str:
    """Trino truncates integers and rounds decimals to their scale, so the text must show which it is."""
    kinds = {_number_kind(node.this), _number_kind(node.expression)}
    if "double" in kinds:
        operator = "/"
    elif kinds == {"integer"}:
        operator = {"spark": "DIV", "duckdb": "//", "postgres": "/"}[writer.dialect]
    else:
        raise Unwritable
    return f"{writer.operand(node.this)} {operator} {writer.operand(node.expression)}"


def _number_kind(node: exp.Expr) -> str:
    node = node.unnest()
    if isinstance(node, exp.Neg):
        return _number_kind(node.this)
    if isinstance(node, exp.Cast):
        return "double" if node.to.is_type("double") else "integer" if node.to.is_type(*_INTEGERS) else ""
    if isinstance(node, exp.Literal) and node.is_number:
        return (
            "double" if "e" in node.name.lower() else "integer" if len(node.name) < 19 and node.is_int else ""
        )
    return ""
