"""Connections and transactions on SQLite or PostgreSQL, and what their failures are called."""

import errno
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, Engine, Pool, Table, create_engine, event, insert, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.pool import PoolProxiedConnection

from metagate.model.errors import FailedPrecondition, MetagateError, NotReady, ResourceExhausted
from metagate.model.secrets import redact
from metagate.store.batches import run_among
from metagate.store.sqlite import set_up_sqlite

LOCK_SECONDS = 10

# Every query has its index. But after a large write, and until it has new statistics, PostgreSQL would sort
# a whole table for each page. Forbidding that makes some plans look dear enough to compile, hence the last.
_USE_INDEXES = "SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off"
_BEGIN_READING = {
    "sqlite": "BEGIN",
    "postgresql": f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_USE_INDEXES}",
}
_BEGIN_WRITING = {
    "sqlite": "BEGIN IMMEDIATE",
    # Set in each transaction, so that they hold through a connection pooler. The second frees the lock
    # of a replica that froze, and the last overrules a server that would acknowledge before it syncs.
    "postgresql": f"""BEGIN ISOLATION LEVEL READ COMMITTED; {_USE_INDEXES};
        SET LOCAL lock_timeout = '{LOCK_SECONDS}s';
        SET LOCAL idle_in_transaction_session_timeout = '20s';
        SELECT set_config('synchronous_commit', 'on', true)
            WHERE current_setting('synchronous_commit') = 'off'""",
}
_FULL = re.compile(r"disk is full|No space left|quota exceeded", re.IGNORECASE)
_MISTAKEN = re.compile(
    r"authentication failed|no password supplied|(database|role) \S+ does not exist|permission denied|"
    r"invalid connection option|not a database|malformed|unable to open|readonly database"
)
_READ_ONLY = "25006"
_SILENT = "no answer within"
_MANY_ROWS = 100
# The most that a statement may have in SQLite before 3.32.
_SQLITE_VARIABLES = 999


class _Kept(NamedTuple):
    pool: Pool
    connection: PoolProxiedConnection
    cursor: Any


class Database:
    """Safe to use from any thread, but not across a fork. Making it does no I/O."""

    def __init__(self, url: str | Path) -> None:
        self._url = URL.create("sqlite", database=str(url)) if isinstance(url, Path) else make_url(url)
        self._backend = self._url.get_backend_name()
        self.file = Path(str(self._url.database)) if self._backend == "sqlite" else None
        self._inode: int | None = None
        self._kept: list[_Kept] = []
        # Transactions are begun by hand, since each kind needs its own words.
        # The SQLite connection that was used last still has its pages and its compiled statements.
        self._engine = create_engine(
            self._url, isolation_level="AUTOCOMMIT", pool_timeout=LOCK_SECONDS, pool_use_lifo=bool(self.file)
        )
        if self.file:
            set_up_sqlite(self._engine, LOCK_SECONDS)
        else:
            _set_up_postgresql(self._engine)

    def __str__(self) -> str:
        if self.file:
            return f"the store {self.file}"
        url = self._url
        return f"the store {url.host or url.query.get('host', 'localhost')}:{url.port or 5432}/{url.database}"

    def create(self) -> None:
        """Make the file of a SQLite store, for its owner alone."""
        if self.file and not self.file.exists():
            with self.translating():
                self.file.parent.mkdir(parents=True, exist_ok=True)
                self.file.touch(0o600)

    def ask(self, query: str) -> Sequence[Any]:
        """The one row of a query, in one round trip. Made for polling, so it keeps a connection at hand."""
        if row := self._ask_kept(query):
            return row
        with self.asking() as connection:
            try:
                return self._ask_and_keep(connection, query)
            except DBAPIError as error:
                if not _was_dropped(error):
                    raise
        with self.asking() as connection:
            return self._ask_and_keep(connection, query)

    @contextmanager
    def asking(self) -> Iterator[Connection]:
        """For one statement, in one round trip."""
        with self.translating(), self._connect() as connection:
            yield connection

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """All that is read in the block is of one moment."""
        with self.translating(), self._begin(_BEGIN_READING) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """When the block ends without an error, what it wrote is on disk."""
        with self.translating(), self._begin(_BEGIN_WRITING) as connection:
            yield connection
            with self.translating("" if self.file else "; the write may or may not have been saved"):
                connection.exec_driver_sql("COMMIT")

    def insert(self, connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        """Each row has the table's columns, in order."""
        if not rows:
            return
        if self.file:
            self._insert_into_sqlite(connection, table, rows)
        elif len(rows) >= _MANY_ROWS:
            from metagate.store.postgresql import copy_rows

            copy_rows(connection, table, rows)
        else:
            connection.execute(
                insert(table), [dict(zip(table.columns.keys(), row, strict=True)) for row in rows]
            )

    def put(self, connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        """As `insert`, in place of any row with the same key, which is a number in the first column."""
        key, *others = table.columns.keys()
        if self.file:
            # A row that is deleted first makes SQLite rearrange, and write, the pages around it.
            changes = ", ".join(f"{name} = excluded.{name}" for name in others)
            self._insert_into_sqlite(connection, table, rows, f" ON CONFLICT ({key}) DO UPDATE SET {changes}")
        else:
            run_among(connection, f"DELETE FROM {table.name} WHERE {key} IN", [row[0] for row in rows])
            self.insert(connection, table, rows)

    def close(self) -> None:
        self._engine.dispose()
        with suppress(IndexError):
            while True:
                self._kept.pop().connection.invalidate()
        self._inode = None

    def _ask_and_keep(self, connection: Connection, query: str) -> Sequence[Any]:
        row = connection.exec_driver_sql(query).one()
        if not self._kept:
            pool, raw = self._engine.pool, self._engine.raw_connection()
            self._kept.append(_Kept(pool, raw, raw.cursor()))
        return row

    def _ask_kept(self, query: str) -> Sequence[Any] | None:
        """Straight to the driver, for a fraction of the cost. None leaves it to the pool to try."""
        try:
            pool, connection, cursor = kept = self._kept.pop()
        except IndexError:
            return None
        try:
            # The pool is another once its connections have been given up.
            if pool is self._engine.pool and (not self.file or os.stat(self.file).st_ino == self._inode):
                rows: list[Sequence[Any]] = cursor.execute(query).fetchall()
                if len(rows) == 1:
                    self._kept.append(kept)
                    return rows[0]
        except (OSError, self._engine.dialect.loaded_dbapi.Error) as error:
            if _SILENT in str(error):
                connection.invalidate()
                raise self._error_for(error, "") from None
        connection.invalidate()
        return None

    def _insert_into_sqlite(
        self, connection: Connection, table: Table, rows: Sequence[Sequence[Any]], ending: str = ""
    ) -> None:
        """Many rows to a statement, since starting one costs as much as writing a row."""
        start, _, one = _sqlite_insert(table).partition(" VALUES ")
        size = _SQLITE_VARIABLES // len(table.columns)
        for first in range(0, len(rows), size):
            some = rows[first : first + size]
            statement = f"{start} VALUES {', '.join([one] * len(some))}{ending}"
            connection.exec_driver_sql(statement, tuple(chain.from_iterable(some)))

    def _connect(self) -> Connection:
        if self.file:
            # SQLite would go on acknowledging writes to a file that no longer has a name.
            inode = self.file.stat().st_ino
            if self._inode not in (None, inode):
                raise FailedPrecondition(f"{self} was replaced while in use; restart the server")
            self._inode = inode
        return self._engine.connect()

    def _begin(self, statements: dict[str, str], retry: bool = True) -> Connection:
        connection = self._connect()
        try:
            connection.exec_driver_sql(statements[self._backend])
        except DBAPIError as error:
            connection.close()
            if retry and _was_dropped(error):
                return self._begin(statements, retry=False)
            raise
        return connection

    @contextmanager
    def translating(self, consequence: str = "") -> Iterator[None]:
        """Give the driver's errors in the block their names. Every transaction does so as it ends."""
        try:
            yield
        except (SQLAlchemyError, OSError, self._engine.dialect.loaded_dbapi.Error) as error:
            cause = getattr(error, "orig", None) or error
            # A session stays read-only after its server has stopped being so, or has been replaced.
            if getattr(cause, "sqlstate", "") == _READ_ONLY:
                self._engine.dispose()
            raise self._error_for(cause, consequence) from None

    def _error_for(self, error: BaseException, consequence: str) -> MetagateError:
        first_line = str(getattr(error, "strerror", None) or error).strip().partition("\n")[0]
        cause = redact(
            first_line.rpartition("failed: ")[2], [self._url.password] if self._url.password else []
        )
        if _FULL.search(cause) or self._has_no_room(error):
            return ResourceExhausted(f"the disk of {self} is full; nothing was changed")
        if _MISTAKEN.search(cause) or isinstance(error, OSError):
            return FailedPrecondition(f"{self} cannot be used: {cause}")
        return NotReady(f"{self} is unavailable: {cause}{consequence}")

    def _has_no_room(self, error: BaseException) -> bool:
        """SQLite calls some failures to grow a file plain I/O errors."""
        if self.file and "disk I/O error" in str(error):
            with suppress(OSError):
                return os.statvfs(self.file.parent).f_bavail == 0
        return getattr(error, "errno", None) == errno.ENOSPC


@cache
def _sqlite_insert(table: Table) -> str:
    return str(insert(table).compile(dialect=sqlite.dialect()))


def _was_dropped(error: DBAPIError) -> bool:
    """A connection that sat in the pool may have outlived its server. Silence is not waited for twice."""
    return error.connection_invalidated and _SILENT not in str(error.orig)


def _set_up_postgresql(engine: Engine) -> None:
    from metagate.store.postgresql import CONNECT_DEFAULTS, ImpatientConnection

    @event.listens_for(engine, "do_connect")
    def connect(_: Any, __: Any, arguments: Any, options: Any) -> ImpatientConnection:
        return ImpatientConnection.connect(*arguments, **(CONNECT_DEFAULTS | options), prepare_threshold=None)
