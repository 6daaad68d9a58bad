import shutil

import pyarrow
import pytest

from metagate.adapters import Call, Commit
from metagate.v1.catalog_pb2 import GetAssetRequest
from tests.servers.delta import ROWS
from tests.servers.processes import eventually


@pytest.fixture
def changes(delta_folder):
    """What changed since the last call, each time through a new adapter."""
    delta_folder.add_table("shop/t")
    cursor = delta_folder.adapter().read_changes("", Call(60)).cursor

    def read():
        nonlocal cursor
        page = delta_folder.adapter().read_changes(cursor, Call(60))
        cursor = page.cursor
        return [change.commit or (change.kind, "/".join(change.path)) for change in page.changes]

    return read


def test_each_commit_is_given_once_with_its_operation_and_rows(delta_folder, changes):
    table = delta_folder.add_table("shop/t", mode="append")
    table.optimize.compact()
    table.delete("id = 1")
    table.update({"email": "'x'"}, predicate="id = 2")
    new = pyarrow.table(ROWS | {"id": [7, 8, 9]})
    table.merge(new, "s.id = t.id", "s", "t").when_not_matched_insert_all().execute()
    delta_folder.add_table("shop/t", mode="overwrite")
    assert changes() == [
        Commit(1, "write", 3, 0),
        Commit(2, "optimize", 0, 0),
        Commit(3, "delete", 0, 2),
        Commit(4, "update", 2, 2),
        Commit(5, "merge", 3, 0),
        Commit(6, "write", 3, None),
    ]
    assert changes() == []


def test_commits_of_other_writers_are_read(delta_folder, changes):
    spark = {"operation": "DELETE", "operationMetrics": {"numDeletedRows": "5"}}
    delta_folder.add_commit("shop/t", 1, {"commitInfo": spark})
    delta_folder.add_commit("shop/t", 2, {"commitInfo": {"operation": 1, "timestamp": "soon"}})
    assert changes() == [Commit(1, "delete", 0, 5), Commit(2, "unknown", 0, 0)]


def test_created_and_dropped_tables_are_told(delta_folder, changes):
    delta_folder.add_table("new")
    shutil.rmtree(delta_folder.root / "shop")
    assert changes() == [("dropped", "shop/t"), ("created", "new"), Commit(0, "write", 3, 0)]


def test_a_table_made_in_anothers_place_is_not_taken_for_it(delta_folder, changes):
    shutil.rmtree(delta_folder.root / "shop")
    delta_folder.add_table("shop/t", {"other": [1]})
    assert changes() == [("unknown", "shop/t")]


def test_commits_that_are_left_out_are_admitted(delta_folder, changes):
    for version in range(1, 151):
        delta_folder.add_commit("shop/t", version, {"commitInfo": {"operation": "WRITE"}})
    assert changes() == [("unknown", "shop/t"), *(Commit(n, "write", 0, 0) for n in range(51, 151))]


def test_a_damaged_commit_does_not_stop_the_feed(delta_folder, changes):
    delta_folder.log_file("shop/t", 1).write_text("{")
    delta_folder.add_table("z")
    assert changes() == [("unknown", "shop/t"), ("created", "z"), Commit(0, "write", 3, 0)]
    assert changes() == []


@pytest.mark.real
def test_a_watched_mount_shows_a_commit_whatever_the_ttl(delta_folder, serve):
    delta_folder.add_table("shop/t")
    gateway = serve({"lake": delta_folder.mount() | {"ttl": "1h", "watch": "100ms"}})

    def rows():
        return gateway.catalog.GetAsset(GetAssetRequest(name="lake.shop.t")).asset.row_count

    assert rows() == 3
    delta_folder.add_table("shop/t", mode="append")
    eventually(lambda: rows() == 6)
