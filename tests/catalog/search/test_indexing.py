"""The index through restarts, damage, restores and replicas."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from metagate.catalog.search.searching import MOST_UNDER_WAY
from metagate.v1.catalog_pb2 import SearchRequest
from tests.catalog.search.shelf import asset, found, govern, names, register
from tests.servers.processes import eventually
from tests.servers.stores import call, pause_outside_a_write

pytestmark = pytest.mark.real

ORDERS = "shop.sales.orders"


def slot_of(server):
    return server.folder / "metagate-data/search/0"


def generation_of(server):
    return slot_of(server) / json.loads((slot_of(server) / "state.json").read_text())["serving"]


def answer(server, query, **more):
    """None while the server refuses."""
    status, reply = server.post("CatalogService/Search", {"query": query} | more)
    return names(reply) if status == 200 else None


@pytest.fixture
def server(serve):
    server = serve()
    register(server, asset(ORDERS, "id"))
    govern(server, "SetTags", name=ORDERS, add=["gold"])
    assert found(server, "gold") == [ORDERS]
    return server


def flip_a_byte(server):
    file = max(generation_of(server).glob("*.term"), key=lambda path: path.stat().st_size)
    data = bytearray(file.read_bytes())
    data[20] ^= 0xFF
    file.write_bytes(data)


def outdate(server):
    file = slot_of(server) / "state.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"layout": 0}))


def test_a_restart_keeps_a_sound_index_and_rebuilds_any_other(server, serve):
    harms = [
        None,
        flip_a_byte,
        outdate,
        lambda server: (generation_of(server) / "meta.json").write_text("{"),
        lambda server: (slot_of(server) / "state.json").write_bytes(b"\xff"),
    ]
    for harm in harms:
        server.stop()
        before = generation_of(server)
        if harm:
            harm(server)
        server = serve(folder=server.folder)
        assert found(server, "gold") == [ORDERS]
        assert (generation_of(server) == before, before.exists()) == (not harm, not harm)


def test_an_index_that_is_deleted_whole_or_in_part_under_a_running_server_comes_back(server):
    shutil.rmtree(slot_of(server).parent)
    assert found(server, "gold") == [ORDERS]
    server.process.wait_until(lambda: generation_of(server).exists())
    for file in generation_of(server).glob("*.store"):
        file.unlink()
    register(server, asset("shop.sales.returns", "id"))
    eventually(lambda: len(answer(server, "sales") or ()) == 2, 60)


def test_a_killed_indexer_goes_on_where_it_was(server):
    os.kill(server.pid_of("background"), signal.SIGKILL)
    register(server, asset("shop.sales.returns", "id"))
    eventually(lambda: len(answer(server, "sales") or ()) == 2, 60)


def test_the_index_follows_a_store_that_was_put_back_to_an_earlier_copy(server, serve):
    store, copy = server.folder / "metagate.db", server.folder / "copy.db"
    with closing(sqlite3.connect(store)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    register(server, asset("shop.sales.returns", "id"))
    govern(server, "SetTags", name=ORDERS, add=["silver"], remove=["gold"])
    assert len(found(server, "sales")) == 2
    server.stop()
    for file in server.folder.glob("metagate.db*"):
        file.unlink()
    copy.rename(store)
    server = serve(folder=server.folder)
    assert [found(server, query) for query in ("sales", "gold", "silver")] == [[ORDERS], [ORDERS], []]


def test_too_many_waiting_searches_are_refused_and_leave_room_for_writes(server):
    pause_outside_a_write(background := server.pid_of("background"), server.folder / "metagate.db")
    try:
        request = SearchRequest(
            query="silver", min_revision=govern(server, "SetTags", name=ORDERS, add=["silver"])
        )
        calls = [server.catalog.Search.future(request) for _ in range(MOST_UNDER_WAY + 1)]
        eventually(lambda: any(one.done() for one in calls))
        govern(server, "SetTags", name=ORDERS, add=["bronze"])
    finally:
        os.kill(background, signal.SIGCONT)
    assert {one.code().name for one in calls} == {"OK", "RESOURCE_EXHAUSTED"}
    assert all(len(one.result().hits) == 1 for one in calls if not one.exception())


def test_each_replica_indexes_what_another_wrote_and_ranks_by_its_reads(serve, store_url):
    rule = {"id": "all", "effect": "allow", "actions": ["select"], "principals": ["*"]}
    settings = {"store": store_url, "server": {"grpc": 0, "http": 0, "workers": 2}}
    one, other = (serve(policy={"rules": [rule]}, settings=settings) for _ in range(2))
    revision = register(one, asset(ORDERS, "id"), asset("shop.copy.orders", "id"))
    first, second = answer(other, "orders", minRevision=revision)
    assert answer(one, "orders", minRevision=revision) == [first, second]
    govern(one, "SetTags", name=first, add=["gold"])
    assert answer(other, "gold", latest=True) == [first]
    call(one, "PolicyService/Decide", {"principal": {"user": "u"}, "action": "select", "resource": second})
    eventually(lambda: answer(other, "orders") == [second, first], 60)


def test_a_crawled_table_is_found_when_the_command_returns_and_goes_with_its_mount(serve, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("CREATE TABLE first (id)")
        mount = {"adapter": "sql", "url": f"sqlite:///{tmp_path / 'shop.db'}", "crawl": "on"}
        server = serve({"shop": mount})
        eventually(lambda: answer(server, "first"), 60)
        database.execute("CREATE TABLE visits (userEmail)")
    subprocess.run([sys.executable, "-m", "metagate", "crawl", "--address", server.address], check=True)
    assert answer(server, "user email") == ["shop.main.visits"]
    server.write_config({"shop": mount | {"exclude": ["main.visits"]}})
    eventually(lambda: answer(server, "visits") == [], 60)
    assert answer(server, "first") == ["shop.main.first"]
    server.write_config({})
    eventually(lambda: answer(server, "first") == [], 60)
