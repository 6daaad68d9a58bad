"""Guarded deletion on a real server: through RegisterAssets, the Thrift door and Trino's door."""

import json
from contextlib import ExitStack
from copy import deepcopy
from functools import cache

import pytest
from hmsclient.genthrift.hive_metastore.ttypes import FieldSchema, MetaException

from metagate.client import Client, FailedPrecondition, make_principal
from metagate.v1.audit_pb2 import ListDecisionsRequest, ListWritesRequest
from metagate.v1.model_pb2 import Asset
from metagate.v1.registration_pb2 import Dependency, Registration
from tests.servers import opa_requests as opa
from tests.servers.gateway import token_entry
from tests.servers.hive_fake import FakeMetastore
from tests.servers.processes import eventually
from tests.servers.thrift_client import thrift_addresses, thrift_client

pytestmark = pytest.mark.real

POLICY = """
rules:
  - {id: all, effect: allow, actions: "*", principals: [user:ann, user:bob, user:cy]}
  - {id: secret, effect: deny, actions: describe, resource: bi, principals: user:bob}
  - {id: unseen, effect: deny, actions: describe, resource: lake.closed.read, principals: user:cy}
  - {id: c, effect: deny, actions: describe, resource: lake.loose, columns: [note], principals: user:cy}
"""
COLUMNS = [("id", "int"), ("total", "double"), ("note", "string")]
READ = ["sales.orders", "sales.agreed", "sales.shown", "loose.orders", "lax.orders", "closed.read"]
SPARK_COLUMNS = [{"name": "Id", "type": "integer"}, {"name": "Note", "type": "string"}]


def reader(name, *sources, kind="dashboard", columns=()):
    reads = [Dependency(name=source, columns=columns) for source in sources]
    return Registration(asset=Asset(name=name, kind=kind, declared_owner="group:finance"), reads=reads)


def settings(shadow=False):
    secret = token_entry("trino")["sha256"]
    listeners = [{"address": "127.0.0.1:0"}, {"address": "127.0.0.1:0", "enforcing": True}]
    return {
        "thrift": {"unprefixed": "lake", "listeners": listeners, "shadow": shadow},
        "trino": {"secret_sha256": secret, "thrift_catalogs": ["door"], "shadow": shadow},
    }


@pytest.fixture(scope="module")
def hive():
    fake = FakeMetastore()
    for name in [*READ, "sales.unread", "inner.base", "inner.view"]:
        fake.add_table(*name.split("."), COLUMNS)
    fake.tables["sales", "shown"].tableType = "VIRTUAL_VIEW"
    schema = json.dumps({"type": "struct", "fields": SPARK_COLUMNS})
    parameters = {"spark.sql.sources.schema": schema, "spark.sql.sources.provider": "parquet"}
    fake.add_table("sales", "sparks", [("id", "int"), ("note", "string")], parameters=parameters)
    yield fake
    fake.stop()


@pytest.fixture(scope="module")
def mounts(hive):
    return {"lake": hive.mount() | {"guard": True, "watch": "off"}, "open": hive.mount() | {"watch": "off"}}


@pytest.fixture(scope="module")
def gateway(serve_for_module, mounts):
    return serve_for_module(mounts, POLICY, settings=settings())


@pytest.fixture(scope="module")
def client(gateway):
    sources = [*(f"lake.{name}" for name in READ), "open.sales.orders"]
    with Client(gateway.address) as client:
        view = reader("lake.inner.view", "lake.inner.base", kind="table")
        client.register_assets([reader("bi.revenue", *sources, columns=["total"]), view])
        client.set_compatibility("lake.loose", "backward")
        client.set_compatibility("lake.lax", "none")
        yield client


@pytest.fixture
def door(gateway, client, hive):
    hive.writes.clear()
    with ExitStack() as stack:

        @cache
        def connect(user="ann", enforcing=False):
            return stack.enter_context(thrift_client(thrift_addresses(gateway)[enforcing], user))

        yield connect


@pytest.fixture
def trino(gateway, client):
    """The whole reply to an operation on a table or a schema."""

    def ask(operation, name, user="ann", server=gateway, **fields):
        resource = opa.table(name) if name.count(".") == 2 else opa.schema(name)
        sent = json.dumps(opa.body(user, operation, resource, **fields)).encode()
        path = "/v1/data/trino/allow?secret=secret-of-trino"
        return json.loads(server.request(path, sent, {"Content-Type": "application/json"})[1])

    return ask


def alter(door, name, columns=None, **fields):
    table = deepcopy(door.get_table(*name.split(".")))
    if columns is not None:
        table.sd.cols = [FieldSchema(*column) for column in columns]
    vars(table).update(fields)
    door.alter_table(*name.split("."), table)


def refusal(call, *arguments, **options):
    with pytest.raises(MetaException) as caught:
        call(*arguments, **options)
    return caught.value.message


def has(text, *parts):
    return all(part in text for part in parts)


def audited(gateway, user):
    return eventually(lambda: list(gateway.audit.ListDecisions(ListDecisionsRequest(user=user)).decisions))


def test_a_registered_asset_with_consumers_is_not_deleted_and_they_are_named(client, gateway):
    client.register_assets([reader("ml.features", kind="table")], deploy="ml")
    client.register_assets([reader("bi.churn", "ml.features")], deploy="bi")
    for options in ({"remove": ["ml.features"]}, {"prune": True}):
        with pytest.raises(FailedPrecondition, match=r"mode full.*Fix: .*bi\.churn \(group:finance\)"):
            client.register_assets(deploy="ml", **options)
    with pytest.raises(FailedPrecondition, match="something that you may not see") as caught:
        client.register_assets(remove=["ml.features"], deploy="ml", principal=make_principal("bob"))
    assert "churn" not in str(caught.value)
    assert client.get_asset("ml.features").asset.kind == "table"

    assert client.register_assets(remove=["ml.features"], deploy="ml", override_reason="retired").removed == 1
    assert "retired" in str(gateway.audit.ListWrites(ListWritesRequest(page_size=1)))


def test_an_asset_can_go_together_with_its_consumers(client):
    client.register_assets(
        [reader("app.users", kind="table"), reader("app.board", "app.users")], deploy="app"
    )
    assert client.register_assets(deploy="app", prune=True).removed == 2


def test_every_rejection_on_the_thrift_door_carries_the_field_the_mode_and_a_fix(door, hive):
    assert has(
        refusal(alter, door(), "sales.orders", COLUMNS[::2]), '"total"', "mode full", "Fix:", "bi.revenue"
    )
    wider = [("id", "bigint"), *COLUMNS[1:]]
    assert has(refusal(alter, door(), "sales.unread", wider), '"id"', "int32 to int64", "mode full", "Fix:")
    for refused in (
        refusal(door().drop_table, "sales", "orders", True),
        refusal(door().drop_table_with_environment_context, "sales", "shown", False, None),
        refusal(alter, door(), "sales.orders", tableName="renamed"),
        refusal(door().drop_database, "loose", True, True),
    ):
        assert has(refused, "All fields", "in mode ", "Fix:", "bi.revenue (group:finance)", "--override")
    assert not hive.writes


def test_what_breaks_nobody_passes_the_thrift_door(door, hive):
    alter(door(), "sales.orders", [("ID", "INT"), *COLUMNS[1:], ("region", "string")])
    alter(door(), "sales.orders", parameters={"numRows": "3"})
    alter(door(), "loose.orders", COLUMNS[:2])
    alter(door(), "sales.unread", tableName="renamed")
    door().drop_table("sales", "unread", True)
    door().drop_table("lax", "orders", True)
    door().drop_table("open__sales", "orders", True)
    door().drop_database("inner", True, True)
    assert len(hive.writes) == 8
    assert "bi.revenue" in refusal(alter, door(), "loose.orders", COLUMNS[::2])


def test_a_column_that_hive_drops_from_a_table_of_sparks_is_noticed(door):
    assert '"Note"' in refusal(alter, door(), "sales.sparks", [("id", "int")])


def test_an_iceberg_commit_is_judged_by_its_own_metadata(door, hive, tmp_path):
    def commit(number, required):
        fields = [{"id": 1, "name": "id", "type": "int", "required": required}]
        metadata = {"format-version": 2, "location": str(tmp_path), "last-updated-ms": number}
        metadata["schemas"] = [{"schema-id": 0, "type": "struct", "fields": fields}]
        (file := tmp_path / f"{number}.metadata.json").write_text(json.dumps(metadata))
        return {"table_type": "ICEBERG", "metadata_location": file.as_uri()}

    hive.add_table("sales", "ice", [("id", "int")], parameters=commit(1, True))
    alter(door(), "sales.ice", parameters=commit(2, True))
    assert "id becomes nullable" in refusal(alter, door(), "sales.ice", parameters=commit(3, False))


def test_every_rejection_on_trinos_door_carries_the_fields_the_mode_and_a_fix(trino, gateway):
    at_stake = 'Fields at stake: "total" (in use), "id", "note".'
    renamed = {"targetResource": opa.table("lake.sales.other")}
    for reply, field in [
        (trino("DropTable", "door.sales.orders"), "All fields"),
        (trino("DropView", "lake.sales.shown"), "All fields"),
        (trino("RenameTable", "lake.sales.orders", **renamed), "All fields"),
        (trino("DropSchema", "lake.closed"), "All fields"),
        (trino("DropColumn", "lake.sales.orders"), at_stake),
        (trino("RenameColumn", "lake.loose.orders"), at_stake),
        (trino("AlterColumn", "lake.sales.orders"), at_stake),
    ]:
        assert reply["result"] is False
        assert has(reply["reason"], field, "in mode ", "Fix:", "bi.revenue")
    eventually(lambda: audited(gateway, "ann")[0].reason == reply["reason"])


@pytest.mark.parametrize(
    ("operation", "name"),
    [
        ("DropTable", "lake.sales.unread"),
        ("DropTable", "open.sales.orders"),
        ("DropSchema", "lake.inner"),
        ("DropColumn", "lake.lax.orders"),
        ("AddColumn", "lake.sales.orders"),
        # The Thrift door judges this one.
        ("DropColumn", "door.sales.orders"),
    ],
)
def test_what_breaks_nobody_passes_trinos_door(trino, operation, name):
    assert trino(operation, name) == {"result": True}


def test_what_is_hidden_blocks_a_drop_and_is_not_named(door, trino):
    for refused in (
        refusal(door("bob").drop_table, "sales", "orders", True),
        refusal(alter, door(enforcing=True), "sales.orders", COLUMNS[::2]),
        trino("DropTable", "lake.sales.orders", "bob")["reason"],
    ):
        assert "Fix:" in refused
        assert "revenue" not in refused
    assert trino("DropColumn", "lake.loose.orders", "cy") == {"result": False}
    assert "closed.read" not in trino("DropSchema", "lake.closed", "cy")["reason"]
    assert trino("DropTable", "lake.sales.orders", "stranger") == {"result": False}


def test_an_override_lets_that_one_change_through_both_doors(door, trino, client, hive):
    def override(text):
        verdict = client.check_change("lake.sales.agreed", text, format="sql", override_reason="agreed")
        assert verdict.outcome == "overridden"

    override("ALTER TABLE agreed DROP COLUMN total")
    alter(door(), "sales.agreed", COLUMNS[::2])
    assert trino("DropColumn", "lake.sales.agreed")["result"]
    assert refusal(alter, door(), "sales.agreed", COLUMNS[:2])
    assert refusal(door().drop_table, "sales", "agreed", True)
    assert not trino("AlterColumn", "lake.sales.agreed")["result"]

    override("DROP TABLE sales.agreed")
    door().drop_table("sales", "agreed", True)
    assert trino("DropTable", "lake.sales.agreed")["result"]
    assert len(hive.writes) == 2


def test_a_harmless_widening_passes_trinos_door_once_it_is_announced(trino, client):
    assert not trino("AlterColumn", "lake.loose.orders")["result"]
    text = "ALTER TABLE orders ALTER COLUMN id SET DATA TYPE bigint"
    client.check_change("lake.loose.orders", text, format="sql", override_reason="more orders")
    assert trino("AlterColumn", "lake.loose.orders")["result"]


def test_shadow_mode_lets_a_drop_pass_and_records_the_refusal(door, trino, gateway, mounts):
    gateway.write_config(mounts, settings(shadow=True))
    try:
        eventually(lambda: trino("DropTable", "lake.sales.orders") == {"result": True})
        door("cy").drop_table("sales", "orders", True)
        last = eventually(lambda: [one for one in audited(gateway, "cy") if one.shadow])[0]
        assert (last.action, last.outcome) == ("drop", "denied")
        assert "bi.revenue" in last.reason
    finally:
        gateway.write_config(mounts, settings())
        eventually(lambda: not trino("DropTable", "lake.sales.orders")["result"])


def test_with_the_store_down_drops_are_refused_and_statistics_still_pass(serve, postgres, mounts, trino):
    server = serve(mounts, POLICY, settings=settings() | {"store": postgres.create_database()})
    with thrift_client(thrift_addresses(server)[0], "ann") as door, postgres.stopped():
        assert "could not check" in refusal(door.drop_table, "sales", "unread", True)
        assert "could not check" in trino("DropTable", "lake.sales.unread", server=server)["reason"]
        alter(door, "sales.unread", parameters={"numRows": "3"})
