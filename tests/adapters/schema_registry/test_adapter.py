import json
from contextlib import closing

import pytest
from pydantic import ValidationError

from metagate.adapters import Call, NotFound, SourceRefused, Unavailable
from metagate.adapters.schema_registry import SchemaRegistryAdapter, SchemaRegistryConfig
from metagate.adapters.testing import AdapterConformance
from tests.servers.schema_registry import failure
from tests.servers.web import Response

ORDERS = ("default", "orders")
LATEST = "/subjects/orders-value/versions/latest"


def adapter_for(url, **options):
    return SchemaRegistryAdapter(SchemaRegistryConfig(url=url, **options))


@pytest.fixture
def adapter(schema_registry):
    with closing(adapter_for(schema_registry.url)) as adapter:
        yield adapter


def get(adapter, path=ORDERS):
    return adapter.get_asset(path, Call(30))


def names(adapter, *path):
    return sorted(child.name for child in adapter.list_children(path, Call(30)).children)


def record(name, /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}


class TestSchemaRegistryAdapter(AdapterConformance):
    @pytest.fixture
    def create(self, schema_registry):
        def create(names):
            for name in names:
                schema_registry.create_topic(name)
            return ("default",)

        return create

    def adapter_at(self, port):
        return adapter_for(f"http://127.0.0.1:{port}")


# For each type: the reference's name, then the texts of a country, an address and an order.
SHOP = {
    "AVRO": (
        "shop.{}",
        json.dumps(record("shop.country", code="string")),
        json.dumps(record("shop.address", country="country")),
        json.dumps(record("shop.order", id="long", address=["null", "address"])),
    ),
    "JSON": (
        "{}.json",
        '{"properties": {"code": {"type": "string"}}}',
        '{"properties": {"country": {"$ref": "country.json"}}}',
        '{"properties": {"id": {"type": "integer"}, "address": {"$ref": "address.json"}},'
        ' "required": ["id"]}',
    ),
    "PROTOBUF": (
        "shop/{}.proto",
        'syntax = "proto3"; message Country { string code = 1; }',
        'syntax = "proto3"; import "shop/country.proto"; message Address { Country country = 1; }',
        'syntax = "proto3"; import "shop/address.proto";message Order { int64 id = 1; Address address = 2; }',
    ),
}


@pytest.mark.parametrize("schema_type", SHOP)
def test_what_confluents_client_registers_is_read_by_it_and_by_the_adapter(
    schema_registry, adapter, schema_type
):
    from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient

    name, country, address, order = SHOP[schema_type]
    with SchemaRegistryClient({"url": schema_registry.url}) as client:
        client.register_schema("country", Schema(country, schema_type))
        references = [SchemaReference(name.format("country"), "country", 1)]
        client.register_schema("address", Schema(address, schema_type, references))
        client.register_schema("orders-value", Schema(country, schema_type))
        references = [SchemaReference(name.format("address"), "address", 1)]
        schema_id = client.register_schema("orders-value", Schema(order, schema_type, references))
        client.set_compatibility("orders-value", "FULL")
    with SchemaRegistryClient({"url": schema_registry.url}) as client:  # With nothing in its cache.
        assert client.get_subjects() == ["address", "country", "orders-value"]
        assert client.get_versions("orders-value") == [1, 2]
        assert client.get_compatibility("orders-value") == "FULL"
        assert client.get_latest_version("orders-value").schema == Schema(order, schema_type, references)
        assert client.get_version("address", 1).schema.schema_str == address

    asset = get(adapter)
    assert (asset.kind, asset.format, asset.schema_versions, asset.warnings) == (
        "topic",
        schema_type.lower(),
        [1, 2],
        [],
    )
    assert asset.properties == {
        "subject": "orders-value",
        "schema_id": str(schema_id),
        "compatibility": "FULL",
    }
    assert [(column.name, column.type, column.nullable) for column in asset.columns] == [
        ("id", "int64", False),
        ("address", "struct<country struct<code string>>", True),
    ]


def test_every_subject_has_a_name_of_its_own(schema_registry, adapter):
    expected = {
        ("default", "orders"): "orders-value",
        ("keys", "orders"): "orders-key",
        ("subjects", "orders"): "orders",
        ("default", "orders-key"): "orders-key-value",
        ("keys", "orders-value"): "orders-value-key",
        ("subjects", "-value"): "-value",
        ("subjects", "orders-com.shop.Order"): "orders-com.shop.Order",
        ("staging:default", "orders"): ":.staging:orders-value",
        ("keys:default", "orders"): ":.keys:orders-value",
        ("eu.west:subjects", "a:b"): ":.eu.west:a:b",
    }
    for subject in [*expected.values(), "", ".."]:
        schema_registry.register(subject, '"string"')
    paths = [(namespace, name) for namespace in names(adapter) for name in names(adapter, namespace)]
    assert {path: get(adapter, path).properties["subject"] for path in paths} == expected


@pytest.mark.parametrize(
    "path",
    [
        ("subjects", "orders-value"),
        ("default", ":.:orders"),
        ("default", " orders"),
        ("default", "alias"),
        ("default", ":.staging:orders"),
        (":default", "orders"),
        (".staging:default", "orders"),
        ("keys",),
    ],
    ids=str,
)
def test_a_subject_has_no_second_name(schema_registry, adapter, path):
    schema_registry.create_topic("orders")
    schema_registry.create_topic(":.staging:orders")
    schema_registry.aliases["alias-value"] = "orders-value"
    for read in (adapter.get_asset, adapter.list_children):
        with pytest.raises(NotFound):
            read(path, Call(30))


def test_an_empty_registry_has_the_default_namespace(adapter):
    assert (names(adapter), names(adapter, "default")) == (["default"], [])


@pytest.mark.parametrize(
    "ignored", [set(), {"offset"}, {"limit"}, {"offset", "limit"}], ids=lambda s: "+".join(sorted(s))
)
def test_all_subjects_are_listed_whichever_paging_parameters_are_ignored(schema_registry, adapter, ignored):
    schema_registry.ignored, schema_registry.page_cap = ignored, 50_000
    schema_registry.subjects = {f"t{number}-value": [{"version": 1}] for number in range(10_001)}
    assert len(names(adapter, "default")) == 10_001
    assert len(schema_registry.requests) <= 3


def test_a_listing_that_never_ends_is_unavailable(schema_registry, adapter):
    schema_registry.answer = lambda request: [request.query["offset"] + "x" * 8_000_000]
    with pytest.raises(Unavailable, match="more subjects than"):
        names(adapter)


def test_deleted_versions_are_left_out_but_still_serve_references(schema_registry, adapter):
    schema_registry.register("id", record("Id", value="int"))
    for _ in range(3):
        schema_registry.register("orders-value", record("Order", id="Id"), references=[("Id", "id", 1)])
    schema_registry.deleted = {("id", 1), ("orders-value", 2)}
    asset = get(adapter)
    assert (asset.schema_versions, asset.columns[0].type) == ([1, 3], "struct<value int32>")
    assert names(adapter) == ["default"]


def test_a_reference_is_looked_up_in_its_own_context(schema_registry, adapter):
    schema_registry.register("id", record("Id", wrong="int"))
    schema_registry.register(":.eu:id", record("Id", right="int"))
    schema_registry.register(":.eu:orders-value", record("Order", id="Id"), references=[("Id", "id", -1)])
    assert get(adapter, ("eu:default", "orders")).columns[0].type == "struct<right int32>"


def test_references_that_lead_in_a_circle_end(schema_registry, adapter):
    schema_registry.register("a", record("A", b="B"), references=[("B", "b", 1)])
    schema_registry.register("b", record("B", a="A"), references=[("A", "a", 1)])
    schema_registry.register("orders-value", record("Order", a="A"), references=[("A", "a", 1)])
    assert get(adapter).columns[0].type == "struct<b struct<a unknown>>"


@pytest.mark.parametrize(
    ("schema", "schema_type", "references", "reason"),
    [
        pytest.param("{", "AVRO", [], "not JSON", id="avro"),
        pytest.param("{", "JSON", [], "not JSON", id="json"),
        pytest.param("message {", "PROTOBUF", [], "protoc says", id="protobuf"),
        pytest.param("<a/>", "XML", [], "not Avro", id="another type"),
        pytest.param(" " * 4_000_001, "AVRO", [], "longer than", id="long"),
        pytest.param('"int"', "AVRO", [("A", "gone", 1)], '"gone", which does not exist', id="gone"),
        pytest.param('"int"', "AVRO", [("A", "locked", 1)], "may not read", id="locked"),
        pytest.param('"int"', "AVRO", [(str(n), "id", 1) for n in range(251)], "250 references", id="many"),
    ],
)
def test_a_schema_that_cannot_be_read_gives_a_warning(
    schema_registry, adapter, schema, schema_type, references, reason
):
    schema_registry.register("id", '"int"')
    schema_registry.replies["/subjects/locked/versions/1"] = failure(40301)
    schema_registry.register("orders-value", schema, schema_type, references)
    asset = get(adapter)
    assert (asset.schema_versions, list(asset.columns)) == ([1], [])
    assert reason in asset.warnings[0]


def test_a_registry_that_fails_on_a_reference_is_unavailable(schema_registry, adapter):
    schema_registry.register("orders-value", '"Id"', references=[("Id", "id", 1)])
    schema_registry.replies["/subjects/id/versions/1"] = failure(50001)
    with pytest.raises(Unavailable, match="HTTP 500"):
        get(adapter)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (failure(40401), NotFound),
        (failure(42208), NotFound),
        (failure(40301), SourceRefused),
        (failure(400), SourceRefused),
        (failure(404), Unavailable),
        (Response(b"<html>", 404), Unavailable),
        (Response({"subject": "orders-value"}), Unavailable),
        (Response({"subject": "orders-value", "id": 1, "version": 2**40, "schema": ""}), Unavailable),
    ],
)
def test_only_the_registrys_own_word_means_not_found(schema_registry, adapter, reply, error):
    schema_registry.replies[LATEST] = reply
    with pytest.raises(error) as caught:
        get(adapter)
    assert caught.type is error


def test_compatibility_falls_back_to_the_global_level_and_needs_no_permission(schema_registry, adapter):
    schema_registry.create_topic("orders")
    schema_registry.ignored = {"defaultToGlobal"}
    assert get(adapter).properties["compatibility"] == "BACKWARD"
    schema_registry.replies["/config"] = failure(40301)
    assert "compatibility" not in get(adapter).properties


@pytest.mark.parametrize(
    ("options", "header"),
    [
        ({"username": "ann", "password": "s3cret"}, "Basic YW5uOnMzY3JldA=="),
        ({"token": "s3cret"}, "Bearer s3cret"),
    ],
)
def test_it_logs_in_and_names_the_credentials_when_they_are_refused(schema_registry, options, header):
    schema_registry.create_topic("orders")
    schema_registry.authorization = header
    with closing(adapter_for(schema_registry.url, **options)) as adapter:
        assert get(adapter).columns[1].name == "email"
        schema_registry.authorization = "another"
        with pytest.raises(Unavailable, match="credentials") as caught:
            names(adapter)
        assert "s3cret" not in f"{caught.value} {adapter.config!r}"


@pytest.mark.parametrize(
    "options",
    [
        {"username": "a"},
        {"password": "b"},
        {"token": "c", "username": "a", "password": "b"},
        {"username": "a:b", "password": ""},
    ],
)
def test_a_login_that_is_partial_or_doubled_is_refused(options):
    with pytest.raises(ValidationError):
        SchemaRegistryConfig(url="http://127.0.0.1:1", **options)


def test_a_registry_that_caps_pages_and_ignores_offset_is_still_listed_whole(schema_registry, adapter):
    subjects = [f"t{number}-value" for number in range(5)]
    schema_registry.answer = lambda request: subjects[:2] if "limit" in request.query else subjects
    assert len(names(adapter, "default")) == 5


def test_a_registry_without_config_still_gives_the_topic(schema_registry, adapter):
    schema_registry.create_topic("orders")
    schema_registry.replies["/config/orders-value"] = Response({}, 405)
    assert [column.name for column in get(adapter).columns] == ["id", "email"]
