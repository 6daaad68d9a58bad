"""What the store needs of SQLite's driver."""

import random
import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, event


def set_up_sqlite(engine: Engine, lock_seconds: float) -> None:
    @event.listens_for(engine, "do_connect")
    def connect(*_: Any) -> sqlite3.Connection:
        # Only `create` makes the file, so that a deleted store does not come back as an empty one.
        uri = f"{Path(str(engine.url.database)).absolute().as_uri()}?mode=rw"
        connection = sqlite3.connect(uri, timeout=lock_seconds, uri=True, check_same_thread=False)
        try:
            _use_write_ahead_log(connection, lock_seconds)
            for pragma in ("synchronous = FULL", "fullfsync = ON"):
                connection.execute(f"PRAGMA {pragma}")
            connection.execute(f"PRAGMA journal_size_limit = {16 << 20}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection


def _use_write_ahead_log(connection: sqlite3.Connection, lock_seconds: float) -> None:
    """The change turns a read lock into a write lock, for which SQLite never waits by itself."""
    deadline = time.monotonic() + lock_seconds
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
        time.sleep(random.uniform(0.001, 0.02))
