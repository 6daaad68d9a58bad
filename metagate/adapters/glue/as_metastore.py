"""Glue answering a metastore's reads, for the Thrift door."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from hmsclient.genthrift.hive_metastore import ttypes

from metagate.adapters.call import Call
from metagate.adapters.glue.api import GlueApi
from metagate.adapters.glue.links import (
    BrokenLink,
    Found,
    Place,
    find_database,
    find_table,
    follow_table,
    list_tables,
)
from metagate.adapters.glue.partition_structs import Partitions
from metagate.adapters.glue.structs import database_struct, table_struct
from metagate.formats.hive_names import is_like, partition_spec
from metagate.model.errors import InvalidArgument, NotFound
from metagate.model.names import Path

# Past this many names, listing the whole database takes fewer requests than asking for each.
_FEW_TABLES = 5
_PARAMETER_FILTER = re.compile(r'\s*hive_filter_field_params__([\w.]+)\s*(=|(?i:like))\s*"([^"]*)"\s*')


class GlueMetastore:
    """Has the methods of the Hive adapter's session. Those that `relay` reaches are named as in Thrift."""

    def __init__(self, api: GlueApi, place: Callable[[Path], Place], call: Call) -> None:
        self._api = api
        self._place = place
        self._call = call

    def database(self, name: str) -> Any:
        return database_struct(find_database(self._api, self._place((name,)), self._call).reply, name)

    def table(self, database: str, name: str) -> Any:
        return self._partitions(database, name).table

    def tables(self, database: str, names: Sequence[str]) -> dict[str, Any]:
        found = {}
        if len(names) <= _FEW_TABLES:
            for name in names:
                with suppress(NotFound, BrokenLink):
                    found[name] = self.table(database, name)
            return found
        wanted = set(names)
        for listed in self._listed(database):
            if (name := listed.place.table) in wanted:
                with suppress(BrokenLink):
                    found[name] = table_struct(
                        follow_table(self._api, listed, self._call).reply, database, name
                    )
        return found

    def table_meta(self, database: str) -> list[Any]:
        return [
            ttypes.TableMeta(database, table.tableName, table.tableType, table.parameters.get("comment"))
            for table in self._unfollowed(database)
        ]

    def relay(self, method: str, *arguments: object) -> Any:
        return getattr(self, method)(*arguments)

    def get_table_names_by_filter(self, database: str, text: str, _limit: int) -> list[str]:
        if not (found := _PARAMETER_FILTER.fullmatch(text or "")):
            raise InvalidArgument(
                'Glue\'s tables can be filtered only by hive_filter_field_params__KEY = "TEXT"'
            )
        key, operator, wanted = found.groups()
        fits = str.__eq__ if operator == "=" else is_like
        tables = self._unfollowed(database)
        return [t.tableName for t in tables if key in t.parameters and fits(t.parameters[key], wanted)]

    def get_fields(self, database: str, name: str, *_: object) -> Any:
        return self.table(database, name).sd.cols

    def get_schema(self, database: str, name: str, *_: object) -> Any:
        table = self.table(database, name)
        return table.sd.cols + table.partitionKeys

    def get_partition(self, database: str, name: str, values: Sequence[str], *_: object) -> Any:
        found = self._partitions(database, name).exactly([values or ()])
        return found[0] if found else ttypes.NoSuchObjectException("the table has no such partition")

    def get_partition_by_name(self, database: str, name: str, partition: str) -> Any:
        return self.get_partition(database, name, [value for _, value in partition_spec(partition or "")])

    def get_partitions_by_names(self, database: str, name: str, names: Sequence[str]) -> list[Any]:
        rows = [[value for _, value in partition_spec(each)] for each in names or ()]
        return self._partitions(database, name).exactly(rows)

    def get_partitions(self, database: str, name: str, limit: int, *_: object) -> list[Any]:
        return self.get_partitions_ps(database, name, (), limit)

    def get_partitions_ps(
        self, database: str, name: str, values: Sequence[str], limit: int, *_: object
    ) -> list[Any]:
        return _first(self._partitions(database, name).having(values or ()), limit)

    def get_partition_names(self, database: str, name: str, limit: int) -> list[str]:
        return self.get_partition_names_ps(database, name, (), limit)

    def get_partition_names_ps(
        self, database: str, name: str, values: Sequence[str], limit: int
    ) -> list[str]:
        return _first(iter(self._partitions(database, name).names(values or ())), limit)

    def get_partitions_by_filter(self, database: str, name: str, text: str, limit: int) -> list[Any]:
        return _first(self._partitions(database, name).filtered(text or ""), limit)

    def get_num_partitions_by_filter(self, database: str, name: str, text: str) -> int:
        return sum(1 for _ in self._partitions(database, name).filtered(text or ""))

    def get_partitions_by_expr(self, request: Any) -> Any:
        # The expression is serialized Java. Hive's client prunes again when told that some may not match.
        return ttypes.PartitionsByExprResult(self.get_partitions(request.dbName, request.tblName, -1), True)

    get_fields_with_environment_context = get_fields
    get_schema_with_environment_context = get_schema
    get_partition_with_auth = get_partition
    get_partitions_with_auth = get_partitions
    get_partitions_ps_with_auth = get_partitions_ps

    def _partitions(self, database: str, name: str) -> Partitions:
        found = find_table(self._api, self._place((database, name)), self._call)
        return Partitions(self._api, found.place, table_struct(found.reply, database, name), self._call)

    def _listed(self, database: str) -> Iterator[Found]:
        place = find_database(self._api, self._place((database,)), self._call).place
        tables = list_tables(self._api, place, self._call)
        return (Found(place._replace(table=table.get("Name", "").lower()), table) for table in tables)

    def _unfollowed(self, database: str) -> Iterator[Any]:
        return (table_struct(found.reply, database, found.place.table) for found in self._listed(database))


def _first(items: Iterator[Any], limit: int | None) -> list[Any]:
    return list(islice(items, None if limit is None or limit < 0 else limit))
