"""How each dialect spells types and names, and which dialect a table's source speaks."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from metagate.compatibility.ddl.words import Word
from metagate.formats.fields import suggest
from metagate.formats.spellings import by_spelling
from metagate.formats.sql_types import mysql_type, postgres_type, sqlite_type
from metagate.formats.type_strings import read_hive_type
from metagate.model.errors import InvalidArgument
from metagate.model.names import fold
from metagate.model.types import UNKNOWN, DataType
from metagate.v1.model_pb2 import Asset

_DIALECTS = by_spelling(
    trino="trino, presto, athena",
    spark="spark, hive, databricks",
    postgres="postgres, postgresql",
    mysql="mysql, mariadb",
    sqlite="sqlite",
    bigquery="bigquery",
)
# What each source itself calls the types that have other names too.
_POSTGRES = by_spelling(
    **{
        "boolean": "bool",
        "smallint": "int2, smallserial, serial2",
        "integer": "int, int4, serial, serial4",
        "bigint": "int8, bigserial, serial8",
        "real": "float4",
        "double precision": "float8, float",
        "numeric": "decimal, dec",
        "character varying": "varchar, char varying",
        "character": "char",
        "bit varying": "varbit",
        "time without time zone": "time",
        "timestamp without time zone": "timestamp",
        "timestamp with time zone": "timestamptz",
    }
)
_MYSQL = by_spelling(
    **{
        "tinyint(1)": "bool, boolean",
        "int": "integer, int4",
        "bigint": "int8",
        "bigint unsigned": "serial",
        "double": "real, double precision, float8",
        "decimal": "numeric, dec, fixed",
        "varchar": "character varying, nvarchar, national varchar",
        "char": "character, nchar, national char",
    }
)
_MYSQL_SIZES = {"decimal": "decimal(10,0)", "char": "char(1)", "bit": "bit(1)"}
_BIGQUERY = by_spelling(
    **{
        "int64": "int, integer, smallint, bigint, tinyint, byteint",
        "float64": "float",
        "binary": "bytes",
        "timestamp": "datetime",
        "timestamptz": "timestamp",
        # Its lack of a size would be read as Hive's default.
        "decimal(999,999)": "numeric, decimal, bignumeric, bigdecimal",
    }
)
_UNSIZED = DataType("decimal", (999, 999))
_SIZE = re.compile(r" ?\([\d, ]*\)")
# Not a field's name, which a type follows.
_BIGQUERY_TYPE = re.compile(r"\b(\w++) ?+(\([\d, ]*+\))?+(?= ?(?:[,>]|$|not null|options))", re.IGNORECASE)
_BIGQUERY_OPTIONS = re.compile(r""" options ?\((?:[^()'"]|'[^']*+'|"[^"]*+")*+\)""", re.IGNORECASE)
_MYSQL_WORDS = re.compile(r"([a-z\d ]*?) ?(\(.*\))?((?: ?(?:unsigned|signed|zerofill|binary))*)", re.DOTALL)


def _postgres(text: str) -> DataType:
    element = re.sub(r"( ?\[\d*\]| array\b)", "", text := text.lower())
    if element != text:
        return DataType("list", members=(_postgres(element),))
    size = found[0].strip() if (found := _SIZE.search(text)) else ""
    words = _SIZE.sub("", text).removeprefix("pg_catalog.")
    if words == "float" and (bits := size.strip("() ")).isdecimal() and len(bits) < 3 and int(bits) < 25:
        words = "real"
    words = _POSTGRES.get(words, words)
    return postgres_type(words + (size or "(1)" * (words == "character")))


def _mysql(text: str) -> DataType:
    found = _MYSQL_WORDS.fullmatch(text.lower()) if len(text.partition("(")[0]) < 100 else None
    if not found or (" " in found[1] and found[1] not in _MYSQL):
        return UNKNOWN
    words = _MYSQL.get(found[1], found[1]) + (found[2] or "")
    return mysql_type(f"{_MYSQL_SIZES.get(words, words)} {found[3].replace('zerofill', 'unsigned')}")


def _bigquery(text: str) -> DataType:
    def respell(found: re.Match[str]) -> str:
        word, size = _BIGQUERY.get(found[1].lower(), found[1].lower()), found[2]
        if not size or word == "binary":
            return word
        return {"string": "varchar"}.get(word, word.partition("(")[0]) + size

    def unsized(one: DataType) -> DataType:
        return (
            DataType("decimal") if one == _UNSIZED else replace(one, members=tuple(map(unsized, one.members)))
        )

    return unsized(read_hive_type(_BIGQUERY_TYPE.sub(respell, _BIGQUERY_OPTIONS.sub("", text))))


_READERS: dict[str, Callable[[str], DataType]] = {
    "trino": read_hive_type,
    "spark": read_hive_type,
    "postgres": _postgres,
    "mysql": _mysql,
    "sqlite": sqlite_type,
    "bigquery": _bigquery,
}
_SOURCES = {"postgres": postgres_type, "mysql": mysql_type} | {
    name: _READERS[name] for name in ("spark", "bigquery", "sqlite")
}


class Dialect(NamedTuple):
    name: str
    stated: bool
    """False for one that was taken from the table, while the text may be in that of an engine."""

    @property
    def quoting(self) -> list[str]:
        return [self.name] if self.stated else list(dict.fromkeys([self.name, "spark", "postgres", "mysql"]))

    def type_of(self, text: str) -> DataType:
        others = () if self.stated else ("trino", "postgres", "mysql", "bigquery")
        readings = (_READERS[name](text) for name in (self.name, *others))
        return next((one for one in readings if one != UNKNOWN), UNKNOWN)

    def spell(self, name: Word) -> str:
        return name.text.lower() if name.key and self.name == "postgres" else name.text

    def is_exact(self, name: Word) -> bool:
        """Whether it is quoted in order to keep its capitals."""
        return self.name == "postgres" and name.raw.startswith('"') and name.text != name.text.lower()

    def key(self, name: str) -> str:
        """The form in which two names that are spelled are the same."""
        return name if self.name == "postgres" and self.stated else fold(name)


def find_dialect(name: str, current: Asset | None) -> Dialect:
    if not (word := name.strip().lower()):
        return Dialect(_spoken_by(current or Asset()), stated=False)
    if word not in _DIALECTS:
        raise InvalidArgument(
            f'"{name[:40]}" is no dialect of SQL here; {suggest(word[:40], list(_DIALECTS))}'
        )
    return Dialect(_DIALECTS[word], stated=True)


def _spoken_by(asset: Asset) -> str:
    """The dialect whose reading of the source's own spellings gives the most of the columns' types."""
    pairs = {
        (one.native_type, one.type) for one in asset.columns if one.native_type and one.type != "unknown"
    }
    if asset.format or not pairs:
        return "spark"

    def fit(name: str) -> int:
        # These two report types in lower case only.
        lower = name in ("postgres", "mysql")
        return sum(
            str(_SOURCES[name](native)) == read and (native[0].islower() or not lower)
            for native, read in pairs
        )

    return max(_SOURCES, key=fit)
