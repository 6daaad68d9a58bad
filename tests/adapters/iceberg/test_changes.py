from pathlib import Path

import pyarrow
import pytest
from pyiceberg.types import StringType

from metagate.adapters import Call, Commit
from tests.servers.iceberg import iceberg_adapter

ORDERS = ("shop", "orders")


def rows(*ids):
    return pyarrow.table({"id": ids, "email": ["a@example.com"] * len(ids)})


@pytest.fixture
def table(iceberg_lake):
    return iceberg_lake.create_table(ORDERS)


@pytest.fixture
def source(iceberg_lake):
    return iceberg_lake


@pytest.fixture
def news(source, table):
    with iceberg_adapter(source.mount()) as adapter:
        cursor = adapter.read_changes("", Call(60)).cursor

        def news():
            nonlocal cursor
            page = adapter.read_changes(cursor, Call(60))
            cursor = page.cursor
            return [(change.commit or change.kind, change.path) for change in page.changes]

        yield news


class TestEachCatalog:
    @pytest.fixture(params=["iceberg_lake", "iceberg_rest"])
    def source(self, request):
        return request.getfixturevalue(request.param)

    def test_commits_come_once_and_in_order(self, table, news):
        assert news() == []
        table.append(rows(1, 2, 3))
        assert news() == [(Commit(1, "append", 3, 0), ORDERS)]
        table.delete("id = 2")
        table.delete()
        assert news() == [(Commit(2, "overwrite", 2, 3), ORDERS), (Commit(3, "delete", 0, 2), ORDERS)]
        assert news() == []


def test_a_cursor_serves_another_adapter(iceberg_lake, table):
    with iceberg_adapter(iceberg_lake.mount()) as first, iceberg_adapter(iceberg_lake.mount()) as second:
        cursor = first.read_changes("", Call(60)).cursor
        table.append(rows(1))
        (change,) = second.read_changes(cursor, Call(60)).changes
        assert change.time == table.current_snapshot().timestamp_ms / 1000
        assert second.watch_interval is None


def test_created_altered_and_dropped_tables_are_told(iceberg_lake, table, news):
    iceberg_lake.create_table(("new", "items")).append(rows(1))
    table.update_schema().add_column("note", StringType()).commit()
    assert news() == [
        ("created", ("new",)),
        ("created", ("new", "items")),
        (Commit(1, "append", 1, 0), ("new", "items")),
        ("altered", ORDERS),
    ]
    iceberg_lake.catalog.drop_table(ORDERS)
    assert news() == [("dropped", ORDERS)]


def test_a_table_made_again_is_a_new_one(iceberg_lake, news):
    iceberg_lake.catalog.drop_table(ORDERS)
    iceberg_lake.create_table(ORDERS)
    assert news() == [("dropped", ORDERS), ("created", ORDERS)]


def test_a_rollback_and_expired_commits_are_unknown(table, news):
    table.append(rows(1))
    first = table.current_snapshot().snapshot_id
    table.append(rows(2))
    news()
    table.manage_snapshots().rollback_to_snapshot(first).commit()
    assert news() == [("unknown", ORDERS)]

    table.append(rows(3))
    missed = table.current_snapshot().snapshot_id
    table.append(rows(4))
    table.maintenance.expire_snapshots().by_id(missed).commit()
    assert news() == [("unknown", ORDERS)]


def test_an_unreadable_table_is_not_called_dropped_and_catches_up(table, news):
    table.append(rows(1))
    file = Path(table.metadata_location.removeprefix("file://"))
    aside = file.rename(file.with_suffix(".aside"))
    assert news() == []
    aside.rename(file)
    assert news() == [(Commit(1, "append", 1, 0), ORDERS)]
