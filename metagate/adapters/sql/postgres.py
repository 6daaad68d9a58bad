"""PostgreSQL's catalog."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from metagate.adapters.call import Call
from metagate.adapters.contract import Child
from metagate.adapters.sql.reader import Reader
from metagate.formats.sql_types import postgres_type
from metagate.model import kinds, limits
from metagate.model.names import format_name
from metagate.model.types import STRING, UNKNOWN, DataType
from metagate.v1.model_pb2 import Asset

_KINDS = {"r": kinds.TABLE, "p": kinds.TABLE, "f": kinds.TABLE, "v": kinds.VIEW, "m": kinds.VIEW}
_EXTENSION_TYPES = {
    "citext": STRING,
    "hstore": DataType("map", members=(STRING, STRING)),
    "geography": DataType("geography"),
    "geometry": DataType("geography"),
}
_LONGEST_TIMEOUT = 2**31 - 1
_LOCK_WAIT_SECONDS = 0.2
_SECOND_LOCK_WAIT_SECONDS = 0.005
# Reading a view locks it and its tables, and the server has room for only some thousands of locks.
_VIEWS_AT_ONCE = 100
_LOCK_NOT_AVAILABLE = "55P03"


def _column_names(table: str, numbers: str) -> str:
    return f"""ARRAY(
        SELECT CAST(attname AS text) FROM unnest({numbers}) WITH ORDINALITY AS listed (number, place)
        JOIN pg_attribute ON attrelid = {table} AND attnum = number ORDER BY place
    )"""


# Both last for the transaction only, which suits a pooler. The timeout frees a session that waits for a
# lock after we have left. With this search path, types and view SQL come with their schemas.
_PREPARE = """
    SELECT pg_catalog.set_config('statement_timeout', :milliseconds, true),
        pg_catalog.set_config('search_path', 'pg_catalog', true)
"""
_NOT_SYSTEM = "nspname !~ '^pg_' AND nspname <> 'information_schema'"
# Names are compared as text: as the type `name`, a long one would be cut short and match another.
_IN_SCHEMA = f"nspname = CAST(:schema AS text) AND {_NOT_SYSTEM}"
_RELATIONS = f"""
    pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE {_IN_SCHEMA} AND relkind IN ('r', 'p', 'f', 'v', 'm')
"""
_SCHEMAS = f"SELECT nspname FROM pg_namespace WHERE {_NOT_SYSTEM}"
_SCHEMA = f"SELECT obj_description(oid, 'pg_namespace') AS comment FROM pg_namespace WHERE {_IN_SCHEMA}"
_TABLES = f"SELECT relname, relkind FROM {_RELATIONS}"
_EVERY_TABLE = f"""
    SELECT c.oid, relname, relkind, obj_description(c.oid, 'pg_class') AS comment,
        (SELECT {_column_names("c.oid", "conkey")} FROM pg_constraint
            WHERE conrelid = c.oid AND contype = 'p') AS primary_key,
        (SELECT {_column_names("c.oid", "partattrs")} FROM pg_partitioned_table
            WHERE partrelid = c.oid) AS partition_keys
    FROM {_RELATIONS}
"""
_ONE_TABLE = f"{_EVERY_TABLE} AND relname = CAST(:name AS text)"
_LIMIT_LOCK_WAIT = "SELECT set_config('lock_timeout', :milliseconds, true)"
_VIEW_SQL = "SELECT id, pg_get_viewdef(id, true) AS text FROM unnest(CAST(:views AS oid[])) AS id"
_COLUMNS = """
    SELECT attrelid, attname, attnotnull, atttypid AS type_id, atttypmod AS modifier,
        format_type(atttypid, atttypmod) AS native, col_description(attrelid, attnum) AS comment
    FROM pg_attribute WHERE attrelid = ANY(CAST(:tables AS oid[])) AND attnum > 0 AND NOT attisdropped
    ORDER BY attrelid, attnum
"""
# A key that refers to a partitioned table is repeated, as its own child, for each partition.
_FOREIGN_KEYS = f"""
    SELECT k.conrelid, nspname, relname, {_column_names("k.conrelid", "k.conkey")} AS columns,
        {_column_names("k.confrelid", "k.confkey")} AS target_columns
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.confrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE k.conrelid = ANY(CAST(:tables AS oid[])) AND k.contype = 'f' AND NOT EXISTS (
        SELECT FROM pg_constraint parent WHERE parent.oid = k.conparentid AND parent.conrelid = k.conrelid
    )
    ORDER BY k.conname
"""
# For a domain or an array, also describes the type inside it, in the shape of a row of _COLUMNS.
_TYPE = """
    SELECT typname, typtype, typrelid, type_id, modifier, format_type(type_id, modifier) AS native
    FROM pg_type, LATERAL (
        SELECT CASE WHEN typtype = 'd' THEN typbasetype WHEN typcategory = 'A' THEN typelem END AS type_id,
            CASE WHEN typtype = 'd' THEN typtypmod ELSE CAST(:modifier AS integer) END AS modifier
    ) AS inside
    WHERE oid = CAST(:type_id AS oid)
"""


class PostgresReader(Reader):
    def __init__(self, connection: Connection, call: Call) -> None:
        super().__init__(connection, call)
        self._defined_types: dict[str, DataType] = {}
        # One snapshot, or a table dropped between two queries would seem to have no columns.
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        self.rows(_PREPARE, milliseconds=_milliseconds(call.remaining()))

    def schemas(self) -> Sequence[str]:
        return [row.nspname for row in self.rows(_SCHEMAS)]

    def schema(self, name: str) -> Asset | None:
        rows = self.rows(_SCHEMA, schema=name)
        return Asset(kind=kinds.NAMESPACE, comment=rows[0].comment) if rows else None

    def tables(self, schema: str) -> Sequence[Child]:
        return [Child(row.relname, _KINDS[row.relkind]) for row in self.rows(_TABLES, schema=schema)]

    def table(self, schema: str, name: str) -> Asset | None:
        return self._describe(self.rows(_ONE_TABLE, schema=schema, name=name)).get(name)

    def scan(self, schema: str) -> Mapping[str, Asset]:
        return self._describe(self.rows(_EVERY_TABLE, schema=schema))

    def _describe(self, tables: Sequence[Any]) -> dict[str, Asset]:
        if not tables:
            return {}
        assets = {
            table.oid: Asset(
                kind=_KINDS[table.relkind],
                comment=table.comment,
                primary_key=table.primary_key,
                partition_keys=table.partition_keys,
            )
            for table in tables
        }
        for column in self.rows(_COLUMNS, tables=list(assets)):
            assets[column.attrelid].columns.add(
                name=column.attname,
                type=str(self._type(column, depth=0)),
                native_type=column.native,
                nullable=not column.attnotnull,
                comment=column.comment,
            )
        for key in self.rows(_FOREIGN_KEYS, tables=list(assets)):
            assets[key.conrelid].foreign_keys.add(
                columns=key.columns,
                target=format_name((key.nspname, key.relname)),
                target_columns=key.target_columns,
            )
        views = [(oid, asset) for oid, asset in assets.items() if asset.kind == kinds.VIEW]
        for start in range(0, len(views), _VIEWS_AT_ONCE):
            self._add_view_sql(dict(views[start : start + _VIEWS_AT_ONCE]), _LOCK_WAIT_SECONDS)
        return {table.relname: assets[table.oid] for table in tables}

    def _add_view_sql(self, views: Mapping[int, Asset], wait: float) -> None:
        if (rows := self._view_sql(list(views), wait)) is not None:
            for row in rows:
                views[row.id].view_sql = (row.text or "").strip().removesuffix(";")
            return
        for oid, view in views.items():
            if len(views) > 1:
                # The lock has been waited for once; a hundred such waits would outlast the call.
                self._add_view_sql({oid: view}, _SECOND_LOCK_WAIT_SECONDS)
            else:
                view.warnings.append(
                    "the view's SQL cannot be read: another session holds a lock on it or on a table that it "
                    "reads; see pg_locks"
                )

    def _view_sql(self, views: list[int], wait: float) -> Sequence[Any] | None:
        """The one query that locks users' tables. None if another session's lock is in the way."""
        # Going back to the savepoint frees our locks, and lets the transaction go on after a failure.
        savepoint = self.connection.begin_nested()
        self.rows(_LIMIT_LOCK_WAIT, milliseconds=_milliseconds(min(wait, self.call.remaining() / 2)))
        try:
            rows = self.rows(_VIEW_SQL, views=views)
        except DBAPIError as error:
            if getattr(getattr(error.orig, "diag", None), "sqlstate", None) != _LOCK_NOT_AVAILABLE:
                raise
            rows = None
        savepoint.rollback()
        return rows

    def _type(self, column: Any, depth: int) -> DataType:
        native: str = column.native
        if depth >= limits.TYPE_NESTING:
            return UNKNOWN
        if "." not in native:  # Only built-in types come without a schema.
            element = postgres_type(native.removesuffix("[]"))
            return DataType("list", members=(element,)) if native.endswith("[]") else element
        if native not in self._defined_types:
            self._defined_types[native] = self._defined_type(column, depth + 1)
        return self._defined_types[native]

    def _defined_type(self, column: Any, depth: int) -> DataType:
        (found,) = self.rows(_TYPE, type_id=column.type_id, modifier=column.modifier)
        if found.typtype == "d":
            return self._type(found, depth)
        if found.type_id:
            return DataType("list", members=(self._type(found, depth),))
        if found.typtype == "e":
            return STRING
        if found.typtype == "c":
            fields = self.rows(_COLUMNS, tables=[found.typrelid])
            members = tuple(self._type(field, depth) for field in fields)
            return DataType("struct", members=members, field_names=tuple(field.attname for field in fields))
        return _EXTENSION_TYPES.get(found.typname, UNKNOWN)


def _milliseconds(seconds: float) -> str:
    return str(min(math.ceil(seconds * 1000), _LONGEST_TIMEOUT))
