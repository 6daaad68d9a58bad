"""The adapter against a real Hive Metastore, with tables that real Spark made."""

import copy

import pytest

from metagate.adapters import NotFound, Unavailable
from tests.servers.hive import FLAVOURS
from tests.servers.hive_fake import hive_table

pytestmark = pytest.mark.real

SALES = {
    "orders": "table",
    "customers": "table",
    "large_orders": "view",
    "refunds": "table",
    "clicks": "table",
}
LOGIN = {"user": "reader", "password": "open sesame"}


def columns(asset):
    return [(column.name, column.type) for column in asset.columns]


@pytest.fixture
def lake(spark_tables, mount_hive):
    return mount_hive(spark_tables.uri)


@pytest.fixture
def tls(metastore):
    files = {"ca_file": "ca.pem", "cert_file": "client.pem", "key_file": "client.key"}
    return {key: metastore.folder / name for key, name in files.items()}


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_every_transport_and_release_reads_the_same(spark_tables, mount_hive, lake, tls, flavour):
    options = {"framed": {"transport": "framed"}, "tls": {"tls": tls}, "sasl": LOGIN}.get(flavour, {})
    other = mount_hive(spark_tables.uris[flavour], **options)
    assert other.children()["sales"] == "namespace"
    assert other.children("sales") == SALES
    assert other.asset("sales.orders") == lake.asset("sales.orders")
    assert other.partitions("sales.orders", "region = 'EU'") == [("2023", "EU"), ("2024", "EU")]


@pytest.mark.parametrize(
    ("flavour", "options", "message"),
    [
        ("plain", {"transport": "framed"}, '"transport"'),
        ("framed", {}, '"transport"'),
        ("plain", {"tls": True}, '"tls"'),
        ("tls", {}, '"tls"'),
        ("tls", {"tls": True}, "not trusted"),
        ("plain", LOGIN, '"user"'),
        ("sasl", {}, '"user"'),
        ("sasl", {**LOGIN, "password": "wrong"}, "refused the user and password"),
    ],
)
def test_options_that_do_not_fit_the_server_are_pointed_at(metastore, mount_hive, flavour, options, message):
    with pytest.raises(Unavailable, match=message):
        mount_hive(metastore.uris[flavour], **options).children()


def test_a_server_that_wants_a_client_certificate_refuses_a_client_without(metastore, mount_hive, tls):
    with pytest.raises(Unavailable, match='"tls"'):
        mount_hive(metastore.uris["tls"], tls={"ca_file": tls["ca_file"]}).children()


def test_a_partitioned_table_is_read(lake):
    orders = lake.asset("sales.orders")
    assert columns(orders) == [
        ("id", "int64"),
        ("email", "string"),
        ("total", "decimal(12,2)"),
        ("placed", "timestamp"),
        ("year", "int32"),
        ("region", "string"),
    ]
    assert (orders.format, orders.partition_keys) == ("parquet", ["year", "region"])
    assert (orders.comment, orders.columns[0].comment) == ("One row per order", "The order number")
    assert lake.asset("sales").comment == "Orders and customers"
    (partition,) = lake.page("sales.orders", "year > 2023 AND region = 'Asia/Pacific'").partitions
    assert partition.values == ["2024", "Asia/Pacific"]
    assert partition.location.endswith("/orders/year=2024/region=Asia%2FPacific")


def test_nested_types_and_a_view_are_read(lake):
    assert columns(lake.asset("sales.customers"))[1:] == [
        ("address", "struct<street string,zipCode int32>"),
        ("phones", "list<string>"),
        ("visits", "map<string,list<struct<day date,spent decimal(9,2)>>>"),
    ]
    view = lake.asset("sales.large_orders")
    assert (view.kind, columns(view)) == ("view", [("id", "int64"), ("total", "decimal(12,2)")])
    assert view.view_sql == "SELECT id, total FROM sales.orders WHERE total > 100"


def test_data_source_tables_keep_their_own_schema(lake):
    refunds, clicks = lake.asset("sales.refunds"), lake.asset("sales.clicks")
    assert columns(refunds) == [("orderId", "int64"), ("reason", "varchar(40)"), ("paidAt", "timestamp")]
    assert columns(clicks) == [("userId", "int64"), ("pageUrl", "string"), ("eventDate", "date")]
    assert (clicks.format, clicks.partition_keys) == ("json", ["eventDate"])
    assert (clicks.comment, clicks.columns[0].comment) == ("Raw click events", "Who clicked")
    assert clicks.location.endswith("/sales.db/clicks")
    assert lake.partitions("sales.clicks", "eventdate = DATE '2024-02-01'") == [("2024-02-01",)]


@pytest.mark.parametrize(
    "name",
    ["nope", "sales.nope", '"*"', '"sal*"', "sales|default", "(", '" sales"', 'sales."orders "', "a'b.c'd"],
)
def test_missing_names_patterns_and_second_spellings_are_not_found(lake, name):
    for read in (lake.asset, lake.children):
        with pytest.raises(NotFound):
            read(name)


def test_every_awkward_partition_value_is_found_by_a_filter(metastore, mount_hive, tmp_path):
    from hmsclient.genthrift.hive_metastore.ttypes import Partition

    values = [
        "a_b",
        "a-b",
        "A-B",
        "a.b",
        "a+b",
        "a b",
        "a/b=c",
        "50%",
        "%41",
        "(",
        "a\\b",
        "it's",
        "é中",
        "*",
    ]
    table = hive_table("default", "awkward", partition_keys=[("label", "string"), ("part", "string")])
    table.sd.location = tmp_path.as_uri()
    storage = copy.copy(table.sd)
    storage.location = None
    with metastore.client() as client:
        client.create_table(table)
        client.add_partitions(
            [Partition([value, value], "default", "awkward", sd=storage) for value in values]
        )
    lake = mount_hive(metastore.uri)
    assert sorted(lake.partitions("default.awkward", size=5)) == sorted((value, value) for value in values)
    for value in values:
        literal = value.replace("'", "''")
        for key in ("label", "part"):
            assert lake.partitions("default.awkward", f"{key} = '{literal}'") == [(value, value)]


def test_a_hung_metastore_is_unavailable_or_passed_over_and_then_recovers(
    spark_tables, lake, fake_metastore, mount_hive
):
    fake_metastore.add_database("standby")
    with_standby = mount_hive([spark_tables.uri, fake_metastore.uri])
    assert lake.children() == with_standby.children()
    spark_tables.pause()
    try:
        with pytest.raises(Unavailable, match="did not answer in time"):
            lake.children(timeout=1)
        assert with_standby.children(timeout=3) == {"standby": "namespace"}
    finally:
        spark_tables.resume()
    assert lake.children("sales") == SALES


def test_a_restart_goes_unnoticed_by_a_mount_that_was_idle(spark_tables, lake, mount_hive):
    busy = mount_hive(spark_tables.uri)
    assert lake.children("sales") == busy.children("sales")
    spark_tables.kill()
    try:
        with pytest.raises(Unavailable, match="cannot be reached"):
            busy.children()
    finally:
        spark_tables.start()
    assert lake.children("sales") == busy.children("sales") == SALES
