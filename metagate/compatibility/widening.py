"""Whether a column of one type can hold every value of another."""

import re

from metagate.model.types import DataType

_INTEGER_DIGITS = {"int8": 3, "int16": 5, "int32": 10, "int64": 19}
# Only what loses nothing: a float64 cannot hold every int64.
_WIDER = {
    "int8": ("int16", "int32", "int64", "float32", "float64"),
    "int16": ("int32", "int64", "float32", "float64"),
    "int32": ("int64", "float64"),
    "float32": ("float64",),
    "date": ("timestamp",),
    "char": ("string",),
    "varchar": ("string",),
}
_CLOCKS = ("time", "timestamp", "timestamptz")
_MICROSECONDS = (6,)
# MySQL's types that share a canonical one, from the smallest up.
_LADDERS = (
    ("tinytext", "text", "mediumtext", "longtext"),
    ("tinyblob", "blob", "mediumblob", "longblob"),
    ("mediumint", "int"),
)
# Each takes only some of the values of its canonical type.
_SPECIAL = ("inet", "inet4", "inet6", "cidr", "macaddr", "macaddr8", "xml", "name", "money", "oid", "year")
_CHOICE = re.compile(r"(?:enum|set)\s*\(", re.IGNORECASE)
_QUOTED = re.compile(r"'((?:[^']|'')*+)'")
_WORD = re.compile(r"\w*")


def holds(wide: DataType, narrow: DataType) -> bool | None:
    """None when it cannot be told."""
    if wide == narrow or narrow.name == "null":
        return True
    if "unknown" in (wide.name, narrow.name):
        return None
    if narrow.name == "union":
        return all(holds(wide, member) for member in narrow.members)
    if wide.name == "union":
        return any(holds(member, narrow) for member in wide.members)
    if wide.name == "decimal":
        return _decimal_holds(wide.parameters, narrow)
    if wide.name == narrow.name and wide.name in _CLOCKS:
        if wide.parameters and narrow.parameters:
            return wide.parameters >= narrow.parameters
        # Sources that state no precision mostly keep microseconds, but not all do.
        return True if _MICROSECONDS in (wide.parameters, narrow.parameters) else None
    if (wide.name, narrow.name) in (("varchar", "varchar"), ("varchar", "char"), ("char", "char")):
        return wide.parameters >= narrow.parameters
    return wide.name in _WIDER.get(narrow.name, ())


def holds_natively(wide: str, narrow: str) -> bool:
    """For two spellings of one canonical type, which can still differ in what they take."""
    if _CHOICE.match(wide):
        return bool(_CHOICE.match(narrow)) and set(_QUOTED.findall(narrow)) <= set(_QUOTED.findall(wide))
    first, second = (_WORD.findall(text.lower())[0] for text in (wide, narrow))
    if first in _SPECIAL:
        return bool(first == second)
    return all(
        ladder.index(first) >= ladder.index(second)
        for ladder in _LADDERS
        if first in ladder and second in ladder
    )


def _decimal_holds(size: tuple[int, ...], narrow: DataType) -> bool:
    if narrow.name != "decimal" and narrow.name not in _INTEGER_DIGITS:
        return False
    if not size:
        return True
    needed = narrow.parameters if narrow.name == "decimal" else (_INTEGER_DIGITS[narrow.name], 0)
    return bool(needed) and size[1] >= needed[1] and size[0] - size[1] >= needed[0] - needed[1]
