"""Canonical types for the spellings of PostgreSQL, MySQL and SQLite."""

import re

from metagate.formats.spellings import by_spelling
from metagate.model.types import STRING, UNKNOWN, DataType

_PARAMETERS = re.compile(r"\(\s*(-?\d{1,10}(?:\s*,\s*-?\d{1,10})?)\s*\)")


_POSTGRES = by_spelling(
    boolean="boolean",
    int16="smallint",
    int32="integer",
    int64="bigint, oid",
    float32="real",
    float64="double precision",
    decimal="numeric, money",
    string='text, name, bpchar, "char", xml, inet, cidr, macaddr, macaddr8',
    varchar="character varying",
    char="character",
    binary="bytea, bit, bit varying",
    date="date",
    time="time without time zone",
    timestamp="timestamp without time zone",
    timestamptz="timestamp with time zone",
    uuid="uuid",
    json="json, jsonb",
)
_MYSQL = by_spelling(
    int8="tinyint",
    int16="smallint, year",
    int32="mediumint, int",
    int64="bigint",
    float32="float",
    float64="double",
    decimal="decimal",
    string="tinytext, text, mediumtext, longtext, enum, set, inet4, inet6",
    varchar="varchar",
    char="char",
    binary="binary, varbinary, tinyblob, blob, mediumblob, longblob, bit",
    date="date",
    time="time",
    timestamp="datetime",
    timestamptz="timestamp",
    uuid="uuid",
    json="json",
    geography="geometry, point, linestring, polygon, multipoint, multilinestring, multipolygon, "
    "geometrycollection, geomcollection",
)
_MYSQL_UNSIGNED = {
    "tinyint": DataType("int16"),
    "smallint": DataType("int32"),
    "int": DataType("int64"),
    "bigint": DataType("decimal", (20, 0)),
}
_SQLITE = by_spelling(
    boolean="boolean, bool",
    decimal="decimal, numeric, dec, number",
    string="string",
    varchar="varchar, nvarchar, character varying, varying character",
    char="char, nchar, character, native character",
    binary="binary, varbinary, bytea",
    date="date",
    time="time",
    timestamp="datetime, timestamp, timestamp without time zone",
    timestamptz="timestamptz, timestamp with time zone",
    uuid="uuid",
    json="json, jsonb",
    variant="any",
)
# SQLite's affinity rules, except that POINT and INTERVAL are not taken for integers.
_SQLITE_AFFINITIES = {
    "int64": re.compile(r"\b(tiny|small|medium|big|u)?int(eger)?\d*\b"),
    "string": re.compile("char|clob|text"),
    "binary": re.compile("blob"),
    "float64": re.compile("real|floa|doub"),
}


def postgres_type(native: str) -> DataType:
    """Read what `format_type` gives for a built-in type that is not an array."""
    words, parameters = _split(native)
    if words.partition(" ")[0] == "interval":
        return DataType("interval")
    return sized(_POSTGRES.get(words, UNKNOWN.name), parameters)


def mysql_type(native: str) -> DataType:
    """Read a `COLUMN_TYPE` of the information schema."""
    words, parameters = _split(native)
    first, *modifiers = re.split(r"[ (]", words)
    if "unsigned" in modifiers and first in _MYSQL_UNSIGNED:
        return _MYSQL_UNSIGNED[first]
    if first in ("tinyint", "bit") and parameters == (1,):
        return DataType("boolean")
    return sized(_MYSQL.get(first, UNKNOWN.name), parameters)


def sqlite_type(native: str) -> DataType:
    """Read a declared type, which may be any text or none."""
    words, parameters = _split(native)
    if words in _SQLITE:
        return sized(_SQLITE[words], parameters)
    return next((DataType(name) for name, rule in _SQLITE_AFFINITIES.items() if rule.search(words)), UNKNOWN)


def sized(name: str, parameters: tuple[int, ...]) -> DataType:
    """The canonical type `name`, with those of the source's parameters that it can carry."""
    match name, parameters:
        case "decimal", (precision,) if precision > 0:
            return DataType(name, (precision, 0))
        case "decimal", (precision, scale) if precision > 0 and 0 <= scale <= precision:
            return DataType(name, parameters)
        case "varchar" | "char", (length,) if length > 0:
            return DataType(name, parameters)
        case "varchar" | "char", _:
            return STRING
        case "time" | "timestamp" | "timestamptz", (precision,) if precision >= 0:
            return DataType(name, parameters)
    return DataType(name)


def _split(native: str) -> tuple[str, tuple[int, ...]]:
    """Part `TIMESTAMP(3) WITH TIME ZONE` into `timestamp with time zone` and `(3,)`."""
    found = _PARAMETERS.search(native)
    words = " ".join(_PARAMETERS.sub(" ", native).lower().split())
    return words, tuple(map(int, found[1].split(","))) if found else ()
