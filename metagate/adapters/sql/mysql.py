"""The information schema of MySQL and MariaDB."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from metagate.adapters.contract import Child
from metagate.adapters.sql.reader import Reader
from metagate.formats.sql_types import mysql_type
from metagate.model import kinds
from metagate.model.errors import SourceRefused
from metagate.model.names import Path, format_name
from metagate.v1.model_pb2 import Asset, Column, ForeignKey

_SYSTEM_SCHEMAS = frozenset({"information_schema", "mysql", "performance_schema", "sys"})
_KINDS = {"BASE TABLE": kinds.TABLE, "SYSTEM VERSIONED": kinds.TABLE, "VIEW": kinds.VIEW}

_SCHEMAS = "SELECT schema_name FROM information_schema.schemata"
# Asking for any other column would have MariaDB open every table and view.
_TABLES = "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = :schema"

# The server keeps names in three-byte UTF-8, and fails on comparing them with wider characters.
_POSSIBLE_NAME = re.compile(r"[\x01-\uffff]{1,64}")
_QUOTED_NAME = re.compile(r"`((?:[^`]|``)+)`")
_NAME_LIST = re.compile(rf"{_QUOTED_NAME.pattern}(,{_QUOTED_NAME.pattern})*")


class MysqlReader(Reader):
    def schemas(self) -> Sequence[str]:
        return [name for (name,) in self.rows(_SCHEMAS) if name not in _SYSTEM_SCHEMAS]

    def tables(self, schema: str) -> Sequence[Child]:
        return [
            Child(name, _KINDS[kind]) for name, kind in self.rows(_TABLES, schema=schema) if kind in _KINDS
        ]

    def table(self, schema: str, name: str) -> Asset | None:
        if schema in _SYSTEM_SCHEMAS or not all(map(_POSSIBLE_NAME.fullmatch, (schema, name))):
            return None
        asset = self._describe((schema, name)).get(name)
        if asset is not None and asset.kind == kinds.TABLE and not asset.columns:
            raise SourceRefused(asset.warnings[0])
        return asset

    def scan(self, schema: str) -> Mapping[str, Asset]:
        return self._describe((schema,))

    def _describe(self, scope: Path) -> dict[str, Asset]:
        """`scope` is a schema, or one table in it."""
        assets = {
            name: Asset(kind=_KINDS[kind], comment=comment if _KINDS[kind] == kinds.TABLE else "")
            for name, rows in self._about(scope, "tables", "table_type, table_comment").items()
            for kind, comment in rows
            if kind in _KINDS
        }
        if not assets:
            return {}
        fields = "column_name, column_type, is_nullable, column_comment"
        columns = self._about(scope, "columns", fields, "ORDER BY ordinal_position")
        for name, asset in assets.items():
            asset.columns.extend(_column(*row) for row in columns[name])
        if views := {name: asset for name, asset in assets.items() if asset.kind == kinds.VIEW}:
            self._complete_views(scope, views)
        if tables := {name: asset for name, asset in assets.items() if asset.kind == kinds.TABLE}:
            self._complete_tables(scope, tables)
        return assets

    def _complete_views(self, scope: Path, views: Mapping[str, Asset]) -> None:
        definitions = self._about(scope, "views", "view_definition")
        for name, view in views.items():
            view.view_sql = "".join(text or "" for (text,) in definitions[name])
            if not view.columns:
                view.warnings.append(
                    "the columns cannot be read: the view refers to something missing or forbidden"
                )
            elif not view.view_sql:
                view.warnings.append(
                    "the view's SQL cannot be read: the user needs SHOW VIEW and SELECT on it"
                )

    def _complete_tables(self, scope: Path, tables: Mapping[str, Asset]) -> None:
        primary_keys = self._about(
            scope, "statistics", "column_name", "AND index_name = 'PRIMARY' ORDER BY seq_in_index"
        )
        foreign_keys = self._about(
            scope,
            "key_column_usage",
            "constraint_name, referenced_table_schema, referenced_table_name, "
            "column_name, referenced_column_name",
            "AND referenced_table_name IS NOT NULL ORDER BY constraint_name, ordinal_position",
        )
        partitions = self._about(
            scope, "partitions", "partition_expression", "AND partition_ordinal_position = 1"
        )
        for name, table in tables.items():
            if not table.columns:
                table.warnings.append(
                    f"the columns of {format_name((scope[0], name))} cannot be read; check the user's grants"
                )
                continue
            table.primary_key.extend(column for (column,) in primary_keys[name])
            table.foreign_keys.extend(_foreign_keys(foreign_keys[name]))
            table.partition_keys.extend(_partition_keys(partitions[name], table.columns))

    def _about(self, scope: Path, view: str, fields: str, rest: str = "") -> defaultdict[str, list[Any]]:
        """Each table's rows in one view of the information schema. Only `scope` may be a user's text."""
        one_table = "AND table_name = :name" if len(scope) > 1 else ""
        query = f"""
            SELECT table_schema, table_name, {fields} FROM information_schema.{view}
            WHERE table_schema = :schema {one_table} {rest}
        """
        by_table = defaultdict(list)
        for row in self.rows(query, **dict(zip(("schema", "name"), scope, strict=False))):
            # The server's comparison may ignore case, accents and trailing spaces.
            if row[: len(scope)] == scope:
                by_table[row[1]].append(row[2:])
        return by_table


def _column(name: str, native: str, nullable: str, comment: str) -> Column:
    return Column(
        name=name,
        type=str(mysql_type(native)),
        native_type=native,
        nullable=nullable != "NO",
        comment=comment,
    )


def _foreign_keys(rows: Sequence[Any]) -> Iterator[ForeignKey]:
    for (_, *target), group in groupby(rows, lambda row: row[:3]):
        columns, target_columns = zip(*(row[3:] for row in group), strict=True)
        yield ForeignKey(columns=columns, target=format_name(target), target_columns=target_columns)


def _partition_keys(rows: Sequence[Any], columns: Sequence[Column]) -> list[str]:
    if not rows or not _NAME_LIST.fullmatch(expression := rows[0][0] or ""):
        return []
    declared = {column.name.lower(): column.name for column in columns}
    written = [name.replace("``", "`").lower() for name in _QUOTED_NAME.findall(expression)]
    return [declared[name] for name in written if name in declared]
