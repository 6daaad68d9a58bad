"""`metagate check`, with the server up and down."""

import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from metagate.cli.check_records import waiting
from metagate.client import Client, make_principal
from metagate.model.errors import InvalidArgument
from tests.catalog.registration.deploys import asset, columns
from tests.cli.checking import Shop, down, proposing, record, workplace  # noqa: F401
from tests.cli.conftest import metagate  # noqa: F401
from tests.servers.gateway import token_entry
from tests.servers.processes import eventually, free_port

# ruff: noqa: F811
pytestmark = [pytest.mark.real, pytest.mark.usefixtures("workplace")]

DROP_EMAIL = "ALTER TABLE {} DROP COLUMN email"


@pytest.fixture(scope="module")
def shop(serve_for_module, tmp_path_factory):
    return Shop(serve_for_module, tmp_path_factory.mktemp("shop"))


@pytest.fixture
def up(metagate, shop):
    return lambda *arguments: metagate(*arguments, "--address", shop.gateway.address)


@pytest.fixture
def client(shop):
    with Client(shop.gateway.address) as client:
        yield client


def events_of(client, name):
    return client.list_events(name, types=["check_reconciled"], cursor="oldest").events


def test_removing_a_field_passes_under_none_and_is_rejected_under_full_with_the_diff_and_consumers(shop, up):
    board = shop.reader(table := shop.table(), "email")
    rejected = up(*proposing(table, DROP_EMAIL))
    assert rejected.code == 1
    assert {"- email string", "group:bi", f"{board} (dashboard) reads email"} <= set(rejected.lines)
    up("compatibility", "set", "none", table)
    passed = up(*proposing(table, DROP_EMAIL))
    assert passed.code == 0
    assert any(line.startswith("Note:") and board in line for line in passed.lines)


def test_adding_a_field_without_a_default_is_rejected_under_full(shop, up):
    topic = shop.topic(record("id"))
    rejected = up(*proposing(topic, record("id", "plan"), "new.avsc"), "--json")
    assert (rejected.code, rejected.json["mode"], rejected.json["violations"][0]["field"]) == (
        1,
        "full",
        "plan",
    )
    defaulted = record("id", {"name": "plan", "type": "string", "default": "free"})
    assert up(*proposing(topic, defaulted, "avro.json")).code == 0


def test_a_change_to_a_table_that_nine_dashboards_read_names_all_nine(shop, up):
    table = shop.table()
    boards = [shop.reader(table, "email") for _ in range(9)]
    for shape in ("text", "json", "markdown"):
        report = up(*proposing(table, DROP_EMAIL), "--format", shape).out
        assert [board for board in boards if board not in report] == []


@pytest.mark.parametrize("shape", ["text", "json", "markdown"])
def test_every_rejection_by_the_command_carries_the_field_the_mode_and_a_fix(shop, up, metagate, down, shape):
    shop.reader(table := shop.table(), "email")
    up("snapshot", table)
    arguments = *proposing(table, DROP_EMAIL), "--format", shape
    for outcome in (up(*arguments), metagate(*arguments, *down)):
        assert outcome.code == 1
        assert all(word in outcome.out.lower() for word in ("email", "full", "fix", "consumers off it"))


def test_with_the_server_down_a_deploy_check_still_catches_a_breaking_change(serve, metagate, workplace):
    port, tokens = free_port(), [token_entry("root", "administrator")]
    shop = Shop(serve, workplace, server={"grpc": port, "http": 0})
    board, address = shop.reader(table := shop.table(), "email"), ("--address", shop.gateway.address)
    assert metagate("snapshot", *address).code == 0
    shop.gateway.stop()

    caught = metagate(*proposing(table, DROP_EMAIL), *address)
    assert caught.code == 1
    assert all(word in caught.out for word in ("Metagate is down", "old, from", "- email string", board))

    shop.settings["auth"] = {"tokens": tokens}
    shop.start()
    refused = metagate(*proposing(table, DROP_EMAIL), *address, "--when-down", "warn")
    assert (refused.code, "snapshot" in refused.out, len(list(waiting()))) == (6, False, 1)

    Path("token").write_text("secret-of-root")
    later = metagate("ls", *address, "--token-file", "token")
    assert (later.code, "rejected then, rejected now" in later.err, list(waiting())) == (0, True, [])
    listed = metagate("offline-checks", "list", *address, "--token-file", "token")
    assert listed.lines[1].endswith(f"{table} root rejected rejected stopped")


@pytest.mark.parametrize("who", [(), ("--user", "ana")])
def test_the_snapshot_gives_the_verdict_that_the_server_gives(shop, up, metagate, down, who):
    table = shop.table("id INTEGER, email TEXT, note TEXT, ssn TEXT, idle TEXT")
    mart = f"marts.{table.rpartition('.')[2]}"
    flows = [{"source": "email", "target": "who"}, {"source": "ssn", "target": "key"}]
    shop.register(
        asset(mart, "table", columns=columns("who", "key"), reads=[{"name": table, "flows": flows}])
    )
    shop.reader(mart, "who"), shop.reader(table, "id", "EMAIL"), shop.reader(table, "note", under="vault")
    shop.reader(mart, "who", under="marts.boards")

    def nested(*inner):
        return record("id", {"name": "home", "type": json.loads(record(*inner)) | {"name": "Home"}})

    topic = shop.topic(nested("zip", "city", "street"))
    shop.reader(topic, "home.zip"), shop.reader(topic, "home"), shop.reader(topic)
    assert up("snapshot", "shop.main", "topics", *who).code == 0
    statements = [f"ALTER TABLE {{}} DROP COLUMN {one}" for one in ("email", "note", "idle")]
    statements += ["ALTER TABLE {} ADD x TEXT", "DROP TABLE {}", "CREATE TABLE {} (idle TEXT)"]
    proposals = [(table, one, "a.sql") for one in statements]
    proposals += [(topic, nested(*kept), "a.avsc") for kept in (("city", "street"), ("zip", "street"))]
    proposals += [(f"{topic.removeprefix('topics.')}-value", record("home"), "a.avsc")]
    for proposal in proposals:
        arguments = *proposing(*proposal), "--json", *who
        online, offline = up(*arguments), metagate(*arguments, *down)
        told = offline.json
        assert "snapshotTime" in told.pop("offline")
        assert (offline.code, told) == (online.code, online.json)
        if proposal == proposals[0]:
            assert mart in [one.get("inheritedFrom") for one in told["consumers"]]


def test_a_snapshot_has_nothing_that_its_principal_may_not_see(shop, up, workplace):
    table, secret = shop.table("id INTEGER, ssn TEXT"), shop.table(start="secret")
    shop.reader(table, "ssn"), shop.reader(table, "id", under="vault")
    assert up("snapshot", "--user", "ana").code == 0
    text = (workplace / "state/snapshot.jsonl").read_text()
    assert [word for word in (table, "ssn", "vault", "secret") if word in text] == [table]
    hidden, absent = up("snapshot", secret, "--user", "ana"), up("snapshot", "shop.main.no", "--user", "ana")
    assert (hidden.code, hidden.err) == (3, absent.err.replace("shop.main.no", secret))
    assert (workplace / "state/snapshot.jsonl").read_text() == text


def test_pages_of_any_size_give_each_asset_once(shop, client):
    table = shop.table()
    shop.register(*(asset(name) for name in ("deep.a", "deep.a.b", 'deep.a.b."c d"', "deep.a-b", "deep.z.y")))
    for names in (["deep", table, "deep.z"], []):
        whole = [one.baseline.name for one in client.get_snapshot(names)]
        assert [one.baseline.name for one in client.get_snapshot(names, page_size=1)] == whole
        assert {table, "deep.a", 'deep.a.b."c d"', "deep.a-b", "deep.z.y"} <= set(whole)
    assert len(whole) == len(set(whole))


def test_a_source_that_is_down_keeps_its_place_in_the_last_snapshot(shop, up, metagate, down):
    table = shop.table()
    up("snapshot", table)
    content = shop.database.read_bytes()
    shop.database.write_bytes(b"no database" * 1000)
    try:
        again, unjudged = up("snapshot", table), up(*proposing(table, DROP_EMAIL))
        assert metagate(*proposing(table, DROP_EMAIL), *down).code == 1
        postponed = up("offline-checks", "reconcile")
    finally:
        shop.database.write_bytes(content)
    assert (again.code, "could not be read" in again.err, unjudged.code) == (4, True, 8)
    assert (postponed.code, len(list(waiting()))) == (4, 1)
    eventually(lambda: up("offline-checks", "reconcile").code == 0)


def test_a_rejection_that_was_let_through_is_kept_audited_and_announced_once(
    shop, up, metagate, down, client
):
    shop.reader(table := shop.table(), "email")
    up("snapshot", table)
    assert metagate(*proposing(table, DROP_EMAIL), *down, "--when-down", "warn").code == 0
    shop.run(DROP_EMAIL.format(table.rpartition(".")[2]))
    (left,) = waiting()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(client.reconcile_checks, [left.request.records] * 3))
    assert "rejected then, rejected now; it was let through" in up("offline-checks", "reconcile").out
    assert "no check waits" in up("offline-checks", "reconcile").out

    (kept,) = client.list_offline_checks(table)
    assert (kept.differs, kept.rejection_let_through, len(kept.server_verdict.consumers)) == (False, True, 1)
    (write,) = (one for one in client.list_writes(resource=table) if one.action == "reconcile_check")
    assert json.loads(write.edits[0].after)["server_verdict"] == "rejected"
    (event,) = eventually(lambda: events_of(client, table))
    assert "let through" in event.summary
    assert "group:bi" in event.affected_owners


def test_only_a_verdict_that_differs_raises_an_event_though_both_changes_have_shipped(
    shop, up, metagate, down, client
):
    calm, table = shop.table(), shop.table()
    client.set_compatibility(table, "backward")
    up("snapshot", calm, table)
    shop.reader(table, "email")
    for name, statement in ((calm, "ALTER TABLE {} ADD x TEXT"), (table, DROP_EMAIL)):
        assert metagate(*proposing(name, statement), *down).code == 0
        shop.run(statement.format(name.rpartition(".")[2]))
    up("offline-checks", "reconcile")
    assert "compatible then, rejected now" in eventually(lambda: events_of(client, table))[0].summary
    assert not events_of(client, calm)
    assert [one.name for one in client.list_offline_checks(page_size=1)][:2] == [table, calm]


def test_an_override_needs_a_reason_and_the_right_to_it_online_and_offline(shop, up, metagate, down, client):
    arguments = *proposing(table := shop.table(), DROP_EMAIL), "--override"
    assert up(*arguments, " ").code == metagate(*arguments, "", *down).code == 2
    assert (up(*arguments, "agreed", "--user", "ana").code, up(*arguments, "agreed").code) == (8, 0)
    for user, code in (("ana", 1), ("dev", 0)):
        up("snapshot", table, "--user", user)
        assert metagate(*arguments, "agreed with BI", "--user", user, *down).code == code
    up("ls")
    found = [(one.author, one.server_verdict.outcome) for one in client.list_offline_checks(table)]
    assert found == [("dev", "overridden"), ("ana", "rejected")]
    assert "agreed with BI" in eventually(lambda: events_of(client, table))[0].summary


def test_a_check_is_listed_for_its_author_and_for_governors_without_what_is_hidden(
    shop, up, metagate, down, client
):
    shop.reader(table := shop.table(), "email", under="vault")
    up("snapshot", table, "--user", "dev")
    metagate(*proposing(table, DROP_EMAIL), "--user", "dev", *down)
    (left,) = waiting()
    up("ls")
    dev, gus, ana = (
        list(client.list_offline_checks(table, principal=make_principal(user)))
        for user in ("dev", "gus", "ana")
    )
    assert ("vault" in str(dev), "vault" in str(gus), ana) == (True, False, [])
    assert gus[0].server_verdict.outcome == "rejected"
    assert not client.reconcile_checks(left.request.records, principal=make_principal("ana"))[0].name


def test_a_record_goes_to_another_server_only_when_that_is_asked_for(shop, up, metagate, down, client):
    assert metagate("check", "shop.main.gone", "--drop", *down).code == 4
    assert "--any-server" in up("offline-checks", "reconcile").err
    (left,) = waiting()
    assert "unjudged then, unjudged now" in up("offline-checks", "reconcile", "--any-server").out
    left.request.records[0].verdict.outcome = "fine"
    with pytest.raises(InvalidArgument, match="outcome in a record"):
        client.reconcile_checks(left.request.records)


def test_protobuf_with_imports_json_schema_standard_input_and_a_drop(shop, up, monkeypatch):
    message = 'syntax = "proto3"; {} message Order {{ {} }}'
    topic = shop.topic(message.format("", "string id = 1;"), "PROTOBUF")
    Path("common").mkdir()
    Path("common/money.proto").write_text('syntax = "proto3"; message Money { int64 cents = 1; }')
    for kind, code in (("string", 0), ("int64", 1)):
        text = message.format('import "common/money.proto";', f"{kind} id = 1; Money total = 2;")
        assert up(*proposing(topic, text, "order.proto")).code == code
    schema = '{"type": "object", "properties": {"id": {"type": "%s"}}}'
    topic = shop.topic(schema % "string", "JSON")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((schema % "integer").encode())))
    assert up("check", topic, "--schema", "-").code == 1
    table = shop.table()
    assert up("check", table, "--drop").code == 0
    shop.reader(table)
    assert up("check", table, "--drop").code == 1


def test_what_could_not_be_checked_has_its_own_codes_and_still_a_report(shop, up):
    absent = up(*proposing("topics.misspelt", record("id"), "a.avsc"), "--json")
    assert (absent.code, absent.json["outcome"], absent.json["error"]["code"]) == (3, "unjudged", "not_found")
    assert up(*proposing("topics.misspelt", record("id"), "a.avsc"), "--allow-new").code == 0
    broken = up(*proposing(shop.table(), "{", "a.avsc"), "--format", "markdown")
    assert (broken.code, broken.out.startswith("### Could not check")) == (2, True)
