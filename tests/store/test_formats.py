"""Setting a store up, refusing a newer one, and serving one of every format there has been."""

import json
import re
import sqlite3
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context

import msgspec
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from metagate.catalog.state.entries import KINDS
from metagate.model.errors import FailedPrecondition
from metagate.store import tables
from metagate.store.records import NOWHERE, Intent
from metagate.store.store import Store
from tests.servers.contracts import check_contracts, teams_in
from tests.servers.inventories import MART, check_inventory, web_source
from tests.servers.lineage_events import affected, drained
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table
from tests.servers.stores import (
    TABLE,
    allows,
    call,
    grant,
    open_store,
    question,
    reading,
    rules_of,
    run_sql,
    set_up_together,
    writes_of,
)
from tests.store.formats.make import FACTS, HERE, RULES, WRITES, policy_of

FORMATS = range(1, int(tables.FORMAT) + 1)
NEWER = "UPDATE metagate_version SET version_num = '999'"


def load(url, format_, request):
    database = url.partition(":")[0]
    script = (HERE / f"{format_}.{database}.sql").read_text(encoding="utf-8")
    if database == "sqlite":
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(script)
    else:
        with request.getfixturevalue("postgres").connect(url) as connection:
            connection.execute(script)


def test_the_migrations_make_the_tables_that_the_code_uses(store):
    with store.database.asking() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": tables.version.name})
        assert compare_metadata(context, tables.metadata) == []


@pytest.mark.real
def test_several_replicas_can_set_up_one_store_at_once(store_url):
    spawning = get_context("spawn")
    with spawning.Manager() as manager, ProcessPoolExecutor(4, spawning) as pool:
        positions = pool.map(set_up_together, [store_url] * 4, [manager.Barrier(4)] * 4)
        assert list(positions) == [NOWHERE] * 4


def test_a_new_sqlite_store_waits_for_another_process_that_is_opening_it(tmp_path):
    # SQLite refuses a change of journal at once while another holds this lock, whatever the busy timeout.
    with closing(sqlite3.connect(tmp_path / "store.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.3, other.rollback)
        release.start()
        try:
            with closing(Store(tmp_path / "store.db")) as store:
                store.set_up()
                assert store.position() == NOWHERE
        finally:
            release.join()


def test_a_newer_format_is_neither_read_nor_written(store, store_url):
    run_sql(store_url, NEWER)
    for use in (store.set_up, store.check, store.position, store.write(Intent("test")).__enter__):
        with pytest.raises(FailedPrecondition, match="has format 999, from a newer release"):
            use()


@pytest.mark.real
def test_a_server_refuses_a_newer_format_while_it_runs_and_at_its_start(store_url, serve):
    settings = {"store": {"url": store_url, "max_outage": "1s"}}
    server = serve(settings=settings)
    grant(server, "ada")
    run_sql(store_url, NEWER)
    assert server.post("GovernanceService/PutRules", {"rules": [reading("bob")]})[0] == 503
    server.wait_for_log("from a newer release")
    eventually(lambda: allows(server, "ada") is None)
    with pytest.raises(AssertionError, match=r"exited with 5:\n.*has format 999, from a newer release"):
        serve(settings=settings)


@pytest.mark.real
def test_a_server_follows_a_store_that_is_put_back_to_an_earlier_time(store_url, serve):
    server = serve(settings={"store": store_url, "server": {"grpc": 0, "http": 0, "workers": 2}})
    grant(server, "ada")
    names = list(tables.metadata.tables)
    for name in names:
        run_sql(store_url, f"CREATE TABLE saved_{name} AS SELECT * FROM {name}")
    lost = [grant(server, user) for user in ("bob", "cy", "dee")]
    with open_store(store_url) as store, store.database.writing() as connection:
        for name in names:
            connection.exec_driver_sql(f"DELETE FROM {name}")
            connection.exec_driver_sql(f"INSERT INTO {name} SELECT * FROM saved_{name}")
    assert grant(server, "eve") == lost[0]
    eventually(lambda: all(allows(server, "bob") is False for _ in range(16)))
    assert all(allows(server, user) for user in ("ada", "eve") * 8)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_every_format_has_a_dump(database):
    for format_ in FORMATS:
        dump = HERE / f"{format_}.{database}.sql"
        assert dump.exists(), "run `python -m tests.store.formats.make`, and commit what it makes"
        assert re.search(rf"metagate_version\S* VALUES ?\('{format_}'\)", dump.read_text(encoding="utf-8"))


def test_the_last_dump_has_every_kind_of_entry_and_every_field(tmp_path, request):
    """An earlier release refuses a field that it does not know, so a new one needs a new format."""
    load(url := f"sqlite:///{tmp_path}/store.db", tables.FORMAT, request)
    used, known = {}, {}
    with open_store(url) as store, store.view() as view:
        assert set(view.kinds()) == set(KINDS)
        for kind in KINDS.values():
            for entry, value in kind.under(view, ""):
                used.setdefault(type(value), set()).update(json.loads(entry.value))
                known[type(value)] = {field.encode_name for field in msgspec.structs.fields(value)}
    assert used == known


@pytest.mark.parametrize("format_", FORMATS)
def test_a_store_of_each_format_opens_whole(
    format_, store_url, request, serve, tmp_path, scripted_environment
):
    load(store_url, format_, request)
    columns = ["id", "email", "card", "cost", "note", "phone"]
    source = Script(tmp_path / "lake.json", {"sales.orders": table(*columns)})
    # Or a new import would replace the stored one, and one that fails would close the mount.
    source.behave("hang")
    (web := web_source(tmp_path)).behave("down")
    server = serve(
        {"lake": source.mount(import_tags="1h", timeout="10m"), "web": web.mount(crawl="on")},
        policy_of(format_),
        settings={"store": store_url} | ({"teams": teams_in(tmp_path)} if format_ >= 3 else {}),
        env=scripted_environment,
    )

    writes = writes_of(server)
    assert [writes[revision]["action"] for revision in sorted(writes)[:9]] == [
        *("load_files", "put_rules", "annotate", "annotate", "set_tags"),
        *("delete_rule", "invalidate", "import_tags", "scan_links"),
    ]
    assert (writes[5]["principal"], writes[5]["resource"]) == ("cy", TABLE)
    assert json.loads(writes[6]["edits"][0]["before"])["id"] == "bob"

    rules = rules_of(server)
    from_files = {"owners", "hide-pii", *(("all", "hide") if format_ >= 2 else ())}
    assert {name for name, each in rules.items() if each["origin"] == "file"} == from_files
    assert [rules[rule["id"]]["rule"] for rule in RULES] == RULES
    of_table, of_note = call(server, "GovernanceService/GetAnnotations", {"name": TABLE})["annotations"]
    assert FACTS.items() <= of_table.items()
    assert (of_note["description"], of_note["tags"]) == ("Free text", ["secret"])
    assert (of_note["authorship"]["author"], of_note["authorship"]["version"]) == ("cy", "5")

    explained = call(server, "PolicyService/Explain", question("ada") | {"columns": columns})
    decision = explained["decision"]
    masks = {mask["column"]: mask["kind"] for mask in decision["masks"]}
    assert masks == {"email": "hash", "card": "hash", "phone": "hash", "note": "nullify"}
    assert (decision["deniedColumns"], explained["owner"]) == (["cost"], "group:sales")
    assert all(part in decision["rowFilter"] for part in ("= 'EU'", "> 0"))
    assert "legacy" in {tag["tag"] for tag in explained["tags"]}
    owner = question("dee") | {"principal": {"groups": ["people"]}, "resource": "lake.hr.staff"}
    assert call(server, "PolicyService/Decide", owner)["decision"]["allowed"]
    unread = server.post("PolicyService/Decide", question("ada") | {"resource": "lake.locked"})[1]
    assert "could not be imported" in unread["message"]

    assert call(server, "GovernanceService/PutRules", WRITES[0][1])["revision"] == "2"
    assert allows(server, "bob") is False
    assert int(call(server, "GovernanceService/RollBackPolicy", {"revision": 2})["revision"]) > max(writes)
    assert allows(server, "bob")

    if format_ >= 2:
        check_inventory(server)
        drained(server)
        assert "external.db.b" in affected(server, "external.db.a")
        [of_who] = call(server, "GovernanceService/GetAnnotations", {"name": MART})["annotations"]
        assert of_who["stoppedTags"] == ["pii.card"]
        explained = call(
            server, "PolicyService/Explain", question("ada") | {"resource": MART, "columns": ["who"]}
        )
        assert {tag["source"] for tag in explained["tags"]} == {"lineage", "sample"}
    if format_ >= 3:
        check_contracts(server)
