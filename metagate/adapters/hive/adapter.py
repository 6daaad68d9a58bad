"""Databases, tables and views of a Hive Metastore as assets."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

from metagate.adapters.call import Call
from metagate.adapters.contract import (
    Ability,
    Adapter,
    Alias,
    ChangePage,
    Child,
    Listing,
    PartitionPage,
    PartitionQuery,
)
from metagate.adapters.hive.changes import read_log
from metagate.adapters.hive.config import HiveConfig
from metagate.adapters.hive.partitions import PartitionPager
from metagate.adapters.hive.pool import Pool
from metagate.adapters.hive.replies import stored_table
from metagate.adapters.hive.session import Session, batches
from metagate.adapters.lakehouse.exact import with_exact_schema
from metagate.adapters.metastore import read_table, table_kind
from metagate.model import kinds
from metagate.model.errors import NotFound, SourceRefused
from metagate.model.names import Case, Path
from metagate.v1.model_pb2 import Asset

T = TypeVar("T")


class HiveAdapter(Adapter[HiveConfig]):
    config_class = HiveConfig
    case = Case.INSENSITIVE
    abilities = frozenset({Ability.PARTITIONS, Ability.SCAN, Ability.CHANGES, Ability.ALIASES})

    def __init__(self, config: HiveConfig) -> None:
        super().__init__(config)
        self._pool = Pool(config)
        self._pager = PartitionPager()

    def list_children(self, path: Path, call: Call) -> Listing:
        if not path:
            return Listing(
                [Child(name, kinds.NAMESPACE) for name in self._pool.run(call, Session.database_names)]
            )
        if len(path) == 1:
            types = self._pool.run(call, lambda session: session.table_types(path[0]))
            return Listing([Child(name, table_kind(table_type, {})) for name, table_type in types.items()])
        self._table(path, call)
        return Listing([])

    def get_asset(self, path: Path, call: Call) -> Asset:
        if len(path) == 1:
            database = self._pool.run(call, lambda session: session.database(path[0]))
            return Asset(kind=kinds.NAMESPACE, comment=database.description, location=database.locationUri)
        return self._asset(self._table(path, call), call)

    def list_partitions(self, path: Path, query: PartitionQuery, call: Call) -> PartitionPage:
        database, name = _table_name(path)
        return self._pool.run(call, lambda session: self._pager.page(session, database, name, query))

    def scan(self, path: Path, call: Call) -> Iterator[tuple[Path, Asset]]:
        if len(path) > 1:
            yield path, self.get_asset(path, call)
        elif path:
            yield from self._scan_database(path[0], call)
        else:
            for database in self._pool.run(call, Session.database_names):
                with suppress(NotFound):  # Dropped since it was listed.
                    yield from self._scan_database(database, call)

    def read_changes(self, cursor: str, call: Call) -> ChangePage:
        return read_log(self._pool, cursor, call)

    def as_metastore(self, call: Call, work: Callable[[Session], T]) -> T:
        """For the Thrift door. `work` is run again on another server if the first one fails."""
        return self._pool.run(call, work)

    def aliases(self) -> list[Alias]:
        return [Alias(f"hive://{address}") for address in self.config.uri]

    def close(self) -> None:
        self._pool.close()

    def _scan_database(self, database: str, call: Call) -> Iterator[tuple[Path, Asset]]:
        listed_kinds = cache(lambda: dict(self.list_children((database,), call).children))
        for batch in batches(self._pool.run(call, lambda session: session.table_names(database))):
            tables = self._pool.run(call, partial(Session.tables, database=database, names=batch))
            for name in batch:
                try:
                    asset = self._asset(tables.get(name) or self._table((database, name), call), call)
                except NotFound:
                    continue
                except SourceRefused as refusal:
                    asset = Asset(kind=listed_kinds().get(name, kinds.TABLE), warnings=[str(refusal)])
                yield (database, name), asset

    def _asset(self, table: Any, call: Call) -> Asset:
        stored = stored_table(table)
        asset = read_table(stored)
        if not self.config.exact_schemas:
            return asset
        return with_exact_schema(asset, stored, self.config.storage_options(), call)

    def _table(self, path: Path, call: Call) -> Any:
        database, name = _table_name(path)
        return self._pool.run(call, lambda session: session.table(database, name))


def _table_name(path: Path) -> tuple[str, str]:
    if len(path) != 2:
        raise NotFound("a metastore's names have two levels: database and table")
    return path[0], path[1]
