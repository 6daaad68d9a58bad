"""Trino's functions and typed operators in the other dialects. What is not here is not translated."""

import re
from collections.abc import Callable

from sqlglot import exp

from metagate.model.types import STRING
from metagate.policy.sql.casts import write_cast, write_division
from metagate.policy.sql.operands import Writer, integer_constant, text_constant
from metagate.policy.sql.parsing import call_name
from metagate.policy.sql.patterns import translate_pattern
from metagate.policy.sql.quoting import Unwritable, quote_text
from metagate.policy.sql.type_names import type_name

_EVERYWHERE = {
    ("ABS", 1): "ABS({})",
    ("CEIL", 1): "CEIL({})",
    ("CEILING", 1): "CEIL({})",
    ("DATE", 1): "CAST({} AS DATE)",
    ("DAY", 1): "CAST(EXTRACT(DAY FROM {}) AS INTEGER)",
    ("FLOOR", 1): "FLOOR({})",
    ("IF", 2): "CASE WHEN {} THEN {} END",
    ("IF", 3): "CASE WHEN {} THEN {} ELSE {} END",
    ("LENGTH", 1): "LENGTH({})",
    ("LOWER", 1): "LOWER({})",
    ("MOD", 2): "MOD({}, {})",
    ("MONTH", 1): "CAST(EXTRACT(MONTH FROM {}) AS INTEGER)",
    ("NOW", 0): "CURRENT_TIMESTAMP",
    ("NULLIF", 2): "NULLIF({}, {})",
    ("STARTS_WITH", 2): "STARTS_WITH({}, {})",
    ("STRPOS", 2): "STRPOS({}, {})",
    ("UPPER", 1): "UPPER({})",
    ("YEAR", 1): "CAST(EXTRACT(YEAR FROM {}) AS INTEGER)",
}
_IN_SPARK = {("STARTS_WITH", 2): "STARTSWITH({}, {})", ("STRPOS", 2): "INSTR({}, {})"}
_TEXT_CALLS = frozenset(("CONCAT", "LOWER", "LTRIM", "REPLACE", "RTRIM", "SPLIT_PART", "SUBSTR", "UPPER"))
_UNITS = ("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")
# What Trino's trim removes; the others remove only spaces.
_WHITESPACE = (
    "\t\n\v\f\r\x1c\x1d\x1e\x1f \u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a"
    "\u2028\u2029\u205f\u3000"
)


def write(writer: Writer, node: exp.Expr) -> str:
    """Raises Unwritable for anything not known to mean the same in the writer's dialect."""
    if isinstance(node, exp.Anonymous):
        return _call(writer, call_name(node), node.expressions)
    if type(node) not in _FORMS:
        raise Unwritable
    return _FORMS[type(node)](writer, node)


def gives_text(node: exp.Expr) -> bool:
    if isinstance(node, exp.Anonymous):
        return call_name(node) in _TEXT_CALLS
    if isinstance(node, exp.Cast):
        return node.to.is_type("varchar")
    return isinstance(node, exp.DPipe | exp.Substring | exp.Trim)


def _unit(name: str) -> str:
    if name.upper() not in _UNITS:
        raise Unwritable
    return name.upper()


def _call(writer: Writer, name: str, arguments: list[exp.Expr]) -> str:
    dialect, signature = writer.dialect, (name, len(arguments))
    if form := (dialect == "spark" and _IN_SPARK.get(signature)) or _EVERYWHERE.get(signature):
        return form.format(*map(writer.write, arguments))
    match name, arguments:
        case "COALESCE", [_, _, *_]:
            return f"COALESCE({', '.join(map(writer.write, arguments))})"
        case "CONCAT", [_, _, *_]:
            return f"({_concatenation(writer, arguments)})"
        case "SUBSTR", [text, start, *length] if len(length) < 2:
            return _substring(writer, text, start, *length)
        case "LTRIM" | "RTRIM", [text]:
            return _trimmed(writer, "LEADING" if name == "LTRIM" else "TRAILING", text)
        case "REPLACE", [text, search, replacement] if text_constant(search):
            return f"REPLACE({writer.write(text)}, {writer.write(search)}, {writer.write(replacement)})"
        case "SPLIT_PART", [text, separator, number] if text_constant(separator):
            return _split_part(writer.write(text), separator.name, integer_constant(number, 1), dialect)
        case "REGEXP_LIKE", [text, pattern]:
            quoted = quote_text(translate_pattern(text_constant(pattern), dialect), dialect)
            forms = {
                "spark": "REGEXP_LIKE({}, {})",
                "duckdb": "REGEXP_MATCHES({}, {})",
                "postgres": "({} ~ {})",
            }
            return forms[dialect].format(writer.operand(text), quoted)
        case "DATE_ADD", [unit, amount, moment]:
            step = f"INTERVAL '1' {_unit(text_constant(unit))}"
            return f"({writer.operand(moment)} + {writer.operand(amount)} * {step})"
        case "DATE_TRUNC", [unit, moment]:
            return f"DATE_TRUNC('{_unit(text_constant(unit))}', {writer.write(moment)})"
        case "CONTAINS", [exp.Array(expressions=[_, *_] as values), value]:
            return f"({writer.operand(value)} IN ({', '.join(map(writer.write, values))}))"
        case "CONTAINS", [exp.Column() as array, value]:
            return _contains(writer.write(array), writer.operand(value), dialect)
        case "CARDINALITY", [exp.Column() as array]:
            return _cardinality(writer.write(array), dialect)
    raise Unwritable


def _concatenation(writer: Writer, parts: list[exp.Expr]) -> str:
    # Two of the engines skip a NULL array, and all skip no NULL text.
    text = type_name(STRING, writer.dialect)
    return " || ".join(
        writer.operand(part)
        if part.is_string or gives_text(part)
        else f"CAST({writer.write(part)} AS {text})"
        for part in parts
    )


def _substring(writer: Writer, text: exp.Expr, start: exp.Expr | None, length: exp.Expr | None = None) -> str:
    # Each engine has its own reading of a start below 1.
    if start is None:
        raise Unwritable
    bounds = [integer_constant(start, 1), *([integer_constant(length, 0)] if length else [])]
    return f"SUBSTR({writer.write(text)}, {', '.join(map(str, bounds))})"


def _trimmed(writer: Writer, side: str, text: exp.Expr) -> str:
    return f"TRIM({side} {quote_text(_WHITESPACE, writer.dialect)} FROM {writer.write(text)})"


def _trim(writer: Writer, node: exp.Trim) -> str:
    if node.expression or node.args.get("collation"):
        raise Unwritable
    return _trimmed(writer, node.args.get("position") or "BOTH", node.this)


def _split_part(text: str, separator: str, number: int, dialect: str) -> str:
    # Past the last part Trino gives NULL, and the others an empty string.
    quoted = quote_text(separator, dialect)
    enough = f"LENGTH({text}) - LENGTH(REPLACE({text}, {quoted}, '')) >= {(number - 1) * len(separator)}"
    return f"CASE WHEN {enough} THEN SPLIT_PART({text}, {quoted}, {number}) END"


def _contains(array: str, value: str, dialect: str) -> str:
    # Trino gives NULL for a NULL value, and for a miss in an array that holds a NULL.
    if dialect == "spark":
        return f"ARRAY_CONTAINS({array}, {value})"
    if dialect == "postgres":
        return f"CASE WHEN {value} IS NOT NULL THEN {value} = ANY({array}) END"
    complete = f"{value} IS NOT NULL AND LIST_COUNT({array}) = LEN({array})"
    return f"CASE WHEN LIST_CONTAINS({array}, {value}) THEN TRUE WHEN {complete} THEN FALSE END"


def _cardinality(array: str, dialect: str) -> str:
    if dialect == "spark":
        # Without ANSI mode the size of NULL is -1.
        return f"NULLIF(CARDINALITY({array}), -1)"
    if dialect == "postgres":
        # CARDINALITY counts through every dimension.
        return f"COALESCE(ARRAY_LENGTH({array}, 1), CARDINALITY({array}))"
    return f"ARRAY_LENGTH({array})"


def _subscript(writer: Writer, node: exp.Bracket) -> str:
    if not isinstance(node.this, exp.Column) or len(node.expressions) != 1:
        raise Unwritable
    (key,) = node.expressions
    if key.is_string and writer.dialect != "postgres":
        index = writer.write(key)
    else:
        index = str(integer_constant(key, 1))
    form = "ELEMENT_AT({}, {})" if writer.dialect == "spark" else "({})[{}]"
    return form.format(writer.write(node.this), index)


def _interval(writer: Writer, node: exp.Interval) -> str:
    unit = node.args.get("unit")
    if not isinstance(unit, exp.Var) or not re.fullmatch(r"-?\d+", text_constant(node.this)):
        raise Unwritable
    return f"INTERVAL '{node.name}' {_unit(unit.name)}"


def _extract(writer: Writer, node: exp.Extract) -> str:
    if node.name.upper() not in ("YEAR", "MONTH", "DAY"):
        raise Unwritable
    return _call(writer, node.name.upper(), [node.expression])


def _clock(writer: Writer, node: exp.Expr) -> str:
    if any(node.args.values()):
        raise Unwritable
    return "CURRENT_DATE" if isinstance(node, exp.CurrentDate) else "CURRENT_TIMESTAMP"


_FORMS: dict[type[exp.Expr], Callable[..., str]] = {
    exp.Bracket: _subscript,
    exp.Cast: write_cast,
    exp.CurrentDate: _clock,
    exp.CurrentTimestamp: _clock,
    exp.Div: write_division,
    exp.DPipe: lambda writer, node: _concatenation(writer, [node.this, node.expression]),
    exp.Extract: _extract,
    exp.Interval: _interval,
    exp.Substring: lambda writer, node: _substring(
        writer, node.this, *map(node.args.get, ("start", "length"))
    ),
    exp.Trim: _trim,
}
