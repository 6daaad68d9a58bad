"""Any other database, as far as its SQLAlchemy dialect can inspect it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from sqlalchemy import Connection, inspect, types
from sqlalchemy.engine.interfaces import ReflectedColumn
from sqlalchemy.exc import CompileError, DBAPIError, NoSuchTableError, UnreflectableTableError

from metagate.adapters.call import Call
from metagate.adapters.contract import Child
from metagate.adapters.sql.reader import Reader
from metagate.formats.sql_types import sized
from metagate.model import kinds
from metagate.model.errors import SourceRefused
from metagate.model.names import format_name
from metagate.model.types import UNKNOWN, DataType
from metagate.v1.model_pb2 import Asset, Column, ForeignKey

T = TypeVar("T")

_SYSTEM_SCHEMAS = frozenset({"information_schema", "pg_catalog", "pg_internal", "sys"})
# Subclasses come before their bases. Each has the attributes that hold its parameters.
_TYPES: Sequence[tuple[type, str, tuple[str, ...]]] = (
    (types.Boolean, "boolean", ()),
    (types.SmallInteger, "int16", ()),
    (types.BigInteger, "int64", ()),
    (types.Integer, "int32", ()),
    (types.Float, "float64", ()),
    (types.Numeric, "decimal", ("precision", "scale")),
    (types.Enum, "string", ()),
    (types.Text, "string", ()),
    (types.CHAR, "char", ("length",)),
    (types.String, "varchar", ("length",)),
    (types.LargeBinary, "binary", ()),
    (types.BINARY, "binary", ()),
    (types.VARBINARY, "binary", ()),
    (types.Date, "date", ()),
    (types.Time, "time", ("precision",)),
    (types.DateTime, "timestamp", ("precision",)),
    (types.Interval, "interval", ()),
    (types.Uuid, "uuid", ()),
    (types.JSON, "json", ()),
)


class InspectedReader(Reader):
    def __init__(self, connection: Connection, call: Call) -> None:
        super().__init__(connection, call)
        self._inspector = inspect(connection)
        self._kinds: dict[str, dict[str, str]] = {}

    def schemas(self) -> Sequence[str]:
        return [name for name in self._inspector.get_schema_names() if name.lower() not in _SYSTEM_SCHEMAS]

    def tables(self, schema: str) -> Sequence[Child]:
        found = dict.fromkeys(self._inspector.get_table_names(schema), kinds.TABLE)
        for list_views in (self._inspector.get_view_names, self._inspector.get_materialized_view_names):
            found |= dict.fromkeys(self._optional(list_views, schema) or (), kinds.VIEW)
        return [Child(name, kind) for name, kind in found.items()]

    def table(self, schema: str, name: str) -> Asset | None:
        # Not every dialect binds names as data, so only names that the source listed are passed on.
        if schema not in self._kinds:
            self._kinds[schema] = dict(self.tables(schema)) if schema in self.schemas() else {}
        if not (kind := self._kinds[schema].get(name)):
            return None
        try:
            return self._describe(kind, schema, name)
        except (DBAPIError, NoSuchTableError, UnreflectableTableError) as error:
            if isinstance(error, DBAPIError) and error.connection_invalidated:
                raise
            # Some databases refuse every statement after a failed one, and a scan goes on.
            self.connection.rollback()
            raise SourceRefused(f"{format_name((schema, name))} is listed but cannot be described") from None

    def _describe(self, kind: str, schema: str, name: str) -> Asset:
        inspector = self._inspector
        asset = Asset(kind=kind, columns=map(self._column, inspector.get_columns(name, schema)))
        if comment := self._optional(inspector.get_table_comment, name, schema):
            asset.comment = comment["text"] or ""
        if kind == kinds.VIEW:
            asset.view_sql = self._optional(inspector.get_view_definition, name, schema) or ""
            return asset
        if primary_key := self._optional(inspector.get_pk_constraint, name, schema):
            asset.primary_key.extend(primary_key["constrained_columns"])
        for key in self._optional(inspector.get_foreign_keys, name, schema) or ():
            asset.foreign_keys.append(
                ForeignKey(
                    columns=key["constrained_columns"],
                    target=format_name((key["referred_schema"] or schema, key["referred_table"])),
                    target_columns=key["referred_columns"],
                )
            )
        return asset

    def _column(self, column: ReflectedColumn) -> Column:
        try:
            native = column["type"].compile(self.connection.dialect)
        except CompileError:
            native = ""
        return Column(
            name=column["name"],
            type=str(_canonical(column["type"])),
            native_type=native,
            nullable=column.get("nullable") is not False,
            comment=column.get("comment") or "",
        )

    def _optional(self, ask: Callable[..., T], *names: str) -> T | None:
        self.call.remaining()
        try:
            return ask(*names)
        except NotImplementedError:
            return None


def _canonical(source: object) -> DataType:
    if isinstance(source, types.ARRAY):
        return DataType("list", members=(_canonical(source.item_type),))
    for base, name, attributes in _TYPES:
        if isinstance(source, base):
            values = (getattr(source, attribute, None) for attribute in attributes)
            zoned = isinstance(source, types.DateTime) and source.timezone
            return sized("timestamptz" if zoned else name, tuple(v for v in values if isinstance(v, int)))
    return UNKNOWN
