"""Confluent's own serializers on the registry, and two replicas of it."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from google.protobuf import text_format
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from tests.servers.gateway import token_entry
from tests.servers.registry_door import Door, optional, record
from tests.servers.stores import call

pytestmark = pytest.mark.real

POLICY = {"rules": [{"id": "all", "effect": "allow", "actions": ["create", "alter"], "principals": ["*"]}]}
MANUAL = {"auto.register.schemas": False}
MONEY = 'syntax = "proto3"; package shop; message Money { int64 cents = 1; }'
ORDER = """
syntax = "proto3";
package shop;
import "money.proto";
message Order { string order_id = 1; Money price = 2; }
"""


def order_class(field="order_id"):
    """What protoc would generate from `MONEY` and `ORDER`."""
    money = (
        "name: 'money.proto' message_type {name: 'Money' field {name: 'cents' number: 1 type: TYPE_INT64}}"
    )
    order = f"""name: 'order.proto' dependency: 'money.proto' message_type {{name: 'Order'
        field {{name: '{field}' number: 1 type: TYPE_STRING}}
        field {{name: 'price' number: 2 type: TYPE_MESSAGE type_name: '.shop.Money'}}}}"""
    pool = DescriptorPool()
    for text in (money, order):
        file = text_format.Parse(text, FileDescriptorProto(package="shop", syntax="proto3"))
        for one in file.message_type[0].field:
            one.label = one.LABEL_OPTIONAL
        pool.Add(file)
    return GetMessageClass(pool.FindMessageTypeByName("shop.Order"))


def json_schema(field="order_id"):
    properties = {field: {"type": "string"}}
    return json.dumps({"title": "Order", "type": "object", "properties": properties, "required": [field]})


class Avro:
    def register(self, door, subject):
        door.register(subject, record("order_id"))

    def serializer(self, client, field="order_id", options=MANUAL):
        from confluent_kafka.schema_registry.avro import AvroSerializer

        return AvroSerializer(client, record(field), conf=options)

    def deserializer(self, client):
        from confluent_kafka.schema_registry.avro import AvroDeserializer

        return AvroDeserializer(client)

    def value(self, field="order_id"):
        return {field: "A1"}


class Json(Avro):
    def register(self, door, subject):
        door.register(subject, json_schema(), schemaType="JSON")

    def serializer(self, client, field="order_id", options=MANUAL):
        from confluent_kafka.schema_registry.json_schema import JSONSerializer

        return JSONSerializer(json_schema(field), client, conf=options)

    def deserializer(self, client):
        from confluent_kafka.schema_registry.json_schema import JSONDeserializer

        return JSONDeserializer(None, schema_registry_client=client)


class Protobuf:
    """A pipeline registers the text, and the serializer looks up the descriptor."""

    def __init__(self):
        self.classes = {field: order_class(field) for field in ("order_id", "other")}

    def register(self, door, subject):
        door.register("money.proto", MONEY, schemaType="PROTOBUF")
        references = [{"name": "money.proto", "subject": "money.proto", "version": 1}]
        door.register(subject, ORDER, schemaType="PROTOBUF", references=references)

    def serializer(self, client, field="order_id", options=MANUAL):
        from confluent_kafka.schema_registry.protobuf import ProtobufSerializer

        return ProtobufSerializer(self.classes[field], client, options)

    def deserializer(self, client):
        from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer

        return ProtobufDeserializer(self.classes["order_id"], {}, client)

    def value(self, field="order_id"):
        return self.classes[field](**{field: "A1"}, price={"cents": 250})


FORMATS = pytest.mark.parametrize("kind", [Avro, Json, Protobuf])


@pytest.fixture(scope="module")
def replicas(postgres, serve_for_module, tmp_path_factory):
    tokens = [token_entry(team, groups=[team]) for team in ("orders", "billing")]
    teams = tmp_path_factory.mktemp("directory") / "teams.yaml"
    teams.write_text("teams: [orders, billing]")
    settings = {
        "store": postgres.create_database(),
        "auth": {"tokens": tokens},
        "teams": {"file": str(teams)},
    }
    return [serve_for_module(policy=POLICY, settings=settings) for _ in range(2)]


@pytest.fixture
def orders(replicas):
    return Door(replicas[0], "orders")


@pytest.fixture
def billing(replicas):
    return Door(replicas[1], "billing")


def publish(kafka, topic, serializer, value):
    from confluent_kafka import SerializingProducer

    producer = SerializingProducer({"bootstrap.servers": kafka.address, "value.serializer": serializer})
    producer.produce(topic, value=value, partition=0)
    assert producer.flush(30) == 0


def published(kafka, topic, deserializer):
    from confluent_kafka import DeserializingConsumer, TopicPartition

    options = {"bootstrap.servers": kafka.address, "group.id": topic, "value.deserializer": deserializer}
    with closing(DeserializingConsumer(options | {"fetch.wait.max.ms": 10})) as consumer:
        partition = TopicPartition(topic, 0, 0)
        _, count = consumer.get_watermark_offsets(partition, timeout=30)
        consumer.assign([partition])
        return [consumer.poll(30).value() for _ in range(count)]


def together(*calls):
    barrier = Barrier(len(calls))

    def run(door, subject, schema):
        barrier.wait()
        status, _, body = door.send("POST", f"/subjects/{subject}/versions", {"schema": schema})
        return status, json.loads(body)

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(lambda arguments: run(*arguments), calls))


@FORMATS
def test_real_serializers_publish_only_registered_schemas_and_fitting_records_which_round_trip(
    kafka, orders, billing, kind
):
    from confluent_kafka.error import ValueSerializationError

    form, topic = kind(), f"manual-{kind.__name__}"
    with orders.stock_client() as writing, billing.stock_client() as reading:
        with pytest.raises(ValueSerializationError, match="40401"):
            publish(kafka, topic, form.serializer(writing), form.value())
        form.register(orders, f"{topic}-value")
        with pytest.raises(ValueSerializationError, match="40403"):
            publish(kafka, topic, form.serializer(writing, "other"), form.value("other"))
        with pytest.raises(ValueSerializationError, match=r"order_id|must be of type"):
            publish(kafka, topic, form.serializer(writing), form.value("other"))
        publish(kafka, topic, form.serializer(writing), form.value())

        assert published(kafka, topic, form.deserializer(reading)) == [form.value()]
    assert (
        "clients.billing"
        in orders.refusal("POST", f"/subjects/{topic}-value/versions", {"schema": '"int"'})[1]
    )


@FORMATS
def test_real_serializers_can_register_by_themselves_or_use_the_latest(kafka, orders, billing, kind):
    form, topic = kind(), f"automatic-{kind.__name__}"
    with orders.stock_client() as writing, billing.stock_client() as reading:
        for options in ({}, {"normalize.schemas": True}, MANUAL | {"use.latest.version": True}):
            writing.clear_caches()
            publish(kafka, topic, form.serializer(writing, options=options), form.value())

        assert published(kafka, topic, form.deserializer(reading)) == [form.value()] * 3
    assert billing.get(f"/subjects/{topic}-value/versions") == [1]
    assert "order_id" in billing.get(f"/subjects/{topic}-value/versions/1")["schema"]


def test_a_rejection_reaches_a_stock_client_with_the_field_the_mode_a_fix_and_the_consumers(orders, billing):
    from confluent_kafka.schema_registry import Schema, SchemaRegistryError

    billing.get(f"/schemas/ids/{orders.register('told-value', record('told', optional('coupon')))}")

    with orders.stock_client() as client:
        for schema, field in [(record("told"), "coupon"), (record("told", optional("coupon"), "tax"), "tax")]:
            assert not client.test_compatibility("told-value", Schema(schema))
            with pytest.raises(SchemaRegistryError) as caught:
                client.register_schema("told-value", Schema(schema))
            assert caught.value.http_status_code == 409
            for part in (f'Field "{field}"', "mode full", "Fix: ", "clients.billing (group:billing)"):
                assert part in caught.value.error_message
        client.set_compatibility("told-value", "NONE")
        assert client.register_schema("told-value", Schema(record("told")))


def test_a_second_teams_conflicting_schema_is_rejected(orders, billing):
    orders.register("claimed-value", record("order_id"))

    code, message = billing.rejection("claimed-value", record("invoice_id"))

    assert code == 40301
    for part in ("belongs to group:orders", 'Field "invoice_id"', "mode full", "Fix: "):
        assert part in message


def test_of_two_teams_that_race_for_a_topic_on_two_replicas_one_is_rejected(orders, billing):
    for turn in range(8):
        subject = f"raced-{turn}-value"
        replies = together((orders, subject, record("order_id")), (billing, subject, record("invoice_id")))

        assert sorted(status for status, _ in replies) == [200, 403]
        winner = "orders" if replies[0][0] == 200 else "billing"
        for door in (orders, billing):
            assert door.get(f"/subjects/{subject}/versions") == [1]
            assert door.get(f"/subjects/{subject}/owner") == {"owner": f"group:{winner}"}


def test_racing_registrations_are_checked_against_each_other(replicas):
    doors = [Door(server, "orders") for server in replicas]
    for turn in range(5):
        subject = f"serial-{turn}-value"
        doors[0].register(subject, record("a"))
        # Each of the two fits the first version, and not the other.
        schemas = [record("a", optional("b")), record("a", {"name": "b", "type": "int", "default": 0})]

        replies = together(*zip(doors, [subject] * 2, schemas, strict=True))

        assert sorted(status for status, _ in replies) == [200, 409]


def test_racing_registrations_that_fit_all_get_an_id_and_a_version_of_their_own(replicas):
    doors = [Door(server, "orders") for server in replicas] * 4
    calls = [(door, "busy-value", record("a", optional(f"busy{at}"))) for at, door in enumerate(doors)]

    replies = [reply for _, reply in together(*calls)]

    assert sorted(reply["version"] for reply in replies) == list(range(1, 9))
    assert len({reply["id"] for reply in replies}) == 8


def test_metagate_can_mount_its_own_registry(replicas, orders, serve):
    Protobuf().register(orders, "mounted-value")
    login = {"username": "billing", "password": "secret-of-billing"}
    server = serve({"reg": {"adapter": "schema-registry", "url": f"{replicas[1].url}/registry", **login}})

    children = call(server, "CatalogService/ListChildren", {"name": "reg.default"})["children"]
    asset = call(server, "CatalogService/GetAsset", {"name": "reg.default.mounted"})["asset"]

    assert "reg.default.mounted" in [child["name"] for child in children]
    assert [column["type"] for column in asset["columns"]] == ["string", "struct<cents int64>"]
    assert asset["properties"]["compatibility"] == "FULL"
