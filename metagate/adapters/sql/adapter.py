"""Names of the form `mount.schema.table`, answered by the reader for the database's dialect."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection, String, cast, column, func, quoted_name, select, table

from metagate.adapters.call import Call
from metagate.adapters.contract import Ability, Adapter, Alias, Child, Listing
from metagate.adapters.sampling import Sampling
from metagate.adapters.sql.config import SqlConfig
from metagate.adapters.sql.database import Database
from metagate.adapters.sql.inspected import InspectedReader
from metagate.adapters.sql.mysql import MysqlReader
from metagate.adapters.sql.newest import newest_value
from metagate.adapters.sql.postgres import PostgresReader
from metagate.adapters.sql.reader import Reader
from metagate.adapters.sql.sqlite import SqliteReader
from metagate.model import kinds
from metagate.model.errors import NotFound, SourceRefused
from metagate.model.names import Case, Path, format_name
from metagate.v1.model_pb2 import Asset

T = TypeVar("T")

# SQLAlchemy's inspector drops a type's own spelling and fails on a broken view, so it is the last resort.
_READERS: dict[str, type[Reader]] = {
    "mariadb": MysqlReader,
    "mysql": MysqlReader,
    "postgresql": PostgresReader,
    "sqlite": SqliteReader,
}


class SqlAdapter(Adapter[SqlConfig], Sampling):
    config_class = SqlConfig
    abilities = frozenset({Ability.SCAN, Ability.ALIASES})

    def __init__(self, config: SqlConfig) -> None:
        super().__init__(config)
        self._database = Database(config.engine_url())
        self._reader = _READERS.get(self._database.dialect, InspectedReader)
        self.case = self._reader.case

    def list_children(self, path: Path, call: Call) -> Listing:
        return self._read(_list_children, path, call)

    def get_asset(self, path: Path, call: Call) -> Asset:
        return self._read(_get_asset, path, call)

    def scan(self, path: Path, call: Call) -> Iterator[tuple[Path, Asset]]:
        # A schema is read whole before any of it is given, so no transaction waits for a slow caller.
        if len(path) > 1:
            asset = self.get_asset(path, call)
            yield (path[0], asset.name or path[1]), asset
        elif path:
            yield from self._read(partial(_scan_schema, self.case), path, call)
        else:
            for schema in self.list_children((), call).children:
                with suppress(NotFound):  # Dropped since it was listed.
                    yield from self.scan((schema.name,), call)

    def sample(
        self, path: Path, columns: Sequence[str], rows: int, length: int, call: Call
    ) -> list[list[str]]:
        return self._read_values(partial(_sample, columns, rows, length), path, call, "")

    def newest(self, path: Path, column: str, call: Call) -> float | None:
        def read(reader: Reader, spelled: Path) -> float | None:
            return newest_value(reader.connection, spelled, column, call.remaining())

        return self._read_values(read, path, call, f', and that "{column}" holds times')

    def aliases(self) -> list[Alias]:
        url = self.config.engine_url()
        if (scheme := url.get_backend_name()) not in ("postgresql", "mysql", "mssql"):
            return []
        host = f"[{url.host}]" if ":" in (url.host or "") else url.host or "localhost"
        # MySQL's databases are the mount's schemas.
        prefix = "" if scheme == "mysql" else f"{url.database or url.username}."
        return [Alias(f"{scheme}://{host}{f':{url.port}' if url.port else ''}", prefix)]

    def close(self) -> None:
        self._database.close()

    def _read_values(self, work: Callable[[Reader, Path], T], path: Path, call: Call, advice: str) -> T:
        try:
            return self._read(work, path, call)
        except Exception:
            # A database's own words may quote a value, so they are neither passed on nor chained.
            pass
        call.remaining()
        raise SourceRefused(
            f"its values could not be read; check that the mount's user may select from it{advice}"
        )

    def _read(self, work: Callable[[Reader, Path], T], path: Path, call: Call) -> T:
        def run(connection: Connection) -> T:
            reader = self._reader(connection, call)
            if self.case is Case.INSENSITIVE and len(path) == 2:
                return work(reader, (path[0], reader.spelling(path[1])))
            return work(reader, path)

        return self._database.read(run, call)


def _list_children(reader: Reader, path: Path) -> Listing:
    if not path:
        return Listing([Child(name, kinds.NAMESPACE) for name in reader.schemas()])
    parent = _get_asset(reader, path)
    return Listing(reader.tables(path[0]) if parent.kind == kinds.NAMESPACE else [])


def _scan_schema(case: Case, reader: Reader, path: Path) -> list[tuple[Path, Asset]]:
    _get_asset(reader, path)
    assets = dict(reader.scan(path[0]))
    if case is Case.INSENSITIVE:
        for name, asset in assets.items():
            try:
                reader.spelling(name)
            except SourceRefused as error:
                assets[name] = Asset(kind=asset.kind, warnings=[str(error)])
    return [((*path, name), asset) for name, asset in assets.items()]


def _sample(columns: Sequence[str], rows: int, length: int, reader: Reader, path: Path) -> list[list[str]]:
    schema, name = (quoted_name(segment, quote=True) for segment in path)
    # Named with their table, since SQLite takes a lone quoted name of no column for a text.
    source = table(name, *(column(quoted_name(one, quote=True)) for one in columns), schema=schema)
    query = select(*(func.substr(cast(one, String), 1, length) for one in source.c)).limit(rows)
    found = reader.connection.execute(query).all()
    return [[row[at] for row in found if isinstance(row[at], str)] for at in range(len(columns))]


def _get_asset(reader: Reader, path: Path) -> Asset:
    match path:
        case (schema,):
            asset = reader.schema(schema)
        case (schema, name):
            asset = reader.table(schema, name)
        case _:
            asset = None
    if asset is None:
        raise NotFound(f"{format_name(path)} does not exist")
    return asset
