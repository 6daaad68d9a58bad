"""The newest value of a timestamp column."""

import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from metagate.adapters import Call, SourceRefused, Unavailable
from metagate.adapters.sql import SqlAdapter
from tests.adapters.sql.test_servers import source  # noqa: F401
from tests.servers.processes import eventually

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC).timestamp()


def test_sqlite_s_many_spellings_of_a_time_are_read_and_the_future_is_not(tmp_path):
    values = ["2024-05-01 12:00:00", "2024-05-01T14:00:00+02:00", int(NOON), int(NOON * 1000), 2460432.0]
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        for number, value in enumerate([*values, None]):
            shop.execute(f'CREATE TABLE t{number} ("a""; --")')
            rows = [value, "9999-12-31", "soon", None, value and "2020-01-01"]
            shop.executemany(f"INSERT INTO t{number} VALUES (?)", [(one,) for one in rows])
        shop.commit()
    with closing(SqlAdapter(SqlAdapter.config_class(url=f"sqlite:///{tmp_path}/shop.db"))) as adapter:
        found = [adapter.newest(("main", f"t{number}"), 'a"; --', Call(20)) for number in range(6)]
        assert found == [NOON] * 5 + [None]
        with pytest.raises(SourceRefused, match='"absent" holds times'):
            adapter.newest(("main", "t0"), "absent", Call(20))


@pytest.mark.real
def test_a_server_gives_it_without_writing_and_gives_up_on_time(source):  # noqa: F811
    def newest(table, column="at", seconds=20):
        return source.adapter.newest((source.schema, table), column, Call(seconds))

    odd, postgres = '100%s"`; --', source.is_postgres
    kind = "timestamp" if postgres else "datetime"
    source.run(
        f"CREATE TABLE {source.quote(odd)} ({source.quote(odd)} {kind}, day date)",
        f"INSERT INTO {source.quote(odd)} VALUES ('2024-05-01 12:00', '2024-05-01'), ('9999-12-31', NULL)",
        "CREATE SEQUENCE s",
        f"CREATE VIEW writing AS SELECT now() AS at FROM {source.quote(odd)} "
        f"WHERE nextval({chr(39) + 's' + chr(39) if postgres else 's'}) > 0",
        "CREATE VIEW slow AS SELECT now() AS at "
        + ("FROM pg_sleep(30)" if postgres else f"FROM {source.quote(odd)} WHERE sleep(30) = 0"),
    )
    # The server's zone is the machine's.
    assert newest(odd, odd) == datetime(2024, 5, 1, 12).timestamp()
    assert newest(odd, "day") == newest(odd, odd) - 12 * 3600
    with pytest.raises(SourceRefused):
        newest("writing")
    began = time.monotonic()
    with pytest.raises(Unavailable):
        newest("slow", seconds=0.5)
    running = (
        "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        if postgres
        else "SELECT 1 FROM information_schema.processlist WHERE state = 'User sleep'"
    )
    eventually(lambda: not source.run(running))
    assert time.monotonic() - began < 10
