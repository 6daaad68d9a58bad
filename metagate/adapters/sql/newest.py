"""The newest value of a timestamp column, by one query that can change nothing."""

import math
import time
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    DateTime,
    case,
    cast,
    column,
    extract,
    func,
    quoted_name,
    select,
    table,
)

from metagate.model.names import Path

# What lies further ahead is a placeholder such as 9999-12-31, or comes from a wrong clock.
_SLACK_SECONDS = 300.0
# As seconds it would be the year 5138, and as milliseconds it is 1973.
_MILLISECONDS_FROM = 1e11
# Below this, 1973 in seconds, SQLite's number is a Julian day or no time at all.
_SECONDS_FROM = 1e8


def newest_value(connection: Connection, path: Path, name: str, seconds: float) -> float | None:
    """In seconds since 1970. None if it holds no time. The database itself gives up after `seconds`."""
    schema, own = (quoted_name(segment, quote=True) for segment in path)
    # Named with its table, since SQLite takes a lone quoted name of no column for a text.
    [value] = table(own, column(quoted_name(name, quote=True)), schema=schema).c
    _restrain(connection, seconds)
    found = connection.scalar(_query(connection.dialect.name, value, time.time() + _SLACK_SECONDS))
    if isinstance(found, date):
        moment = found if isinstance(found, datetime) else datetime(found.year, found.month, found.day)
        found = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return float(found) if found is not None and 0 < float(found) < math.inf else None


def _restrain(connection: Connection, seconds: float) -> None:
    """A closed socket does not stop a server's scan. SQLite is opened read-only, and is interrupted."""
    milliseconds, run = max(1, round(seconds * 1000)), connection.exec_driver_sql
    if connection.dialect.name == "postgresql":
        run("SET TRANSACTION READ ONLY")
        run(f"SET LOCAL statement_timeout = {milliseconds:d}")
    elif connection.dialect.name == "mysql":
        if getattr(connection.dialect, "is_mariadb", False):
            run(f"SET SESSION max_statement_time = {milliseconds / 1000:.3f}")
        else:
            run(f"SET SESSION max_execution_time = {milliseconds:d}")
        run("START TRANSACTION READ ONLY")


def _query(dialect: str, value: ColumnElement[Any], latest: float) -> Any:
    """PostgreSQL and MySQL read a value without a zone in the session's zone, and can use an index."""
    if dialect == "postgresql":
        newest = extract("epoch", cast(func.max(value), DateTime(timezone=True)))
        return select(newest).where(value <= func.to_timestamp(latest))
    if dialect == "mysql":
        return select(func.unix_timestamp(func.max(value))).where(value <= func.from_unixtime(latest))
    if dialect == "sqlite":
        is_number = func.typeof(value).in_(["integer", "real"])
        moment = case(
            (is_number & (value >= _MILLISECONDS_FROM), value / 1000.0),
            (is_number & (value >= _SECONDS_FROM), value),
            else_=(func.julianday(value) - 2440587.5) * 86400.0,
        )
        return select(func.round(func.max(moment), 3)).where(moment <= latest)
    return select(func.max(value)).where(value <= datetime.fromtimestamp(latest, UTC).replace(tzinfo=None))
