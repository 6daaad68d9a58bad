import json
import os
import signal
from contextlib import contextmanager

import pytest

from metagate.store.records import Intent
from metagate.store.tables import graph
from tests.servers.inventories import (
    BOARD,
    EVENTS,
    POLICY,
    check_inventory,
    copying,
    fill_inventory,
    found,
    web_source,
)
from tests.servers.lineage_events import affected, drained, event, ingest, push
from tests.servers.processes import eventually
from tests.servers.stores import call, open_store, pause_outside_a_write

pytestmark = pytest.mark.real


@pytest.fixture
def start(serve, scripted_environment, tmp_path, monkeypatch):
    """`start(url)` gives a server, its configuration and its source."""
    monkeypatch.chdir(tmp_path)
    web = web_source(tmp_path)

    def run(url):
        server = serve(
            {"web": web.mount(crawl="on")}, POLICY, settings={"store": url}, env=scripted_environment
        )
        return server, server.folder / "metagate.yaml", web

    return run


@contextmanager
def nothing_ingested(server, url):
    pause_outside_a_write(background := server.pid_of("background"), url.removeprefix("sqlite:///"))
    try:
        yield
    finally:
        os.kill(background, signal.SIGCONT)


def test_history_lineage_and_registrations_move_to_postgresql_and_back(metagate, postgres, start, tmp_path):
    server, config, web = start(f"sqlite:///{tmp_path}/first.db")
    fill_inventory(server, web)
    web.behave("down")
    for name, url in (("there", postgres.create_database()), ("back", f"sqlite:///{tmp_path}/back.db")):
        assert metagate("backup", name, "-c", config).code == 0
        server, config, _ = start(url)
        assert metagate("restore", name, "-c", config).code == 0
        eventually(lambda server=server: found(server, "visits"))
        check_inventory(server)


def test_a_restore_undoes_later_lineage_and_keeps_the_events_that_still_wait(metagate, start, tmp_path):
    server, config, web = start(url := f"sqlite:///{tmp_path}/first.db")
    fill_inventory(server, web)
    metagate("backup", "saved", "-c", config)
    call(server, "RegistrationService/RegisterAssets", {"deploy": "site", "remove": [BOARD]})
    ingest(server, copying("later", EVENTS, "web.app.later"))
    eventually(lambda: found(server, "later"))
    with nothing_ingested(server, url):
        assert push(server, event("waiting", ["a"], ["b"]))[0] == 200
        assert metagate("restore", "saved", "--replace", "-c", config).code == 0
    drained(server)
    assert set(affected(server, "external.db.a")) == {"jobs.etl.waiting", "external.db.b"}
    eventually(lambda: not found(server, "later"))
    check_inventory(server)


def test_events_that_waited_at_a_backup_are_ingested_after_its_restore(metagate, start, tmp_path):
    server, config, _ = start(url := f"sqlite:///{tmp_path}/first.db")
    with nothing_ingested(server, url):
        assert push(server, event("waiting", ["a"], ["b"]))[0] == 200
        metagate("backup", "saved", "-c", config)
    drained(server)
    refused = metagate("restore", "saved", "-c", config)
    assert (refused.code, "holds lineage or schema history; pass --replace" in refused.err) == (5, True)

    (tmp_path / "new.yaml").write_text(json.dumps({"store": (url := f"sqlite:///{tmp_path}/new.db")}))
    assert metagate("restore", "saved", "-c", "new.yaml").code == 0
    drained(server := start(url)[0])
    assert "external.db.b" in affected(server, "external.db.a")


def test_tables_of_many_pages_are_replaced_whole(metagate, store_url, tmp_path):
    def edges(store, new=()):
        with store.write(Intent("test")) as transaction:
            store.database.insert(transaction.connection, graph.edges, new)
            return set(map(tuple, transaction.connection.execute(graph.edges.select())))

    (config := tmp_path / "metagate.yaml").write_text(json.dumps({"store": store_url}))
    with open_store(store_url) as store:
        store.set_up()
        saved = edges(store, [(number // 7, number, 1, None, "") for number in range(12_000)])
        assert metagate("backup", tmp_path / "saved", "-c", config).code == 0
        edges(store, [(number // 7, number, 2, "[]", "later") for number in range(6_000)])
        assert metagate("restore", tmp_path / "saved", "--replace", "-c", config).code == 0
        assert edges(store) == saved
