"""Writes a partition condition as a GetPartitions expression.

An expression may match more than its condition, never less: what Glue might misread is left out, and
the partitions that come back are tested again.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal

from metagate.adapters.metastore import StoredColumn
from metagate.formats.partition_values import PaddedText
from metagate.formats.type_strings import read_hive_type
from metagate.model.names import fold
from metagate.model.partitions import AllOf, Comparison, Condition, Value

_LONGEST = 2048
# Glue documents no way to quote a key or to escape a character, so neither is attempted.
_PLAIN_KEY = re.compile(r"(?!(?:null|true|false|current_\w+)$)[a-z_][a-z0-9_]*", re.ASCII | re.IGNORECASE)
_INTEGERS = ("int8", "int16", "int32", "int64")


def write_expression(condition: Condition, keys: Sequence[StoredColumn]) -> str:
    """Empty when no part of the condition can be left to Glue."""
    return _write(condition, {fold(key.name): key for key in keys})


def _write(condition: Condition, keys: Mapping[str, StoredColumn]) -> str:
    if isinstance(condition, Comparison):
        key, literal = _operands(condition, keys)
        text = f"{key} {condition.operator} {literal}" if literal else ""
    elif isinstance(condition, AllOf):
        text = ""
        for part in filter(None, (_write(part, keys) for part in condition.conditions)):
            longer = f"{text} AND {part}" if text else part
            text = longer if len(longer) <= _LONGEST else text
    else:
        text = _write_any(condition.conditions, keys)
    return text if len(text) <= _LONGEST else ""


def _write_any(conditions: Sequence[Condition], keys: Mapping[str, StoredColumn]) -> str:
    parts = [_write(part, keys) for part in conditions]
    if not parts or not all(parts):
        return ""
    equal = [
        _operands(part, keys) for part in conditions if isinstance(part, Comparison) and part.operator == "="
    ]
    if len(equal) == len(parts) and len({key for key, _ in equal}) == 1:
        return f"{equal[0][0]} IN ({', '.join(literal for _, literal in equal)})"
    return f"({' OR '.join(parts)})"


def _operands(comparison: Comparison, keys: Mapping[str, StoredColumn]) -> tuple[str, str]:
    key = keys.get(fold(comparison.key))
    if key is None or not _PLAIN_KEY.fullmatch(key.name):
        return "", ""
    return key.name, _literal(comparison.value, read_hive_type(key.type).name)


def _literal(value: Value, key_type: str) -> str:
    match value, key_type:
        case PaddedText(), _:  # Glue might count the padding.
            return ""
        case str(text), "string" | "varchar" if text.isprintable() and not {"'", "\\"} & set(text):
            return f"'{text}'"
        case Decimal() as number, "decimal":
            return f"{number:f}"
        case Decimal() as number, _ if key_type in _INTEGERS and number == number.to_integral_value():
            return f"{number.to_integral_value():f}"
        case datetime() as moment, "timestamp":
            return f"'{moment.isoformat(' ')}'"
        case date() as day, "date":
            return f"'{day.isoformat()}'"
    return ""
