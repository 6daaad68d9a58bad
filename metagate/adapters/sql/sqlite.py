"""SQLite's catalog."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from metagate.adapters.call import Call
from metagate.adapters.contract import Child
from metagate.adapters.sql.reader import Reader
from metagate.formats.sql_types import sqlite_type
from metagate.model import kinds
from metagate.model.errors import SourceRefused
from metagate.model.names import Case, fold, format_name
from metagate.v1.model_pb2 import Asset, Column, ForeignKey

_SCHEMA = "main"
_TABLES = r"""
    SELECT name, type FROM sqlite_master
    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
"""
_DEFINITION = "SELECT sql FROM sqlite_master WHERE type = 'view' AND name = :name"
# hidden is 1 for a virtual table's hidden column, and 2 or 3 for a generated one.
_COLUMNS = 'SELECT name, type, "notnull" AS required, pk FROM pragma_table_xinfo(:name) WHERE hidden <> 1'
_KEY_INDEX = "SELECT 1 FROM pragma_index_list(:name) WHERE origin = 'pk'"
_FOREIGN_KEYS = """
    SELECT id, "table" AS target, "from" AS source_column, "to" AS target_column
    FROM pragma_foreign_key_list(:name) ORDER BY id DESC, seq
"""
_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|"[^"]*"|'[^']*'|`[^`]*`|\[[^\]]*\]|[\w$]+""", re.DOTALL)


class SqliteReader(Reader):
    case = Case.INSENSITIVE

    def __init__(self, connection: Connection, call: Call) -> None:
        super().__init__(connection, call)
        # One snapshot for the whole call. Reading at once also fails any call on a file that is no database.
        connection.exec_driver_sql("BEGIN")
        self._kinds = {
            row.name: kinds.VIEW if row.type == "view" else kinds.TABLE for row in self.rows(_TABLES)
        }
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for name in self._kinds:
            self._spellings[fold(name)].append(name)

    def schemas(self) -> Sequence[str]:
        return [_SCHEMA]

    def tables(self, schema: str) -> Sequence[Child]:
        return [Child(name, kind) for name, kind in self._kinds.items()]

    def spelling(self, name: str) -> str:
        # SQLite ignores the case of ASCII letters only, so it can hold both "É" and "é".
        alike = self._spellings[fold(name)]
        if len(alike) > 1:
            raise SourceRefused(
                "several tables or views have this name when case is ignored; "
                "set `case: sensitive` on the mount to tell them apart"
            )
        return alike[0] if alike else name

    def table(self, schema: str, name: str) -> Asset | None:
        if schema != _SCHEMA or name not in self._kinds:
            return None
        asset = Asset(name=name, kind=self._kinds[name])
        if asset.kind == kinds.VIEW:
            asset.view_sql = _query_of(self.rows(_DEFINITION, name=name)[0].sql)
        columns = self._columns(name, asset)
        asset.primary_key.extend(_primary_key(columns))
        # Only a key that is the row id, and so has no index, is kept from NULL without saying so.
        row_id = [] if self.rows(_KEY_INDEX, name=name) else asset.primary_key
        asset.columns.extend(
            Column(
                name=column.name,
                type=str(sqlite_type(column.type)),
                native_type=column.type,
                nullable=not column.required and column.name not in row_id,
            )
            for column in columns
        )
        asset.foreign_keys.extend(self._foreign_keys(name, asset))
        return asset

    def _columns(self, name: str, asset: Asset) -> Sequence[Any]:
        """A broken view, or a virtual table whose module is absent, has none and leaves a warning."""
        try:
            return self.rows(_COLUMNS, name=name)
        except OperationalError as error:
            if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_ERROR:
                raise
            asset.warnings.append(f"the columns of {name} cannot be read: {error.orig}")
            return []

    def _foreign_keys(self, name: str, asset: Asset) -> Iterator[ForeignKey]:
        rows = self.rows(_FOREIGN_KEYS, name=name)
        for (_, written), group in groupby(rows, lambda row: (row.id, row.target)):
            pairs = list(group)
            target = _referred_to(written, self._kinds)
            columns = self._columns(target, asset)
            names = [column.name for column in columns]
            named = [_referred_to(pair.target_column, names) for pair in pairs if pair.target_column]
            yield ForeignKey(
                columns=[pair.source_column for pair in pairs],
                target=format_name((_SCHEMA, target)),
                target_columns=named or _primary_key(columns),
            )


def _referred_to(name: str, declared: Collection[str]) -> str:
    """`name` as it was declared, by SQLite's own rule. Bytes change the case of ASCII letters only."""
    if name in declared:
        return name
    folded = name.encode().lower()
    return next((candidate for candidate in declared if candidate.encode().lower() == folded), name)


def _primary_key(columns: Sequence[Any]) -> list[str]:
    return [column.name for column in sorted(columns, key=lambda column: column.pk) if column.pk]


def _query_of(statement: str) -> str:
    """What follows `CREATE VIEW name AS`."""
    start = next((token.end() for token in _TOKEN.finditer(statement) if token[0].upper() == "AS"), 0)
    return statement[start:].strip()
