"""Confluent's API on a server with no `auth`."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.servers.processes import eventually
from tests.servers.registry_door import MEDIA_TYPE, Door, optional, record
from tests.servers.stores import call, writes_of

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module(settings={"registry": {"aliases": "kafka://broker"}})


@pytest.fixture
def door(server):
    return Door(server)


def downstream(server, name):
    return [
        one["name"] for one in call(server, "LineageService/GetImpact", {"name": name}).get("affected", [])
    ]


def test_a_schema_is_found_by_subject_version_id_and_content(door):
    first, second = record("a"), record("a", optional("b"))
    one, two = door.register("found-value", first), door.register("found-value", second)

    assert two == one + 1
    assert door.register("found-value", json.dumps(json.loads(first), indent=4)) == one
    assert door.register("found-too-value", first) == one
    assert door.get("/subjects/found-value/versions/") == [1, 2]
    latest = door.get("/subjects/found-value/versions/latest")
    assert latest == door.get("/subjects/:.:found-value/versions/-1")
    assert (latest["id"], latest["version"], latest["schema"]) == (two, 2, second)
    assert "schemaType" not in latest
    assert door.get(f"/schemas/ids/{two}") == door.get(f"/schemas/guids/{latest['guid']}")
    assert door.get(f"/schemas/ids/{one}/schema") == door.get("/subjects/found-value/versions/1/schema")
    assert door.get(f"/schemas/ids/{one}/subjects") == ["found-too-value", "found-value"]
    assert door.get(f"/schemas/ids/{two}/versions") == [{"subject": "found-value", "version": 2}]
    assert door.call("POST", "/subjects/found-value", {"schema": f" {first}"})["version"] == 1


def test_lists_are_paged_and_filtered(door):
    for name in "abc":
        door.register(f"paged%2F{name}", record("a"))
    door.register("paged%2Fc", record("a", optional("b")))
    door.call("DELETE", "/subjects/paged%2Fb")

    assert door.get("/subjects?subjectPrefix=paged/") == ["paged/a", "paged/c"]
    assert door.get("/subjects?subjectPrefix=paged/&deleted=True&offset=1&limit=1") == ["paged/b"]
    with door.stock_client() as client:
        assert client.get_subjects("paged/", deleted_only=True) == ["paged/b"]
    assert [one["version"] for one in door.get("/schemas?subjectPrefix=paged/")] == [1, 1, 2]
    assert [one["version"] for one in door.get("/schemas?subjectPrefix=paged/&latestOnly=true")] == [1, 2]
    assert door.get("/contexts") == ["."]
    assert sorted(door.get("/schemas/types")) == ["AVRO", "JSON", "PROTOBUF"]


@pytest.mark.parametrize(
    ("verb", "path", "body", "code"),
    [
        ("GET", "/subjects/nothing/versions", None, 40401),
        ("POST", "/subjects/nothing", {"schema": '"int"'}, 40401),
        ("GET", "/subjects/faults/versions/9", None, 40402),
        ("POST", "/compatibility/subjects/faults/versions/9", {"schema": '"int"'}, 40402),
        ("GET", "/schemas/ids/9999999999", None, 40403),
        ("GET", "/schemas/guids/%00", None, 40403),
        ("POST", "/subjects/faults", {"schema": '"int"'}, 40403),
        ("GET", "/config/faults", None, 40408),
        ("GET", "/mode/faults", None, 40409),
        ("POST", "/subjects/faults/versions", {"schema": "{"}, 42201),
        ("POST", "/subjects/faults/versions", {}, 42201),
        ("POST", "/subjects/faults/versions", {"schema": {"type": "string"}}, 42201),
        ("POST", "/subjects/faults/versions", {"schema": "a", "schemaType": "XML"}, 42201),
        ("GET", "/subjects/faults/versions/0", None, 42202),
        ("PUT", "/config/faults", {"compatibility": "FULLL"}, 42203),
        ("PUT", "/config/faults", {"compatibility": "FULL", "alias": "other"}, 42203),
        ("PUT", "/mode/faults", {"mode": "WRITE"}, 42204),
        ("POST", "/subjects/faults/versions", {"schema": '"int"', "id": 7}, 42205),
        ("GET", "/subjects/a%00b/versions", None, 42208),
        ("GET", "/subjects/:.staging:faults/versions", None, 42208),
        ("POST", "/subjects/faults/versions", {"schema": "a" * 1_000_001}, 42209),
        ("POST", "/subjects/faults/versions", b"\xff", 400),
        ("GET", "/subjects?limit=many", None, 400),
        ("GET", "/exporters", None, 404),
        ("PUT", "/subjects", None, 405),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_fault_has_confluents_code(door, verb, path, body, code):
    door.register("faults", record("a"))

    assert door.code(verb, path, body) == code


def test_content_types_are_confluents(door):
    assert door.send("GET", "")[1]["Content-Type"] == MEDIA_TYPE
    assert (
        door.send("GET", "/subjects", None, {"Accept": "application/json"})[1]["Content-Type"]
        == "application/json"
    )
    assert door.refusal("POST", "/subjects/a/versions", {}, {"Content-Type": "text/plain"})[0] == 415


def test_the_default_is_full_and_a_subjects_own_mode_wins_over_the_registrys(door):
    door.register("modes-value", record("a"))
    wider = {"schema": record("a", "b")}
    assert door.get("/config") == {"compatibilityLevel": "FULL"}
    checked = door.call("POST", "/compatibility/subjects/modes-value/versions?verbose=true", wider)
    assert not checked["is_compatible"]
    assert 'Field "b"' in checked["messages"][0]

    door.call("PUT", "/config", {"compatibility": "FORWARD"})
    assert door.call("POST", "/compatibility/subjects/modes-value/versions/1", wider) == {
        "is_compatible": True
    }
    assert door.get("/config/modes-value?defaultToGlobal=true") == {"compatibilityLevel": "FORWARD"}
    door.call("PUT", "/config/modes-value", {"compatibility": "backward"})
    assert door.call("DELETE", "/config") == {"compatibilityLevel": "FORWARD"}
    assert "mode backward" in door.rejection("modes-value", wider["schema"])[1]

    assert door.call("DELETE", "/config/modes-value") == {"compatibilityLevel": "BACKWARD"}
    assert "mode full" in door.rejection("modes-value", wider["schema"])[1]


def test_a_transitive_mode_counts_every_live_version(door):
    door.call("PUT", "/config/far-value", {"compatibility": "FULL_TRANSITIVE"})
    door.register("far-value", record("a", optional("b")))
    door.register("far-value", record("a"))
    retyped = record("a", {"name": "b", "type": "int", "default": 0})

    assert door.rejection("far-value", retyped)[0] == 409
    door.call("DELETE", "/subjects/far-value/versions/1")
    assert door.register("far-value", retyped)


def test_a_deletion_is_soft_first_and_an_erased_id_is_never_given_again(door):
    schema, path = record("gone"), "/subjects/gone-value"
    number = door.register("gone-value", schema)
    assert door.code("DELETE", f"{path}?permanent=true") == 40405
    assert door.code("DELETE", f"{path}/versions/1?permanent=true") == 40407

    assert door.call("DELETE", path) == [1]
    assert door.code("DELETE", path) == 40404
    assert door.code("DELETE", f"{path}/versions/1") == 40406
    assert door.code("GET", f"{path}/versions") == 40401
    assert door.get(f"{path}/versions/1?deleted=true")["deleted"]
    assert door.get(f"/schemas/ids/{number}")["schema"] == schema
    assert door.server.post("CatalogService/GetAsset", {"name": "topics.gone"})[0] == 404

    assert door.register("gone-value", schema) == number
    assert door.call("DELETE", f"{path}/versions/latest") == 2
    assert door.call("DELETE", f"{path}?permanent=true") == [1, 2]
    assert door.code("GET", f"/schemas/ids/{number}") == 40403
    assert door.register("gone-value", schema) > number


def test_a_reference_must_exist_and_keeps_its_target(door):
    user = record({"name": "price", "type": "Money"})
    references = [{"name": "Money", "subject": "money", "version": -1}]
    assert "register that first" in door.rejection("priced-value", user, references=references)[1]

    door.register("money", record("amount", name="Money"))
    number = door.register("priced-value", user, references=references)

    assert door.get(f"/schemas/ids/{number}")["references"] == [references[0] | {"version": 1}]
    assert door.get("/subjects/money/versions/1/referencedby") == [number]
    assert door.code("DELETE", "/subjects/money") == 42206
    door.call("DELETE", "/subjects/priced-value")
    door.call("DELETE", "/subjects/money")
    assert door.code("DELETE", "/subjects/money?permanent=true") == 42206


def test_metadata_and_rules_are_served_and_inherited(door):
    metadata = {"properties": {"major": "1 a"}}
    door.register("ruled-value", record("a"), metadata=metadata)
    door.register("ruled-value", record("a", optional("b")))

    assert door.get("/subjects/ruled-value/versions/2")["metadata"] == metadata
    with door.stock_client() as client:
        assert client.get_latest_with_metadata("ruled-value", {"major": "1 a"}).version == 2


def test_a_read_only_subject_takes_no_change(door):
    door.register("frozen-value", record("a"))
    door.call("PUT", "/mode/frozen-value", {"mode": "READONLY"})

    assert door.rejection("frozen-value", record("a", optional("b")))[0] == 42205
    assert door.code("DELETE", "/subjects/frozen-value") == 42205
    assert door.code("PUT", "/config/frozen-value", {"compatibility": "NONE"}) == 42205
    assert door.call("DELETE", "/mode/frozen-value") == {"mode": "READONLY"}
    assert door.register("frozen-value", record("a", optional("b")))


def test_in_import_mode_a_schema_brings_its_id(door):
    door.call("PUT", "/mode/moved-value", {"mode": "IMPORT"})

    assert door.register("moved-value", record("moved"), id=5000, version=3) == 5000
    assert door.rejection("moved-value", record("other"), id=5000)[0] == 42207
    assert door.get("/subjects/moved-value/versions") == [3]
    assert door.register("after-value", record("after")) == 5001


def test_a_topic_is_an_asset_with_columns_an_owner_and_a_history(server, door):
    door.call("POST", "/subjects/shop.carts-value/versions?team=carts", {"schema": record("a")})
    door.register("shop.carts-value", record("a", optional("b")))
    door.register("shop.carts-key", '"string"')
    name = {"name": 'topics."shop.carts"'}

    asset = call(server, "CatalogService/GetAsset", name)["asset"]
    assert (asset["kind"], asset["format"], asset["declaredOwner"]) == ("topic", "avro", "group:carts")
    assert [column["name"] for column in asset["columns"]] == ["a", "b"]
    assert door.get("/subjects/shop.carts-key/owner") == {"owner": "group:carts"}
    assert len(call(server, "HistoryService/ListVersions", name)["versions"]) == 2
    assert "register schema" in str(writes_of(server))


def test_who_registers_and_who_fetches_are_in_lineage_and_a_producer_is_no_consumer(server, door):
    producer, consumer = Door(server, "till"), Door(server, "ledger")
    number = producer.register("sales-value", record("sale"))
    for each in (producer, consumer, consumer, door):
        each.get(f"/schemas/ids/{number}?subject=sales-value")
    Door(server, "browser").get("/subjects/sales-value/versions/latest")

    assert downstream(server, "clients.till") == ["topics.sales", "clients.ledger"]
    assert downstream(server, "topics.sales") == ["clients.ledger"]

    consumer.call("DELETE", "/subjects/sales-value/clients/ledger")
    assert downstream(server, "topics.sales") == []


def test_only_the_first_fetch_writes(server):
    number = Door(server, "till").register("quiet-value", record("quiet"))
    consumer = Door(server, "ledger")
    consumer.get(f"/schemas/ids/{number}")

    with closing(sqlite3.connect(server.folder / "metagate.db")) as store:
        before = store.execute("SELECT * FROM metagate_reports").fetchall()
        consumer.get(f"/schemas/ids/{number}")
        assert store.execute("SELECT * FROM metagate_reports").fetchall() == before


def test_deleting_what_has_consumers_needs_a_reason(server, door):
    door.register("read-value", record("read"))
    number = door.register("read-value", record("read", optional("note")))
    Door(server, "ledger").get(f"/schemas/ids/{number}")

    code, message = door.refusal("DELETE", "/subjects/read-value/versions/2")
    assert code == 42206
    assert all(word in message for word in ('"note"', "mode full", "Fix:", "clients.ledger"))
    assert "clients.ledger" in door.refusal("DELETE", "/subjects/read-value")[1]
    assert door.call("DELETE", "/subjects/read-value/versions/1") == 1
    assert "Retained messages" in door.refusal("DELETE", "/subjects/read-value/versions/1?permanent=true")[1]

    assert door.call("DELETE", "/subjects/read-value?overrideReason=ledger+is+retired") == [2]
    assert "ledger is retired" in str(writes_of(server))


def test_a_change_that_was_overridden_can_be_registered(server, door):
    door.register("forced-value", record("a", "b"))
    assert door.rejection("forced-value", record("a"))[0] == 409

    schema = {"format": "avro", "text": record("a")}
    check = {"name": "topics.forced", "schema": schema, "overrideReason": "agreed with all"}
    assert call(server, "GateService/CheckChange", check)["verdict"]["outcome"] == "overridden"

    assert door.register("forced-value", record("a"))


def test_an_alias_ties_openlineages_topic_to_the_registrys(server, door):
    door.register("clicks-value", record("a"))
    event = {
        "eventTime": "2024-01-01T00:00:00Z",
        "job": {"namespace": "flink", "name": "sessions"},
        "inputs": [{"namespace": "kafka://other:9092,broker:9092", "name": "clicks"}],
    }

    assert (
        server.request("/api/v1/lineage", json.dumps(event).encode(), {"Content-Type": "application/json"})[0]
        == 200
    )
    eventually(lambda: downstream(server, "topics.clicks") == ["jobs.flink.sessions"])


def described(kind, text):
    if kind == "PROTOBUF":
        return f'syntax = "proto3";\nmessage Told {{\n  string a = 1; {text and "//"} {text}\n}}'
    if kind == "JSON":
        return json.dumps({"type": "object", "properties": {"a": {"type": "string", "description": text}}})
    return record({"name": "a", "type": "string", "doc": text})


@pytest.mark.parametrize("kind", ["AVRO", "JSON", "PROTOBUF"])
def test_a_new_description_of_a_field_is_a_new_version(server, door, kind):
    subject = f"described{kind}-value"

    ids = [door.register(subject, described(kind, text), schemaType=kind) for text in ("Net", "Gross", "Net")]

    assert ids[0] == ids[2] != ids[1]
    assert len({door.get(f"/schemas/ids/{number}")["guid"] for number in ids}) == 2
    asset = call(server, "CatalogService/GetAsset", {"name": f"topics.described{kind}"})["asset"]
    assert (asset["schemaVersions"], asset["columns"][0]["comment"]) == ([1, 2], "Gross")


def test_protobuf_without_comments_is_no_new_version_and_nor_is_a_reworded_import(door):
    for subject, texts in {"plain-value": ("Net", ""), "told.proto": ("Net", "Gross")}.items():
        for text in texts:
            door.register(subject, described("PROTOBUF", text), schemaType="PROTOBUF")

        assert door.get(f"/subjects/{subject}/versions") == [1]


def test_asking_for_normalization_alone_changes_nothing(door):
    assert door.call("PUT", "/config/normal-value", {"normalize": True}) == {"normalize": True}
    assert door.code("GET", "/config/normal-value") == 40408


def test_a_client_that_registers_the_fields_it_reads_holds_only_those(server, door):
    number = door.register("narrowed-value", record(optional("used"), optional("spare")))
    Door(server, "picky").get(f"/schemas/ids/{number}")
    assert "register the columns" in door.rejection("narrowed-value", record(optional("used")))[1]

    reads = [{"name": "topics.narrowed", "columns": ["used"]}]
    client = {
        "asset": {"name": "clients.picky", "kind": "service", "declaredOwner": "group:picky"},
        "reads": reads,
    }
    call(server, "RegistrationService/RegisterAssets", {"deploy": "picky", "assets": [client]})

    assert "is read by clients.picky" in door.rejection("narrowed-value", record(optional("spare")))[1]
    assert door.register("narrowed-value", record(optional("used")))


def test_a_rejection_says_when_its_problems_were_cut_short(door):
    door.register("wide-value", record("a"))

    _, message = door.rejection("wide-value", record("a", *(f"f{at}" for at in range(300))))

    assert "A limit was reached" in message
