"""`registry import`, from another Metagate and from a fake of Confluent's registry."""

import json

import pytest

from tests.servers.gateway import token_entry
from tests.servers.registry_door import Door, optional, record
from tests.servers.stores import call

pytestmark = pytest.mark.real

REFERENCES = [{"name": "Money", "subject": "z/money", "version": 1}]


@pytest.fixture(scope="module")
def source(serve_for_module):
    door = Door(
        serve_for_module(settings={"auth": {"tokens": [token_entry("root", "administrator")]}}), "root"
    )
    door.register("erased", '"long"')
    door.call("DELETE", "/subjects/erased")
    door.call("DELETE", "/subjects/erased?permanent=true")
    door.register("z%2Fmoney", record("amount", name="Money"))
    door.register("prices-value", record({"name": "price", "type": "Money"}), references=REFERENCES)
    door.call("PUT", "/config/orders-value", {"compatibility": "NONE"})
    for field in "abc":
        door.register("orders-value", record(field), metadata={"properties": {"field": field}})
    door.call("DELETE", "/subjects/orders-value/versions/2")
    door.register("retired-value", json.dumps({"type": "string"}), schemaType="JSON")
    door.call("DELETE", "/subjects/retired-value")
    door.call("PUT", "/config", {"compatibility": "BACKWARD"})
    return door


@pytest.fixture(scope="module")
def target(serve_for_module):
    return Door(serve_for_module())


@pytest.fixture
def copy(metagate, monkeypatch, source, target):
    monkeypatch.setenv("METAGATE_SOURCE_PASSWORD", "secret-of-root")
    monkeypatch.setattr("metagate.cli.registry._BATCH_VERSIONS", 2)
    url, address = f"{source.server.url}/registry/", target.server.address
    return lambda *more: metagate(
        "registry", "import", url, "--username", "root", "--address", address, *more
    )


def test_an_import_keeps_ids_versions_references_modes_and_deletions_and_can_be_repeated(
    copy, source, target
):
    assert copy("--dry-run").out.startswith("would import 6 versions")
    assert target.get("/subjects?deleted=true") == []

    assert copy("--owner", "orders").out.startswith("imported 6 versions")
    for path in ("/schemas?deleted=true", "/subjects", "/config", "/config/orders-value"):
        assert target.get(path) == source.get(path)
    assert target.code("DELETE", "/subjects/z%2Fmoney") == 42206
    asset = call(target.server, "CatalogService/GetAsset", {"name": "topics.prices"})["asset"]
    assert (asset["declaredOwner"], asset["columns"][0]["type"]) == ("group:orders", "struct<amount string>")
    assert copy().out.startswith("imported 0 versions")

    source.register("orders-value", record("c", optional("d")))
    source.call("DELETE", "/subjects/orders-value/versions/1")
    target.call("PUT", "/config/orders-value", {"compatibility": "FULL"})
    again = copy()
    assert again.out.startswith("imported 1 version;")
    assert '"orders-value" keeps the mode full' in again.err
    assert target.get("/schemas?deleted=true") == source.get("/schemas?deleted=true")

    taken = target.register("here-value", record("here"))
    assert source.register("there-value", record("there")) == taken
    source.register("a-value", record("early"))
    clash = copy()
    assert clash.code != 0
    assert f'the id {taken}, of version 1 of "there-value", stands for another schema here' in " ".join(
        clash.err.split()
    )
    assert "a-value" not in target.get("/subjects")


def test_a_schema_that_cannot_be_parsed_is_kept_for_its_messages(target):
    odd = {"subject": "odd-value", "version": 1, "id": 900, "schema": '{"type": "odd"}'}

    reply = call(target.server, "RegistryService/ImportSchemas", {"versions": [odd]})

    assert "could not be read" in reply["warnings"][0]
    assert target.get("/schemas/ids/900")["schema"] == odd["schema"]
    assert target.call("POST", "/subjects/odd-value", {"schema": odd["schema"]})["id"] == 900
    assert "Version 1 cannot be read" in target.rejection("odd-value", '"int"')[1]


def test_an_erased_id_or_a_taken_version_gets_no_other_meaning(target):
    def refusal(**version):
        status, reply = target.server.post("RegistryService/ImportSchemas", {"versions": [version]})
        assert status == 400
        return reply["message"]

    number = target.register("brief-value", record("brief"))
    assert f"there and {number} here" in refusal(subject="brief-value", version=1, id=7000, schema='"int"')
    target.call("DELETE", "/subjects/brief-value")
    target.call("DELETE", "/subjects/brief-value?permanent=true")
    assert "another schema" in refusal(subject="brief-value", version=1, id=number, schema='"int"')


def test_messages_written_through_confluents_registry_decode_after_an_import(
    metagate, schema_registry, target
):
    from confluent_kafka.schema_registry.avro import AvroDeserializer
    from confluent_kafka.serialization import SerializationContext

    old = schema_registry
    old.page_cap, old.last_id = 2, 100_000
    money = old.register("shop/money", record("amount", name="Money"))
    sale = record({"name": "price", "type": "Money"})
    retained = old.register("sales-value", sale, references=[("Money", "shop/money", 1)])["id"]
    old.register("sales-value", record("total"))
    old.register(":.staging:sales-value", '"int"')
    stamp = "google/protobuf/timestamp.proto"
    old.register(
        stamp,
        'syntax = "proto3"; package google.protobuf; message Timestamp { int64 seconds = 1; }',
        "PROTOBUF",
    )
    visit = f'syntax = "proto3"; import "{stamp}"; message Visit {{ google.protobuf.Timestamp at = 1; }}'
    old.register("visits-value", visit, "PROTOBUF", [(stamp, stamp, 1)])
    last = old.register("stale-value", sale, references=[("Money", "erased", 1)])["id"]
    old.deleted |= {("sales-value", 1), ("stale-value", 1)}
    old.levels["sales-value"] = "FORWARD_TRANSITIVE"

    outcome = metagate("registry", "import", old.url, "--address", target.server.address)

    assert outcome.out.startswith("imported 5 versions"), outcome.err
    assert "could not be read" not in outcome.err
    for left_out in (":.staging:sales-value", 'version 1 of "stale-value" is left out'):
        assert left_out in " ".join(outcome.err.split())
    assert {request.method for request in old.requests} == {"GET"}
    with target.stock_client() as client:
        message = b"\0" + retained.to_bytes(4) + b"\x0612$"
        decoded = AvroDeserializer(client)(message, SerializationContext("sales", "value"))
    assert decoded == {"price": {"amount": "12$"}}
    assert target.get("/subjects/shop%2Fmoney/versions/1")["id"] == money["id"]
    assert target.get("/subjects/sales-value/versions") == [2]
    assert target.get("/config/sales-value") == {"compatibilityLevel": "FORWARD_TRANSITIVE"}
    assert target.register("next-value", record("next")) == last + 1


def test_a_wrong_login_or_address_is_named(copy, metagate, monkeypatch):
    monkeypatch.setenv("METAGATE_SOURCE_PASSWORD", "wrong")
    assert "wants other credentials" in " ".join(copy().err.split())

    monkeypatch.delenv("METAGATE_SOURCE_PASSWORD")
    outcome = metagate("registry", "import", "registry:8081")
    assert (outcome.code, "https://host:port" in outcome.err) == (2, True)
